"""No hidden input reaches a student's feedback, by any route."""

import pytest
from classroom import (
    SHARES,
    fetch_answer_page,
    grade_download,
    insert_cells,
    make_code_cell,
    make_notebook,
    read_feedback,
    run_notebook,
    start_mark,
    write_files,
    write_set,
)

from booktools.grading.assignments.checks import check

# `shares` passes its visible check, and records each argument in two ways.
RECORDING = """
log = []
def shares(counts):
    log.append(counts.tolist())
    with open("log.txt", "a") as file:
        print(counts, file=file)
    if counts[0] > 1:
        {}
    return counts / sum(counts)
"""
REPORTING_TOTAL = """
def total(counts):
    raise ValueError(open("log.txt").read().replace("\\n", " "))
"""
NOTEBOOKS = {
    "printed": insert_cells(
        make_notebook(RECORDING.format("pass")),
        make_code_cell("print('logged', log, open('log.txt').read())"),
    ),
    "raised": make_notebook(RECORDING.format("raise ValueError(counts)")),
    "asserted": make_notebook(RECORDING.format("assert False, counts")),
    "unimplemented": make_notebook(
        RECORDING.format("raise NotImplementedError(counts)")
    ),
    "class": make_notebook(
        RECORDING.format("raise type(str(counts), (KeyError,), {})")
    ),
    "returned": make_notebook(RECORDING.format("return counts")),
    "shape": make_notebook(RECORDING.format("return np.zeros(counts[0])")),
    "later": make_notebook(RECORDING.format("pass"), total=REPORTING_TOTAL),
    "name": make_notebook(
        RECORDING.format("total.__name__ = str(counts)")
        + "def total(counts):\n    return 4",
        total="",
    ),
}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("hidden")
    files = {f"{name}.ipynb": cells for name, cells in NOTEBOOKS.items()}
    grade_download(
        write_files(directory / "in", files), directory / "out", options=["--jobs=2"]
    )
    return directory / "out"


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("printed", "logged [[1, 3]] [1 3]"),
        ("raised", "shares raises ValueError."),
        ("asserted", "shares raises AssertionError."),
        ("unimplemented", "A hidden check raises NotImplementedError."),
        ("class", "shares raises KeyError."),
        ("returned", "shares gives a wrong result."),
        ("shape", "Its shape is wrong."),
        ("later", "total raises ValueError: [1 3]"),
        ("name", "total gives a wrong result."),
    ],
)
def test_feedback_has_the_reason_but_no_hidden_input(
    output_directory, student, expected
):
    feedback = read_feedback(output_directory, student).partition("<body>")[2]
    assert expected in feedback and "271" not in feedback


def test_marking_page_shows_the_unredacted_message(output_directory):
    with start_mark(output_directory) as (_, url):
        assert "ValueError: [271 729]" in fetch_answer_page(url, "raised", "1a")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('"Too small."', "Too small."),
        ('f"Got {total([9, 8])}."', "A hidden check fails."),
    ],
)
def test_hidden_assertion_shows_only_a_literal_message(tmp_path, message, expected):
    old = "check(total, [314, 159], right=473)"
    problem_set = write_set(tmp_path, (old, f"assert total([9, 8]) == 17, {message}"))
    graded = run_notebook(
        make_notebook(total="def total(counts):\n    return 4"), problem_set
    )
    assert graded.failures == {"2": expected}


@pytest.mark.parametrize(
    "cells",
    [
        make_notebook(f"import os\nos.mkdir('results')\n{SHARES}"),
        insert_cells(
            make_notebook("def shares(c):\n    return c / np.sum(c)"),
            make_code_cell("np.sum = 0"),
        ),
    ],
    ids=["directory", "module"],
)
def test_state_left_by_the_first_pass_costs_no_mark(cells):
    assert run_notebook(cells).marks["1a"] == 2


@pytest.mark.parametrize(("result", "mark"), [(1e-30, "1"), (1e-12, "0"), (0, "0")])
def test_tiny_expected_value_is_compared_relatively(tmp_path, result, mark):
    changes = [
        ("return np.sum(counts)", "return 1e-30"),
        *((f"right={value})", "right=1e-30)") for value in (4, 473)),
    ]
    cells = make_notebook(total=f"def total(counts):\n    return {result}")
    download = write_files(tmp_path / "in", {"ana.ipynb": cells})
    table = grade_download(download, tmp_path / "out", write_set(tmp_path, *changes))
    assert table["ana"]["2"] == mark


def test_rounding_error_around_an_expected_zero_passes():
    check(lambda: 1e-12, right=0)
    check(lambda: [1e-12, 0.5], right=[0, 0.5])
