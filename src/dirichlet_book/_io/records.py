"""Find the header of CSV text, and check the rows below it (input rule 9)."""

import bisect
import csv
import io
import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

import numpy as np

from .._labels.normalization import normalize_label, strip_label
from .._table import format_value
from .workbook import MERGED_SUFFIX

SEPARATORS = ",;\t|"
MAX_HEADER_LINE = 20
BLOCK_SIZE = 2**17  # characters
MAX_NOTE_ROWS = 20
_SURVEY_MONKEY_IDS = {"respondent id", "respondent_id"}
_QUALTRICS_TITLES = {"ResponseID", "Response ID", "Start Date"}


class Header(NamedTuple):
    cells: list[str]
    dialect: dict[str, Any]  # for csv.reader
    line_count: int  # of all the lines above the data


def iter_records(
    lines: Iterable[str], dialect: dict[str, Any]
) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the stripped cells of each CSV record, and the lines that it spans."""
    lines, copies = itertools.tee(lines)
    reader, line_count = csv.reader(lines, **dialect), 0
    for cells in reader:
        source = list(itertools.islice(copies, reader.line_num - line_count))
        line_count = reader.line_num
        yield [cell.strip() for cell in cells], source


def name_columns(cells: list[str]) -> list[Hashable]:
    """Name a header's blank cells as pandas does."""
    return [
        strip_label(cell) or f"Unnamed: {index}" for index, cell in enumerate(cells)
    ]


def find_header(
    lines: list[str],
    separators: Iterable[str],
    dialect: dict[str, Any],
    required: Iterable[Any],
    alternatives: Iterable[Any],
) -> Header | None:
    """Find the first record with all of `required` and one of any `alternatives`."""
    required = set(map(normalize_label, required))
    alternatives = set(map(normalize_label, alternatives))
    matches = []
    for separator in separators:
        candidate, line_count = dialect | {"delimiter": separator}, 0
        records = iter_records(lines, candidate)
        for cells, source in itertools.islice(records, MAX_HEADER_LINE):
            line_count += len(source)
            names = set(map(normalize_label, name_columns(cells)))
            if names >= required and (names & alternatives or not alternatives):
                matches.append(
                    (sum(map(bool, cells)) < 2, line_count, Header(cells, candidate, 0))
                )
    if not matches:
        return None
    # A one-cell match is a title if a wider one follows it.
    _, line_count, header = min(matches, key=lambda match: match[:2])
    line_count += _count_extra_header_lines(header, lines[line_count:])
    return header._replace(line_count=line_count)


def _count_extra_header_lines(header: Header, lines: list[str]) -> int:
    """Count the lines of a survey tool's extra header rows, or of merged headers."""
    line_count = 0
    is_survey_monkey = normalize_label(header.cells[0]) in _SURVEY_MONKEY_IDS
    for position, (cells, source) in enumerate(iter_records(lines, header.dialect)):
        first = cells[0] if cells else None
        is_extra = any(
            cell.startswith('{"ImportId"') or cell == name + MERGED_SUFFIX
            for cell, name in zip(cells, header.cells, strict=False)
        )
        if position == 0:
            is_extra |= not _QUALTRICS_TITLES.isdisjoint(cells)
            is_extra |= first == "" and (is_survey_monkey or "Response" in cells)
            is_extra |= '{""ImportId""' in "".join(lines[len(source) :][:1])
        if not is_extra:
            break
        line_count += len(source)
    return line_count


def build_quote_error(location: str, detail: str) -> ValueError:
    return ValueError(
        f"{location}: unterminated quoted field: {detail}. Close the quote, or pass "
        "quoting=3 to read quotes as text."
    )


