"""A distribution, given that its value lies in a range."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.probability.answer import plain
from course.probability.distribution import UNDERFLOW, Distribution, one_parameter
from course.probability.draws import Draws
from course.probability.families.continuous import Beta, Flat
from course.probability.families.family import shown
from course.probability.transforms import linear
from course.support import checks
from course.support.checks import Array


def truncate(
    answer: Distribution, low: ArrayLike | None = None, high: ArrayLike | None = None
) -> Distribution:
    """The distribution given that the value is from `low` to `high`, ends included.

    None means no limit. It serves as a prior, or as the law of data that are never seen outside
    the range; there the parameters and the limits may be arrays.

    >>> from course import Normal
    >>> truncate(Normal(0, sd=1), low=0).hdr(0.95)
    95% HDR: [0, 1.960]
    """
    least, most = one_parameter("answer", answer).support
    start = plain(np.maximum(least, checks.floats("low", -math.inf if low is None else low)))
    stop = plain(np.minimum(most, checks.floats("high", math.inf if high is None else high)))
    if isinstance(answer, Draws) and answer.probability(start, stop):
        kept = answer.values[(answer.values >= start) & (answer.values <= stop)]
        return Draws(kept, (start, stop) if start < stop else None).made_from(answer)
    if isinstance(answer, Flat) and not np.ndim(stop - start) and 0 < stop - start < math.inf:
        return Beta(1, 1).transform(linear(stop - start, start))
    return Truncated(answer, start, stop).made_from(answer)


class Truncated(Distribution):
    """p(x) / Pr(low ≤ x ≤ high). All of it is in logs, so the range may lie far out in a tail."""

    @np.errstate(all="ignore")
    def __init__(self, base: Distribution, low: Any, high: Any) -> None:
        self.base, self.support, self.discrete = base, (low, high), base.discrete
        self._start = self._before(low)  # the last x left out
        self._log_mass = self._log_between(self._start, high)
        self.array_shape = np.shape(self._log_mass)
        if not np.all(self._log_mass > -np.inf):
            raise ValueError(f"{self.description} is impossible: no probability lies in that range")

    @cached_property
    def description(self) -> str:
        low, high = self.support
        return f"{self.base.description} from {shown(low)} to {shown(high)}"

    def _scan(self) -> tuple[Array, Array]:
        x = np.union1d(self.base.knots[0].clip(*self.support), self._landmarks())
        return x, self.pdf(x)

    def atoms(self, mass: float) -> tuple[Array, Array]:
        x, _ = self.base.atoms(1 - (1 - mass) * math.exp(self._log_mass))
        x = x[(x >= self.support[0]) & (x <= self.support[1])]
        if self.pdf(x).sum() < mass - 1e-9:
            raise ValueError(f"{self.description} is too far out in a tail to list its values")
        return x, self.pdf(x)

    def _logpdf(self, x: Any) -> Any:
        return self.base.logpdf(x) - self._log_mass

    def _cdf(self, x: Any) -> Any:
        return np.exp(self._log_tail(x, upper=False))

    def _sf(self, x: Any) -> Any:
        return np.exp(self._log_tail(x, upper=True))

    def _log_tail(self, x: Any, upper: bool) -> Any:
        x = np.clip(x, self._start, self.support[1])
        ends = (x, self.support[1]) if upper else (self._start, x)
        return self._log_between(*ends) - self._log_mass

    def _quantile(self, p: Any) -> Any:
        mass = np.exp(self._log_mass)
        if self.discrete or np.any(mass < UNDERFLOW):
            return super()._quantile(p)
        below = np.minimum(self.base.cdf(self._start) + p * mass, 1)
        above = np.minimum(self.base.sf(self.support[1]) + (1 - p) * mass, 1)
        x = np.where(below < above, self.base.quantile(below), self.base.upper_quantile(above))
        return np.clip(x, *self.support)

    def _log_between(self, start: Any, stop: Any) -> Any:
        """ln Pr(start < x ≤ stop), as a difference within the tail that is smaller."""
        up_to, from_start = self.base.logcdf(stop), self.base.logsf(start)
        outer = np.minimum(up_to, from_start)
        inner = np.where(up_to < from_start, self.base.logcdf(start), self.base.logsf(stop))
        return np.where(inner >= outer, -np.inf, outer + np.log(-np.expm1(inner - outer)))
