"""The students' notebooks and zips."""

import re
import tempfile
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from booktools.grading import CourseError
from booktools.grading.assignments.problem_sets import ProblemSet, write_notebook
from booktools.grading.files import hash_file, write_atomically
from booktools.wheel import build_wheel

INSTRUCTIONS = Path(__file__).parent / "templates" / "README.txt"


def is_handout_file(path: Path, problem_set: ProblemSet) -> bool:
    """Whether `path` is a file from the handout's zip, other than the notebook."""
    wheel = r"dirichlet_book-[\w.-]+\.whl"
    patterns = {  # They match the handouts of every release.
        "requirements.txt": rf"\./{wheel}\[lab\]",
        "README.txt": r"(?s)Probabilities of Probabilities: .*\.ipynb alone\.",
    }
    if path.name in patterns and path.is_file() and path.stat().st_size < 2_000:
        text = path.read_text("utf-8", "replace").strip()
        return bool(re.fullmatch(patterns[path.name], text))
    return bool(re.fullmatch(wheel, path.name)) or any(
        path.name == Path(name).name and hash_file(path) == sha256(content).hexdigest()
        for name, content in problem_set.student_files.items()
    )


def write_handouts(problem_sets: list[ProblemSet], directory: Path) -> None:
    """Write each set's notebook, and a zip of it with all that it needs."""
    for problem_set in problem_sets:
        key, handout = (
            set(
                re.findall(
                    r"(?m)^\*\*(\w+)", "\n".join(c.source for c in notebook.cells)
                )
            )
            for notebook in (problem_set.key, problem_set.handout)
        )
        if (
            missing := {problem.name for problem in problem_set.problems}
            & key - handout
        ):
            raise CourseError(
                f"In {problem_set.name}, question {min(missing)} is part of a model "
                "answer, which students don't see. End that answer with +++."
            )
    with tempfile.TemporaryDirectory() as scratch_directory:
        wheel = build_wheel(Path(scratch_directory))
        for problem_set in problem_sets:
            name = problem_set.name
            notebook = write_notebook(problem_set.handout, directory, name)
            instructions = INSTRUCTIONS.read_text(encoding="utf-8")
            with ZipFile(directory / f"{name}.zip", "w", ZIP_DEFLATED) as archive:
                archive.write(notebook, f"{name}/{notebook.name}")
                for filename, content in problem_set.student_files.items():
                    write_atomically(notebook.parent / filename, content)
                    archive.writestr(f"{name}/{filename}", content)
                archive.write(wheel, f"{name}/{wheel.name}")
                archive.writestr(f"{name}/requirements.txt", f"./{wheel.name}[lab]\n")
                archive.writestr(
                    f"{name}/README.txt",
                    instructions.format(name=name, wheel=wheel.name),
                )
