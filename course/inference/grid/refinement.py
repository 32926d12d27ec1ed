"""Where the cells of a grid should go next, given what it has seen so far."""

import numpy as np

from course.probability.joint_grid import JointGrid
from course.support.checks import Array

NEGLIGIBLE = 1e-12  # the mass that may be left beyond each end
COARSE = 0.15  # a cell that holds more of its row than this is over 0.4 sd wide


def better_edges(
    result: JointGrid, logs: Array, box: dict[str, Array], room: bool
) -> dict[str, Array]:
    """New cell edges for those axes of `box` that need them. With `room`, cells may double."""
    edges = {name: result[name].edges for name in box}
    at_ends = [result[name].masses[[0, -1]][edges[name][[0, -1]] != box[name]] for name in box]
    if np.any(np.concatenate(at_ends) > 1e-7):
        # An earlier zoom went too far. A ridge may leave by any side, so widen them all.
        wider = {
            name: (e[[0, -1]] + np.ptp(e) * np.array([-1, 1])).clip(*box[name])
            for name, e in edges.items()
        }
        return {
            name: np.linspace(low, high, len(edges[name])) for name, (low, high) in wider.items()
        }
    zooms = {name: e for name in box if (e := _zoomed(result, logs, name)) is not None}
    return zooms or {
        name: e for name in box if (e := _reshaped(result, logs, name, room)) is not None
    }


def _zoomed(result: JointGrid, logs: Array, name: str) -> Array | None:
    """Even cells over just the part of an axis that holds mass, or None if the range is right."""
    edges, masses, profile = result[name].edges, result[name].masses, _profile(result, logs, name)
    inner = (masses.cumsum() > NEGLIGIBLE) & (masses[::-1].cumsum()[::-1] > NEGLIGIBLE)
    doubtful = (profile > profile.max() - _blur(logs)) | _unresolved_peaks(profile)
    kept = _with_neighbours(inner | doubtful).nonzero()[0]
    low, high = edges[kept[0]], edges[kept[-1] + 1]
    if high - low > 0.7 * np.ptp(edges):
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
    if peak_share(result, name) > max(2 * COARSE, 3 * masses.max()):
        # A thin slanting ridge has a broad marginal, and only more points resolve it.
        return np.union1d(edges, marginal.points) if room else None

    near = _with_neighbours(masses)
    with np.errstate(all="ignore"):
        bend = np.nan_to_num(np.abs(np.diff(np.log(marginal.densities), 2)), nan=1).clip(max=1)
    error = _with_neighbours(near * np.r_[0, bend, 0])
    rough = error.max() > max(2e4 / n**3, 0 if even else 0.05 / n) or (
        not even and near.max() > 5 / n
    )
    if n < 40 or not (rough or hidden.any()):
        return None

    # Share out the cells: by mass, by the midpoint rule's error, as now, and to hidden peaks.
    claims = [
        near,
        np.cbrt(near) * np.cbrt(widths) ** 2,
        error,
        np.ones(n),
        _with_neighbours(hidden),
    ]
    shares = sum(w * c / c.sum() for w, c in zip((3, 3, 1, 2, 1), claims, strict=True) if c.any())
    cumulative = np.append(0, np.cumsum(shares))
    return _distinct(np.interp(np.linspace(0, cumulative[-1], n + 1), cumulative, edges), edges)


def peak_share(result: JointGrid, name: str) -> float:
    """The share of a row's mass that its heaviest cell holds, on average, along one axis."""
    return float(result.masses.max(axis=result.labels.index(name)).sum())


def _profile(result: JointGrid, logs: Array, name: str) -> Array:
    """The highest log density in each cell of one axis."""
    return logs.max(axis=tuple(k for k, other in enumerate(result) if other != name))


def _blur(logs: Array) -> float:
    """How far the log density may rise between the points, judged by its bend at the highest."""
    peak = [int(i) for i in np.unravel_index(logs.argmax(), logs.shape)]
    blur = 0.0
    for k, i in enumerate(peak):
        row = np.moveaxis(logs, k, -1)[tuple(peak[:k] + peak[k + 1 :])]
        three = row[max(min(i, len(row) - 2) - 1, 0) :][:3]
        if len(three) == 3 and np.isfinite(three).all():
            blur += abs(np.diff(three, 2)[0]) / 2
    return blur


def _unresolved_peaks(profile: Array) -> Array:
    """Sharp local maxima of the log density, whose true tops may be far higher than they look."""
    with np.errstate(invalid="ignore"):
        drops = profile - np.array(
            [np.r_[profile[1], profile[:-1]], np.r_[profile[1:], profile[-2]]]
        )
        steepest = np.where(np.isfinite(drops), drops, 0).max(axis=0)
        return (
            (drops >= 0).all(axis=0)
            & (steepest > 2)
            & (profile + 4 * steepest > profile.max() - 30)
        )


def _with_neighbours(values: Array) -> Array:
    """The largest of each value and its two neighbours."""
    padded = np.r_[values[:1], values, values[-1:]]
    return np.maximum(np.maximum(padded[:-2], padded[2:]), values)


def _distinct(edges: Array, current: Array) -> Array | None:
    """Merge cells too narrow for a float to lie inside them. None if nothing is gained."""
    grain = 8 * np.spacing(np.abs(edges)) + 1e-290
    inner = np.unique(np.round(edges / grain) * grain)
    inner = inner[(inner > edges[0] + grain[0] / 2) & (inner < edges[-1] - grain[-1] / 2)]
    if np.all(np.diff(edges) > grain[1:]):
        return edges
    merged = np.r_[edges[0], inner, edges[-1]]
    return None if len(merged) < 4 or np.array_equal(merged, current) else merged
