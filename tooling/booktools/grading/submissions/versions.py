"""Merge a student's new submission with the stored one, in any order of grading."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from booktools.grading.files import compute_digest, hash_file, hash_files
from booktools.grading.results import Submission
from booktools.grading.submissions.students import is_earlier_upload


def merge_versions(
    new: Submission, old: Submission, selected_paths: Collection[Path]
) -> Submission | None:
    """The submission to grade; None if the order of two notebooks is unknown."""
    latest = _select_latest(new, old, selected_paths)
    if latest is None:
        return None
    other = old if latest is new else new
    # Only a later notebook, or an overwritten file, supersedes the attachments.
    is_superseded = other.notebook != latest.notebook and (
        other.has_answers or other.choice or (other is old and old.entry == new.entry)
    )
    merged = latest if is_superseded else _merge_attachments(latest, old, new)
    replaced = {*old.replaced, _hash_version(other)} - {_hash_version(latest)}
    return replace(merged, replaced=sorted(replaced), created=old.created)


def _select_latest(
    new: Submission, old: Submission, selected_paths: Collection[Path]
) -> Submission | None:
    if Path(new.source) in selected_paths or new.notebook == old.notebook:
        return new
    if Path(old.source) in selected_paths:
        return old
    if old.has_answers and not (new.has_answers or new.choice):
        return old
    if new.entry == old.entry or not old.entry:  # Format 1 recorded no entry.
        return new
    if {_hash_version(new), compute_digest(new.notebook, new.files)} & set(
        old.replaced
    ):
        return old  # The second digest is format 2's.
    new_entry, old_entry = Path(new.entry), Path(old.entry)
    if not old.has_answers or is_earlier_upload(old_entry, new_entry):
        return new
    if is_earlier_upload(new_entry, old_entry):
        return old
    if new_entry.parent == old_entry.parent:
        return new
    selected = (s for s in (new, old) if set(Path(s.entry).parents) & {*selected_paths})
    return next(selected, None)


def _merge_attachments(
    latest: Submission, old: Submission, new: Submission
) -> Submission:
    """`files` changes only if a file is added, since manual marks depend on it."""
    if new.files == old.files or not old.files:
        return replace(latest, others=new.others, files=new.files)
    stored = set(map(hash_file, old.others))
    added = [path for path in new.others if hash_file(path) not in stored]
    others = [*old.others, *added]
    file_notes = [n for n in (*old.notes, *new.notes) if n.startswith("File ")]
    return replace(
        latest,
        others=others,
        files=hash_files(others) if added else old.files,
        notes=list(dict.fromkeys([*latest.notes, *file_notes])),
    )


def _hash_version(submission: Submission) -> str:
    return compute_digest(submission.notebook, submission.entry)
