"""The proposal that `mcmc` fits to a posterior: a mixture of heavy-tailed bells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..probability.checks import Array

DF = 6  # each bell is a Student t,
WILD = 0.05  # but this share of its draws is Cauchy, so that no tail is out of reach


@dataclass(frozen=True, eq=False)
class Bell:
    """The law of centre + root @ z, where z is spherical."""

    centre: Array
    root: Array

    def whiten(self, u: Array) -> Array:
        """z for each row of u, in columns."""
        return self._inverse @ (u - self.centre).T

    def distance(self, u: Array) -> Array:
        """The squared length of z for each row of u."""
        z = self.whiten(u)
        return np.einsum("ij,ij->j", z, z)

    def logpdf(self, u: Array) -> Array:
        """The log density at each row of u."""
        d, distance = len(self.centre), self.distance(u)
        tame = _log_t(distance, d, DF) + math.log(1 - WILD)
        wild = _log_t(distance, d, 1) + math.log(WILD)
        return wild + np.log1p(np.exp(tame - wild)) - self._log_volume

    def refitted(self, u: Array, weights: Array) -> "Bell":
        """One step towards the best fit to weighted points, from which far ones cannot drag it."""
        d, z = len(self.centre), self.whiten(u)
        weights = weights / (DF + np.einsum("ij,ij->j", z, z))
        if not weights.sum() > 0:
            return self
        weights /= weights.sum()
        shift = z @ weights
        z -= shift[:, None]
        # With few effective points, lean on the shape that it has now.
        trust = 1 / (1 + (d + 1) * (weights @ weights))
        scatter = trust * (z * weights) @ z.T + (1 - trust) * np.eye(d)
        return Bell(self.centre + self.root @ shift, self.root @ np.linalg.cholesky(scatter))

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
        z = rng.standard_normal((len(self.bells[0].centre), size))
        spread = rng.chisquare(DF, size) / DF
        wild = np.flatnonzero(rng.random(size) < WILD)
        spread[wild] = rng.standard_normal(len(wild)) ** 2
        z /= np.sqrt(spread)
        u = self.bells[0].root @ z + self.bells[0].centre[:, None]
        if len(self.bells) > 1:
            choice = rng.choice(len(self.bells), size, p=self.shares)
            for k, bell in enumerate(self.bells[1:], start=1):
                u[:, choice == k] = bell.root @ z[:, choice == k] + bell.centre[:, None]
        return u.T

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
