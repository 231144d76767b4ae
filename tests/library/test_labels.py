"""Labels decide, not positions; and tables as people really save them."""

import io
import itertools
import math
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    count,
    fit_counts,
    fit_mixture,
    kl_divergence,
    log_bayes_factor,
    log_evidence,
)

pytestmark = pytest.mark.filterwarnings("error")

WEATHER = ["sunny", "cloudy", "rainy", "snowy"]
PRIOR = Dirichlet([1, 2, 3, 4], WEATHER)
JULY = pd.Series(["rainy"] * 3 + ["sunny"] * 2 + ["cloudy"] * 5)
FLAT = Dirichlet([1, 1, 1])
RESULTS = Dirichlet([1, 1, 1], ["win", "draw", "loss"])
TABLE = "team,win,draw,loss\nLeeds,12,1,2\nHull,2,9,4\nYork,1,3,11\n"


def read_table(text, **options):
    return pd.read_csv(io.StringIO(text), **{"index_col": 0} | options)


def test_value_counts_gives_the_same_answers_as_count():
    tally, counts = JULY.value_counts(), count(JULY, WEATHER)
    assert counts.tolist() == [2, 5, 3, 0]
    assert PRIOR.update(tally).alpha.tolist() == [3, 7, 6, 4]
    assert log_evidence(tally, PRIOR) == log_evidence(counts.to_numpy(), PRIOR)
    model = DirichletMultinomial(PRIOR, 10)
    assert model.logpmf(tally) == model.logpmf([2, 5, 3, 0])
    flat, shares = Dirichlet([2, 3, 4, 1], WEATHER), JULY.value_counts(normalize=True)
    assert flat.logpdf(shares) == flat.logpdf([0.2, 0.5, 0.3, 0]) > -np.inf
    assert flat.logpdf_from_log(np.log(shares)) == pytest.approx(flat.logpdf(shares))


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame({"rainy": [1, 0], "sunny": [2, 5]}),
        {"rainy": [1, 0], "sunny": [2, 5]},
        [{"rainy": 1, "sunny": 2}, {"sunny": 5, "rainy": 0}],
        [pd.Series({"rainy": 1, "sunny": 2}), pd.Series({"sunny": 5, "rainy": 0})],
    ],
)
def test_labeled_rows_give_a_batch(rows):
    assert PRIOR.update(rows).alpha.tolist() == [[3, 2, 4, 4], [6, 2, 3, 4]]


@pytest.mark.parametrize("tally", [Counter, lambda days: days.value_counts()])
def test_each_labeled_row_may_leave_out_categories(tally):
    batch = PRIOR.update([tally(JULY), tally(pd.Series(["snowy"]))])
    assert batch.alpha.tolist() == [[3, 7, 6, 4], [1, 2, 3, 5]]


def test_value_counts_of_a_frame_is_matched_by_label():
    assert PRIOR.update(JULY.to_frame().value_counts()).alpha.tolist() == [3, 7, 6, 4]


def test_labels_inside_a_list_are_never_read_as_positions():
    backward = read_table(TABLE).iloc[:, ::-1]
    row = backward.iloc[0]
    for nested in [backward, backward], [[1, 2, 3], row], [row, [1, 2, 3]], [[row]]:
        with pytest.raises(ValueError, match="inside a list"):
            RESULTS.update(nested)


def test_a_mask_inside_a_list_or_mapping_is_not_dropped():
    masked = np.ma.array([1, 2, 3], mask=[0, 1, 0])
    for nested in [masked, masked], {"win": masked}:
        with pytest.raises(ValueError, match="masked"):
            RESULTS.update(nested)


def test_count_groups_by_a_multi_index():
    days = pd.Series(["a", "b", "a"], [["Ulm", "Ulm", "Rom"], [1, 1, 2]])
    assert count(days, by=days.index).to_numpy().tolist() == [[1, 0], [1, 1]]


def test_rows_are_matched_to_groups_by_name():
    table = read_table(TABLE)
    batch, backward = RESULTS.update(table), table.iloc[::-1]
    assert_array_equal(batch.update(backward).alpha, 1 + 2 * table)
    n = pd.Series({"York": 1, "Leeds": 2, "Hull": 3})
    assert DirichletMultinomial(batch, n).n.tolist() == [2, 3, 1]
    assert not kl_divergence(batch, RESULTS.update(backward)).any()
    with pytest.raises(ValueError, match="groups are"):
        batch.update(table.iloc[:2])
    with pytest.raises(ValueError, match="unknown label 'Hove'"):
        batch.update(table.rename({"Hull": "Hove"}))


