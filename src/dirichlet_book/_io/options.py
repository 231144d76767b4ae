"""Apply the options of pandas' `read_csv` that must act before the header is found."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from .records import SEPARATORS, iter_records

# These are applied here or by SourceFile, and so are not passed on to pandas.
APPLIED_OPTIONS = {
    *("comment", "converters", "delimiter", "engine", "names"),
    *("skipfooter", "skiprows", "usecols"),
}
_UNSUPPORTED_OPTIONS = {
    "header": "The header is detected. Use skiprows= or names= to override it.",
    "index_col": "Name the column of groups with by=.",
    "dtype": "Every cell is read as text.",
    "parse_dates": "Every cell is read as text. Use converters= to parse dates.",
    "chunksize": "To read a file in chunks, pass each chunk to count().",
}


def check_options(options: Mapping[str, Any]) -> None:
    for option in options.keys() & _UNSUPPORTED_OPTIONS:
        advice = _UNSUPPORTED_OPTIONS[option]
        raise TypeError(f"read_counts does not accept {option}=. {advice}")


def get_dialect(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `csv.reader`, other than the delimiter."""
    return {
        "quotechar": options.get("quotechar", '"'),
        "quoting": csv.QUOTE_NONE if options.get("quoting") == 3 else csv.QUOTE_MINIMAL,
        "escapechar": options.get("escapechar"),
        "skipinitialspace": options.get("skipinitialspace", True),
    }


def filter_lines(stream: TextIO, options: Mapping[str, Any]) -> tuple[TextIO, str]:
    """Return the lines that the options keep, and the separators to try on them."""
    separators = options.get("sep") or options.get("delimiter") or SEPARATORS
    skipped = options.get("skiprows") or 0
    if isinstance(skipped, int):
        for _ in range(skipped):
            stream.readline()
    else:
        is_skipped = skipped if callable(skipped) else set(skipped).__contains__
        records = enumerate(iter_records(stream, get_dialect(options)))
        stream = _join_lines("".join(r[1]) for i, r in records if not is_skipped(i))
    if footer_length := options.get("skipfooter"):
        stream = _join_lines(stream.readlines()[:-footer_length])
    if comment := options.get("comment"):
        lines = (line for line in stream if not line.lstrip().startswith(comment))
        stream = _replace_unquoted(lines, re.escape(comment) + ".*", "")
    if len(separators) > 1 and separators != SEPARATORS:  # a regular expression
        stream, separators = _replace_unquoted(stream, separators, "\x1f"), "\x1f"
    return stream, separators


def _replace_unquoted(lines: Iterable[str], pattern: str, replacement: str) -> TextIO:
    regex = re.compile(f'("[^"]*")|{pattern}')
    return _join_lines(
        regex.sub(lambda match: match[1] or replacement, line.strip("\r\n ")) + "\n"
        for line in lines
    )


def _join_lines(lines: Iterable[str]) -> TextIO:
    return io.StringIO("".join(lines), newline="")
