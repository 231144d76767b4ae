"""The Bayesian bootstrap, with survey weights and clusters (chapter 18)."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from .._io import observations
from .._labels.conversion import convert_foreign_table
from .._numerics.arrays import Array
from .._table import Table, format_value
from .._validation import (
    Seed,
    create_generator,
    validate_integer,
    validate_numbers,
    validate_weights,
)
from ._simulation import simulate_in_blocks

MIN_CLUSTERS, MIN_ROWS = 5, 30
RARE_BELOW = 6  # rows or clusters, as an effective number


def sample_weighted_means(
    values: Iterable[Any] | Mapping[Any, Iterable[Any]] | pd.DataFrame,
    weights: Iterable[float] | None = None,
    clusters: Iterable[Hashable] | None = None,
    size: int = 10_000,
    rng: Seed = None,
) -> pd.DataFrame:
    """Draw population means and shares jointly, by the Bayesian bootstrap (chapter 18).

    Each row, or each cluster of rows, gets a flat Dirichlet weight, which multiplies
    its survey weight. Two corrections keep small samples calibrated. Each draw's
    deviation from the estimate is widened, as Student's t widens a normal interval.
    And a category that rests on only a few rows or clusters gets half of another one.

    No bootstrap allows for extreme values that the sample lacks. For a very skewed
    quantity, such as revenue that is mostly zero, the intervals are too short until the
    sample has a few dozen of the large values.

    Parameters
    ----------
    values : column, DataFrame or mapping of columns
        One observation a row, with no blanks. Numbers are averaged. Text, booleans and
        Categoricals are labels, whose shares are estimated.
    weights : column, optional
        How many members of the population each row represents, in any unit.
    clusters : column, optional
        Each row's cluster, if rows are not independent. There must be at least 5
        clusters or, without them, 30 rows. Unequal weights raise those minimums.
    size : int
        The number of draws.
    rng : int or numpy.random.Generator, optional
        A seed or a generator.

    Returns
    -------
    pandas.DataFrame
        A row for each draw, and a column for each numeric column and each category. If
        `values` has several columns, a category's is named like "vote: yes".

    Examples
    --------
    >>> draws = sample_weighted_means(["yes"] * 520 + ["no"] * 480, rng=0)
    >>> print((draws["yes"] > draws["no"]).mean().round(1))
    0.9
    """
    size, rng = validate_integer(size, "size", minimum=1), create_generator(rng)
    columns = _split_values(values)
    first = next(iter(columns.values()))
    row_count = len(observations.convert_to_series(first, "values"))
    row_weights = _prepare_weights(weights, first, row_count)
    units = np.arange(row_count)
    if clusters is not None:
        series = observations.convert_parallel_column(
            clusters, "clusters", first, row_count
        )
        units = observations.encode_complete_column(series, "clusters")[1]
    membership = sparse.csr_array((row_weights, (units, np.arange(row_count))))
    unit_weights = membership.sum(axis=1)
    unit_count = _compute_effective_size(unit_weights, clusters is not None)

    names: list[Hashable] = []
    pseudo_weights: list[Array | None] = []
    blocks = [sparse.csr_array(unit_weights[:, None])]
    for name, column in columns.items():
        argument = "values" if len(columns) == 1 else f"values[{name!r}]"
        series = observations.convert_parallel_column(
            column, argument, first, row_count
        )
        labels, matrix = _encode_values(series.infer_objects(), argument)
        blocks.append(membership @ matrix)
        if labels is None:
            names.append(name)
            pseudo_weights.append(None)
        else:
            names += labels if len(columns) == 1 else [f"{name}: {v}" for v in labels]
            pseudo_weights.append(
                _weigh_pseudo_observations(
                    blocks[-1], row_weights, unit_count, argument
                )
            )
    splits = np.cumsum([block.shape[1] for block in blocks])[:-1]
    totals, frequencies = _merge_equal_rows(sparse.hstack(blocks, "csr"))
    total_weight, *observed = np.split(frequencies @ totals, splits)

    shapes = frequencies[:, None] if frequencies.max() > 1 else 1  # a scalar is faster

    def simulate_means(draw_count: int) -> Array:
        gammas = rng.standard_gamma(shapes, (len(frequencies), draw_count))
        drawn_weight, *drawn = np.split((totals.T @ gammas).T, splits, axis=1)
        chi_squared = rng.chisquare(unit_count - 1, (draw_count, 1))
        scale, means = np.sqrt((unit_count + 1) / chi_squared), []
        for sums, center, pseudo in zip(drawn, observed, pseudo_weights, strict=True):
            if pseudo is None:
                center = center / total_weight
                means.append(center + scale * (sums / drawn_weight - center))
            else:  # widened in their logarithms, shares stay in the simplex
                logs = np.log(sums + pseudo * rng.standard_gamma(0.5, sums.shape))
                center = np.log(center + pseudo / 2)
                means.append(special.softmax(center + scale * (logs - center), axis=1))
        return np.hstack(means)

    width = max(totals.shape)
    means = simulate_in_blocks(simulate_means, size, width, "sample_weighted_means")
    return pd.DataFrame(means, columns=pd.Index(names, tupleize_cols=False))


def _encode_values(series: pd.Series, name: str) -> tuple[Any, sparse.csr_array]:
    """Return no labels and a column of numbers, or labels and their indicators."""
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(float, na_value=np.nan)
        if (is_invalid := ~np.isfinite(numbers)).any():
            table = Table(name, numbers, groups=series.index)
            raise table.build_error(is_invalid, "it must be finite. Drop that row.")
        return None, sparse.csr_array(numbers[:, None])
    labels, codes = observations.encode_complete_column(series, name)
    if len(labels) < 2:
        raise ValueError(
            f"{name} has only the category {format_value(labels[0])}. Declare all that "
            "could have occurred, with pd.Categorical."
        )
    # pandas would read a list of boolean column labels as a mask.
    names = [str(label) if isinstance(label, bool) else label for label in labels]
    return names, sparse.eye_array(len(labels), format="csr")[codes]


def _weigh_pseudo_observations(
    totals: sparse.csr_array, row_weights: Array, unit_count: float, name: str
) -> Array:
    """Return a typical unit's weight for each rare category, and 0 for the others."""
    sums, row_weight = totals.sum(axis=0), np.average(row_weights, weights=row_weights)
    typical = ((totals**2).sum(axis=0) / sums.clip(min=1e-300)).clip(min=row_weight)
    is_rare = sums / typical < min(RARE_BELOW, 0.6 * unit_count)
    # The pseudo-observations must move the largest share by less than its own noise.
    other_count = (sums.sum() - sums.max()) / row_weight
    if is_rare.sum() > 4 and other_count < is_rare.sum() ** 2:
        raise ValueError(
            f"{name} has {is_rare.sum():,} rare categories, which need at least "
            f"{is_rare.sum() ** 2:,} rows outside the largest category, but there are "
            f"{other_count:,.0f}. Merge the rare categories."
        )
    return is_rare * typical


