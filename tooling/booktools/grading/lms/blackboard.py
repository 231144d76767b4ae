"""Blackboard's file names: TITLE_USERNAME_attempt_TIME_FILE."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from booktools.grading.lms import Student, decode_filename

ENTRY = re.compile(r"(?P<name>.+)_attempt_(?P<time>\d{4}(-\d\d){5})(?P<file>[_.].+)")


def find_owners(entries: list[Path]) -> dict[Path, Student]:
    """Title and username may both contain "_", so the title is the common prefix."""
    matches = {e: m for e in entries if (m := ENTRY.fullmatch(decode_filename(e.name)))}
    words = [match["name"].split("_")[:-1] for match in matches.values()]
    common = takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))
    title = "".join(f"{column[0]}_" for column in common)
    return {
        entry: Student(match["name"].removeprefix(title), "Blackboard", match["name"])
        for entry, match in matches.items()
    }


def parse_attempt_time(entry: Path) -> datetime | None:
    if match := ENTRY.fullmatch(entry.name):
        with suppress(ValueError):
            return datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    return None


def is_receipt(entry: Path) -> bool:
    return bool((match := ENTRY.fullmatch(entry.name)) and match["file"] == ".txt")
