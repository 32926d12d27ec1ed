"""Rejection sampling: independent draws from a density, using a curve that lies above it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course.inference.model import Model
from course.probability.distribution import Distribution
from course.probability.draws import Draws
from course.support import checks
from course.support.checks import Array, Seed


@dataclass(frozen=True, repr=False, eq=False)
class Darts:
    """Points thrown evenly under the envelope, and which of them fell under the target."""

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


def rejection(
    log_density: Callable[[Any], Any],
    proposal: Distribution,
    *,
    ceiling: float,
    size: int,
    seed: Seed = None,
) -> Darts:
    """Throw `size` darts under `ceiling` × the proposal's density, keeping those under the target.

    >>> from course import Beta
    >>> darts = rejection(Beta(4, 2).logpdf, Beta(1, 1), ceiling=2.2, size=10_000, seed=1)
    >>> round(darts.draws.mean(), 1)
    0.7
    """
    rng = checks.generator(seed)
    x = proposal.sample(checks.count("size", size, least=1), rng)
    envelope = checks.positive("ceiling", ceiling) * proposal.pdf(x)
    target = np.exp(Model(lambda value: log_density(value), {"value": x[0]})(x[:, None]))
    worst = (target / envelope).argmax()
    if target[worst] > envelope[worst] * (1 + 1e-9):
        raise ValueError(
            f"ceiling {ceiling:g} is too low, so the draws would be wrong: at {x[worst]:.4g} "
            f"the target is {target[worst] / envelope[worst]:.4g} times the envelope"
        )
    heights = envelope * rng.random(len(x))
    return Darts(x, heights, heights < target, proposal.support)
