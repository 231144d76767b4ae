"""One student's automatic and manual marks, and which of them count."""

import re
from dataclasses import dataclass, field

from booktools.grading.assignments.problem_sets import Problem
from booktools.grading.results import Submission
from booktools.grading.tables import format_number

PRIVATE_NOTE_COLUMN = "your note"
STATUS = re.compile(r"(Overruled by hand|Changed since marked|To mark): .*")


@dataclass
class Row:
    student: str
    automatic_marks: dict[str, float | None] = field(default_factory=dict)
    manual_marks: dict[str, float] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    adjustment: float | None = None
    comment: str = ""
    notes: list[str] = field(default_factory=list)
    extra_columns: dict[str, str] = field(
        default_factory=dict
    )  # the instructor's columns
    graded: bool = True  # False if some of the code could not be run
    # Digests of the work that the marks are for.
    notebook: str = ""
    files: str = ""
    digests: dict[str, str] = field(default_factory=dict)
    # Each manual mark whose answer or verdict has changed, with the old answer's ID.
    set_aside: dict[str, tuple[float, str]] = field(default_factory=dict)
    entry: int = 0  # the number of the last journal entry applied to the row
    created: int = 0  # the latest Submission.created that the sheet has seen

    @property
    def marks(self) -> dict[str, float | None]:
        return self.automatic_marks | dict.fromkeys(self.set_aside) | self.manual_marks

    @property
    def unmarked(self) -> list[str]:
        return [name for name, mark in self.marks.items() if mark is None]

    @property
    def score(self) -> float | None:
        if self.unmarked and not self.graded:
            return None  # A sum without the code's marks would mislead.
        parts = [m for m in (*self.marks.values(), self.adjustment) if m is not None]
        return round(sum(parts), 6) if parts else None

    @property
    def note(self) -> str:
        overruled = [
            n for n in self.manual_marks if self.automatic_marks[n] is not None
        ]
        changed = [
            f"{n} (had {format_number(m)})" for n, (m, _) in self.set_aside.items()
        ]
        status = {
            "Overruled by hand": sorted(
                overruled, key=list(self.automatic_marks).index
            ),
            "Changed since marked": sorted(changed),
            "To mark": self.unmarked if self.graded else [],
        }
        lists = [
            f"{label}: {', '.join(names)}." for label, names in status.items() if names
        ]
        return " ".join([*self.notes, *lists])

    def needs_remark(self, problem: Problem) -> bool:
        """Whether the instructor deducted points without a remark."""
        mark = self.manual_marks.get(problem.name, problem.points)
        return mark < problem.points and not self.remarks.get(problem.name)

    def add_private_note(self, text: str) -> None:
        self.extra_columns[PRIVATE_NOTE_COLUMN] = (
            f"{self.extra_columns.get(PRIVATE_NOTE_COLUMN, '')} {text}".strip()
        )

    def apply_submission(self, submission: Submission, problems: list[Problem]) -> None:
        """Update the row. A manual mark counts only for its own answer and verdict."""
        same_files = self.files in ("", submission.files)  # Format 1 has no `files`.
        has_no_files = not (self.notebook or self.files)
        unchanged = has_no_files or (
            same_files and self.notebook == submission.notebook
        )
        for problem in problems:
            name, automatic = problem.name, submission.marks.get(problem.name)
            new = make_answer_id(submission.digests.get(name, ""), automatic, problem)
            old = self.digests.get(name) or self.notebook
            is_valid = (
                is_same_verdict(old, new) if unchanged else is_same_answer(old, new)
            )
            if name in self.manual_marks and not is_valid:
                self.set_aside[name] = (self.manual_marks.pop(name), old)
            elif name in self.set_aside and name not in self.manual_marks:
                mark, answer_id = self.set_aside[name]
                if is_same_answer(answer_id, new) or answer_id == submission.notebook:
                    self.manual_marks[name] = mark
            if name in self.manual_marks:
                self.set_aside.pop(name, None)
            self.automatic_marks[name], self.digests[name] = automatic, new
        self.student, self.notes = submission.student, list(submission.notes)
        self.notebook, self.files = submission.notebook, submission.files
        self.created = max(self.created, submission.created)
        self.graded = bool(self.notebook) and all(
            self.automatic_marks[p.name] is not None
            for p in problems
            if not p.is_written
        )


Sheet = dict[str, Row]  # by the digest of a name, which no spreadsheet will reformat


def get_last_created(sheet: Sheet) -> int:
    return max((row.created for row in sheet.values()), default=0)


def make_answer_id(answer_digest: str, mark: float | None, problem: Problem) -> str:
    """What a manual mark refers to: the answer, the automatic mark and the maximum."""
    verdict = "" if problem.is_written else format_number(mark)
    return (
        answer_digest and f"{answer_digest}~{verdict}of{format_number(problem.points)}"
    )


def is_same_answer(first_id: str, second_id: str) -> bool:
    same_digest = first_id.partition("~")[0] == second_id.partition("~")[0]
    return same_digest and is_same_verdict(first_id, second_id)


def is_same_verdict(first_id: str, second_id: str) -> bool:
    """An identifier from before format 3 has no verdict, and matches any."""
    first, second = first_id.partition("~")[2], second_id.partition("~")[2]
    return first == second or not (first and second)
