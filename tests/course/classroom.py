"""Students' notebooks, and ways to grade them."""

import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import matplotlib
import pytest

from booktools.commands import grade as grade_command
from booktools.grading.assignments import problem_sets
from booktools.grading.execution import sandbox_launcher
from booktools.grading.execution.autograder import Autograder
from booktools.grading.execution.sessions import Limits
from booktools.grading.files import compute_digest
from booktools.grading.reports import feedback
from booktools.grading.submissions.notebooks import parse_cell

matplotlib.use("agg")
load_cached_set = cache(problem_sets.load_set)
SAMPLES = Path(__file__).parent / "samples"
SMALL = load_cached_set(str(SAMPLES / "small.md"))
SHARES = "def shares(counts):\n    return counts / sum(counts)"
WRONG = "def shares(counts):\n    return counts"
TOTAL = "def total(counts):\n    return sum(counts)"
SANDBOX_ERROR = sandbox_launcher.get_sandbox_error()
LIMITS = Limits(confined=not SANDBOX_ERROR)
_autograders = {}
_cached_results = {}

needs_sandbox = pytest.mark.skipif(
    bool(SANDBOX_ERROR) and "CI" not in os.environ,
    reason=f"No confinement: {SANDBOX_ERROR}",
)


def make_notebook(shares=SHARES, answer="They share one total.", total=TOTAL):
    """The small handout as JSON, with its three blanks filled (None leaves one)."""
    notebook = json.loads(json.dumps(SMALL.handout))
    blanks = [c for c in notebook["cells"] if c["metadata"]["nbgrader"]["solution"]]
    for cell, source in zip(blanks, [shares, answer, total], strict=True):
        cell["source"] = cell["source"] if source is None else source
    return notebook


def make_solved_notebook(problem_set, written=True):
    """Any set's handout as JSON, with the key's answers."""
    notebook = json.loads(json.dumps(problem_set.handout))
    for cell, key in zip(notebook["cells"], problem_set.key.cells, strict=True):
        if key.metadata.nbgrader.solution and (written or key.cell_type == "code"):
            cell["source"] = key.source.replace("### BEGIN SOLUTION", "")
            cell["source"] = cell["source"].replace("### END SOLUTION", "")
    return notebook


def find_cell_index(notebook, cell_id):
    return [cell.get("id") for cell in notebook["cells"]].index(cell_id)


def make_code_cell(source):
    return {"cell_type": "code", "source": source}


def make_text_cell(source):
    return {"cell_type": "markdown", "source": source}


def insert_cells(notebook, *cells, before=None):
    index = find_cell_index(notebook, before) if before else len(notebook["cells"])
    notebook["cells"][index:index] = cells
    return notebook


def get_autograder(problem_set):
    key = repr(problem_set.key)
    if key not in _autograders:
        _autograders[key] = Autograder(problem_set, LIMITS)
    return _autograders[key]


def run_notebook(notebook, problem_set=SMALL, **limits):
    """Grade one notebook. The key always runs under the default limits."""
    grader = get_autograder(problem_set)
    grader.limits = Limits(confined=LIMITS.confined, **limits)
    try:
        return grader.grade_notebook([parse_cell(cell) for cell in notebook["cells"]])
    finally:
        grader.limits = LIMITS


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        raw = isinstance(content, bytes)
        path.write_bytes(content if raw else json.dumps(content).encode())
    return directory


def make_grade_arguments(download, output_directory, problem_set=SMALL, use=()):
    arguments = [problem_set.origin or problem_set.name, *filter(None, [download])]
    arguments += [
        "--out",
        output_directory,
        "--jobs",
        1,
        *(f"--use={path}" for path in use),
    ]
    return [*map(str, arguments), *([] if LIMITS.confined else ["--unconfined"])]


def run_grade(download, output_directory, problem_set=SMALL, use=(), options=()):
    """Run the command, and return the rows of grades.csv."""
    arguments = make_grade_arguments(download, output_directory, problem_set, use)
    grade_command.main([*arguments, *map(str, options)])
    return read_rows(output_directory)


