"""Assigning files to students, and selecting the notebook to grade."""

import os
import tempfile
import unicodedata
from pathlib import Path

import pytest
from classroom import (
    SHARES,
    SMALL,
    TOTAL,
    load_cached_set,
    make_code_cell,
    make_notebook,
    make_text_cell,
    write_files,
)

from booktools.grading import CourseError
from booktools.grading.files import compute_digest
from booktools.grading.results import Submission
from booktools.grading.submissions import download

METADATA = b"""
submission_11:
  :submitters:
  - {":name": Ana Lima, ":sid": '0042', ":email": ana@example.edu}
submission_12:
  :submitters:
  - {":name": Ana Lima, ":sid": '', ":email": lima@example.edu}
"""
BRIGHTSPACE = "52017-3306 - Eve Ng-Li - "


def collect_by_student(directory, files, known=(), use=()):
    """A list of names stands for as many different notebooks."""
    if isinstance(files, list):
        files = {
            n: make_notebook(answer=n) if n.endswith(".ipynb") else b"x" for n in files
        }
    write_files(directory, files)
    stored = {
        compute_digest(name): Submission(name, notebook="graded") for name in known
    }
    with tempfile.TemporaryDirectory() as scratch:
        found = download.collect_submissions(
            directory, SMALL, stored, use, Path(scratch)
        )
    return {submission.student: submission for submission in found}


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("kimminjun_4021_99817_ps1.ipynb", "kimminjun (4021)"),
        ("kimminjun_LATE_4021_99817_ps1-1.ipynb", "kimminjun (4021)"),
        ("kimminjun_4021_99817_20240001_ps1.ipynb", "kimminjun (4021)"),
        ("de_la_cruz_4021_99817_ps1.ipynb", "de_la_cruz (4021)"),
        ("team_1_4021_99817_ps1.ipynb", "team_1 (4021)"),
        ("team_1_blue_4021_99817_ps1.ipynb", "team_1_blue (4021)"),
        ("kimminjun_4021_text.html", "kimminjun (4021)"),
        ("kimminjun_LATE_4021_link.html", "kimminjun (4021)"),
        ("_4021_99817_ps1.ipynb", "4021"),
        ("4021_99817_7_ps1.ipynb", "4021"),
        ("LATE_4021_99817_ps1.ipynb", "4021"),
        ("LATE_anon_Xk3Pq_99817_ps1.ipynb", "anon_Xk3Pq"),
        ("Zoë Núñez_77_assignsubmission_file_ps1.ipynb", "Zoë Núñez (77)"),
        ("김민준_78_assignsubmission_file_/ps1.ipynb", "김민준 (78)"),
        ("J. Ng_79_assignsubmission_file/work/ps1.ipynb", "J. Ng (79)"),
        ("Participant_80_assignsubmission_file/ps1.ipynb", "Participant (80)"),
        ("PS_1_ana_attempt_2027-01-02-10-00-00_ps1.ipynb", "ana"),
        (f"{BRIGHTSPACE}Mar 9, 2027 1205 PM - ps1.ipynb", "Eve Ng-Li (52017)"),
        ("ana.lima/ps1/ps1.ipynb", "ana.lima"),
        ("ana_small.ipynb", "ana"),
        ("SMALL - ana (1).ipynb", "ana"),
        (unicodedata.normalize("NFD", "김민준 Zoë.ipynb"), "김민준 Zoë"),
    ],
)
def test_students_are_named_from_their_files(tmp_path, name, student):
    assert list(collect_by_student(tmp_path, [name])) == [student]


