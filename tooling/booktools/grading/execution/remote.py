"""Use a student's functions and variables from outside the sandbox."""

import builtins
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from booktools.grading.execution.sandbox import serialization, side_effects
from booktools.grading.execution.sessions import Handle, SandboxStopped, Session


class SandboxProxy:
    """Sends arguments to the sandbox, and receives plain data.

    Any other object could return anything from its methods, so it is accepted, as a
    `RemoteObject`, only at the `object_paths` where the key also returned one. An
    access path is the expression that gave a value, such as `Urn().balls`. While
    `is_learning`, every object is accepted and its path is added.
    """

    def __init__(
        self, session: Session, object_paths: set[str], is_learning: bool
    ) -> None:
        self.session = session
        self.object_paths = object_paths
        self.is_learning = is_learning
        self.is_seeded = False  # whether the tests set the global random generators
        self.forbidden_modules: list[str] | None = (
            None  # None unless calls are monitored
        )

    def fetch_variable(self, name: str) -> Any:
        return self._decode_reply(
            self.session.send_request(
                "fetch_variable", name, self._is_object_allowed(name)
            ),
            name,
        )

    def call_function(
        self, access_path: str, function: Any, /, *arguments: Any, **options: Any
    ) -> Any:
        seeds = side_effects.get_random_states() if self.is_seeded else None
        settings = (
            seeds,
            self.forbidden_modules is not None,
            self._is_object_allowed(access_path),
        )
        reply = self.session.send_request(
            "call_function", function, arguments, options, *settings
        )
        all_arguments = [*arguments, *options.values()]
        for argument, new in zip(all_arguments, reply.get("changed", ()), strict=False):
            if new is not None:
                side_effects.copy_state(argument, serialization.decode_value(new))
        if self.is_seeded:
            side_effects.set_random_states(
                serialization.decode_value(reply.get("seeds"))
            )
        if self.forbidden_modules is not None and reply.get("borrowed"):
            self.forbidden_modules.append(str(reply["borrowed"])[:40])
        return self._decode_reply(reply, access_path)

    def call_with_monitor(
        self, call: Callable[[], Any], is_monitored: bool
    ) -> tuple[Any, str]:
        """Replaces `_call_with_monitor` in `check`."""
        self.forbidden_modules = [] if is_monitored else None
        try:
            return call(), min(self.forbidden_modules or [""])
        finally:
            self.forbidden_modules = None

    def _is_object_allowed(self, access_path: str) -> bool:
        return self.is_learning or access_path in self.object_paths

    def _decode_reply(self, reply: dict[str, Any], access_path: str) -> Any:
        def make_remote_object(object_id: int) -> RemoteObject:
            if not self._is_object_allowed(access_path):
                raise SandboxStopped("Stopped: the code tampered with the grader")
            self.object_paths.add(access_path)
            return RemoteObject(object_id, access_path, self)

        if reply.get("error"):
            raise _rebuild_error(*(str(part)[:500] for part in reply["error"]))
        return serialization.decode_value(reply["value"], make_remote_object)


def _rebuild_error(name: str, base_name: str, message: str) -> Exception:
    """A local copy of the student's exception, with the same built-in base class."""
    base = getattr(builtins, base_name, None)
    if not (isinstance(base, type) and issubclass(base, Exception)):
        base = Exception
    kind = type(name, (base,), {"__str__": lambda _: message, "__module__": __name__})
    try:
        return kind(message)
    except TypeError:  # A few classes need more than a message.
        return _rebuild_error(name, "Exception", message)


class RemoteObject(Handle):
    """A student's function or object. Operations on it run in the sandbox.

    Comparisons and arithmetic are forwarded only between two such objects, since they
    would otherwise send the expected value to the sandbox.
    """

    def __init__(self, object_id: int, access_path: str, proxy: SandboxProxy) -> None:
        vars(self).update(_object_id=object_id, _access_path=access_path, _proxy=proxy)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._proxy.call_function(
            f"{self._access_path}()", self, *arguments, **options
        )

    def __getattr__(self, name: str) -> Any:
        # NumPy would take an `__array_interface__` for an address in our own memory.
        if name.startswith("_") and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return self._proxy.call_function(
            f"{self._access_path}.{name}", getattr, self, name
        )

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self._apply_remotely(np.asarray, self, dtype), dtype)

    def __instancecheck__(self, other: Any) -> bool:
        return isinstance(other, RemoteObject) and self._apply_remotely(
            isinstance, other, self
        )

    def __iter__(self) -> Any:
        return iter(partial(next, self._apply_remotely(iter, self)), object())

    def _apply_remotely(self, function: Callable[..., Any], *arguments: Any) -> Any:
        access_path = f"{function.__name__}({self._access_path})"
        return self._proxy.call_function(access_path, function, *arguments)

    __hash__ = object.__hash__


def _make_forwarder(function: Callable[..., Any], between_objects: bool) -> Any:
    def forward_call(self: RemoteObject, *others: Any) -> Any:
        if between_objects and not isinstance(others[0], RemoteObject):
            return NotImplemented
        return self._apply_remotely(function, self, *others)

    return forward_call


for _function in (len, next, bool, int, float, str, repr, setattr):
    setattr(
        RemoteObject, f"__{_function.__name__}__", _make_forwarder(_function, False)
    )
for _name in ("getitem", "setitem"):
    setattr(
        RemoteObject, f"__{_name}__", _make_forwarder(getattr(operator, _name), False)
    )
for _name in ("eq", "lt", "le", "add", "sub", "mul", "truediv", "matmul"):
    setattr(
        RemoteObject, f"__{_name}__", _make_forwarder(getattr(operator, _name), True)
    )
