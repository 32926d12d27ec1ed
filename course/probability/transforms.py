"""Changes of variable. `answer.transform(transforms.logit)` is the answer for the log-odds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from course.probability.distribution import Distribution, plain
from course.probability.families.continuous import Beta, Family
from course.probability.families.discrete import Discrete
from course.probability.tabulated import Cells, Tabulated
from course.support import checks
from course.support.checks import Array

LINE, POSITIVE, UNIT = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0)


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
            return plain(self.forward(np.asarray(x, dtype=float)))

    def __repr__(self) -> str:
        return self.name

    def image(self, support: tuple[float, float]) -> tuple[float, float]:
        """Where the part of `support` that lies in the domain is sent."""
        low, high = sorted(self(np.clip(support, *self.domain)).tolist())
        return low, high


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
    """The change from a positive x to x^k."""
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
    """The change from x to scale * x + shift."""
    if checks.number("scale", scale) == 0:
        raise ValueError("scale must not be 0, which sends every value to the same place")
    name = f"linear({scale:g}, {checks.number('shift', shift):g})"
    return Transform(
        name, lambda x: scale * x + shift, lambda y: (y - shift) / scale, lambda x: scale
    )


def change_variable(answer: Distribution, change: Transform) -> Distribution:
    """The distribution of change(x), where x has the distribution `answer`."""
    if not isinstance(change, Transform):
        raise TypeError(
            f"change must be a Transform, such as transforms.logit, not {change!r:.60}. A density "
            "needs the inverse and the derivative too; only Draws can take any function."
        )
    (low, high), (least, most) = answer.support, change.domain
    if low < least or high > most:
        raise ValueError(
            f"{change} needs values from {least:g} to {most:g}, "
            f"but {answer._describe()} runs from {low:g} to {high:g}"
        )
    if isinstance(answer, Beta) and change is logit:
        return BetaLogOdds(answer)
    if answer.discrete:
        x, _ = answer._atoms(1 - 1e-12)
        order = np.argsort(change(x))
        return Discrete(change(x)[order], answer.pdf(x)[order])
    return Transformed(answer, change)


class Transformed(Distribution):
    """The density p(y) = p(x) / |dy/dx|, with quantiles carried across."""

    def __init__(self, base: Distribution, change: Transform) -> None:
        self.base, self.change = base, change
        self.support = change.image(base.support)
        inside = base.quantile(np.linspace(0.01, 0.99, 21)) if base.proper else base.support
        steps = np.diff(change(inside))
        self._rising = bool(np.all(steps >= 0))
        if not self._rising and not np.all(steps <= 0):
            raise ValueError(f"{change} must only rise or only fall; otherwise transform draws")

    @property
    def proper(self) -> bool:
        return self.base.proper

    @property
    def notes(self) -> list[str]:
        return self.base.notes

    def mean(self) -> float:
        return self._expect(lambda y: y)

    def var(self) -> float:
        mean = self.mean()
        return self._expect(lambda y: (y - mean) ** 2) if math.isfinite(mean) else abs(mean)

    def _logpdf(self, y: Any) -> Any:
        log_density = self._log_ratio(y)
        for edge, deep in zip(self.support, (self._quantile, self._isf), strict=True):
            if self.proper and math.isfinite(edge) and np.any(y == edge):
                # The formula can be 0/0 at an edge, so see which way it tends.
                near, nearer = self._log_ratio(deep(np.array([1e-9, 1e-13])))
                limit = (
                    nearer if abs(nearer - near) < 1e-3 else math.copysign(math.inf, nearer - near)
                )
                log_density = np.where(y == edge, limit, log_density)
        return log_density

    def _log_ratio(self, y: Any) -> Any:
        x = self._back(y)
        base = self.base.logpdf(x)
        ratio = base - np.log(np.abs(self.change.derivative(x)))
        # Far out in a tail the derivative can underflow, or x can round to its own edge.
        lost = np.isnan(ratio) | (
            (ratio == np.inf) & ((base < -700) | np.isin(x, self.base.support))
        )
        return np.where(lost & ~np.isnan(y), -np.inf, ratio)

    def _cdf(self, y: Any) -> Any:
        return (self.base._cdf if self._rising else self.base._sf)(self._back(y))

    def _sf(self, y: Any) -> Any:
        return (self.base._sf if self._rising else self.base._cdf)(self._back(y))

    def _quantile(self, p: Any) -> Any:
        return self.change((self.base._quantile if self._rising else self.base._isf)(p))

    def _isf(self, p: Any) -> Any:
        return self.change((self.base._isf if self._rising else self.base._quantile)(p))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.change(self.base._sample(size, rng))

    def _back(self, y: Any) -> Any:
        low, high = self.base.support if self._rising else self.base.support[::-1]
        x = self.change.inverse(np.clip(y, *self.support))
        return np.where(y <= self.support[0], low, np.where(y >= self.support[1], high, x))

    def _expect(self, f: Callable[[Array], Array]) -> float:
        """The mean of f(y). It is infinite if the furthest tails still add to it."""
        self._require_proper()
        x, weights = self._quadrature
        with np.errstate(all="ignore"):
            terms = f(self.change(x)) * weights
        terms = terms[np.isfinite(terms).all(axis=1)]
        if isinstance(self.base, Tabulated):
            return float(terms.sum())
        ends = terms[[0, -1]].sum(axis=1)
        diverging = ends[np.abs(ends) > 1e-4 * np.abs(terms).sum()]
        if diverging.size:
            return (
                math.copysign(math.inf, diverging[0])
                if np.ptp(np.sign(diverging)) == 0
                else math.nan
            )
        return float(terms.sum())

    @cached_property
    def _quadrature(self) -> tuple[Array, Array]:
        """Gauss-Legendre points and weights for the base, in cells that run far into its tails."""
        base = self.base
        if isinstance(base, Tabulated):
            return base.points[:, None], base.masses[:, None]
        tails = special.ndtr(-np.arange(0, 30 if isinstance(base, Family) else 8, 0.1))
        with np.errstate(all="ignore"):
            edges = np.r_[base._quantile(tails), base._isf(tails), base._knots[0]]
            low, high = base.support
            clear = (edges - low > 1e-12 * abs(low)) | (low == -math.inf)
            clear &= (high - edges > 1e-12 * abs(high)) | (high == math.inf)
            cells = Cells.between(np.unique(edges[clear & np.isfinite(edges)]))
            below, above = base._cdf(cells.edges), base._sf(cells.edges)
            masses = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))
            masses[[0, -1]] += below[0], above[-1]
            nodes, weights = np.polynomial.legendre.leggauss(8)
            x = cells.points[:, None] + cells.widths[:, None] * nodes / 2
            shares = special.softmax(base.logpdf(x) + np.log(weights), axis=1)
        return x, masses[:, None] * shares

    def _describe(self) -> str:
        return f"{self.change} of {self.base._describe()}"


class BetaLogOdds(Family):
    """The log-odds λ of a beta distribution, with density θ^a (1-θ)^b / B(a, b).

    It has formulas of its own because θ rounds to 1 once λ passes 37.
    """

    support = LINE

    def __init__(self, base: Beta) -> None:
        self.base, self.a, self.b = base, base.a, base.b

    @property
    def proper(self) -> bool:
        return self.base.proper

    def mean(self) -> float:
        self._require_proper()
        return float(special.digamma(self.a) - special.digamma(self.b))

    def var(self) -> float:
        self._require_proper()
        return float(special.polygamma(1, [self.a, self.b]).sum())

    def _logpdf(self, y: Any) -> Any:
        constant = special.betaln(self.a, self.b) if self.proper else 0
        return self.a * special.log_expit(y) + self.b * special.log_expit(-y) - constant

    def _height(self, y: float) -> float:
        return float(self._logpdf(y))

    def _cdf(self, y: Any) -> Any:
        return np.where(y < 0, _tail(self.a, self.b, y), 1 - _tail(self.b, self.a, -y))

    def _sf(self, y: Any) -> Any:
        return BetaLogOdds(Beta(self.b, self.a))._cdf(-y)

    def _quantile(self, p: Any) -> Any:
        low = p < self._cdf(0.0)
        return np.where(low, _depth(self.a, self.b, p), -_depth(self.b, self.a, 1 - p))

    def _isf(self, p: Any) -> Any:
        return -BetaLogOdds(Beta(self.b, self.a))._quantile(p)

    def _turning_point(self) -> float:
        return math.log(self.a / self.b)

    def _parameters(self) -> tuple[float, ...]:
        return self.a, self.b

    def _describe(self) -> str:
        return f"logit of {self.base}"


def _tail(a: float, b: float, y: Any) -> Any:
    """Pr(λ < y) for y below 0. Where θ underflows, the tail is exponential."""
    far = np.exp(a * y - math.log(a) - special.betaln(a, b))
    return np.where(y < -500, far, special.betainc(a, b, special.expit(y)))


def _depth(a: float, b: float, p: Any) -> Any:
    """The inverse of `_tail`."""
    far = (np.log(p) + math.log(a) + special.betaln(a, b)) / a
    return np.where(far < -500, far, special.logit(special.betaincinv(a, b, p)))
