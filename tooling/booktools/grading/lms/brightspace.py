"""Brightspace's file names: ID-NUMBER - NAME - TIME."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from booktools.grading.lms import Student, decode_filename

ENTRY = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}.*?)( - .+)?"
)
TIME_FORMATS = ("%b %d, %Y %I:%M %p", "%d %B %Y %I:%M %p")


def find_owners(entries: list[Path]) -> dict[Path, Student]:
    return {
        entry: Student.from_id(match["name"], "Brightspace", match["id"])
        for entry in entries
        if (match := ENTRY.fullmatch(decode_filename(entry.name)))
    }


def parse_attempt_time(entry: Path) -> datetime | None:
    if match := ENTRY.fullmatch(entry.name):
        # The hour is not padded: 115 PM is 1:15 PM.
        text = re.sub(r"(?=\d\d [AaPp][Mm])", ":", match["time"])
        for time_format in TIME_FORMATS:
            with suppress(ValueError):
                return datetime.strptime(text, time_format)
    return None
