"""Drop or reject the rows of totals in a file (input rule 5)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._labels.inspection import is_margin_label
from .._labels.normalization import Labels, normalize_label
from .._numerics.arrays import Array
from .._table import format_value, is_blank
from .columns import is_integer_column
from .files import SourceFile

MIN_TOTAL = 10  # a smaller row can equal the sum of the others by chance


def find_margin_rows(
    source: SourceFile,
    counts: Array,
    by: Mapping[int, Labels | None],
    category_column: Mapping[int, Labels | None],
    count_indices: Iterable[int],
) -> Array:
    """Return a mask of the rows that total the others. Raise if they do so inexactly.

    `by` and `category_column` map a column's index to its declared labels.
    """
    cells, used = source.cells, {*by, *category_column, *count_indices}
    text_columns = [
        index
        for index in source.loaded
        if index not in used and not is_integer_column(source, index)
    ]
    group_columns = dict(by) or dict.fromkeys(text_columns[:1])
    searched = group_columns | {i: v for i, v in category_column.items() if v}
    if not by and 0 not in used:
        searched[0] = None  # a column of years can end in a total too
    is_margin = is_certain = _find_margin_labels(source, searched)
    if (keys := [*by, *category_column]) and cells.duplicated(keys).any():
        # Rows that will be summed differ in other columns, which may mark subtotals.
        # There "all good" may also be a remark, so only its sum can show it is a total.
        other_columns = dict.fromkeys(text_columns)
        is_margin = is_margin | _find_margin_labels(source, other_columns)
        is_certain = is_certain | _find_margin_labels(source, other_columns, "all ")
    if is_margin.any() and not is_margin.all():
        # Each level of subtotals adds up to the data once more.
        totals, data = counts[is_margin].sum(axis=0), counts[~is_margin].sum(axis=0)
        if any((totals == levels * data).all() for levels in (1, 2, 3)):
            return is_margin
        if is_certain.any():
            cause = "is labeled as a total, but is not the sum of the other rows"
            raise _build_error(source, int(is_certain.argmax()), cause)
    if not (by and all(by.values())):
        _check_last_group(source, counts, list(group_columns), list(category_column))
    return np.zeros(len(cells), bool)


def _find_margin_labels(
    source: SourceFile, columns: Mapping[int, Any], except_prefix: str = "\0"
) -> Array:
    """Return a mask of the rows that have an undeclared margin label in any column."""
    is_margin = np.zeros(len(source.cells), bool)
    for index, declared in columns.items():
        exempt, column = set(map(normalize_label, declared or ())), source.cells[index]
        for label in filter(is_margin_label, column.unique()):
            key = normalize_label(label)
            if key not in exempt and not key.startswith(except_prefix):
                is_margin |= (column == label).to_numpy()
    return is_margin


def _check_last_group(
    source: SourceFile, counts: Array, keys: list[int], category_keys: list[int]
) -> None:
    """Reject a last group that is the sum of two or more others, under any label."""

    def encode_keys(columns: list[int]) -> Array:
        grouped = source.cells.groupby(columns, dropna=False)
        return grouped.ngroup().to_numpy()

    if category_keys and not keys:
        return
    groups = encode_keys(keys) if keys else np.arange(len(counts))
    is_last = groups == groups[-1]
    if groups.max() < 2 or not MIN_TOTAL <= counts[is_last].sum() == counts.sum() / 2:
        return
    differences = pd.DataFrame(np.where(is_last[:, None], -counts, counts))
    categories = encode_keys(category_keys) if category_keys else np.zeros_like(groups)
    if not differences.groupby(categories).sum().to_numpy().any():
        cause = "is the total of the other rows, and would count them twice"
        raise _build_error(source, int(is_last.argmax()), cause)


def check_last_observation(source: SourceFile, declared: Mapping[int, Any]) -> None:
    """Reject a last row of observations whose margin label occurs nowhere else."""
    for index, labels in declared.items():
        label = (column := source.cells[index]).iloc[-1]
        if labels is None and is_margin_label(label) and (column == label).sum() == 1:
            raise _build_error(source, len(column) - 1, "is labeled as a total")


def _build_error(source: SourceFile, position: int, cause: str) -> ValueError:
    row = source.cells.iloc[position]
    return ValueError(
        f"{source.locate_row(source.cells.index[position])}: the row "
        f"{format_value([cell for cell in row if not is_blank(cell)])} {cause}. Delete "
        "it or, if it is data, pass check_totals=False."
    )
