"""Dirichlet draws: independent gamma variables, divided by their sum."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from .arrays import BLOCK_ENTRIES, Array, apply_in_blocks, sum_rows


def sample_dirichlet(alpha: Array, size: tuple[int, ...], rng: Generator) -> Array:
    """Draws in an array of shape `size + alpha.shape`."""
    shape, has_small = size + alpha.shape, np.count_nonzero(alpha < 1)
    if has_small:
        totals, is_long = sum_rows(alpha), math.prod(shape) > BLOCK_ENTRIES
        # If α₀ < 1, all the gammas might underflow. And NumPy's are slow in [0.25, 1).
        if totals.min() < 1 or (is_long and 0.25 <= alpha.min() <= alpha.max() < 1):
            can_reject = is_long and totals.max() <= 1
            sample = _sample_by_rejection if can_reject else _sample_by_boosting
            rows = np.broadcast_to(alpha, shape).reshape(-1, shape[-1])
            return apply_in_blocks(partial(sample, rng=rng), rows).reshape(shape)
    # Below 0.1, rng.dirichlet uses stick-breaking, which rounds small entries to 0.
    if alpha.ndim == 1 and (not has_small or alpha.max() >= 0.1):
        return rng.dirichlet(alpha, size)
    gammas = rng.standard_gamma(alpha, shape)
    return gammas / sum_rows(gammas)[..., None]


def _sample_powers(a: Array, rng: Generator) -> tuple[Array, Array]:
    """Y = U^(1/a) over a scale that keeps each column from underflowing, and ln scale.

    Categories are along the first axis, so that NumPy's loops run along the draws.
    """
    logs: Array = rng.standard_exponential(a.shape)  # −ln U
    logs /= a
    log_scale = -1 - logs.min(axis=0)  # the 1 avoids a slow branch of exp at 0
    return np.exp(-log_scale - logs), log_scale


def _sample_by_boosting(alpha: Array, rng: Generator) -> Array:
    """A Gamma(a) draw is a Gamma(a + 1) draw times U^(1/a)."""
    a = alpha.T.copy()
    gammas = _sample_powers(a, rng)[0] * rng.standard_gamma(a + 1)
    return (gammas / gammas.sum(axis=0)).T


def _sample_by_rejection(alpha: Array, rng: Generator) -> Array:
    """Jöhnk's method: given ΣY ≤ 1, which is likely for α₀ ≤ 1, Y/ΣY is Dir(α)."""
    powers, log_scale = _sample_powers(alpha.T, rng)
    total = powers.sum(axis=0)
    powers /= total
    rejected = np.flatnonzero(np.log(total) > -log_scale)
    powers[:, rejected] = _sample_by_boosting(alpha[rejected], rng).T
    return powers.T


def sample_log_dirichlet(alpha: Array, size: tuple[int, ...], rng: Generator) -> Array:
    """The logs of draws, by the method of `_sample_by_boosting` in log space."""

    def sample_block(a: Array) -> Array:
        a = a.T.copy()
        logs = np.log(rng.standard_gamma(a + 1))
        logs -= rng.standard_exponential(a.shape) / a
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        return logs.T

    return apply_in_blocks(sample_block, np.broadcast_to(alpha, size + alpha.shape))
