"""The density, and its highest-density regions."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.typing import ColorType
from mpltern.ternary import TernaryAxes

from .._numerics.arrays import Array
from ..dirichlet import Dirichlet
from ..simplex import grid
from . import _labels, _simplex
from ._arguments import align_distribution, check_distribution
from ._axes import add_legend, register_labels
from ._intervals import intervals
from ._marginals import draw_beta_density
from ._style import INK, PALETTE, RED, SHADES, colors

_BAND_COUNT = 14
_PIXEL_SIZE = 0.004  # approximate, as a fraction of the triangle's side


def density(
    dist: Dirichlet,
    ax: Axes | None = None,
    *,
    zoom: bool = True,
    colorbar: bool = True,
    ticks: bool = True,
) -> Axes:
    """Draw a Dirichlet distribution, in the way that suits its number of categories.

    Two categories give a curve, three a shaded triangle, four a cloud of draws in
    a tetrahedron, and more give `intervals`.

    In the triangle, darker means denser. If any α is below 1, the density is
    unbounded toward an edge: that edge is red, and the shading is logarithmic.

    Parameters
    ----------
    dist : Dirichlet
        One distribution.
    ax : Axes, optional
        Where to draw. A triangle or tetrahedron replaces empty ordinary axes.
    zoom : bool
        Whether to zoom in on a concentrated distribution. An inset then shows
        which part of the triangle is in view.
    colorbar, ticks : bool
        Whether the triangle gets a color bar, and scales along its sides.

    Examples
    --------
    >>> ax = density(Dirichlet({"Bush": 728, "Dukakis": 584, "Other": 138}))
    >>> low, high = ax.get_tlim()  # Bush's shares that are in view
    >>> print(f"{low:.2f} to {high:.2f}")
    0.46 to 0.57
    """
    dist = check_distribution(dist, max_groups=1)
    if len(dist.alpha) == 2:
        return draw_beta_density(dist, ax, zoom)
    if len(dist.alpha) > 4:
        return intervals(dist, ax)
    axes, dist, names = _prepare_view(dist, ax, zoom, ticks)
    if len(dist.alpha) == 4:
        _draw_samples(axes, dist, names)
    elif (dist.alpha == 1).all():
        axes.fill(*np.eye(3), color=SHADES(0.3), linewidth=0, zorder=1)
        _simplex.annotate_simplex(axes, "density 2 everywhere")
    else:
        _draw_bands(axes, dist, colorbar)
        _mark_unbounded_edges(axes, dist)
        if _mark_if_narrow(axes, dist, SHADES(1.0)):
            _simplex.annotate_simplex(axes, "mass too narrow to shade")
    return axes


def regions(
    dist: Dirichlet,
    ax: Axes | None = None,
    *,
    masses: float | Sequence[float] | None = None,
    color: ColorType | None = None,
    label: str | None = None,
    zoom: bool = False,
) -> TernaryAxes:
    """Outline the smallest regions of the triangle that hold given probabilities.

    Each outline is a contour of the density, and the side that holds the mass is
    tinted. Its level comes from 100,000 seeded draws, so the mass inside is right
    to within about half a percentage point.

    Parameters
    ----------
    dist : Dirichlet
        Three categories. A batch of at most 8 groups gets a color and an entry in the
        legend for each.
    ax : Axes, optional
        Empty axes to replace, or a triangle to draw on.
    masses : float or sequence of float
        The probability inside each outline: by default 0.5, 0.8 and 0.95, or for a
        batch only 0.95.
    color : color, optional
        The color of the outlines.
    label : str, optional
        An entry for the legend.
    zoom : bool
        Whether an empty triangle zooms in on a concentrated distribution. The view
        widens to include later plots.

    Returns
    -------
    Axes
        The triangle.

    Examples
    --------
    >>> from dirichlet_book.plots import BLUE, GRAY
    >>> prior = Dirichlet([4, 4, 4])
    >>> ax = regions(prior, masses=0.95, color=GRAY, label="prior")
    >>> post = prior.update([30, 12, 8])
    >>> ax = regions(post, ax, masses=0.95, color=BLUE, label="posterior")
    """
    dist = check_distribution(dist, max_groups=len(PALETTE))
    groups = _labels.get_group_names(dist)
    if masses is None:
        masses = 0.95 if groups else (0.5, 0.8, 0.95)
    if dist.alpha.shape[-1] != 3:
        raise ValueError(
            f"regions needs 3 categories, but dist has {dist.alpha.shape[-1]}. Merge "
            "some with dist.aggregate, or use plots.intervals."
        )
    descending = np.unique(np.asarray(masses, dtype=float))[::-1]
    if not descending.size or not ((descending > 0) & (descending < 1)).all():
        raise ValueError(f"masses must lie between 0 and 1, like 0.95; got {masses}.")
    if (dist.alpha == 1).all(axis=-1).any():
        raise ValueError(
            "Dir(1, 1, 1) is flat, so it has no region of highest density: any 95% "
            "of the triangle holds 95% of the mass. Use plots.density."
        )
    axes, dist, _ = _prepare_view(dist, ax, zoom, ticks=True)
    entries = [(dist, label, INK)]
    if groups:
        entries = list(zip(dist, groups, colors(groups), strict=True))
    for group, name, default_color in entries:
        line_color = default_color if color is None else color
        _draw_contours(axes, group, descending, line_color)
        if name is not None:
            text = _labels.format_legend_label(name)
            axes.plot([], [], [], color=line_color, label=text)
    if groups or label is not None:
        is_top_label_wide = _labels.measure_label(axes.get_tlabel()) > 11
        anchor = (0.68, 1 if is_top_label_wide else 1.04)
        add_legend(axes, loc="upper left", bbox_to_anchor=anchor, handlelength=1)
    return axes


def _prepare_view(
    dist: Dirichlet, ax: Axes | None, zoom: bool, ticks: bool
) -> tuple[Any, Dirichlet, list[str]]:
    """Return the simplex axes, then unlabeled dist and its names in corner order."""
    count = dist.alpha.shape[-1]
    axes = _simplex.prepare_simplex(ax, dist.labels, count, ticks)
    dist = align_distribution(dist, register_labels(axes, dist.labels))
    unlabeled = Dirichlet(dist.alpha)
    low = np.atleast_2d(unlabeled.interval(0.999)[0]).min(axis=0)
    _simplex.fit_view(axes, low, zoom)
    return axes, unlabeled, _labels.get_category_names(dist.labels, count)


def _draw_samples(ax: Any, dist: Dirichlet, names: list[str]) -> None:
    """Scatter draws in a tetrahedron. A zoomed one has no scales, so list the means."""
    _simplex.draw_points(ax, np.asarray(dist.sample(2000, rng=0)))
    if (low := _simplex.get_lower_limits(ax)).any():
        digits = 2 - int(np.log10(1 - low.sum()))
        pairs = zip(names, dist.mean(), strict=True)
        means = [f"{name} {mean:.{digits}g}" for name, mean in pairs]
        text = "means: {}, {},\n{}, {}".format(*means)
        if max(map(_labels.measure_label, means)) > 25:
            text = "\n".join(["means:", *means])
        _simplex.annotate_simplex(ax, _labels.format_label(text, max_columns=100))


def _draw_contours(ax: Any, dist: Dirichlet, masses: Array, color: ColorType) -> None:
    """Outline and tint the highest-density region of each mass."""
    x, y, log_density = mesh = _compute_mesh(ax, dist, np.zeros(3))
    sample_log_density = dist.logpdf_from_log(dist.sample_log(100_000, rng=0))
    levels = np.quantile(sample_log_density, 1 - masses)
    widths = np.linspace(1.4, 0.7, len(levels))[::-1]
    for level, width in zip(levels, widths, strict=True):
        if log_density.min() < level < log_density.max():
            Axes.contourf(ax, *mesh, [level, np.inf], colors=[color], alpha=0.06)
            contour = Axes.contour(ax, x, y, log_density, [level], colors=[color])
            contour.set(linewidth=width, linestyle="solid", zorder=3.5)
    _mark_if_narrow(ax, dist, color)


def _compute_mesh(ax: Any, dist: Dirichlet, low: Array) -> tuple[Array, Array, Array]:
    """Return x, y and the log density on a mesh over the part above low.

    The mesh follows u = θ₁ and v = θ₂ / (θ₂ + θ₃). These are independent Beta
    variables, so each can be refined where its mass is, and no peak or ridge falls
    between nodes.
    """
    a, b, c = dist.alpha
    u = _compute_nodes(a, b + c, low[0], 1 - low[1] - low[2])[:, np.newaxis]
    v = _compute_nodes(b, c, low[1] / (1 - low[0]), 1 - low[2] / (1 - low[0]))
    theta = np.stack(np.broadcast_arrays(u, (1 - u) * v, (1 - u) * (1 - v)), axis=-1)
    x, y = np.moveaxis(theta @ ax.transProjection.transform(np.eye(3)), -1, 0)
    return x, y, np.asarray(dist.logpdf(theta))


def _compute_nodes(a: float, b: float, start: float, stop: float) -> Array:
    """Return nodes in (start, stop), denser at its ends and under Beta(a, b)'s mass."""
    spacing = np.sin(np.linspace(0.002, np.pi / 2 - 0.002, 110)) ** 2
    first, last = np.array(Dirichlet([a, b]).interval(1 - 1e-6))[:, 0].clip(start, stop)
    nodes = [start + (stop - start) * spacing, first + (last - first) * spacing]
    return np.unique(np.clip(nodes, 1e-15, 1 - 1e-15))


