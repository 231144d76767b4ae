"""Encode columns of labels as integers, and tabulate them (input rules 2 and 8)."""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._labels import inspection
from .._labels.conversion import convert_foreign_table
from .._labels.normalization import (
    MISSING_VALUE_ADVICE,
    Labels,
    convert_to_index,
    declare_index,
    match_labels,
    normalize_label,
    sort_numeric_labels,
    strip_label,
    validate_labels,
)
from .._numerics.arrays import Array
from .._table import Table, format_value, is_blank

MAX_CELLS = 200_000_000
_PANDAS_MISSING_WORDS = {"none", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_SINGLE_GROUP = pd.Index(["all"])
_ARRAY_TYPES = pd.Series | pd.Index | pd.Categorical | np.ndarray


class Column(NamedTuple):
    """`codes` has each row's index in `labels`, or −1 if the row is blank."""

    name: Hashable
    codes: Array
    labels: Labels
    is_declared: bool

    @property
    def pandas_index(self) -> pd.Index:
        return convert_to_index(self.labels).to_flat_index().rename(self.name)


def convert_to_series(values: Any, name: str) -> pd.Series:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(
            f"{name} must be a list or a column, not {format_value(values)}."
        )
    if len(shape := getattr(values, "shape", [0])) != 1:
        raise ValueError(f"{name} has shape {shape}, but it must be a single column.")
    if isinstance(values, pd.MultiIndex):
        values = values.to_flat_index()
    elif hasattr(values, "__array__") and not isinstance(values, _ARRAY_TYPES):
        values = np.asarray(values)  # a column of polars, Arrow or xarray
    if isinstance(values, np.ndarray) and values.dtype.kind == "S":
        values = np.char.decode(values)
    if not isinstance(values, _ARRAY_TYPES):
        values = pd.Series(list(values), dtype=object)
    series = values if isinstance(values, pd.Series) else pd.Series(values, copy=False)
    if series.dtype == object and pd.api.types.infer_dtype(series).startswith("mixed"):
        if unhashable := [cell for cell in series if not isinstance(cell, Hashable)]:
            raise TypeError(
                f"{name} must hold labels, not {format_value(unhashable[0])}."
            )
        # True equals 1, so a tally would merge them under whichever came first.
        return series.map(lambda v: str(v) if isinstance(v, bool | np.bool_) else v)
    return series


def convert_parallel_column(
    other: Any, name: str, values: Any, length: int
) -> pd.Series:
    """Convert another column of the table that `values` came from."""
    series = convert_to_series(other, name)
    if len(series) != length:
        raise ValueError(
            f"{name} has {len(series):,} entries, but it needs one for each of the "
            f"{length:,} rows."
        )
    are_indexed = isinstance(values, pd.Series | pd.DataFrame) and isinstance(
        other, pd.Series
    )
    if are_indexed and not series.index.equals(values.index):
        raise ValueError(
            f"{name} and the other columns have different indexes, so their rows may "
            "not correspond. Take them all from one DataFrame."
        )
    return series


def split_columns(by: Any) -> list[Any]:
    if hasattr(by, "columns"):
        return [column for _, column in convert_foreign_table(by, "by").items()]
    if isinstance(by, pd.MultiIndex):
        return [by.get_level_values(level) for level in range(by.nlevels)]
    is_list = isinstance(by, list | tuple) and len(by) > 0
    if is_list and all(getattr(column, "shape", ()) for column in by):
        return list(by)
    return [] if by is None else [by]


def declare_labels(labels: Any, name: str) -> Labels | None:
    declared = None if labels is None else Labels(validate_labels(labels, name))
    if declared == ():
        raise ValueError(f"{name} is empty, but it needs at least one label.")
    return declared


def split_declared_groups(groups: Any, names: list[Hashable]) -> list[Labels | None]:
    """Return the labels that `groups` declares for each of the named `by` columns."""
    if groups is not None and not isinstance(groups, Mapping) and len(names) == 1:
        groups = {names[0]: groups}
    groups, keys = {} if groups is None else groups, list(map(normalize_label, names))
    if not isinstance(groups, Mapping) or {*map(normalize_label, groups)} - {*keys}:
        raise ValueError(
            "groups must list the groups of the one column in by, or map the names of "
            f"its columns to such lists, but it is {format_value(groups)}."
        )
    declared = {
        normalize_label(name): declare_labels(labels, "groups")
        for name, labels in groups.items()
    }
    return [declared.get(key) for key in keys]


def get_categorical_labels(series: pd.Series, blank_label: Any = None) -> Labels | None:
    """Return the labels that a Categorical declares, or None for any other dtype."""
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return None
    labels = map(strip_label, [*series.dtype.categories.tolist(), blank_label])
    return Labels(dict.fromkeys(label for label in labels if not is_blank(label)))


def encode_column(
    series: pd.Series | pd.Index,
    subject: str,
    declared: Labels | None,
    case_sensitive: bool | None = None,
    blank_label: Hashable = None,
) -> Column:
    """Match a column to the declared labels, or else to those that occur in it."""
    codes, uniques = pd.factorize(series)
    has_missing = codes.min(initial=0) < 0  # its code −1 selects the appended None
    spellings = [*map(strip_label, uniques.tolist()), *[None] * int(has_missing)]
    spellings = [blank_label if label in ("", None) else label for label in spellings]
    filled = [label for label in spellings if label is not None]
    if declared is None:
        labels, indices = _infer_labels(filled, fold_case=case_sensitive is False)
    else:
        labels, indices = declared, match_labels(filled, declared, subject)
    for index in set(range(len(labels))) - set(indices) if has_missing else ():
        if normalize_label(labels[index]) in _PANDAS_MISSING_WORDS:
            raise ValueError(
                f"{subject} has {np.count_nonzero(codes < 0):,} missing entries and no "
                f"{labels[index]!r}. {MISSING_VALUE_ADVICE}"
            )
    recoding = np.full(len(spellings), -1)
    recoding[[label is not None for label in spellings]] = indices
    return Column(series.name, recoding[codes], labels, declared is not None)


def encode_complete_column(
    series: pd.Series, name: str, declared: Labels | None = None
) -> tuple[Labels, Array]:
    """Return the labels and codes of a column that may have no blanks."""
    declared = declared or get_categorical_labels(series)
    column = encode_column(series.rename(None), name, declared)
    if (is_unlabeled := column.codes < 0).any():
        table = Table(name, series.to_numpy(object), groups=series.index)
        raise table.build_error(
            is_unlabeled, "it must be a label. Fill or drop that row."
        )
    if declared is None and (collision := _find_case_collision(column.labels)):
        raise ValueError(
            f"{name} has {format_value(collision)}, which differ only in letter case. "
            "Use one spelling or, to keep them apart, pass a pd.Categorical."
        )
    return column.labels, column.codes


def _infer_labels(spellings: list[Any], fold_case: bool) -> tuple[Labels, list[int]]:
    """Return the sorted labels, and each spelling's index among them."""
    keys = [normalize_label(label, fold_case) for label in spellings]
    preferred: dict[str, Any] = {}
    # Prefer 3 to "3", and "Leeds" to "LEEDS", whatever the order of the rows.
    for label, key in sorted(
        zip(spellings, keys, strict=True),
        key=lambda pair: (
            isinstance(pair[0], str),
            str(pair[0]).isupper(),
            str(pair[0]),
        ),
    ):
        preferred.setdefault(key, label)
    ordered = sorted(preferred.values(), key=lambda v: (str(v).lower(), str(v)))
    if not any(isinstance(label, str) for label in ordered):
        with suppress(TypeError):  # as for dates beside numbers
            ordered = sorted(ordered)
    labels = Labels(sort_numeric_labels(tuple(ordered)))
    return labels, [labels.indices[preferred[key]] for key in keys]


def _find_case_collision(labels: Iterable[Hashable]) -> list[Hashable]:
    spellings = defaultdict(list)
    for label in labels:
        spellings[normalize_label(label)].append(label)
    return next((group for group in spellings.values() if len(group) > 1), [])


def _check_letter_case(columns: list[Column], keys: pd.Index, argument: str) -> None:
    """Reject undeclared `keys` that differ only in letter case."""
    undeclared = [column.labels for column in columns if not column.is_declared]
    if any(map(_find_case_collision, undeclared)) and (
        collision := _find_case_collision(keys.tolist())
    ):
        raise ValueError(
            f"The {argument} {format_value(collision)} differ only in letter case. "
            "Pass case_sensitive=False to merge them, or case_sensitive=True to keep "
            "them apart."
        )


def encode_groups(by: list[Column], row_count: int) -> tuple[pd.Index, Array]:
    """Return the groups, and each row's index among them or −1."""
    if not by:
        return _SINGLE_GROUP.copy(), np.zeros(row_count, np.intp)
    if len(by) == 1:
        index = by[0].pandas_index
        return declare_index(index) if by[0].is_declared else index, by[0].codes
    # Of several columns, only the combinations that occur are groups.
    filled_rows = np.flatnonzero(np.all([column.codes >= 0 for column in by], axis=0))
    combined = np.zeros(len(filled_rows), np.intp)
    for column in by:
        keys = combined * len(column.labels) + column.codes[filled_rows]
        combined, uniques = pd.factorize(keys, sort=True)
    examples, codes = np.zeros(len(uniques), np.intp), np.full(row_count, -1)
    examples[combined], codes[filled_rows] = filled_rows, combined
    levels = [column.pandas_index[column.codes[examples]] for column in by]
    index = pd.MultiIndex.from_arrays(levels)
    is_declared = all(column.is_declared for column in by)
    return declare_index(index) if is_declared else index, codes


def tabulate_counts(
    categories: Column, by: list[Column], counts: Any, case_sensitive: bool | None
) -> pd.DataFrame:
    """Sum `counts` by group and category, omitting blanks. `counts` may be a scalar.

    For a wide table, `counts` and `categories.codes` have a second axis.
    """
    groups, group_codes = encode_groups(by, len(categories.codes))
    columns = categories.pandas_index
    if case_sensitive is None:
        _check_letter_case([categories], columns, "categories")
        _check_letter_case(by, groups, "groups")
    if len(groups) * len(columns) > MAX_CELLS:
        raise ValueError(
            f"There are {len(groups):,} groups and {len(columns):,} categories, which "
            f"exceeds the limit of {MAX_CELLS:,} cells. Merge the rare ones."
        )
    # An extra first row and column collect the blanks, whose code is −1.
    table = np.zeros((len(groups) + 1, len(columns) + 1), np.int64)
    cells = ((group_codes + 1) * table.shape[1] + 1 + categories.codes.T).T
    np.add.at(table.reshape(-1), cells, counts)
    return pd.DataFrame(table[1:, 1:], groups, columns, copy=False)


def check_margin_category(table: pd.DataFrame, categories: Column, name: str) -> None:
    if not categories.is_declared:
        tallies = Table(name, table.to_numpy(), tuple(categories.labels))
        inspection.check_margin_column(tallies, "categories=")


def declare_counted_axes(table: pd.DataFrame) -> pd.DataFrame:
    """Declare the labels of a checked tally, where rules 4 or 7 would reject them."""
    values, columns = table.to_numpy(), table.columns.tolist()
    if inspection.find_margin(values, table.index) is not None:
        table.index = declare_index(table.index)
    if (
        inspection.find_margin(values.T, columns) is not None
        or inspection.find_identifier_column(values, columns) is not None
    ):
        table.columns = declare_index(table.columns)
    return table


def report_blanks(counted: int, total: int, drop_blank: bool, advice: str = "") -> None:
    """Warn that observations were omitted, or raise if they are the majority."""
    if counted == total or drop_blank:
        return
    summary = f"{total - counted:,} of {total:,} observations"
    if 2 * counted < total:
        raise ValueError(
            f"{summary} have a blank value or group. Pass blank_label= to count blank "
            f"values as a category, or drop_blank=True to omit them. {advice}".strip()
        )
    warnings.warn(
        f"Left out {summary} with a blank value or group. {advice}".strip(),
        skip_file_prefixes=(str(Path(__file__).parents[1]),),
    )
