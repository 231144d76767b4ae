"""Moodle: classes/downloader.php, gradingtable.php, feedback/offline/ and
feedback/file/importziplib.php, under mod/assign/ in moodle/moodle.
"""

import re
from pathlib import Path

from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.lms import (
    Person,
    Roster,
    Student,
    check_points,
    check_student_id,
    decode_filename,
)

ENTRY = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
REQUIRED_COLUMNS = {"Identifier", "Grade", "Last modified (grade)"}
COPIED_COLUMNS = ("Identifier", "Full name", "Last modified (grade)")
ALIAS_COLUMNS = ("Full name", "Email address", "ID number", "Username")


def find_owners(entries: list[Path]) -> dict[Path, Student]:
    return {
        entry: Student.from_id(match["name"], "Moodle", match["id"])
        for entry in entries
        if (match := ENTRY.fullmatch(decode_filename(entry.name)))
    }


def make_feedback_name(person: Person, set_name: str) -> str:
    name = re.sub(r"[\W_]+", " ", person.name).strip()
    return f"{name}_{person.id}_assignsubmission_file_/{set_name}-feedback.html"


def is_export_header(header: list[str]) -> bool:
    return set(header) >= REQUIRED_COLUMNS


def parse_export(rows: list[dict[str, str]], problem_set: ProblemSet) -> Roster:
    if not rows:
        raise ValueError("it lists no students")
    maximum = [
        text for name, text in rows[0].items() if name.lower() == "maximum grade"
    ]
    check_points(maximum[0] if maximum else "", problem_set)
    copied_columns = [name for name in COPIED_COLUMNS if name in rows[0]]
    people = []
    for row in rows:
        prefix, _, participant = row["Identifier"].rpartition(" ")
        check_student_id(participant)
        aliases = frozenset(row[name] for name in ALIAS_COLUMNS if name in row)
        cells = tuple(row[name] for name in copied_columns)
        name = row.get("Full name") or prefix
        is_gradable = row.get("Grade can be changed") != "No"
        people.append(Person(participant, name, aliases, cells, is_gradable))
    return Roster("Moodle", [[*copied_columns, "Grade"]], people)
