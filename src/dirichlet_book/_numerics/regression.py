"""The posterior mode of a Dirichlet-multinomial regression, and its curvature.

`parameters` holds ln α₀, then the coefficients of each category but the last. The
columns of `x` are orthogonal, each with a mean square of 1.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import linalg, optimize, special

from .arrays import Array, sum_rows
from .polya import compute_log_pmf
from .remainders import compute_digamma_remainder_difference, compute_trigamma_remainder

PRIOR_SD = 5.0
MIN_ALPHA = 1e-100  # keeps ψ′(α), about 1/α², finite
BLOCK_ENTRIES = 200_000
MAX_ITERATIONS = 200


def compute_alpha(parameters: Array, x: Array) -> Array:
    """α = α₀ softmax(x b), for each row of x."""
    logits = x @ parameters[1:].reshape(-1, x.shape[1]).T
    mean = special.softmax(np.column_stack([logits, np.zeros(len(x))]), axis=1)
    return np.maximum(np.exp(parameters[0]) * mean, MIN_ALPHA)


def compute_log_likelihood(parameters: Array, x: Array, counts: Array) -> float:
    alpha = compute_alpha(parameters, x)
    return float(compute_log_pmf(counts, sum_rows(counts), alpha).sum())


def _differentiate_log_rising(a: Array, n: Array) -> tuple[Array, Array]:
    """The first two derivatives of ln Γ(a + n) − ln Γ(a) with respect to ln a."""
    first, second = np.zeros((2, *n.shape))
    is_positive = n > 0
    a, n = a[is_positive], n[is_positive]
    digamma = np.log1p(n / a) + compute_digamma_remainder_difference(a, n)
    trigamma = compute_trigamma_remainder(a + n) - compute_trigamma_remainder(a)
    first[is_positive] = a * digamma
    second[is_positive] = a * (digamma + a * trigamma - n / (a + n))
    return first, second


def _differentiate_log_likelihood(
    parameters: Array, x: Array, counts: Array
) -> tuple[Array, Array]:
    """The gradient and the Hessian, by the chain rule through ln α and the logits."""

    def multiply_by_x(values: Array) -> Array:  # a column for each coefficient
        return (values[:, :-1, None] * x[:, None]).reshape(len(x), -1)

    alpha = compute_alpha(parameters, x)
    concentration = sum_rows(alpha)[:, None]
    mean = alpha / concentration
    g, h = _differentiate_log_rising(alpha, counts)
    g_0, h_0 = _differentiate_log_rising(concentration, sum_rows(counts)[:, None])
    g_sum, h_sum = sum_rows(g)[:, None], sum_rows(h)[:, None]
    gradient = np.append((g_sum - g_0).sum(), (g - g_sum * mean)[:, :-1].T @ x)

    # In one row's logits, the Hessian is diag(h − g_sum mean) − v meanᵀ − mean vᵀ.
    hessian = np.empty((len(parameters), len(parameters)))
    outer = multiply_by_x(h - (g_sum + h_sum) * mean / 2).T @ multiply_by_x(mean)
    blocks = (multiply_by_x(h - g_sum * mean).T @ x).reshape(-1, *2 * x.shape[1:])
    hessian[1:, 1:] = linalg.block_diag(*blocks) - outer - outer.T
    mixed = (h - h_sum * mean)[:, :-1].T @ x
    hessian[0] = hessian[:, 0] = np.append((h_sum - h_0).sum(), mixed)
    return gradient, hessian


def compute_loss(
    parameters: Array, x: Array, counts: Array
) -> tuple[float, Array, Array]:
    """The negative log posterior, its gradient and its Hessian."""
    # The prior is on each coefficient's deviation from its mean over all K categories,
    # so it doesn't depend on which is the reference.
    k = counts.shape[1]
    hessian = np.zeros((len(parameters), len(parameters)))
    hessian[1:, 1:] = np.kron(np.eye(k - 1) - 1 / k, np.eye(x.shape[1]) / PRIOR_SD**2)
    gradient = hessian @ parameters
    # A flat prior on ρ = 1/(α₀ + 1) gives ln α₀ the density ρ(1 − ρ) = α₀ρ².
    rho = special.expit(-parameters[0])
    loss = parameters @ gradient / 2 - parameters[0] - 2 * np.log(rho)
    gradient[0], hessian[0, 0] = 1 - 2 * rho, 2 * rho * (1 - rho)
    step = BLOCK_ENTRIES // len(parameters)
    for start in range(0, len(x), step):
        block = parameters, x[start : start + step], counts[start : start + step]
        block_gradient, block_hessian = _differentiate_log_likelihood(*block)
        loss -= compute_log_likelihood(*block)
        gradient -= block_gradient
        hessian -= block_hessian
    return loss, gradient, hessian


def find_mode(
    x: Array, counts: Array, on_iteration: Callable[[], object]
) -> tuple[Array, Array]:
    """Return the posterior mode, and the inverse of the loss's Hessian there."""
    logs = np.log(counts + 0.5)
    least_squares = (logs[:, :-1] - logs[:, -1:]).T @ x / len(x)
    # SciPy requests the Hessian separately, but it shares its work with the gradient.
    evaluate = lru_cache(2)(lambda key: compute_loss(np.frombuffer(key), x, counts))

    def has_converged(parameters: Array, tolerance: float) -> bool:
        """Whether the Newton step is below `tolerance` standard errors."""
        _, gradient, hessian = evaluate(parameters.tobytes())
        return 0 <= gradient @ np.linalg.solve(hessian, gradient) < tolerance**2

    def check_iteration(parameters: Array) -> None:
        on_iteration()
        if has_converged(parameters, 1e-4):  # no gradient tolerance suits all totals
            raise StopIteration

    result = optimize.minimize(
        lambda parameters: evaluate(parameters.tobytes())[:2],
        np.append(np.log(5 * counts.shape[1]), least_squares),
        method="trust-exact",
        jac=True,
        hess=lambda parameters: evaluate(parameters.tobytes())[2],
        callback=check_iteration,
        options={"maxiter": MAX_ITERATIONS, "max_trust_radius": 30, "gtol": 1e-8},
    )
    if not has_converged(result.x, 0.01):  # rounding error can stop SciPy early
        raise RuntimeError(
            f"The regression did not converge in {result.nit} iterations: "
            f"{result.message}"
        )
    return result.x, np.linalg.inv(result.hess)
