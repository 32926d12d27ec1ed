"""The grid route: evaluate the model everywhere, and let sums stand in for integrals."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from course.inference.grid.refinement import COARSE, better_edges, peak_share
from course.inference.model import LogDensity, Model
from course.probability.joint_grid import JointGrid
from course.probability.tabulated import Cells
from course.support import checks
from course.support.checks import Array
from course.support.progress import Progress
from course.support.text import percent

MAX_POINTS = 25_000_000
DEFAULT_POINTS = {1: 2000, 2: 200, 3: 60, 4: 26, 5: 16, 6: 12}
SLAB = 65_536  # points whose coordinates exist at one time
CUT = 1e-4  # the least lost mass that is worth a note


def grid(
    log_density: LogDensity, axes: Mapping[str, Any], points: int | Mapping[str, int] | None = None
) -> JointGrid:
    """Tabulate a log density of named parameters.

    Each axis is a `(low, high)` pair, cut into `points` cells with a point in the middle of
    each, or an array of the points themselves. With `points` left out, the cells close in on
    the mass until it is resolved. The result says if it is too coarse or cuts off mass.

    >>> result = grid(lambda theta: 3 * np.log(theta) + np.log(1 - theta), {"theta": (0, 1)})
    >>> result["theta"].hdr(0.9)
    90% HDR: [0.3952, 0.9575]
    """
    cells, free = _lay_out(axes, points)
    model = Model(log_density, {name: axis.points[0] for name, axis in cells.items()})
    result = (
        _close_in(model, cells, free) if free else JointGrid.from_logs(cells, _logs(model, cells))
    )
    notes = cache(lambda: _too_coarse(result) + _cuts(result, model))
    return JointGrid(result.cells, result.densities, result.log_evidence, notes)


def _lay_out(axes: Mapping[str, Any], points: Any) -> tuple[dict[str, Cells], list[str]]:
    """The cells of each axis, and the names of the axes whose cells are ours to choose."""
    if not isinstance(axes, Mapping) or not axes:
        raise TypeError(f'axes must look like {{"theta": (0, 1)}}, not {axes!r:.60}')
    asked = dict(points) if isinstance(points, Mapping) else dict.fromkeys(axes, points)
    if set(asked) - set(axes):
        raise ValueError(f"points names {list(asked)}, but the axes are {list(axes)}")
    pairs = [
        name for name, axis in axes.items() if isinstance(axis, tuple | list) and len(axis) == 2
    ]
    free = [name for name in pairs if asked.get(name) is None]
    asked |= dict.fromkeys(free, DEFAULT_POINTS.get(len(axes), 12))
    sizes = {name: checks.count("points", asked[name], least=2) for name in pairs}
    sizes |= {name: np.size(axis) for name, axis in axes.items() if name not in pairs}
    if math.prod(sizes.values()) > MAX_POINTS:
        raise ValueError(
            f"a grid of {' × '.join(f'{sizes[name]:,}' for name in axes)} points is past the limit "
            f"of {MAX_POINTS:,} in all. Use fewer points, or sample the model with mcmc."
        )
    cells = {}
    for name, axis in axes.items():
        label = f"axes[{name!r}]"
        if name in pairs:
            low, high = checks.bound(label, axis)
            if math.isinf(high - low):
                raise ValueError(
                    f"{label} must be finite, not {axis}: a grid has to stop somewhere"
                )
            cells[name] = Cells.between(np.linspace(low, high, sizes[name] + 1))
        else:
            values = checks.data(label, axis)
            if len(values) < 2 or np.any(np.diff(values) <= 0):
                raise ValueError(f"{label} must be (low, high), or two or more increasing points")
            cells[name] = Cells.around(values)
    return cells, free


def _logs(model: Model, cells: dict[str, Cells]) -> Array:
    """The log density at every point, with one array axis for each parameter."""
    first, *others = (axis.points for axis in cells.values())
    logs = np.empty([len(axis.points) for axis in cells.values()])
    with Progress("Filling the grid") as progress:
        done = 0
        while done < len(first):
            fast = model.takes_batches and (done or logs.size <= SLAB)
            rows = max(1, (SLAB if fast else SLAB // 64) // logs[0].size)
            mesh = np.meshgrid(first[done : done + rows], *others, indexing="ij", copy=False)
            slab = np.stack(mesh).reshape(len(cells), -1).T
            logs[done : done + rows] = model(slab).reshape(mesh[0].shape)
            done += rows
            progress.show(done / len(first))
    return logs


def _close_in(model: Model, cells: dict[str, Cells], free: list[str]) -> JointGrid:
    """Move the cells of the free axes until they resolve the mass."""
    box = {name: cells[name].edges[[0, -1]] for name in free}
    for _ in range(60):
        logs = _logs(model, cells)
        result = JointGrid.from_logs(cells, logs.copy())
        room = logs.size * 2 ** len(free) <= (3_000_000 if model.takes_batches else 200_000)
        moved = better_edges(result, logs, box, room)
        if not moved:
            break
        cells = cells | {name: Cells.between(edges) for name, edges in moved.items()}
    return result


def _too_coarse(result: JointGrid) -> list[str]:
    return [
        f"The grid is too coarse in {name}: one cell holds {share:.0%} of the mass along that "
        "axis. Use more points, or a narrower range."
        for name in result
        if (share := peak_share(result, name)) > COARSE
    ]


def _cuts(result: JointGrid, model: Model) -> list[str]:
    """Look for mass beyond each end, by carrying on the marginal's last rate of decay."""
    notes = []
    for k, name in enumerate(result):
        marginal = result[name]
        for end, inner, side in ((0, 1, "below"), (-1, -2, "above")):
            last, before = marginal.densities[[end, inner]]
            step = marginal.points[end] - marginal.points[inner]
            lost = math.inf if last > 0 else 0
            if 0 < last < before:
                rate = (math.log(before) - math.log(last)) / abs(step)
                lost = last / rate * math.exp(-rate * marginal.cells.widths[end] / 2)
            if (
                lost > CUT
                and marginal.masses[end] > 1e-11
                and _goes_on(result, model, k, end, step)
            ):
                share = float(f"{lost / (1 + lost):.1g}") if lost < 0.25 else None
                notes.append(
                    f"The grid cuts off {f'roughly {percent(share)}' if share else 'much'} of the "
                    f"mass, {side} {name} = {marginal.edges[end]:.6g}. Widen that axis."
                )
    return notes


def _goes_on(result: JointGrid, model: Model, k: int, end: int, step: float) -> bool:
    """Whether the model has any density one step beyond an end. If not, the support ends there."""
    face = result.densities.take([end], axis=k)
    index = np.unravel_index(face.argmax(), face.shape)
    point = np.array([axis[i] for axis, i in zip(result.axes.values(), index, strict=True)])
    point[k] = result.axes[result.labels[k]][end] + step
    try:
        return model.at(point) > -np.inf
    except Exception:  # a model may fail in any way outside its support
        return False
