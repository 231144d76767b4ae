"""Each public operation, timed alternately with its equivalent in a peer library."""

import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import dirichlet as dirichlet_package
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from bayesian_testing.experiments import DiscreteDataTest
from scipy import stats

import dirichlet_book as book
from dirichlet_book import Dirichlet, DirichletMultinomial, plots, simplex

from . import textbook

ROUNDS = 5
MIN_ROUND_SECONDS = 0.02  # seconds
FORMULA = "floor"

METHOD = (
    f"Each time is processor time on one thread, the best of {ROUNDS} rounds that "
    "alternate with the peer. A ratio above 1 means that this package is faster. A "
    "size is rows × categories, and N is each row's total. The floor is the bare "
    "formula in `gammaln`, which checks nothing and loses digits. In a labeled case, "
    "the peer also matches the input by name and labels its result."
)


class Case(NamedTuple):
    name: str
    call: Callable[[], Any]
    peer_name: str = ""
    peer: Callable[[], Any] | None = None


def measure_call(call: Callable[[], Any]) -> float:
    calls, batch, start = 0, 1, time.process_time()
    while (elapsed := time.process_time() - start) < MIN_ROUND_SECONDS:
        for _ in range(batch):
            call()
        calls, batch = calls + batch, 2 * batch
    return elapsed / calls


def measure_best_times(*calls: Callable[[], Any]) -> list[float]:
    rounds = [[measure_call(call) for call in calls] for _ in range(ROUNDS)]
    return np.min(rounds, axis=0).tolist()


def format_size(n: float) -> str:
    return str(n) if n < 10_000 else f"{n:.0e}".replace("e+0", "e")


def generate_density_cases(rng: np.random.Generator, n: int, k: int) -> Iterator[Case]:
    alpha = rng.uniform(1, 30, k)
    dist, frozen = Dirichlet(alpha), stats.dirichlet(alpha)
    x = dist.sample(n if n > 1 else None, rng)
    size = f"{format_size(n)} × {k}"
    yield Case(
        f"`logpdf`, {size}", lambda: dist.logpdf(x), "SciPy", lambda: frozen.logpdf(x.T)
    )
    if k == 3 and n > 1:
        logs = np.log(x)
        yield Case(
            f"`logpdf_from_log`, {size}",
            lambda: dist.logpdf_from_log(logs),
            "SciPy",
            lambda: frozen.logpdf(np.exp(logs).T),
        )


def generate_batch_cases(rng: np.random.Generator, n: int, k: int) -> Iterator[Case]:
    alpha, other = rng.uniform(0.5, 30, (2, n, k))
    x, size = rng.dirichlet(np.ones(k)), f"{format_size(n)} × {k} of α"
    yield Case(
        f"`logpdf`, {size}",
        lambda: Dirichlet(alpha).logpdf(x),
        "SciPy loop",
        lambda: [stats.dirichlet.logpdf(x, a) for a in alpha],
    )
    yield Case(
        f"`entropy`, {size}",
        lambda: Dirichlet(alpha).entropy(),
        "SciPy loop",
        lambda: [stats.dirichlet.entropy(a) for a in alpha],
    )
    if k > 3:
        yield from generate_formula_cases(alpha, other, size)


def generate_formula_cases(alpha: Any, other: Any, size: str) -> Iterator[Case]:
    p, q = Dirichlet(alpha), Dirichlet(other)
    yield Case(
        f"`log_beta`, {size}",
        lambda: book.log_beta(alpha),
        FORMULA,
        lambda: textbook.log_beta(alpha),
    )
    yield Case(
        f"`kl_divergence`, {size}",
        lambda: book.kl_divergence(p, q),
        FORMULA,
        lambda: textbook.kl_divergence(alpha, other),
    )


def generate_count_cases(
    rng: np.random.Generator, n: int, k: int, total: int
) -> Iterator[Case]:
    alpha = rng.uniform(0.5, 5, k)
    prior = Dirichlet(alpha)
    model, null = DirichletMultinomial(prior, total), alpha / alpha.sum()
    frozen = stats.dirichlet_multinomial(alpha, total)
    counts = np.asarray(model.sample(n if n > 1 else None, rng))
    size = f"{format_size(n)} × {k}, N = {format_size(total)}"
    yield Case(
        f"`logpmf`, {size}",
        lambda: model.logpmf(counts),
        "SciPy",
        lambda: frozen.logpmf(counts),
    )
    yield Case(
        f"`log_evidence`, {size}",
        lambda: book.log_evidence(counts, prior),
        FORMULA,
        lambda: textbook.log_evidence(alpha, counts),
    )
    yield Case(
        f"`log_bayes_factor`, {size}",
        lambda: book.log_bayes_factor(counts, prior, null),
        FORMULA,
        lambda: textbook.log_bayes_factor(alpha, counts, null),
    )


