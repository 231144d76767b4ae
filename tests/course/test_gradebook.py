"""grades.csv, as instructors and their spreadsheets treat it."""

import os
import re
import shutil
import subprocess

import pytest
from classroom import (
    SAMPLES,
    SMALL,
    assert_same_entries,
    edit_row,
    read_lines,
    read_rows,
    save_lines,
)

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.files import compute_digest
from booktools.grading.gradebook.rows import Row
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.results import Submission

STUDENTS = ["00123", "=cmd()", "Zoë Núñez", "김민준"]
SHOWN = ["00123", "'=cmd()", "Zoë Núñez", "김민준"]


def regrade_sheet(output_directory, first=2, students=STUDENTS, **changes):
    """What a run of the grader does to the sheet."""
    gradebook = Gradebook(output_directory, SMALL)
    fields = {"notebook": "work", "marks": {"1a": first, "1b": None, "2": 0}} | changes
    with gradebook.lock_sheet() as sheet:
        for student in students:
            gradebook.records.save_submission(Submission(student, **fields))
            sheet.setdefault(compute_digest(student), Row(student))
        gradebook.write_sheet(sheet)
    return read_rows(output_directory)


@pytest.fixture
def output_directory(tmp_path):
    regrade_sheet(tmp_path)
    return tmp_path


@pytest.fixture
def marked(output_directory):
    """Equal code scores, and a different mark and comment for each student."""
    for mark, name in enumerate(SHOWN, 1):
        edit_row(output_directory, name, _1b=str(mark), comment=f"Private {mark}")
    return output_directory


def get_marks_and_comments(table):
    return [(row["1b"], row["score"], row["comment"]) for row in table.values()]


MARKED = [(str(mark), str(mark + 2), f"Private {mark}") for mark in (1, 2, 3, 4)]


