"""A density that is known at the points of a grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from course.probability.distribution import Distribution
from course.probability.families.discrete import Discrete
from course.support.checks import Array

PARTS = 32  # of each cell, to find where in it a function steps
FLAT_SHARE = 0.1  # a function with the same value at this share of a grid's points has steps


@dataclass(frozen=True, eq=False)
class Cells:
    """One axis of a grid: points, the edges of their cells, and the width that each stands for."""

    points: Array
    edges: Array
    widths: Array
    discrete: bool = False

    @classmethod
    def of_values(cls, values: Array) -> "Cells":
        """The possible values of a discrete parameter, each of which counts once."""
        edges = np.r_[values[0] - 0.5, (values[:-1] + values[1:]) / 2, values[-1] + 0.5]
        return cls(values, edges, np.ones(len(values)), discrete=True)

    @classmethod
    def between(cls, edges: Array) -> "Cells":
        """Cells with the given edges and a point in the middle of each."""
        return cls((edges[:-1] + edges[1:]) / 2, edges, np.diff(edges))

    @classmethod
    def around(cls, points: Array) -> "Cells":
        """Cells around the given points, which reach no further than the outermost two.

        Evenly spaced points all have the same weight, the outermost too, as in a plain sum.
        Points that are evenly spaced in their logarithm are weighed on that scale.
        """
        if points[0] > 0 and len(points) > 2:
            steps = np.diff(np.log(points))
            if np.allclose(steps, steps[0], rtol=1e-9, atol=0):
                inner = points[:-1] * np.exp(steps / 2)
                return cls(points, np.r_[points[0], inner, points[-1]], points * steps.mean())
        inner = (points[:-1] + points[1:]) / 2
        return cls(points, np.r_[points[0], inner, points[-1]], np.gradient(points))

    def jitter(self, index: Array, rng: np.random.Generator) -> Array:
        """A value drawn evenly from each of the cells `index`."""
        if self.discrete:
            return self.points[index]
        return rng.uniform(self.edges[index], self.edges[index + 1])


def in_steps(values: Array) -> bool:
    """Whether a function is flat in places, as a condition is. A cell's middle hides its steps."""
    repeats = np.unique(values, return_counts=True)[1].max()
    return repeats > max(2, FLAT_SHARE * len(values))  # a symmetric function has pairs


class Tabulated(Distribution):
    """One parameter on a grid: `points`, with the `masses` and `densities` of their cells.

    Moments are sums over the points. Quantiles and draws spread each cell's mass evenly
    between its `edges`, and `pdf` joins the densities with straight lines.

    >>> from course import grid
    >>> grid(lambda x: np.log(x), {"x": (0, 1)}, points=2)["x"].masses
    array([0.25, 0.75])
    """

    def __init__(self, cells: Cells, masses: Array) -> None:
        self.cells, self.points, self.edges = cells, cells.points, cells.edges
        self.masses = masses / masses.sum()
        self.densities = self.masses / cells.widths
        self.support = (float(self.edges[0]), float(self.edges[-1]))
        self.description = f"Grid of {len(self.points):,} points"

    def mean(self) -> float:
        origin = self.points[self.masses.argmax()]  # avoids cancellation far from zero
        return float(origin + self.masses @ (self.points - origin))

    def mode(self) -> float:
        """The grid point of highest density. Among ties, the one nearest the median."""
        tops = self.points[self.densities >= self.densities.max() * (1 - 1e-10)]
        return float(tops[np.abs(tops - self.median()).argmin()])

    def _logpdf(self, x: Any) -> Any:
        return np.log(np.interp(x, self.points, self.densities))

    def _height(self, x: Any) -> Any:
        return np.interp(x, *self.knots)

    def _cdf(self, x: Any) -> Any:
        return np.interp(x, self.edges, self._cumulative)

    def _sf(self, x: Any) -> Any:
        above = np.append(self.masses[::-1].cumsum()[::-1], 0)
        return np.interp(x, self.edges, above / above[0])

    def _expect(self, f: Callable[[Array], Array]) -> float:
        live = np.flatnonzero(self.masses)
        values = f(self.points[live])
        if in_steps(values):
            parts = np.add.outer(live, (np.arange(PARTS) + 0.5) / PARTS)
            x = np.interp(parts.ravel(), np.arange(len(self.edges)), self.edges)
            values = f(x).reshape(parts.shape).mean(axis=1)
        return values @ self.masses[live]

    def _quantile(self, p: Any) -> Any:
        cumulative = self._cumulative
        i = cumulative.searchsorted(np.maximum(p, 1e-300)) - 1
        part = (p - cumulative[i]) / (cumulative[i + 1] - cumulative[i])
        return self.edges[i] + part * (self.edges[i + 1] - self.edges[i])

    @cached_property
    def _cumulative(self) -> Array:
        cumulative = np.append(0, self.masses.cumsum())
        return cumulative / cumulative[-1]

    def _scan(self) -> tuple[Array, Array]:
        x, heights = self.points, self.densities
        if self.edges[0] < x[0]:  # carry the trend on to the edges, so that an HDR can reach them
            first, last = (max(1.5 * heights[i] - heights[j] / 2, 0) for i, j in ((0, 1), (-1, -2)))
            return np.r_[self.edges[0], x, self.edges[-1]], np.r_[first, heights, last]
        return x, heights


class TabulatedValues(Discrete):
    """A discrete parameter on a grid, with the same attributes as a continuous one."""

    def __init__(self, cells: Cells, masses: Array) -> None:
        super().__init__(cells.points, masses)
        self.cells, self.points, self.edges = cells, cells.points, cells.edges
        self.masses = self.densities = self.probabilities
        self.description = f"Grid of {len(self.points):,} whole numbers"
