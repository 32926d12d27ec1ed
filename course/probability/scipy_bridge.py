"""Any scipy distribution, as one of ours."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from scipy import special

from course.probability.answer import plain
from course.probability.distribution import Distribution
from course.probability.families.discrete import MAX_VALUES, Discrete
from course.probability.families.mixture import Mixture
from course.support import checks
from course.support.checks import Array

NO_TAIL = 1e-15  # scipy takes many tails from 1, so a smaller one is rounding error


def from_scipy(dist: Any) -> Distribution:
    """Wrap a scipy distribution: frozen or new style, continuous, discrete or a mixture.

    >>> from scipy import stats
    >>> from_scipy(stats.poisson(3)).hdr(0.9)
    91.67% HDR: [1, 6]
    """
    if isinstance(dist, scipy.stats.rv_continuous | scipy.stats.rv_discrete):
        if dist.numargs:
            raise TypeError(f"dist needs its parameters, as in stats.{dist.name}({dist.shapes})")
        dist = dist()
    if not hasattr(dist, "support") or not hasattr(dist, "cdf"):
        raise TypeError(f"dist must be a scipy distribution of one variable, not {dist!r:.60}")
    low, high = dist.support()
    if np.ndim(low):
        raise ValueError(f"dist must be one distribution, not an array of {np.size(low)} of them")
    if np.isnan(low):
        raise ValueError(f"dist has parameters outside their range: {_name(dist)}")
    if hasattr(dist, "components"):
        return Mixture([from_scipy(part) for part in dist.components], dist.weights)
    table = getattr(dist, "dist", None)
    if table is not None and hasattr(table, "xk"):
        return Discrete(table.xk + (low - table.xk[0]), table.pk)
    return ScipyDistribution(dist)


class ScipyDistribution(Distribution):
    """Passes each question on to scipy, whose two styles name their methods differently."""

    def __init__(self, dist: Any, name: str | None = None) -> None:
        self._dist, self._name = dist, name
        self._frozen = hasattr(dist, "ppf")
        low, high = dist.support()
        self.support = (float(low), float(high))
        # The new style has no public base class for discrete distributions, so go by its name.
        new_style = any(kind.__name__ == "DiscreteDistribution" for kind in type(dist).__mro__)
        self.discrete = new_style or hasattr(getattr(dist, "dist", None), "pmf")

    def mean(self) -> float:
        return float(self._dist.mean())

    def var(self) -> float:
        return float(self._dist.var() if self._frozen else self._dist.variance())

    def to_scipy(self) -> Any:
        return self._dist

    def _logpdf(self, x: Any) -> Any:
        return self._dist.logpmf(x) if self.discrete else self._dist.logpdf(x)

    @np.errstate(all="ignore")
    def pdf(self, x: Any) -> Any:
        # scipy's pdf keeps more digits than the exponential of its logpdf does.
        x = checks.floats("x", x)
        try:
            return plain(self._dist.pmf(x) if self.discrete else self._dist.pdf(x))
        except OverflowError:  # raised by some families next to a pole
            return super().pdf(x)

    def _cdf(self, x: Any) -> Any:
        return self._dist.cdf(self._step_down(x))

    def _sf(self, x: Any) -> Any:
        return (self._dist.sf if self._frozen else self._dist.ccdf)(self._step_down(x))

    def _quantile(self, p: Any) -> Any:
        return np.clip(self._dist.ppf(p) if self._frozen else self._dist.icdf(p), *self.support)

    def _isf(self, p: Any) -> Any:
        return self._dist.isf(p) if self._frozen else self._dist.iccdf(p)

    def _sample(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        if self._frozen:
            return self._dist.rvs(size=size, random_state=rng)
        draws = self._dist.sample(size, rng=rng)
        return draws.astype(np.int64) if self.discrete else draws

    def _step_down(self, x: Any) -> Any:
        """The value at or below x. Between two, scipy may interpolate a discrete cdf or round."""
        if not self.discrete:
            return x
        offset = self.support[0] % 1 if np.isfinite(self.support[0]) else 0
        return np.floor(x - offset) + offset

    def atoms(self, mass: float) -> tuple[Array, Array]:
        """Widen a window until each tail holds less than the least likely value of the HDR."""
        centre, reach = self.median(), 16
        # A falling tail holds at least this much past the widest window.
        never_reached = MAX_VALUES * self.pdf(centre + 2 * MAX_VALUES)
        while reach <= MAX_VALUES:
            low, high = max(centre - reach, self.support[0]), min(centre + reach, self.support[1])
            x = low + np.arange(round(high - low) + 1)
            probabilities = self.pdf(x)
            ordered = np.sort(probabilities)[::-1]
            last = ordered.cumsum().searchsorted(mass)
            tail = max(self._cdf(low - 1), self._sf(high))
            if tail <= NO_TAIL or (last < len(x) and tail < ordered[last]):
                return (x if low % 1 else x.astype(np.int64)), probabilities
            if last == len(x) and never_reached > max(probabilities[-1], NO_TAIL):
                break
            reach *= 2
        raise ValueError(f"{self.description} spreads over more than {MAX_VALUES:,} values")

    @cached_property
    def description(self) -> str:
        return self._name or _name(self._dist)


class TrialsNeeded(ScipyDistribution):
    """The number of trials up to success r, when the success probability is Beta(a, b).

    Its tail is so long that scipy, which adds up the cdf term by term, is slow or fails.
    """

    def __init__(self, r: int, a: float, b: float) -> None:
        super().__init__(scipy.stats.betanbinom(r, a, b, loc=r), f"Trials until success {r}")
        self._r, self._a, self._b = r, a, b

    def _sf(self, x: Any) -> Any:
        """More than n trials are needed if the first n hold fewer than r successes."""
        n, k = np.floor(np.clip(x, self._r, 1e300))[..., None], np.arange(self._r)
        orders = -np.log1p(n) - special.betaln(k + 1, n - k + 1)
        logs = orders + special.betaln(self._a + k, self._b + n - k)
        fewer = np.exp(logs - special.betaln(self._a, self._b)).sum(axis=-1)
        return np.where(x < self._r, 1.0, np.where(x == np.inf, 0.0, fewer))

    def _cdf(self, x: Any) -> Any:
        return 1 - self._sf(x)

    def _quantile(self, p: Any) -> Any:
        return super(ScipyDistribution, self)._quantile(p)  # a search, in place of scipy's sum


def _name(dist: Any) -> str:
    if not hasattr(dist, "args"):
        return type(dist).__name__
    named = [f"{key}={value:.6g}" for key, value in dist.kwds.items()]
    return f"{dist.dist.name}({', '.join([*(f'{value:.6g}' for value in dist.args), *named])})"
