"""The files for Canvas and Moodle, checked by the rules in those systems' source."""

import csv
import re
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom import (
    SAMPLES,
    SMALL,
    WRONG,
    copy_sample,
    edit_row,
    grade_download,
    make_notebook,
    write_files,
    write_set,
)

from booktools.commands import grade as command
from booktools.grading import CourseError
from booktools.grading.reports import upload
from booktools.grading.rich_text import Renderer

CANVAS = """\ufeff\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (8),Small (9),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,7.00,(read only)
"Lee, Jo",401,s1,jo1,A,9,,
"Lee, Jo",402,s2,jo2,B,8,,
김민준,403,s3,kim,A,7,,
"Ng, Al",404,s4,al,A,6,5.00,
"Ex, Cused",405,s5,ex,A,5,EX,
"Paper, Pat",406,s6,pat,A,4,,
"""
MOODLE = """\ufeffIdentifier,Full name,Email address,Grade,Maximum grade,Last modified (grade),Feedback comments
Participant 71,Zoë O'Neil_B,zoe@example.edu,,7.00,-,<b>Kept</b>
Participant 72,Al Ng,al@example.edu,,7.00,-,
Participant 73,Bo Nus,bo@example.edu,,7.00,-,
"""  # noqa: E501
CANVAS_DROPPED_PHRASES = [
    *("Current Score", "Current Points", "Current Grade", "Override Score"),
    *("Final Score", "Final Points", "Final Grade", "Override Grade"),
]


def import_canvas_scores(table):
    """Apply lib/gradebook_importer.rb's rules. Returns {(user, assignment): score}."""
    header, *body = table
    assert "Student" in header[0] and "ID" in header[1]
    has_sis_ids = header[2:4] == ["SIS User ID", "SIS Login ID"]
    section_index = 2 + (2 if has_sis_ids else header[2] == "SIS Login ID")
    assert "Section" in header[section_index]
    scores = {}
    for row in body:
        assert len(row) == len(header)  # or the delimiter is not detected
        assert "Points Possible" not in row[0]  # which would change the assignment
        for heading, cell in list(zip(header, row, strict=True))[section_index + 1 :]:
            if not any(phrase in heading for phrase in CANVAS_DROPPED_PHRASES):
                assignment = re.fullmatch(r".* \((\d+)\)", heading)[1]
                scores[row[1], assignment] = float(cell) if cell else None  # erased
    return scores


def import_canvas_feedback(files, attachments):
    """Apply app/models/abstract_assignment.rb's rules. Returns {user: content}.

    `attachments` maps each user's ID, or anonymous ID, to their submitted file's ID.
    """
    comments = {}
    for name, content in files.items():
        parts = [part for part in name.split("/")[-1].split("_") if part != "LATE"]
        ids = parts[1:] if parts[0] == "anon" else list(filter(str.isdigit, parts))
        is_ignored = parts[-1].startswith("link") or name.startswith("._")
        if not is_ignored and attachments.get(ids[0]) == ids[1]:
            comments[ids[0]] = content
    return comments


def import_moodle_scores(table, locked_ids, modified_times):
    """Apply mod/assign/feedback/offline/'s rules. Returns {participant: score}."""
    header, *body = table
    assert "Feedback comments" not in header  # which would replace those in Moodle
    scores = {}
    for row in (dict(zip(header, row, strict=True)) for row in body):
        participant = row["Identifier"][len("Participant ") :]
        timestamp = row["Last modified (grade)"]
        is_stale = modified_times.get(participant, timestamp) != timestamp
        is_in_range = row["Grade"] and 0 <= float(row["Grade"]) <= 7
        if is_in_range and not is_stale and participant not in locked_ids:
            scores[participant] = float(row["Grade"])
    return scores


def import_moodle_feedback(files):
    """Apply mod/assign/feedback/file/importziplib.php's rules, by participant."""
    feedback = {}
    for path, content in files.items():
        parts = path.split("/")
        for fields in (part.split("_", 4) for part in parts):
            has_plugin = fields[2:4] == ["assignsubmission", "file"]
            if has_plugin and not parts[-1].startswith((".", "~")):
                feedback[fields[1]] = content
                break
    return feedback


