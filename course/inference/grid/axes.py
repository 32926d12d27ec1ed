"""From the axes that a student gives, to cells, and to the model's value in each."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from course.inference.model import LogDensity, Model
from course.probability.tabulated import Cells
from course.support import checks
from course.support.checks import Array
from course.support.progress import track

MAX_POINTS = 25_000_000  # each array of them takes 200 MB
DEFAULT_POINTS = [2000, 200, 60, 26, 16, 12]  # along each of one axis, two axes, and so on
SLAB = 16_384  # points whose coordinates exist at one time


def lay_out(axes: Mapping[str, Any], points: Any) -> tuple[dict[str, Cells], list[str]]:
    """The cells of each axis, and the names of the axes whose cells are ours to choose."""
    if not isinstance(axes, Mapping) or not axes:
        raise TypeError(f'axes must look like {{"theta": (0, 1)}}, not {axes!r:.60}')
    asked = dict(points) if isinstance(points, Mapping) else dict.fromkeys(axes, points)
    if set(asked) - set(axes):
        raise ValueError(f"points names {list(asked)}, but the axes are {list(axes)}")
    spans = [k for k, axis in axes.items() if isinstance(axis, tuple | list) and len(axis) == 2]
    free = [name for name in spans if asked.get(name) is None]
    asked |= dict.fromkeys(free, DEFAULT_POINTS[: len(axes)][-1])
    counts = {name: checks.count("points", asked[name], least=2) for name in spans}
    sizes = [counts.get(name) or np.size(axis) for name, axis in axes.items()]
    if math.prod(sizes) > MAX_POINTS:
        raise ValueError(
            f"a grid of {' × '.join(f'{size:,}' for size in sizes)} points is past the limit "
            f"of {MAX_POINTS:,} in all. Use fewer points, or sample the model with mcmc."
        )
    return {k: _cells(f"axes[{k!r}]", axis, counts.get(k)) for k, axis in axes.items()}, free


def model_on(log_density: LogDensity, cells: dict[str, Cells]) -> Model:
    """The model of the parameters on these axes. One that is already made serves as it is."""
    if isinstance(log_density, Model):
        return log_density
    whole = [name for name, axis in cells.items() if axis.discrete]
    return Model(log_density, dict.fromkeys(cells, 0), whole=whole)


def evaluate(model: Model, cells: dict[str, Cells]) -> Array:
    """The log density at every point, with one array axis for each parameter."""
    first, *others = (axis.points for axis in cells.values())
    logs = np.empty([len(axis.points) for axis in cells.values()])
    rows = max(1, SLAB // logs[0].size)
    for done in track("Filling the grid", range(0, len(first), rows)):
        mesh = np.meshgrid(first[done : done + rows], *others, indexing="ij", copy=False)
        slab = np.stack(mesh, dtype=float).reshape(len(cells), -1).T
        logs[done : done + rows] = model(slab).reshape(mesh[0].shape)
    return logs


def _cells(label: str, axis: Any, count: int | None) -> Cells:
    if count is None:
        values = checks.data(label, axis)
        if len(values) < 2 or np.any(np.diff(values) <= 0):
            raise ValueError(f"{label} must be (low, high), or two or more increasing points")
        return Cells.of_values(values.astype("i8")) if checks.whole(axis) else Cells.around(values)
    low, high = checks.bound(label, axis)
    if math.isinf(high - low):
        raise ValueError(f"{label} must be finite, not {axis}: a grid has to stop somewhere")
    if isinstance(axis, list) and checks.whole(axis):
        raise ValueError(
            f"{label} could mean two things. Write {tuple(axis)} for every value between those "
            f"ends, or np.array({axis}) for just those two."
        )
    return Cells.between(np.linspace(low, high, count + 1))
