"""`fit_regression` finds the posterior mode, is calibrated, and rejects bad input."""

import dataclasses
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import optimize, special, stats

from benchmarks.regression import sample_counts, simulate_coverage
from dirichlet_book import datasets
from dirichlet_book._numerics import regression as numerics
from dirichlet_book.analysis import fit_regression

# SciPy 1.18's trust-exact calls a function that NumPy 2.6 deprecates.
pytestmark = pytest.mark.filterwarnings("error", "ignore:numpy.isfortran")

HARMONIC = "np.sin(np.pi * month / 6) + np.cos(np.pi * month / 6)"


@pytest.fixture
def data():
    columns = {"x": np.random.default_rng(0).normal(size=30), "g": list("abc") * 10}
    return pd.DataFrame(columns, pd.Index([f"s{i}" for i in range(30)], name="site"))


@pytest.fixture
def counts(data):
    logits = np.outer(data.x, [1, -0.5, 0])
    values = sample_counts(np.random.default_rng(1), logits, 40, 8)
    return pd.DataFrame(values, data.index, ["oak", "elm", "ash"])


def test_fit_matches_generic_optimizer_and_numerical_hessian(counts, data):
    x = np.column_stack([np.ones(30), data.x])

    def compute_loss(parameters):
        logits = np.column_stack([x @ parameters[1:].reshape(2, 2).T, np.zeros(30)])
        alpha = np.exp(parameters[0]) * special.softmax(logits, axis=1)
        log_likelihood = stats.dirichlet_multinomial.logpmf(counts.values, alpha, 40)
        # The scaled coefficients have the same sum of squares as the logits' mean.
        penalty = 3 * logits.var(axis=1).mean() / (2 * 5**2)
        return penalty - log_likelihood.sum() - stats.logistic.logpdf(parameters[0])

    mode = optimize.minimize(compute_loss, np.zeros(5), jac="3-point").x
    steps = 1e-3 * np.eye(5)
    differences = [
        compute_loss(mode + a + b)
        + compute_loss(mode - a - b)
        - compute_loss(mode + a - b)
        - compute_loss(mode - a + b)
        for a in steps
        for b in steps
    ]
    variance = np.diag(np.linalg.inv(np.reshape(differences, (5, 5)) / 4e-6))[1:]
    low, high = stats.t.interval(0.8, 56, mode[1:], np.sqrt(variance * 30 / 28))
    fit = fit_regression(counts, "x", data, mass=0.8)
    assert_allclose(fit.coefficients.T, [mode[1:], low, high], atol=2e-5)
    assert fit.concentration == pytest.approx(np.exp(mode[0]), rel=1e-4)
    expected = stats.dirichlet_multinomial.logpmf(
        counts.values, fit.predict(data).alpha, 40
    )
    assert fit.log_likelihood == pytest.approx(expected.sum(), abs=1e-8)


def test_chicago_log_likelihood_is_near_the_unpenalized_maximum():
    fit = fit_regression(datasets.chicago_months(), HARMONIC)
    assert -1931.816 - 0.02 < fit.log_likelihood < -1931.816


def test_level_without_a_category_gets_finite_coefficients():
    fit = fit_regression(datasets.chicago_months(), "C(month)")
    assert np.isfinite(fit.coefficients).all(axis=None)
    assert fit.predict({"month": [7]}).mean()["snowy"].item() < 1e-3


def test_intervals_cover_the_truth():
    for scenario, coverage in simulate_coverage(np.random.default_rng(0), 60):
        assert coverage >= 0.9, scenario


@pytest.mark.parametrize("total", [1, 30, 10**9])
@pytest.mark.parametrize("concentration", [0.1, 50, np.inf])
def test_fit_converges_with_an_empty_reference(total, concentration, data):
    logits = np.outer(data.x, [1, 0, 0])
    values = sample_counts(np.random.default_rng(2), logits, total, concentration)
    fit = fit_regression(np.pad(values, [(0, 0), (0, 1)]), "x", data)
    assert np.isfinite(fit.coefficients).all(axis=None)
    assert np.isfinite(fit.concentration)
    if total == 1:
        assert fit.concentration == pytest.approx(1, abs=1e-3)