def _draw_bands(ax: Any, dist: Dirichlet, colorbar: bool) -> None:
    """Fill the triangle with bands of density, and add a color bar if requested."""
    low = _simplex.get_lower_limits(ax)
    if is_unbounded := (dist.alpha < 1).any():
        # The color scale spans the densities at least one pixel from the edges.
        pixels = _PIXEL_SIZE + (1 - 3 * _PIXEL_SIZE) * grid(3, 124)
        densities = dist.pdf(low + (1 - low.sum()) * pixels)
        maximum = max(densities.max(), 1e-12)
        minimum = max(densities.min(), maximum / 1e4)
        norm: Normalize = LogNorm(minimum, max(maximum, 10 * minimum))
    else:
        norm = Normalize(0, dist.pdf(dist.mode()).item())
    # Contours of the logarithm are accurate even where the density is steep.
    edges = np.asarray(norm.inverse(np.linspace(0, 1, _BAND_COUNT + 1)))
    levels = [-np.inf, *np.log(edges[1:-1]), np.inf]
    shades = SHADES(np.linspace(0, 1, _BAND_COUNT))
    Axes.contourf(ax, *_compute_mesh(ax, dist, low), levels, colors=shades, zorder=1)
    if not colorbar:
        return
    ticks = LogLocator(numticks=6) if is_unbounded else MaxNLocator(4, steps=[1, 2, 5])
    bar = ax.figure.colorbar(
        ScalarMappable(norm, SHADES.resampled(_BAND_COUNT)),
        cax=ax.inset_axes((0.97, 0.5, 0.035, 0.48)),
        extend="max" if is_unbounded else "neither",
        extendfrac=0.1,
        ticks=ticks,
        format=_format_density,
    )
    bar.minorticks_off()
    bar.outline.set(linewidth=0.4, edgecolor="#afb8c1")
    bar.ax.tick_params(labelsize=7.5, length=2, pad=1.5)
    bar.set_label("density", size=8, labelpad=2)


