"""ln B(α), the entropy and the divergence, in the g, h, G and D of `remainders`."""

import numpy as np
from scipy import special

from .arrays import Array, dot_rows, make_blockwise, sum_other_entries, sum_rows
from .remainders import (
    compute_deviance,
    compute_digamma_remainder_difference,
    compute_gamma_entropy,
    compute_log_beta_remainder,
    compute_log_shares,
)


@make_blockwise
def compute_log_beta(alpha: Array) -> Array:
    """ln B(α) = Σ α_k ln(α_k/α₀) + G(α)."""
    remainder = compute_log_beta_remainder(alpha)
    return dot_rows(alpha, compute_log_shares(alpha)) + remainder


@make_blockwise
def compute_entropy(alpha: Array) -> Array:
    """H = Σ e(α_k) − e(α₀) − (K − 1) ψ(α₀), where e(a) is the entropy of Gamma(a)."""
    total, k = sum_rows(alpha), alpha.shape[-1]
    gammas = sum_rows(compute_gamma_entropy(alpha)) - compute_gamma_entropy(total)
    return gammas - (k - 1) * special.digamma(total)


@make_blockwise
def compute_kl_divergence(a: Array, b: Array) -> Array:
    """KL = Σ D(b_k, b₀ a_k/a₀) + G(b) − G(a) + Σ (b_k − a_k) (h(a₀) − h(a_k))."""
    h_difference = compute_digamma_remainder_difference(a, sum_other_entries(a))
    remainder = compute_log_beta_remainder(b) - compute_log_beta_remainder(a)
    remainder += dot_rows(b - a, h_difference)
    return np.maximum(compute_deviance(b, a) + remainder, 0)
