"""The shape that every chapter keeps."""

import re

import pytest

from booktools.paths import ROOT

CHAPTERS = sorted(ROOT.glob("chapters/[0-9]*.md"))
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)


def find(pattern, path):
    return re.findall(pattern, path.read_text(encoding="utf-8"), re.DOTALL)


@each_chapter
def test_each_exercise_has_a_hint_and_a_solution_that_asserts(chapter):
    exercises = find(r":label: (ex-\S+)(.*?)\n::::\n", chapter)
    solutions = dict(find(r"\{solution-start\} (\S+)(.*?)\{solution-end\}", chapter))
    assert 4 <= len(exercises) <= 6
    for label, text in exercises:
        assert "{admonition} Hint" in text, label
        assert re.search(r"^\s*assert ", solutions[label], re.MULTILINE), label


@each_chapter
def test_no_cell_ends_in_a_semicolon(chapter):
    # It would silence the next {eval}, and silences nothing under nbval.
    assert not find(r"[^\n]*;\n```\n", chapter)


def test_every_common_mistake_is_on_the_list():
    taught = {name for c in CHAPTERS for name in find(r":name: (mistake-\S+)", c)}
    listed = set(find(r"<(mistake-[\w-]+)>", ROOT / "chapters" / "mistakes.md"))
    assert taught
    assert taught == listed


def test_links_give_the_right_chapter_numbers():
    numbers = {find(r"\((ch-\S+)\)=", c)[0]: int(c.name[:2]) for c in CHAPTERS}
    for page in [ROOT / "index.md", *ROOT.glob("chapters/*.md")]:
        for number, label in find(r"`(?:[Cc]hapter )?(\d+) <(ch-[\w-]+)>`", page):
            assert int(number) == numbers[label], f"{page.name}: {label}"


def test_each_recipe_has_at_most_ten_lines():
    recipes = find(r"\n---\n([^`]*?plt\.show\(\))", ROOT / "chapters" / "recipes.md")
    assert len(recipes) == 8
    assert max(len(code.rpartition("---\n")[2].splitlines()) for code in recipes) <= 10
