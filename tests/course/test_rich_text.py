"""The marker sees what the student saw, and none of it can run or load anything."""

import base64
import io

import pytest
from bs4 import BeautifulSoup
from classroom import (
    find_cell_index,
    grade_download,
    insert_cells,
    make_code_cell,
    make_notebook,
    run_notebook,
    write_files,
)
from PIL import Image

from booktools import typesetting
from booktools.grading.reports import feedback
from booktools.grading.rich_text import Renderer
from booktools.typesetting import TeXError, Typesetter

SCRIPT = (
    "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
)
Image.new("RGB", (7, 7)).save(_png := io.BytesIO(), "png")
PHOTO = base64.b64encode(_png.getvalue()).decode()
PICTURES = {"my scan.png": f"data:image/png;base64,{PHOTO}"}


def render_markdown(source):
    return BeautifulSoup(Renderer().render_markdown(source, PICTURES), "html.parser")


def list_formulas(page):
    return [math.get_text() for math in page.select("mjx-assistive-mml math")]


@pytest.mark.parametrize(
    ("source", "read", "element"),
    [
        (r"$\theta_1 \not= 0$", ["θ1≠0"], "msub"),
        ("So\n$$\n\\frac1a\n- \\frac{1}{a+1}\n$$", ["1a−1a+1"], "[display=true]"),
        ("\\begin{align*}\na&=b\\\\\n- c&=d\n\\end{align*}", ["a=b−c=d"], "mtr + mtr"),
        (r"$\require{cancel} \cancel{x}$", ["x"], "menclose"),
        (r"$$x \tag{7}$$", ["(7)x"], "mlabeledtr"),
        (r"$\boldsymbol\alpha$", ["α"], "[mathvariant=bold-italic]"),
        ("| p |\n|---|\n| $P(a|b)$ |", ["P(a|b)"], "td math"),
        ("$a*b<c$ and *$d*e>f$*", ["a∗b<c", "d∗e>f"], "em math"),
        (r"\\(a\\) and \\[b\\]", ["a", "b"], "[display=true]"),
        (r"$\newcommand{\R}{\mathbb{R}}$ $\R$", ["", "R"], "[mathvariant^=double]"),
        (r"$\text{if $x$}$ 😀 $y$", ["if\xa0x", "y"], "mtext"),
        ("`$a` and `$b`, \\$5 or \\$6\n\n```\n$c$\n```", [], "pre code"),
        ("costs $5\n\n*or* $6", [], "em"),
        (r"$x^1^2$", [], "code.tex[title*=exponent]"),
    ],
)  # fmt: skip
def test_formulas_are_read_as_jupyter_reads_them(source, read, element):
    page = render_markdown(source)
    assert (
        list_formulas(page) == read and page.select(element) and not page.select("li")
    )


@pytest.mark.parametrize(
    "source",
    [
        '<img src="attachment:my scan.png" width="400">',
        "![scan](attachment:my%20scan.png)",
        f"![pasted in Colab]({PICTURES['my scan.png']})",
    ],
)
def test_embedded_image_is_rendered(source):
    assert render_markdown(source).img["src"] == PICTURES["my scan.png"]


def test_external_image_is_replaced_by_its_name():
    assert "beside.png" in render_markdown("![a](beside.png)").get_text()


def test_rich_outputs_are_shown_in_order():
    cell = """
import pandas as pd
from IPython.display import SVG, Markdown, Math
table = pd.DataFrame(np.arange(24).reshape(2, 12) + 0.123456)
print("\\x1b[1mfirst\\x1b[0m")
display(SVG('<svg xmlns="http://www.w3.org/2000/svg"/>'), Markdown("**$x$**"))
display(Math("y"), table[[0]].style.highlight_max(color="yellow"))
table
"""
    html = run_notebook(insert_cells(make_notebook(), make_code_cell(cell))).cells[-1][
        "html"
    ]
    page = BeautifulSoup(html, "html.parser")
    assert page.select("pre")[1].text == "first\n" and page.select("strong math")
    assert page.img["src"].startswith("data:image/svg+xml") and list_formulas(page) == [
        "x",
        "y",
    ]
    styled, wide = page.select("table")
    assert [cell.text for cell in styled.select("[style*=yellow]")] == ["12.123456"]
    assert len(wide.select("tbody tr:first-child td")) == 12


