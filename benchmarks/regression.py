"""`fit_regression`: its coverage, and its speed beside `MGLMreg` from R's MGLM."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from dirichlet_book import Dirichlet, datasets
from dirichlet_book.analysis import fit_regression

REPETITIONS = 3
TIE = "\N{NO-BREAK SPACE}"

METHOD = (
    "Both run with their default settings and compute standard errors. Times are "
    f"processor time on one thread, the median of {REPETITIONS} runs, without imports. "
    "This package's time includes evaluating the formula, while R's `MGLMreg` with "
    '`dist="DM"` is given numeric predictors. The models differ: MGLM has α = exp(Xb), '
    "so its concentration varies with the predictors, and it has P − 1 more "
    "parameters. The likelihoods are therefore not compared. The simulated tables come "
    "from this package's model, which MGLM's only approximates. A size is rows × "
    "categories, P counts the terms with the intercept, and N is a typical row's "
    "total. The last column gives the norm of MGLM's gradient where it stopped, which "
    "is near 0 at a maximum, and whether its standard errors are finite."
)

R_FIND_MGLM = 'cat(system.file(package="MGLM"))'
R_FIT = """
suppressMessages(library(MGLM))
cells <- as.matrix(read.table(file("stdin")))
y <- cells[, 1:{category_count}]
x <- cells[, -(1:{category_count}), drop=FALSE]
run <- function() fit <<- suppressWarnings(MGLMreg(y ~ x, dist="DM"))
seconds <- replicate({repetitions}, sum(system.time(try(run(), silent=TRUE))[1:2]))
norm <- if (exists("fit")) sqrt(sum(fit@gradient^2)) else NaN
cat(median(seconds), norm, as.integer(exists("fit") && all(is.finite(fit@SE))))
"""


class Scenario(NamedTuple):
    """The counts depend on a normal predictor x and on a factor with two levels."""

    row_count: int
    total: int
    concentration: float
    shares: tuple[float, ...] = (0.5, 0.3, 0.2)
    level_fraction: float = 0.5


SCENARIOS = {
    "6 rows of 100": Scenario(6, 100, 20),
    "500 rows of 100": Scenario(500, 100, 20),
    "30 rows, no overdispersion": Scenario(30, 100, np.inf),
    "30 rows, concentration 0.5": Scenario(30, 1000, 0.5),
    "60 rows of 1": Scenario(60, 1, 20),
    "30 rows of 20, two rare categories": Scenario(
        30, 20, 20, (0.002, 0.6, 0.388, 0.01)
    ),
    "40 rows, a level in 2 of them": Scenario(40, 50, 5, level_fraction=0.05),
}


def sample_counts(
    rng: np.random.Generator, logits: Any, totals: Any, concentration: float
) -> Any:
    theta = special.softmax(logits, axis=1)
    if np.isfinite(concentration):
        theta = Dirichlet(concentration * theta).sample(rng=rng)
    return rng.multinomial(totals, theta)


def simulate_intervals(rng: np.random.Generator, scenario: Scenario) -> Any:
    """Fit one simulated table, and return whether each interval covers the truth."""
    n, shares = scenario.row_count, scenario.shares
    x, g = rng.normal(size=n), np.arange(n) < scenario.level_fraction * n
    truth = np.column_stack([np.log(shares), rng.normal(0, 0.5, (len(shares), 2))])
    logits = np.column_stack([np.ones(n), x, g]) @ truth.T
    counts = sample_counts(rng, logits, scenario.total, scenario.concentration)
    fit = fit_regression(counts, "x + C(g)", {"x": x, "g": g})
    expected = (truth[:-1] - truth[-1]).ravel()
    low, high = fit.coefficients[["low", "high"]].to_numpy().T
    return (low < expected) & (expected < high)


def simulate_coverage(
    rng: np.random.Generator, repetitions: int
) -> Iterator[tuple[str, float]]:
    """Yield each scenario with the coverage of its worst term's 95% intervals.

    An average over the terms could hide a failure in one, such as a rare level.
    """
    for description, scenario in SCENARIOS.items():
        is_covered = [simulate_intervals(rng, scenario) for _ in range(repetitions)]
        by_term = np.reshape(is_covered, (-1, 3)).mean(axis=0)
        yield description, float(by_term.min())


def generate_problems() -> Iterator[tuple[str, Any, Any]]:
    """Yield a name, counts, and numeric predictors without the intercept."""
    months = datasets.chicago_months()
    month = months.index.get_level_values("month").to_numpy()
    angle = np.pi * month / 6
    harmonic = np.column_stack([np.sin(angle), np.cos(angle)])
    yield "Chicago, one harmonic", months.to_numpy(), harmonic
    yield "Chicago, twelve means", months.to_numpy(), np.eye(12)[month - 1, 1:]
    rng = np.random.default_rng(0)
    for n, k, p, total, concentration in [
        (50, 3, 2, 100, 20),
        (200, 5, 4, 50, 10),
        (5000, 4, 3, 30, 30),
        (300, 30, 3, 2000, 100),
        (1000, 6, 15, 200, 40),
        (150, 8, 3, 100_000, 50),
        (2000, 10, 5, 5, 5),
    ]:
        x = rng.normal(size=(n, p - 1))
        logits = rng.normal(0, 0.7, k) + x @ rng.normal(0, 0.5 / p**0.5, (p - 1, k))
        totals = 1 + (total * rng.lognormal(0, 0.5, n)).astype(int)
        counts = sample_counts(rng, logits, totals, concentration)
        yield f"Simulated, N = {total:,}", counts, x


def run_r(program: str, text: str = "") -> str:
    command = ["Rscript", "-e", program.strip().replace("\n", "; ")]
    return subprocess.check_output(command, input=text, text=True)


def time_mglm(counts: Any, x: Any) -> tuple[float, str]:
    """Return MGLM's time in seconds, and a description of where it stopped."""
    text = pd.DataFrame(np.column_stack([counts, x])).to_csv(
        sep=" ", header=False, index=False
    )
    program = R_FIT.format(category_count=counts.shape[1], repetitions=REPETITIONS)
    seconds, norm, has_errors = run_r(program, text).replace("NA", "nan").split()[-3:]
    errors = "finite" if has_errors == "1" else "no standard errors"
    return float(seconds), f"{float(norm):.1g}, {errors}"


def time_fit(counts: Any, x: Any) -> float:
    data = pd.DataFrame(x).add_prefix("x")
    times = []
    for _ in range(REPETITIONS):
        start = time.process_time()
        fit_regression(counts, " + ".join(data.columns), data)
        times.append(time.process_time() - start)
    return float(np.median(times))


def table(only: str = "") -> Iterator[list[str]]:
    yield ["Table", "Size", "P", "Time", "R", "Ratio", "R's gradient"]
    has_mglm = shutil.which("Rscript") and run_r(R_FIND_MGLM)
    for name, counts, x in generate_problems():
        if only not in f"fit_regression {name}":
            continue
        seconds = time_fit(counts, x)
        peer = ["skipped: needs R with MGLM", "", ""]
        if has_mglm:
            r_seconds, status = time_mglm(counts, x)
            peer = [f"{r_seconds:.3f}{TIE}s", f"{r_seconds / seconds:.1f}×", status]
        size = f"{TIE}×{TIE}".join(map(str, counts.shape))
        yield [name, size, str(x.shape[1] + 1), f"{seconds:.3f}{TIE}s", *peer]
