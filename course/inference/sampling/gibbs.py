"""Gibbs sampling, from conditional distributions that the student supplies."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from course.inference.model import Bounds, Start, flat_bounds, flat_start
from course.inference.sampling.chains import Chains
from course.inference.sampling.metropolis import MAX_VALUES, run_length, stacked, starting_points
from course.inference.sampling.proposals import Point
from course.probability.joint import Layout
from course.support import checks
from course.support.checks import Seed
from course.support.progress import Progress


def gibbs(
    conditionals: Mapping[str, Callable[..., Any]],
    start: Start | Sequence[Start],
    bounds: Bounds = None,
    *,
    draws: int = 2000,
    warmup: int = 200,
    chains: int | None = None,
    seed: Seed = None,
) -> Chains:
    """Draw each parameter in turn from its distribution given all the others.

    `conditionals[name]` takes the parameters that it needs, by name. It returns a distribution,
    or takes `rng` too and returns a draw, which is quicker. The first `warmup` sweeps are dropped.

    >>> from course import Normal
    >>> steps = {"x": lambda y: Normal(y / 2, sd=1), "y": lambda x, rng: rng.normal(x / 2, 1)}
    >>> round(float(gibbs(steps, {"x": 0, "y": 0}, seed=1).corr()[0, 1]), 1)
    0.5
    """
    points = starting_points(start, chains)
    layout, _ = flat_start(points[0])
    updates = _updates(conditionals, layout)
    limits = flat_bounds(layout, bounds)
    sweeps = run_length(draws, len(points), layout) + checks.count(
        "warmup", warmup, most=MAX_VALUES
    )
    states = []
    with Progress("Sampling") as progress:
        for point, rng in zip(points, checks.generator(seed).spawn(len(points)), strict=True):
            current = {name: np.array(value)[()] for name, value in point.items()}
            for sweep in range(sweeps):
                for name, update in updates.items():
                    current[name] = update(current, rng)
                if sweep >= warmup:
                    states.append(dict(current))
                progress.show(len(states) / (draws * len(points)))
    values = stacked(layout, states, len(points))
    if np.any(outside := (values < limits[:, 0]) | (values > limits[:, 1])):
        point = values[outside.any(axis=-1)][0]
        raise ValueError(f"a conditional drew a value outside the bounds: {layout.describe(point)}")
    advice = "Try more draws and a longer warmup, or parameters that depend less on each other."
    return Chains(layout, values, limits, advice=advice)


def _updates(conditionals: Mapping[str, Callable[..., Any]], layout: Layout) -> dict[str, Any]:
    """For each parameter, a function from the current point and a generator to a checked draw."""
    if not isinstance(conditionals, Mapping) or set(conditionals) != set(layout.places):
        raise ValueError(f"conditionals must have one function for each of {list(layout.places)}")

    def checked(name: str, conditional: Callable[..., Any]) -> Callable[..., Any]:
        needs, shape = list(inspect.signature(conditional).parameters), layout.shapes[name]
        if unknown := set(needs) - {*layout.places, "rng"}:
            raise TypeError(
                f"the conditional for {name} takes {sorted(unknown)}, which start lacks"
            )

        def update(current: Point, rng: np.random.Generator) -> Any:
            draw = conditional(**{need: rng if need == "rng" else current[need] for need in needs})
            draw = draw.sample(1, rng)[0] if hasattr(draw, "sample") else draw
            scalar = isinstance(draw, float | int | np.integer) and not shape
            if not (
                math.isfinite(draw)
                if scalar
                else np.shape(draw) == shape and np.isfinite(draw).all()
            ):
                raise ValueError(
                    f"the conditional for {name} must give finite values of the shape {shape}, "
                    f"but gave {draw!r:.60} at {current}"
                )
            return draw if scalar else np.array(draw)

        return update

    return {name: checked(name, conditional) for name, conditional in conditionals.items()}
