"""The density of a function of a parameter, by the change of variables formula."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from course.probability.distribution import Distribution
from course.support.checks import Array

BULK = np.linspace(0.01, 0.99, 99)  # the quantiles at which a change is seen to be monotone,
FAR = np.sinh(np.linspace(-30, 30, 601))  # with these values, from -5e12 to 5e12
ROUNDING = 1e-12  # a smaller relative step the wrong way is not a turn
LOG_TINY = -700  # the log of a density that is about to underflow


class Transformed(Distribution):
    """The density p(y) = p(x) / |dy/dx|, with quantiles carried across. `change` is a Transform."""

    def __init__(self, base: Distribution, change: Any) -> None:
        self.base, self.change, self.proper = base, change, base.proper
        self.support = change.image(base.support)
        self._rising = _rises(change, base)

    @property
    def description(self) -> str:
        return f"{self.change} of {self.base.description}"

    def _logpdf(self, y: Any) -> Any:
        log_density = self._log_ratio(y)
        for edge, deep in zip(self.support, (self._quantile, self._isf), strict=True):
            if self.proper and math.isfinite(edge) and np.any(y == edge):
                # The formula can be 0/0 at an edge, so see which way it tends.
                near, nearer = self._log_ratio(deep(np.array([1e-9, 1e-13])))
                limit = nearer if abs(nearer - near) < 1e-3 else (nearer - near) * math.inf
                log_density = np.where(y == edge, limit, log_density)
        return log_density

    def _log_ratio(self, y: Any) -> Any:
        x = self._back(y)
        base = self.base.logpdf(x)
        ratio = base - np.log(np.abs(self.change.derivative(x)))
        # Far out in a tail the derivative can underflow, or x can round to its own edge.
        rounded = (base < LOG_TINY) | np.isin(x, self.base.support)
        lost = np.isnan(ratio) | ((ratio == np.inf) & rounded)
        return np.where(lost & ~np.isnan(y), -np.inf, ratio)

    def _cdf(self, y: Any) -> Any:
        return (self.base.cdf if self._rising else self.base.sf)(self._back(y))

    def _sf(self, y: Any) -> Any:
        return (self.base.sf if self._rising else self.base.cdf)(self._back(y))

    def _quantile(self, p: Any) -> Any:
        return self.change((self.base.quantile if self._rising else self.base.upper_quantile)(p))

    def _isf(self, p: Any) -> Any:
        return self.change((self.base.upper_quantile if self._rising else self.base.quantile)(p))

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return self.change(self.base.sample(shape[0], rng))

    def _expect(self, f: Callable[[Array], Array]) -> float:
        return self.base.expect(lambda x: f(self.change(x)), vectorised=True)

    def _back(self, y: Any) -> Any:
        low, high = self.base.support if self._rising else self.base.support[::-1]
        x = self.change.inverse(np.clip(y, *self.support))
        return np.where(y <= self.support[0], low, np.where(y >= self.support[1], high, x))


@np.errstate(all="ignore")
def _rises(change: Any, base: Distribution) -> bool:
    """Whether a change rises over the whole support. If it does not fall either, refuse it."""
    low, high = base.support
    bulk = base.quantile(BULK) if base.proper else np.array([])
    evenly = low + (high - low) * BULK  # nothing finite, unless both ends are
    x = np.unique(np.r_[low, high, bulk, evenly, FAR].clip(low, high))
    y = change(x[np.isfinite(x)])
    steps, noise = np.diff(y), ROUNDING * np.nan_to_num(np.abs(y[1:]))
    rises, falls = np.any(steps > noise), np.any(steps < -noise)
    if (rises and falls) or np.isnan(y[1:-1]).any():
        raise ValueError(
            f"{change} must only rise or only fall from {low:g} to {high:g}, where "
            f"{base.description} has its values. Truncate it first, or transform draws from it."
        )
    if base.proper and np.all(np.abs(change.inverse(change(bulk)) - bulk) > np.ptp(bulk) / 100):
        raise ValueError(f"the inverse of {change} does not lead back to the values it was given")
    return bool(y[-1] >= y[0])
