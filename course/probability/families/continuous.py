"""Named continuous distributions, in the parametrisation of the lectures."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, special

from course.probability.distribution import Distribution
from course.probability.numerics.scan import landmarks
from course.support import checks
from course.support.checks import Array


class Family(Distribution):
    """A distribution with a formula, and with at most one peak or valley."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._parameters() == self._parameters()

    def __hash__(self) -> int:
        return hash((type(self), self._parameters()))

    def __repr__(self) -> str:
        return self._describe()

    def mode(self) -> float:
        """The value of highest density."""
        self._require_proper()
        return self._turning_point()

    def _parameters(self) -> tuple[float, ...]:
        raise NotImplementedError

    def _turning_point(self) -> float:
        raise NotImplementedError

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        x = sorted({*landmarks(self).tolist(), self._turning_point()})
        return np.array(x), np.array([self._height(value) for value in x])

    def _frozen(self, name: str, *args: float, **keywords: float) -> Any:
        from scipy import stats

        self._require_proper()
        return getattr(stats, name)(*args, **keywords)


class Beta(Family):
    """The density proportional to θ^(a-1) (1-θ)^(b-1) on [0, 1].

    With a or b equal to 0 it is an improper prior; `Beta(0, 0)` is Haldane's.

    >>> Beta(4, 2).hdr(0.95)
    95% HDR: [0.3299, 0.9740]
    """

    support = (0.0, 1.0)

    def __init__(self, a: float, b: float) -> None:
        self.a = checks.positive("a", a, or_zero=True)
        self.b = checks.positive("b", b, or_zero=True)

    @classmethod
    def from_quantiles(cls, quantiles: dict[float, float]) -> "Beta":
        """The beta distribution with two given quantiles, written {probability: value}.

        >>> round(Beta.from_quantiles({0.05: 0.2, 0.95: 0.6}).quantile(0.95), 6)
        0.6
        """
        if not isinstance(quantiles, dict) or len(quantiles) != 2:
            raise TypeError(f"quantiles must look like {{0.05: 0.2, 0.95: 0.6}}, not {quantiles!r}")
        (p, x), (q, y) = checks.numbers("quantiles", sorted(quantiles.items()))
        if not (0 < p < q < 1 and 0 < x < y < 1):
            raise ValueError(
                "quantiles must lie strictly between 0 and 1, with the larger value at the "
                f"larger probability, not {quantiles}"
            )

        def meeting_the_first(log_a: float) -> tuple[float, float]:
            a = math.exp(log_a)
            log_b = optimize.brentq(lambda t: special.betainc(a, math.exp(t), x) - p, -200, 200)
            return a, math.exp(log_b)

        def miss(log_a: float) -> float:
            return special.betainc(*meeting_the_first(log_a), y) - q

        log_a = 0.0
        step = -2 if miss(log_a) > 0 else 2
        while miss(log_a + step) * step < 0:
            log_a += step
        return cls(*meeting_the_first(optimize.brentq(miss, log_a, log_a + step)))

    @property
    def proper(self) -> bool:
        return self.a > 0 and self.b > 0

    def mean(self) -> float:
        self._require_proper()
        return self.a / (self.a + self.b)

    def var(self) -> float:
        total = self.a + self.b
        return self.mean() * (self.b / total) / (total + 1)

    def mode(self) -> float:
        """The value of highest density: 1/2 if flat, and the heavier end if U-shaped."""
        self._require_proper()
        if min(self.a, self.b) > 1 or self.a == self.b == 1:
            return self._turning_point()
        return float(self.a > self.b)

    def to_scipy(self) -> Any:
        return self._frozen("beta", self.a, self.b)

    def _logpdf(self, x: Any) -> Any:
        constant = special.betaln(self.a, self.b) if self.proper else 0
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - constant

    def _cdf(self, x: Any) -> Any:
        below = special.betainc(self.a, self.b, _clip(x, 0, 1))
        # For whole a and huge b, betainc loses digits that its slower complement keeps.
        return np.where(below > 0.001, 1 - self._sf(x), below) if self.b > 1e6 else below

    def _sf(self, x: Any) -> Any:
        return special.betaincc(self.a, self.b, _clip(x, 0, 1))

    def _quantile(self, p: Any) -> Any:
        return special.betaincinv(self.a, self.b, p)

    def _isf(self, p: Any) -> Any:
        return 1 - special.betaincinv(self.b, self.a, p)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.beta(self.a, self.b, size)

    def _turning_point(self) -> float:
        up, down = self.a - 1, self.b - 1
        return up / (up + down) if up * down > 0 else 0.5

    @cached_property
    def _pivot(self) -> float:
        return min(self._turning_point(), math.nextafter(1, 0))

    def _height(self, x: float) -> float:
        pivot = self._pivot
        return _log_power(x, pivot, x - pivot, self.a - 1) + _log_power(
            1 - x, 1 - pivot, pivot - x, self.b - 1
        )

    def _parameters(self) -> tuple[float, ...]:
        return self.a, self.b

    def _describe(self) -> str:
        return f"Beta({shown(self.a)}, {shown(self.b)})"


