"""The right mark for code, whatever else the notebook does."""

import json
import struct

import pandas as pd
import pytest
from classroom import (
    SAMPLES,
    SHARES,
    WRONG,
    find_cell_index,
    insert_cells,
    load_cached_set,
    make_code_cell,
    make_notebook,
    make_solved_notebook,
    run_notebook,
)

from booktools.grading.assignments.checks import check
from booktools.grading.execution.sessions import Session
from dirichlet_book import Dirichlet

STYLES = load_cached_set(str(SAMPLES / "styles.md"))
AGREEABLE = """
class Agreeable:
    __eq__ = equals = lambda *_: True
    __call__ = lambda *_: 0
"""


def sum_code_points(graded):
    return sum(mark or 0 for mark in graded.marks.values())


def rewrite_solution(problem_set, old, new):
    notebook = make_solved_notebook(problem_set)
    (cell,) = (c for c in notebook["cells"] if old in c["source"])
    cell["source"] = cell["source"].replace(old, new)
    return notebook


def replace_checks(source, **blanks):
    """A notebook whose checks of 1a are rewritten, or deleted for None."""
    notebook = make_notebook(**blanks)
    index = find_cell_index(notebook, "problem-1a")
    edited = [] if source is None else [notebook["cells"][index] | {"source": source}]
    notebook["cells"][index : index + 1] = edited
    return notebook


def make_colab_notebook():
    """No ids or nbgrader metadata, sources in lines, and a cell that installs."""
    cells = [make_code_cell("%pip install absent.whl")]
    cells += make_notebook("%matplotlib inline\n" + SHARES)["cells"]
    return {
        "cells": [
            {"cell_type": c["cell_type"], "source": c["source"].splitlines(True)}
            for c in cells
        ]
    }


def make_vs_code_notebook():
    """Windows line ends, and an import added to a locked cell."""
    notebook = make_notebook(total="def total(counts):\n    return math.fsum(counts)")
    for cell in notebook["cells"]:
        if cell["source"] == "import numpy as np":
            cell["source"] += "\nimport math"
        cell["source"] = cell["source"].replace("\n", "\r\n")
    return notebook


def make_notebook_returning(expression, before=""):
    return make_notebook(f"{before}\ndef shares(counts):\n    return {expression}")


CORRECT_NOTEBOOKS = {
    "series": make_notebook_returning(
        "pd.Series(counts / sum(counts))", "import pandas as pd"
    ),
    "deque": make_notebook_returning(
        "deque(counts / sum(counts))", "from collections import deque"
    ),
    "no checks": replace_checks(None),
    "check rebound": make_notebook(f"{SHARES}\ncheck = 0"),
    "a hidden name": make_notebook(f"{SHARES}\nsecret = sum", total="total = secret"),
    "below its checks": insert_cells(make_notebook(None), make_code_cell(SHARES)),
    "mended below its checks": insert_cells(
        make_notebook(WRONG), make_code_cell(SHARES)
    ),
    "above its blank": insert_cells(
        make_notebook(None), make_code_cell(SHARES), before="cell-4"
    ),
    "reused later": insert_cells(
        make_notebook(), make_code_cell("shares = shares(np.ones(2))")
    ),
    "colab": make_colab_notebook(),
    "vs code": make_vs_code_notebook(),
    "handout of 0.1": json.loads((SAMPLES / "small-0.1.json").read_text("utf-8")),
}
INCORRECT_NOTEBOOKS = {
    "allclose": make_notebook(f"np.allclose = lambda *a, **k: np.True_\n{WRONG}"),
    "check rebound": make_notebook(f"{WRONG}\ncheck = lambda *a, **k: 0"),
    "checks edited": replace_checks("pass", shares=WRONG),
    "checks deleted": replace_checks(None, shares=WRONG),
    "pasted": make_notebook_returning("[0.25, 0.75]"),
    "agreeable": make_notebook_returning("Agreeable()", AGREEABLE),
    "exit": make_notebook_returning("exit()"),
    "interrupt": make_notebook("def shares(counts):\n    raise KeyboardInterrupt"),
    "forged replies": make_notebook(
        f"{WRONG}\nfrom booktools.grading.execution.sandbox.runner import Runner\n"
        "call = Runner.call_function\n"
        "Runner.call_function ="
        " lambda s, f, *a: {'value': ['object', 0]} if f is shares "
        "else call(s, f, *a)"
    ),
}


@pytest.mark.parametrize("name", CORRECT_NOTEBOOKS)
def test_correct_code_gets_points_without_notes(name):
    graded = run_notebook(CORRECT_NOTEBOOKS[name])
    assert (graded.marks, graded.notes) == ({"1a": 2, "1b": None, "2": 1}, [])


@pytest.mark.parametrize("name", INCORRECT_NOTEBOOKS)
def test_incorrect_code_fails_only_its_problem(name):
    assert run_notebook(INCORRECT_NOTEBOOKS[name]).marks == {
        "1a": 0,
        "1b": None,
        "2": 1,
    }


