"""Distributions over a finite list of values."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.probability.distribution import Distribution
from course.probability.families.continuous import Beta, shown
from course.support import checks
from course.support.checks import Array

MAX_VALUES = 20_000_000


class Discrete(Distribution):
    """A table of increasing values, with probabilities in proportion to `weights`.

    >>> Discrete([1, 2, 3], [1, 2, 1]).hdr(0.5)
    50% HDR: [2, 2]
    """

    def __init__(self, values: ArrayLike, weights: ArrayLike) -> None:
        points, weights = checks.data("values", values), checks.data("weights", weights)
        checks.require(weights >= 0, "weights", weights, "numbers that are zero or positive")
        if len(points) != len(weights) or not weights.any() or np.any(np.diff(points) <= 0):
            raise ValueError("values must increase and have one weight each, not all of them zero")
        self.values = points if np.any(points % 1) else points.astype(np.int64)
        self.probabilities = weights / weights.sum()
        self.support = (self.values[0].item(), self.values[-1].item())

    @property
    def discrete(self) -> bool:
        return True

    def mean(self) -> float:
        return float(self.probabilities @ self.values)

    def var(self) -> float:
        return float(self.probabilities @ (self.values - self.mean()) ** 2)

    def to_scipy(self) -> Any:
        from scipy import stats

        return stats.rv_discrete(values=(self.values, self.probabilities))()

    def _logpdf(self, x: Any) -> Any:
        i = self.values.searchsorted(x).clip(max=len(self.values) - 1)
        return np.log(self.probabilities[i] * (self.values[i] == x))

    def _cdf(self, x: Any) -> Any:
        return self._cumulative[self.values.searchsorted(x, side="right")]

    def _sf(self, x: Any) -> Any:
        above = np.append(self.probabilities[::-1].cumsum()[::-1], 0)
        return above[self.values.searchsorted(x, side="right")]

    def _quantile(self, p: Any) -> Any:
        return self.values[self._cumulative[1:].searchsorted(p * (1 - 1e-13))]

    @cached_property
    def _cumulative(self) -> Array:
        cumulative = np.append(0, self.probabilities.cumsum())
        return cumulative / cumulative[-1]

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        return self.values, self.probabilities


class BetaBinomial(Discrete):
    """The number of successes in `trials` trials whose success probability is Beta(a, b).

    >>> BetaBinomial(1000, 3, 30).hdr(0.95)
    95.03% HDR: [10, 189]
    """

    def __init__(self, trials: int, a: float, b: float) -> None:
        self.trials = n = checks.count("trials", trials, most=MAX_VALUES)
        self.bias = Beta(checks.positive("a", a), checks.positive("b", b))
        y = np.arange(n + 1)
        # Ratios of neighbouring probabilities stay accurate however large a and b are.
        ratios = np.log((n - y[:-1]) * (a + y[:-1]) / (y[1:] * (b + (n - y[1:]))))
        super().__init__(y, special.softmax(np.append(0, ratios.cumsum())))

    def to_scipy(self) -> Any:
        from scipy import stats

        return stats.betabinom(self.trials, self.bias.a, self.bias.b)

    def __repr__(self) -> str:
        return f"BetaBinomial({self.trials}, {shown(self.bias.a)}, {shown(self.bias.b)})"
