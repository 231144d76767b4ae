"""Each error names the argument, the value and the rule."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from dirichlet_book import (
    Dirichlet,
    DirichletMultinomial,
    count,
    kl_divergence,
    log_bayes_factor,
    log_beta,
    log_evidence,
    simplex,
)

pytestmark = pytest.mark.filterwarnings("error")

PRIOR = Dirichlet([1, 2, 3], ["a", "b", "c"])
BATCH = Dirichlet(np.ones((4, 3)))
THIRDS = [1 / 3] * 3


@pytest.mark.parametrize("use", [Dirichlet, log_beta])
@pytest.mark.parametrize(
    ("alpha", "message"),
    [
        ([5, 9, 0, 8], r"alpha\[2\] is 0.*Dirichlet\(\[1\] \* 4\).update\(counts\)"),
        ([1, -2], r"alpha\[1\] is -2.*positive"),
        ([[1, 1], [np.nan, 1]], r"alpha\[1, 0\] is nan.*finite"),
        ({"a": 1, "b": np.inf}, r"alpha\['b'\] is inf"),
        ([1, 1e-200], "1e-200.*from 1e-100"),
        ([3], "at least two"),
        (3, "at least two"),
        ([], "at least two"),
        ([[1, 2], [3]], "same length"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
    ],
)
def test_invalid_alpha_raises(use, alpha, message):
    with pytest.raises(ValueError, match=message):
        use(alpha)


@pytest.mark.parametrize(
    "use",
    [
        PRIOR.update,
        DirichletMultinomial(PRIOR, 6).logpmf,
        lambda counts: log_evidence(counts, PRIOR),
        lambda counts: log_bayes_factor(counts, PRIOR, THIRDS),
    ],
)
@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([4, -1, 3], r"counts\[1\] is -1.*negative"),
        ([4, -1.0, 3], r"counts\[1\] is -1.0.*negative"),
        ([1.5, 1.5, 3], r"counts\[0\] is 1.5.*whole.*survey weights.*effective"),
        ([1, np.nan, 3], r"counts\[1\] is nan.*missing"),
        ([1, None, 3], r"counts\[1\] is nan.*missing"),
        ([1, np.inf, 3], r"counts\[1\] is inf"),
        ([1, 10**30, 3], r"above 1e\+18"),
        ([10**18] * 3, r"sum of counts.*limit is 1e\+18"),
        ([3, 3], r"shape \(2,\).*3 categories"),
        (6, r"shape \(\).*3 categories"),
        ([[1], [2], [3]], r"shape \(3, 1\).*3 categories"),
        (["a", "b", "a"], r"counts\[0\] is 'a'.*count\(\)"),
        ({"a": 1, "bb": 5}, "unknown label 'bb'.*closest known one is 'b'"),
    ],
)
def test_invalid_counts_raise(use, counts, message):
    with pytest.raises(ValueError, match=message):
        use(counts)


@pytest.mark.parametrize(
    "use", [PRIOR.pdf, PRIOR.logpdf, lambda x: log_bayes_factor([1, 2, 3], PRIOR, x)]
)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([0.33, 0.33, 0.33], "is 0.99, but probabilities must sum to 1"),
        ([THIRDS, [20, 30, 50]], r"\[1\] is 100.0"),
        ([-0.1, 0.6, 0.5], r"\['a'\] is -0.1"),
        ([np.nan, 0.5, 0.5], r"\['a'\] is nan"),
        ([np.inf, 0.5, 0.5], "is inf"),
        ([0.5, 0.5], "3 categories"),
        ({"a": 0.5, "A": 0.5}, "'a' more than one value"),
    ],
)
def test_invalid_points_raise(use, x, message):
    with pytest.raises(ValueError, match=message):
        use(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Dirichlet([1, 1], ["a", "a "]), "'a' twice"),
        (lambda: Dirichlet([1, 1], ["a", None]), "blank or missing"),
        (lambda: Dirichlet([1, 1], ["a", "b", "c"]), "3 categories"),
        (lambda: Dirichlet({"a": 1, "b": 1}, ["a", "b", "c"]), "no value for 'c'"),
        (lambda: Dirichlet(pd.Series([1, 1], ["a", "a"])), "'a' twice"),
        (lambda: Dirichlet([0.5, 3]).mode(), r"alpha\[0\] is 0.5.*unbounded"),
        (lambda: Dirichlet([1, 1]).mode(), "flat"),
        (lambda: PRIOR.interval(95), "mass is 95"),
        (lambda: PRIOR.summary(np.nan), "mass is nan"),
        (lambda: PRIOR.marginal("d"), "unknown label 'd'"),
        (lambda: PRIOR.prob_greater("a", "A"), "must differ"),
        (lambda: PRIOR.aggregate({"x": "a", "y": ["b"]}), "'c' 0 times"),
        (lambda: PRIOR.aggregate({"x": ["a", "b"], "y": ["b", "c"]}), "'b' 2 times"),
        (lambda: PRIOR.aggregate({"x": ["a", "b", "c"]}), "at least two"),
        (lambda: PRIOR.aggregate({"x": ["a", "b", "c"], "y": []}), "empty"),
        (lambda: PRIOR.sample(-1), "size is -1"),
        (lambda: PRIOR.sample(rng=-1), "rng must be"),
        (lambda: PRIOR.logpdf_from_log(THIRDS), r"sum of exp\(log_x\) is 4.18"),
        (lambda: PRIOR.logpdf_from_log([np.nan, 0, 0]), r"exp\(log_x\) is nan"),
        (lambda: BATCH.logpdf([THIRDS] * 5), r"alpha \(4,\) and x \(5,\)"),
        (lambda: kl_divergence(PRIOR, Dirichlet([1, 1])), "3 categories and q has 2"),
        (lambda: kl_divergence(PRIOR, Dirichlet([3, 2, 1])), "q has none"),
        (lambda: kl_divergence(Dirichlet([3, 2, 1]), PRIOR), "no labels"),
        (lambda: DirichletMultinomial(PRIOR, 2.5), "n is 2.5"),
        (lambda: DirichletMultinomial(PRIOR, -1), "n is -1"),
        (lambda: DirichletMultinomial(BATCH, [1, 2]), r"alpha \(4,\) and n \(2,\)"),
        (lambda: DirichletMultinomial(PRIOR, 5).pmf([1, 2, 3]), "is 6.*n = 5"),
        (lambda: count(pd.DataFrame({"a": [1]})), "single column"),
        (lambda: count(["a"], by=[1, 2]), "by has 2 entries"),
        (lambda: count(["a"], []), "categories is empty"),
        (lambda: simplex.normalize([0, 0]), "sum of x is 0"),
        (lambda: simplex.normalize([2, -1]), r"x\[1\] is -1"),
        (lambda: simplex.to_cartesian([1, 1, 1]), "sum of x is 3"),
        (lambda: simplex.grid(1, 5), "k is 1"),
        (lambda: simplex.integrate(np.sum, 6), "limit is 5"),
    ],
)
def test_invalid_argument_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Dirichlet(None), "alpha must hold real numbers"),
        (lambda: Dirichlet([1j, 1]), "alpha must hold real numbers"),
        (lambda: Dirichlet([1, 1], "ab"), "labels must be a list"),
        (lambda: Dirichlet([1, 1], {"a", "b"}), "in order"),
        (lambda: PRIOR.sample(1e3), "size must be an integer"),
        (lambda: PRIOR.sample(rng="x"), "rng must be"),
        (lambda: PRIOR.interval("95%"), "mass must be a number"),
        (lambda: PRIOR.marginal(["a", "b"]), "one category"),
        (lambda: PRIOR.aggregate([["a"], ["b", "c"]]), "parts must map"),
        (lambda: log_evidence([1, 2], [1, 1]), "prior must be a Dirichlet"),
        (lambda: kl_divergence(PRIOR, [1, 1, 1]), "q must be a Dirichlet"),
        (lambda: DirichletMultinomial(5, PRIOR), "dirichlet must be a Dirichlet"),
        (lambda: PRIOR.update(sparse.csr_array([[1, 0, 2]])), "sparse.*toarray"),
        (lambda: count("abc"), "values must be a list"),
        (lambda: count([["a"], ["b"]]), r"values.*\['a'\]"),
    ],
)
def test_wrong_type_raises_type_error(call, message):
    with pytest.raises(TypeError, match=message):
        call()
