"""Calling a student's function at many points, whether or not it was written for arrays."""

import inspect
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from course.probability.layout import Layout
from course.support.checks import Array
from course.support.progress import Progress

CHECKS = 230  # so many points catch a difference over 2% of the mass 99 times in 100
SMALLEST, LARGEST = 8, 8192  # a batch outside these sizes gains nothing
MEMORY = 2**25  # bytes for one call: a model may make an array of points by data
SINGLES = 512  # calls on one point between reports of progress
ROUNDING = {"rtol": 1e-12, "atol": 1e-8}  # a log density has no units, so these suit any model
NUMPY_BITS, FLOAT_BITS = 63, 1024  # `np.log` takes no longer an integer, and a float holds this

# "point" or "batch" while a model runs. Only then can a likelihood tell what an array stands for.
CALLED_ON = ContextVar("CALLED_ON", default="")


class Whole(int):
    """An integer that cannot overflow, as numpy's would in `n**20`, yet allows `n[..., None]`."""

    __iter__ = None  # or `__getitem__` would make it look like an empty list

    def __getitem__(self, index: Any) -> Array:
        return np.asarray(int(self))[index]

    def __pow__(self, power: Any) -> Any:  # type: ignore[override]
        result = int(self) ** power
        too_long = isinstance(result, int) and NUMPY_BITS < result.bit_length() < FLOAT_BITS
        return float(result) if too_long else result


class Batched:
    """Evaluates a function of named parameters at each row of an array.

    A call on one point defines the function. Batches are only a short cut, since
    `np.sum(norm.logpdf(y, mu))` gives nonsense for an array of mu, sometimes of the right shape.
    Spot checks find that early, and `confirm` has the last word. The function gets copies, and
    the layout's whole parameters reach it as integers.

    >>> Batched(lambda x: -np.sum(x * x), Layout({"x": ()}))(np.arange(9.0)[:, None])
    array([ -0.,  -1.,  -4.,  -9., -16., -25., -36., -49., -64.])
    """

    def __init__(self, function: Callable[..., Any], layout: Layout) -> None:
        self.layout = layout
        self._function, self._names = _by_position(function, list(layout.shapes))
        self.takes_batches, self.checks = True, CHECKS
        self._size, self.batches = SMALLEST, 0

    def __call__(self, points: Array) -> Array:
        values, done = np.empty(len(points)), 0
        with Progress("Evaluating the model") as progress, np.errstate(all="ignore"):
            while done < len(points):
                rows = points[done : done + (self._size if self.takes_batches else SINGLES)]
                batch = self._batch(rows) if self.takes_batches and len(rows) >= SMALLEST else None
                values[done : done + len(rows)] = self._singly(rows) if batch is None else batch
                done += len(rows)
                progress.show(done / len(points))
        return values

    def confirm(self, points: Array, values: Array) -> bool:
        """Whether an answer can stand, given draws from it and the `values` that it used there.

        If not, batches are now off, and all that was computed must be computed again.
        """
        if not self.batches:
            return True
        points = points.reshape(-1, points.shape[-1])
        some = _spread(np.arange(len(points)), self.checks)
        if not (self.takes_batches and self._agrees(points[some], values.ravel()[some])):
            self.takes_batches, self.batches = False, 0
        return self.takes_batches

    def _singly(self, points: Array) -> list[float]:
        named, whole = self.layout.named(points), self.layout.whole
        columns = [map(Whole, named[k]) if k in whole else named[k] for k in self._names]
        return self._call_on(zip(*columns, strict=True))

    def _call_on(self, rows: Iterable[Sequence[Any]]) -> list[float]:
        function, values, outer = self._function, [], CALLED_ON.set("point")
        try:
            for row in rows:
                value = function(*row)
                values.append(value if isinstance(value, float) else _one_number(value))
        except Exception as error:
            point = self.layout.flat(dict(zip(self._names, row, strict=True)))
            error.add_note(f"This happened at {self.layout.describe(point)}.")
            raise
        finally:
            CALLED_ON.reset(outer)
        return values

    def _batch(self, points: Array) -> Array | None:
        """The values from one call on all the points, or None if they cannot be trusted."""
        values = self._call_on_all(points) if self.batches else self._first_batch(points)
        if values is None or values.shape != (len(points),):
            self.takes_batches = False
        elif self.batches.bit_count() < 2 or not np.isfinite(values.max()):
            # Where a batch finds no density no draw will fall, so `confirm` cannot look there.
            impossible = _spread(np.flatnonzero(values == -np.inf), SMALLEST)
            spots = [values.argmax(), values.argmin(), *impossible]
            self.takes_batches = self._agrees(points[spots], values[spots])
        self.batches += self.takes_batches
        return values if self.takes_batches else None

    def _first_batch(self, points: Array) -> Array | None:
        """Size later batches by the memory that this one takes."""
        self._singly(points[:1])  # so that whatever is loaded on first use is not counted
        already_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        before, _ = tracemalloc.get_traced_memory()
        values = self._call_on_all(points)
        for_each_point = (tracemalloc.get_traced_memory()[1] - before) / len(points)
        if not already_tracing:
            tracemalloc.stop()
        while self._size < LARGEST and 4 * self._size * for_each_point < MEMORY:
            self._size *= 4
        return values

    def _call_on_all(self, points: Array) -> Array | None:
        named, outer = self.layout.named(points), CALLED_ON.set("batch")
        try:
            with warnings.catch_warnings(action="ignore"):
                return np.array(self._function(*map(named.get, self._names)), dtype=float)
        except Exception:  # if the fault is real, the call on one point will raise it
            return None
        finally:
            CALLED_ON.reset(outer)

    def _agrees(self, points: Array, values: Array) -> bool:
        with np.errstate(all="ignore"):
            return np.allclose(values, self._singly(points), equal_nan=True, **ROUNDING)


def _by_position(function: Any, names: list[str]) -> tuple[Callable[..., Any], Sequence[str]]:
    """The function with its parameters by position, which is the quickest call, and their order."""
    if not callable(function):
        raise TypeError(f"the model must be a function of its parameters, not {function!r:.60}")
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        bound = signature.bind(**{name: name for name in names})
    except TypeError as error:
        raise TypeError(
            f"the model takes {list(signature.parameters)} but was given {names}: {error}"
        ) from None
    if bound.kwargs:
        return lambda *row: function(**dict(zip(names, row, strict=True))), names
    return function, bound.args


def _one_number(value: Any) -> float:
    if value is None or np.size(value) != 1:
        returned = "nothing" if value is None else f"an array of shape {np.shape(value)}"
        raise TypeError(
            f"the model must return one number for one point, but it returned {returned}. "
            "Does it end with `return`, and does it add up the terms for all of the data?"
        )
    return float(np.asarray(value).item())


def _spread(items: Array, count: int) -> Array:
    """At most `count` of the items, evenly spread from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(count, len(items)), dtype=np.intp)]
