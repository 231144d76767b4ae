"""Canvas: lib/content_zipper.rb, lib/gradebook_exporter.rb, lib/gradebook_importer.rb
and, for feedback, app/models/abstract_assignment.rb in instructure/canvas-lms.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.lms import (
    Person,
    Roster,
    Student,
    check_points,
    check_student_id,
    decode_filename,
    normalize_name,
)

FILE = r"_(?:(?P<file>[1-9]\d*)_.+|(?:text|link)\.html)"
ANONYMOUS = re.compile(rf"(?:LATE_)?(?P<name>anon_[^\W_]{{5}}){FILE}")
# A short number more likely ends a group's name, as in team_1, so it is tried last.
LONG_ID, ANY_ID = (
    re.compile(rf"(?:(?P<name>.*?)_)??(?:(?i:late)_)?(?P<id>{number}){FILE}")
    for number in (r"[1-9]\d{2,}", r"[1-9]\d*")
)
RESERVED_HEADING = re.compile(
    r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)"
)


def find_anonymous_owners(entries: list[Path]) -> dict[Path, Student]:
    return {
        entry: Student(match["name"], "Canvas", match["name"])
        for entry in entries
        if (match := ANONYMOUS.fullmatch(decode_filename(entry.name)))
    }


def find_owners(
    entries: list[Path],
    has_notebook: Callable[[Path], bool],
    known_names: Collection[str],
) -> dict[Path, Student]:
    """stat_101_20240001_kim also matches, so the whole class must fit the pattern."""
    matches = {e: m for e in entries if (m := _match_name(decode_filename(e.name)))}
    owners = {
        entry: Student.from_id(match["name"], "Canvas", match["id"])
        for entry, match in matches.items()
    }
    student_count = len(set(owners.values()))
    if student_count > 1 and {s.name for s in owners.values()} <= set(known_names):
        return owners
    canvas_count = sum(bool(re.search(r"(^\d+|\(\d+\))$", n)) for n in known_names)
    literal_count = sum(bool(_match_name(f"{name}_.ipynb")) for name in known_names)
    if max(canvas_count, literal_count) > student_count:
        return owners if canvas_count > literal_count else {}
    # A zip and its extracted copy share a file ID, but two students never do.
    owned_ids = {(match["file"], owners[entry]) for entry, match in matches.items()}
    file_ids = [file_id for file_id, _ in owned_ids if file_id]
    notebook_counts = Counter(
        owner
        for entry, owner in owners.items()
        if has_notebook(entry)
        if not any(is_resubmission(e, entry) for e in owners if owners[e] == owner)
    )
    duplicate_count = sum(count > 1 for count in notebook_counts.values())
    has_names = len({match["name"] for match in matches.values()}) > 1
    is_plausible = duplicate_count <= student_count / (2 if has_names else 4)
    return owners if is_plausible and len(set(file_ids)) == len(file_ids) else {}


def parse_file_id(entry: Path) -> int | None:
    """File IDs increase with each upload."""
    match = _match_name(entry.name)
    return int(match["file"]) if match and match["file"] else None


def is_resubmission(entry: Path, other: Path) -> bool:
    """Whether `entry` is `other` submitted again: Canvas appends -1, -2 and so on."""
    new, old = _match_name(entry.name), _match_name(other.name)
    if not (new and old and new["file"] and old["file"]):
        return False
    new_name, old_name = entry.stem[new.end("file") :], other.stem[old.end("file") :]
    base_name = re.sub(r"-\d+$", "", new_name)
    is_copy = base_name in (old_name, re.sub(r"-\d+$", "", old_name))
    return is_copy and new_name != old_name and int(new["file"]) > int(old["file"])


def _match_name(filename: str) -> re.Match[str] | None:
    return LONG_ID.fullmatch(filename) or ANY_ID.fullmatch(filename)


def make_feedback_name(entry: Path) -> str:
    """Canvas ignores a file whose last "_"-separated part starts with "link"."""
    return re.sub(r"_(?=link[^_]*$)", "_feedback-", decode_filename(entry.name))


def is_export_header(header: list[str]) -> bool:
    starts_with_name = header[:1] in (["Student"], ["LastName"])
    return starts_with_name and {"ID", "Section"} <= set(header)


def parse_export(
    header: list[str],
    lines: list[list[str]],
    problem_set: ProblemSet,
    column: str | None,
) -> Roster:
    id_index, student_column_count = header.index("ID"), header.index("Section") + 1
    assignments = {
        index: title[1]
        for index, heading in enumerate(header)
        if (title := re.fullmatch(r"(.*) \(\d+\)", heading))
    }
    expected_title = normalize_name(column or problem_set.name)
    matches = [
        index
        for index, title in assignments.items()
        if expected_title in map(normalize_name, (title, header[index]))
    ]
    if len(matches) != 1:
        choices = "; ".join(header[index] for index in assignments) or "it has none"
        raise ValueError(f"give the assignment's column with --column ({choices})")
    (index,) = matches
    if reserved := RESERVED_HEADING.search(header[index]):
        raise ValueError(
            f"Canvas would not import the column {header[index]!r}, since its heading "
            f"contains {reserved[0]!r}. Rename the assignment, and export it again"
        )
    points = [line for line in lines if "Points Possible" in line[0]]
    if not points:
        raise ValueError("the row Points Possible is missing. Export it again")
    check_points(points[0][index], problem_set)
    people = []
    for line in lines:
        if line[id_index]:
            check_student_id(line[id_index])
            name = ", ".join(line[:id_index])
            logins = [
                c for h, c in zip(header, line, strict=True) if h.startswith("SIS ")
            ]
            aliases = frozenset([name, line[id_index], *logins])
            cells = tuple(line[:student_column_count])
            is_gradable = line[index].upper() not in ("EX", "N/A")
            people.append(Person(line[id_index], name, aliases, cells, is_gradable))
    return Roster("Canvas", [[*header[:student_column_count], header[index]]], people)
