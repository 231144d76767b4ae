"""Render the marking page, and validate and save its entries."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import jinja2

from booktools.grading.assignments.problem_sets import Problem
from booktools.grading.gradebook.rows import Row, Sheet
from booktools.grading.gradebook.transactions import Gradebook, SheetInUseError
from booktools.grading.reports import feedback
from booktools.grading.results import Graded, Submission
from booktools.grading.rich_text import Renderer
from booktools.grading.tables import format_number, parse_number

TEMPLATES = feedback.TEMPLATES.overlay(
    loader=jinja2.FileSystemLoader(
        [Path(__file__).parent / "templates", feedback.TEMPLATE_DIRECTORY]
    )
)
MAX_REMARK_LENGTH = 5_000
PENDING_STATUSES = ("to mark", "changed", "no remark")


class ValidationError(ValueError):
    """An entry that was not saved. `seen` is the conflicting entry, if any."""

    def __init__(self, message: str, seen: list[str] | None = None) -> None:
        super().__init__(message)
        self.seen = seen


@dataclass(frozen=True)
class AnswerLocation:
    problem: str
    key: str


def get_status(row: Row, problem: Problem) -> str:
    if problem.name in row.set_aside:
        return "changed"
    if row.marks[problem.name] is None:
        return "to mark"
    return "no remark" if row.needs_remark(problem) else "done"


def list_pending(sheet: Sheet, problems: list[Problem]) -> list[AnswerLocation]:
    """The written problems first, each with its students in order of name."""
    return [
        AnswerLocation(problem.name, key)
        for problem in sorted(problems, key=lambda problem: not problem.is_written)
        for key, row in _sort_rows(sheet)
        if get_status(row, problem) in PENDING_STATUSES
    ]


def find_next_answer(
    gradebook: Gradebook, after: AnswerLocation | None
) -> AnswerLocation | None:
    """The next pending answer, with those of the current problem first."""
    sheet = gradebook.read_sheet()
    pending = [
        p for p in list_pending(sheet, gradebook.problem_set.problems) if p != after
    ]
    if after and after.key in sheet:
        keys = [key for key, _ in _sort_rows(sheet)]
        current_index = keys.index(after.key)
        pending.sort(
            key=lambda p: (
                p.problem == after.problem and keys.index(p.key) < current_index
            )
        )
        pending.sort(key=lambda p: p.problem != after.problem)
    return pending[0] if pending else None


def render_page(gradebook: Gradebook, location: AnswerLocation | None) -> str:
    """One answer beside its rubric, or the overview if `location` is None."""
    sheet, problem_set = gradebook.read_sheet(), gradebook.problem_set
    pending = list_pending(sheet, problem_set.problems)
    context = {
        "set": problem_set,
        "rows": _sort_rows(sheet),
        "pending": pending,
        "get_status": get_status,
        "location": location,
    }
    if location is None:
        return TEMPLATES.get_template("overview.html").render(context)
    row, problem = sheet[location.key], _get_problem(gradebook, location)
    graded = feedback.load_result(gradebook, location.key, row)
    submission = gradebook.records.load_submission(location.key) or Submission(
        row.student
    )
    renderer = Renderer()
    question = next(
        cell.source
        for cell in reversed(problem_set.handout.cells[: problem.cell])
        if cell.cell_type == "markdown"
    )
    html = TEMPLATES.get_template("marking.html").render(
        context,
        row=row,
        problem=problem,
        graded=graded,
        other_writing=_find_other_writing(graded, problem, problem_set.problems)
        if graded
        else [],
        files=[Path(path).name for path in submission.others],
        question=renderer.render_markdown(question),
        key=_render_key(gradebook, problem, renderer),
        seen=_get_stored_entry(row, problem),
        remarks=_list_remarks(gradebook, sheet, problem),
    )
    return feedback.add_formula_styles(html)


def save_entry(
    gradebook: Gradebook, location: AnswerLocation, entry: dict[str, Any]
) -> dict[str, Any]:
    """Save a mark and a remark, unless the stored entry changed since it was shown."""
    problem = _get_problem(gradebook, location)
    remark = str(entry["remark"]).replace("\r\n", "\n").strip()
    try:
        mark = parse_number(str(entry["mark"]).strip(), "The mark")
    except ValueError as error:
        raise ValidationError(f"{error}.") from None
    if not 0 <= (mark or 0) <= problem.points:
        raise ValidationError(
            f"The mark must be from 0 to {format_number(problem.points)}."
        )
    if len(remark) > MAX_REMARK_LENGTH:
        raise ValidationError(
            f"The remark is over {MAX_REMARK_LENGTH:,} characters long."
        )
    with gradebook.lock_sheet() as sheet:
        row = sheet[location.key]
        answer, *current = seen = _get_stored_entry(row, problem)
        if entry["seen"][0] != answer:
            raise ValidationError(
                "The student has handed in a new answer. Reload the page."
            )
        if current not in (entry["seen"][1:], [format_number(mark), remark]):
            raise ValidationError(
                f"This was changed elsewhere, to {current[0] or 'no mark'} "
                f"and “{current[1]}”.",
                seen,
            )
        is_automatic = (
            mark == row.automatic_marks[problem.name]
            and problem.name not in row.set_aside
        )
        manual_mark = (
            None if is_automatic and problem.name not in row.manual_marks else mark
        )
        gradebook.record_entry(location.key, row, problem.name, manual_mark, remark)
        warning = ""
        try:
            gradebook.write_sheet(sheet)
        except SheetInUseError:
            warning = "It will reach grades.csv once your spreadsheet closes that file."
        feedback.write_page(gradebook, location.key, row)
    return {
        "seen": _get_stored_entry(row, problem),
        "status": get_status(row, problem),
        "text": warning,
    }


def _sort_rows(sheet: Sheet) -> list[tuple[str, Row]]:
    return sorted(sheet.items(), key=lambda item: item[1].student.casefold())


def _get_problem(gradebook: Gradebook, location: AnswerLocation) -> Problem:
    return {problem.name: problem for problem in gradebook.problem_set.problems}[
        location.problem
    ]


def _get_stored_entry(row: Row, problem: Problem) -> list[str]:
    name = problem.name
    return [
        row.digests.get(name, ""),
        format_number(row.marks[name]),
        row.remarks.get(name, ""),
    ]


def _render_key(gradebook: Gradebook, problem: Problem, renderer: Renderer) -> str:
    """The rubric above the model answer, or the solution of a problem in code."""
    cells = gradebook.problem_set.key.cells
    if not problem.is_written:
        solutions = [c for c in cells[: problem.cell] if c.metadata.nbgrader.solution]
        return "".join(
            renderer.render_output("text/plain", c.source) for c in solutions[-1:]
        )
    model, title, rubric = cells[problem.cell].source.partition("**Rubric")
    return renderer.render_markdown(f"{title}{rubric}\n\n**Model answer.**\n\n{model}")


def _find_other_writing(
    graded: Graded, problem: Problem, problems: list[Problem]
) -> list[int]:
    """Unassigned prose and, if `problem` has no answer, the other written answers."""
    answers = graded.answers
    if problem.is_written and not answers.get(problem.name):
        written = (answers.get(p.name, ()) for p in problems if p.is_written)
        return sorted(set(graded.stray).union(*written))
    return sorted(set(graded.stray).difference(*answers.values()))


def _list_remarks(
    gradebook: Gradebook, sheet: Sheet, problem: Problem
) -> list[tuple[str, tuple[str, str]]]:
    """Return each (mark, remark) pair in use, after its shortcut letter or "".

    Letters follow the append-only journal, so an unused pair keeps its letter.
    """
    name = problem.name
    in_use = {
        (format_number(row.manual_marks[name]), row.remarks[name])
        for row in sheet.values()
        if name in row.manual_marks and row.remarks.get(name)
    }
    entries = (entry for entry in gradebook.read_journal() if entry.problem == name)
    # Consecutive entries for one student are autosaved drafts of the last one.
    finals = [list(run)[-1] for _, run in groupby(entries, lambda e: e.student)]
    pairs = dict.fromkeys(
        (format_number(e.mark), e.remark)
        for e in finals
        if e.remark and e.mark is not None
    )
    letters = dict(zip(pairs, ascii_lowercase, strict=False))
    ordered = dict.fromkeys([*pairs, *sorted(in_use)])
    return [(letters.get(pair, ""), pair) for pair in ordered if pair in in_use]
