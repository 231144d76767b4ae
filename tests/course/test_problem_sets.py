"""Every problem, against the key, a blank, and the answers that students give."""

import ast
import inspect
import re
from functools import cache

import pytest
from answers import BORROWED, HELPERS, OTHER_METHODS, WRONG
from classroom import load_cached_set, make_solved_notebook, run_notebook

from booktools.grading.assignments.problem_sets import CHECKS, list_set_names


@cache
def list_functions(name):
    """For each function that students write: its source, and its problem's cell."""
    cells = load_cached_set(name).key.cells
    return {
        ast.parse(cells[p.cell - 1].source).body[0].name: (
            cells[p.cell - 1].source,
            p.cell,
        )
        for p in load_cached_set(name).problems
        if not p.is_written
    }


FUNCTIONS = [
    (name, function) for name in list_set_names() for function in list_functions(name)
]


def build_namespace(name, function, answer=None):
    """The key's functions, with one of them replaced by an expression."""
    namespace = {"__name__": "__main__"}
    setup = next(
        c.source for c in load_cached_set(name).key.cells[3:] if c.cell_type == "code"
    )
    exec("\n".join([CHECKS, setup, HELPERS]), namespace)
    exec("\n".join(source for source, _ in list_functions(name).values()), namespace)
    namespace["key"] = namespace[function]
    if answer:
        exec(
            f"def {function}{inspect.signature(namespace['key'])}: return {answer}",
            namespace,
        )
    return namespace


def get_failure(name, function, namespace, hidden):
    """What the visible checks say, or the hidden ones alone; None if they pass."""
    cell = list_functions(name)[function][1]
    source = load_cached_set(name).handout.cells[cell].source
    if hidden:
        tests = load_cached_set(name).key.cells[cell].source
        source = re.search(r"(?s)### BEGIN HIDDEN TESTS.*", tests)[0]
    try:
        exec(source, namespace)
    except AssertionError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", list_set_names())
def test_key_gets_full_marks_and_blank_gets_zero(name):
    problem_set = load_cached_set(name)
    key, blank = (
        run_notebook(make_solved_notebook(problem_set), problem_set),
        run_notebook(problem_set.handout, problem_set),
    )
    assert key.marks == {
        p.name: None if p.is_written else p.points for p in problem_set.problems
    }
    assert not re.search('class="(error|tex)"', "".join(c["html"] for c in key.cells))
    assert set(blank.marks.values()) == {0} and blank.notes == []


@pytest.mark.parametrize("name", list_set_names())
def test_stated_points_match_metadata(name):
    text = "\n".join(cell.source for cell in load_cached_set(name).handout.cells)
    stated = re.findall(r"\*\*(\w+) \((\d+) points?\)", text)
    assert stated == [(p.name, str(p.points)) for p in load_cached_set(name).problems]
    for problem in load_cached_set(name).problems:
        assert (
            "**Rubric.**" in load_cached_set(name).key.cells[problem.cell].source
        ) == problem.is_written


@pytest.mark.parametrize(("name", "function", "answer", "advice"), WRONG)
def test_typical_mistake_fails_with_advice(name, function, answer, advice):
    namespace = build_namespace(name, function, answer)
    assert advice in get_failure(name, function, namespace, hidden=False)
    assert get_failure(name, function, namespace, hidden=True)


@pytest.mark.parametrize(("name", "function", "answer"), BORROWED)
def test_library_call_fails(name, function, answer):
    namespace = build_namespace(name, function, answer)
    for hidden in (False, True):
        assert "hands the work to" in get_failure(name, function, namespace, hidden)


@pytest.mark.parametrize(("name", "function", "answer"), OTHER_METHODS)
def test_alternative_solution_passes(name, function, answer):
    namespace = build_namespace(name, function, answer)
    for hidden in (False, True):
        assert get_failure(name, function, namespace, hidden) is None


@pytest.mark.parametrize(("name", "function"), FUNCTIONS)
def test_pasted_results_pass_only_the_visible_checks(name, function):
    namespace = build_namespace(name, function)
    seen = []
    namespace[function] = lambda *given: (
        seen.append(namespace["key"](*given)) or seen[-1]
    )
    assert get_failure(name, function, namespace, hidden=False) is None
    replay = iter(seen * 10)
    namespace[function] = lambda *given: next(replay)
    assert get_failure(name, function, namespace, hidden=False) is None
    assert get_failure(name, function, namespace, hidden=True)