def _split_values(values: Any) -> dict[Hashable, Any]:
    values = convert_foreign_table(values, "values")
    if isinstance(values, np.ndarray) and values.ndim == 2:
        values = pd.DataFrame(values)
    if not isinstance(values, Mapping | pd.DataFrame):
        name = getattr(values, "name", None)
        return {"mean" if name is None else name: values}
    if not (columns := dict(values.items())):
        raise ValueError("values has no columns, but it needs at least one.")
    return columns


def _prepare_weights(weights: Any, first: Any, row_count: int) -> Array:
    """Return valid weights, scaled so that their squares stay finite."""
    if weights is None:
        return np.ones(row_count)
    series = observations.convert_parallel_column(weights, "weights", first, row_count)
    table = Table("weights", series.to_numpy(), None, series.index)
    result = validate_weights(validate_numbers(table))
    if not result.any():
        raise ValueError("weights are all 0, but some must be positive.")
    return result / result.max()


def _compute_effective_size(unit_weights: Array, is_clustered: bool) -> float:
    size = unit_weights.sum() ** 2 / (unit_weights @ unit_weights)
    minimum, units = (MIN_CLUSTERS, "clusters") if is_clustered else (MIN_ROWS, "rows")
    if not size.round() >= minimum:
        raise ValueError(
            f"{'clusters' if is_clustered else 'values'} has {len(unit_weights):,} "
            f"{units}, whose effective number is {size:.1f} given their weights, but "
            f"the bootstrap needs at least {minimum}."
        )
    return size


def _merge_equal_rows(totals: sparse.csr_array) -> tuple[sparse.csr_array, Array]:
    """Return the distinct rows and their frequencies. Equal rows can share one draw."""
    entries = totals.tocoo()
    hashes = np.zeros(totals.shape[0], np.uint64)
    entry_hashes = pd.util.hash_array(
        pd.util.hash_array(entries.data) + entries.col.astype(np.uint64)
    )
    np.add.at(hashes, entries.row, entry_hashes)
    _, indices, frequencies = np.unique(hashes, return_index=True, return_counts=True)
    return totals[indices], frequencies
