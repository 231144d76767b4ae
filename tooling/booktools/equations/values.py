"""The value of a parsed formula, under the book's conventions for its letters."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy
from scipy import special

from booktools.equations import quadrature
from booktools.equations.tokens import Unreadable

SERIES_TERMS = 200


def beta_function(*arguments: Any) -> Any:
    alpha = arguments if len(arguments) > 1 else arguments[0]
    return math.prod(map(special.gamma, alpha)) / special.gamma(sum(alpha))


def dirichlet_density(theta: Any, alpha: Any) -> Any:
    kernel = math.prod(t ** (a - 1) for t, a in zip(theta, alpha, strict=True))
    return kernel / beta_function(alpha)


# The equation that defines one of these is checked without it.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Gamma": special.gamma,
    "psi": special.digamma,
    "psiprime": lambda x: special.polygamma(1, x),
    "B": beta_function,
    "Dir": dirichlet_density,
    "Beta": lambda theta, a, b: dirichlet_density([theta, 1 - theta], [a, b]),
    "bbI": lambda left, right: float(left == right),
    "det": lambda *cells: np.linalg.det(
        np.reshape(cells, (math.isqrt(len(cells)), -1))
    ),
}

ARITHMETIC: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: np.float_power,
    sympy.exp: np.exp,
    sympy.log: lambda x, base=math.e: np.log(x) / np.log(base),
    sympy.Abs: np.abs,
    sympy.factorial: lambda n: special.gamma(n + 1),
    sympy.binomial: special.binom,
}


def name_of(node: sympy.Basic) -> str:
    return str(node.func if node.args else node).removeprefix("X")


@dataclass(frozen=True)
class Scope:
    """What each name stands for. In an integral, a number is an array of nodes."""

    numbers: dict[str, Any]
    vectors: dict[str, Any]
    functions: dict[str, Callable[..., Any]]
    quantities: dict[str, Any] = field(default_factory=dict)
    depth: int = 0

    def value(self, node: sympy.Basic) -> Any:
        if node.is_Number or node.is_NumberSymbol:
            return float(node)
        if node.func in ARITHMETIC:
            return ARITHMETIC[node.func](*map(self.value, node.args))
        name = name_of(node)
        if node.is_Symbol:
            return self.letter(name)
        if name == "entry":
            return self.entry(name_of(node.args[0]), *map(self.value, node.args[1:]))
        if name in ("sum", "prod"):
            return (sum if name == "sum" else math.prod)(self.terms(*node.args))
        if name == "sumwhere":
            term, index, larger, smaller = node.args
            each = (self.at(index, k + 1) for k in range(self.letter("K")))
            return sum(s.value(term) for s in each if s.value(larger - smaller) > 0)
        if name == "int":
            return self.integral(*node.args)
        if name in self.functions:
            return self.functions[name](*map(self.value, node.args))
        raise Unreadable(f"there is no rule for {node}")

    def at(self, index: sympy.Basic, i: int) -> Scope:
        return replace(self, numbers=self.numbers | {name_of(index): i})

    def letter(self, name: str) -> Any:
        if name in self.quantities:
            return self.quantity(self.quantities[name])
        if name in self.numbers:
            return self.numbers[name]
        return self.entry(name)

    def quantity(self, given: Any) -> Any:
        """A function stands for a quantity that depends on the letters it asks for."""
        if not callable(given):
            return given
        known = self.vectors | self.numbers
        return given(*(known[name] for name in inspect.signature(given).parameters))

    def entry(self, name: str, *indices: float) -> Any:
        """Indices start at 1. α_0 is a total, as is a count that lacks an index."""
        written = name + "".join(f"{index:g}" for index in indices)
        if written in self.numbers:
            return self.numbers[written]
        letter = name.removeprefix("bold")
        if letter not in self.vectors:
            raise Unreadable(f"there is no value for {name}")
        entries, is_count = self.vectors[letter], letter == "n" or letter[0].isupper()
        if indices[-1:] == (0,) and not is_count:
            return self.entry(f"bold{letter}", *indices[:-1]).sum(axis=0)
        for index in indices:
            if np.ndim(entries) == 0 or index not in range(1, len(entries) + 1):
                raise Unreadable(f"{name} has no entry {index:g}")
            entries = entries[int(index) - 1]
        if is_count:
            return np.sum(entries) if name == letter else np.atleast_2d(entries).sum(0)
        if name == letter and not indices:
            raise Unreadable(f"{name} is a vector, so it needs an index or bold type")
        return entries

    def terms(self, term: sympy.Basic, index: sympy.Basic, *limits: sympy.Basic) -> Any:
        first, last = map(self.value, limits)
        endless = last == math.inf
        if first % 1 or (last % 1 and not endless):
            raise Unreadable(f"an index can't run from {first} to {last}")
        values = [
            self.at(index, i).value(term)
            for i in range(int(first), SERIES_TERMS if endless else int(last) + 1)
        ]
        if endless and abs(values[-1]) > 1e-16 * abs(values[0]):
            raise Unreadable(f"a series has not converged in {SERIES_TERMS} terms")
        return values

    def integral(
        self, body: sympy.Basic, over: sympy.Basic, *limits: sympy.Basic
    ) -> Any:
        name, inner = name_of(over), replace(self, depth=self.depth + 1)
        if name == "entry":
            name = "".join(map(name_of, over.args))
        if len(limits) == 2:
            lower, upper = map(self.value, limits)
            nodes, weights = quadrature.interval(lower, upper, self.depth)
            inner = replace(inner, numbers=self.numbers | {name: nodes})
        elif str(limits[0]).startswith("Xentry(XS,") and name.startswith("bold"):
            nodes, weights = quadrature.simplex(self.value(limits[0].args[1]))
            inner = replace(inner, vectors=self.vectors | {name[len("bold") :]: nodes})
        else:
            raise Unreadable("an integral is over an interval, or over the simplex S_K")
        return np.sum(inner.value(body) * weights, axis=0)
