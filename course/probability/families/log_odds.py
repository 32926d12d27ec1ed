"""The log-odds of a beta distribution."""

import math
from typing import Any

import numpy as np
from scipy import special

from course.probability.families.continuous import Beta
from course.probability.families.family import Family

UNDERFLOW = -500  # log-odds below which θ is close to the smallest float


class BetaLogOdds(Family):
    """The log-odds λ of a beta distribution, with density θ^a (1-θ)^b / B(a, b).

    It has formulas of its own because θ rounds to 1 once λ passes 37.
    """

    support = (-math.inf, math.inf)

    def __init__(self, base: Beta) -> None:
        self.a, self.b, self.proper = base.a, base.b, base.proper
        self._parameters = self.a, self.b
        self.description = f"logit of {base.description}"

    def mean(self) -> float:
        self.require_proper()
        return float(special.digamma(self.a) - special.digamma(self.b))

    def var(self) -> float:
        self.require_proper()
        return float(special.polygamma(1, [self.a, self.b]).sum())

    def _logpdf(self, y: Any) -> Any:
        constant = special.betaln(self.a, self.b) if self.proper else 0
        return self.a * special.log_expit(y) + self.b * special.log_expit(-y) - constant

    def _height(self, y: float) -> float:
        return float(self._logpdf(y))

    def _cdf(self, y: Any) -> Any:
        return np.where(y < 0, _tail(self.a, self.b, y), 1 - _tail(self.b, self.a, -y))

    def _sf(self, y: Any) -> Any:
        return np.where(y > 0, _tail(self.b, self.a, -y), 1 - _tail(self.a, self.b, y))

    def _quantile(self, p: Any) -> Any:
        low = p < self._cdf(0.0)
        return np.where(low, _depth(self.a, self.b, p), -_depth(self.b, self.a, 1 - p))

    def _isf(self, p: Any) -> Any:
        return -BetaLogOdds(Beta(self.b, self.a)).quantile(p)

    def _turning_point(self) -> float:
        return math.log(self.a / self.b)


def _tail(a: float, b: float, y: Any) -> Any:
    """Pr(λ < y) for y below 0. Where θ underflows, the tail is exponential."""
    far = np.exp(a * y - math.log(a) - special.betaln(a, b))
    return np.where(y < UNDERFLOW, far, special.betainc(a, b, special.expit(y)))


def _depth(a: float, b: float, p: Any) -> Any:
    """The inverse of `_tail`."""
    far = (np.log(p) + math.log(a) + special.betaln(a, b)) / a
    return np.where(far < UNDERFLOW, far, special.logit(special.betaincinv(a, b, p)))
