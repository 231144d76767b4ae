"""The output directory holds what was graded, so the download can be deleted."""

import shutil
import urllib.error
import zipfile

import pytest
from classroom import (
    SAMPLES,
    WRONG,
    edit_row,
    fetch_answer_page,
    fetch_url,
    grade_download,
    insert_cells,
    make_code_cell,
    make_notebook,
    make_zip,
    post_mark,
    read_feedback,
    read_lines,
    read_rows,
    run_grade,
    save_lines,
    start_mark,
    write_files,
    write_set,
)

from booktools.commands import grade as grade_command
from booktools.commands import release
from booktools.grading.assignments import problem_sets
from booktools.grading.files import compute_digest

BLANK = make_notebook(None, None, None)


def make_notebook_with_helper(expression):
    cells = make_notebook("def shares(counts):\n    return counts / scale(counts)")
    helper = make_code_cell(f"def scale(counts):\n    return {expression}")
    return insert_cells(cells, helper, before="cell-4")


def make_notebook_with_constant(sign):
    cells = make_notebook("def shares(counts):\n    return SIGN * counts / sum(counts)")
    return insert_cells(cells, make_code_cell(f"SIGN = {sign}"), before="cell-4")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        [make_notebook_with_helper(e) for e in ("-sum(counts)", "sum(counts)")],
        [make_notebook_with_helper(e) for e in ("-sum(counts)", "1")],
        [make_notebook_with_constant(sign) for sign in (-1, 1)],
    ],
    ids=["helper fixed", "helper changed but still wrong", "constant fixed"],
)
def test_change_in_another_cell_sets_manual_mark_aside(tmp_path, first, second):
    download, output_directory = tmp_path / "in", tmp_path / "out"
    grade_download(write_files(download, {"ana.ipynb": first}), output_directory)
    edit_row(output_directory, "ana", _1a="1", _1a_remark="Sign error.", _1b="4")
    row = grade_download(
        write_files(download, {"ana.ipynb": second}), output_directory
    )["ana"]
    assert (row["1a"], row["1b"]) == ("", "4") and "1a (had 1)" in row["note"]
    assert "Sign error." not in read_feedback(output_directory, "ana")
    assert (
        grade_download(write_files(download, {"ana.ipynb": first}), output_directory)[
            "ana"
        ]["1a"]
        == "1"
    )


def test_mark_uses_the_graded_set_and_grade_rejects_its_namesake(tmp_path):
    private = write_set(
        tmp_path / "private", ('"points": 4', '"points": 6'), name="ps5"
    )
    cells = make_notebook()["cells"]
    unnamed = [cell for cell in cells if not cell["source"].startswith("# Checks")]
    download = write_files(tmp_path / "in", {"ana.ipynb": {"cells": unnamed}})
    grade_download(download, output_directory := tmp_path / "out", private)
    shutil.rmtree(tmp_path / "private")
    with start_mark(output_directory, "ps5") as (_, url):
        assert "All or nothing" in fetch_answer_page(url, "ana", "1b")
        post_mark(url, "ana", "1b", "6")
    assert [
        read_rows(output_directory)["ana"][column] for column in ("score", "max_score")
    ] == ["9", "9"]
    with pytest.raises(SystemExit, match=r"private.ps5\.md, which differs"):
        run_grade(download, output_directory, problem_sets.load_set("ps5"))


def test_running_mark_stops_saving_when_the_set_is_replaced(tmp_path):
    grade_download(
        write_files(tmp_path / "in", {"ana.ipynb": make_notebook()}),
        output_directory := tmp_path / "out",
    )
    with start_mark(output_directory) as (_, url):
        stale_page = fetch_answer_page(url, "ana", "1b")
        grade_download(
            None, output_directory, write_set(tmp_path, ('"points": 4', '"points": 6'))
        )
        with pytest.raises(urllib.error.HTTPError) as failure:
            post_mark(url, "ana", "1b", "4", page_html=stale_page)
        with failure.value as response:
            assert b"another version of the set" in response.read()
    assert read_rows(output_directory)["ana"]["max_score"] == "9"


