"""A student's log density, as every route sees it: a function of one flat list of numbers."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

import numpy as np

from course.inference.batching import Batched, Whole
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array, Bound

LogDensity: TypeAlias = Callable[..., Any]
Start: TypeAlias = Mapping[str, Any]
Bounds: TypeAlias = Mapping[str, Bound] | None

IF_NAN = "If that point is impossible, keep it out with bounds, or return -np.inf there."
IF_INFINITE = "Keep that point out: on a grid, give the axis as (low, high)."


class Model(Batched):
    """A log density that is -inf on and outside its bounds, where it is never called.

    >>> model = Model(lambda rate: -2 * rate, start={"rate": 1}, bounds={"rate": (0, None)})
    >>> model(np.array([[3.0], [-1.0]]))
    array([ -6., -inf])
    """

    def __init__(
        self, function: LogDensity, start: Start, bounds: Bounds = None, whole: Collection[str] = ()
    ) -> None:
        layout, self.start = flat_start(start)
        super().__init__(function, Layout(layout.shapes, whole))
        self.bounds = flat_bounds(layout, bounds)
        self.low, self.high = self.bounds.T
        self._limits = {name: checks.bound(name, pair) for name, pair in (bounds or {}).items()}

    def __call__(self, points: Array) -> Array:
        """The log density at each row of `points`."""
        values = self.unchecked(points)
        if not values.max() < np.inf:  # nor is NaN
            raise self._no_density(values.max(), points[values.argmax()])
        return values

    def unchecked(self, points: Array) -> Array:
        """The same, with any NaN or +inf left in."""
        inside = (points > self.low) & (points < self.high)
        if inside.all():
            return super().__call__(points)
        inside, values = inside.all(axis=1), np.full(len(points), -np.inf)
        values[inside] = super().__call__(points[inside])
        return values

    def at(self, point: Array) -> float:
        """The log density at one point."""
        return float(self(point[None])[0])

    def of(self, point: dict[str, Any]) -> float:
        """The log density at one point given by name, for a sampler's innermost loop."""
        for name, (low, high) in self._limits.items():
            x = point[name]
            if not (low < x < high if isinstance(x, float) else np.all((low < x) & (x < high))):
                return -math.inf
        row = [point[name] for name in self._names]
        (value,) = self._call_on([[x if isinstance(x, float) else _copy(x) for x in row]])
        if not value < math.inf:
            raise self._no_density(value, self.layout.flat(point))
        return value

    def check_start(self) -> None:
        """Refuse a start that a search or a chain could not move away from."""
        for j, label in enumerate(self.layout.labels):
            if not self.low[j] < self.start[j] < self.high[j]:
                raise ValueError(
                    f"start has {label} = {self.start[j]:g}, which must lie strictly inside "
                    f"its bounds ({self.low[j]:g}, {self.high[j]:g})"
                )
        if self.at(self.start) == -np.inf:
            raise ValueError(
                f"the density is zero at the start, {self.layout.describe(self.start)}; "
                "start from a point that the prior and the data both allow"
            )

    def _no_density(self, value: float, point: Array) -> ValueError:
        shown, advice = ("NaN", IF_NAN) if math.isnan(value) else ("+inf", IF_INFINITE)
        return ValueError(f"the log density is {shown} at {self.layout.describe(point)}. {advice}")


def flat_start(start: Start) -> tuple[Layout, Array]:
    """The parameters' layout, which their starting values define, and those values in it."""
    if not isinstance(start, Mapping) or not start:
        raise TypeError(f'start must name the parameters, like {{"theta": 0.5}}, not {start!r:.60}')
    values = {name: checks.numbers(f"start[{name!r}]", value) for name, value in start.items()}
    layout = Layout({name: value.shape for name, value in values.items()})
    return layout, layout.flat(values)


def flat_bounds(layout: Layout, bounds: Bounds) -> Array:
    """A row (low, high) for each scalar. One pair serves every entry of an array parameter."""
    if not isinstance(bounds, Mapping | None):
        raise TypeError(f'bounds must look like {{"theta": (0, 1)}}, not {bounds!r:.60}')
    flat = np.tile([-np.inf, np.inf], (len(layout.labels), 1))
    for name, pair in (bounds or {}).items():
        if name not in layout.places:
            raise ValueError(f"bounds names {name!r}, but the parameters are {list(layout.places)}")
        flat[layout.places[name]] = checks.bound(f"bounds[{name!r}]", pair)
    return flat


def _copy(x: Any) -> Any:
    return Whole(x) if isinstance(x, np.integer) else np.array(x)[()]