def write_uploads(directory, roster, files, marks, *options):
    """Grade, mark, and grade again with the gradebook. Returns the uploads."""
    downloads, output_directory = (
        write_files(directory / "in", files),
        directory / "out",
    )
    for student in grade_download(downloads, output_directory):
        edit_row(output_directory, student, **marks.get(student, {"_1b": "4"}))
    with (output_directory / "grades.csv").open("a", encoding="utf-8") as sheet:
        sheet.write("PAT,,,1,1,1\n")
    (directory / "export.csv").write_text(roster, "utf-8")
    grade_download(
        downloads,
        output_directory,
        options=[*options, "--gradebook", directory / "export.csv"],
    )
    with (output_directory / "upload/scores.csv").open(
        encoding="utf-8", newline=""
    ) as scores:
        table = list(csv.reader(scores))
    with zipfile.ZipFile(output_directory / "upload/feedback.zip") as archive:
        feedback = {name: archive.read(name).decode() for name in archive.namelist()}
    return (
        table,
        feedback,
        (output_directory / "upload/left-out.txt").read_text("utf-8"),
    )


def test_canvas_upload_includes_only_matched_and_marked_students(tmp_path):
    files = {
        "leejo_401_11_small.ipynb": make_notebook(),
        "leejo_LATE_402_12_my work.ipynb": make_notebook(WRONG),
        "김민준_403_13_small.ipynb": make_notebook(),
        "excused_405_14_small.ipynb": make_notebook(),
        "dropped_499_15_small.ipynb": make_notebook(),
        "anon_Xk3Pq_16_small.ipynb": make_notebook(),
    }
    marks = {"leejo (402)": {"_1b": "2.5", "_1b_remark": "Vague."}, "김민준 (403)": {}}
    table, feedback, left_out = write_uploads(tmp_path, CANVAS, files, marks)
    assert table == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Small (9)"],
        ["Lee, Jo", "401", "s1", "jo1", "A", "7"],
        ["Lee, Jo", "402", "s2", "jo2", "B", "3.5"],
        ["Paper, Pat", "406", "s6", "pat", "A", "3"],
    ]
    assert set(feedback) == {name for name in files if name.startswith(("lee", "anon"))}
    returned = nbformat.reads(feedback["leejo_LATE_402_12_my work.ipynb"], 4)
    text = "\n".join(cell.source for cell in returned.cells)
    assert "3.5 of 7" in text and "Those are counts." in text and "Vague." in text
    assert "Vague." not in feedback["leejo_401_11_small.ipynb"]
    for part in (
        "No work was found for:\n  Ng, Al (404)\n",
        "Matched nobody in the gradebook:\n  anon_Xk3Pq\n  dropped (499)\n",
        "Not fully marked:\n  김민준 (403)\n",
        "Excused, or not open to grading:\n  excused (405)\n",
        "Send the feedback yourself:\n  PAT\n",
    ):
        assert part in left_out


def test_moodle_upload_excludes_groups_and_out_of_range_scores(tmp_path):
    files = {
        "Zoë ONeil B_71_assignsubmission_file/small.ipynb": make_notebook(),
        # A group's ID:
        "Team Red_72_assignsubmission_file/small.ipynb": make_notebook(),
        "Bo Nus_73_assignsubmission_file_small.ipynb": make_notebook(),
    }
    marks = {"Bo Nus (73)": {"_1b": "4", "adjustment": "1"}}
    table, feedback, left_out = write_uploads(tmp_path, MOODLE, files, marks)
    assert table == [
        ["Identifier", "Full name", "Last modified (grade)", "Grade"],
        ["Participant 71", "Zoë O'Neil_B", "-", "7"],
    ]
    ((name, page),) = feedback.items()
    assert name.split("_", 4)[1:4] == ["71", "assignsubmission", "file"]
    assert "7 of 7" in page
    assert "rename the file:\n  Team Red (72)" in left_out
    assert "Moodle takes:\n  Bo Nus (73)" in left_out


