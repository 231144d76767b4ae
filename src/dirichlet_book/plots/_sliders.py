"""Plots that redraw when a widget changes, for notebooks."""

import html
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..dirichlet import Dirichlet
from ._arguments import check_distribution
from ._density import density
from ._labels import get_category_names

if TYPE_CHECKING:
    from ipywidgets import ValueWidget, VBox

_MAX_SLIDERS = 12


def sliders(dist: Dirichlet) -> "VBox":
    """Return a slider for each α, above a density plot that they update.

    Make this call the last line of a notebook cell. It needs ipywidgets and a
    running kernel. The sliders are logarithmic; click a number to type a value.

    Parameters
    ----------
    dist : Dirichlet
        Where the sliders start: one distribution, with at most 12 categories.

    Returns
    -------
    ipywidgets.VBox
        The sliders, and then the image.

    Examples
    --------
    >>> panel = sliders(Dirichlet({"sunny": 8, "cloudy": 5, "rainy": 3}))
    >>> panel.children[0].value = 20  # as if dragging the first slider
    """
    dist = check_distribution(dist, max_groups=1)
    count = len(dist.alpha)
    if count > _MAX_SLIDERS:
        raise ValueError(
            f"sliders takes at most {_MAX_SLIDERS} categories, but dist has {count}. "
            "Merge some with dist.aggregate."
        )
    ipywidgets = _import_ipywidgets()
    # Version 8 would round the starting values to a step. Version 7, which Colab has,
    # needs a step, and reads every description as HTML.
    version_options: dict[str, Any] = {"step": None, "description_allow_html": True}
    if ipywidgets.__version__.startswith("7."):
        version_options = {"step": 0.01}
    names = get_category_names(None, count, "α") if dist.labels is None else dist.labels
    controls = [
        ipywidgets.FloatLogSlider(
            value=value,
            min=min(-1, np.floor(np.log10(dist.alpha.min()))),
            max=max(2, np.ceil(np.log10(dist.alpha.max())) + 1),
            description=_escape_html(str(name)),
            style={"description_width": "130px"},
            layout={"width": "480px"},
            **version_options,
        )
        for name, value in zip(names, dist.alpha, strict=True)
    ]

    def draw_density(ax: Axes, **alpha: float) -> None:
        density(Dirichlet(list(alpha.values()), dist.labels), ax)

    return live(draw_density, **{str(i): slider for i, slider in enumerate(controls)})


def live(draw: Callable[..., object], /, **controls: "ValueWidget") -> "VBox":
    """Return controls, above a plot of your own that they update.

    It needs ipywidgets and a running kernel, as `sliders` does.

    Parameters
    ----------
    draw : callable
        Called with empty axes, and then each control's value under its name.
    **controls
        Widgets, such as sliders and dropdowns.

    Examples
    --------
    >>> from ipywidgets import IntSlider
    >>> def draw(ax, a):
    ...     density(Dirichlet([a, a, a]), ax)
    >>> panel = live(draw, a=IntSlider(2, min=1, max=20))
    """
    ipywidgets = _import_ipywidgets()
    for name, control in controls.items():
        if not isinstance(control, ipywidgets.ValueWidget):
            raise TypeError(f"{name} must be a widget, such as ipywidgets.IntSlider.")
        control.description = control.description or name
    # With the Output widget of `interact`, `jupyter execute` sometimes hangs.
    image = ipywidgets.Image(format="png", width=480)

    def redraw_image(change: object = None) -> None:
        # Not a pyplot figure: the notebook would show it a second time.
        figure = Figure(figsize=(4.8, 4), layout="constrained")
        draw(figure.add_subplot(), **{name: c.value for name, c in controls.items()})
        png = BytesIO()
        figure.savefig(png, format="png", dpi=200)
        image.value = png.getvalue()

    for control in controls.values():
        control.observe(redraw_image, "value")
    redraw_image()
    return ipywidgets.VBox([*controls.values(), image])


def _import_ipywidgets() -> Any:
    try:
        import ipywidgets
    except ImportError as error:
        raise ImportError(
            "Sliders need ipywidgets. Run `%pip install ipywidgets` in a cell, then "
            "restart Jupyter."
        ) from error
    return ipywidgets


def _escape_html(text: str) -> str:
    """Escape text, and isolate each character that would start a MathJax formula."""
    spans = {ord(char): f"<span>&#{ord(char)};</span>" for char in "$\\"}
    return html.escape(text).translate(spans)
