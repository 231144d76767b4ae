"""`compare` against exact integration, within the errors that it states."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from dirichlet_book import Dirichlet, compare
from dirichlet_book._numerics import scoring

pytestmark = pytest.mark.filterwarnings("error")

ROOT_S = 100_000**0.5
ARMS = Dirichlet(
    {
        "A": {"none": 90, "basic": 8, "pro": 4},
        "B": {"none": 14, "basic": 0.5, "pro": 0.7},
        "C": {"none": 400, "basic": 41, "pro": 20},
    }
)
SALES = {"pro": 9, "none": 0, "basic": 9}


def integrate_maximum(betas):
    """The probability that each Beta is the largest, and the mean of the largest."""

    def compute_joint_cdf(x, skip=None):
        return np.prod([beta.cdf(x) for beta in betas if beta is not skip])

    probabilities = [
        integrate.quad(lambda q, beta=beta: compute_joint_cdf(beta.ppf(q), beta), 0, 1)[
            0
        ]
        for beta in betas
    ]
    return probabilities, integrate.quad(
        lambda x: 1 - compute_joint_cdf(x), 0, 1, points=[0.1, 0.2]
    )[0]


@pytest.mark.parametrize("score", [SALES, lambda theta: 9 * (1 - theta["none"])])
def test_results_match_integration(score):
    betas = [stats.beta(basic + pro, none) for none, basic, pro in ARMS.alpha]
    probabilities, best = integrate_maximum(betas)
    result = compare(ARMS, score, mass=0.9, rng=0)
    assert result.index.tolist() == ["A", "B", "C"]
    widest = (result["high"] - result["low"]).max()
    for (_, row), beta, probability in zip(
        result.iterrows(), betas, probabilities, strict=True
    ):
        assert abs(row["prob_best"] - probability) < 4 * 0.5 / ROOT_S
        assert (
            abs(row["expected_loss"] - 9 * (best - beta.mean())) < 4 * widest / ROOT_S
        )
        assert abs(row["mean"] - 9 * beta.mean()) < 4 * 9 * beta.std() / ROOT_S
        tails = beta.cdf(row[["low", "high"]] / 9)
        assert abs(tails - [0.05, 0.95]).max() < 4 * 0.22 / ROOT_S


def test_standard_errors_are_within_stated_bounds():
    runs = pd.concat([compare(ARMS, SALES, draws=400, rng=seed) for seed in range(200)])
    errors = runs.groupby(level=0).std()
    assert errors["prob_best"].max() < 1.1 * 0.5 / 20
    assert errors["expected_loss"].max() < (runs["high"] - runs["low"]).mean() / 20
    assert errors["mean"].max() < 1e-12


@pytest.mark.parametrize(("draws", "interval_draws"), [(None, 2000), (400, 400)])
def test_interval_errors_match_stated_size(draws, interval_draws):
    alpha = np.random.default_rng(0).uniform([0.05, 3], [8, 300], (600, 2))
    result = compare(Dirichlet(alpha), [1, 0], draws=draws, rng=0)
    betas = stats.beta(*alpha.T)
    for tails in betas.cdf(result["low"]), betas.sf(result["high"]):
        z = (tails - 0.025) / np.sqrt(0.025 * 0.975 / interval_draws)
        assert abs(z.mean()) < 4 / np.sqrt(len(z))
        assert z.std() == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize(
    ("alpha", "rival"), [([40, 50], [30, 70]), ([4, 20], [3, 60]), ([8, 3], [0.2, 3])]
)
def test_many_groups_match_integration(alpha, rival):
    first = stats.beta(*alpha)
    x = stats.beta.isf(np.geomspace(1e-12, 1, 20_000)[::-1], *rival)
    others_cdf = stats.beta.cdf(x, *rival) ** 120
    probability = np.trapezoid(others_cdf, first.cdf(x))
    loss = np.trapezoid(first.cdf(x) * (1 - others_cdf), x)
    arms = Dirichlet([alpha] + [rival] * 120)
    runs = pd.DataFrame(compare(arms, [1, 0], rng=seed).iloc[0] for seed in range(4))
    width = (runs["high"] - runs["low"]).mean()
    for column, expected, error in [
        ("prob_best", probability, 0.5 / 100),
        ("expected_loss", loss, width / 100),
    ]:
        assert abs(runs[column].mean() - expected) < 4 * error / 2
        assert abs(runs[column] - expected).max() < 4 * error


@pytest.mark.parametrize("alpha", [[20, 9, 4], [30, 0.2, 0.1], [2e6, 9e5, 4e5]])
@pytest.mark.parametrize("level", [0.3, 0.99])
def test_upper_tail_draws_match_unfiltered_draws(alpha, level):
    rng, values, size = np.random.default_rng(0), np.array([-1.0, 2, 7]), 200_000
    scores = rng.dirichlet(alpha, size) @ values
    threshold = np.quantile(scores, level)
    indices, draws = scoring.sample_upper_tail(
        np.array(alpha, float), values, threshold, size, rng
    )
    actual, expected = draws[0, draws[0] > threshold], scores[scores > threshold]
    assert abs(len(actual) - len(expected)) < 4 * np.sqrt(2 * level * len(expected))
    assert stats.ks_2samp(actual, expected).pvalue > 1e-3
    assert level < 0.5 or len(indices) < size / 4


@pytest.mark.parametrize("score", [SALES, lambda theta: 9 * (1 - theta["none"])])
def test_differences_match_integration(score):
    betas = [stats.beta(basic + pro, none) for none, basic, pro in ARMS.alpha]
    result = compare(ARMS, score, baseline="C", mass=0.9, rng=0)
    differences = result[["difference", "difference_low", "difference_high"]] / 9
    assert (differences.loc["C"] == 0).all()
    for (mean, *bounds), beta in zip(differences.values[:2], betas, strict=False):
        assert abs(mean - (beta.mean() - betas[2].mean())) < 5 * beta.std() / ROOT_S
        for bound, level in zip(bounds, [0.05, 0.95], strict=True):
            tail = betas[2].expect(lambda x, d=bound, beta=beta: beta.cdf(x + d))
            assert abs(tail - level) < 4 * 0.22 / ROOT_S


@pytest.mark.parametrize(
    ("groups", "baseline"),
    [(None, 1), ([1, 0], 0), (pd.MultiIndex.from_tuples(["ax", "ay"]), ("a", "y"))],
)
def test_baseline_is_a_name_or_else_a_position(groups, baseline):
    alpha = [[1, 3], [3, 1]]
    arms = Dirichlet(alpha if groups is None else pd.DataFrame(alpha, groups))
    result = compare(arms, [0, 1], baseline=baseline, draws=100)
    assert result["difference"].tolist() == [0.5, 0]


@pytest.mark.parametrize(
    ("arms", "baseline", "message"),
    [
        (ARMS, "D", r"baseline is 'D'.*\['A', 'B', 'C'\]"),
        (ARMS, 0, "baseline is 0"),
        (ARMS, np.array(["A", "B"]), r"baseline is \['A', 'B'\]"),
        (ARMS[["A", "A", "B"]], "A", "exactly one"),
        (Dirichlet(ARMS.alpha, ARMS.labels), 3, r"baseline is 3.*\[0, 1, 2\]"),
    ],
)
def test_unknown_baseline_is_rejected(arms, baseline, message):
    with pytest.raises(ValueError, match=message):
        compare(arms, SALES, baseline=baseline)


def test_ties_are_shared():
    result = compare(Dirichlet(np.full((4, 2), 1e-9)), [0, 1], rng=0)
    assert result["prob_best"].to_numpy() == pytest.approx([0.25] * 4, abs=0.007)
    assert result["expected_loss"].to_numpy() == pytest.approx([7 / 16] * 4, abs=0.007)


def test_rounding_does_not_cause_ties():
    # Most draws of the first share round to 1. The second is about U^(1/α).
    result = compare(Dirichlet([[5, 0.01], [5, 0.03]]), [1, 0], rng=0)
    assert result["prob_best"].to_numpy() == pytest.approx([0.75, 0.25], abs=0.007)


@pytest.mark.parametrize(
    ("alpha", "score", "expected"),
    [
        ([[1, 1e-3], [1, 1e-5]], [0, 1], 100 / 101),
        ([[1, 1e-3], [1, 1e-5]], [5, 2], 1 / 101),
        ([[1, 3e-100], [1, 1e-100]], [0, 1], 3 / 4),
        # The second group is nearer to whichever vertex both are at.
        ([[1e-3, 3e-3], [1e-5, 3e-5]], [0, 1], 3 / 16 + (1 + 9 / 100) / 16 * 100 / 101),
        # At the middle vertex, the sign of the larger offset decides.
        ([[1e-4, 1, 3e-4], [1e-9, 1, 1e-9]], [1, 2, 3], 3 / 4),
        ([[1e20, 1, 1], [1, 1e20, 3]], [4, 4, 5], 1 / 8),
    ],
)
def test_underflow_does_not_cause_ties(alpha, score, expected):
    result = compare(Dirichlet(alpha), score, rng=0)
    error = np.sqrt(expected * (1 - expected)) / ROOT_S
    assert abs(result["prob_best"][0] - expected) < 4 * error


def test_underflow_does_not_cause_ties_among_many_groups():
    result = compare(Dirichlet([[1, 2e-6]] + [[1, 1e-8]] * 200), [0, 1], rng=0)
    assert result["prob_best"][0] == pytest.approx(0.5, abs=4 * 0.5 / 100)


@pytest.mark.parametrize("score", [[3, 3], lambda theta: np.full(len(theta), 3)])
@pytest.mark.parametrize("group_count", [1, 4, 101])
def test_constant_score_ties_all_groups(score, group_count):
    result = compare(Dirichlet(np.ones((group_count, 2))), score, rng=0)
    assert result["prob_best"].to_numpy() == pytest.approx(1 / group_count, abs=0.006)
    assert (result[["mean", "low", "high", "expected_loss"]] == [3, 3, 3, 0]).all(
        axis=None
    )


def test_memory_does_not_grow_with_the_groups():
    arms = Dirichlet(np.tile([5.0, 3, 2], (10_000, 1)))
    tracemalloc.start()
    result = compare(arms, [3, 1, 0], draws=1000, rng=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000 * 1000 * 8 / 10  # a tenth of the scores
    assert result["prob_best"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("arms", "score", "message"),
    [
        (ARMS, {"basic": 9, "pro": 49}, "score.*'none'"),
        (ARMS, SALES | {"Pr0": 1}, "score.*'Pr0'"),
        (ARMS, [0, 9], "score.*3"),
        (ARMS, [0, 9, 49], "score has no labels.*by name"),
        (ARMS, SALES | {"pro": np.inf}, "score.*'pro'.*inf"),
        (ARMS, ARMS.mean(), r"score has shape \(3, 3\)"),
        (ARMS, lambda theta: theta, "one number for each row"),
        (ARMS, lambda theta: theta["pro"].mean(), "one number for each row"),
        (ARMS, lambda theta: theta["pro"] * np.nan, "must be finite"),
        (ARMS["A"], SALES, "a row for each group"),
        (Dirichlet(np.ones((2, 3))), SALES, "arms has none"),
    ],
)
def test_invalid_arguments_are_rejected(arms, score, message):
    with pytest.raises(ValueError, match=message):
        compare(arms, score, draws=100)
