"""Run one notebook, and mark its code."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.execution.alignment import Alignment, Step, align_cells
from booktools.grading.execution.notebook_run import NotebookRun
from booktools.grading.execution.sessions import (
    Limits,
    Outcome,
    SandboxStopped,
    Session,
)
from booktools.grading.execution.test_runner import HIDDEN, TestSuite
from booktools.grading.files import compute_digest
from booktools.grading.results import Graded
from booktools.grading.rich_text import Renderer, render_verbatim
from booktools.grading.submissions.notebooks import Cell

EXTRA_RESTARTS = 6  # beyond one for each of the set's own cells
MAX_NOTED_ERRORS = 3
NOT_RUN = Outcome("Not run: too many cells had been stopped", stopped=True)

type Verdicts = dict[str, Outcome]  # by problem


class Autograder:
    """Grades the key first, so that a broken check fails before any student does."""

    def __init__(self, problem_set: ProblemSet, limits: Limits) -> None:
        self.problem_set = problem_set
        self.test_suite = TestSuite(problem_set)
        pairs = zip(problem_set.handout.cells, problem_set.key.cells, strict=True)
        key_cells = (k if k.metadata.nbgrader.solution else given for given, k in pairs)
        key = [
            Cell(cell.cell_type, cell.source.strip("\n"), cell.id) for cell in key_cells
        ]
        steps = align_cells(key, problem_set).steps
        # Unconfined first, so that Python can save the bytecode of what it imports.
        for self.limits in (replace(limits, confined=False), limits):
            outcomes, _, verdicts = self._run_notebook(steps)
            self.test_suite.is_learning = False
            if failures := [f"{n}: {v.error}" for n, v in verdicts.items() if v.error]:
                raise CourseError(
                    "The key itself fails, so nobody was graded. Fix the problem set, "
                    "or raise --seconds or --megabytes. The page “Writing problems” "
                    "says what a check can do.\n"
                    + "\n".join(_collect_cell_errors(steps, outcomes, {}) + failures)
                )

    def grade_notebook(self, cells: list[Cell]) -> Graded:
        alignment = align_cells(cells, self.problem_set)
        outcomes, visible_verdicts, full_verdicts = self._run_notebook(alignment.steps)
        verdicts = {
            name: _redact_verdict(verdict, visible_verdicts[name])
            for name, verdict in full_verdicts.items()
        }
        written = [p.name for p in self.problem_set.problems if p.is_written]
        prose_indices = sorted(
            {*alignment.unassigned, *(a for n in written for a in alignment.answers[n])}
        )
        marks: dict[str, float | None] = {}
        for problem in self.problem_set.problems:
            if problem.is_written:  # An answer may be in any cell.
                marks[problem.name] = None if prose_indices else 0
            elif (verdict := verdicts[problem.name]) is NOT_RUN:
                marks[problem.name] = None
            else:
                marks[problem.name] = 0 if verdict.error else problem.points
        return Graded(
            marks,
            {
                name: verdict.error
                for name, verdict in verdicts.items()
                if verdict.error
            },
            _collect_cell_errors(alignment.steps, outcomes, verdicts),
            {
                name: _hash_answer(
                    alignment, items or (prose_indices if name in written else [])
                )
                for name, items in alignment.answers.items()
            },
            _render_cells(alignment.steps, outcomes, verdicts),
            alignment.answers,
            alignment.unassigned,
            {name: v.error for name, v in full_verdicts.items() if v.error},
        )

    def _run_notebook(
        self, steps: list[Step]
    ) -> tuple[list[Outcome], Verdicts, Verdicts]:
        """Each step's outcome, the visible checks' verdicts, and all the checks'.

        The notebook runs twice. The first pass records what the student will see, and
        ends before any hidden input enters the sandbox. The second decides the marks.
        """
        stops: dict[object, Outcome] = {}
        with self._run_pass(steps, stops, include_hidden=False) as first:
            outcomes = first.outcomes + [NOT_RUN] * (len(steps) - len(first.outcomes))
            visible = dict.fromkeys(self.test_suite.tests, NOT_RUN) | first.verdicts
            # Reusing the process saves the time of its imports.
            with suppress(SandboxStopped):
                first.session.send_request("reset_namespace")
                second = NotebookRun(
                    self.test_suite, first.session, stops, include_hidden=True
                )
                second.run(steps)
                if all(visible[n].error for n, v in second.verdicts.items() if v.error):
                    return outcomes, visible, second.verdicts
        # A new failure may be due to state left by the first pass, so it is confirmed.
        with self._run_pass(steps, stops, include_hidden=True) as second:
            return outcomes, visible, dict.fromkeys(visible, NOT_RUN) | second.verdicts

    @contextmanager
    def _run_pass(
        self, steps: list[Step], stops: dict[object, Outcome], include_hidden: bool
    ) -> Iterator[NotebookRun]:
        """Run `steps` in a new process, restarting it without each stopped task."""
        max_stops = len(self.problem_set.list_code_cells()) + EXTRA_RESTARTS
        while True:
            with Session(self.limits, self.problem_set.student_files) as session:
                run = NotebookRun(self.test_suite, session, stops, include_hidden)
                try:
                    run.run(steps)
                except SandboxStopped as reason:
                    session.kill_processes()
                    stops[run.task] = Outcome(str(reason), stopped=True)
                    if len(stops) < max_stops:
                        continue
                yield run
                return


def check_student_files(problem_set: ProblemSet) -> None:
    """Run the set's given cells and solutions with only the files that students get."""
    with Session(Limits(confined=False), problem_set.student_files) as session:
        for source, problem, _ in problem_set.list_code_cells():
            visible_source = HIDDEN.sub(r"\1pass", source) if problem else source
            try:
                error = session.run(visible_source).error
            except SandboxStopped:
                return
            if "FileNotFoundError" in error:
                raise CourseError(
                    f"{problem_set.name} reads a file that students would lack "
                    f"({error}). Put it beside the set, and write its whole relative "
                    "path as one string in a cell that students see."
                )


