"""Label computed arrays with the categories and groups of the table they came from."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._numerics.arrays import Array
from .._table import Table
from .normalization import convert_to_index

# Unlabeled input gives arrays and floats. Labeled input gives pandas objects.
type CategoryValues = pd.Series | pd.DataFrame | NDArray[np.float64]
type GroupValues = np.float64 | pd.Series | NDArray[np.float64]
type Matrix = pd.DataFrame | NDArray[np.float64]


def label_categories(values: Array, table: Table) -> CategoryValues:
    """Label an array whose last axis is the categories. Rows are groups or draws."""
    if table.labels is None and table.groups is None:
        return values
    if values.ndim == 1:
        return pd.Series(values, get_columns(table), copy=False)
    if values.ndim == 2:
        return pd.DataFrame(values, _copy_groups(table), get_columns(table), copy=False)
    if values.ndim == 3 and table.groups is not None:
        columns = build_entry_index(table)
        draws = values.reshape(len(values), len(columns))
        return pd.DataFrame(draws, columns=columns, copy=False)
    return values


def label_covariance(values: Array, table: Table) -> Matrix:
    if table.labels is None or values.ndim > 2:
        return values
    return pd.DataFrame(values, get_columns(table), get_columns(table), copy=False)


def label_groups(values: Array, table: Table) -> GroupValues:
    """Label an array that has one number for each group."""
    if table.groups is None or values.ndim != 1:
        return values
    return pd.Series(values, _copy_groups(table), copy=False)


def label_group_pairs(values: Array, rows: Table, columns: Table) -> Matrix:
    """Label a matrix with one table's groups as rows, and another's as columns."""
    if rows.groups is None and columns.groups is None:
        return values
    return pd.DataFrame(values, _copy_groups(rows), _copy_groups(columns), copy=False)


def build_entry_index(table: Table) -> pd.Index:
    """Return the (group, category) of each entry of a table, in row-major order."""
    categories = get_columns(table).to_flat_index().rename("category")
    shape, groups = table.values.shape, table.groups
    if len(shape) == 1:
        return categories
    if groups is None:
        *rows, columns = np.indices(shape).reshape(len(shape), -1)
        name = "group" if len(rows) == 1 else None
        levels = [pd.Index(row, name=name) for row in rows]
    else:
        row, columns = np.indices((len(groups), shape[-1])).reshape(2, -1)
        levels = [groups.get_level_values(n)[row] for n in range(groups.nlevels)]
    return pd.MultiIndex.from_arrays([*levels, categories[columns]])


def get_columns(table: Table) -> pd.Index:
    if table.labels is None:
        return pd.RangeIndex(table.values.shape[-1])
    return convert_to_index(table.labels)


def _copy_groups(table: Table) -> pd.Index | None:
    # A shared index would be renamed in every result when it is renamed in one.
    return None if table.groups is None else table.groups.copy()
