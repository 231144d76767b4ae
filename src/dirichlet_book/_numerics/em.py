"""A mixture of Dirichlet-multinomials, fitted by expectation–maximization (EM).

α has the axes (component, category), and memberships (component, row). The E-step and
M-step also accept a leading axis, to update a batch of runs at once.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched, compress
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import linalg, sparse

from . import initialization, newton
from .arrays import Array
from .histogram import BinIndex, Counts

TOLERANCE = 1e-3  # on the change in the log likelihood in one iteration
MIN_IMPROVEMENT = 0.1  # in the log likelihood, to accept a proposal
MIN_CONCENTRATION = 1e-5  # α₀ → 0 if each row of a component has only one category
BATCH_ENTRIES = 40_000  # so that a batch of runs fits in the cache


class Run(NamedTuple):
    """The state of EM from one initialization."""

    alpha: Array
    log_memberships: Array
    log_weights: Array = np.empty(0)
    log_likelihood: float = -np.inf
    converged: bool = False


class Model:
    """The mixture likelihood of one table of counts."""

    def __init__(self, counts: Counts) -> None:
        self.counts = sparse.csr_array(counts)
        self.cells = BinIndex(self.counts)
        self.totals = BinIndex(counts.sum(axis=1)[:, None])

    def run_e_step(self, alpha: Array, log_weights: Array) -> tuple[Array, Array]:
        """The log memberships, and each row's log evidence."""
        total = alpha.sum(axis=-1, keepdims=True)
        joint = self.cells.sum_log_rising(alpha) - self.totals.sum_log_rising(total)
        joint += log_weights
        maximum = joint.max(axis=-2, keepdims=True)
        log_sum = np.log(np.exp(joint - maximum).sum(axis=-2, keepdims=True))
        return joint - maximum - log_sum, (maximum + log_sum)[..., 0, :]

    def run_m_step(self, alpha: Array, log_memberships: Array) -> tuple[Array, Array]:
        """α after one step toward its weighted fit, and the log weights."""
        # Dividing by the maximum keeps an empty component's row weights from underflow.
        maximum = log_memberships.max(axis=-1, keepdims=True)
        weights = np.exp(log_memberships - maximum)
        # Each unit of pseudocount costs about 1 nat, and these sum to at most 1.
        likelihood = newton.Likelihood(
            self.cells.build_histogram(weights), self.totals.build_histogram(weights)
        ).add_pseudocount(pseudocount=1 / (2 * alpha.shape[-2] - 1))
        alpha = alpha.sum(axis=-1, keepdims=True) * likelihood.update_mean(alpha)
        alpha = newton.take_newton_step(alpha, *likelihood.compute_derivatives(alpha))
        total = alpha.sum(axis=-1, keepdims=True)
        limit = newton.compute_concentration_limit(self.totals.value)
        alpha *= total.clip(MIN_CONCENTRATION, limit) / total
        return alpha, maximum + np.log(weights.mean(axis=-1, keepdims=True))


def maximize_likelihood(
    counts: Counts,
    component_count: int,
    rng: Generator,
    n_init: int,
    max_iter: int,
    report: Callable[[], None],
) -> Run:
    """Select the best of `n_init` runs, then improve it by local search."""
    model = Model(counts[counts.sum(axis=1) > 0])
    row_count, category_count = model.counts.shape
    pooled = newton.fit_alpha_to_counts(model.counts, None)
    if pooled is None:
        pooled = np.full(category_count, model.totals.value.max() / category_count)
    alpha = np.tile(pooled, (component_count, 1))
    if component_count == 1:
        runs = [Run(alpha, np.zeros((1, row_count)))]
        return _run_successive_halving(model, runs, max_iter, report)
    points = initialization.embed_rows(model.counts, component_count + 3, rng)
    initial = initialization.initialize_memberships(points, len(alpha), n_init, rng)
    runs = [Run(alpha, np.log(memberships)) for memberships in initial]
    best = _run_successive_halving(model, runs, max_iter, report)
    failure_count, max_failures = 0, 1 if component_count < 5 else 2
    for _ in range(3 * component_count):
        runs = [*_propose_replacements(model, points, pooled, best, failure_count, rng)]
        if 2 * alpha.size > row_count:  # otherwise single rows have little influence
            log_total = np.log(best.alpha.sum(axis=1)) @ np.exp(best.log_weights)
            typical = np.exp(log_total) * pooled / pooled.sum()
            moved = initialization.move_rows(
                model.counts, typical, best.log_memberships, rng
            )
            runs += [Run(alpha, np.log(is_member + 1e-6)) for is_member in moved]
        candidate = _run_successive_halving(model, runs, max_iter, report)
        if candidate.log_likelihood > best.log_likelihood + MIN_IMPROVEMENT:
            best, failure_count = candidate, 0
        elif (failure_count := failure_count + 1) == max_failures:
            break
    return best


