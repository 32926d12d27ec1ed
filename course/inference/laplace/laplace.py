"""The Gaussian approximation: climb to the MAP point and measure the curvature there."""

import math
from itertools import combinations
from typing import NoReturn

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start
from course.probability.families.continuous import Normal
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.joint import Joint, JointDraws, Layout
from course.support.checks import Array, Seed
from course.support.progress import Progress

ROUNDS = 200


class GaussianApproximation(Joint):
    """A multivariate Gaussian, `normal`, about the MAP point, and its `log_evidence`."""

    def __init__(self, layout: Layout, normal: MultivariateNormal, log_peak: float) -> None:
        self.layout, self.normal = layout, normal
        self.log_evidence = log_peak - normal.logpdf(normal.mean())

    def mode(self) -> Array:
        """The MAP point."""
        return self.normal.mean()

    def cov(self) -> Array:
        return self.normal.cov()

    def hessian(self) -> Array:
        """H, the matrix of second derivatives of minus the log density at the MAP point."""
        whitener = self.normal._whitener()
        return whitener.T @ whitener

    def sample(self, size: int, seed: Seed = None) -> JointDraws:
        """Draws from the Gaussian, which knows nothing of the model's bounds."""
        return JointDraws(self.layout, self.normal.sample(size, seed))

    def _marginal(self, i: int) -> Normal:
        return self.normal[i]

    def _describe(self) -> str:
        return "Gaussian approximation about the MAP point."


def laplace(log_density: LogDensity, start: Start, bounds: Bounds = None) -> GaussianApproximation:
    """Approximate a log density by a Gaussian about the peak that lies uphill of `start`.

    The Gaussian is in the parameters as written; `bounds` only limit the search. Every step is
    sized by how the log density changes, so the parameters' units do not matter.

    >>> def seven_of_ten(theta):
    ...     return 7 * np.log(theta) + 3 * np.log(1 - theta)
    >>> laplace(seven_of_ten, start={"theta": 0.5}, bounds={"theta": (0, 1)})["theta"]
    Normal(0.7, sd=0.1449)
    """
    model = Model(log_density, start, bounds)
    model.check_start()
    x, last_volume, last_distance, stalls = model.start, math.nan, math.inf, 0
    steps = np.diag(np.where(x == 0, 1, np.abs(x)) / 16)
    with Progress("Climbing to the MAP point") as progress, np.errstate(all="ignore"):
        for attempt in range(ROUNDS):
            progress.show(attempt / ROUNDS)
            before = model.at(x)
            x, steps, pinned = _sweep(model, x, steps)
            if pinned.all():
                break
            basis, slope, bend, error = _principal_axes(model, x, steps[~pinned])
            newton, distance = slope @ basis, np.abs(slope).max()
            rounded = bend.min() > 0.1 and error < 1e-3
            grain = np.abs(np.spacing(x) / steps.diagonal())[~pinned].max()  # of floats, in sds
            arrived = distance < max(1e-7, 3 * error) or max(distance, last_distance) < 2 * grain
            # On a top as flat as -x⁴ the curvature keeps shrinking as the top comes nearer.
            volume = np.linalg.slogdet(basis[:, ~pinned])[1]
            if rounded and arrived and not pinned.any() and abs(volume - last_volume) < 0.01:
                normal = MultivariateNormal(x + newton, (basis.T / bend) @ basis)
                return GaussianApproximation(model.layout, normal, model.at(x))
            last_volume, last_distance = volume, distance
            if rounded and distance < 1e-3 and model.at(x + newton) > -np.inf:
                x = x + newton  # too short a step for the log density to judge
            elif distance < 1e-3:
                x, _ = _climb(model, x, basis[bend.argmin()])
            else:
                x, _ = _climb(model, x, newton, tolerance=min(0.02, distance**2 / 100))
            stalls += model.at(x) < before + 1e-9
            if stalls > (1 if not rounded or (arrived and pinned.any()) else 10):
                break
    if pinned.any():
        raise ValueError(
            f"the density is highest on the boundary of {model.layout.labels[pinned.argmax()]} "
            f"(at {model.layout.describe(x)}), where it has no rounded peak for a Gaussian to "
            "match. Use grid or mcmc, or a parameter with no boundary, such as a log or a logit."
        )
    _refuse_flat(model, x, basis[bend.argmin()] / steps.diagonal())


def _sweep(model: Model, x: Array, steps: Array) -> tuple[Array, Array, Array]:
    """Climb along each parameter in turn. Give the new point and steps, and who met a boundary."""
    steps, pinned = steps.copy(), np.zeros(len(x), dtype=bool)
    for j in range(len(x)):
        steps[j] = _unit_step(model, x, steps[j])
        moved, pinned[j] = _climb(model, x, steps[j])
        if not pinned[j] and moved is not x:
            steps[j] = _unit_step(model, moved, steps[j])
        x = moved
    return x, steps, pinned


