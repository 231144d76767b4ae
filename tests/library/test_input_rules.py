"""The input rules, on tables in memory, and their independence of order."""

import gzip
import io
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    compare,
    count,
    fit_counts,
    plots,
    read_counts,
)
from dirichlet_book._io import records

pytestmark = pytest.mark.filterwarnings("error")

RATINGS = pd.DataFrame(
    [[20, 0, 0, 0, 1], [1, 0, 0, 0, 20]], ["good", "bad"], [5, 4, 3, 2, 1]
)
RESULTS = ["win", "draw", "loss"]
GAMES = "team,result\nLeeds,win\nHull,loss\nLeeds,draw\nHull,loss\n"


def read_text(text, *arguments, **options):
    return read_counts(io.StringIO(text, newline=""), *arguments, **options)


def test_list_is_ambiguous_after_labels_were_sorted():
    posterior = pickle.loads(pickle.dumps(Dirichlet([1] * 5).update(RATINGS)))
    with pytest.raises(ValueError, match=r"score has no labels.*by name"):
        compare(posterior, [5, 4, 3, 2, 1])
    for dist in posterior["good"], next(iter(posterior)):
        with pytest.raises(ValueError, match="counts has no labels"):
            dist.update([1, 0, 0, 0, 0])
    ranking = compare(posterior, {star: star for star in RATINGS}, draws=1000, rng=0)
    assert ranking["prob_best"].idxmax() == "good"


def test_sorted_labels_still_accept_unambiguous_input():
    posterior = Dirichlet([1] * 3).update({3: 4, 2: 1, 1: 0})
    assert posterior.update([1, 1, 1]).alpha.tolist() == [2, 3, 6]
    assert Dirichlet([1, 2, 3], posterior.labels).update([1, 0, 0]).alpha[0] == 2
    assert DirichletMultinomial(posterior, 8).mean()[3] == 5
    for plot in plots.density, plots.regions, plots.marginals, plots.intervals:
        plots.points(posterior.mean(), plots.triangle(posterior.labels))
        assert plot(posterior).has_data()


def test_declared_labels_are_not_inspected():
    prior = Dirichlet([1, 1, 1], ["none", "partial", "total"])
    counts = {"none": 5, "partial": 7, "total": 12}
    assert prior.update(counts).alpha.tolist() == [6, 8, 13]
    assert Dirichlet({"AA": 1, "Aa": 1, "aa": 1}).labels == ("AA", "Aa", "aa")


def test_counted_observations_are_never_margins_or_identifiers():
    assert count(["we", "ate", "in", "total", "silence"])["total"] == 1
    outcomes = count(["none", "partial", "total", "total"])
    assert Dirichlet([1, 1, 1]).update(outcomes).mean()["total"] == 3 / 7
    words = ["year"] * 9 + ["day"] * 9 + ["year", "day"]
    assert "year" in fit_counts(count(words, by=[*"aaaaaaaabcbbbbbbbbcc"])).labels


def test_crosstab_margins_raise():
    games = pd.read_csv(io.StringIO(GAMES))
    with pytest.raises(ValueError, match="'All', which is the total"):
        fit_counts(pd.crosstab(games["team"], games["result"], margins=True))


def test_mendels_ratio_is_not_a_total():
    text = "color,n\nred,25\npink,50\nwhite,25\n"
    table = read_text(text, column="color", times="n")
    assert Dirichlet([1, 1, 1]).update(table.sum()).alpha.tolist() == [51, 26, 26]


def test_row_equal_to_a_numeric_header_is_counted():
    table = read_text("1,2,3\n1,2,3\n4,5,6\n", [1, 2, 3])
    assert table.to_numpy().tolist() == [[1, 2, 3], [4, 5, 6]]


def test_rows_sorted_by_their_first_column_are_fitted():
    table = pd.DataFrame({"a": [0, 2, 3, 7, 8, 12, 15, 19], "b": [9, 1, 14, 3] * 2})
    assert fit_counts(table).labels == ("a", "b")


