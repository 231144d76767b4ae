"""Each guard, against a file or listener of the test's own, and with the guard off."""

import socket
import sys
from dataclasses import replace

import pytest
from classroom import LIMITS, needs_sandbox

from booktools.grading.assignments.problem_sets import SETS_DIRECTORY
from booktools.grading.execution import sandbox_launcher
from booktools.grading.execution.sessions import Session
from booktools.paths import ROOT


def collect_errors(cells, **limits):
    with Session(replace(LIMITS, **limits)) as session:
        return [session.run(cell).error.partition(":")[0] for cell in cells]


@needs_sandbox
def test_sandbox_blocks_files_environment_and_network(tmp_path, monkeypatch):
    private = tmp_path / "grades.csv"
    private.write_text("private")
    beside_the_key = ROOT / "_build" / "confinement-test.txt"
    beside_the_key.parent.mkdir(exist_ok=True)
    beside_the_key.write_text("private")
    monkeypatch.setenv("INSTRUCTORS_SETTING", "private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open({str(private)!r}).read()",
            f"open({str(beside_the_key)!r}).read()",
            f"open({str(SETS_DIRECTORY / 'ps1.md')!r}, 'rb').read()",
            f"open({str(private)!r}, 'a').close()",
            "import os; os.environ['INSTRUCTORS_SETTING']",
            f"import socket; socket.create_connection({listener.getsockname()})",
        ]
        free, confined = (collect_errors(attempts, confined=on) for on in (False, True))
    beside_the_key.unlink()
    assert free == [""] * 6
    assert confined == ["FileNotFoundError"] * 4 + [
        "KeyError",
        "ConnectionRefusedError",
    ]


@needs_sandbox
def test_scratch_directory_is_limited_private_and_only_writable_path():
    too_much = sandbox_launcher.SCRATCH_BYTES + 10**6
    cells = [
        "open('mine.txt', 'w').close()",
        f"open('big', 'wb').write(bytes({too_much}))",
        "import os, sys; assert not os.access(sys.prefix + '/lib', os.W_OK)",
        "assert not any(os.access(p, os.W_OK) for p in ('/', '/dev/shm'))",
    ]
    assert collect_errors(cells, confined=True) == ["", "OSError", "", ""]
    assert collect_errors(["open('mine.txt')"], confined=True) == ["FileNotFoundError"]


@pytest.mark.skipif(sys.platform != "linux", reason="Bubblewrap is for Linux")
@pytest.mark.parametrize(
    ("bwrap_output", "command"),
    [
        (None, "sudo apt install bubblewrap"),
        ("Unknown option --disable-userns", "conda install -c conda-forge bubblewrap"),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser -r"),
        ("No permissions to create new namespace", "sudo sysctl"),
    ],
)
def test_sandbox_error_names_the_fix(tmp_path, monkeypatch, bwrap_output, command):
    if bwrap_output:
        (tmp_path / "bwrap").write_text(
            f"#!/bin/sh\necho 'bwrap: {bwrap_output}'; exit 1"
        )
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert command in sandbox_launcher.get_sandbox_error()
