"""Tables of polars, Arrow and xarray, which `.ci/peers` installs."""

import pandas as pd
import pytest

from dirichlet_book import Dirichlet, count, fit_counts

pl, pa, xr = map(pytest.importorskip, ["polars", "pyarrow", "xarray"])
pytestmark = pytest.mark.filterwarnings("error")

PRIOR = Dirichlet([1, 1, 1], ["win", "draw", "loss"])
COLUMNS = {"loss": [10, 1], "draw": [20, 2], "win": [70, 3]}
FRAME = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "kind", [pl.from_pandas, pa.table, xr.DataArray, xr.Dataset.from_dataframe]
)
def test_table_is_matched_by_label(kind):
    assert PRIOR.update(kind(FRAME)).alpha.tolist() == [[71, 21, 11], [4, 3, 2]]


def test_row_is_matched_by_label():
    assert PRIOR.update(xr.DataArray(FRAME.iloc[0])).alpha.tolist() == [71, 21, 11]


@pytest.mark.parametrize(
    "data",
    [
        pl.LazyFrame(COLUMNS),
        pl.DataFrame(COLUMNS).to_struct(),
        pa.record_batch(COLUMNS),
        xr.DataArray(FRAME).expand_dims("season"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_unreadable_labels_raise(data):
    with pytest.raises(TypeError, match="labels this package can't read"):
        PRIOR.update(data)


@pytest.mark.parametrize("column", [pl.Series, pa.array, xr.DataArray])
def test_unlabeled_column_is_matched_by_position(column):
    assert PRIOR.update(column([3, 2, 1])).alpha.tolist() == [4, 3, 2]
    assert count(column(["win", "loss", "win"]), PRIOR.labels).tolist() == [2, 0, 1]


def test_count_groups_by_a_polars_table():
    games = pl.DataFrame({"team": ["a", "a", "b"], "year": [1, 2, 2]})
    table = count(["win", "loss", "win"], by=games)
    assert table["win"].to_dict() == {("a", 1): 1, ("a", 2): 0, ("b", 2): 1}


def test_polars_row_index_raises_in_a_fit():
    with pytest.raises(ValueError, match=r"'index'.* identify the rows"):
        fit_counts(pl.DataFrame(COLUMNS).with_row_index())
