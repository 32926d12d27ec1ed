"""A curve as a landscape: the land above a water line, and the line that leaves enough of it."""

import bisect
import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy  # which loads `optimize` only when it is used

from course.support.checks import Array

Intervals: TypeAlias = list[tuple[float, float]]

TIE = 1e-12  # heights that differ by less than this fraction count as equal
HUGE = 1e300  # stands in for an infinite height, which root finders cannot use


class Landscape:
    """A function `height` that only rises or only falls between neighbours in `x`."""

    def __init__(self, height: Callable[[float], float], x: Array, heights: Array) -> None:
        self._height, self._x, self._heights = height, x, heights.clip(-HUGE, HUGE)
        self._mapped: dict[float, Intervals] = {}

    def above(self, level: float) -> Intervals:
        """Where the height reaches `level`. A shore lies between each wet and dry neighbour."""
        if level not in self._mapped:
            x, dry = self._x, self._heights >= level
            crossings = (dry[:-1] != dry[1:]).nonzero()[0].tolist()
            shores = [root(self._depth, x[i], x[i + 1], level) for i in crossings]
            if dry[0]:
                shores.insert(0, float(x[0]))
            if dry[-1]:
                shores.append(float(x[-1]))
            self._mapped[level] = list(zip(shores[::2], shores[1::2], strict=True))
        return self._mapped[level]

    def solve(self, excess: Callable[[float], float], tolerance: float) -> tuple[float, float]:
        """The level at which `excess`, a falling function, is zero, given twice.

        On flat ground it jumps past zero; then the levels just below and just above are given.
        """
        tried: dict[float, float] = {}

        def remembered(level: float) -> float:
            if level not in tried:
                tried[level] = excess(level)
            return tried[level]

        # Find the two known heights that the line lies between, and then the line itself.
        levels = self._levels()
        k = bisect.bisect(levels, 0.0, 1, len(levels) - 1, key=lambda level: -remembered(level))
        low, high = levels[k - 1], levels[k]
        level_ground = k % 2  # both lie by one group of equal heights
        if remembered(low) > 0 > remembered(high) and not level_ground:
            root(remembered, low, high, tolerance=1e-14 * min(high - low, abs(high)))

        best = min(tried, key=lambda level: abs(tried[level]))
        too_low = [level for level in tried if tried[level] > 0]
        too_high = [level for level in tried if tried[level] < 0]
        if abs(tried[best]) > tolerance + math.ulp(4) and too_low and too_high:
            return max(too_low), min(too_high)
        return best, best

    def _depth(self, value: float, level: float) -> float:
        gap = level - self._height(value)
        return gap if -HUGE < gap < HUGE else math.copysign(HUGE, gap)

    def _levels(self) -> list[float]:
        """In rising order, a level just below and just above each group of equal heights."""
        ordered = np.sort(self._heights)
        margin = TIE * np.abs(ordered) + 1 / HUGE
        under, over = ordered - margin, ordered + margin
        apart = over[:-1] < under[1:]
        levels = np.concatenate([under[:1], over[:-1][apart], under[1:][apart], over[-1:]])
        return np.sort(levels).tolist()


def union(intervals: Intervals) -> Intervals:
    """The same set of values, as intervals that are in order and apart."""
    merged: Intervals = []
    for low, high in sorted(intervals):
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged


def root(
    f: Callable[..., float], low: float, high: float, *args: float, tolerance: float = 0
) -> float:
    """Where f changes sign. If rounding hides the change, the end at which f is nearer zero."""
    try:
        return scipy.optimize.brentq(f, low, high, args, xtol=tolerance + 1e-322, maxiter=5000)
    except ValueError:
        return float(min(low, high, key=lambda end: abs(f(end, *args))))
