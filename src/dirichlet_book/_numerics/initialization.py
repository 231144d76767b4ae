"""Initial memberships for EM, as arrays with the axes (component, row)."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import linalg, sparse, special
from scipy.cluster import vq
from scipy.sparse.linalg import svds

from .arrays import Array

TEMPERATURE_SCHEDULES = [np.zeros(8), np.linspace(3, 0, 40)]  # in nats, for each sweep


def embed_rows(counts: sparse.csr_array, rank: int, rng: Generator) -> Array:
    """The square roots of the rows' shares, reduced to `rank` dimensions by SVD."""
    # The square root gives rare and common categories about the same variance.
    roots = (sparse.diags_array(1 / counts.sum(axis=1)) @ counts).sqrt()
    if min(roots.shape) <= rank:
        return roots.toarray()
    vectors, singular_values, _ = svds(roots, rank, rng=rng)
    return vectors * singular_values


def initialize_memberships(
    points: Array, component_count: int, n_init: int, rng: Generator
) -> Iterator[Array]:
    """Yield distinct k-means partitions, and random memberships every fourth time.

    K-means cannot separate components that differ only in concentration.
    """
    partitions = set()
    for index in range(n_init):
        if index % 4 == 1:
            yield rng.dirichlet(np.ones(component_count), len(points)).T
            continue
        centers, _ = vq.kmeans(points, rng.choice(points, component_count), thresh=1e-3)
        is_member = np.arange(component_count)[:, None] == vq.vq(points, centers)[0]
        if (partition := frozenset(map(bytes, is_member))) not in partitions:
            partitions.add(partition)
            yield 0.98 * is_member + 0.02 / component_count


def split_component(points: Array, membership: Array) -> Array:
    """The half of a component on one side of its mean, along its principal axis."""
    centered = points - np.average(points, axis=0, weights=membership)
    axes = linalg.svd(np.sqrt(membership)[:, None] * centered, full_matrices=False)[2]
    return membership * (centered @ axes[0] > 0)


def select_neighbors(points: Array, row: int, size: int) -> Array:
    """A mask of the `size` rows nearest to `row`, including itself."""
    distances = linalg.norm(points - points[row], axis=1)
    return np.isin(np.arange(len(points)), distances.argsort()[:size])


def move_rows(
    counts: sparse.csr_array, alpha: Array, memberships: Array, rng: Generator
) -> Iterator[Array]:
    """Move rows between components by simulated annealing, refitting for each move.

    With many categories, a row influences its own component so much that EM never moves
    it. Here components are multinomials, whose maximized log likelihood is a sum of
    n ln n, and counts are discounted for overdispersion as under Dir(`alpha`).
    """
    table, a, (k, n) = counts.astype(float), alpha[counts.indices], memberships.shape
    table.data = a * (special.digamma(a + table.data) - special.digamma(a))
    rows, totals = np.arange(n).repeat(np.diff(table.indptr)), table.sum(axis=1)

    def compute_gain(is_member: Array) -> Array:
        sums = is_member @ table
        cells = _compute_increment(sums[table.indices], table.data, is_member[rows])
        total = _compute_increment(sums.sum(), totals, is_member)
        weight = _compute_increment(is_member.sum(), np.ones(n), is_member)
        return np.bincount(rows, cells) - total + weight

    for schedule in TEMPERATURE_SCHEDULES:
        labels = memberships.argmax(axis=0)
        for temperature in schedule:
            gains = [compute_gain(labels == c) for c in range(k)]
            proposed = np.argmax(gains + temperature * rng.gumbel(size=(k, n)), axis=0)
            # Updating all rows at once would make pairs of rows swap indefinitely.
            labels = np.where(rng.random(n) < 0.5, proposed, labels)
        yield np.arange(k)[:, None] == labels


def _compute_increment(total: Array, part: Array, is_included: Array) -> Array:
    """n ln n for `total` with `part`, minus the same without it."""
    rest = np.maximum(total - is_included * part, 1e-9)
    return (rest + part) * np.log(rest + part) - rest * np.log(rest)
