"""Convert the records of earlier releases to the current format.

Format 1 (release 0.1) has one result for each student, and no paths. Format 2 (release
0.2) has paths into the instructor's download. Format 3 has paths to stored copies.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.files import compute_digest, hash_files
from booktools.grading.gradebook.records import FORMAT, Records
from booktools.grading.results import Graded, Submission
from booktools.grading.rich_text import Renderer, render_verbatim
from booktools.grading.submissions import notebooks


def migrate_records(records: Records, problem_set: ProblemSet) -> None:
    """Each record is replaced atomically, so an interrupted migration resumes."""

    def migrate_record(stored: dict[str, Any]) -> None:
        if stored["format"] == FORMAT:
            return
        if stored["format"] == 1:
            submission = _convert_result(stored["result"], records)
        else:
            submission = Submission(**stored["record"])
            submission = _copy_unchanged_files(submission, records, problem_set)
        # Old fingerprints can't be compared, since they cover the grader's own cells.
        # A notebook with a copy will run again; any other is assumed to be current.
        fingerprint = "outdated" if submission.path else problem_set.fingerprint
        records.save_submission(replace(submission, key=fingerprint))

    for key in records.list_keys():
        records.read_record(key, migrate_record)


def _copy_unchanged_files(
    submission: Submission, records: Records, problem_set: ProblemSet
) -> Submission:
    """A file that was deleted or overwritten since it was graded can't be copied."""
    path = ""
    with suppress(ValueError):
        cells = notebooks.read_notebook(records.root / submission.path, problem_set)
        if notebooks.hash_cells(cells) == submission.notebook:
            path = submission.path
    is_intact = hash_files(submission.others) == submission.files
    others = submission.others if is_intact else []
    located = replace(submission, path=path, source=submission.path, others=others)
    return records.copy_files(located)


def _convert_result(result: dict[str, Any], records: Records) -> Submission:
    student, notebook, cells = result["student"], result["notebook"], result["cells"]
    run = notebook and compute_digest(student, notebook)
    if run:
        renderer = Renderer()
        graded = Graded(
            result["marks"],
            result["failures"],
            cells=[{"html": _render_cell(c, renderer), "source": ""} for c in cells],
            answers={
                problem: [cells.index(cell) for cell in answer or ()]
                for problem, answer in result["answers"].items()
            },
        )
        records.save_graded(graded, run)
    marks, notes = result["marks"], result["notes"]
    return Submission(student, notebook=notebook, notes=notes, marks=marks, run=run)


def _render_cell(cell: dict[str, Any], renderer: Renderer) -> str:
    if cell["kind"] == "markdown":
        return renderer.render_markdown(cell["source"], cell["images"])
    outcome = cell["outcome"]
    blocks = {"code": cell["source"], "": outcome["text"], "error": outcome["error"]}
    parts = [render_verbatim(text, kind) for kind, text in blocks.items() if text]
    return "".join(
        parts + [renderer.render_output("image/png", i) for i in outcome["images"]]
    )
