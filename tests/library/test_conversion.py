"""Labeled input is matched by label, or else rejected."""

import sqlite3
from collections import Counter, namedtuple

import numpy as np
import pandas as pd
import pytest

from dirichlet_book import Dirichlet, count, fit_counts, fit_proportions

pytestmark = pytest.mark.filterwarnings("error")

PRIOR = Dirichlet([1, 1, 1], ["win", "draw", "loss"])
COLUMNS = {"loss": [10, 1], "draw": [20, 2], "win": [70, 3]}
FRAME = pd.DataFrame(COLUMNS)
Record = namedtuple("Record", COLUMNS)


@pytest.mark.parametrize(
    "table",
    [
        FRAME.to_records(index=False),
        [Record(10, 20, 70), Record(1, 2, 3)],
        Record(*COLUMNS.values()),
        list(FRAME.itertuples(index=False)),
        {"a": Record(10, 20, 70), "b": Record(1, 2, 3)},
    ],
    ids=lambda table: type(table).__name__,
)
def test_table_is_matched_by_label(table):
    assert PRIOR.update(table).alpha.tolist() == [[71, 21, 11], [4, 3, 2]]


@pytest.mark.parametrize(
    "row",
    [Record(10, 20, 70), FRAME.to_records(index=False)[0]],
    ids=lambda row: type(row).__name__,
)
def test_row_is_matched_by_label(row):
    assert PRIOR.update(row).alpha.tolist() == [71, 21, 11]


def test_unreadable_labels_raise():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    row = database.execute("select 10 as loss, 20 as draw, 70 as win").fetchone()
    database.close()
    with pytest.raises(TypeError, match="labels this package can't read"):
        PRIOR.update(row)


def test_count_decodes_bytes():
    assert count(np.array([b"a", b"b", b"a"])).to_dict() == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    "row", [Counter, lambda text: pd.Series(list(text)).value_counts()]
)
def test_the_keys_of_a_mapping_of_tallies_are_groups(row):
    games = {"w": "aaaaaaaaab", "x": "aabbbbbccc", "y": "aaaacccccc", "z": "abbbbbbbcc"}
    rows = {team: row(results) for team, results in games.items()}
    by_position = fit_counts([[9, 1, 0], [2, 5, 3], [4, 0, 6], [1, 7, 2]])
    assert fit_counts(rows) == Dirichlet(by_position.alpha, ["a", "b", "c"])
    assert Dirichlet([1, 1, 1]).update(rows)["y"] == Dirichlet({"a": 5, "b": 1, "c": 7})


@pytest.mark.parametrize("use", [fit_counts, fit_proportions, Dirichlet([1, 1]).update])
def test_mapping_of_lists_raises_without_declared_labels(use):
    with pytest.raises(ValueError, match="could be groups or categories"):
        use({"A": [10, 90], "B": [20, 80]})
