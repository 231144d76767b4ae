"""requirements.txt needs no compiler on the laptops that packages most often omit."""

import re
import subprocess
import sys

import pytest

from booktools.paths import ROOT

PLATFORMS = ["x86_64-apple-darwin", "aarch64-pc-windows-msvc"]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_pin_has_a_wheel(platform):
    python = (ROOT / ".python-version").read_text().strip()
    pins = re.findall(r"(?m)^\w.*==.*", (ROOT / "requirements.txt").read_text("utf-8"))
    target = [f"--python-platform={platform}", f"--python-version={python}"]
    command = ["uv", "pip", "compile", "-", "--only-binary=:all:", *target]
    run = subprocess.run(
        [sys.executable, "-m", *command],
        input="\n".join(pins),
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
