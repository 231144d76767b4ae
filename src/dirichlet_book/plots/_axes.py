"""Creation of axes and panels, their stored state, and their legends and footnotes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Locator, MaxNLocator
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d import Axes3D
from mpltern.ternary import TernaryAxes

from .._numerics.arrays import Array
from ._labels import COLUMN_WIDTH, compute_wrap_height, format_label, measure_label
from ._style import get_font_families


@dataclass
class AxesState:
    """What later calls need to know about earlier plots on the same axes."""

    replacement: Axes | None = None  # the ternary or 3-D axes in the same subplot
    figure_size: Array | None = None  # initial, if a plot created the figure
    labels: tuple[Hashable, ...] | None = None  # in the order drawn
    corner_names: Sequence[str] = ()  # of a tetrahedron
    lower_limits: Array | None = None  # of a tetrahedron's view


class _FixedAspectAxes(Axes):
    """Axes that report their labels' full margins to constrained layout.

    Matplotlib counts only the overflow beyond the subplot's cell. It then shrinks
    the cell, the overflow grows, and the labels overlap those of the next row.
    """

    def get_tightbbox(self, *args: Any, **options: Any) -> Any:
        box = super().get_tightbbox(*args, **options)
        if box is None or not options.get("for_layout_only"):
            return box
        cell = self.get_position(original=True).transformed(self.figure.transSubfigure)
        return Bbox(box.get_points() + cell.get_points() - self.bbox.get_points())


class TriangleAxes(_FixedAspectAxes, TernaryAxes):
    """mpltern's axes, with full margins for their labels."""


class TetrahedronAxes(_FixedAspectAxes, Axes3D):
    """Matplotlib's 3-D axes, with full margins for their labels."""


