"""Beta tail probabilities and quantiles that stay accurate for large shapes."""

import numpy as np
from scipy import special

from .arrays import Array

# If both shapes are at least this, the saddle-point approximation is accurate to 1e-11.
# SciPy before 1.17 loses a digit for each power of ten.
SADDLE_POINT_THRESHOLD = 1e6


def compute_beta_tail(
    x: Array | float, a: Array, b: Array, upper: bool = False
) -> Array:
    """The probability that Beta(a, b) is below x (or, if upper, above it)."""
    scipy_tail = special.betaincc if upper else special.betainc
    if not np.count_nonzero(b > 1e4):
        return scipy_tail(a, b, x)
    x, a, b = np.broadcast_arrays(x, a, b)
    large = np.minimum(a, b) >= SADDLE_POINT_THRESHOLD
    tail = np.array(scipy_tail(np.where(large, 1, a), _perturb_integer(b), x))
    if large.any():
        side = -1 if upper else 1
        tail[large] = _approximate_tail(x[large], a[large], b[large], side)
    return tail[()]


def _approximate_tail(x: Array, a: Array, b: Array, side: int) -> Array:
    """Lugannani and Rice's Φ(w) + φ(w)(1/w − 1/u), where u is x's standard score.

    Twice the deviance of x is w² = u²(1 − us), and a series for s avoids cancellation.
    """
    u = np.clip((x * b - (1 - x) * a) * np.sqrt(1 / a + 1 / b), -40, 40)
    p, q = np.sqrt(b / a / (a + b)), -np.sqrt(a / b / (a + b))
    s = sum(2 * (-u) ** (n - 3) * (a * p**n + b * q**n) / n for n in range(3, 13))
    root = np.sqrt(1 - u * s)
    correction = np.exp(-((u * root) ** 2) / 2) / np.sqrt(2 * np.pi) * s
    return special.ndtr(side * u * root) + side * correction / (root + root**2)


def _perturb_integer(b: Array) -> Array:
    # For two integers SciPy sums a binomial series, which rounds 1 − x and so
    # loses digits at tiny x. A change in the last digit of b avoids that branch.
    return np.where(b > 1e4, np.nextafter(b, 0), b)


def compute_beta_quantile(
    q: Array | float, a: Array, b: Array, upper: bool = False
) -> Array:
    """The x at which `compute_beta_tail` is q.

    SciPy's inverse is inaccurate for some shapes, such as (1000, 1e9). Each result is
    checked against the distribution function, and found by bisection if it fails.
    """

    def is_below_quantile(x: Array, q: Array, a: Array, b: Array) -> Array:
        tail = compute_beta_tail(x, a, b, upper)
        return tail > q if upper else tail < q

    q, a, b = np.broadcast_arrays(q, a, b)
    inverse = special.betainccinv if upper else special.betaincinv
    x = np.array(inverse(a, _perturb_integer(b), q))
    below, above = x * (1 - 1e-12), np.minimum(x * (1 + 1e-12), 1)
    failed = ~is_below_quantile(below, q, a, b) | is_below_quantile(above, q, a, b)
    if failed.any():
        q, a, b = np.asarray(q)[failed], a[failed], b[failed]
        # Positive floats are in the same order as their bits read as integers, so 62
        # bisections reach any float between 0 and 1.
        low, high = np.zeros(a.shape).view(np.int64), np.ones(a.shape).view(np.int64)
        for _ in range(62):
            middle = (low + high) // 2
            is_below = is_below_quantile(middle.view(float), q, a, b)
            low = np.where(is_below, middle, low)
            high = np.where(is_below, high, middle)
        x[failed] = np.where(low == 0, 0, high.view(float))
    return x[()]
