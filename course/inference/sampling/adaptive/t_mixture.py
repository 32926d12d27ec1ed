"""The proposal that `mcmc` fits to a posterior: a mixture of heavy-tailed bells."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from course.support.checks import Array

DF = 6  # each bell is a Student t,
WILD = 0.05  # but this share of its draws is Cauchy, so that no tail is out of reach


@dataclass(frozen=True, eq=False)
class Bell:
    """The law of centre + root @ z. Each z is 1 + lean wide above 0, and 1 - lean wide below."""

    centre: Array
    root: Array
    lean: Any = 0.0

    def widened(self, factor: float) -> "Bell":
        """The same bell, `factor` times as wide."""
        return Bell(self.centre, factor * self.root, self.lean)

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Independent draws, one in each row."""
        z = np.abs(rng.standard_normal((len(self.centre), size)))
        z *= np.copysign(1, 1 + self.lean - 2 * rng.random(z.shape)) + self.lean
        spread = rng.chisquare(DF, size) / DF
        wild = np.flatnonzero(rng.random(size) < WILD)
        spread[wild] = rng.standard_normal(len(wild)) ** 2
        return (self.root @ (z / np.sqrt(spread)) + self.centre[:, None]).T

    def distance(self, u: Array) -> Array:
        """How far each row of u is from the centre, in widths, squared."""
        return self._length(self._whiten(u))

    def logpdf(self, u: Array) -> Array:
        """The log density at each row of u."""
        d, distance = len(self.centre), self.distance(u)
        tame = _log_t(distance, d, DF) + math.log(1 - WILD)
        wild = _log_t(distance, d, 1) + math.log(WILD)
        return wild + np.log(1 + np.exp(tame - wild)) - self._log_volume

    def refitted(self, u: Array, weights: Array) -> "Bell":
        """One step towards the best fit to weighted points, from which far ones cannot drag it."""
        d, z = len(self.centre), self._whiten(u)
        weights = weights / (DF + self._length(z))
        if not weights.sum() > 0:
            return self
        weights /= weights.sum()
        mean = z @ weights
        z -= mean[:, None]
        # With few effective points, stay nearer to the shape that it has now.
        trust = 1 / (1 + (d + 1) * (weights @ weights))
        stretch = np.linalg.cholesky(trust * (z * weights) @ z.T + (1 - trust) * np.eye(d))
        z = np.linalg.inv(stretch) @ z
        # Match three moments of a two-piece Gaussian, whose mean is 1.6 × lean from its peak.
        lean = (trust * (z * z * z) @ weights / 1.6).clip(-0.6, 0.6)
        stretch /= np.sqrt(1 + 0.45 * lean**2)
        centre = self.centre + self.root @ (mean - stretch @ (1.6 * lean))
        return Bell(centre, self.root @ stretch, lean[:, None])

    def _whiten(self, u: Array) -> Array:
        return self._inverse @ (u.T - self.centre[:, None])

    def _length(self, z: Array) -> Array:
        even = z / (np.copysign(1, z) + self.lean)
        return np.einsum("ij,ij->j", even, even)

    @cached_property
    def _inverse(self) -> Array:
        lengths = np.abs(self.root).max(axis=1)
        return np.linalg.inv(self.root / lengths[:, None]) / lengths

    @cached_property
    def _log_volume(self) -> float:
        return float(np.log(self.root.diagonal()).sum())


@dataclass(frozen=True, eq=False)
class Mixture:
    """Bells, each chosen with the probability in `shares`."""

    bells: list[Bell]
    shares: Array

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Independent draws, one in each row."""
        if len(self.bells) == 1:
            return self.bells[0].sample(size, rng)
        counts = rng.multinomial(size, self.shares)
        return rng.permutation(
            np.vstack([b.sample(n, rng) for b, n in zip(self.bells, counts, strict=True)])
        )

    def widened(self, factor: float) -> "Mixture":
        """With every bell `factor` times as wide."""
        return Mixture([bell.widened(factor) for bell in self.bells], self.shares)

    def logpdf(self, u: Array) -> Array:
        """The log density at each row of u."""
        if len(self.bells) == 1:
            return self.bells[0].logpdf(u)
        parts = self._parts(u)
        top = parts.max(axis=0)
        return top + np.log(np.exp(parts - top).sum(axis=0))

    def refitted(self, u: Array, weights: Array) -> "Mixture":
        """Share each weighted point among the bells that could have made it, and refit them."""
        if len(self.bells) == 1:
            return Mixture([self.bells[0].refitted(u, weights)], self.shares)
        parts = self._parts(u)
        claims = np.exp(parts - parts.max(axis=0))
        claims *= weights / claims.sum(axis=0)
        bells = [bell.refitted(u, claim) for bell, claim in zip(self.bells, claims, strict=True)]
        # No bell dies out, since one may be all that visits a lesser mode.
        shares = claims.sum(axis=1) / weights.sum() + 0.03
        return Mixture(bells, shares / shares.sum())

    def plus(self, bells: list[Bell]) -> "Mixture":
        """With more bells, and equal shares for all."""
        count = len(self.bells) + len(bells)
        return Mixture(self.bells + bells, np.full(count, 1 / count))

    def _parts(self, u: Array) -> Array:
        return np.array([bell.logpdf(u) for bell in self.bells]) + np.log(self.shares)[:, None]


def _log_t(distance: Array, d: int, df: float) -> Array:
    constant = math.lgamma((df + d) / 2) - math.lgamma(df / 2) - d / 2 * math.log(df * math.pi)
    return constant - (df + d) / 2 * np.log(1 + distance / df)
