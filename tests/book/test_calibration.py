"""A quick, seeded run of the simulations behind the book's table of coverage."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration import generate_scenarios, measure_coverage

REPETITIONS = 150


@pytest.mark.parametrize(
    "scenario",
    list(generate_scenarios()),
    ids=lambda s: f"{s.quantity}: {s.description}",
)
def test_coverage_is_consistent_with_at_least_90_percent(scenario):
    coverage = measure_coverage(scenario, REPETITIONS, np.random.default_rng(0))
    assert coverage >= stats.binom.ppf(0.01, REPETITIONS, 0.9) / REPETITIONS
