"""A tanh-sinh rule over the simplex."""

from collections.abc import Callable

import numpy as np
from scipy import special

from .arrays import BLOCK_ENTRIES, Array


def integrate_tanh_sinh(f: Callable[[Array], Array], k: int, t: Array) -> list[float]:
    """The integrals of f and |f| by one rule, and the outermost points' part of |f|.

    Points are built by stick-breaking: each of k − 1 coordinates takes a fraction
    u = expit(π sinh t) of the remainder, with t evenly spaced.
    """
    u, complement = special.expit(np.pi * np.sinh(t) * [[1], [-1]])
    du = (t[1] - t[0]) * np.pi * np.cosh(t) * u * complement
    sums, size = np.zeros(3), len(t) ** (k - 1)
    for start in range(0, size, BLOCK_ENTRIES):
        index = np.arange(start, min(start + BLOCK_ENTRIES, size))
        theta, weight = np.ones((k, len(index))), np.ones(len(index))
        outermost = np.zeros(len(index), bool)
        for axis, node in enumerate(np.unravel_index(index, [len(t)] * (k - 1))):
            weight *= theta[-1] * du[node]
            theta[axis] = theta[-1] * u[node]
            theta[-1] *= complement[node]
            outermost |= (node == 0) | (node == len(t) - 1)
        terms = weight * _evaluate_integrand(f, theta.T)
        sums += terms.sum(), abs(terms).sum(), abs(terms[outermost]).sum()
    return sums.tolist()


def _evaluate_integrand(f: Callable[[Array], Array], points: Array) -> Array:
    values = np.asarray(f(points), float)
    if values.shape not in [(len(points),), ()]:
        raise ValueError(
            f"f returned shape {values.shape} for points of shape {points.shape}, but "
            "it must return one value for each row."
        )
    if not (finite := np.isfinite(values)).all():
        index = finite.argmin()
        raise ValueError(
            f"f is {values.flat[index]} at {points[index].tolist()}, but it must be "
            "finite inside the simplex. Use the last column, not 1 minus the others."
        )
    return values
