"""Parse a submitted file, and check that it is a notebook for the set."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from booktools.grading.assignments import source_analysis
from booktools.grading.assignments.problem_sets import (
    ADDED_CELL_IDS,
    CHECKS,
    ProblemSet,
)
from booktools.grading.files import compute_digest

MAX_MEGABYTES = 50
MAX_CELLS = 2000
CHECKS_TITLE = re.compile(r"# Checks for (.{1,80}), problem ")


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    images: dict[str, str] = field(default_factory=dict)  # name: data URL


class EmptyFileError(ValueError):
    """A file, or a notebook, with no content."""


def hash_cells(cells: list[Cell]) -> str:
    return compute_digest([(cell.source, cell.images) for cell in cells])


def read_notebook(path: Path, problem_set: ProblemSet) -> list[Cell]:
    """As `read_cells`, but the notebook must belong to `problem_set`."""
    cells = read_cells(path)
    _check_set(cells, problem_set)
    return cells


def read_cells(path: Path) -> list[Cell]:
    """A notebook's cells, or a ValueError that completes "File x ..."."""
    if path.is_symlink() or not path.is_file():
        raise ValueError("is a link, or is not a readable file")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"is over the limit of {MAX_MEGABYTES} MB; clear its outputs")
    if path.stat().st_size == 0:
        raise EmptyFileError("is empty")
    try:
        # Not nbformat: editors write files that it rejects, and only sources matter.
        cells = [parse_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except OSError as error:
        raise ValueError(f"can't be read ({error.strerror})") from None
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        advice = ", or is damaged" if path.suffix.lower() == ".ipynb" else ""
        raise ValueError(f"is not a Jupyter notebook{advice}") from None
    if len(cells) > MAX_CELLS:
        raise ValueError(f"is over the limit of {MAX_CELLS} cells")
    if not any(cell.source.strip() for cell in cells):
        raise EmptyFileError("is an empty notebook")
    return cells


def is_blank_handout(cells: list[Cell], problem_set: ProblemSet) -> bool:
    handout_sources = {"", *(cell.source.strip() for cell in problem_set.handout.cells)}
    title = CHECKS.partition("\n")[0]  # The rest of that cell differs between releases.
    return all(
        c.source.strip() in handout_sources or c.source.startswith(title) for c in cells
    )


def _check_set(cells: list[Cell], problem_set: ProblemSet) -> None:
    sets = {title[1] for c in cells if (title := CHECKS_TITLE.match(c.source))}
    if problem_set.name in sets:
        return
    if sets:
        raise ValueError(
            f"is the wrong problem set: {min(sets)}, not {problem_set.name}"
        )
    texts = {
        cell.source.strip()
        for cell in problem_set.handout.cells
        if cell.cell_type == "markdown" and cell.metadata.nbgrader.locked
        if cell.id not in ADDED_CELL_IDS
    }
    expected_names = set().union(
        *map(problem_set.get_tested_names, problem_set.problems)
    )
    defined = source_analysis.find_defined_names(
        "\n".join(cell.source for cell in cells), expected_names
    )
    if not any(c.source.strip() in texts for c in cells) and (
        2 * len(defined) <= len(expected_names)
    ):
        raise ValueError(f"is a notebook, but does not look like {problem_set.name}")


def parse_cell(cell: dict) -> Cell:
    grading = (cell.get("metadata") or {}).get("nbgrader") or {}
    images = {
        name: f"data:{kind};base64,{''.join(data)}"
        for name, formats in (cell.get("attachments") or {}).items()
        for kind, data in formats.items()
    }
    return Cell(
        str(cell["cell_type"]),
        "".join(cell["source"]).replace("\r\n", "\n").strip("\n"),
        str(grading.get("grade_id") or cell.get("id") or ""),
        images,
    )
