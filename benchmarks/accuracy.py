"""The worst error of each function over seeded cases, against 80-digit arithmetic."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import dirichlet_book as book
from dirichlet_book import Dirichlet, DirichletMultinomial
from dirichlet_book._numerics.arrays import Array

from . import exact, textbook

# How many cases to draw for each number of categories.
CASES = {2: 500, 3: 500, 10: 200, 100: 20, 10_000: 2}


class Case(NamedTuple):
    alpha: Array
    other: Array  # a second α
    x: Array
    counts: Array


class Function(NamedTuple):
    arguments: Callable[[Case], tuple[Array, ...]]
    true: Callable[..., Any]
    ours: Callable[..., Any]
    peer: Callable[..., Any]
    peer_name: str = "formula"


FUNCTIONS = {
    "log_beta": Function(
        lambda case: (case.alpha,), exact.log_beta, book.log_beta, textbook.log_beta
    ),
    "logpdf": Function(
        lambda case: (case.alpha, case.x),
        exact.logpdf,
        lambda alpha, x: Dirichlet(alpha).logpdf(x),
        lambda alpha, x: stats.dirichlet.logpdf(x, alpha),
        "SciPy",
    ),
    "entropy": Function(
        lambda case: (case.alpha,),
        exact.entropy,
        lambda alpha: Dirichlet(alpha).entropy(),
        stats.dirichlet.entropy,
        "SciPy",
    ),
    "kl_divergence": Function(
        lambda case: (case.alpha, case.other),
        exact.kl_divergence,
        lambda p, q: book.kl_divergence(Dirichlet(p), Dirichlet(q)),
        textbook.kl_divergence,
    ),
    "log_evidence": Function(
        lambda case: (case.alpha, case.counts),
        exact.log_evidence,
        lambda alpha, n: book.log_evidence(n, Dirichlet(alpha)),
        textbook.log_evidence,
    ),
    "logpmf": Function(
        lambda case: (case.alpha, case.counts),
        exact.logpmf,
        lambda alpha, n: DirichletMultinomial(Dirichlet(alpha), n.sum()).logpmf(n),
        lambda alpha, n: stats.dirichlet_multinomial.logpmf(n, alpha, n.sum()),
        "SciPy",
    ),
    "log_bayes_factor": Function(
        lambda case: (case.alpha, case.counts, case.x),
        exact.log_bayes_factor,
        lambda alpha, n, null: book.log_bayes_factor(n, Dirichlet(alpha), null),
        textbook.log_bayes_factor,
    ),
}


def draw_alpha(rng: np.random.Generator, k: int) -> Array:
    """α from 1e-8 to 1e12: all equal, of one size, of every size, or one dominant."""
    center = rng.uniform(-8, 12)
    exponents = [
        np.full(k, center),
        center + rng.uniform(-1, 1, k),
        rng.uniform(-8, 12, k),
        np.append(center, rng.uniform(-8, center, k - 1)),
    ][rng.integers(4)]
    return 10 ** exponents.clip(-8, 12)


def draw_case(rng: np.random.Generator, k: int) -> Case:
    """Mostly typical points and counts, where the formulas cancel the most."""
    alpha = draw_alpha(rng, k)
    typical = Dirichlet(alpha if rng.random() < 0.8 else np.ones(k))
    x = book.simplex.normalize(typical.sample(rng=rng) + 1e-200)
    theta = x if rng.random() < 0.7 else rng.dirichlet(np.ones(k))
    counts = rng.multinomial(int(10 ** rng.uniform(0, 12)), theta)
    nearby = alpha * np.exp(rng.normal(0, 10 ** rng.uniform(-9, 0), k))
    other = [nearby, alpha + counts, draw_alpha(rng, k)][rng.integers(3)]
    return Case(alpha, other.clip(1e-8, 1e12), np.asarray(x), counts)


def cases(how_many: dict[int, int], seed: int = 0) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for k, repeats in how_many.items():
        for _ in range(repeats):
            yield draw_case(rng, k)


def table() -> Iterator[list[str]]:
    errors: dict[str, list[list[float]]] = {name: [] for name in FUNCTIONS}
    for case in cases(CASES):
        for name, function in FUNCTIONS.items():
            arguments = function.arguments(case)
            true = function.true(*arguments)
            results = function.ours(*arguments), function.peer(*arguments)
            errors[name].append([exact.error(got, true) for got in results])
    yield ["Function", "Our worst error", "Peer", "Its worst error"]
    for name, function in FUNCTIONS.items():
        ours, theirs = np.max(errors[name], axis=0)
        yield [f"`{name}`", f"{ours:.0e}", function.peer_name, f"{theirs:.0e}"]


METHOD = (
    f"Error is |got − true| / max(1, |true|) against mpmath at {exact.mp.dps} digits, "
    f"over {sum(CASES.values()):,} seeded cases with α from 1e-8 to 1e12, counts to "
    f"1e12 and K to {max(CASES):,}. A formula is the textbook's, with `gammaln`."
)
