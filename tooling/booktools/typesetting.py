"""Turn TeX into HTML with the book's own MathJax, run in an embedded engine.

The HTML needs no script: only the rules and fonts that `stylesheet` gives for it.
"""

import atexit
import json
import re
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from py_mini_racer import (
    DEFAULT_V8_FLAGS,
    JSEvalException,
    JSOOMException,
    JSTimeoutException,
    MiniRacer,
    init_mini_racer,
)

MATHJAX = Path(str(resources.files("sphinx-mathjax-offline")), "static", "mathjax")
FONTS = MATHJAX / "output" / "chtml" / "fonts" / "woff-v2"
PARTS = (
    *("loader", "core", "adaptors/liteDOM", "input/tex-full", "output/chtml"),
    *("output/chtml/fonts/tex", "ui/safe", "a11y/assistive-mml"),
)
MAX_TEX_CHARACTERS = 5_000
MAX_HTML_CHARACTERS = 500_000
MAX_SECONDS = 5
MAX_BYTES = 300_000_000
# A processor's protection keys would let only one thread close the engine: in any
# other, closing it crashes Python.
ENGINE_FLAGS = (*DEFAULT_V8_FLAGS, "--no-memory-protection-keys")


class TeXError(ValueError):
    """A formula that can't be set; the message says why."""


class TooCostly(Exception):
    """A formula that takes more time or room than any honest one.

    The typesetter that raises it can't be used again.
    """


class Formula(NamedTuple):
    """A formula in a text. Its span takes in the delimiters."""

    start: int
    end: int
    tex: str
    display: bool | None  # None for an escaped dollar sign, which is plain text


class Typesetter:
    """One document's formulas. A macro defined in one holds for the later ones.

    Making a typesetter ends the one before it, so no macro reaches another document.
    With `lenient`, an unknown command is shown in red, as in Jupyter, and is no error.
    """

    def __init__(self, lenient: bool = False) -> None:
        self._document = _call("begin", lenient, seconds=None)

    def html(self, tex: str, display: bool) -> str:
        if len(tex) > MAX_TEX_CHARACTERS:
            raise TeXError(f"It is over {MAX_TEX_CHARACTERS:,} characters long.")
        reply = _call("convert", self._document, tex, display)
        if "error" in reply:
            raise TeXError(reply["error"])
        if len(reply["html"]) > MAX_HTML_CHARACTERS:
            raise TooCostly("It is too large.")
        return reply["html"]

    def find(self, text: str) -> list[Formula]:
        """The formulas in plain text, between the delimiters that Jupyter knows."""
        return [Formula(*found) for found in _call("find", text)]


def embedded(font: Path) -> str:
    return f"data:font/woff;base64,{b64encode(font.read_bytes()).decode()}"


def stylesheet(html: str, address: Callable[[Path], str] = embedded) -> str:
    """The rules and fonts that the formulas in `html` use, and no others."""
    if "<mjx-container" not in html:
        return ""
    classes = " ".join(set(re.findall(r' class="([^"]*)"', html))).split()
    used = {*classes, *re.findall(r"<(mjx-[\w-]+)", html)}
    rules, faces = _styles()
    css = "\n".join(rule for rule, needs in rules if any(n <= used for n in needs))
    families = set(re.findall(r"MJX[\w-]+", css))
    return css + "".join(
        f'\n@font-face {{ font-family: {family}; src: url("{address(font)}"); }}'
        for family, font in faces.items()
        if family in families
    )


@cache
def _styles() -> tuple[list[tuple[str, list[set[str]]]], dict[str, Path]]:
    """Each rule, with the tags and classes that its selectors need; and the fonts."""
    rules, faces = [], {}
    for rule in re.findall(r"(?s)\S.*?\n\}", _call("styles", seconds=None)):
        if face := re.search(r'(?s)@font-face.*family: ([\w-]+);.*/(.+\.woff)"', rule):
            faces[face[1]] = FONTS / face[2]
        else:
            selectors = rule.partition("{")[0].split(",")
            needs = [
                set(re.findall(r"(?:\b(?=mjx-)|\.)([\w-]+)", s)) for s in selectors
            ]
            rules.append((re.sub(r"\n\s*", " ", rule), needs))
    return rules, faces


def _call(
    function: str, *arguments: object, seconds: float | None = MAX_SECONDS
) -> Any:
    call = f"JSON.stringify(typesetting.{function}(...{json.dumps(arguments)}))"
    try:
        reply = _engine().eval(call, timeout_sec=seconds, max_memory=MAX_BYTES)
        return json.loads(str(reply))
    except JSTimeoutException, JSOOMException:
        _engine().close()  # What it was left holding would count against later calls.
        _engine.cache_clear()
        raise TooCostly("It takes too much time or memory.") from None
    except JSEvalException as error:
        raise RuntimeError(f"MathJax failed: {error}") from None


@cache
def _engine() -> MiniRacer:
    init_mini_racer(flags=ENGINE_FLAGS, ignore_duplicate_init=True)
    # Made in this thread, it would adopt any running event loop, and take no timeout.
    with ThreadPoolExecutor(1) as elsewhere:
        engine = elsewhere.submit(MiniRacer).result()
    atexit.register(engine.close)  # Left to Python's teardown, closing can hang.
    engine.eval("var global = globalThis, MathJax = {};")
    scripts = [MATHJAX / f"{part}.js" for part in PARTS]
    for script in [*scripts, Path(__file__).with_suffix(".js")]:
        engine.eval(script.read_text(encoding="utf-8") + "\n;null")
    return engine
