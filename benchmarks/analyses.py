"""Each analysis, timed beside the NumPy or SciPy code that a user would write."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special, stats

from dirichlet_book import analysis

from .speed import ROUNDS, Case, format_size, measure_cases

DRAWS = 2000
METHOD = (
    f"Each time is processor time on one thread, the best of {ROUNDS} rounds, with "
    f"{DRAWS:,} draws or permutations. A ratio above 1 means that this package is "
    "faster. The peer is the shortest plain code for the same quantity, which "
    "validates nothing and makes no small-sample correction."
)


def make_score_case(rng: np.random.Generator, n: int) -> Case:
    counts = rng.multinomial(rng.integers(1, 200, n), rng.dirichlet([2, 2, 4, 8, 9], n))
    stars, totals = np.arange(1, 6), counts.sum(axis=1)

    def fit_on_grid() -> Any:
        mean, rho = counts.sum(axis=0) / counts.sum(), np.linspace(0.001, 0.999, 400)
        variance = mean @ (stars - mean @ stars) ** 2 * (1 + np.outer(rho, totals - 1))
        logs = stats.norm.logpdf(
            counts @ stars / totals, mean @ stars, np.sqrt(variance / totals)
        )
        return mean * (1 / (special.softmax(logs.sum(axis=1)) @ rho) - 1)

    name = f"`fit_score_prior`, {format_size(n)} groups"
    return Case(
        name, lambda: analysis.fit_score_prior(counts, stars), "SciPy", fit_on_grid
    )


def make_association_case(rng: np.random.Generator, k: int) -> Case:
    table = rng.integers(5, 60, (k, k))

    def sample_v() -> Any:
        theta = rng.dirichlet(table.ravel(), DRAWS).reshape(-1, k, k)
        expected = theta.sum(1, keepdims=True) * theta.sum(2, keepdims=True)
        squared = ((theta - expected) ** 2 / expected).sum((1, 2)) / (k - 1)
        return np.quantile(np.sqrt(squared), [0.025, 0.975])

    return Case(
        f"`summarize_association`, {k} × {k}",
        lambda: analysis.summarize_association(table, draws=DRAWS, rng=rng),
        "NumPy",
        sample_v,
    )


def make_classifier_case(rng: np.random.Generator, n: int, k: int) -> Case:
    truth = rng.integers(k, size=n)
    models = {
        name: np.where(rng.random(n) < 0.1, rng.integers(k, size=n), truth)
        for name in "ab"
    }

    def resample_f1() -> Any:
        scores = []
        for rows in (rng.integers(n, size=n) for _ in range(DRAWS)):
            for predicted in models.values():
                matrix = np.bincount(
                    k * truth[rows] + predicted[rows], None, k * k
                ).reshape(k, k)
                scores.append(
                    np.mean(2 * matrix.diagonal() / (matrix + matrix.T).sum(0))
                )
        return np.quantile(np.reshape(scores, (-1, 2)), [0.025, 0.975], axis=0)

    return Case(
        f"`summarize_classifiers`, {format_size(n)} examples, {k} classes",
        lambda: analysis.summarize_classifiers(truth, models, draws=DRAWS, rng=rng),
        "NumPy",
        resample_f1,
    )


def make_bootstrap_case(rng: np.random.Generator, n: int, has_weights: bool) -> Case:
    weights = rng.lognormal(0, 0.5, n) if has_weights else np.ones(n)
    values = rng.normal(size=n) if has_weights else rng.integers(1, 6, n)

    def sample_means() -> Any:
        theta = rng.dirichlet(np.ones(n), DRAWS)
        return theta @ (weights * values) / (theta @ weights)

    kind = "weighted values" if has_weights else "ratings"
    return Case(
        f"`sample_weighted_means`, {format_size(n)} {kind}",
        lambda: analysis.sample_weighted_means(values, weights, size=DRAWS, rng=rng),
        "NumPy",
        sample_means,
    )


def make_permutation_case(rng: np.random.Generator, n: int, k: int) -> Case:
    counts = rng.multinomial(rng.integers(200, 900, n), rng.dirichlet(np.ones(k), n))
    groups = np.arange(n) % 2

    def compute_distance(first: Any, second: Any, axis: int) -> Any:
        return ((roots[first].mean(axis=-2) - roots[second].mean(axis=-2)) ** 2).sum(-1)

    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    rows = np.flatnonzero(groups), np.flatnonzero(groups == 0)
    return Case(
        f"`run_permutation_test`, {n} × {k}",
        lambda: analysis.run_permutation_test(
            counts, groups, permutations=DRAWS, rng=rng
        ),
        "SciPy",
        lambda: stats.permutation_test(
            rows, compute_distance, n_resamples=DRAWS, batch=200
        ),
    )


def generate_cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    yield from (make_score_case(rng, n) for n in (3, 10_000))
    yield from (make_association_case(rng, k) for k in (2, 20))
    yield from (make_classifier_case(rng, *size) for size in [(200, 3), (10_000, 20)])
    for size, has_weights in (100, True), (10_000, True), (10_000, False):
        yield make_bootstrap_case(rng, size, has_weights)
    yield from (make_permutation_case(rng, *shape) for shape in [(20, 30), (200, 500)])


def generate_rows(only: str = "") -> Iterator[list[str]]:
    return measure_cases(generate_cases(), only)
