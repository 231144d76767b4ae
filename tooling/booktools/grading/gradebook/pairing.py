"""Pair each row of grades.csv with its record, which a partial sort may separate."""

from collections.abc import Iterable
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.files import compute_digest
from booktools.grading.tables import parse_number, unescape_cell

Cells = dict[str, str]
NAME_FIELDS = ("shown", "student")


def pair_records(
    path: Path, lines: dict[int, Cells], records: dict[int, Cells]
) -> dict[int, tuple[str, Cells]]:
    """Each row's name and record. The visible name takes precedence."""
    by_name = {r.get(field): r for field in NAME_FIELDS for r in records.values()}
    paired = {}
    for index, cells in lines.items():
        # The adjacent record comes first, since two names may display alike.
        adjacent_record = {
            records[index].get(field): records[index] for field in NAME_FIELDS
        }
        matches = [
            (name, known[compute_digest(name)])
            for known in (adjacent_record, by_name)
            for name in _list_spellings(unescape_cell(cells["student"]))
            if compute_digest(name) in known
        ]
        if matches:
            paired[index] = matches[0]
    unknown = {
        index: unescape_cell(lines[index]["student"])
        for index in lines
        if index not in paired
    }
    if any(record is not records[index] for index, (_, record) in paired.items()):
        claimed = {record["student"] for _, record in paired.values()}
        has_unclaimed = any(r and r["student"] not in claimed for r in records.values())
        ambiguous = list(unknown) if has_unclaimed else []
        paired |= {
            index: (name, {}) for index, name in unknown.items()
        }  # added by hand
    else:
        renamed = [index for index, name in unknown.items() if name and records[index]]
        ambiguous = renamed if len(renamed) > 1 else []
        paired |= {index: (name, records[index]) for index, name in unknown.items()}
    if ambiguous:
        raise CourseError(
            f"{path}, rows {', '.join(map(str, ambiguous[:10]))}: the names were "
            "changed, so these marks could go to the wrong students. Put the names "
            "back. Or, if each row still has its own `record`, empty those names."
        )
    return dict(sorted(paired.items()))


def check_moved_row(cells: Cells, own_record: Cells, adjacent_record: Cells) -> None:
    """A name that was sorted without its marks or remarks must not take another's."""
    score = parse_number(cells.get("score") or cells.get("partial_score", ""), "score")
    remarks = hash_remarks(v for k, v in cells.items() if k.endswith(" remark"))
    if own_record and (
        score not in (None, parse_number(own_record.get("score", ""), "record"))
        or own_record.get("remarks") != remarks == adjacent_record.get("remarks")
    ):
        raise ValueError(
            "the name no longer matches its score and remarks. Undo the sort, or "
            "go back to the last sheet in earlier/"
        )


def hash_remarks(remarks: Iterable[str]) -> str:
    return compute_digest(
        sorted(unescape_cell(remark).split() for remark in remarks if remark)
    )


def _list_spellings(name: str) -> list[str]:
    """A spreadsheet drops leading zeros, and we write no semicolons."""
    padded = [name.zfill(width) for width in range(20) if name.isdigit()]
    return [name, name.replace(",", ";"), *padded]
