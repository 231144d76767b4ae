"""Moments, boundaries, draws, batches and memory."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    kl_divergence,
    log_bayes_factor,
    log_beta,
    log_evidence,
    simplex,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("alpha", [[2, 3, 5], [0.5, 0.5, 4], [1.5, 7]])
def test_summaries_match_quadrature(alpha):
    dist, k = Dirichlet(alpha), len(alpha)
    other = Dirichlet(np.arange(1, k + 1))

    def compute_expectation(f):
        return simplex.integrate(lambda x: f(x) * dist.pdf(x), k)

    mean = dist.mean()
    for actual, f in [
        (mean[0], lambda x: x[:, 0]),
        (dist.var()[1], lambda x: (x[:, 1] - mean[1]) ** 2),
        (dist.cov()[0, 1], lambda x: (x[:, 0] - mean[0]) * (x[:, 1] - mean[1])),
        (dist.marginal(1).moment(3), lambda x: x[:, 1] ** 3),
        (dist.entropy(), lambda x: -dist.logpdf(x)),
        (kl_divergence(dist, other), lambda x: dist.logpdf(x) - other.logpdf(x)),
    ]:
        assert_allclose(actual, compute_expectation(f), rtol=1e-9)


@pytest.mark.parametrize("alpha", [[2, 4, 7], [1, 3, 9]])
def test_mode_maximizes_density_on_grid(alpha):
    dist, grid = Dirichlet(alpha), simplex.grid(3, 50)
    assert_allclose(dist.mode(), grid[dist.logpdf(grid).argmax()])


@pytest.mark.parametrize(
    ("alpha", "x", "expected"),
    [
        ([0.5, 0.5, 0.5], [0, 0.5, 0.5], np.inf),
        ([1, 8], [0, 1], np.log(8)),
        ([1, 1e12], [0, 1], np.log(1e12)),
        ([2, 8], [0, 1], -np.inf),
        ([1e12, 1e12], [0, 1], -np.inf),
        ([1, 1, 1], [0, 0, 1], np.log(2)),
        ([1, 0.5, 3], [0, 0, 1], np.inf),
        ([0.5, 5, 5], [0, 0, 1], -np.inf),
    ],
)
def test_density_takes_limits_on_boundary(alpha, x, expected):
    dist = Dirichlet(alpha)
    with np.errstate(divide="ignore"):
        logs = np.log(x)
    assert_allclose(dist.logpdf(x), expected, rtol=1e-13)
    assert_allclose(dist.logpdf_from_log(logs), expected, rtol=1e-13)
    assert_allclose(dist.logpdf([x, dist.mean()])[0], expected, rtol=1e-13)


def test_log_bayes_factor_is_infinite_if_null_excludes_data():
    prior, null = Dirichlet([1, 1, 1]), [0.5, 0.5, 0]
    assert log_bayes_factor([3, 2, 1], prior, null) == np.inf
    assert_allclose(log_bayes_factor([1, 1, 0], prior, null), np.log(4 / 12))
    assert log_bayes_factor([0, 0, 0], prior, null) == 0


def test_tiny_alpha_draws_concentrate_at_vertices():
    draws = Dirichlet([1e-4] * 4).sample(40_000, rng=0)
    assert_allclose(draws.sum(axis=1), 1, rtol=1e-14)
    assert draws.max(axis=1).min() > 0.4
    assert_allclose((draws > 0.99).mean(axis=0), 0.25, atol=0.01)


def test_small_alpha_draws_have_no_spurious_zeros():
    assert Dirichlet([0.05] * 3).sample(200_000, rng=0).all()


def test_log_draws_have_a_finite_density_that_averages_to_the_entropy():
    dist = Dirichlet([30, 69.998, 0.002])
    logpdf = dist.logpdf_from_log(dist.sample_log(100_000, rng=0))
    assert np.isfinite(logpdf).all()
    assert abs(logpdf.mean() + dist.entropy()) < 4 * stats.sem(logpdf)


@pytest.mark.parametrize("alpha", [[2, 3, 5], [0.05, 0.3, 2], [1e12, 40, 1]])
@pytest.mark.parametrize("batched", [False, True])
def test_draws_have_beta_marginals(alpha, batched):
    dist, size = (
        (Dirichlet([alpha] * 9000), None) if batched else (Dirichlet(alpha), 9000)
    )
    for draws in dist.sample(size, rng=1), np.exp(dist.sample_log(size, rng=2)):
        for a, column in zip(alpha, draws.T, strict=True):
            assert stats.kstest(column, stats.beta(a, sum(alpha) - a).cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    "alpha",
    [[0.05] * 3, [0.1, 0.2, 0.7], [0.3, 0.5, 0.9], [0.09] * 12, [0.1, 0.1, 0.9]],
)
@pytest.mark.parametrize("chunk_size", [1000, 50_000])
@pytest.mark.parametrize("batched", [False, True])
def test_small_alpha_draws_have_beta_marginals(alpha, chunk_size, batched):
    dist, rng = Dirichlet([alpha, alpha[::-1]] if batched else alpha), default_rng(0)
    chunks = [dist.sample(chunk_size, rng) for _ in range(50_000 // chunk_size)]
    draws = np.concatenate(chunks)
    assert_allclose(draws.sum(axis=-1), 1, rtol=1e-14)
    levels = np.array([0.001, 0.05, 0.3, 0.6, 0.8])
    for index, a in np.ndenumerate(dist.alpha):
        quantiles = stats.beta.ppf(levels, a, sum(alpha) - a)
        frequencies = (draws[:, *index, None] < quantiles).mean(axis=0)
        standard_errors = np.sqrt(levels * (1 - levels) / len(draws))
        assert (abs(frequencies - levels) < 4.5 * standard_errors).all()


@pytest.mark.parametrize("other_row", [[0.2, 0.3], [5, 50]])
def test_minimum_alpha_draws_select_vertices_in_proportion(other_row):
    draws = Dirichlet([[1e-100, 3e-100], other_row]).sample(40_000, rng=0)
    assert np.isin(draws[:, 0], [0, 1]).all()
    expected = [[0.25, 0.75], simplex.normalize(other_row)]
    assert_allclose(draws.mean(axis=0), expected, atol=0.01)


def test_prob_greater_matches_the_draws():
    dist = Dirichlet({"a": 4, "b": 0.5, "c": 2.5})
    draws = dist.sample(200_000, rng=0)
    frequency = (draws["a"] > draws["c"]).mean()
    assert dist.prob_greater("a", "c") == pytest.approx(frequency, abs=0.004)


def test_seed_reproduces_draws_and_generator_advances():
    dist, rng = Dirichlet([0.5, 2]), default_rng(7)
    assert_array_equal(dist.sample(3, rng=rng), dist.sample(3, rng=7))
    assert not np.array_equal(dist.sample(3, rng=rng), dist.sample(3, rng=7))


def test_drawn_counts_follow_the_pmf():
    model = DirichletMultinomial(Dirichlet([0.5, 2, 3]), 4)
    outcomes, frequencies = np.unique(
        model.sample(50_000, rng=0), axis=0, return_counts=True
    )
    assert stats.chisquare(frequencies, 50_000 * model.pmf(outcomes)).pvalue > 1e-3


def test_counts_are_independent_across_n():
    model = DirichletMultinomial(Dirichlet([1, 1]), [100, 1000])
    draws = model.sample(5000, rng=0)
    assert (draws.sum(axis=-1) == [100, 1000]).all()
    assert abs(np.corrcoef(draws[:, :, 0].T)[0, 1]) < 0.05
    assert_allclose(model.pmf([[1, 99], [1, 999]]), [1 / 101, 1 / 1001])


@pytest.mark.parametrize("low", [0.1, 1])
@pytest.mark.parametrize("batch", [(), (0,), (4,), (2, 4)])
@pytest.mark.parametrize(
    ("size", "leading_shape"), [(None, ()), (0, (0,)), ((5, 2), (5, 2))]
)
def test_results_have_broadcast_shape(low, batch, size, leading_shape):
    dist = Dirichlet(np.full((*batch, 3), low))
    model = DirichletMultinomial(dist, 7)
    x, counts = dist.sample(size, rng=0), model.sample(size, rng=0)
    assert x.shape == counts.shape == (*leading_shape, *batch, 3)
    for result in [
        dist.logpdf(x),
        dist.logpdf_from_log(dist.sample_log(size, rng=0)),
        model.logpmf(counts),
        log_evidence(counts * 10**6, dist),
        log_bayes_factor(counts, dist, [0.2, 0.3, 0.5]),
        kl_divergence(dist.update(counts), dist),
        dist.update(counts).entropy(),
    ]:
        assert result.shape == leading_shape + batch
        assert isinstance(result, np.ndarray if result.shape else np.float64)
    assert model.cov().shape == (*batch, 3, 3)
    assert len(dist.summary()) == dist.alpha.size


def test_logpdf_broadcasts_across_blocks():
    rng = default_rng(0)
    alpha, x = rng.uniform(0.5, 40, (300, 1, 3)), rng.dirichlet([1, 1, 1], 200)
    expected = [stats.dirichlet.logpdf(x.T, a) for (a,) in alpha]
    assert_allclose(Dirichlet(alpha).logpdf(x), expected, atol=1e-11)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.float16, np.float32])
def test_narrow_dtypes_do_not_overflow(dtype):
    plain = [120, 127, 100]
    small, prior = np.array(plain, dtype), Dirichlet(plain)
    assert Dirichlet(small).update(small).concentration == 694
    assert log_beta(small) == log_beta(plain)
    assert log_evidence(small, prior) == log_evidence(plain, prior)
    assert DirichletMultinomial(prior, 347).pmf(small) > 0
    assert_array_equal(
        DirichletMultinomial(prior, dtype(127)).cov(),
        DirichletMultinomial(prior, 127).cov(),
    )


def test_distribution_is_immutable():
    alpha = np.array([1.0, 2.0])
    dist = Dirichlet(alpha, ["a", "b"])
    alpha[0] = 9
    mean = dist.mean()
    mean["a"], mean.index.name = 9, "letter"
    assert dist.mean().index.name is None
    dist.update([1, 1])
    with pytest.raises(AttributeError):
        dist.alpha = alpha
    for duplicate in dist, copy.deepcopy(dist), pickle.loads(pickle.dumps(dist)):
        assert (duplicate.alpha.tolist(), duplicate.labels) == ([1, 2], ("a", "b"))
        with pytest.raises(ValueError, match="read-only"):
            duplicate.alpha[0] = 9


def test_inputs_are_not_mutated():
    counts, x = np.array([[3, 1], [2, 2]]), np.array([0.4, 0.600001])
    logs, dist = np.log(x), Dirichlet([2, 3])
    for array in counts, x, logs:
        array.flags.writeable = False  # so that any write would raise
    assert_allclose(dist.logpdf(x), dist.logpdf_from_log(logs))
    assert np.isfinite(log_bayes_factor(counts, dist.update(counts), x)).all()


def test_memory_does_not_grow_with_the_size_of_a_count():
    counts, prior = np.full((1000, 3), 10**12), Dirichlet([1, 2, 3])
    tracemalloc.start()
    log_evidence(counts, prior)
    DirichletMultinomial(prior, 3 * 10**12).logpmf(counts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40 * counts.nbytes


def test_summary_of_a_batch_keeps_the_row_labels():
    teams = pd.Index(["Leeds", "Hull"], name="team")
    table = pd.DataFrame({"loss": [1, 5], "win": [7, 2]}, teams)
    summary = Dirichlet({"win": 1, "loss": 1}).update(table).summary(0.5)
    assert summary.index.names == ["team", "category"]
    beta = stats.beta(3, 6)
    expected = {"alpha": 3, "mean": 1 / 3, "sd": beta.std()}
    expected["low"], expected["high"] = beta.interval(0.5)
    assert summary.loc["Hull", "win"].to_dict() == pytest.approx(expected)


def test_repr_truncates_long_alpha():
    assert repr(Dirichlet([0.5, 1234567])) == "Dirichlet([0.5, 1234567])"
    assert repr(Dirichlet([1, 2], np.array([1, 6]))) == "Dirichlet({1: 1, 6: 2})"
    assert repr(Dirichlet(np.ones(10_000))).endswith("1, ... 9,990 more])")
    assert "(500, 3)" in repr(Dirichlet(np.ones((500, 3))))
