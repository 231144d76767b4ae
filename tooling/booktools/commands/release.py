"""Write the students' notebooks and zips, and the keys."""

import argparse
import sys
from pathlib import Path

from booktools.grading import CourseError
from booktools.grading.assignments.handouts import write_handouts
from booktools.grading.assignments.problem_sets import (
    list_set_names,
    load_set,
    warn_if_pushable,
    write_notebook,
)
from booktools.grading.execution.autograder import check_student_files
from booktools.grading.files import write_atomically
from booktools.paths import ROOT


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python run.py release", description=__doc__)
    parser.add_argument(
        "sets",
        nargs="*",
        metavar="SET",
        help="a set's name, or the path of your own (default: all of the book's)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=ROOT / "_build" / "course",
        metavar="DIR",
        help="where to write release/ and key/ (default: _build/course)",
    )
    options = parser.parse_args(arguments)
    try:
        names = options.sets or list_set_names()
        problem_sets = [load_set(name) for name in names]
        for name, problem_set in zip(names, problem_sets, strict=True):
            warn_if_pushable(name)
            check_student_files(problem_set)
        write_handouts(problem_sets, options.out / "release")
        write_atomically(options.out / "key" / ".gitignore", "*\n")
        for problem_set in problem_sets:
            for filename in problem_set.student_files:
                print(f"Included with {problem_set.name}: {filename}")
            write_notebook(problem_set.key, options.out / "key", problem_set.name)
    except (CourseError, OSError) as error:
        sys.exit(str(error))
    print("Released", ", ".join(problem_set.name for problem_set in problem_sets))
    print(f"For students: {options.out / 'release'}")
    print(f"For you only: {options.out / 'key'}")


if __name__ == "__main__":
    main()
