"""Prepare each kind of argument: convert it, validate it, and align it with α."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _validation as validation
from .._numerics.arrays import Array, sum_rows
from .._table import Data, Table, format_value
from . import inspection
from .alignment import (
    DECLARE_LABELS,
    adopt_labels,
    align_table,
    align_to_labels,
    get_row_order,
    is_symmetric,
    select_groups,
)
from .conversion import convert_to_numbers, convert_to_table, reject_mapping_of_lists
from .normalization import Labels, validate_labels


def prepare_alpha(data: Data, labels: Any) -> Table:
    """Return a copy of the parameters, under `labels` or else their own."""
    table = convert_to_numbers(data, "alpha")
    is_value_counts = getattr(data, "name", None) in ("count", "proportion")
    if labels is not None:
        validation.check_category_count(table)
        declared = Labels(validate_labels(labels, "labels"))  # resets is_reordered
        table = align_to_labels(table, declared, fill_value=None)
    elif isinstance(data, Counter) or (isinstance(data, pd.Series) and is_value_counts):
        table = adopt_labels(table)  # nobody chose the order of a tally
    elif table.labels is not None:
        table = table._replace(labels=validate_labels(table.labels, "alpha"))
    return table.replace_values(table.values.astype(float))


def prepare_counts(data: Data, alpha: Table) -> Table:
    counts = convert_to_counts(data, "counts", alpha)
    return align_table(counts, alpha, sum_duplicates=True)


def convert_to_counts(data: Data, name: str, alpha: Table | None = None) -> Table:
    """Return valid counts without margins. The labels of `alpha` are declared."""
    table = validation.validate_counts(convert_to_table(data, name))
    if table.labels is not None:
        inspection.check_margin_row(table)
        if alpha is None:
            inspection.check_margin_column(table)
        elif alpha.labels is None:
            inspection.check_margin_column(table, DECLARE_LABELS)
        if alpha is None or alpha.labels is None:
            reject_mapping_of_lists(data, name)
    return table


def prepare_points(data: Data, alpha: Table, name: str) -> Table:
    table = align_table(convert_to_numbers(data, name), alpha)
    return table.replace_values(validation.validate_points(table))


def prepare_log_points(data: Data, alpha: Table, name: str) -> Table:
    table = align_table(convert_to_numbers(data, name), alpha, fill_value=-np.inf)
    logs = table.values.astype(float, copy=False)
    with np.errstate(over="ignore"):
        totals = sum_rows(np.exp(logs))
    validation.check_unit_sum(Table(f"exp({name})", logs), totals)
    return table.replace_values(logs)


def prepare_counts_and_null(
    data: Data, point: Data, alpha: Table
) -> tuple[Table, Table]:
    """Return counts and null probabilities, both in the order of α."""
    counts = convert_to_counts(data, "counts", alpha)
    null = convert_to_numbers(point, "null")
    if alpha.labels is None and counts.labels is not None and null.labels is not None:
        # Either may omit categories, as value_counts() does.
        longer = null if len(null.labels) >= len(counts.labels) else counts
        alpha = alpha._replace(labels=align_table(longer, alpha).labels)
    is_one_labeled = (counts.labels is None) != (null.labels is None)
    counts = align_table(counts, alpha, sum_duplicates=True)
    null = align_table(null, alpha._replace(groups=counts.groups))
    null = null.replace_values(validation.validate_points(null))
    if alpha.labels is None and is_one_labeled and not is_symmetric(null.values):
        raise ValueError(
            f"null is {format_value(null.values)}, but no labels say which count goes "
            "with which probability. Label both counts and null, or declare the "
            f"prior's categories: {DECLARE_LABELS}."
        )
    if null.values.ndim > 1:
        shape = validation.broadcast_shapes(
            counts=counts.values.shape[:-1], null=null.values.shape[:-1]
        )
        counts = counts._replace(groups=select_groups(null.groups, shape))
    return counts, null


def prepare_second_alpha(q: Table, p: Table) -> Table:
    """Return the parameters of q in the order of those of p."""
    if q.labels is None and p.labels is not None and not is_symmetric(q.values):
        raise ValueError(
            "p has labels, but q has none to match them to, and its α are unequal. "
            f"Declare its categories: {DECLARE_LABELS}."
        )
    if p.values.shape[-1] != q.values.shape[-1]:
        raise ValueError(
            f"p has {p.values.shape[-1]} categories and q has {q.values.shape[-1]}, "
            "but they must have the same ones."
        )
    return align_table(q._replace(name="q"), p)


def prepare_scores(data: Data, categories: Table, name: str, owner: str) -> Array:
    """Return a finite value for each of the categories of the argument `owner`."""
    table = convert_to_numbers(data, name)
    if table.labels is not None and categories.labels is None:
        raise ValueError(
            f"{name} has labels, but {owner} has none to match them to. Label its "
            f"categories, or pass {name} as a list."
        )
    aligned = align_table(table, categories, fill_value=None)
    if aligned.values.ndim > 1:
        raise ValueError(f"{name} has shape {table.values.shape}, but it must be 1-D.")
    if not (is_finite := np.isfinite(aligned.values)).all():
        raise aligned.build_error(~is_finite, "it must be a finite number.")
    if table.labels is None and any(isinstance(v, str) for v in aligned.labels or ()):
        raise ValueError(
            f"{name} has no labels, but {owner} has the categories "
            f"{format_value(aligned.labels)}. Give each one's value by name, in a dict."
        )
    return aligned.values.astype(float)


def prepare_draw_counts(data: Data, alpha: Table) -> tuple[Table, Array]:
    """Return α with any groups that `data` names, and the number of draws n."""
    table = validation.validate_counts(convert_to_table(data, "n"))
    n, groups = table.values, alpha.groups
    if table.labels is not None:
        if n.ndim > 1:
            raise ValueError("n has labeled columns, but needs one number a group.")
        index = pd.Index(list(table.labels))
        if isinstance(data, pd.Series) and not isinstance(table.labels, Labels):
            index = data.index  # keeps the names of its levels
        groups = index if groups is None else groups
        n = n[get_row_order(index, groups, "n")]
    shape = validation.broadcast_shapes(alpha=alpha.values.shape[:-1], n=n.shape)
    return alpha._replace(groups=select_groups(groups, shape)), np.array(n)


def prepare_counts_of_n(data: Data, alpha: Table, n: Array) -> tuple[Table, Array]:
    """Return counts in the order of α, and their totals, which must equal n."""
    table = prepare_counts(data, alpha)
    values, totals = table.values, sum_rows(table.values)
    if n.ndim:
        shape = validation.broadcast_shapes(n=n.shape, counts=totals.shape)
        totals = np.broadcast_to(totals, shape)
        values = np.broadcast_to(values, shape + values.shape[-1:])
        table = table._replace(values=values, groups=select_groups(table.groups, shape))
    if np.count_nonzero(is_invalid := totals != n):
        expected = np.broadcast_to(n, is_invalid.shape)[is_invalid][0]
        requirement = f"it must equal the number of draws, n = {expected}."
        raise validation.build_sum_error(table, totals, is_invalid, requirement)
    return table, totals


def prepare_count_rows(data: Any, alpha: Table | None = None) -> Table:
    """Return rows of counts to fit, or to evaluate under α. Sparse rows stay sparse."""
    if sparse.issparse(data):
        cells = sparse.coo_array(data)
        counts = validation.validate_counts(Table("rows.data", cells.data)).values
        values = sparse.csr_array((counts, cells.coords), cells.shape)
        values.eliminate_zeros()
        table = Table("rows", values)
    else:
        table = convert_to_counts(data, "rows", alpha)
    if alpha is None:
        return validate_fit_rows(table)
    return align_table(table, alpha, sum_duplicates=True)


def validate_fit_rows(table: Table) -> Table:
    validation.check_category_count(table)
    if table.values.ndim != 2 or table.values.shape[0] < 2:
        raise ValueError(
            f"{table.name} has shape {table.values.shape}, but a fit needs a table of "
            "two or more rows. To learn from one set of counts, use Dirichlet.update."
        )
    inspection.check_identifier_column(table)
    return adopt_labels(table)


def prepare_row_weights(data: Data, rows: Table) -> Array:
    """Return one weight for each row, in the order of the rows."""
    row_count = rows.values.shape[0]
    if isinstance(data, Mapping | pd.Series):
        series = pd.Series(data)
        groups = pd.RangeIndex(row_count) if rows.groups is None else rows.groups
        order = get_row_order(series.index, groups, "weights")
        table = Table("weights", series.to_numpy()[order], groups=groups)
    else:
        table = convert_to_table(data, "weights")
    if table.values.shape != (row_count,):
        raise ValueError(
            f"weights has shape {table.values.shape}, but it needs one number for "
            f"each of the {row_count} rows."
        )
    weights = validation.validate_weights(validation.validate_numbers(table))
    if (is_too_large := weights > validation.MAX_COUNT).any():
        raise table.build_error(
            is_too_large, f"the limit is {validation.MAX_COUNT:.0e}."
        )
    if np.count_nonzero(weights) < 2:
        raise ValueError(
            f"weights is {format_value(weights)}, but a fit needs two or more rows of "
            "positive weight."
        )
    return weights


def check_concentration_is_estimable(rows: Table, weights: Array | None = None) -> None:
    """Require a row with counts in two categories: without one, the best α₀ is 0."""
    category_counts = (rows.values > 0).sum(axis=1)
    if weights is not None:
        # Smaller weights are lost in the rounding error of the log likelihood.
        category_counts = category_counts[weights > 1e-9 * weights.max()]
    subject = "rows" if weights is None else "rows that carry weight"
    if category_counts.max() == 0:
        raise ValueError(f"The {subject} have no counts, so there is nothing to fit.")
    if category_counts.max() == 1:
        raise ValueError(
            f"Each of the {subject} has counts in one category only, so no positive "
            "estimate of α₀ exists. Give a row of counts for each group, not for each "
            "observation, or pool the rows: prior.update(rows.sum(axis=0))."
        )