@pytest.mark.parametrize(
    "definition", [r"\def\ne{=}", r"\let\ne=", r"\DeclarePairedDelimiters{\ne}{[}{]}"]
)
def test_tex_macros_are_isolated_per_notebook(definition):
    assert list_formulas(render_markdown(rf"${definition} a \ne b$")) != ["a≠b"]
    assert list_formulas(render_markdown(r"$a \ne b$")) == ["a≠b"]


@pytest.mark.parametrize(
    "source",
    [
        r"$\def\a{\a\a}\a$",
        r"$\def\a#1{\a{#1#1}}\a x$",
        r"$\begin{alignat}{9999999999}a\end{alignat}$",
        "$" + "x+" * 3000 + "$",
        "$" + "{" * 2000 + "}" * 2000 + "$",
        "<b>" * 5000,
        "x" * 30_000,
    ],
    ids=lambda source: source[:20],
)
def test_hostile_or_oversized_text_renders_verbatim(source):
    page = render_markdown(source)
    assert source.strip("$") in page.get_text() and not list_formulas(page)
    assert list_formulas(render_markdown("$x$")) == ["x"]


def test_renderer_limits_formulas_and_images():
    renderer = Renderer()
    renderer.remaining_budget |= {
        "formulas": 2,
        "page": 2 * len(PICTURES["my scan.png"]),
    }
    html = renderer.render_markdown("$x$ ![](attachment:my%20scan.png) " * 3, PICTURES)
    assert html.count("<mjx-container") == html.count("<img") == 2


def test_strict_typesetter_rejects_typo_and_lists_used_fonts():
    with pytest.raises(TeXError, match="thetta"):
        Typesetter().html(r"\thetta", display=False)
    css = typesetting.stylesheet(Typesetter().html(r"\theta", False), lambda f: f.name)
    assert "mjx-c1D703" in css and "Math-Italic" in css and "Fraktur" not in css


def test_feedback_page_runs_and_loads_nothing_in_browser(tmp_path, browser):
    hostile = (
        f"{SCRIPT} [z](javascript:x) <iframe src=beside.html></iframe> "
        "<link rel=stylesheet href=beside.css> <p style='background:url(beside.png)'>"
    )
    answer = (
        f"$\\theta \\ne \\text{{{SCRIPT}}}$ $\\href{{javascript:x}}{{y}}$ "
        "$\\color{red;position:fixed;inset:0;background:url(beside.png)}{x}$ "
        f"![one](attachment:photo.png)\n\n{hostile}"
    )
    cell = f"from IPython.display import HTML\nprint({SCRIPT!r})\nHTML({hostile!r})"
    notebook = insert_cells(make_notebook(answer=answer), make_code_cell(cell))
    index = find_cell_index(notebook, "problem-1b")
    notebook["cells"][index]["attachments"] = {"photo.png": {"image/png": PHOTO}}
    grade_download(
        write_files(tmp_path / "in", {"a&b.ipynb": notebook}), tmp_path / "out"
    )
    path = feedback.get_page_path(tmp_path / "out", "a&b")
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert SCRIPT in page.get_text()
    assert not page.select("script, iframe, link, [onerror], [href^=javascript]")

    # The page's policy is a second guard, should the cleaning ever fail.
    path.write_text(path.read_text("utf-8") + SCRIPT, "utf-8")
    write_files(path.parent, {"beside.png": base64.b64decode(PHOTO)})
    with browser.new_page() as tab:
        loaded = []
        tab.on("requestfinished", lambda request: loaded.append(request.url))
        tab.goto(path.as_uri())
        fonts = (
            "document.fonts.ready.then(all => [...all].map(f => f.family + f.status))"
        )
        assert "MJXTEX-Iloaded" in tab.evaluate(fonts)
        assert tab.title() == "small: a&b"
        assert tab.evaluate("document.images[0].naturalWidth") == 7
        tab.click("#marks td")  # Nothing has been laid over the marks.
        assert [url for url in loaded if "beside" in url] == []
