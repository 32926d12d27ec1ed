"""The textbook Metropolis-Hastings algorithm, one step at a time and untuned."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start, flat_start
from course.inference.sampling.chains import Chains, Record
from course.inference.sampling.proposals import Point, Proposal, Step, random_walk
from course.probability.joint import Layout
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import Progress

MAX_VALUES = 20_000_000


def accepts(log_ratio: Any, log_uniform: Any) -> Any:
    """The rule of every sampler here: move with probability min(1, ratio).

    For target p and proposal g, the ratio is p(new) g(old | new) / (p(old) g(new | old)).
    """
    return log_uniform < log_ratio


def metropolis(
    log_density: LogDensity,
    start: Start | Sequence[Start],
    bounds: Bounds = None,
    *,
    step: Step | None = None,
    proposal: Proposal | None = None,
    draws: int = 5000,
    chains: int | None = None,
    seed: Seed = None,
) -> Chains:
    """Run Metropolis-Hastings, and keep every draw; `.discard(n)` drops a burn-in.

    The proposal is a Gaussian random walk with the sd `step` (default 1), or any function like
    those in `course.proposals`. `start` is one point for 4 chains, or a list with one for each.

    >>> result = metropolis(lambda x: -x * x / 2, {"x": 0}, step=2.4, seed=1)
    >>> result["x"].values.shape, result.converged
    ((4, 5000), True)
    """
    if step is not None and proposal is not None:
        raise TypeError("give step or proposal, not both: a proposal has its own step")
    propose = proposal or random_walk(1.0 if step is None else step)
    models = [Model(log_density, point, bounds) for point in starting_points(start, chains)]
    layout, rng = models[0].layout, checks.generator(seed)
    uniform = np.empty((len(models), run_length(draws, len(models), layout)))
    states, proposals, log_ratios = [], [], []
    with Progress("Sampling") as progress, np.errstate(all="ignore"):
        for chain, (model, chain_rng) in enumerate(
            zip(models, rng.spawn(len(models)), strict=True)
        ):
            model.check_start()
            uniform[chain] = chain_rng.spawn(1)[0].random(uniform.shape[1])
            current = layout.named(model.start)
            log_current = model.of(current)
            for log_uniform in np.log(uniform[chain]).tolist():
                new, log_hastings = propose(current, chain_rng)
                log_new = model.of(new)
                log_ratio = log_new - log_current + log_hastings
                if accepts(log_ratio, log_uniform):
                    current, log_current = new, log_new
                states.append(current)
                proposals.append(new)
                log_ratios.append(log_ratio)
                if not len(states) % 256:
                    progress.show(len(states) / uniform.size)
        ratios = np.nan_to_num(np.reshape(log_ratios, uniform.shape), nan=-np.inf)
        record = Record(
            start=layout.named(np.array([model.start for model in models])),
            proposed=layout.named(stacked(layout, proposals, len(models))),
            probability=np.exp(np.minimum(ratios, 0)),
            uniform=uniform,
            accepted=accepts(ratios, np.log(uniform)),
        )
    acceptance = float(record.accepted.mean())
    change = "a smaller step" if acceptance < 0.15 else "a larger step" if acceptance > 0.6 else ""
    advice = f"Try {change + ', ' if change else ''}more draws, discarding a burn-in, or mcmc."
    values = stacked(layout, states, len(models))
    return Chains(
        layout, values, models[0].bounds, advice=advice, acceptance=acceptance, record=record
    )


def starting_points(start: Start | Sequence[Start], chains: int | None) -> list[Start]:
    """One start for each chain."""
    if not isinstance(start, Sequence):
        return [start] * checks.count("chains", 4 if chains is None else chains, least=1, most=1000)
    if chains not in (None, len(start)) or not start:
        raise ValueError(f"start lists {len(start)} points, but chains is {chains}")
    shapes = [flat_start(point)[0].shapes for point in start]
    if any(other != shapes[0] for other in shapes):
        raise ValueError(f"every start must have the same parameters, of the same shapes: {shapes}")
    return [{name: point[name] for name in shapes[0]} for point in start]


def run_length(draws: int, chains: int, layout: Layout) -> int:
    """A number of draws for each chain that fits in memory."""
    return checks.count("draws", draws, least=1, most=MAX_VALUES // (chains * len(layout.labels)))


def stacked(layout: Layout, points: list[Point], chains: int) -> Array:
    """Points from one chain after another, as an array of shape (chain, draw, scalar)."""
    columns = [np.array([point[name] for point in points], dtype=float) for name in layout.places]
    flat = np.hstack([column.reshape(len(points), -1) for column in columns])
    return flat.reshape(chains, -1, len(layout.labels))
