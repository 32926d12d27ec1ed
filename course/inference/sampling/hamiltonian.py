"""Hamiltonian Monte Carlo: propose by letting a puck slide over minus the log density."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start
from course.inference.sampling.adaptive.mode_search import measure
from course.inference.sampling.chains import Chains
from course.inference.sampling.metropolis import MAX_VALUES, accepts, run_length, starting_points
from course.inference.sampling.unbounded import Unbounded
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import Progress

Gradient = Callable[..., Mapping[str, Any]]

DIVERGENCE = 1000  # an error in the energy beyond which a trajectory has left the true path
ACCEPTANCE = 0.95  # a high aim keeps steps short enough for a posterior's tighter corners


def leapfrog(
    gradient: Callable[[Array], Array], position: Array, momentum: Array, step: Any, steps: int
) -> tuple[Array, Array]:
    """Follow the puck, and give its position and momentum at the start and after each step.

    >>> positions, _ = leapfrog(lambda x: -x, np.array([1.0]), np.array([0.0]), np.pi / 100, 100)
    >>> positions[-1].round(3).tolist()  # half a swing of a pendulum
    [-1.0]
    """
    positions, momenta, force = [position], [momentum], gradient(position)
    for _ in range(steps):
        halfway = momenta[-1] + step / 2 * force
        positions.append(positions[-1] + step * halfway)
        force = gradient(positions[-1])
        momenta.append(halfway + step / 2 * force)
    return np.array(positions), np.array(momenta)


def hamiltonian(
    log_density: LogDensity,
    gradient: Gradient,
    start: Start | Sequence[Start],
    bounds: Bounds = None,
    *,
    step: float | None = None,
    steps: int = 15,
    draws: int = 1000,
    warmup: int = 300,
    chains: int | None = None,
    seed: Seed = None,
) -> Chains:
    """Run Hamiltonian Monte Carlo. `gradient` returns the log density's derivatives by name.

    Each proposal takes about `steps` leapfrog steps. Without `step`, their size along each
    parameter is tuned during the `warmup`, which is dropped. Bounded parameters move as logs or
    logits. `result.divergent` marks trajectories that went astray; any one spoils `converged`.

    >>> result = hamiltonian(lambda x: -x * x / 2, lambda x: {"x": -x}, {"x": 1}, seed=1)
    >>> result.converged, round(result["x"].sd(), 1)
    (True, 1.0)
    """
    models = [Model(log_density, point, bounds) for point in starting_points(start, chains)]
    layout = models[0].layout
    steps = checks.count("steps", steps, least=1, most=10_000)
    warmup = checks.count("warmup", warmup, most=MAX_VALUES)
    values = np.empty((len(models), run_length(draws, len(models), layout), len(layout.labels)))
    accepted, divergent = np.zeros((2, *values.shape[:2]), dtype=bool)
    with Progress("Sampling") as progress, np.errstate(all="ignore"):
        for chain, rng in enumerate(checks.generator(seed).spawn(len(models))):
            puck = Puck(models[chain], gradient, steps, rng)
            size = puck.tune(warmup) if step is None else checks.positive("step", step)
            for i in range(0 if step is None else -warmup, values.shape[1]):
                log_ratio, moved = puck.move(size)
                if i >= 0:
                    values[chain, i] = puck.u
                    accepted[chain, i], divergent[chain, i] = moved, log_ratio < -DIVERGENCE
                progress.show((chain + max(i, 0) / values.shape[1]) / len(models))
        values, _ = puck.target.bounded(values)
    advice = "Try a non-centred form of the model, a smaller step, or more steps and draws."
    acceptance = float(accepted.mean())
    return Chains(
        layout, values, models[0].bounds, advice=advice, acceptance=acceptance, divergent=divergent
    )


class Puck:
    """One chain, in unbounded coordinates."""

    def __init__(
        self, model: Model, gradient: Gradient, steps: int, rng: np.random.Generator
    ) -> None:
        model.check_start()
        self.target, self._gradient, self._steps, self._rng = Unbounded(model), gradient, steps, rng
        self.u = self.target.unbounded(model.start)
        self._log = self._log_density(self.u)
        self._widths = measure(self.target, self.u)[0].root.diagonal().copy()
        # Along a straight slope there is no bend to give a width, so the slope must.
        for _ in range(100):
            sides = self.target(self.u + np.vstack([np.diag(self._widths), -np.diag(self._widths)]))
            steep = ~(np.abs(sides - self._log) < 5).reshape(2, -1).any(axis=0)
            if not steep.any():
                break
            self._widths[steep] /= 2
        # At a start such as all zeros, many wrong gradients are right by luck.
        for nudge in (0, 0.3 * rng.standard_normal(len(self.u))):
            self._check_gradient(self.u + nudge * self._widths)

    def move(self, step: Any) -> tuple[float, bool]:
        """Make one proposal. Give the log of its acceptance ratio, and whether it was accepted."""
        kick = self._rng.standard_normal(len(self.u))
        # A fixed number of steps could bring the puck back to where it began, every time.
        steps = self._rng.integers(math.ceil(self._steps / 2), self._steps * 3 // 2 + 1)
        try:
            positions, momenta = leapfrog(self._force, self.u, kick, step, int(steps))
        except ArithmeticError:
            return -math.inf, False
        change = (kick @ kick - momenta[-1] @ momenta[-1]) / 2
        # Only a trajectory that has not already flown off is worth asking the model about.
        log = self._log_density(positions[-1]) if change > -100 * DIVERGENCE else -math.inf
        log_ratio = log - self._log + change if log > -math.inf else -math.inf
        if moved := accepts(log_ratio, -self._rng.standard_exponential()):
            self.u, self._log = positions[-1], log
        return log_ratio, moved

    def tune(self, warmup: int) -> Array:
        """Find a step for each parameter: in proportion to its sd, and usually accepted."""
        widths, log_step = self._widths, math.log(0.2)
        for stage, length in enumerate((warmup // 5, warmup // 5, warmup // 4, warmup // 3)):
            path, log_steps = [], [log_step]
            for i in range(length):
                log_ratio, _ = self.move(math.exp(log_step) * widths)
                log_step += 2 * (math.exp(min(log_ratio, 0)) - ACCEPTANCE) / math.sqrt(1 + i / 4)
                path.append(self.u)
                log_steps.append(log_step)
            log_step = float(np.mean(log_steps[length // 2 :]))
            if stage < 3 and length >= 10:
                widths = np.maximum(np.std(path[length // 4 :], axis=0), widths / 10)
                log_step = math.log(0.3)
        return math.exp(log_step) * widths

    def _log_density(self, u: Array) -> float:
        x, log_jacobian = self.target.bounded(u)
        return self.target.model.at(x) + float(log_jacobian)

    def _force(self, u: Array) -> Array:
        model, (x, _) = self.target.model, self.target.bounded(u)
        if not ((x > model.low) & (x < model.high)).all():
            raise FloatingPointError  # the trajectory has overflowed
        return self.target.gradient(u, model.layout.flat(self._gradient(**model.layout.named(x))))

    def _check_gradient(self, u: Array) -> None:
        """Compare the gradient with finite differences, and name any parameter that is off."""
        layout, (x, _) = self.target.model.layout, self.target.bounded(u)
        h = np.diag(self._widths * 1e-4)
        up, down = self.target(u + h), self.target(u - h)
        if not np.isfinite(up + down).all():
            return
        given = self._gradient(**layout.named(x))
        for name, shape in layout.shapes.items():
            if (
                not isinstance(given, Mapping)
                or name not in given
                or np.shape(given[name]) != shape
            ):
                raise TypeError(f"gradient must return a dict whose {name!r} has the shape {shape}")
        by_x, slope = layout.flat(given), (up - down) / ((u + h) - (u - h)).diagonal()
        noise = (1e-4 + 1e-10 * np.abs(up)) / self._widths + 1e-4 * np.abs(slope)
        for j in np.flatnonzero(~(np.abs(self.target.gradient(u, by_x) - slope) <= noise)):
            offset, unit = (self.target.gradient(u, np.full(len(u), g))[j] for g in (0.0, 1.0))
            numerical = (slope[j] - offset) / (unit - offset)
            raise ValueError(
                f"the gradient is wrong for {layout.labels[j]}: at {layout.describe(x)} it gives "
                f"{by_x[j]:.4g}, but finite differences give {numerical:.4g}"
            )
