"""run.py, on a copy whose requirements are small enough to install in a moment."""

import ast
import importlib.util
import os
import shutil
import signal
import subprocess
import sys

import pytest

import run
from booktools.paths import ROOT

TOOLING = """
build-system = {requires = ["hatchling"], build-backend = "hatchling.build"}
project = {name = "booktools", version = "0"}
"""


@pytest.fixture
def project(tmp_path):
    directory = tmp_path / "내 책 copy"
    commands = directory / "tooling" / "booktools" / "commands"
    commands.mkdir(parents=True)
    shutil.copy(ROOT / "run.py", directory)
    (directory / "pyproject.toml").touch()
    (directory / "tooling" / "pyproject.toml").write_text(TOOLING)
    (commands.parent / "__init__.py").touch()
    (commands / "build.py").write_text(
        "import sys\nprint('built with', sys.argv[1:])\nsys.exit(3)\n"
    )
    return directory


def run_script(project, *arguments):
    command = [sys.executable, project / "run.py", *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace"
    )


def test_run_without_arguments_lists_commands_and_installs_nothing(project):
    result = run_script(project)
    assert result.returncode == 0
    assert all(f"  {name} " in result.stdout for name in run.COMMANDS)
    assert not (project / ".venv").exists()


def test_unknown_command_is_named_in_error(project):
    result = run_script(project, "biuld")
    assert result.returncode == 1
    assert "no command 'biuld'" in result.stderr


@pytest.mark.parametrize("command", run.COMMANDS)
def test_each_command_has_a_module(command):
    assert importlib.util.find_spec(run.get_module_name(command))


def test_old_python_exits_with_version_error(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 14, 8))
    with pytest.raises(SystemExit, match=r"3\.15 or later, and this is Python 3\.14"):
        run.main(["build"])


def test_script_parses_as_python_3_8():
    ast.parse((ROOT / "run.py").read_text("utf-8"), feature_version=(3, 8))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_terminating_script_stops_command(project):
    (project / "requirements.txt").write_text("-e ./tooling\n")
    (project / "tooling/booktools/commands/mark.py").write_text(
        "import os, sys\nprint('pid', os.getpid(), flush=True)\nsys.stdin.read()\n"
    )
    command = [sys.executable, project / "run.py", "mark"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with subprocess.Popen(command, **pipes) as process:
            line = next(line for line in process.stdout if line.startswith(b"pid"))
            process.send_signal(signal_number)
            process.wait(timeout=30)
            with pytest.raises(ProcessLookupError):
                os.kill(int(line.split()[1]), 0)


def test_run_recovers_after_failed_install(project):
    (project / "requirements.txt").write_text("./missing.whl\n")
    failed = run_script(project, "build")
    assert failed.returncode == 1
    assert "could not be installed" in failed.stderr

    (project / "requirements.txt").write_text("-e ./tooling\n")
    recovered = run_script(project, "build", "two words")
    assert "built with ['two words']" in recovered.stdout
    assert recovered.returncode == 3

    assert "Setting up" not in run_script(project, "build").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX script and symlink")
@pytest.mark.parametrize("is_uninstalled", [False, True])
def test_venv_of_another_python_is_recreated(project, tmp_path, is_uninstalled):
    old_python = tmp_path / "python3.11"
    if not is_uninstalled:
        old_python.write_text("#!/bin/sh\nexit 1\n")  # fails the version check
        old_python.chmod(0o755)
    scripts = project / ".venv" / "bin"
    scripts.mkdir(parents=True)
    (scripts / "python").symlink_to(old_python)
    (project / ".venv" / "installed.txt").write_text("an earlier fingerprint")
    (project / "requirements.txt").write_text("-e ./tooling\n")
    assert "built with []" in run_script(project, "build").stdout
