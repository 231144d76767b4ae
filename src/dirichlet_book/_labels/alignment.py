"""Put a table's columns and rows in the order of a distribution's α, by label."""

import itertools
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._numerics.arrays import Array
from .._table import Table, format_value
from .._validation import broadcast_shapes
from .normalization import (
    Labels,
    match_labels,
    sort_numeric_labels,
    strip_label,
    validate_labels,
)

DECLARE_LABELS = "Dirichlet(alpha, labels=[...])"


def align_table(
    table: Table,
    alpha: Table,
    fill_value: float | None = 0,
    sum_duplicates: bool = False,
) -> Table:
    """Return a table in the order of α, with the labels of α or else its own.

    A category that the table omits gets `fill_value`, or raises if that is None.
    `sum_duplicates` adds up columns that are spellings of one label.
    """
    labels, groups, k = alpha.labels, alpha.groups, alpha.values.shape[-1]
    if table.labels is None:
        if labels is not None:
            _check_order_is_known(table, labels)
    else:
        if groups is not None and _has_group_columns(table, alpha):
            table = _unstack_group_columns(table)
        if labels is None:
            table = _adopt_labels_for_alpha(table, alpha)
            labels = table.labels
        elif table.labels != labels:
            table = _reindex_columns(
                table, get_labels(alpha), fill_value, sum_duplicates
            )
    name, values = table.name, table.values
    if values.shape[-1:] != (k,):
        raise ValueError(
            f"{name} has shape {values.shape}, but its last axis must have one entry "
            f"for each of the {k} categories."
        )
    if groups is None:
        groups = table.groups
    elif table.groups is not None:
        values = values[..., get_row_order(table.groups, groups, name), :]
    if alpha.values.ndim > 1 and values.ndim > 1:
        shapes = {"alpha": alpha.values.shape[:-1], name: values.shape[:-1]}
        groups = select_groups(groups, broadcast_shapes(**shapes))
    return Table(name, values, labels, groups)


def align_to_labels(table: Table, labels: Any, fill_value: float | None = 0) -> Table:
    """Return a table with one column for each of `labels`, in their order."""
    labels = validate_labels(labels, "labels")
    return align_table(table, Table("", np.ones(len(labels)), labels), fill_value)


def select_groups(groups: pd.Index | None, shape: tuple[int, ...]) -> pd.Index | None:
    """Return `groups` if they still label the leading axes after broadcasting."""
    return groups if groups is not None and groups.shape == shape else None


def is_symmetric(values: Array) -> bool:
    """Return whether permuting the categories leaves the values unchanged."""
    return not values.ndim or bool((values == values[..., :1]).all())


def adopt_labels(table: Table) -> Table:
    """Validate undeclared labels, and sort them if they are numeric (input rule 3)."""
    if table.labels is None or isinstance(table.labels, Labels):
        return table
    table = table._replace(labels=validate_labels(table.labels, table.name))
    labels = Labels(sort_numeric_labels(get_labels(table)))
    labels.is_reordered = labels != table.labels
    return _reindex_columns(table, labels) if labels.is_reordered else table


def _check_order_is_known(table: Table, labels: tuple[Hashable, ...]) -> None:
    is_reordered = isinstance(labels, Labels) and labels.is_reordered
    if is_reordered and not is_symmetric(table.values):
        raise ValueError(
            f"{table.name} has no labels, so its order is ambiguous: the categories "
            f"were sorted to {format_value(list(labels))} from another order. Give its "
            f"values by name, in a dict, or declare the order: {DECLARE_LABELS}."
        )


def _adopt_labels_for_alpha(table: Table, alpha: Table) -> Table:
    """Give an unlabeled α the table's labels, if their order is immaterial."""
    table, k = adopt_labels(table), alpha.values.shape[-1]
    labels = list(get_labels(table))
    if len(labels) != k:
        cause = f"has {k} categories"
    elif is_symmetric(alpha.values):
        return table
    elif labels == list(range(k)):
        return table._replace(labels=None)  # pandas' default labels are positions
    else:
        cause = "has unequal α, so the order matters"
    raise ValueError(
        f"{table.name} has the {len(labels)} labels {format_value(labels)}, but the "
        f"distribution has no labels to match them to, and it {cause}. Declare its "
        f"categories: {DECLARE_LABELS}."
    )


