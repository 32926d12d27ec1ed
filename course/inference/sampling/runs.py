"""The bookkeeping of the textbook samplers: what to check before a run, and to keep after it."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start, flat_start
from course.inference.sampling import blind_spots
from course.inference.sampling.chains import Chains, Record
from course.inference.sampling.proposals import Point
from course.inference.sampling.unbounded import Unbounded
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array

Starts: TypeAlias = Start | Sequence[Start]  # one for all the chains, or one for each

MAX_VALUES = 20_000_000  # in one result: 160 MB
MAX_CHAINS = 1000
GOOD_ACCEPTANCE = 0.15, 0.6  # a random walk is near its best anywhere between these


def starting_points(start: Starts, chains: int | None) -> list[Start]:
    """One start for each chain."""
    if not isinstance(start, Sequence):
        count = checks.count("chains", 4 if chains is None else chains, least=1, most=MAX_CHAINS)
        return [start] * count
    if chains not in (None, len(start)) or not start:
        raise ValueError(f"start lists {len(start)} points, but chains is {chains}")
    shapes = [flat_start(point)[0].shapes for point in start]
    if any(other != shapes[0] for other in shapes):
        raise ValueError(f"every start must have the same parameters, of the same shapes: {shapes}")
    return [{name: point[name] for name in shapes[0]} for point in start]


def checked_models(
    log_density: LogDensity, start: Starts, bounds: Bounds, chains: int | None, counts: bool = False
) -> list[Model]:
    """The model for each chain, with a start that it can leave, called one point at a time.

    If the parameters may be `counts`, one that starts as an integer is left as one.
    """
    models = []
    for point in starting_points(start, chains):
        whole = [name for name in point if counts and isinstance(point[name], Integral)]
        model = Model(log_density, point, bounds, whole)
        model.takes_batches = False
        model.check_start()
        models.append(model)
    return models


def checked_length(draws: int, chains: int, layout: Layout) -> int:
    """A number of draws for each chain that fits in memory."""
    return checks.count("draws", draws, least=1, most=MAX_VALUES // (chains * len(layout.labels)))


def metropolis_chains(models: list[Model], history: list[Any], random_walk: bool) -> Chains:
    """The result of `metropolis`, from each step's state, proposal, probability and uniform."""
    model, count = models[0], len(models)
    states, proposed, *numbers = zip(*history, strict=True)
    probability, uniform = np.nan_to_num(np.reshape(numbers, (2, count, -1)))
    starts = np.array([each.start for each in models])
    model.layout = layout = _as_drawn(model.layout, [*proposed, *states])
    offers = _stacked(layout, proposed, count)
    record = Record(
        start=layout.named(starts),
        proposed=layout.named(offers),
        probability=probability,
        uniform=uniform,
        accepted=uniform < probability,
    )
    values = _stacked(model.layout, states, count)
    faults = blind_spots.at_bounds(model, values)
    if not random_walk:
        faults += blind_spots.out_of_reach(model, values) + blind_spots.on_bounds(model, offers)
    acceptance, advice = float(record.accepted.mean()), "more draws, discarding a burn-in, or mcmc."
    if acceptance < GOOD_ACCEPTANCE[0]:
        advice = f"a smaller step, {advice}"
    elif acceptance > GOOD_ACCEPTANCE[1]:
        advice = f"a larger step, {advice}"
    return Chains(model.layout, values, model.bounds, f"Try {advice}", faults, acceptance, record)


def gibbs_chains(layout: Layout, bounds: Array, history: list[Point], count: int) -> Chains:
    """The result of `gibbs`, from the state after each sweep."""
    values, (low, high) = _stacked(layout, history, count), bounds.T
    if (outside := ((values < low) | (values > high)).any(axis=-1)).any():
        point = layout.describe(values[outside][0])
        raise ValueError(f"a conditional drew a value outside the bounds: {point}")
    advice = "Try more draws and a longer warmup, or parameters that depend less on each other."
    return Chains(_as_drawn(layout, history), values, bounds, advice)


def hamiltonian_chains(target: Unbounded, history: list[Any], count: int) -> Chains:
    """The result of `hamiltonian`, from each step's state and whether it moved or diverged."""
    states, moved, divergent = map(np.array, zip(*history, strict=True))
    model, (values, _) = target.model, target.bounded(states.reshape(count, -1, states.shape[-1]))
    advice = "Try a non-centred form of the model, a smaller step, or more steps and draws."
    faults, divergent = blind_spots.at_bounds(model, values), divergent.reshape(count, -1)
    return Chains(model.layout, values, model.bounds, advice, faults, moved.mean(), None, divergent)


def _as_drawn(layout: Layout, points: Sequence[Point]) -> Layout:
    """The layout in which a parameter is whole if it was an integer at every point."""
    whole = [name for name in layout.shapes if all(checks.whole(point[name]) for point in points)]
    return Layout(layout.shapes, whole)


def _stacked(layout: Layout, points: Sequence[Point], chains: int) -> Array:
    """Points from one chain after another, as an array of shape (chain, draw, scalar)."""
    columns = [np.array([point[name] for point in points], dtype=float) for name in layout.places]
    flat = np.hstack([column.reshape(len(points), -1) for column in columns])
    return flat.reshape(chains, -1, len(layout.labels))
