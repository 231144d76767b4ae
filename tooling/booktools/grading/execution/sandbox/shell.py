"""An IPython shell that captures each cell's outputs, as Jupyter would.

It has no kernel sockets, which take longer to start than a set to run.
"""

import io
from base64 import b64encode
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_SHOWN_CHARACTERS = 5_000
MAX_CHARACTERS = 5_000_000
MAX_RICH_CHARACTERS = 10_000_000  # for a whole notebook
# In JupyterLab's order of preference.
RICH_FORMATS = (
    *("text/html", "text/markdown", "text/latex"),
    *("image/svg+xml", "image/png", "image/jpeg", "image/gif"),
)


class RunawayOutput(BaseException):
    """Not an Exception, which a student's loop might catch."""


class Outputs(io.TextIOBase):
    """A cell's outputs in order, as [format, data], truncated to fit a page."""

    encoding = "utf-8"
    rich_character_count = 0

    def clear(self) -> None:
        self.items: list[list[str]] = []
        self.character_count = 0

    def write(self, text: str) -> int:
        if (remaining := MAX_SHOWN_CHARACTERS - self.character_count) >= 0:
            if not self.items or self.items[-1][0] != "text/plain":
                self.items.append(["text/plain", ""])
            self.items[-1][1] += text[:remaining]
            if len(text) > remaining:
                self.items[-1][1] += "\n[The rest of the output is left out.]"
        self.character_count += len(text)
        if self.character_count > MAX_CHARACTERS:
            raise RunawayOutput(f"more than {MAX_CHARACTERS:,} characters of output")
        return len(text)

    def add_display(self, formats: dict[str, Any]) -> None:
        for kind in RICH_FORMATS:
            data = formats.get(kind)
            data = b64encode(data).decode() if isinstance(data, bytes) else data
            if data and self.rich_character_count + len(data) <= MAX_RICH_CHARACTERS:
                self.rich_character_count += len(data)
                self.items.append([kind, data])
                return
        self.write(f"{formats.get('text/plain', '')}\n")


outputs = Outputs()


class ResultHook(DisplayHook):
    def quiet(self) -> bool:
        """IPython looks for a final semicolon in the history, and we keep none."""
        assert self.exec_result
        return self.semicolon_at_end_of_expression(self.exec_result.info.raw_cell)

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        outputs.add_display(format_dict)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        outputs.items.clear()


class Shell(InteractiveShell):
    kernel = None  # Without this name, pandas fits its tables to a terminal.

    def enable_gui(self, gui: str | None = None) -> None:
        """Let `%matplotlib inline` work."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """The error is reported in a line of its own."""

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        pass


def start_shell() -> InteractiveShell:
    return Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        displayhook_class=ResultHook,
        display_pub_class=Publisher,
    )