def _redact_verdict(verdict: Outcome, visible_verdict: Outcome) -> Outcome:
    """The student sees a message only if it was recorded before any hidden check."""
    if not verdict.error or verdict.stopped:
        return verdict
    if visible_verdict.error and not visible_verdict.stopped:
        return visible_verdict
    return Outcome(verdict.redacted_error)


def _hash_answer(alignment: Alignment, indices: list[int]) -> str:
    cells = (alignment.steps[index].cell for index in indices)
    return compute_digest([(cell.source, cell.images) for cell in cells])


def _render_cells(
    steps: list[Step], outcomes: list[Outcome], verdicts: dict[str, Outcome]
) -> list[dict[str, str]]:
    renderer = Renderer()
    cells = []
    for step, outcome in zip(steps, outcomes, strict=True):
        cell = step.cell
        if step.test:
            outcome = verdicts[step.test]
        if cell.kind == "markdown":
            parts = [renderer.render_markdown(cell.source, cell.images)]
        else:
            is_hidden = step.is_added or not cell.source
            parts = [] if is_hidden else [render_verbatim(cell.source, "code")]
        parts += [renderer.render_output(*output) for output in outcome.outputs]
        parts += [render_verbatim(outcome.error, "error")] if outcome.error else []
        source = (
            cell.source[:20_000] if step.is_edited and cell.kind == "markdown" else ""
        )
        cells.append({"html": "".join(parts), "source": source})
    return cells


def _collect_cell_errors(
    steps: list[Step], outcomes: list[Outcome], verdicts: dict[str, Outcome]
) -> list[str]:
    """Notes on exceeded limits and on errors in the student's own cells."""
    events = [(f"the checks of {name}", v, False) for name, v in verdicts.items()]
    for step, outcome in zip(steps, outcomes, strict=True):
        first_line = step.cell.source.partition("\n")[0][:40]
        events.append(
            (f"the cell that begins “{first_line}”", outcome, step.origin is None)
        )
    limits: dict[str, str] = {}
    errors: dict[str, str] = {}
    for location, outcome, is_student_cell in events:
        error = outcome.error.partition("\n")[0][:120].rstrip(".")
        if outcome.stopped or "MemoryError" in error or "RunawayOutput" in error:
            limits.setdefault(error, location)
        elif is_student_cell and error not in ("", "NotImplementedError"):
            errors.setdefault(error, location)
    return [
        f"In {location}: {error}."
        for items in (limits, errors)
        for error, location in list(items.items())[:MAX_NOTED_ERRORS]
    ]
