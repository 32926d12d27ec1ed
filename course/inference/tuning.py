"""Fitting a proposal to a posterior, before any draw is kept."""

import math

import numpy as np
from scipy import special

from ..probability.checks import Array
from .gaussian import laplace
from .mixture import Bell, Mixture
from .unbounded import Unbounded

LADDER = 4.0 ** np.arange(-22, 23)
SCOUTS = 2000
MAX_MODES = 12


def tune(target: Unbounded, rng: np.random.Generator) -> tuple[Mixture, float, list[str]]:
    """A proposal, the fraction of its draws that are effective, and any doubts about it."""
    start = target.unbounded(target.model.start)
    bell, far = _measure(target, start)
    proposal, efficiency = Mixture([bell], np.ones(1)), 0.0
    if not far:
        proposal, efficiency = _adapt(target, proposal, rng, rounds=8)
    if efficiency < 0.1:  # it is far away, or on a thin ridge: climbing is quicker than drifting
        peak = _climb(target, start if far else _best_of(target, proposal, rng))
        proposal, efficiency = _adapt(target, Mixture([peak], np.ones(1)) if peak else proposal, rng)
    modes, complete = _other_modes(target, proposal.bells[0], rng)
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


def _adapt(
    target: Unbounded, proposal: Mixture, rng: np.random.Generator, rounds: int = 30
) -> tuple[Mixture, float]:
    """Draw, weight each draw by posterior over proposal, and refit, until that stops helping."""
    history: list[float] = []
    for _ in range(rounds):
        u, weights, efficiency = _weighted_draws(target, proposal, rng)
        if weights.any():
            for _ in range(min(len(proposal.bells), 3)):
                proposal = proposal.refitted(u, weights)
        else:  # every draw missed the support
            proposal = Mixture([Bell(b.centre, b.root / 8) for b in proposal.bells], proposal.shares)
        history.append(efficiency)
        stalled = len(history) > 3 and 0.1 < max(history[-2:]) < 1.1 * max(history[:-2])
        if efficiency > 0.6 or stalled:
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
    levelled = min(size // (12 if efficiency < 0.05 else 100), len(logs))
    return u, np.exp(np.minimum(logs - np.partition(logs, -levelled)[-levelled], 0)), efficiency


def _best_of(target: Unbounded, proposal: Mixture, rng: np.random.Generator) -> Array:
    u = np.vstack([target.unbounded(target.model.start), proposal.sample(400, rng)])
    return u[np.nanargmax(target(u))]


def _measure(target: Unbounded, centre: Array) -> tuple[Bell, bool]:
    """A bell as wide as the log density's bend along each axis, and whether a peak is far off."""
    d, here = len(centre), target(centre[None])[0]
    steps = np.eye(d)[:, None, :] * LADDER[:, None]
    values = target((centre + np.stack([steps, -steps])).reshape(-1, d)).reshape(2, d, -1) - here
    # Beside an edge of the support, only one side has anything to say.
    up, down = np.where(values > -np.inf, values, -np.abs(values[::-1]))
    bend = np.abs(up + down)
    rung = np.argmax(~(bend < 0.25 + 1e-13 * abs(here)) | (LADDER == LADDER[-1]), axis=1)
    found = np.arange(d), rung
    widths = 1.5 * LADDER[rung] / np.sqrt(np.nan_to_num(bend[found], nan=16).clip(0.25, 16))
    slopes = np.abs(up - down)[found] * widths / LADDER[rung]
    return Bell(centre, np.diag(widths)), bool(np.any(slopes > 50))


def _climb(target: Unbounded, start: Array) -> Bell | None:
    """The Gaussian approximation uphill of `start`, if there is one."""

    def log_density(u: Array) -> Array:
        values = target(np.atleast_2d(u)).reshape(u.shape[:-1])
        return np.where(np.isnan(values), -np.inf, values)

    try:
        normal = laplace(log_density, {"u": start}).normal
    except ValueError:
        return None
    return Bell(normal.mean(), normal._root)


def _other_modes(target: Unbounded, first: Bell, rng: np.random.Generator) -> tuple[list[Bell], bool]:
    """Bells on the other modes that matter, and whether the search came to an end.

    Scouts are scattered over the whole box, and far and wide where there is no box. One that must
    go downhill to approach the nearest known mode is on the slope of another.
    """
    d = len(first.centre)
    count = SCOUTS if len(target.boxed) else SCOUTS // 8
    reach = np.exp(rng.uniform(1, 6, count))
    scouts = first.centre + (first.root @ rng.standard_normal((d, count)) * reach).T
    for j in target.boxed:  # one in each of `count` equal slices
        scouts[:, j] = special.logit((rng.permutation(count) + rng.random(count)) / count)
    heights, known, misses = target(scouts), [first], 0
    while misses < 2 and len(known) <= MAX_MODES:
        distances = np.array([bell.distance(scouts) for bell in known])
        towards = np.array([bell.centre for bell in known])[distances.argmin(axis=0)] - scouts
        nearer = target(scouts + 0.02 * towards)
        cut_off = np.where(nearer > -np.inf, nearer < heights - 1e-9 * (1 + np.abs(heights)), False)
        if len(target.boxed) == d:  # a gap in the support is a valley too
            cut_off |= (target(scouts + 0.5 * towards) == -np.inf) & (heights > -np.inf)
        cut_off &= distances.min(axis=0) > 9 + 2 * d
        scouts, heights = scouts[cut_off], heights[cut_off]
        if not len(scouts):
            break
        best = heights.argmax()
        peak = _climb(target, scouts[best]) or _rough_peak(target, scouts[best], rng)
        if all(_valley_between(target, peak.centre, bell.centre) for bell in known):
            known.append(peak)
        else:
            misses += 1
        heights[best] = -np.inf
    masses = target(np.array([bell.centre for bell in known])) + [b._log_volume for b in known]
    modes = [bell for bell, mass in zip(known[1:], masses[1:], strict=True) if mass > masses[0] - 15]
    return modes, len(known) <= MAX_MODES or masses[-3:].max() < masses.max() - math.log(1000)


def _rough_peak(target: Unbounded, start: Array, rng: np.random.Generator) -> Bell:
    """A bell uphill of `start`, for a top with a corner or a plateau."""
    for _ in range(20):
        bell, _ = _measure(target, start)
        trials = start + np.outer(LADDER[16:30], np.ones(len(start)))[:, None] * (
            rng.standard_normal((20, len(start))) @ bell.root
        )
        trials = trials.reshape(-1, len(start))
        gains = np.nan_to_num(target(trials), nan=-np.inf) - target(start[None])[0]
        if gains.max() < 0.1:
            break
        start = trials[gains.argmax()]
    return bell


def _valley_between(target: Unbounded, a: Array, b: Array) -> bool:
    heights = target(a + np.linspace(0, 1, 33)[:, None] * (b - a))
    return not np.all(heights > min(heights[0], heights[-1]) - 1)
