"""Rejection sampling: independent draws from a density, using a curve above it (lecture 07)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course.inference.model import Model
from course.probability.distribution import Distribution
from course.probability.draws import Draws
from course.probability.scipy_bridge import from_scipy
from course.support import checks
from course.support.checks import Array, Seed

ROUNDING = 1e-9  # by which the target may pass an envelope that just touches it


def rejection(
    log_density: Callable[[Any], Any],
    proposal: Distribution,
    *,
    ceiling: float,
    size: int,
    seed: Seed = None,
) -> "Darts":
    """Throw `size` darts under `ceiling` × the proposal's density, keeping those under the target.

    The proposal is one of the course's distributions or of scipy's, and no draw lies outside its
    range. The method is from von Neumann (1951).

    >>> from course import Beta
    >>> darts = rejection(Beta(4, 2).logpdf, Beta(1, 1), ceiling=2.2, size=10_000, seed=1)
    >>> round(darts.draws.mean(), 1)
    0.7
    """
    q = proposal if isinstance(proposal, Distribution) else from_scipy(proposal)
    rng = checks.generator(seed)
    theta = q.sample(checks.count("size", size, least=1), rng)  # θ ~ q
    envelope = checks.positive("ceiling", ceiling) * q.pdf(theta)  # M q(θ)
    heights = envelope * rng.random(len(theta))  # uniform between 0 and M q(θ)
    target = _target_at(log_density, theta, heights)  # f(θ)
    _check_envelope(theta, target / envelope, ceiling)  # f(θ) ≤ M q(θ), or the draws are wrong
    return Darts(theta, heights, heights < target, q.support)  # keep θ if the dart is below f(θ)


@dataclass(frozen=True, repr=False, eq=False)
class Darts:
    """Points thrown evenly under the envelope, and which of them fell under the target.

    >>> from course import Beta
    >>> rejection(Beta(1, 1).logpdf, Beta(1, 1), ceiling=1, size=10)
    10 of 10 proposals accepted
    """

    proposals: Array
    heights: Array
    accepted: Array
    support: tuple[float, float]

    @property
    def draws(self) -> Draws:
        """The accepted proposals."""
        if not self.accepted.any():
            raise ValueError("every proposal was rejected; throw more, or lower the ceiling")
        return Draws(self.proposals[self.accepted], self.support)

    def __repr__(self) -> str:
        return f"{self.accepted.sum():,} of {len(self.accepted):,} proposals accepted"


def _target_at(log_density: Callable[[Any], Any], theta: Array, heights: Array) -> Array:
    """The target's density at each dart. Batches must be right among the darts that are kept."""
    model, points = Model(lambda value: log_density(value), {"value": theta[0]}), theta[:, None]
    logs = model(points)
    kept = heights < np.exp(logs)
    return np.exp(logs if model.confirm(points[kept], logs[kept]) else model(points))


def _check_envelope(theta: Array, ratios: Array, ceiling: float) -> None:
    """Refuse an envelope that any dart shows to be below the target."""
    worst = ratios.argmax()
    if ratios[worst] > 1 + ROUNDING:
        raise ValueError(
            f"ceiling {ceiling:g} is too low, so the draws would be wrong: at {theta[worst]:.4g} "
            f"the target is {ratios[worst]:.4g} times the envelope"
        )
