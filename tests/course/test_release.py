"""What students get works, and holds no solution, hidden test or rubric."""

import html
import io
import json
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest
from classroom import (
    SAMPLES,
    grade_download,
    make_code_cell,
    make_solved_notebook,
    make_zip,
    write_files,
    write_set,
)

from booktools.commands import release
from booktools.grading import CourseError
from booktools.grading.assignments import problem_sets
from booktools.grading.assignments.problem_sets import list_set_names, load_set
from booktools.paths import ROOT

REGION = re.compile(r"(?s)### BEGIN [A-Z ]+\n(.*?)### END")


def strip_markup(text):
    """Letters and digits alone, which survive highlighting, JSON and line breaks."""
    text = html.unescape(re.sub(r"</?\w[^<>]*>|\\[nt]", "", text))
    return re.sub(r"[\W_]+", "", text)


@pytest.fixture(scope="module")
def secrets():
    """Each pair of consecutive secret lines; one line alone may be a common idiom."""
    found = set()
    for name in list_set_names():
        for cell in load_set(name).key.cells:
            written = cell.cell_type == "markdown" and cell.metadata.nbgrader.solution
            for region in [cell.source] if written else REGION.findall(cell.source):
                lines = [
                    strip_markup(line) for line in region.splitlines() if line.strip()
                ]
                found |= {
                    "".join(lines[index : index + 2]) for index in range(len(lines))
                }
    return {secret for secret in found if len(secret) >= 50} | {"BEGINSOLUTION"}


def extract_texts(name, content):
    if name.endswith((".zip", ".whl")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from extract_texts(f"{name}/{member}", archive.read(member))
    elif name.endswith(".ipynb"):
        yield name, json.dumps(json.loads(content), ensure_ascii=False)
    elif not name.endswith((".png", ".woff", ".woff2", ".ttf", ".pdf")):
        yield name, content.decode(errors="replace")


def find_leaks(directory, secrets):
    return {
        (name, secret)
        for path in directory.rglob("*")
        if path.is_file()
        for name, text in extract_texts(
            path.relative_to(directory).as_posix(), path.read_bytes()
        )
        for plain in [strip_markup(text)]
        for secret in secrets
        if secret in plain
    }


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("released")
    release.main(["--out", str(output_directory)])
    return output_directory


def test_secrets_are_in_keys_and_not_in_release(released, secrets):
    assert {secret for _, secret in find_leaks(released / "key", secrets)} == secrets
    assert not find_leaks(released / "release", secrets)


def test_site_has_handouts_and_no_secret(site, released, secrets):
    page = site / "chapters" / "problem-sets.html"
    links = re.findall(r'href="([^"]*_downloads/[^"]*)"', page.read_text("utf-8"))
    offered = {link.rpartition("/")[2]: page.parent / link for link in links}
    for name in list_set_names():
        handout = (released / "release" / name / f"{name}.ipynb").read_bytes()
        assert offered[f"{name}.ipynb"].read_bytes() == handout
        assert (
            zipfile.Path(offered[f"{name}.zip"], f"{name}/{name}.ipynb").read_bytes()
            == handout
        )
    # The page on writing problems shows the markers, in an example of its own.
    assert not find_leaks(site, secrets - {"BEGINSOLUTION"})
    index = (site / "_static" / "search-index.js").read_text("utf-8")
    assert "log_evidence" in index
    assert not re.search('"course/|face_dimens|log_bf_advantage|points_pmf', index)


@pytest.mark.parametrize("name", list_set_names())
def test_handout_zip_contains_referenced_files(released, name):
    directory = zipfile.Path(released / "release" / f"{name}.zip", f"{name}/")
    wheel = (
        (directory / "requirements.txt")
        .read_text()
        .removeprefix("./")
        .partition("[")[0]
    )
    assert (directory / wheel).exists() and wheel in (
        directory / "README.txt"
    ).read_text()
    nbformat.validate(
        nbformat.reads((directory / f"{name}.ipynb").read_text("utf-8"), 4)
    )


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("### BEGIN SOLUTION", "### BEGIN SOLUTON", "misspelled"),
        ("### BEGIN HIDDEN TESTS", "### begin hidden tests", "misspelled"),
        ("### BEGIN HIDDEN TESTS\n", "", "unpaired"),
        ("### END SOLUTION", "", "unpaired"),
        (
            "### BEGIN SOLUTION\n    return np.sum(counts)\n    ### END SOLUTION",
            "# Begin solution\n    return np.sum(counts)\n    # End solution",
            "misspelled",
        ),
        (":problem: 1a\n:points: 2\n", "", "wrong kind of cell"),
        ('+++ {"problem": "1b", "points": 4}', "+++", "has a rubric"),
        ('"points": 4}', '"points": 4', "small.md"),
        (":points: 2", ":points: two", "positive number"),
        (":problem: 2\n", ":problem: 1a\n", "two cells"),
        ("**1b.** Why do the shares sum to one?", "", "after its question"),
    ],
)
def test_malformed_source_raises_course_error(tmp_path, right, wrong, cause):
    source = (SAMPLES / "small.md").read_text("utf-8")
    (tmp_path / "small.md").write_text(source.replace(right, wrong), "utf-8")
    with pytest.raises(CourseError, match=cause):
        load_set(str(tmp_path / "small.md"))


