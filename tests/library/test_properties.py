"""Identities that must hold for any α and any counts."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    count,
    kl_divergence,
    log_bayes_factor,
    log_evidence,
    simplex,
)

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

LABELS = ["sunny", "cloudy", "rainy", "snowy"]


def make_vectors(entries):
    return st.lists(entries, min_size=4, max_size=4).map(np.array)


alphas = make_vectors(st.floats(-8, 12).map(lambda power: 10**power)) | make_vectors(
    st.floats(0.1, 50)
)
count_vectors = make_vectors(st.integers(0, 30)) | make_vectors(st.integers(0, 10**12))
points = make_vectors(st.floats(1e-6, 1)).map(simplex.normalize)
orders = st.permutations(range(4))


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)


@seeded
@given(alphas, alphas, count_vectors, points, orders)
def test_results_are_invariant_to_category_order(alpha, other, counts, x, order):
    def attach_labels(values):
        return pd.Series(values, LABELS).iloc[order]

    plain, shuffled = Dirichlet(alpha), Dirichlet(attach_labels(alpha))
    labeled = Dirichlet(alpha, LABELS)
    assert_close(shuffled.entropy(), plain.entropy())
    assert_close(shuffled.mean(), plain.mean()[order])
    assert_array_equal(labeled.update(attach_labels(counts)).alpha, alpha + counts)
    assert labeled.logpdf(attach_labels(x)) == plain.logpdf(x)
    assert_close(shuffled.logpdf(x[order]), plain.logpdf(x))
    assert_close(log_evidence(counts[order], shuffled), log_evidence(counts, plain))
    assert_close(
        log_bayes_factor(attach_labels(counts), labeled, attach_labels(x)),
        log_bayes_factor(counts, plain, x),
    )
    assert_close(
        kl_divergence(labeled, Dirichlet(attach_labels(other))),
        kl_divergence(plain, Dirichlet(other)),
    )


@seeded
@given(alphas, count_vectors)
def test_aggregating_and_updating_commute(alpha, counts):
    prior, parts = Dirichlet(alpha, LABELS), {"dry": LABELS[:2], "wet": LABELS[2:]}
    merged = {"wet": counts[2:].sum(), "dry": counts[:2].sum()}
    assert_allclose(
        prior.update(counts).aggregate(parts).alpha,
        prior.aggregate(parts).update(merged).alpha,
        rtol=1e-15,
    )


@seeded
@given(alphas, count_vectors)
def test_evidence_factors_into_between_and_within_parts(alpha, counts):
    prior = Dirichlet(alpha)
    merged = prior.aggregate({"a": [0, 1], "b": [2, 3]})
    between = log_evidence(counts.reshape(2, 2).sum(axis=1), merged)
    within = log_evidence(counts.reshape(2, 2), Dirichlet(alpha.reshape(2, 2))).sum()
    assert_close(between + within, log_evidence(counts, prior))


@seeded
@given(alphas, count_vectors, count_vectors)
def test_updates_commute(alpha, first, second):
    prior = Dirichlet(alpha)
    combined = prior.update(first + second).alpha
    assert_allclose(prior.update(first).update(second).alpha, combined, rtol=1e-15)
    assert_allclose(prior.update(second).update(first).alpha, combined, rtol=1e-15)


@seeded
@given(alphas, count_vectors, count_vectors)
def test_evidence_satisfies_chain_rule(alpha, first, second):
    prior = Dirichlet(alpha)
    sequential = log_evidence(first, prior) + log_evidence(second, prior.update(first))
    assert_close(sequential, log_evidence(first + second, prior))


@seeded
@given(alphas, st.lists(st.sampled_from(LABELS), max_size=20))
def test_evidence_is_a_product_of_one_step_predictions(alpha, days):
    posterior = prior = Dirichlet(alpha, LABELS)
    total = 0
    for day in days:
        total += math.log(posterior.mean()[day])
        posterior = posterior.update({day: 1})
    assert_close(log_evidence(count(days, LABELS), prior), total)


@seeded
@given(alphas, st.integers(1, 12))
def test_pmf_sums_to_one_and_has_the_stated_moments(alpha, n):
    model = DirichletMultinomial(Dirichlet(alpha), n)
    outcomes = np.round(simplex.grid(4, n) * n)
    pmf, deviations = model.pmf(outcomes), outcomes - model.mean()
    assert_close(pmf.sum(), 1)
    assert_close(pmf @ outcomes, model.mean())
    assert_close(deviations.T * pmf @ deviations, model.cov())


@seeded
@given(alphas, alphas)
def test_divergence_is_zero_from_itself_and_shrinks_with_aggregation(alpha, other):
    p, q, parts = Dirichlet(alpha), Dirichlet(other), {"a": [0, 3], "b": [1, 2]}
    assert kl_divergence(p, p) == 0
    coarse = kl_divergence(p.aggregate(parts), q.aggregate(parts))
    assert 0 <= coarse <= kl_divergence(p, q) * (1 + 1e-9) + 1e-9


@seeded
@given(make_vectors(st.floats(0.1, 50)), make_vectors(st.integers(0, 10_000)), points)
def test_bayes_factor_is_the_ratio_of_prior_to_posterior_density(alpha, counts, null):
    prior = Dirichlet(alpha)
    ratio = prior.logpdf(null) - prior.update(counts).logpdf(null)
    assert_close(log_bayes_factor(counts, prior, null), ratio)


@seeded
@given(alphas)
def test_prob_greater_and_its_reverse_sum_to_one(alpha):
    dist = Dirichlet(alpha)
    assert_close(dist.prob_greater(0, 1) + dist.prob_greater(1, 0), 1)
