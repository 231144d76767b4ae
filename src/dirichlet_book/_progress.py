"""A progress bar that appears only during long computations."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

# In seconds of thread time, so that the output does not depend on the machine's load.
DELAY = 5.0


@contextmanager
def track_progress(name: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step."""
    deadline, step_count, bar = time.thread_time() + DELAY, 0, None

    def record_step() -> None:
        nonlocal step_count, bar
        step_count += 1
        if bar is not None:
            bar.update()
        elif time.thread_time() >= deadline:
            bar = tqdm(desc=name, total=total, initial=step_count, leave=False)
            stack.enter_context(bar)

    with ExitStack() as stack:
        yield record_step
