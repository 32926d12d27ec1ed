"""Changes of variable. `answer.transform(transforms.logit)` is the answer for the log-odds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from course.probability.answer import plain
from course.probability.distribution import NEARLY_ALL, Distribution
from course.probability.families.continuous import Beta, Gamma
from course.probability.families.discrete import Discrete
from course.probability.families.log_odds import BetaLogOdds
from course.support import checks
from course.support.checks import Array

__all__ = ["Transform", "exp", "linear", "log", "logistic", "logit", "odds", "power"]

LINE, POSITIVE, UNIT = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0)
BULK = np.linspace(0.01, 0.99, 99)  # the quantiles at which a change is seen to be monotone,
FAR = np.sinh(np.linspace(-30, 30, 601))  # with these values, from -5e12 to 5e12
ROUNDING = 1e-12  # a smaller relative step the wrong way is not a turn
LOG_TINY = -700  # the log of a density that is about to underflow


@dataclass(frozen=True, repr=False)
class Transform:
    """A change from x to y = forward(x) that only rises, or only falls, over `domain`.

    `derivative` is dy/dx as a function of x. Its sign does not matter.

    >>> from course import Beta
    >>> cube = Transform("cube", lambda x: x**3, np.cbrt, lambda x: 3 * x**2)
    >>> round(Beta(1, 1).transform(cube).mean(), 6)
    0.25
    """

    name: str
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    derivative: Callable[[Any], Any]
    domain: tuple[float, float] = LINE

    def __call__(self, x: Any) -> Any:
        with np.errstate(all="ignore"):
            return plain(self.forward(checks.floats("x", x)))

    def __repr__(self) -> str:
        return self.name

    def image(self, support: tuple[float, float]) -> tuple[float, float]:
        """Where the part of `support` that lies in the domain is sent."""
        ends = np.clip(support, *self.domain)
        # A formula such as x / (1 + x) has a limit at infinity, but no value.
        images = np.where(np.isnan(self(ends)), self(np.nan_to_num(ends)), self(ends))
        low, high = sorted(images.tolist())
        return low, high

    def apply_to(self, answer: Distribution) -> Distribution:
        """The distribution of y, if x has that of `answer`. Write `answer.transform(change)`."""
        (low, high), (least, most) = answer.support, self.domain
        if low < least or high > most:
            raise ValueError(
                f"{self} needs values from {least:g} to {most:g}, "
                f"but {answer.description} runs from {low:g} to {high:g}"
            )
        if isinstance(answer, Beta) and self is logit:
            return BetaLogOdds(answer)
        if answer.discrete:
            x, _ = answer.atoms(NEARLY_ALL)
            x = x[answer.pdf(x) > 0]
            return Discrete(self(x), answer.pdf(x))
        if isinstance(answer, Gamma) and answer.proper and self in (log, exp):
            return LogOfGamma(answer, log) if self is log else ExpOfGamma(answer, exp)
        return Transformed(answer, self)


logit = Transform("logit", special.logit, special.expit, lambda x: 1 / (x * (1 - x)), UNIT)
logistic = Transform(
    "logistic", special.expit, special.logit, lambda x: special.expit(x) * special.expit(-x)
)
odds = Transform(
    "odds", lambda x: x / (1 - x), lambda y: y / (1 + y), lambda x: (1 - x) ** -2, UNIT
)
log = Transform("log", np.log, np.exp, lambda x: 1 / x, POSITIVE)
exp = Transform("exp", np.exp, np.log, np.exp)


def power(k: float) -> Transform:
    """The change from a positive x to x^k.

    >>> power(0.5)(9)
    3.0
    """
    if checks.number("k", k) == 0:
        raise ValueError("k must not be 0, which sends every value to 1")
    return Transform(
        f"power({k:g})",
        lambda x: x**k,
        lambda y: y ** (1 / k),
        lambda x: k * x ** (k - 1),
        POSITIVE,
    )


def linear(scale: float = 1, shift: float = 0) -> Transform:
    """The change from x to scale * x + shift.

    >>> linear(1.8, 32)(100)
    212.0
    """
    if checks.number("scale", scale) == 0:
        raise ValueError("scale must not be 0, which sends every value to the same place")
    name = f"linear({scale:g}, {checks.number('shift', shift):g})"
    return Transform(
        name, lambda x: scale * x + shift, lambda y: (y - shift) / scale, lambda x: scale
    )


class Transformed(Distribution):
    """The density p(y) = p(x) / |dy/dx|, with quantiles carried across."""

    def __init__(self, base: Distribution, change: Transform) -> None:
        self.base, self.change, self.proper = base, change, base.proper
        self.support = change.image(base.support)
        self._rising = _rises(change, base)
        self.description = f"{change} of {base.description}"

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


class LogOfGamma(Transformed):
    """It has formulas for its moments, since a vague gamma has mass below the smallest float."""

    base: Gamma

    def mean(self) -> float:
        return float(special.digamma(self.base.shape) - math.log(self.base.rate))

    def var(self) -> float:
        return float(special.polygamma(1, self.base.shape))


class ExpOfGamma(Transformed):
    """It has formulas for its moments, which may come from values at which exp overflows."""

    base: Gamma

    @np.errstate(over="ignore")
    def mean(self) -> float:
        shape, rate = self.base.shape, self.base.rate
        return float(np.exp(-shape * np.log1p(-1 / rate))) if rate > 1 else math.inf

    @np.errstate(over="ignore")
    def var(self) -> float:
        shape, rate = self.base.shape, self.base.rate
        if rate <= 2:
            return math.inf
        return float(np.square(self.mean()) * np.expm1(shape * np.log1p(1 / (rate * (rate - 2)))))


@np.errstate(all="ignore")
def _rises(change: Transform, base: Distribution) -> bool:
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
