"""Interpret a file's columns as labels, counts or unused (input rules 6 and 8)."""

import itertools
import re
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._labels.inspection import (
    MIN_CONSECUTIVE_ROWS,
    is_identifier_name,
    is_margin_label,
)
from .._labels.normalization import (
    Labels,
    match_labels,
    normalize_label,
    parse_numeric_label,
    strip_label,
)
from .._numerics.arrays import Array
from .._table import format_value, is_blank
from .._validation import FRACTION_ADVICE, MAX_COUNT, AmbiguousNumberError, parse_count
from .files import SAMPLE_LINE_COUNT, SourceFile
from .observations import Column, encode_column
from .workbook import FRACTION_SUFFIX, MERGED_SUFFIX

_FREQUENCY_NAMES = {"n", "count", "counts", "freq", "frequency", "빈도"}
_INTEGER = re.compile(r"\d+([,.\s']\d{3})*(\.0+)?")
# What R, databases and spreadsheets write for a missing value.
_MISSING_MARKER = re.compile(r"NA|NaN|NULL|#?N/A|#[A-Z/0]+[!?]")


class NumberFormat(NamedTuple):
    thousands: str
    decimal: str
    blank_is_zero: bool


def encode_labels(
    source: SourceFile,
    name: Hashable,
    declared: Labels | None,
    case_sensitive: bool | None,
    blank_label: Hashable,
    rejects_blanks: bool,
) -> Column:
    """Encode a column of labels. Undeclared ones become numbers if all are numeric."""
    index = source.get_index(name)
    series = pd.Series(source.get_column(index), name=name)
    subject = f"{source.title}, column {name!r},"
    column = encode_column(series, subject, declared, case_sensitive, blank_label)
    if rejects_blanks and (is_unlabeled := column.codes < 0).any():
        location = source.locate_cell(series.index[is_unlabeled][0], index)
        raise ValueError(
            f"{location}: expected a label, got a blank. Fill it in or, if the row is "
            "a total, pass drop_blank=True."
        )
    if declared is not None:
        return column
    markers = [text for text in column.labels if _MISSING_MARKER.fullmatch(str(text))]
    if markers and not source.allows_missing_markers:
        raise ValueError(
            f"{subject} has {format_value(markers)}. If that means no answer, pass "
            f"na_values={markers}. If it is a label, declare it, or pass na_values=[]."
        )
    numbers = [strip_label(parse_numeric_label(label)) for label in column.labels]
    texts = list(map(normalize_label, column.labels))
    is_lossless = None not in numbers and list(map(str, numbers)) == texts  # not "007"
    return column._replace(labels=Labels(numbers)) if is_lossless else column


def parse_counts(
    source: SourceFile, indices: list[int], number_format: NumberFormat
) -> Array:
    """Return these columns as a matrix of valid counts."""
    columns = [source.get_column(index).to_numpy(object) for index in indices]
    codes, cells = pd.factorize(np.column_stack(columns).ravel(), use_na_sentinel=False)
    if not (number_format.thousands or number_format.decimal):
        number_format = number_format._replace(
            thousands=_infer_thousands(cells, source.separator)
        )
    counts = np.zeros(len(cells), np.int64)
    for code, cell in enumerate(cells):
        try:
            counts[code] = _parse_cell(cell, number_format)
        except ValueError as error:
            row, column = divmod(int(np.argmax(codes == code)), len(indices))
            location = source.locate_cell(source.cells.index[row], indices[column])
            raise ValueError(
                f"{location}: expected a non-negative integer, got "
                f"{format_value(cell)}. {error}".strip()
            ) from None
    if counts[codes].sum(dtype=float) > MAX_COUNT:
        raise ValueError(f"The counts in {source.title} total over {MAX_COUNT:.0e}.")
    return counts[codes].reshape(-1, len(indices))


def _infer_thousands(cells: Iterable[Any], separator: str) -> str:
    """Return the thousands separator if some cell admits no other reading."""
    for cell in map(str, cells):
        if repeated := re.fullmatch(r"\d{1,3}([,.])\d{3}(\1\d{3})+", cell):
            return repeated[1]
        # Locales with a decimal comma separate their fields with semicolons.
        if separator == "," and re.fullmatch(r"[1-9]\d{0,2},(?!000)\d{3}", cell):
            return ","
    return ""