def _format_density(value: float, position: int | None) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.4g}")


def _mark_unbounded_edges(ax: Any, dist: Dirichlet) -> None:
    """Draw in red each visible edge toward which the density is unbounded."""
    low = _simplex.get_lower_limits(ax)
    edges = np.flatnonzero((dist.alpha < 1) & (low < _PIXEL_SIZE * (1 - low.sum())))
    for index in edges:
        ends = np.delete(_simplex.compute_vertices(low), index, axis=0)
        (line,) = ax.plot(*ends.T, color=RED, linewidth=1.2, gid="unbounded")
        line.set(solid_capstyle="round", clip_on=False)
    if len(edges):
        _simplex.annotate_simplex(ax, "unbounded at red edge" + "s" * (len(edges) > 1))


def _mark_if_narrow(ax: Any, dist: Dirichlet, color: ColorType) -> bool:
    """Mark mass under two pixels wide with a segment, and return whether it was."""
    low, high = dist.interval(0.95)
    view = _simplex.get_lower_limits(ax)
    if (high - low).min() > 2 * _PIXEL_SIZE * (1 - view.sum()):
        return False
    widest = np.argmax(high - low)
    others = np.where(np.arange(3) == widest, 0, dist.alpha)
    share = np.array([[low[widest]], [high[widest]]])
    ends = share * np.eye(3)[widest] + (1 - share) * others / others.sum()
    (line,) = ax.plot(*ends.T, "o-", color=color, linewidth=3.5, gid="narrow")
    line.set(markersize=3.5, markeredgewidth=0, clip_on=bool((ends < view).any()))
    return True
