"""Calling a student's function at many points, whether or not it was written for arrays."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from course.probability.joint import Layout
from course.support.checks import Array
from course.support.progress import Progress

BATCH = 8192  # bounds the memory of a model that makes a points-by-data array
SMALL = 512  # smaller batches are checked less and less often, as the checks keep passing


class Batched:
    """Evaluates a function of named parameters at each row of an array.

    A call on one point defines the function. `np.sum(norm.logpdf(y, mu))` gives nonsense for an
    array of mu, sometimes of the right shape. So batches are used only for as long as they
    return one value a point and agree with spot checks.
    """

    def __init__(self, function: Callable[..., Any], layout: Layout) -> None:
        if not callable(function):
            raise TypeError(f"the model must be a function of its parameters, not {function!r:.60}")
        self.function, self.layout = function, layout
        self.takes_batches = True
        self._batches = 0
        self._has_arrays = any(layout.shapes.values())

    def __call__(self, points: Array) -> Array:
        with np.errstate(all="ignore"):
            if len(points) <= SMALL and self.takes_batches:
                return self._rows(points)
            values = np.empty(len(points))
            with Progress("Evaluating the model") as progress:
                done = 0
                while done < len(points):
                    # Start small, so that a model for one point fails before it fills memory.
                    size = BATCH if self.takes_batches and self._batches else SMALL
                    values[done : done + size] = self._rows(points[done : done + size])
                    done += size
                    progress.show(done / len(points))
            return values

    def at(self, point: Array) -> float:
        """The value at one point."""
        return self.of(self.layout.named(point))

    def of(self, point: dict[str, Any]) -> float:
        """The value at one point given by name."""
        try:
            # The function gets copies of arrays, in case it changes them.
            value = self.function(
                **({k: np.array(v)[()] for k, v in point.items()} if self._has_arrays else point)
            )
        except Exception as error:
            error.add_note(f"This happened at {self.layout.describe(self.layout.flat(point))}.")
            raise
        if isinstance(value, float):
            return value
        if value is None or np.size(value) != 1:
            returned = "nothing" if value is None else f"an array of shape {np.shape(value)}"
            raise TypeError(
                f"the model must return one number for one point, but at "
                f"{self.layout.describe(self.layout.flat(point))} it returned {returned}. "
                "Does it end with `return`, and does it add up the terms for all of the data?"
            )
        return float(np.asarray(value).item())

    def _rows(self, points: Array) -> Array:
        if self.takes_batches and len(points) > 1:
            values = self._batch(points)
            if values is not None:
                return values
            self.takes_batches = False
        return np.array([self.at(point) for point in points], dtype=float)

    def _batch(self, points: Array) -> Array | None:
        """The values from one call on all the points, or None if they cannot be trusted."""
        try:
            with warnings.catch_warnings(action="ignore"):
                values = np.array(self.function(**self.layout.named(points)), dtype=float)
        except Exception:  # if the fault is real, the call on one point will raise it
            return None
        if values.shape != (len(points),):
            return None
        self._batches += 1
        due = len(points) > SMALL or self._batches.bit_count() == 1 or self._batches % 64 == 0
        if due or not math.isfinite(values.max()):
            for i in {int(values.argmax()), int(values.argmin()), len(points) // 3}:
                single = self.at(points[i])
                same = math.isclose(single, values[i], rel_tol=1e-12, abs_tol=1e-9)
                if not same and not (math.isnan(single) and math.isnan(values[i])):
                    return None
        return values
