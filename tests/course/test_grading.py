"""The grade command: first runs, reruns, late work and interruptions."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from classroom import (
    LIMITS,
    SAMPLES,
    SHARES,
    SMALL,
    WRONG,
    edit_row,
    grade_download,
    make_notebook,
    read_feedback,
    read_rows,
    run_grade,
    write_files,
    write_set,
)

from booktools.commands import grade as command
from booktools.grading.execution import sandbox_launcher
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.web import marking
from booktools.paths import ROOT

ANA, BEN = make_notebook(), make_notebook(WRONG, "Because.")


def take_snapshot(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def graded_class(tmp_path):
    """Two students graded and marked, and one who handed in a scan."""
    home = tmp_path / "수업 one"
    files = {"ana/a.ipynb": ANA, "ben.ipynb": BEN, "cy.pdf": b"%PDF"}
    directory, output_directory = write_files(home / "in", files), home / "out"
    grade_download(directory, output_directory)
    edit_row(
        output_directory,
        "ana",
        _1b="3.5",
        comment="Well put.",
        _1b_remark="Which total?",
    )
    edit_row(output_directory, "ben", _1b="1", _1a="0.5", adjustment="-1")
    edit_row(output_directory, "cy", _1b="2")
    grade_download(directory, output_directory)
    return directory, output_directory


def test_rerun_keeps_scores_and_runs_no_notebook(graded_class):
    directory, output_directory = graded_class
    before = (
        take_snapshot(directory),
        take_snapshot(output_directory / "records" / "notebooks"),
    )
    assert [
        row["score"] for row in run_grade(directory, output_directory).values()
    ] == [
        "6.5",
        "1.5",
        "",
    ]
    assert (
        take_snapshot(directory),
        take_snapshot(output_directory / "records" / "notebooks"),
    ) == before


def test_feedback_explains_deductions_and_omits_key(graded_class):
    ana, ben = (
        read_feedback(graded_class[1], "ana"),
        read_feedback(graded_class[1], "ben"),
    )
    for part in ("6.5 of 7", "Well put.", "took off 0.5.", "Which total?"):
        assert part in ana and part not in ben
    assert "Those are counts. Your instructor took off 1.5." in ben
    assert "took off 3, and left no remark" in ben and ">-1<" in ben
    for secret in ("271, 729", "0.729", "Rubric", "All or nothing", "numerators"):
        assert secret not in ana + ben


def test_pending_count_matches_marking_page(graded_class, capsys):
    directory, output_directory = graded_class
    capsys.readouterr()
    grade_download(directory, output_directory)
    left = "5 left to do"  # cy's two marks for code, and three remarks
    assert left in capsys.readouterr().out
    assert left in marking.render_page(Gradebook(output_directory, SMALL), None)


def test_score_is_empty_until_every_problem_is_marked(tmp_path):
    download, output_directory = (
        write_files(tmp_path / "in", {"ana.ipynb": ANA}),
        tmp_path / "out",
    )
    row = grade_download(download, output_directory)["ana"]
    assert (row["score"], row["partial_score"]) == ("", "3")
    assert "Not fully marked" in read_feedback(
        output_directory, "ana"
    ) and "3 of 7" not in read_feedback(output_directory, "ana")
    edit_row(output_directory, "ana", _1b="4")
    row = grade_download(download, output_directory)["ana"]
    assert (row["score"], row["partial_score"]) == ("7", "")


def test_late_work_alone_changes_no_other_row(graded_class, tmp_path):
    output_directory = graded_class[1]
    before = read_rows(output_directory)
    late = write_files(tmp_path / "late", {"dee.ipynb": ANA})  # a copy, but not ana's
    after = grade_download(late, output_directory)
    for row in (*before.values(), *after.values()):
        row["record"] = row["record"].partition("&created=")[0]
    assert after.pop("dee")["1b"] == "" and after == before
    assert before["cy"]["score"] == "" and "Not graded" in before["cy"]["note"]
    edit_row(output_directory, "ana", _1b="4")
    grade_download(late, output_directory)
    assert "7 of 7" in read_feedback(output_directory, "ana")


def test_renamed_directory_keeps_its_row(graded_class):
    directory, output_directory = graded_class
    (directory / "ana").rename(directory / "Ana Lima")
    table = grade_download(directory, output_directory)
    assert list(table) == ["Ana Lima", "ben", "cy"]
    assert table["Ana Lima"]["score"] == "6.5"
    assert len(list((output_directory / "feedback").iterdir())) == 3


def test_copy_in_refilled_directory_is_not_a_rename(graded_class):
    directory, output_directory = graded_class
    shutil.rmtree(directory)
    with pytest.raises(SystemExit, match="dee submitted the same notebook as ana"):
        grade_download(write_files(directory, {"dee.ipynb": ANA}), output_directory)
    with (output_directory / "grades.csv").open("a", encoding="utf-8") as sheet:
        sheet.write("dee\n")
    assert [
        grade_download(directory, output_directory)[name]["1b"]
        for name in ("ana", "dee")
    ] == ["3.5", ""]


def test_anonymous_filename_replaces_no_submission(tmp_path):
    grade_download(write_files(tmp_path / "in", {"small.ipynb": ANA}), tmp_path / "out")
    with pytest.raises(SystemExit, match="Name the file after its student"):
        grade_download(
            write_files(tmp_path / "late", {"small.ipynb": BEN}), tmp_path / "out"
        )


def test_ambiguous_blackboard_name_replaces_no_submission(tmp_path):
    named = "PS_1_{}_attempt_2027-01-02-10-00-00_a.ipynb".format
    files = {named("lee"): ANA, named("kim"): ANA}
    grade_download(write_files(tmp_path / "in", files), tmp_path / "out")
    with pytest.raises(SystemExit, match="another student's"):
        grade_download(
            write_files(tmp_path / "late", {named("a_lee"): BEN}), tmp_path / "out"
        )


def test_resubmission_requeues_only_changed_answers(graded_class):
    directory, output_directory = graded_class
    again = {
        "ana/a.ipynb": make_notebook(answer="New."),
        "ben.ipynb": make_notebook(SHARES, "Because."),
    }
    write_files(directory, again)
    for _ in range(2):
        ana, ben, _ = grade_download(directory, output_directory).values()
        assert (ana["1b"], ana["partial_score"], ben["1a"], ben["1b"]) == (
            "",
            "3",
            "",
            "1",
        )
    assert "Changed since marked: 1b (had 3.5)" in ana["note"]
    assert "Which total?" not in read_feedback(output_directory, "ana")
    edit_row(output_directory, "ben", _1a="2")
    table = grade_download(
        write_files(directory, {"ana/a.ipynb": ANA}), output_directory
    )
    assert (table["ana"]["1b"], table["ben"]["score"]) == ("3.5", "3")


def test_second_notebook_requires_use_which_persists(graded_class):
    directory, output_directory = graded_class
    write_files(directory, {"ana/draft.ipynb": BEN})
    assert grade_download(directory, output_directory)["ana"]["score"] == ""
    assert (
        grade_download(directory, output_directory, use=[Path("ana/a.ipynb")])["ana"][
            "score"
        ]
        == "6.5"
    )
    assert grade_download(directory, output_directory)["ana"]["score"] == "6.5"


def test_blank_answer_with_attachment_requires_marking(tmp_path):
    blank = make_notebook(answer=None)
    files = {"a/a.ipynb": blank, "a/scan.pdf": b"%PDF", "b.ipynb": blank}
    table = grade_download(write_files(tmp_path / "in", files), tmp_path / "out")
    assert (table["a"]["1b"], table["b"]["1b"]) == ("", "0")


def test_edited_set_keeps_manual_marks(tmp_path):
    original_set = write_set(tmp_path / "old", ("right=4)", "right=4.0)"))
    directory = write_files(tmp_path / "in", {"ana.ipynb": ANA})
    grade_download(directory, output_directory := tmp_path / "out", original_set)
    edit_row(output_directory, "ana", _1b="3")
    changes = [("[1, 3], right=4", "[2, 3], right=5"), ("Why do", "Say why")]
    row = grade_download(directory, output_directory, write_set(tmp_path, *changes))[
        "ana"
    ]
    assert (row["score"], row["note"]) == ("6", "")
    assert "dited" not in read_feedback(output_directory, "ana")


def test_format_1_marks_count_only_for_unchanged_notebooks(tmp_path):
    old = json.loads((SAMPLES / "small-0.1.json").read_text("utf-8"))
    files = {"ana.ipynb": old, "ben.ipynb": BEN, "cy.pdf": b"x"}
    (output_directory := tmp_path / "out").mkdir()
    shutil.copy(SAMPLES / "grades-format-1-marked.csv", output_directory / "grades.csv")
    table = grade_download(write_files(tmp_path / "in", files), output_directory)
    assert [row["1b"] for row in table.values()] == ["3", "", "1"]
    assert "1b (had 2)" in table["ben"]["note"] and "For ana" in read_feedback(
        output_directory, "ana"
    )


@pytest.mark.skipif(os.name == "nt", reason="Sends a POSIX signal")
def test_interrupted_run_resumes(tmp_path, capsys):
    endless = make_notebook(f"{SHARES}\nimport time; time.sleep(10_000)")
    directory = write_files(tmp_path / "in", {"a.ipynb": ANA, "b.ipynb": endless})
    output_directory = tmp_path / "out"
    arguments = [
        SAMPLES / "small.md",
        directory,
        "--out",
        output_directory,
        "--jobs",
        "1",
    ]
    arguments += [] if LIMITS.confined else ["--unconfined"]
    process = subprocess.Popen(
        [sys.executable, "-m", "booktools.commands.grade", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        text=True,
    )
    assert process.stdout.readline().startswith("[1/2] a: 3 of 3")
    os.killpg(process.pid, signal.SIGINT)
    stderr = process.communicate()[1]
    assert "again to resume" in stderr and "Traceback" not in stderr
    finished = take_snapshot(output_directory / "records")
    assert len(finished) == 1

    write_files(directory, {"b.ipynb": BEN})
    command.main([str(argument) for argument in arguments])
    assert [row["partial_score"] for row in read_rows(output_directory).values()] == [
        "3",
        "1",
    ]
    assert finished.items() < take_snapshot(output_directory / "records").items()
    assert "2 left to do. Run: python run.py mark" in capsys.readouterr().out


def test_failing_key_stops_run(tmp_path):
    directory = write_files(tmp_path / "in", {"a.ipynb": ANA})
    with pytest.raises(SystemExit, match=r"(?s)key itself fails.*2: total gives 473"):
        run_grade(directory, tmp_path / "out", write_set(tmp_path, ("473", "474")))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["submissions"]


def test_output_inside_download_or_build_is_rejected(tmp_path):
    directory = write_files(tmp_path, {"a.ipynb": ANA})
    for output_directory, cause in [
        (directory / "out", "inside"),
        (ROOT / "_build" / "g", "rebuild"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            run_grade(directory, output_directory)


def test_missing_bubblewrap_requires_unconfined(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox_launcher.shutil, "which", lambda name: None)
    directory, output_directory = (
        write_files(tmp_path / "in", {"a.ipynb": ANA}),
        tmp_path / "out",
    )
    with pytest.raises(SystemExit, match=r"(?s)can't be confined.*--unconfined"):
        command.main([SMALL.origin, str(directory), f"--out={output_directory}"])
    assert (
        run_grade(directory, output_directory, options=["--unconfined"])["a"]["1a"]
        == "2"
    )
