"""Run a set's tests in the grader's own process, against a student's sandbox.

Tests, expected values and verdicts never enter the sandbox. A name in a test has the
value from the set's given cells, and is fetched only if a solution binds or mutates it.
"""

import ast
import builtins
import io
import re
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from textwrap import dedent
from types import CodeType, FunctionType
from typing import Any

from booktools.grading.assignments import checks, source_analysis
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.execution.remote import RemoteObject, SandboxProxy
from booktools.grading.execution.sandbox import serialization, side_effects
from booktools.grading.execution.sessions import Outcome, Session

HIDDEN = re.compile(
    r"(?ms)^([ \t]*)[^\w\n]*BEGIN HIDDEN TESTS\s*?\n(.*?)^[^\w\n]*END HIDDEN TESTS"
)


@dataclass
class CheckCell:
    """One cell of checks."""

    code: CodeType
    visible_code: CodeType  # without the hidden regions
    literals: set[str]  # its string constants, which hold no data from a student
    used_names: set[str]
    given: dict[str, Any]  # what the given cells above it have defined
    rebound_names: set[str]  # the names that cells have set since the test before it


class TestSuite:
    """A set's compiled tests. Run the key first, with `is_learning` set."""

    def __init__(self, problem_set: ProblemSet) -> None:
        self.is_learning = True
        self.object_paths: set[str] = set()  # see SandboxProxy
        self.answer_names = problem_set.answer_names
        self.tests: dict[str, CheckCell] = {}
        self.scope: dict[str, Any] = {"__name__": "__main__"}  # every test's globals
        cells = problem_set.list_code_cells()
        self.is_seeded = any(test and "seed" in source for source, test, _ in cells)
        expected_names = set().union(
            *(
                source_analysis.find_used_names(s, everywhere=bool(t))
                for s, t, _ in cells
            )
        )
        rebound_names: set[str] = set()
        for source, test, solution in cells:
            if test:
                code = source_analysis.parse_source(HIDDEN.sub(_isolate_region, source))
                visible_code = source_analysis.parse_source(
                    HIDDEN.sub(r"\1pass", source)
                )
                given = {n: v for n, v in self.scope.items() if n in expected_names}
                self.tests[test] = CheckCell(
                    compile(code, f"<{test}>", "exec"),
                    compile(visible_code, f"<{test}>", "exec"),
                    source_analysis.find_strings(source),
                    source_analysis.find_used_names(source, everywhere=True),
                    _copy_globals(given),
                    rebound_names,
                )
                rebound_names = set()
                continue
            rebound_names |= source_analysis.find_bound_names(source)
            self._run_given_cell(source, only_imports=solution)
            if solution:
                self._remove_names(
                    source_analysis.find_bound_names(source, imports=False)
                )

    def _run_given_cell(self, source: str, only_imports: bool) -> None:
        """A statement that needs a solution fails, so its names are fetched later."""
        for statement in source_analysis.parse_source(source).body:
            if isinstance(statement, source_analysis.IMPORTS) or not only_imports:
                code = ast.unparse(statement)
                try:
                    _run_silently(code, self.scope)
                except Exception:
                    self._remove_names(source_analysis.find_bound_names(code))

    def _remove_names(self, removed_names: set[str]) -> None:
        for name in removed_names:
            self.scope.pop(name, None)


