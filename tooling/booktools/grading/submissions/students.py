"""Assign each entry of a download, a file or a directory, to a student."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.lms import (
    Student,
    blackboard,
    brightspace,
    canvas,
    decode_filename,
    gradescope,
    moodle,
)

IGNORED_FILENAMES = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


def find_students(
    directory: Path,
    set_name: str,
    has_notebook: Callable[[Path], bool],
    known_names: Collection[str],
) -> dict[Student, list[Path]]:
    """Each student's entries. `known_names` are the students of earlier runs."""
    if not directory.is_dir():
        advice = " Unzip it first." if directory.suffix == ".zip" else ""
        raise CourseError(f"{directory} is not a directory.{advice}")
    entries = list_entries(directory)
    if len(entries) == 1 and entries[0].is_dir() and _is_download(entries[0]):
        return find_students(entries[0], set_name, has_notebook, known_names)
    owners = _find_unambiguous_owners(directory, entries)
    # A directory that was extracted from a zip beside it belongs to the zip's owner.
    zips = {e: e.with_name(f"{e.name}.zip") for e in entries if e.is_dir()}
    zips = {e: path for e, path in zips.items() if path in entries and e not in owners}
    remaining = [e for e in entries if e not in owners and e not in zips]
    owners |= canvas.find_owners(remaining, has_notebook, known_names)
    index_filenames = (gradescope.METADATA_FILENAME, "index.html") if owners else ()
    entries = [entry for entry in entries if entry.name not in index_filenames]
    remaining = [e for e in entries if e not in owners and e not in zips]
    owners |= _find_owners_by_filename(remaining, set_name, has_notebook)
    students: dict[Student, list[Path]] = {}
    for entry in entries:
        students.setdefault(owners[zips.get(entry, entry)], []).append(entry)
    if not students:
        raise CourseError(f"{directory} contains no submissions.")
    for name, count in Counter(student.name for student in students).items():
        if count > 1:
            raise CourseError(
                f"Two entries in {directory} give the name {name}. If they are one "
                "student's, put them in one directory. If not, rename one."
            )
    return students


def list_entries(directory: Path) -> list[Path]:
    return [path for path in sorted(directory.iterdir()) if not is_ignored(path.name)]


def is_ignored(filename: str) -> bool:
    is_hidden = filename.startswith(".") and not filename.endswith(".ipynb")
    return is_hidden or filename.startswith("._") or filename in IGNORED_FILENAMES


def is_earlier_upload(entry: Path, other: Path) -> bool:
    """Whether the names show that `entry` was uploaded before `other`."""
    first_id, second_id = canvas.parse_file_id(entry), canvas.parse_file_id(other)
    if first_id and second_id and not blackboard.ENTRY.fullmatch(entry.name):
        return first_id < second_id
    return is_earlier_attempt(entry, other)


def is_earlier_attempt(entry: Path, other: Path) -> bool:
    """As `is_earlier_upload`, but false for two files of one Canvas attempt."""
    for system in (blackboard, brightspace):
        first, second = map(system.parse_attempt_time, (entry, other))
        if first and second:
            return bool(first < second)
    return canvas.is_resubmission(other, entry)


def _is_download(directory: Path) -> bool:
    """Whether `directory` holds a class, rather than one student's files."""
    entries = list_entries(directory)
    canvas_owners = canvas.find_owners(entries, lambda e: e.suffix == ".ipynb", ())
    is_canvas = len(set(canvas_owners.values())) > 1
    return is_canvas or bool(_find_unambiguous_owners(directory, entries))


def _find_unambiguous_owners(
    directory: Path, entries: list[Path]
) -> dict[Path, Student]:
    """The owners by the naming patterns that no student would match by chance."""
    return (
        gradescope.find_owners(directory)
        | blackboard.find_owners(entries)
        | canvas.find_anonymous_owners(entries)
        | brightspace.find_owners(entries)
        | moodle.find_owners(entries)
    )


def _find_owners_by_filename(
    entries: list[Path], set_name: str, has_notebook: Callable[[Path], bool]
) -> dict[Path, Student]:
    """Entries share an owner only if their names agree, and one has the notebook."""
    title = re.escape(set_name)

    def get_stem(entry: Path) -> str:
        return decode_filename(entry.name if entry.is_dir() else entry.stem)

    def get_short_name(entry: Path) -> str:
        if entry.is_dir():
            return get_stem(entry)
        stem = re.sub(r" \(\d+\)$", "", get_stem(entry))  # a repeated download
        return re.sub(rf"(?i)^{title}[-_ ]+|[-_ ]+{title}$", "", stem) or stem

    names = {entry: get_short_name(entry) for entry in entries}
    for get_name in (get_stem, lambda entry: decode_filename(entry.name)):
        counts = Counter(name for entry, name in names.items() if has_notebook(entry))
        names = {e: get_name(e) if counts[n] > 1 else n for e, n in names.items()}
    return {entry: Student(name) for entry, name in names.items()}
