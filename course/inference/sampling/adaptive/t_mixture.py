"""The proposal that `mcmc` fits to a posterior: a mixture of heavy-tailed bells.

The fit is weighted EM, as in Cappé, Douc, Guillin, Marin and Robert (2008), Adaptive importance
sampling in general mixture classes. The lean is that of Fernández and Steel (1998).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from course.support.checks import Array

DF = 6  # each bell is a Student t,
WILD = 0.05  # but this share of its draws is Cauchy, so that no tail is out of reach
MAX_LEAN = 0.6  # the narrow side is then a quarter as wide as the other
SHIFT = 1.6  # a leaning Gaussian has the mean SHIFT × lean,
SPREAD = 0.45  # and the variance 1 + SPREAD × lean²
LEAST_SHARE = 0.03  # no bell dies out, since one may be all that visits a lesser mode


@dataclass(frozen=True, eq=False)
class Bell:
    """The law of centre + root @ z. Each z is 1 + lean wide above 0, and 1 - lean wide below."""

    centre: Array
    root: Array  # lower triangular
    lean: Any = 0.0

    @classmethod
    def along(cls, centre: Array, axes: Array) -> "Bell":
        """The bell that is one width long along each row of `axes`."""
        root = np.linalg.qr(axes).R.T
        return cls(centre, root * np.sign(root.diagonal()))

    def place(self, z: Array) -> Array:
        """The points that lie so many widths from the centre, along the bell's own axes."""
        return self.centre + z @ self.root.T

    def whiten(self, u: Array) -> Array:
        """The inverse of `place`."""
        return (self._inverse @ (u.T - self.centre[:, None])).T

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Independent draws, one in each row."""
        z = np.abs(rng.standard_normal((len(self.centre), size)))
        z *= np.copysign(1, 1 + self.lean - 2 * rng.random(z.shape)) + self.lean
        spread = rng.chisquare(DF, size) / DF
        wild = np.flatnonzero(rng.random(size) < WILD)
        spread[wild] = rng.standard_normal(len(wild)) ** 2
        return self.place((z / np.sqrt(spread)).T)

    def distance(self, u: Array) -> Array:
        """How far each row of u is from the centre, in widths, squared."""
        z = self.whiten(u).T
        even = z / (np.copysign(1, z) + self.lean)
        return np.einsum("ij,ij->j", even, even)

    def logpdf(self, u: Array) -> Array:
        """The log density at each row of u."""
        d, distance = len(self.centre), self.distance(u)
        tame = _log_t(distance, d, DF) + math.log(1 - WILD)
        wild = _log_t(distance, d, 1) + math.log(WILD)
        return wild + np.log(1 + np.exp(tame - wild)) - self.log_volume

    def refitted(self, u: Array, weights: Array) -> "Bell":
        """One step towards the best fit to weighted points, from which far ones cannot drag it."""
        d, z = len(self.centre), self.whiten(u).T
        weights = weights / (DF + self.distance(u))
        if not weights.sum() > 0:
            return self
        weights /= weights.sum()
        mean = z @ weights
        z -= mean[:, None]
        # With few effective points, stay nearer to the shape that it has now.
        trust = 1 / (1 + (d + 1) * (weights @ weights))
        stretch = np.linalg.cholesky(trust * (z * weights) @ z.T + (1 - trust) * np.eye(d))
        z = np.linalg.inv(stretch) @ z
        lean = (trust * (z * z * z) @ weights / SHIFT).clip(-MAX_LEAN, MAX_LEAN)  # matches the skew
        stretch /= np.sqrt(1 + SPREAD * lean**2)
        return Bell(self.place(mean - stretch @ (SHIFT * lean)), self.root @ stretch, lean[:, None])

    @cached_property
    def log_volume(self) -> float:
        """The log of the product of its widths."""
        return float(np.log(self.root.diagonal()).sum())

    @cached_property
    def widths(self) -> Array:
        """Roughly its sd along each coordinate."""
        return np.abs(self.root).max(axis=1)

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self.root / self.widths[:, None]) / self.widths


class Mixture(NamedTuple):
    """Bells, each chosen with the probability in `shares`."""

    bells: list[Bell]
    shares: Array

    @classmethod
    def of(cls, *bells: Bell) -> "Mixture":
        """Bells with equal shares."""
        return cls(list(bells), np.full(len(bells), 1 / len(bells)))

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Independent draws, one in each row."""
        if len(self.bells) == 1:
            return self.bells[0].sample(size, rng)
        counts = zip(self.bells, rng.multinomial(size, self.shares), strict=True)
        return rng.permutation(np.vstack([bell.sample(count, rng) for bell, count in counts]))

    def distances(self, u: Array) -> Array:
        """A row for each bell, of its `distance` to each row of u."""
        return np.array([bell.distance(u) for bell in self.bells])

    def logpdf(self, u: Array) -> Array:
        """The log density at each row of u."""
        return np.logaddexp.reduce(self._parts(u))

    def refitted(self, u: Array, weights: Array) -> "Mixture":
        """Share each weighted point among the bells that could have made it, and refit them."""
        parts = self._parts(u)
        claims = weights * np.exp(parts - np.logaddexp.reduce(parts))
        bells = [bell.refitted(u, claim) for bell, claim in zip(self.bells, claims, strict=True)]
        shares = claims.sum(axis=1) / weights.sum() + LEAST_SHARE
        return Mixture(bells, shares / shares.sum())

    def _parts(self, u: Array) -> Array:
        return np.array([bell.logpdf(u) for bell in self.bells]) + np.log(self.shares)[:, None]


def _log_t(distance: Array, d: int, df: float) -> Array:
    constant = math.lgamma((df + d) / 2) - math.lgamma(df / 2) - d / 2 * math.log(df * math.pi)
    return constant - (df + d) / 2 * np.log(1 + distance / df)
