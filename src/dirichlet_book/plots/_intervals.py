"""A mean and an interval on each row."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from .._numerics.arrays import Array
from ..dirichlet import Dirichlet
from . import _arguments, _axes, _labels
from ._arguments import Data
from ._style import BLUE, GRAY, GRID_COLOR, PALETTE, colors, get_font_families

_MAX_LABELED_ROWS = 250  # a new figure grows to label this many
_MAX_LABEL_COLUMNS = 40
_REFERENCE_STYLE: dict = {"color": GRAY, "linestyle": "--", "linewidth": 1, "zorder": 1}
_DIFFERENCE_COLUMNS = ["difference", "difference_low", "difference_high"]


def intervals(
    dist: Dirichlet | pd.DataFrame,
    ax: Axes | None = None,
    *,
    mass: float | None = None,
    reference: Data | None = None,
) -> Axes:
    """Draw the mean and the equal-tailed interval of each category's probability.

    A batch gets a panel for each category (the result's ``child_axes``), with a row for
    each group. A new figure is tall enough to name up to 250 rows. If not every name
    fits, the unnamed rows are pale.

    Parameters
    ----------
    dist : Dirichlet or pandas.DataFrame
        One distribution, a batch with at most 8 categories, or a table with the columns
        ``mean``, ``low`` and ``high``, as from `compare` or `Dirichlet.summary`. If
        the table has ``difference``, ``difference_low`` and ``difference_high``, those
        are drawn instead, with a line at 0.
    ax : Axes, optional
        Where to draw.
    mass : float, optional
        The probability inside each interval: 0.95 by default. A table's intervals are
        already computed, and their mass is read from its ``attrs["mass"]``.
    reference : float, or one for each category, optional
        A probability to mark, such as 1/6 for a fair die, or the overall shares. For a
        table, any number, or one for each row.

    Examples
    --------
    >>> die = Dirichlet([12, 9, 11, 8, 10, 22], labels=range(1, 7))
    >>> intervals(die, reference=1 / 6).get_xlabel()
    'mean and 95% interval'
    >>> ax = intervals(die.summary(0.8), reference=1 / 6)
    """
    if isinstance(dist, pd.DataFrame):
        return _draw_table(dist, ax, mass, reference)
    dist = _arguments.check_distribution(dist)
    mass = _arguments.check_mass(0.95 if mass is None else mass)
    count, groups = dist.alpha.shape[-1], _labels.get_group_names(dist)
    if groups and count > len(PALETTE):
        raise ValueError(
            f"A batch gets a panel for each of at most {len(PALETTE)} categories, but "
            f"dist has {count}. Merge some with dist.aggregate, or plot dist[group]."
        )
    row_names = groups or _labels.get_category_names(dist.labels, count)
    axes = _prepare_row_axes(ax, row_names, count if groups else 1)
    dist = _arguments.align_distribution(dist, _axes.register_labels(axes, dist.labels))
    names = _labels.get_category_names(dist.labels, count)
    unlabeled, title = Dirichlet(dist.alpha), _describe_interval(mass)
    estimates = np.array([unlabeled.mean(), *unlabeled.interval(mass)])
    marks = _arguments.read_reference(reference, dist.labels, count)
    if not groups:
        return _draw_single_panel(axes, names, estimates, marks, title)
    texts = _format_row_labels(axes, groups)
    row_columns = min(max(map(_labels.measure_label, texts)), _MAX_LABEL_COLUMNS)
    panels = _axes.create_panels(axes, names, count, row_columns)
    for k, panel in enumerate(panels):
        mark = None if marks is None else marks[[k]]
        _draw_rows(panel, texts, estimates[..., k], mark, colors(names)[k])
        panel.xaxis.set_major_locator(_axes.SpacedLocator(4, font_size=9))
        if k > 0:
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
    offset = 36 + _labels.compute_wrap_height(map(Axes.get_xlabel, panels), 10)
    _axes.add_footnote(axes, f"probability: {title}", offset)
    return axes


def _draw_table(
    frame: pd.DataFrame, ax: Axes | None, mass: float | None, reference: Data | None
) -> Axes:
    """Draw a row for each row of frame."""
    if mass not in (None, frame_mass := frame.attrs.get("mass")):
        raise ValueError(
            f"mass={mass} differs from dist.attrs['mass'], which is {frame_mass}. Pass "
            "mass to the function that computes the table."
        )
    is_difference = set(_DIFFERENCE_COLUMNS) <= set(frame.columns)
    columns = _DIFFERENCE_COLUMNS if is_difference else ["mean", "low", "high"]
    table, count = _arguments.read_estimates(frame, columns), len(frame)
    axes = _prepare_row_axes(ax, _labels.get_category_names(table.labels, count), 1)
    if (labels := _axes.register_labels(axes, table.labels)) != table.labels:
        table = _arguments.align_columns(table, labels, fill_value=None)
    names = _labels.get_category_names(labels, count)
    marks = _arguments.read_reference(reference, labels, count, is_probability=False)
    title = _describe_interval(frame_mass)
    if is_difference:
        axes.axvline(0, **_REFERENCE_STYLE)
        baselines = np.flatnonzero(~table.values.any(axis=0))
        baseline = names[baselines[0]] if len(baselines) == 1 else "the baseline"
        title = f"difference from {baseline}: {title}"
    return _draw_single_panel(axes, names, table.values, marks, title)


def _draw_single_panel(
    ax: Axes, names: list[str], estimates: Array, marks: Array | None, title: str
) -> Axes:
    """Draw the rows, and print the limits of any interval narrower than its marker."""
    has_few_rows = len(names) <= len(PALETTE)
    is_overlay = bool(ax.collections)
    row_colors = colors(names) if has_few_rows else BLUE
    _draw_rows(ax, _format_row_labels(ax, names), estimates, marks, row_colors)
    ax.set_xlabel(_labels.format_label(title, 55), family=get_font_families())
    left, right = ax.get_xlim()
    for row, (mean, low, high) in enumerate(estimates.T):
        if has_few_rows and not is_overlay and 0 < high - low < 0.02 * (right - left):
            decimals = np.clip(1 - int(np.floor(np.log10(high - low))), 0, 12)
            text = f"{low:.{decimals}f} to {high:.{decimals}f}"
            dx, ha = (8, "left") if mean < (left + right) / 2 else (-8, "right")
            note = ax.annotate(text, (mean, row), (dx, 0), textcoords="offset points")
            note.set(ha=ha, va="center", size=8)
    return ax


def _describe_interval(mass: float | None) -> str:
    return f"mean and {100 * mass:g}% interval" if mass else "mean and interval"


def _prepare_row_axes(ax: Axes | None, names: list[str], panel_count: int) -> Axes:
    """Return axes for these rows, with the row order of any that share its y axis."""
    columns = min(max(map(_labels.measure_label, names)), _MAX_LABEL_COLUMNS)
    line_count = _labels.count_lines(_labels.format_label(n, columns) for n in names)
    row_count = len(names) if len(names) <= _MAX_LABELED_ROWS else 40
    row_height = 0.17 if line_count == 1 else 0.22 * line_count
    height = 1.1 + max(min(0.28 * row_count, 3.4), row_height * row_count, 1)
    width = max(6, max(4.5, 1.6 * panel_count) + 0.075 * columns)
    axes = _axes.prepare_axes(ax, figure_size=(width, height))
    if _axes.get_panels(axes):
        raise ValueError("ax already holds panels. Pass empty axes, or omit ax.")
    for sibling in axes.get_shared_y_axes().get_siblings(axes):
        if sibling.has_data():
            _axes.register_labels(axes, _axes.get_state(sibling).labels)
    return axes


def _format_row_labels(ax: Axes, names: list[str]) -> list[str]:
    """Wrap names to about half the width of ax."""
    max_columns = 0.55 * _axes.get_size_in_points(ax)[0] / (9 * _labels.COLUMN_WIDTH)
    return [
        _labels.format_label(name, min(max_columns, _MAX_LABEL_COLUMNS))
        for name in names
    ]


def _draw_rows(
    ax: Axes, texts: list[str], estimates: Array, marks: Array | None, color: Any
) -> None:
    """Draw the mean, low and high in estimates, and label as many rows as fit."""
    (mean, low, high), rows = estimates, np.arange(len(texts))
    row_height = _axes.get_size_in_points(ax)[1] / len(texts)
    line_count = _labels.count_lines(texts)
    line_height = row_height / (1 + 1.2 * (line_count - 1))
    font_size = np.clip(line_height / 1.2, 7, 9)
    step = int(np.ceil(1.15 * font_size / line_height))
    row_colors = np.resize(to_rgba_array(color), (len(texts), 4))
    row_colors[rows % step > 0, 3] = 0.25
    weight = np.clip(row_height / 18, 0.3, 1)
    ax.hlines(rows, low, high, color=row_colors, linewidth=2.2 * weight**0.5)
    ax.scatter(mean, rows, s=30 * weight, color=row_colors, zorder=3)
    if marks is not None and (marks == marks[0]).all():
        ax.axvline(marks[0], **_REFERENCE_STYLE)
    elif marks is not None:
        ax.vlines(marks, rows - 0.35, rows + 0.35, GRAY, linewidth=1.2, zorder=1)
    font = {"family": get_font_families(), "size": font_size}
    ax.set_yticks(rows[::step], texts[::step], fontdict=font)
    ax.tick_params(axis="y", length=0, labelleft=True)
    if len(texts) > len(PALETTE):  # grid lines connect each label to its row
        ax.grid(axis="y", color=GRID_COLOR, linewidth=0.6)
        ax.set_axisbelow(True)
    if step > 1:
        ax.set_ylabel("pale rows are unnamed", size=8, color=GRAY)
    ax.set_ylim(len(texts) - 0.4, -0.6)
    ax.ticklabel_format(axis="x", useOffset=False)