class SpacedLocator(Locator):
    """Round ticks between 0 and 1, as many as fit without overlapping labels."""

    def __init__(self, bin_count: int, font_size: float, margin: float = 0) -> None:
        self.bin_count, self.font_size, self.margin = bin_count, font_size, margin

    def __call__(self) -> Any:
        ticks = self._select_ticks(self.bin_count)
        # One tick defines no scale, but a finer grid may have two that fit.
        return ticks if len(ticks) > 1 else max(ticks, self._select_ticks(10), key=len)

    def _select_ticks(self, bin_count: int) -> list[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        points_per_unit = get_size_in_points(axis.axes)[0] / (high - low)
        grid = MaxNLocator(bin_count, steps=[1, 2, 5]).tick_values(low, high)
        step = grid[1] - grid[0]
        label_width = 0.65 * self.font_size * (2 + abs(np.floor(np.log10(1.1 * step))))
        margin = self.margin * (high - low) - 1e-6 * step
        # The last label may extend 10 points into the gap before the next panel.
        end = high - max(margin, (label_width / 2 - 10) / points_per_unit)
        ticks = [tick for tick in grid if low + margin < tick < end]
        return ticks[:: int(np.ceil((label_width + 3) / (step * points_per_unit)))]


_AXES_CLASSES = {"rectilinear": Axes, "ternary": TriangleAxes, "3d": TetrahedronAxes}


def get_state(ax: Axes) -> AxesState:
    """Return the state stored on ax, which is copied and pickled with it."""
    return vars(ax).setdefault("_dirichlet_book_state", AxesState())


def prepare_axes(
    ax: Axes | None, projection: str = "rectilinear", figure_size: Any = None
) -> Any:  # Matplotlib's type stubs have neither ternary nor 3-D methods
    """Return axes of this projection: ax, its replacement, or a new figure's."""
    if ax is None:
        figure = plt.figure(figsize=figure_size, layout="constrained")
        ax = figure.add_subplot(axes_class=_AXES_CLASSES[projection])
        get_state(ax).figure_size = figure.get_size_inches()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    ax = get_state(ax).replacement or ax
    is_empty = ax.name == "rectilinear" and not (ax.has_data() or get_panels(ax))
    if is_empty:
        get_state(ax).labels = None  # ax.clear() leaves the state behind
    if ax.name == projection:
        return ax
    if not is_empty:
        raise ValueError(
            f"This plot needs {projection} axes, but ax already holds another "
            "kind of plot. Pass empty axes from plt.subplots, or omit ax."
        )
    if (spec := ax.get_subplotspec()) is None:
        raise ValueError(f"ax must be a subplot, or have projection={projection!r}.")
    replacement = ax.figure.add_subplot(spec, axes_class=_AXES_CLASSES[projection])
    replacement.set_title(ax.get_title())
    ax.remove()
    get_state(ax).replacement = replacement
    return replacement


def register_labels(ax: Axes, labels: tuple | None) -> tuple | None:
    """Return the category order of ax, which its first labeled plot sets."""
    state = get_state(ax)
    state.labels = state.labels or labels
    return state.labels


def get_panels(ax: Axes) -> list[Any]:
    return [child for child in ax.child_axes if child.get_gid() == "panel"]


def expand_figure(ax: Any, extra_points: Any, scale: float = 1) -> None:
    """Enlarge a figure that a plot created, to make space for long labels."""
    if (initial_size := get_state(ax).figure_size) is not None:
        size = scale * initial_size + np.divide(extra_points, 72)
        ax.figure.set_size_inches(np.maximum(size, ax.figure.get_size_inches()))


def create_panels(
    ax: Axes, titles: list[str], column_count: int, row_columns: int = 0, **font: Any
) -> list[Axes]:
    """Divide empty axes into a grid of child axes, with titles as their x labels.

    row_columns is the width of the row labels, which the layout takes from the panels.
    """
    if ax.has_data():
        raise ValueError("This plot has panels, so ax must be empty, but it has data.")
    ax.set_axis_off()
    shape = np.array([column_count, -(-len(titles) // column_count)])
    row_width = max(9 * COLUMN_WIDTH * row_columns - 120, 0)  # beyond the usual margin
    title_width = min((get_size_in_points(ax)[0] - row_width) / column_count - 20, 300)
    titles = [format_label(text, title_width / 10 / COLUMN_WIDTH) for text in titles]
    extra_height = compute_wrap_height(titles, 10)
    expand_figure(ax, (0, 1.3 * shape[1] * extra_height))
    # The gaps hold the tick labels and titles, and the last title is outside ax.
    available = np.maximum(get_size_in_points(ax) - [0, extra_height], 1)
    gap = np.minimum([32.4, 39.6 + extra_height] / available, [0.45, 0.7] / shape)
    width, height = size = (1 - gap * (shape - 1)) / shape
    for index, title in enumerate(titles):
        left, depth = (size + gap) * divmod(index, column_count)[::-1]
        panel = ax.inset_axes((left, 1 - height - depth, width, height), gid="panel")
        panel.set_xlabel(title, family=get_font_families(), **font)
    return get_panels(ax)


def get_size_in_points(ax: Any) -> Array:
    return ax.bbox.size * 72 / ax.figure.dpi


def add_legend(ax: Axes, **options: Any) -> None:
    """Add a legend for ax or its first panel, outside ax if a label is long."""
    handles, labels = (get_panels(ax) or [ax])[0].get_legend_handles_labels()
    if is_long := max(map(measure_label, labels), default=0) > 20:
        has_color_bar = ax.name == "ternary" and ax.child_axes
        anchor = (1.25 if has_color_bar else 1.01, 1)
        options |= {"loc": "upper left", "bbox_to_anchor": anchor, "ncols": 1}
    font = {"family": get_font_families(), "size": 9}
    legend = ax.legend(handles, labels, prop=font, frameon=False, **options)
    if is_long and (initial_size := get_state(ax).figure_size) is not None:
        width, height = np.divide(legend.get_window_extent().size, ax.figure.dpi / 72)
        expand_figure(ax, (width, 0), max(1, (height / 72 + 1.9) / initial_size[1]))


def add_footnote(ax: Axes, text: str, offset: float = 0) -> None:
    """Append text to the footnote of ax, or start one offset points below it."""
    for footnote in ax.texts:
        if footnote.get_gid() == "footnote":
            lines = dict.fromkeys([*footnote.get_text().splitlines(), text])
            footnote.set_text("\n".join(lines))
            return
    footnote = ax.annotate(
        text, (0.5, 0), (0, -offset), "axes fraction", "offset points", gid="footnote"
    )
    footnote.set(ha="center", va="top", size=8, color="#57606a")
    footnote.set_fontfamily(get_font_families())
