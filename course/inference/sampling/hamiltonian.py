"""Hamiltonian Monte Carlo: propose by letting a puck slide over minus the log density (lecture 15).

The method is from Duane et al. (1987), as Neal (2011) explains it in MCMC using Hamiltonian
dynamics. The energy is H = -ln p(θ) + φ·φ / 2, for a position θ and a momentum φ.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from course.inference.model import Bounds, LogDensity
from course.inference.sampling import runs, warm_up
from course.inference.sampling.chains import Chains
from course.inference.sampling.unbounded import Unbounded
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import track

DIVERGENCE = 1000  # an error in H beyond which a trajectory has left the true path, as in Stan
FLOWN_OFF = 1e5  # a gain in kinetic energy after which the model may overflow, so is not asked
MAX_STEPS = 10_000


class Puck:
    """A chain at `theta`, or one for each of its rows, where `force` is the gradient of `log_p`.

    >>> puck = Puck(lambda x: -x @ x / 2, lambda x: -x, np.ones(2), seed=1)
    >>> bool(abs(puck.move(step=0.01, steps=100)) < 1e-4)  # H is nearly conserved
    True
    """

    def __init__(self, log_p: Callable, force: Callable, theta: Array, seed: Seed) -> None:
        self.log_p, self.force, self.rng = log_p, force, checks.generator(seed)
        self.theta, self.log_here = theta, log_p(theta)

    def move(self, step: Any, steps: int) -> Any:
        """Make one proposal, move if it is accepted, and give the fall in H."""
        kick = self.rng.standard_normal(self.theta.shape)  # φ ~ N(0, 1)
        # A fixed number of steps could bring the puck back to where it began, every time.
        length = self.rng.integers(math.ceil(steps / 2), steps * 3 // 2 + 1)
        try:
            path, momenta = leapfrog(self.force, self.theta, kick, step, int(length))
        except ArithmeticError:
            return -math.inf
        gain = (momenta[-1] ** 2 - kick**2).sum(axis=-1) / 2  # in kinetic energy
        end = np.where((gain < FLOWN_OFF)[..., None], path[-1], self.theta)
        log_end = self.log_p(end)
        fall = np.fmax(log_end - self.log_here - gain, -np.inf)  # H(θ, φ) - H(θ′, φ′), never NaN
        accepted = -self.rng.standard_exponential(fall.shape) < fall  # A = min(1, exp(fall))
        self.theta = np.where(accepted[..., None], end, self.theta)
        self.log_here = np.where(accepted, log_end, self.log_here)
        return fall


def leapfrog(
    gradient: Callable[[Array], Array], position: Array, momentum: Array, step: Any, steps: int
) -> tuple[Array, Array]:
    """Follow the puck, and give its position and momentum at the start and after each step.

    >>> positions, _ = leapfrog(lambda x: -x, np.array([1.0]), np.array([0.0]), np.pi / 100, 100)
    >>> positions[-1].round(3).tolist()  # half a swing of a pendulum
    [-1.0]
    """
    positions, momenta = [np.array(position, dtype=float)], [momentum]
    force = gradient(positions[-1].copy())  # a copy, in case the function edits it
    for _ in range(checks.count("steps", steps)):
        halfway = momenta[-1] + step / 2 * force  # φ ← φ + ε/2 ∇ln p(θ)
        positions.append(positions[-1] + step * halfway)  # θ ← θ + ε φ
        force = gradient(positions[-1].copy())
        momenta.append(halfway + step / 2 * force)  # φ ← φ + ε/2 ∇ln p(θ)
    return np.array(positions), np.array(momenta)


@np.errstate(all="ignore")
def hamiltonian(
    log_density: LogDensity,
    gradient: warm_up.Gradient,
    start: runs.Starts,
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

    Each draw is one `Puck.move`: kick the puck, let it slide for about `steps` steps of `leapfrog`,
    and accept where it ends with probability min(1, exp(-ΔH)). Those two are the algorithm, and
    they open this file. To read them in a notebook, type `leapfrog??`, and `Puck.move??` after
    `from course.inference.sampling.hamiltonian import Puck`.

    Without `step`, the size of a step along each parameter is tuned during the `warmup`, which is
    dropped. Bounded parameters move as logs or logits. `result.divergent` marks trajectories that
    went astray; any one spoils `converged`.

    >>> result = hamiltonian(lambda x: -x * x / 2, lambda x: {"x": -x}, {"x": 1}, seed=1)
    >>> result.converged, round(result["x"].sd(), 1)
    (True, 1.0)
    """
    models = runs.checked_models(log_density, start, bounds, chains)
    draws = runs.checked_length(draws, len(models), models[0].layout)
    steps = checks.count("steps", steps, least=1, most=MAX_STEPS)
    warmup = checks.count("warmup", warmup, most=runs.MAX_VALUES)
    history = []
    for model, rng in zip(models, checks.generator(seed).spawn(len(models)), strict=True):
        target = Unbounded(model)
        puck = Puck(target.checked, warm_up.checked_force(target, gradient, rng), target.start, rng)
        size = warm_up.step_for(puck, target, step, steps, warmup)
        for _ in track("Sampling a chain", range(draws)):
            before, fall = puck.theta, puck.move(size, steps)  # kick, slide, accept or stay
            history.append((puck.theta, (puck.theta != before).any(), fall < -DIVERGENCE))
    return runs.hamiltonian_chains(target, history, len(models))
