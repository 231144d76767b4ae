"""Tests of `fit_mixture` and `Mixture`."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special, stats

from benchmarks.mixture import measure_gain, simulate_mixture, simulate_rows
from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    _progress,
    datasets,
    fit_counts,
    fit_mixture,
    log_evidence,
)

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = datasets.chicago_months()


def compute_log_joint(rows, alpha, weights):
    """ln p(sequence, component), with a column for each component."""
    rows = np.asarray(rows)[:, None]
    totals = rows.sum(axis=-1)
    log_coefficients = special.gammaln(totals + 1) - special.gammaln(rows + 1).sum(
        axis=-1
    )
    counts = stats.dirichlet_multinomial.logpmf(rows, alpha, totals)
    return counts - log_coefficients + np.log(weights)


def sample_rows(alphas, total, size):
    model = DirichletMultinomial(Dirichlet(alphas), total)
    return np.concatenate(model.sample(size, rng=0).swapaxes(0, 1))


def test_results_agree_with_scipy():
    fit = fit_mixture(MONTHS, 3, rng=0)
    joint = compute_log_joint(MONTHS, fit.components.alpha, fit.weights.to_numpy())
    assert_allclose(fit.memberships, special.softmax(joint, axis=1), atol=1e-10)
    assert_allclose(fit.log_evidence(MONTHS), special.logsumexp(joint, axis=1))
    assert_allclose(fit.log_likelihood, special.logsumexp(joint, axis=1).sum())
    assert fit.weights.is_monotonic_decreasing
    assert_allclose(fit.weights.sum(), 1)


def test_log_likelihood_matches_general_optimizer():
    alphas = np.array([[6.0, 2, 2], [1, 3, 5]])
    rows = sample_rows(alphas, 30, size=100)

    def compute_loss(x):
        alpha, weights = np.exp(x[:6]).reshape(2, 3), special.softmax([x[6], 0])
        return -special.logsumexp(compute_log_joint(rows, alpha, weights), axis=1).sum()

    best = optimize.minimize(compute_loss, [*np.log(alphas).ravel(), 0])
    assert abs(fit_mixture(rows, 2, rng=0).log_likelihood + best.fun) < 0.002


def test_components_equal_weighted_fits():
    fit = fit_mixture(MONTHS, 2, rng=0)
    assert_allclose(fit.weights, fit.memberships.mean(), rtol=1e-3)
    for c in range(2):
        weighted = fit_counts(MONTHS, fit.memberships[c])
        assert_allclose(fit.components[c].alpha, weighted.alpha, rtol=0.01)


@pytest.mark.parametrize("rows", [MONTHS, MONTHS[MONTHS["snowy"] == 0]])
def test_single_component_equals_fit_counts(rows):
    fit, single = fit_mixture(rows, 1), fit_counts(rows)
    assert_allclose(fit.components[0].alpha, single.alpha, rtol=1e-8)
    assert_allclose(fit.log_evidence(MONTHS), log_evidence(MONTHS, single))


@pytest.mark.parametrize("seed", range(5))
def test_federalist_fit_separates_hamilton(seed):
    words = datasets.federalist_words().iloc[:, :70]
    cluster = fit_mixture(words, 2, seed).memberships.idxmax(axis=1)
    is_hamilton = cluster.index.get_level_values("written_by") == "Hamilton"
    assert ((cluster == 0) == is_hamilton).all()


@pytest.mark.parametrize("seed", range(3))
def test_fit_recovers_twelve_components(seed):
    rows, labels = simulate_rows(np.random.default_rng(2), 400, 40, 12, total=300)
    predicted = fit_mixture(rows, 12, seed).memberships.argmax(axis=1)
    table = pd.crosstab(labels, predicted)
    assert table.idxmax(axis=1).nunique() == 12


@pytest.mark.parametrize("shape", [(200, 200, 8, 60), (200, 500, 3, 20)])
@pytest.mark.parametrize("seed", range(2))
def test_sparse_table_fit_exceeds_likelihood_of_true_labels(shape, seed):
    rows, labels = simulate_rows(np.random.default_rng(0), *shape)
    alpha = [fit_counts(rows[labels == c]).alpha for c in np.unique(labels)]
    joint = compute_log_joint(rows, alpha, np.bincount(labels) / len(rows))
    expected = special.logsumexp(joint, axis=1).sum()
    assert fit_mixture(rows, len(alpha), seed).log_likelihood > expected


def test_fit_separates_components_by_concentration():
    fit = fit_mixture(
        sample_rows([[1, 1, 1], [100, 100, 100]], 1000, size=300), 2, rng=0
    )
    assert_allclose(np.sort(fit.components.concentration), [3, 300], rtol=0.25)


def test_unseen_category_keeps_positive_probability():
    rows = sample_rows([[5, 5, 1e-9, 1e-9], [1e-9, 5, 5, 1e-9]], 100, size=20)
    fit = fit_mixture(rows, 2, rng=0)
    assert fit.components.mean().min() > 1e-4
    new_rows = [[50, 50, 0, 0], [50, 49, 1, 0], [49] * 4]
    typical, one_unseen, many_unseen = fit.log_evidence(new_rows)
    assert typical - 10 < one_unseen < typical and np.isfinite(many_unseen)


def test_components_without_overdispersion_become_multinomials():
    fit = fit_mixture([[80, 20]] * 6 + [[30, 70]] * 2, 2, rng=0)
    assert_allclose(fit.weights, [0.75, 0.25])
    assert_allclose(fit.components.mean(), [[0.8, 0.2], [0.3, 0.7]], rtol=1e-4)
    assert_allclose(fit.components.concentration, 1e7)


@pytest.mark.parametrize("components", [1, 2, 3, 30])
@pytest.mark.parametrize(
    "rows",
    [
        [[5, 5], [5, 5]],
        [[3] * 12] * 12,
        [[9, 1, 0], [0, 0, 0]],
        [[9, 0, 0], [0, 9, 0], [1, 1, 0], [0, 0, 1]],
        [[10**11, 10**11], [3 * 10**11, 10**6], [1, 2]],
    ],
)
def test_redundant_components_preserve_likelihood(rows, components):
    fit = fit_mixture(rows, components, rng=0)
    assert fit.memberships.shape == (len(rows), components)
    assert_allclose(fit.memberships.sum(axis=1), 1, atol=1e-4)
    assert fit.log_likelihood > fit_mixture(rows, 1).log_likelihood - 1


def test_empty_row_is_ignored_and_gets_prior_weights():
    rows = MONTHS.to_numpy()
    fit = fit_mixture([[0, 0, 0, 0], *rows], 2, rng=0)
    assert fit.components == fit_mixture(rows, 2, rng=0).components
    assert_allclose(fit.memberships[0], fit.weights)


def test_labeled_rows_give_labeled_results():
    fit = fit_mixture(MONTHS, 2, rng=0)
    assert fit.components.labels == tuple(MONTHS.columns)
    assert fit.memberships.index.equals(MONTHS.index)
    assert fit.memberships.columns.equals(fit.weights.index)
    scores = fit.log_evidence(MONTHS)
    assert fit.log_evidence(MONTHS.iloc[:2, ::-1]).equals(scores.iloc[:2])
    assert_allclose(fit.log_evidence(MONTHS.iloc[5].to_dict()), scores.iloc[5])
    assert fit.log_evidence(MONTHS.iloc[:0]).empty
    with pytest.raises(ValueError, match="unknown label 'foggy'"):
        fit.log_evidence({"foggy": 3})


def test_sparse_rows_give_the_same_arrays():
    rows = MONTHS.to_numpy()
    dense, fit = fit_mixture(rows, 3, rng=0), fit_mixture(sparse.coo_matrix(rows), 3, 0)
    assert type(fit.weights) is type(fit.memberships) is np.ndarray
    assert_allclose(fit.components.alpha, dense.components.alpha)
    assert_allclose(fit.log_evidence(sparse.csr_array(rows)), dense.log_evidence(rows))


def test_progress_appears_only_after_delay(capsys, monkeypatch):
    fit_mixture(MONTHS, 2, rng=0)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(_progress, "DELAY", 0)
    fit_mixture(MONTHS, 2, rng=0)
    assert "fit_mixture: " in capsys.readouterr().err


def test_progress_delay_ignores_wall_clock_time(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "DELAY", 1e-9)
    monkeypatch.setattr(_progress.time, "thread_time", lambda: 0.0)
    fit_mixture(MONTHS, 2, rng=0)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("seed", range(1000, 1006))
def test_fit_is_within_one_nat_of_em_from_true_parameters(seed):
    assert measure_gain(*simulate_mixture(seed)) > -1


def test_fit_escapes_local_maximum_of_small_table():
    rows = np.loadtxt(Path(__file__).parent / "samples" / "mixture_60x20.txt")
    assert fit_mixture(rows, 5, rng=0).log_likelihood >= -30_297


def test_fit_warns_at_max_iter():
    with pytest.warns(RuntimeWarning, match="max_iter=1") as record:
        assert fit_mixture(MONTHS, 3, rng=0, max_iter=1).converged is False
    assert [warning.filename for warning in record] == [__file__]


def test_single_initialization_converges():
    assert fit_mixture(MONTHS, 2, rng=0, n_init=1).converged is True


def test_predicted_memberships_match_fitted_memberships():
    fit = fit_mixture(MONTHS, 2, rng=0)
    expected, array = fit.memberships, MONTHS.to_numpy()
    pd.testing.assert_frame_equal(
        fit.predict_memberships(MONTHS.iloc[:, ::-1]), expected
    )
    single = fit.predict_memberships(MONTHS.iloc[5].to_dict())
    pd.testing.assert_series_equal(single, expected.iloc[5], check_names=False)
    assert fit.predict_memberships(MONTHS.iloc[:0]).shape == (0, 2)
    for rows in array, sparse.csr_array(array), array.reshape(26, 12, 4):
        assert_allclose(np.reshape(fit.predict_memberships(rows), (-1, 2)), expected)


def test_mixture_survives_pickle():
    fit = fit_mixture(MONTHS, 2, rng=0)
    restored = pickle.loads(pickle.dumps(fit))
    assert restored.components == fit.components and restored.converged
    assert restored.predict_memberships(MONTHS).equals(fit.memberships)


@pytest.mark.parametrize("option", ["n_init", "max_iter"])
def test_nonpositive_option_raises(option):
    with pytest.raises(ValueError, match=f"{option}.*at least 1"):
        fit_mixture(MONTHS, 2, **{option: 0})


@pytest.mark.parametrize(
    ("rows", "components", "cause"),
    [
        (MONTHS, 0, "at least 1"),
        (MONTHS[:100], 100_000, "components is 100000; the limit is 1000"),
        (MONTHS, 2.5, "must be an integer"),
        ([3, 4], 2, "two or more rows"),
        ([[3, 0], [0, 4]], 2, "one category only"),
        ([[0.5, 0.5], [0.2, 0.8]], 2, "whole number"),
        ([[1, 2], [10**13, 1]], 2, r"sum of rows\[1\].*limit"),
    ],
)
def test_invalid_input_raises_with_cause(rows, components, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        fit_mixture(rows, components)
