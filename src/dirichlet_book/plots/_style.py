"""Colors, fonts and Matplotlib settings."""

from collections.abc import Hashable, Iterable
from functools import cache
from itertools import cycle

import matplotlib as mpl
from matplotlib import font_manager, rcsetup
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba_array

# Okabe and Ito's palette, which color-blind readers can distinguish.
BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GRAY = "#858b93"
INK = "#24292f"
GRID_COLOR = "#e4e7ea"

PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GRAY, INK)
SHADES = LinearSegmentedColormap.from_list(
    "density", ["#fbfdfe", "#cfe8ee", "#8cc8dc", "#4a9bc9", "#2a69ac", "#27408b"]
)

_CATEGORY_COLORS = {
    **{"sunny": ORANGE, "cloudy": GRAY, "rainy": BLUE, "snowy": SKY},
    **{"bush": RED, "dukakis": BLUE, "other": GRAY},
    **{"win": GREEN, "draw": GRAY, "loss": RED},
    **{"hamilton": RED, "madison": BLUE, "jay": GREEN},
}

# Linux, macOS and Windows fonts with Hangul; then those with only Han and kana.
_CJK_FONTS = (
    *("Noto Sans CJK KR", "Noto Sans CJK JP", "Noto Sans KR", "NanumGothic"),
    *("Apple SD Gothic Neo", "AppleGothic", "Malgun Gothic"),
    *("Hiragino Sans", "Microsoft YaHei", "Yu Gothic"),
)


def use_style() -> None:
    """Give all later Matplotlib figures the look of the book.

    In a notebook, figures are also drawn at twice the screen's resolution.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> with mpl.rc_context():
    ...     use_style()
    ...     mpl.rcParams["axes.spines.top"]
    False
    """
    if "inline" in mpl.get_backend():
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("retina")
    mpl.rc("figure", figsize=(6, 3.4), dpi=100, facecolor="white", titlesize=11)
    mpl.rc("figure.constrained_layout", use=True, wspace=0.07, hspace=0.04)
    mpl.rc("font", family=get_font_families(), size=10)
    mpl.rc("text", color=INK)
    mpl.rc("axes", prop_cycle=rcsetup.cycler(color=PALETTE), axisbelow=True)
    mpl.rc("axes", edgecolor=GRAY, labelcolor=INK, titlesize=10, titlepad=8)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("grid", color=GRID_COLOR)
    mpl.rc("lines", linewidth=1.8, markersize=5)
    mpl.rc("legend", frameon=False, fontsize=9, handlelength=2)
    for axis in ("xtick", "ytick"):
        mpl.rc(axis, color=GRAY, labelcolor=INK, labelsize=9)


def colors(labels: Iterable[Hashable]) -> list[str]:
    """Return one color for each category.

    The categories of the book's data sets always get the same color. Any others
    take the palette's remaining colors in order, and repeat only after eight.

    Parameters
    ----------
    labels : iterable
        The categories.

    Examples
    --------
    >>> colors(["rainy", "sunny", "foggy"]) == [BLUE, ORANGE, GREEN]
    True
    """
    if isinstance(labels, str):
        raise TypeError(f"labels must be a list of categories, such as [{labels!r}].")
    assigned: list[str | None] = []
    for label in labels:
        color = _CATEGORY_COLORS.get(str(label).casefold())
        assigned.append(None if color and color in assigned else color)
    unused = cycle([color for color in PALETTE if color not in assigned])
    return [color or next(unused) for color in assigned]


def get_text_colors(labels: Iterable[Hashable]) -> list[str]:
    """Return the categories' colors, darkened enough to read as small text."""
    return [to_hex(rgb) for rgb in 0.7 * to_rgba_array(colors(labels))[:, :3]]


def get_font_families() -> list[str]:
    """Return the current font families, then installed CJK fallbacks."""
    return list(dict.fromkeys([*mpl.rcParams["font.family"], *_find_cjk_fonts()]))


@cache
def _find_cjk_fonts() -> list[str]:
    # Matplotlib logs a warning for every family that it is given and can't find.
    installed = set(font_manager.get_font_names())
    return [name for name in _CJK_FONTS if name in installed][:2]
