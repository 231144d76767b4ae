"""Collect each student's files from a download, and select the notebook to grade."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.assignments.handouts import is_handout_file
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.files import compute_digest, hash_file, hash_files
from booktools.grading.lms import Student, blackboard, decode_filename
from booktools.grading.results import Submission
from booktools.grading.submissions import notebooks, students
from booktools.grading.submissions.archives import extract_zip

MAX_NOTED_FILES = 5


@dataclass(frozen=True)
class File:
    path: Path
    source: Path  # equals `path`, except for a member of a zip: a.zip/member
    entry: Path  # the student's file or directory in the download
    notebook: str = ""  # its digest, if it is a notebook for this set
    error: str = ""  # otherwise, why it is not
    blank: bool = False

    @property
    def name(self) -> str:
        return decode_filename(self.source.relative_to(self.entry.parent).as_posix())


def collect_submissions(
    download: Path,
    problem_set: ProblemSet,
    stored: Mapping[str, Submission],
    selected_paths: Collection[Path],
    scratch_directory: Path,
) -> list[Submission]:
    """Zips are extracted into `scratch_directory`. `selected_paths` is from --use."""

    @cache
    def list_files(entry: Path) -> list[File]:
        return [
            file
            for path in _walk_entry(entry)
            for file in _read_files(path, entry, problem_set, scratch_directory)
            if not is_handout_file(file.path, problem_set)
        ]

    def has_notebook(entry: Path) -> bool:
        return any(file.notebook for file in list_files(entry))

    known_names = [old.student for old in stored.values() if old.notebook]
    found = students.find_students(
        download, problem_set.name, has_notebook, known_names
    )
    submissions = [
        _build_submission(
            student,
            entries[0],
            [file for entry in entries for file in list_files(entry)],
            stored.get(compute_digest(student.name), Submission(student.name)),
            selected_paths,
        )
        for student, entries in found.items()
    ]
    first, *others = submissions
    if not others and first.choice and not first.path and not first.system:
        raise CourseError(
            f"All the notebooks are in {first.entry}. If that holds the class, give it "
            "as FOLDER, unzipped. If it is one student's, add --use and the path of "
            "the notebook to grade."
        )
    return sorted(submissions, key=lambda submission: submission.student.casefold())


def _build_submission(
    student: Student,
    first_entry: Path,
    files: list[File],
    previous: Submission,
    selected_paths: Collection[Path],
) -> Submission:
    candidates = [file for file in files if file.notebook]
    requested = [file for file in candidates if file.source in selected_paths]
    candidates = [file for file in candidates if not file.blank] or candidates[:1]
    versions = {file.notebook: file for file in reversed(candidates)}
    choice = compute_digest(sorted(versions)) if len(versions) > 1 else ""
    selected = requested[0] if requested else None
    if not selected and choice and previous.choice == choice:
        selected = versions.get(previous.notebook)
    selected = selected or _select_last_attempt(candidates, previous)
    notes = [
        f"File {file.name} {file.error}."
        for file in files
        if file.error and not blackboard.is_receipt(file.source)
    ][:MAX_NOTED_FILES]
    if selected and choice:
        notes.insert(0, f"Graded {selected.name}, of {len(versions)} notebooks.")
    elif choice:
        names = sorted(file.name for file in versions.values())[:MAX_NOTED_FILES]
        notes.insert(
            0,
            f"{len(versions)} different notebooks ({', '.join(names)}). Choose one "
            "with --use or, if they are several students', give each a directory.",
        )
    if selected and selected.blank:
        notes.append(f"File {selected.name} has no answers.")
    if not selected:
        notes = ["Not graded.", *(notes or ["There is no file to read."])]
    attachments = {  # by content, since a zip may lie beside its extracted copy
        hash_file(file.path) or file.path: str(file.path)
        for file in files
        if not file.blank
        and not (selected and (file.notebook or blackboard.is_receipt(file.source)))
    }
    return Submission(
        student.name,
        str(selected.entry if selected else first_entry),
        student.system,
        student.id,
        str(selected.path) if selected else "",
        selected.notebook if selected else "",
        choice,
        bool(selected and selected.blank),
        others=list(attachments.values()),
        files=hash_files(attachments.values()),
        notes=notes,
        source=str(selected.source) if selected else "",
    )


def _select_last_attempt(candidates: list[File], previous: Submission) -> File | None:
    """The only notebook that no later attempt supersedes."""
    entries = {file.entry for file in candidates}
    graded_entry = Path(previous.entry)
    if previous.notebook:  # A file that arrived after the last run is a new attempt.
        entries = {
            e for e in entries if students.is_earlier_upload(graded_entry, e)
        } or entries
    latest = [
        file
        for file in candidates
        if file.entry in entries
        and not any(students.is_earlier_attempt(file.entry, other) for other in entries)
    ]
    return latest[0] if len({file.notebook for file in latest}) == 1 else None


def _read_files(
    path: Path, entry: Path, problem_set: ProblemSet, scratch_directory: Path
) -> list[File]:
    """The file at `path` or, if it is a zip, its members."""
    if path.suffix.lower() != ".zip" or path.is_symlink():
        return [_read_file(path, path, entry, problem_set)]
    try:
        members = extract_zip(path, Path(tempfile.mkdtemp(dir=scratch_directory)))
    except ValueError as error:
        return [File(path, path, entry, error=str(error))]
    return [
        _read_file(member, path / name, entry, problem_set)
        for name, member in members.items()
    ]


def _read_file(path: Path, source: Path, entry: Path, problem_set: ProblemSet) -> File:
    try:
        cells = notebooks.read_notebook(path, problem_set)
    except ValueError as error:
        is_empty = isinstance(error, notebooks.EmptyFileError)
        return File(path, source, entry, error=str(error), blank=is_empty)
    is_blank = notebooks.is_blank_handout(cells, problem_set)
    return File(path, source, entry, notebooks.hash_cells(cells), blank=is_blank)


def _walk_entry(path: Path) -> Iterator[Path]:
    if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK):
        yield path
    elif (path / "pyvenv.cfg").exists():  # An environment has thousands of files.
        yield from sorted(path.glob("*.ipynb"))
    else:
        for entry in students.list_entries(path):
            yield from _walk_entry(entry)
