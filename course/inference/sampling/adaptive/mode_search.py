"""Surveying a posterior for `mcmc`: its peaks, and any funnel."""

import numpy as np
from scipy import special

from course.inference.laplace.derivatives import step_sizes
from course.inference.laplace.peak_search import find_peak, sweep
from course.inference.sampling.adaptive.t_mixture import Bell, Mixture
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

LEAST_BEND = 1e-3  # over a step: along a straight slope there is none to give a width
GENEROUS, NEAR = 1.5, 15  # a first bell's width, and how far a refit can move it, in sds
ROUGHLY, ROUNDS = 0.001, 20  # a climb ends within so many sds of its peak, or after so many rounds
SCOUTS, FREE_SCOUTS = 2000, 250  # if any parameter has a box to search, and if none has
LOG_REACH = 1, 6  # with no box, scouts go from 3 to 400 sds out
APPROACH = 0.02  # the share of the way to a mode that shows whether it begins downhill
MAX_MODES, MAX_MISSES = 12, 2  # climbs that end on a new mode, and on a known one
NEGLIGIBLE = 10  # a mode whose log mass is so far below the largest holds under 1 draw in 20,000
SWEEPS, LEAST_RISE = 8, 0.1  # on the way uphill
SURPRISE = 2  # a typical draw is d / 2 below its peak, and the best one never this much further
WAYPOINTS = 33  # on the line between two modes


def measure(target: Unbounded, u: Array) -> tuple[Bell, bool]:
    """A bell as wide as the log density's bend along each axis, and whether a peak is near."""
    steps = step_sizes(target, u)
    logs = target(u + np.vstack([np.diag(steps), -np.diag(steps), 0 * u]))
    up, down = np.nan_to_num(logs[:-1] - logs[-1], nan=-1, neginf=-1).reshape(2, -1)
    stretch = np.abs(up + down).clip(LEAST_BEND) ** -0.5
    return Bell(u, np.diag(GENEROUS * stretch * steps)), max(stretch * abs(up - down) / 2) < NEAR


def climb(target: Unbounded, start: Array) -> tuple[Bell, bool]:
    """A bell where the climb from `start` ends, and whether that is on a rounded peak."""
    peak = find_peak(target, start, ROUGHLY, ROUNDS)
    bell = Bell.along(peak.point, peak.axes) if peak.rounded else measure(target, peak.point)[0]
    return bell, peak.rounded


def other_modes(target: Unbounded, first: Bell, rng: np.random.Generator) -> list[Bell]:
    """Bells on the other modes that matter. There are MAX_MODES only if the search was cut short.

    Scouts are scattered over the whole box, and far and wide where there is no box. One that must
    go downhill to approach the nearest known mode is on the slope of another.
    """
    d, count = len(first.centre), SCOUTS if len(target.boxed) else FREE_SCOUTS
    z = rng.standard_normal((count, d))
    scouts = first.place(z * np.exp(rng.uniform(*LOG_REACH, (count, 1))))
    for j in target.boxed:  # one in each of `count` equal slices
        scouts[:, j] = special.logit((rng.permutation(count) + rng.random(count)) / count)
    heights, known, misses = target(scouts), [first], 0
    while misses < MAX_MISSES and len(known) <= MAX_MODES:
        distances = Mixture.of(*known).distances(scouts)
        towards = np.array([bell.centre for bell in known])[distances.argmin(axis=0)] - scouts
        nearer = target(scouts + APPROACH * towards)
        cut_off = (nearer > -np.inf) & (nearer < heights) & ~np.isclose(nearer, heights, rtol=1e-9)
        if len(target.boxed) == d:  # a gap in the support is a valley too
            cut_off |= (target(scouts + towards / 2) == -np.inf) & (heights > -np.inf)
        cut_off &= distances.min(axis=0) > 3**2 + 2 * d  # beyond every bell's own slopes
        scouts, heights = scouts[cut_off], heights[cut_off]
        if not len(scouts):
            break
        top = _ascend(target, first, scouts[heights.argmax()])  # most often, to a known mode
        peak = climb(target, top)[0] if _apart(target, top, known) else None
        if peak and _apart(target, peak.centre, known):
            known.append(peak)
        else:
            misses += 1
        heights[heights.argmax()] = -np.inf
    masses = target(np.array([bell.centre for bell in known])) + [b.log_volume for b in known]
    return [known[i] for i in range(1, len(known)) if masses[i] > masses.max() - NEGLIGIBLE]


def hides_a_funnel(target: Unbounded, proposal: Mixture, rng: np.random.Generator) -> bool:
    """Whether the density rises above the proposal's best draw by more than a peak's could.

    The neck of a funnel can hold real mass while being too narrow for any jump to hit. Then every
    chain misses it alike, and R-hat sees nothing wrong.
    """
    draws = proposal.sample(FREE_SCOUTS, rng)
    heights = np.fmax(target(draws), -np.inf)
    upright = Bell(draws[0], np.diag(proposal.bells[0].widths))
    top = _ascend(target, upright, draws[heights.argmax()])
    return bool(target(top[None]) > heights.max() + len(top) / 2 + SURPRISE)


def _ascend(target: Unbounded, bell: Bell, u: Array) -> Array:
    """Go uphill from u along each of the bell's axes in turn. It needs no rounded top."""

    def f(z: Array) -> Array:
        return target(bell.place(z))

    z, steps = bell.whiten(u[None])[0], np.ones(len(u))
    for _ in range(SWEEPS):
        before, (z, steps, _) = z, sweep(f, z, steps)
        if np.ptp(f(np.array([before, z]))) < LEAST_RISE:
            break
    return bell.place(z)


def _apart(target: Unbounded, u: Array, known: list[Bell]) -> bool:
    """Whether a valley, 1 deep in log density, lies between u and every known mode."""
    paths = (target(np.linspace(u, bell.centre, WAYPOINTS)) for bell in known)
    return not any(np.all(heights > min(heights[0], heights[-1]) - 1) for heights in paths)
