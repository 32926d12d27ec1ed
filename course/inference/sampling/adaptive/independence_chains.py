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
        self._u, self._held = np.tile(target.start, (CHAINS, 1)), np.full(CHAINS, -np.inf)
        self._burn_in = math.ceil(BURN_IN * self.first_guess)

    def advance(self, draws: int) -> Array:
        """The next `draws` states of every chain, in the shape (chain, draw, scalar)."""
        steps, self._burn_in = draws + self._burn_in, 0
        offers = self._proposal.sample(CHAINS * steps, self._rng)
        log_weights = self.target(offers) - self._proposal.logpdf(offers)
        # Each chain's present point is its offer 0.
        pool = np.hstack([self._u[:, None], offers.reshape(CHAINS, steps, -1)])
        scores = np.hstack([self._held[:, None], log_weights.reshape(CHAINS, steps)])
        bars = scores + self._rng.standard_exponential(scores.shape)
        taken = np.arange(CHAINS)[:, None], np.array(list(map(_path, scores, bars)))
        states, self._held = pool[taken][:, -draws:], scores[taken][:, -1]
        self._u = states[:, -1]
        if np.isnan(log_weights).any():
            self._refuse_failures(offers[np.isnan(log_weights)], np.vstack(list(states)))
        return states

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