def test_changed_set_regrades_stored_notebooks_and_resets_changed_maximum(tmp_path):
    download = write_files(tmp_path / "in", {"ana.ipynb": make_notebook()})
    grade_download(download, output_directory := tmp_path / "out")
    edit_row(output_directory, "ana", _1b="4")
    grade_download(download, output_directory)
    shutil.rmtree(download)
    changes = [('"points": 4', '"points": 6'), (":points: 2", ":points: 5")]
    row = grade_download(None, output_directory, write_set(tmp_path, *changes))["ana"]
    assert (row["1a"], row["1b"]) == ("5", "") and "1b (had 4)" in row["note"]


@pytest.mark.parametrize("directory", ["in", "late"])
@pytest.mark.parametrize(
    "files", [{"ana.pdf": b"%PDF"}, {"ana.ipynb": BLANK}, {"ana.ipynb": b"{"}]
)
def test_graded_work_survives_a_later_file_without_answers(tmp_path, directory, files):
    download = write_files(tmp_path / "in", {"ana.ipynb": make_notebook()})
    grade_download(download, output_directory := tmp_path / "out")
    edit_row(output_directory, "ana", _1b="3")
    shutil.rmtree(download)
    row = grade_download(write_files(tmp_path / directory, files), output_directory)[
        "ana"
    ]
    assert (row["1a"], row["2"]) == ("2", "1") and "share one total" in read_feedback(
        output_directory, "ana"
    )
    # A new attachment may hold another written answer.
    assert row["1b"] == ("3" if BLANK in files.values() else "")


def test_moved_output_directory_serves_attachments_without_the_download(tmp_path):
    files = {"ana/a.ipynb": make_notebook(), "ana/scan.pdf": b"%PDF scan"}
    grade_download(download := write_files(tmp_path / "in", files), tmp_path / "out")
    shutil.rmtree(download)
    with start_mark((tmp_path / "out").rename(tmp_path / "moved")) as (_, url):
        assert fetch_url(f"{url}file-{compute_digest('ana')}-0") == "%PDF scan"


def test_late_download_with_other_limits_reruns_no_stored_notebook(tmp_path):
    output_directory = tmp_path / "out"
    download = write_files(tmp_path / "in", {"ana.ipynb": make_notebook()})
    grade_download(download, output_directory)
    record = output_directory / "records" / f"{compute_digest('ana')}.json"
    before = record.read_bytes()
    late = write_files(tmp_path / "late", {"ben.pdf": b"%PDF"})
    grade_download(late, output_directory, options=["--seconds", 29])
    assert record.read_bytes() == before


def test_students_zip_is_one_row_before_and_after_it_is_extracted(tmp_path):
    release.main([str(SAMPLES / "small.md"), "--out", str(tmp_path)])
    with zipfile.ZipFile(tmp_path / "release" / "small.zip") as handout:
        members = {name: handout.read(name) for name in handout.namelist()}
    members["small/small.ipynb"] = make_notebook(answer=None)
    members |= {f"small/env/{name}": b"x" for name in ("pyvenv.cfg", *"abc")}
    download = write_files(tmp_path / "in", {"gus_small.zip": make_zip(members)})
    for _ in range(2):
        ((student, row),) = grade_download(download, tmp_path / "out").items()
        assert (student, row["score"], row["note"]) == ("gus", "3", "")
        write_files(download / "gus_small", members)


def test_zip_members_stay_inside_the_output_directory(tmp_path):
    members = {
        "a.ipynb": make_notebook(),
        "../../x.pdf": b"x",
        f"{tmp_path}/y.pdf": b"y",
    }
    download = write_files(tmp_path / "in", {"gus.zip": make_zip(members)})
    assert (
        grade_download(download, output_directory := tmp_path / "out")["gus"]["1a"]
        == "2"
    )
    assert [path.parents[2] for path in tmp_path.rglob("*.pdf")] == [
        output_directory / "submissions"
    ]


