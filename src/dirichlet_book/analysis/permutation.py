"""Test whether two groups of rows differ, and in which categories (chapter 17)."""

import itertools
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._io import observations
from .._labels.alignment import get_row_order
from .._labels.arguments import convert_to_counts, validate_fit_rows
from .._labels.results import get_columns
from .._numerics.arrays import Array
from .._table import Data, Table, format_value
from .._validation import Seed, check_totals, create_generator, validate_integer
from ..simplex import normalize
from ._simulation import simulate_in_blocks

MAX_ROW_TOTAL = 10**9 - 1  # NumPy's limit for sampling without replacement
_TIE_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The result of `run_permutation_test`.

    Attributes
    ----------
    p_value : float
        For the null hypothesis that both groups' rows come from one population.
    categories : DataFrame
        A row for each category, with each group's mean share, the ``difference`` (the
        second less the first), and an ``adjusted_p_value``. Under the null hypothesis,
        the probability that any of these is 0.05 or less is at most 0.05.
    """

    p_value: float
    categories: pd.DataFrame


def run_permutation_test(
    counts: Data,
    groups: Iterable[Hashable] | Hashable,
    *,
    permutations: int = 9_999,
    rng: Seed = None,
) -> PermutationTest:
    """Compare two groups of rows, by permuting the rows between them (chapter 17).

    The rows must be independent, but the counts within a row need not be. The overall
    statistic is the squared distance between the groups' mean square roots of shares.
    Each category's standardized difference is compared with the largest of them in each
    permutation, which controls the family-wise error rate.

    Rows with small totals have noisier shares, which the test would report as a
    difference. So rows are first subsampled at random (rarefied), just enough to give
    both groups the same distribution of totals. Empty rows are ignored.

    Parameters
    ----------
    counts : array_like, DataFrame, or mapping of labeled rows
        A row for each independent unit, such as a plot, a patient or a document.
    groups : column, or name of an index level
        Each row's group. A Series is matched to the rows by label. There must be two
        groups, with enough rows for a p-value of 0.05, such as four in each.
    permutations : int
        How many random permutations to draw. If there are no more distinct ones than
        this, all are enumerated.
    rng : int or numpy.random.Generator, optional
        A seed or a generator.

    Examples
    --------
    >>> plots = [[9, 1, 5], [8, 2, 5], [9, 2, 4], [8, 1, 6]]
    >>> plots += [[2, 8, 5], [1, 9, 5], [3, 7, 5], [2, 9, 4]]
    >>> test = run_permutation_test(plots, ["dry"] * 4 + ["wet"] * 4, rng=0)
    >>> test.categories.round(2)
        dry   wet  difference  adjusted_p_value
    0  0.57  0.13       -0.43              0.03
    1  0.10  0.55        0.45              0.03
    2  0.33  0.32       -0.02              1.00
    """
    table = validate_fit_rows(convert_to_counts(counts, "counts"))
    check_totals(table, MAX_ROW_TOTAL)
    names, rows, is_second = _split_groups(groups, table)
    permutations = validate_integer(permutations, "permutations", minimum=19)
    shares, rng = np.asarray(normalize(rows)), create_generator(rng)
    roots = np.sqrt(np.asarray(normalize(_rarefy_rows(rows, is_second, rng))))
    roots -= roots.mean(axis=0)
    variances = (roots**2).mean(axis=0).clip(min=1e-24)  # a category may be constant

    def compute_statistics(memberships: Array) -> tuple[Array, Array]:
        """For centered roots, one group's sum is proportional to the difference."""
        squares = (memberships @ roots) ** 2
        return squares.sum(axis=-1), squares / variances

    row_count, second_count = len(shares), int(is_second.sum())
    split_count = math.comb(row_count, second_count)
    is_exact = split_count <= permutations + 1
    subsets = itertools.combinations(range(row_count), second_count)

    def simulate_statistics(size: int) -> Array:
        if is_exact:
            memberships = np.zeros((size, row_count))
            np.put_along_axis(
                memberships, np.array([*itertools.islice(subsets, size)]), 1, 1
            )
        else:
            memberships = rng.permuted(np.tile(is_second * 1.0, (size, 1)), axis=1)
        overall, standardized = compute_statistics(memberships)
        return np.column_stack([overall, standardized.max(axis=1)])

    size, width = split_count if is_exact else permutations, max(shares.shape)
    null = simulate_in_blocks(simulate_statistics, size, width, "run_permutation_test")

    def compute_p_value(statistics: Array, observed: Array) -> Array:
        threshold = observed - _TIE_TOLERANCE * (1 + observed)
        count = size - np.searchsorted(np.sort(statistics), threshold)
        return count / size if is_exact else (count + 1) / (size + 1)

    overall, standardized = compute_statistics(is_second * 1.0)
    first, second = shares[~is_second].mean(axis=0), shares[is_second].mean(axis=0)
    categories = pd.DataFrame(
        np.transpose(
            [first, second, second - first, compute_p_value(null[:, 1], standardized)]
        ),
        get_columns(table),
        [*names, "difference", "adjusted_p_value"],
    )
    return PermutationTest(float(compute_p_value(null[:, 0], overall)), categories)


def _rarefy_rows(rows: Array, is_second: Array, rng: np.random.Generator) -> Array:
    """Subsample each row to at most the total at its rank in the other group."""
    totals, rarefied = rows.sum(axis=1), rows.copy()
    for is_member in is_second, ~is_second:
        indices = np.flatnonzero(is_member)[totals[is_member].argsort()]
        levels = (np.arange(len(indices)) + 0.5) / len(indices)
        limits = np.quantile(totals[~is_member], levels, method="inverted_cdf")
        for index, limit in zip(indices, limits.tolist(), strict=True):
            if limit < totals[index]:
                rarefied[index] = rng.multivariate_hypergeometric(rows[index], limit)
    return rarefied


def _split_groups(groups: object, table: Table) -> tuple[list[Hashable], Array, Array]:
    """Return the groups' names, the non-empty rows, and which are in the second."""
    row_count, index = len(table.values), table.groups
    if isinstance(groups, str) and index is not None and groups in index.names:
        groups = index.get_level_values(groups)
    elif isinstance(groups, pd.Series | dict) and index is not None:
        groups = pd.Series(groups)
        groups = groups.iloc[get_row_order(groups.index, index, "groups")]
    series = observations.convert_parallel_column(groups, "groups", None, row_count)
    labels, codes = observations.encode_complete_column(series, "groups")
    is_filled = table.values.any(axis=1)
    used, sizes = np.unique(codes[is_filled], return_counts=True)
    names = [labels[code] for code in used]
    if len(names) != 2:
        raise ValueError(
            f"groups has the values {format_value(names)}, but it needs exactly two. "
            "Select the rows of the two groups to compare."
        )
    # Equal groups can also be swapped, so two splits share the largest statistic.
    if math.comb(sizes.sum(), sizes[0]) < 20 * (1 + (sizes[0] == sizes[1])):
        raise ValueError(
            f"groups has {sizes[0]} and {sizes[1]} rows, so no p-value can reach 0.05. "
            "The test needs at least 4 rows in each group, or 3 and 4, or 2 and 5."
        )
    return names, table.values[is_filled], codes[is_filled] == used[1]
