"""The simplex: points whose entries are non-negative and sum to one (chapter 2)."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._labels.conversion import convert_to_numbers
from ._labels.results import CategoryValues, label_categories
from ._numerics.arrays import Array, sum_rows
from ._numerics.quadrature import integrate_tanh_sinh
from ._table import Data
from ._validation import (
    build_sum_error,
    check_category_count,
    validate_fraction,
    validate_integer,
    validate_points,
    validate_weights,
)

__all__ = ["grid", "integrate", "normalize", "to_cartesian"]

MAX_GRID_ENTRIES = 50_000_000
MAX_INTEGRATION_POINTS = 40_000_000


def normalize(x: Data) -> CategoryValues:
    """Divide non-negative numbers by their sum, along the last axis. Labels stay.

    Examples
    --------
    >>> normalize([2, 3, 5])
    array([0.2, 0.3, 0.5])
    >>> normalize({"no": 1, "yes": 3}).to_dict()
    {'no': 0.25, 'yes': 0.75}
    """
    table = convert_to_numbers(x, "x")
    check_category_count(table)
    weights = validate_weights(table)
    with np.errstate(over="ignore"):
        total = np.asarray(sum_rows(weights))
    if (is_invalid := (total == 0) | (total == np.inf)).any():
        requirement = "only a positive, finite sum can be rescaled to 1."
        raise build_sum_error(table, total, is_invalid, requirement)
    return label_categories(weights / total[..., None], table)


def grid(k: int, steps: int) -> Array:
    """Every point of the simplex whose entries are multiples of ``1 / steps``.

    Parameters
    ----------
    k : int
        The number of categories.
    steps : int
        The number of steps along an edge. A grid may hold 50 million numbers.

    Returns
    -------
    numpy.ndarray
        One point a row, boundary included.

    Examples
    --------
    >>> grid(3, 2)
    array([[0. , 0. , 1. ],
           [0. , 0.5, 0.5],
           [0. , 1. , 0. ],
           [0.5, 0. , 0.5],
           [0.5, 0.5, 0. ],
           [1. , 0. , 0. ]])
    """
    k = validate_integer(k, "k", minimum=2)
    steps = validate_integer(steps, "steps", minimum=1)
    slots = steps + k - 1
    # The first two conditions keep math.comb from computing millions of digits.
    is_too_large = slots > MAX_GRID_ENTRIES or min(k, steps) > 30
    if is_too_large or (n := math.comb(slots, k - 1)) * k > MAX_GRID_ENTRIES:
        raise ValueError(
            f"A grid with k={k} and steps={steps} exceeds the limit of "
            f"{MAX_GRID_ENTRIES:,} numbers. Use fewer steps, or draw random points."
        )
    # Stars and bars: k − 1 bars in a row of slots split the rest into k runs.
    choices = itertools.chain.from_iterable(itertools.combinations(range(slots), k - 1))
    bars = np.fromiter(choices, np.int32, n * (k - 1)).reshape(n, k - 1)
    return (np.diff(bars, prepend=np.int32(-1), append=np.int32(slots)) - 1) / steps


def to_cartesian(x: Data) -> Array:
    """Place points with K entries in a regular simplex of K − 1 dimensions.

    Every edge has length 1. In the triangle, the first category is at the top, the
    second at the bottom left (the origin) and the third at the bottom right. The
    tetrahedron stands on that triangle, with the fourth category above it. The segment
    runs from the first category at 0 to the second at 1.

    Examples
    --------
    >>> to_cartesian([[1, 0, 0], [0, 1, 0], [0, 0, 1]]).round(3)
    array([[0.5  , 0.866],
           [0.   , 0.   ],
           [1.   , 0.   ]])
    """
    table = convert_to_numbers(x, "x")
    check_category_count(table)
    points = np.asarray(normalize(validate_points(table)))
    k = points.shape[-1]
    if k > 2:
        points = points[..., [1, 2, 0, *range(3, k)]]
    # Vertex j rises along axis j, above the center of the vertices before it. So each
    # later vertex has 1/(j + 1) of its height on that axis.
    j = np.arange(1, k)
    later = np.cumsum(points[..., :0:-1], axis=-1)[..., ::-1] - points[..., 1:]
    return np.sqrt((j + 1) / (2 * j)) * (points[..., 1:] + later / (j + 1))


def integrate(f: Callable[[Array], Any], k: int, tolerance: float = 1e-9) -> float:
    """Integrate a function over the simplex, with respect to dθ₁ … dθ_(K−1).

    The rule knows nothing of the Dirichlet distribution, so it can check the formulas.
    It crowds its points toward the boundary, where `f` may be unbounded, and adds
    points until two estimates agree. Like any such rule, it can miss a narrow spike on
    top of a smooth function.

    Parameters
    ----------
    f : callable
        Takes an array of shape (n, k), one point a row, and returns n values.
    k : int
        The number of categories, from 2 to 5.
    tolerance : float
        The error allowed, relative to the integral of ``abs(f)``.

    Raises
    ------
    ValueError
        If the estimates don't converge, as when `f` has a jump or a very narrow peak.

    Examples
    --------
    >>> round(integrate(lambda x: x.prod(axis=1) ** -0.5, 3) / np.pi, 9)
    2.0
    """
    k = validate_integer(k, "k", minimum=2)
    tolerance = validate_fraction(tolerance, "tolerance")
    if k > 5:
        raise ValueError(f"k is {k}, but the limit is 5. Average over random draws.")
    # Limit the nodes, to keep the product of a point's entries above 1e-300.
    max_t = math.asinh(math.log(1e300) / math.comb(k, 2) / math.pi)
    nodes, estimates = 25, [math.inf]
    while nodes ** (k - 1) <= (MAX_INTEGRATION_POINTS if k > 2 else 1_000_000):
        estimate, scale, boundary_term = integrate_tanh_sinh(
            f, k, np.linspace(-max_t, max_t, nodes)
        )
        if max(abs(estimate - estimates[-1]), boundary_term) < tolerance * scale:
            return estimate
        estimates.append(estimate)
        nodes = int(1.4 * nodes)
    raise ValueError(
        f"The integral of f did not converge to tolerance={tolerance:g}: the last "
        f"estimates were {estimates[-2]:.10g} and {estimates[-1]:.10g}. f may have a "
        "jump or a narrow peak, or grow too fast at the boundary."
    )
