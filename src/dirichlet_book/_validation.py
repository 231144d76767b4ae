"""Check types, signs, shapes and limits. Each error names the argument and value."""

import numbers
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._numerics.arrays import Array, sum_rows
from ._table import Table, format_value, is_blank

type Size = int | Sequence[int] | None
type Seed = int | np.random.Generator | None

# Below MIN_ALPHA a product of three α underflows. Above MAX_ALPHA, the rounding error
# of α₀ affects the results.
MIN_ALPHA, MAX_ALPHA = 1e-100, 1e20
MAX_COUNT = 10**18  # also the limit for a total, so that both fit in int64
SUM_TOLERANCE = 1e-5

FRACTION_ADVICE = (
    "Multiply shares or percentages by the number of observations, and round. Rescale "
    "survey weights w to the effective sample size, w.sum()**2 / (w**2).sum(), then "
    "sum them by category, and round."
)
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*")


class AmbiguousNumberError(ValueError):
    """A comma or period may be either a thousands separator or a decimal point."""

    def __init__(self, mark: str) -> None:
        super().__init__(
            f"{mark!r} may be a thousands separator or a decimal point. Read the file "
            f"with thousands={mark!r} or decimal={mark!r}."
        )


def parse_number(text: str, thousands: str = "", decimal: str = "") -> float:
    """Parse a number as a spreadsheet formats it."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not (thousands or decimal) and re.fullmatch(r"[\d.]+,[\d,.]+", text):
        raise AmbiguousNumberError(",")
    whole, _, fraction = text.partition(decimal or ("," if thousands == "." else "."))
    grouped = _GROUPED_DIGITS.fullmatch(whole)
    if grouped and grouped[1] in (thousands, " ", "'"):
        whole = whole.replace(grouped[1], "")
    if "." in whole:  # the decimal point is a comma here
        raise AmbiguousNumberError(".")
    return float(f"{whole}.{fraction}" if fraction else whole)


def parse_count(text: str, thousands: str = "", decimal: str = "") -> float:
    """As `parse_number`, except that '2.000' is ambiguous."""
    grouped = _GROUPED_DIGITS.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if grouped and grouped[1] == "." and not (thousands or decimal):
        raise AmbiguousNumberError(".")
    return parse_number(text, thousands, decimal)


def validate_numbers(
    table: Table, parse: Callable[[str], float] = parse_number
) -> Table:
    """Return a table of numbers, converting any strings and Python objects."""
    values = table.values
    if values.dtype.kind in "biuf":
        return table
    if values.dtype.kind not in "OUT" or values.ndim == 0:
        raise TypeError(
            f"{table.name} must hold real numbers, not {format_value(values)}."
        )
    parsed = np.full(values.shape, np.nan)
    for index, cell in np.ndenumerate(values):
        try:
            if not is_blank(cell):
                parsed[index] = parse(cell) if isinstance(cell, str) else float(cell)
        except (TypeError, ValueError, OverflowError) as error:
            is_invalid = np.zeros(values.shape, bool)
            is_invalid[index] = True
            raise table.build_error(
                is_invalid,
                str(error)
                if isinstance(error, AmbiguousNumberError)
                else "it must be a number. Move a column of names into the index "
                "(index_col= or set_index), or tally raw observations with count().",
            ) from None
    return table.replace_values(parsed)


def check_category_count(table: Table) -> None:
    if table.values.ndim == 0 or table.values.shape[-1] < 2:
        raise ValueError(
            f"{table.name} is {format_value(table.values)}, but it needs at least two "
            "categories along its last axis."
        )


def check_alpha(table: Table) -> None:
    check_category_count(table)
    alpha = table.values
    if not alpha.size or (alpha.min() >= MIN_ALPHA and alpha.max() <= MAX_ALPHA):
        return
    if (alpha == 0).any():
        raise table.build_error(
            alpha == 0,
            "every α must be positive. If these are counts, add them to a prior: "
            f"Dirichlet([1] * {alpha.shape[-1]}).update(counts).",
        )
    raise table.build_error(
        ~((alpha >= MIN_ALPHA) & (alpha <= MAX_ALPHA)),
        f"every α must be positive and finite, from {MIN_ALPHA:g} to {MAX_ALPHA:g}.",
    )


def check_mode_exists(alpha: Table) -> None:
    rule = "a mode needs every α to be at least 1, and one above 1. This density is"
    if (is_below_one := alpha.values < 1).any():
        raise alpha.build_error(is_below_one, f"{rule} unbounded. Use mean() instead.")
    if (is_flat := (alpha.values == 1).all(axis=-1, keepdims=True)).any():
        raise alpha.build_error(is_flat, f"{rule} flat. Use mean() instead.")


def validate_counts(table: Table) -> Table:
    """Return a table of non-negative int64 counts."""
    table = validate_numbers(table, parse_count)
    values = table.values
    if values.dtype.kind == "f":
        if np.isnan(values).any():
            raise table.build_error(
                np.isnan(values),
                "a count can't be missing. If a blank cell means zero, use .fillna(0); "
                "sum tables with a.add(b, fill_value=0).",
            )
        if (is_fractional := values != np.floor(values)).any():
            requirement = f"a count must be a whole number. {FRACTION_ADVICE}"
            raise table.build_error(is_fractional, requirement)
        values = np.clip(values.astype(float, copy=False), -1, 2.0 * MAX_COUNT)
    counts = values.astype(np.int64, copy=False)
    # As uint64 a negative count exceeds MAX_COUNT, so one pass checks both bounds.
    unsigned = counts.view(np.uint64)
    largest = int(unsigned.max(initial=0))
    if largest > MAX_COUNT:
        requirement = f"a count can't be negative, or above {MAX_COUNT:.0e}."
        raise table.build_error(unsigned > MAX_COUNT, requirement)
    if largest * counts.size > MAX_COUNT:
        check_totals(table.replace_values(counts), MAX_COUNT)
    return table.replace_values(counts)


def check_totals(table: Table, limit: int) -> None:
    totals = np.asarray(table.values.sum(axis=-1, dtype=float))
    if (totals > limit).any():
        raise build_sum_error(
            table, totals, totals > limit, f"the limit is {limit:.0e}."
        )


def build_sum_error(
    table: Table, totals: Array, is_invalid: Array, requirement: str
) -> ValueError:
    """Build the error that names the first row of `table` with an invalid total."""
    groups = table.groups if totals.ndim == 1 else None
    sums = Table(f"The sum of {table.name}", np.asarray(totals), groups=groups)
    return sums.build_error(is_invalid, requirement)


def validate_weights(table: Table) -> Array:
    """Return finite, non-negative floats."""
    values = table.values.astype(float, copy=False)
    if not (values.min(initial=0) >= 0 and values.max(initial=0) < np.inf):
        is_invalid = ~((values >= 0) & (values < np.inf))
        raise table.build_error(is_invalid, "it must be finite and non-negative.")
    return values


def validate_points(table: Table) -> Array:
    """Return points of the simplex, whose sums are within SUM_TOLERANCE of 1."""
    x = table.values.astype(float, copy=False)
    if x.size and not x.min() >= 0:  # the minimum is NaN if any entry is
        raise table.build_error(~(x >= 0), "a probability must be from 0 to 1.")
    check_unit_sum(table, sum_rows(x))
    return x


def check_unit_sum(table: Table, totals: Array) -> None:
    is_close = abs(totals - 1) <= SUM_TOLERANCE
    if not (is_close.all() if is_close.ndim else is_close):
        requirement = (
            f"probabilities must sum to 1 (within {SUM_TOLERANCE:g}) along the last "
            "axis. simplex.normalize() rescales them."
        )
        raise build_sum_error(table, totals, ~is_close, requirement)


def validate_share_totals(table: Table) -> Array:
    """Return the sum of each row of rounded shares or percentages."""
    totals = np.asarray(sum_rows(validate_weights(table)))
    expected = 100 if totals.size and totals.flat[0] > 10 else 1
    # Rounding to whole percentages moves each share by at most 0.005.
    tolerance = np.clip(0.005 * table.values.shape[-1], 0.02, 0.1) + 1e-9
    if (is_invalid := abs(totals / expected - 1) > tolerance).any():
        requirement = (
            "all rows must sum to 1, or all to 100, apart from rounding. Rescale other "
            "amounts with simplex.normalize(). To fit counts, use fit_counts."
        )
        raise build_sum_error(table, totals, is_invalid, requirement)
    return totals


def broadcast_shapes(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Return the shape to which the named arguments' leading axes broadcast."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        described = " and ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(
            f"The leading axes of {described} don't broadcast against each other."
        ) from None


def validate_integer(value: Any, name: str, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, not {format_value(value)}.")
    if value < minimum:
        raise ValueError(f"{name} is {value}, but it must be at least {minimum}.")
    return int(value)


def validate_size(size: Size) -> tuple[int, ...]:
    if size is None:
        return ()
    lengths = size if isinstance(size, tuple | list) else [size]
    return tuple(validate_integer(length, "size", minimum=0) for length in lengths)


def create_generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            "rng must be a non-negative integer or a NumPy Generator, not "
            f"{format_value(rng)}."
        ) from None


def validate_fraction(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {format_value(value)}.")
    if not 0 < float(value) < 1:
        raise ValueError(f"{name} is {value}, but it must be between 0 and 1.")
    return float(value)
