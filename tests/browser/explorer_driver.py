"""Open an explorer on the built site, work its controls and read what it shows."""

import base64
import io
import re

import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image

from booktools.browser import settle
from booktools.sphinx.explorers.scripts import ASSETS, bundle

NAMES = ["shape", "learning", "urn", "tetrahedron", "arms", "restaurant"]
PHONE = {
    "viewport": {"width": 375, "height": 700},
    "has_touch": True,
    "is_mobile": True,
}
# On a canvas, words and the triangle's corners are only pixels: note them as painted.
TAKE_NOTES = """
const painter = CanvasRenderingContext2D.prototype;
const { clip, fillText, scale } = painter;
const { lineTo } = Path2D.prototype;
Path2D.prototype.lineTo = function (x, y) {
  (this.points ??= []).push([x, y]);
  lineTo.call(this, x, y);
};
painter.clip = function (path) {
  this.canvas.corners = path.points;
  clip.call(this, path);
};
painter.scale = function (...size) {
  this.canvas.words = [];
  scale.apply(this, size);
};
painter.fillText = function (text, x, y) {
  this.canvas.words.push({ text, x, y, color: this.fillStyle });
  fillText.call(this, text, x, y);
};
"""


def page_with(name, site):
    tag = f"<explorer-{name}".encode()
    return next(page for page in site.rglob("*.html") if tag in page.read_bytes())


def explore(browser, site):
    """A fixture that opens explorers from file://, and fails on any script error."""
    contexts, errors = [], []

    def open_explorer(name, context=None, **settings):
        contexts.append(browser.new_context(**context or {}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(TAKE_NOTES)
        explorer = Explorer(page, name, page_with(name, site).as_uri())
        explorer.load(**settings)
        return explorer

    yield open_explorer
    for context in contexts:
        context.close()
    assert errors == []


def number(text):
    return float(text.replace("−", "-").replace(",", "").lstrip(">"))


def evaluate(page, module, expression):
    """The value of an expression within one of the modules."""
    script = bundle(ASSETS / module).rstrip().removesuffix("}")
    page.goto("about:blank")  # An explorer's element can be defined only once a page.
    return page.evaluate(f"() => {{ {script} return {expression}; }} }}")


class Explorer:
    def __init__(self, page, name, address):
        self.page, self.name, self.address = page, name, address
        self.root = page.locator(f"explorer-{name}")
        self.canvas = self.root.locator("canvas").first

    def load(self, **settings):
        query = "&".join(
            f"{self.name}.{key}={','.join(map(str, np.atleast_1d(value)))}"
            for key, value in settings.items()
        )
        self.page.goto(f"{self.address}?{query}")
        # A canvas is first painted, and so labeled, once it has a nonzero width.
        self.root.locator("canvas[aria-label]").first.wait_for()
        settle(self.page)

    def control(self, role, name):
        return self.root.get_by_role(role, name=name, exact=True)

    def press(self, *labels):
        for label in labels:
            self.control("button", label).click()
        settle(self.page)

    def type(self, label, value):
        self.control("spinbutton", label).fill(str(value))
        self.page.keyboard.press("Enter")
        settle(self.page)

    def fields(self, *labels):
        return [
            float(self.control("spinbutton", name).input_value()) for name in labels
        ]

    def cells(self, label):
        header = self.page.get_by_role("rowheader", name=label, exact=True)
        return self.root.locator("tr", has=header).locator("td").all_inner_texts()

    def row(self, label):
        return [number(text) for text in self.cells(label)]

    def text(self):
        return re.sub(r"\s+", " ", self.root.inner_text())

    def spot(self, x, y):
        """Where a point of the main picture is in the window."""
        self.canvas.evaluate(
            "c => c.scrollIntoView({block: 'center', behavior: 'instant'})"
        )
        settle(self.page)  # A touch is aimed by the last frame that was painted.
        box = self.canvas.bounding_box()
        return box["x"] + x, box["y"] + y

    def pixels(self, index=0):
        canvas = self.root.locator("canvas").nth(index)
        encoded = canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2]
        image = Image.open(io.BytesIO(base64.b64decode(encoded)))
        return np.asarray(image.convert("RGBA"), dtype=int)

    def words(self, color=None, index=0):
        words = self.root.locator("canvas").nth(index).evaluate("c => c.words")
        wanted = color and self.color(color)
        return [word for word in words if wanted in (None, word["color"])]

    def color(self, name):
        return self.root.evaluate(
            "(root, name) => getComputedStyle(root).getPropertyValue(`--${name}`)", name
        )

    def painted(self, color, index=0):
        """The centers (x, y) of the pixels in one of the style sheet's colors."""
        rgba = [*(255 * np.array(to_rgb(self.color(color)))), 255]
        matches = np.abs(self.pixels(index) - rgba).max(axis=-1) < 30
        return np.argwhere(matches)[:, ::-1] + 0.5

    def marker(self, color):
        points = self.painted(color)
        return (points.min(axis=0) + points.max(axis=0)) / 2
