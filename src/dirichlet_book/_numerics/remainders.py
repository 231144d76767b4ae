"""Differences of log-gamma functions, without cancellation.

For large a, ln Γ(a) and ψ(a) are a large part that is known exactly plus a small
remainder:

    ln Γ(a) = (a ln a − a) + g(a)        ψ(a) = ln a + h(a)

The package cancels the large parts algebraically. It evaluates only remainders and
deviances, and neither is much larger than the result.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .arrays import Array, sum_other_entries, sum_rows

# From this argument up, six terms of Stirling's series have an error of about 1e-15.
STIRLING_THRESHOLD = 10.0

_BERNOULLI = np.array([1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730])
_ORDERS = np.array([2, 4, 6, 8, 10, 12])
_G_SERIES = (_BERNOULLI / (_ORDERS * (_ORDERS - 1))).tolist()
_H_SERIES = (_BERNOULLI / _ORDERS).tolist()
_TRIGAMMA_SERIES = _BERNOULLI.tolist()
_G_PLUS_H_SERIES = np.add(_G_SERIES, _H_SERIES).tolist()
_TWO_PI, _TWO_PI_E = 2 * np.pi, 2 * np.pi * np.e


def _sum_series(coefficients: list[float], a: Array) -> Array:
    """c₁/a + c₂/a³ + c₃/a⁵ + …, by Horner's rule."""
    c1, c2, c3, c4, c5, c6 = coefficients
    inverse = 1 / a
    s = inverse * inverse
    return (c1 + s * (c2 + s * (c3 + s * (c4 + s * (c5 + s * c6))))) * inverse


def _evaluate_piecewise(
    a: Array, small: Callable[[Any], Any], large: Callable[[Any], Any]
) -> Array:
    """Apply `small` where a < STIRLING_THRESHOLD, and `large` elsewhere."""
    if a.ndim == 0:
        return (small if a < STIRLING_THRESHOLD else large)(float(a))
    if a.ndim == 1 and len(a) <= 12:  # array operations would be mostly overhead
        return np.array(
            [small(x) if x < STIRLING_THRESHOLD else large(x) for x in a.tolist()]
        )
    is_small = a < STIRLING_THRESHOLD
    small_count = np.count_nonzero(is_small)
    if small_count == a.size:
        return small(a)
    if small_count == 0:
        return large(a)
    result = large(np.maximum(a, STIRLING_THRESHOLD))
    indices = np.flatnonzero(is_small)
    result.put(indices, small(a.take(indices)))
    return result


def compute_log_gamma_remainder(a: Array) -> Array:
    """g(a) = ln Γ(a) − (a ln a − a), about ½ ln(2π/a) for large a."""
    return _evaluate_piecewise(
        a,
        small=lambda a: special.gammaln(a) - a * np.log(a) + a,
        large=lambda a: np.log(_TWO_PI / a) / 2 + _sum_series(_G_SERIES, a),
    )


def compute_digamma_remainder(a: Array) -> Array:
    """h(a) = ψ(a) − ln a, which is about −1/(2a) for large a."""
    return _evaluate_piecewise(
        a,
        small=lambda a: special.digamma(a) - np.log(a),
        large=lambda a: (-0.5 - _sum_series(_H_SERIES, a)) / a,
    )


def compute_trigamma_remainder(a: Array) -> Array:
    """h′(a) = ψ′(a) − 1/a, which is about 1/(2a²) for large a."""

    def evaluate_large(a: Array) -> Array:
        return (0.5 + _sum_series(_TRIGAMMA_SERIES, a)) / a / a

    def evaluate_small(a: Array) -> Array:
        if np.size(a) < 100:  # zeta has less overhead, but costs more per entry
            return special.zeta(2, a) - 1 / a
        steps = sum(1 / (a + j) ** 2 for j in range(10))  # ψ′(a) = 1/a² + ψ′(a + 1)
        return steps + evaluate_large(a + 10) + 1 / (a + 10) - 1 / a

    return _evaluate_piecewise(a, evaluate_small, evaluate_large)


