"""Test and measure the association in a contingency table (chapter 17)."""

import numpy as np
import pandas as pd

from .._labels.arguments import convert_to_counts
from .._labels.inspection import check_identifier_column
from .._labels.results import get_columns
from .._numerics.arrays import Array
from .._table import Data, format_value
from .._validation import Seed, create_generator, validate_integer
from ..dirichlet import Dirichlet
from ..evidence import log_evidence
from ._simulation import correct_bias, get_interval_levels, simulate_in_blocks

MIN_MEAN_CELL_COUNT = 5
PRIOR_CONCENTRATION = 2  # Jeffreys' prior for a 2 × 2 table


def summarize_association(
    table: Data, *, mass: float = 0.95, draws: int = 20_000, rng: Seed = None
) -> pd.Series:
    """Whether a table's rows and columns are associated, and how strongly (chapter 17).

    Parameters
    ----------
    table : array_like, DataFrame, or mapping of labeled rows
        Counts of independent observations, without margins. Empty rows and columns are
        ignored. The other cells must average at least 5 observations.
    mass : float
        The probability that each interval holds.
    draws : int
        The number of posterior draws.
    rng : int or numpy.random.Generator, optional
        A seed or a generator.

    Returns
    -------
    pandas.Series
        ``log_bf`` is the log of Gunel and Dickey's Bayes factor for association against
        independence, with flat priors. It weighs a substantial association against
        none, so a slight one can give a negative value. ``cramers_v`` is the
        bias-corrected Cramér's V, from 0 for independence to 1. A 2 × 2 table also has
        ``odds_ratio``: the first row's odds of the first column, over the second row's,
        as the Series' name spells out.
        Each of these two is a posterior median, with ``_low`` and ``_high`` entries.

    Examples
    --------
    >>> table = [[1198, 1493], [557, 1278]]
    >>> summarize_association(table, rng=0).round(1).to_dict()
    {'log_bf': 43.8,
     'cramers_v': 0.1, 'cramers_v_low': 0.1, 'cramers_v_high': 0.2,
     'odds_ratio': 1.8, 'odds_ratio_low': 1.6, 'odds_ratio_high': 2.1}
    """
    frame = _prepare_table(table)
    counts = frame.to_numpy()
    levels, rng = [0.5, *get_interval_levels(mass)], create_generator(rng)
    posterior = Dirichlet(counts.ravel() + PRIOR_CONCENTRATION / counts.size)

    def simulate_measures(size: int) -> Array:
        theta = np.asarray(posterior.sample(size, rng)).T.reshape(*counts.shape, size)
        measures = [_compute_squared_v(theta)]
        if counts.shape == (2, 2):
            measures.append(theta[0, 0] * theta[1, 1] / (theta[0, 1] * theta[1, 0]))
        return np.transpose(measures)

    draws = validate_integer(draws, "draws", minimum=100)
    squared_v, *odds_ratio = simulate_in_blocks(
        simulate_measures, draws, counts.size, "summarize_association"
    ).T
    estimate = _compute_squared_v(np.reshape(posterior.mean(), counts.shape))
    limits = np.quantile(correct_bias(squared_v, estimate), levels)
    # The correction and the prior both lower V, which would put the upper limit of a
    # small table too low. So that limit is measured from the uncorrected estimate.
    uncorrected = max(estimate, _compute_squared_v(counts / counts.sum()))
    limits[2] = uncorrected + np.quantile(squared_v - squared_v.mean(), levels[2])
    measures = [
        np.sqrt(limits.clip(0, 1)),
        *(np.quantile(v, levels) for v in odds_ratio),
    ]

    cells, rows, columns = (
        log_evidence(part, Dirichlet(np.ones(len(part))))
        for part in (counts.ravel(), counts.sum(axis=1), counts.sum(axis=0))
    )
    summary = {"log_bf": cells - rows - columns}
    for name, values in zip(["cramers_v", "odds_ratio"], measures, strict=False):
        keys = [name, f"{name}_low", f"{name}_high"]
        summary.update(zip(keys, values, strict=True))
    if counts.shape != (2, 2):
        return pd.Series(summary)
    (first, second), category = frame.index.tolist(), frame.columns.tolist()[0]
    return pd.Series(summary, name=f"odds of {category!r} in {first!r} over {second!r}")


def _prepare_table(data: Data) -> pd.DataFrame:
    """Return the non-empty rows and columns, with their labels or positions."""
    table = convert_to_counts(data, "table")
    counts = table.values
    if counts.ndim == 2:
        # The input rules don't inspect an array, but a crosstab's may end in margins.
        inner, last_row, last_column = (
            counts[:-1, :-1],
            counts[-1, :-1],
            counts[:-1, -1],
        )
        if (
            table.labels is None
            and min(inner.shape) > 1
            and (inner.sum(axis=0) == last_row).all()
            and (inner.sum(axis=1) == last_column).all()
            and inner.any()
        ):
            raise ValueError(
                f"The last row of table, {format_value(counts[-1])}, and its last "
                "column are the totals of the others. Pass table[:-1, :-1]."
            )
        check_identifier_column(table)
        frame = pd.DataFrame(counts, table.groups, get_columns(table))
        frame = frame.loc[counts.any(axis=1), counts.any(axis=0)]
        counts = frame.to_numpy()
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise ValueError(
            f"The non-empty part of table has shape {counts.shape}, but it needs at "
            "least two rows and two columns."
        )
    if counts.sum() < (minimum := MIN_MEAN_CELL_COUNT * counts.size):
        raise ValueError(
            f"table has {counts.sum():,} observations, but its {counts.size:,} cells "
            f"need at least {minimum:,}. Merge rare rows or columns or, if its rows "
            "are observations, tally them with count()."
        )
    return frame


def _compute_squared_v(theta: Array) -> Array:
    """Return the square of Cramér's V. The table is on the first two axes."""
    expected = theta.sum(axis=0, keepdims=True) * theta.sum(axis=1, keepdims=True)
    return ((theta - expected) ** 2 / expected).sum(axis=(0, 1)) / (
        min(theta.shape[:2]) - 1
    )
