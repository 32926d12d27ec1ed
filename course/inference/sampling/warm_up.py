"""What `hamiltonian` does before it keeps a draw: check the gradient, and find a step size."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from course.inference.laplace.derivatives import step_sizes
from course.inference.sampling.unbounded import Unbounded
from course.support import checks
from course.support.checks import Array
from course.support.progress import track

Gradient = Callable[..., Mapping[str, Any]]

NUDGE = 0.3  # in widths: at a start such as all zeros, many wrong gradients are right by luck
TOLERANCE = 1e-4  # the step of a central difference, in widths, and a generous bound on its error
ROUNDING = 1e-10  # the further error in it, as a share of the log density
CAUTIOUS = 0.95  # so high an acceptance keeps steps short enough for a posterior's tighter corners
FIRST_STEP, NEXT_STEP = 0.2, 0.3  # in guessed widths, and in measured sds
MIN_STAGE = 10  # fewer draws say nothing about an sd
MAX_SHRINK = 10  # of a width in one stage, in case the chain was stuck


def step_for(puck: Any, target: Unbounded, step: float | None, steps: int, warmup: int) -> Any:
    """Make `warmup` moves. Give `step`, or else one for each parameter in proportion to its sd."""
    if step is not None:
        step = checks.positive("step", step)
        for _ in range(warmup):
            puck.move(step, steps)
        return step
    widths, step = step_sizes(target, puck.theta), FIRST_STEP
    for length in (warmup // 5, warmup // 5, warmup // 4):
        step, path = search(puck, step, widths, steps, length, CAUTIOUS)
        if length >= MIN_STAGE:
            widths = np.maximum(path[length // 4 :].std(axis=0), widths / MAX_SHRINK)
            step = NEXT_STEP
    return search(puck, step, widths, steps, warmup // 3, CAUTIOUS)[0] * widths


def search(
    puck: Any, step: float, widths: Any, steps: int, moves: int, aim: float
) -> tuple[float, Array]:
    """The step, in widths, that is accepted with probability `aim`; and the path taken to find it.

    It grows after a move that beat the aim and shrinks otherwise, by less and less as in Robbins
    and Monro (1951).
    """
    path, log_steps = [], [math.log(step)]
    for i in track("Tuning the step", range(moves)):
        fall = puck.move(math.exp(log_steps[-1]) * widths, steps)
        excess = np.exp(np.minimum(fall, 0)).mean() - aim
        log_steps.append(log_steps[-1] + 2 * excess / math.sqrt(1 + i / 4))
        path.append(puck.theta)
    return math.exp(np.mean(log_steps[moves // 2 :])), np.array(path)


def checked_force(target: Unbounded, gradient: Gradient, rng: np.random.Generator) -> Callable:
    """The gradient in unbounded coordinates, once it has passed at the start and near it."""
    model, widths = target.model, step_sizes(target, target.start)
    for nudge in (0, NUDGE * rng.standard_normal(len(widths))):
        _check(target, gradient, target.start + nudge * widths, widths)

    def force(u: Array) -> Array:
        x, _ = target.bounded(u)
        if not ((x > model.low) & (x < model.high)).all():
            raise FloatingPointError  # the trajectory has overflowed
        return target.gradient(u, model.layout.flat(gradient(**model.layout.named(x))))

    return force


def _check(target: Unbounded, gradient: Gradient, u: Array, widths: Array) -> None:
    """Compare the gradient with finite differences, and name any parameter that is off."""
    layout, (x, _), h = target.model.layout, target.bounded(u), np.diag(TOLERANCE * widths)
    up, down = target(u + h), target(u - h)
    if not np.isfinite(up + down).all():
        return
    given = gradient(**layout.named(x))
    for name, shape in layout.shapes.items():
        if not isinstance(given, Mapping) or name not in given or np.shape(given[name]) != shape:
            raise TypeError(f"gradient must return a dict whose {name!r} has the shape {shape}")
    by_x, slope = layout.flat(given), (up - down) / ((u + h) - (u - h)).diagonal()
    noise = (TOLERANCE + ROUNDING * np.abs(up)) / widths + TOLERANCE * np.abs(slope)
    for j in np.flatnonzero(~(np.abs(target.gradient(u, by_x) - slope) <= noise)):
        offset, unit = (target.gradient(u, np.full(len(u), g))[j] for g in (0.0, 1.0))
        numerical = (slope[j] - offset) / (unit - offset)
        raise ValueError(
            f"the gradient is wrong for {layout.labels[j]}: at {layout.describe(x)} it gives "
            f"{by_x[j]:.4g}, but finite differences give {numerical:.4g}"
        )
