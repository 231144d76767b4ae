"""Render Markdown and cell outputs as JupyterLab does, into sanitized HTML.

JupyterLab masks the formulas, parses the Markdown, restores the formulas, sanitizes
the HTML and runs MathJax. These are the same steps in the same order.
"""

import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from urllib.parse import unquote

import css_inline
import nh3
from bs4 import BeautifulSoup, NavigableString, Tag
from bs4.element import PreformattedString
from markdown_it import MarkdownIt

from booktools.typesetting import TeXError, TooCostly, Typesetter

MAX_MARKDOWN = 20_000  # characters in a cell, without its images
MAX_HTML = 200_000  # characters in an output
MAX_DEPTH = 100
# Limits for one notebook. Beyond them, its text is rendered verbatim.
BUDGET = {
    "markdown": 200_000,
    "html": 1_000_000,
    "formulas": 2_000,
    "page": 100_000_000,
}

BODY = r"(?:\\.|(?!\n[ \t]*\n)[^\\])+?"  # A formula ends before a blank line.
FORMULA = re.compile(
    r"(?P<code>^(?P<fence>```+|~~~+).*?^(?P=fence)|(?P<ticks>`+)[^\n`]+(?P=ticks))"
    rf"|\$\${BODY}\$\$|\${BODY}\$|\\\\\({BODY}\\\\\)|\\\\\[{BODY}\\\\\]|\\\$"
    rf"|\\begin\{{(?P<name>[a-zA-Z]*\*?)\}}{BODY}\\end\{{(?P=name)\}}",
    re.DOTALL | re.MULTILINE,
)
IMAGE_URL = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=\s]*[\w+/=]", re.ASCII)
INLINE_IMAGE_URL = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+", re.ASCII)
MARKDOWN = MarkdownIt("gfm-like")
MARKDOWN.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"map", "area"} | {"font", "tfoot", "big"},
    attributes={
        "*": {"style", "align"},
        "a": {"href"},
        "font": {"color"},
        "img": {"src", "alt", "width"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    url_schemes={"http", "https", "mailto", "attachment"},
    filter_style_properties={
        *("color", "background-color", "border", "text-align", "vertical-align"),
        *("font-weight", "font-style", "text-decoration", "width"),
    },
)


class Renderer:
    """Renders the parts of one notebook, which share their TeX macros."""

    def __init__(self) -> None:
        self.typesetter = Typesetter(lenient=True)
        self.remaining_budget = dict(BUDGET)

    def render_markdown(
        self, source: str, images: Mapping[str, str] | None = None
    ) -> str:
        image_urls = dict(images or {})
        source = _extract_images(source, image_urls)
        if len(source) > MAX_MARKDOWN or not self._consume_budget(
            "markdown", len(source)
        ):
            return _render_oversized(source)
        formulas: list[str] = []

        def mask_formula(formula: re.Match[str]) -> str:
            if formula["code"]:
                return formula[0]
            tex = re.sub(r"(?s)^\\(\\[(\[].*)\\(\\[)\]])$", r"\1\2", formula[0])
            formulas.append(escape(tex))
            return f"\ue000{len(formulas) - 1}\ue000"

        html = MARKDOWN.render(FORMULA.sub(mask_formula, source.replace("\ue000", "")))
        html = re.sub(
            "\ue000(\\d{1,5})\ue000",
            lambda index: "".join(formulas[int(index[1]) :][:1]),
            html,
        )
        return self._sanitize_html(html, image_urls) or _render_oversized(source)

    def render_remark(self, text: str) -> str:
        """Escape `text`, except for its formulas."""
        return self._typeset_text(text)

    def render_output(self, kind: str, data: str) -> str:
        if kind == "text/markdown":
            return self.render_markdown(data)
        if kind == "text/latex":
            return self.render_output("text/html", f"<p>{escape(data)}</p>")
        if kind == "text/html":
            image_urls: dict[str, str] = {}
            html = _extract_images(data, image_urls)
            fits = len(html) <= MAX_HTML and self._consume_budget("html", len(html))
            return (
                fits and self._sanitize_html(_inline_css(html), image_urls)
            ) or _render_oversized(html)
        if kind == "image/svg+xml":  # In an <img>, it runs no script and loads nothing.
            data = b64encode(data.encode(errors="replace")).decode()
        if IMAGE_URL.fullmatch(url := f"data:{kind};base64,{data}"):
            return f'<img src="{url}" alt="The figure drawn by the cell above">'
        return render_verbatim(re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", data))

    def _consume_budget(self, resource: str, amount: int) -> bool:
        self.remaining_budget[resource] -= amount
        return self.remaining_budget[resource] >= 0

    def _sanitize_html(self, html: str, image_urls: Mapping[str, str]) -> str | None:
        html = CLEANER.clean(html.encode(errors="replace").decode())
        if len(html) > 5 * MAX_HTML or _measure_depth(html) > MAX_DEPTH:
            return None
        page = BeautifulSoup(html, "html.parser")
        for text in page.find_all(string=re.compile(r"[$\\]")):
            if not text.find_parent(["pre", "code"]):
                text.replace_with(PreformattedString(self._typeset_text(text)))
        for image in page.find_all("img"):
            self._embed_image(image, image_urls)
        return f"<div>{page}</div>"

    def _embed_image(self, image: Tag, image_urls: Mapping[str, str]) -> None:
        source = str(image.get("src", ""))
        name = source.removeprefix("attachment:")
        url = image_urls.get(name) or image_urls.get(unquote(name), "")
        if self._consume_budget("page", len(url)) and IMAGE_URL.fullmatch(url):
            image["src"] = url
        else:
            missing = f"[A picture that can't be shown from the notebook: {name[:200]}]"
            image.replace_with(NavigableString(missing))

    def _typeset_text(self, text: str) -> str:
        if len(text) > MAX_MARKDOWN or self.remaining_budget["formulas"] < 0:
            return escape(text)
        parts, offset = [], 0
        try:
            for start, end, tex, display in self.typesetter.find(str(text)):
                html = (
                    escape(tex)
                    if display is None
                    else self._render_formula(tex, display)
                )
                parts += [escape(text[offset:start]), html]
                offset = end
        except TooCostly:
            self.remaining_budget["formulas"] = -1
        return "".join([*parts, escape(text[offset:])])

    def _render_formula(self, tex: str, display: bool) -> str:
        if not self._consume_budget("formulas", 1):
            raise TooCostly
        try:
            html = self.typesetter.html(tex, display)
        except TeXError as error:
            return (
                f'<code class="tex" title="{escape(str(error))}">{escape(tex)}</code>'
            )
        self._consume_budget("formulas", len(html) // 10_000)
        return html


def render_verbatim(text: str, kind: str = "") -> str:
    return f'<pre class="{kind}">{escape(text)}</pre>'


def _render_oversized(source: str) -> str:
    return "<p>[Too large to format, and shown as text.]</p>" + render_verbatim(
        source[:MAX_HTML]
    )


def _extract_images(text: str, image_urls: dict[str, str]) -> str:
    """Move the data URLs that Colab pastes into `text` to `image_urls`."""

    def extract_image(match: re.Match[str]) -> str:
        image_urls[name := f"pasted-{len(image_urls)}"] = match[0]
        return f"attachment:{name}"

    return INLINE_IMAGE_URL.sub(extract_image, text)


def _inline_css(html: str) -> str:
    """Move a styled table's rules onto its cells, where CLEANER can filter them."""
    css = sum(map(len, re.findall(r"(?is)<style.*?(?:</style|\Z)", html)))
    if not 0 < css * html.count("<") <= 50_000_000 or _measure_depth(html) > MAX_DEPTH:
        return html
    try:
        return css_inline.inline(html, link_tags="remove")
    except ValueError:
        return html


def _measure_depth(html: str) -> int:
    max_depth = depth = 0
    for closing in re.findall(r"<(/?)(?!br\b|hr\b|img\b|col\b|wbr\b)[a-zA-Z]", html):
        depth = max(0, depth + (-1 if closing else 1))
        max_depth = max(max_depth, depth)
    return max_depth
