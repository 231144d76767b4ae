"""Labels in, labels out."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    count,
    fit_counts,
    kl_divergence,
    log_bayes_factor,
    log_beta,
    log_evidence,
    simplex,
)

pytestmark = pytest.mark.filterwarnings("error")

RESULTS = ["win", "draw", "loss"]
PRIOR = Dirichlet([1, 1, 1], RESULTS)
TABLE = pd.DataFrame(
    {"loss": [10, 6], "draw": [20, 3], "win": [70, 1]},
    pd.Index(["Leeds", "Hull"], name="team"),
)
ONE, BATCH = PRIOR.update(TABLE.loc["Leeds"]), PRIOR.update(TABLE)
STARS = pd.Series([5, 5, 5, 5, 4, 4, 4, 3, 3, 2, 1])

FOR_EACH_CATEGORY = {
    "mean": lambda dist: dist.mean(),
    "var": lambda dist: dist.var(),
    "mode": lambda dist: dist.mode(),
    "low": lambda dist: dist.interval()[0],
    "high": lambda dist: dist.interval()[1],
    "a draw": lambda dist: dist.sample(rng=0),
    "a log draw": lambda dist: dist.sample_log(rng=0),
    "expected counts": lambda dist: DirichletMultinomial(dist, 9).mean(),
    "drawn counts": lambda dist: DirichletMultinomial(dist, 9).sample(rng=0),
}
FOR_EACH_GROUP = {
    "concentration": lambda dist: dist.concentration,
    "entropy": lambda dist: dist.entropy(),
    "pdf": lambda dist: dist.pdf([0.5, 0.3, 0.2]),
    "from log": lambda dist: dist.logpdf_from_log(np.log([0.5, 0.3, 0.2])),
    "kl": lambda dist: kl_divergence(dist, Dirichlet([2, 2, 2])),
    "evidence": lambda dist: log_evidence([3, 2, 1], dist),
    "factor": lambda dist: log_bayes_factor([3, 2, 1], dist, [0.5, 0.3, 0.2]),
    "pmf": lambda dist: DirichletMultinomial(dist, 6).pmf([3, 2, 1]),
    "greater": lambda dist: dist.prob_greater(*(dist.labels or range(3))[:2]),
}
DRAWS = [
    lambda dist, size: dist.sample(size, rng=0),
    lambda dist, size: dist.sample_log(size, rng=0),
    lambda dist, size: DirichletMultinomial(dist, 9).sample(size, rng=0),
]


def assert_is_array(result):
    assert type(result) is np.ndarray
    return result


@pytest.mark.parametrize("compute", FOR_EACH_CATEGORY.values(), ids=FOR_EACH_CATEGORY)
def test_category_result_is_labeled(compute):
    expected = pd.Series(assert_is_array(compute(Dirichlet(ONE.alpha))), RESULTS)
    pd.testing.assert_series_equal(compute(ONE), expected)
    expected = pd.DataFrame(
        assert_is_array(compute(Dirichlet(BATCH.alpha))), TABLE.index, RESULTS
    )
    pd.testing.assert_frame_equal(compute(BATCH), expected)


@pytest.mark.parametrize("compute", FOR_EACH_GROUP.values(), ids=FOR_EACH_GROUP)
def test_group_result_is_labeled(compute):
    expected = pd.Series(assert_is_array(compute(Dirichlet(BATCH.alpha))), TABLE.index)
    pd.testing.assert_series_equal(compute(BATCH), expected)
    assert compute(ONE) == pytest.approx(expected["Leeds"])
    assert isinstance(compute(ONE), float)


def test_a_tables_rows_name_the_results():
    shares, n = simplex.normalize(TABLE), TABLE.sum(axis=1)
    model = DirichletMultinomial(PRIOR, n[::-1])
    for result in [
        log_evidence(TABLE, PRIOR),
        log_bayes_factor(TABLE, PRIOR, [0.5, 0.3, 0.2]),
        log_bayes_factor([1, 2, 3], PRIOR, shares),
        ONE.logpdf(shares),
        log_beta(TABLE),
        model.logpmf(TABLE),
        model.n,
    ]:
        assert set(result.index) == {"Leeds", "Hull"}
    assert model.pmf(TABLE)["Hull"] == pytest.approx(1 / 66)
    assert model.mean().loc["Hull"].sum() == pytest.approx(10)


@pytest.mark.parametrize("draw", DRAWS)
def test_draws_are_labeled_up_to_three_axes(draw):
    assert list(draw(ONE, 4)) == RESULTS
    frame, array = draw(BATCH, 4), assert_is_array(draw(Dirichlet(BATCH.alpha), 4))
    assert frame.columns.names == ["team", "category"]
    assert_array_equal(frame["Hull", "loss"], array[:, 1, 2])
    assert assert_is_array(draw(ONE, (4, 2))).shape == (4, 2, 3)
    assert assert_is_array(draw(BATCH, (4, 5))).shape == (4, 5, 2, 3)
    assert assert_is_array(draw(Dirichlet(BATCH.alpha, RESULTS), 4)).shape == (4, 2, 3)


def test_the_draws_of_a_batch_can_be_given_back_in_any_order():
    unlabeled, draws = Dirichlet(BATCH.alpha), BATCH.sample(4, rng=0)
    expected = unlabeled.logpdf(unlabeled.sample(4, rng=0))
    assert_allclose(BATCH.logpdf(draws.iloc[:, [4, 0, 5, 2, 1, 3]]), expected)
    with pytest.raises(ValueError, match="each group and category"):
        BATCH.logpdf(draws.iloc[:, 1:])


def test_covariance_is_labeled():
    for cov in ONE.cov(), DirichletMultinomial(ONE, 1).cov() / 104:
        assert cov.loc["win", "loss"] == pytest.approx(-71 * 11 / 103**2 / 104)
    assert assert_is_array(BATCH.cov()).shape == (2, 3, 3)


def test_a_normalized_null_keeps_its_names():
    null = simplex.normalize({"loss": 10, "draw": 20, "win": 70})
    assert log_bayes_factor([70, 20, 10], PRIOR, null).round(2) == -4.23


def test_results_pair_with_their_table_by_name():
    means = pd.DataFrame(PRIOR.update(TABLE).mean(), TABLE.index, TABLE.columns)
    assert means.loc["Hull"].to_dict() == {
        "loss": 7 / 13,
        "draw": 4 / 13,
        "win": 2 / 13,
    }
    points = pd.Series({"loss": 0, "draw": 1, "win": 3})
    assert (BATCH.mean() @ points)["Hull"] == pytest.approx(10 / 13)


@pytest.mark.parametrize(
    "tally",
    [
        STARS.value_counts(),
        STARS.astype(str).value_counts(),
        STARS.astype(float).value_counts(),
        Counter(STARS),
        pd.cut(STARS, 5).value_counts(),
        STARS.astype("category").cat.rename_categories(list("edcba")).value_counts(),
    ],
)
def test_adopted_numbers_and_categoricals_go_in_their_own_order(tally):
    scores = [1, 2, 3, 4, 5]
    assert Dirichlet([1] * 5).update(tally).mean() @ scores == pytest.approx(3.5)
    assert Dirichlet(tally).mean() @ scores == pytest.approx(STARS.mean())


def test_a_fit_adopts_numbers_in_increasing_order():
    assert fit_counts([{5: 9, 1: 1}, {3: 5, 1: 2}, {1: 9, 5: 1}]).labels == (1, 3, 5)


def test_a_declared_order_survives_a_round_trip():
    down = (5, 4, 3, 2, 1)
    posterior = Dirichlet([1] * 5).update(count(STARS, down))
    assert posterior.labels == Dirichlet(9 * posterior.mean()).labels == down
    assert Dirichlet(dict.fromkeys(down, 1)).labels == down
    assert posterior.mean()[5] == 5 / 16


def test_tuple_labels_give_a_multi_index():
    cells = Dirichlet([1] * 6).update(TABLE.stack())
    assert cells.mean().unstack().loc["Hull", "draw"] == 4 / 116
    assert cells.summary().loc[[("Hull", "draw")], "alpha"].item() == 4


def test_batch_is_indexed_by_group():
    assert len(BATCH) == 2 and "Hull" in BATCH and "York" not in BATCH
    assert BATCH["Leeds"] == ONE and list(BATCH) == [ONE, BATCH["Hull"]]
    assert BATCH[["Hull"]].groups.tolist() == ["Hull"]
    assert BATCH[BATCH.concentration > 50].groups.tolist() == ["Leeds"]
    assert Dirichlet(BATCH.alpha, RESULTS)[-2] == ONE
    years = PRIOR.update(TABLE.set_axis([1, 0]))
    assert years[1] == ONE
    nested = PRIOR.update(pd.concat({2023: TABLE, 2024: 2 * TABLE}))
    assert nested[2023] == BATCH and nested[2023, "Leeds"] == ONE
    for missing in "York", 0, slice(1), ("Hull", "win"):
        with pytest.raises(KeyError, match=r"not among the groups.*Leeds"):
            BATCH[missing]
    for misuse in len, list, lambda dist: dist["win"]:
        with pytest.raises(TypeError, match="one distribution"):
            misuse(ONE)
    assert ONE


def test_equal_distributions_compare_equal():
    equal = [ONE, Dirichlet({"loss": 11, "win": 71, "draw": 21})]
    equal.append(pickle.loads(pickle.dumps(ONE)))
    assert len(set(equal)) == 1
    assert PRIOR.update(TABLE[::-1]) == BATCH
    others = [
        PRIOR,
        Dirichlet(ONE.alpha),
        Dirichlet(ONE.alpha, RESULTS[::-1]),
        BATCH,
        3,
    ]
    assert ONE not in others
    assert Dirichlet(BATCH.alpha, RESULTS) != BATCH
