"""Finding the shape and the quantiles of a density that is known only through its functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.support.checks import Array

Curve = Callable[[Array], Array]

# The tail probabilities at whose quantiles a scan starts.
TAILS = np.array([1e-15, 1e-12, 1e-9, 1e-6, 1e-4, 2e-3, 0.02, 0.1, 0.25, 0.4])
UNEXPLAINED_MASS = 1e-8  # so a peak that holds more than this is found
ROUNDING = 1e-14  # a smaller relative change of height is no slope
NOISE = 1e-6  # nor is this, across next to no mass: a density made from large logs is that rough
MAX_KNOTS = 500_000
MAX_ROUNDS = 200  # each one quarters a cell, so this reaches 120 orders of magnitude down


@np.errstate(all="ignore")
def scan(pdf: Curve, cdf: Curve, x: Array) -> tuple[Array, Array]:
    """Values between which the density is monotonic, and the density at each, from a few `x`.

    However narrow a peak is, the cdf sees it. So a cell is split while the densities at its
    ends fail to explain the mass inside it, or while it borders an unresolved peak or valley.
    """
    density, below = pdf(x), cdf(x)
    for _ in range(MAX_ROUNDS):
        width, rise = np.diff(x), np.diff(density)
        middle = (density[:-1] + density[1:]) / 2
        explained = np.where(np.isfinite(middle), middle * width, 0)
        split = np.abs(np.diff(below) - explained) > UNEXPLAINED_MASS
        # A slope of exactly 0 may straddle the tip of a symmetric peak.
        turns = np.sign(rise[:-1]) != np.sign(rise[1:])
        least = np.where(below[2:] - below[:-2] > UNEXPLAINED_MASS, ROUNDING, NOISE)
        turns &= np.abs(rise[:-1]) + np.abs(rise[1:]) > least * density[1:-1]
        turns &= np.minimum(below[2:], 1 - below[:-2]) > UNEXPLAINED_MASS
        split[:-1] |= turns
        split[1:] |= turns
        new = x[:-1][split, None] + width[split, None] * np.arange(1, 4) / 4
        new = np.setdiff1d(new, x)
        if not new.size or len(x) + len(new) > MAX_KNOTS:
            break
        at = x.searchsorted(new)
        x = np.insert(x, at, new)
        density, below = np.insert(density, at, pdf(new)), np.insert(below, at, cdf(new))
    defined = ~np.isnan(density)
    return x[defined], density[defined]


def first_reaching(rising: Callable[[Array], Any], target: Any, low: float, high: float) -> Array:
    """The least x from `low` to `high` at which rising(x) ≥ target, for an array of targets.

    Floats have the same order as the integers that share their bits. Halving the range of those
    finds the very float in 64 steps, at any scale and also where the function jumps.
    """
    ends = np.array([low, high], dtype=float)
    first, last = np.where(ends < 0, -1, 1) * np.abs(ends).view(np.int64)
    short, enough = np.full(np.shape(target), first - 1), np.full(np.shape(target), last)
    for _ in range(64):
        middle = np.maximum(short // 2 + enough // 2 + (short & enough & 1), short + 1)
        reached = rising(_as_float(middle)) >= target
        short, enough = np.where(reached, short, middle), np.where(reached, middle, enough)
    return _as_float(enough)


def _as_float(rank: Array) -> Array:
    return np.sign(rank) * np.abs(rank).view(float)
