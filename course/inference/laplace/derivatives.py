"""Step sizes and derivatives of a log density, from its values alone and in any units.

Each takes `f`, a function from rows of points to their log densities, in which NaN counts as -inf.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from course.support.checks import Array

Rows: TypeAlias = Callable[[Array], Array]

SMALL_CHANGE, LARGE_CHANGE = 0.1, 1.6  # a step 4 times too long changes a parabola 16 times as much
RESOLUTION = 1e-12  # a smaller share of a log density is lost in rounding
RESCALINGS = 100  # by 4 each time, which covers any units
HALVINGS = 40  # of a step, after which floats have no more to give


def step_sizes(f: Rows, x: Array, guess: Array | None = None) -> Array:
    """For each coordinate, a step that changes f by roughly 1, or just fits the support.

    >>> step_sizes(lambda rows: -((rows / [1, 1000]) ** 2).sum(axis=1), np.zeros(2))
    array([1.000e+00, 1.024e+03])
    """
    steps = np.where(x == 0, 1, np.abs(x)) / 16 if guess is None else guess.copy()
    here, may_grow, unsettled = f(x[None])[0], np.ones(len(x), dtype=bool), np.arange(len(x))
    for _ in range(RESCALINGS):
        moves = np.diag(steps)[unsettled]
        changes = np.abs(f(np.vstack([x + moves, x - moves])) - here).reshape(2, -1)
        # Beside an edge of the support, only one side has anything to say.
        change = np.fmax(*np.where(changes < np.inf, changes, np.nan))
        change /= 1 + RESOLUTION * abs(here) / SMALL_CHANGE
        shrink = ~(change <= LARGE_CHANGE)
        grow = (change < SMALL_CHANGE) & may_grow[unsettled]
        steps[unsettled[shrink]] /= 4
        steps[unsettled[grow]] *= 4
        may_grow[unsettled[shrink]] = False
        unsettled = unsettled[shrink | grow]
        if not len(unsettled):
            break
    return np.maximum(steps, np.spacing(np.abs(x)))


def gradient(f: Rows, points: Array, steps: Array) -> tuple[Array, Array]:
    """f and its gradient at each row of `points`, by forward differences in a single call.

    `steps` has an entry for each coordinate, in one row or in a row for each point.

    >>> gradient(lambda rows: rows @ [2, 5], np.ones((1, 2)), np.full(2, 0.5))
    (array([7.]), array([[2., 5.]]))
    """
    n, d = points.shape
    moved = points[:, None] + np.eye(d + 1, d, k=-1) * steps[..., None, :]
    values = f(moved.reshape(-1, d)).reshape(n, d + 1)
    return values[:, 0], (values[:, 1:] - values[:, :1]) / steps


def curvature(f: Rows, x: Array, axes: Array, aim: float) -> tuple[Array, Array, Array, float]:
    """Central differences along the rows of `axes`, extrapolated to a step of zero.

    It gives those axes as rounded, the gradient and the Hessian in their units, and the largest
    error, which it tries to bring below `aim`.
    The method is from Ridders, "Accurate computation of F'(x) and F'(x) F''(x)" (1982).

    >>> _, slope, hessian, _ = curvature(lambda x: x[:, 0] ** 3, np.ones(1), np.eye(1), aim=1e-8)
    >>> slope, hessian
    (array([3.]), array([[6.]]))
    """
    axes = ((x + axes / 64) - x) * 64  # now x plus a small multiple of them is exactly a float
    d, here = len(axes), f(x[None])[0]
    i, j = np.triu_indices(d, 1)
    directions = np.vstack([axes, axes[i] + axes[j]])
    best, least, previous = np.zeros(d + len(directions)), math.inf, list[Array]()
    for h in 0.5 ** np.arange(1, HALVINGS):
        up, down = (f(np.vstack([x + h * directions, x - h * directions])) - here).reshape(2, -1)
        if not np.isfinite(up + down).all():
            previous = []
            continue
        # Richardson's table: each column cancels one more power of h².
        row = [np.append((up - down)[:d] / (2 * h), (up + down) / h**2)]
        for order, earlier in enumerate(previous[:3], start=1):
            row.append(row[-1] + (row[-1] - earlier) / (4**order - 1))
            error = float(np.abs(row[-1] - earlier).max())
            if error < least:
                best, least = row[-1], error
        previous = row
        noise = 4 * np.spacing(max(abs(here), 1)) / h**2
        if least < max(aim, noise):
            break
    slope, along, across = np.split(best, [d, 2 * d])
    hessian = np.diag(along)
    hessian[i, j] = hessian[j, i] = (across - along[i] - along[j]) / 2
    return axes, slope, hessian, least
