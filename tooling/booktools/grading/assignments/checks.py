# Run this cell first. It defines check(), which tests your answers;
# you need not read it.
from collections.abc import Callable, Mapping
from typing import Any, NoReturn


def _call_with_monitor(call: Callable[[], Any], is_monitored: bool) -> tuple[Any, str]:
    """The result of a call, and any ready-made Dirichlet code that it used."""
    import sys
    import warnings

    forbidden_modules = ("dirichlet_book", "dirichlet", "scipy.stats._multivariate")
    used_modules: list[str] = []

    def record_call(frame: Any, event: str, _: object) -> None:
        # Calls are watched, not imports, so that renaming changes nothing.
        if event == "call" and not frame.f_code.co_name.startswith("<"):
            module = f"{frame.f_globals.get('__name__')}."
            if not used_modules:
                used_modules.extend(
                    m for m in forbidden_modules if module.startswith(f"{m}.")
                )

    profiler = sys.getprofile()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sys.setprofile(record_call if is_monitored else None)
        try:
            returned = call()
            if (
                used_modules
            ):  # Perhaps only by a first import, which a second call skips.
                used_modules.clear()
                call()
        finally:
            sys.setprofile(profiler)
    return returned, "".join(used_modules).partition("._")[0]


def check(
    function: Callable[..., Any],
    *arguments: Any,
    right: Any,
    mistakes: Mapping[str, Any] | None = None,
    case: str = "",
    measure: Callable[[Any], Any] | None = None,
    tolerance: float = 1e-6,
    package: bool = False,
) -> None:
    """Call a student's function, and say what is probably wrong with its result.

    Lists among the arguments are passed as NumPy arrays. The result, or what
    `measure` makes of it, must equal `right` to the relative `tolerance`.
    `mistakes` maps advice to the wrong result that calls for it, and `case`
    describes the input. Only with `package` may the function use ready-made
    Dirichlet code.
    """
    import numpy as np

    def is_dirichlet(value: Any) -> bool:
        return type(value).__name__ == "Dirichlet"

    def to_array(value: Any) -> Any:
        if is_dirichlet(value):
            value = value.alpha
        elif type(value) is type(right) and hasattr(right, "axes"):
            # Two pandas objects with the same labels are compared by label.
            pairs = zip(value.axes, right.axes, strict=True)
            if all(a.is_unique and set(a) == set(b) for a, b in pairs):
                value = value.reindex_like(right)
        return np.asarray(value, dtype=float)

    def is_close(expected: Any) -> bool:
        expected = to_array(expected)
        # The absolute tolerance must be small beside the expected values.
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0) or 1
        absolute = min(1e-10, 1e-6 * scale)
        return result.shape == expected.shape and np.allclose(
            result, expected, rtol=tolerance, atol=absolute, equal_nan=True
        )

    def raise_failure(message: str, redacted: str = "") -> NoReturn:
        """`redacted` replaces `message` if that quotes data from `function`."""
        failure = AssertionError(f"{prefix}{name} {message}")
        vars(failure).update(redacted=(prefix, function, redacted or message))
        raise failure

    name = getattr(function, "__name__", "Your function")
    prefix = f"For {case}, " if case else ""
    call_arguments = [
        np.array(a) if isinstance(a, list | np.ndarray) else a for a in arguments
    ]
    try:
        returned, used_modules = _call_with_monitor(
            lambda: function(*call_arguments), not package
        )
    except NotImplementedError:
        raise
    except Exception as error:
        builtin = next(c for c in type(error).__mro__ if c.__module__ == "builtins")
        message = f"raises {type(error).__name__}: {error}"
        raise_failure(message, f"raises {builtin.__name__}.")
    if used_modules:
        message = "hands the work to {}. Write the calculation yourself."
        raise_failure(message.format(used_modules), message.format("a library"))
    if returned is None:
        raise_failure("returns nothing. Is `return` missing?")
    try:
        if measure:
            is_distribution = is_dirichlet(returned)
            returned = measure(returned if is_distribution else to_array(returned))
        result = to_array(returned)
    except (TypeError, ValueError, IndexError, AttributeError):
        raise_failure("gives a result of the wrong kind or shape.")
    if is_close(right):
        return
    advice = [text for text, wrong in (mistakes or {}).items() if is_close(wrong)]
    expected = to_array(right)
    redacted = advice[:1]
    if result.shape != expected.shape:
        advice.append(f"Its shape is {result.shape}, and should be {expected.shape}.")
        redacted.append("Its shape is wrong.")
    elif np.isfinite(expected).all() and not np.isfinite(result).all():
        advice.append("Look for an overflow, 0/0, or the logarithm of zero.")
        redacted.append(advice[-1])
    shown = " ".join(np.array2string(result, precision=6, threshold=12).split())
    advice.append("That is not right.")
    raise_failure(
        f"gives {shown.removesuffix('.')}. {advice[0]}",
        " ".join(["gives a wrong result.", *redacted[:1]]),
    )
