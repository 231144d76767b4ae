"""One module for each learning management system, and the types that they share."""

import os
import re
import unicodedata
from dataclasses import dataclass

from booktools.grading import tables
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.tables import format_number


@dataclass(frozen=True)
class Student:
    """The owner of an entry in a download."""

    name: str
    system: str = ""
    id: str = ""

    @classmethod
    def from_id(cls, name: str | None, system: str, student_id: str) -> Student:
        """The ID is part of the name, since two students can share a name."""
        return cls(f"{name} ({student_id})" if name else student_id, system, student_id)


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    aliases: frozenset[str]  # what a file or a row may be named after
    cells: tuple[str, ...]  # the start of their row in the import
    is_gradable: bool  # False if the export shows them as excused or locked


@dataclass(frozen=True)
class Roster:
    system: str
    header_rows: list[list[str]]
    people: list[Person]

    def format_csv(self, scores: dict[Person, float]) -> str:
        """Only these people get a row, since in Canvas an empty cell erases a grade."""
        lines = [
            [*p.cells, format_number(scores[p])] for p in self.people if p in scores
        ]
        return tables.format_csv([*self.header_rows, *lines])


def normalize_name(name: str) -> str:
    """Reduce `name` to the characters that an LMS keeps in a filename."""
    # Case folding comes first, since it adds a combining mark to İ.
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name.casefold()))


def decode_filename(name: str) -> str:
    """macOS decomposes Hangul and accents, and a zip's names may not be UTF-8."""
    text = os.fsencode(name).decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


def check_student_id(text: str) -> None:
    if not text.isdigit():
        raise ValueError(f"{text!r} is not a numeric student ID. Export the file again")


def check_points(text: str, problem_set: ProblemSet) -> None:
    if tables.parse_number(text, "the assignment's maximum") != problem_set.points:
        raise ValueError(
            f"the assignment is out of {text or 'no number of points'}, and "
            f"{problem_set.name} is out of {format_number(problem_set.points)}. "
            "Change the assignment, and export the gradebook again"
        )
