"""Find margins and identifier columns, which are not counts (input rules 4 and 7)."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._numerics.arrays import Array, sum_rows
from .._table import Table, format_value
from .normalization import Labels, is_declared, normalize_label

_MARGIN_LABEL = re.compile(
    r"((.*\W)?(sub)?totals?|total (result|respon\w+|sample|count)|all( \w+)?"
    r"|sum|overall|summe|insgesamt|gesamt(ergebnis)?|totale|totaal"
    r"|[합총소]?계|전체|[合総总小][計计])( ?\(.*)?"
)
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[_ .])?id|index|year|level_\d|unnamed: \d+|)|.*[a-z]I[dD]"
)
MARGIN_TOLERANCE = 0.1
# With fewer cells or a smaller total, one row can equal the sum of the rest by chance.
MIN_SUMMED_CELLS, MIN_UNLABELED_MARGIN = 6, 30
MIN_CONSECUTIVE_ROWS = 5
_DECLARE_ROWS = "table.index = pd.CategoricalIndex(table.index)"
_DECLARE_COLUMNS = "table.columns = pd.CategoricalIndex(table.columns)"


def is_margin_label(label: Any) -> bool:
    if isinstance(label, tuple):
        return any(map(is_margin_label, label))
    text = normalize_label(label).strip(" :*()") if isinstance(label, str) else ""
    return bool(_MARGIN_LABEL.fullmatch(text))


def is_identifier_name(label: Hashable) -> bool:
    return bool(_IDENTIFIER_NAME.fullmatch(str(label).strip()))


def find_margin(rows: Array, labels: Any) -> int | None:
    """Return the index of a row that is the total of the other rows, or None."""
    if len(rows) < 3:
        return None
    sizes = sum_rows(rows)
    largest = int(sizes.argmax())
    if (
        MIN_UNLABELED_MARGIN <= sizes[largest] == sizes.sum(dtype=float) / 2
        and rows.shape[1] > 1
        and np.count_nonzero(rows) - rows.shape[1] >= MIN_SUMMED_CELLS
        and (2 * rows[largest] == rows.sum(axis=0)).all()
    ):
        return largest
    # Reading 100,000 labels is slow, and totals are among the largest rows.
    candidates = np.argpartition(sizes, -3)[-3:]
    if not any(is_margin_label(labels[index]) for index in candidates.tolist()):
        return None
    margins = [index for index, label in enumerate(labels) if is_margin_label(label)]
    others = np.delete(rows, margins, axis=0).sum(axis=0, dtype=float)
    # One margin may be a grand total, or all of them together may be subtotals.
    for subset in [*np.reshape(margins, (-1, 1)), margins]:
        difference = abs(rows[subset].sum(axis=0) - others).sum()
        if others.any() and difference <= MARGIN_TOLERANCE * others.sum():
            return int(subset[0])
    return None


def check_margin_row(table: Table, remedy: str = _DECLARE_ROWS) -> None:
    if table.values.ndim == 2 and not (
        table.groups is not None and is_declared(table.groups)
    ):
        labels = range(len(table.values)) if table.groups is None else table.groups
        _reject_margin(table.values, labels, f"{table.name} has the row", remedy)


def check_margin_column(table: Table, remedy: str = _DECLARE_COLUMNS) -> None:
    if table.labels is not None and not isinstance(table.labels, Labels):
        columns = table.values.reshape(-1, len(table.labels)).T
        _reject_margin(columns, table.labels, f"{table.name} has the category", remedy)


def _reject_margin(rows: Array, labels: Any, subject: str, remedy: str) -> None:
    if (index := find_margin(rows, labels)) is not None:
        raise ValueError(
            f"{subject} {format_value(labels[index])}, which is the total of the "
            "others and would count them twice. Drop it or, if it is data, use "
            f"{remedy}."
        )


def find_identifier_column(rows: Array, labels: Any) -> int | None:
    """Return the index of a column that identifies the rows, or None."""
    if len(rows) < 2:
        return None
    may_be_consecutive = np.ptp(rows, axis=0) == len(rows) - 1
    may_be_consecutive &= len(rows) >= MIN_CONSECUTIVE_ROWS
    for index, label in enumerate(labels):
        if may_be_consecutive[index] or is_identifier_name(label):
            column = rows[:, index]
            is_year = normalize_label(label) == "year" and column.min() >= 1000
            if is_year or len(np.unique(column)) == len(rows):
                return index
    return None


def check_identifier_column(table: Table) -> None:
    if table.labels is None or isinstance(table.labels, Labels):
        return
    if (index := find_identifier_column(table.values, table.labels)) is not None:
        raise ValueError(
            f"{table.name} has the column {format_value(table.labels[index])}, whose "
            f"values {format_value(table.values[:, index])} identify the rows. Drop it "
            f"or, if it is a category, use {_DECLARE_COLUMNS}."
        )


def check_repeated_keys(
    keys: list[Array], counts: Array, name: str, remedy: str
) -> None:
    """Reject rows to be summed if, for every key, one is the total of the rest."""
    grouped = pd.DataFrame(counts).groupby(keys)
    summed_cells = counts.size * (1 - grouped.ngroups / max(len(counts), 1))
    if summed_cells >= MIN_SUMMED_CELLS and grouped.size().min() >= 3:
        largest = grouped.max().to_numpy()
        is_half = 2 * largest == grouped.sum().to_numpy()
        if is_half.all() and largest.size > 1 and largest.sum() >= MIN_UNLABELED_MARGIN:
            raise ValueError(
                f"{name} has the counts {format_value(largest.ravel())}, each of which "
                "is the total of the other rows with the same labels. Drop the totals "
                f"or, if they are data, {remedy}."
            )
