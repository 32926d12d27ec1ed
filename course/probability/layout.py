"""Named parameters, and the flat arrays that hold them."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from course.support.checks import Array


class Layout:
    """Where each named parameter, scalar or array, sits in one flat list of numbers.

    Flat arrays hold floats. The parameters named in `whole` come back out of them as integers.

    >>> Layout({"n": (), "p": (2,)}, whole=["n"]).named(np.array([7, 0.25, 0.75]))
    {'n': np.int64(7), 'p': array([0.25, 0.75])}
    """

    def __init__(self, shapes: Mapping[str, tuple[int, ...]], whole: Iterable[str] = ()) -> None:
        self.shapes, self.whole = dict(shapes), frozenset(whole)
        self.places: dict[str, Array] = {}
        self.labels: list[str] = []
        for name, shape in shapes.items():
            self.places[name] = len(self.labels) + np.arange(math.prod(shape)).reshape(shape)
            self.labels += [f"{name}{list(index) or ''}" for index in np.ndindex(shape)]

    def place(self, name: str) -> Array:
        """The positions of one parameter, in its own shape."""
        if name not in self.places:
            raise KeyError(f"{name!r} is not one of the parameters {list(self.places)}")
        return self.places[name]

    def named(self, flat: Array) -> dict[str, Any]:
        """Split the last axis of `flat` into a copy of each parameter."""
        named = {name: flat.take(place, axis=-1) for name, place in self.places.items()}
        for name in self.whole:
            named[name] = named[name].astype(np.int64)
        return named

    def columns(self, flat: Array) -> dict[str, Array]:
        """Split the last axis of `flat` into each scalar, by label."""
        whole = {i for name in self.whole for i in self.places[name].flat}
        return {
            label: flat[..., i].astype(np.int64) if i in whole else flat[..., i]
            for i, label in enumerate(self.labels)
        }

    def taken_by(self, function: Callable[..., Any], besides: Iterable[str] = ()) -> list[str]:
        """The parameters that a function asks for by name. It may also ask for those `besides`."""
        takes = inspect.signature(function).parameters
        for name, argument in takes.items():
            if argument.kind is argument.VAR_KEYWORD:
                return list(self.places)
            if argument.default is argument.empty and name not in [*self.places, *besides]:
                raise TypeError(
                    f"the function takes {name!r}, but the parameters are {list(self.places)}"
                )
        return [name for name in self.places if name in takes]

    def flat(self, point: Mapping[str, Any]) -> Array:
        """One point given by name, as a flat array."""
        return np.concatenate([np.ravel(point[name]) for name in self.places], dtype=float)

    def describe(self, point: Array) -> str:
        """One point in words, for an error message."""
        pairs = zip(self.labels, point, strict=True)
        return ", ".join(f"{label} = {value:.8g}" for label, value in pairs)
