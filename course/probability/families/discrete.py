"""Distributions over a finite list of values."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.probability.answer import plain
from course.probability.distribution import Distribution
from course.probability.families.continuous import Beta
from course.probability.families.family import parameter, positive, shown
from course.probability.numerics.rounding import merged, slack
from course.support import checks
from course.support.checks import Array

MAX_VALUES = 20_000_000  # a longer table would take gigabytes to sort


class Discrete(Distribution):
    """A table of values, which it sorts, with probabilities in proportion to `weights`.

    >>> Discrete([1, 2, 3], [1, 2, 1]).hdr(0.5)
    50% HDR: [2, 2]
    """

    discrete = True

    def __init__(self, values: ArrayLike, weights: ArrayLike) -> None:
        points, weights = checks.data("values", values), checks.data("weights", weights)
        checks.require(weights >= 0, "weights", weights, "numbers that are zero or positive")
        if len(points) != len(weights) or not weights.any():
            raise ValueError("values must have one weight each, not all of them zero")
        if checks.whole(values):
            points = np.array(values, dtype=np.int64, ndmin=1)
        self.values, which = np.unique(merged(points), return_inverse=True)
        self.probabilities = np.bincount(which, weights) / weights.sum()
        self.support = (self.values[0].item(), self.values[-1].item())

    def _logpdf(self, x: Any) -> Any:
        i = self.values.searchsorted(x - slack(x)).clip(max=len(self.values) - 1)
        return np.log(self.probabilities[i] * (np.abs(self.values[i] - x) <= slack(x)))

    def _cdf(self, x: Any) -> Any:
        return self._cumulative[self.values.searchsorted(x + slack(x), side="right")]

    def _sf(self, x: Any) -> Any:
        above = np.append(self.probabilities[::-1].cumsum()[::-1], 0)
        return above[self.values.searchsorted(x + slack(x), side="right")]

    def _quantile(self, p: Any) -> Any:
        return self.values[self._cumulative[1:].searchsorted(p * (1 - 1e-13))]

    @cached_property
    def _cumulative(self) -> Array:
        cumulative = np.append(0, self.probabilities.cumsum())
        return cumulative / cumulative[-1]

    @cached_property
    def knots(self) -> tuple[Array, Array]:
        return self.values, self.probabilities


class BetaBinomial(Discrete):
    """The number of successes in `trials` trials whose success probability is Beta(a, b).

    >>> BetaBinomial(1000, 3, 30).hdr(0.95)
    95.03% HDR: [10, 189]
    """

    _shows_moments = False

    def __init__(self, trials: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        n: Any = parameter("trials", trials)
        if np.ndim(n):
            checks.counts("trials", n.ravel())
        else:
            n = checks.count("trials", trials, most=MAX_VALUES)
        self.trials, self.bias = n, Beta(positive("a", a), positive("b", b))
        self.support, self.array_shape = (0, n), np.broadcast(n, a, b).shape

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        self._require_single()
        return np.arange(self.trials + 1)

    @cached_property
    def probabilities(self) -> Array:
        n, y, a, b = self.trials, self.values[:-1], self.bias.a, self.bias.b
        # Ratios of neighbouring probabilities stay accurate however large a and b are.
        ratios = np.log((n - y) * (a + y) / ((y + 1) * (b + (n - y - 1))))
        return special.softmax(np.append(0, ratios.cumsum()))

    def mean(self) -> float:
        return plain(self.trials * self.bias.mean())

    def to_scipy(self) -> Any:
        return scipy.stats.betabinom(self.trials, self.bias.a, self.bias.b)

    @cached_property
    def description(self) -> str:
        return f"BetaBinomial({shown(self.trials)}, {shown(self.bias.a)}, {shown(self.bias.b)})"

    def _logpdf(self, y: Any) -> Any:
        n, a, b = self.trials, self.bias.a, self.bias.b
        # The usual ratio B(a + y, b + n - y) / B(a, b) loses its digits when a and b are large.
        logs = _log_ways(a, y) + _log_ways(b, n - y) - _log_ways(a + b, n)
        return np.where(y % 1 > 0, -np.inf, logs)


def _log_ways(a: Any, k: Any) -> Any:
    """ln Γ(a + k) / (Γ(a) k!)."""
    return -np.log(a + k) - special.betaln(a, k + 1)