def compute_gamma_entropy(a: Array) -> Array:
    """a + ln Γ(a) − (a − 1) ψ(a), which is about ½ ln(2πe a) for large a."""
    return _evaluate_piecewise(
        a,
        lambda a: a + special.gammaln(a) - (a - 1) * special.digamma(a),
        _sum_entropy_series,
    )


def _sum_entropy_series(a: Array) -> Array:
    """ln a + g(a) − (a − 1) h(a), with the series of g and h substituted."""
    series = _sum_series(_G_PLUS_H_SERIES, a) - (0.5 + _sum_series(_H_SERIES, a)) / a
    return 0.5 * np.log(_TWO_PI_E * a) + series


def compute_log_factorial_remainder(n: Array) -> Array:
    """ln n! − (n ln n − n), which is 0 at n = 0."""
    positive = np.maximum(n, 1.0)
    return (compute_log_gamma_remainder(positive) + np.log(positive)) * (n > 0)


def compute_log_beta_remainder(a: Array) -> Array:
    """G(a) = Σ g(a_k) − g(a₀): what ln B(a) adds to Σ a_k ln(a_k/a₀)."""
    g = compute_log_gamma_remainder
    return sum_rows(g(a)) - g(sum_rows(a))


def compute_digamma_remainder_difference(a: Array, step: Array) -> Array:
    """h(a + step) − h(a), however small the step."""
    difference = compute_digamma_remainder(a + step) - compute_digamma_remainder(a)
    is_close = step < 0.003 * a
    if is_close.any():
        # The two values share their leading digits. Integrate h′ between them
        # instead, by Gauss's two-point rule.
        nodes = a[is_close] + np.outer([0.5 - 12**-0.5, 0.5 + 12**-0.5], step[is_close])
        slope = compute_trigamma_remainder(nodes).mean(axis=0)
        difference[is_close] = step[is_close] * slope
    return difference


def compute_deviance(a: Array, weights: Array) -> Array:
    """Σ D(a_k, m_k), where m is the weights rescaled to a's total.

    D(a, m) = a ln(a/m) + m − a is never negative. Written as
    a (r − 1 − ln r) with r = m/a, it loses little near r = 1: the
    rounding of r enters twice and cancels.
    """
    scale = (sum_rows(a) / sum_rows(weights))[..., None]
    m = scale * weights
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio = m / a
        terms = a * (ratio - 1 - np.log(ratio))
        if needs_extra_precision(a):  # the rounding of m matters
            offset = (m - a + _compute_product_error(scale, weights)) / a
            close = abs(offset) < 0.003
            terms = np.where(close, a * _subtract_log1p(offset), terms)
    return sum_rows(terms if a.all() else np.where(a == 0, m, terms))


def _subtract_log1p(x: Array) -> Array:
    """x − ln(1 + x) for small x, by Taylor's series."""
    return x * x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x / 6))))


def needs_extra_precision(a: Array) -> bool:
    """Whether the last digit of a ratio could move a deviance by 1e-10."""
    return bool(np.count_nonzero(a > 1e10 / a.shape[-1]))


def _compute_product_error(x: Array, y: Array) -> Array:
    """The rounding error of the product x * y, by Dekker's method.

    Each factor is split into halves so short that their products are exact.
    """
    x_high, y_high = (v * (2**27 + 1) - (v * (2**27 + 1) - v) for v in (x, y))
    x_low, y_low = x - x_high, y - y_high
    return x_high * y_high - x * y + x_high * y_low + x_low * y_high + x_low * y_low


def compute_log_shares(a: Array) -> Array:
    """ln(a_k/a₀), accurate even when a_k is nearly a₀."""
    return -np.log1p(sum_other_entries(a) / a)
