"""Small synthetic files, each with one feature of real exports."""

from pathlib import Path

import pytest

from dirichlet_book import read_counts

pytestmark = pytest.mark.filterwarnings("error")

SAMPLES = Path(__file__).parent / "samples"
WIDE = {"categories": ["win", "loss"], "by": "team"}
ROWS = WIDE | {"column": "result"}
BASE = {"Hull": [3, 4], "Leeds": [12, 2]}


def read_rows(name, **options):
    return read_counts(SAMPLES / name, **options).T.to_dict("list")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("semicolons.csv", BASE),
        ("tabs.tsv", BASE),
        ("title_above.csv", BASE),
        ("separator_line.csv", BASE),
        ("trailing_separator.csv", BASE),
        ("footnote.csv", BASE),
        ("total_in_a_note.csv", BASE),
        ("formatted_empty_cell.xlsx", BASE),
        ("thousands.csv", {"Hull": [3, 4], "Leeds": [1_200_300, 2450]}),
        ("margin_row.csv", {"Hull": [2, 3], "Leeds": [3, 1]}),
        (
            "total_knee.csv",
            {"Partial knee replacement": [30, 4], "Total knee replacement": [12, 2]},
        ),
    ],
)
def test_wide_file_gives_the_expected_counts(name, expected):
    assert read_rows(name, **WIDE) == expected


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("qualtrics.csv", {"column": "Q1"}, {"Bike": 1, "Bus": 2, "Walk": 1}),
        ("surveymonkey.csv", {"column": "How do you travel?"}, {"Bike": 1, "Bus": 2}),
        ("empty_fill.xlsx", {"column": "travel"}, {"Bike": 1, "Bus": 2}),
        (
            "curly_apostrophe.csv",
            ROWS | {"categories": ["yes", "Don't know"]},
            {"yes": 1, "Don't know": 2},
        ),
    ],
)
def test_observations_give_the_expected_totals(name, options, expected):
    assert read_counts(SAMPLES / name, **options).sum().to_dict() == expected


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("stale_margin_row.csv", WIDE, r"line 5: the row \['Sum'"),
        ("cp949.csv", WIDE, "encoding=.*cp1252.*cp949.*utf-16"),
        ("long_without_times.csv", ROWS, "times='games'"),
    ],
)
def test_ambiguous_file_error_names_the_fix(name, options, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read_rows(name, **options)


def test_advised_option_gives_the_expected_counts():
    assert read_rows("long_without_times.csv", **ROWS, times="games") == BASE
    assert read_rows("cp949.csv", **WIDE, encoding="cp949")["서울"] == [3, 4]


def test_unused_integer_column_is_ignored_in_observations():
    table = read_counts(SAMPLES / "rows_with_goals.csv", **ROWS)
    assert table.sum(axis=1).to_dict() == {"Hull": 28, "Leeds": 28}


def test_merged_header_is_not_data():
    table = read_counts(SAMPLES / "merged_header.xlsx", column="result", by="team")
    assert table.to_dict() == {
        "loss": {"Hull": 1, "Leeds": 0},
        "win": {"Hull": 0, "Leeds": 1},
    }


def test_na_values_may_be_given_by_column():
    options = {"column": "travel", "na_values": {"travel": ["-99"]}}
    with pytest.warns(UserWarning, match="Left out 1 of 3"):
        table = read_counts(SAMPLES / "missing_code.csv", **options)
    assert table.sum().to_dict() == {"Bus": 1, "Walk": 1}
