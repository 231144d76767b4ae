"""The Dirichlet distribution and the Dirichlet-categorical model.

Categories lie on the last axis of every array, and leading axes broadcast. Input that
has labels is matched by name, not by position, and gives results that have them too.

>>> prior = Dirichlet([1, 1, 1], labels=["sunny", "cloudy", "rainy"])
>>> prior.update(count(["rainy", "sunny", "sunny"], prior.labels))
Dirichlet({'sunny': 3, 'cloudy': 1, 'rainy': 2})
"""

# To read the mathematics, start with dirichlet.py, predictive.py and evidence.py.
# _numerics has their formulas as chapter 14 arranges them. The other private modules
# convert, validate and align input.

from importlib import import_module
from types import ModuleType

from . import datasets, simplex
from .comparing import compare
from .counting import count
from .dirichlet import Dirichlet, kl_divergence, log_beta
from .evidence import log_bayes_factor, log_evidence
from .fitting import fit_counts, fit_proportions
from .mixtures import Mixture, fit_mixture
from .predictive import DirichletMultinomial
from .reading import read_counts

__all__ = [
    "Dirichlet",
    "DirichletMultinomial",
    "Mixture",
    "compare",
    "count",
    "datasets",
    "fit_counts",
    "fit_mixture",
    "fit_proportions",
    "kl_divergence",
    "log_bayes_factor",
    "log_beta",
    "log_evidence",
    "read_counts",
    "simplex",
]


def __getattr__(name: str) -> ModuleType:
    # These subpackages are slow to import, so they are imported on first access.
    if name in ("analysis", "plots"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
