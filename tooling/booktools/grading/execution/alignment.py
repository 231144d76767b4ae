"""Align a student's cells with the set's, to find the steps and the answers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from booktools.grading.assignments import source_analysis
from booktools.grading.assignments.problem_sets import ADDED_CELL_IDS, ProblemSet
from booktools.grading.submissions.notebooks import CHECKS_TITLE, Cell

MAX_CHECK_COPIES = 2  # A problem is tested at the last two copies of its checks.


@dataclass(frozen=True)
class Step:
    """A cell of the notebook as it is graded."""

    cell: Cell
    origin: int | None  # the index in the key of the given cell that it came from
    is_edited: bool  # whether the student wrote or changed it
    test: str = ""  # the problem that is tested after it
    is_added: bool = False  # whether it is the directions or the definition of `check`


@dataclass(frozen=True)
class Alignment:
    steps: list[Step]
    answers: dict[str, list[int]]  # indices in `steps`
    unassigned: list[int]  # indices of prose under no question


def align_cells(cells: list[Cell], problem_set: ProblemSet) -> Alignment:
    given = {
        index: Cell(cell.cell_type, cell.source.strip("\n"), cell.id)
        for index, cell in enumerate(problem_set.handout.cells)
        if cell.metadata.nbgrader.locked
    }
    tests = {p.cell: p.name for p in problem_set.problems if not p.is_written}
    handout_sources = {"", *(cell.source.strip() for cell in problem_set.handout.cells)}
    cells = list(_drop_redundant_stubs(cells, handout_sources, problem_set))
    added = [index for index, cell in given.items() if cell.id in ADDED_CELL_IDS]
    steps = [
        replace(s, is_added=s.origin in added)
        for s in _build_steps(cells, given, tests)
    ]
    edited = [
        index
        for index, step in enumerate(steps)
        if step.is_edited and step.cell.source.strip() not in handout_sources
    ]
    answers: dict[str, list[int]] = {}
    for problem in problem_set.problems:
        cell = problem_set.key.cells[problem.cell]
        if problem.is_written:
            below_question = _find_cells_under(steps, problem.cell - 1)
            indices = [
                index
                for index in edited
                if index in below_question or steps[index].cell.id == cell.id
            ]
        else:
            expected_names = problem_set.get_tested_names(problem)
            indices = _find_definitions(
                expected_names, {index: steps[index] for index in edited}
            )
        answers[problem.name] = indices
    assigned = {
        index for p in problem_set.problems if p.is_written for index in answers[p.name]
    }
    lines = {line.strip() for text in handout_sources for line in text.splitlines()}
    unassigned = [
        index
        for index in edited
        if index not in assigned
        and _can_contain_prose(steps[index], lines, problem_set)
    ]
    return Alignment(steps, answers, unassigned)


def _find_definitions(tested_names: set[str], steps: dict[int, Step]) -> list[int]:
    """The indices of the cells that define `tested_names`, or a helper they call."""
    sources = {i: s.cell.source for i, s in steps.items() if not s.is_added}
    indices = [
        i
        for i in sources
        if source_analysis.find_defined_names(sources[i], tested_names)
    ]
    for index in indices:  # The list grows as helpers are found.
        words = set(re.findall(r"\w+", sources[index]))
        indices += [
            i
            for i in sorted(sources.keys() - indices)
            if words.intersection(re.findall(r"(?m)^(?:def|class) +(\w+)", sources[i]))
        ]
    return sorted(indices)


def _drop_redundant_stubs(
    cells: list[Cell], handout_sources: set[str], problem_set: ProblemSet
) -> Iterator[Cell]:
    """An unedited stub must not override an answer that is defined above it."""
    answered: set[str] = set()
    for cell in cells:
        defined = source_analysis.find_defined_names(
            cell.source, problem_set.answer_names
        )
        is_stub = (
            cell.source.strip() in handout_sources and "YOUR CODE HERE" in cell.source
        )
        if not (is_stub and defined and defined <= answered):
            yield cell
        answered |= defined if cell.kind == "code" else set()


def _build_steps(
    cells: list[Cell], given: dict[int, Cell], tests: dict[int, str]
) -> list[Step]:
    """The student's cells, with any edited or deleted given code restored."""
    origins = [_find_origin(cell, given) for cell in cells]
    pairs = list(zip(cells, origins, strict=True))
    intact = {
        index
        for cell, index in pairs
        if index is not None and cell.source == given[index].source
    }
    steps = []
    for cell_index, (cell, index) in enumerate(pairs):
        if index is None:
            steps.append(Step(cell, None, is_edited=True))
            continue
        edited = cell.source != given[index].source
        is_tested = (
            index in tests and origins[cell_index:].count(index) <= MAX_CHECK_COPIES
        )
        steps.append(Step(cell, index, edited, tests[index] if is_tested else ""))
        if cell.kind == "code" and index not in intact and index not in tests:
            steps.append(Step(given[index], index, is_edited=False))
            intact.add(index)
    missing = [
        Step(cell, index, is_edited=False, test=tests.get(index, ""))
        for index, cell in given.items()
        if cell.kind == "code" and index not in origins
    ]
    return [
        *(s for s in missing if not s.test),
        *steps,
        *(s for s in missing if s.test),
    ]


def _find_origin(cell: Cell, given: dict[int, Cell]) -> int | None:
    """Identify a given cell by its source, then its ID, which editors can drop."""
    for get_feature in (
        lambda cell: (cell.source, cell.id),
        lambda cell: cell.source,
        lambda cell: CHECKS_TITLE.match(cell.source) and cell.source.partition("\n")[0],
        lambda cell: cell.id,
        lambda cell: cell.source.partition("\n")[0],
    ):
        if feature := get_feature(cell):
            for index, other in given.items():
                if cell.kind == other.kind and feature == get_feature(other):
                    return index
    return None


def _find_cells_under(steps: list[Step], question: int) -> set[int]:
    """The indices from each copy of a question down to the next given cell."""
    below_question, is_inside = set(), False
    for index, step in enumerate(steps):
        is_inside = is_inside if step.origin is None else step.origin == question
        if is_inside:
            below_question.add(index)
    return below_question


def _can_contain_prose(
    step: Step, handout_sources: set[str], problem_set: ProblemSet
) -> bool:
    """Text, and code other than plain definitions, could hold a written answer."""
    cell = step.cell
    if cell.kind != "code":
        return True
    if step.is_added:
        return False
    lines = {line.strip() for line in cell.source.splitlines()} - handout_sources
    expected = step.origin is not None or source_analysis.find_defined_names(
        cell.source, problem_set.answer_names
    )
    return not expected or any(re.search(r"#|'''|\"\"\"", line) for line in lines)
