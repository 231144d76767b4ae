"""Grade notebooks in a pool of worker processes."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.execution.sessions import Limits
from booktools.grading.files import write_atomically
from booktools.grading.results import Graded
from booktools.grading.submissions import notebooks

_configuration: tuple[ProblemSet, Limits]


def grade_notebooks(
    paths: Mapping[str, str], problem_set: ProblemSet, limits: Limits, job_count: int
) -> Iterator[tuple[str, Graded]]:
    """`paths` maps digests to notebooks. Yield each digest with its result."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch_directory:
        for name, content in problem_set.data_files.items():
            write_atomically(Path(scratch_directory, name), content)
        spawn = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(
            job_count,
            spawn,
            _initialize_worker,
            (problem_set, limits, scratch_directory),
        )
        try:
            futures = [pool.submit(_grade_notebook, *item) for item in paths.items()]
            for future in as_completed(futures):
                yield future.result()
        except BrokenProcessPool:
            raise CourseError(
                "A grading process died, perhaps from lack of memory. Run the command "
                "again to resume, with --jobs 1."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _initialize_worker(
    problem_set: ProblemSet, limits: Limits, scratch_directory: str
) -> None:
    global _configuration
    _configuration = problem_set, limits
    signal.signal(signal.SIGINT, _exit_worker)
    signal.signal(signal.SIGTERM, _exit_worker)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The set's given cells run here too, and may draw or write files.
    os.chdir(scratch_directory)
    os.environ.update(MPLBACKEND="agg", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    # A result of the wrong shape can broadcast to any size.
    if sys.platform == "linux":
        import resource

        max_bytes = 2 * max(limits.megabytes, Limits.megabytes) * 10**6
        with suppress(ValueError):  # The system's own limit is lower.
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, hard))


def _exit_worker(*_: object) -> None:
    """Ctrl-C must not count as a student's error, nor leave their code running."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _exit_worker()


@cache
def _get_autograder() -> Any:
    from booktools.grading.execution.autograder import (
        Autograder,  # after the worker's setup
    )

    return Autograder(*_configuration)


def _grade_notebook(notebook_digest: str, path: str) -> tuple[str, Graded]:
    cells = []
    with suppress(ValueError):
        cells = notebooks.read_cells(Path(path))
    if notebooks.hash_cells(cells) != notebook_digest:
        raise CourseError(
            f"The stored copy {path} was changed or deleted. Restore it, or grade "
            "that student's download again."
        )
    return notebook_digest, _get_autograder().grade_notebook(cells)
