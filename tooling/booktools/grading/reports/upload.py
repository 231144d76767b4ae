"""Match the marks to an LMS roster, and write the files to upload."""

import io
from collections import Counter, defaultdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from booktools.grading import CourseError, tables
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.files import write_atomically
from booktools.grading.gradebook.rows import Row, Sheet
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.lms import Person, Roster, canvas, moodle, normalize_name
from booktools.grading.reports import feedback
from booktools.grading.results import Submission


def read_roster(path: Path, problem_set: ProblemSet, column: str | None) -> Roster:
    header, lines = tables.read_table(
        path, lambda h: canvas.is_export_header(h) or moodle.is_export_header(h)
    )
    if not header:
        raise CourseError(
            f"{path} is neither a Canvas gradebook nor a Moodle grading worksheet. It "
            "needs the columns Student, ID and Section, or Identifier, Grade and Last "
            "modified (grade). Export it again, as CSV, with the site set to English."
        )
    try:
        if canvas.is_export_header(header):
            return canvas.parse_export(
                header, list(lines.values()), problem_set, column
            )
        rows = [dict(zip(header, line, strict=True)) for line in lines.values()]
        return moodle.parse_export(rows, problem_set)
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from None


def write_uploads(
    gradebook: Gradebook, sheet: Sheet, roster: Roster
) -> dict[str, list[str]]:
    """Write upload/, and return the students that it leaves out, under each reason."""
    submissions = {
        key: gradebook.records.load_submission(key) or Submission(row.student)
        for key, row in sheet.items()
    }
    matched = {
        key: _match_person(submission, roster)
        for key, submission in submissions.items()
    }
    match_counts = Counter(matched.values())
    excluded: dict[str, list[str]] = defaultdict(list)
    scores: dict[Person, float] = {}
    zip_buffer = io.BytesIO()
    with ZipFile(zip_buffer, "w", ZIP_DEFLATED) as archive:
        for key, row in sheet.items():
            person, submission = matched[key], submissions[key]
            if reason := _get_exclusion_reason(
                gradebook, row, submission, person, match_counts, roster
            ):
                excluded[reason].append(row.student)
            else:
                assert person and row.score is not None
                scores[person] = row.score
            if person in scores or (
                submission.id.startswith("anon_") and not row.unmarked
            ):
                if file := _build_feedback_file(
                    gradebook, key, row, submission, person, roster
                ):
                    archive.writestr(*file)
                else:
                    excluded["Send the feedback yourself"].append(row.student)
    for person in roster.people:
        if not match_counts[person]:
            excluded["No work was found for"].append(f"{person.name} ({person.id})")
    directory = gradebook.output_directory / "upload"
    write_atomically(directory / "scores.csv", roster.format_csv(scores))
    write_atomically(directory / "feedback.zip", zip_buffer.getvalue())
    report = "".join(
        f"{reason}:\n" + "".join(f"  {name}\n" for name in names)
        for reason, names in excluded.items()
    )
    write_atomically(directory / "left-out.txt", report or "Nobody was left out.\n")
    return excluded


def _match_person(submission: Submission, roster: Roster) -> Person | None:
    """Match by LMS ID if the name agrees, or else by an exact alias."""
    if submission.system == roster.system:
        # A group's ID can equal a student's, so the name must agree.
        name = normalize_name(submission.student.removesuffix(f"({submission.id})"))
        matches = [
            person
            for person in roster.people
            if person.id == submission.id
            if name in (normalize_name(person.name), person.id, "participant")
            or name == normalize_name(person.name).encode("ascii", "ignore").decode()
        ]
    else:
        name = submission.student.casefold()
        matches = [
            p for p in roster.people if name and name in map(str.casefold, p.aliases)
        ]
    return matches[0] if len(matches) == 1 else None


def _get_exclusion_reason(
    gradebook: Gradebook,
    row: Row,
    submission: Submission,
    person: Person | None,
    match_counts: Counter[Person | None],
    roster: Roster,
) -> str:
    if person is None:
        roster_ids = {other.id for other in roster.people}
        if submission.system == roster.system and submission.id in roster_ids:
            return "Matched a number but not its name; if it is theirs, rename the file"
        return "Matched nobody in the gradebook"
    if match_counts[person] > 1:
        return "Matched the same student as another row"
    if submission.key not in ("", gradebook.problem_set.fingerprint):
        return "Graded with an earlier set or grader"
    if row.unmarked or row.score is None:
        return "Not fully marked"
    if not person.is_gradable:
        return "Excused, or not open to grading"
    if roster.system == "Moodle" and not 0 <= row.score <= gradebook.problem_set.points:
        return "Scored outside the range that Moodle takes"
    return ""


def _build_feedback_file(
    gradebook: Gradebook,
    key: str,
    row: Row,
    submission: Submission,
    person: Person | None,
    roster: Roster,
) -> tuple[str, str | bytes] | None:
    """Return a zip entry's name and content, or None if the LMS can't deliver one."""
    graded = feedback.load_result(gradebook, key, row)
    if graded and person and roster.system == "Moodle":
        page = feedback.get_page_path(
            gradebook.output_directory, row.student
        ).read_bytes()
        return moodle.make_feedback_name(person, gradebook.problem_set.name), page
    if (
        graded
        and submission.system == "Canvas"
        and submission.source == submission.entry
    ):
        # Canvas gives feedback the name of the submitted file, so it is a notebook too.
        name = canvas.make_feedback_name(Path(submission.entry))
        return name, feedback.render_notebook(gradebook, row, graded)
    return None
