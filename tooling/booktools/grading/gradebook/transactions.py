"""Update grades.csv safely, concurrently with other commands and a spreadsheet.

Every change is made under a lock, to the current sheet. Entries from the
marking page also go into a journal, so that they are replayed if a spreadsheet later
saves an older sheet.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet, load_set, parse_set
from booktools.grading.files import compute_digest, write_atomically
from booktools.grading.gradebook import sheet_format
from booktools.grading.gradebook.migrations import migrate_records
from booktools.grading.gradebook.records import Records
from booktools.grading.gradebook.rows import (
    Row,
    Sheet,
    get_last_created,
    is_same_answer,
)
from booktools.grading.tables import format_number


class SheetInUseError(CourseError):
    """Windows keeps a file that a spreadsheet has open from being replaced."""


@dataclass(frozen=True)
class JournalEntry:
    number: int
    student: str
    problem: str
    answer: str  # its digest
    mark: float | None
    remark: str
    mark_before: float | None
    remark_before: str


class Gradebook:
    def __init__(self, output_directory: Path, problem_set: ProblemSet) -> None:
        self.output_directory = output_directory
        self.problem_set = problem_set
        self.path = output_directory / "grades.csv"
        self.journal_path = output_directory / "records" / "marks.jsonl"
        self.records = Records(output_directory)
        self._last_written = b""
        self._stored_set = self.records.load_set()

    def check_set(self) -> None:
        """Earlier releases stored no set, so only the sheet can show a mismatch."""
        if mismatch := sheet_format.find_set_mismatch(self.path, self.problem_set):
            names = ", ".join(problem.name for problem in self.problem_set.problems)
            raise CourseError(
                f"{self.output_directory} was graded with {mismatch}, but this set is "
                f"worth {format_number(self.problem_set.points)} points ({names}). "
                "Give the path of the set that was graded."
            )

    def migrate_records(self) -> None:
        """Convert an earlier release's directory, once the sheet proves readable."""
        if self._stored_set is None and self.records.list_keys():
            sheet_format.read_sheet(self.path, self.problem_set)
            with FileLock(self.journal_path.with_name("lock")):
                migrate_records(self.records, self.problem_set)
                self.save_set()

    def save_set(self) -> None:
        self.records.save_set(self.problem_set)
        self._stored_set = self.records.load_set()

    def read_sheet(self) -> Sheet:
        stored_set = self.records.load_set()
        is_replaced = stored_set != self._stored_set
        if is_replaced and (stored_set or {}).get("source") != self.problem_set.source:
            raise CourseError(
                f"{self.output_directory} was graded with another version of the set "
                "after this command started. Run the command again."
            )
        rows = sheet_format.read_sheet(self.path, self.problem_set)
        # A sheet saved from an old copy lacks the students who were added since. A row
        # that the sheet has seen was deleted on purpose.
        last_created = get_last_created(rows)
        for key in self.records.list_keys():
            submission = None if key in rows else self.records.load_submission(key)
            if submission and submission.created > last_created:
                rows[key] = Row(submission.student)
        self._apply_records(rows)
        return rows

    @contextmanager
    def lock_sheet(self) -> Iterator[Sheet]:
        """The sheet, which no other command can change until the block ends."""
        self.journal_path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.journal_path.with_name("lock")):
            yield self.read_sheet()

    def write_sheet(self, rows: Sheet) -> None:
        """Write the sheet, and keep a copy of any that we did not just write."""
        self._apply_records(rows)
        new = sheet_format.serialize_sheet(rows, self.problem_set)
        old = self.path.read_bytes() if self.path.exists() else b""
        if old not in (b"", new, self._last_written):
            name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{compute_digest(old)[:4]}.csv"
            write_atomically(self.output_directory / "earlier" / name, old)
        try:
            for name in ("scores.csv", "feedback.zip"):  # They may hold old marks.
                (self.output_directory / "upload" / name).unlink(missing_ok=True)
            if old != new:
                write_atomically(self.path, new)
                self._last_written = new
        except PermissionError:
            raise SheetInUseError(
                f"{self.path} can't be replaced. Close it, and scores.csv, in your "
                "spreadsheet, and run the command again."
            ) from None

    def record_entry(
        self, key: str, row: Row, problem: str, mark: float | None, remark: str
    ) -> None:
        """Save an entry from the marking page. Call it inside `lock_sheet`."""
        entry = JournalEntry(
            max(time.time_ns() // 1000, row.entry + 1),
            *(key, problem, row.digests.get(problem, ""), mark, remark),
            *(row.manual_marks.get(problem), row.remarks.get(problem, "")),
        )
        with self.journal_path.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{json.dumps(asdict(entry))}")
            journal.flush()
            os.fsync(journal.fileno())
        _replay_entry(row, entry)

    def read_journal(self) -> list[JournalEntry]:
        entries = []
        lines = (
            self.journal_path.read_bytes().splitlines()
            if self.journal_path.exists()
            else []
        )
        for line_number, line in enumerate(lines, 1):
            try:
                entries.append(JournalEntry(**json.loads(line)))
            except (ValueError, TypeError) as error:
                # An interrupted write leaves a prefix, and was never confirmed.
                if line.endswith(b'"}') or not b'{"number"'.startswith(line[:9]):
                    raise CourseError(
                        f"{self.journal_path}, line {line_number}: corrupt entry "
                        f"({error}). Restore it from a backup, or delete that line."
                    ) from None
        return entries

    def _apply_records(self, rows: Sheet) -> None:
        for key, row in rows.items():
            if submission := self.records.load_submission(key):
                row.apply_submission(submission, self.problem_set.problems)
        for entry in self.read_journal():
            if entry.student in rows:
                row = rows[entry.student]
                if entry.number > row.entry and entry.problem in row.automatic_marks:
                    _replay_entry(row, entry)


def open_graded_set(output_directory: Path, set_argument: str) -> Gradebook:
    """The gradebook with the set that graded it, whatever `set_argument` now holds."""
    stored = Records(output_directory).load_set()
    if stored and stored["name"] == Path(set_argument).name.removesuffix(".md"):
        return Gradebook(output_directory, parse_set(**stored))
    gradebook = Gradebook(output_directory, load_set(set_argument))
    gradebook.check_set()
    gradebook.migrate_records()
    return gradebook


def _replay_entry(row: Row, entry: JournalEntry) -> None:
    """On a conflict, the sheet's value is kept, and the entry becomes a note."""
    name, row.entry = entry.problem, entry.number
    if row.remarks.get(name, "") in ("", entry.remark_before, entry.remark):
        row.remarks[name] = entry.remark
    elif entry.remark != entry.remark_before:
        row.add_private_note(
            f"The marking page had this remark on {name}: {entry.remark}"
        )
    if row.manual_marks.get(name) not in (None, entry.mark_before, entry.mark):
        row.add_private_note(
            f"The marking page had {format_number(entry.mark)} for {name}."
        )
    elif entry.mark is None:
        row.manual_marks.pop(name, None)
    elif not entry.answer or is_same_answer(entry.answer, row.digests.get(name, "")):
        row.manual_marks[name] = entry.mark
        row.set_aside.pop(name, None)
    elif name not in row.manual_marks:
        row.set_aside[name] = (entry.mark, entry.answer)
