"""Compare groups by simulation, one group at a time.

In each round, every group draws a score and the highest wins. Only each round's best
draw so far is stored, so memory does not grow with groups × rounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import scoring
from .arrays import Array, sum_rows


def compare_groups(
    alpha: Array,
    score: Any,
    levels: Array,
    round_count: int,
    full_count: int,
    baseline: int | None,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """The columns of `compare`, with intervals between the quantiles at `levels`.

    The first `full_count` rounds give the intervals. Any others need a linear `score`,
    and draw it only where it may win.
    """
    sample: Callable[..., Array] = scoring.sample_scores
    means, origin = np.zeros(len(alpha)), 0
    if not callable(score):
        sample = scoring.sample_linear_scores
        # Scores relative to the most frequent value keep more significant digits.
        origin = score[alpha.sum(axis=0).argmax()]
        # Categories with the same value are aggregated (chapter 4).
        score, codes = np.unique(score - origin, return_inverse=True)
        alpha = np.array([np.bincount(codes, row) for row in alpha])
        means = alpha @ score / sum_rows(alpha)
    if baseline is not None:
        reference = sample(alpha[baseline], score, full_count, rng)[0]

    winners, full_rounds = _Winners(round_count), np.arange(full_count)
    sample_means = np.zeros(len(alpha))
    intervals, differences = np.zeros((2, len(alpha), 2))
    for group in np.argsort(-means).tolist():  # likely winners raise the threshold
        draws = sample(alpha[group], score, full_count, rng)
        winners.record_draws(group, full_rounds, draws)
        sample_means[group] = draws[0].mean()
        intervals[group] = _compute_quantiles(draws[0], levels)
        if baseline is not None and group != baseline:
            differences[group] = _compute_quantiles(draws[0] - reference, levels)
        if round_count > full_count:
            threshold = winners.scores[full_count:].min()
            indices, draws = scoring.sample_upper_tail(
                alpha[group], score, threshold, round_count - full_count, rng
            )
            winners.record_draws(group, full_count + indices, draws)

    means = sample_means if callable(score) else means
    # If the same rounds gave both terms, their sampling errors partly cancel.
    loss = winners.scores.mean() - (means if round_count > full_count else sample_means)
    columns = {
        "mean": origin + means,
        "low": origin + intervals[:, 0],
        "high": origin + intervals[:, 1],
        "prob_best": np.bincount(winners.groups, minlength=len(alpha)) / round_count,
        "expected_loss": loss.clip(min=0),
    }
    if baseline is not None:
        columns["difference"] = means - means[baseline]
        columns["difference_low"], columns["difference_high"] = differences.T
    return columns


class _Winners:
    """For each round, the best draw so far and its group."""

    def __init__(self, round_count: int) -> None:
        self.scores, self.tiebreakers = np.full((2, round_count), -np.inf)
        self.groups = np.zeros(round_count, int)

    def record_draws(self, group: int, rounds: Array, draws: Array) -> None:
        scores, tiebreakers = draws
        best = self.scores[rounds]
        wins = scores > best
        tied = np.flatnonzero(scores == best)
        wins[tied] = tiebreakers[tied] > self.tiebreakers[rounds[tied]]
        indices = np.flatnonzero(wins)
        won = rounds[indices]
        self.scores[won], self.tiebreakers[won] = scores[indices], tiebreakers[indices]
        self.groups[won] = group


def _compute_quantiles(values: Array, levels: Array) -> Array:
    """On average, i/(n + 1) of the distribution is below the ith of n sorted draws."""
    n = len(values)
    return np.interp(levels * (n + 1), np.arange(1.0, n + 1), np.sort(values))