@pytest.mark.parametrize(
    "names",
    [
        ["2027_01_hana.ipynb", "2027_01_ivan.ipynb"],
        ["2027_11_hana.ipynb", "2027_11_ivan.ipynb"],
        ["stat_101_20240001_kim.ipynb", "stat_101_20240002_lee.ipynb"],
        ["stat_101_1_a.ipynb", "stat_101_2_b.ipynb", "stat_102_3_c.ipynb"],
        [f"PS_1_{n}_attempt_2027-01-02-10-00-00_a.ipynb" for n in ("a_lee", "b_lee")],
        ["hana_2027_11_a.ipynb", "ivan_2027_11_a.ipynb"],
        ["small.ipynb", "small (1).ipynb", "small (2).ipynb"],
        ["ana.ipynb", "ana/small.ipynb", "ana_small.ipynb"],
        ["lee_401_10_a.ipynb", "lee_402_12_a.ipynb"],
        ["download/kim_401_10_a.ipynb", "download/lee_402_12_a.ipynb"],
        [f"download/Lee_{n}_assignsubmission_file/a.ipynb" for n in (1, 2)],
    ],
)
def test_two_students_are_never_merged(tmp_path, names):
    graded = {
        Path(found.path) for found in collect_by_student(tmp_path, names).values()
    }
    assert graded == {tmp_path / name for name in names}


def test_late_download_uses_naming_scheme_of_class(tmp_path):
    known = ["stat_101_20240001_kim", "stat_101_20240002_lee"]
    found = collect_by_student(
        tmp_path / "a", ["stat_101_20240003_park.ipynb"], known=known
    )
    assert list(found) == ["stat_101_20240003_park"]
    names = ["lee_401_10_a.ipynb", "lee_401_11_b.ipynb"]
    found = collect_by_student(tmp_path / "b", names, known=["kim (402)", "park (403)"])
    assert list(found) == ["lee (401)"]


@pytest.mark.parametrize("names", [["a.ipynb", "b.ipynb"], ["a/s.ipynb", "b/s.ipynb"]])
def test_nested_class_directory_raises_with_advice(tmp_path, names):
    with pytest.raises(CourseError, match="holds the class, give it as FOLDER"):
        collect_by_student(tmp_path, [f"submissions/{name}" for name in names])


def test_gradescope_names_come_from_its_metadata(tmp_path):
    write_files(tmp_path, {"assignment_7_export/submission_metadata.yml": METADATA})
    names = [f"assignment_7_export/submission_{n}/small.ipynb" for n in (11, 12)]
    students = ["Ana Lima (0042)", "Ana Lima (lima@example.edu)"]
    assert list(collect_by_student(tmp_path, names)) == students


@pytest.mark.parametrize(
    "names",
    [
        ["anon_Xk3Pq_11_a.ipynb", "anon_Xk3Pq_12_scan.pdf"],
        ["kim_4021_11_a.ipynb", "kim_4021_12_scan.pdf"],
        ["K_7_assignsubmission_file/a.ipynb", "K_7_assignsubmission_onlinetext/t.html"],
        [
            f"{BRIGHTSPACE}Mar 10, 2027 905 AM/a.ipynb",
            f"{BRIGHTSPACE}Mar 9, 2027 1105 PM/a.ipynb",
            "index.html",
        ],
        [f"{BRIGHTSPACE}Mar 9, 2027 {time} PM/a.ipynb" for time in (430, 115)],
        [f"{BRIGHTSPACE}9 March 2027 {time} AM/a.ipynb" for time in (101, 1259)],
        ["kim_4021_15_a-2.ipynb", "kim_4021_11_a.ipynb", "kim_4021_12_a-1.ipynb"],
        [
            "PS_1_ana_attempt_2027-01-02-10-00-00_a.ipynb",
            "PS_1_ana_attempt_2027-01-02-10-00-00.txt",
            "PS_1_ana_attempt_2027-01-01-10-00-00_a.ipynb",
        ],
    ],
)
def test_one_student_has_one_row_for_the_last_attempt(tmp_path, names):
    (found,) = collect_by_student(tmp_path, names).values()
    assert found.path == str(tmp_path / names[0])
    assert bool(found.choice) == (" notebooks." in " ".join(found.notes))


