"""Named continuous distributions, in the parametrisation of the lectures."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `optimize` and `stats` only when they are used
from numpy.typing import ArrayLike
from scipy import special

from course.probability.answer import plain
from course.probability.families.family import Family, parameter, positive, shown
from course.support import checks
from course.support.checks import Array

HUGE_B = 1e6  # past this, with a whole a, betainc loses digits that its slower complement keeps


class Beta(Family):
    """The density proportional to θ^(a-1) (1-θ)^(b-1) on [0, 1].

    With a or b equal to 0 it is an improper prior; `Beta(0, 0)` is Haldane's.

    >>> Beta(4, 2).hdr(0.95)
    95% HDR: [0.3299, 0.9740]
    """

    support = (0.0, 1.0)

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        self.a = positive("a", a, or_zero=True)
        self.b = positive("b", b, or_zero=True)
        self._parameters = self.a, self.b
        self.proper = _above_zero(self.a) and _above_zero(self.b)

    @classmethod
    def from_quantiles(cls, quantiles: dict[float, float]) -> "Beta":
        """The beta distribution with two given quantiles, written {probability: value}.

        >>> round(Beta.from_quantiles({0.05: 0.2, 0.95: 0.6}).quantile(0.95), 6)
        0.6
        """
        p, x, q, y = _two_quantiles(quantiles, cls.support)

        def meeting_the_first(log_a: float) -> tuple[float, float]:
            a = math.exp(log_a)
            log_b = scipy.optimize.brentq(
                lambda t: special.betainc(a, math.exp(t), x) - p, -200, 200
            )
            return a, math.exp(log_b)

        def miss(log_a: float) -> float:
            return special.betainc(*meeting_the_first(log_a), y) - q

        log_a = 0.0
        step = -2 if miss(log_a) > 0 else 2
        while miss(log_a + step) * step < 0:
            log_a += step
        return cls(*meeting_the_first(scipy.optimize.brentq(miss, log_a, log_a + step)))

    def mean(self) -> float:
        self.require_proper()
        return self.a / (self.a + self.b)

    def var(self) -> float:
        total = self.a + self.b
        return self.mean() * (self.b / total) / (total + 1)

    def mode(self) -> float:
        """The value of highest density: 1/2 if flat, and the heavier end if U-shaped."""
        self._require_single()
        if min(self.a, self.b) > 1 or self.a == self.b == 1:
            return self._turning_point()
        return float(self.a > self.b)

    def to_scipy(self) -> Any:
        self.require_proper()
        return scipy.stats.beta(self.a, self.b)

    def _logpdf(self, x: Any) -> Any:
        constant = special.betaln(self.a, self.b) if self.proper else 0
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - constant

    def _cdf(self, x: Any) -> Any:
        below = special.betainc(self.a, self.b, _clip(x, 0, 1))
        if not self.array_shape and self.b > HUGE_B:
            return np.where(below > 0.001, 1 - self._sf(x), below)
        return below

    def _sf(self, x: Any) -> Any:
        return special.betaincc(self.a, self.b, _clip(x, 0, 1))

    def _quantile(self, p: Any) -> Any:
        return special.betaincinv(self.a, self.b, p)

    def _isf(self, p: Any) -> Any:
        return 1 - special.betaincinv(self.b, self.a, p)

    def _sample(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.beta(self.a, self.b, size)

    def _turning_point(self) -> float:
        up, down = self.a - 1, self.b - 1
        return up / (up + down) if up * down > 0 else 0.5

    @cached_property
    def _pivot(self) -> float:
        return min(self._turning_point(), math.nextafter(1, 0))

    def _height(self, x: float) -> float:
        pivot = self._pivot
        successes = _log_power(x, pivot, x - pivot, self.a - 1)
        failures = _log_power(1 - x, 1 - pivot, pivot - x, self.b - 1)
        return successes + failures

    @cached_property
    def description(self) -> str:
        return f"Beta({shown(self.a)}, {shown(self.b)})"


class Gamma(Family):
    """The density proportional to λ^(shape-1) exp(-rate λ) on [0, ∞).

    With shape or rate equal to 0 it is an improper prior.

    >>> round(Gamma(5, rate=3.3).mean(), 3)
    1.515
    """

    support = (0.0, math.inf)

    def __init__(self, shape: ArrayLike, *unnamed: Any, rate: ArrayLike | None = None) -> None:
        _require_named(unnamed, rate, "Gamma(shape, rate=...)", "The rate is 1 / scale.")
        self.shape = positive("shape", shape, or_zero=True)
        self.rate = positive("rate", rate, or_zero=True)
        self._parameters = self.shape, self.rate
        self.proper = _above_zero(self.shape) and _above_zero(self.rate)

    @classmethod
    def from_quantiles(cls, quantiles: dict[float, float]) -> "Gamma":
        """The gamma distribution with two given quantiles, written {probability: value}.

        >>> Gamma.from_quantiles({0.5: 1, 0.75: 2})
        Gamma(1, rate=0.6931)
        """
        p, x, q, y = _two_quantiles(quantiles, cls.support)

        def miss(log_shape: float) -> float:  # the ratio y / x does not depend on the rate
            shape = math.exp(log_shape)
            return special.gammainc(shape, special.gammaincinv(shape, p) * y / x) - q

        shape = math.exp(scipy.optimize.brentq(miss, -20, 80))
        return cls(shape, rate=special.gammaincinv(shape, p) / x)

    def mean(self) -> float:
        self.require_proper()
        return self.shape / self.rate

    def var(self) -> float:
        return self.mean() / self.rate

    def to_scipy(self) -> Any:
        self.require_proper()
        return scipy.stats.gamma(self.shape, scale=1 / self.rate)

    def _logpdf(self, x: Any) -> Any:
        logs = special.xlogy(self.shape - 1, x) - self.rate * x
        if not self.proper:
            return logs
        return logs + (self.shape * np.log(self.rate) - special.gammaln(self.shape))

    def _cdf(self, x: Any) -> Any:
        return special.gammainc(self.shape, self.rate * _clip(x, 0, math.inf))

    def _sf(self, x: Any) -> Any:
        return special.gammaincc(self.shape, self.rate * _clip(x, 0, math.inf))

    def _quantile(self, p: Any) -> Any:
        return special.gammaincinv(self.shape, p) / self.rate

    def _isf(self, p: Any) -> Any:
        return special.gammainccinv(self.shape, p) / self.rate

    def _sample(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.gamma(self.shape, 1 / self.rate, size)

    def _turning_point(self) -> float:
        return max(self.shape - 1, 0) / self.rate

    def _height(self, x: float) -> float:
        pivot = (self.shape - 1 if self.shape > 1 else 1) / self.rate
        return _log_power(x, pivot, x - pivot, self.shape - 1) - self.rate * (x - pivot)

    @cached_property
    def description(self) -> str:
        return f"Gamma({shown(self.shape)}, rate={shown(self.rate)})"


class _Symmetric(Family):
    """A bell: a standard shape, moved to `centre` and stretched by `scale`."""

    support = (-math.inf, math.inf)
    centre: Any
    scale: Any
    _standard_cdf: Callable[..., Any]
    _standard_quantile: Callable[..., Any]

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Any:
        return plain(self._logpdf(checks.floats("x", x)))  # no value is outside the support

    def _cdf(self, x: Any) -> Any:
        return self._standard_cdf((x - self.centre) / self.scale)

    def _sf(self, x: Any) -> Any:
        return self._standard_cdf((self.centre - x) / self.scale)

    def _quantile(self, p: Any) -> Any:
        return self.centre + self.scale * self._standard_quantile(p)

    def _isf(self, p: Any) -> Any:
        return self.centre - self.scale * self._standard_quantile(p)

    def _turning_point(self) -> float:
        return self.centre

    def _height(self, x: float) -> float:
        return -abs(x - self.centre) / self.scale


class Normal(_Symmetric):
    """The Gaussian distribution. Its second parameter is the standard deviation.

    >>> Normal(10, sd=2).equal_tailed(0.95)
    95% equal-tailed interval: [6.080, 13.920]

    Like the other families it takes arrays, here a mean for each observation:

    >>> x, y = np.array([0, 1, 2]), np.array([1.1, 2.9, 5.2])
    >>> Normal(1 + 2 * x, sd=0.1).logpdf(y).round(2)
    array([ 0.88,  0.88, -0.62])
    """

    def __init__(self, mean: ArrayLike, *unnamed: Any, sd: ArrayLike | None = None) -> None:
        _require_named(unnamed, sd, "Normal(mean, sd=...)", "The sd is the root of the variance.")
        self.centre = parameter("mean", mean)
        self.scale = positive("sd", sd)
        self._parameters = self.centre, self.scale

    @classmethod
    def from_quantiles(cls, quantiles: dict[float, float]) -> "Normal":
        """The normal distribution with two given quantiles, written {probability: value}.

        >>> Normal.from_quantiles({0.025: 150, 0.975: 190})
        Normal(170, sd=10.2)
        """
        p, x, q, y = _two_quantiles(quantiles, cls.support)
        sd = (y - x) / (special.ndtri(q) - special.ndtri(p))
        return cls(x - sd * special.ndtri(p), sd=sd)

    def mean(self) -> float:
        return self.centre

    def var(self) -> float:
        return self.scale * self.scale

    def sd(self) -> float:
        return self.scale

    def to_scipy(self) -> Any:
        return scipy.stats.norm(self.centre, self.scale)

    def _logpdf(self, x: Any) -> Any:
        z = (x - self.centre) / self.scale
        return -0.5 * z * z - np.log(self.scale * math.sqrt(math.tau))

    _standard_cdf, _standard_quantile = special.ndtr, special.ndtri

    def _log_tail(self, x: Any, upper: bool) -> Any:
        z = (x - self.centre) / self.scale
        return special.log_ndtr(-z if upper else z)

    def _sample(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.normal(self.centre, self.scale, size)

    @cached_property
    def description(self) -> str:
        return f"Normal({shown(self.centre, self.scale)}, sd={shown(self.scale)})"


class StudentT(_Symmetric):
    """Student's t with `df` degrees of freedom. Its `scale` is smaller than its sd.

    >>> StudentT(4).var(), StudentT(1).mean()
    (2.0, nan)
    """

    def __init__(self, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self.df = positive("df", df)
        self.centre = parameter("loc", loc)
        self.scale = positive("scale", scale)
        self._parameters = self.df, self.centre, self.scale

    def mean(self) -> float:
        return plain(np.where(self.df > 1, self.centre, math.nan))

    @np.errstate(all="ignore")
    def var(self) -> float:
        finite = np.divide(self.scale**2 * self.df, self.df - 2)
        return plain(np.select([self.df > 2, self.df > 1], [finite, math.inf], math.nan))

    def to_scipy(self) -> Any:
        return scipy.stats.t(self.df, self.centre, self.scale)

    def _logpdf(self, x: Any) -> Any:
        z = (x - self.centre) / self.scale
        constant = special.betaln(self.df / 2, 0.5) + np.log(self.scale * np.sqrt(self.df))
        return -(self.df + 1) / 2 * np.log1p(z * z / self.df) - constant

    def _standard_cdf(self, z: Any) -> Any:
        return special.stdtr(self.df, z)

    def _standard_quantile(self, p: Any) -> Any:
        # scipy's stdtrit does not give -inf at 0.
        return np.where(p == 0, -np.inf, np.where(p == 1, np.inf, special.stdtrit(self.df, p)))

    def _sample(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        return self.centre + self.scale * rng.standard_t(self.df, size)

    @cached_property
    def description(self) -> str:
        centre = shown(self.centre, self.scale)
        return f"StudentT({shown(self.df)}, loc={centre}, scale={shown(self.scale)})"


class Flat(Family):
    """The improper prior for a location: the same density, 1, on the whole line.

    >>> Flat().pdf(1e9)
    1.0
    """

    support = (-math.inf, math.inf)
    proper = False
    description = "Flat()"

    def _logpdf(self, x: Any) -> Any:
        return 0 * x


class LogFlat(Gamma):
    """The improper prior for a scale σ: density 1/σ, which is flat in ln σ.

    >>> LogFlat().pdf(4)
    0.25
    """

    description = "LogFlat()"

    def __init__(self) -> None:
        super().__init__(0, rate=0)


def _two_quantiles(quantiles: Any, support: tuple[float, float]) -> list[float]:
    """[p, x, q, y] from {p: x, q: y}, with the lower quantile first."""
    if not isinstance(quantiles, Mapping) or len(quantiles) != 2:
        raise TypeError(f"quantiles must look like {{0.05: 0.2, 0.95: 0.6}}, not {quantiles!r}")
    (p, x), (q, y) = checks.numbers("quantiles", sorted(quantiles.items()))
    if not (0 < p < q < 1 and support[0] < x < y < support[1]):
        raise ValueError(
            "quantiles must be {probability: value}, with probabilities strictly between 0 and 1, "
            f"values inside {support}, and the larger value at the larger one, not {quantiles}"
        )
    return [p, x, q, y]


def _above_zero(value: Any) -> bool:
    return isinstance(value, np.ndarray) or value > 0  # `positive` lets no array hold a zero


def _require_named(unnamed: tuple[Any, ...], value: Any, call: str, hint: str) -> None:
    """Refuse a parameter given without its name, where books disagree on what it means."""
    if unnamed or value is None:
        raise TypeError(f"Name the second parameter, as in {call}. {hint}")


def _log_power(x: float, pivot: float, gap: float, power: float) -> float:
    """ln (x / pivot)^power, where gap = x - pivot, keeping its digits when x is near pivot."""
    if x > pivot / 2:
        return power * math.log1p(gap / pivot)
    if x > 0:
        return power * (math.log(x) - math.log(pivot))
    return -power * math.inf if power else 0.0


def _clip(x: Any, low: float, high: float) -> Any:
    # An HDR calls the cdf on one value at a time, where np.clip would take most of the time.
    return min(max(x, low), high) if isinstance(x, float) else np.clip(x, low, high)