def test_majority_of_blanks_raises_until_resolved():
    plans = [None] * 5528 + ["basic"] * 400 + ["pro"] * 72
    arms = ["A", "B"] * 3000
    with pytest.raises(ValueError, match=r"5,528 of 6,000.*blank_label=.*drop_blank="):
        count(plans, by=arms)
    assert count(plans, by=arms, blank_label="none")["none"].tolist() == [2764, 2764]
    assert count(plans, by=arms, drop_blank=True).to_numpy().sum() == 472


def test_empty_line_is_a_blank_only_in_a_file_of_one_column():
    table = read_text("plan\npro\n\n\npro\n\n", column="plan", blank_label="none")
    assert table.sum().to_dict() == {"none": 2, "pro": 2}
    text = "id,plan\n1,pro\n\n2,\n,\n3,\n4,\n"
    table = read_text(text, column="plan", blank_label="none")
    assert table.sum().to_dict() == {"none": 3, "pro": 1}


def test_answers_below_an_empty_row_are_not_notes():
    text = "answer,comment\nyes,fine\n,\nno,\nyes,\n"
    assert read_text(text, column="answer").sum().to_dict() == {"no": 1, "yes": 2}


def test_case_collision_error_names_only_the_colliding_keys():
    titles = [f"Film {number}" for number in range(8829)] + ["Ben-Hur", "Ben-hur"]
    ratings = [1, 2] * 4415 + [1]
    with pytest.raises(
        ValueError, match=r"^The groups \['Ben-Hur', 'Ben-hur'\] differ"
    ):
        count(ratings, by=titles)
    films = pd.DataFrame({"title": titles, "year": range(8831)})
    assert len(count(ratings, by=films)) == 8831


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"nrows": 2}, [1, 0, 1]),
        ({"skipfooter": 1}, [1, 1, 1]),
        ({"skiprows": [1, 2]}, [0, 1, 1]),
        ({"skiprows": lambda row: row == 3}, [1, 0, 2]),
        ({"skiprows": 2, "names": ["who", "result"]}, [0, 1, 2]),
        ({"usecols": lambda name: name != "team"}, [1, 1, 2]),
        ({"usecols": [1]}, [1, 1, 2]),
        ({"converters": {1: lambda text: text.replace("draw", "win")}}, [2, 0, 2]),
        ({"sep": r"\s*,\s*"}, [1, 1, 2]),
    ],
)
@pytest.mark.parametrize("is_workbook", [False, True])
def test_option_behaves_as_in_pandas(options, expected, is_workbook):
    file = io.BytesIO()
    games = pd.read_csv(io.StringIO(GAMES))
    (games.to_excel if is_workbook else games.to_csv)(file, index=False)
    file.seek(0)
    assert (
        read_counts(file, RESULTS, column="result", **options).sum().tolist()
        == expected
    )


def test_comments_bad_lines_and_compression_behave_as_in_pandas(tmp_path):
    file = tmp_path / "games.csv.gz"
    file.write_bytes(gzip.compress(f"{GAMES}# a, b, c\nYork,win,extra\n".encode()))
    table = read_counts(
        file, RESULTS, column="result", comment="#", on_bad_lines="skip"
    )
    assert table.sum().tolist() == [1, 1, 2]


def test_misspelled_sheet_name_error_lists_the_sheets(tmp_path):
    RATINGS.to_excel(tmp_path / "a.xlsx", sheet_name="Ratings")
    with pytest.raises(ValueError, match=r"no sheet 'Rating', among \['Ratings'\]"):
        read_counts(tmp_path / "a.xlsx", range(1, 6), sheet_name="Rating")


