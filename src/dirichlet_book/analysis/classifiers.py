"""Intervals for classifiers' metrics, and paired comparisons (chapter 17)."""

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._io import observations
from .._labels.alignment import align_to_labels
from .._labels.arguments import convert_to_counts
from .._labels.normalization import validate_labels
from .._numerics.arrays import Array
from .._table import Data, Table, format_value
from .._validation import Seed, create_generator, validate_integer
from ._simulation import correct_bias, get_interval_levels, simulate_in_blocks

METRICS = ("accuracy", "macro_f1")
MIN_CLASS_SIZE = 10


def summarize_classifiers(
    y_true: Iterable[Any],
    predictions: Mapping[Any, Iterable[Any]] | pd.DataFrame,
    *,
    metrics: Sequence[str] = METRICS,
    mass: float = 0.95,
    draws: int = 10_000,
    rng: Seed = None,
) -> pd.DataFrame:
    """Estimate and compare the metrics of classifiers on one test set (chapter 17).

    All the models share each draw of the examples' weights, so the comparison is
    paired. Each model's confusion matrix has a prior of one pseudo-count in all. The
    intervals describe the sampling of the test set, and not of the training.

    Parameters
    ----------
    y_true : iterable
        The true class of each example. A Categorical declares the classes, and so
        allows a predicted class that is never true.
    predictions : mapping or DataFrame
        For each model's name, its predicted class for each example.
    metrics : sequence of str
        "accuracy", "macro_f1" or both. The second is corrected for bias, and needs at
        least 10 examples of each class.
    mass : float
        The probability that each interval, from ``low`` to ``high``, holds.
    draws : int
        The number of posterior draws.
    rng : int or numpy.random.Generator, optional
        A seed or a generator.

    Returns
    -------
    pandas.DataFrame
        A row for each model and metric, with its ``mean``, ``low`` and ``high``, and
        ``prob_best``, the probability that this model has the highest value.

    Examples
    --------
    >>> y = ["cat"] * 50 + ["dog"] * 50
    >>> models = {"old": y[10:] + y[:10], "new": y[3:] + y[:3]}
    >>> summarize_classifiers(y, models, metrics=["accuracy"], rng=0).round(1)
                    mean  low  high  prob_best
    model metric
    old   accuracy   0.8  0.7   0.9        0.0
    new   accuracy   0.9  0.9   1.0        1.0
    """
    if not isinstance(predictions, Mapping | pd.DataFrame) or not list(predictions):
        raise TypeError(
            "predictions must map each model's name to its predicted classes, as in "
            f"{{'model': y_pred}}, but it is {format_value(predictions)}."
        )
    truth = observations.convert_to_series(y_true, "y_true")
    classes, codes = observations.encode_complete_column(truth, "y_true")
    columns = [codes]
    for model, predicted in predictions.items():
        name = f"predictions[{model!r}]"
        series = observations.convert_parallel_column(
            predicted, name, y_true, len(truth)
        )
        columns.append(observations.encode_complete_column(series, name, classes)[1])
    # Examples with the same true and predicted classes share one cell.
    cells = pd.DataFrame(np.transpose(columns)).value_counts(sort=False)
    patterns = cells.index.to_frame().to_numpy().T
    summary = _summarize_cells(
        patterns, cells.to_numpy(), classes, metrics, mass, draws, rng
    )
    summary.index = pd.MultiIndex.from_product(
        [list(predictions), list(summary.index.unique())], names=["model", "metric"]
    )
    return summary


def summarize_confusion(
    matrix: Data,
    *,
    metrics: Sequence[str] = METRICS,
    mass: float = 0.95,
    draws: int = 10_000,
    rng: Seed = None,
) -> pd.DataFrame:
    """Estimate one classifier's metrics from its confusion matrix (chapter 17).

    Parameters
    ----------
    matrix : array_like, DataFrame, or mapping of labeled rows
        A row for each true class, and a column for each predicted one. Labeled columns
        are matched to labeled rows by name, and may omit a class that was never
        predicted. If either axis has no labels, both must be in the same order.
    metrics, mass, draws, rng
        As in `summarize_classifiers`.

    Returns
    -------
    pandas.DataFrame
        A row for each metric, with its ``mean``, ``low`` and ``high``.

    Examples
    --------
    >>> summarize_confusion([[45, 5], [5, 45]], rng=0).round(2)
              mean   low  high
    metric
    accuracy   0.9  0.83  0.95
    macro_f1   0.9  0.83  0.95
    """
    table = _align_classes(convert_to_counts(matrix, "matrix"))
    counts, classes = table.values, table.labels or ()
    patterns = np.array(counts.nonzero())
    summary = _summarize_cells(
        patterns, counts[*patterns], classes, metrics, mass, draws, rng
    )
    return summary.drop(columns="prob_best")


