"""Find clusters among rows of counts, with a mixture of Dirichlets (chapter 19)."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ._labels.arguments import check_concentration_is_estimable, prepare_count_rows
from ._labels.results import GroupValues, Matrix, label_group_pairs, label_groups
from ._numerics import em
from ._numerics.arrays import Array
from ._progress import track_progress
from ._table import Data, Table
from ._validation import Seed, check_totals, create_generator, validate_integer
from .dirichlet import Dirichlet, create_dirichlet, get_table

MAX_COMPONENTS = 1000
MAX_ROW_TOTAL = 10**12  # rounding moves a log membership by about 1e-15 of the total


@dataclass(frozen=True, eq=False)
class Mixture:
    """The result of `fit_mixture`. Components are numbered by decreasing weight.

    Attributes
    ----------
    weights : Series or array
        w_c, the probability that a row comes from component c.
    components : Dirichlet
        A batch, with the prior Dir(α_c) of each component.
    memberships : DataFrame or array
        For each fitted row, the probability of each component given the row's counts.
    log_likelihood : float
        The sum of `log_evidence` over the fitted rows.
    converged : bool
        Whether EM converged within `max_iter` iterations.
    """

    weights: GroupValues
    components: Dirichlet
    memberships: Matrix = field(repr=False)
    log_likelihood: float
    converged: bool = True

    def log_evidence(self, rows: Data) -> GroupValues:
        """ln Σ_c w_c B(α_c + N)/B(α_c): the log probability of one sequence.

        More components nearly always fit the same rows better. To choose how many,
        compare this on rows that the fit didn't see (chapter 19).

        Parameters
        ----------
        rows : array_like, mapping, Series, DataFrame or SciPy sparse array
            Counts along the last axis. Each row gets its own result.
        """
        table = prepare_count_rows(rows, get_table(self.components[0], "components"))
        return label_groups(_run_e_step(table, self.components, self.weights)[1], table)

    def predict_memberships(self, rows: Data) -> pd.DataFrame | pd.Series | Array:
        """The probability of each component given each row, like `memberships`.

        Parameters
        ----------
        rows : array_like, mapping, Series, DataFrame or SciPy sparse array
            Counts along the last axis. The result has components along that axis.
        """
        table = prepare_count_rows(rows, get_table(self.components[0], "components"))
        return _run_e_step(table, self.components, self.weights)[0]


def fit_mixture(
    rows: Data,
    components: int,
    rng: Seed = None,
    *,
    n_init: int = 16,
    max_iter: int = 1000,
) -> Mixture:
    """The mixture of Dirichlet priors under which rows of counts are most likely.

    Each row picks a component c with probability w_c, and draws its own probabilities
    from Dir(α_c). The fit maximizes Σ ln Σ_c w_c B(α_c + N)/B(α_c), summed over the
    rows, by the EM algorithm (chapter 19). Categories that a component never saw share
    a pseudo-count as in `fit_counts`, but of 1/(2C − 1) for C components.

    The likelihood has local maxima, so EM runs from `n_init` initializations, and a
    local search improves the best result. Another seed may still find a higher maximum.
    A fit that takes over 5 seconds of processor time shows its progress.

    Parameters
    ----------
    rows : array_like, DataFrame, mapping of labeled rows, or SciPy sparse array
        One row of counts for each group, as for `fit_counts`. A row may total 1e12.
    components : int
        The number of components, at most 1,000. A redundant one may duplicate another,
        fit a single row, or get almost no weight. One with no overdispersion gets a
        very large α₀, at most 1e5 times the largest total.
    rng : int or numpy.random.Generator, optional
        A seed or a generator, for the initializations and the local search.
    n_init : int
        The number of initializations.
    max_iter : int
        The maximum number of iterations in each run of EM. If the best run's log
        likelihood is then still changing by 0.001 or more, a RuntimeWarning is issued.

    Examples
    --------
    >>> from dirichlet_book.datasets import chicago_months
    >>> seasons = fit_mixture(chicago_months(), 2, rng=0)
    >>> seasons.weights.round(2).tolist(), round(seasons.log_likelihood)
    ([0.63, 0.37], -11619)
    >>> seasons.memberships.loc[1965].idxmax(axis=1).tolist()
    [1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    """
    table = prepare_count_rows(rows)
    check_concentration_is_estimable(table)
    check_totals(table, MAX_ROW_TOTAL)
    components = validate_integer(components, "components", minimum=1)
    if components > MAX_COMPONENTS:
        raise ValueError(f"components is {components}; the limit is {MAX_COMPONENTS}.")
    n_init = validate_integer(n_init, "n_init", minimum=1)
    max_iter = validate_integer(max_iter, "max_iter", minimum=1)
    rng = create_generator(rng)
    with track_progress("fit_mixture") as record_step:
        run = em.maximize_likelihood(
            table.values, components, rng, n_init, max_iter, record_step
        )
    if not run.converged:
        message = f"EM did not converge within max_iter={max_iter}. Increase max_iter."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    order = np.argsort(-run.log_weights[:, 0], kind="stable")
    is_labeled = table.labels is not None
    names = pd.RangeIndex(components, name="component") if is_labeled else None
    alpha = Table("alpha", run.alpha[order], table.labels, names)
    priors, weights = create_dirichlet(alpha), np.exp(run.log_weights[order, 0])
    memberships, evidence = _run_e_step(table, priors, weights)
    log_likelihood, converged = float(evidence.sum()), bool(run.converged)
    return Mixture(
        label_groups(weights, alpha), priors, memberships, log_likelihood, converged
    )


def _run_e_step(
    table: Table, components: Dirichlet, weights: GroupValues
) -> tuple[Any, Array]:
    """Each row's labeled memberships, and its log evidence."""
    check_totals(table, MAX_ROW_TOTAL)
    alpha, (*shape, k) = get_table(components, "components"), table.values.shape
    with np.errstate(divide="ignore"):  # an empty component has weight 0
        log_weights = np.log(np.asarray(weights))[:, None]
    model = em.Model(table.values.reshape(-1, k))
    log_memberships, evidence = model.run_e_step(alpha.values, log_weights)
    memberships = np.exp(log_memberships).T.reshape(*shape, len(log_weights))
    if memberships.ndim == 2:
        return label_group_pairs(memberships, table, alpha), evidence
    return label_groups(memberships, alpha), evidence.reshape(shape)[()]
