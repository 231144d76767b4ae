"""Convert a workbook's sheets to CSV text, so that both formats share one parser."""

import csv
import io
import re
from pathlib import PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

from .._table import format_value

UNCALCULATED = "#UNCALCULATED!"
# Appended to the copies of a merged cell. Labels ignore it, and counts reject it.
MERGED_SUFFIX = "\N{ZERO WIDTH SPACE}"
# Appended to a number such as 1.125, whose period must not pass for a thousands mark.
FRACTION_SUFFIX = "\N{WORD JOINER}"
_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[ >/]')


def is_workbook(file: Any) -> bool:
    if not hasattr(file, "read"):
        return PurePath(file).suffix.lower() in _SUFFIXES
    if isinstance(file, io.TextIOBase) or not file.seekable():
        return False
    position, signature = file.tell(), file.read(4)
    file.seek(position)
    return signature in _SIGNATURES


def convert_sheets(content: bytes, sheet_name: Any, title: str) -> dict[str, str]:
    """Return the CSV text of the sheet with this name or index, or of all if None."""
    import python_calamine as calamine  # not installed on every platform

    try:
        workbook = calamine.load_workbook(io.BytesIO(content))
    except calamine.CalamineError as error:
        raise ValueError(
            f"{title} couldn't be read as a workbook ({error}). If it is a text file, "
            "give it the extension .csv."
        ) from None
    texts = {}
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    for index, name in enumerate(names):
        if sheet_name not in (None, index, index - len(names), name):
            continue
        has_merges = b"opendocument" not in content[:100]  # calamine can't read ODS's
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [list(map(_format_cell, row)) for row in cells]
        _mark_uncalculated(rows, content, index)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = [
                    text + MERGED_SUFFIX for text in rows[top][left : left + 1]
                ]
        csv.writer(buffer := io.StringIO(), lineterminator="\n").writerows(rows)
        texts[name] = buffer.getvalue()
    if not texts:
        raise ValueError(
            f"{title} has no sheet {format_value(sheet_name)}, among "
            f"{format_value(names)}. Correct sheet_name=."
        )
    return texts


def _format_cell(cell: Any) -> str:
    if isinstance(cell, float):
        text = f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"  # as displayed
        return text + FRACTION_SUFFIX * bool(re.fullmatch(r"\d{1,3}\.\d{3}", text))
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error cell has a value, such as #REF!


def _mark_uncalculated(rows: list[list[str]], content: bytes, sheet_index: int) -> None:
    """Mark formulas saved by a library that can't calculate, as nothing or as 0."""
    try:  # calamine does not report formulas
        with ZipFile(io.BytesIO(content)) as archive:
            xml = archive.read(f"xl/worksheets/sheet{sheet_index + 1}.xml")
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    except (BadZipFile, KeyError):
        return
    formulas = []
    for letters, number in _FORMULA_CELL.findall(xml):
        digits = enumerate(reversed(letters))
        column = sum((code - ord("A") + 1) * 26**power for power, code in digits) - 1
        rows.extend([] for _ in range(int(number) - len(rows)))
        row = rows[int(number) - 1]
        row.extend([""] * (column + 1 - len(row)))
        formulas.append((row, column))
    if {row[column] for row, column in formulas} <= ({"", "0"} if is_stale else {""}):
        for row, column in formulas:
            row[column] = UNCALCULATED