@pytest.mark.parametrize("size", ["bytes", "files"])
def test_oversized_zip_is_listed_and_not_extracted(tmp_path, size):
    members = {f"{index}.txt": b"x" for index in range(201)}
    members = members if size == "files" else {"zeros": bytes(200_000_001)}
    download = write_files(tmp_path / "in", {"gus.zip": make_zip(members)})
    assert (
        "exceeds the limit" in grade_download(download, tmp_path / "out")["gus"]["note"]
    )


def test_use_selects_a_notebook_inside_a_zip_and_rejects_a_typo(tmp_path):
    members = {"draft.ipynb": make_notebook(WRONG), "final.ipynb": make_notebook()}
    files = {"gus.zip": make_zip(members), "ana.ipynb": make_notebook()}
    download, output_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    assert (
        "(gus.zip/draft.ipynb, gus.zip/final"
        in grade_download(download, output_directory)["gus"]["note"]
    )
    with pytest.raises(SystemExit, match="not a notebook"):
        grade_download(download, output_directory, use=["gus.zip/typo.ipynb"])
    assert (
        grade_download(download, output_directory, use=["gus.zip/final.ipynb"])["gus"][
            "1a"
        ]
        == "2"
    )


@pytest.mark.parametrize("name", ["small-1", "final"])
def test_canvas_resubmission_in_the_same_directory_is_graded(tmp_path, name):
    files = {
        "bob_102_91_small.ipynb": make_notebook(WRONG),
        "cy_103_92_a.ipynb": make_notebook(),
    }
    grade_download(
        download := write_files(tmp_path / "in", files),
        output_directory := tmp_path / "out",
    )
    write_files(download, {f"bob_LATE_102_95_{name}.ipynb": make_notebook()})
    for _ in range(2):
        assert [
            row["1a"] for row in grade_download(download, output_directory).values()
        ] == ["2", "2"]


def test_canvas_resubmission_that_reverts_to_the_first_is_graded(tmp_path):
    for index, cells in enumerate(
        [make_notebook(), make_notebook(WRONG), make_notebook()], 1
    ):
        download = write_files(
            tmp_path / str(index), {f"bob_102_9{index}_a.ipynb": cells}
        )
        row = grade_download(download, tmp_path / "out")["bob (102)"]
    assert row["1a"] == "2"


def test_brightspace_hours_are_unpadded(tmp_path):
    name = "52017-3306 - Eve Ng - Mar 9, 2027 {} PM/a.ipynb".format
    files = {name(115): make_notebook(WRONG), name(430): make_notebook()}
    (row,) = grade_download(
        write_files(tmp_path / "in", files), tmp_path / "out"
    ).values()
    assert row["1a"] == "2"


def test_stale_sheet_loses_no_late_student_but_a_deleted_row_stays_deleted(tmp_path):
    files = {"ana.ipynb": make_notebook(), "ben.ipynb": make_notebook()}
    grade_download(
        write_files(tmp_path / "in", files), output_directory := tmp_path / "out"
    )
    stale_sheet = read_lines(output_directory)
    grade_download(
        write_files(tmp_path / "late", {"cy.ipynb": make_notebook()}), output_directory
    )
    with start_mark(output_directory) as (_, url):
        post_mark(url, "cy", "1b", "4")
    save_lines(output_directory, stale_sheet)
    assert grade_download(None, output_directory)["cy"]["score"] == "7"
    save_lines(output_directory, read_lines(output_directory)[:-1])
    assert list(grade_download(None, output_directory)) == ["ana", "ben"]


def test_grade_without_a_download_or_grades_asks_for_the_download(tmp_path):
    with pytest.raises(SystemExit, match="give FOLDER"):
        grade_command.main(["ps1", "--out", str(tmp_path)])
