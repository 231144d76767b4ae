"""The distribution of future counts (chapter 7)."""

import numpy as np

from ._labels.arguments import prepare_counts_of_n, prepare_draw_counts
from ._labels.results import (
    CategoryValues,
    GroupValues,
    Matrix,
    label_categories,
    label_covariance,
    label_groups,
)
from ._numerics import polya, sampling
from ._table import Data, format_value
from ._validation import Seed, Size, create_generator, validate_size
from .dirichlet import Dirichlet, get_table


class DirichletMultinomial:
    """The counts in `n` draws from categories whose probabilities are uncertain.

    Parameters
    ----------
    dirichlet : Dirichlet
        What is known of the probabilities: a prior or a posterior.
    n : int, array_like, mapping or Series
        The number of draws. An array broadcasts against a batch and against rows of
        counts. A mapping or Series gives the number for each group, by name.

    Examples
    --------
    >>> future = DirichletMultinomial(Dirichlet([4, 3, 2]), 2)
    >>> print(round(1 / future.pmf([0, 0, 2]), 6))
    15.0
    """

    def __init__(self, dirichlet: Dirichlet, n: Data) -> None:
        self._table, self._n = prepare_draw_counts(n, get_table(dirichlet, "dirichlet"))
        self._n.flags.writeable = False
        self._dirichlet, self._unlabeled = dirichlet, Dirichlet(dirichlet.alpha)

    @property
    def dirichlet(self) -> Dirichlet:
        """The distribution of the probabilities."""
        return self._dirichlet

    @property
    def n(self) -> GroupValues:
        """The number of draws."""
        return label_groups(self._n[()], self._table)

    def logpmf(self, counts: Data) -> GroupValues:
        """ln(n!/Π N_k!) + ln B(α + N) − ln B(α): the log probability of the counts N.

        They may arrive in any order (chapter 7).

        Parameters
        ----------
        counts : array_like, mapping, Series or DataFrame
            Counts along the last axis. Each row must sum to `n`.

        Examples
        --------
        >>> future = DirichletMultinomial(Dirichlet([1, 1, 1]), 6)
        >>> print(future.logpmf([3, 2, 1]).round(4))  # −ln 28
        -3.3322
        """
        table, totals = prepare_counts_of_n(counts, self._table, self._n)
        return label_groups(
            polya.compute_log_pmf(table.values, totals, self._unlabeled.alpha), table
        )

    def pmf(self, counts: Data) -> GroupValues:
        """The probability of these counts. See `logpmf`.

        Examples
        --------
        >>> DirichletMultinomial(Dirichlet([1, 1]), 3).pmf([[0, 3], [1, 2]])
        array([0.25, 0.25])
        """
        return np.exp(self.logpmf(counts))

    def mean(self) -> CategoryValues:
        """E[n_k] = n α_k/α₀ (chapter 7).

        Examples
        --------
        >>> DirichletMultinomial(Dirichlet([2, 3, 5]), 20).mean()
        array([ 4.,  6., 10.])
        """
        return label_categories(
            self._n[..., None] * self._unlabeled.mean(), self._table
        )

    def cov(self) -> Matrix:
        """Cov[n_j, n_k] = n (n + α₀) Cov[θ_j, θ_k] (chapter 7).

        Examples
        --------
        >>> DirichletMultinomial(Dirichlet([1, 1]), 4).cov()
        array([[ 2., -2.],
               [-2.,  2.]])
        """
        factor = self._n * (self._n + self._unlabeled.concentration)
        return label_covariance(
            factor[..., None, None] * self._unlabeled.cov(), self._table
        )

    def sample(self, size: Size = None, rng: Seed = None) -> CategoryValues:
        """Draw counts: first the probabilities, then `n` outcomes (chapter 7).

        Parameters
        ----------
        size : int or tuple of int, optional
            How many draws, laid out as in `Dirichlet.sample`.
        rng : int or numpy.random.Generator, optional
            A seed or a generator.

        Examples
        --------
        >>> future = DirichletMultinomial(Dirichlet([2, 3, 5]), 20)
        >>> future.sample(4, rng=0).sum(axis=1)
        array([20, 20, 20, 20])
        """
        size, rng = validate_size(size), create_generator(rng)
        alpha, _ = np.broadcast_arrays(self._unlabeled.alpha, self._n[..., None])
        theta = sampling.sample_dirichlet(alpha, size, rng)  # one θ for each n
        return label_categories(rng.multinomial(self._n, theta), self._table)

    def __repr__(self) -> str:
        return f"DirichletMultinomial({self._dirichlet!r}, n={format_value(self._n)})"
