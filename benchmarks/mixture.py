"""`fit_mixture` compared with R's `dmn`, and with EM from the true parameters.

`python -m benchmarks.mixture` prints the second study, results/mixture_quality.md.
"""

import shutil
import subprocess
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import optimize, special

from dirichlet_book import Dirichlet, datasets, fit_mixture, log_evidence
from dirichlet_book._numerics.arrays import Array

SEED_COUNT = 10
QUALITY_SEEDS = range(1000, 1040)
NBSP = "\N{NO-BREAK SPACE}"

METHOD = (
    "Both run with their default settings, and times are processor time on one thread. "
    f"This package's time is the median of {SEED_COUNT} seeds, and its log "
    "likelihood (of sequences) is the worst of them. R's `dmn`, from "
    "Bioconductor's DirichletMultinomial, runs once. It maximizes a posterior under a "
    "weak prior, which costs it some likelihood. The gain is this package's log "
    "likelihood minus that of R's fit. Twins comes with the R package. A size is "
    "rows × categories, C counts the components, and N is a typical row's total."
)
QUALITY_METHOD = (
    "Each seed simulates one table: 40 to 600 rows, 4 to 100 categories, 2 to 8 "
    "components of unequal weight, typical totals of 20 to 5,000 and concentrations of "
    "2.5 to 400. The gain is the log likelihood of `fit_mixture(rows, C, rng=0)` minus "
    "that of a reference, which starts from the true parameters, runs fixed-point EM "
    "and then L-BFGS, has no pseudocounts, and shares no code with the package. A gain "
    "below −1 is a miss. The algorithm was tuned on seeds 0 to 179 only."
)

TWINS_PATH_SCRIPT = (
    'cat(system.file("extdata", "Twins.csv", package="DirichletMultinomial"))'
)
FIT_SCRIPT = """
suppressMessages(library(DirichletMultinomial))
rows <- as.matrix(read.table(file("stdin")))
timing <- system.time(fit <- dmn(rows, {components}, seed=1))
cat(sprintf("%.17g", c(timing[1] + timing[2], mixturewt(fit)$pi, fitted(fit))))
"""


def simulate_rows(
    rng: np.random.Generator, n: int, k: int, components: int, total: int
) -> tuple[Array, Array]:
    """Rows of uneven totals over common and rare categories, and each row's cluster."""
    means = rng.lognormal(0, 0.8, (components, k)) / np.arange(1, k + 1)
    means /= means.sum(axis=1, keepdims=True)
    alpha = means * rng.uniform(20, 100, (components, 1))
    clusters = rng.choice(components, n, p=rng.dirichlet(np.full(components, 5)))
    totals = 1 + (total * rng.lognormal(0, 0.5, n)).astype(int)
    return rng.multinomial(totals, Dirichlet(alpha[clusters]).sample(rng=rng)), clusters


def run_r(program: str, text: str = "") -> str:
    command = ["Rscript", "-e", program.strip().replace("\n", "; ")]
    return subprocess.check_output(command, input=text, text=True)


def fit_in_r(rows: Array, components: int) -> tuple[float, float]:
    """R's processor time in seconds, and the log likelihood of its fit."""
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    output = np.array(
        run_r(FIT_SCRIPT.format(components=components), text).split(), float
    )
    seconds, weights, alpha = np.split(output, [1, 1 + components])
    evidence = log_evidence(rows[:, None], Dirichlet(alpha.reshape(components, -1)))
    return seconds[0], special.logsumexp(evidence + np.log(weights), axis=1).sum()


def iter_problems(twins_path: str) -> Iterator[tuple[str, Array, int]]:
    if twins_path:
        yield "Twins", pd.read_csv(twins_path, index_col=0).T.to_numpy(), 4
    yield "Chicago's months", datasets.chicago_months().to_numpy(), 2
    yield "Federalist", datasets.federalist_words().to_numpy(), 3
    rng = np.random.default_rng(0)
    for n, k, components, total in [
        (5000, 6, 3, 40),
        (40, 800, 2, 5000),
        (500, 300, 4, 30),
        (300, 30, 10, 500),
        (150, 20, 3, 1_000_000),
    ]:
        rows, _ = simulate_rows(rng, n, k, components, total)
        yield f"Simulated, N = {total:,}", rows, components


