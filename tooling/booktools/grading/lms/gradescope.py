"""Gradescope's export, whose metadata file names the owner of each directory."""

from pathlib import Path

import yaml

from booktools.grading import CourseError
from booktools.grading.lms import Student

METADATA_FILENAME = "submission_metadata.yml"


def find_owners(directory: Path) -> dict[Path, Student]:
    if not (path := directory / METADATA_FILENAME).is_file():
        return {}
    owners = {}
    try:
        for entry, metadata in yaml.load(path.read_bytes(), yaml.BaseLoader).items():
            people = metadata[":submitters"]
            name = " & ".join(person[":name"] for person in people)
            student_id = people[0].get(":sid") or people[0].get(":email") or entry
            owners[directory / entry] = Student.from_id(name, "Gradescope", student_id)
    except yaml.YAMLError, LookupError, TypeError, AttributeError:
        raise CourseError(f"{path} lacks each submission's :submitters.") from None
    return owners
