"""A written answer is found wherever it stands, and gets no zero unread."""

import pytest
from classroom import (
    find_cell_index,
    insert_cells,
    load_cached_set,
    make_code_cell,
    make_notebook,
    make_solved_notebook,
    make_text_cell,
    run_notebook,
)

from booktools.grading.execution.alignment import align_cells
from booktools.grading.submissions.notebooks import parse_cell

PS1 = load_cached_set("ps1")


def find_answers(notebook, problem_set=PS1):
    alignment = align_cells(
        [parse_cell(cell) for cell in notebook["cells"]], problem_set
    )
    indices_by_name = {**alignment.answers, "stray": alignment.unassigned}
    return {
        n: [alignment.steps[index].cell.source for index in indices]
        for n, indices in indices_by_name.items()
    }


@pytest.mark.parametrize("in_the_question", [False, True])
def test_duplicated_question_keeps_its_answer(in_the_question):
    notebook = make_solved_notebook(PS1, written=False)
    index = find_cell_index(notebook, "problem-2b")
    copy = notebook["cells"][index - 1] | {"id": "pasted"}
    notebook["cells"][index - in_the_question]["source"] = "It is 9.72."
    insert_cells(notebook, copy, before="problem-1a")
    assert find_answers(notebook)["2b"] == ["It is 9.72."]
    assert run_notebook(notebook, PS1).marks["2b"] is None


@pytest.mark.parametrize("name", ["ps1", "ps3"])  # Set 3 ends with a question.
def test_answers_in_last_cell_require_marking(name):
    problem_set = load_cached_set(name)
    notebook = insert_cells(
        make_solved_notebook(problem_set, written=False),
        make_text_cell("All my answers."),
    )
    marks = run_notebook(notebook, problem_set).marks
    assert {marks[p.name] for p in problem_set.problems if p.is_written} == {None}
    assert ["All my answers."] in find_answers(notebook, problem_set).values()


def test_answer_includes_following_cells_and_can_move():
    notebook = make_solved_notebook(PS1, written=False)
    notebook["cells"].insert(
        find_cell_index(notebook, "problem-1b") + 1, make_text_cell("Down here.")
    )
    moved = notebook["cells"].pop(find_cell_index(notebook, "problem-3c")) | {
        "source": "Moved."
    }
    answers = find_answers(insert_cells(notebook, moved))
    assert (answers["1b"], answers["3c"]) == (["Down here."], ["Moved."])
    assert answers["2b"] == answers["stray"] == []
    assert answers["3a"][0].startswith("def alpha_from_mode")


@pytest.mark.parametrize(
    ("notebook", "mark"),
    [
        (make_notebook(answer=None), 0),
        (make_notebook(answer=""), 0),
        (
            insert_cells(
                make_notebook(answer=None), make_code_cell("# 1b: they share a total")
            ),
            None,
        ),
        (
            make_notebook(
                answer=None, total="def total(n):  # 1b: one total\n    pass"
            ),
            None,
        ),
    ],
)
def test_blank_answer_gets_zero_only_without_other_prose(notebook, mark):
    assert run_notebook(notebook).marks["1b"] == mark
