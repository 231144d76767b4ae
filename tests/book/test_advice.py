"""What the chapters recommend, tried on data simulated from known shares.

Chapters 16 to 18 check their other intervals and tests in their own cells.
"""

import ast
from functools import partial

import jupytext
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from booktools.paths import ROOT
from dirichlet_book import Dirichlet, compare, datasets
from dirichlet_book.analysis import (
    fit_score_prior,
    summarize_association,
    summarize_confusion,
)


def functions_of(chapter):
    """A chapter's imports and functions, with none of its other work."""
    names = {"rng": np.random.default_rng(0)}
    for cell in jupytext.read(ROOT / "chapters" / chapter).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(node), names)
    return names


def assert_covers(hits):
    """A method whose coverage is 95% fails this about one seed in a thousand."""
    assert stats.binom.cdf(np.sum(hits), np.size(hits), 0.95) > 0.001, np.mean(hits)


@pytest.mark.parametrize("visitors", [30, 300, 3000])
def test_intervals_for_revenue_under_the_score_prior(visitors):
    rng = np.random.default_rng(visitors)
    prices, hits = np.array([0, 9, 49]), []
    for _ in range(400):
        truth = rng.dirichlet([950, 40, 10], 3)
        sales = rng.multinomial([4000, 4000, visitors], truth)
        prior = fit_score_prior(sales, prices)
        arm = compare(prior.update(sales[2:]), prices, draws=2000, rng=rng).iloc[0]
        hits.append(arm["low"] < truth[2] @ prices < arm["high"])
    assert_covers(hits)


def test_the_stopping_rule_loses_no_more_than_it_says():
    names, rng = functions_of("16-comparing.md"), np.random.default_rng(4)
    names["compare"] = partial(compare, draws=1000)
    truth = np.array([[950, 40, 10], [940, 46, 14]]) / 1000
    prices, chosen = pd.Series([0, 9, 49]), []
    for _ in range(150):
        for sales in rng.multinomial(200, truth, (200, 2)).cumsum(axis=0):
            if names["can_stop"](pd.DataFrame(sales), prices, 0.02, rng):
                break
        chosen.append(np.argmax(sales @ prices))
    assert np.mean((truth[1] - truth[chosen]) @ prices) < 0.02


@pytest.mark.parametrize("spread", [0.05, 0.3, 0.5])
def test_intervals_for_stars_when_most_products_have_one_review(spread):
    rng = np.random.default_rng(5)
    bands, stars, hits = [-np.inf, -1.5, -1, -0.4, 0.4, np.inf], np.arange(1, 6), []
    for _ in range(30):
        truth = np.diff(stats.norm.cdf(bands - rng.normal(0, spread, (200, 1))))
        reviews = rng.multinomial(rng.zipf(1.7, 200).clip(max=2000), truth)
        prior = fit_score_prior(reviews, stars)
        below = np.mean(
            prior.update(reviews).sample(2000, rng) @ stars < truth @ stars, 0
        )
        hits.append(np.mean((below > 0.025) & (below < 0.975)))
    assert np.mean(hits) > 0.93 and min(hits) > 0.8


def test_a_confusion_matrix_in_any_order_with_a_class_never_predicted():
    rows = {"dog": [0, 80, 0], "cat": [0, 10, 90], "fox": [0, 0, 20]}
    table = pd.DataFrame(rows, ["owl", "dog", "cat"]).T
    metrics = summarize_confusion(table.drop(columns="owl"), rng=0)["mean"]
    assert metrics["accuracy"] == pytest.approx(170 / 200, abs=0.01)
    f1 = (160 / 170 + 180 / 210 + 0) / 3
    assert metrics["macro_f1"] == pytest.approx(f1, abs=0.01)
    with pytest.raises(ValueError, match="at least 10"):
        summarize_confusion(table // 10)


def test_intervals_for_an_odds_ratio():
    rng = np.random.default_rng(1)
    tables = rng.multinomial(120, [0.3, 0.2, 0.1, 0.4], 150).reshape(-1, 2, 2)
    ends = [summarize_association(table, rng=rng) for table in tables]
    assert_covers([end["odds_ratio_low"] < 6 < end["odds_ratio_high"] for end in ends])


def test_intervals_for_accuracy_under_the_light_prior():
    right = np.random.default_rng(2).binomial(300, 284 / 300, 2000)
    low, high = stats.beta(right + 0.1, 300 - right + 0.9).interval(0.95)
    assert_covers((low < 284 / 300) & (high > 284 / 300))


def test_intervals_from_weights_on_many_clusters():
    names, rng = functions_of("18-bootstrap.md"), np.random.default_rng(3)
    hits = []
    for _ in range(400):
        sizes = rng.integers(20, 200, 250)
        rates = rng.binomial(sizes, rng.beta(3, 12, 250)) / sizes
        hits.append(
            0.025 < np.mean(names["weighted_means"](rates, sizes) < 0.2) < 0.975
        )
    assert_covers(hits)


@pytest.mark.parametrize("size", [40, 5700])
def test_random_halves_of_independent_rows_seldom_differ(size, capsys):
    tables, recipe = functions_of("17-tables.md"), functions_of("15-your-data.md")
    recipe["strengths"] = np.geomspace(3, 30_000, 41)
    games = datasets.football_scores().groupby("home_goals").sum()
    halves = np.random.default_rng(size).multinomial(size, games / 5700, (100, 2))
    assert np.mean([tables["log_bf_linked"](half) > 3 for half in halves]) <= 0.02
    for half in halves:
        recipe["weigh"](half, Dirichlet([0.1] * len(games)).update(half.sum(0)).mean())
    lines = [v for v in capsys.readouterr().out.splitlines() if v.startswith("ln BF")]
    assert len(lines) == 100
    assert np.mean([float(line.split()[2]) > 3 for line in lines]) <= 0.02
