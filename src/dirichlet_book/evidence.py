"""The evidence for a Dirichlet-categorical model, and Bayes factors (chapter 8)."""

from ._labels.arguments import prepare_counts, prepare_counts_and_null
from ._labels.results import GroupValues, label_groups
from ._numerics import polya
from ._table import Data
from .dirichlet import Dirichlet, get_table


def log_evidence(counts: Data, prior: Dirichlet) -> GroupValues:
    """ln B(α + N) − ln B(α): the log probability of one sequence with these counts.

    Chapter 8 derives it. For the probability of the counts themselves, in any order,
    use `DirichletMultinomial.logpmf`.

    Parameters
    ----------
    counts : array_like, mapping, Series or DataFrame
        Counts along the last axis. Each row gets its own result.
    prior : Dirichlet

    Examples
    --------
    >>> from math import exp
    >>> round(1 / exp(log_evidence([3, 2, 1], Dirichlet([1, 1, 1]))), 6)
    1680.0
    """
    table = prepare_counts(counts, get_table(prior, "prior"))
    return label_groups(polya.compute_log_evidence(table.values, prior.alpha), table)


def log_bayes_factor(counts: Data, prior: Dirichlet, null: Data) -> GroupValues:
    """ln B(α + N) − ln B(α) − Σ N_k ln q_k, for the null probabilities q (chapter 8).

    Positive values count against the null.

    Parameters
    ----------
    counts : array_like, mapping, Series or DataFrame
        Counts along the last axis. Each row gets its own result.
    prior : Dirichlet
        What the probabilities might be if the null is false.
    null : array_like, mapping, Series or DataFrame
        The probabilities if the null is true. A plain list follows the order of the
        prior's labels. If the data are impossible under it, the result is +∞.

    Examples
    --------
    >>> flat = Dirichlet([1, 1])
    >>> print(log_bayes_factor([9, 1], flat, [0.5, 0.5]).round(3))
    2.231
    """
    table, q = prepare_counts_and_null(counts, null, get_table(prior, "prior"))
    return label_groups(
        polya.compute_log_bayes_factor(table.values, prior.alpha, q.values), table
    )