def test_iteration_limit_raises(counts, data, monkeypatch):
    monkeypatch.setattr(numerics, "MAX_ITERATIONS", 1)
    with pytest.raises(RuntimeError, match="did not converge in 1 iterations"):
        fit_regression(counts, "x", data)


def test_result_is_labeled_frozen_and_picklable(counts, data):
    fit = fit_regression(counts, "scale(x) + g", data)
    assert fit.reference == "ash"
    assert fit.coefficients.index.names == ["category", "term"]
    assert fit.coefficients.index.unique("category").tolist() == ["oak", "elm"]
    assert fit.coefficients.columns.tolist() == ["mean", "low", "high"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.concentration = 1
    restored = pickle.loads(pickle.dumps(fit))
    assert restored.coefficients.attrs == {"mass": 0.95}
    assert_frame_equal(restored.predict(data[:2]).mean(), fit.predict(data).mean()[:2])


def test_predictions_ignore_column_order_and_predictor_units(counts, data):
    expected = fit_regression(counts, "x + I(x**2)", data).predict(data)
    years = data.assign(x=1975 + 10 * data.x)
    fit = fit_regression(counts.iloc[:, ::-1], "x + I(x**2)", years)
    assert_allclose(fit.predict(years).alpha[:, ::-1], expected.alpha, rtol=1e-4)


@pytest.mark.parametrize(
    "convert",
    [
        lambda c, d: (c, "~ x + g", d),
        lambda c, d: (c, "counts ~ x + g", d),
        lambda c, d: (c, "x + g", d[::-1]),
        lambda c, d: (c, "x + g", d[::-1].reset_index()),
        lambda c, d: (c, "x + g", d.convert_dtypes()),
        lambda c, d: (c.set_index([d.x, d.g]), "x + g"),
        lambda c, d: (c.set_index([d.x, d.g]), "x + g", d[["g", "x"]][::-1]),
        lambda c, d: (c.to_numpy(), "x + g", d.to_dict("list")),
        lambda c, d: (pd.concat([c, 0 * c]), "x + g", pd.concat([d, d])),
    ],
)
def test_equivalent_arguments_give_the_same_fit(convert, counts, data):
    expected = fit_regression(counts, "x + g", data).coefficients
    actual = fit_regression(*convert(counts, data)).coefficients
    assert_allclose(actual, expected, atol=1e-10)


def test_fit_leaves_data_unchanged(counts, data):
    data = data.convert_dtypes()
    expected = data.copy()
    fit_regression(counts, "x + g", data).predict(data)
    assert_frame_equal(data, expected)


def test_predictions_are_labeled_as_the_counts(counts, data):
    batch = fit_regression(counts, "x", data).predict(data[::-1].reset_index())
    assert batch.labels == ("oak", "elm", "ash")
    assert batch.groups.equals(counts.index[::-1])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + depth", r"formula .* \['x', 'g', 'site'\].*`depth`"),
        ("x +", "formula can't be evaluated"),
        ("x ~ g", "formula is 'x ~ g'"),
        ("0", "formula has 0 terms"),
        ("x + I(2 * x + 1e6)", r"'I\(2 \* x \+ .*collinear"),
        ("I(0 * x + 3)", r"'I\(0 \* x \+ 3\)', which is constant"),
        ("C(x < 9)", r"'C\(x < 9\)', which is constant"),
        ("np.log(x)", r"`np.log\(x\)` contains null"),
        ("site", "counts has 30 nonempty rows.* 30 terms of formula need 33"),
    ],
)
def test_invalid_formula_raises(formula, message, counts, data):
    with pytest.raises(ValueError, match=message):
        fit_regression(counts, formula, data)


