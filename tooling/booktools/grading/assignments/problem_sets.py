"""Read a problem set's MyST source, and make its key and handout with nbgrader."""

import re
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import jupytext
import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from booktools.grading import CourseError
from booktools.grading.assignments import source_analysis
from booktools.grading.files import compute_digest
from booktools.paths import ROOT

PACKAGE_DIRECTORY = Path(__file__).parent
SETS_DIRECTORY = ROOT / "course" / "sets"
CHECKS = (PACKAGE_DIRECTORY / "checks.py").read_text(encoding="utf-8").strip()
DIRECTIONS = (
    (PACKAGE_DIRECTORY / "templates" / "directions.md")
    .read_text(encoding="utf-8")
    .strip()
)
ADDED_CELL_IDS = ("cell-1", "cell-2")  # the directions, and the definition of `check`
NO_ANSWER = "YOUR ANSWER HERE"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
MARKER = re.compile(r"(?im)^\W*((?:begin|end)\W*(?:sol|hid).*?)\s*$")


@dataclass(frozen=True)
class Problem:
    """The unit of marking: a cell of checks, or a written answer."""

    name: str
    points: float
    is_written: bool
    cell: int


@dataclass(frozen=True)
class ProblemSet:
    name: str
    key: NotebookNode
    source: str = ""  # the MyST text
    origin: str = ""  # its path, if it is outside course/sets
    data_files: dict[str, bytes] = field(default_factory=dict)  # by relative path

    @cached_property
    def problems(self) -> list[Problem]:
        return [
            Problem(
                cell.metadata.problem,
                cell.metadata.nbgrader.points,
                cell.metadata.nbgrader.solution,
                index,
            )
            for index, cell in enumerate(self.key.cells)
            if cell.metadata.nbgrader.grade
        ]

    @cached_property
    def fingerprint(self) -> str:
        return compute_digest(self.key, self.data_files)

    @property
    def points(self) -> float:
        return sum(problem.points for problem in self.problems)

    @cached_property
    def answer_names(self) -> set[str]:
        """The functions and variables that students define."""
        solutions = (
            source for source, _, solution in self.list_code_cells() if solution
        )
        return set().union(
            *(source_analysis.find_bound_names(s, imports=False) for s in solutions)
        )

    @cached_property
    def student_files(self) -> dict[str, bytes]:
        """The data files that the handout names. Any others are for hidden checks."""
        if not self.data_files:
            return {}
        text = "\n".join(cell.source for cell in self.handout.cells)
        return {
            name: content
            for name, content in self.data_files.items()
            if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
        }

    def get_tested_names(self, problem: Problem) -> set[str]:
        source = "" if problem.is_written else self.key.cells[problem.cell].source
        return (
            source_analysis.find_used_names(source, everywhere=True) & self.answer_names
        )

    def list_code_cells(self) -> list[tuple[str, str, bool]]:
        """Each code cell's source, the problem it checks, and if it is a solution."""
        return [
            (c.source, c.metadata.get("problem", ""), c.metadata.nbgrader.solution)
            for c in self.key.cells
            if c.cell_type == "code"
        ]

    @cached_property
    def handout(self) -> NotebookNode:
        """The students' notebook. Its cells match the key's, one for one."""
        from nbgrader import preprocessors  # slow to load, and few callers need it

        notebook = deepcopy(self.key)
        for step in (
            preprocessors.LockCells(),
            preprocessors.ClearSolutions(text_stub=NO_ANSWER),
            preprocessors.ClearHiddenTests(),
            preprocessors.ComputeChecksums(),
            preprocessors.CheckCellMetadata(),
        ):
            notebook, _ = step.preprocess(notebook, {})
        return notebook


def list_set_names() -> list[str]:
    return sorted(path.stem for path in SETS_DIRECTORY.glob("*.md"))


def load_set(name_or_path: str) -> ProblemSet:
    """Read one of the book's sets by its name, or any other by its path."""
    path = Path(name_or_path)
    if name_or_path in list_set_names():
        path = SETS_DIRECTORY / f"{name_or_path}.md"
    if path.suffix != ".md" or not path.is_file():
        raise CourseError(
            f"There is no problem set {name_or_path!r}. Name one of "
            f"{', '.join(list_set_names())}, or give the path of your own .md file."
        )
    origin = "" if path.resolve().parent == SETS_DIRECTORY else str(path.resolve())
    try:
        problem_set = parse_set(path.stem, path.read_text("utf-8-sig"), origin)
        return replace(problem_set, data_files=_read_data_files(problem_set, path))
    except (
        ValueError,
        yaml.YAMLError,
        jupytext.myst.MystMetadataParsingError,
    ) as error:
        raise CourseError(f"{path}: {error}") from error


def warn_if_pushable(name_or_path: str) -> None:
    """Warn if the book's repository would commit a new or edited set."""
    path = (
        SETS_DIRECTORY / f"{name_or_path}.md"
        if name_or_path in list_set_names()
        else name_or_path
    )
    command = [
        "git",
        "-C",
        str(ROOT),
        "status",
        "--porcelain",
        "--",
        str(Path(path).resolve()),
    ]
    with suppress(OSError):
        if subprocess.run(command, capture_output=True).stdout:
            print(
                f"Warning: Git would commit {path}, and a push would publish its "
                "solutions. Keep a private set outside the book's repository.",
                file=sys.stderr,
            )


