"""Decide which spellings name the same label (input rule 1), and sort labels."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Set
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._table import format_value, is_blank

_INVISIBLE_CHARACTERS = "\u200b\u2060\ufeff\0"
_APOSTROPHES = str.maketrans("‘’ʼ´`", "'''''")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
MISSING_VALUE_ADVICE = (
    "pandas reads 'None', 'NA' and 'null' as missing values, unless it is given "
    "keep_default_na=False. read_counts keeps them."
)


class Labels(tuple[Hashable, ...]):
    """Distinct, stripped labels in their final order. No rule inspects them again."""

    # Whether sorting changed the order in which they arrived (input rule 3).
    is_reordered = False

    @cached_property
    def indices(self) -> dict[Hashable, int]:
        return {label: index for index, label in enumerate(self)}

    @cached_property
    def pandas_index(self) -> pd.Index:
        index = _create_index(self)
        # A CategoricalIndex declares its order, so these aren't sorted if passed back.
        return index if sort_numeric_labels(self) == self else declare_index(index)


def convert_to_index(labels: tuple[Hashable, ...]) -> pd.Index:
    if isinstance(labels, Labels):
        return labels.pandas_index.copy()
    return _create_index(labels)


def _create_index(labels: tuple[Hashable, ...]) -> pd.Index:
    lengths = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    return pd.Index(list(labels), tupleize_cols=len(lengths) == 1)


def declare_index(index: pd.Index) -> pd.Index:
    """Return an equal index with categorical levels, which count as declared."""
    if isinstance(index, pd.MultiIndex):
        levels: list[Any] = [declare_index(level) for level in index.levels]
        return index.set_levels(levels)
    return pd.CategoricalIndex(index, categories=index.unique().tolist())


def is_declared(index: pd.Index) -> bool:
    levels = index.levels if isinstance(index, pd.MultiIndex) else [index]
    return all(isinstance(level, pd.CategoricalIndex) for level in levels)


def strip_label(label: Any) -> Hashable:
    """Return a plain Python value: no outer whitespace, NFC Unicode, and 3 for 3.0."""
    if isinstance(label, str):
        stripped = label.strip().strip(_INVISIBLE_CHARACTERS).strip()
        return unicodedata.normalize("NFC", stripped)
    if isinstance(label, np.number | np.bool_):
        label = label.item()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def normalize_label(label: Any, fold_case: bool = True) -> str:
    """Return the text that all spellings of a label share, such as '3' for 3.0."""
    if isinstance(label, tuple):
        return "\0".join(normalize_label(part, fold_case) for part in label)
    text = str(strip_label(label))
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))
    text = " ".join(text.split())
    if text.endswith(".0") and _NUMBER.fullmatch(text):
        text = text.removesuffix(".0")
    return text.casefold() if fold_case else text


def parse_numeric_label(label: Any) -> float | None:
    """Return the value of a number or of a number's text, or else None."""
    if isinstance(label, str):
        return float(label) if _NUMBER.fullmatch(label) else None
    return label if isinstance(label, int | float) else None


def sort_numeric_labels(labels: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    """Sort labels by value if all are numeric. Otherwise return them unchanged."""
    if any(parse_numeric_label(label) is None for label in labels):
        return labels
    return tuple(sorted(labels, key=lambda label: parse_numeric_label(label) or 0))


def validate_labels(labels: Any, name: str) -> Labels:
    """Return an ordered collection of distinct, non-blank labels as `Labels`."""
    if isinstance(labels, Labels):
        return labels
    is_unordered = isinstance(labels, Set) and not hasattr(labels, "mapping")
    if is_unordered or isinstance(labels, str | bytes) or not np.iterable(labels):
        raise TypeError(
            f"{name} must be a list of labels in order, not {format_value(labels)}."
        )
    distinct: dict[Hashable, None] = {}
    for label in map(strip_label, labels):
        _check_label(label, name)
        if label in distinct:
            raise ValueError(
                f"{name} has the label {label!r} twice, but labels must be distinct."
            )
        distinct[label] = None
    return Labels(distinct)


def _check_label(label: Any, name: str) -> None:
    if not isinstance(label, Hashable):
        raise TypeError(f"{name} must name one category, not {format_value(label)}.")
    if is_blank(label):
        raise ValueError(
            f"{name} has a blank or missing label ({label!r}). Name it or drop it. "
            + MISSING_VALUE_ADVICE
        )


def match_labels(labels: Iterable[Any], known: Labels, name: str) -> list[int]:
    """Return each label's index in `known`: by equality, or else once normalized."""
    candidates: dict[str, list[Hashable]] = defaultdict(list)
    indices = []
    for label in map(strip_label, labels):
        _check_label(label, name)
        if label not in known.indices:
            for candidate in () if candidates else known:
                candidates[normalize_label(candidate)].append(candidate)
            matches = candidates.get(normalize_label(label), [])
            if len(matches) > 1:
                raise ValueError(
                    f"{name} has the label {format_value(label)}, which could be any "
                    f"of {format_value(matches)}. Spell it exactly."
                )
            if not matches:
                raise _build_unknown_label_error(label, known, name)
            label = matches[0]
        indices.append(known.indices[label])
    return indices


def _build_unknown_label_error(label: Hashable, known: Labels, name: str) -> ValueError:
    spellings = {normalize_label(candidate): candidate for candidate in known}
    (closest,) = difflib.get_close_matches(normalize_label(label), spellings, 1, 0)
    return ValueError(
        f"{name} has the unknown label {format_value(label)}. The closest known one is "
        f"{format_value(spellings[closest])}, among {format_value(list(known))}. "
        "Correct it, declare it (in labels=, categories=, groups= or a pd.Categorical) "
        "or, if it is a total or no answer, drop it (in a file, with na_values=)."
    )
