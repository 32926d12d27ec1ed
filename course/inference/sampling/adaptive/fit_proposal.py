"""Fitting a proposal to a posterior, before any draw is kept."""

import numpy as np

from course.inference.sampling.adaptive.mode_search import MAX_MODES, climb, measure, other_modes
from course.inference.sampling.adaptive.t_mixture import Bell, Mixture
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array


def tune(target: Unbounded, rng: np.random.Generator) -> tuple[Mixture, float, list[str]]:
    """A proposal, the fraction of its draws that are effective, and any doubts about it."""
    start = target.unbounded(target.model.start)
    bell, far = measure(target, start)
    proposal, efficiency = Mixture([bell], np.ones(1)), 0.0
    if not far:
        proposal, efficiency = _adapt(target, proposal, rng)
    if efficiency < 0.1:  # it is far away, or on a thin ridge: climbing is quicker than drifting
        peak = climb(target, start if far else _best_of(target, proposal, rng))
        proposal, efficiency = _adapt(
            target, Mixture([peak], np.ones(1)) if peak else proposal, rng
        )
    modes, complete = other_modes(target, proposal.bells[0], rng)
    if modes:
        proposal, efficiency = _adapt(target, proposal.plus(modes), rng)
    if efficiency < 0.3:
        proposal, efficiency = enrich(target, proposal, efficiency, rng)
    return proposal, efficiency, [] if complete else [f"there are over {MAX_MODES} separate modes"]


def enrich(
    target: Unbounded, proposal: Mixture, efficiency: float, rng: np.random.Generator
) -> tuple[Mixture, float]:
    """Add bells where the proposal falls shortest, to follow a curve or a funnel, if that helps."""
    u, weights, _ = _weighted_draws(target, proposal, rng)
    if not weights.any():
        return proposal, efficiency
    bells = []
    for centre in u[rng.choice(len(u), 4, p=weights**2 / (weights @ weights))]:
        nearest = min(proposal.bells, key=lambda bell: bell.distance(centre[None])[0])
        bells.append(Bell(centre, 0.7 * nearest.root))
    richer = _adapt(target, proposal.plus(bells), rng)
    return richer if richer[1] > efficiency else (proposal, efficiency)


def _adapt(target: Unbounded, proposal: Mixture, rng: np.random.Generator) -> tuple[Mixture, float]:
    """Draw, weight each draw by posterior over proposal, and refit, until that stops helping."""
    history: list[float] = []
    for _ in range(30):
        u, weights, efficiency = _weighted_draws(target, proposal, rng)
        if weights.any():
            for _ in range(min(len(proposal.bells), 3)):
                proposal = proposal.refitted(u, weights)
        else:  # every draw missed the support
            proposal = proposal.widened(1 / 8)
        history.append(efficiency)
        stalled = len(history) > 5 and 0.1 < max(history[-3:]) < 1.1 * max(history[:-3])
        if efficiency > 0.65 or stalled or (len(history) == 12 and max(history) < 0.05):
            break
    return proposal, max(history[-2:])


def _weighted_draws(
    target: Unbounded, proposal: Mixture, rng: np.random.Generator
) -> tuple[Array, Array, float]:
    """Draws, their importance weights, and the fraction of them that is effective."""
    d = len(target.model.start)
    size = min(max(400, 100 * d, 5 * d * d) * len(proposal.bells), 40_000)
    u = proposal.sample(size, rng)
    logs = target(u) - proposal.logpdf(u)
    u, logs = u[logs > -np.inf], logs[logs > -np.inf]  # which drops NaN too
    if not len(logs):
        return u, logs, 0.0
    weights = np.exp(logs - logs.max())
    efficiency = float(weights.sum() ** 2 / (weights @ weights) / size)
    # Levelling the heaviest weights keeps a fit from collapsing onto a handful of points.
    levelled = min(size // (25 if efficiency < 0.05 else 200), len(logs))
    return u, np.exp(np.minimum(logs - np.partition(logs, -levelled)[-levelled], 0)), efficiency


def _best_of(target: Unbounded, proposal: Mixture, rng: np.random.Generator) -> Array:
    u = np.vstack([target.unbounded(target.model.start), proposal.sample(400, rng)])
    return u[np.nanargmax(target(u))]
