"""Values as JSON, which is the only form in which they leave the sandbox.

`decode_value` reads what a student's code may have written, so it builds only the
types listed here, and nothing much larger than its input.
"""

import math
import re
import sys
from base64 import b64decode, b64encode
from collections import Counter, namedtuple
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
NUMPY_TYPE = re.compile(r"[<>|][biufcUSmM]\d+(\[\w+\])?")
PANDAS_TYPE = re.compile(r"str|string|boolean|U?Int\d+|Float\d+")
MAX_EMPTY_ROWS = 10**6


class SerializationError(TypeError):
    """A value that can't be copied as data."""


def reject_value(value: Any) -> Any:
    raise SerializationError(
        f"a value of type {type(value).__name__} is not plain data"
    )


def encode_value(value: Any, fallback: Callable[[Any], Any] = reject_value) -> Any:
    """JSON for a value. `fallback` encodes the parts of it that are not plain data."""

    def tag_parts(tag: str, *parts: Any) -> list[Any]:
        return [tag, *(encode_value(part, fallback) for part in parts)]

    # If these were never imported, no value has their types.
    pd, package = sys.modules.get("pandas"), sys.modules.get("dirichlet_book")
    match value:
        case np.generic() if NUMPY_TYPE.fullmatch(value.dtype.str):
            return tag_parts("scalar", np.asarray(value))
        case np.ndarray() if NUMPY_TYPE.fullmatch(value.dtype.str):
            return tag_parts("array", value.dtype.str, value.shape, value.tobytes())
        case np.ndarray():
            return tag_parts("objects", value.shape, value.ravel().tolist())
        case int() if value.bit_length() > 64:  # Python won't print the longest.
            return ["int", hex(value)]
        case None | int() | float() | str():
            return value
        case bytes():
            return ["bytes", b64encode(value).decode()]
        case complex():
            return ["complex", value.real, value.imag]
        case Fraction():
            return tag_parts("fraction", value.numerator, value.denominator)
        case Decimal():
            return float(value)
        case tuple() if fields := getattr(value, "_fields", None):
            return tag_parts("named", fields, *value)
        case dict():
            kind = "counter" if isinstance(value, Counter) else "dict"
            return tag_parts(kind, *value.items())
        case _ if pd and isinstance(value, pd.DataFrame):
            columns = (column.array for _, column in value.items())
            return tag_parts("frame", value.index, value.columns, *columns)
        case _ if pd and isinstance(value, pd.Series):
            return tag_parts("series", value.array, value.index, value.name)
        case _ if pd and isinstance(value, pd.Index):
            levels = (value.get_level_values(n).array for n in range(value.nlevels))
            return tag_parts("index", list(value.names), *levels)
        case _ if pd and isinstance(value, pd.Categorical):
            return tag_parts(
                "categorical", value.codes, value.categories, value.ordered
            )
        case _ if pd and isinstance(value, pd.api.extensions.ExtensionArray):
            if not PANDAS_TYPE.fullmatch(str(value.dtype)):
                return encode_value(np.asarray(value), fallback)
            entries = value.to_numpy(object, na_value=None).tolist()
            return tag_parts("column", str(value.dtype), entries)
        case _ if package and isinstance(value, package.Dirichlet):
            return tag_parts("dirichlet", value.alpha, value.labels, value.groups)
    for tag, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return tag_parts(tag, *value)
    return fallback(value)


def decode_value(data: Any, fallback: Callable[[int], Any] = reject_value) -> Any:
    """The inverse of `encode_value`. `fallback` is given the ID of any object."""
    if not isinstance(data, list):
        return data
    tag, *parts = data
    parts = [decode_value(part, fallback) for part in parts]
    if tag in COLLECTIONS:
        return COLLECTIONS[tag](parts)
    match tag, *parts:
        case "object", int(number):
            return fallback(number)
        case "int", str(digits):
            return int(digits, 16)
        case "bytes", str(text):
            return b64decode(text)
        case "complex", float(real), float(imaginary):
            return complex(real, imaginary)
        case "fraction", int(numerator), int(denominator):
            return Fraction(numerator, denominator)
        case "named", tuple(fields), *values if len(fields) < 256:
            return namedtuple("Result", fields, rename=True)(*values)
        case "dict", *items:
            return dict(items)
        case "counter", *items:
            return Counter(dict(items))
        case "scalar", np.ndarray() as array:
            return array[()]
        case "array", str(kind), tuple(shape), bytes(raw) if NUMPY_TYPE.fullmatch(kind):
            return _reshape_array(np.frombuffer(bytearray(raw), kind), shape)
        case "objects", tuple(shape), list(entries):
            return _reshape_array(np.fromiter(entries, object, len(entries)), shape)
    return _decode_labeled([tag, *parts])


def _reshape_array(flat: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    array = flat.reshape(shape)
    if not array.size and math.prod(filter(None, shape)) > MAX_EMPTY_ROWS:
        raise ValueError(f"an empty array of shape {shape} has too many rows")
    return array


def _decode_labeled(tag_parts: list[Any]) -> Any:
    import pandas as pd

    from dirichlet_book import Dirichlet

    def make_index(values: Any, name: Any) -> Any:
        return pd.Index(values, values.dtype, name=name, tupleize_cols=False)

    match tag_parts:
        case "column", str(kind), list(entries) if PANDAS_TYPE.fullmatch(kind):
            return pd.Series(entries, dtype=kind).array
        case "categorical", np.ndarray() as codes, pd.Index() as names, bool(ordered):
            return pd.Categorical.from_codes(codes, names, ordered)
        case "index", [name], level:
            return make_index(level, name)
        case "index", list(names), *levels:
            return pd.MultiIndex.from_arrays(levels, names=names)
        case "series", values, pd.Index() as rows, name:
            return pd.Series(values, rows, values.dtype, name)
        case "frame", pd.Index() as rows, pd.Index() as names, *columns:
            series = (pd.Series(c, range(len(c)), c.dtype) for c in columns)
            frame = pd.DataFrame(dict(enumerate(series)), None if columns else rows)
            return frame.set_axis(rows).set_axis(names, axis="columns")
        case "dirichlet", np.ndarray() as alpha, labels, groups:
            if groups is None:
                return Dirichlet(alpha, labels)
            return Dirichlet(pd.DataFrame(alpha, groups, labels))
    raise ValueError(f"unknown tag {tag_parts[0]!r}")