def test_unlabeled_prior_adopts_labels_only_if_symmetric():
    assert FLAT.update(JULY.value_counts()).labels == ("cloudy", "rainy", "sunny")
    with pytest.raises(ValueError, match=r"unequal α.*labels="):
        Dirichlet([1, 2, 3]).update(JULY.value_counts())
    with pytest.raises(ValueError, match=r"3 labels.*4 categories"):
        Dirichlet([1] * 4).update(JULY.value_counts())
    assert Dirichlet([1, 2]).update(pd.Series([5, 0])).alpha.tolist() == [6, 2]


def test_asymmetric_null_requires_labels():
    counts, null = {"b": 7, "a": 1, "c": 0}, {"a": 0.2, "b": 0.5, "c": 0.3}
    expected = pytest.approx(log_bayes_factor([1, 7, 0], FLAT, [0.2, 0.5, 0.3]))
    assert log_bayes_factor(counts, FLAT, null) == expected
    assert log_bayes_factor({"b": 7, "a": 1}, FLAT, null) == expected
    labeled = Dirichlet([1, 1, 1], ["a", "b", "c"])
    assert log_bayes_factor(counts, labeled, [0.2, 0.5, 0.3]) == expected
    assert np.isfinite(log_bayes_factor(counts, FLAT, [1 / 3] * 3))
    for data, point in (counts, [0.2, 0.5, 0.3]), ([1, 7, 0], null):
        with pytest.raises(ValueError, match="no labels say"):
            log_bayes_factor(data, FLAT, point)


def test_a_null_may_leave_out_an_impossible_category():
    counts = {"b": 7, "a": 1, "c": 0}
    expected = log_bayes_factor([7, 1, 0], FLAT, [0.6, 0.4, 0])
    assert log_bayes_factor(counts, FLAT, {"a": 0.4, "b": 0.6}) == expected


def test_integer_labels_are_names_not_positions():
    die = Dirichlet([1] * 6, range(1, 7)).update(pd.Series([6, 6.0, 1]).value_counts())
    assert die.alpha.tolist() == [2, 1, 1, 1, 1, 3]
    assert die.marginal(1).args == (2, 7)
    assert die.update(read_table("id,6,1\na,10,20")).alpha.tolist() == [
        [22, 1, 1, 1, 1, 13]
    ]
    with pytest.raises(ValueError, match="unknown label 0"):
        die.update(pd.Series([1, 2, 3, 4, 5, 6]))


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, iter, np.array, pd.Series, pd.Index, pd.Categorical],
)
def test_count_merges_spellings(wrap):
    decomposed = unicodedata.normalize("NFD", "맑음")
    values = ["Rain", "rain ", "rain", "\u00a0RAIN\t", "rain", decomposed, "맑음"]
    assert count(wrap(values), ["맑음", "rain", "snow"]).tolist() == [2, 5, 0]
    assert count(wrap(values[1:3] + values[4:])).to_dict() == {"rain": 3, "맑음": 2}


def test_count_merges_numbers_with_their_text():
    assert count([3, 3.0, "3", " 3.0", 10, 3]).to_dict() == {3: 5, 10: 1}
    assert count(["007", "7", "1.10", "1.1"]).tolist() == [1, 1, 1, 1]
    assert count(np.ones(300, np.int8), [1, 2]).tolist() == [300, 0]
    assert count([True, False, True], ["TRUE", "FALSE"]).tolist() == [2, 1]


def test_count_keeps_the_order_and_zeros_of_a_categorical():
    days = pd.Categorical(["rainy"], WEATHER)
    assert count(days).to_dict() == {"sunny": 0, "cloudy": 0, "rainy": 1, "snowy": 0}
    assert count(days, ["rainy", "foggy"]).tolist() == [1, 0]


def test_declared_labels_may_differ_only_in_case():
    genotypes = ["AA", "Aa", "aa"]
    counts = count(["aa", "Aa", "Aa "], genotypes)
    assert Dirichlet([1, 1, 1], genotypes).update(counts).alpha.tolist() == [1, 3, 2]
    with pytest.raises(ValueError, match="'aA', which could be any of"):
        count(["aA"], genotypes)
    assert FLAT.update(counts).labels == tuple(genotypes)
    assert FLAT.update(counts.to_dict()).labels == tuple(genotypes)