def _reindex_columns(
    table: Table,
    labels: Labels,
    fill_value: float | None = 0,
    sum_duplicates: bool = False,
) -> Table:
    targets = match_labels(table.labels or (), labels, table.name)
    uses = np.bincount(np.array(targets, int), minlength=len(labels))
    if uses.max() > 1 and not sum_duplicates:
        label = format_value(labels[uses.argmax()])
        raise ValueError(f"{table.name} gives {label} more than one value.")
    if fill_value is None and not uses.all():
        raise ValueError(
            f"{table.name} has no value for {format_value(labels[uses.argmin()])}, "
            "but it needs one for every label."
        )
    # With categories first, each column is copied as one contiguous block.
    source, fill_value = table.values.T, fill_value or 0
    dtype = np.result_type(source, np.int64, fill_value)
    columns = np.full((len(labels), *source.shape[1:]), fill_value, dtype)
    if uses.max() > 1:
        np.add.at(columns, targets, source)
    else:
        columns[targets] = source
    return Table(table.name, columns.T, labels, table.groups)


def _has_group_columns(table: Table, alpha: Table) -> bool:
    """Return whether the columns are (group, category), as in a batch's sample."""
    first = table.labels[0] if table.labels else None
    is_category = first in (alpha.labels or ())
    return isinstance(first, tuple) and len(first) > 1 and not is_category


def _unstack_group_columns(table: Table) -> Table:
    columns = pd.MultiIndex.from_tuples(table.labels)  # type: ignore[arg-type]
    group_codes, groups = columns.droplevel(-1).factorize()
    label_codes, labels = columns.get_level_values(-1).factorize()
    if not columns.is_unique or len(columns) != len(groups) * len(labels):
        raise ValueError(f"{table.name} needs one column for each group and category.")
    values = table.values[..., np.lexsort([label_codes, group_codes])]
    values = values.reshape(*values.shape[:-1], len(groups), len(labels))
    return Table(table.name, values, tuple(labels.tolist()), pd.Index(groups))


def get_row_order(index: pd.Index, groups: pd.Index, name: str) -> Array | slice:
    """Return the indexer that puts the rows of `index` in the order of `groups`."""
    if index.names != groups.names and set(index.names) == set(groups.names):
        index = index.reorder_levels(groups.names)  # type: ignore[attr-defined]
    if index.equals(groups):
        return slice(None)
    is_one_to_one = len(index) == len(groups) and index.is_unique and groups.is_unique
    if is_one_to_one and (order := index.get_indexer(groups)).min() >= 0:
        return order
    if is_one_to_one and not isinstance(index, pd.RangeIndex):
        known = Labels(map(strip_label, groups.tolist()))
        targets = match_labels(index.tolist(), known, f"The index of {name}")
        if len(set(targets)) == len(targets):
            return np.argsort(targets)
    raise ValueError(
        f"{name} has the index {format_value(index)}, but the groups are "
        f"{format_value(groups)}. Use .reindex(groups) to match them by name, or "
        ".to_numpy() to match them by position."
    )


def get_labels(table: Table) -> Labels:
    """Return a table's labels or, if it has none, its column indices."""
    labels = table.labels or Labels(range(table.values.shape[-1]))
    return validate_labels(labels, "labels")


def get_category_index(alpha: Table, label: Hashable, name: str) -> int:
    return match_labels([label], get_labels(alpha), name)[0]


def match_partition(parts: Any, known: Labels) -> list[list[int]]:
    """Return the indices in each part. The parts must cover each category once."""
    if not isinstance(parts, Mapping):
        raise TypeError(
            "parts must map each new label to a list of old ones, not "
            f"{format_value(parts)}."
        )
    members = []
    for new, old in parts.items():
        is_single = isinstance(old, str) or not isinstance(old, Iterable)
        members.append(match_labels([old] if is_single else old, known, "parts"))
        if not members[-1]:
            raise ValueError(f"parts[{new!r}] is empty, but it needs a category.")
    uses = np.bincount(np.fromiter(itertools.chain(*members), int), None, len(known))
    for index in np.flatnonzero(uses != 1):
        raise ValueError(
            f"parts uses {format_value(known[index])} {uses[index]} times, but it must "
            "use every category exactly once."
        )
    return members