def test_names_stay_text(output_directory):
    assert (output_directory / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(read_rows(output_directory)) == SHOWN


def test_separators_cannot_start_a_formula(tmp_path):
    for _ in range(2):
        regrade_sheet(
            tmp_path, students=["a;=1+1", " b;,"], notes=["File b\t=2+2\n=3+3."]
        )
    assert not re.search(r"[;\t\n]=", (tmp_path / "grades.csv").read_text("utf-8"))


def test_manual_entries_survive_reruns(output_directory):
    typed = {
        "_1b": "2.5",
        "_2": "1",
        "adjustment": "-0.5",
        "comment": "=good, 잘했어요",
    }
    edit_row(
        output_directory,
        "김민준",
        **typed,
        note="Ask",
        section="B",
        _1b_remark="- no reason",
    )
    regrade_sheet(output_directory)
    row = regrade_sheet(output_directory, first=0)["김민준"]
    assert [row[name] for name in ("1a", "1b", "2", "score")] == ["0", "2.5", "1", "3"]
    assert row["comment"] == "'=good, 잘했어요" and row["section"] == "B"
    assert (row["your note"], row["1b remark"]) == ("Ask", "'- no reason")
    assert row["note"] == "Overruled by hand: 2."
    assert len(list((output_directory / "earlier").iterdir())) == 2


def test_date_like_remark_stays_text(output_directory):
    edit_row(output_directory, "김민준", _1b_remark="1/2")
    assert regrade_sheet(output_directory)["김민준"]["1b remark"] == "'1/2"
    assert Gradebook(output_directory, SMALL).read_sheet()[
        compute_digest("김민준")
    ].remarks == {"1b": "1/2"}


def test_cleared_cell_restores_automatic_mark(output_directory):
    edit_row(output_directory, "김민준", _1a="1")
    assert regrade_sheet(output_directory)["김민준"]["1a"] == "1"
    edit_row(output_directory, "김민준", _1a="")
    assert regrade_sheet(output_directory)["김민준"]["1a"] == "2"


def test_manual_mark_is_set_aside_when_verdict_changes(tmp_path):
    digests = {"1a": "answer"}
    regrade_sheet(tmp_path, first=0, digests=digests)
    edit_row(tmp_path, "김민준", _1a="1")
    after = regrade_sheet(tmp_path, first=2, digests=digests)
    assert (after["김민준"]["1a"], after["00123"]["1a"]) == ("", "2")
    edit_row(tmp_path, "김민준", _1a="2")  # It agrees with the grader, but is manual.
    assert regrade_sheet(tmp_path, first=2, digests=digests)["김민준"]["1a"] == "2"
    after = regrade_sheet(tmp_path, first=0, digests=digests)
    assert "1a (had 2)" in after["김민준"]["note"] and after["00123"]["1a"] == "0"


def test_stale_sheet_overrides_no_automatic_mark(output_directory):
    still_open = read_lines(output_directory)
    regrade_sheet(output_directory, first=0)
    save_lines(output_directory, still_open)
    assert regrade_sheet(output_directory, first=0)["김민준"]["1a"] == "0"


def test_manually_added_row_is_kept(output_directory):
    with (output_directory / "grades.csv").open("a", encoding="utf-8") as sheet:
        sheet.write("On paper,,,2,3,1\n")
    regrade_sheet(output_directory)
    assert regrade_sheet(output_directory)["On paper"]["score"] == "6"


@pytest.mark.parametrize("graded_since", [False, True])
def test_sort_without_record_column_keeps_marks(marked, graded_since):
    if graded_since:
        regrade_sheet(marked)
    header, *body = read_lines(marked)
    body += [["On paper", *[""] * (len(header) - 1)]]
    pairs = zip(reversed(body), body, strict=True)
    moved = [[*line[:-1], stayed[-1]] for line, stayed in pairs]
    moved[-1][0] = "123"  # as a spreadsheet shows 00123
    save_lines(marked, [header, *moved])
    table = regrade_sheet(marked)
    assert table.pop("On paper")["score"] == ""
    assert list(table) == SHOWN and get_marks_and_comments(table) == MARKED


@pytest.mark.parametrize("columns", [1, -2])  # the names alone; all but the remarks
def test_sort_that_splits_marks_is_rejected(marked, columns):
    edit_row(marked, "김민준", _1b_remark="For you alone.")
    regrade_sheet(marked)
    header, *body = read_lines(marked)
    pairs = zip(reversed(body), body, strict=True)
    save_lines(marked, [header, *([*a[:columns], *b[columns:]] for a, b in pairs)])
    with pytest.raises(CourseError, match="no longer matches its score"):
        regrade_sheet(marked)


def test_sorting_only_the_names_of_unfinished_rows_is_rejected(output_directory):
    regrade_sheet(output_directory, first=0, students=STUDENTS[:1])
    header, *body = read_lines(output_directory)
    pairs = zip(reversed(body), body, strict=True)
    save_lines(
        output_directory,
        [header, *([moved[0], *stayed[1:]] for moved, stayed in pairs)],
    )
    with pytest.raises(CourseError, match="no longer matches its score"):
        regrade_sheet(output_directory)


def test_corrupted_names_are_rejected_until_cleared(marked):
    header, *body = read_lines(marked)
    save_lines(marked, [header, *(["???", *line[1:]] for line in body)])
    with pytest.raises(CourseError, match="rows 2, 3, 4, 5: the names were changed"):
        regrade_sheet(marked)
    save_lines(marked, [header, *(["", *line[1:]] for line in body)])
    assert get_marks_and_comments(regrade_sheet(marked)) == MARKED


@pytest.mark.parametrize("delimiter", ";\t,")
def test_resaved_sheet_keeps_marks(output_directory, delimiter):
    edit_row(output_directory, "00123", _1b="2,5", student="123")
    edit_row(output_directory, "김민준", _1b=" 4.0 ", student="???")
    header, *body = read_lines(output_directory)
    table = [["Spring term"], [], header, *reversed(body), [""] * len(header)]
    save_lines(output_directory, [[*line, ""] for line in table], delimiter)
    assert [row["1b"] for row in regrade_sheet(output_directory).values()] == [
        "2.5",
        "",
        "",
        "4",
    ]
    assert list(read_rows(output_directory)) == SHOWN


@pytest.mark.skipif(
    not shutil.which("soffice") and "CI" not in os.environ, reason="No LibreOffice"
)
def test_sheet_round_trips_through_libreoffice(marked, tmp_path_factory):
    edit_row(marked, "김민준", _1b_remark='-½, since "$x$"\nis 틀림', adjustment="-0.5")
    before = regrade_sheet(marked)
    home = tmp_path_factory.mktemp("office")
    office = ["soffice", f"-env:UserInstallation={home.as_uri()}", "--headless"]
    utf8 = "Text - txt - csv (StarCalc):44,34,76"
    for options in (
        [f"--infilter={utf8}", "--convert-to", "ods", marked / "grades.csv"],
        ["--convert-to", f"csv:{utf8}", home / "grades.ods"],
    ):
        subprocess.run([*office, *options, "--outdir", home], check=True)
    shutil.copy(home / "grades.csv", marked / "grades.csv")
    assert "123" in read_rows(marked)  # It did take the name for a number.
    assert regrade_sheet(marked) == before


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"_1b": "02-Jan"}, r"row 5 \(김민준\): 1b is '02-Jan'"),
        ({"_1b": "nan"}, "not a number"),
        ({"_1b": "40"}, "from 0 to 4"),
        ({"score": "7"}, "adjustment"),
        ({"record": "oops"}, "was changed"),
        ({"record": "format=4"}, "later release"),
        ({"student": "Zoë Núñez"}, "two rows"),
    ],
)
def test_invalid_cell_is_rejected_and_sheet_is_unchanged(
    output_directory, cells, cause
):
    edit_row(output_directory, "김민준", **cells)
    before = (output_directory / "grades.csv").read_bytes()
    with pytest.raises(CourseError, match=cause):
        regrade_sheet(output_directory)
    assert (output_directory / "grades.csv").read_bytes() == before