class StudentTests:
    """The tests of one student's running notebook."""

    def __init__(self, test_suite: TestSuite, session: Session) -> None:
        self.test_suite = test_suite
        self.proxy = SandboxProxy(
            session, test_suite.object_paths, test_suite.is_learning
        )
        self.proxy.is_seeded = test_suite.is_seeded
        self.carried_globals: dict[str, Any] = {}  # what earlier visible checks defined
        self.initial_globals: dict[str, Any] = {}

    def run_checks(self, problem: str, include_hidden: bool) -> Outcome:
        """Run the checks of `problem`. The outcome has no error if they pass."""
        test, scope = self.test_suite.tests[problem], self.test_suite.scope
        self.proxy.session.begin_cell()
        if self.test_suite.is_learning:
            test.given = {n: v for n, v in test.given.items() if self._is_given(n, v)}
        for name in test.rebound_names:
            self.carried_globals.pop(name, None)
        scope.clear()
        scope.update(
            _copy_globals(test.given) | self.carried_globals, check=self._make_check()
        )
        scope.update(__name__="__main__", __builtins__=self._make_builtins())
        self.initial_globals = dict(scope)
        try:
            # Fetched now, in case a function that is passed as an argument uses them.
            for name in test.used_names & self.test_suite.answer_names - scope.keys():
                with suppress(Exception):
                    self._fetch_name(name)
            _run_silently(test.code if include_hidden else test.visible_code, scope)
        except Exception as error:
            return Outcome(
                _describe_error(error), redacted_error=_redact_error(error, test)
            )
        finally:
            self.carried_globals |= {
                n: v
                for n, v in scope.items()
                if self.initial_globals.get(n, self) is not v
            }
        return Outcome()

    def _is_given(self, name: str, value: Any) -> bool:
        """Whether `value` equals the sandbox's, so that no solution has mutated it."""
        if getattr(value, "__name__", "") == "matplotlib.pyplot":
            return False  # A student's figures are in the sandbox.
        if source_analysis.is_code(value):
            return True
        with suppress(Exception):
            local_state = serialization.encode_value(value)
            return repr(local_state) == repr(
                side_effects.encode_state(self.proxy.fetch_variable(name))
            )
        return False

    def _make_check(self) -> Callable[..., None]:
        overrides = {"_call_with_monitor": self.proxy.call_with_monitor}
        check = FunctionType(checks.check.__code__, vars(checks) | overrides)
        check.__kwdefaults__ = checks.check.__kwdefaults__
        return check

    def _make_builtins(self) -> dict[str, Any]:
        """Builtins that fetch any undefined name from the sandbox."""
        fetch = self._fetch_name

        class Builtins(dict[str, Any]):
            def __missing__(self, name: str) -> Any:
                return fetch(name)

        builtin_names = vars(builtins).keys() - self.test_suite.answer_names
        return Builtins({name: getattr(builtins, name) for name in builtin_names})

    def _fetch_name(self, name: str) -> Any:
        value = self.proxy.fetch_variable(name)
        if isinstance(value, RemoteObject):  # Data is not cached: a call may change it.
            self.test_suite.scope[name] = self.initial_globals[name] = value
        return value


def _isolate_region(region: re.Match[str]) -> str:
    """Later checks can use what the visible ones define, and nothing else."""
    code = ast.unparse(source_analysis.parse_source(dedent(region[2])))
    return f"{region[1]}exec({code!r}, globals() | locals())"


def _copy_globals(given: dict[str, Any]) -> dict[str, Any]:
    """One student's tests must not change the next one's data."""
    copies = {}
    for name, value in given.items():
        with suppress(Exception):
            copies[name] = value if source_analysis.is_code(value) else deepcopy(value)
    return copies


def _run_silently(code: CodeType | str, scope: dict[str, Any]) -> None:
    sink = io.StringIO()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(code, scope)


def _redact_error(error: Exception, test: CheckCell) -> str:
    """Describe `error` with no text from the sandbox, which has seen hidden inputs."""
    if redacted := vars(error).get("redacted"):
        prefix, function, message = redacted
        # A remote function's `__name__` would come from the sandbox.
        name = function.__name__ if isinstance(function, FunctionType) else "your code"
        name = function._access_path if isinstance(function, RemoteObject) else name
        return f"{prefix}{name} {message}"
    if isinstance(error, AssertionError):
        is_literal = str(error) in test.literals
        return _describe_error(error) if is_literal else "A hidden check fails."
    builtin = next(c for c in type(error).__mro__ if c.__module__ == "builtins")
    return f"A hidden check raises {builtin.__name__}."


def _describe_error(error: Exception) -> str:
    """One line: NumPy's and pandas' later lines contain the expected value."""
    message = str(error).strip().partition("\n")[0][:500]
    if isinstance(error, AssertionError):
        return message or "A check fails."
    return f"{type(error).__name__}: {message}".removesuffix(": ")
