"""The output directory's copies of the submissions and the set, and its records."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet
from booktools.grading.files import (
    compute_digest,
    hash_file,
    make_slug,
    write_atomically,
)
from booktools.grading.results import Graded, Submission

FORMAT = 3  # see migrations.py


class Records:
    """Paths are absolute in memory and relative on disk, so the directory can move."""

    def __init__(self, output_directory: Path) -> None:
        self.root = output_directory.resolve()
        self.directory = self.root / "records"

    def list_keys(self) -> list[str]:
        pattern = "[0-9a-f]" * len(compute_digest()) + ".json"
        return sorted(path.stem for path in self.directory.glob(pattern))

    def load_submission(self, key: str) -> Submission | None:
        def parse_submission(stored: dict[str, Any]) -> Submission:
            submission = Submission(**stored["record"])
            return _map_paths(submission, lambda path: str(self.root / path))

        return self.read_record(key, parse_submission)

    def load_graded(self, run: str) -> Graded | None:
        return self.read_record(f"notebooks/{run}", lambda s: Graded(**s["record"]))

    def save_submission(self, submission: Submission) -> None:
        def make_relative(path: str) -> str:
            is_stored = Path(path).is_relative_to(self.root)
            return Path(path).relative_to(self.root).as_posix() if is_stored else path

        relative = _map_paths(submission, make_relative)
        self._write_record(compute_digest(submission.student), asdict(relative))

    def save_graded(self, graded: Graded, run: str) -> None:
        self._write_record(f"notebooks/{run}", asdict(graded))

    def copy_files(self, submission: Submission) -> Submission:
        """Copy the files into submissions/, and return a record of the copies."""
        directory = self.root / "submissions" / make_slug(submission.student)

        def copy_file(path: str) -> str:
            if not (content_hash := hash_file(path)):
                return path
            copy = directory / content_hash[:12] / Path(path).name
            if hash_file(copy) != content_hash:
                write_atomically(copy, Path(path))
            return str(copy)

        return _map_paths(submission, copy_file)

    def load_set(self) -> dict[str, Any] | None:
        """The `name` and `source` of the set that was graded, and its `origin`."""
        fields = ("name", "source", "origin")
        return self.read_record("set", lambda s: {f: s["record"][f] for f in fields})

    def save_set(self, problem_set: ProblemSet) -> None:
        write_atomically(
            self.directory / ".gitignore", "*\n"
        )  # set.json has the solutions.
        fields = ("name", "source", "origin")
        self._write_record("set", {f: getattr(problem_set, f) for f in fields})

    def read_record[T](self, name: str, parse: Callable[[Any], T]) -> T | None:
        """None only if the file is absent. A file that fails to parse is an error."""
        path = self.directory / f"{name}.json"
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise CourseError(f"A later release wrote {path}. Update your copy.")
            return parse(stored)
        except FileNotFoundError:
            return None
        except (ValueError, LookupError, TypeError) as error:
            raise CourseError(
                f"{path} is corrupt ({type(error).__name__}: {error}). Restore it from "
                "a backup, or delete it and grade the download again. Your manual "
                "marks are not in this file."
            ) from None

    def _write_record(self, name: str, record: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, "record": record})
        write_atomically(self.directory / f"{name}.json", text)


def _map_paths(submission: Submission, convert: Callable[[str], str]) -> Submission:
    return replace(
        submission,
        path=submission.path and convert(submission.path),
        others=[convert(path) for path in submission.others],
    )
