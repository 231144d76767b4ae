"""Plots of Dirichlet distributions, in the style of the book.

Every plot takes ``ax`` and returns the axes that it drew on. A triangle or a
tetrahedron needs its own kind of axes, so it replaces the empty axes that it is
given: use the returned axes afterward.

The constants ``BLUE``, ``ORANGE``, ``GREEN``, ``RED``, ``PURPLE``, ``SKY``, ``GRAY``
and ``INK`` are the book's colors, and ``SHADES`` is its color map for densities.

Labels are drawn as typed. A dollar sign is a dollar sign, so write ``"θ₁"``, not TeX.
Long labels wrap, and a figure that a plot creates grows to fit them. A figure that you
create keeps its size, so many long labels need a large one.

Examples
--------
>>> import matplotlib.pyplot as plt
>>> from dirichlet_book import Dirichlet, plots
>>> figure, (left, right) = plt.subplots(1, 2)
>>> dist = Dirichlet({"sunny": 8, "cloudy": 5, "rainy": 3})
>>> left = plots.density(dist, left)
>>> right = plots.marginals(dist, right)
>>> title = left.set_title("After 13 days")
"""

from ._density import density, regions
from ._intervals import intervals
from ._marginals import marginals
from ._simplex import points, tetrahedron, triangle
from ._sliders import live, sliders
from ._style import (
    BLUE,
    GRAY,
    GREEN,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SHADES,
    SKY,
    colors,
    use_style,
)

__all__ = [
    "BLUE",
    "GRAY",
    "GREEN",
    "INK",
    "ORANGE",
    "PURPLE",
    "RED",
    "SHADES",
    "SKY",
    "colors",
    "density",
    "intervals",
    "live",
    "marginals",
    "points",
    "regions",
    "sliders",
    "tetrahedron",
    "triangle",
    "use_style",
]
