"""Serve the grader: run a cell, give a variable's value, or call a function.

Requests come from the grader, and are pickles. Replies are lines of JSON.
"""

import io
import json
import mmap
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from booktools.grading.assignments.checks import _call_with_monitor
from booktools.grading.execution.sandbox import serialization, shell, side_effects


class Runner:
    def __init__(self, memory_bytes: int) -> None:
        self.shell = shell.start_shell()
        self.initial_namespace = dict(self.shell.user_ns)
        self.headroom = memory_bytes // 10
        self.objects: list[Any] = []  # indexed by the grader's object IDs

    def handle_request(self, request: bytes) -> dict[str, Any]:
        shell.outputs.clear()
        sys.stdout = sys.stderr = shell.outputs
        try:
            reader = pickle.Unpickler(io.BytesIO(request))
            reader.persistent_load = self.objects.__getitem__  # type: ignore[method-assign]
            method_name, *arguments = reader.load()
            reply = getattr(self, method_name)(*arguments)
        except BaseException as error:
            reply = {"error": describe_error(error)}
        try:  # A cell that keeps all the memory must fail, and not those after it.
            mmap.mmap(-1, self.headroom).close()
        except OSError:
            return {"full": True}
        return reply

    def run_cell(self, code: str) -> dict[str, Any]:
        result = self.shell.run_cell(code)
        error = result.error_before_exec or result.error_in_exec
        return {
            "outputs": shell.outputs.items,
            "error": error and describe_error(error),
        }

    def write_files(self, files: dict[str, bytes]) -> dict[str, Any]:
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        return {}

    def reset_namespace(self) -> dict[str, Any]:
        """Prepare to run the notebook again, without importing its libraries again."""
        self.shell.user_ns.clear()
        self.shell.user_ns.update(self.initial_namespace)
        self.objects.clear()
        # The outputs will be discarded, and figures are slow to render.
        assert self.shell.display_formatter
        self.shell.display_formatter.active_types = ["text/plain"]
        return {}

    def fetch_variable(self, name: str, allow_objects: bool) -> dict[str, Any]:
        return {
            "value": self.encode_result(eval(name, self.shell.user_ns), allow_objects)
        }

    def call_function(
        self,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        seeds: Any,
        is_monitored: bool,
        allow_objects: bool,
    ) -> dict[str, Any]:
        side_effects.set_random_states(seeds)
        all_arguments = [*arguments, *options.values()]
        before = [side_effects.encode_state(argument) for argument in all_arguments]
        reply: dict[str, Any] = {}
        try:
            call = partial(function, *arguments, **options)
            value, reply["borrowed"] = _call_with_monitor(call, is_monitored)
            reply["value"] = self.encode_result(value, allow_objects)
        except BaseException as error:
            reply["error"] = describe_error(error)
        after = map(side_effects.encode_state, all_arguments)
        reply["changed"] = [
            None if new == old else new for old, new in zip(before, after, strict=True)
        ]
        reply["seeds"] = seeds and serialization.encode_value(
            side_effects.get_random_states()
        )
        return reply

    def encode_result(self, value: Any, allow_objects: bool) -> Any:
        return serialization.encode_value(
            value, self.register_object if allow_objects else encode_as_numbers
        )

    def register_object(self, value: Any) -> list[Any]:
        self.objects.append(value)
        return ["object", len(self.objects) - 1]


def encode_as_numbers(value: Any) -> Any:
    """Where the key returns plain data, accept any array-like value."""
    with suppress(TypeError, ValueError):
        return serialization.encode_value(np.asarray(value, dtype=float)[()])
    raise TypeError(f"a result of type {type(value).__name__} is not what was asked")


def describe_error(error: BaseException) -> list[str]:
    """An error's name, the built-in error that it descends from, and its message."""
    # Skip private classes, such as the _IncompleteInputError of a SyntaxError.
    classes = [k for k in type(error).__mro__ if not k.__name__.startswith("_")]
    name = classes[0].__name__
    base = next(k for k in classes if k.__module__ == "builtins").__name__
    message = str(error)
    if isinstance(error, SyntaxError):  # Its own text names a file of IPython's.
        message = f"{error.msg} (line {error.lineno})"
    return [name, base, message[:500]]


def main(memory_bytes: int) -> None:
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    null_device = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null_device, stream)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runner = Runner(memory_bytes)
    while requests.peek(1):
        reply = runner.handle_request(pickle.load(requests))
        print(json.dumps(reply), file=replies, flush=True)
    os._exit(0)  # Without waiting for threads that a cell may have left running.
