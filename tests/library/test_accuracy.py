"""Values against 80-digit arithmetic, and the inputs that break other libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from benchmarks import accuracy, exact
from benchmarks.exact import mp
from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    kl_divergence,
    log_bayes_factor,
    log_beta,
    log_evidence,
)
from dirichlet_book._numerics import polya, remainders

TOLERANCE = 1e-9
CASES = list(accuracy.cases({2: 150, 3: 150, 10: 40, 300: 3}, seed=1))


def assert_accurate(name, *arguments):
    function = accuracy.FUNCTIONS[name]
    arguments = [np.asarray(argument) for argument in arguments]
    actual, expected = function.ours(*arguments), function.true(*arguments)
    assert exact.error(actual, expected) < TOLERANCE, (
        name,
        arguments,
        actual,
        expected,
    )


@pytest.mark.parametrize("name", accuracy.FUNCTIONS)
def test_function_is_accurate_over_parameter_range(name):
    for case in CASES:
        assert_accurate(name, *accuracy.FUNCTIONS[name].arguments(case))


@pytest.mark.parametrize("name", accuracy.FUNCTIONS)
@pytest.mark.parametrize("size", [1e-8, 0.3, 9.9, 1e6, 1e12])
def test_function_is_accurate_with_10000_categories(name, size):
    # Repeated values repeat their rounding errors, which then add up.
    alpha = np.tile([size, 0.7 * size], 5000)
    x = alpha / alpha.sum() * np.repeat([1 + 1e-6, 1 - 1e-6], 5000)
    counts = np.round(x / x.max() * 1e12).astype(int)
    case = accuracy.Case(alpha, alpha * (1 + 1e-7), x, counts)
    assert_accurate(name, *accuracy.FUNCTIONS[name].arguments(case))


@pytest.mark.parametrize("k", [2, 3, 100, 2000])
@pytest.mark.parametrize("size", [1e6, 1e9, 1e12])
def test_logpdf_is_accurate_near_zero_at_high_concentration(k, size):
    rng = np.random.default_rng(k)
    dist = Dirichlet(size * rng.uniform(0.3, 1, k))
    mean, draw = dist.mean(), dist.sample(rng=rng)
    peak = dist.logpdf(mean)
    x = mean + (draw - mean) * np.sqrt(peak / (peak - dist.logpdf(draw)))
    assert abs(dist.logpdf(x)) < 0.01 * peak
    assert_accurate("logpdf", dist.alpha, x)
    assert_accurate("log_bayes_factor", np.ones(k), dist.alpha.round(), x)


@pytest.mark.parametrize("largest", [0.01, 1, 5, 9.99, 50, 1e4])
@pytest.mark.parametrize("rest", [1e-8, 1e-5, 1e-3, 0.1])
def test_kl_divergence_is_accurate_with_dominant_category(largest, rest):
    assert_accurate("kl_divergence", [largest, rest], [1e12, rest])


@pytest.mark.parametrize("size", [1, 1e6, 1e9, 1e12])
def test_logpdf_normalizes_point_with_rounding_error(size):
    alpha = size * np.array([0.2, 0.3, 0.5])
    assert_accurate("logpdf", alpha, np.float32([0.2, 0.3, 0.5]))
    assert_accurate("logpdf", alpha, np.array([0.2, 0.3, 0.5]) * (1 + 9e-6))


def test_logpdf_from_log_is_accurate():
    for alpha, _, x, _ in CASES:
        logs = np.log(x)
        point = np.array([mp.exp(value) for value in logs])
        actual = Dirichlet(alpha).logpdf_from_log(logs)
        assert exact.error(actual, exact.logpdf(alpha, point)) < TOLERANCE


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            remainders.compute_log_gamma_remainder,
            lambda a: mp.loggamma(a) - a * mp.log(a) + a,
        ),
        (remainders.compute_digamma_remainder, lambda a: mp.digamma(a) - mp.log(a)),
        (remainders.compute_trigamma_remainder, lambda a: mp.psi(1, a) - 1 / a),
        (
            remainders.compute_gamma_entropy,
            lambda a: a + mp.loggamma(a) - (a - 1) * mp.psi(0, a),
        ),
    ],
)
def test_remainders_are_accurate_around_stirling_threshold(function, expected):
    a = np.append(np.geomspace(1e-8, 1e12, 41), [9.999999, 10, 10.000001])
    for value, in_long_array in zip(a, function(a), strict=True):
        for actual in in_long_array, function(value), function(value[None])[0]:
            assert exact.error(actual, expected(mp.mpf(value))) < 1e-14


@pytest.mark.parametrize("total", [0, 1, 200, 3900])
def test_gammaln_path_matches_stable_form(total):
    prior = Dirichlet([1e-8, 0.5, 3, 90])
    model, null = DirichletMultinomial(prior, total), np.array([0.1, 0.2, 0.3, 0.4])
    counts = DirichletMultinomial(Dirichlet([1] * 4), total).sample(5000, rng=0)
    for public, general in [
        (model.logpmf, polya._compute_stable_log_pmf(counts, prior.alpha)),
        (
            lambda n: log_evidence(n, prior),
            polya._compute_stable_log_evidence(counts, prior.alpha),
        ),
        (
            lambda n: log_bayes_factor(n, prior, null),
            polya._compute_stable_log_bayes_factor(counts, prior.alpha, null),
        ),
    ]:
        assert_allclose(public(counts), general, rtol=1e-10, atol=1e-10)
        per_row = [public(row) for row in counts[:20]]
        assert_allclose(per_row, general[:20], rtol=1e-10, atol=1e-10)


def test_batch_is_accurate_with_mixed_magnitudes():
    cases = [case for case in CASES if len(case.alpha) == 3]
    alpha, other, x, counts = map(np.array, zip(*cases, strict=True))
    batch = Dirichlet(alpha)
    results = {
        "log_beta": log_beta(alpha),
        "logpdf": batch.logpdf(x),
        "entropy": batch.entropy(),
        "kl_divergence": kl_divergence(batch, Dirichlet(other)),
        "log_evidence": log_evidence(counts, batch),
        "logpmf": DirichletMultinomial(batch, counts.sum(axis=1)).logpmf(counts),
        "log_bayes_factor": log_bayes_factor(counts, batch, x),
    }
    for name, values in results.items():
        function = accuracy.FUNCTIONS[name]
        for case, actual in zip(cases, values, strict=True):
            assert (
                exact.error(actual, function.true(*function.arguments(case)))
                < TOLERANCE
            )


def test_kl_divergence_is_accurate_up_to_maximum_alpha():
    assert_accurate("kl_divergence", [1.1e19, 1], [1.3e19, 1.7])
    nearly_gamma = kl_divergence(Dirichlet([1.1e19, 1]), Dirichlet([1.3e19, 1.7]))
    assert nearly_gamma == pytest.approx(0.20607, abs=5e-6)
    rng = np.random.default_rng(0)
    for k in [2, 3, 10] * 40:
        a = 10 ** rng.choice([-100, -9, 0, 12, 19.8], k) * rng.uniform(1, 1.2, k)
        near = a * (1 + 10 ** rng.uniform(-14, -1, k))
        assert_accurate("kl_divergence", a, near)
    with pytest.raises(ValueError, match=r"alpha.*1.1e\+32"):
        Dirichlet([1.1e32, 1])


@pytest.mark.parametrize("n", [10**6, 10**9, 10**12, 10**17])
def test_log_bayes_factor_is_accurate_when_deviances_cancel(n):
    counts, null = np.array([7, 3]) * (n // 10), np.array([0.5, 0.5])

    def compute_log_factor(log_strength):
        alpha = np.exp(log_strength) * np.array([0.1, 0.9])
        return float(exact.log_bayes_factor(alpha, counts, null))

    alpha = np.exp(
        optimize.brentq(compute_log_factor, 0, np.log(n), xtol=1e-14)
    ) * np.array([0.1, 0.9])
    assert abs(log_bayes_factor(counts, Dirichlet(alpha), null)) < 1e-9 * n
    assert_accurate("log_bayes_factor", alpha, counts, null)
    assert_accurate("log_bayes_factor", null * 1e20, counts, null)


@pytest.mark.parametrize("alpha", [[3, 1e7], [1e7, 3], [0.01, 5], [1e12, 3e12]])
def test_marginal_entropy_and_moments_are_accurate(alpha):
    marginal, (a, b) = Dirichlet(alpha).marginal(0), map(mp.mpf, alpha)
    assert exact.error(marginal.entropy(), exact.entropy(alpha)) < TOLERANCE
    sixth = float(mp.rf(a, 6) / mp.rf(a + b, 6))
    assert_allclose(marginal.moment(6), sixth, rtol=TOLERANCE)
    assert_allclose(marginal.expect(), float(a / (a + b)), rtol=TOLERANCE)


def test_marginal_expect_respects_bounds():
    marginal = Dirichlet([3, 1e7]).marginal(0)
    half = {"lb": marginal.median(), "func": lambda x: 1}
    assert_allclose(marginal.expect(**half), 0.5, rtol=TOLERANCE)
    assert_allclose(marginal.expect(**half, conditional=True), 1, rtol=TOLERANCE)


def test_functions_match_reference_values():
    two_points = Dirichlet([2, 3, 5]).logpdf([[0.2, 0.3, 0.5], [0.1, 0.3, 0.6]])
    assert_allclose(two_points, [2.140654225847825, 2.176793272463698], rtol=1e-14)
    assert_allclose(log_beta([3e15, 12895]), -350396.9889555621, rtol=1e-14)
    assert Dirichlet([3, 1e7]).marginal(0).entropy().round(4) == -14.2705
    nearly_binomial = DirichletMultinomial(Dirichlet([5e18] * 2), 1000)
    assert_allclose(nearly_binomial.logpmf([500, 500]), -3.679918992094129, rtol=1e-14)


def test_interval_is_accurate_where_betaincinv_fails():
    dist, expected = Dirichlet([1000, 1e9]), [9.389721085564e-7, 1.062920055396e-6]
    low, high = dist.interval(0.95)
    assert_allclose([low[0], high[0]], expected, rtol=1e-11)
    assert_allclose([1 - high[1], 1 - low[1]], expected, rtol=1e-9)
    assert_allclose(dist.marginal(0).interval(0.95), expected, rtol=1e-11)
    assert_allclose(dist.marginal(0).isf([0.975, 0.025]), expected, rtol=1e-11)


@pytest.mark.parametrize("a", [1, 7, 999, 1000, 1001])
@pytest.mark.parametrize("b", [0.5, 1000, 1e6, 1e9, 1e12])
def test_interval_matches_exact_tail_probabilities(a, b):
    def compute_upper_tail(x):
        """For an integer a, it is a negative binomial sum of a terms."""
        x, terms = mp.mpf(x), [mp.mpf(1)]
        for j in range(1, a):
            terms.append(terms[-1] * x * (b + j - 1) / j)
        return float((1 - x) ** b * mp.fsum(terms))

    low, high = Dirichlet([a, b]).interval(0.9)
    assert_allclose(
        [compute_upper_tail(low[0]), compute_upper_tail(high[0])],
        [0.95, 0.05],
        rtol=1e-9,
    )
    marginal = Dirichlet([a, b]).marginal(0)
    assert_allclose(marginal.sf(high[0]), compute_upper_tail(high[0]), rtol=1e-9)
    assert_allclose(marginal.cdf(low[0]), 1 - compute_upper_tail(low[0]), rtol=1e-9)


@pytest.mark.parametrize("alpha", [[0.3, 2], [7, 1e12], [1e8, 3e8], [1e12, 3e12]])
def test_marginal_density_is_accurate(alpha):
    marginal = Dirichlet(alpha).marginal(0)
    for x in marginal.ppf([0.01, 0.5]):
        expected = exact.logpdf(np.array(alpha), np.array([mp.mpf(x), 1 - mp.mpf(x)]))
        assert exact.error(marginal.logpdf(x), expected) < TOLERANCE
        assert exact.error(marginal.pdf(x), mp.exp(expected)) < TOLERANCE


@pytest.mark.filterwarnings("error")
def test_marginal_density_takes_limits_at_endpoints():
    marginal = Dirichlet([[0.01, 3], [1, 8]]).marginal(0)
    densities = marginal.pdf([[-1], [0], [1e-320], [1]])
    assert_allclose(densities, [[0, 0], [np.inf, 8], [np.inf, 8], [0, 0]])


def test_variance_is_accurate_with_dominant_category():
    assert_allclose(Dirichlet([1e12, 1e-8]).var(), [1e-32, 1e-32], rtol=1e-11)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("a", [1e-100, 1, 1e20])
@pytest.mark.parametrize("b", [1e-100, 1, 1e20])
def test_results_are_finite_at_alpha_limits(a, b):
    dist, counts = Dirichlet([a, b]), [10**17, 3]
    results = [
        log_beta(dist.alpha),
        dist.entropy(),
        dist.logpdf([0.25, 0.75]),
        dist.cov(),
        dist.interval(),
        dist.sample(5, rng=0),
        dist.sample_log(5, rng=0),
        kl_divergence(dist, Dirichlet([b, a])),
        kl_divergence(dist, Dirichlet([1e-100, 1e-100])),
        log_evidence(counts, dist),
        log_bayes_factor(counts, dist, [0.5, 0.5]),
        DirichletMultinomial(dist, sum(counts)).logpmf(counts),
    ]
    assert all(np.isfinite(result).all() for result in results)


@pytest.mark.parametrize("a", [9e5, 1e6, 1e9, 1e12])
@pytest.mark.parametrize("ratio", [1, 7.3, 1e6])
@pytest.mark.parametrize("z", [-6, -1e-3, 0.5])
def test_tail_probabilities_are_accurate_at_large_alpha(a, ratio, z):
    def integrate_lower_tail(x, a, b):
        x, a, b = map(mp.mpf, (x, a, b))
        log_beta, sd = mp.log(mp.beta(a, b)), mp.sqrt(a * b / (a + b) ** 3)
        return float(
            mp.quad(
                lambda t: mp.exp(
                    (a - 1) * mp.log(t) + (b - 1) * mp.log1p(-t) - log_beta
                ),
                [x - steps * sd for steps in (12, 3, 0)],
                maxdegree=4,
            )
        )

    marginal = Dirichlet([a, a * ratio]).marginal(0)
    x = marginal.mean() + z * marginal.std()
    expected = integrate_lower_tail(x, a, a * ratio)
    assert_allclose(
        [marginal.cdf(x), marginal.sf(x)], [expected, 1 - expected], rtol=TOLERANCE
    )
    if ratio == 1:
        b = a - z * (2 * a) ** 0.5
        probability = Dirichlet([a, b]).prob_greater(0, 1)
        assert_allclose(probability, integrate_lower_tail(0.5, b, a), rtol=TOLERANCE)
