"""Count raw observations."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._io import observations
from ._labels import inspection
from ._labels.normalization import MISSING_VALUE_ADVICE
from ._table import Table
from ._validation import validate_counts

type DeclaredGroups = Iterable[Hashable] | Mapping[Any, Iterable[Hashable]]


def count(
    values: Iterable[Any],
    categories: Iterable[Hashable] | None = None,
    *,
    by: Iterable[Any] | None = None,
    times: Iterable[Any] | None = None,
    groups: DeclaredGroups | None = None,
    case_sensitive: bool | None = None,
    blank_label: Hashable = None,
    drop_blank: bool = False,
) -> pd.Series | pd.DataFrame:
    """Count how often each category occurs: the N_k of chapter 6.

    Whitespace around a label is ignored, and 3, 3.0 and "3" are one label. The
    :ref:`input rules <input-rules>` give the details.

    Parameters
    ----------
    values : iterable
        One observation an entry, such as a column of a DataFrame.
    categories : sequence, optional
        The categories to count, in order. Any other value is an error. By default,
        those of a pandas Categorical, or else the values that occur, sorted.
    by : column, list of columns or DataFrame, optional
        The group of each observation.
    times : iterable, optional
        How often each entry occurred, for a long table with a column of counts.
    groups : sequence or mapping, optional
        Declares the groups, as `categories` does the categories. If `by` has several
        columns, map the name of a column to its groups.
    case_sensitive : bool, optional
        Whether undeclared labels that differ only in letter case are distinct, like
        "Aa" and "aa", or the same, like "Win" and "win". By default they are an error.
    blank_label : label, optional
        The category of the missing and blank values. By default they are omitted with
        a warning, as are rows with a blank group. Omitting over half is an error.
    drop_blank : bool
        Whether to omit any number of blank rows, without a warning.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        A count for each category, zeros included. With `by`, a row for each group.

    Examples
    --------
    >>> count(["loss", "Win ", "win"], ["win", "draw", "loss"]).to_dict()
    {'win': 2, 'draw': 0, 'loss': 1}
    >>> count([6, 2, 6.0]).to_dict()
    {2: 1, 6: 2}
    >>> count(["win", "loss", "win"], by=["home", "away", "home"])
          loss  win
    away     1    0
    home     0    2
    >>> count(["the", "upon", "the"], times=[90, 3, 10]).to_dict()
    {'the': 100, 'upon': 3}
    """
    series: Any = observations.convert_to_series(values, "values")
    row_count = len(series)
    by_series = [
        observations.convert_parallel_column(column, "by", values, row_count)
        for column in observations.split_columns(by)
    ]
    declared_groups = observations.split_declared_groups(
        groups, [column.name for column in by_series]
    )
    by_columns = [
        observations.encode_column(
            column,
            "by",
            labels or observations.get_categorical_labels(column),
            case_sensitive,
        )
        for column, labels in zip(by_series, declared_groups, strict=True)
    ]
    declared = observations.declare_labels(categories, "categories")
    declared = declared or observations.get_categorical_labels(series, blank_label)

    counts: Any = 1
    if by is None and times is None:  # value_counts is faster than encoding every row
        tally = series.value_counts(dropna=False, sort=False)
        is_observed = tally.to_numpy() > 0  # a Categorical lists unused labels too
        series, counts = tally.index[is_observed], tally.to_numpy(np.int64)[is_observed]
    column = observations.encode_column(
        series, "values", declared, case_sensitive, blank_label
    )
    if times is not None:
        frequencies = observations.convert_parallel_column(
            times, "times", values, row_count
        )
        codes = [each.codes for each in [column, *by_columns]]
        is_empty = (np.min(codes, axis=0) < 0) & frequencies.isna().to_numpy()
        cells = np.where(is_empty, 0, frequencies.to_numpy())
        counts = validate_counts(Table("times", cells, None, frequencies.index)).values
        row_count = int(counts.sum())
        remedy = "include the column that distinguishes them in by="
        inspection.check_repeated_keys(codes, counts, "times", remedy)

    table = observations.tabulate_counts(column, by_columns, counts, case_sensitive)
    observations.report_blanks(
        int(table.to_numpy().sum()), row_count, drop_blank, MISSING_VALUE_ADVICE
    )
    if times is not None:
        observations.check_margin_category(table, column, "times")
        tallies = Table("times", table.to_numpy(), groups=table.index)
        inspection.check_margin_row(tallies, "groups=")
    table = observations.declare_counted_axes(table)
    if by is None:
        return pd.Series(table.to_numpy()[0], table.columns, name="count")
    return table