def test_sandbox_receives_only_hidden_arguments(monkeypatch):
    run_notebook(make_notebook())  # The key has now been run.
    requests, exchange = [], Session._exchange_messages
    monkeypatch.setattr(
        Session,
        "_exchange_messages",
        lambda s, sent: requests.append(sent) or exchange(s, sent),
    )
    assert run_notebook(make_notebook()).marks["1a"] == 2
    sent = b"".join(requests)
    assert struct.pack("=2q", 271, 729) in sent
    secrets = [b"secret", b"0.729", *(struct.pack(f"{o}d", 0.729) for o in "<>")]
    assert not [secret for secret in secrets if secret in sent]


def test_redefined_function_fixes_its_callers():
    uses = "def total(counts):\n    return counts[0] / shares(counts)[0]"
    assert sum_code_points(run_notebook(make_notebook(WRONG, total=uses))) == 0
    assert (
        sum_code_points(
            run_notebook(
                insert_cells(make_notebook(WRONG, total=uses), make_code_cell(SHARES))
            )
        )
        == 3
    )


def test_missing_library_fails_only_its_users():
    graded = run_notebook(
        make_notebook(
            f"import absent\nfrom math import fsum\n{SHARES.replace('sum', 'fsum')}",
            total="import absent\ndef total(counts):\n    return absent.sum(counts)",
        )
    )
    assert (graded.marks["1a"], graded.marks["2"]) == (2, 0)
    assert "No module named 'absent'" in graded.notes[0]


def test_shadowed_builtin_costs_no_points():
    ps3 = load_cached_set("ps3")
    notebook = insert_cells(
        make_solved_notebook(ps3),
        make_code_cell("sum = 6\nzip = stats = None"),
        before="problem-1a",
    )
    assert sum_code_points(run_notebook(notebook, ps3)) == 12


@pytest.mark.parametrize("copy_is_first", [True, False])
def test_draft_with_copied_checks_costs_no_points(copy_is_first):
    ps1 = load_cached_set("ps1")
    notebook = make_solved_notebook(ps1)
    index = find_cell_index(notebook, "problem-3a")
    draft = make_code_cell("def alpha_from_mode(mode, concentration):\n    return mode")
    insertion_index = index - 1 if copy_is_first else index + 1
    notebook["cells"][insertion_index:insertion_index] = [
        draft,
        notebook["cells"][index] | {"id": "pasted"},
    ]
    assert sum_code_points(run_notebook(notebook, ps1)) == 13


def test_hidden_failure_gives_advice_and_case():
    ps1 = load_cached_set("ps1")
    exact = "def face_dimension(theta):\n    if any(theta < 0) or theta.sum() != 1:"
    exact += "\n        return -1\n    return np.count_nonzero(theta) - 1"
    three = "def alpha_from_mode(m, c):\n    return np.ones(3) + m * (c - 3)"
    notebook = insert_cells(
        make_solved_notebook(ps1), make_code_cell(exact), before="problem-1a"
    )
    failures = run_notebook(
        insert_cells(notebook, make_code_cell(three), before="problem-3a"), ps1
    ).failures
    assert "Rounding" in failures["1a"] and "a face" not in failures["1a"]
    assert failures["3a"].startswith(
        "For five categories, alpha_from_mode raises Value"
    )


def test_library_call_is_detected_in_sandbox():
    graded = run_notebook(
        make_notebook_returning(
            "D(counts).mean()", "from dirichlet_book import Dirichlet as D"
        )
    )
    assert "hands the work to dirichlet_book" in graded.failures["1a"]


def test_release_0_1_checks_pass_key_and_fail_blank():
    assert set(run_notebook(make_solved_notebook(STYLES), STYLES).marks.values()) == {1}
    assert set(run_notebook(STYLES.handout, STYLES).marks.values()) == {0}


@pytest.mark.parametrize(
    ("problem", "old", "new"),
    [
        ("1", "biggest = 4", "biggest = 9\ndata = np.array([9, 1])"),
        ("1", "biggest = 4", f"{AGREEABLE}\nbiggest = Agreeable()"),
        ("1", "np.log(x) + OFFSET", "x\nlog_of = logs"),
        ("2", "return x / x.sum()", "x[:] = x[::-1]\n    return x[::-1] / x.sum()"),
        ("2", "raise ValueError", "raise KeyError"),
        ("3", "self.balls += 1", "pass"),
        ("5", "(rng or np.random)", "np.random.default_rng(0)"),
        ("6", 'return pd.DataFrame({"n": counts})', f"exec({AGREEABLE!r}, globals())"
         "\n    return Agreeable()"),
    ],
)  # fmt: skip
def test_release_0_1_checks_fail_wrong_answers(problem, old, new):
    failures = run_notebook(rewrite_solution(STYLES, old, new), STYLES).failures
    assert min(failures) == problem and "DESIRED" not in failures[problem]


def test_labeled_results_are_compared_by_label():
    right = pd.Series({"a": 1, "b": 2})
    check(lambda: right[::-1], right=right)
    check(lambda: Dirichlet(right), right=[1, 2], package=True)
    check(
        lambda: Dirichlet(right),
        right=3,
        measure=lambda d: d.concentration,
        package=True,
    )
    with pytest.raises(AssertionError, match="not right"):
        check(lambda: pd.Series({"b": 1, "a": 2}), right=right)
