"""`mcmc`'s second engine: Hamiltonian steps on numerical gradients, for many parameters.

An inexact gradient costs only efficiency, since the true density decides what is accepted.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from course.inference.laplace.derivatives import gradient
from course.inference.sampling import warm_up
from course.inference.sampling.adaptive.independence_chains import CHAINS
from course.inference.sampling.adaptive.mode_search import climb
from course.inference.sampling.adaptive.t_mixture import Bell
from course.inference.sampling.hamiltonian import Puck
from course.inference.sampling.unbounded import Unbounded, forgiving
from course.support.checks import Array
from course.support.progress import track

STAGE, MAX_STAGES = 20, 40  # moves of each chain between fits of the ball, on the way uphill
FAR_OFF = 2  # stages of steady rising, after which a climb to any rounded peak is quicker
LAST_STAGES = 40, 60  # and moves between fits once the chains have arrived
AIM = 0.85  # the share of moves to accept
TRAVEL = 2  # the length of a trajectory, in sds: a little over a quarter of a swing
MAX_STEPS = 32  # in a trajectory, on average
NUDGE = 1e-6  # the step of a forward difference, in sds
RIDGE = 1e-5  # added to a covariance, for a direction with no movement or no force
# Trajectories this short seldom have time to blow up, so a smaller error in H counts as astray.
# On funnels with a known answer, the mass that was missed was about 3 times the share astray.
ASTRAY, MAX_ASTRAY = 10, 0.005
TOO_NARROW = "trajectories diverge in a funnel or a bend that is too narrow for the chains to enter"


class Sliders:
    """Pucks that move together, in coordinates z where the posterior is about a unit ball."""

    first_guess = 0.6

    def __init__(self, target: Unbounded, bell: Bell, rng: np.random.Generator) -> None:
        self.target, self._bell, self._rng = target, bell, rng
        self.faults, self._falls = list[str](), list[Array]()
        centre = bell.centre if np.isfinite(target(bell.centre[None])) else target.start
        u = np.tile(centre, (CHAINS, 1))
        for stage in range(MAX_STAGES):
            before, u = u, self._refit(u, STAGE)
            if np.median(target(u) - target(before)) < math.sqrt(u.shape[1]):
                break  # the log density of a typical draw varies by about that much
            if stage == FAR_OFF and (climbed := climb(target, u[0]))[1]:
                self._bell, u = climbed[0], np.tile(climbed[0].centre, (CHAINS, 1))
        for moves in LAST_STAGES:
            u = self._refit(u, moves)
        self._tune(target.checked, u, LAST_STAGES[-1])

    def advance(self, draws: int) -> tuple[Array, Array]:
        """The next `draws` states, as (chain, draw, scalar), and the log density used at each."""
        states, logs = [], []
        for _ in track("Taking Hamiltonian steps", range(draws)):
            self._falls.append(self._puck.move(self._step, self._steps()))
            states.append(self._bell.place(self._puck.theta))
            logs.append(self._puck.log_here)
        falls = np.array(self._falls)  # -inf is only a wall, where the density is zero
        astray = np.mean((falls < -ASTRAY) & (falls > -np.inf))
        self.faults = [TOO_NARROW] if astray > MAX_ASTRAY else []
        return np.stack(states, axis=1), np.stack(logs, axis=1)

    def _refit(self, u: Array, moves: int) -> Array:
        """Move on from u, and change to coordinates in which positions and forces vary alike.

        For a Gaussian those make it a unit ball, however little of it the chains have seen. The
        idea is from Seyboldt's sampler, nutpie.
        """
        bell, path = self._bell, self._tune(self.target, u, moves)[moves // 4 :]
        z, forces = np.concatenate(path), np.concatenate([self._force(z) for z in path])
        ridge = RIDGE * np.eye(u.shape[1])
        root = np.linalg.cholesky(np.cov(z.T) + ridge)
        _, values, vectors = np.linalg.svd(root.T @ (np.cov(forces.T) + ridge) @ root)
        axes = vectors / values[:, None] ** 0.25 @ (bell.root @ root).T
        self._bell = Bell.along(bell.place(z.mean(axis=0)), axes)
        return bell.place(path[-1])

    def _tune(self, log_p: Callable[[Array], Array], u: Array, moves: int) -> Array:
        """Put the pucks at u, find a step for the present ball, and give their path."""
        bell, self._step = self._bell, warm_up.NEXT_STEP
        self._puck = Puck(lambda z: log_p(bell.place(z)), self._force, bell.whiten(u), self._rng)
        self._step, path = warm_up.search(self._puck, self._step, 1, self._steps(), moves, AIM)
        return path

    def _steps(self) -> int:
        return min(math.ceil(TRAVEL / self._step), MAX_STEPS)

    def _force(self, z: Array) -> Array:
        """Forward differences for every chain in one batch, taken in the student's coordinates."""
        u = self._bell.place(z)
        x, nudged = self.target.bounded(np.array([u, u + NUDGE * self._bell.widths]))[0]
        _, by_x = gradient(partial(forgiving, self.target.model), x, nudged - x)
        return self.target.gradient(u, np.where(np.isfinite(by_x), by_x, 0)) @ self._bell.root
