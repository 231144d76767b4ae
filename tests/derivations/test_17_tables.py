from itertools import combinations

import numpy as np
import pytest
from routes import (
    DRAWS,
    close,
    density,
    expectation,
    independent,
    is_dirichlet,
    points,
    same_law,
    sequence,
    urn,
)
from scipy import stats

CELLS = np.array([[2.3, 0.8], [1.4, 3.1]])


def flat_urn(counts):
    return urn(np.ones(len(counts)), sequence(counts))


@pytest.mark.claim("thm-cells-rows")
def test_cells_and_rows(rng):
    """We take 200,000 draws of a table with six cells. The row totals and the shares
    within each row must have the average powers and products of the stated Dirichlets,
    and a statistical test must find no link among them.
    """
    alpha = np.array([[2.3, 0.8, 1.2], [1.4, 3.1, 0.9]])
    theta = rng.dirichlet(alpha.ravel(), DRAWS).reshape(-1, 2, 3)
    totals = theta.sum(axis=2)
    first, second = (theta[:, g] / totals[:, [g]] for g in (0, 1))
    assert is_dirichlet(first, alpha[0]) and is_dirichlet(second, alpha[1])
    assert is_dirichlet(totals, alpha.sum(axis=1))
    for x, y in combinations([first[:, 0], second[:, 1], totals[:, 0]], 2):
        assert independent(x, y)
    assert not independent(theta[:, 0, 0], totals[:, 0])


@pytest.mark.equation("eq-flat-evidence")
def test_flat_evidence(printed, N, K):
    """Compared with a sequence's probability from an urn that starts with one ball of
    each color, followed ball by ball.
    """
    printed.holds({r"p(\text{columns})": flat_urn(N)}, C=N, N=N.sum(), K=K)


@pytest.mark.equation("eq-independence")
def test_independence(printed, table):
    """Compared with the probability of the data from one urn of cells, divided by their
    probability from an urn of rows and an urn of columns.
    """
    table = np.vstack([table, table[0] + 1])
    R, C = table.sum(axis=1), table.sum(axis=0)
    factor = flat_urn(table.ravel()) / flat_urn(R) / flat_urn(C)
    printed.holds(BF=factor, N=table, R=R, C=C, G=len(table))


@pytest.mark.equation("eq-odds-ratio")
def test_odds_ratio(printed):
    """Compared with the odds ratio that SciPy computes from a two-by-two table of
    counts.
    """
    counts = np.array([[12, 5], [7, 19]])
    ratio = stats.contingency.odds_ratio(counts, kind="sample").statistic
    printed.holds(OR=ratio, theta=counts / counts.sum())


@pytest.mark.equation("eq-log-odds-ratio")
def test_log_odds_ratio(printed):
    """Compared with the mean and variance of the log odds ratio over a fine grid of the
    four cells' probabilities, weighted by the density.
    """

    def log_ratio(theta):
        return np.log(theta[0] / theta[1]) - np.log(theta[2] / theta[3])

    mean = expectation(log_ratio, CELLS.ravel())
    variance = expectation(lambda t: (log_ratio(t) - mean) ** 2, CELLS.ravel())
    named = {
        r"\mathbb{E}[\ln \mathrm{OR}]": mean,
        r"\operatorname{Var}[\ln \mathrm{OR}]": variance,
    }
    printed.holds(named, hat_alpha=CELLS)


@pytest.mark.equation("eq-standardized")
def test_standardized(printed):
    """We list 90 applicants to three departments, and give each the men's chance of
    admission and then the women's. The formula must equal the difference of the two
    averages.
    """
    applied = np.array([20, 45, 25])
    p, q = np.array([0.6, 0.35, 0.1]), np.array([0.8, 0.3, 0.15])
    gap = np.repeat(p, applied).mean() - np.repeat(q, applied).mean()
    printed.holds(Delta=gap, w=applied / 90, p=p, q=q, D=3)


@pytest.mark.equation("eq-accuracy")
def test_accuracy(printed, rng):
    """Compared with the Beta density whose parameters are the sums of the cells on and
    off the diagonal. The accuracies of 200,000 draws of the whole matrix must follow
    that Beta.
    """
    counts, a = np.array([[5, 1, 0], [2, 4, 0], [0, 1, 6]]), 0.4
    cells = counts + a
    right, wrong = np.trace(cells), cells[~np.eye(3, dtype=bool)].sum()
    draws = rng.dirichlet(cells.ravel(), DRAWS)[:, ::4].sum(axis=1)
    assert same_law(draws, stats.beta(right, wrong).cdf)
    named = {r"p(t \mid \mathcal{D})": density([0.7, 0.3], [right, wrong])}
    printed.holds(named, t=0.7, r=15, N=19, K=3, a=a)


@pytest.mark.equation("eq-macro-f1")
def test_macro_f1(printed):
    """Each class's precision and recall are computed separately, SciPy takes their
    harmonic mean, and the results are averaged.
    """
    theta = points(9)[0].reshape(3, 3)
    hits = theta.diagonal()
    each = stats.hmean([hits / theta.sum(axis=0), hits / theta.sum(axis=1)])
    printed.holds(F=each.mean(), theta=theta)


@pytest.mark.equation("eq-permutation")
def test_permutation(printed, rng):
    """Compared with the p-value that SciPy's permutation test reports after 99
    shuffles. Of the 100 ranks that the real data could take, exactly 5 must give 0.05
    or less.
    """
    data = rng.normal(size=(2, 30))
    test = stats.permutation_test(
        data,
        lambda x, y: x.mean() - y.mean(),
        n_resamples=99,
        alternative="greater",
        random_state=rng,
    )
    b = int(np.sum(test.null_distribution >= test.statistic))
    printed.holds(p=test.pvalue, b=b, S=99)
    assert np.mean((np.arange(100) + 1) / 100 <= 0.05) == close(0.05)


@pytest.mark.equation("eq-cramers-v")
def test_cramers_v(printed):
    """Compared with the value that SciPy computes from a three-by-four table of
    counts.
    """
    counts = np.array([[12, 5, 3, 9], [7, 19, 4, 2], [1, 6, 14, 8]])
    theta = counts / counts.sum()
    margins = {"r": theta.sum(axis=1), "c": theta.sum(axis=0)}
    V = stats.contingency.association(counts)
    printed.holds(V=V, theta=theta, J=3, G=3, K=4, **margins)
