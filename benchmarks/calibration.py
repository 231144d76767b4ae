"""The coverage of each analysis's 95% intervals, by simulation from known truth."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from dirichlet_book import analysis, compare

from . import regression

REPETITIONS, DRAWS = 1000, 1000

METHOD = (
    f"Each row is {REPETITIONS:,} data sets simulated from known parameters, so its "
    "standard error is about 0.7 percentage points. An interval is correct if it holds "
    "the true value. A test is correct if it does not reject a true null hypothesis, "
    "at p ≤ 0.05 or at a log Bayes factor above 3. A score's row counts the smallest "
    "groups, and a regression's its worst term. Data sets that the function rejects as "
    "too small are drawn again. The methods were developed on these scenarios, with "
    "other seeds. `benchmarks/calibration.py` defines them."
)

type Generator = np.random.Generator


class Scenario(NamedTuple):
    """`simulate` returns the fraction of correct results for one data set."""

    quantity: str
    description: str
    simulate: Callable[[Generator], Any]


def check_scores(theta: Any, sizes: Any, values: Any, rng: Generator) -> float:
    counts, truth = rng.multinomial(sizes, theta), np.asarray(theta) @ values
    arms = analysis.fit_score_prior(counts, values).update(counts)
    result = compare(arms, values, draws=DRAWS, rng=rng)
    is_covered = (result["low"] <= truth) & (truth <= result["high"])
    return is_covered[np.equal(sizes, np.min(sizes))].mean()  # the smallest groups


def check_stars(product_count: int, spread: float, rng: Generator) -> float:
    quality = rng.normal(0, spread, (product_count, 1))
    theta = np.diff(stats.norm.cdf([-np.inf, -1.5, -1, -0.4, 0.4, np.inf] - quality))
    sizes = rng.zipf(1.7, product_count).clip(max=2000)
    return check_scores(theta, sizes, np.arange(1, 6), rng)


def generate_score_scenarios() -> Iterator[Scenario]:
    for size, rates in [
        (20, [0.3, 0.5]),
        (20, [0.1, 0.1]),
        (200, [0.01, 0.02]),
        (5000, [1e-4, 1e-4]),
        (5000, [3e-4, 2e-4]),
        (100_000, [0.03, 0.031]),
    ]:
        theta = [[1 - rate, rate] for rate in rates]
        description = f"rates {rates[0]:g} and {rates[1]:g}, {size:,} in each arm"
        simulate = partial(check_scores, theta, [size] * 2, [0, 1])
        yield Scenario("Score", description, simulate)
    shop = [[0.95, 0.04, 0.01], [0.94, 0.046, 0.014], [0.975, 0.02, 0.005]]
    simulate = partial(check_scores, shop, [4000, 4000, 30], [0, 9, 49])
    yield Scenario("Score", "revenue of an arm of 30, beside two of 4,000", simulate)
    for count, spread in (8, 0.5), (60, 0.3):
        description = f"stars from one review, among {count} products"
        yield Scenario("Score", description, partial(check_stars, count, spread))


def check_association(key: str, theta: Any, size: int, rng: Generator) -> bool:
    table = rng.multinomial(size, theta.ravel()).reshape(theta.shape)
    draws = 100 if key == "log_bf" else DRAWS
    result = analysis.summarize_association(table, draws=draws, rng=rng)
    if key == "log_bf":
        return result[key] <= 3
    if key == "odds_ratio":
        truth = theta[0, 0] * theta[1, 1] / (theta[0, 1] * theta[1, 0])
    else:
        truth = round(stats.contingency.association((1e12 * theta).astype(int)), 6)
    return result[f"{key}_low"] <= truth <= result[f"{key}_high"]


def build_cells(margin: Any, diagonal: float) -> Any:
    """Mix independent rows and columns with a table that has only a diagonal."""
    margin = np.divide(margin, np.sum(margin))
    return (1 - diagonal) * np.outer(margin, margin) + diagonal * np.diag(margin)


def generate_association_scenarios() -> Iterator[Scenario]:
    rare = [20, 10, 5, 2, 1]
    for quantity, key, margin, diagonal, size in [
        ("Bayes factor", "log_bf", [1, 1], 0, 20),
        ("Bayes factor", "log_bf", [1] * 10, 0, 500),
        ("Bayes factor", "log_bf", rare, 0, 125),
        ("Cramér's V", "cramers_v", [1] * 4, 0, 80),
        ("Cramér's V", "cramers_v", [1, 1], 0.4, 30),
        ("Cramér's V", "cramers_v", [1, 1], 0.9, 30),
        ("Cramér's V", "cramers_v", [1] * 10, 0.1, 500),
        ("Cramér's V", "cramers_v", [1] * 4, 0.05, 5000),
        ("Cramér's V", "cramers_v", rare, 0.4, 200),
        ("Cramér's V", "cramers_v", rare, 0.9, 125),
        ("Odds ratio", "odds_ratio", [1, 1], 0.4, 20),
        ("Odds ratio", "odds_ratio", [30, 1], 0.1, 200),
        ("Odds ratio", "odds_ratio", [2, 1], 0.1, 5000),
    ]:
        shape = f"{len(margin)} × {len(margin)} of {size:,}, V = {diagonal:g}"
        description = shape + ", a rare category" * (max(margin) > 10)
        simulate = partial(check_association, key, build_cells(margin, diagonal), size)
        yield Scenario(quantity, description, simulate)


def check_metric(metric: str, theta: Any, size: int, rng: Generator) -> bool:
    matrix = rng.multinomial(size, theta.ravel()).reshape(theta.shape)
    result = analysis.summarize_confusion(
        matrix, metrics=[metric], draws=DRAWS, rng=rng
    )
    f1 = 2 * np.diag(theta) / (theta.sum(axis=0) + theta.sum(axis=1))
    truth = np.trace(theta) if metric == "accuracy" else f1.mean()
    return result["low"].item() <= truth <= result["high"].item()


def check_equal_models(size: int, rng: Generator) -> bool:
    truth, is_hard = rng.integers(2, size=size), rng.random(size) < 0.2
    models = {name: truth ^ (is_hard & (rng.random(size) < 0.5)) for name in "ab"}
    result = analysis.summarize_classifiers(
        truth, models, metrics=["accuracy"], draws=DRAWS, rng=rng
    )
    return result["prob_best"].max() < 0.975


def generate_classifier_scenarios() -> Iterator[Scenario]:
    for metric, margin, diagonal, size in [
        ("accuracy", [1, 1], 0.8, 20),
        ("accuracy", [1] * 10, 0.99, 300),
        ("macro_f1", [1, 1], 0.8, 30),
        ("macro_f1", [1, 1], 0.95, 100),
        ("macro_f1", [30, 8, 1], 0.8, 600),
        ("macro_f1", [1] * 30, 0.6, 600),
        ("macro_f1", [1] * 5, 0.9, 10_000),
    ]:
        theta = build_cells(margin, diagonal)
        description = f"{len(margin)} classes, {size:,} examples, "
        description += f"{np.trace(theta):.0%} right" + ", one rare" * (max(margin) > 1)
        quantity = "Accuracy" if metric == "accuracy" else "Macro-F1"
        yield Scenario(
            quantity, description, partial(check_metric, metric, theta, size)
        )
    for size in 60, 1000:
        description = f"two equally good models, {size:,} examples"
        yield Scenario(
            "`prob_best` < 0.975", description, partial(check_equal_models, size)
        )


def is_covered(draws: Any, truth: float) -> bool:
    return 0.025 <= np.mean(draws < truth) <= 0.975


def check_mean(population: Any, size: int, rng: Generator) -> bool:
    values = population.rvs(size, random_state=rng)
    draws = analysis.sample_weighted_means(values, size=DRAWS, rng=rng)
    return is_covered(draws["mean"], population.mean())


def check_share(share: float, size: int, spread: float, rng: Generator) -> bool:
    """Weights are lognormal, and the share is higher among the heavily weighted."""
    weights = rng.lognormal(0, spread, size)
    is_heavy = weights > np.exp(spread**2)  # half of the total weight
    is_yes = rng.random(size) < share * np.where(is_heavy, 1.4, 0.6 if spread else 1)
    answers = pd.Categorical(is_yes, [False, True])
    draws = analysis.sample_weighted_means(answers, weights, size=DRAWS, rng=rng)
    return is_covered(draws["True"], share)


def check_clustered_share(share: float, cluster_count: int, rng: Generator) -> bool:
    clusters = np.repeat(np.arange(cluster_count), rng.integers(20, 60, cluster_count))
    rates = rng.beta(15 * share, 15 * (1 - share), cluster_count)
    answers = pd.Categorical(rng.random(len(clusters)) < rates[clusters], [False, True])
    draws = analysis.sample_weighted_means(answers, None, clusters, DRAWS, rng)
    return is_covered(draws["True"], share)


def generate_bootstrap_scenarios() -> Iterator[Scenario]:
    for name, population, size in [
        ("normal", stats.norm(), 30),
        ("exponential", stats.expon(), 30),
        ("lognormal", stats.lognorm(1), 30),
        ("lognormal", stats.lognorm(1), 100),
        ("lognormal", stats.lognorm(1), 1000),
    ]:
        yield Scenario(
            "Mean", f"{size:,} {name} values", partial(check_mean, population, size)
        )
    for share, size, spread in [
        (0.3, 30, 0),
        (0.001, 1000, 0),
        (0.004, 1000, 0),
        (0.4, 100, 1),
        (0.02, 300, 0.7),
    ]:
        description = f"{share:g} of {size:,} rows" + ", unequal weights" * (spread > 0)
        yield Scenario("Share", description, partial(check_share, share, size, spread))
    for share, count in (0.2, 5), (0.2, 10), (0.03, 10), (0.2, 100):
        simulate = partial(check_clustered_share, share, count)
        yield Scenario("Share", f"{share:g} in {count} clusters", simulate)


def check_permutation(sizes: Any, totals: Any, key: str, rng: Generator) -> bool:
    groups = np.repeat([0, 1], sizes)
    theta = rng.dirichlet(np.geomspace(20, 0.02, 100), len(groups))
    row_totals = np.take(totals, groups) * rng.uniform(0.5, 1.5, len(groups))
    counts = rng.multinomial(row_totals.astype(int), theta)
    table = pd.DataFrame(counts, columns=pd.CategoricalIndex(range(100)))
    test = analysis.run_permutation_test(table, groups, permutations=199, rng=rng)
    return (test.p_value if key == "p_value" else test.categories[key].min()) > 0.05


def generate_permutation_scenarios() -> Iterator[Scenario]:
    for sizes, totals in (
        ((4, 4), (400, 400)),
        ((5, 40), (50, 50)),
        ((8, 20), (100, 1000)),
    ):
        description = (
            f"{sizes[0]} rows of {totals[0]:,} against {sizes[1]} of {totals[1]:,}"
        )
        for quantity, key in (
            ("Overall p", "p_value"),
            ("All 100 adjusted p", "adjusted_p_value"),
        ):
            yield Scenario(
                quantity, description, partial(check_permutation, sizes, totals, key)
            )


def generate_scenarios() -> Iterator[Scenario]:
    yield from generate_score_scenarios()
    yield from generate_association_scenarios()
    yield from generate_classifier_scenarios()
    yield from generate_bootstrap_scenarios()
    yield from generate_permutation_scenarios()


def measure_coverage(scenario: Scenario, repetitions: int, rng: Generator) -> float:
    results = []
    for _ in range(10 * repetitions):
        try:
            results.append(scenario.simulate(rng))
        except ValueError as error:
            if "at least" not in str(error):
                raise
        if len(results) == repetitions:
            return float(np.mean(results))
    raise ValueError(f"Over 90% of the samples were too small in {scenario[:2]}.")


def generate_rows() -> Iterator[list[str]]:
    rng = np.random.default_rng(2027)
    yield ["Quantity", "Scenario", "Correct"]
    for scenario in generate_scenarios():
        coverage = measure_coverage(scenario, REPETITIONS, rng)
        yield [scenario.quantity, scenario.description, f"{coverage:.1%}"]
    for description, coverage in regression.simulate_coverage(rng, REPETITIONS):
        yield ["Coefficient", description, f"{coverage:.1%}"]