def table(only: str = "") -> Iterator[list[str]]:
    yield ["Table", "Size", "C", "Time", "Log likelihood", "R", "Ratio", "Gain"]
    twins_path = run_r(TWINS_PATH_SCRIPT) if shutil.which("Rscript") else ""
    for name, rows, components in iter_problems(twins_path):
        if only not in f"fit_mixture {name}":
            continue
        times, log_likelihoods = [], []
        for seed in range(SEED_COUNT):
            start = time.process_time()
            log_likelihoods.append(fit_mixture(rows, components, seed).log_likelihood)
            times.append(time.process_time() - start)
        seconds, worst = np.median(times), min(log_likelihoods)
        r_columns = ["skipped: needs R with DirichletMultinomial", "", ""]
        if twins_path:
            r_seconds, r_log_likelihood = fit_in_r(rows, components)
            r_columns = [
                f"{r_seconds:.2f}{NBSP}s",
                f"{r_seconds / seconds:.1f}×",
                f"{worst - r_log_likelihood:+.2f}",
            ]
        size = f"{NBSP}×{NBSP}".join(map(str, rows.shape))
        columns = [str(components), f"{seconds:.3f}{NBSP}s", f"{worst:,.1f}"]
        yield [name, size, *columns, *r_columns]


def simulate_mixture(seed: int) -> tuple[Array, Array, Array]:
    """Rows from a mixture of random size and separation, with its α and weights."""
    rng = np.random.default_rng(seed)

    def sample_log_uniform(low: float, high: float, size: int = 1) -> Array:
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    n, k = int(sample_log_uniform(40, 600)[0]), int(sample_log_uniform(4, 100)[0])
    components = int(rng.integers(2, 9))
    logits = rng.normal(0, 1, k) + rng.normal(0, rng.uniform(0.3, 1.2), (components, k))
    concentration = sample_log_uniform(5, 200) * sample_log_uniform(0.5, 2, components)
    alpha = concentration[:, None] * special.softmax(logits, axis=1)
    weights = rng.dirichlet(np.full(components, 2))
    labels = rng.choice(components, n, p=weights)
    totals = sample_log_uniform(20, 5000) * rng.lognormal(0, 0.5, n)
    theta = [rng.dirichlet(alpha[label]) for label in labels]
    return rng.multinomial(2 + totals.astype(int), theta), alpha, weights


def run_reference_em(rows: Array, alpha: Array, weights: Array) -> float:
    """The log likelihood that EM and then L-BFGS reach from `alpha` and `weights`."""
    counts, totals = rows[:, None], rows.sum(axis=1)[:, None]

    def run_e_step(alpha: Array, weights: Array) -> tuple[float, Array, Array, Array]:
        """The log likelihood, component sizes, and both terms of the gradient in α."""
        total = alpha.sum(axis=1)
        joint = (special.gammaln(alpha + counts) - special.gammaln(alpha)).sum(axis=2)
        joint += special.gammaln(total) - special.gammaln(total + totals)
        joint += np.log(weights)
        memberships = special.softmax(joint, axis=1)
        cell_terms = special.digamma(alpha + counts) - special.digamma(alpha)
        total_terms = special.digamma(total + totals) - special.digamma(total)
        return (
            special.logsumexp(joint, axis=1).sum(),
            memberships.sum(axis=0),
            np.einsum("gc,gck->ck", memberships, cell_terms),
            (memberships * total_terms).sum(axis=0)[:, None],
        )

    def compute_loss(logs: Array) -> tuple[float, Array]:
        w = special.softmax(logs[: len(alpha)])
        a = np.exp(logs[len(alpha) :]).reshape(alpha.shape)
        value, sizes, positive, negative = run_e_step(a, w)
        return -value, np.append(len(rows) * w - sizes, a * (negative - positive))

    previous = -np.inf
    for _ in range(200):
        value, sizes, positive, negative = run_e_step(alpha, weights)
        if value - previous < 1e-4:
            break
        previous, weights = value, np.maximum(sizes / len(rows), 1e-100)
        alpha = np.maximum(alpha * positive / np.maximum(negative, 1e-300), 1e-10)
    logs = np.log(np.append(weights, alpha))
    bounds, options = [(-25, 16)] * len(logs), {"ftol": 1e-12, "maxiter": 200}
    fit = optimize.minimize(
        compute_loss, logs, jac=True, bounds=bounds, options=options
    )
    return max(value, -fit.fun)


def measure_gain(rows: Array, alpha: Array, weights: Array) -> float:
    """The default fit's log likelihood minus the reference's."""
    fit = fit_mixture(rows, len(weights), rng=0)
    return fit.log_likelihood - run_reference_em(rows, alpha, weights)


def print_quality_study() -> None:
    print("| Seed | Rows | Categories | C | Median total | Gain |\n" + "|---" * 6 + "|")
    miss_count = 0
    for seed in QUALITY_SEEDS:
        rows, alpha, weights = simulate_mixture(seed)
        gain = measure_gain(rows, alpha, weights)
        miss_count += gain < -1
        cells = seed, *rows.shape, len(weights), int(np.median(rows.sum(axis=1)))
        print(f"| {' | '.join(map(str, cells))} | {gain:+.2f} |")
    print(f"\nMisses: {miss_count} of {len(QUALITY_SEEDS)}. {QUALITY_METHOD}")
    print("Measured by `python -m benchmarks.mixture`.")


if __name__ == "__main__":
    print_quality_study()
