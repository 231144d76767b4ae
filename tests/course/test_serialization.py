"""Plain data round-trips through JSON, and anything else is rejected."""

import json
import pickle
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from booktools.grading.execution.sandbox import serialization, side_effects
from dirichlet_book import Dirichlet, datasets

MONTHS = datasets.chicago_months().head(3)
BATCH = Dirichlet([1] * 4, MONTHS.columns).update(MONTHS)


def copy_through_json(value):
    return serialization.decode_value(
        json.loads(json.dumps(serialization.encode_value(value)))
    )


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -3, 0.1, float("nan"), -float("inf"), 1 + 2j, "θ", b"\xff"),
        *(Fraction(1, 3), [1, (2, {3})], {(1, 2): ["list"]}, Counter("aab")),
        *(np.float32(0.1), np.int64(3), np.True_, np.str_("a"), np.eye(2).T[::-1]),
        *(
            np.zeros((0, 3)),
            np.array(["a", "bc"]),
            np.array([Fraction(1), [2]], object),
        ),
    ],
    ids=repr,
)
def test_value_round_trips(value):
    assert repr(copy_through_json(value)) == repr(value) and type(
        copy_through_json(value)
    ) is type(value)


def test_long_integers_and_named_tuples_round_trip():
    assert copy_through_json(7**9000) == 7**9000
    assert copy_through_json(namedtuple("Interval", "low high")(1, 2)).high == 2


@pytest.mark.parametrize(
    "frame",
    [
        MONTHS,
        BATCH.mean(),
        BATCH.sample(2, rng=0),
        pd.DataFrame(index=["a"]),
        pd.DataFrame([[1, "x", None]], columns=["a", "a", 2]),
        pd.DataFrame(
            {"c": pd.Categorical(["b", "a"]), "n": pd.array([1, None], "Int64")},
            pd.to_datetime(["2020-01-01", "2020-01-03"]),
        ),
    ],
)
def test_dataframe_round_trips(frame):
    pd.testing.assert_frame_equal(
        copy_through_json(frame), frame, check_column_type=False
    )
    for _, column in frame.items():
        pd.testing.assert_series_equal(copy_through_json(column), column)


@pytest.mark.parametrize(
    "value",
    [Dirichlet([1, 2]), Dirichlet({3: 1, 1: 2}), BATCH, Dirichlet(np.ones((2, 2, 3)))],
)
def test_dirichlet_round_trips(value):
    assert (
        copy_through_json(value) == value
        and copy_through_json(value).labels == value.labels
    )


@pytest.mark.parametrize(
    "forged",
    [
        ["pickle", serialization.encode_value(pickle.dumps(1))],
        ["array", "|O8", ["tuple", 1], serialization.encode_value(bytes(8))],
        ["array", "<f8", ["tuple", 10**9, 0], serialization.encode_value(b"")],
        ["array", "<f8", ["tuple", 10**9], serialization.encode_value(bytes(8))],
        ["object", 0],
    ],
)
def test_forged_value_is_rejected(forged):
    with pytest.raises((ValueError, TypeError)):
        serialization.decode_value(forged)


def test_forged_generator_state_is_rejected():
    generator = np.random.Generator(np.random.MT19937(0))
    state = generator.bit_generator.state
    state["state"]["pos"] = -(10**6)
    with pytest.raises(ValueError, match="state"):
        side_effects.copy_state(generator, state)
