"""Surveying a posterior for `mcmc`: its widths, its peaks, and any funnel."""

import math

import numpy as np
from scipy import special

from course.inference.laplace.laplace import laplace
from course.inference.sampling.adaptive.t_mixture import Bell
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

LADDER = 4.0 ** np.arange(-22, 23)
SCOUTS = 2000
MAX_MODES = 12


def measure(target: Unbounded, centre: Array) -> tuple[Bell, bool]:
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


def climb(target: Unbounded, start: Array) -> Bell | None:
    """The Gaussian approximation uphill of `start`, if there is one."""

    def log_density(u: Array) -> Array:
        values = target(np.atleast_2d(u)).reshape(u.shape[:-1])
        return np.where(np.isnan(values), -np.inf, values)

    try:
        normal = laplace(log_density, {"u": start}).normal
    except ValueError:
        return None
    return Bell(normal.mean(), normal._root)


def other_modes(
    target: Unbounded, first: Bell, rng: np.random.Generator
) -> tuple[list[Bell], bool]:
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
        top = _ascent(target, scouts[best], np.abs(scouts[best] - first.centre) + 1)[-1]
        peak = climb(target, top) or measure(target, top)[0]
        if all(_valley_between(target, peak.centre, bell.centre) for bell in known):
            known.append(peak)
        else:
            misses += 1
        heights[best] = -np.inf
    masses = target(np.array([bell.centre for bell in known])) + [b._log_volume for b in known]
    modes = [
        bell for bell, mass in zip(known[1:], masses[1:], strict=True) if mass > masses[0] - 15
    ]
    return modes, len(known) <= MAX_MODES or masses[-3:].max() < masses.max() - math.log(1000)


def hides_a_funnel(target: Unbounded, draws: Array) -> bool:
    """Whether, uphill of the densest draw, the posterior narrows much faster than it loses mass.

    The neck of a funnel can hold real mass while being too narrow for any jump to hit. Then every
    chain misses it alike, and R-hat sees nothing wrong.
    """
    path = _ascent(target, draws[np.nanargmax(target(draws))], draws.std(axis=0))[1:]
    if len(path) < 2 or np.ptp(target(path)) < 1:
        return False
    volumes = np.array([measure(target, u)[0]._log_volume for u in path])
    narrowing, rise = volumes[0] - volumes, target(path) - target(path[:1])
    return bool(np.any((narrowing > 4) & (rise > narrowing / 4)))


def _ascent(target: Unbounded, u: Array, widths: Array) -> Array:
    """A path uphill, by at most half a width along each axis in turn. It needs no rounded top."""
    moves = np.r_[0, np.outer([1, -1], 0.5 ** np.arange(1, 30)).ravel()]
    path, height = [], target(u[None])[0]
    for _ in range(25):
        before = height
        for axis in np.diag(widths):
            trials = u + np.outer(moves, axis)
            heights = target(trials)
            u, height = trials[np.nanargmax(heights)], np.nanmax(heights)
        path.append(u)
        if height < before + 0.1:
            break
    return np.array(path)


def _valley_between(target: Unbounded, a: Array, b: Array) -> bool:
    heights = target(a + np.linspace(0, 1, 33)[:, None] * (b - a))
    return not np.all(heights > min(heights[0], heights[-1]) - 1)
