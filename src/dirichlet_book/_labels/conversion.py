"""Split any argument into values and labels. Labels are never silently dropped."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._numerics.arrays import Array
from .._table import Table, format_value
from .._validation import validate_numbers
from .normalization import Labels, is_declared, validate_labels

# The attributes in which other libraries' tables store their labels.
_LABEL_ATTRIBUTES = ("columns", "column_names", "colnames", "coords", "schema", "keys")


def convert_to_numbers(data: Any, name: str) -> Table:
    return validate_numbers(convert_to_table(data, name))


def convert_to_table(data: Any, name: str) -> Table:
    """Return an argument's unvalidated values, and its labels if it has any."""
    if type(data) is np.ndarray and data.dtype.names is None:
        return Table(name, data)
    if sparse.issparse(data):
        raise TypeError(
            f"{name} is a sparse array, but it must be dense. Pass {name}.toarray() "
            "or, if that is too large, a block of rows at a time."
        )
    data = convert_foreign_table(data, name)
    if isinstance(data, pd.Series):
        return _convert_pandas(data.to_numpy(), data.index, None, name)
    if isinstance(data, pd.DataFrame):
        if data.columns.empty:
            raise ValueError(
                f"{name} is a DataFrame with no columns, but it needs one for each "
                "category. If it came from a file, check the separator (sep=)."
            )
        return _convert_pandas(data.to_numpy(), data.columns, data.index, name)
    if isinstance(data, Mapping):
        if rows := _stack_labeled_rows(list(data.values()), name):
            return rows._replace(groups=pd.Index(list(data)))
        columns = _convert_to_array(list(data.values()), name)
        return Table(name, np.moveaxis(columns, 0, -1), tuple(data))
    return _stack_labeled_rows(data, name) or Table(name, _convert_to_array(data, name))


def reject_mapping_of_lists(data: Any, name: str) -> None:
    """Without declared categories, the keys of such a mapping are ambiguous."""
    first = next(iter(data.values()), 0) if isinstance(data, Mapping) else 0
    if not _has_labels(first) and np.ndim(first):
        raise ValueError(
            f"The keys of {name}, {format_value(list(data))}, could be groups or "
            f"categories. For groups, pass pd.DataFrame.from_dict({name}, "
            f"orient='index', columns=[...]). For categories, pd.DataFrame({name})."
        )


def convert_foreign_table(data: Any, name: str) -> Any:
    """Convert anything that has labels to a mapping, a Series or a DataFrame."""
    if isinstance(data, pd.Series | pd.DataFrame) or not _has_labels(data):
        return data
    if hasattr(data, "coords") and hasattr(data, "sizes"):  # xarray
        if not (data.coords or isinstance(data, Mapping)):
            return data.to_numpy()
        if len(data.sizes) <= 2:
            return data.to_pandas()
    if isinstance(data, Mapping):
        return data
    if hasattr(data, "_asdict"):
        return data._asdict()
    if fields := getattr(getattr(data, "dtype", None), "names", None):
        return {field: data[field] for field in fields}
    import narwhals  # slow to import, and needed only for polars, Arrow and the like

    frame = narwhals.from_native(data, pass_through=True, eager_only=True)
    if isinstance(frame, narwhals.DataFrame):
        return pd.DataFrame({key: frame[key].to_numpy() for key in frame.columns})
    raise TypeError(
        f"{name} is a {type(data).__name__}, whose labels this package can't read. "
        "Convert it to a pandas DataFrame or a dict."
    )


def _has_labels(data: Any) -> bool:
    if type(data) in (list, tuple, int, float):
        return False
    dtype = getattr(data, "dtype", None)
    if getattr(dtype, "names", None) or getattr(dtype, "fields", None):
        return True  # records, in NumPy or polars
    return hasattr(data, "_asdict") or any(
        hasattr(type(data), attribute) for attribute in _LABEL_ATTRIBUTES
    )


def _convert_pandas(
    values: Array, categories: pd.Index, groups: pd.Index | None, name: str
) -> Table:
    if isinstance(categories, pd.MultiIndex) and categories.nlevels == 1:
        categories = categories.get_level_values(0)  # from DataFrame.value_counts()
    if not is_declared(categories):
        return Table(name, values, tuple(categories.tolist()), groups)
    order = categories.argsort()  # value_counts() sorts a Categorical by frequency
    labels = validate_labels(categories[order].tolist(), name)
    return Table(name, values[..., order], labels, groups)


def _stack_labeled_rows(data: Any, name: str) -> Table | None:
    """Stack a list of labeled rows, with 0 for a label that a row omits."""
    if not (isinstance(data, list | tuple) and data and all(map(_has_labels, data))):
        return None
    rows = [convert_to_table(row, name) for row in data]
    if any(row.values.ndim != 1 for row in rows):
        return None
    labels = Labels({label: None for row in rows for label in row.labels or ()})
    dtypes = {row.values.dtype for row in rows if row.values.size}
    is_numeric = all(dtype.kind in "biuf" for dtype in dtypes)
    dtype = np.result_type(np.int64, *dtypes) if is_numeric else object
    values = np.zeros((len(rows), len(labels)), dtype)
    for target, row in zip(values, rows, strict=True):
        columns = [labels.indices[label] for label in row.labels or ()]
        if len(set(columns)) < len(columns):
            raise ValueError(f"A row of {name} has a label twice: {row.labels}.")
        target[columns] = row.values
    has_declared_labels = (
        isinstance(rows[0].labels, Labels) and rows[0].labels == labels
    )
    return Table(name, values, labels if has_declared_labels else tuple(labels))


def _convert_to_array(data: Any, name: str) -> Array:
    # np.asarray would silently drop the mask or the labels of a nested item.
    for item in _iter_nested_items(data):
        if np.ma.is_masked(item):
            raise ValueError(f"{name} has masked entries. Fill them or drop them.")
        if _has_labels(item):
            raise ValueError(
                f"{name} has a {type(item).__name__} inside a list, where its labels "
                "can't be matched. Put all the rows in one DataFrame (pd.concat)."
            )
    try:
        return np.asarray(data)
    except ValueError:
        raise ValueError(
            f"{name} is {format_value(data)}, but its rows must have the same length."
        ) from None


def _iter_nested_items(data: Any) -> Iterator[Any]:
    """Yield the items of nested lists, other than rows of scalars."""
    if not isinstance(data, list | tuple) or _has_labels(data):
        yield data
    elif data and not np.isscalar(data[0]):
        for item in data:
            yield from _iter_nested_items(item)
