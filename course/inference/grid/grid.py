"""The grid route: evaluate the model everywhere, and let sums stand in for integrals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from course.inference.grid.axes import evaluate, lay_out, model_on
from course.inference.grid.notes import with_its_notes
from course.inference.grid.refinement import Refinement
from course.inference.model import LogDensity
from course.probability.joint_grid import JointGrid


def grid(
    log_density: LogDensity, axes: Mapping[str, Any], points: int | Mapping[str, int] | None = None
) -> JointGrid:
    """Tabulate a log density of named parameters. Each axis is one of three things:

    - `(low, high)`, cut into `points` cells with a point in the middle of each. With `points`
      left out, the cells close in on the mass until it is resolved.
    - An array of floats, which are points of a continuum.
    - An array or range of integers, which are all the values that the parameter can take.

    >>> result = grid(lambda theta: 3 * np.log(theta) + np.log(1 - theta), {"theta": (0, 1)})
    >>> result["theta"].hdr(0.9)
    90% HDR: [0.3952, 0.9575]
    >>> grid(lambda sides: -np.log(sides), {"sides": [6, 8, 12]})["sides"].masses.round(3)
    array([0.444, 0.333, 0.222])
    """
    cells, free = lay_out(axes, points)
    model = model_on(log_density, cells)
    refinement = Refinement(model, cells, free)
    while cells:
        logs = evaluate(model, cells)  # ln p(θ) + ln p(y | θ) at every point
        top = logs.max()
        if top == -np.inf:
            raise ValueError("the density is zero at every point; move or narrow the axes")
        heights = area = np.exp(logs - top)  # taking off the largest first avoids underflow
        for axis in reversed(cells.values()):
            area = area @ axis.widths  # p(y) = ∫ p(θ) p(y | θ) dθ ≈ Σ height × width
        heights /= area  # p(θ | y) = p(θ) p(y | θ) / p(y)
        result = JointGrid(cells, heights, log_evidence=float(top + np.log(area)))
        cells = refinement.next_cells(result, logs)  # none, once these are good enough
    return with_its_notes(result, model, free)