def generate_fit_cases(rng: np.random.Generator, n: int) -> Iterator[Case]:
    shares = rng.dirichlet(rng.uniform(0.5, 5, 10), n)
    yield Case(
        f"`fit_proportions`, {format_size(n)} × 10",
        lambda: book.fit_proportions(shares),
        "`dirichlet`",
        lambda: dirichlet_package.mle(shares),
    )
    counts = rng.multinomial(200, rng.dirichlet(rng.uniform(0.5, 5, 50), n))
    yield Case(
        f"`fit_counts`, {format_size(n)} × 50",
        lambda: book.fit_counts(counts),
        "L-BFGS",
        lambda: textbook.fit_counts(counts),
    )


def make_sample_case(rng: np.random.Generator, n: int, alpha: Any) -> Case:
    dist = Dirichlet(alpha)
    return Case(
        f"`sample`, {format_size(n)} × 3, α ≥ {min(alpha)}",
        lambda: dist.sample(n, rng),
        "NumPy",
        lambda: rng.dirichlet(alpha, n),
    )


def generate_other_sample_cases(rng: np.random.Generator, n: int) -> Iterator[Case]:
    dist = Dirichlet([2, 3, 5])
    yield Case(
        f"`sample_log`, {format_size(n)} × 3",
        lambda: dist.sample_log(n, rng),
        "NumPy",
        lambda: np.log(rng.dirichlet(dist.alpha, n)),
    )
    yield Case(
        f"`sample` of counts, {format_size(n)} × 3",
        lambda: DirichletMultinomial(dist, 20).sample(n, rng),
        "NumPy",
        lambda: rng.multinomial(20, rng.dirichlet(dist.alpha, n)),
    )


def make_count_case(rng: np.random.Generator, n: int) -> Case:
    labels = ["sunny", "cloudy", "rainy", "snowy"]
    days = pd.Series(np.array(labels, object)[rng.integers(4, size=n)])
    return Case(
        f"`count`, {format_size(n)} labels",
        lambda: book.count(days, labels),
        "pandas",
        days.value_counts,
    )


def generate_summary_cases(rng: np.random.Generator, k: int) -> Iterator[Case]:
    alpha, counts = rng.uniform(1, 30, k), rng.integers(100, size=k)
    dist, frozen, rest = Dirichlet(alpha), stats.dirichlet(alpha), alpha.sum() - alpha
    peers = {
        "entropy": frozen.entropy,
        "mean": frozen.mean,
        "var": frozen.var,
        "cov": frozen.cov,
        "interval": lambda: stats.beta.interval(0.95, alpha, rest),
    }
    for name, peer in peers.items():
        yield Case(f"`{name}`, K = {k}", getattr(dist, name), "SciPy", peer)
    yield Case(
        f"`update`, K = {k}",
        lambda: dist.update(counts),
        "SciPy",
        lambda: stats.dirichlet(alpha + counts),
    )
    if k == 3:
        yield from generate_formula_cases(alpha, alpha + counts, "K = 3")
        yield Case(
            "`marginal`",
            lambda: dist.marginal(0),
            "SciPy",
            lambda: stats.beta(alpha[0], rest[0]),
        )
        yield Case(
            "`prob_greater`",
            lambda: dist.prob_greater(0, 1),
            "SciPy",
            lambda: stats.beta.sf(0.5, alpha[0], alpha[1]),
        )


def generate_labeled_cases(rng: np.random.Generator, n: int) -> Iterator[Case]:
    labels, size = ["sunny", "cloudy", "rainy"], f"{format_size(n)} × 3, labeled"
    alpha = pd.Series([2.0, 3, 5], labels)
    dist, frozen = Dirichlet(alpha), stats.dirichlet(alpha)
    model = DirichletMultinomial(dist, 200)
    names = pd.Index([f"City {number}" for number in range(n)])
    x = pd.DataFrame(dist.sample(n, rng))[labels[::-1]]
    counts = pd.DataFrame(model.sample(n, rng))[labels[::-1]].set_axis(names)
    yield Case(
        f"`logpdf`, {size}",
        lambda: dist.logpdf(x),
        "SciPy",
        lambda: pd.Series(frozen.logpdf(x[labels].to_numpy().T), x.index),
    )
    yield Case(
        f"`logpmf`, {size}",
        lambda: model.logpmf(counts),
        "SciPy",
        lambda: pd.Series(
            stats.dirichlet_multinomial.logpmf(counts[labels], alpha, 200), names
        ),
    )
    yield Case(
        f"`update` and `mean`, {size}",
        lambda: dist.update(counts).mean(),
        "pandas",
        lambda: (counts + alpha).div(counts.sum(axis=1) + alpha.sum(), axis=0),
    )
    yield Case(
        f"`sample`, {size}",
        lambda: dist.sample(n, rng),
        "NumPy",
        lambda: pd.DataFrame(rng.dirichlet(dist.alpha, n), columns=labels),
    )