@pytest.mark.parametrize(
    ("formula", "column", "value", "message"),
    [
        ("x", "x", np.nan, "data.*`x` contains null"),
        ("g", "g", None, "data.*`g` contains null"),
        ("I(x > 0)", "x", np.nan, r"data\['x'\] is missing in row 's3'"),
        ("x", "x", np.inf, "'x' is inf in row 's3' of data"),
    ],
)
def test_nonfinite_predictor_raises(formula, column, value, message, counts, data):
    data.loc["s3", column] = value
    with pytest.raises(ValueError, match=message):
        fit_regression(counts, formula, data)


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda c, d: (c, d[1:]), "data has 29 rows and counts has 30"),
        (lambda c, d: (c, d.reset_index(drop=True)), r"data has the index \[0, 1"),
        (lambda c, d: (c, d.rename({"s3": "t3"})), "data.*'t3'"),
        (lambda c, d: (c, d[["x", "x"]]), "data repeats a column"),
        (lambda c, d: (c, {"x": [1], "y": [1, 2]}), "data must be a table"),
        (lambda c, d: (c.assign(total=c.sum(axis=1)), d), "counts .* 'total'"),
        (lambda c, d: (c * 10**8, d), r"The sum of counts\['s0'\]"),
        (lambda c, d: (c[:4], d[:4]), "counts has 4 nonempty rows.* need 5"),
    ],
)
def test_invalid_table_raises(convert, message, counts, data):
    counts, data = convert(counts, data)
    with pytest.raises(ValueError, match=message):
        fit_regression(counts, "x", data)


def test_small_effective_sample_raises():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(1, [0.5, 0.5], 60)
    with pytest.raises(ValueError, match=r"size of 60.* need 100: about 100 such rows"):
        fit_regression(counts, "C(g)", {"g": np.arange(60) % 10})


def test_too_many_coefficients_raises(data):
    with pytest.raises(ValueError, match=r"2 terms .* 1002 categories.* 2000"):
        fit_regression(np.ones((30, 1002)), "x", data)


@pytest.mark.parametrize("level", ["d", 1])
def test_predict_rejects_unseen_level(level, counts, data):
    with pytest.raises(ValueError, match=f"data has levels .*{level}"):
        fit_regression(counts, "g", data).predict({"g": [level]})


def test_failed_predict_leaves_the_fit_unchanged(counts, data):
    fit = fit_regression(counts, "x", data)
    expected = fit.predict(data)
    with pytest.raises(ValueError, match="`x`"):
        fit.predict({"x": ["high"]})
    assert fit.predict(data) == expected


def test_memory_is_below_rows_times_coefficients():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(20_000, 19))).add_prefix("x")
    counts = sample_counts(rng, np.zeros((20_000, 16)), 5, 50)
    tracemalloc.start()
    fit = fit_regression(counts, " + ".join(data), data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(counts) * len(fit.coefficients)


def test_term_that_depends_on_other_rows_raises_in_predict():
    months = datasets.chicago_months()
    for formula in "I(year - year.mean())", "I(year / year.max())":
        with pytest.raises(ValueError, match="depends on other rows"):
            fit_regression(months, formula).predict({"year": [1970]})
    fit = fit_regression(months, "center(year)")
    every_row = fit.predict(months.index.to_frame())
    assert_allclose(fit.predict({"year": 1990}).alpha, every_row.alpha[-1:])


def test_predictor_among_the_categories_raises():
    table = datasets.chicago_months().assign(wet=lambda t: t["rainy"] // 9)
    with pytest.raises(ValueError, match="'wet' is both a predictor"):
        fit_regression(table, "wet", table)


def test_unused_levels_are_dropped():
    months = datasets.chicago_months()
    data = months.index.to_frame().astype("category")
    is_kept = (data["month"] != 12).to_numpy()
    fit = fit_regression(months[is_kept], "month", data[is_kept])
    assert len(fit.coefficients) == 3 * 11
    assert_allclose(fit.predict(data.iloc[[3]]).alpha, fit.predict({"month": 4}).alpha)
