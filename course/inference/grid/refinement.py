"""Where the cells of a grid should go next, given what it has seen so far."""

import numpy as np

from course.inference.batching import CHECKS
from course.inference.model import Model
from course.probability.joint_grid import JointGrid
from course.probability.tabulated import Cells
from course.support.checks import Array

NEGLIGIBLE = 1e-12  # the mass that may be left beyond each end
OVERSHOT = 1e-7  # more mass than this in an end cell shows that a zoom went too far
ZOOM = 0.7  # a range that would shrink by less is not worth another round
COARSE = 0.15  # a cell that holds more of its row than this is over 0.4 sd wide
SMOOTH = 2e4  # over n³, the error in one of n cells of a bell that fills much of its axis
FAIR_MASS, FAIR_ERROR = 5, 0.05  # over n, the most of each that one uneven cell should hold
HOPELESS = 30  # a peak whose log density is so far below the top has no mass
LEVEL = 0.1  # a log density that changes by less from cell to cell is resolved there
ROUNDS = 60  # enough to follow a pole down to the smallest floats
ROOM = {True: 3_000_000, False: 200_000}  # points worth a second or two, with and without batches
# Where in the cumulative mass to check the batches. On one axis, the percentiles miss no stretch
# that holds 1%. On more, the levels are drawn at random, so as not to fall in step with the rows.
PERCENTILES = np.linspace(0.005, 0.995, 100)
LEVELS = (np.arange(CHECKS) + np.random.default_rng(0).random(CHECKS)) / CHECKS


class Refinement:
    """Moves the cells of the `free` axes until they resolve the mass."""

    def __init__(self, model: Model, cells: dict[str, Cells], free: list[str]) -> None:
        self._model, self._first, self._rounds = model, cells, 0
        self._box = {name: cells[name].edges[[0, -1]] for name in free}

    def next_cells(self, result: JointGrid, logs: Array) -> dict[str, Cells]:
        """The cells to try next, or none if the result can stand."""
        self._rounds += 1
        if self._rounds < ROUNDS and (moved := self._better_edges(result, logs)):
            return result.cells | {name: Cells.between(edges) for name, edges in moved.items()}
        if not self._model.batches or self._confirmed(result, logs):
            return {}
        self._rounds = 0
        return self._first

    def _better_edges(self, result: JointGrid, logs: Array) -> dict[str, Array]:
        box, edges = self._box, {name: result.cells[name].edges for name in self._box}
        at_ends = [result[name].masses[[0, -1]][edges[name][[0, -1]] != box[name]] for name in box]
        if any(np.any(masses > OVERSHOT) for masses in at_ends):
            # A ridge may leave by any side, so widen them all.
            return {name: _widened(edges[name], box[name]) for name in box}
        if zooms := {k: e for k in box if (e := _zoomed(result, logs, k)) is not None}:
            return zooms
        room = logs.size * 2 ** len(box) <= ROOM[self._model.takes_batches]
        return {k: e for k in box if (e := _reshaped(result, logs, k, room)) is not None}

    def _confirmed(self, result: JointGrid, logs: Array) -> bool:
        """Whether calls on single points, drawn from the result, agree with the batches."""
        drawn = result.masses.cumsum().searchsorted(PERCENTILES if logs.ndim == 1 else LEVELS)
        if result.layout.whole and logs.size <= CHECKS:  # any one whole number may be special
            drawn = np.arange(logs.size)
        index = np.unravel_index(np.unique(drawn), logs.shape)
        points = [axis[i] for axis, i in zip(result.axes.values(), index, strict=True)]
        return self._model.confirm(np.stack(points, axis=1, dtype=float), logs[index])


def _widened(edges: Array, box: Array) -> Array:
    """Even cells over three times the range, but within the box that the student gave."""
    low, high = np.clip([edges[0] - np.ptp(edges), edges[-1] + np.ptp(edges)], *box)
    return np.linspace(low, high, len(edges))


def _zoomed(result: JointGrid, logs: Array, name: str) -> Array | None:
    """Even cells over just the part of an axis that holds mass, or None if the range is right."""
    edges, masses, profile = result[name].edges, result[name].masses, _profile(result, logs, name)
    inner = (masses.cumsum() > NEGLIGIBLE) & (masses[::-1].cumsum()[::-1] > NEGLIGIBLE)
    kept = _with_neighbours(inner | _unresolved_peaks(profile)).nonzero()[0]
    low, high = edges[kept[0]], edges[kept[-1] + 1]
    if high - low > ZOOM * np.ptp(edges):
        return None
    return _distinct(np.linspace(low, high, len(edges)), edges)