GENOTYPES = ["AA"] * 40 + ["Aa"] * 40 + ["aa"] * 40
SICK = ["no"] * 80 + ["yes"] * 40


@pytest.mark.parametrize(
    ("declared", "options"),
    [
        (pd.Categorical(GENOTYPES), {}),
        (GENOTYPES, {"groups": ["AA", "Aa", "aa"]}),
    ],
)
def test_declared_groups_may_differ_only_in_case(declared, options):
    table, prior = count(SICK, by=declared, **options), Dirichlet([1, 1])
    assert table["yes"].to_dict() == {"AA": 0, "Aa": 0, "aa": 40}
    assert prior.update(table)["aa"] == Dirichlet({"no": 1, "yes": 41})
    apart = log_evidence(table, prior).sum() - log_evidence(table.sum(), prior)
    by_hand = -3 * math.log(41) + math.log(121 * math.comb(120, 40))
    assert apart == pytest.approx(by_hand)


def test_undeclared_case_collision_raises_until_resolved():
    for call in lambda: count(GENOTYPES), lambda: count(SICK, by=GENOTYPES):
        with pytest.raises(ValueError, match=r"\['AA', 'Aa', 'aa'\].*case_sensitive="):
            call()
    assert count(GENOTYPES, case_sensitive=True).tolist() == [40, 40, 40]
    assert count(GENOTYPES, case_sensitive=False).to_dict() == {"Aa": 120}
    assert count(GENOTYPES, ["AA"]).to_dict() == {"AA": 120}
    assert count(SICK, by=GENOTYPES, groups=["AA"]).loc["AA"].tolist() == [80, 40]
    assert count(pd.Categorical(GENOTYPES)).tolist() == [40, 40, 40]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([True, 1, "True", "no"], [(1, 1), ("no", 1), ("True", 2)]),
        ([False, 0.0, "0", 2], [(0, 2), (2, 1), ("False", 1)]),
        (["3.0", "3", 10, "x"], [(10, 1), ("3", 2), ("x", 1)]),
        (["10", "9", "9.5", " 9"], [("9", 2), ("9.5", 1), ("10", 1)]),
    ],
)
def test_count_does_not_depend_on_the_order_of_the_rows(values, expected):
    for rows in itertools.permutations(values):
        assert repr(list(count(rows).items())) == repr(expected)
        assert count(rows, by=["a"] * 4).loc["a"].to_dict() == dict(expected)


def test_count_by_several_columns_gives_a_multi_index():
    rows = read_table("id,sex,age,vote\n1,f,9,a\n2,m,10,b\n3,f,10,b\n4,f,9,b\n")
    expected = {("f", 9): [1, 1], ("f", 10): [0, 1], ("m", 10): [0, 1]}
    for by in rows[["sex", "age"]], [rows["sex"], rows["age"]]:
        table = count(rows["vote"], by=by)
        assert list(table.T.to_dict("list").items()) == list(expected.items())
        assert table.index.names == ["sex", "age"]
    assert count(rows["vote"], by=by, groups={"sex": ["M", "F"]}).index[0] == ("M", 10)
    with pytest.raises(ValueError, match="map the names"):
        count(rows["vote"], by=by, groups=["m", "f"])


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_blanks_warn_with_their_number(dtype):
    values = pd.Series([None, "", "  ", np.nan, pd.NA, *"aabbb"], dtype=dtype)
    with pytest.warns(UserWarning, match="Left out 5 of 10") as caught:
        assert count(values).to_dict() == {"a": 2, "b": 3}
    assert caught[0].filename == __file__
    assert count(values, blank_label="c").to_dict() == {"a": 2, "b": 3, "c": 5}


def test_an_unknown_label_names_the_closest():
    with pytest.raises(ValueError, match=r"'suny'. The closest known one is 'sunny'"):
        count(["rainy", "suny"], WEATHER)


