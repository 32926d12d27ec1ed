"""Reaching into a neck: a tail of one parameter, along which all the others close in.

A hierarchy has one even when it is not centred, at large scales. It holds a percent or so of the
mass, in so little room that no wide bell hits it, so every chain would miss it alike.
"""

import numpy as np

from course.inference.laplace.peak_search import find_peak
from course.inference.sampling.adaptive.fit_proposal import GOOD, Fit, weighted_draws
from course.inference.sampling.adaptive.mode_search import ROUGHLY, ROUNDS
from course.inference.sampling.adaptive.t_mixture import Bell, Mixture
from course.inference.sampling.unbounded import Unbounded
from course.support.checks import Array

FEWEST = 4  # parameters, below which a neck is not narrow enough to hide from a Cauchy's draws
TAPER = 0.1  # a correlation of one parameter with the others' spread; a false alarm costs only time
TAILS = 0.2, 0.05  # of the mass: where a neck begins, and where its first bell goes
LEAST_STEP, WIDTH = 0.3, 0.6  # between bells, in sds; and a bell's width, in those steps
MAX_BELLS, NEGLIGIBLE = 6, 2.5  # they go on until their log mass has fallen by so much
SHARE = 0.07  # of the proposals, for each of those bells


def with_neck(target: Unbounded, fit: Fit, rng: np.random.Generator) -> Fit:
    """The fit, with narrow bells in the neck if there is one."""
    if fit.efficiency > GOOD or fit.modes > 1 or len(target.start) < FEWEST:
        return fit
    u, weights, _ = weighted_draws(target, fit.proposal, rng)
    if len(u) <= len(target.start):
        return fit
    u = u[rng.choice(len(u), len(u), p=weights / weights.sum())]
    widening = _widening(u)
    j = int(np.abs(widening).argmax())
    if not abs(widening[j]) > TAPER:
        return fit
    narrow_first = np.argsort(np.sign(widening[j]) * u[:, j])
    mouth, point = u[narrow_first[(len(u) * np.array(TAILS)).astype(int)]]
    step = -np.sign(widening[j]) * max(abs(point[j] - mouth[j]), LEAST_STEP * u[:, j].std())
    bells, masses = list[Bell](), list[float]()
    while len(bells) < MAX_BELLS and (bell := _section(target, point, WIDTH * abs(step), j)):
        bells.append(bell)
        masses.append(target(bell.centre[None])[0] + bell.log_volume)
        if masses[-1] < masses[0] - NEGLIGIBLE:
            break
        point = bell.centre + step * np.eye(len(point))[j]
    shares = np.append(fit.proposal.shares, [SHARE] * len(bells))
    return fit._replace(proposal=Mixture(fit.proposal.bells + bells, shares / shares.sum()))


def _widening(u: Array) -> Array:
    """For each coordinate, its correlation with the squared distance of all the others."""
    z = np.nan_to_num((u - u.mean(axis=0)) / u.std(axis=0))
    squares = (z @ np.linalg.pinv(z.T @ z / len(z), hermitian=True) * z).sum(axis=1)
    others = squares[:, None] - z * z
    return (z * others).mean(axis=0) / others.std(axis=0)


def _section(target: Unbounded, u: Array, width: float, j: int) -> Bell | None:
    """A bell of this width along coordinate j, that fits the other coordinates at u[j]."""

    def across(rest: Array) -> Array:
        return target(np.insert(rest, j, u[j], axis=1))

    peak = find_peak(across, np.delete(u, j), ROUGHLY, ROUNDS)
    if not peak.rounded:
        return None
    axes = np.vstack([np.insert(peak.axes, j, 0, axis=1), width * np.eye(len(u))[j]])
    return Bell.along(np.insert(peak.point, j, u[j]), axes)
