"""A prior for comparing groups by a score (chapter 16)."""

import numpy as np
from scipy import special

from .._labels.alignment import adopt_labels
from .._labels.arguments import convert_to_counts, prepare_scores
from .._labels.inspection import check_identifier_column
from .._numerics.arrays import Array
from .._table import Data, Table, format_value
from .._validation import check_category_count
from ..dirichlet import Dirichlet, create_dirichlet

# The intraclass correlation ρ = 1/(α₀ + 1), evenly spaced in its logarithm.
_CORRELATIONS = np.geomspace(1e-9, 0.999, 400)


def fit_score_prior(counts: Data, scores: Data) -> Dirichlet:
    """A prior for `compare`, centered on the groups' average shares (chapter 16).

    Its concentration is fitted to how much the groups' mean scores vary beyond sampling
    noise. With few groups that is uncertain, and the prior is weak. The concentration
    is at least the squared skewness of one outcome's value, so a rare outcome that
    dominates the score gets about one pseudo-count, even if it never occurred.

    This is a heuristic form of empirical Bayes. It assumes that the groups are alike
    enough to share a prior: a small group whose rate is many times the others' is
    shrunk too far toward them.

    Parameters
    ----------
    counts : array_like, DataFrame, or mapping of labeled rows
        A row for each group, and a column for each category that could have occurred.
    scores : mapping, Series or array_like
        The value of each category, as for `compare`.

    Examples
    --------
    >>> sales = {"A": {"no": 5000, "yes": 0}, "B": {"no": 4996, "yes": 4}}
    >>> prior = fit_score_prior(sales, {"no": 0, "yes": 20})
    >>> print(f"{prior.update(sales)['A'].interval()[1]['yes']:.0e}")
    6e-04
    """
    table = convert_to_counts(counts, "counts")
    check_category_count(table)
    if table.values.ndim != 2 or not table.values.any():
        raise ValueError(
            f"counts is {format_value(table.values)}, but it needs a row for each "
            "group, and at least one observation."
        )
    check_identifier_column(table)
    table = adopt_labels(table)
    categories = Table("counts", table.values[0], table.labels)
    values = prepare_scores(scores, categories, "scores", "counts")
    if np.ptp(values) == 0:
        raise ValueError(f"scores is {format_value(values)}, but its values must vary.")

    rows = table.values[table.values.any(axis=1)]
    totals = rows.sum(axis=1)
    shares = rows / totals[:, None]
    # Each group has equal weight, and each category gets two pseudo-observations.
    mean = shares.sum(axis=0) + 2 / totals.mean()
    mean /= mean.sum()
    standardized = values - mean @ values
    standardized /= np.sqrt(mean @ standardized**2)
    correlation = _estimate_correlation(shares @ standardized, totals)
    # The prior must also cover the standard error of its own mean.
    correlation += np.mean(correlation + (1 - correlation) / totals) / len(totals)
    concentration = max(1 / correlation - 1, (mean @ standardized**3) ** 2, 1)
    return create_dirichlet(Table("alpha", concentration * mean, table.labels))


def _estimate_correlation(mean_scores: Array, totals: Array) -> float:
    """Return the posterior mean of ρ, given each group's standardized mean score."""
    sizes, codes = np.unique(
        totals, return_inverse=True
    )  # equal sizes share a variance
    variances = (1 + np.outer(_CORRELATIONS, sizes - 1)) / sizes
    log_likelihood = -0.5 * (
        np.log(variances) @ np.bincount(codes)
        + (1 / variances) @ np.bincount(codes, mean_scores**2)
    )
    # The prior is flat, and a grid cell's width is proportional to ρ.
    return special.softmax(log_likelihood + np.log(_CORRELATIONS)) @ _CORRELATIONS