def test_extracted_zip_belongs_to_same_student(tmp_path):
    names = ["kim_401_11_a.zip", "lee_402_12_a.ipynb"]
    assert (
        "corrupt or encrypted zip"
        in collect_by_student(tmp_path, names)["kim (401)"].notes[1]
    )
    found = collect_by_student(tmp_path, ["kim_401_11_a/small/small.ipynb"])
    assert list(found) == ["kim (401)", "lee (402)"] and found["kim (401)"].path


def test_converted_copy_keeps_student_names(tmp_path):
    names = ["kim_401_11_a.ipynb", "kim_401_11_a.html", "lee_402_12_a.ipynb"]
    assert list(collect_by_student(tmp_path, names)) == ["kim (401)", "lee (402)"]


def test_two_notebooks_require_use(tmp_path):
    names = ["kim_401_1_a.ipynb", "kim_401_2_b.ipynb", "lee_402_3_a.ipynb"]
    kim = collect_by_student(tmp_path, names)["kim (401)"]
    assert not kim.path and "--use" in kim.notes[1] and "move" not in kim.notes[1]
    chosen = collect_by_student(tmp_path, names, use=[tmp_path / names[1]])["kim (401)"]
    assert chosen.path == str(tmp_path / names[1])


def test_unrelated_files_are_ignored(tmp_path):
    chapter = {
        "cells": [
            make_text_cell("# The Beta"),
            make_code_cell("import numpy as np"),
            make_code_cell(TOTAL),
        ]
    }
    files = {
        "a/done.ipynb": make_notebook(),
        "a/done copy.ipynb": make_notebook(),
        "a/small.ipynb": SMALL.handout,
        "a/Untitled.ipynb": {"cells": [make_code_cell("")]},
        "a/01-beta.ipynb": chapter,
        "a/.ipynb_checkpoints/small-checkpoint.ipynb": make_notebook(None),
        "a/env/pyvenv.cfg": b"",
        "b/01-beta.ipynb": chapter,
        "c/mine.ipynb": {"cells": [make_code_cell(SHARES), make_code_cell(TOTAL)]},
        "__MACOSX/a/._small.ipynb": b"",
        ".DS_Store": b"",
    }
    a, b, c = collect_by_student(tmp_path, files).values()
    assert Path(a.path).name.startswith("done") and len(a.others) == 1
    assert not b.path and "does not look like small" in b.notes[1]
    assert c.path


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n\xff", "not a Jupyter notebook"),
        (b'{"cells": [{"cell_ty', "damaged"),
        ([1, 2], "not a Jupyter notebook"),
        (b"", "is empty"),
        (load_cached_set("ps2").handout, "wrong problem set: ps2"),
        ({"cells": [make_code_cell("")] * 2001}, "2000 cells"),
    ],
)
def test_ungradable_file_has_note_with_cause(tmp_path, content, cause):
    found = collect_by_student(tmp_path, {"a.ipynb": content})["a"]
    assert not found.path and cause in found.notes[1]


def test_oversized_file_is_not_read(tmp_path):
    os.truncate(write_files(tmp_path, {"a.ipynb": b""}) / "a.ipynb", 50_000_001)
    assert "50 MB" in collect_by_student(tmp_path, {})["a"].notes[1]


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege")
def test_symlink_is_not_followed(tmp_path):
    write_files(tmp_path, {"key.ipynb": make_notebook(), "in/a/empty.txt": b""})
    (tmp_path / "in/a/mine.ipynb").symlink_to(tmp_path / "key.ipynb")
    found = collect_by_student(tmp_path / "in", {})["a"]
    assert not found.path and "is a link" in found.notes[-1]


def test_zip_or_empty_download_raises_with_advice(tmp_path):
    with pytest.raises(CourseError, match="no submissions"):
        collect_by_student(tmp_path, {})
    with pytest.raises(CourseError, match="Unzip"):
        collect_by_student(write_files(tmp_path, {"all.zip": b"PK"}) / "all.zip", {})
