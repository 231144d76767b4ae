"""The format of grades.csv, in which the instructor may also enter marks.

The last column records what the grader wrote in each row. A cell that differs from
that record was typed by hand, and is kept. The sheet therefore needs no other file,
and survives being sorted, or saved over a newer one.
"""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from booktools.grading import CourseError, tables
from booktools.grading.assignments.problem_sets import Problem, ProblemSet
from booktools.grading.files import compute_digest
from booktools.grading.gradebook import pairing
from booktools.grading.gradebook.pairing import Cells
from booktools.grading.gradebook.rows import (
    STATUS,
    Row,
    Sheet,
    get_last_created,
    make_answer_id,
)
from booktools.grading.tables import format_number, parse_number, unescape_cell

# Format 2 adds remarks and the answers' digests. Format 3 adds verdicts,
# `created` and the column partial_score.
FORMAT = 3
RECORD = "record"
LEADING_COLUMNS = ["student", "score", "max_score"]
TRAILING_COLUMNS = ["adjustment", "comment", "note", "partial_score"]


def serialize_sheet(sheet: Sheet, problem_set: ProblemSet) -> bytes:
    names = [problem.name for problem in problem_set.problems]
    extra_columns = list(
        dict.fromkeys(name for row in sheet.values() for name in row.extra_columns)
    )
    remarked = [
        p.name
        for p in problem_set.problems
        if p.is_written or any(row.remarks.get(p.name) for row in sheet.values())
    ]
    lines = [
        [
            *LEADING_COLUMNS,
            *names,
            *TRAILING_COLUMNS,
            *extra_columns,
            *map(_get_remark_column, remarked),
            RECORD,
        ]
    ]
    created = {"created": str(get_last_created(sheet))}
    for key, row in sorted(sheet.items(), key=lambda item: item[1].student.casefold()):
        lines.append(
            [
                _strip_separators(row.student),
                "" if row.unmarked else format_number(row.score),
                format_number(problem_set.points),
                *(format_number(row.marks.get(name)) for name in names),
                format_number(row.adjustment),
                row.comment,
                _strip_separators(row.note),
                format_number(row.score) if row.unmarked else "",
                *(row.extra_columns.get(name, "") for name in extra_columns),
                *(row.remarks.get(name, "") for name in remarked),
                urlencode(_build_record(key, row, problem_set) | created),
            ]
        )
    # Without the byte order mark, Excel garbles Hangul and accents.
    return tables.format_csv(lines).encode("utf-8-sig", "replace")


def _build_record(key: str, row: Row, problem_set: ProblemSet) -> Cells:
    record = {
        "format": str(FORMAT),
        "set": problem_set.name,
        "student": key,
        "shown": compute_digest(_strip_separators(row.student)),
        "notebook": row.notebook,
        "files": row.files,
        "entry": str(row.entry),
        "score": format_number(row.score),
        "remarks": pairing.hash_remarks(row.remarks.values()),
        "note": compute_digest(_strip_separators(row.note).split()),
    }
    for name, mark in row.automatic_marks.items():
        # A manual mark must differ from the record, even if it equals the automatic.
        is_manual = name in row.set_aside or row.manual_marks.get(name) == mark
        record[name] = "" if is_manual else format_number(mark)
        record[f"{name}.answer"] = row.digests.get(name, "")
    for name, (mark, answer) in row.set_aside.items():
        record[f"{name}.had"] = f"{format_number(mark)}_{answer}"
    return record


def read_sheet(path: Path, problem_set: ProblemSet) -> Sheet:
    if not path.exists():
        return {}
    lines = _read_lines(path, problem_set)
    sheet: Sheet = {}
    records: dict[int, Cells] = {}
    try:
        for row_number, cells in lines.items():
            records[row_number] = _parse_record(cells[RECORD], problem_set.name)
        for row_number, (name, record) in pairing.pair_records(
            path, lines, records
        ).items():
            key = record.get("student", compute_digest(name))
            if key in sheet:
                raise ValueError("the student has two rows. Delete one")
            if record is not records[row_number]:
                pairing.check_moved_row(lines[row_number], record, records[row_number])
            sheet[key] = _parse_row(name, lines[row_number], record, problem_set)
    except ValueError as error:
        advice = (
            ""
            if lines[row_number][RECORD]
            else " If it is no student's, delete the row."
        )
        raise CourseError(
            f"{path}, row {row_number} ({lines[row_number]['student']}): "
            f"{error}.{advice}"
        ) from None
    return sheet


def find_set_mismatch(path: Path, problem_set: ProblemSet) -> str:
    """How the sheet's problems or total differ from `problem_set`'s, if they do."""
    names = [problem.name for problem in problem_set.problems]
    for cells in _read_lines(path, problem_set).values() if path.exists() else ():
        if record := dict(parse_qsl(cells[RECORD], keep_blank_values=True)):
            stored_names = [key for key in record if re.fullmatch(r"\d+[a-z]?", key)]
            total = cells.get("max_score", "").replace(",", ".")
            with suppress(ValueError):
                if stored_names != names or float(total) != round(
                    problem_set.points, 6
                ):
                    return f"a set worth {total} points ({', '.join(stored_names)})"
    return ""


