"""Which group is best, and what a wrong choice would cost (chapter 16)."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ._labels.arguments import prepare_scores
from ._labels.results import label_categories
from ._numerics.arrays import Array
from ._numerics.comparison import compare_groups
from ._table import Data, Table, format_value
from ._validation import Seed, create_generator, validate_fraction, validate_integer
from .dirichlet import Dirichlet, get_table


def compare(
    arms: Dirichlet,
    score: Data | Callable[[Any], Any],
    *,
    baseline: Hashable | None = None,
    mass: float = 0.95,
    draws: int | None = None,
    rng: Seed = None,
) -> pd.DataFrame:
    """Compare groups by a score s(θ), of which higher is better (chapter 16).

    Group g is best with the probability P(s_g = max s), and choosing it has the
    expected loss E[max s] − E[s_g]. The groups are taken to be independent.

    The results come from S draws for each group. The standard error of ``prob_best`` is
    at most 0.5/√S, which is 0.0016 by default. That of ``expected_loss`` is about 1/√S
    of the width of the intervals, or less. The probability p beyond each end of an
    interval has the standard error √(p(1 − p)/S), which is 0.0005 by default. Memory
    does not grow with groups × S.

    Parameters
    ----------
    arms : Dirichlet
        A batch, such as ``prior.update(table)``.
    score : mapping, Series, array_like or callable
        A value v_k for every category, by name if their names are text, to compare
        s = Σ v_k θ_k; the ``mean`` is then exact. Or a function that takes draws of θ,
        one a row, and returns a number for each. With labels, they are a DataFrame.
        A function's results tie if they round to the same float.
    baseline : label, optional
        The group to subtract from each: its name or, if the groups have no names, its
        position.
    mass : float
        The probability that each interval, from ``low`` to ``high``, holds.
    draws : int, optional
        S: by default 100,000, or 10,000 if there are more than 100 groups. In that
        case the intervals of Σ v_k θ_k use 2,000 of them, and their p of 0.025 has the
        standard error 0.0035. If `draws` is given, the intervals use all of them.
    rng : int or numpy.random.Generator, optional
        A seed or a generator.

    Returns
    -------
    pandas.DataFrame
        A row for each group, with the score's ``mean``, ``low`` and ``high``, then
        ``prob_best``, in which ties are shared, and ``expected_loss``. With a
        `baseline`, ``difference``, ``difference_low`` and ``difference_high`` are the
        mean and interval of s_g − s_baseline, and are 0 for the baseline itself.

    Examples
    --------
    >>> sales = {"A": {"no": 90, "yes": 10}, "B": {"no": 85, "yes": 15}}
    >>> arms = Dirichlet([1, 1]).update(sales)
    >>> compare(arms, {"no": 0, "yes": 20}, rng=0).round(1)
       mean  low  high  prob_best  expected_loss
    A   2.2  1.1   3.5        0.1            1.1
    B   3.1  1.9   4.7        0.9            0.1
    >>> result = compare(arms, {"no": 0, "yes": 1}, baseline="A", rng=0)
    >>> result.filter(like="difference").round(2)
       difference  difference_low  difference_high
    A        0.00            0.00             0.00
    B        0.05           -0.04             0.14
    """
    alpha = get_table(arms, "arms")
    if alpha.values.ndim != 2 or not len(alpha.values):
        raise ValueError(
            f"arms has α of shape {alpha.values.shape}, but it needs a row for each "
            "group: prior.update(table). For one distribution, use sample()."
        )
    categories = Table("alpha", alpha.values[0], alpha.labels)
    if callable(score):
        score = partial(_evaluate_score, score, categories)
    else:
        score = prepare_scores(score, categories, "score", "arms")
    index = None if baseline is None else _get_baseline_index(arms, baseline)
    tail, rng = (1 - validate_fraction(mass, "mass")) / 2, create_generator(rng)
    if draws is not None:
        draws = interval_draws = validate_integer(draws, "draws", minimum=100)
    elif len(arms) <= 100:
        draws = interval_draws = 100_000
    else:
        draws, interval_draws = 10_000, 10_000 if callable(score) else 2_000
    levels = np.array([tail, 1 - tail])
    columns = compare_groups(
        arms.alpha, score, levels, draws, interval_draws, index, rng
    )
    result = pd.DataFrame(columns, arms.groups)
    result.attrs["mass"] = mass
    return result


def _evaluate_score(
    score: Callable[[Any], Any], categories: Table, theta: Array
) -> Array:
    """Call `score` on labeled draws, and validate its result."""
    values = np.asarray(score(label_categories(theta, categories)), float)
    if values.shape != theta.shape[:1]:
        raise ValueError(
            f"score returned shape {values.shape} for draws of shape {theta.shape}, "
            "but it must return one number for each row."
        )
    if not (finite := np.isfinite(values)).all():
        row = finite.argmin()
        raise ValueError(
            f"score is {values[row]} at {format_value(theta[row])}, but must be finite."
        )
    return values


def _get_baseline_index(arms: Dirichlet, baseline: Hashable) -> int:
    groups = list(range(len(arms)) if arms.groups is None else arms.groups)
    if not isinstance(baseline, Hashable) or groups.count(baseline) != 1:
        raise ValueError(
            f"baseline is {format_value(baseline)}, but it must be exactly one of the "
            f"groups in arms: {format_value(groups)}."
        )
    return groups.index(baseline)