def _unit_step(model: Model, x: Array, step: Array) -> Array:
    """Rescale `step` until it changes the log density by roughly 1, or just fits the support."""
    here = model.at(x)

    def change(step: Array) -> float:
        changes = np.abs(model(np.array([x + step, x - step])) - here)
        return math.inf if np.isinf(changes).all() else changes[np.isfinite(changes)].max()

    # Far from the peak, a change of 1 would be lost in rounding.
    enough, size = 0.1 + 1e-12 * abs(here), change(step)
    for _ in range(100):
        if size > 16 * enough:
            step = step / 4
            if (size := change(step)) <= 16 * enough and size > 0:
                return step
        elif size >= enough:
            return step
        elif (larger := change(4 * step)) <= 16 * enough:
            step, size = 4 * step, larger
        elif size > 0:
            return step
        elif larger < math.inf:
            return 4 * step
        else:
            break
    _refuse_flat(model, x, step)


def _climb(model: Model, x: Array, step: Array, tolerance: float = 0.02) -> tuple[Array, bool]:
    """Go nearly to the top along one line, and say whether a boundary is in the way."""
    here, blocked = model.at(x), False
    for _ in range(150):
        points = np.array([x + step, x - step])
        if np.array_equal(*points):
            break
        values = model(points)
        blocked = values.min() == -np.inf
        if values.max() > here:
            x, here, step = points[values.argmax()], values.max(), 2 * step
        elif here - values.min() < tolerance or (blocked and here - values.max() < 1e-10):
            break
        else:
            step = step / 4
    else:  # still climbing, towards a pole or for ever
        blocked = model(np.array([x + 1e6 * step, x - 1e6 * step])).min() == -np.inf
    return x, bool(blocked)


def _principal_axes(model: Model, x: Array, basis: Array) -> tuple[Array, Array, Array, float]:
    """Rows one sd long on the peak's own axes, the slope and bend along each, and their error."""
    for _ in range(4):
        basis, gradient, hessian, error = _derivatives(model, x, basis)
        bend, rotation = np.linalg.eigh(-hessian)
        stretch = np.abs(bend).clip(1e-4) ** -0.5
        change = (rotation * stretch).T
        basis = change @ basis
        if stretch.max() < 30 and stretch.min() > 1 / 30:
            break
    return basis, change @ gradient, bend * stretch**2, error * stretch.max() ** 2


def _derivatives(model: Model, x: Array, basis: Array) -> tuple[Array, Array, Array, float]:
    """Central differences along the rows of `basis`, extrapolated to a step of zero."""
    # Round the basis so that x plus a small multiple of it is exactly a float.
    basis = ((x + basis / 64) - x) * 64
    d, here = len(basis), model.at(x)
    i, j = np.array(list(combinations(range(d), 2)), dtype=int).reshape(-1, 2).T
    directions = np.vstack([basis, basis[i] + basis[j]])
    best, least, previous = np.zeros(d + len(directions)), math.inf, list[Array]()
    for halvings in range(1, 40):
        h = 0.5**halvings
        up, down = np.split(model(np.vstack([x + h * directions, x - h * directions])) - here, 2)
        if not np.isfinite(up + down).all():
            previous = []
            continue
        # Richardson's table: each column cancels one more power of h².
        row = [np.r_[(up - down)[:d] / (2 * h), (up + down) / h**2]]
        for order, earlier in enumerate(previous[:3], start=1):
            row.append(row[-1] + (row[-1] - earlier) / (4**order - 1))
            error = float(np.abs(row[-1] - earlier).max())
            if error < least:
                best, least = row[-1], error
        previous = row
        noise = 4 * np.spacing(max(abs(here), 1)) / h**2
        if least < max(1e-8, noise):
            break
    gradient, along, across = np.split(best, [d, 2 * d])
    hessian = np.diag(along)
    hessian[i, j] = hessian[j, i] = (across - along[i] - along[j]) / 2
    return basis, gradient, hessian, least


def _refuse_flat(model: Model, x: Array, direction: Array) -> NoReturn:
    moving = np.abs(direction) >= 0.01 * np.abs(direction).max()
    names = ", ".join(
        label for label, moves in zip(model.layout.labels, moving, strict=True) if moves
    )
    raise ValueError(
        f"the log density has no rounded peak: near {model.layout.describe(x)} it is flat, has a "
        f"corner or keeps rising along {names}. If the data and the prior do not pin that "
        "direction down, add a proper prior; otherwise use grid or mcmc."
    )
