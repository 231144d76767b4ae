"""Grids, coordinates and integration."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from dirichlet_book import Dirichlet, simplex


@pytest.mark.parametrize(("k", "steps"), [(2, 1), (3, 7), (4, 10), (40, 2)])
def test_grid_has_every_point_once(k, steps):
    points = simplex.grid(k, steps)
    numerators = np.round(points * steps)
    assert (points == numerators / steps).all()
    assert numerators.min() == 0
    assert (numerators.sum(axis=1) == steps).all()
    assert (
        len(np.unique(numerators, axis=0))
        == len(numerators)
        == math.comb(steps + k - 1, steps)
    )


@pytest.mark.parametrize(("k", "steps"), [(3, 10**4), (10, 100), (10**9, 10**9)])
def test_grid_rejects_size_above_limit(k, steps):
    with pytest.raises(ValueError, match="50,000,000"):
        simplex.grid(k, steps)


@pytest.mark.parametrize("k", [2, 3, 4, 9])
def test_coordinates_are_those_of_a_regular_simplex(k):
    vertices = simplex.to_cartesian(np.eye(k))
    assert vertices.shape == (k, k - 1)
    assert_allclose(pdist(vertices), 1)
    points = np.random.default_rng(0).dirichlet(np.ones(k), (2, 5))
    assert_allclose(simplex.to_cartesian(points), points @ vertices)


def test_tetrahedron_base_matches_triangle():
    height = math.sqrt(3) / 2
    expected = [
        [0.5, height, 0],
        [0, 0, 0],
        [1, 0, 0],
        [0.5, height / 3, (2 / 3) ** 0.5],
    ]
    assert_allclose(simplex.to_cartesian(np.eye(4)), expected)


@pytest.mark.parametrize(
    "alpha",
    [
        [0.05, 0.5],
        [1, 1, 1],
        [0.1, 0.1, 0.1],
        [0.5, 5, 5],
        [73, 58, 14],
        [0.5, 0.5, 0.5, 0.5],
        [2, 3, 4, 5],
    ],
)
def test_integrate_matches_beta_function(alpha):
    expected = math.prod(map(math.gamma, alpha)) / math.gamma(sum(alpha))
    exponent = np.array(alpha) - 1
    actual = simplex.integrate(lambda x: np.exp(np.log(x) @ exponent), len(alpha))
    assert_allclose(actual, expected, rtol=1e-9)


def test_integrate_rejects_peak_between_nodes():
    with pytest.raises(ValueError, match="narrow peak"):
        simplex.integrate(Dirichlet([2e16, 3e16]).pdf, 2)


def test_integrate_matches_closed_forms():
    assert_allclose(simplex.integrate(lambda x: np.exp(x[:, 2]), 3), math.e - 2)
    assert abs(simplex.integrate(lambda x: x[:, 0] - x[:, 2], 3)) < 1e-12
    assert_allclose(simplex.integrate(lambda x: 1, 5, tolerance=1e-4), 1 / 24, 1e-4)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: x[:, 0] > 0.3, "did not (settle|converge)"),
        (lambda x: 1 / x[:, 0], "did not (settle|converge)"),
        (lambda x: x, "one value for each row"),
        (lambda x: np.nan * x[:, 0], "f is nan"),
    ],
)
def test_integrate_rejects_invalid_integrand(f, message):
    with pytest.raises(ValueError, match=message):
        simplex.integrate(f, 2)