def _get_remark_column(problem: str) -> str:
    return f"{problem} remark"


def _get_reserved_columns(problem_set: ProblemSet) -> set[str]:
    names = [problem.name for problem in problem_set.problems]
    return {
        *LEADING_COLUMNS,
        *TRAILING_COLUMNS,
        *names,
        *map(_get_remark_column, names),
        RECORD,
    }


def _strip_separators(text: str) -> str:
    """In some countries Excel splits at semicolons, and a formula could follow."""
    return re.sub(r"[\t\r\n]", " ", text).replace(";", ",").strip()


def _read_lines(path: Path, problem_set: ProblemSet) -> dict[int, Cells]:
    header, lines = tables.read_table(
        path, lambda line: {"student", RECORD} <= set(map(str.lower, line))
    )
    if not header:
        raise CourseError(
            f"{path} has no columns `student` and `{RECORD}`, so marks entered by hand "
            "can't be told from the grader's. Put them back, or choose another --out."
        )
    reserved = _get_reserved_columns(problem_set)
    header = [" ".join(name.split()) for name in header]
    names = [name.lower() if name.lower() in reserved else name for name in header]
    names = [name or f"column {row_number}" for row_number, name in enumerate(names, 1)]
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise CourseError(f"{path} has two columns called {duplicates[0]}.")
    return {
        row_number: dict(zip(names, line, strict=True))
        for row_number, line in lines.items()
    }


def _parse_record(text: str, set_name: str) -> Cells:
    record = dict(parse_qsl(text, keep_blank_values=True))
    if record.get("format", "").isdigit() and int(record["format"]) > FORMAT:
        raise ValueError("a later release of the grader wrote this. Update your copy")
    if text and not {"format", "set", "student"} <= record.keys():
        raise ValueError(f"the cell under `{RECORD}` was changed. Put it back")
    if text and record["set"] != set_name:
        raise ValueError(f"these are grades for {record['set']}. Choose another --out")
    return record


def _parse_row(
    student: str, cells: Cells, record: Cells, problem_set: ProblemSet
) -> Row:
    if not (student or record):
        raise ValueError("a row that you add needs a student's name")
    row = Row(
        student,
        adjustment=parse_number(cells.get("adjustment", ""), "adjustment"),
        comment=unescape_cell(cells.get("comment", "")),
        graded=record.get("score") != "",
        notebook=record.get("notebook", ""),
        files=record.get("files", ""),
        entry=int(record.get("entry", 0)),
        created=int(record.get("created", 0)),
    )
    reserved = _get_reserved_columns(problem_set)
    row.extra_columns = {
        name: text
        for name, text in cells.items()
        if name not in reserved and (text or not name.startswith("column "))
    }
    for problem in problem_set.problems:
        _read_mark(row, problem, cells, record)
    score = parse_number(cells.get("score", ""), "score")
    if score not in (None, row.score, parse_number(record.get("score", ""), RECORD)):
        raise ValueError(
            f"the score was changed to {cells['score']}, which is not the sum of the "
            "marks. Empty that cell, and change a mark or enter an `adjustment`"
        )
    note = cells.get("note", "")
    if compute_digest(note.split()) == record.get("note"):
        row.notes = [text for text in [STATUS.sub("", note).strip()] if text]
    elif note:
        row.add_private_note(note)
    return row


def _read_mark(row: Row, problem: Problem, cells: Cells, record: Cells) -> None:
    name, points = problem.name, problem.points
    if name in record and name not in cells:
        raise ValueError(f"the column {name} is missing. Put it back")
    row.automatic_marks[name] = parse_number(record.get(name, ""), RECORD)
    row.digests[name] = record.get(f"{name}.answer", "")
    if record.get("format") == "2" and record.get(name):
        verdict = row.automatic_marks[name]
        row.digests[name] = make_answer_id(row.digests[name], verdict, problem)
    mark = parse_number(cells.get(name, ""), name)
    if mark is not None and mark != row.automatic_marks[name]:
        if not 0 <= mark <= points:
            raise ValueError(
                f"{name} is {cells[name]}, but must be from 0 to "
                f"{format_number(points)}. Bonuses go under `adjustment`"
            )
        row.manual_marks[name] = mark
    elif stored := record.get(f"{name}.had"):
        earlier, _, answer = stored.partition("_")
        row.set_aside[name] = (float(earlier), answer)
    if remark := cells.get(column := _get_remark_column(name)):
        if record.get("format") == "1":  # It was the instructor's own, and private.
            row.extra_columns[f"your {column}"] = remark
        else:
            row.remarks[name] = unescape_cell(remark)
