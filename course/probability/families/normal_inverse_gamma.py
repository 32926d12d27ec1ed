"""What a normal sample says about its own mean and variance."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.probability import transforms
from course.probability.answer import plain
from course.probability.distribution import Distribution
from course.probability.families.continuous import Gamma, StudentT
from course.probability.families.family import Family, positive, shown
from course.probability.families.joint_family import JointFamily
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array


class ScaledInverseChiSquared(Family):
    """The law of σ² when df × `variance` / σ² is chi-squared with `df` degrees of freedom.

    >>> ScaledInverseChiSquared(4, variance=0.5).mean()
    1.0
    """

    support = (0.0, math.inf)

    def __init__(self, df: ArrayLike, *, variance: ArrayLike) -> None:
        self.df, self.variance = positive("df", df), positive("variance", variance)
        self._parameters = self.df, self.variance
        self.precision = Gamma(self.df / 2, rate=self.df * self.variance / 2)

    @np.errstate(divide="ignore")
    def mean(self) -> float:
        return plain(self.df * self.variance / np.maximum(self.df - 2, 0))

    @np.errstate(divide="ignore")
    def var(self) -> float:
        return plain(2 * self.mean() ** 2 / np.maximum(self.df - 4, 0))

    def to_scipy(self) -> Any:
        return scipy.stats.invgamma(self.precision.shape, scale=self.precision.rate)

    def _logpdf(self, x: Any) -> Any:
        return np.where(x == 0, -np.inf, self.precision.logpdf(1 / x) - 2 * np.log(x))

    def _height(self, x: float) -> float:
        ratio = self._turning_point() / x if x > 0 else math.inf
        return math.log(ratio) - (ratio - 1) if ratio < math.inf else -math.inf

    def _cdf(self, x: Any) -> Any:
        return self.precision.sf(1 / np.maximum(x, 0))

    def _sf(self, x: Any) -> Any:
        return self.precision.cdf(1 / np.maximum(x, 0))

    def _quantile(self, p: Any) -> Any:
        return np.reciprocal(self.precision.upper_quantile(p))

    def _isf(self, p: Any) -> Any:
        return np.reciprocal(self.precision.quantile(p))

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return 1 / self.precision.sample(shape[0], rng)

    def _turning_point(self) -> float:
        return self.df * self.variance / (self.df + 2)

    @cached_property
    def description(self) -> str:
        return f"ScaledInverseChiSquared({shown(self.df)}, variance={shown(self.variance)})"


class NormalInverseGamma(JointFamily):
    """σ² is inverse gamma with `shape` and `scale`; given σ², μ is normal with variance σ²/count.

    Its marginals are `["mu"]`, `["variance"]`, `["sigma"]` and `["precision"]`.

    >>> NormalInverseGamma(10, count=4, shape=2, scale=2)["mu"]
    StudentT(4, loc=10, scale=0.5)
    """

    layout = Layout({"mu": (), "variance": ()})

    def __init__(self, mean: float, *, count: float, shape: float, scale: float) -> None:
        self.centre = checks.number("mean", mean)
        self.count = checks.positive("count", count, or_zero=True)
        self.scale = checks.positive("scale", scale, or_zero=True)
        self.shape = checks.number("shape", shape)
        if self.count or shape != -0.5:  # only the limit in log_flat() may be negative
            checks.positive("shape", shape, or_zero=True)
        self.proper = min(self.count, self.shape, self.scale) > 0

    @classmethod
    def log_flat(cls) -> "NormalInverseGamma":
        """The improper prior that is flat in μ and in ln σ, so that p(μ, σ²) is 1/σ²."""
        return cls(0, count=0, shape=-0.5, scale=0)

    def _describe(self) -> str:
        if not self.count and not self.scale and self.shape == -0.5:
            return "NormalInverseGamma.log_flat()"
        centre = shown(self.centre, self["mu"].scale if self.proper else math.inf)
        rest = f"count={shown(self.count)}, shape={shown(self.shape)}, scale={shown(self.scale)}"
        return f"NormalInverseGamma({centre}, {rest})"

    def __getitem__(self, name: str) -> Any:
        if name == "sigma":
            return self["variance"].transform(transforms.power(0.5))
        if name == "precision":
            return self["variance"].precision
        if name not in self.labels:
            raise KeyError(f"{name!r} is not one of {[*self.labels, 'sigma', 'precision']}")
        return super().__getitem__(name)

    def _marginal(self, i: int) -> Distribution:
        self.require_proper()
        df, variance = 2 * self.shape, self.scale / self.shape
        if self.labels[i] == "mu":
            return StudentT(df, self.centre, math.sqrt(variance / self.count))
        return ScaledInverseChiSquared(df, variance=variance)

    def cov(self) -> Array:
        """The covariance of μ and σ², which depend on each other but are uncorrelated."""
        across = 0 if self.shape > 1.5 else math.nan
        return np.array([[self["mu"].var(), across], [across, self["variance"].var()]])

    def logpdf(self, mu: ArrayLike, variance: ArrayLike) -> Any:
        """The joint log density of μ and σ²."""
        mu, variance = checks.floats("mu", mu), checks.floats("variance", variance)
        with np.errstate(all="ignore"):
            squares = self.scale + self.count * (mu - self.centre) ** 2 / 2
            value = -(self.shape + 1.5) * np.log(variance) - squares / variance
        constant = self.log_normaliser() if self.proper else 0
        return plain(np.where(variance <= 0, -np.inf, value - constant))

    def standardise(self, mu: ArrayLike, variance: ArrayLike) -> tuple[Any, Any]:
        """The pair (t, χ²), whose joint law depends on the degrees of freedom alone."""
        t = (np.asarray(mu) - self.centre) / self["mu"].scale
        return plain(t), plain(2 * self.scale / np.asarray(variance))

    def standard_logpdf(self, t: ArrayLike, chi2: ArrayLike) -> Any:
        """The joint log density of t and χ²."""
        df, t, chi2 = self["mu"].df, np.asarray(t, dtype=float), np.asarray(chi2, dtype=float)
        with np.errstate(all="ignore"):
            given = special.xlogy(0.5, chi2 / (math.tau * df)) - chi2 * t * t / (2 * df)
            return plain(np.where(chi2 <= 0, -np.inf, Gamma(df / 2, rate=0.5).logpdf(chi2) + given))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        variance = self["variance"].sample(size, rng)  # first σ², and then μ given σ²
        return np.column_stack([rng.normal(self.centre, np.sqrt(variance / self.count)), variance])

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        return scipy.stats.normal_inverse_gamma(
            self["mu"].centre, self.count, self.shape, self.scale
        )

    def log_normaliser(self) -> float:
        """The log of the integral of the density before it is normalised."""
        gaussian = math.log(math.tau / self.count) / 2
        return gaussian + math.lgamma(self.shape) - self.shape * math.log(self.scale)
