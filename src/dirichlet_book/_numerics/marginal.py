"""SciPy's Beta distribution, overriding the methods that are inaccurate for large α."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import integrate, stats

from .arrays import Array
from .beta import compute_beta_quantile, compute_beta_tail
from .density import LogDensity
from .information import compute_entropy


def _stack_shapes(a: Array, b: Array) -> Array:
    return np.stack(np.broadcast_arrays(a, b), axis=-1, dtype=float)


class _AccurateBeta(type(stats.beta)):  # type: ignore[misc]
    def _logpdf(self, x: Array, a: Array, b: Array) -> Array:
        return LogDensity(_stack_shapes(a, b)).evaluate(np.stack([x, 1 - x], axis=-1))

    @np.errstate(over="ignore")
    def _pdf(self, x: Array, a: Array, b: Array) -> Array:
        return np.exp(self._logpdf(x, a, b))

    def _cdf(self, x: Array, a: Array, b: Array) -> Array:
        return compute_beta_tail(x, a, b)

    def _sf(self, x: Array, a: Array, b: Array) -> Array:
        return compute_beta_tail(x, a, b, upper=True)

    def _ppf(self, q: Array, a: Array, b: Array) -> Array:
        return compute_beta_quantile(q, a, b)

    def _isf(self, q: Array, a: Array, b: Array) -> Array:
        return compute_beta_quantile(q, a, b, upper=True)

    def _entropy(self, a: Array, b: Array) -> Array:
        return compute_entropy(_stack_shapes(a, b))

    def _munp(self, n: int, a: Array, b: Array) -> Array:
        return np.prod([(a + j) / (a + b + j) for j in range(int(n))], axis=0)

    def expect(
        self,
        func: Callable[[Any], Any] | None = None,
        args: tuple[Any, ...] = (),
        loc: float = 0,
        scale: float = 1,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
        **options: Any,
    ) -> float:
        """Integrate over quantiles: over x, a narrow peak falls between the nodes."""
        bounds = [-np.inf if lb is None else lb, np.inf if ub is None else ub]
        low, high = self.cdf(bounds, *args, loc=loc, scale=scale)
        f = func or float
        total = integrate.quad(
            lambda q: f(loc + scale * self._ppf(q, *args)),
            low,
            high,
            **{"epsabs": 0} | options,
        )[0]
        return total / (high - low) if conditional else total


beta = _AccurateBeta(a=0.0, b=1.0, name="beta")