def _reshaped(result: JointGrid, logs: Array, name: str, room: bool) -> Array | None:
    """Uneven cells, or twice as many if there is `room`, or None if the cells are good enough.

    Even cells come first, because their errors cancel for a smooth density. This is for what
    zooming cannot resolve: poles, long tails, separate peaks and thin ridges.
    """
    marginal, hidden = result[name], _unresolved_peaks(_profile(result, logs, name))
    edges, widths, masses = marginal.edges, marginal.cells.widths, marginal.masses
    n, even = len(masses), np.ptp(widths) <= 1e-6 * widths[0] + 4 * np.spacing(np.abs(edges).max())
    thin = COARSE if result.layout.whole else 2 * COARSE  # fewer axes double beside whole numbers
    if peak_share(result, name) > max(thin, 3 * masses.max()):
        # A thin slanting ridge has a broad marginal, and only more points resolve it.
        return np.union1d(edges, marginal.points) if room else None

    near = _with_neighbours(masses)
    with np.errstate(all="ignore"):
        bend = np.nan_to_num(np.abs(np.diff(np.log(marginal.densities), 2)), nan=1).clip(max=1)
    error = _with_neighbours(near * np.r_[0, bend, 0])
    rough = error.max() > SMOOTH / n**3
    if not even:  # there is no more to gain once the cells share the mass and the error fairly
        rough = (rough and error.max() > FAIR_ERROR / n) or near.max() > FAIR_MASS / n
    if not (rough or hidden.any()):
        return None

    # Share out the cells: by mass, by the midpoint rule's error, as now, and to hidden peaks.
    midpoint_error = np.cbrt(near) * np.cbrt(widths) ** 2
    claims = [near, midpoint_error, error, np.ones(n), _with_neighbours(hidden)]
    shares = sum(w * c / c.sum() for w, c in zip((3, 3, 1, 2, 1), claims, strict=True) if c.any())
    cumulative = np.append(0, np.cumsum(shares))
    return _distinct(np.interp(np.linspace(0, cumulative[-1], n + 1), cumulative, edges), edges)


def peak_share(result: JointGrid, name: str) -> float:
    """The share of a row's mass that its heaviest cell holds, on average, along one axis."""
    return float(result.masses.max(axis=result.labels.index(name)).sum())


def _profile(result: JointGrid, logs: Array, name: str) -> Array:
    """The highest log density in each cell of one axis."""
    return logs.max(axis=tuple(k for k, other in enumerate(result) if other != name))


def _unresolved_peaks(profile: Array) -> Array:
    """Sharp local maxima of the log density, whose true tops may be far higher than they look."""
    with np.errstate(invalid="ignore"):
        mirrored = np.pad(profile, 2, mode="reflect")
        drops = profile - np.array([mirrored[1:-3], mirrored[3:-1]])
        # The top of a step is a local maximum too, but it has level ground before and after it.
        level = ~(np.abs(np.diff(mirrored)) > LEVEL)
        step = level[:-3] & level[3:] & (level[1:-2] | level[2:-1])
        steepest = np.where(np.isfinite(drops), drops, 0).max(axis=0)
        could_matter = profile + 4 * steepest > profile.max() - HOPELESS
        return (drops >= 0).all(axis=0) & (steepest > 2) & ~step & could_matter


def _with_neighbours(values: Array) -> Array:
    """The largest of each value and its two neighbours."""
    padded = np.r_[values[:1], values, values[-1:]]
    return np.maximum(np.maximum(padded[:-2], padded[2:]), values)


def _distinct(edges: Array, current: Array) -> Array | None:
    """Merge cells too narrow for a float to lie inside them. None if nothing is gained."""
    grain = 8 * np.spacing(np.abs(edges)) + 1e-290
    inner = np.unique(np.round(edges / grain) * grain)
    inner = inner[(inner > edges[0] + grain[0] / 2) & (inner < edges[-1] - grain[-1] / 2)]
    merged = np.r_[edges[0], inner, edges[-1]]
    return None if len(merged) < 4 or np.array_equal(merged, current) else merged
