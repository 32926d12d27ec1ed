"""A joint density that is known at the points of a grid."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from course.probability.answer import Notes
from course.probability.distribution import RANDOM_TRIES, STAND_INS, Distribution, is_random
from course.probability.joint import Joint, JointDraws
from course.probability.layout import Layout
from course.probability.tabulated import Cells, Tabulated, TabulatedValues, in_steps
from course.support import checks
from course.support.checks import Array, Seed

BIN_SHIFT = 46  # leaves a float's exponent and 6 more bits, so a bin is about 1% wide


class JointGrid(Joint):
    """`densities[i, j]` is the normalised density at `axes[first][i]` and `axes[second][j]`.

    `log_evidence` is the log of the integral of the model over the grid. It is the evidence
    if the model is a normalised prior times the full likelihood. Along an axis of integers it is
    a sum, and the densities are probabilities.

    >>> from course import grid
    >>> result = grid(lambda a, b: -(a**2 + (b - a) ** 2) / 2, {"a": (-8, 8), "b": (-9, 9)})
    >>> round(result["b"].var(), 3), round(result.slice(a=1)["b"].var(), 3)
    (2.0, 1.0)
    """

    def __init__(
        self, cells: dict[str, Cells], densities: Array, log_evidence: float, notes: Notes = list
    ) -> None:
        whole = [name for name, axis in cells.items() if axis.discrete]
        self.layout = Layout(dict.fromkeys(cells, ()), whole)
        self.cells, self.densities, self.log_evidence = cells, densities, log_evidence
        self.axes = {name: axis.points for name, axis in cells.items()}
        self._notes = notes

    @classmethod
    def from_logs(cls, cells: dict[str, Cells], logs: Array) -> "JointGrid":
        """Normalise log densities, in place. Taking off the largest first avoids underflow."""
        top = logs.max()
        if top == -np.inf:
            raise ValueError(
                "the density is zero at every point of the grid; move or narrow the axes"
            )
        logs -= top
        densities = np.exp(logs, out=logs)
        total = float(_integrate(densities, cells, keep=()))
        densities /= total
        return cls(cells, densities, float(top + math.log(total)))

    @property
    def masses(self) -> Array:
        """The probability of each cell."""
        widths = [axis.widths for axis in self.cells.values()]
        masses = reduce(np.multiply.outer, widths[1:], widths[0].copy())
        return np.multiply(masses, self.densities, out=masses)

    def mode(self) -> Array:
        """The grid point of highest density."""
        index = np.unravel_index(self.densities.argmax(), self.densities.shape)
        return np.array([points[i] for points, i in zip(self.axes.values(), index, strict=True)])

    def expect(self, function: Callable[..., Any]) -> float:
        """The mean of a function of the parameters, as a sum over the grid.

        A function with steps or with random numbers is averaged over points within each cell.
        """
        names, rng = self.layout.taken_by(function), np.random.default_rng(0)
        if len(names) < 2:
            return super().expect(function)
        kept = self.marginal(*names)
        cells = np.flatnonzero(kept.masses)
        masses, values = kept.masses.ravel()[cells], kept.draws_in(cells).apply(function)
        if in_steps(values) or is_random(kept.sample(RANDOM_TRIES, rng).apply, function):
            repeats = np.ceil(STAND_INS * masses).astype(np.intp)
            values = kept.draws_in(cells.repeat(repeats), rng).apply(function)
            masses = (masses / repeats).repeat(repeats)
        return float(values @ masses)

    def cov(self) -> Array:
        """The covariance matrix."""
        cov = np.diag([self[name].var() for name in self])
        levers = [(self.axes[name] - self[name].mean()) * self.cells[name].widths for name in self]
        for i, j in zip(*np.triu_indices(len(cov), 1), strict=True):
            pair = self.marginal(self.labels[i], self.labels[j])
            cov[i, j] = cov[j, i] = levers[i] @ pair.densities @ levers[j]
        return cov

    def marginal(self, *names: str) -> "JointGrid":
        """The joint answer for `names`, in that order, with the rest integrated out."""
        places = [self.layout.place(name) for name in names]
        if not names or len(set(names)) < len(names):
            raise ValueError(f"give one or more different parameters to keep, not {names}")
        densities = _integrate(self.densities, self.cells, keep=names)
        cells = {name: self.cells[name] for name in names}
        order = np.argsort(np.argsort(places))
        return JointGrid(cells, densities.transpose(order), self.log_evidence, self._notes)

    def slice(self, *, nearest: bool = False, **fixed: float) -> "JointGrid":
        """The other parameters, given the `fixed` values, as in `result.slice(beta=3)["alpha"]`.

        Log densities are interpolated between grid points, unless `nearest` is true.
        """
        with np.errstate(divide="ignore"):
            cells, logs = dict(self.cells), np.log(self.densities)
        if len(fixed) >= len(cells):
            raise ValueError(f"a slice must leave one of {self.labels} free")
        for name, value in fixed.items():
            self.layout.place(name)
            k, axis = list(cells).index(name), cells.pop(name)
            if not axis.edges[0] <= checks.number(name, value) <= axis.edges[-1]:
                raise ValueError(
                    f"{name} = {value} is off the grid, which runs from {axis.edges[0]:g} "
                    f"to {axis.edges[-1]:g}"
                )
            if axis.discrete and value not in axis.points:
                raise ValueError(f"{name} = {value} is not one of the whole numbers on its axis")
            position = np.interp(value, axis.points, np.arange(len(axis.points)))
            i, part = divmod(round(position, 0 if nearest else 9), 1)
            lower = logs.take(int(i), k)
            logs = (1 - part) * lower + part * logs.take(int(i) + 1, k) if part else lower
        sliced = JointGrid.from_logs(cells, logs)
        log_evidence = self.log_evidence + sliced.log_evidence
        return JointGrid(cells, sliced.densities, log_evidence, self._notes)

    def levels(self, masses: Sequence[float] = (0.5, 0.95)) -> list[float]:
        """For each mass, the density whose contour encloses the highest density region."""
        targets = [checks.mass(mass) for mass in masses]
        densities, weights = self.densities.ravel(), self.masses.ravel()
        # The leading bits of a positive float put it in order, so only one bin needs sorting.
        bins = (densities.view(np.int64) >> BIN_SHIFT).astype(np.intp)
        from_top = np.append(0, np.bincount(bins, weights)[::-1].cumsum())
        levels = []
        for target in targets:
            passed = from_top.searchsorted(target * from_top[-1]) - 1
            inside = (bins == len(from_top) - 2 - passed).nonzero()[0]
            inside = inside[densities[inside].argsort()[::-1]]
            held = from_top[passed] + weights[inside].cumsum()
            levels.append(float(densities[inside[held[:-1].searchsorted(target)]]))
        return levels

    def sample(self, size: int, seed: Seed = None, *, jitter: bool = True) -> JointDraws:
        """Draw cells by their mass. With `jitter`, spread each draw evenly over its cell."""
        rng = checks.generator(seed)
        chosen = rng.choice(self.densities.size, checks.size(size), p=self.masses.ravel())
        return self.draws_in(chosen, rng if jitter else None)

    def draws_in(self, cells: Array, rng: np.random.Generator | None = None) -> JointDraws:
        """The points of the cells with these flat indices. With `rng`, a random point in each."""
        indices = np.unravel_index(cells, self.densities.shape)
        columns = [
            axis.jitter(index, rng) if rng else axis.points[index]
            for axis, index in zip(self.cells.values(), indices, strict=True)
        ]
        return self._as_draws(np.column_stack(columns).astype(float, copy=False))

    @cached_property
    def _marginals(self) -> list[Distribution]:
        return [
            (TabulatedValues if axis.discrete else Tabulated)(
                axis, _integrate(self.densities, self.cells, (name,)) * axis.widths
            )
            for name, axis in self.cells.items()
        ]

    def _marginal(self, i: int) -> Distribution:
        return self._marginals[i]

    def _describe(self) -> str:
        return f"On a grid of {' × '.join(f'{n:,}' for n in self.densities.shape)} points."


def _integrate(densities: Array, cells: dict[str, Cells], keep: Sequence[str]) -> Array:
    """Sum over every axis but those in `keep`, with each cell weighted by its width."""
    for k, (name, axis) in reversed(list(enumerate(cells.items()))):
        if name not in keep:
            densities = np.einsum("...i,i->...", np.moveaxis(densities, k, -1), axis.widths)
    return densities
