"""Draws of a group's score.

Draws are arrays with two rows: scores and tiebreakers. Where two scores are the same
float, the one with the larger tiebreaker is the higher.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array
from .sampling import sample_dirichlet, sample_log_dirichlet

_CHUNK_ENTRIES = 100_000
# Candidates for λ in `sample_upper_tail`, as fractions of its upper limit.
_TILTS = np.append(0, special.expit(np.linspace(-25, 4, 59)))


def sample_scores(
    alpha: Array, score: Callable[[Array], Array], size: int, rng: Generator
) -> Array:
    """Draws of score(θ), with random tiebreakers."""
    scores = [
        score(sample_dirichlet(alpha, (n,), rng)) for n in _split_size(size, len(alpha))
    ]
    return np.array([np.concatenate(scores), rng.random(size)])


def sample_linear_scores(
    alpha: Array, values: Array, size: int, rng: Generator, weights: Array | None = None
) -> Array:
    """Draws of Σ v_k θ_k for increasing values v. Any `weights` rescale θ first."""
    w = np.ones(len(alpha)) if weights is None else weights
    # Rounding causes ties only if the largest category can take nearly all of θ.
    largest = alpha.max()
    if len(alpha) == 1 or alpha.sum() - largest > 0.4 + 1e-6 * largest:
        return sample_scores(alpha, lambda x: x @ (w * values) / (x @ w), size, rng)
    chunks = []
    for n in _split_size(size, len(alpha)):
        log_x = sample_log_dirichlet(alpha, (n,), rng) + np.log(w)
        chunks.append(_score_in_log_space(log_x, values))
    return np.hstack(chunks)


def _score_in_log_space(log_x: Array, values: Array) -> Array:
    """Σ v_k θ_k for θ ∝ x, as the largest category's value v_j plus an offset.

    The offset Σ (v_k − v_j) θ_k may underflow, or vanish when v_j is added.
    Its logarithm is not, and gives the tiebreaker.
    """
    rows, largest = np.arange(len(log_x)), log_x.argmax(axis=1)
    logs = (log_x - log_x[rows, largest, None]).T.copy()
    logs[largest, rows] = -np.inf
    log_scale = logs.max(axis=0)
    others, scale = np.exp(logs - log_scale), np.exp(log_scale)
    offset = ((values[:, None] - values[largest]) * others).sum(axis=0)
    offset /= 1 + scale * others.sum(axis=0)
    # This increases with offset × scale, since no float's logarithm reaches 710.
    tiebreaker = np.sign(offset) / (710 - log_scale - np.log(abs(offset)))
    return np.array([values[largest] + offset * scale, tiebreaker])


def sample_upper_tail(
    alpha: Array, values: Array, threshold: float, size: int, rng: Generator
) -> tuple[Array, Array]:
    """Indices and draws from `size` linear scores s, omitting most below a threshold t.

    This is rejection sampling, and is exact for s ≥ t. The proposal rescales θ_k by
    w_k = 1/(1 − λ(v_k − t)), which favors high scores. The density of s is then the
    proposal's times M (1 − λ(s − t))^α₀, where M = Π w_k^α_k. So an index gets a
    proposal with probability M, which λ minimizes, and the other factor accepts it.
    """
    threshold = max(threshold, values[0])
    excess = values - threshold
    tilts = _TILTS / (max(excess[-1], -1e-3 * excess[0]) or 1)
    log_bounds = -np.log1p(-tilts[:, None] * excess) @ alpha
    tilt = tilts[log_bounds.argmin()]
    count = rng.binomial(size, np.exp(log_bounds.min()))
    if count == 0:
        return np.empty(0, int), np.empty((2, 0))
    weights = 1 / (1 - tilt * excess)
    draws = sample_linear_scores(alpha, values, count, rng, weights)
    log_acceptance = alpha.sum() * np.log1p(-tilt * (draws[0] - threshold))
    draws = draws[:, -rng.standard_exponential(count) <= log_acceptance]
    return rng.choice(size, draws.shape[1:], replace=False), draws


def _split_size(size: int, category_count: int) -> list[int]:
    """Chunk sizes that sum to `size`, so that memory does not grow with K × size."""
    step = max(_CHUNK_ENTRIES // category_count, 1)
    return [min(step, size - start) for start in range(0, size, step)]
