"""Run a notebook's cells and their checks in order, in one process."""

import re

from booktools.grading.assignments import source_analysis
from booktools.grading.execution.alignment import Step
from booktools.grading.execution.sessions import Outcome, Session
from booktools.grading.execution.test_runner import StudentTests, TestSuite

UNANSWERED = re.compile(r"^NotImplementedError|\bNameError")


class NotebookRun:
    """One pass through a notebook, which skips the tasks in `stops`."""

    def __init__(
        self,
        test_suite: TestSuite,
        session: Session,
        stops: dict[object, Outcome],
        include_hidden: bool,
    ) -> None:
        self.test_suite = test_suite
        self.session = session
        self.stops = stops
        self.include_hidden = include_hidden
        self.student_tests = StudentTests(test_suite, session)
        self.task: object = None  # the current task, as a key of `stops`
        self.outcomes: list[Outcome] = []
        self.verdicts: dict[str, Outcome] = {}

    def run(self, steps: list[Step]) -> None:
        for index, step in enumerate(steps):
            self.outcomes.append(self._run_cell(index, step))
            if step.test:
                self._test_problem(step.test, index)
        # A function may be defined, or redefined, below its checks.
        for problem, index in {
            s.test: index for index, s in enumerate(steps) if s.test
        }.items():
            above, below = (
                _find_function_names(part)
                for part in (steps[:index], steps[index + 1 :])
            )
            redefined = above & below & self.test_suite.answer_names
            if redefined or UNANSWERED.search(self.verdicts[problem].error):
                self._test_problem(problem, None)

    def _run_cell(self, index: int, step: Step) -> Outcome:
        code = step.cell.source if step.cell.kind == "code" else ""
        if (
            step.test and not step.is_edited
        ):  # Later cells may use what the checks define.
            code = source_analysis.extract_definitions(code, computed=True)
        if stop := self.stops.get(index):  # Its definitions are still run.
            self.task = (index, "definitions")
            if self.task not in self.stops:
                self.session.run(source_analysis.extract_definitions(code))
            return stop
        self.task = index
        outcome = self.session.run(code) if code else Outcome()
        if outcome.error.startswith("ModuleNotFoundError"):  # Run the rest of the cell.
            retry = self.session.run(source_analysis.guard_imports(code))
            return Outcome(outcome.error, retry.outputs)
        return outcome

    def _test_problem(self, problem: str, index: int | None) -> None:
        earlier = self.verdicts.get(problem)
        if (earlier and not earlier.error) or (
            index is None and self._is_reused(problem)
        ):
            return
        self.task = (index, problem)
        stop = self.stops.get(self.task)
        self.verdicts[problem] = stop or self.student_tests.run_checks(
            problem, self.include_hidden
        )

    def _is_reused(self, problem: str) -> bool:
        """Whether a later problem's answer rebinds a name that `problem` tests."""
        tests = list(self.test_suite.tests.values())
        test = self.test_suite.tests[problem]
        later = tests[tests.index(test) + 1 :]
        return any(
            t.rebound_names & test.used_names & self.test_suite.answer_names
            for t in later
        )


def _find_function_names(steps: list[Step]) -> set[str]:
    return set(re.findall(r"(?m)^def (\w+)", "\n".join(s.cell.source for s in steps)))
