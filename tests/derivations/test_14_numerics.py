import numpy as np
import pytest
from routes import close, normalizer, sequence, urn
from scipy import integrate, special, stats

from dirichlet_book import Dirichlet, log_beta, log_evidence
from dirichlet_book._numerics import remainders


def integrate_binet(a):
    """What ln Γ(a) adds to a ln a - a, from Binet's integral."""

    def evaluate_integrand(t):
        return 2 * np.arctan(t / a) / np.expm1(2 * np.pi * t)

    area = integrate.quad(evaluate_integrand, 0, 20, epsabs=0, epsrel=1e-13)[0]
    return np.log(2 * np.pi / a) / 2 + area


@pytest.mark.equation("eq-log-beta")
def test_log_beta_matches_grid_integral(printed, alpha):
    """Compared with the logarithm of the kernel's integral, added up over a fine grid
    on the simplex. The package's `log_beta` must agree.
    """
    printed.holds(alpha=alpha, B=normalizer)
    assert log_beta(alpha) == close(np.log(normalizer(alpha)))


@pytest.mark.equation("eq-gamma-split")
@pytest.mark.parametrize("a", [0.7, 3.4, 41.5])
def test_gamma_split_matches_binet_integral(printed, a):
    """The remainder *g* is computed from Binet's formula, an integral that uses no
    gamma function, and ln Γ comes from SciPy. The package's remainder must agree.
    """
    printed.holds(a=a, g=integrate_binet)
    assert remainders.compute_log_gamma_remainder(np.array([a])) == close(
        integrate_binet(a)
    )


@pytest.mark.equation("eq-stirling")
@pytest.mark.parametrize("a", [31.7, 12.3, 2.6])
def test_stirling_series_is_within_truncation_error(printed, a):
    """Compared with the exact remainder from Binet's formula, an integral for it. The
    error may not exceed the first term that the series leaves out.
    """
    printed.holds(
        a=a, g=integrate_binet, within=1 / (1260 * a**5) / abs(integrate_binet(a))
    )


@pytest.mark.equation("eq-log-beta-split")
def test_log_beta_split_matches_integrals(printed, alpha):
    """Each part is found separately: *B* by adding up the kernel over a fine grid, *g*
    from an exact integral for it (Binet's formula), and *G* from the package.
    """
    printed.holds(
        alpha=alpha,
        B=normalizer,
        g=integrate_binet,
        G=remainders.compute_log_beta_remainder,
    )


@pytest.mark.equation("eq-deviance")
def test_deviance_matches_poisson_divergence(printed, a, b):
    """Compared with the Kullback-Leibler divergence between two Poisson distributions
    with these means, which is known to equal it. That is added up count by count.
    """

    def compute_poisson_divergence(a, m):
        return special.rel_entr(*stats.poisson([[a], [m]]).pmf(range(80))).sum()

    printed.holds(a=a, m=b, D=compute_poisson_divergence)


@pytest.mark.equation("eq-evidence-stable")
@pytest.mark.parametrize("strength", [1, 1e4])
def test_stable_evidence_matches_urn(printed, alpha, N, strength):
    """Compared with a sequence's probability from an urn, followed ball by ball, for a
    weak prior and for one 10,000 times as strong. The package's `log_evidence` must
    agree.
    """
    alpha = strength * alpha
    probability = urn(alpha, sequence(N))
    printed.holds(
        {r"p(\mathcal{D})": probability},
        alpha=alpha,
        N=N,
        hat_alpha=alpha + N,
        p=Dirichlet(alpha).update(N).mean(),
        D=special.kl_div,
        G=remainders.compute_log_beta_remainder,
    )
    assert log_evidence(N, Dirichlet(alpha)) == close(np.log(probability))
