"""Check style, types and imports: Python, the chapters' cells, and JavaScript."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
from importlinter.cli import lint_imports

from booktools.paths import ROOT

CELL_WIDTH = 72  # wider lines scroll sideways on the site


def run(*command: str, folder: Path = ROOT) -> bool:
    return subprocess.call(command, cwd=folder) == 0


def module(*command: str) -> bool:
    return run(sys.executable, "-m", *command)


def cells_pass() -> bool:
    """Ruff reads notebooks but not MyST, so it gets converted copies."""
    with tempfile.TemporaryDirectory() as folder:
        other_pages = [ROOT / "index.md", ROOT / "chapters" / "recipes.md"]
        for page in [*other_pages, *ROOT.glob("chapters/[0-9]*.md")]:
            jupytext.write(jupytext.read(page), Path(folder) / f"{page.stem}.ipynb")
        settings = (
            "--config=pyproject.toml",
            f"--line-length={CELL_WIDTH}",
            "--target-version=py313",  # the cells run in Colab
        )
        return module("ruff", "check", "--no-cache", *settings, folder)


def javascript_passes() -> bool:
    npm = shutil.which("npm")
    if npm is None:
        print("Checking the JavaScript needs npm: install Node.js 26 or later.")
        return False
    # Unlike --silent, this log level shows npm's error for an older Node.js.
    steps = (["ci", "--loglevel=error", "--no-audit"], ["run", "--silent", "lint"])
    return all(run(npm, *step, folder=ROOT / "tooling") for step in steps)


if __name__ == "__main__":
    passed = {
        "ruff": module("ruff", "check"),
        "ruff format": module("ruff", "format", "--check"),
        "chapter cells": cells_pass(),
        "imports": lint_imports(
            str(ROOT / "pyproject.toml"), no_cache=True, no_logo=True
        )
        == 0,
        "mypy": module("mypy"),
        "JavaScript": javascript_passes(),
    }
    if failed := [name for name, result in passed.items() if not result]:
        sys.exit(f"Failed: {', '.join(failed)}.")
