"""Read a table of counts from a CSV file or a workbook (chapter 15)."""

from collections.abc import Hashable, Iterable
from os import PathLike
from typing import IO, Any

import pandas as pd

from ._io import observations
from ._io.columns import NumberFormat
from ._io.files import SourceFile
from ._io.layouts import LayoutReader
from .counting import DeclaredGroups


def read_counts(
    file: str | PathLike[str] | IO[Any],
    categories: Iterable[Hashable] | None = None,
    *,
    column: Hashable | None = None,
    by: Hashable | list[Hashable] | None = None,
    times: Hashable | None = None,
    groups: DeclaredGroups | None = None,
    thousands: str = "",
    decimal: str = "",
    blank_is_zero: bool = False,
    case_sensitive: bool | None = None,
    blank_label: Hashable = None,
    drop_blank: bool = False,
    check_totals: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Read a file of observations or tallies, as a table with a row for each group.

    The file may have a row for each observation (name its `column` of labels), a row
    for each group and category (name `times` too), or a column for each category (name
    neither). The :ref:`input rules <input-rules>` say how the header and separator are
    found, and how totals are treated. Ambiguous input is an error that names the
    argument which resolves it.

    Parameters
    ----------
    file : path or file object
        A CSV file, or a workbook (``.xlsx``, ``.xls`` or ``.ods``).
    categories : sequence, optional
        All that could have occurred, in order. By default, the labels in `column`.
    column : name, optional
        The column of labels.
    by : name or list of names, optional
        The columns that give the group. Without them, a `column` is counted as one
        group, "all", and in a table of tallies each row is a group.
    times : name, optional
        The column that says how often each row's label occurred.
    groups, case_sensitive, blank_label, drop_blank : optional
        As in `count`. In a tallied file, a blank group or category is an error unless
        `blank_label` or `drop_blank` applies.
    thousands, decimal : str, optional
        Resolve a count such as "2.000": ``thousands="."`` makes it 2000, and
        ``decimal="."`` makes it 2.
    blank_is_zero : bool
        Whether a blank count means that there were none.
    check_totals : bool
        Whether to look for rows of totals. If False, every row is data.
    **options
        ``sheet_name`` for a workbook, and options of pandas' ``read_csv`` for any file:
        ``sep``, ``encoding``, ``skiprows``, ``nrows``, ``usecols``, ``na_values``,
        ``converters`` and so on. Every cell is read as text.

    Examples
    --------
    >>> from io import StringIO
    >>> games = StringIO("place,result\\nhome,win\\naway,loss\\nhome,Win")
    >>> results = ["win", "draw", "loss"]
    >>> read_counts(games, results, column="result", by="place")
    result  win  draw  loss
    place
    away      0     0     1
    home      2     0     0
    >>> read_counts(StringIO("loss,win\\n4,11"), results)
       win  draw  loss
    0   11     0     4
    """
    labels: Any = observations.declare_labels(categories, "categories")
    if times is not None and column is None:
        raise ValueError("times needs column: the column of labels that it counts.")
    if column is None and not labels:
        raise ValueError(
            "Name the column of labels (column=) or, if each category has a column of "
            "its own, list the categories."
        )
    by_names = [] if by is None else list(by) if isinstance(by, list | tuple) else [by]
    required = [name for name in (column, times, *by_names) if name is not None]
    is_wide = column is None
    is_tallied = is_wide or times is not None
    declared_groups = observations.split_declared_groups(groups, by_names)
    reader = LayoutReader(
        SourceFile(file, required, labels or (), options, is_tallied, is_wide),
        dict(zip(by_names, declared_groups, strict=True)),
        NumberFormat(thousands, decimal, blank_is_zero),
        case_sensitive,
        blank_label,
        drop_blank,
        check_totals,
    )
    if is_wide:
        table = reader.read_wide(labels)
    elif is_tallied:
        table = reader.read_long(column, labels, times)
    else:
        table = reader.read_observations(column, labels)
    return observations.declare_counted_axes(table)
