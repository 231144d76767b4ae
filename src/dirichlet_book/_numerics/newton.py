"""Maximum-likelihood estimates of α, by Newton's method (Minka 2000)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from .arrays import BLOCK_ENTRIES, Array, sum_other_entries, sum_rows
from .histogram import Counts, Histogram, build_histogram
from .remainders import compute_digamma_remainder_difference

# A log likelihood's gradient, and the d and z of its Hessian z 11ᵀ − diag(d).
Derivatives = tuple[Array, Array, Array]

MAX_CONCENTRATION = 1e14  # above it, rounding error exceeds the variance of the rows
MAX_ITERATIONS = 1000


def fit_alpha_to_proportions(rows: Array, totals: Array) -> Array | None:
    """The α whose E[ln θ] is the rows' mean log share, or None if α₀ diverges."""
    mean = (1 / totals) @ rows / len(totals)
    blocks = np.array_split(rows, 1 + rows.size // BLOCK_ENTRIES)
    ratios = (block / (mean * totals[0]) for block in blocks)
    observed = sum(_sum_log_ratios(block, mean) for block in ratios) / len(totals)

    def compute_derivatives(alpha: Array) -> Derivatives:
        total, others = alpha.sum(), sum_other_entries(alpha)
        gradient = observed - _sum_log_ratios(alpha[None] / total / mean, mean)
        gradient += compute_digamma_remainder_difference(alpha, others)
        return gradient, special.zeta(2, alpha), special.zeta(2, total)  # ψ′

    dispersion = float(-mean @ observed)  # for large α₀, about (K − 1)/(2 α₀)
    initial = (len(mean) - 1) / (2 * max(dispersion, 1e-12)) * mean
    return _run_newton(compute_derivatives, initial.clip(0.01), MAX_CONCENTRATION)


def fit_alpha_to_counts(counts: Counts, weights: Array | None) -> Array | None:
    """The α that maximizes the weighted log evidence, or None if α₀ diverges."""
    if weights is not None:
        weights = weights / min(weights.max(), 1)
    totals = sum_rows(counts) if isinstance(counts, np.ndarray) else counts.sum(axis=1)
    histograms = (build_histogram(a, weights) for a in (counts, totals[:, None]))
    likelihood = Likelihood(*histograms).add_pseudocount(pseudocount=1)
    limit = compute_concentration_limit(likelihood.totals.value)
    observed = likelihood.cells.sum_by_column(likelihood.cells.value)
    mean = observed / likelihood.totals.sum_by_column(likelihood.totals.value)
    # A finite estimate must be more likely than the multinomial, the limit as α₀ → ∞.
    best_alpha, best_value = None, float(observed @ np.log(mean))
    for initial in _scan_concentrations(likelihood, mean, limit):
        alpha = _run_newton(likelihood.compute_derivatives, initial, limit)
        if alpha is not None and (value := likelihood.compute_log(alpha)) > best_value:
            best_alpha, best_value = alpha, value
    return best_alpha


def compute_concentration_limit(totals: Array) -> float:
    """The α₀ above which every row's variance is within 0.001% of a multinomial's."""
    return min(1e5 * totals.max(), MAX_CONCENTRATION)


class Likelihood(NamedTuple):
    """The likelihood of α, from the histograms of a table's cells and row totals.

    For a batch of tables, `totals` has one column per table, `cells` has K columns per
    table, and α has one row per table.
    """

    cells: Histogram
    totals: Histogram

    def add_pseudocount(self, pseudocount: float) -> "Likelihood":
        """Add `pseudocount` rows of total 1, divided among the unseen categories.

        A category of total frequency s < 1 counts as 1 − s of an unseen one, so that
        the fit is continuous in the row weights.
        """
        frequency = self.cells.sum_by_column(1).reshape(self.totals.column_count, -1)
        unseen = np.maximum(1 - frequency, 0)
        if not unseen.any():
            return self
        shares = pseudocount * unseen / np.maximum(sum_rows(unseen), 1)[:, None]
        cells = self.cells.append_ones(shares.ravel())
        return Likelihood(cells, self.totals.append_ones(sum_rows(shares)))

    def compute_log(self, alpha: Array) -> float:
        cells = self.cells.compute_log_rising(alpha)
        totals = self.totals.compute_log_rising(alpha.sum(axis=-1, keepdims=True))
        return float(self.cells.frequency @ cells - self.totals.frequency @ totals)

    def update_mean(self, alpha: Array) -> Array:
        """α/α₀ after one fixed-point iteration at constant α₀."""
        mean = alpha * self.cells.compute_gradient(alpha)
        return mean / mean.sum(axis=-1, keepdims=True)

    def compute_derivatives(self, alpha: Array) -> Derivatives:
        cells, totals, total = self.cells, self.totals, alpha.sum(-1, keepdims=True)
        gradient = cells.compute_gradient(alpha) - totals.compute_gradient(total)
        return gradient, cells.compute_curvature(alpha), totals.compute_curvature(total)


def _run_newton(
    compute_derivatives: Callable[[Array], Derivatives], alpha: Array, limit: float
) -> Array | None:
    """Iterate from `alpha` to a local maximum, or return None if α₀ exceeds `limit`."""
    previous_change = np.inf
    for _ in range(MAX_ITERATIONS):
        total = alpha.sum()
        if total > limit:
            return None
        previous, alpha = alpha, take_newton_step(alpha, *compute_derivatives(alpha))
        change = np.abs((alpha - previous) / previous).max()
        if change < 1e-7 or previous_change <= change < min(1e-14 * total, 0.1):
            return alpha  # the remaining error is about change², or rounding error
        previous_change = change
    raise ValueError(f"The fit to rows did not converge in {MAX_ITERATIONS} steps.")


def take_newton_step(alpha: Array, gradient: Array, diagonal: Array, z: Array) -> Array:
    """Each row of α after one safeguarded step of Newton's method.

    The Hessian is a diagonal matrix plus a constant, so a step takes O(K) work: solve
    for the change in α₀, then distribute that change among the categories.
    """
    inverse = 1 / diagonal
    total, inverse_sum, ascent = (
        a.sum(axis=-1, keepdims=True) for a in (alpha, inverse, inverse * gradient)
    )
    concavity = 1 - z * inverse_sum
    # Where the quadratic model has no maximum, scale α₀ by a fixed factor. Repeatedly
    # shrinking it by over a third would prevent α/α₀ from converging.
    change = np.where(ascent > 0, total, -total / 4)
    np.divide(ascent, concavity, out=change, where=concavity > 0)
    change = np.minimum(np.maximum(change, -0.6 * total), total)
    step = inverse * (gradient + (change - ascent) / inverse_sum)
    return np.maximum(alpha + step, alpha / 4)


def _sum_log_ratios(ratios: Array, mean: Array) -> Array:
    """The sum of ln(x/mean) over the rows x = ratios × mean, each normalized to x/Σx.

    Dividing by the mean avoids cancellation when the rows are nearly equal.
    """
    return np.ones(len(ratios)) @ np.log(ratios) - np.log1p((ratios - 1) @ mean).sum()


def _scan_concentrations(likelihood: Likelihood, mean: Array, limit: float) -> Array:
    """An α near each local maximum over α₀. Unequal row totals can cause several."""
    grid, values = [], [-np.inf]
    for total in np.geomspace(limit / 4, 0.01, int(2 * np.log10(limit)) + 4):
        mean = likelihood.update_mean(total * mean)
        grid.append(total * mean)
        values.append(likelihood.compute_log(grid[-1]))
    is_increasing = np.diff([*values, -np.inf]) > 0
    return np.array(grid)[is_increasing[:-1] & ~is_increasing[1:]]
