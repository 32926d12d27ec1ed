"""Highest density regions: lower a water line until the land above it holds the mass."""

import bisect
import math
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from scipy.optimize import brentq

from course.support.checks import Array

if TYPE_CHECKING:
    from course.probability.distribution import Distribution

Intervals: TypeAlias = list[tuple[float, float]]

TIE = 1e-12  # heights that differ by less than this fraction count as equal
HUGE = 1e300  # stands in for an infinite height, which root finders cannot use


def continuous(answer: "Distribution", mass: float) -> tuple[Intervals, float]:
    """The HDR of a density, and the mass that it holds."""
    if mass == 1:
        return [answer.support], 1.0
    x, heights = answer._knots
    heights, height = heights.clip(-HUGE, HUGE), answer._height

    def depth(value: float, level: float) -> float:
        gap = level - height(value)
        return gap if -HUGE < gap < HUGE else math.copysign(HUGE, gap)

    @cache
    def above(level: float) -> Intervals:
        """Where the height reaches `level`. A shore lies between each wet and dry knot."""
        dry = heights >= level
        shores = [
            _root(depth, x[i], x[i + 1], level) for i in (dry[:-1] != dry[1:]).nonzero()[0].tolist()
        ]
        ends = [float(x[0])] * bool(dry[0]) + shores + [float(x[-1])] * bool(dry[-1])
        return list(zip(ends[::2], ends[1::2], strict=True))

    tried: dict[float, float] = {}

    def excess(level: float) -> float:
        if level not in tried:
            tried[level] = _held(answer, above(level)) - mass
        return tried[level]

    # Find the two knot heights that the water line lies between, and then the line itself.
    levels = _levels(heights)
    k = bisect.bisect(levels, 0.0, lo=1, hi=len(levels) - 1, key=lambda level: -excess(level))
    low, high = levels[k - 1], levels[k]
    level_ground = k % 2  # both lie by one group of equal heights
    if excess(low) > 0 > excess(high) and not level_ground:
        _root(excess, low, high, tolerance=1e-14 * min(high - low, abs(high)))

    # If the mass jumps past its target, the line has met ground that is flat to within rounding.
    best = min(tried, key=lambda level: abs(tried[level]))
    too_low = [level for level in tried if tried[level] > 0]
    too_high = [level for level in tried if tried[level] < 0]
    region = above(best)
    if abs(tried[best]) > 1e-10 * min(mass, 1 - mass) + answer._grain and too_low and too_high:
        region = _break_tie(answer, above(min(too_high)), above(max(too_low)), mass)
    return region, _held(answer, region)


def discrete(answer: "Distribution", mass: float) -> tuple[Intervals, float]:
    """The fewest values that hold at least `mass`, as inclusive runs, and what they hold."""
    if mass == 1:
        return [answer.support], 1.0
    x, heights = answer._atoms(mass)
    ranks = np.round(np.log(heights), 10)  # so that rounding error does not decide ties
    order = np.lexsort((np.abs(x - answer.median()), -ranks))
    held = answer.pdf(x)[order].cumsum()
    last = min(int(held.searchsorted(mass * (1 - TIE))), len(x) - 1)
    taken = np.sort(order[: last + 1])
    runs = np.split(x[taken], (np.diff(taken) > 1).nonzero()[0] + 1)
    return [(run[0].item(), run[-1].item()) for run in runs], float(held[last])


def _levels(heights: Array) -> list[float]:
    """In rising order, a level just below and a level just above each group of equal heights."""
    ordered = np.sort(heights)
    margin = TIE * np.abs(ordered) + 1 / HUGE
    under, over = ordered - margin, ordered + margin
    apart = over[:-1] < under[1:]
    return np.sort(
        np.concatenate([under[:1], over[:-1][apart], under[1:][apart], over[-1:]])
    ).tolist()


def _break_tie(
    answer: "Distribution", inner: Intervals, outer: Intervals, mass: float
) -> Intervals:
    """Add to `inner` as much of `outer` as `mass` needs, working outwards from the median."""

    def region(reach: float) -> Intervals:
        left, right = answer.quantile([0.5 - reach, 0.5 + reach]).tolist()
        added = [(max(low, left), min(high, right)) for low, high in outer]
        merged: Intervals = []
        for low, high in sorted(inner + [(low, high) for low, high in added if low < high]):
            if merged and low <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
            else:
                merged.append((low, high))
        return merged

    reach = _root(lambda reach: _held(answer, region(reach)) - mass, 0, 0.5, tolerance=1e-16)
    return region(reach) or outer


def _held(answer: "Distribution", intervals: Intervals) -> float:
    return math.fsum(answer._cdf(high) - answer._below(low) for low, high in intervals)


def _root(
    f: Callable[..., float], low: float, high: float, *args: float, tolerance: float = 0
) -> float:
    """Where f changes sign. If rounding hides the change, the end at which f is nearer zero."""
    try:
        return brentq(f, low, high, args, xtol=tolerance + 1e-322, maxiter=5000)
    except ValueError:
        return float(min(low, high, key=lambda end: abs(f(end, *args))))
