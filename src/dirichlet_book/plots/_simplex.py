"""The triangle and the tetrahedron: their frames, their zoom, and points in them."""

import re
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import Affine2D, offset_copy
from mpl_toolkits.mplot3d import Axes3D, proj3d
from mpltern.ternary import TernaryAxes

from .._numerics.arrays import Array
from ..simplex import to_cartesian
from . import _axes, _labels
from ._arguments import Data, Labels, align_columns, convert_labels, read_points
from ._style import BLUE, GRAY, INK, RED, get_font_families, get_text_colors

_CORNERS = np.array([[0.5, 1], [0, 0], [1, 0]])  # in axes coordinates
_TICK_FONT_SIZE = 7.5
_MAX_ZOOMED_SIDE = 0.3  # as a fraction of the simplex's side
_MIN_ZOOMED_SIDE = 1e-6  # below this, the tick labels are too long for the axes


def triangle(
    labels: Labels = None, ax: Axes | None = None, *, ticks: bool = True
) -> TernaryAxes:
    """Draw an empty triangle: the simplex of three categories.

    The first category is at the top, the second at the bottom left and the third
    at the bottom right. Each has a scale in its own color, which rises toward its
    corner.

    Parameters
    ----------
    labels : sequence of 3, optional
        The names of the corners; θ₁, θ₂ and θ₃ by default.
    ax : Axes, optional
        Empty axes to replace, or a triangle to label.
    ticks : bool
        Whether to draw the scales and their grid.

    Returns
    -------
    mpltern.ternary.TernaryAxes
        Its ``plot``, ``scatter``, ``fill`` and ``text`` take three coordinates.

    Examples
    --------
    >>> ax = triangle(["sunny", "cloudy", "rainy"])
    >>> dot = ax.scatter(0.5, 0.3, 0.2)
    >>> ax.get_tlabel()
    'sunny'
    """
    axes = _axes.prepare_axes(ax, "ternary", (4.4, 3.7))
    if not get_lower_limits(axes).any():
        axes.set_ternary_min(0, 0, 0)  # ax.clear() resets only part of a zoom
    _axes.get_state(axes).labels = labels = convert_labels(labels)
    names = _labels.get_category_names(labels, 3)
    # The bottom labels share a line. Long ones get a smaller font, and then wrap.
    side = min(_axes.get_size_in_points(axes) * [1, 1.15])
    bottom_width = _labels.COLUMN_WIDTH * _labels.measure_label(" ".join(names[1:]))
    font_size, is_wrapped = np.clip(side / bottom_width, 8, 10), side < 8 * bottom_width
    max_columns = (0.55 if is_wrapped else 1) * side / _labels.COLUMN_WIDTH / font_size
    depth = 15 if ticks else 4  # the bottom labels go under the bottom scale
    anchors = [
        (0, 4, "center", "bottom"),
        (-3, -depth, "center" if is_wrapped else "left", "top"),
        (3, -depth, "center" if is_wrapped else "right", "top"),
    ]
    for index, color in enumerate(get_text_colors(names)):
        axis = (axes.taxis, axes.laxis, axes.raxis)[index]
        dx, dy, ha, va = anchors[index]
        text = _labels.format_label(names[index], max_columns)
        axis.set_label_text(text, family=get_font_families())
        axis.label.set(color=color, size=font_size, ha=ha, va=va)
        transform = offset_copy(axes.transAxes, axes.figure, dx, dy, units="points")
        axis.set_label_coords(*_CORNERS[index], transform=transform)
        axis.set_major_formatter(ScalarFormatter(useOffset=False))
        axis.get_major_formatter().set_scientific(False)
        axis.set_major_locator(_axes.SpacedLocator(5, _TICK_FONT_SIZE, margin=0.08))
        axis.set_tick_params(colors=color, length=4, pad=2)
        axis.set_tick_params(labelsize=_TICK_FONT_SIZE, labelrotation="horizontal")
        axis.grid(True, color=color, alpha=0.2, linewidth=0.5)
        axis.set_zorder(1.5)  # over shading, under lines and points
        if not ticks:
            axis.set_ticks([])
    axes.spines[:].set(color=GRAY, linewidth=0.8, zorder=1.6)
    return axes


