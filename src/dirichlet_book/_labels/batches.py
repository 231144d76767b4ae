"""Index, compare and format distributions by their labels."""

from typing import Any

import numpy as np
import pandas as pd

from .._table import Table, format_value
from .alignment import align_table


def check_is_batch(alpha: Table) -> None:
    if alpha.values.ndim == 1:
        raise TypeError(
            "This is one distribution, not a batch of groups. For a category, use "
            "mean()[category] or marginal(category)."
        )


def select_rows(alpha: Table, key: Any) -> Table:
    """Select rows as `.loc[key]` does or, if they have no labels, as `.iloc`."""
    check_is_batch(alpha)
    rows = pd.Series(np.arange(len(alpha.values)), alpha.groups)
    if alpha.groups is None:
        if isinstance(key, str | tuple):
            raise KeyError(
                f"The groups have no names, so {format_value(key)} can't be one."
            )
        return alpha.replace_values(alpha.values[np.asarray(rows.iloc[key])])
    try:
        selected = rows.loc[key]
    except (KeyError, TypeError, pd.errors.IndexingError):
        selected = None
    if selected is None or (isinstance(key, slice) and selected.empty):
        raise KeyError(
            f"{format_value(key)} is not among the groups, "
            f"{format_value(alpha.groups)}. To select by position, index the groups, "
            "as in batch[batch.groups[:3]]."
        )
    groups = selected.index if isinstance(selected, pd.Series) else None
    return Table(alpha.name, alpha.values[np.asarray(selected)], alpha.labels, groups)


def is_equal_by_label(a: Table, b: Table) -> bool:
    """Return whether the same labels have the same values, in whatever order."""
    if a.values.shape != b.values.shape or _get_label_sets(a) != _get_label_sets(b):
        return False
    try:
        return np.array_equal(a.values, align_table(b, a).values)
    except ValueError:  # groups that share a name can't be paired
        return False


def _get_label_sets(table: Table) -> list[set[Any] | None]:
    axes = table.labels, table.groups
    return [None if names is None else set(names) for names in axes]


def format_alpha(alpha: Table) -> str:
    """Return the repr of a distribution, truncated after ten categories."""
    values, labels = alpha.values, alpha.labels
    if values.ndim > 1:
        text = f"alpha of shape {values.shape}"
        text += (
            ""
            if alpha.groups is None
            else f", groups {format_value(alpha.groups[:11])}"
        )
        text += "" if labels is None else f", labels {format_value(list(labels))}"
        return f"<Dirichlet batch: {text}>"
    entries = [
        f"{a:.0f}" if a % 1 == 0 and a < 1e15 else f"{a:.6g}" for a in values[:10]
    ]
    if labels is not None:
        entries = [f"{n!r}: {a}" for n, a in zip(labels, entries, strict=False)]
    if len(values) > 10:
        entries.append(f"... {len(values) - 10:,} more")
    text = ", ".join(entries)
    return f"Dirichlet({{{text}}})" if labels else f"Dirichlet([{text}])"
