"""A student's feedback: every mark, with the reason for each point lost."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
import nbformat

from booktools import typesetting
from booktools.grading.assignments.problem_sets import Problem
from booktools.grading.files import make_slug, write_atomically
from booktools.grading.gradebook.rows import Row
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.results import Graded
from booktools.grading.rich_text import Renderer
from booktools.grading.tables import format_number

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
TEMPLATES.filters["number"] = format_number


@dataclass(frozen=True)
class FeedbackLine:
    problem: Problem
    mark: float | None
    reason: str  # the grader's, as plain text
    remark: str  # the instructor's, which may hold formulas


def get_page_path(output_directory: Path, student: str) -> Path:
    return output_directory / "feedback" / f"{make_slug(student)}.html"


def load_result(gradebook: Gradebook, key: str, row: Row) -> Graded | None:
    """The result for `row`'s notebook; None if it has no record."""
    submission = gradebook.records.load_submission(key)
    if submission and submission.run:
        return gradebook.records.load_graded(submission.run)
    return None if row.notebook else Graded({})


def write_page(gradebook: Gradebook, key: str, row: Row) -> None:
    """Write the student's page, which holds no script and loads nothing."""
    if graded := load_result(gradebook, key, row):
        page = TEMPLATES.get_template("feedback.html").render(
            set=gradebook.problem_set,
            row=row,
            graded=graded,
            lines=_build_lines(gradebook, row, graded),
            typeset=Renderer().render_remark,
        )
        write_atomically(
            get_page_path(gradebook.output_directory, row.student),
            add_formula_styles(page),
        )


def render_notebook(gradebook: Gradebook, row: Row, graded: Graded) -> str:
    """The marks and reasons, for a system that can return only what it was given."""
    problem_set = gradebook.problem_set
    total = f"{format_number(row.score)} of {format_number(problem_set.points)} points"
    parts = [
        f"# Feedback on {problem_set.name}: {total}",
        _escape_markdown(row.comment),
    ]
    for line in _build_lines(gradebook, row, graded):
        points = f"{format_number(line.mark)} of {format_number(line.problem.points)}"
        parts += [
            f"### {line.problem.name}: {points}",
            _escape_markdown(line.reason),
            _escape_remark(line.remark),
        ]
    if row.adjustment:
        parts.append(f"### Your instructor's adjustment: {row.adjustment:+g}")
    parts += map(_escape_markdown, graded.notes)
    cells = [nbformat.v4.new_markdown_cell(part) for part in parts if part]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


def add_formula_styles(page: str) -> str:
    styles = typesetting.stylesheet(page)
    return page.replace("</head>", f"<style>{styles}</style></head>", 1)


def explain_mark(problem: Problem, row: Row, graded: Graded) -> str:
    name, mark = problem.name, row.marks[problem.name]
    failure = graded.failures.get(name, "")
    if mark is None:
        return "Not marked yet."
    if failure == "NotImplementedError":
        failure = "No answer, here or in a function that this one uses."
    if name not in row.manual_marks:
        return "No answer." if problem.is_written else failure or "Passes every check."
    if mark == problem.points:
        return "Full marks."
    deduction = (
        f"Your instructor took off {format_number(round(problem.points - mark, 6))}"
    )
    if failure:
        return f"{failure} {deduction}."
    return (
        f"{deduction}."
        if row.remarks.get(name)
        else f"{deduction}, and left no remark."
    )


def _build_lines(gradebook: Gradebook, row: Row, graded: Graded) -> list[FeedbackLine]:
    return [
        # Until the problem is marked, its remark may be about an earlier answer.
        FeedbackLine(
            p, mark, explain_mark(p, row, graded), "" if mark is None else remark
        )
        for p in gradebook.problem_set.problems
        for mark, remark in [(row.marks[p.name], row.remarks.get(p.name, ""))]
    ]


def _escape_markdown(text: str) -> str:
    """Return inline Markdown that renders as `text`."""

    def escape_match(match: re.Match[str]) -> str:
        # MathJax finds delimiters after Markdown is rendered, but not across elements.
        template = "<span>&#{};</span>" if match[0] in "$\\" else "&#{};"
        return template.format(ord(match[0]))

    markup = r"[$\\`*_\[\]<>&#|~]|^[-+\s]|(?<=\d)[.)](?!\S)|:(?=//)"
    return "<br>".join(re.sub(markup, escape_match, part) for part in text.split("\n"))


def _escape_remark(remark: str) -> str:
    """Escape all of `remark` but the formulas that the feedback page typesets."""
    parts, offset = [], 0
    for start, end, tex, display in typesetting.Typesetter().find(remark):
        delimiter = "$$" if display else "$"
        formula = delimiter + " ".join(tex.split()) + delimiter
        parts.append(_escape_markdown(remark[offset:start]))
        parts.append(_escape_markdown(tex) if display is None else formula)
        offset = end
    return "".join([*parts, _escape_markdown(remark[offset:])])