def test_merged_count_raises(tmp_path):
    pairs = pd.MultiIndex.from_arrays(
        [[7, 7], ["Leeds", "Hull"]], names=["win", "team"]
    )
    pd.DataFrame({"loss": [1, 2]}, pairs).to_excel(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match=r"line 3, column 'win'.*merged"):
        read_counts(tmp_path / "a.xlsx", ["win", "loss"], by="team")


@pytest.mark.parametrize("block_size", [1, 50, 2**17])
def test_error_line_number_counts_every_line(block_size, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", block_size)
    rows = 'a,1,2,"two\nlines"\n\n' + "b,3,4,x\n" * 300
    text = "Title\nteam,win,loss,note\n" + rows * 2 + "c,?,1,x\n"
    with pytest.raises(ValueError, match=f"line {text.count('\n')}, column 'win'"):
        read_text(text, ["win", "loss"], by="team")


def test_memory_does_not_grow_with_unused_columns(tmp_path):
    file = tmp_path / "wide.csv"
    rows = (f"{row:0200},{RESULTS[row % 7 % 3]}\n" for row in range(100_000))
    file.write_text("comment,result\n" + "".join(rows))
    tracemalloc.start()
    read_counts(file, RESULTS, column="result", usecols=["result"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < file.stat().st_size / 3


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("layout", ["rows", "long", "wide"])
def test_order_separator_and_format_do_not_change_the_result(seed, layout, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", 200)
    rng = np.random.default_rng(seed)
    teams = ["Leeds", "O'Neill; B", 'The "Reds", A', "서울", "a|b", "007"]
    counts = rng.integers(1, 60, (len(teams), 3))
    expected = pd.DataFrame(counts, pd.Index(teams, name="team"), RESULTS)
    long = expected.reset_index().melt("team", var_name="result", value_name="games")
    frame, options = {
        "wide": (expected.reset_index(), {}),
        "long": (long, {"column": "result", "times": "games"}),
        "rows": (long.loc[long.index.repeat(long["games"])], {"column": "result"}),
    }[layout]
    frame = frame.assign(note=rng.choice(["", "wet, cold", "two\nlines"], len(frame)))
    for separator in ",", ";", "\t", "|", None:
        shuffled = frame.sample(frac=1, random_state=rng).sample(
            frac=1, axis=1, random_state=rng
        )
        file = io.BytesIO()
        if separator:
            shuffled.to_csv(
                file, sep=separator, index=False, quoting=int(rng.integers(3))
            )
        else:
            shuffled.to_excel(file, index=False)
        file.seek(0)
        table = read_counts(file, RESULTS, by="team", **options)
        assert table.to_dict() == expected.to_dict()
        assert table.index.tolist() == sorted(teams, key=str.lower)


@pytest.mark.parametrize("seed", range(20))
def test_permuting_a_table_does_not_change_the_result_or_the_error(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(40, size=(6, 3)), [*"abcdef"], RESULTS)
    with_margin = pd.concat([table, table.sum().to_frame("All").T])
    for _ in range(5):
        rows, columns = rng.permutation(7), rng.permutation(3)
        shuffled = with_margin.iloc[rows, columns]
        with pytest.raises(ValueError, match="'All'"):
            Dirichlet([1, 1, 1]).update(shuffled)
        posterior = Dirichlet([1, 1, 1]).update(shuffled.drop("All"))
        assert posterior == Dirichlet(table + 1)


def test_frequency_error_names_the_likeliest_column():
    text = "rownames,eye,Freq,cases\n1,blue,20,7\n2,brown,68,9\n"
    with pytest.raises(ValueError, match="times='Freq'"):
        read_text(text, column="eye")
    with pytest.raises(ValueError, match="times='cases'"):
        read_text(text.replace("Freq", "age"), column="eye")


def test_blank_header_cell_is_named_as_in_pandas():
    table = read_text(",win,loss\nLeeds,3,1\n", ["win", "loss"], by="Unnamed: 0")
    assert table.index.tolist() == ["Leeds"]


WIDE = {"categories": ["win", "loss"], "by": "team"}


@pytest.mark.parametrize(
    ("text", "options", "total"),
    [
        ("team,win,loss\nA,1,2\nB,3,5\n\nx,y,z,w\n", WIDE | {"skipfooter": 2}, 11),
        ("team,win,loss\nA,1,0\nB,0,1\nC,1,1\n", WIDE, 4),
        ("team,win,loss\nTotal (n=9),4,5\nA,1,2\nB,3,3\n", WIDE, 9),
        ("team,win,loss,note\nA,1,2,all good\nA,3,5,wet\n", WIDE, 11),
        (
            "team,win,loss # counts\nA,1,2 # few\n# a,b,c,d\n",
            WIDE | {"comment": "#"},
            3,
        ),
        ('team win loss\n"West Ham"  1\t2\n', WIDE | {"sep": r"\s+"}, 3),
        (
            "year,win,loss\nTotal,4,7\n2001,1,2\n2002,3,5\n",
            {"categories": ["win", "loss"], "usecols": ["win", "loss"]},
            11,
        ),
        (
            "x,r\n" + "a,win\n" * 300 + ' "b, c", "win"\n',
            {"column": "r", "categories": ["win"]},
            301,
        ),
        ("r\nYes\n\nNot sure\nNot sure\n", {"column": "r", "drop_blank": True}, 3),
        ("id,r\n1,Yes\n2,Yes\n\n,Not sure\n", {"column": "r"}, 3),
        ("r,x\nA,a\nA,b\n\nNotes\nSource: x\n\n* estimated\n", {"column": "r"}, 2),
        ("V1,Q1\nResponseID,How are you?\nR_1,Good\n", {"column": "Q1"}, 1),
        ('\ufeff"x","r"\n"A","win"\n' * 2, {"column": "r"}, 2),
        ('r,x\nwin,"Good, really\nbut slow, too"\n', {"column": "r"}, 1),
    ],
)
def test_irregular_file_gives_the_expected_total(text, options, total):
    assert read_text(text, **options).to_numpy().sum() == total


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("team,win,loss\nUS,60,90\nA,10,20\nB,30,50\nC,20,20\n", WIDE, "'US'.*total"),
        ("team,win,loss,Total\nA,5,2,10\nB,1,3,9\n", WIDE, "'Total': has counts"),
        ("team,win,loss,draw\nA,5,2,1\nB,1,3,2\n", WIDE, "'draw': has counts"),
        ("team,win,loss,x\n" + "A,5,2,\n" * 300 + "B,1,3,2\n", WIDE, "'x': has counts"),
        ("r,n\nx,30\ny,40\nTotal Result,70\n", {"column": "r", "times": "n"}, "total"),
        (
            'item,r\nx,win\n5" nail, 6" nail,loss\n',
            {"column": "r"},
            "line 3: expected 2",
        ),
        ("r\nyes\nNA\n-\n", {"column": "r", "na_values": ["-"]}, r"has \['NA'\]"),
        ('r,x\nA,"oops\n' + f"B,{'x' * 900}\n" * 300, {"column": "r"}, "unterminated"),
    ],
    ids=range(8),
)
def test_ambiguous_file_raises(text, options, message):
    with pytest.raises(ValueError, match=message):
        read_text(text, **options)


def test_workbook_fraction_is_never_read_as_thousands(tmp_path):
    file = tmp_path / "a.xlsx"
    cells = {"team": [1.125], "win": [7.000000000000001], "loss": [1.125]}
    pd.DataFrame(cells).to_excel(file, index=False)
    with pytest.raises(ValueError, match=r"column 'loss'.*Multiply shares"):
        read_counts(file, **WIDE, thousands=".")
    table = read_counts(file, ["win"], by="team", usecols=["win"], sheet_name=-1)
    assert table["win"].to_dict() == {1.125: 7}
