"""The Dirichlet distribution. Throughout, α₀ is the sum of the K parameters α_k."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._labels import batches
from ._labels.alignment import get_category_index, get_labels, match_partition
from ._labels.arguments import (
    prepare_alpha,
    prepare_counts,
    prepare_log_points,
    prepare_points,
    prepare_second_alpha,
)
from ._labels.conversion import convert_to_numbers
from ._labels.normalization import validate_labels
from ._labels.results import (
    CategoryValues,
    GroupValues,
    Matrix,
    build_entry_index,
    label_categories,
    label_covariance,
    label_groups,
)
from ._numerics import information, sampling
from ._numerics.arrays import Array, sum_other_entries, sum_rows
from ._numerics.beta import compute_beta_quantile, compute_beta_tail
from ._numerics.density import LogDensity
from ._table import Data, Table, format_value
from ._validation import (
    Seed,
    Size,
    check_alpha,
    check_mode_exists,
    create_generator,
    validate_fraction,
    validate_size,
)

if TYPE_CHECKING:
    from scipy.stats._distn_infrastructure import rv_continuous_frozen


def log_beta(alpha: Data) -> GroupValues:
    """ln B(α) = Σ ln Γ(α_k) − ln Γ(α₀), the log of the density's normalizer.

    Chapter 3 derives it, and chapter 14 shows how it is computed.

    Parameters
    ----------
    alpha : array_like, mapping, Series or DataFrame
        Positive numbers, with categories along the last axis.

    Examples
    --------
    >>> print(round(1 / np.exp(log_beta([2, 3, 5])), 6))
    7560.0
    """
    table = convert_to_numbers(alpha, "alpha")
    table = table.replace_values(table.values.astype(float, copy=False))
    check_alpha(table)
    return label_groups(information.compute_log_beta(table.values), table)


class Dirichlet:
    """A Dirichlet distribution, or a batch of them. It is immutable.

    Its density is Π θ_k^(α_k − 1) / B(α), where α₀ = Σ α_k (chapter 3).

    A batch has a distribution for each group. ``batch[name]`` picks one, or several, as
    ``.loc`` picks rows of a DataFrame, and by position if the groups have no names.
    Distributions are equal if they give the same α to the same names.

    Parameters
    ----------
    alpha : array_like, mapping, Series or DataFrame
        A positive number for each of two or more categories, along the last axis. Any
        leading axes make a batch. A mapping, Series or DataFrame brings its own labels.
    labels : sequence, optional
        The categories' names. Labeled input is matched to them, and results carry them.

    Examples
    --------
    >>> prior = Dirichlet([1, 1, 1], labels=["sunny", "cloudy", "rainy"])
    >>> posterior = prior.update({"rainy": 2, "sunny": 5})
    >>> posterior
    Dirichlet({'sunny': 6, 'cloudy': 1, 'rainy': 3})
    >>> print(posterior.mean()["rainy"])
    0.3
    >>> two = prior.update({"Rome": {"sunny": 9}, "Oslo": {"rainy": 9}})
    >>> len(two), two["Oslo"]
    (2, Dirichlet({'sunny': 1, 'cloudy': 1, 'rainy': 10}))
    """

    def __init__(self, alpha: Data, labels: Iterable[Hashable] | None = None) -> None:
        self._set_table(prepare_alpha(alpha, labels))

    @property
    def alpha(self) -> Array:
        """The parameters α, as a read-only array in the order of `labels`."""
        return self._alpha

    @property
    def labels(self) -> tuple[Hashable, ...] | None:
        """The categories' names as a tuple, or None."""
        return self._table.labels

    @property
    def groups(self) -> pd.Index | None:
        """The row labels of the table that a batch came from, or None."""
        return self._table.groups

    @property
    def concentration(self) -> GroupValues:
        """α₀ = Σ α_k (chapter 4)."""
        return label_groups(sum_rows(self._alpha), self._table)

    def update(self, counts: Data) -> "Dirichlet":
        """The posterior after seeing the counts N: Dir(α + N) (chapter 6).

        Parameters
        ----------
        counts : array_like, mapping, Series or DataFrame
            Labeled counts may come in any order, and leave out categories that never
            occurred. A row of counts for each group gives a batch of posteriors.

        Examples
        --------
        >>> Dirichlet([1, 1, 1]).update([3, 2, 1])
        Dirichlet([4, 3, 2])
        """
        table = prepare_counts(counts, self._table)
        return create_dirichlet(table.replace_values(self._alpha + table.values))

    def mean(self) -> CategoryValues:
        """E[θ_k] = α_k/α₀ (chapter 4).

        Examples
        --------
        >>> Dirichlet([2, 3, 5]).mean()
        array([0.2, 0.3, 0.5])
        >>> Dirichlet({"heads": 3, "tails": 1}).mean()
        heads    0.75
        tails    0.25
        dtype: float64
        """
        return label_categories(self._alpha / self._sum_alpha(), self._table)

    def var(self) -> CategoryValues:
        """Var[θ_k] = α_k (α₀ − α_k) / (α₀² (α₀ + 1)) (chapter 4).

        Examples
        --------
        >>> Dirichlet([1, 3]).var()
        array([0.0375, 0.0375])
        """
        return label_categories(
            _compute_variance(self._alpha, self._sum_alpha()), self._table
        )

    def cov(self) -> Matrix:
        """Cov[θ_j, θ_k] = −α_j α_k / (α₀² (α₀ + 1)) off the diagonal (chapter 4).

        Examples
        --------
        >>> Dirichlet([1, 3]).cov()
        array([[ 0.0375, -0.0375],
               [-0.0375,  0.0375]])
        """
        alpha, total = self._alpha, self._sum_alpha()
        scaled = alpha / (-total * total * (total + 1))
        cov = alpha[..., :, None] * scaled[..., None, :]
        np.einsum("...kk->...k", cov)[...] = _compute_variance(
            alpha, total
        )  # the diagonal
        return label_covariance(cov, self._table)

    def mode(self) -> CategoryValues:
        """The point of highest density, (α_k − 1)/(α₀ − K) (chapter 4).

        Raises
        ------
        ValueError
            If there is none: some α_k is below 1, or all of them equal 1.

        Examples
        --------
        >>> Dirichlet([2, 2, 3]).mode()
        array([0.25, 0.25, 0.5 ])
        """
        check_mode_exists(self._table)
        excess = self._alpha - 1
        return label_categories(excess / sum_rows(excess)[..., None], self._table)

    def entropy(self) -> GroupValues:
        """ln B(α) − Σ (α_k − 1)(ψ(α_k) − ψ(α₀)): the entropy, in nats (chapter 4).

        Examples
        --------
        >>> print(Dirichlet([1, 1, 1]).entropy().round(4))  # −ln 2
        -0.6931
        """
        return label_groups(information.compute_entropy(self._alpha), self._table)

    def pdf(self, x: Data) -> GroupValues:
        """Π x_k^(α_k − 1) / B(α): the density at `x` (chapter 3). See `logpdf`.

        Examples
        --------
        >>> print(Dirichlet([2, 3, 5]).pdf([0.2, 0.3, 0.5]).round(3))
        8.505
        """
        return np.exp(self.logpdf(x))

    def logpdf(self, x: Data) -> GroupValues:
        """Σ (α_k − 1) ln x_k − ln B(α): the log of the density at `x` (chapter 3).

        The density is with respect to dθ₁ … dθ_(K−1). Where x_k = 0 it takes its limit:
        +∞, finite or 0, as α_k is below, at or above 1. Where an edge of +∞ meets an
        edge of 0 there is no limit, and the density is taken to be 0.

        Parameters
        ----------
        x : array_like, mapping, Series or DataFrame
            Points along the last axis. Each must sum to within 1e-5 of 1, and is read
            as x/Σx.

        Examples
        --------
        >>> x = [[0.2, 0.3, 0.5], [0.1, 0.3, 0.6]]
        >>> Dirichlet([2, 3, 5]).logpdf(x).round(4)
        array([2.1407, 2.1768])
        """
        points = prepare_points(x, self._table, "x")
        return label_groups(self._log_density.evaluate(points.values), points)

    def logpdf_from_log(self, log_x: Data) -> GroupValues:
        """`logpdf` at ``exp(log_x)``, even where that underflows to 0 (chapter 5).

        Examples
        --------
        >>> print(Dirichlet([0.5, 1]).logpdf_from_log([-2000, 0]).round(4))
        999.3069
        """
        logs = prepare_log_points(log_x, self._table, "log_x")
        return label_groups(self._log_density.evaluate_from_log(logs.values), logs)

    def sample(self, size: Size = None, rng: Seed = None) -> CategoryValues:
        """Draw θ_k = x_k/Σx, where each x_k is Gamma(α_k) (chapter 5).

        With α far below 1, some entries are too small for a float and come out as 0.
        `sample_log` keeps them.

        Parameters
        ----------
        size : int or tuple of int, optional
            How many draws. An array of them has shape ``(*size, *alpha.shape)``. A
            DataFrame has a row for each draw, and a column for each category or, in a
            batch, for each group and category.
        rng : int or numpy.random.Generator, optional
            A seed or a generator.

        Examples
        --------
        >>> Dirichlet([2, 3, 5]).sample(1000, rng=0).mean(axis=0).round(1)
        array([0.2, 0.3, 0.5])
        """
        size, rng = validate_size(size), create_generator(rng)
        return label_categories(
            sampling.sample_dirichlet(self._alpha, size, rng), self._table
        )

    def sample_log(self, size: Size = None, rng: Seed = None) -> CategoryValues:
        """Draw ln θ, which never underflows (chapter 5). See `sample`.

        Examples
        --------
        >>> logs = Dirichlet([1e-4, 1e-4, 1e-4]).sample_log(1000, rng=0)
        >>> bool(np.isfinite(logs).all()), bool(logs.min() < -10_000)
        (True, True)
        """
        size, rng = validate_size(size), create_generator(rng)
        return label_categories(
            sampling.sample_log_dirichlet(self._alpha, size, rng), self._table
        )

    def marginal(self, category: Hashable) -> "rv_continuous_frozen":
        """The distribution of one probability: Beta(α_k, α₀ − α_k) (chapter 4).

        Parameters
        ----------
        category : label
            Its name or, if the categories have no names, its position.

        Returns
        -------
        scipy.stats.beta
            A frozen distribution. For a batch, it is in the order of `groups`.

        Examples
        --------
        >>> print(Dirichlet({"win": 2, "loss": 8}).marginal("win").mean())
        0.2
        """
        from ._numerics.marginal import beta  # scipy.stats is slow to import

        k = get_category_index(self._table, category, "category")
        others = sum_other_entries(self._alpha)
        return beta(self._alpha.take(k, axis=-1), others.take(k, axis=-1))

    def aggregate(self, parts: Mapping[Any, Any]) -> "Dirichlet":
        """Merge categories, by adding their parameters (chapter 4).

        Parameters
        ----------
        parts : mapping
            For each new label, the old categories that it covers. Every old category
            must appear exactly once.

        Examples
        --------
        >>> days = Dirichlet({"sunny": 6, "cloudy": 1, "rainy": 3})
        >>> days.aggregate({"dry": ["sunny", "cloudy"], "wet": ["rainy"]})
        Dirichlet({'dry': 7, 'wet': 3})
        """
        members = match_partition(parts, get_labels(self._table))
        alpha = np.stack(
            [sum_rows(self._alpha[..., part]) for part in members], axis=-1
        )
        return create_dirichlet(
            Table("parts", alpha, validate_labels(parts, "parts"), self.groups)
        )

    def interval(self, mass: float = 0.95) -> tuple[CategoryValues, CategoryValues]:
        """An equal-tailed interval for each θ_k, from its `marginal` (chapter 6).

        Each interval holds `mass` on its own. Together they hold less.

        Returns
        -------
        low, high
            Each is laid out like `mean`.

        Examples
        --------
        >>> Dirichlet([1, 1]).interval(0.9)
        (array([0.05, 0.05]), array([0.95, 0.95]))
        """
        tail = (1 - validate_fraction(mass, "mass")) / 2
        a, b = self._alpha, sum_other_entries(self._alpha)
        low, high = (
            compute_beta_quantile(tail, a, b),
            compute_beta_quantile(1 - tail, a, b),
        )
        return label_categories(low, self._table), label_categories(high, self._table)

    def prob_greater(self, first: Hashable, second: Hashable) -> GroupValues:
        """P(θ_first > θ_second), exactly (chapter 6).

        It is the probability that Beta(α_second, α_first) is below one half.

        Examples
        --------
        >>> games = Dirichlet({"win": 2, "draw": 5, "loss": 1})
        >>> print(games.prob_greater("win", "loss"))
        0.75
        """
        i = get_category_index(self._table, first, "first")
        j = get_category_index(self._table, second, "second")
        if i == j:
            raise ValueError(
                f"first and second must differ, but both are {format_value(first)}."
            )
        probability = compute_beta_tail(0.5, self._alpha[..., j], self._alpha[..., i])
        return label_groups(probability, self._table)

    def summary(self, mass: float = 0.95) -> pd.DataFrame:
        """A table of α, mean, standard deviation and credible interval.

        Parameters
        ----------
        mass : float
            The probability that each interval, from ``low`` to ``high``, holds.

        Returns
        -------
        pandas.DataFrame
            A row for each category or, in a batch, for each group and category.

        Examples
        --------
        >>> Dirichlet({"heads": 8, "tails": 4}).summary().round(2)
                  alpha  mean    sd   low  high
        category
        heads       8.0  0.67  0.13  0.39  0.89
        tails       4.0  0.33  0.13  0.11  0.61
        """
        unlabeled = Dirichlet(self._alpha)
        mean, sd = unlabeled.mean(), np.sqrt(unlabeled.var())
        columns = np.array([self._alpha, mean, sd, *unlabeled.interval(mass)])
        names = ["alpha", "mean", "sd", "low", "high"]
        index = build_entry_index(self._table)
        summary = pd.DataFrame(columns.reshape(5, -1).T, index, names)
        summary.attrs["mass"] = mass
        return summary

    # The remaining methods implement indexing, equality, hashing and pickling.

    def _set_table(self, table: Table) -> "Dirichlet":
        self._table = Table("alpha", table.values, table.labels, table.groups)
        check_alpha(self._table)
        self._alpha = table.values
        self._alpha.flags.writeable = False
        return self

    def _sum_alpha(self) -> Array:
        """Return α₀ in a shape that broadcasts against α."""
        total = sum_rows(self._alpha)
        return total[..., None] if total.ndim else total

    @cached_property
    def _log_density(self) -> LogDensity:
        return LogDensity(self._alpha)

    def __getitem__(self, groups: Any) -> "Dirichlet":
        return create_dirichlet(batches.select_rows(self._table, groups))

    def __len__(self) -> int:
        batches.check_is_batch(self._table)
        return len(self._alpha)

    def __iter__(self) -> Iterator["Dirichlet"]:
        batches.check_is_batch(self._table)
        return (
            create_dirichlet(Table("alpha", row, self.labels)) for row in self._alpha
        )

    def __contains__(self, group: Hashable) -> bool:
        return group in (range(len(self)) if self.groups is None else self.groups)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dirichlet):
            return NotImplemented
        return batches.is_equal_by_label(self._table, other._table)

    def __hash__(self) -> int:
        return hash(np.sort(self._alpha, axis=None).tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        # A plain copy or pickle would return a writable α.
        return create_dirichlet, (self._table,)

    def __repr__(self) -> str:
        return batches.format_alpha(self._table)


def _compute_variance(alpha: Array, total: Array) -> Array:
    return alpha * sum_other_entries(alpha, total) / (total * total * (total + 1))


def kl_divergence(p: Dirichlet, q: Dirichlet) -> GroupValues:
    """The Kullback–Leibler divergence KL(p ‖ q), in nats (chapter 6).

    If p has the parameters a and q has b, it is
    ln B(b) − ln B(a) + Σ (a_k − b_k)(ψ(a_k) − ψ(a₀)). With a posterior for `p` and its
    prior for `q`, it measures what the data taught.

    Examples
    --------
    >>> p, q = Dirichlet([2, 1]), Dirichlet([1, 1])
    >>> print(kl_divergence(p, q).round(4))  # ln 2 − ½
    0.1931
    """
    other = prepare_second_alpha(get_table(q, "q"), get_table(p, "p"))
    return label_groups(information.compute_kl_divergence(p.alpha, other.values), other)


def get_table(dist: object, name: str) -> Table:
    """Return the α and labels of an argument that must be a Dirichlet."""
    if not isinstance(dist, Dirichlet):
        raise TypeError(
            f"{name} must be a Dirichlet, such as Dirichlet([1, 1, 1]), "
            f"not {format_value(dist)}."
        )
    return dist._table


def create_dirichlet(table: Table) -> Dirichlet:
    """Create a distribution from validated labels and uncopied floats."""
    return object.__new__(Dirichlet)._set_table(table)