def make_read_case(rng: np.random.Generator, n: int, unused_count: int) -> Case:
    labels, cities = ["sunny", "cloudy", "rainy"], [f"city {c}" for c in range(50)]
    days = {"city": rng.choice(cities, n), "sky": rng.choice(labels, n)}
    unused: dict[str, Any] = {
        "wind": rng.integers(90, size=n),
        "id": [f"R_{row}" for row in range(n)],
        "temperature": rng.normal(15, 8, n).round(2),
        "note": rng.choice(["", "wet, cold", "calm"], n),
    }
    frame = pd.DataFrame(days | unused).iloc[:, : 2 + unused_count]
    text = frame.to_csv(index=False)

    def read_with_pandas() -> pd.DataFrame:
        rows = pd.read_csv(io.StringIO(text))
        return pd.crosstab(rows["city"], rows["sky"])

    return Case(
        f"`read_counts`, {format_size(n)} rows, {2 + unused_count} columns",
        lambda: book.read_counts(io.StringIO(text), labels, column="sky", by="city"),
        "pandas",
        read_with_pandas,
    )


def simulate_ratings(rng: np.random.Generator, n: int, k: int) -> Any:
    """Counts for n groups that differ in their probabilities and in their totals."""
    totals = rng.lognormal(4, 1.2, n).astype(int) + 1
    return rng.multinomial(totals, rng.dirichlet(2.0 * np.arange(1, k + 1), n))


def generate_compare_cases(rng: np.random.Generator, n: int, k: int) -> Iterator[Case]:
    prior, stars, draws = Dirichlet(np.ones(k)), list(range(1, k + 1)), 100_000
    counts, peer = simulate_ratings(rng, 3, k), DiscreteDataTest(stars)
    for group, row in enumerate(counts.tolist()):
        peer.add_variant_data_agg(str(group), row)
    few, many = prior.update(counts), prior.update(simulate_ratings(rng, n, k))
    yield Case(
        f"`compare`, 3 × {k}, {format_size(draws)} draws",
        lambda: book.compare(few, stars, draws=draws, rng=0),
        "`bayesian-testing`",
        lambda: peer.evaluate(sim_count=draws, seed=0),
    )
    yield Case(
        f"`compare`, {format_size(n)} × {k}", lambda: book.compare(many, stars, rng=0)
    )


def render_density(alpha: list[float]) -> None:
    plots.density(Dirichlet(alpha))
    plt.savefig(io.BytesIO(), dpi=200)
    plt.close()


def generate_unpaired_cases() -> Iterator[Case]:
    dist = Dirichlet([2, 3, 5])
    yield Case("`mode`, K = 3", dist.mode)
    yield Case("`aggregate`, K = 3", lambda: dist.aggregate({"a": [0, 1], "b": [2]}))
    yield Case("`summary`, K = 3", dist.summary)
    yield Case("`grid(3, 1000)`", lambda: simplex.grid(3, 1000))
    yield Case("`integrate`, K = 3", lambda: simplex.integrate(dist.pdf, 3))
    for alpha in (0.1, 10**8):
        yield Case(
            f"`plots.density`, α = {format_size(alpha)}",
            partial(render_density, [alpha] * 3),
        )


def generate_cases(scale: int = 1) -> Iterator[Case]:
    """Every case. `scale` multiplies the number of rows in the large ones."""
    rng = np.random.default_rng(0)
    for n, k in [(10**6 * scale, 3), (10**4 * scale, 1000), (1, 3)]:
        yield from generate_density_cases(rng, n, k)
    for k in (3, 50):
        yield from generate_batch_cases(rng, 10**4 * scale, k)
    for n, k, total in [
        (10**5 * scale, 50, 200),
        (10**5 * scale, 50, 10**6),
        (1, 3, 20),
    ]:
        yield from generate_count_cases(rng, n, k, total)
    for n in (10**4 * scale, 100):
        yield from generate_fit_cases(rng, n)
    for alpha in ([2, 3, 5], [0.5, 0.5, 0.5], [0.05, 0.05, 0.05]):
        yield make_sample_case(rng, 10**6 * scale, alpha)
    yield make_sample_case(rng, 10, [2, 3, 5])
    yield from generate_other_sample_cases(rng, 10**6 * scale)
    for n in (10**7 * scale, 100):
        yield make_count_case(rng, n)
    for k in (3, 1000):
        yield from generate_summary_cases(rng, k)
    for n in (10**5 * scale, 10):
        yield from generate_labeled_cases(rng, n)
    for n in (10**6 * scale, 1000):
        for unused_count in (1, 4):
            yield make_read_case(rng, n, unused_count)
    for k in (3, 5):
        yield from generate_compare_cases(rng, 10**4 * scale, k)
    yield from generate_unpaired_cases()


def format_duration(seconds: float) -> str:
    value, unit = (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    return f"{value:,.{int(value < 10)}f} {unit}"


def table(only: str = "") -> Iterator[list[str]]:
    return measure_cases(generate_cases(), only)


def measure_cases(cases: Iterator[Case], only: str) -> Iterator[list[str]]:
    yield ["Work", "Time", "Peer", "Ratio"]
    for case in cases:
        if only not in case.name:
            continue
        if case.peer is None:
            yield [
                case.name,
                format_duration(*measure_best_times(case.call)),
                "none",
                "",
            ]
            continue
        seconds, peer_seconds = measure_best_times(case.call, case.peer)
        ratio = peer_seconds / seconds
        ratio_text = f"{ratio:.{(ratio < 10) + (ratio < 1)}f}×"
        yield [case.name, format_duration(seconds), case.peer_name, ratio_text]