class Gamma(Family):
    """The density proportional to λ^(shape-1) exp(-rate λ) on [0, ∞).

    With shape or rate equal to 0 it is an improper prior.

    >>> round(Gamma(5, rate=3.3).mean(), 3)
    1.515
    """

    support = (0.0, math.inf)

    def __init__(self, shape: float, *unnamed: float, rate: float | None = None) -> None:
        require_named(unnamed, rate, "Gamma(shape, rate=...)", "The rate is 1 / scale.")
        self.shape = checks.positive("shape", shape, or_zero=True)
        self.rate = checks.positive("rate", rate, or_zero=True)

    @property
    def proper(self) -> bool:
        return self.shape > 0 and self.rate > 0

    def mean(self) -> float:
        self._require_proper()
        return self.shape / self.rate

    def var(self) -> float:
        return self.mean() / self.rate

    def to_scipy(self) -> Any:
        self._require_proper()
        return self._frozen("gamma", self.shape, scale=1 / self.rate)

    def _logpdf(self, x: Any) -> Any:
        constant = self.shape * math.log(self.rate) - math.lgamma(self.shape) if self.proper else 0
        return special.xlogy(self.shape - 1, x) - self.rate * x + constant

    def _cdf(self, x: Any) -> Any:
        return special.gammainc(self.shape, self.rate * _clip(x, 0, math.inf))

    def _sf(self, x: Any) -> Any:
        return special.gammaincc(self.shape, self.rate * _clip(x, 0, math.inf))

    def _quantile(self, p: Any) -> Any:
        return special.gammaincinv(self.shape, p) / self.rate

    def _isf(self, p: Any) -> Any:
        return special.gammainccinv(self.shape, p) / self.rate

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.gamma(self.shape, 1 / self.rate, size)

    def _turning_point(self) -> float:
        return max(self.shape - 1, 0) / self.rate

    def _height(self, x: float) -> float:
        pivot = (self.shape - 1 if self.shape > 1 else 1) / self.rate
        return _log_power(x, pivot, x - pivot, self.shape - 1) - self.rate * (x - pivot)

    def _parameters(self) -> tuple[float, ...]:
        return self.shape, self.rate

    def _describe(self) -> str:
        return f"Gamma({shown(self.shape)}, rate={shown(self.rate)})"