def test_category_that_pandas_read_as_missing_raises():
    text, levels = "id,pain\n1,None\n2,Mild\n3,None\n", ["None", "Mild"]
    with pytest.raises(ValueError, match="keep_default_na=False"):
        count(read_table(text)["pain"], levels)
    with pytest.raises(ValueError, match="keep_default_na=False"):
        count(read_table(text)["pain"])
    with pytest.raises(ValueError, match="keep_default_na=False"):
        Dirichlet([1, 1], levels).update(read_table("pain,n\nNone,2\nMild,1")["n"])
    assert count(read_table(text, keep_default_na=False)["pain"], levels).tolist() == [
        2,
        1,
    ]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_count_by_group_omits_blank_rows(dtype):
    table = pd.DataFrame(
        {
            "city": ["Seoul", "Busan", " Seoul", None, "Seoul", "Busan", ""],
            "sky": ["sunny", "Rainy", "sunny", "sunny", "snowy", None, None],
        },
        dtype=dtype,
    )
    with pytest.warns(UserWarning, match="Left out 3 of 7") as caught:
        counts = count(table["sky"], WEATHER, by=table["city"])
    assert len(caught) == 1
    assert counts.T.to_dict("list") == {"Busan": [0, 0, 1, 0], "Seoul": [2, 0, 0, 1]}
    assert (counts.index.name, list(counts)) == ("city", WEATHER)
    with pytest.raises(ValueError, match="different indexes"):
        count(table["sky"], by=table["city"][::-1])


def test_count_sums_times():
    text = "id,paper,word,n\n7,1,the,10\n8,2,upon,3\n9,1,the ,5\n10,,,\n"
    table = read_table(text, dtype={"n": str})
    counts = count(table["word"], by=table["paper"], times=table["n"])
    assert counts.to_dict("index") == {
        1: {"the": 15, "upon": 0},
        2: {"the": 0, "upon": 3},
    }
    for bad in "", "-3", "2.5", "many":
        table = read_table(text.replace(",3\n", f",{bad}\n"))
        with pytest.raises(ValueError, match=r"times\[8\] is"):
            count(table["word"], times=table["n"])


def test_table_above_the_cell_limit_raises():
    with pytest.raises(ValueError, match="limit of 200,000,000 cells"):
        count(range(15_000), by=range(15_000))


def test_summed_chunks_are_aligned():
    first, second = count(["Sunny", "rainy"]), count(["sunny", "snowy"])
    assert PRIOR.update(first.add(second, fill_value=0)).alpha.tolist() == [3, 2, 4, 5]
    with pytest.raises(ValueError, match="fill_value=0"):
        PRIOR.update(first + second)
    a, b, c = (count(["rainy"], WEATHER, by=[city]) for city in ["Ulm", "Rom", "ULM"])
    assert PRIOR.update(a.add(b, fill_value=0)).alpha.tolist() == [[1, 2, 4, 4]] * 2
    assert PRIOR.update(a.add(c, fill_value=0)).groups.tolist() == ["ULM", "Ulm"]


@pytest.mark.parametrize(
    "table",
    [
        read_table(TABLE.replace("win,draw,loss", "Win , DRAW,loss ")),
        read_table(TABLE)[["loss", "win", "draw"]],
        read_table(TABLE.replace(",", ", "), dtype=str),
        read_table(TABLE).convert_dtypes(),
        read_table(TABLE).astype(float),
    ],
)
def test_table_variant_gives_the_clean_result(table):
    assert RESULTS.update(table).alpha.tolist() == [[13, 2, 3], [3, 10, 5], [2, 4, 12]]


@pytest.mark.parametrize("use", [RESULTS.update, FLAT.update, fit_counts])
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (read_table(TABLE + "Total,15,13,17"), "row 'Total', which is the total"),
        (read_table(TABLE + " TOTAL:,15,13,16"), "which is the total"),
        (pd.concat([read_table(TABLE + "합계,15,13,17")] * 2), "which is the total"),
        (read_table(TABLE + "Total,15,13,17").reset_index(drop=True), "the row 3"),
        (read_table(TABLE + "Total,15,13,17").to_dict("records"), "the row 3"),
        (read_table(TABLE + "Summe,15,13,17"), "row 'Summe', which is the total"),
        (read_table(TABLE.replace(",9,", ",2.000,"), dtype=str), "'2.000'.*thousands="),
        (read_table(TABLE).assign(All=15), "'All'.* total"),
        (read_table(TABLE.replace(",9,", ",,")), r"\['Hull', 'draw'\] is nan.*fillna"),
        (read_table(TABLE.replace(",9,", ", ,")), r"\['Hull', 'draw'\] is nan.*fillna"),
        (read_table(TABLE.replace(",9,", ",,")).convert_dtypes(), "fillna"),
        (read_table(TABLE.replace(",9,", ',"1,009",')), r"'1,009'.*thousands="),
        (read_table(TABLE.replace(",9,", ",-,")), r"'draw'\] is '-'.*a number"),
        (read_table(TABLE.replace(",", ";")), "no columns.*sep="),
        (read_table(TABLE, index_col=None), r"'team'\] is 'Leeds'.*index_col="),
    ],
)
def test_ambiguous_tables_name_the_cause(use, table, cause):
    with pytest.raises(ValueError, match=cause):
        use(table)


