"""The log of the Dirichlet density, Σ (α_k − 1) ln x_k − ln B(α).

Both terms grow with α and nearly cancel. Relative to the mean m, their large parts
cancel exactly, and ln Dir(m | α) = −Σ ln m_k − G(α):

    ln Dir(x | α) = ln Dir(m | α) + Σ (α_k − 1) ln(x_k/m_k)
"""

import numpy as np

from .arrays import Array, apply_in_blocks, dot_rows, sum_rows
from .remainders import (
    compute_deviance,
    compute_log_beta_remainder,
    needs_extra_precision,
)

_ONE = np.array(1.0)  # NumPy would convert a Python float on every call


class LogDensity:
    """The log density, with the terms that depend only on α precomputed."""

    def __init__(self, alpha: Array) -> None:
        self._alpha, self._exponent = alpha, alpha - 1
        self._mean = alpha / sum_rows(alpha)[..., None]
        remainder = apply_in_blocks(compute_log_beta_remainder, alpha)
        self._at_mean = -sum_rows(np.log(self._mean)) - remainder
        self._needs_deviance = needs_extra_precision(alpha)

    def evaluate(self, x: Array) -> Array:
        mean, exponent = self._mean, self._exponent
        if self._needs_deviance:
            result = apply_in_blocks(_evaluate_deviance, x, mean, exponent, self._alpha)
        else:
            result = apply_in_blocks(_evaluate_points, x, mean, exponent)
        result += self._at_mean
        return result

    def evaluate_from_log(self, log_x: Array) -> Array:
        change = apply_in_blocks(_evaluate_logs, log_x, self._mean, self._exponent)
        return self._at_mean + change


def _evaluate_ratios(
    log_ratio: Array, excess: Array, mean: Array, exponent: Array
) -> Array:
    """Σ (α_k − 1) ln r_k for r = x/mean, given ln r and the `excess` r − 1.

    Σx differs from 1 by rounding error, which large α amplifies. `drift` removes that
    term.
    """
    change = dot_rows(log_ratio, exponent)
    is_nan = change != change  # from 0 × ∞ or ∞ − ∞ on the boundary
    if is_nan.any() if is_nan.ndim else is_nan:
        change = dot_rows(np.where(exponent == 0, 0, log_ratio), exponent)
        change = np.where(np.isnan(change), -np.inf, change)
    drift = sum_rows(exponent) * np.log1p(dot_rows(excess, mean))
    return change - drift


@np.errstate(divide="ignore", invalid="ignore")
def _evaluate_points(x: Array, mean: Array, exponent: Array) -> Array:
    ratio = x / mean
    return _evaluate_ratios(np.log(ratio), ratio - _ONE, mean, exponent)


@np.errstate(invalid="ignore")
def _evaluate_logs(log_x: Array, mean: Array, exponent: Array) -> Array:
    log_ratio = log_x - np.log(mean)
    return _evaluate_ratios(log_ratio, np.expm1(log_ratio), mean, exponent)


@np.errstate(divide="ignore", invalid="ignore")
def _evaluate_deviance(x: Array, mean: Array, exponent: Array, alpha: Array) -> Array:
    """The same sum as a deviance, for α so large that x/mean must not be rounded."""
    log_ratio = np.log(x / sum_rows(x)[..., None] / mean)
    interior = -sum_rows(log_ratio) - compute_deviance(alpha, x)
    boundary = _evaluate_points(x, mean, exponent)
    return np.where(np.isfinite(interior), interior, boundary)[()]