def parse_set(name: str, source: str, origin: str) -> ProblemSet:
    cells = jupytext.reads(source, "md:myst").cells
    return ProblemSet(name, _build_key(name, cells), source, origin)


def _read_data_files(problem_set: ProblemSet, set_path: Path) -> dict[str, bytes]:
    """The files at or below the set's directory that a string in its code names."""
    files = {}
    for source, _, _ in problem_set.list_code_cells():
        with suppress(SyntaxError):
            for text in sorted(source_analysis.find_strings(source)):
                relative, path = Path(text), set_path.parent / text
                is_inside = not relative.anchor and ".." not in relative.parts
                if is_inside and path.is_file() and not path.samefile(set_path):
                    files[relative.as_posix()] = path.read_bytes()
    return files


def _build_key(name: str, cells: list[NotebookNode]) -> NotebookNode:
    collapsed_metadata = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    added = [
        new_markdown_cell(DIRECTIONS),
        new_code_cell(CHECKS, metadata=collapsed_metadata),
    ]
    for index, cell in enumerate([*cells[:1], *added, *cells[1:]]):
        cell.id = f"cell-{index}"  # Students' notebooks have these identifiers.
    # The added cells follow the title, unless they would split the first problem.
    starts_with_problem = any(
        "problem" in cell.metadata or MARKER.search(cell.source) for cell in cells[:2]
    )
    title_count = 0 if starts_with_problem else 1
    cells = [*cells[:title_count], *added, *cells[title_count:]]
    for index, cell in enumerate(cells):
        try:
            _prepare_cell(cell, name)
            if cell.metadata.nbgrader.grade and cell.metadata.nbgrader.solution:
                question = cells[index - 1]
                if (
                    question.cell_type != "markdown"
                    or question.metadata.nbgrader.solution
                ):
                    raise ValueError(
                        "must come straight after its question, which needs +++ above "
                        "it if it follows an answer"
                    )
        except ValueError as error:
            first_line = cell.source.partition("\n")[0]
            raise ValueError(f"the cell that begins {first_line!r} {error}.") from None
    problems = [cell.metadata.problem for cell in cells if cell.metadata.nbgrader.grade]
    if not problems:
        raise ValueError("no cell has `problem` and `points`.")
    if repeated := {problem for problem in problems if problems.count(problem) > 1}:
        raise ValueError(f"two cells are called problem {min(repeated)}.")
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def _prepare_cell(cell: NotebookNode, name: str) -> None:
    """Expand a cell's `problem` and `points` into nbgrader's metadata."""
    is_graded = "problem" in cell.metadata or "points" in cell.metadata
    code = cell.cell_type == "code"
    regions = _find_regions(cell.source)
    allowed = {"HIDDEN TESTS" if is_graded else "SOLUTION"} if code else set()
    if regions - allowed:
        raise ValueError(f"is the wrong kind of cell for {min(regions - allowed)}")
    if not is_graded and re.search(r"(?m)^\W*Rubric\b", cell.source):
        raise ValueError("has a rubric, but no `problem` and `points`")
    if code and (is_graded or regions):
        try:
            source_analysis.find_bound_names(cell.source)
        except SyntaxError as error:
            raise ValueError(f"is not valid Python: {error.msg}") from None
    solution = "SOLUTION" in regions or (is_graded and not code)
    metadata: dict[str, object] = {"grade": is_graded, "solution": solution}
    metadata |= {"locked": not solution, "schema_version": 3}
    if is_graded:
        problem = cell.metadata.problem = str(cell.metadata.get("problem", ""))
        points = cell.metadata.pop("points", None)
        if not re.fullmatch(r"\d{1,3}[a-z]?", problem):
            raise ValueError("needs a `problem` such as 3 or 3a")
        if not isinstance(points, int | float) or not 0 < points < 1e6:
            raise ValueError("needs a positive number of `points`")
        cell.id = f"problem-{problem}"
        metadata["points"] = points
        if code:
            visible_code = re.sub(
                r"(?s)BEGIN HIDDEN.*?END HIDDEN TESTS|\W", "", cell.source
            )
            verdict = (
                "passes these checks" if visible_code else "has only hidden checks"
            )
            cell.source = (
                f"# Checks for {name}, problem {problem}\n{cell.source}\n"
                f'print("Problem {problem} {verdict}.")'
            )
    cell.metadata.nbgrader = {**metadata, "grade_id": cell.id}


def _find_regions(source: str) -> set[str]:
    """The kinds of private region. A misspelled marker would publish its region."""
    markers = [
        match[1]
        for match in MARKER.finditer(source)
        if match[1].isupper()
        or match[0].lstrip().startswith("##")
        or match[1].upper().endswith(("SOLUTION", "HIDDEN TESTS"))
    ]
    kinds = [marker.removeprefix("BEGIN ") for marker in markers[::2]]
    paired = [f"{edge} {kind}" for kind in kinds for edge in ("BEGIN", "END")]
    if markers != paired or set(kinds) - {"SOLUTION", "HIDDEN TESTS"}:
        raise ValueError(f"has markers that are misspelled or unpaired: {markers}")
    return set(kinds)


def write_notebook(notebook: NotebookNode, directory: Path, name: str) -> Path:
    path = directory / name / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path
