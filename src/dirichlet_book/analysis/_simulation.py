"""Posterior simulation in blocks, and the summaries that the analyses share."""

from collections.abc import Callable

import numpy as np

from .._numerics.arrays import Array
from .._progress import track_progress
from .._validation import validate_fraction

BLOCK_ENTRIES = 200_000


def simulate_in_blocks(
    simulate: Callable[[int], Array], draws: int, width: int, name: str
) -> Array:
    """Concatenate calls of `simulate(size)`, each of which uses size × width floats."""
    step = max(BLOCK_ENTRIES // width, 1)
    blocks, starts = [], range(0, draws, step)
    with track_progress(name, len(starts)) as record_step:
        for start in starts:
            blocks.append(simulate(min(step, draws - start)))
            record_step()
    return np.concatenate(blocks)


def get_interval_levels(mass: float) -> list[float]:
    tail = (1 - validate_fraction(mass, "mass")) / 2
    return [tail, 1 - tail]


def correct_bias(draws: Array, estimate: Array | float) -> Array:
    """Center draws of a nonlinear statistic in [0, 1] on its bias-corrected estimate.

    `estimate` is its value at the posterior mean. Sampling noise moves that from the
    truth about as far as posterior noise moves the draws' mean from it (chapter 17).
    """
    return np.clip(draws - 2 * (draws.mean(axis=0) - estimate), 0, 1)
