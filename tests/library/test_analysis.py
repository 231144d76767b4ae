"""Each analysis against an independent route, and its errors for invalid input."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from dirichlet_book import compare, count, datasets
from dirichlet_book.analysis import (
    fit_score_prior,
    run_permutation_test,
    sample_weighted_means,
    summarize_association,
    summarize_classifiers,
    summarize_confusion,
)

pytestmark = pytest.mark.filterwarnings("error")

PETS = ["cat"] * 50 + ["dog"] * 50
NUMBERS = np.arange(40.0)
PLOTS = np.random.default_rng(0).multinomial(60, [0.5, 0.3, 0.15, 0.05], 9)
SIDES = ["east"] * 4 + ["west"] * 5


@pytest.mark.parametrize("other_arms", [[], [[5000, 0]], [[4990, 10]], [[5000, 0]] * 3])
def test_arm_without_conversions_has_a_plausible_upper_limit(other_arms):
    counts = [[5000, 0], *other_arms]
    arms = fit_score_prior(counts, [0, 1]).update(counts)
    assert 1e-4 < compare(arms, [0, 1], rng=0)["high"][0] < 1e-3


@pytest.mark.parametrize("concentration", [5, 200, 20_000])
def test_score_prior_recovers_the_concentration(concentration):
    rng = np.random.default_rng(0)
    theta = rng.dirichlet(concentration * np.array([0.2, 0.3, 0.5]), 10_000)
    counts = rng.multinomial(rng.integers(1, 5 * concentration, 10_000), theta)
    prior = fit_score_prior(counts, [0, 1, 3])
    assert prior.concentration == pytest.approx(concentration, rel=0.1)


def test_score_prior_ignores_column_order_and_the_scores_units():
    table = datasets.football_home_records().loc[19]
    points = pd.Series({"win": 3, "draw": 1, "loss": 0})
    expected = fit_score_prior(table, points)
    prior = fit_score_prior(table.iloc[::-1, ::-1], 7 - 100 * points)
    assert_allclose(prior.alpha[::-1], expected.alpha)


def test_bayes_factor_equals_numerical_integration():
    table = np.array([[9, 3], [4, 8]])

    def compute_likelihood(c, b, a):
        return a**9 * b**3 * c**4 * (1 - a - b - c) ** 8

    def integrate_margin(first, second):
        return integrate.quad(lambda p: p**first * (1 - p) ** second, 0, 1)[0]

    limits = 0, 1, 0, lambda a: 1 - a, 0, lambda a, b: 1 - a - b
    cells = 6 * integrate.tplquad(compute_likelihood, *limits, epsabs=0, epsrel=1e-7)[0]
    expected = np.log(cells / integrate_margin(12, 12) / integrate_margin(13, 11))
    assert summarize_association(table)["log_bf"] == pytest.approx(expected)


def test_association_measures_approach_scipys_on_a_large_table():
    table = np.array([[11_980, 14_930], [5570, 12_780]])
    summary = summarize_association(table, mass=0.9, rng=0)
    odds_ratio = stats.contingency.odds_ratio(table, kind="sample")
    expected = [odds_ratio.statistic, *odds_ratio.confidence_interval(0.9)]
    assert_allclose(summary.filter(like="odds"), expected, rtol=0.002)
    wide = np.random.default_rng(0).integers(100, 9000, (4, 5))
    summary = summarize_association(np.pad(wide, 1), rng=0)  # with empty margins
    assert summary["cramers_v"] == pytest.approx(
        stats.contingency.association(wide), 2e-3
    )
    assert "odds_ratio" not in summary


def test_odds_ratio_is_named_by_its_orientation():
    table = {"treated": {"yes": 40, "no": 10}, "control": {"yes": 20, "no": 30}}
    summary = summarize_association(table, rng=0)
    assert summary.name == "odds of 'yes' in 'treated' over 'control'"
    assert summary["odds_ratio_low"] < 6 < summary["odds_ratio_high"]


def test_categorical_truth_declares_absent_classes():
    truth = pd.Categorical(PETS, ["cat", "dog", "fox"])
    assert len(summarize_classifiers(truth, {"a": PETS}, rng=0)) == 2
    models = {"a": ["fox"] * 10 + PETS[10:]}
    summary = summarize_classifiers(truth, models, metrics=["accuracy"], rng=0)
    assert summary["mean"].item() == pytest.approx(0.9, abs=0.01)


def test_exactly_independent_table_supports_independence():
    summary = summarize_association(np.outer([5, 3, 2], [4, 3, 3]), rng=0)
    assert summary["log_bf"] < -3 and summary["cramers_v_low"] == 0


@pytest.mark.parametrize(
    "matrix",
    [
        pd.DataFrame([[45, 5], [5, 45]], columns=["cat", "dog"]),
        pd.DataFrame([[45, 5], [5, 45]], index=["cat", "dog"]),
        pd.DataFrame([[5, 45], [45, 5]], ["cat", "dog"], ["Dog", "cat"]),
        pd.DataFrame([[5, 45], [45, 5]], columns=["1", "0"]),
        count(PETS[5:] + PETS[:5], by=PETS),
        [[45, 0, 5], [0, 0, 0], [5, 0, 45]],
    ],
)
def test_confusion_matrix_is_aligned_by_class(matrix):
    summary = summarize_confusion(matrix, draws=50_000, rng=0)
    exact = stats.beta(90.5, 10.5).interval(0.95)
    assert_allclose(summary.loc["accuracy", ["low", "high"]], exact, atol=0.002)
    assert_allclose(summary.loc["macro_f1", ["low", "high"]], [0.83, 0.95], atol=0.006)


def test_paired_metrics_agree_with_scipys_bootstrap():
    rng = np.random.default_rng(1)
    truth = rng.choice(3, 3000, p=[0.7, 0.2, 0.1])
    first = np.where(rng.random(3000) < 0.2, rng.integers(3, size=3000), truth)
    second = np.where(rng.random(3000) < 0.01, (first + 1) % 3, first)

    def compute_macro_f1(true, predicted):
        pairs = [(true == k, predicted == k) for k in range(3)]
        return np.mean([2 * (t & p).sum() / (t.sum() + p.sum()) for t, p in pairs])

    expected = stats.bootstrap(
        (truth, first),
        compute_macro_f1,
        paired=True,
        n_resamples=3000,
        method="basic",
        rng=0,
    ).confidence_interval
    models = {"a": first, "b": second, "a again": first}
    summary = summarize_classifiers(truth, models, rng=0)
    assert_allclose(
        summary.loc[("a", "macro_f1"), ["low", "high"]], expected, atol=0.002
    )
    # The intervals overlap widely, but the pairs show that b is worse.
    assert summary.loc["b", "high"].min() > summary.loc["a", "low"].min()
    prob_best = summary["prob_best"].xs("accuracy", level="metric")
    assert_allclose(prob_best, [0.5, 0, 0.5], atol=0.02)


def test_one_disagreement_does_not_decide_between_models():
    models = {"a": PETS, "b": ["dog", *PETS[1:]]}
    summary = summarize_classifiers(PETS, models, metrics=["accuracy"], rng=0)
    assert summary["prob_best"].iloc[0] == pytest.approx(
        stats.beta.sf(0.5, 1.5, 0.5), 0.03
    )


def test_lead_in_a_poll_uses_joint_draws():
    draws = sample_weighted_means(["a"] * 520 + ["b"] * 480, size=100_000, rng=0)
    assert (draws["a"] > draws["b"]).mean() == pytest.approx(0.897, abs=0.004)


def test_clustered_mean_approaches_students_interval():
    means = stats.norm.ppf(np.linspace(0.05, 0.95, 12))
    clusters = np.repeat(range(12), 7)
    draws = sample_weighted_means(means[clusters], None, clusters, 200_000, rng=0)
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert_allclose(draws["mean"].quantile([0.025, 0.975]), expected, rtol=0.03)


def test_weighted_columns_match_the_linearized_standard_error():
    rng = np.random.default_rng(0)
    weights, age = rng.integers(1, 9, 3000), rng.integers(18, 90, 3000)
    frame = pd.DataFrame({"age": age, "old": age + 3 * weights > 70})
    draws = sample_weighted_means(frame, 1e200 * weights, rng=0)
    assert list(draws) == ["age", "old: False", "old: True"]
    for name, x in ("age", age), ("old: True", frame["old"]):
        mean = np.average(x, weights=weights)
        error = np.linalg.norm(weights * (x - mean)) / weights.sum()
        assert draws[name].mean() == pytest.approx(mean, abs=error / 20)
        assert draws[name].std() == pytest.approx(error, rel=0.03)


def test_shares_stay_in_the_simplex_with_few_clusters():
    answers = pd.Categorical(["a"] * 47 + ["b"] * 3, ["a", "b", "never"])
    draws = sample_weighted_means(answers, clusters=np.arange(50) // 10, rng=0)
    assert draws.min().min() >= 0 and draws["never"].median() > 0
    assert_allclose(draws.sum(axis=1), 1)


def test_bootstrap_memory_does_not_grow_with_draws_times_rows():
    values = np.random.default_rng(0).random(5000)
    tracemalloc.start()
    sample_weighted_means(values, size=4000, rng=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5000 * 4000 * 8 / 20


def test_permutation_p_values_equal_scipys_enumeration():
    roots = np.sqrt(PLOTS / 60)

    def compute_distance(first, second):
        return ((roots[first].mean(axis=0) - roots[second].mean(axis=0)) ** 2).sum()

    def compute_t(first, second):
        return abs(stats.ttest_ind(roots[first], roots[second]).statistic)

    def permute_rows(statistic):
        groups = np.arange(4), np.arange(4, 9)
        return stats.permutation_test(
            groups, statistic, vectorized=False, alternative="greater"
        )

    test = run_permutation_test(PLOTS, SIDES)
    assert test.p_value == pytest.approx(permute_rows(compute_distance).pvalue)
    null = permute_rows(lambda *rows: compute_t(*rows).max()).null_distribution
    observed = compute_t(np.arange(4), np.arange(4, 9))
    adjusted = (null[:, None] >= observed - 1e-9).mean(axis=0)
    assert_allclose(test.categories["adjusted_p_value"], adjusted)
    difference = (PLOTS[4:].mean(axis=0) - PLOTS[:4].mean(axis=0)) / 60
    assert_allclose(test.categories["difference"], difference)


def test_permutation_test_finds_the_category_that_differs():
    rng = np.random.default_rng(2)
    alpha = np.full((24, 30), 10.0)
    alpha[12:, 7] = 30
    counts = rng.multinomial(rng.integers(300, 900, 24), [*map(rng.dirichlet, alpha)])
    table = pd.DataFrame(counts, [f"plot {n}" for n in range(24)])
    groups = pd.Series(["a"] * 12 + ["b"] * 12, table.index).sample(
        frac=1, random_state=0
    )
    test = run_permutation_test(table, groups, rng=0)
    assert test.p_value < 0.01
    assert test.categories.query("adjusted_p_value <= 0.05").index.tolist() == [7]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_score_prior([5, 5], [0, 1]), "counts is .* a row for each group"),
        (lambda: fit_score_prior([[0, 0], [0, 0]], [0, 1]), "one observation"),
        (lambda: fit_score_prior([[5, 5]] * 2, [1, 1]), "scores is .* must vary"),
        (lambda: fit_score_prior(count(PETS, by=PETS), [0, 1]), "scores has no labels"),
        (
            lambda: summarize_association([[3, 1], [1, 3]]),
            "8 observations.*at least 20",
        ),
        (lambda: summarize_association([[30, 0], [9, 0]]), r"shape \(2, 1\)"),
        (
            lambda: summarize_association(
                pd.crosstab(PETS, [PETS[::-1]], margins=True)
            ),
            "'All', which is the total",
        ),
        (
            lambda: summarize_association([[20, 10, 30], [5, 25, 30], [25, 35, 60]]),
            r"last row of table, \[25, 35, 60\]",
        ),
        (
            lambda: summarize_association(
                pd.DataFrame({"year": [2019, 2020], "a": 9, "b": 7})
            ),
            "'year'.* identify the rows",
        ),
        (lambda: summarize_confusion([[5, 5, 5], [5, 5, 5]]), r"shape \(2, 3\)"),
        (lambda: summarize_confusion([[45, 5], [2, 5]]), "class 1 has 7.*at least 10"),
        (
            lambda: summarize_confusion(pd.DataFrame(50 * np.eye(2), [*"ab"], [*"xy"])),
            "unknown label 'x'",
        ),
        (
            lambda: summarize_classifiers(PETS, {"a": PETS[1:]}),
            r"\['a'\] has 99 entries",
        ),
        (lambda: summarize_classifiers(PETS, {"a": [0, 1] * 50}), "unknown label 0"),
        (
            lambda: summarize_classifiers([None, *PETS], {"a": PETS}),
            r"y_true\[0\] is None",
        ),
        (lambda: summarize_classifiers(PETS, {"a": PETS}, metrics=["auc"]), "'auc'"),
        (lambda: sample_weighted_means(NUMBERS, NUMBERS - 1), r"weights\[0\] is -1"),
        (lambda: sample_weighted_means(NUMBERS, [1, 2]), "weights has 2 entries"),
        (lambda: sample_weighted_means(NUMBERS, 2**NUMBERS), "effective number is 3.0"),
        (lambda: sample_weighted_means(NUMBERS, None, [1] * 40), "1 clusters.*least 5"),
        (lambda: sample_weighted_means(NUMBERS[:9]), "9 rows.*at least 30"),
        (lambda: sample_weighted_means([np.nan, *NUMBERS]), r"values\[0\] is nan"),
        (lambda: sample_weighted_means([None, *NUMBERS]), r"values\[0\] is"),
        (lambda: sample_weighted_means(["Cat", *PETS]), "letter case"),
        (lambda: sample_weighted_means(PETS[:50]), "only the category 'cat'"),
        (lambda: sample_weighted_means(NUMBERS.astype(str)), "40 rare categories"),
        (lambda: run_permutation_test(PLOTS, SIDES[1:]), "groups has 8 entries"),
        (lambda: run_permutation_test(PLOTS, [*"aaabbbccc"]), "exactly two"),
        (lambda: run_permutation_test(PLOTS[:6], [*"aaabbb"]), "3 and 3 rows"),
    ],
)
def test_invalid_input_error_names_the_argument_and_value(call, message):
    with pytest.raises(ValueError, match=message):
        call()