def tetrahedron(labels: Labels = None, ax: Axes | None = None) -> Axes3D:
    """Draw an empty regular tetrahedron: the simplex of four categories.

    Parameters
    ----------
    labels : sequence of 4, optional
        The names of the corners; θ₁ to θ₄ by default.
    ax : Axes, optional
        Empty axes to replace, or 3-D axes to draw on.

    Returns
    -------
    mpl_toolkits.mplot3d.Axes3D
        Its coordinates are those of ``simplex.to_cartesian``.

    Examples
    --------
    >>> ax = tetrahedron(["sunny", "cloudy", "rainy", "snowy"])
    >>> center = ax.scatter(*to_cartesian([0.25, 0.25, 0.25, 0.25]))
    """
    axes = _axes.prepare_axes(ax, "3d", (4.2, 3.7))
    if _filter_by_gid(axes.texts):
        return axes
    state = _axes.get_state(axes)
    state.labels = convert_labels(labels)
    state.corner_names = names = _labels.get_category_names(state.labels, 4)
    axes.set_axis_off()
    axes.set_proj_type("ortho")
    axes.view_init(elev=17, azim=-141)  # every corner is on the outline
    axes.computed_zorder = False
    for pair in combinations(range(4), 2):
        (edge,) = axes.plot([], [], [], color=GRAY, linewidth=1, zorder=4, gid="frame")
        if pair == (0, 2):  # the hidden edge
            edge.set(linewidth=0.8, linestyle=(0, (4, 3)), zorder=1)
    # Labels extend away from the edges, and leave the space above for a title.
    anchors = [
        ((min(3 * len(names[0]), 14), -11), "right", "top"),
        ((0, -4), "center", "top"),
        ((-min(3 * len(names[2]), 14), -11), "left", "top"),
        ((10, 1), "left", "center"),
    ]
    if is_long := max(map(_labels.measure_label, names)) > 16:
        anchors[0] = ((-5, 0), "right", "center")
        anchors[2] = ((5, 0), "left", "center")
        anchors[3] = ((20, -3), "left", "center")
        _axes.expand_figure(axes, (170, 70))
    for index, color in enumerate(get_text_colors(names)):
        offset, ha, va = anchors[index]
        # Constrained layout reserves space for an annotation, but not for 3-D text.
        transform = partial(_get_vertex_transform, axes, index)
        text = axes.annotate("", (0, 0), offset, transform, "offset points")
        text.set(color=color, family=get_font_families(), ha=ha, va=va, gid="frame")
        text.set_size(8 if is_long else text.get_size())
    _set_tetrahedron_view(axes, np.zeros(4))
    return axes


def points(
    x: Data,
    ax: Axes | None = None,
    *,
    labels: Labels = None,
    ticks: bool = True,
    **scatter_options: Any,
) -> TernaryAxes | Axes3D:
    """Draw probability vectors as dots in a triangle or a tetrahedron.

    The more dots there are, the smaller and fainter each one is.

    Parameters
    ----------
    x : array_like, shape (..., 3) or (..., 4)
        One point or many, in shares or percentages, which may be rounded. The columns
        of a DataFrame, or the keys of a Series or mapping, are matched to the corners
        by name.
    ax : Axes, optional
        Empty axes to replace, or a triangle or tetrahedron to draw on.
    labels : sequence, optional
        The categories, if `x` doesn't name them.
    ticks : bool
        Whether a new triangle gets scales.
    **scatter_options
        Passed to Matplotlib's ``scatter``: ``color``, ``s``, ``label`` and so on.

    Returns
    -------
    Axes
        The triangle or tetrahedron.

    Examples
    --------
    >>> from dirichlet_book import Dirichlet
    >>> ax = points(Dirichlet([2, 3, 5]).sample(500, rng=0))
    >>> ax = points([0.2, 0.3, 0.5], ax, color="black", label="mean")
    """
    table = read_points(x, labels)
    axes = prepare_simplex(ax, table.labels, table.values.shape[-1], ticks)
    shares = align_columns(table, _axes.register_labels(axes, table.labels)).values
    fit_view(axes, shares.min(axis=0, initial=1), zoom=False)
    draw_points(axes, shares, **scatter_options)
    return axes


def draw_points(ax: Any, shares: Array, **options: Any) -> None:
    """Scatter probability vectors, with a size and opacity that suit their number."""
    count = max(len(shares), 1)
    defaults = {
        "s": np.clip(130 / count**0.45, 2.5, 36),
        "alpha": np.clip(3.2 / count**0.27, 0.15, 1),
        "clip_on": ax.name == "ternary" and ax.get_tlim() != (0, 1),
        "zorder": 3,
    }
    options = normalize_kwargs(options, PathCollection)
    if not options.keys() & {"c", "color", "facecolor"}:
        defaults["color"] = BLUE
    if "edgecolor" not in options and options.get("marker", "o") == "o":
        defaults["linewidth"] = 0
    if "label" in options:
        options["label"] = _labels.format_legend_label(options["label"])
    if ax.name == "3d":
        defaults["depthshade"] = False
    coordinates = to_cartesian(shares) if ax.name == "3d" else shares
    ax.scatter(*coordinates.T, **defaults | options).set_in_layout(False)


def prepare_simplex(ax: Any, labels: Labels, category_count: int, ticks: bool) -> Any:
    """Return the triangle or tetrahedron that ax holds, or draw a new one."""
    if category_count == 4:
        return tetrahedron(labels, ax)
    if ax is not None and (ax := _axes.prepare_axes(ax, "ternary")).get_tlabel():
        return ax
    return triangle(labels, ax, ticks=ticks)


