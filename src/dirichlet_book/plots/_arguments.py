"""Validation of the plots' arguments, and alignment of categories by label."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .._labels.alignment import align_table, align_to_labels
from .._labels.conversion import convert_to_numbers
from .._labels.normalization import validate_labels
from .._numerics.arrays import Array
from .._table import Data, Table, format_value
from .._validation import check_category_count, validate_fraction, validate_share_totals
from ..dirichlet import Dirichlet, create_dirichlet, get_table

Labels = Iterable[Hashable] | None


def check_distribution(dist: Dirichlet, max_groups: float = np.inf) -> Dirichlet:
    """Validate dist, and return it with any batch of one group unwrapped."""
    alpha = get_table(dist, "dist").values
    if alpha.ndim == 1:
        return dist
    if alpha.ndim > 2 or not 0 < len(alpha) <= max_groups:
        hint = ", or use plots.intervals" if alpha.ndim == 2 and len(alpha) else ""
        raise ValueError(
            f"dist is a batch whose alpha has shape {alpha.shape}, which this plot "
            f"does not support. Select groups, as in dist[group]{hint}."
        )
    return next(iter(dist)) if len(alpha) == 1 else dist


def check_mass(mass: float) -> float:
    return validate_fraction(mass, "mass")


def convert_labels(labels: Labels) -> tuple[Hashable, ...] | None:
    return None if labels is None else validate_labels(labels, "labels")


def align_columns(table: Table, labels: Labels, fill_value: float | None = 0) -> Table:
    """Order the columns by labels. If fill_value is None, none may be missing."""
    return table if labels is None else align_to_labels(table, labels, fill_value)


def align_distribution(dist: Dirichlet, labels: Labels) -> Dirichlet:
    """Order the categories of dist by the labels that the axes show."""
    table = align_columns(get_table(dist, "dist")._replace(name="dist"), labels, np.nan)
    if missing_count := np.isnan(np.atleast_2d(table.values)[0]).sum():
        raise ValueError(f"dist lacks {missing_count} of the categories that ax shows.")
    return create_dirichlet(table)


def read_points(x: Data, labels: Labels) -> Table:
    """Return x as a table with one probability vector in each row."""
    table = convert_to_numbers(x, "x")
    check_category_count(table)
    table = align_columns(table, labels)
    if table.values.shape[-1] not in (3, 4):
        raise ValueError(
            f"x must have 3 or 4 categories on its last axis, but has shape "
            f"{table.values.shape}. Merge some, or use a bar chart."
        )
    shares = table.values / validate_share_totals(table)[..., None]
    return Table("x", shares.reshape(-1, shares.shape[-1]), table.labels)


def read_estimates(frame: pd.DataFrame, columns: list[str]) -> Table:
    """Return the estimate, low and high columns, with a label for each row of frame."""
    if frame.empty or not set(columns) <= set(frame.columns):
        raise ValueError(
            f"dist must have at least one row and the columns {columns}, but has "
            f"{len(frame)} rows and the columns {format_value(frame.columns)}."
        )
    values = convert_to_numbers(frame[columns], "dist").values.astype(float).T
    if (is_invalid := ~np.isfinite(values).all(axis=0) | (values[1] > values[2])).any():
        raise ValueError(
            f"dist must have finite {columns}, with {columns[1]} <= {columns[2]}, but "
            f"row {format_value(frame.index[is_invalid][0])} does not."
        )
    return Table("dist", values, tuple(frame.index))


def read_reference(
    reference: Data | None, labels: Labels, count: int, is_probability: bool = True
) -> Array | None:
    """Return the reference value of each of count categories or rows."""
    if reference is None:
        return None
    table = convert_to_numbers(reference, "reference")
    if table.values.ndim:
        target = Table("", np.ones(count), convert_labels(labels))
        table = align_table(table, target, None)
    values = table.values
    is_valid = (values >= 0) & (values <= 1) if is_probability else np.isfinite(values)
    if values.ndim > 1 or not is_valid.all():
        expected = "a probability" if is_probability else "a finite number"
        raise ValueError(
            f"reference must be {expected}, or {count} of them, but is "
            f"{format_value(values)}."
        )
    return np.broadcast_to(values, count)
