"""The sufficient statistics of a table of counts for a Dirichlet-multinomial."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .arrays import BLOCK_ENTRIES, Array
from .remainders import (
    compute_digamma_remainder,
    compute_log_gamma_remainder,
    compute_trigamma_remainder,
)

# A NumPy array or a SciPy CSR array, with a row for each group.
Counts = Any

# Bins of lower frequency are omitted. In a mixture, that is most of them.
MIN_FREQUENCY = 1e-16


class Histogram(NamedTuple):
    """One bin for each `column` and positive `value` of a table, with its `frequency`.

    The likelihood depends on nothing else, and for small counts there are far fewer
    bins than cells.
    """

    column_count: int
    column: Array
    value: Array
    frequency: Array

    def append_ones(self, frequency: Array) -> "Histogram":
        """Add `frequency[k]` rows with the value 1 to each column k."""
        (column,) = frequency.nonzero()
        return Histogram(
            self.column_count,
            np.append(self.column, column),
            np.append(self.value, np.ones(len(column))),
            np.append(self.frequency, frequency[column]),
        )

    def sum_by_column(self, terms: Array | float) -> Array:
        """Sum one term per bin over each column, weighted by frequency."""
        return np.bincount(self.column, self.frequency * terms, self.column_count)

    def compute_log_rising(self, alpha: Array) -> Array:
        """ln Γ(α + value) − ln Γ(α), for each bin."""
        a, n = alpha.ravel()[self.column], self.value
        remainder = self._compute_difference(compute_log_gamma_remainder, alpha, a + n)
        return n * np.log(a + n) + (a * np.log1p(n / a) - n) + remainder

    def compute_gradient(self, alpha: Array) -> Array:
        """Σ ψ(α + value) − ψ(α) for each column, in the shape of `alpha`."""
        a, n = alpha.ravel()[self.column], self.value
        remainder = self._compute_difference(compute_digamma_remainder, alpha, a + n)
        return self.sum_by_column(np.log1p(n / a) + remainder).reshape(alpha.shape)

    def compute_curvature(self, alpha: Array) -> Array:
        """Σ ψ′(α) − ψ′(α + value) for each column, in the shape of `alpha`."""
        a, n = alpha.ravel()[self.column], self.value
        remainder = self._compute_difference(compute_trigamma_remainder, alpha, a + n)
        return self.sum_by_column(n / a / (a + n) - remainder).reshape(alpha.shape)

    def _compute_difference(
        self, function: Callable[[Array], Array], alpha: Array, shifted: Array
    ) -> Array:
        """function(shifted) − function(α) for each bin, in cache-sized blocks."""
        values = np.concatenate([alpha.ravel(), shifted])
        for start in range(0, len(values), BLOCK_ENTRIES):
            block = values[start : start + BLOCK_ENTRIES]
            block[:] = function(block)
        return values[alpha.size :] - values[self.column]


def build_histogram(counts: Counts, weights: Array | None) -> Histogram:
    """The histogram of `counts`, with each row weighted by `weights`, or by 1."""
    (n, k), width = counts.shape, int(counts.max()) + 1
    if width > n or sparse.issparse(counts):
        weights = np.ones(n) if weights is None else weights
        return BinIndex(counts).build_histogram(weights)
    # A bin for every possible value is cheaper than a search for those in use.
    bins = (counts + width * np.arange(k)).ravel("K" if weights is None else "C")
    frequency = np.bincount(bins, None if weights is None else weights.repeat(k))
    frequency[::width] = 0  # zero counts do not affect the likelihood
    used = np.flatnonzero(frequency)
    column, value = np.divmod(used, width)
    return Histogram(k, column, value.astype(float), frequency[used].astype(float))


class BinIndex:
    """The bins of a table, and a sparse `incidence` matrix with the axes (bin, row).

    Leading axes of `weights` or `alpha` are a batch: each element gets its own columns.
    """

    def __init__(self, counts: Counts) -> None:
        table, (row_count, self.column_count) = sparse.csr_array(counts), counts.shape
        values, ranks = _factorize_keys(table.data)
        keys, bins = _factorize_keys(table.indices * np.int64(len(values)) + ranks)
        self.column, rank = np.divmod(keys, len(values))
        self.value = values[rank].astype(float)
        entries = np.ones(len(bins)), bins, table.indptr
        self.incidence = sparse.csc_array(entries, (len(keys), row_count))

    def build_histogram(self, weights: Array) -> Histogram:
        """The histogram with each row weighted by `weights`."""
        frequency = (self.incidence @ weights.reshape(-1, weights.shape[-1]).T).T
        batch, bins = np.nonzero(frequency > MIN_FREQUENCY)
        column = self.column[bins] + self.column_count * batch
        column_count = self.column_count * len(frequency)
        return Histogram(column_count, column, self.value[bins], frequency[batch, bins])

    def sum_log_rising(self, alpha: Array) -> Array:
        """Σ ln Γ(α + count) − ln Γ(α), for each row."""
        offsets = np.arange(0, alpha.size, self.column_count)
        column = (self.column + offsets[:, None]).ravel()
        value = np.tile(self.value, len(offsets))
        bins = Histogram(alpha.size, column, value, np.ones(1))
        terms = bins.compute_log_rising(alpha).reshape(len(offsets), -1)
        sums = np.ascontiguousarray((self.incidence.T @ terms.T).T)
        return sums.reshape(*alpha.shape[:-1], -1)


def _factorize_keys(keys: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse, without a sort if the keys are small."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[keys]
