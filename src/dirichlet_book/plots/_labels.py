"""Conversion of category and group labels to text that Matplotlib draws literally."""

import textwrap
import unicodedata
from collections.abc import Hashable, Iterable

from ..dirichlet import Dirichlet
from ._arguments import Labels

COLUMN_WIDTH = 0.6  # of an average Latin letter, as a fraction of the font size
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def get_category_names(labels: Labels, count: int, symbol: str = "θ") -> list[str]:
    """Return the labels as strings, or θ₁, θ₂, ... if labels is None."""
    if labels is None:
        return [symbol + str(i + 1).translate(_SUBSCRIPTS) for i in range(count)]
    if len(labels := list(labels)) != count:
        raise ValueError(f"labels must name {count} categories, but is {labels}.")
    return [to_name(label) for label in labels]


def get_group_names(dist: Dirichlet) -> list[str]:
    """Return a batch's groups as strings, or an empty list for one distribution."""
    if dist.alpha.ndim == 1:
        return []
    groups = range(len(dist)) if dist.groups is None else dist.groups
    return [to_name(group) for group in groups]


def to_name(label: Hashable) -> str:
    if isinstance(label, tuple):
        return ", ".join(map(to_name, label))
    # macOS stores Hangul decomposed, and some fonts do not compose it.
    return unicodedata.normalize("NFC", str(label))


def measure_label(name: str) -> int:
    """Return the width of name in columns, of which a CJK character takes two."""
    return len(_pad_wide_characters(name))


def format_label(name: str, max_columns: float = 60) -> str:
    """Wrap name to max_columns, and escape it so that it is not parsed as TeX."""
    text = _pad_wide_characters(name)
    longest_word = max(map(len, text.split()), default=1)
    width = max(int(max_columns), min(longest_word, 16))  # keep ordinary words whole
    lines = [textwrap.fill(line, width) for line in text.splitlines()]
    return "\n".join(lines).replace("\0", "").rstrip().replace("$", r"\$")


def count_lines(texts: Iterable[str]) -> int:
    """Return the number of lines in the tallest of the formatted texts."""
    return 1 + max(text.count("\n") for text in texts)


def compute_wrap_height(texts: Iterable[str], font_size: float) -> float:
    """Return the height in points that wrapping adds to the tallest text."""
    return 1.4 * font_size * (count_lines(texts) - 1)  # CJK lines are the tallest


def format_legend_label(label: Hashable) -> str:
    """Format label for a legend, which omits text that starts with an underscore."""
    text = format_label(to_name(label), max_columns=36)
    return "\N{ZERO WIDTH SPACE}" + text if text.startswith("_") else text


def _pad_wide_characters(text: str) -> str:
    """Append NUL to each double-width character, so that len() counts columns."""
    return "".join(c + "\0" * (unicodedata.east_asian_width(c) in "WF") for c in text)
