"""A student's conditionals for `gibbs`, called so that no slip in one can pass unseen."""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from course.inference.model import Bounds, Start, flat_bounds, flat_start
from course.inference.sampling.proposals import Point
from course.support import checks

NO_DEFAULT = inspect.Parameter.empty


class Conditionals:
    """One function for each parameter, which takes other parameters and `rng` by name."""

    def __init__(self, functions: Mapping[str, Callable], start: Start, bounds: Bounds) -> None:
        self.layout, _ = flat_start(start)
        self._functions, self.bounds = functions, flat_bounds(self.layout, bounds)
        if not isinstance(functions, Mapping) or set(functions) != set(start):
            raise ValueError(f"conditionals must have one function for each of {list(start)}")
        self._needs, known = dict[str, list[str]](), {*start, "rng"}
        for name, function in functions.items():
            takes = inspect.signature(function).parameters
            if unknown := [k for k in takes if k not in known and takes[k].default is NO_DEFAULT]:
                raise TypeError(f"the conditional for {name} takes {unknown}, which start lacks")
            self._needs[name] = [need for need in takes if need in known]

    def first_state(self, start: Start) -> Point:
        """The start, with an array such as [0, 0] as floats, unless it is needed as integers.

        A copy of an array of integers would cut off every draw that was stored in it. Labels, which
        index other arrays, must stay integers, and two trial sweeps show which those are.
        """
        state = {name: np.array(value)[()] for name, value in start.items()}
        for name in [name for name in state if state[name].ndim and state[name].dtype != float]:
            floats = {name: state[name].astype(float)}
            trial, rng = state | floats, np.random.default_rng(0)
            with suppress(IndexError, TypeError):
                for other in 2 * list(self._functions):
                    trial[other] = self.draw(other, trial, rng)
                state |= floats
        return state

    def draw(self, name: str, state: Point, rng: np.random.Generator) -> Any:
        """One checked draw. Arrays go in and out as copies, in case the function edits them."""
        known = {k: x.copy() if isinstance(x, np.ndarray) else x for k, x in state.items()}
        arguments = {need: rng if need == "rng" else known[need] for need in self._needs[name]}
        draw, shape = self._functions[name](**arguments), self.layout.shapes[name]
        if hasattr(draw, "sample"):
            draw = draw.sample(1, rng)[0]
        if isinstance(draw, float | int | np.integer) and not shape and math.isfinite(draw):
            return draw
        if np.shape(draw) != shape or not np.isfinite(checks.floats(name, draw)).all():
            raise ValueError(
                f"the conditional for {name} must give finite values of the shape {shape}, "
                f"but gave {draw!r:.60} at {state}"
            )
        return np.array(draw)[()]