def test_foreign_sheets_are_rejected(output_directory):
    path = output_directory / "grades.csv"
    with pytest.raises(CourseError, match="grades for small"):
        Gradebook(output_directory, ProblemSet("other", SMALL.key)).read_sheet()
    path.write_bytes(path.read_text("utf-8-sig").encode("cp949", "replace"))
    with pytest.raises(CourseError, match="CSV UTF-8"):
        regrade_sheet(output_directory)
    path.write_text("student,score\nana,3\n")
    with pytest.raises(CourseError, match="record"):
        regrade_sheet(output_directory)


# Never regenerate the samples: they stand for the sheets that instructors hold.
@pytest.mark.parametrize("sample", ["grades-format-1", "grades-format-1-marked"])
def test_format_1_sheet_keeps_every_cell(tmp_path, sample):
    shutil.copy(SAMPLES / f"{sample}.csv", tmp_path / "grades.csv")
    before = read_rows(tmp_path)
    after = regrade_sheet(tmp_path, students=[])
    assert_same_entries(before, after)


def test_format_1_sheet_is_regraded_and_keeps_private_columns(tmp_path):
    shutil.copy(SAMPLES / "grades-format-1.csv", tmp_path / "grades.csv")
    edit_row(tmp_path, "00123", _1b_remark="Copied?")
    table = regrade_sheet(tmp_path, first=0)
    assert [(row["score"], row["partial_score"]) for row in table.values()] == [
        ("4", ""),
        ("", "0"),
        ("", "1"),
        ("2", ""),
    ]
    assert table["00123"]["your 1b remark"] == "Copied?"
    assert not table["00123"]["1b remark"]


def test_format_2_sheet_keeps_every_cell(tmp_path):
    shutil.copy(SAMPLES / "grades-format-2.csv", tmp_path / "grades.csv")
    before = read_rows(tmp_path)
    assert_same_entries(before, regrade_sheet(tmp_path, students=[]))
    assert before["ana"]["1b remark"] and "(had 2)" in before["ben"]["note"]
