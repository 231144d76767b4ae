"""A Python process for one student's code, with time and memory limits."""

import io
import json
import pickle
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from booktools.grading.execution import sandbox_launcher

MAX_REPLY_BYTES = 50_000_000  # for one cell
IDLE_TIMEOUT_FACTOR = 5  # times Limits.seconds, for a cell that uses no CPU
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # of CPU time for each cell, which load doesn't affect
    megabytes: int = 2000
    confined: bool = True


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    outputs: list[tuple[str, str]] = field(default_factory=list)  # format, data
    stopped: bool = False
    redacted_error: str = ""  # of a check, without any data from the sandbox


class SandboxStopped(BaseException):
    """The process is unusable. Not an Exception, which a test might catch."""


class Handle:
    """A reference, by ID, to an object in the student's process."""

    _object_id: int


class _Pickler(cloudpickle.Pickler):
    def persistent_id(self, value: Any) -> int | None:
        return value._object_id if isinstance(value, Handle) else None


class Session:
    """One untrusted Python process."""

    def __init__(self, limits: Limits, files: dict[str, bytes] | None = None) -> None:
        self.limits = limits
        self.files = files  # to be written into the working directory
        self.scratch_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.io_thread = ThreadPoolExecutor(1)
        self.process = sandbox_launcher.start_python(
            [
                "-m",
                "booktools.grading.execution.sandbox",
                str(limits.megabytes * 10**6),
            ],
            None if limits.confined else Path(self.scratch_directory.name),
        )
        self.root = psutil.Process(self.process.pid)
        self.begin_cell()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        assert self.process.stdin and self.process.stdout
        processes = self._list_processes()
        if (
            not exception_type
        ):  # The processor time of a killed sandbox is not accounted for.
            with suppress(OSError, subprocess.TimeoutExpired):
                self.process.stdin.close()
                self.process.wait(timeout=2)
        self.kill_processes(processes)
        for pipe in self.process.stdin, self.process.stdout:
            self.io_thread.submit(pipe.close)  # after any pending read
        self.io_thread.shutdown(wait=False)
        self.scratch_directory.cleanup()

    def kill_processes(self, processes: list[psutil.Process] | None = None) -> None:
        for process in processes or self._list_processes():
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()

    def begin_cell(self) -> None:
        """Reset the limits, which apply to all requests until the next cell."""
        self.reply_bytes_left = MAX_REPLY_BYTES
        self.cpu_samples: list[float] = []  # CPU seconds at each poll
        self.next_poll_time = time.monotonic() + POLL_SECONDS

    def run(self, code: str) -> Outcome:
        self.begin_cell()
        if self.files:
            self.send_request("write_files", self.files)
            self.files = None
        reply = self.send_request("run_cell", code)
        try:
            name, _, message = reply.get("error") or ("", "", "")
            outputs = [
                (str(kind), str(data)) for kind, data in reply.get("outputs", [])
            ]
        except TypeError, ValueError:
            raise SandboxStopped("Stopped: Python crashed or quit") from None
        return Outcome(f"{name}: {message}".removesuffix(": "), outputs)

    def send_request(self, *request: Any) -> dict[str, Any]:
        """Call a method of the sandbox's Runner."""
        buffer = io.BytesIO()
        _Pickler(buffer).dump(request)
        reply = self.io_thread.submit(self._exchange_messages, buffer.getvalue())
        while True:
            if time.monotonic() >= self.next_poll_time:
                self._check_limits()
            with suppress(TimeoutError):
                return reply.result(timeout=POLL_SECONDS)

    def _check_limits(self) -> None:
        """Idle time is counted in polls, so that a system suspend doesn't count."""
        self.next_poll_time = time.monotonic() + POLL_SECONDS
        seconds = self.limits.seconds
        cpu_seconds, resident = 0.0, 0
        for process in self._list_processes():
            with suppress(psutil.Error):
                cpu_seconds += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
        if resident > self.limits.megabytes * 10**6:
            raise self._make_memory_error()
        self.cpu_samples.append(cpu_seconds)
        idle = POLL_SECONDS * (len(self.cpu_samples) - len(set(self.cpu_samples)))
        if (
            cpu_seconds - self.cpu_samples[0] > seconds
            or idle > IDLE_TIMEOUT_FACTOR * seconds
        ):
            raise SandboxStopped(f"Stopped at the time limit of {seconds:g} seconds")

    def _exchange_messages(self, request: bytes) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()
            line = self.process.stdout.readline(self.reply_bytes_left)
            self.reply_bytes_left -= len(line)
            reply = dict(json.loads(line))
        except OSError, ValueError, TypeError, RecursionError:
            cause = (
                "Python crashed or quit" if self.reply_bytes_left else "runaway output"
            )
            raise SandboxStopped(f"Stopped: {cause}") from None
        if reply.get("full"):
            raise self._make_memory_error()
        return reply

    def _make_memory_error(self) -> SandboxStopped:
        return SandboxStopped(
            f"Stopped at the memory limit of {self.limits.megabytes} MB"
        )

    def _list_processes(self) -> list[psutil.Process]:
        try:
            return [self.root, *self.root.children(recursive=True)]
        except psutil.Error:
            return [self.root]