def test_question_inside_model_answer_stops_release(tmp_path):
    source = (SAMPLES / "small.md").read_text("utf-8").replace("+++\n\n**2.", "**2.")
    (tmp_path / "small.md").write_text(source, "utf-8")
    with pytest.raises(SystemExit, match="question 2 is part of a model answer"):
        release.main([str(tmp_path / "small.md"), "--out", str(tmp_path)])
    assert not (tmp_path / "release").exists()


def test_hidden_only_checks_print_no_pass_message(tmp_path):
    source = (SAMPLES / "small.md").read_text("utf-8")
    source = source.replace("check(total, [1, 3], right=4)\n", "")
    (tmp_path / "small.md").write_text(source, "utf-8")
    text = "".join(c.source for c in load_set(str(tmp_path / "small.md")).handout.cells)
    assert "1a passes these checks" in text and "2 has only hidden checks" in text


@pytest.mark.parametrize("first_cells", ["written", "code"])
def test_first_problem_stays_beside_its_question(tmp_path, first_cells):
    source = (SAMPLES / "small.md").read_text("utf-8")
    start = source.index("**1b.**" if first_cells == "written" else "**1a.**")
    header = source[: source.index("```{code-cell}")]
    body = source[start:].replace("np.sum", "sum")
    (path := tmp_path / "small.md").write_text(header + body, "utf-8")
    release.main([str(path), "--out", str(tmp_path)])
    cells = nbformat.read(tmp_path / "release/small/small.ipynb", 4).cells
    assert cells[0].source.startswith("**How to work") and "**1" in cells[2].source
    assert "YOUR" in cells[3].source
    download = write_files(
        tmp_path / "in", {"ana.ipynb": make_solved_notebook(load_set(str(path)))}
    )
    row = grade_download(download, tmp_path / "out", load_set(str(path)))["ana"]
    assert (row["2"], row["note"]) == ("1", "To mark: 1b.")


def test_data_file_is_released_and_graded_but_a_hidden_one_stays_private(tmp_path):
    write_files(tmp_path, {"data/counts.txt": b"1 3", "secret.txt": b"314 159"})
    problem_set = write_set(
        tmp_path,
        (
            "import numpy as np",
            'import numpy as np\ndata = np.loadtxt("data/counts.txt")',
        ),
        ("return np.sum(counts)", "return np.sum(counts) + data.sum() - 4"),
        ("[314, 159]", 'np.loadtxt("secret.txt")'),
    )
    release.main([problem_set.origin, "--out", str(tmp_path)])
    with zipfile.ZipFile(tmp_path / "release" / "small.zip") as handout:
        members = {name: handout.read(name) for name in handout.namelist()}
    assert members["small/data/counts.txt"] == b"1 3"
    assert not [name for name in members if "secret" in name]
    members["small/small.ipynb"] = cells = make_solved_notebook(problem_set)
    cells["cells"].append(make_code_cell("open('secret.txt')"))
    download = write_files(tmp_path / "in", {"ana.zip": make_zip(members)})
    row = grade_download(download, tmp_path / "out", problem_set)["ana"]
    assert row["partial_score"] == "3" and "FileNotFoundError" in row["note"]
    assert "counts.txt" not in row["note"]


def test_data_file_with_a_computed_name_stops_the_release(tmp_path):
    write_files(tmp_path, {"part1.txt": b"1 3"})
    reading = 'import numpy as np\nnp.loadtxt(f"part{1}.txt")'
    problem_set = write_set(tmp_path, ("import numpy as np", reading))
    with pytest.raises(SystemExit, match=r"students would lack .*part1\.txt"):
        release.main([problem_set.origin, "--out", str(tmp_path)])
    assert not (tmp_path / "release").exists()


def test_git_skips_private_sets_and_keys_or_release_warns(
    tmp_path, monkeypatch, capsys
):
    git = ["git", "-C", tmp_path]
    subprocess.run([*git, "init", "-q"], check=True)
    shutil.copy(ROOT / ".gitignore", tmp_path)
    monkeypatch.setattr(problem_sets, "ROOT", tmp_path)
    for directory, is_pushable in (("course/sets", False), ("notes", True)):
        problem_set = write_set(tmp_path / directory)
        release.main([problem_set.origin, "--out", str(tmp_path / "built")])
        assert ("would publish its solutions" in capsys.readouterr().err) == is_pushable
    staged = subprocess.check_output([*git, "add", "-An"], text=True)
    assert "notes/small.md" in staged and "built/release" in staged
    assert "course/sets" not in staged and "built/key" not in staged


def test_guide_example_loads_and_runs(tmp_path):
    guide = (ROOT / "chapters" / "writing-problems.md").read_text("utf-8")
    (tmp_path / "quiz.md").write_text(
        re.search(r"(?s)````text\n(.*?)````", guide)[1], "utf-8"
    )
    quiz = load_set(str(tmp_path / "quiz.md"))
    assert [problem.is_written for problem in quiz.problems] == [False, True]
    exec("\n".join(c.source for c in quiz.key.cells if c.cell_type == "code"), {})
