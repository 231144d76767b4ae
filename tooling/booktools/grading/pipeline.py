"""Import a download into the output directory, and grade the stored submissions."""

import tempfile
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.execution import sandbox_launcher, workers
from booktools.grading.execution.sessions import Limits
from booktools.grading.files import compute_digest, hash_files
from booktools.grading.gradebook.rows import Row, Sheet, get_last_created
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.reports import feedback
from booktools.grading.results import Graded, Submission
from booktools.grading.submissions.download import collect_submissions
from booktools.grading.submissions.renames import find_renames
from booktools.grading.submissions.versions import merge_versions
from booktools.paths import ROOT


def grade_download(
    gradebook: Gradebook,
    download: Path | None,
    limits: Limits,
    job_count: int,
    selected_paths: Collection[Path] = (),
) -> tuple[Sheet, set[str]]:
    """Return the updated sheet, and the keys of the students in `download`."""
    if download and gradebook.records.root.is_relative_to(download.resolve()):
        raise CourseError(
            f"{gradebook.output_directory} is inside FOLDER. Choose another --out."
        )
    if gradebook.records.root.is_relative_to(ROOT / "_build"):
        raise CourseError("A rebuild may clear _build. Choose an --out outside it.")
    if limits.confined and (error := sandbox_launcher.get_sandbox_error()):
        raise CourseError(
            f"Students' code can't be confined here. {error}\n\n"
            + sandbox_launcher.UNCONFINED_HELP
        )
    records = gradebook.records
    stored = {  # Reading the sheet reports its errors before any notebook runs.
        key: records.load_submission(key)
        or Submission(row.student, notebook=row.notebook)
        for key, row in gradebook.read_sheet().items()
    }
    imported: dict[str, Submission] = {}
    renames: dict[str, str] = {}
    if download:
        imported, renames = _import_download(
            gradebook, download, stored, selected_paths
        )
    # Stored submissions are graded again only if the set has changed.
    current = (gradebook.problem_set.fingerprint, "")  # A row added by hand has no key.
    pending = imported | {
        key: old
        for key, old in stored.items()
        if old.key not in current and key not in (*imported, *renames.values())
    }
    graded = []
    for submission in _grade_submissions(
        pending.values(), gradebook, limits, job_count
    ):
        graded.append(submission)
        summary = _format_summary(submission, gradebook.problem_set)
        print_lines(f"[{len(graded)}/{len(pending)}] {submission.student}: {summary}")
    with gradebook.lock_sheet() as sheet:
        gradebook.save_set()
        for new_key, old_key in renames.items():
            if row := sheet.pop(old_key, None):
                sheet[new_key] = row
                row.add_private_note(f"Was called {row.student}.")
                feedback.get_page_path(gradebook.output_directory, row.student).unlink(
                    missing_ok=True
                )
        now = max(time.time_ns() // 1000, get_last_created(sheet) + 1)
        for submission in graded:
            key = compute_digest(submission.student)
            # Another command may have imported a later version during this run.
            if key in imported or records.load_submission(key) == stored[key]:
                created = submission.created or now
                records.save_submission(replace(submission, created=created))
                sheet.setdefault(key, Row(submission.student))
        gradebook.write_sheet(sheet)
        for key, row in sheet.items():
            feedback.write_page(gradebook, key, row)
    return sheet, set(imported)


def print_lines(*lines: str) -> None:
    """Print without control characters, which a file's name could contain."""
    for line in lines:
        print("".join(c if c.isprintable() else " " for c in line), flush=True)


def _import_download(
    gradebook: Gradebook,
    download: Path,
    stored: dict[str, Submission],
    selected_paths: Collection[Path],
) -> tuple[dict[str, Submission], dict[str, str]]:
    """Copy the download's files. Return its students' submissions, and any renames."""
    download = download.resolve()
    # A note gives a notebook's path relative to the download.
    selected_paths = {
        (download / p if download.joinpath(*p.parts[:1]).exists() else p).resolve()
        for p in selected_paths
    }
    with tempfile.TemporaryDirectory() as scratch:
        downloaded = {
            compute_digest(new.student): gradebook.records.copy_files(new)
            for new in collect_submissions(
                download, gradebook.problem_set, stored, selected_paths, Path(scratch)
            )
        }
    submissions = [*downloaded.values(), *stored.values()]
    known_paths = {Path(submission.source) for submission in submissions}
    known_paths.update(*(Path(submission.entry).parents for submission in submissions))
    if unknown := selected_paths - known_paths:
        raise CourseError(
            f"--use {min(unknown)}: that is not a notebook for "
            f"{gradebook.problem_set.name} in {download}, or its student has another "
            "--use."
        )
    renames = find_renames(downloaded, stored, gradebook.problem_set.name)
    imported, conflicts, messages = {}, [], []
    for key, new in downloaded.items():
        old = stored.get(renames.get(key, key))
        latest = merge_versions(new, old, selected_paths) if old else new
        imported[key] = replace(latest or new, student=new.student)
        if not old or not old.source:
            continue
        if not latest:
            conflicts.append(
                f"{new.student}: {old.source} or {new.source or new.entry}?"
            )
        elif latest.notebook != new.notebook:
            messages.append(f"{new.student}: kept the notebook from {old.source}.")
        elif latest.notebook != old.notebook:
            messages.append(f"{new.student}: this replaces {old.source}.")
    print_lines(*conflicts or messages)
    if conflicts:
        raise CourseError(
            "The names don't show which of these is the later, so nobody was graded. "
            "Add --use and the directory that holds it, or each student's notebook. If "
            "they are two students with one name, rename the new file."
        )
    return imported, renames


def _grade_submissions(
    submissions: Collection[Submission],
    gradebook: Gradebook,
    limits: Limits,
    job_count: int,
) -> Iterator[Submission]:
    """Yield each submission with its marks. A cached result is not computed again."""
    problem_set, records = gradebook.problem_set, gradebook.records
    sources = [
        path.read_bytes()
        for directory in (ROOT / "tooling/booktools/grading", ROOT / "src")
        for path in sorted(directory.rglob("*.py"))
    ]
    configuration = compute_digest(problem_set.fingerprint, limits, sources)
    uncached: dict[str, list[Submission]] = {}
    for submission in submissions:
        run = submission.notebook and compute_digest(configuration, submission.notebook)
        if submission.notebook and not submission.path:
            # An earlier release graded it, and stored no copy to run again.
            stored = records.load_graded(submission.run) or Graded({})
            updated = _add_marks(submission, stored, submission.run, gradebook)
            yield replace(updated, key=submission.key)
        elif graded := records.load_graded(run) if run else Graded({}):
            yield _add_marks(submission, graded, run, gradebook)
        else:
            uncached.setdefault(submission.notebook, []).append(submission)
    paths = {notebook: group[0].path for notebook, group in uncached.items()}
    for notebook, graded in workers.grade_notebooks(
        paths, problem_set, limits, job_count
    ):
        records.save_graded(graded, run := compute_digest(configuration, notebook))
        for submission in uncached[notebook]:
            yield _add_marks(submission, graded, run, gradebook)


def _add_marks(
    submission: Submission, graded: Graded, run: str, gradebook: Gradebook
) -> Submission:
    marks, digests = dict(graded.marks), dict(graded.digests)
    has_attachments = submission.files not in ("", hash_files([]))
    for problem in gradebook.problem_set.problems:
        # An attachment, such as a scan, may contain any written answer.
        if not run or (problem.is_written and has_attachments):
            marks[problem.name] = None
            digests[problem.name] = compute_digest(
                digests.get(problem.name), submission.files
            )
    previous = (
        submission.run and gradebook.records.load_graded(submission.run)
    ) or Graded({})
    notes = [n for n in submission.notes if n not in previous.notes] + graded.notes
    key = gradebook.problem_set.fingerprint
    return replace(
        submission, marks=marks, digests=digests, notes=notes, run=run, key=key
    )


def _format_summary(submission: Submission, problem_set: ProblemSet) -> str:
    code = [problem for problem in problem_set.problems if not problem.is_written]
    earned = sum(submission.marks.get(problem.name) or 0 for problem in code)
    total = f"{earned:g} of {sum(problem.points for problem in code):g} for code."
    return " ".join([total, *submission.notes] if submission.run else submission.notes)
