"""The probability of categorical data, averaged over a Dirichlet prior.

Each formula has a general form, in the remainder G and the deviance D of `remainders`,
where p is the posterior mean (α + N)/(α₀ + N). Small counts go through ln Γ directly,
which is then as accurate, and ten times as fast on a large table.
"""

from collections.abc import Callable
from decimal import Decimal, localcontext

import numpy as np
from scipy import special

from .arrays import Array, apply_in_blocks, dot_rows, sum_over_counts, sum_rows
from .remainders import (
    compute_deviance,
    compute_log_beta_remainder,
    compute_log_factorial_remainder,
    compute_log_shares,
)

# While its arguments are at most this, ln Γ is below 30,000, and a difference of its
# values keeps ten decimal places.
MAX_DIRECT_ARGUMENT = 4000


def compute_log_evidence(counts: Array, alpha: Array) -> Array:
    """The log probability of one sequence with these counts."""
    totals = sum_rows(counts)
    if _can_use_gammaln(totals, alpha):
        return _sum_gamma_terms(_compute_log_rising, counts, totals, alpha)
    return apply_in_blocks(_compute_stable_log_evidence, counts, alpha)


def compute_log_pmf(counts: Array, totals: Array, alpha: Array) -> Array:
    """The log probability of these counts, which sum to `totals`, in any order."""
    if _can_use_gammaln(totals, alpha):
        return _sum_gamma_terms(_compute_log_multiset, counts, totals, alpha)
    return apply_in_blocks(_compute_stable_log_pmf, counts, alpha)


def compute_log_bayes_factor(counts: Array, alpha: Array, null: Array) -> Array:
    """The log evidence minus the log likelihood of fixed probabilities."""
    totals = sum_rows(counts)
    if _can_use_gammaln(totals, alpha) and null.all():
        log_null = apply_in_blocks(dot_rows, counts, compute_log_shares(null))
        return _sum_gamma_terms(_compute_log_rising, counts, totals, alpha) - log_null
    return apply_in_blocks(_compute_stable_log_bayes_factor, counts, alpha, null)


def _can_use_gammaln(totals: Array, alpha: Array) -> bool:
    return not np.count_nonzero(sum_rows(alpha) + totals > MAX_DIRECT_ARGUMENT)


def _sum_gamma_terms(
    term: Callable[[Array, Array], Array], counts: Array, totals: Array, alpha: Array
) -> Array:
    """Σ term(α_k, N_k) − term(α₀, N)."""
    return sum_over_counts(term, alpha, counts) - term(sum_rows(alpha), totals)


def _compute_log_rising(a: Array, n: Array) -> Array:
    return special.gammaln(a + n) - special.gammaln(a)


def _compute_log_multiset(a: Array, n: Array) -> Array:
    return _compute_log_rising(a, n) - special.gammaln(n + 1)


def _compute_log_occam_factor(alpha: Array, posterior: Array) -> Array:
    """ln p(data) − ln p(data | θ = p): the log of the Occam factor."""
    remainder = compute_log_beta_remainder(posterior)
    remainder -= compute_log_beta_remainder(alpha)
    return remainder - compute_deviance(alpha, posterior)


def _compute_stable_log_evidence(counts: Array, alpha: Array) -> Array:
    """ln B(α + N) − ln B(α) is Σ N_k ln p_k plus the Occam factor."""
    posterior = alpha + counts
    log_likelihood = sum_rows(counts * compute_log_shares(posterior))
    return log_likelihood + _compute_log_occam_factor(alpha, posterior)


def _compute_stable_log_pmf(counts: Array, alpha: Array) -> Array:
    """The multinomial coefficient's large part turns Σ N_k ln p_k into a deviance."""
    counts = counts.astype(float)
    posterior = alpha + counts
    coefficient = compute_log_factorial_remainder(sum_rows(counts))
    coefficient -= sum_rows(compute_log_factorial_remainder(counts))
    occam = _compute_log_occam_factor(alpha, posterior)
    return coefficient - compute_deviance(counts, posterior) + occam


def _compute_stable_log_bayes_factor(counts: Array, alpha: Array, null: Array) -> Array:
    """Σ N_k ln(p_k/null_k) is the counts' deviance from null minus that from p."""
    float_counts = counts.astype(float)
    posterior = alpha + float_counts
    null_deviance = compute_deviance(float_counts, null)
    occam = _compute_log_occam_factor(alpha, posterior)
    result = np.array(null_deviance - compute_deviance(float_counts, posterior) + occam)
    # If both models fit huge counts about equally badly, the two deviances cancel. And
    # the very largest counts are rounded in the conversion to float.
    error_scale = null_deviance + 1e-11 * sum_rows(float_counts)
    for row in map(tuple, np.argwhere(error_scale > 1e4 * np.maximum(abs(result), 1))):
        n, a, q = (array[row] for array in np.broadcast_arrays(counts, alpha, null))
        remainder = compute_log_beta_remainder(a + n) - compute_log_beta_remainder(a)
        result[row] = _compute_leading_terms(n, a, q) + remainder
    return result[()]


def _compute_leading_terms(counts: Array, alpha: Array, null: Array) -> float:
    """Σ (α_k + N_k) ln p_k − α_k ln(α_k/α₀) − N_k ln null_k, with 50 digits."""

    def sum_logs(weights: Array, shares: Array) -> Decimal:
        positive, total = weights > 0, shares.sum()
        pairs = zip(weights[positive], shares[positive], strict=True)
        return sum((w * (share / total).ln() for w, share in pairs), Decimal(0))

    with localcontext(prec=50):
        n, a, q = (np.array([*map(Decimal, v.tolist())]) for v in (counts, alpha, null))
        return float(sum_logs(a + n, a + n) - sum_logs(a, a) - sum_logs(n, q))