class RowStream(io.TextIOBase):
    """The data rows as a stream for pandas, without empty rows or repeated headers.

    When it reads only some columns, pandas detects neither extra fields nor stray
    quotes, so this checks for both. It holds one block of text at a time.
    """

    def __init__(self, head: str, stream: TextIO, header: Header, title: str) -> None:
        self.header, self.title = header, title
        self.is_workbook, self.checks_width = False, True
        self.row_count = 0
        # The latest runs of one-cell rows below empty rows: their first row, and text.
        self.paragraphs: list[tuple[int, list[str]]] = []
        self._extra_lines: list[int] = []  # the row below each line that starts no row
        self._blocks = self._iter_blocks(head, stream)

    def read(self, size: int | None = -1) -> str:
        return next(self._blocks, "")

    def locate_row(self, row: int) -> str:
        extra_count = bisect.bisect_right(self._extra_lines, row)
        return f"{self.title}, line {self.header.line_count + row + extra_count + 1}"

    def _iter_blocks(self, head: str, stream: TextIO) -> Iterator[str]:
        width, separator = len(self.header.cells), self.header.dialect["delimiter"]
        # Numbered column names tell pandas the width, even if the first row is short.
        yield separator.join(map(str, range(width))) + "\n"
        # A first row of text keeps it from converting categories such as "007" to 7.
        yield separator.join(["sentinel"] * width) + "\n"
        while block := head + stream.read(BLOCK_SIZE) + stream.readline():
            block = block.replace(
                "\ufeff", ""
            )  # concatenated files each begin with one
            can_skip_parsing = not (self.paragraphs or self.is_workbook)
            if can_skip_parsing and (line_count := self._count_regular_lines(block)):
                self.row_count += line_count
                yield block
            else:
                yield from self._iter_checked_rows(block, stream)
            head = ""

    def _count_regular_lines(self, block: str) -> int | None:
        """Count the lines if each is one valid row, without parsing the cells."""
        cells, dialect = self.header.cells, self.header.dialect
        separator, quote = dialect["delimiter"].encode(), dialect["quotechar"].encode()
        lines = ("\n" + block.removesuffix("\n") + "\n").encode()
        padding = separator + quote + b" \t\r"
        contents = lines.translate(None, padding)
        header = "".join(cells).encode().translate(None, padding)
        if b"\n\n" in contents or b"\n" + header + b"\n" in contents:
            return None
        if b"\r" in lines and lines.count(b"\r") != lines.count(b"\r\n"):
            return None
        other_bytes = bytes(range(256)).translate(None, separator + quote + b"\n")
        delimiters = np.frombuffer(lines.translate(None, other_bytes), np.uint8)
        is_newline, is_separator = delimiters == ord("\n"), delimiters == separator[0]
        if quote in lines:
            is_quoted = np.logical_xor.accumulate(delimiters == quote[0])
            codes = np.frombuffer(lines, np.uint8)
            before_opening = codes[np.flatnonzero(codes == quote[0])[::2] - 1].tobytes()
            # A quote inside a field, as in 5" nail, is only text.
            is_literal = before_opening.translate(None, separator + quote + b"\n")
            if is_literal or (is_quoted & is_newline).any():
                return None
            is_newline = is_newline[is_newline | (is_separator & ~is_quoted)]
        field_counts = np.diff(np.flatnonzero(is_newline))
        return len(field_counts) if field_counts.max() <= len(cells) else None

    def _iter_checked_rows(self, block: str, stream: TextIO) -> Iterator[str]:
        lines = io.StringIO(block, newline="").readlines()
        remaining, names = len(lines), list(map(strip_label, self.header.cells))
        # A header of numbers can't be told from a row of counts.
        can_repeat = len(names) > 1 and not "".join(self.header.cells).isdigit()
        records = iter_records(itertools.chain(lines, stream), self.header.dialect)
        for cells, source in records:
            self._track_paragraphs([cell for cell in cells if cell])
            is_header = can_repeat and list(map(strip_label, cells)) == names
            # With one column, an empty line is a blank observation.
            if (any(cells) or len(names) == 1) and not is_header:
                self._check_row(cells, source)
                self.row_count += 1
                self._extra_lines += [self.row_count] * (len(source) - 1)
                yield self._format_row(cells, "".join(source))
            else:
                self._extra_lines += [self.row_count] * len(source)
            if (remaining := remaining - len(source)) <= 0:
                return

    def _format_row(self, cells: list[str], text: str) -> str:
        """Remove any space before an opening quote, which pandas would not skip."""
        dialect = self.header.dialect
        if (
            " " + dialect["quotechar"] not in text
            or dialect["quoting"] == csv.QUOTE_NONE
        ):
            return text
        csv.writer(buffer := io.StringIO(), **dialect).writerow(cells)
        return buffer.getvalue()

    def _track_paragraphs(self, texts: list[str]) -> None:
        if not texts:
            self.paragraphs.append((self.row_count, []))
        elif self.paragraphs:
            self.paragraphs[-1][1].extend(texts)
            if len(texts) > 1 or len(self.paragraphs[-1][1]) > MAX_NOTE_ROWS:
                self.paragraphs.clear()

    def _check_row(self, cells: list[str], source: list[str]) -> None:
        width, separator = len(self.header.cells), self.header.dialect["delimiter"]
        # After a stray quote, the lines still have the separators of whole rows.
        counts = [line.count(separator) for line in source]
        whole = [count for count in counts if count >= width - 1]
        if len(set(whole)) < len(whole) and not self.is_workbook:
            location = self.locate_row(self.row_count)
            raise build_quote_error(location, format_value("".join(source)))
        if self.checks_width and any(cells[width:]):
            raise ValueError(
                f"{self.locate_row(self.row_count)}: expected {width} fields, got "
                f"{format_value(cells)}. Quote any cell that contains {separator!r}, "
                "or pass another sep=."
            )
