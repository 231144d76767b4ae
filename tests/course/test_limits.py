"""A cell that has to be stopped costs its own problem, and no other."""

import os
import signal
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from classroom import (
    LIMITS,
    SHARES,
    find_cell_index,
    insert_cells,
    load_cached_set,
    make_code_cell,
    make_notebook,
    make_solved_notebook,
    run_notebook,
)

from booktools.grading.execution import sessions
from booktools.grading.execution.sessions import Limits, SandboxStopped, Session

MEMORY_EXHAUSTION = """
heap = []
try:
    while True:
        heap.append(bytes(10**6))
except MemoryError:
    pass
"""


LOOP = "import os; os.mkdir('looping'); os.chdir('looping'); any(iter(int, 1))"


@pytest.fixture(autouse=True)
def short_loop_timeout(monkeypatch):
    """A tight time limit once LOOP has begun, so that other cells can be slow."""
    check_limits = Session._check_limits

    def check_with_short_timeout(session):
        for process in session._list_processes():
            with suppress(psutil.Error):
                if process.cwd().endswith("looping"):
                    session.limits = replace(session.limits, seconds=0.1)
        check_limits(session)

    monkeypatch.setattr(Session, "_check_limits", check_with_short_timeout)


@pytest.mark.parametrize(
    ("source", "mark", "note"),
    [
        (f"def shares(counts):\n    {LOOP}", 0, "time limit"),
        (
            "def shares(counts):\n    while True: print('again' * 99)",
            0,
            "RunawayOutput",
        ),
        ("import os; os._exit(0)", 0, "crashed or quit"),
        ("def shares(counts:", 0, "SyntaxError"),
        (f"{SHARES}\ninput()", 2, "EOFError"),
        (f"{SHARES}\n{LOOP}", 2, "time limit"),
        (f"{SHARES}\n{MEMORY_EXHAUSTION}", 2, "memory limit"),
        (f"{SHARES}\nbytes(10**10)", 2, "MemoryError"),
    ],
)
def test_failing_cell_affects_only_its_problem(source, mark, note):
    later = "import pandas\ndef total(counts):\n    return pandas.Series(counts).sum()"
    graded = run_notebook(
        make_notebook(source, total=later if MEMORY_EXHAUSTION in source else None)
    )
    assert (graded.marks["1a"], graded.marks["2"]) == (
        mark,
        int(MEMORY_EXHAUSTION in source),
    )
    assert note in " ".join(graded.notes)


def test_infinite_loop_does_not_affect_last_problem():
    ps3 = load_cached_set("ps3")
    notebook = make_solved_notebook(ps3)
    right = notebook["cells"][find_cell_index(notebook, "problem-1a") - 1]["source"]
    endless = f"def log_prob_sequence(counts, alpha):\n    {LOOP}"
    # Six cells, from the checks of 1a to the plot of problem 3, are stopped.
    insert_cells(notebook, make_code_cell(endless), before="problem-1a")
    # Put back by exec, which earns the earlier problems no second try.
    graded = run_notebook(
        insert_cells(notebook, make_code_cell(f"exec({right!r})"), before="problem-4a"),
        ps3,
    )
    assert [graded.marks[name] for name in ("1a", "3a", "4a")] == [0, 0, 2]


def test_code_that_never_ran_stays_unmarked():
    crashes = [make_code_cell(f"import os; os._exit({n})") for n in range(20)]
    graded = run_notebook(insert_cells(make_notebook(), *crashes, before="problem-2"))
    assert (graded.marks["1a"], graded.marks["2"]) == (2, None)


def test_memory_limit_includes_child_processes():
    child = "import time; heap = b'x' * 120_000_000; time.sleep(100)"
    start = f"subprocess.Popen([sys.executable, '-c', {child!r}])"
    cell = f"import subprocess, sys\n[p.wait() for p in [{start} for _ in range(4)]]"
    with (
        pytest.raises(SandboxStopped, match="memory limit of 450 MB"),
        Session(Limits(megabytes=450, confined=LIMITS.confined)) as session,
    ):
        session.run(cell)


def test_idle_cell_times_out():
    with pytest.raises(SandboxStopped, match="time limit"), Session(LIMITS) as session:
        session.run("import time")
        session.limits = Limits(seconds=0.1)
        session.run("time.sleep(10_000)")


@pytest.mark.skipif(os.name == "nt", reason="Sends a POSIX signal")
def test_system_suspend_does_not_count_as_idle_time(monkeypatch):
    """The sandbox is suspended, and the grader's clock has jumped on resume."""
    check_limits, clock, suspended_seconds = Session._check_limits, time.monotonic, []

    def resume_processes(session):
        suspended_seconds.append(180)
        check_limits(session)
        if len(suspended_seconds) == 3:
            for process in processes:
                process.send_signal(signal.SIGCONT)

    with Session(LIMITS) as session:
        session.run("1")
        root = psutil.Process(session.process.pid)
        for process in (processes := [root, *root.children(recursive=True)]):
            process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(Session, "_check_limits", resume_processes)
        monkeypatch.setattr(
            sessions.time, "monotonic", lambda: clock() + sum(suspended_seconds)
        )
        assert session.run("6 * 7").outputs == [("text/plain", "42\n")]
    assert sum(suspended_seconds) > sessions.IDLE_TIMEOUT_FACTOR * LIMITS.seconds
