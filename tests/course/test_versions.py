"""The latest version is graded, in any order of downloads."""

import pytest
from classroom import edit_row, grade_download, make_notebook, read_rows, write_files

WRONG, RIGHT = make_notebook(total="def total(counts):\n    return 0"), make_notebook()
NAMES = {
    "Canvas": ("bob_102_9002_small.ipynb", "bob_LATE_102_9050_small-1.ipynb"),
    "Blackboard": tuple(
        f"S_bob_attempt_2027-01-0{day}-10-00-00_small.ipynb" for day in (2, 3)
    ),
    "Moodle": ("Bob_7_assignsubmission_file/small.ipynb",) * 2,
    "by hand": ("bob.ipynb", "bob.ipynb"),
}


def write_downloads(tmp_path, system, first=WRONG):
    early, late = NAMES[system]
    return (
        write_files(tmp_path / "early", {early: first}),
        write_files(tmp_path / "late", {late: RIGHT}),
    )


def grade_and_get_score(directory, use=()):
    (row,) = grade_download(directory, directory.parent / "out", use=use).values()
    return row["score"] or row["partial_score"]


@pytest.mark.parametrize("system", NAMES)
def test_regrading_first_download_keeps_late_work(tmp_path, system, capsys):
    early, late = write_downloads(tmp_path, system)
    low, high = grade_and_get_score(early), grade_and_get_score(late, use=[late])
    assert float(low) < float(high) and "this replaces" in capsys.readouterr().out
    assert (
        grade_and_get_score(early) == high
        and "kept the notebook from" in capsys.readouterr().out
    )
    assert (
        grade_and_get_score(early, use=[early]) == high
    )  # A directory only breaks ties.
    assert (
        grade_and_get_score(early, use=list(early.rglob("*.ipynb")))
        == grade_and_get_score(late)
        == low
    )


@pytest.mark.parametrize("system", ["Canvas", "Blackboard"])
def test_dated_names_order_downloads(tmp_path, system):
    early, late = write_downloads(tmp_path, system)
    assert grade_and_get_score(late) == grade_and_get_score(early) == "3"


@pytest.mark.parametrize("system", ["Moodle", "by hand"])
@pytest.mark.parametrize("choice", ["folder", "notebook"])
def test_undated_download_requires_use(tmp_path, system, choice):
    early, late = write_downloads(tmp_path, system)
    grade_and_get_score(late)
    before = read_rows(tmp_path / "out")
    with pytest.raises(SystemExit, match="which of these is the later"):
        grade_and_get_score(early)
    assert read_rows(tmp_path / "out") == before
    use = [late] if choice == "folder" else list(late.rglob("*.ipynb"))
    assert (
        grade_and_get_score(early, use=use)
        == grade_and_get_score(early)
        == grade_and_get_score(late)
        == "3"
    )


def test_use_of_notebook_overrides_use_of_directory(tmp_path):
    first = write_files(tmp_path / "first", {"a.ipynb": RIGHT, "b.ipynb": RIGHT})
    second = write_files(tmp_path / "second", {"a.ipynb": WRONG, "b.ipynb": WRONG})
    grade_download(first, tmp_path / "out")
    table = grade_download(second, tmp_path / "out", use=[second, first / "b.ipynb"])
    assert [row["partial_score"] for row in table.values()] == ["2", "3"]


@pytest.mark.parametrize("order", [1, -1])
def test_later_scan_is_attached_to_notebook(tmp_path, order):
    both = [
        write_files(tmp_path / "early", {"bob_102_9002_small.ipynb": RIGHT}),
        write_files(tmp_path / "late", {"bob_102_9050_scan.pdf": b"%PDF"}),
    ][::order]
    grade_and_get_score(both[0])
    assert grade_and_get_score(both[1]) == "3"
    edit_row(output_directory := tmp_path / "out", "bob (102)", _1b="4")
    for directory in both * 2:
        assert (
            grade_and_get_score(directory) == "7"
            and "scan.pdf" in read_rows(output_directory)["bob (102)"]["note"]
        )


@pytest.mark.parametrize("system", NAMES)
@pytest.mark.parametrize("order", [1, -1])
def test_later_blank_keeps_graded_notebook(tmp_path, system, order):
    early, late = write_downloads(tmp_path, system, first=RIGHT)
    write_files(late, {NAMES[system][1]: make_notebook(None, None, None)})
    first, second = [early, late][::order]
    grade_and_get_score(first)
    assert (
        grade_and_get_score(second)
        == grade_and_get_score(first)
        == grade_and_get_score(second)
        == "3"
    )
    assert (
        grade_and_get_score(late, use=list(late.rglob("*.ipynb")))
        == grade_and_get_score(late)
        == "0"
    )


def test_new_canvas_file_supersedes_earlier_choice(tmp_path):
    files = {
        "b_102_91_a.ipynb": WRONG,
        "b_102_92_b.ipynb": RIGHT,
        "c_103_93_c.pdf": b"x",
    }
    directory, output_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    assert (
        grade_download(
            directory, output_directory, use=[directory / "b_102_92_b.ipynb"]
        )["b (102)"]["partial_score"]
        == "3"
    )
    write_files(directory, {"b_LATE_102_99_c.ipynb": make_notebook(answer="New.")})
    assert (
        "Graded b_LATE_102_99_c.ipynb, of 3"
        in grade_download(directory, output_directory)["b (102)"]["note"]
    )


def test_corrupt_file_does_not_replace_notebook(tmp_path):
    early, late = write_downloads(tmp_path, "by hand", first=b"not a notebook")
    assert [
        grade_and_get_score(early),
        grade_and_get_score(late),
        grade_and_get_score(early),
    ] == ["", "3", "3"]


def test_overwritten_file_is_graded_even_if_reverted(tmp_path):
    first, second, third = (
        grade_and_get_score(write_files(tmp_path / "in", {"bob.ipynb": work}))
        for work in (WRONG, RIGHT, WRONG)
    )
    assert first == third != second
