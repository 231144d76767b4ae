"""Distinguish a student whose file was renamed from a new student."""

from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.results import Submission


def find_renames(
    downloaded: dict[str, Submission], stored: dict[str, Submission], set_name: str
) -> dict[str, str]:
    """Map each renamed student's new key to the old one."""
    for key in downloaded.keys() & stored.keys():
        _check_same_student(downloaded[key], stored[key], set_name)
    added = {key: new for key, new in downloaded.items() if key not in stored}
    absent = {key: old for key, old in stored.items() if key not in downloaded}
    by_id = {(old.system, old.id): key for key, old in absent.items() if old.id}
    renames = {
        key: by_id[new.system, new.id]
        for key, new in added.items()
        if (new.system, new.id) in by_id
    }
    directories = {Path(new.entry).parent for new in downloaded.values()}
    removed = {
        key: old
        for key, old in absent.items()
        if Path(old.entry).parent in directories and key not in renames.values()
    }
    pairs = [
        (new_key, old_key)
        for new_key, new in added.items()
        for old_key, old in removed.items()
        if new.notebook and new.notebook == old.notebook
        if not (new.id and old.id)
    ]
    # Unless they pair off one to one, the directory was refilled with other work.
    if pairs and not len(pairs) == len(dict(pairs)) == len(removed) == len(
        {old_key for _, old_key in pairs}
    ):
        new_name, old_name = added[pairs[0][0]].student, removed[pairs[0][1]].student
        raise CourseError(
            f"{new_name} submitted the same notebook as {old_name}, whose file was "
            "removed. If they are one student, restore the file's name. If they are "
            f"two, add a row to grades.csv with the name {new_name}."
        )
    return renames | dict(pairs)


def _check_same_student(new: Submission, old: Submission, set_name: str) -> None:
    # Blackboard's a_lee, downloaded alone, parses as lee after a longer title.
    if old.id and old.system == new.system and old.id != new.id:
        raise CourseError(
            f"{new.entry} gives the name {new.student}, which is another student's. "
            "Put it with the rest of the class's files, and grade that directory."
        )
    is_anonymous = new.student.partition(" (")[0].casefold() == set_name.casefold()
    if is_anonymous and new.notebook and old.notebook not in ("", new.notebook):
        raise CourseError(
            f"{new.entry} differs from the notebook that was graded under that name, "
            "which identifies no student. Name the file after its student."
        )