def test_total_column_raises_under_any_label():
    for use in fit_counts, Dirichlet([1] * 4).update:
        with pytest.raises(ValueError, match="category 'n', which is the total"):
            use(read_table(TABLE).assign(n=15))


def test_total_among_categories_raises():
    with pytest.raises(ValueError, match="'Total', which is the total"):
        FLAT.update({"yes": 4, "no": 2, "Total": 6})
    with pytest.raises(ValueError, match=r"'Total'.*drop it"):
        count(["sunny", "Total"], WEATHER)


@pytest.mark.parametrize("name", ["Total", "Summe"])
def test_totals_among_times_raise(name):
    wide = read_table(TABLE + f"{name},15,13,17")
    long = wide.reset_index().melt("team")
    for by in long["team"], None, ["one season"] * len(long):
        with pytest.raises(ValueError, match=r"times has .* the total"):
            count(long["variable"], by=by, times=long["value"])
    table = count(
        long["variable"], by=long["team"], times=long["value"], groups=wide.index
    )
    assert table.loc[name, "win"] == 15


@pytest.mark.parametrize("fit", [fit_counts, lambda rows: fit_mixture(rows, 2)])
@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("index", range(10)),
        ("plot", [3, 1, 2, 6, 5, 4, 9, 8, 7, 10]),
        ("year", [2001] * 5 + [2002] * 5),
        ("customer_id", [731, 88, 402, 19, 977, 5, 260, 613, 54, 348]),
    ],
)
def test_identifier_column_raises_until_declared(fit, name, column):
    table = pd.DataFrame({"a": [9, 1, 4, 0, 7] * 2, "b": [1, 8, 4, 9, 2] * 2})
    table[name] = column
    for order in [name, "a", "b"], ["a", "b", name]:
        with pytest.raises(ValueError, match=f"'{name}'.* identify the rows"):
            fit(table[order])
    table.columns = pd.CategoricalIndex(table.columns)
    assert name in fit_counts(table).labels


def test_counts_that_rise_over_named_rows_are_fitted():
    table = pd.DataFrame({"a": range(0, 30, 3), "b": [1, 8, 4, 9, 2] * 2})
    assert fit_counts(table.rename_axis("week")).labels == ("a", "b")


def test_subtotal_row_raises():
    text = TABLE + "North Total,15,13,17\nBath,1,1,1\n"
    with pytest.raises(ValueError, match="'North Total', which is the total"):
        RESULTS.update(read_table(text))


def test_declared_label_is_never_a_margin():
    amounts = {"Some": 20, "None": 10, "All": 30}
    assert Dirichlet([1] * 3, list(amounts)[::-1]).update(amounts).alpha[0] == 31
    table = read_table(TABLE + "London,15,13,17")
    with pytest.raises(ValueError, match="CategoricalIndex"):
        RESULTS.update(table)
    table.index = pd.CategoricalIndex(table.index)
    assert len(RESULTS.update(table)) == 4


def test_the_levels_of_groups_are_matched_by_name():
    games = read_table("id,home,away,result\n1,a,b,win\n2,b,a,loss\n")
    one, other = (
        count(games["result"], by=games[by])
        for by in (["home", "away"], ["away", "home"])
    )
    assert RESULTS.update(one).update(other)["a", "b"].alpha.tolist() == [3, 1, 1]


def test_margin_label_is_kept_unless_it_is_the_sum():
    assert FLAT.update({"all": 5, "some": 4, "total": 2}).concentration == 14
    answers = Dirichlet([1, 1, 1], ["all", "some", "none"])
    assert answers.update({"all": 10, "some": 6, "none": 4}).concentration == 23
