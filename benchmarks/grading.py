"""Time `run.py grade` beside plain `nbgrader autograde`, and compare their marks.

    .venv/bin/python -m benchmarks.grading --students 200

Linux only. The class is simulated: each student leaves a random quarter of the
key's answers unwritten. No two notebooks are alike, since a copy is not run again.
"""

import argparse
import csv
import ctypes
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from booktools.grading.assignments.problem_sets import (
    ProblemSet,
    load_set,
    write_notebook,
)

SET_CHILD_SUBREAPER = 36
NBGRADER = [sys.executable, "-m", "nbgrader"]
# nbgrader's limits are on the clock, and would cost marks on a busy machine.
NBGRADER_TIMEOUTS = ["--Execute.timeout=600", "--Execute.startup_timeout=600"]


def simulate_student(
    problem_set: ProblemSet, rng: random.Random
) -> nbformat.NotebookNode:
    notebook = deepcopy(problem_set.handout)
    for cell, solved in zip(notebook.cells, problem_set.key.cells, strict=True):
        if cell.metadata.nbgrader.solution and rng.random() < 0.75:
            cell.source = solved.source
    notebook.cells.append(nbformat.v4.new_code_cell(f"lucky = {rng.random()}"))
    return notebook


def measure_cpu_seconds() -> float:
    """Processor time used by this script's finished descendants."""
    # Bubblewrap orphans its sandbox, whose time counts only if we adopt and reap it.
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(os.times()[2:4])


def time_command(
    label: str, command: list[str], directory: Path
) -> tuple[float, float]:
    started, spent = time.monotonic(), measure_cpu_seconds()
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    clock, processor = time.monotonic() - started, measure_cpu_seconds() - spent
    load_average = os.getloadavg()[1]
    print(
        f"{label}: {clock:.0f} s on the clock, {processor:.0f} s of processor time "
        f"(load average {load_average:.1f}, {os.cpu_count()} cores)",
        flush=True,
    )
    return clock, processor


def compare_marks(directory: Path, problem_set: ProblemSet) -> list[bool]:
    """For each student and code problem, whether the two graders disagree."""
    name = problem_set.name
    with (
        (directory / "grades" / "grades.csv").open(encoding="utf-8-sig") as sheet,
        Gradebook(f"sqlite:///{directory / 'gradebook.db'}") as gradebook,
    ):
        return [
            float(row[problem.name])
            != gradebook.find_grade(
                f"problem-{problem.name}", name, name, row["student"]
            ).score
            for row in csv.DictReader(sheet)
            for problem in problem_set.problems
            if not problem.is_written
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the grader beside nbgrader.")
    parser.add_argument("--set", default="ps1")
    parser.add_argument("--students", type=int, default=200)
    options = parser.parse_args()
    problem_set = load_set(options.set)
    name = problem_set.name
    rng = random.Random(0)
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        write_notebook(problem_set.key, directory / "source", name)
        for student in range(options.students):
            notebook = simulate_student(problem_set, rng)
            write_notebook(
                notebook, directory / "submitted" / f"student{student:03}", name
            )
        prepare = [*NBGRADER, "generate_assignment", name]
        subprocess.run(prepare, cwd=directory, check=True, capture_output=True)
        grade = [
            sys.executable,
            "-m",
            "booktools.commands.grade",
            options.set,
            "submitted",
        ]
        grader_times = time_command(
            "run.py grade", [*grade, "--out", "grades"], directory
        )
        nbgrader_times = time_command(
            "nbgrader", [*NBGRADER, "autograde", name, *NBGRADER_TIMEOUTS], directory
        )
        differing = compare_marks(directory, problem_set)
    print(
        f"Speed: {nbgrader_times[0] / grader_times[0]:.1f} times on the clock, ",
        end="",
    )
    print(f"{nbgrader_times[1] / grader_times[1]:.1f} times in processor time")
    print(f"Marks that differ: {sum(differing)} of {len(differing)}")
    sys.exit(any(differing))


if __name__ == "__main__":
    main()
