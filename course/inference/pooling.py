"""Telling a likelihood's curve over many values from a parameter for each observation.

`data.log(array)` takes each entry as the parameter of all the data. If the array was meant to hold
one parameter for each observation, every sum of the result is wrong. Only an array as long as the
data can be meant so.
"""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from course.inference.batching import CALLED_ON
from course.probability.answer import plain
from course.support import checks
from course.support.checks import Array


def curve(logs: Any, rows: int) -> Any:
    """The log likelihoods of `rows` observations at several values, unless that is a slip."""
    if rows < 2 or rows not in logs.shape or CALLED_ON.get() == "batch":
        return plain(logs)
    if CALLED_ON.get() == "point":  # so the array is no grid of the model's own parameters
        _refuse()
    return logs.view(Curve)


def for_each(name: str, value: ArrayLike, rows: int, *, vectors: bool = False) -> Array:
    """A parameter that is one for all of `rows` observations, or one each along the last axis."""
    array = checks.floats(name, value)
    shape = array.shape[:-1] if vectors else array.shape
    # A column would be paired with every observation, which is meant only in a batch.
    column = rows > 1 and shape[-2:] == (rows, 1) and CALLED_ON.get() != "batch"
    if column or shape[-1:] not in ((), (1,), (rows,)):
        raise ValueError(
            f"{name} must be one value, or a flat list with one for each of the {rows} "
            f"observations, not an array of shape {array.shape}"
        )
    return array


class Curve(np.ndarray):
    """An array that refuses to be added up. Whatever is computed from it is a plain array."""

    def sum(self, *_: Any, **__: Any) -> NoReturn:
        _refuse()

    def __iter__(self) -> Iterator[Any]:
        return map(Height, np.asarray(self)) if self.ndim == 1 else super().__iter__()

    def __array_wrap__(self, array: Array, *_: Any) -> Any:
        return np.asarray(array)[()]


class Height(np.float64):
    """One entry of a curve. It knows Python's own `sum`, which starts from the integer 0."""

    def __radd__(self, other: Any) -> Any:
        if isinstance(other, int) and other == 0:
            _refuse()
        return other + np.float64(self)


def _refuse() -> NoReturn:
    raise TypeError(
        "log(...) was given as many values as there are observations, and would use each value "
        "for all of the data. To give each observation its own, write data.log_each(...).sum(). "
        "If each value really is for all of the data, call log once for each."
    )