@pytest.fixture
def canvas_uploads(tmp_path):
    roster = CANVAS + '"Örnek, İlk",407,s7,ilk,A,3,,\n'
    files = {
        "leejo_401_11_linked.ipynb": make_notebook(),
        "leejo_LATE_402_12_small_2_v3.ipynb": make_notebook(WRONG),
        f"{'Örnekİlk'.lower()}_407_13_small.ipynb": make_notebook(answer="Another."),
        "anon_Xk3Pq_16_small.ipynb": make_notebook(),
    }
    marks = {"leejo (402)": {"_1b": "2.5"}, "leejo (401)": {"_1b": "3"}}
    return write_uploads(tmp_path, roster, files, marks)


def test_canvas_gradebook_import_changes_only_graded_students(canvas_uploads):
    expected = {("401", "9"): 6, ("402", "9"): 3.5, ("406", "9"): 3, ("407", "9"): 7}
    assert import_canvas_scores(canvas_uploads[0]) == expected


def test_canvas_reupload_delivers_each_notebook_to_its_student(canvas_uploads):
    attachments = {"401": "11", "402": "12", "407": "13", "Xk3Pq": "16"}
    comments = import_canvas_feedback(canvas_uploads[1], attachments)
    totals = {user: re.search(r"(\S+) of 7", nb)[1] for user, nb in comments.items()}
    assert totals == {"401": "6", "402": "3.5", "407": "7", "Xk3Pq": "7"}


@pytest.mark.parametrize("phrase", CANVAS_DROPPED_PHRASES)
def test_canvas_reserved_heading_stops_grade_command(tmp_path, phrase):
    title = f"Lab {phrase}s"
    (export := tmp_path / "export.csv").write_text(
        CANVAS.replace("Small", title), "utf-8"
    )
    downloads = write_files(tmp_path / "in", {"jo1.ipynb": make_notebook()})
    options = ["--out", tmp_path / "out", "--gradebook", export, "--column", title]
    with pytest.raises(SystemExit, match=f"contains '{phrase}'. Rename"):
        command.main(
            [str(word) for word in (SAMPLES / "small.md", downloads, *options)]
        )
    assert not (tmp_path / "out/upload").exists()


def test_canvas_notebook_renders_remarks_and_comments_as_text(tmp_path):
    texts = [
        "s1<s2 and s2>s1",
        "# a*b*c, __init__ and `x` &amp; [y](z) ~~w~~ <img src=x>",
        "1. First\n\n    second\n---\n- third",
        r"It costs $5, in C:\temp\*",
    ]
    files = {
        f"anon_Xk3P{i}_1{i}_small.ipynb": make_notebook() for i in range(len(texts) + 1)
    }
    marks = {
        f"anon_Xk3P{i}": {"_1b": "1", "_1b_remark": text, "comment": text}
        for i, text in enumerate([*texts, r"🙂 <b> $a<b_1*c*d$ \$2 \$3"])
    }
    _, feedback, _ = write_uploads(tmp_path, CANVAS, files, marks)
    rendered = []
    for name in files:
        cells = nbformat.reads(feedback[name], 4).cells
        html = "".join(Renderer().render_markdown(cell.source) for cell in cells)
        rendered.append(BeautifulSoup(html.replace("<br/>", "\n"), "html.parser"))
    for text, document in zip(texts, rendered, strict=False):
        assert [p.get_text() for p in document("p")].count(text) == 2
    (formula,) = rendered[-1]("mjx-container")
    assert formula.extract().get_text() == "a<b1∗c∗d"
    assert "🙂 <b>  $2 $3" in rendered[-1].get_text()


@pytest.fixture
def moodle_uploads(tmp_path):
    roster = (
        "Identifier,Full name,Grade,Maximum grade,Grade can be changed,"
        "Last modified (grade),Feedback comments\n"
        "Participant 71,Zoë O'Neil_B,,7.00,Yes,-,<b>Kept</b>\n"
        'Participant 72,Al Ng,1.00,7.00,Yes,"Monday, 4 January 2027, 9:05 AM",\n'
        "Participant 73,Bo Nus,2.00,7.00,No,-,\n"
    )
    files = {
        f"{student}_assignsubmission_file/small.ipynb": make_notebook()
        for student in ("Zoë ONeil B_71", "Al Ng_72", "Bo Nus_73")
    }
    return write_uploads(tmp_path, roster, files, {"Al Ng (72)": {"_1b": "2.5"}})