def _run_successive_halving(
    model: Model, runs: list[Run], max_iter: int, report: Callable[[], None]
) -> Run:
    """Run EM for 2, 4, 8, … iterations, and keep the better half after each stage."""
    entry_count = len(runs[0].alpha) * max(model.cells.incidence.shape)
    batch_size, iteration = max(BATCH_ENTRIES // entry_count, 1), 0
    while iteration < max_iter and (active := [r for r in runs if not r.converged]):
        stage_length = min(iteration + 2, max_iter - iteration)
        iteration += stage_length
        runs = [run for run in runs if run.converged]
        for batch in batched(active, batch_size, strict=False):
            runs += _run_em(model, batch, stage_length, report)
        runs.sort(key=lambda run: -run.log_likelihood)
        # Runs of equal log likelihood are taken to be duplicates.
        gaps = -np.diff([np.inf, *(run.log_likelihood for run in runs)])
        runs = [*compress(runs, gaps > 10 * TOLERANCE)][: max(len(runs) // 2, 1)]
    return runs[0]


def _run_em(
    model: Model, runs: Iterable[Run], max_iter: int, report: Callable[[], None]
) -> Iterator[Run]:
    """Alternate M-steps and E-steps until all `runs` converge, or for `max_iter`."""
    alpha, log_memberships, _, current, _ = map(np.array, zip(*runs, strict=True))
    for _ in range(max_iter):
        previous_total = alpha.sum(axis=-1)
        alpha, log_weights = model.run_m_step(alpha, log_memberships)
        log_memberships, evidence = model.run_e_step(alpha, log_weights)
        previous, current = current, evidence.sum(axis=-1)
        # The relative term allows for rounding error when the totals are large.
        converged = abs(current - previous) < TOLERANCE + 1e-14 * abs(current)
        # Without overdispersion, α₀ grows to its limit on an almost flat likelihood.
        converged &= (alpha.sum(axis=-1) < 1.1 * previous_total).all(axis=-1)
        report()
        if converged.all():
            break
    return map(Run, alpha, log_memberships, log_weights, current, converged)


def _propose_replacements(
    model: Model, points: Array, pooled: Array, run: Run, rank: int, rng: Generator
) -> Iterator[Run]:
    """Delete the `rank`-th least useful component, and yield runs that replace it.

    The replacement is half of another component, an outlier, or an outlier's neighbors.
    """
    subsets = ~np.eye(len(run.alpha), dtype=bool)
    losses = [-np.logaddexp.reduce(run.log_memberships[s]).sum() for s in subsets]
    subset = subsets[np.argsort(losses)[rank]]
    log_memberships, _ = model.run_e_step(run.alpha[subset], run.log_weights[subset])
    alpha, log_weights = model.run_m_step(run.alpha[subset], log_memberships)
    log_memberships, evidence = model.run_e_step(alpha, log_weights)
    kept = np.exp(log_memberships) + 1e-100

    def add_component(new_alpha: Array, membership: Array) -> Run:
        memberships = np.vstack([kept * (1 - membership), membership])
        return Run(np.vstack([alpha, new_alpha]), np.log(memberships + 1e-9))

    for c in np.argsort(-kept.sum(axis=1))[:16]:
        yield add_component(alpha[c], initialization.split_component(points, kept[c]))
    # Components of a few outliers overfit, so they may replace only one that is small,
    # or whose loss is near the 1 nat per category that a spurious component gains.
    is_small = np.exp(run.log_memberships[~subset]).sum() < 5
    if not is_small and run.log_likelihood - evidence.sum() > 1.4 * len(pooled):
        return
    # The log likelihood that each row would gain from a component of its own.
    counts, totals = model.counts, model.counts.sum(axis=1)
    n_log_n = np.add.reduceat(counts.data * np.log(counts.data), counts.indptr[:-1])
    gains = n_log_n - totals * np.log(totals) - evidence
    if is_small:
        is_outlier = np.arange(len(gains)) == gains.argmax()
        yield add_component(100.0 * (is_outlier @ counts) + 1e-3, is_outlier)
    # Gains grow with ln(total) for all rows, so rank the residuals from that trend.
    design = np.vander(np.log(totals), 2)
    residuals = gains - design @ linalg.lstsq(design, gains)[0]
    for row in np.argsort(-residuals)[: min(3 * len(alpha), 12)]:
        neighbors = initialization.select_neighbors(
            points, row, int(rng.integers(2, 8))
        )
        yield add_component(alpha[kept[:, row].argmax()], neighbors)
