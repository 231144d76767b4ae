import numpy as np
import pytest
from routes import density, expectation, points, sequence
from scipy import stats

X, Y = np.array([1.9, -0.4, 3.3, 0.7]), np.array([2.0, 0.3, 1.1, -1.6])
U = np.array([3, 1, 5, 2])


@pytest.mark.equation("eq-bootstrap-posterior")
@pytest.mark.parametrize("counts", [[5, 2], [3, 1, 4]])
def test_bootstrap_posterior(printed, counts):
    """Compared at three points with prior times likelihood, for a prior whose
    parameters are almost zero (a trillionth each). The three ratios must be equal.
    """
    faded = np.full(len(counts), 1e-12)
    named = {
        r"p(\boldsymbol\theta \mid \mathcal{D})": lambda theta: density(
            theta, faded, sequence(counts)
        )
    }
    printed.holds(named, varying={"theta": points(len(counts))}, N=counts)


@pytest.mark.equation("eq-bootstrap-variance")
def test_bootstrap_variance(printed):
    """Compared with the variance of a weighted mean of four values, as the weights
    range over a fine grid on the simplex.
    """
    variance = expectation(lambda theta: (X @ theta - X.mean()) ** 2, np.ones(4))
    named = {r"\operatorname{Var}[s]": variance}
    printed.holds(named, sigma=X.std(), x=X, bar_x=X.mean(), N=4)


@pytest.mark.equation("eq-weighted-slope")
def test_weighted_slope(printed):
    """Each point is repeated in proportion to its weight, and the formula must equal
    the slope of NumPy's ordinary least-squares line through them all.
    """
    x, y = np.repeat(X, U), np.repeat(Y, U)
    slope = np.polyfit(x, y, 1)[0]
    letters = {"x": X, "y": Y, "bar_x": x.mean(), "bar_y": y.mean()}
    printed.holds(b=slope, theta=U / U.sum(), N=4, **letters)


@pytest.mark.equation("eq-weighted-bootstrap")
def test_weighted_bootstrap(printed):
    """We write out a population of 94, and work out the shares in which an uneven
    survey would see its four kinds. With the weights, the formula must give back the
    population's mean.
    """
    members = np.array([30, 7, 45, 12])
    shown = members / U
    mean = np.repeat(X, members).mean()
    printed.holds(s=mean, theta=shown / shown.sum(), u=U, x=X, N=4)


@pytest.mark.equation("eq-effective-size")
def test_effective_size(printed):
    """We list all 16 outcomes of four coins, and find the variance of their weighted
    mean. The formula must equal one coin's variance divided by that.
    """
    coins = 2 * np.indices([2] * 4).reshape(4, -1) - 1
    variance = np.average(coins, axis=0, weights=U).var()
    printed.holds({r"N_{\mathrm{eff}}": coins[0].var() / variance}, u=U, N=4)


@pytest.mark.equation("eq-bootstrap-correction")
def test_bootstrap_correction(printed):
    """A draw that is 1.3 standard deviations above the mean must become the point of
    Student's t distribution that 1.3 and the chi-squared value define, scaled by the
    standard error that SciPy computes.
    """
    variance = expectation(lambda theta: (X @ theta - X.mean()) ** 2, np.ones(4))
    t = 1.3 / np.sqrt(2.2 / 3)
    named = {r"\tilde{s}": X.mean() + t * stats.sem(X)}
    draw = X.mean() + 1.3 * np.sqrt(variance)
    printed.holds(named, s=draw, bar_x=X.mean(), G=4, w=2.2)
