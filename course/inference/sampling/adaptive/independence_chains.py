"""The chains of `mcmc`, once its proposal is fixed."""

import math

import numpy as np

from course.inference.sampling.adaptive.t_mixture import Mixture
from course.inference.sampling.metropolis import accepts
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

CHAINS = 8


class Jumpers:
    """Chains that mostly jump to fresh draws from a proposal, with a local step now and then.

    A jump does not depend on where its chain is, so the model can judge thousands in one call.
    Local steps cost a call each, so they are frequent only when the proposal fits badly.
    """

    def __init__(
        self, target: Unbounded, proposal: Mixture, efficiency: float, rng: np.random.Generator
    ) -> None:
        self.target, self.proposal, self.rng = target, proposal, rng
        self.draws_per_effective_draw = 1.45 / max(efficiency, 0.2) ** 1.5
        self._jumps_in_a_row = 511 if efficiency > 0.25 else 63 if efficiency > 0.1 else 15
        # Start further apart than the posterior's own draws would be, so that R-hat can tell.
        fallback = np.tile(target.unbounded(target.model.start), (CHAINS, 1))
        u = np.vstack([proposal.widened(2).sample(4 * CHAINS, rng), fallback])
        logs = target(u)
        usable = np.flatnonzero(logs > -np.inf)[:CHAINS]
        self._u, self._logs = u[usable], logs[usable]
        self._burn_in = math.ceil(10 * self.draws_per_effective_draw)

    def advance(self, draws: int) -> Array:
        """The next `draws` states of every chain, in the shape (chain, draw, scalar)."""
        steps, self._burn_in = draws + self._burn_in, 0
        offers = self.proposal.sample(CHAINS * steps, self.rng)
        logs = self.target(offers)
        scores = (logs - self.proposal.logpdf(offers)).reshape(CHAINS, steps)
        log_uniforms = -self.rng.standard_exponential((CHAINS, steps))
        states = np.empty((CHAINS, steps, offers.shape[1]))
        for first in range(0, steps, self._jumps_in_a_row + 1):
            last = min(first + self._jumps_in_a_row, steps)
            held = self._logs - self.proposal.logpdf(self._u)
            path = _paths(held, scores[:, first:last], log_uniforms[:, first:last])
            taken = path + first + steps * np.arange(CHAINS)[:, None]
            states[:, first:last] = offers[taken]
            chain, step = np.nonzero(path < 0)
            states[chain, first + step] = self._u[chain]
            self._u = states[:, last - 1].copy()
            self._logs = np.where(path[:, -1] < 0, self._logs, logs[taken[:, -1]])
            if last < steps:
                self._step_locally(log_uniforms[:, last])
                states[:, last] = self._u
        states = states[:, -draws:]
        if np.isnan(logs).any():
            self._refuse_failures(offers[np.isnan(logs)], states.reshape(-1, offers.shape[1]))
        return states

    def _step_locally(self, log_uniforms: Array) -> None:
        """A symmetric random walk, shaped like one of the bells, of a length drawn at random."""
        bell = self.proposal.bells[self.rng.integers(len(self.proposal.bells))]
        d = len(bell.centre)
        lengths = 2.4 / math.sqrt(d) * np.exp(self.rng.uniform(-2, 0.5, (CHAINS, 1)))
        new = self._u + lengths * self.rng.standard_normal((CHAINS, d)) @ bell.root.T
        logs = self.target(new)
        moved = accepts(logs - self._logs, log_uniforms)
        self._u[moved], self._logs[moved] = new[moved], logs[moved]

    def _refuse_failures(self, failures: Array, states: Array) -> None:
        """Raise the model's error if it failed anywhere near the draws, and not only far beyond."""
        bells = self.proposal.bells
        reach = np.min([bell.distance(states) for bell in bells], axis=0).max()
        distances = np.min([bell.distance(failures) for bell in bells], axis=0)
        if distances.min() < 2 * reach:
            self.target.model(self.target.bounded(failures[[distances.argmin()]])[0])


def _paths(held: Array, scores: Array, log_uniforms: Array) -> Array:
    """For each chain and step, which of its offers the chain is at, or -1 if it has not moved yet.

    A score is ln(posterior / proposal), so the Hastings ratio of a jump is a difference of scores.
    """
    path = []
    for score, offers, thresholds in zip(
        held.tolist(), scores.tolist(), log_uniforms.tolist(), strict=True
    ):
        at = -1
        for i, offer in enumerate(offers):
            if accepts(offer - score, thresholds[i]):
                at, score = i, offer
            path.append(at)
    return np.array(path).reshape(scores.shape)
