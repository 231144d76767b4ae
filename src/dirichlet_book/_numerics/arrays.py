"""Fast sums along the last axis, and evaluation in cache-sized blocks."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK_ENTRIES = 16_000


def sum_rows(a: Array) -> Array:
    """Sum along the last axis. NumPy's own sum is slow for many short rows."""
    if a.ndim == 1 or a.shape[-1] > 200:
        return np.add.reduce(a, -1)
    return a @ np.ones(a.shape[-1]) if a.dtype == float else np.einsum("...k->...", a)


def dot_rows(a: Array, b: Array) -> Array:
    """Σ a_k b_k along the last axis."""
    return a.dot(b) if b.ndim == 1 and a.ndim <= 2 else np.einsum("...k,...k", a, b)


def sum_other_entries(a: Array, total: Array | None = None) -> Array:
    """For each entry, the sum of the rest of its row.

    Subtracting an entry from the total cancels when that entry dominates, so in that
    case the other entries are summed directly.
    """
    total = sum_rows(a)[..., None] if total is None else total
    dominant = a > 0.75 * total
    if not np.count_nonzero(dominant):
        return total - a
    return np.where(dominant, sum_rows(np.where(dominant, 0, a))[..., None], total - a)


def apply_in_blocks(function: Callable[..., Array], *arrays: Array) -> Array:
    """Call a function of rows on blocks of rows, and concatenate the results.

    The arrays' leading axes broadcast. Temporary arrays stay small, which saves memory
    and is several times faster than one call on all rows.
    """
    for array in arrays:  # a plain loop, since all() would slow a single-row call
        if array.ndim > 1:
            break
    else:
        return function(*arrays)
    entries = np.broadcast(*arrays)
    if entries.size <= BLOCK_ENTRIES:
        return function(*arrays)
    step = math.ceil(BLOCK_ENTRIES * entries.shape[0] / entries.size)
    row_count, result = entries.shape[0], np.empty(0)
    is_split = [a.ndim == entries.ndim and len(a) > 1 for a in arrays]
    for start in range(0, row_count, step):
        rows, pairs = slice(start, start + step), zip(arrays, is_split, strict=True)
        block = function(*[a[rows] if split else a for a, split in pairs])
        if start == 0:
            result = np.empty_like(block, shape=(row_count, *block.shape[1:]))
        result[rows] = block
    return result


def make_blockwise(function: Callable[..., Array]) -> Callable[..., Array]:
    """Decorate a function of rows so that it runs through `apply_in_blocks`."""
    return functools.wraps(function)(functools.partial(apply_in_blocks, function))


def sum_over_counts(
    term: Callable[[Array, Array], Array], alpha: Array, counts: Array
) -> Array:
    """Σ term(α_k, N_k) along the last axis.

    With more rows than possible counts, the terms come from a lookup table.
    """
    is_table = alpha.ndim == 1 and counts.ndim > 1
    if not is_table or counts.size <= len(alpha) * (largest := counts.max(initial=0)):
        return apply_in_blocks(lambda a, n: sum_rows(term(a, n)), alpha, counts)
    table = term(alpha[:, None], np.arange(largest + 1))  # a row for each category
    row_starts = np.arange(len(alpha)) * (largest + 1)
    return apply_in_blocks(
        lambda block: sum_rows(table.take(row_starts + block)), counts
    )