def test_moodle_worksheet_import_accepts_every_row_and_locked_is_listed(moodle_uploads):
    table, _, left_out = moodle_uploads
    modified_times = {"72": "Monday, 4 January 2027, 9:05 AM"}
    scores = import_moodle_scores(table, {"73"}, modified_times)
    assert scores == {"71": 7, "72": 5.5} and len(table) == 1 + len(scores)
    assert "not open to grading:\n  Bo Nus (73)\n" in left_out


def test_moodle_feedback_import_delivers_each_page_to_its_student(moodle_uploads):
    pages = import_moodle_feedback(moodle_uploads[1])
    totals = {
        user: re.search(r"([\d.]+) of 7 p", page)[1] for user, page in pages.items()
    }
    assert totals == {"71": "7", "72": "5.5"}


def test_duplicate_rows_for_one_student_are_excluded(tmp_path):
    files = {
        "leejo_401_11_small.ipynb": make_notebook(),
        "jo1.ipynb": make_notebook(WRONG),
    }
    table, feedback, left_out = write_uploads(tmp_path, CANVAS, files, {})
    assert [line[1] for line in table] == ["ID", "406"] and not feedback
    assert "another row:\n  jo1\n  leejo (401)" in left_out


def test_changed_mark_deletes_upload_files(tmp_path):
    write_uploads(tmp_path, CANVAS, {"leejo_401_11_small.ipynb": make_notebook()}, {})
    edit_row(output_directory := tmp_path / "out", "leejo (401)", _1b="1")
    grade_download(tmp_path / "in", output_directory)
    assert [path.name for path in (output_directory / "upload").iterdir()] == [
        "left-out.txt"
    ]


def test_marks_from_outdated_set_are_regraded_before_upload(tmp_path):
    outdated_set = write_set(tmp_path, ("[314, 159], right=473", "[2, 2], right=4"))
    files = {"ngal_404_10_small.ipynb": make_notebook(total="total = lambda counts: 4")}
    output_directory = tmp_path / "out"
    table = grade_download(
        write_files(tmp_path / "early", files), output_directory, outdated_set
    )
    assert table["ngal (404)"]["partial_score"] == "3"
    table, _, _ = write_uploads(tmp_path, CANVAS, {"jo1.ipynb": make_notebook()}, {})
    assert import_canvas_scores(table)["404", "9"] == 6


def test_marks_that_cannot_be_regraded_with_a_changed_set_are_excluded(tmp_path):
    _, output_directory = copy_sample("0.2", tmp_path, has_download=False)
    (export := tmp_path / "export.csv").write_text(
        CANVAS.replace("jo1", "ana"), "utf-8"
    )
    grade_download(None, output_directory, options=["--gradebook", export])
    assert "ana,A,6" in (output_directory / "upload/scores.csv").read_text("utf-8")
    changed_set = write_set(tmp_path, ("[314, 159]", "[159, 314]"))
    grade_download(None, output_directory, changed_set, options=["--gradebook", export])
    left_out = (output_directory / "upload/left-out.txt").read_text("utf-8")
    assert "earlier set or grader:\n  ana\n" in left_out


def test_canvas_roster_accepts_semicolons_and_split_names(tmp_path):
    (path := tmp_path / "export.csv").write_text(
        "LastName;FirstName;ID;SIS Login ID;Section;Week 1 (9)\n"
        "    Points Possible;;;;;7,00\nLee;Jo;401;jo1;A;\n"
    )
    (person,) = upload.read_roster(path, SMALL, "week 1").people
    assert (person.id, person.name) == ("401", "Lee, Jo")


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        (CANVAS.replace("Small (9)", "Week 1 (9)"), r"--column \(Quiz \(8\); Week 1"),
        (CANVAS.replace("7.00", "100.00"), "out of 100.00, and small is out of 7"),
        (MOODLE.replace("7.00", "100.00"), "out of 100.00"),
        (CANVAS.replace(",401,", ",4.01E+02,"), "not a numeric student ID"),
        ("First name,Surname,Course total\n", "grading worksheet"),
        ("", "neither"),
    ],
)
def test_incompatible_export_raises_course_error(tmp_path, export, cause):
    (tmp_path / "export.csv").write_text(export, "utf-8")
    with pytest.raises(CourseError, match=cause):
        upload.read_roster(tmp_path / "export.csv", SMALL, None)