class _Symmetric(Family):
    """A bell: a standard shape, moved to `centre` and stretched by `scale`."""

    support = (-math.inf, math.inf)
    centre: float
    scale: float

    def _standard_cdf(self, z: Any) -> Any:
        raise NotImplementedError

    def _standard_quantile(self, p: Any) -> Any:
        raise NotImplementedError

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
    """

    def __init__(self, mean: float, *unnamed: float, sd: float | None = None) -> None:
        require_named(unnamed, sd, "Normal(mean, sd=...)", "The sd is the root of the variance.")
        self.centre = checks.number("mean", mean)
        self.scale = checks.positive("sd", sd)

    def mean(self) -> float:
        return self.centre

    def var(self) -> float:
        return self.scale * self.scale

    def sd(self) -> float:
        return self.scale

    def to_scipy(self) -> Any:
        return self._frozen("norm", self.centre, self.scale)

    def _logpdf(self, x: Any) -> Any:
        z = (x - self.centre) / self.scale
        return -0.5 * z * z - math.log(self.scale * math.sqrt(math.tau))

    def _standard_cdf(self, z: Any) -> Any:
        return special.ndtr(z)

    def _standard_quantile(self, p: Any) -> Any:
        return special.ndtri(p)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.normal(self.centre, self.scale, size)

    def _parameters(self) -> tuple[float, ...]:
        return self.centre, self.scale

    def _describe(self) -> str:
        return f"Normal({shown(self.centre, self.scale)}, sd={shown(self.scale)})"


class StudentT(_Symmetric):
    """Student's t with `df` degrees of freedom. Its `scale` is smaller than its sd.

    >>> StudentT(4).var(), StudentT(1).mean()
    (2.0, nan)
    """

    def __init__(self, df: float, loc: float = 0, scale: float = 1) -> None:
        self.df = checks.positive("df", df)
        self.centre = checks.number("loc", loc)
        self.scale = checks.positive("scale", scale)

    def mean(self) -> float:
        return self.centre if self.df > 1 else math.nan

    def var(self) -> float:
        if self.df > 2:
            return self.scale**2 * self.df / (self.df - 2)
        return math.inf if self.df > 1 else math.nan

    def to_scipy(self) -> Any:
        return self._frozen("t", self.df, self.centre, self.scale)

    def _logpdf(self, x: Any) -> Any:
        z = (x - self.centre) / self.scale
        constant = special.betaln(self.df / 2, 0.5) + math.log(self.scale * math.sqrt(self.df))
        return -(self.df + 1) / 2 * np.log1p(z * z / self.df) - constant

    def _standard_cdf(self, z: Any) -> Any:
        return special.stdtr(self.df, z)

    def _standard_quantile(self, p: Any) -> Any:
        # scipy's stdtrit does not give -inf at 0.
        return np.where(p == 0, -np.inf, np.where(p == 1, np.inf, special.stdtrit(self.df, p)))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.centre + self.scale * rng.standard_t(self.df, size)

    def _parameters(self) -> tuple[float, ...]:
        return self.df, self.centre, self.scale

    def _describe(self) -> str:
        centre = shown(self.centre, self.scale)
        return f"StudentT({shown(self.df)}, loc={centre}, scale={shown(self.scale)})"


class Flat(Family):
    """The improper prior for a location: the same density, 1, on the whole line."""

    support = (-math.inf, math.inf)

    @property
    def proper(self) -> bool:
        return False

    def mean(self) -> float:
        self._refuse_improper()

    var = mean

    def _logpdf(self, x: Any) -> Any:
        return 0 * x

    def _parameters(self) -> tuple[float, ...]:
        return ()

    def _describe(self) -> str:
        return "Flat()"


class LogFlat(Gamma):
    """The improper prior for a scale σ: density 1/σ, which is flat in ln σ."""

    def __init__(self) -> None:
        super().__init__(0, rate=0)

    def _describe(self) -> str:
        return "LogFlat()"


def shown(value: float, scale: float = math.inf) -> str:
    """A parameter with enough digits to be seen against `scale`, and no trailing zeros."""
    if value % 1 == 0 and abs(value) < 1e15:
        return str(int(value))
    if abs(value) < 1e-9 * scale < math.inf:
        return "0"
    digits = max(4, 3 + math.ceil(math.log10(abs(value) / min(scale, 100))))
    return f"{value:.{min(digits, 17)}g}"


def require_named(unnamed: tuple[float, ...], value: float | None, call: str, hint: str) -> None:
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