def _parse_cell(cell: Any, number_format: NumberFormat) -> int:
    """Parse one count. The message of an error is the advice for that cell."""
    if is_blank(cell):
        if number_format.blank_is_zero:
            return 0
        raise ValueError("If a blank means 0, pass blank_is_zero=True.")
    text = str(cell)
    if text.endswith(MERGED_SUFFIX):
        raise ValueError("The cell is merged with the one above. Unmerge it.")
    if text.endswith(FRACTION_SUFFIX):
        raise ValueError(FRACTION_ADVICE)
    try:
        value = int(text) if text.isdecimal() else parse_count(text, *number_format[:2])
    except AmbiguousNumberError:
        raise
    except ValueError:
        raise ValueError("Correct the cell, or exclude its row.") from None
    if not 0 <= value <= MAX_COUNT:
        raise ValueError(f"A count must be from 0 to {MAX_COUNT:.0e}.")
    if value != int(value):
        raise ValueError(FRACTION_ADVICE)
    return int(value)


def is_integer_column(source: SourceFile, index: int) -> bool:
    """Return whether at least half of the sampled non-blank cells are integers."""
    texts = (row[index] for row in source.sample if index < len(row))
    if index in source.loaded:
        texts = (str(cell).strip() for cell in source.cells[index].dropna().to_numpy())
    cells = list(itertools.islice(filter(None, texts), SAMPLE_LINE_COUNT))
    return 0 < len(cells) <= 2 * sum(bool(_INTEGER.fullmatch(cell)) for cell in cells)


def match_category_columns(
    source: SourceFile, labels: Labels, by: Any
) -> dict[int, int]:
    """Map each category's column index in a wide file to its index in `labels`."""
    keys, taken = set(map(normalize_label, labels)), set(map(source.get_index, by))
    indices = [
        index
        for index, name in enumerate(source.names)
        if normalize_label(name) in keys and index not in taken
    ]
    codes = match_labels(
        [source.names[index] for index in indices], labels, source.title
    )
    if len(set(codes)) < len(codes):
        raise source.build_duplicate_column_error(labels[np.bincount(codes).argmax()])
    return dict(zip(indices, codes, strict=True))


def check_unused_in_wide_file(
    source: SourceFile,
    labels: Labels,
    count_columns: dict[int, int],
    row_totals: Array,
    number_format: NumberFormat,
) -> None:
    """Reject an unused column that may hold a category's counts."""
    found = set(count_columns.values())
    missing = [label for code, label in enumerate(labels) if code not in found]
    for index in sorted(set(source.unused) - set(count_columns)):
        name = source.names[index]
        is_empty = is_identifier_name(name) and all(
            map(is_blank, source.cells[index].unique())
        )
        is_integer = is_integer_column(source, index)
        if is_empty or (is_margin_label(name) and not is_integer):
            continue
        if is_integer and _is_total_or_row_number(
            source, index, row_totals, number_format
        ):
            continue
        if missing:
            raise ValueError(
                f"{source.title} has no column {format_value(missing[0])}, and has the "
                f"unused column {name!r}. Check their spelling or, if the category "
                "never occurred, list the columns to read in usecols=."
            )
        if is_integer:
            raise ValueError(
                f"{source.title}, column {name!r}: has counts, but is neither a "
                "category nor their total. Add the missing category, or list the "
                "columns to read in usecols=."
            )


def _is_total_or_row_number(
    source: SourceFile, index: int, row_totals: Array, number_format: NumberFormat
) -> bool:
    try:
        values = parse_counts(source, [index], number_format)[:, 0]
    except ValueError:
        return False
    name, offsets = source.names[index], np.sort(values) - np.arange(len(values))
    can_number_rows = index == 0 or len(values) >= MIN_CONSECUTIVE_ROWS
    is_row_number = name == "Unnamed: 0" or (
        can_number_rows and {*offsets} in ({0}, {1})
    )
    return is_row_number or bool((values == row_totals).all())


def check_unused_in_observations(source: SourceFile, table: pd.DataFrame) -> None:
    """Reject a long table that was read as if each row were one observation."""
    counts = table.to_numpy()
    are_counts_equal = len(np.unique(counts[counts > 0])) == 1
    names = {index: source.names[index] for index in reversed(source.unused)}
    suspects = [
        i for i, name in names.items() if normalize_label(name) in _FREQUENCY_NAMES
    ]
    if are_counts_equal:  # last column first, since row numbers come first
        suspects += [i for i, name in names.items() if not is_identifier_name(name)]
    for index in suspects:
        if is_integer_column(source, index):
            name = names[index]
            used = [source.names[index] for index in source.loaded]
            raise ValueError(
                f"{source.title}, column {name!r}: may give the frequency of each row. "
                f"If it does, pass times={name!r}. If each row is one observation, "
                f"pass usecols={used}."
            )
