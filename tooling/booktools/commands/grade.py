"""Grade a download of notebooks. Run it again to resume, or when late work arrives."""

import argparse
import os
import sys
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import load_set, warn_if_pushable
from booktools.grading.execution.sessions import Limits
from booktools.grading.gradebook.rows import Row, Sheet
from booktools.grading.gradebook.transactions import Gradebook
from booktools.grading.pipeline import grade_download, print_lines
from booktools.grading.reports import upload
from booktools.grading.web import marking
from booktools.paths import ROOT

MAX_LISTED = 10


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def create_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"python run.py {command}", description=description
    )
    add = parser.add_argument
    add("set", metavar="SET", help="a set's name, such as ps1, or the path of your own")
    add("--out", metavar="DIR", type=Path, help="for the results (default: grades/SET)")
    return parser


def get_output_directory(options: argparse.Namespace) -> Path:
    return options.out or ROOT / "grades" / Path(options.set).name.removesuffix(".md")


def open_gradebook(options: argparse.Namespace) -> Gradebook:
    """SET may replace the set that was graded, unless that would be an accident."""
    problem_set = load_set(options.set)
    warn_if_pushable(options.set)
    gradebook = Gradebook(get_output_directory(options), problem_set)
    stored = gradebook.records.load_set()
    if not options.set.endswith(".md"):  # A name could be meant for a private version.
        if not stored:
            gradebook.check_set()
        elif stored["origin"] and stored["source"] != problem_set.source:
            raise CourseError(
                f"{gradebook.output_directory} was graded with {stored['origin']}, "
                f"which differs from the book's {problem_set.name}. Give the path of "
                "the set to use."
            )
    gradebook.migrate_records()
    return gradebook


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = create_parser("grade", __doc__)
    add = parser.add_argument
    add(
        "download",
        metavar="FOLDER",
        type=Path,
        nargs="?",
        help="the download, unzipped (default: only the submissions stored in DIR)",
    )
    add(
        "--use",
        metavar="PATH",
        type=Path,
        action="append",
        default=[],
        help="of a student's versions, the notebook to grade, or the later download",
    )
    add(
        "--gradebook",
        metavar="FILE",
        type=Path,
        help="an export from Canvas or Moodle; writes the files to upload",
    )
    add(
        "--column",
        metavar="NAME",
        help="the assignment's name in Canvas (default: SET)",
    )
    for option, default, description in (
        ("--seconds", Limits.seconds, "processor time for each cell"),
        ("--megabytes", Limits.megabytes, "memory for each notebook"),
        ("--jobs", min(os.cpu_count() or 1, 4), "notebooks graded at once"),
    ):
        help_text = f"{description} (default: {default})"
        add(
            option,
            metavar="N",
            type=parse_positive_integer,
            default=default,
            help=help_text,
        )
    add(
        "--unconfined",
        action="store_true",
        help="give students' code all of your own access to files and the network",
    )
    options = parser.parse_args(arguments)
    if options.use and not options.download:
        parser.error("--use requires FOLDER")
    return options


def list_warnings(
    gradebook: Gradebook, sheet: Sheet, present: set[str]
) -> dict[str, list[str]]:
    problems = gradebook.problem_set.problems

    def is_outdated(key: str, row: Row) -> bool:
        submission = gradebook.records.load_submission(key)
        return bool(row.notebook) and not (submission and submission.path)

    predicates = {
        "Not in this download": lambda k, row: present and k not in present,
        "Not run again, since no copy is stored; grade their download": is_outdated,
        "Not graded; the column `note` says why": lambda k, row: not row.graded,
        "The answer or its verdict changed since you marked it": lambda k, row: (
            row.set_aside
        ),
        "Lost points without a remark": lambda k, row: any(
            map(row.needs_remark, problems)
        ),
    }
    return {
        heading: [row.student for k, row in sheet.items() if predicate(k, row)]
        for heading, predicate in predicates.items()
    }


def print_student_lists(lists: dict[str, list[str]]) -> None:
    for heading, names in lists.items():
        if names:
            ellipsis = ", ..." if len(names) > MAX_LISTED else ""
            print_lines(
                f"{heading} ({len(names)}): {'; '.join(names[:MAX_LISTED])}{ellipsis}"
            )


def main(arguments: list[str] | None = None) -> None:
    options = parse_arguments(arguments)
    limits = Limits(options.seconds, options.megabytes, not options.unconfined)
    try:
        gradebook = open_gradebook(options)
        if not (options.download or gradebook.path.exists()):
            raise CourseError(
                f"There are no grades in {gradebook.output_directory}, so give FOLDER."
            )
        roster = options.gradebook and upload.read_roster(
            options.gradebook, gradebook.problem_set, options.column
        )
        sheet, present = grade_download(
            gradebook, options.download, limits, options.jobs, options.use
        )
        print(f"\nGrades:   {gradebook.path}")
        print(f"Feedback: {gradebook.output_directory / 'feedback'}")
        print_student_lists(list_warnings(gradebook, sheet, present))
        if roster:
            print(f"\nFor {roster.system}: {gradebook.output_directory / 'upload'}")
            with (
                gradebook.lock_sheet() as sheet
            ):  # No mark may change until they are written.
                print_student_lists(upload.write_uploads(gradebook, sheet, roster))
    except (CourseError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the same command again to resume.")
    if pending_count := len(
        marking.list_pending(sheet, gradebook.problem_set.problems)
    ):
        out_option = f' --out "{options.out}"' if options.out else ""
        set_argument = f'"{options.set}"' if " " in options.set else options.set
        command = f"python run.py mark {set_argument}{out_option}"
        print(f"\n{pending_count} left to do. Run: {command}")


if __name__ == "__main__":
    main()
