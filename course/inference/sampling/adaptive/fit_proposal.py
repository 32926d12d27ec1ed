"""Fitting a proposal to a posterior, before any draw is kept.

A proposal's efficiency is the share of its draws that are effective, once each is weighted by
posterior / proposal: (Σw)² / (n Σw²), as in Kong (1992).
"""

from typing import NamedTuple

import numpy as np

from course.inference.sampling.adaptive.mode_search import climb, measure, other_modes
from course.inference.sampling.adaptive.t_mixture import Bell, Mixture
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

MANY = 30  # parameters, beyond which climbing and fitting cost more than Hamiltonian steps do
HOPELESS, POOR, FAIR, GOOD = 0.05, 0.1, 0.3, 0.65  # efficiencies; a t on a Gaussian reaches 0.7-0.9
ROUNDS, PATIENCE = 30, 3  # of refitting: in all, and with no gain
GAIN = 1.1  # a smaller rise in efficiency may be chance
LEAST_DRAWS, MOST_DRAWS = 400, 40_000  # in a round
LEVEL, LEVEL_MORE = 200, 25  # one weight in so many is levelled, and more while the fit is hopeless
EXTRA_BELLS, EXTRA_WIDTH = 4, 0.7  # to follow a curve: how many, and how wide beside the first


class Fit(NamedTuple):
    """A proposal, its efficiency, and how many separate modes it covers."""

    proposal: Mixture
    efficiency: float
    modes: int = 1


def fit_proposal(target: Unbounded, rng: np.random.Generator) -> Fit:
    """The best proposal that can be found. With many parameters, just a bell at the start."""
    first, near = measure(target, target.start)
    fit = Fit(Mixture.of(first), 0)
    if len(target.start) > MANY:
        return fit
    if near and target.model.takes_batches:  # then draws are cheaper than a climb
        fit = _adapt(target, fit.proposal, rng)
    if fit.efficiency < POOR:  # far away, or on a thin ridge: climbing is quicker than drifting
        peak, rounded = climb(target, target.start)
        if not rounded:  # that climb may have gone down a funnel, where the mass is not
            fit = _better(_adapt(target, Mixture.of(first), rng), fit)
        if fit.efficiency < POOR:
            fit = _better(_adapt(target, Mixture.of(peak), rng), fit)
    if modes := other_modes(target, fit.proposal.bells[0], rng):
        fit = _adapt(target, Mixture.of(*fit.proposal.bells, *modes), rng, 1 + len(modes))
    if fit.efficiency < FAIR:
        fit = _better(enriched(target, fit, rng), fit)
    return fit


def enriched(target: Unbounded, fit: Fit, rng: np.random.Generator) -> Fit:
    """A fit with more bells where the proposal falls shortest, to follow a curved ridge."""
    u, weights, _ = weighted_draws(target, fit.proposal, rng)
    if not len(u):
        return fit
    centres = u[rng.choice(len(u), EXTRA_BELLS, p=weights**2 / (weights @ weights))]
    nearest = zip(centres, fit.proposal.distances(centres).argmin(axis=0), strict=True)
    extra = [Bell(centre, EXTRA_WIDTH * fit.proposal.bells[i].root) for centre, i in nearest]
    return _adapt(target, Mixture.of(*fit.proposal.bells, *extra), rng, fit.modes)


def _better(*fits: Fit) -> Fit:
    return max(fits, key=lambda fit: fit.efficiency)


def _adapt(target: Unbounded, proposal: Mixture, rng: np.random.Generator, modes: int = 1) -> Fit:
    """Draw, weight each draw by posterior over proposal, and refit, until that stops helping."""
    history = [0.0] * PATIENCE
    for _ in range(ROUNDS):
        u, weights, efficiency = weighted_draws(target, proposal, rng)
        if not len(u):
            break
        for _ in proposal.bells[:3]:  # bells need a few steps to share out the points
            proposal = proposal.refitted(u, weights)
        history.append(efficiency)
        recent, earlier = max(history[-PATIENCE:]), max(history[:-PATIENCE])
        given_up = recent < HOPELESS and len(history) > 4 * PATIENCE
        if efficiency > GOOD or POOR < recent < GAIN * earlier or given_up:
            break
    return Fit(proposal, max(history[-2:]), modes)


def weighted_draws(
    target: Unbounded, proposal: Mixture, rng: np.random.Generator
) -> tuple[Array, Array, float]:
    """Draws that fall in the support, their weights, and the proposal's efficiency."""
    d = len(target.start)
    # A covariance has d² / 2 entries, and each needs several draws.
    size = min(max(LEAST_DRAWS, 100 * d, 5 * d * d) * len(proposal.bells), MOST_DRAWS)
    u = proposal.sample(size, rng)
    logs = target(u) - proposal.logpdf(u)
    u, logs = u[logs > -np.inf], logs[logs > -np.inf]  # which drops NaN too
    if not len(logs):
        return u, logs, 0.0
    weights = np.exp(logs - logs.max())
    efficiency = float(weights.sum() ** 2 / (weights @ weights) / size)
    # Levelling the heaviest weights keeps a fit from collapsing onto a handful of points.
    levelled = min(size // (LEVEL_MORE if efficiency < HOPELESS else LEVEL), len(logs))
    return u, np.exp(np.minimum(logs - np.partition(logs, -levelled)[-levelled], 0)), efficiency
