"""The code that the chapters print for other libraries. `.ci/peers` installs them."""

import os
import re
import subprocess
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import dirichlet_book
from dirichlet_book import Dirichlet, datasets, log_evidence, simplex

CHAPTERS = Path(__file__).resolve().parents[2] / "chapters"
A, X, Y = [2.0, 0.7, 4.0], [0.3, 0.1, 0.6], [3, 0, 4]
LOG_DENSITY = Dirichlet(A).logpdf(X)
LOG_COUNTS = log_evidence(Y, Dirichlet(A)) + np.log(special.comb(7, 3))


def peer(name):
    """Without the library, a test skips; in CI it fails."""
    return import_module(name) if os.environ.get("CI") else pytest.importorskip(name)


def run_listing(chapter):
    text = (CHAPTERS / chapter).read_text(encoding="utf-8")
    (listing,) = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    exec(listing, names := {})
    return names


def calls(library):
    """A library's call in each of chapter 23's three tables, or None."""
    text = (CHAPTERS / "23-field-guide.md").read_text(encoding="utf-8")
    tables = text.replace(r"\|", "|").split("| Library |")[1:]
    rows = [re.search(rf"^\| {library} \| `(.*)`", t, re.MULTILINE) for t in tables]
    return [row and row[1] for row in rows]


def assert_right(draw, log_density, log_counts):
    assert np.shape(draw) == (3,) and np.sum(draw) == pytest.approx(1, abs=1e-5)
    for found, true in (log_density, LOG_DENSITY), (log_counts, LOG_COUNTS):
        assert found is None or float(found) == pytest.approx(true, abs=1e-5)


def evaluate(library, names, vector=np.array):
    names = {**names, "a": vector(A), "x": vector(X), "y": np.array(Y), "n": 7}
    return [call and eval(call, names) for call in calls(library)]


@pytest.mark.parametrize(
    ("library", "names"),
    [
        ("This book", vars(dirichlet_book)),
        ("NumPy", {"rng": np.random.default_rng(0)}),
        ("SciPy", vars(stats)),
    ],
)
def test_the_calls_that_need_nothing_more(library, names):
    assert_right(*evaluate(library, names))


def test_numpy_and_scipy_draw_from_one_alpha_at_a_time():
    for draw in np.random.default_rng(0).dirichlet, stats.dirichlet.rvs:
        with pytest.raises(ValueError, match=r"deep|dimension"):
            draw([A, A])


def test_pytorch():
    torch = peer("torch")
    draw, *logs = evaluate("PyTorch", vars(torch.distributions), torch.tensor)
    assert_right(draw.numpy(), *logs)
    dist = torch.distributions.Dirichlet(torch.tensor(A, requires_grad=True))
    assert dist.rsample().requires_grad and not dist.sample().requires_grad
    assert draw.dtype == torch.float32
    assert not hasattr(torch.distributions, "DirichletMultinomial")


def test_pymc():
    assert_right(*evaluate("PyMC", {"pm": peer("pymc")}))


def test_stan(tmp_path, monkeypatch):
    stan = peer("stan")
    monkeypatch.chdir(tmp_path)  # the compiler leaves its files here
    draw, log_density, log_counts = calls("Stan")
    program = f"""
        data {{ vector[3] a; vector[3] x; array[3] int y; }}
        generated quantities {{
          vector[3] draw = {draw};
          real log_density = {log_density};
          real log_counts = {log_counts};
        }}"""
    fit = stan.build(program, {"a": A, "x": X, "y": Y}).fixed_param(
        num_chains=1, num_samples=1
    )
    assert_right(
        *(fit[name].squeeze() for name in ("draw", "log_density", "log_counts"))
    )


def test_r():
    peer("pymc")  # R is installed with the others
    vectors = [f"{k} <- c{tuple(v)}" for k, v in {"a": A, "x": X, "y": Y}.items()]
    script = [
        "library(extraDistr)",
        *vectors,
        "n <- 7",
        f"cat({', '.join(calls('R'))})",
    ]
    output = subprocess.check_output(["Rscript", "-e", "; ".join(script)], text=True)
    *draw, log_density, log_counts = map(float, output.split())
    assert_right(draw, log_density, log_counts)


def test_scikit_learns_topics():
    peer("sklearn")
    names = run_listing("20-topics.md")
    courts = names["topics"]["courts"].idxmax()
    assert 78 <= names["papers"].index[names["blends"][:, courts].argmax()] <= 83
    # Its components are the prior plus every word, split among the topics.
    assert names["lda"].components_.sum() == pytest.approx(8 * 400 * 0.05 + 20_632)


def test_pymcs_posterior_agrees_with_a_grid():
    peer("pymc")
    drawn = np.ravel(run_listing("22-hierarchy.md")["trace"].posterior["rho"])
    mesh, rho = simplex.grid(3, 40), np.arange(0.005, 1, 0.01)
    alpha = mesh[mesh.min(axis=1) > 0, None] * (1 / rho[:, None] - 1)
    early = datasets.football_home_records().loc[5, "2023-24"].to_numpy()
    logs = log_evidence(early[:, None, None], Dirichlet(alpha)).sum(axis=0)
    exact = special.softmax(logs).sum(axis=0).cumsum()
    assert abs(np.mean(drawn < rho[:, None] + 0.005, axis=1) - exact).max() < 0.06
