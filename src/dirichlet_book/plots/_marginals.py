"""The Beta density of each category's probability."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._numerics.arrays import Array, sum_other_entries
from .._numerics.beta import compute_beta_quantile
from .._numerics.density import LogDensity
from ..dirichlet import Dirichlet
from . import _axes, _labels
from ._arguments import align_distribution, check_distribution
from ._style import PALETTE, colors, get_font_families

_MIN_CURVE_WIDTH = 0.015  # as a fraction of a shared x axis


def marginals(dist: Dirichlet, ax: Axes | None = None) -> Axes:
    """Draw the Beta density of each category's probability.

    If a curve is too narrow to share an axis, each category gets a panel with its own
    scale. A batch always gets panels, with a curve for each group. The panels are the
    result's ``child_axes``.

    An unbounded curve is clipped at the top. Coincident curves are dashed.

    Parameters
    ----------
    dist : Dirichlet
        At most 8 categories, and at most 8 groups. For more, use `intervals`.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = marginals(Dirichlet({"sunny": 8, "cloudy": 5, "rainy": 3}))
    >>> [line.get_label() for line in ax.lines]
    ['sunny', 'cloudy', 'rainy']
    """
    dist = check_distribution(dist, max_groups=len(PALETTE))
    count, is_batch = dist.alpha.shape[-1], dist.alpha.ndim > 1
    if count > len(PALETTE):
        raise ValueError(
            f"marginals supports at most {len(PALETTE)} categories, but dist "
            f"has {count}. Use plots.intervals, or merge some with dist.aggregate."
        )
    low, high = Dirichlet(dist.alpha).interval(0.95)
    is_narrow = (high - low).min() < _MIN_CURVE_WIDTH * (high.max() - low.min())
    column_count = 1 if count < 4 else 2
    panels_size = (6.5, 0.3 + 1.5 * np.ceil(count / column_count))
    needs_panels = is_batch or is_narrow
    axes = _axes.prepare_axes(ax, figure_size=panels_size if needs_panels else None)
    if is_batch or _axes.get_panels(axes) or (is_narrow and not axes.has_data()):
        _draw_panels(axes, dist, column_count)
        return axes
    # A category keeps its color in an overlay, which may also have other categories.
    drawn_labels = set(_axes.get_state(axes).labels or ())
    if not axes.has_data() or drawn_labels == set(dist.labels or ()):
        dist = align_distribution(dist, _axes.register_labels(axes, dist.labels))
    names = _labels.get_category_names(dist.labels, count)
    _draw_curves(axes, dist.alpha, sum_other_entries(dist.alpha), names, colors(names))
    axes.set_xlabel("probability of the category")
    _axes.add_legend(axes, ncols=1 + (count > 4), handlelength=1.5, columnspacing=1)
    return axes


def draw_beta_density(dist: Dirichlet, ax: Axes | None, zoom: bool) -> Axes:
    """Draw the density of the first of two categories."""
    axes = _axes.prepare_axes(ax)
    dist = align_distribution(dist, _axes.register_labels(axes, dist.labels))
    name = _labels.get_category_names(dist.labels, 2)[0]
    color = PALETTE[len(axes.lines) % len(PALETTE)] if axes.lines else colors([name])[0]
    _draw_curves(axes, dist.alpha[:1], dist.alpha[1:], [name], [color], zoom)
    title = name if dist.labels is None else f"probability of {name}"
    axes.set_xlabel(_labels.format_label(title), family=get_font_families())
    return axes


def _draw_panels(ax: Axes, dist: Dirichlet, column_count: int) -> None:
    """Draw each category in its own panel, with a curve for each group."""
    dist = align_distribution(dist, _axes.register_labels(ax, dist.labels))
    a = np.atleast_2d(dist.alpha)
    b, groups = sum_other_entries(a), _labels.get_group_names(dist)
    names = _labels.get_category_names(dist.labels, a.shape[1])
    titles = [f"probability of {name}" for name in names]
    if not _axes.get_panels(ax):
        _axes.create_panels(ax, titles, column_count, size=9)
    panels = _axes.get_panels(ax)
    for k, (panel, color) in enumerate(zip(panels, colors(names), strict=True)):
        line_colors = colors(groups) or [color]
        _draw_curves(panel, a[:, k], b[:, k], groups or [names[k]], line_colors)
        panel.set(yticks=[], ylabel="" if k % column_count else "density")
        _normalize_peaks(panel)
        panel.spines["left"].set_visible(False)  # it would hide a peak at zero
        panel.xaxis.set_major_locator(_axes.SpacedLocator(8 // column_count - 1, 9))
    if groups:
        _axes.add_legend(ax, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=1)


def _normalize_peaks(ax: Any) -> None:
    """Scale every curve to a maximum of 1, if any is below 5% of the y axis."""
    top = ax.get_ylim()[1]
    peaks = [min(line.get_ydata().max(), top) for line in ax.lines]
    if min(peaks) > top / 20:
        return
    for fill in list(ax.collections):
        fill.remove()
    for line, peak in zip(ax.lines, peaks, strict=True):
        line.set_ydata(line.get_ydata() / peak)
    left, right = ax.get_xlim()
    margin = (right - left) / 50
    ax.set(ylim=(0, 1.08), xlim=(left - margin, right + margin))
    ax.set_ylabel("each to its own peak", size=8)


def _draw_curves(
    ax: Axes,
    a: Array,
    b: Array,
    names: list[str],
    line_colors: list[str],
    zoom: bool = True,
) -> None:
    """Draw the density of each Beta(a, b)."""
    low, high = (compute_beta_quantile(q, a, b) for q in (0.00005, 0.99995))
    left, right, top = 0.0, 1.0, 0.0
    if zoom and 0 < (span := high.max() - low.min()) < 0.3:
        left, right = max(low.min() - span / 10, 0), min(high.max() + span / 10, 1)
    if ax.lines:  # keep earlier curves in view
        left, right = min(left, ax.get_xlim()[0]), max(right, ax.get_xlim()[1])
        top = ax.get_ylim()[1]
    nodes = np.sin(np.linspace(0, np.pi / 2, 300)) ** 2
    for i, (name, color) in enumerate(zip(names, line_colors, strict=True)):
        shapes = np.array([a[i], b[i]])
        x = np.union1d(nodes, low[i] + (high[i] - low[i]) * nodes)
        x = np.unique(x.clip(1e-15, 1 - 1e-15))
        y = np.exp(LogDensity(shapes).evaluate(np.column_stack([x, 1 - x])))
        # The y limit ignores the last 1% of the axis at an unbounded end.
        margin = (right - left) / 100 * (shapes < 1)
        top = max(top, 1.08 * y[(x >= margin[0]) & (x <= 1 - margin[1])].max())
        y = y.clip(max=1e15)
        label = _labels.format_legend_label(name)
        (line,) = ax.plot(x, y, "-", color=color, label=label)
        is_equal = (a == a[i]) & np.isclose(b, b[i], 1e-12, 0)
        if is_equal.sum() > 1:  # interleave the dashes of coincident curves
            line.set_linestyle((3 * is_equal[:i].sum(), (3, 3 * is_equal.sum() - 3)))
        ax.fill_between(x, y, color=color, alpha=0.14 / is_equal.sum(), linewidth=0)
    ax.set(xlim=(left, right), ylim=(0, top or 1), ylabel="density")
    ax.ticklabel_format(axis="x", useOffset=False)
