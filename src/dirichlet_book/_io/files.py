"""Load the requested columns of a CSV file or workbook, with every cell as text."""

import csv
import io
import itertools
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import PurePath
from typing import Any, TextIO

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from .._labels.normalization import normalize_label, strip_label
from .._table import format_value, is_blank
from . import records, workbook
from .options import APPLIED_OPTIONS, check_options, filter_lines, get_dialect

SAMPLE_LINE_COUNT = 200
# Where a note could pass for an observation, it must have a colon or a footnote mark.
_NOTE, _MARKED_NOTE = re.compile(r"[\s:：]"), re.compile(r"[:：]\D|^[*※]")


class SourceFile:
    """The rows below the header that names `required` and, if `is_wide`, a category.

    `cells` has the columns whose indices are in `loaded`: all of a tallied file's, or
    else those of `required`. `sample` has the first rows of every column, and `unused`
    the indices of the other columns that `usecols` includes.
    """

    def __init__(
        self,
        file: Any,
        required: Sequence[Hashable],
        categories: Sequence[Hashable],
        options: Mapping[str, Any],
        is_tallied: bool,
        is_wide: bool,
    ) -> None:
        check_options(options)
        if not (isinstance(file, str | PathLike) or hasattr(file, "read")):
            raise TypeError(
                f"file must be a path or a file object, not a {type(file).__name__}. "
                "For a table in memory, use count()."
            )
        path = str(getattr(file, "name", "<>") if hasattr(file, "read") else file)
        self.title = "file" if path.startswith("<") else PurePath(path).name
        self._required, self._categories = required, categories
        self.allows_missing_markers = np.size(options.get("na_values", "")) == 0
        self._header_categories = categories if is_wide else ()
        self._options, self.is_tallied = dict(options), is_tallied
        self._is_workbook = "sheet_name" in options or (
            "compression" not in options and workbook.is_workbook(file)
        )
        sheet_name = self._options.pop("sheet_name", None)
        opening = {
            "compression": self._options.pop("compression", "infer"),
            "encoding": self._options.pop("encoding", None) or "utf-8",
            "errors": self._options.pop("encoding_errors", "strict"),
            "storage_options": self._options.pop("storage_options", None),
        }
        if self._is_workbook:
            self._options["sep"] = ","
            with get_handle(file, "rb", is_text=False, **opening) as handles:
                content = handles.handle.read()
            self._load_cells(self._select_sheet(content, sheet_name))
            return
        try:
            with get_handle(file, "r", **opening) as handles:
                self._load_cells(handles.handle)
        except csv.Error as error:  # a field above the csv module's size limit
            raise records.build_quote_error(self.title, str(error)) from None
        except UnicodeError as error:
            raise ValueError(
                f"{self.title} is not valid {opening['encoding']} ({error}). Save it "
                "as 'CSV UTF-8', or pass its encoding=, such as 'cp1252' (Western "
                "Europe), 'cp949' (Korea), 'cp932' (Japan), 'gbk' (China) or 'utf-16'."
            ) from None

    def _select_sheet(self, content: bytes, sheet_name: Any) -> TextIO:
        texts = workbook.convert_sheets(content, sheet_name, self.title)
        matching = [
            name
            for name, text in texts.items()
            if self._read_head(io.StringIO(text))[0] and text.strip(",\n")
        ]
        if len(matching) > 1:
            raise ValueError(
                f"{self.title} has the requested columns on the sheets "
                f"{format_value(matching)}. Choose one with sheet_name=."
            )
        return io.StringIO(
            texts[matching[0]] if matching else max(texts.values(), key=len)
        )

    def _read_head(
        self, stream: TextIO
    ) -> tuple[records.Header | None, list[str], TextIO]:
        """Return the header, the first lines and the rest, after `skiprows`."""
        options, dialect = self._options, get_dialect(self._options)
        stream, separators = filter_lines(stream, options)
        lines = list(itertools.islice(stream, SAMPLE_LINE_COUNT))
        lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
        if (names := options.get("names")) is not None:
            delimiter = max(separators, key="".join(lines[:1]).count)
            cells = list(map(str, names))
            return (
                records.Header(cells, dialect | {"delimiter": delimiter}, 0),
                lines,
                stream,
            )
        header = records.find_header(
            lines, separators, dialect, self._required, self._header_categories
        )
        return header, lines, stream

    def _load_cells(self, stream: TextIO) -> None:
        header, lines, stream = self._read_head(stream)
        if header is None:
            raise self._build_header_error(lines)
        self.names = records.name_columns(header.cells)
        self._indices_by_key: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            self._indices_by_key.setdefault(normalize_label(name), []).append(index)
        self.separator, lines = header.dialect["delimiter"], lines[header.line_count :]
        self.sample = [
            cells for cells, _ in records.iter_records(lines, header.dialect)
        ]
        options = self._options
        skipped = options.get("skiprows")
        if isinstance(skipped, int):
            header = header._replace(line_count=header.line_count + skipped)
        rows = records.RowStream("".join(lines), stream, header, self.title)
        rows.is_workbook = self._is_workbook
        rows.checks_width = "on_bad_lines" not in options
        self.locate_row = rows.locate_row

        used = set(map(self.get_index, self._required))
        self.unused = sorted(self._select_columns(options.get("usecols")) - used)
        self.loaded = range(len(self.names)) if self.is_tallied else sorted(used)
        # pandas applies on_bad_lines only if it reads every column.
        self.cells = self._parse_rows(
            rows, [*self.loaded] if rows.checks_width else None
        )
        for name, convert in options.get("converters", {}).items():
            if (index := self._resolve_key(name)) in self.cells:
                self.cells[index] = (
                    self.cells[index].astype(object).map(convert, na_action="ignore")
                )
        self._drop_notes(rows.paragraphs)
        if self.cells.empty:
            raise ValueError(f"{self.title} has a header, but no rows of data.")

    def _parse_rows(self, rows: records.RowStream, loaded: Any) -> pd.DataFrame:
        # Skipping spaces can double the parsing time, and only these options need it.
        needs_stripping = bool(self._options.keys() & {"na_values", "converters"})
        defaults: dict[str, Any] = {
            "keep_default_na": False,
            "skipinitialspace": needs_stripping,
        }
        options = defaults | {
            key: value
            for key, value in self._options.items()
            if key not in APPLIED_OPTIONS
        }
        if isinstance(na_values := options.get("na_values"), Mapping):
            options["na_values"] = {
                str(self._resolve_key(name)): cells for name, cells in na_values.items()
            }
        options |= {"sep": self.separator, "skip_blank_lines": False}
        if options.get("nrows") is not None:
            options["nrows"] += 1  # for the stream's sentinel row
        source: Any = rows
        dtype = object if self.is_tallied else "category"
        try:
            cells = pd.read_csv(
                source, usecols=loaded, index_col=False, dtype=dtype, **options
            )
        except pd.errors.ParserError as error:
            if "EOF" in str(error) or "end of data" in str(error):
                location = rows.locate_row(rows.row_count - 1)
                raise records.build_quote_error(location, "no closing quote") from None
            raise
        return cells.iloc[1:].reset_index(drop=True).rename(columns=int)

    def _drop_notes(self, paragraphs: list[tuple[int, list[str]]]) -> None:
        """Drop the last paragraphs of one-cell rows, unless they may be data."""
        for start, texts in reversed(paragraphs):
            body, pattern = self.cells.iloc[:start], _NOTE
            if len(self.loaded) == 1:
                labels = [*body[self.loaded[0]].unique(), *self._categories]
                if {*map(normalize_label, labels)} & {*map(normalize_label, texts)}:
                    return
                pattern = _MARKED_NOTE
            if texts and not any(map(pattern.search, texts)):
                return
            self.cells = body

    def _select_columns(self, usecols: Any) -> set[int]:
        if usecols is None:
            return set(range(len(self.names)))
        if callable(usecols):
            return {index for index, name in enumerate(self.names) if usecols(name)}
        return set(map(self._resolve_key, usecols))

    def _resolve_key(self, key: Hashable) -> int:
        """Return the index for a key of a pandas option: a name, or else an index."""
        is_index = isinstance(key, int) and str(key) not in self.names
        return key if is_index else self.get_index(key)  # type: ignore[return-value]

    def get_index(self, name: Hashable) -> int:
        """Return the index of the column with this name (input rule 1)."""
        candidates = self._indices_by_key.get(normalize_label(name), [])
        exact = [
            index for index in candidates if self.names[index] == strip_label(name)
        ]
        indices = exact or candidates
        if not indices:
            raise self.build_missing_column_error(name, self.names)
        if len(indices) > 1:
            raise self.build_duplicate_column_error(name)
        return indices[0]

    def get_column(self, index: int) -> pd.Series:
        column = self.cells[index]
        if self._is_workbook and (is_invalid := column == workbook.UNCALCULATED).any():
            raise ValueError(
                f"{self.locate_cell(is_invalid.idxmax(), index)}: the formula has no "
                "stored result. Open the workbook, recalculate it and save it."
            )
        return column

    def locate_cell(self, row: Any, index: int) -> str:
        return f"{self.locate_row(row)}, column {format_value(self.names[index])}"

    def build_duplicate_column_error(self, name: Hashable) -> ValueError:
        return ValueError(
            f"{self.title} has two columns named {format_value(name)}. Rename one."
        )

    def build_missing_column_error(self, name: Any, names: Iterable[Any]) -> ValueError:
        advice = " If one column holds the labels, pass column=." * bool(
            self._header_categories
        )
        return ValueError(
            f"{self.title} has no column {format_value(name)}, among "
            f"{format_value([name for name in names if not is_blank(name)])}. Check "
            f"its spelling or, if the file has no header, pass names=.{advice}"
        )

    def _build_header_error(self, lines: list[str]) -> ValueError:
        splits = (
            re.split(f"[{records.SEPARATORS}]", line)
            for line in lines[: records.MAX_HEADER_LINE]
        )
        rows = [[cell.strip('" \r\n') for cell in cells] for cells in splits]
        if not any(map(any, rows)):
            return ValueError(f"{self.title} is empty.")
        expected = [*self._required, *self._header_categories]
        keys = set(map(normalize_label, expected))
        names = max(
            filter(any, rows),
            key=lambda row: len(keys & set(map(normalize_label, row))),
        )
        found = set(map(normalize_label, names))
        missing = [name for name in expected if normalize_label(name) not in found]
        return self.build_missing_column_error((missing or expected)[0], names)
