"""The fits find the maximum, or say why there is none."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse, stats

from benchmarks.exact import mp
from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    datasets,
    fit_counts,
    fit_proportions,
    log_evidence,
)

pytestmark = pytest.mark.filterwarnings("error")


def maximize_likelihood(log_likelihood, start):
    """The maximum by a method that uses no derivatives."""
    result = optimize.minimize(
        lambda logs: -log_likelihood(np.exp(logs)).sum(),
        np.log(start),
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-9, "maxfev": 5000},
    )
    return np.exp(result.x)


def maximize_count_likelihood(rows, start):
    totals = np.sum(rows, axis=1)
    return maximize_likelihood(
        lambda a: stats.dirichlet_multinomial.logpmf(rows, a, totals), start
    )


@pytest.mark.parametrize("alpha", [[0.1, 0.2], [2, 3, 5], [0.3, 40, 500]])
@pytest.mark.parametrize("n", [3, 200])
def test_fit_proportions_is_the_maximum(alpha, n):
    rows = Dirichlet(alpha).sample(n, rng=0)
    best = maximize_likelihood(lambda a: stats.dirichlet.logpdf(rows.T, a), alpha)
    assert_allclose(fit_proportions(rows).alpha, best, rtol=1e-5)


@pytest.mark.parametrize("alpha", [[2e11, 7e11], [0.5, 1e12]])
def test_fit_proportions_keeps_its_digits_for_nearly_equal_rows(alpha):
    rows = Dirichlet(alpha).sample(30, rng=0)
    points = [[mp.mpf(x) / mp.fsum(row) for x in row] for row in rows]
    logs = [[mp.log(point[k]) for point in points] for k in (0, 1)]
    fit = fit_proportions(rows).alpha

    def compute_score(a, b):
        return [
            mp.psi(0, v) - mp.psi(0, a + b) - mp.fsum(column) / 30
            for v, column in zip((a, b), logs, strict=True)
        ]

    assert_allclose(
        fit, [float(a) for a in mp.findroot(compute_score, fit.tolist())], rtol=1e-7
    )


@pytest.mark.parametrize("alpha", [[0.1, 0.2], [2, 3, 5], [0.3, 4, 50]])
@pytest.mark.parametrize("largest", [30, 100_000])
def test_fit_counts_is_the_maximum(alpha, largest):
    rng = np.random.default_rng(0)
    totals = rng.integers(1, largest, 200)
    rows = DirichletMultinomial(Dirichlet(alpha), totals).sample(rng=rng)
    assert_allclose(
        fit_counts(rows).alpha, maximize_count_likelihood(rows, alpha), rtol=1e-4
    )


def test_one_huge_ordinary_group_does_not_hide_the_spread_of_the_rest():
    rows = [[9, 1], [1, 9], [8, 2], [0, 10], [10, 0], [2, 8], [50_000, 50_000]]
    assert_allclose(
        fit_counts(rows).alpha, maximize_count_likelihood(rows, [1, 1]), rtol=1e-4
    )


def test_fit_selects_the_higher_local_maximum():
    rows = [[10, 0], [0, 10]] * 3 + [[50_500, 49_500], [49_500, 50_500]] * 6
    low, high = (
        maximize_count_likelihood(rows, [1, 1]),
        maximize_count_likelihood(rows, [5000, 5000]),
    )
    assert high.sum() > 100 * low.sum()
    assert_allclose(fit_counts(rows).alpha, high, rtol=1e-3)
    rows += [[10, 0], [0, 10]] * 12
    assert_allclose(
        fit_counts(rows).alpha, maximize_count_likelihood(rows, [1, 1]), rtol=1e-3
    )


def test_huge_counts_fit_like_their_proportions():
    rows = DirichletMultinomial(Dirichlet([2, 3, 5]), 10**12).sample(100, rng=0)
    assert_allclose(fit_counts(rows).alpha, fit_proportions(rows / 1e12).alpha, 1e-8)


def test_an_empty_row_changes_nothing():
    rows = [[9, 1], [2, 5], [4, 9]]
    assert_allclose(fit_counts([[0, 0], *rows]).alpha, fit_counts(rows).alpha)


def simulate_unequal_rows(largest, n=60):
    rng = np.random.default_rng(0)
    totals = rng.integers(1, largest, n)
    return DirichletMultinomial(Dirichlet([0.3, 2, 5]), totals).sample(rng=rng)


@pytest.mark.parametrize("largest", [20, 100_000])
@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, sparse.csc_array])
def test_a_weight_is_how_many_times_a_row_counts(largest, layout):
    rows, times = simulate_unequal_rows(largest), np.arange(60) % 4
    repeated = fit_counts(rows.repeat(times, axis=0))
    assert_allclose(fit_counts(layout(rows), times).alpha, repeated.alpha, rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e15])
def test_fractional_weights_give_the_maximum_at_any_scale(scale):
    rows, weights = simulate_unequal_rows(50), np.random.default_rng(1).random(60)
    logpmf, totals = stats.dirichlet_multinomial.logpmf, rows.sum(axis=1)
    best = maximize_likelihood(lambda a: weights * logpmf(rows, a, totals), [1, 1, 1])
    assert_allclose(fit_counts(rows, scale * weights).alpha, best, rtol=1e-5)


def test_one_low_weight_row_determines_the_concentration():
    rows, weights = [[35, 0], [0, 7], [2, 61]], [1e5, 1e3, 1]
    logpmf, totals = stats.dirichlet_multinomial.logpmf, np.sum(rows, axis=1)
    best = maximize_likelihood(
        lambda a: weights * logpmf(rows, a, totals), [1e-4, 1e-6]
    )
    assert_allclose(fit_counts(rows, weights).alpha, best, rtol=1e-3)


def test_weights_are_matched_by_name():
    months = datasets.chicago_months()
    weights = pd.Series(np.arange(len(months)), months.index)
    expected = fit_counts(months, weights.to_numpy())
    assert fit_counts(months, weights[::-1]) == expected
    assert fit_counts(months, weights[::-1].to_dict()) == expected
    assert fit_counts(months, weights.to_numpy()[::-1]) != expected


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, 2], "each of the 3 rows"),
        (2, "each of the 3 rows"),
        ([1, -1, 1], r"weights\[1\] is -1"),
        ({"a": 1, "c": np.nan, "b": 1}, r"weights\['c'\] is nan"),
        ([1, 1e30, 1], "limit"),
        ([0, 5, 0], "two or more rows of positive weight"),
        ([1, 0, 1], "one category only"),
        ([1, 1e-30, 1], "carry weight has counts in one category only"),
        (pd.Series([1, 2, 3]), "by name, or .to_numpy"),
        ({"a": 1, "b": 2}, "by name"),
    ],
)
def test_invalid_weights_raise(weights, cause):
    rows = pd.DataFrame([[9, 0], [2, 5], [0, 9]], ["a", "b", "c"])
    with pytest.raises(ValueError, match=cause):
        fit_counts(rows, weights)


def test_unseen_categories_share_one_pseudo_observation():
    rows = np.pad([[9, 1], [2, 5], [4, 9], [0, 7]], [(0, 0), (0, 2)])
    logpmf, totals = stats.dirichlet_multinomial.logpmf, rows.sum(axis=1)
    best = maximize_likelihood(
        lambda a: logpmf(rows, a, totals).sum() + np.log(a[2:] / a.sum()).mean(),
        [1, 1, 0.1, 0.1],
    )
    assert_allclose(fit_counts(rows).alpha, best, rtol=1e-5)


@pytest.mark.parametrize("weight", [0, 1e-300, 1e-12])
def test_a_row_of_almost_no_weight_leaves_its_category_unseen(weight):
    rows = [[9, 1, 0], [2, 5, 0], [4, 9, 0]]
    fit = fit_counts([*rows, [1, 1, 50]], [1, 1, 1, weight])
    assert_allclose(fit.alpha, fit_counts(rows).alpha, rtol=1e-8)


def test_a_subgroup_can_score_the_rows_outside_it():
    months = datasets.chicago_months()
    warm = months[months["snowy"] == 0]
    fit = fit_counts(warm)
    assert 0 < fit.mean()["snowy"] < 1 / len(warm)
    assert np.isfinite(log_evidence(months, fit)).all()
    without = fit_counts(warm.drop(columns="snowy"))
    assert_allclose(fit.alpha[:3], without.alpha, rtol=0.02)


def test_a_bootstrap_runs_where_rare_categories_go_missing():
    prior = Dirichlet(10 / np.arange(1, 101) ** 2)
    tables = DirichletMultinomial(prior, 500).sample((20, 100), rng=0)
    assert not tables.any(axis=1).all(axis=1).any()
    refits = [fit_counts(rows).concentration for rows in tables]
    standard_error = np.std(refits) / len(refits) ** 0.5
    assert abs(np.mean(refits) - prior.concentration) < 3 * standard_error


@pytest.mark.parametrize(
    "kind", [sparse.csr_array, sparse.csc_matrix, sparse.dok_array, sparse.lil_array]
)
@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_sparse_rows_fit_like_dense_ones(kind, dtype):
    rows = np.pad(simulate_unequal_rows(250), 1)
    fit = fit_counts(kind(rows.astype(dtype)))
    assert_allclose(fit.alpha, fit_counts(rows).alpha, rtol=1e-9)


def test_sparse_duplicates_are_summed_and_zeros_ignored():
    data = np.array([100, 100, 7, 0, 3, 50, 9], np.int8)
    rows = sparse.csr_array((data, [0, 0, 1, 2, 0, 1, 0], [0, 4, 6, 7]))
    dense = [[200, 7, 0], [3, 50, 0], [9, 0, 0]]
    assert_allclose(fit_counts(rows).alpha, fit_counts(dense).alpha)
    assert rows.data.tolist() == [100, 100, 7, 0, 3, 50, 9]


def test_a_sparse_table_is_never_made_dense():
    rng, n = np.random.default_rng(0), 20_000
    coordinates = rng.integers(n, size=(2, 3 * n))
    rows = sparse.coo_array((rng.geometric(0.5, 3 * n), coordinates), (n, n))
    tracemalloc.start()
    fit = fit_counts(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.alpha.shape == (n,) and peak < n * n / 10


def test_rounded_shares_and_percentages_are_rescaled():
    rows = Dirichlet([20, 30, 50]).sample(500, rng=0)
    percentages = (100 * rows).round()
    assert len(set(percentages.sum(axis=1))) > 1
    fit = fit_proportions(percentages).alpha
    assert_allclose(fit, fit_proportions(rows).alpha, rtol=0.02)
    assert_allclose(fit, fit_proportions(percentages / 100).alpha)


def test_column_labels_are_kept():
    months = datasets.chicago_months()
    assert fit_counts(months).labels == tuple(months.columns)
    shares = pd.DataFrame({"sand ": [20, 45], "clay": [80, 55]})
    assert fit_proportions(shares).labels == ("sand", "clay")


@pytest.mark.parametrize(
    ("fit", "rows", "cause"),
    [
        (fit_proportions, [[0.5, 0.5], [0, 1]], r"rows\[1, 0\] is 0.*fit_counts"),
        (fit_proportions, [[0.2, 0.3, 0.5]] * 1000, "identical"),
        (fit_proportions, [[33, 33, 33], [33.3, 33.3, 33.3]], "identical"),
        (fit_proportions, [[1e-200, 1]] * 2, "identical"),
        (fit_proportions, [[3, 4], [5, 9]], "sum to 1, or all to 100.*fit_counts"),
        (fit_proportions, [[0.4, 0.6], [30, 70]], "sum to 1, or all to 100"),
        (fit_proportions, [[0.4, np.nan], [0.3, 0.7]], r"rows\[0, 1\] is nan"),
        (fit_proportions, [0.4, 0.6], "two or more rows"),
        (fit_counts, [[5, 5]], "two or more rows"),
        (fit_counts, [[5, 5], [5, 5]], "no overdispersion.*Pool"),
        (fit_counts, [[50, 50], [52, 48], [49, 51]], "no overdispersion"),
        (fit_counts, [[10**12, 10**12]] * 3, "no overdispersion"),
        (fit_counts, [[5, 0], [0, 3], [1, 0]], "one category only"),
        (fit_counts, [[0, 0], [0, 0]], "nothing to fit"),
        (fit_counts, [[5, 5, 0]] * 3, "no overdispersion"),
        (fit_counts, sparse.csr_array((3, 4)), "nothing to fit"),
        (fit_counts, sparse.eye_array(3), "one category only"),
        (fit_counts, sparse.coo_array([1, 2, 3]), "two or more rows"),
        (fit_counts, sparse.csr_array([[1, 2], [0, -1]]), r"data\[2\] is -1"),
        (fit_counts, sparse.csr_array([[1, 2], [0.5, 1]]), "whole number"),
        (fit_counts, [[0.4, 0.6], [0.3, 0.7]], "whole number"),
    ],
)
def test_missing_estimate_error_names_the_cause(fit, rows, cause):
    with pytest.raises(ValueError, match=cause):
        fit(rows)
