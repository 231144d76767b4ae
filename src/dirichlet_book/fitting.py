"""Estimate α from many groups, by maximum likelihood (chapter 10)."""

from ._labels.arguments import (
    check_concentration_is_estimable,
    prepare_count_rows,
    prepare_row_weights,
    validate_fit_rows,
)
from ._labels.conversion import convert_to_numbers, reject_mapping_of_lists
from ._labels.inspection import check_margin_column
from ._numerics import newton
from ._table import Data, Table
from ._validation import validate_share_totals
from .dirichlet import Dirichlet, create_dirichlet


def fit_proportions(rows: Data) -> Dirichlet:
    """The Dirichlet distribution under which rows of shares are most likely.

    Its ψ(α_k) − ψ(α₀) equals the rows' mean of ln θ_k, for every k (chapter 10).

    Parameters
    ----------
    rows : array_like, DataFrame, or mapping of labeled rows
        One row for each observation, in shares or percentages. They may be rounded:
        each row is rescaled to sum to one. A DataFrame's columns become the labels.

    Raises
    ------
    ValueError
        If no finite estimate exists: a share is zero, or the rows are all the same.

    Examples
    --------
    >>> rows = [[20, 30, 50], [33, 33, 33], [10, 45, 45]]
    >>> fit_proportions(rows).alpha.round(1)
    array([ 5.9, 10.7, 12.6])
    """
    table = convert_to_numbers(rows, "rows")
    reject_mapping_of_lists(rows, "rows")
    check_margin_column(table)
    table = validate_fit_rows(table)
    if not table.values.all():
        raise table.build_error(
            table.values == 0,
            "a share of zero has density 0 or ∞, so no estimate exists. If the shares "
            "came from counts, give those to fit_counts, which allows zeros. Otherwise "
            "merge rare categories.",
        )
    alpha = newton.fit_alpha_to_proportions(table.values, validate_share_totals(table))
    if alpha is None:
        raise ValueError(
            "The rows are identical, or too nearly so to measure: the likelihood keeps "
            "growing with α₀, so no finite estimate exists. Use their common value as "
            "fixed probabilities, or collect rows that vary."
        )
    return create_dirichlet(Table("alpha", alpha, table.labels))


def fit_counts(rows: Data, weights: Data | None = None) -> Dirichlet:
    """The Dirichlet prior under which rows of counts are most likely.

    Each row is taken to have its own probabilities, drawn from that prior. So the fit
    maximizes the sum over the rows of w (ln B(α + N) − ln B(α)), where w is the row's
    weight (chapter 10). The result describes how the groups differ, and not how
    uncertain the fit is.

    A category that no row has would get α = 0, and be impossible ever after. So if
    there are U of them, the fit imagines one more group, of a single observation that
    is equally likely to be any of the U. That adds (1/U) Σ ln(α_k/α₀), summed over
    those categories.

    Parameters
    ----------
    rows : array_like, DataFrame, mapping of labeled rows, or SciPy sparse array
        One row of counts for each group. Their totals may differ. A DataFrame's columns
        become the labels. A sparse array is never made dense.
    weights : array_like, mapping or Series, optional
        How many times each row counts, from 0 up. Names are matched to the rows' names.
        If all are below 1, they are scaled so that the largest is 1. A category whose
        rows weigh s < 1 in all counts as 1 − s of an unseen one.

    Raises
    ------
    ValueError
        If no finite, positive estimate exists: no row has two different categories, or
        the rows vary no more than chance alone would explain.

    Examples
    --------
    >>> rows = [[9, 1, 0], [2, 5, 3], [4, 0, 6], [1, 7, 2]]
    >>> fit_counts(rows).alpha.round(2)
    array([1.17, 0.84, 0.82])
    >>> fit_counts([[9, 1, 0], [2, 5, 0]], weights=[30, 10]).mean().round(3)
    array([0.746, 0.249, 0.005])
    """
    table = prepare_count_rows(rows)
    row_weights = None if weights is None else prepare_row_weights(weights, table)
    check_concentration_is_estimable(table, row_weights)
    alpha = newton.fit_alpha_to_counts(table.values, row_weights)
    if alpha is None:
        raise ValueError(
            "The rows show no overdispersion: they vary no more than draws from one "
            "set of probabilities would, so the likelihood keeps growing with α₀ and "
            "no finite estimate exists. Pool them: prior.update(rows.sum(axis=0))."
        )
    return create_dirichlet(Table("alpha", alpha, table.labels))
