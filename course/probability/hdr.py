"""Highest density regions: lower a water line until the land above it holds the mass."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from course.probability.answer import Answer
from course.probability.numerics.rounding import slack
from course.probability.numerics.scan import TAILS, scan
from course.probability.numerics.water_line import TIE, Intervals, Landscape, root, union
from course.probability.region import Region
from course.support import checks
from course.support.checks import Array

MASS_ERROR = 1e-10  # as a share of the mass or of the rest; a larger miss means flat ground
ONE_PEAK = 1e-4  # equally high values with less mass than this between them are one peak's tip


class HighestDensity(Answer):
    """The questions about where a density is highest. `Distribution` adds all the others."""

    def hdr(self, mass: float = 0.95) -> Region:
        """The highest density region: the shortest set of values that holds `mass`.

        It can touch an edge of the support, and can come in several pieces. Where the density
        is flat, values nearer the median are taken first. The definition follows Hyndman
        (1996), "Computing and graphing highest density regions".

        >>> from course import Beta
        >>> Beta(0.5, 0.5).hdr(0.9)
        90% HDR: [0, 0.4218] and [0.5782, 1]
        """
        self._require_single()
        mass = checks.mass(mass)
        if mass == 1:
            return Region([self.support], 1.0, "HDR", self._notes)
        if self.discrete:
            return self._most_probable_values(mass)

        def excess(h: float) -> float:
            dry = land.above(h)  # R(h) = {θ : p(θ) ≥ h}
            return self._held(dry) - mass  # ∫ p(θ) dθ over R(h), less the mass wanted

        with np.errstate(all="ignore"):
            land = Landscape(self._height, *self.knots)
            h, just_above = land.solve(excess, MASS_ERROR * min(mass, 1 - mass))  # excess(h) = 0
            dry = land.above(h)
            if h < just_above:  # the water has met flat ground, and only part of it is needed
                dry = self._share_flat_ground(land.above(just_above), dry, mass)
            return Region(dry, self._held(dry), "HDR", self._notes)

    @np.errstate(all="ignore")
    def mode(self) -> float:
        """The value of highest density. Among ties, the one nearest the median."""
        self._require_single()
        x, heights = self.knots
        tops = x[heights >= heights.max() * (1 - TIE)]
        if not self.discrete and self._held([(tops[0], tops[-1])]) < ONE_PEAK:
            return float(x[heights.argmax()])
        median = self.quantile(0.5)
        if not self.discrete and self._height(median) >= heights.max():
            return median
        return tops[np.abs(tops - median).argmin()].item()

    def _most_probable_values(self, mass: float) -> Region:
        """Take values from the most probable down, until they hold at least `mass`."""
        x, heights = self.atoms(mass)
        with np.errstate(divide="ignore"):
            ranks = np.round(np.log(heights), 10)  # so that rounding error does not decide ties
        order = np.lexsort((np.abs(x - self.quantile(0.5)), -ranks))
        held = self.pdf(x)[order].cumsum()
        last = min(int(held.searchsorted(mass * (1 - TIE))), len(x) - 1)
        taken = np.sort(order[: last + 1])
        runs = np.split(x[taken], (np.diff(taken) > 1).nonzero()[0] + 1)
        intervals = [(run[0].item(), run[-1].item()) for run in runs]
        return Region(intervals, float(held[last]), "HDR", self._notes)

    def _share_flat_ground(self, inner: Intervals, outer: Intervals, mass: float) -> Intervals:
        """Add to `inner` as much of `outer` as `mass` needs, working outwards from the median."""

        def region(reach: float) -> Intervals:
            left, right = self.quantile([0.5 - reach, 0.5 + reach]).tolist()
            added = [(max(low, left), min(high, right)) for low, high in outer]
            return union(inner + [(low, high) for low, high in added if low < high])

        if np.shape(inner) == np.shape(outer) and np.allclose(inner, outer, 0, TIE * np.ptp(outer)):
            return outer  # the mass jumps at one value, as that of draws does
        reach = root(lambda reach: self._held(region(reach)) - mass, 0, 0.5, tolerance=1e-16)
        return region(min(reach + self._overshoot, 0.5)) or outer

    # What a distribution must give.

    support: tuple[float, float]
    discrete = False
    pdf: Callable[..., Any]
    quantile: Callable[..., Any]
    _cdf: Callable[..., Any]
    _quantile: Callable[..., Any]
    _isf: Callable[..., Any]
    _require_single: Callable[..., None]

    # What it may improve on.

    _overshoot = 0.0  # in probability; above zero, a region ends past any step in the cdf

    @cached_property
    def knots(self) -> tuple[Array, Array]:
        """Values and their heights, so close that the density is monotonic between neighbours."""
        return self.atoms(0.5) if self.discrete else self._scan()

    def atoms(self, mass: float) -> tuple[Array, Array]:
        """If discrete: every value that could be in the HDR of `mass`, and its height."""
        return self.knots

    def _scan(self) -> tuple[Array, Array]:
        """The knots of a density. One that knows its own shape need not search for them."""
        return scan(self.pdf, self._cdf, self._landmarks())

    def _landmarks(self) -> Array:
        """The finite edges of the support, and quantiles from deep in one tail to the other."""
        with np.errstate(all="ignore"):
            x = np.concatenate([self.support, self._quantile(TAILS), self._isf(TAILS)])
        return np.unique(x[np.isfinite(x)].clip(*self.support))

    def _height(self, x: float) -> float:
        """Any increasing function of the density: all that an HDR needs to rank values."""
        return self.pdf(x)

    def _before(self, x: Any) -> Any:
        """Where the cdf gives the probability strictly below x."""
        return np.nextafter(x - 2 * slack(x), -np.inf) if self.discrete else x

    def _held(self, intervals: Intervals) -> float:
        return math.fsum(self._cdf(high) - self._cdf(self._before(low)) for low, high in intervals)