def _align_classes(table: Table) -> Table:
    """Return a square table whose columns are in the order of its rows."""
    if table.values.ndim == 2:
        row_count, column_count = table.values.shape
        positions = list(range(row_count))
        rows = positions if table.groups is None else table.groups.tolist()
        columns = list(table.labels or range(column_count))
        # pandas' default labels are positions, unless the other axis has them too.
        is_positional = row_count == column_count and positions in (rows, columns)
        is_positional &= not {*map(str, rows)} & {*map(str, columns)} or rows == columns
        if is_positional:
            return table._replace(labels=tuple(columns if rows == positions else rows))
        if table.labels is not None:
            # A column of zeros is a class that was neither true nor predicted.
            is_used = table.values.any(axis=0)
            used = tuple(itertools.compress(columns, is_used))
            labeled = Table("The header of matrix", table.values[:, is_used], used)
            return align_to_labels(
                labeled, validate_labels(rows, "The index of matrix")
            )
    raise ValueError(
        f"matrix has shape {table.values.shape}, but it needs a row and a column for "
        "each class."
    )


def _summarize_cells(
    patterns: Array,
    counts: Array,
    classes: Sequence[Hashable],
    metrics: Sequence[str],
    mass: float,
    draws: int,
    rng: Seed,
) -> pd.DataFrame:
    """`patterns` has each cell's true class, and then each model's predicted class."""
    used, codes = np.unique(patterns, return_inverse=True)  # omit absent classes
    classes, patterns = [classes[code] for code in used], codes.reshape(patterns.shape)
    metrics, k = [metrics] if isinstance(metrics, str) else list(metrics), len(classes)
    _check_sample(np.bincount(patterns[0], counts, k), classes, metrics)
    levels, generator = get_interval_levels(mass), create_generator(rng)
    # A prior of 1/K² a cell has the same diagonal and margins as these 2K cells.
    prior = np.repeat([1 / k**2, (k - 1) / k**2], k)
    prior_true, prior_predicted = np.arange(2 * k) % k, np.r_[:k, 1:k, 0]
    prior_tallies = _build_tally_matrix(prior_true, prior_predicted, k)
    tallies = [_build_tally_matrix(patterns[0], row, k) for row in patterns[1:]]

    def simulate_metrics(size: int) -> Array:
        weights = generator.standard_gamma(counts[:, None], (len(counts), size))
        # Independent prior draws allow for a disagreement that was not observed.
        priors = generator.standard_gamma(prior[:, None], (len(tallies), 2 * k, size))
        pairs = zip(tallies, priors, strict=True)
        values = [_compute_metrics(t @ weights + prior_tallies @ p) for t, p in pairs]
        return np.moveaxis(np.array(values), -1, 0)  # draw, model, metric

    values = simulate_in_blocks(
        simulate_metrics,
        validate_integer(draws, "draws", minimum=100),
        len(counts) + 2 * k * len(tallies),
        "summarize_classifiers",
    )
    estimates = [_compute_metrics(t @ counts + prior_tallies @ prior) for t in tallies]
    values[..., 1] = correct_bias(values[..., 1], np.array(estimates)[:, 1])
    values = values[..., [METRICS.index(metric) for metric in metrics]]
    is_best = values == values.max(axis=1, keepdims=True)
    prob_best = (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0)
    columns = [values.mean(axis=0), *np.quantile(values, levels, axis=0), prob_best]
    summary = pd.DataFrame(
        np.reshape(columns, (4, -1)).T,
        pd.Index(metrics * len(tallies), name="metric"),
        ["mean", "low", "high", "prob_best"],
    )
    summary.attrs["mass"] = mass
    return summary


def _check_sample(
    sizes: Array, classes: Sequence[Hashable], metrics: list[str]
) -> None:
    if not metrics or len(set(metrics) & set(METRICS)) < len(metrics):
        raise ValueError(f"metrics is {metrics}, but it must be among {list(METRICS)}.")
    if len(classes) < 2:
        raise ValueError(
            f"The classes are {list(classes)}, but there must be two or more."
        )
    if "macro_f1" in metrics and sizes.min() < MIN_CLASS_SIZE:
        raise ValueError(
            f"The class {format_value(classes[int(sizes.argmin())])} has "
            f"{sizes.min():.0f} examples, but macro_f1 needs at least {MIN_CLASS_SIZE} "
            "of each class. Merge the rare classes, or pass metrics=['accuracy']."
        )


def _build_tally_matrix(true: Array, predicted: Array, k: int) -> sparse.csr_array:
    """Map cells' weights to each class's diagonal entry, then its row plus column."""
    rows, cells = np.r_[true, k + true, k + predicted], np.tile(np.arange(len(true)), 3)
    entries = np.r_[true == predicted, np.ones(2 * len(true))]
    return sparse.csr_array((entries, (rows, cells)), (2 * k, len(true)))


def _compute_metrics(tallies: Array) -> Array:
    correct, margins = np.split(tallies, 2)
    accuracy = 2 * correct.sum(axis=0) / margins.sum(axis=0)
    return np.array([accuracy, (2 * correct / margins.clip(min=1e-300)).mean(axis=0)])
