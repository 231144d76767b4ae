"""Copy a call's effects on its arguments and on the random state out of the sandbox.

A test can then see that a function overwrote its input, and a generator advances from
one call to the next, as both do in the student's own notebook.
"""

import random
from contextlib import suppress
from typing import Any

import numpy as np

from booktools.grading.execution.sandbox import serialization


def encode_state(argument: Any) -> Any:
    """An argument's contents as JSON, or None if they are not plain data."""
    if isinstance(argument, np.random.Generator):
        argument = argument.bit_generator.state
    elif isinstance(argument, np.random.RandomState):
        argument = argument.get_state(legacy=False)
    with suppress(serialization.SerializationError):
        return serialization.encode_value(argument)


def copy_state(argument: Any, new: Any) -> None:
    if isinstance(argument, np.random.Generator):
        argument.bit_generator.state = _validate_state(new)
    elif isinstance(argument, np.random.RandomState):
        argument.set_state(_validate_state(new))
    elif isinstance(argument, np.ndarray):
        argument.flat[:] = new
    elif isinstance(argument, list):
        argument[:] = new
    elif isinstance(argument, dict | set):
        argument.clear()
        argument.update(new)
    elif type(argument).__name__ in ("Series", "DataFrame"):
        argument.__init__(new)


def get_random_states() -> Any:
    """The states of the two generators that need no argument."""
    return random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002


def set_random_states(states: Any) -> None:
    if states:
        random.setstate(states[0])
        np.random.set_state(_validate_state(states[1]))  # noqa: NPY002


def _validate_state(state: Any) -> Any:
    """NumPy reads its memory at these positions, and doesn't check them."""
    index, buffered = state["state"].get("pos", 0), state.get("buffer_pos", 0)
    if index not in range(625) or buffered not in range(5):
        raise ValueError("not a generator's state")
    return state
