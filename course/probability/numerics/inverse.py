"""Quantiles from a cdf alone."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.support.checks import Array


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
