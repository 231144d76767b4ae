"""Write the students' notebooks and zips, for the problem sets page to offer."""

import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from booktools.sphinx.rebuilds.inputs import fingerprint

PAGE = "chapters/problem-sets.md"
# Not _build/course/release, where an instructor may have released a private set.
DOWNLOADS = "_build/course/site"
INPUTS = (
    "course/sets/*",
    "tooling/booktools/grading/**/*",
    "src/**/*",
    "pyproject.toml",
    "README.md",
)


def write_downloads(app: Sphinx) -> None:
    root = Path(app.srcdir)
    if not (root / PAGE).exists():
        return
    folder = root / DOWNLOADS
    stamp, current = folder / "inputs.txt", fingerprint(root, INPUTS).encode()
    if stamp.exists() and stamp.read_bytes() == current:
        return
    # Imported late, since nbgrader takes seconds to load.
    from booktools.grading import CourseError
    from booktools.grading.assignments.handouts import write_handouts
    from booktools.grading.assignments.problem_sets import list_set_names, load_set

    shutil.rmtree(folder, ignore_errors=True)
    try:
        write_handouts([load_set(name) for name in list_set_names()], folder)
    except CourseError as error:
        raise ExtensionError(str(error)) from None
    stamp.write_bytes(current)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_downloads)
    return {"parallel_read_safe": True}
