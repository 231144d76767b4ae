"""The numbers that the model answers quote, computed afresh and found in their text."""

import contextlib
import io
import re
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
from scipy import integrate, stats

from booktools.grading.assignments.problem_sets import load_set


def run_key(name):
    """The key's variables, what it prints, and each model answer on one line."""
    problem_set = load_set(name)
    cells = problem_set.key.cells
    key, printed = {}, io.StringIO()
    plt.switch_backend("agg")
    with contextlib.redirect_stdout(printed):
        for cell in cells:
            if cell.cell_type == "code":
                exec(cell.source.replace("plt.show()", ""), key)
    plt.close("all")
    answers = {
        p.name: " ".join(cells[p.cell].source.split()) for p in problem_set.problems
    }
    return key, printed.getvalue(), answers


def test_set_1_answers_match_computation():
    key, _, answers = run_key("ps1")
    zeros = (key["months"] == 0).sum(axis="columns")
    assert f"{sum(zeros == 1)} of the {len(zeros)} months" in answers["1b"]
    area, _ = integrate.dblquad(lambda y, x: x**2, 0, 1, 0, lambda x: 1 - x)
    assert rf"density is ${1 / area:.0f} \," in answers["2b"]
    density = stats.dirichlet.pdf([0.9, 0.05, 0.05], [3, 1, 1])
    assert f"which is {density:.2f}" in answers["2b"]


def test_set_2_answers_match_computation():
    key, printed, answers = run_key("ps2")
    days = key["octobers"].sum(axis="columns")
    gains = days / (4 + days.cumsum())
    assert f"${Fraction(gains.iloc[0]).limit_denominator()}$ in the" in answers["1b"]
    assert gains.loc[1985] < 0.05 and "below 0.05" in answers["1b"]

    level = 1 - 0.05 / 6
    assert f"level of {level:.2%}" in answers["2b"]
    together = key["joint_coverage"](key["red"], key["red_draws"], level)
    assert f"give {together:.1%}" in answers["2b"]

    factor = stats.betabinom.var(14, 3, 5) / stats.binom.var(14, 3 / 8)
    assert f"= {Fraction(factor).limit_denominator()}$" in answers["3c"]
    predictive, plug_in = (
        re.findall(r"[\d.]+%?", line) for line in printed.splitlines()[-2:]
    )
    width, claims, holds, below, above = predictive
    rate = np.mean(key["home"].loc[19] @ [3, 1, 0]) / 19
    for phrase in (
        f"about {float(width) / float(plug_in[0]):.1f} times",
        f"claim {claims} and hold {holds}",
        f"hold only {plug_in[2]}",
        f"{above} of the seasons above its interval, and {below} below",
        f"home teams average {rate:.1f}",
    ):
        assert phrase in answers["3c"]


def test_set_3_answers_match_computation():
    key, _, answers = run_key("ps3")
    wins, _, losses = key["seasons"].loc["2020-21"]
    odds = stats.beta.pdf(0.5, 1 + wins, 1 + losses)
    assert f"about {odds:.0f} to 1" in answers["2c"]

    strengths = np.geomspace(6, 10_000)
    curve = key["log_bf_by_strength"](key["red"], np.full(6, 1 / 6), strengths)
    assert f"factor of {curve[0]:.0f} under a flat prior" in answers["4b"]
    assert curve.min() > 20
    assert "above 20 for every prior strength from 6 to 10,000" in answers["4b"]
    against = key["no_change"] - key["one_change"]
    assert f"−{against:.1f} is against" in answers["4b"]


def test_set_4_answers_match_computation():
    key, _, answers = run_key("ps4")
    assert key["low"] < key["observed"] < np.median(key["simulated"])
    assert (
        "inside the central 90% of the simulated ones, and on the low" in answers["2c"]
    )
    gain = np.expm1(key["losses"][-1] - key["fitted"])
    assert f"about {gain:.0%} more" in answers["2d"]
    assert 0.45 < 19 / (19 + key["prior"].concentration) < 0.55
    assert "about equal weight" in answers["2d"]


def test_set_5_answers_match_computation():
    key, _, answers = run_key("ps5")
    assert "about {:.1f} to {:.1f}".format(*key["by_word"]) in answers["2b"]
    low, high = key["by_paper"]
    assert abs(low) < 0.2 and f"about 0 to {high:.1f}" in answers["2b"]
    madison = key["words"].xs("Madison", level="written_by")
    assert f"only {len(madison)} papers" in answers["2b"]
