"""Climbing to a peak of a log density: one coordinate at a time, and then by Newton's method.

Every step is sized by how the log density changes, so the parameters' units do not matter.
"""

import math
from typing import NamedTuple

import numpy as np

from course.inference.laplace.derivatives import Rows, curvature, step_sizes
from course.support.checks import Array
from course.support.progress import track

NEAR = 1e-3  # in sds: a Newton step this short changes the log density too little to be judged
NEARLY_LEVEL = 0.02  # a line search stops when its step changes the log density by less
NO_GAIN = 1e-10  # a change in the log density that may be rounding
FLAT = 1e-4  # the least curvature by which an axis is rescaled at one time
MISFIT, REMEASURES = 30, 4  # axes so many times too long or short give poor derivatives
SETTLED = 0.01  # on a top as flat as -x⁴ the log volume keeps growing by more than this
PATIENCE = 10  # rounds without gain that a rounded top is allowed
ENDLESS = 1e100  # a climb that gets so far has no top, and would soon overflow
LINE_STEPS = 150  # enough to double or quarter a step through any units


class Peak(NamedTuple):
    """Where a climb ended. If `rounded`, the covariance there is about `axes.T @ axes`.

    If not, `pinned` marks the coordinates that met a boundary, and `flat` is the direction of
    least curvature or of endless rise.
    """

    point: Array
    axes: Array
    rounded: bool
    pinned: Array
    flat: Array


@np.errstate(all="ignore")
def find_peak(f: Rows, x: Array, tolerance: float = 1e-7, rounds: int = 200) -> Peak:
    """Climb from x to within `tolerance` sds of a peak, for at most so many `rounds`.

    >>> find_peak(lambda rows: -((rows[:, 0] - 3) ** 2) / 8, np.zeros(1)).point.round(6)
    array([3.])
    """
    steps, axes, flat = step_sizes(f, x), np.eye(len(x)), np.ones(len(x))
    last_volume, last_distance, stalls = math.nan, math.inf, 0
    for _ in track("Climbing to the MAP point", range(rounds)):
        before = f(x[None])[0]
        x, steps, pinned = sweep(f, x, steps)
        if np.abs(x).max() > ENDLESS:
            return Peak(x, axes, False, pinned, flat=x)
        if pinned.all():
            break
        axes, slope, bend, error = _own_axes(f, x, np.diag(steps)[~pinned], tolerance / 10)
        newton, distance, flat = slope @ axes, np.abs(slope).max(), axes[bend.argmin()] / steps
        rounded = bend.min() > 0.1 and error < max(NEAR, tolerance)
        grain = np.abs(np.spacing(x) / steps)[~pinned].max()  # of floats, in sds
        no_nearer_float = max(distance, last_distance) < 2 * grain
        arrived = distance < max(tolerance, 3 * error) or no_nearer_float
        volume = np.linalg.slogdet(axes[:, ~pinned])[1]
        settled = abs(volume - last_volume) < max(SETTLED, tolerance)
        if rounded and arrived and settled and not pinned.any():
            return Peak(x + newton, axes, True, pinned, flat)
        last_volume, last_distance = volume, distance
        if distance >= NEAR:
            x, _ = _climb_line(f, x, newton, min(NEARLY_LEVEL, distance**2 / 100))
        elif rounded and f((x + newton)[None])[0] > -np.inf:
            x = x + newton
        else:  # perhaps a saddle
            x, _ = _climb_line(f, x, axes[bend.argmin()])
        stalls += f(x[None])[0] < before + 10 * NO_GAIN
        if stalls > (1 if not rounded or (arrived and pinned.any()) else PATIENCE):
            break
    return Peak(x, axes, False, pinned, flat)


def sweep(f: Rows, x: Array, steps: Array) -> tuple[Array, Array, Array]:
    """Climb along each coordinate in turn. Give the new point and steps, and who met a boundary.

    >>> sweep(lambda rows: -np.abs(rows - [3, 1]).sum(axis=1), np.zeros(2), np.ones(2))[0]
    array([3., 1.])
    """
    pinned = np.zeros(len(x), dtype=bool)
    for j, step in enumerate(np.diag(steps)):
        x, pinned[j] = _climb_line(f, x, step)
    return x, step_sizes(f, x, steps), pinned


def _climb_line(f: Rows, x: Array, step: Array, level: float = NEARLY_LEVEL) -> tuple[Array, bool]:
    """Go nearly to the top along one line, and say whether a boundary stops the climb."""
    here, blocked, slopes = f(x[None])[0], False, False
    for _ in range(LINE_STEPS):
        points = np.array([x + step, x - step])
        if np.array_equal(*points):
            break
        values = np.fmax(f(points), -np.inf)
        lower, higher = sorted(values)
        blocked, slopes = lower == -np.inf, slopes or -np.inf < higher != here
        if higher > here:
            x, here, step = points[values.argmax()], higher, 2 * step
        elif here - lower < level or (blocked and here - higher < NO_GAIN):
            break
        else:
            step = step / 4
    return x, bool(blocked and slopes)


def _own_axes(f: Rows, x: Array, axes: Array, aim: float) -> tuple[Array, Array, Array, float]:
    """Rows one sd long on the peak's own axes, the slope and bend along each, and their error."""
    for _ in range(REMEASURES):
        axes, slope, hessian, error = curvature(f, x, axes, aim)
        bend, rotation = np.linalg.eigh(-hessian)
        stretch = np.abs(bend).clip(FLAT) ** -0.5
        change = (rotation * stretch).T
        axes = change @ axes
        if np.abs(np.log(stretch)).max() < math.log(MISFIT):
            break
    return axes, change @ slope, bend * stretch**2, error * stretch.max() ** 2
