"""Output directories that releases 0.1 and 0.2 wrote. Never regenerate the samples."""

import shutil

import pytest
from classroom import (
    SAMPLES,
    assert_same_entries,
    copy_sample,
    fetch_answer_page,
    fetch_url,
    grade_download,
    post_mark,
    read_feedback,
    read_rows,
    run_grade,
    start_mark,
    write_files,
    write_set,
)

from booktools.commands import mark as mark_command
from booktools.grading.files import compute_digest


@pytest.mark.parametrize("has_download", [True, False])
@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_grade_keeps_every_entry(tmp_path, release, has_download):
    download, output_directory = copy_sample(release, tmp_path, has_download)
    before = read_rows(output_directory)
    shutil.rmtree(output_directory / "feedback")
    assert_same_entries(before, run_grade(download, output_directory))
    assert "They share one total." in read_feedback(output_directory, "ana")
    assert before["ana"]["comment"] in read_feedback(output_directory, "ana")


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_mark_shows_answers_and_saves_without_the_download(tmp_path, release):
    _, output_directory = copy_sample(release, tmp_path, has_download=False)
    before = read_rows(output_directory)
    with start_mark(output_directory) as (_, url):
        assert "Because." in fetch_answer_page(url, "ben", "1b")
        post_mark(url, "ben", "1b", "2.5", "New.")
    after = read_rows(output_directory)
    assert after.pop("ben")["1b"] == "2.5" and before.pop("ben")
    assert_same_entries(before, after)


@pytest.mark.parametrize("has_download", [True, False])
def test_journal_restores_entries_over_a_stale_sheet(tmp_path, has_download):
    download, output_directory = copy_sample("0.2", tmp_path, has_download)
    before = read_rows(output_directory)
    shutil.copy(tmp_path / "stale-grades.csv", output_directory / "grades.csv")
    assert read_rows(output_directory)["ben"]["1a"] == "0"
    assert_same_entries(before, grade_download(download, output_directory))


def test_migration_copies_the_download(tmp_path):
    download, output_directory = copy_sample("0.2", tmp_path, has_download=True)
    with start_mark(output_directory) as (_, url):
        shutil.rmtree(download)
        assert fetch_url(f"{url}file-{compute_digest('cy')}-0") == "%PDF cy"
    changed_set = write_set(tmp_path, (":points: 1", ":points: 5"))
    assert grade_download(None, output_directory, changed_set)["ana"]["2"] == "5"


def test_migrated_notebooks_are_graded_again(tmp_path, capsys):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=True)
    grade_download(None, output_directory)
    assert "/5] ana: 3 of 3" in capsys.readouterr().out


def test_later_scan_is_added_to_a_notebook_that_has_no_copy(tmp_path):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    late = write_files(tmp_path / "late", {"ana.pdf": b"%PDF"})
    row = grade_download(late, output_directory)["ana"]
    assert (row["1a"], row["1b"]) == ("2", "") and "1b (had 3.5)" in row["note"]


def test_download_that_is_found_again_keeps_every_entry(tmp_path, capsys):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    before = read_rows(output_directory)
    grade_download(None, output_directory)
    assert "no copy is stored; grade their download (5)" in capsys.readouterr().out
    assert_same_entries(
        before, grade_download(SAMPLES / "release-0.2" / "download", output_directory)
    )
    assert "no copy is stored" not in capsys.readouterr().out


def test_fixed_helper_sets_aside_a_mark_from_release_0_2(tmp_path):
    download, output_directory = copy_sample("0.2", tmp_path, has_download=True)
    text = (download / "ben.ipynb").read_text("utf-8").replace("-sum(", "sum(")
    row = grade_download(
        write_files(download, {"ben.ipynb": text.encode()}), output_directory
    )["ben"]
    assert (row["1a"], row["1b"]) == ("", "4") and "1a (had 1)" in row["note"]


def test_mark_names_a_mismatch_with_a_set_that_was_not_stored(tmp_path):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    other_set = write_set(tmp_path, ('"points": 4', '"points": 6'))
    with pytest.raises(SystemExit, match=r"worth 7 points .* is worth 9 points"):
        mark_command.main(
            [other_set.origin, "--out", str(output_directory), "--no-browser"]
        )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 2, "rec', "is corrupt"),
        ({"format": 2, "record": {"pupil": "ana"}}, "is corrupt"),
        ({"format": 99, "record": {}}, "later release"),
    ],
)
@pytest.mark.parametrize("is_migrated", [True, False])
def test_unreadable_record_is_reported(tmp_path, content, message, is_migrated):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    if is_migrated:
        grade_download(None, output_directory)
    before = read_rows(output_directory)
    write_files(
        output_directory / "records",
        {(name := f"{compute_digest('ana')}.json"): content},
    )
    with pytest.raises(SystemExit, match=message) as failure:
        grade_download(None, output_directory)
    assert name in str(failure.value) and read_rows(output_directory) == before


def test_corrupt_journal_line_is_reported_but_a_truncated_one_is_skipped(tmp_path):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    journal = output_directory / "records" / "marks.jsonl"
    text = journal.read_text("utf-8")
    journal.write_text(f"{text}\n{text.splitlines()[-1][:40]}", "utf-8")
    assert grade_download(None, output_directory)["cy"]["1b"] == "3"
    journal.write_text(text.replace('"mark":', "mark:", 1), "utf-8")
    with pytest.raises(SystemExit, match="line 2: corrupt entry"):
        grade_download(None, output_directory)
