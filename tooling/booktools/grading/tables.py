"""Read CSV files that spreadsheets saved, and write ones that they open safely."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from booktools.grading import CourseError

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")
NEEDS_ESCAPE = r"\s*[-=+@]|\d\d?/\d\d?$"  # would parse as a formula or a date


def read_table(
    path: Path, is_header: Callable[[list[str]], bool]
) -> tuple[list[str], dict[int, list[str]]]:
    """The header and the rows below it, by row number; empty if there is no header."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(
            f"{path} is not in UTF-8. Open it in your spreadsheet, and save it as "
            "“CSV UTF-8”."
        ) from None
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        try:
            lines = [[cell.strip() for cell in line] for line in reader]
        except csv.Error:
            continue
        width = max(map(len, lines), default=0)
        lines = [line + [""] * (width - len(line)) for line in lines]
        for header_index, header in enumerate(lines):
            if is_header(header):
                numbered_lines = enumerate(lines[header_index + 1 :], header_index + 2)
                return header, {
                    index: line for index, line in numbered_lines if any(line)
                }
    return [], {}


def format_csv(lines: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_cell, line) for line in lines)
    return text.getvalue()


def _escape_cell(text: str) -> str:
    needs_escape = re.match(NEEDS_ESCAPE, text) and text != "-"
    return f"'{text}" if needs_escape and not NUMBER.fullmatch(text) else text


def unescape_cell(cell: str) -> str:
    return re.sub(f"^'(?={NEEDS_ESCAPE})", "", cell)


def format_number(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def parse_number(text: str, column: str) -> float | None:
    text = text.removeprefix("'").replace("−", "-")
    if not text:
        return None
    if not NUMBER.fullmatch(text):
        raise ValueError(
            f"{column} is {text!r}, which is not a number such as 2 or 1.5"
        )
    return float(text.replace(",", "."))
