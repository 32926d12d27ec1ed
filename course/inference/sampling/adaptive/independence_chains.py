"""`mcmc`'s first engine: the independence sampler of Tierney (1994), with a fitted proposal."""

import math

import numpy as np

from course.inference.sampling.adaptive.fit_proposal import Fit
from course.inference.sampling.adaptive.mode_search import MAX_MODES
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

CHAINS = 8
BURN_IN = 10  # effective draws, dropped from each chain


class Jumpers:
    """Chains that jump to fresh draws from a proposal.

    A jump does not depend on where its chain is, so the model can judge thousands in one call.
    """

    def __init__(self, target: Unbounded, fit: Fit, rng: np.random.Generator) -> None:
        self.target, self._proposal, self._rng = target, fit.proposal, rng
        self.faults = [f"there are over {MAX_MODES} modes"] if fit.modes > MAX_MODES else []
        # Draws for each effective draw: a rule of thumb, which errs low for a poor proposal.
        self.first_guess = 1.45 / max(fit.efficiency, 0.2) ** 1.5
        # With no weight to hold it, each chain starts at its own first offer.
        self._here = np.tile([*target.start, -np.inf, -np.inf], (CHAINS, 1, 1))
        self._burn_in = math.ceil(BURN_IN * self.first_guess)

    def advance(self, draws: int) -> tuple[Array, Array]:
        """The next `draws` states, as (chain, draw, scalar), and the log density used at each."""
        steps, self._burn_in = draws + self._burn_in, 0
        offers = self._proposal.sample(CHAINS * steps, self._rng)
        logs = self.target(offers)
        log_weights = logs - self._proposal.logpdf(offers)
        # A row holds a point, its log density and its score. A chain's present one is its offer 0.
        rows = np.column_stack([offers, logs, log_weights]).reshape(CHAINS, steps, -1)
        pool = np.hstack([self._here, rows])
        bars = pool[..., -1] + self._rng.standard_exponential(pool.shape[:-1])
        paths = np.array(list(map(_path, pool[..., -1], bars)))
        taken = pool[np.arange(CHAINS)[:, None], paths[:, -draws:]]
        states, self._here = taken[..., :-2], taken[:, -1:]
        if np.isnan(log_weights).any():
            self._refuse_failures(offers[np.isnan(log_weights)], np.vstack(list(states)))
        return states, taken[..., -2]

    def _refuse_failures(self, failures: Array, states: Array) -> None:
        """Raise the model's error if it failed anywhere near the draws, and not only far beyond."""
        distances = self._proposal.distances(failures).min(axis=0)
        if distances.min() < 2 * self._proposal.distances(states).min(axis=0).max():
            self.target.checked(failures[distances.argmin()])


def _path(scores: Array, bars: Array) -> list[int]:
    """Which offer a chain is at after each one.

    A score is ln w, for the weight w = posterior / proposal, and a bar is ln(w / u) for a uniform
    u. So the Metropolis-Hastings rule, to move if u < w(new) / w(old), is that a bar beats a score.
    """
    path, at, held = [], 0, float(scores[0])
    for i, (score, bar) in enumerate(zip(scores.tolist(), bars.tolist(), strict=True)):
        if bar > held:
            at, held = i, score
        path.append(at)
    return path
