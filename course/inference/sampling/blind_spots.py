"""Faults that all chains share, so that comparing chains cannot show them.

Each function takes draws of shape (chain, draw, scalar), and lists what it finds in plain words.
"""

import itertools
import math

import numpy as np

from course.inference.model import Model
from course.inference.sampling.unbounded import forgiving
from course.probability.layout import Layout
from course.support.checks import Array

MAX_MISSED = 0.005  # of the mass: as much as the Monte Carlo error of a probability in a good run
SMALL_GAP = 1e-6  # as a share of the posterior's span: so near a bound, only a power is left
CLEAR_OF_ROUNDING = 16  # floats between a bound and the nearest point tried
CLEAR_OF_UNDERFLOW = 1e-60  # beside zero, since the model may take squares and cubes
LEAST_POWER = 1e-4  # rounding cannot tell a smaller power from zero
MAX_INFLATION = 1.03  # of an sd by a burn-in: its Monte Carlo error at an ESS of 500
OUTERMOST = 0.05  # the share of the draws that stands for a tail
MIRRORED = 40  # how many of those to try beyond the edge


def at_bounds(model: Model, values: Array) -> list[str]:
    """A spike at a bound that holds infinite mass, or holds mass nearer to it than floats go.

    Beside a bound, the mass within a gap goes as gap^power. Two points give the power, and then
    the share of draws in one small gap gives the share in any smaller one.
    """
    draws = np.asfortranarray(values.reshape(-1, values.shape[-1]))  # for quick columns
    # A scale may stop at 0, and a proportion at 1 too, only because the model gives -inf there.
    positive = draws.min(axis=0) > 0
    usual = np.column_stack([positive, positive & (draws.max(axis=0) < 1)])
    ends = np.where(usual & np.isinf(model.bounds), [0, 1], model.bounds)
    counts = _whole(draws) & (np.ptp(draws, axis=0) > 0)  # and not just stuck at a whole start
    for j, side in np.argwhere(np.isfinite(ends) & ~counts[:, None]):
        bound, inwards = ends[j, side], 1 - 2 * side
        gaps = np.abs(draws[:, j] - bound)
        small, last = SMALL_GAP * gaps.max(), math.ulp(bound)
        near = max(CLEAR_OF_ROUNDING * last, CLEAR_OF_UNDERFLOW * gaps.max())
        points = np.tile(draws[gaps.argmax()], (2, 1))
        points[:, j] = bound + inwards * near * np.array([1, CLEAR_OF_ROUNDING**2])
        power = 1 + np.diff(forgiving(model, points))[0] / math.log(CLEAR_OF_ROUNDING**2)
        if near > small or not np.isfinite(power):  # too few floats here, or no density
            continue
        where = f"{model.layout.labels[j]} = {bound:g}"
        if power < LEAST_POWER:
            return [f"the posterior is improper, with infinite mass beside {where}"]
        if np.mean(gaps < small) * np.exp(power * (np.log(last) - np.log(small))) > MAX_MISSED:
            return [f"some mass is nearer to {where} than floats can go: use a log or a logit"]
    return []


def out_of_reach(model: Model, values: Array) -> list[str]:
    """Mass just beyond the furthest draw, found by mirroring the outermost draws in that edge."""
    draws = values.reshape(-1, values.shape[-1])
    ranks = np.linspace(0, OUTERMOST * len(draws), MIRRORED).astype(np.intp)
    for (j, whole), sign in itertools.product(enumerate(_whole(draws)), (1, -1)):
        inner = draws[np.argsort(sign * draws[:, j])[ranks]]
        edge, outer = inner[0, j], inner.copy()
        if whole and (edge == 0 and sign == 1 or np.ptp(draws[:, j]) < 2):
            continue  # counts and indices stop at zero, and a switch has only its two values
        mirror = edge - sign * whole / 2  # halfway to the next whole number
        outer[:, j] = 2 * mirror - inner[:, j]
        ratios = np.exp(forgiving(model, outer) - forgiving(model, inner)).clip(max=1)
        if OUTERMOST * np.nansum(ratios[inner[:, j] != mirror]) / MIRRORED > 2 * MAX_MISSED:
            where = f"{model.layout.labels[j]} = {edge:.3g}"
            doubt = "can the proposal reach? If it is meant to stop there, give bounds"
            return [f"no chain went past {where}, but the posterior does: {doubt}"]
    return []


def on_bounds(model: Model, proposed: Array) -> list[str]:
    """A whole number that was proposed, and refused for being a bound. It may have been meant."""
    offers = proposed.reshape(-1, proposed.shape[-1])
    for j, side in np.argwhere((offers[..., None] == model.bounds).any(axis=0)):
        if _whole(offers)[j]:
            bound = model.bounds[j, side]
            where, between = f"{model.layout.labels[j]} = {bound:g}", bound + side - 0.5
            return [f"the bounds leave out {where}: put them between values, such as {between:g}"]
    return []


def kept_burn_in(layout: Layout, values: Array) -> list[str]:
    """Early draws beyond all later ones, enough to spoil an sd. Ranks hide them from R-hat."""
    late = values[:, values.shape[1] // 2 :]
    arrived = (values >= late.min(axis=(0, 1))) & (values <= late.max(axis=(0, 1)))
    for j in np.flatnonzero(~arrived[:, 0].all(axis=0)):
        length = arrived[..., j].argmax(axis=1).max()
        if values[..., j].std() > MAX_INFLATION * values[:, length:, j].std():
            return [f"a burn-in of {length:,} or more draws inflates the sd of {layout.labels[j]}"]
    return []


def _whole(draws: Array) -> Array:
    return (draws == draws.round()).all(axis=0)