def grade_download(download, output_directory, problem_set=SMALL, use=(), options=()):
    """As `run_grade`, with the result cache filled from the earlier tests' runs."""
    cache_directory = output_directory / "records" / "notebooks"
    missing = _cached_results.keys() - {p.name for p in cache_directory.glob("*.json")}
    write_files(cache_directory, {name: _cached_results[name] for name in missing})
    table = run_grade(download, output_directory, problem_set, use, options)
    for path in cache_directory.glob("*.json"):
        _cached_results[path.name] = path.read_bytes()
    return table


def write_set(directory, *replacements, name="small"):
    """Write an edited copy of the small set, and load it."""
    source = (SAMPLES / "small.md").read_text("utf-8")
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new)
    write_files(directory, {f"{name}.md": source.encode()})
    return problem_sets.load_set(str(directory / f"{name}.md"))


def copy_sample(release, directory, has_download):
    """The records name the download /course/download, which becomes a real path."""
    shutil.copytree(SAMPLES / f"release-{release}", directory, dirs_exist_ok=True)
    download, output_directory = directory / "download", directory / "output"
    for path in (output_directory / "records").glob("*.json"):
        text = path.read_text("utf-8").replace("/course/download", download.as_posix())
        path.write_text(text, "utf-8")
    if not has_download:
        shutil.rmtree(download)
    return download if has_download else None, output_directory


def make_zip(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            is_raw = isinstance(content, bytes)
            archive.writestr(name, content if is_raw else json.dumps(content))
    return buffer.getvalue()


@contextmanager
def start_mark(output_directory, problem_set=str(SAMPLES / "small.md")):
    """Run the mark command in a subprocess. Yields the process and its URL."""
    command = [sys.executable, "-m", "booktools.commands.mark", problem_set]
    command += ["--out", output_directory, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().removeprefix("Marking at ").strip()
        finally:
            process.kill()


def fetch_url(url, body=None):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, body and json.dumps(body).encode()) as response:
        return response.read().decode()


def fetch_answer_page(url, student, problem):
    return fetch_url(f"{url}{problem}-{compute_digest(student)}")


def post_mark(url, student, problem, mark, remark="", page_html=None):
    """Save an entry as the page `page_html` would; by default, a fresh page."""
    page_html = page_html or fetch_answer_page(url, student, problem)
    seen = json.loads(html.unescape(re.search('data-seen="(.*?)"', page_html)[1]))
    entry = {"mark": mark, "remark": remark, "seen": seen}
    return json.loads(fetch_url(f"{url}{problem}-{compute_digest(student)}", entry))


def read_feedback(output_directory, student):
    return feedback.get_page_path(output_directory, student).read_text("utf-8")


def read_lines(output_directory):
    with (output_directory / "grades.csv").open(
        encoding="utf-8-sig", newline=""
    ) as sheet:
        return list(csv.reader(sheet))


def save_lines(output_directory, table, delimiter=","):
    with (output_directory / "grades.csv").open(
        "w", encoding="utf-8-sig", newline=""
    ) as sheet:
        csv.writer(sheet, delimiter=delimiter).writerows(table)


def read_rows(output_directory):
    header, *body = read_lines(output_directory)
    return {line[0]: dict(zip(header, line, strict=True)) for line in body}


def assert_same_entries(before, after):
    """An earlier release's cells are unchanged, but a partial score has its column."""
    assert list(after) == list(before)
    for student, row in before.items():
        expected = row | {"record": after[student]["record"]}
        if "To mark" in row["note"]:
            expected |= {"score": "", "partial_score": row["score"]}
        assert {column: after[student][column] for column in expected} == expected


def edit_row(output_directory, name, **cells):
    """Change cells of grades.csv, as an instructor would. `_1b_remark` is a column."""
    table = read_rows(output_directory)
    table[name] |= {c.replace("_", " ").strip(): typed for c, typed in cells.items()}
    header = list(table[name])
    save_lines(
        output_directory,
        [header, *([row.get(c, "") for c in header] for row in table.values())],
    )
