"""An argument's values, together with the labels of its columns and rows."""

import reprlib
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._numerics.arrays import Array

type Data = ArrayLike | Mapping[Any, Any] | pd.Series | pd.DataFrame

_SHORT_REPR = reprlib.Repr(maxstring=60, maxother=60, maxlist=10, maxtuple=10)


class Table(NamedTuple):
    """`labels` name the last axis and `groups` the one before. `name` is for errors."""

    name: str
    values: Array
    labels: tuple[Hashable, ...] | None = None
    groups: pd.Index | None = None

    def replace_values(self, values: Array) -> "Table":
        return Table(self.name, values, self.labels, self.groups)

    def build_error(self, is_invalid: Array, requirement: str) -> ValueError:
        """Build the error that names the first invalid entry and its value."""
        index: list[Any] = np.argwhere(is_invalid)[0].tolist()
        value = format_value(self.values.item(*index))
        if self.groups is not None:
            axis = -1 if self.labels is None and len(index) == 1 else -2
            index[axis] = self.groups.tolist()[index[axis]]
        if self.labels is not None:
            index[-1] = self.labels[index[-1]]
        return ValueError(f"{self.name}{index or ''} is {value}, but {requirement}")


def format_value(value: object) -> str:
    """Return the repr of a value, truncated if it is long."""
    return _SHORT_REPR.repr(value.tolist() if hasattr(value, "tolist") else value)


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else pd.isna(cell) is True