def get_lower_limits(ax: Any) -> Array:
    """Return the smallest probability of each category that is in view."""
    if ax.name == "3d":
        return np.asarray(_axes.get_state(ax).lower_limits)
    return np.array([ax.get_tlim()[0], ax.get_llim()[0], ax.get_rlim()[0]])


def compute_vertices(low: Array) -> Array:
    """Return the vertices of the part of the simplex above these lower limits."""
    return low + (1 - low.sum()) * np.eye(len(low))


def fit_view(ax: Any, low: Array, zoom: bool) -> None:
    """Bring into view all points above the lower limits low.

    An empty simplex zooms in if zoom is true. A view that this function zoomed
    widens as needed, and one that the caller set is left unchanged.
    """
    view = get_lower_limits(ax)
    inset = _filter_by_gid([*ax.patches, *ax.lines], "inset")
    if ax.name == "3d":
        is_empty = not ax.collections and _filter_by_gid(ax.lines) == [*ax.lines]
    else:
        is_empty = not ax.has_data() and not view.any()
    if not (zoom and is_empty):
        if not (inset or ax.name == "3d") or (low >= view - 1e-12).all():
            return
        low = np.minimum(low, view)
        low = (low - 0.02 * (1 - low.sum())).clip(0)
    if 1 - low.sum() > _MAX_ZOOMED_SIDE:
        low = np.zeros_like(low)
    elif 1 - low.sum() < _MIN_ZOOMED_SIDE:
        low = low * (1 - _MIN_ZOOMED_SIDE) / low.sum()
    if (low == view).all():
        return
    for artist in inset:  # remove() fails on an artist of a deep-copied figure
        artist.set(visible=False, gid=None)
    for text in _filter_by_gid(ax.texts, "footnote"):
        text.set_text(re.sub(r"(?m)^zoomed .*×$\n?", "", text.get_text()))
    (_set_tetrahedron_view if ax.name == "3d" else _set_triangle_view)(ax, low)
    if low.any():
        magnification = float(f"{1 / (1 - low.sum()):.2g}")
        annotate_simplex(ax, f"zoomed {magnification:,.0f}×")


def annotate_simplex(ax: Any, text: str) -> None:
    """Add a footnote below the corner labels."""
    if ax.name == "3d":
        offset, labels = 20, [_filter_by_gid(ax.texts)[1].get_text()]
    else:
        offset = 30 if isinstance(ax.raxis.major.locator, _axes.SpacedLocator) else 19
        labels = [ax.get_llabel(), ax.get_rlabel()]
    _axes.add_footnote(ax, text, offset + _labels.compute_wrap_height(labels, 8))


def _filter_by_gid(artists: Any, gid: str = "frame") -> list[Any]:
    return [artist for artist in artists if artist.get_gid() == gid]


def _set_triangle_view(ax: Any, low: Array) -> None:
    """Show the part above the lower limits low, and locate it in an inset."""
    ax.set_ternary_min(*low)
    if not low.any():
        return
    outline = 0.2 * _CORNERS + [0, 0.8]
    viewport = compute_vertices(low) @ outline
    style = {"transform": ax.transAxes, "clip_on": False, "gid": "inset"}
    ax.add_artist(Polygon(outline, fc="none", ec=INK, linewidth=0.6, **style))
    ax.add_artist(Polygon(viewport, color=RED, linewidth=0, **style))
    x, y = viewport.mean(axis=0)  # a marker keeps a tiny viewport visible
    ax.add_artist(Line2D([x], [y], color=RED, marker="^", markersize=2, **style))


def _set_tetrahedron_view(ax: Any, low: Array) -> None:
    """Move the frame and the axis limits to the part above the lower limits low."""
    state = _axes.get_state(ax)
    state.lower_limits = low
    side, vertices = 1 - low.sum(), to_cartesian(compute_vertices(low))
    center = vertices.mean(axis=0) + side * np.array([0.035, -0.045, 0.14])
    xlim, ylim, zlim = center[:, np.newaxis] + side * np.array([-0.5, 0.5])
    ax.set(xlim=xlim, ylim=ylim, zlim=zlim)
    ax.set_box_aspect((1, 1, 1), zoom=1.55)
    edges, texts = _filter_by_gid(ax.lines), _filter_by_gid(ax.texts)
    for edge, ends in zip(edges, combinations(vertices, 2), strict=False):
        edge.set_data_3d(*np.transpose(ends))
    prefix = "more " if low.any() else ""
    for index, name in enumerate(state.corner_names):
        max_columns = 40 if index % 2 else 24  # the side labels have less space
        texts[index].set_text(_labels.format_label(prefix + name, max_columns))


def _get_vertex_transform(ax: Any, index: int, renderer: object) -> Affine2D:
    """Return a transform whose origin is a vertex's current display position."""
    vertex = to_cartesian(compute_vertices(get_lower_limits(ax)))[index]
    x, y, _ = proj3d.proj_transform(*vertex, ax.get_proj())
    return Affine2D().translate(*ax.transData.transform((x, y)))
