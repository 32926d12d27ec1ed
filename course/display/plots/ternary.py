"""Plots of three probabilities that add up to 1. θ₁ is the top corner, θ₂ left and θ₃ right."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.display.plots.joint import nested, specks, trace_levels
from course.display.style import GREY, POSTERIOR, SKY
from course.probability.families.dirichlet import Dirichlet
from course.support import checks


def ternary(
    ax: Any,
    answer: Dirichlet | ArrayLike,
    label: str | None = None,
    *,
    masses: Sequence[float] = (0.5, 0.95),
    **style: Any,
) -> None:
    """On a "ternary" panel, draw rows of three probabilities as specks, or a Dirichlet's HDRs.

    A flat Dirichlet has no contours, since every region of the right area is an HDR.

    >>> from course import Dirichlet, plot
    >>> with plot.figure("Two contours in a triangle", panels="ternary") as ax:
    ...     plot.ternary(ax, Dirichlet([2, 5, 3]), "posterior")
    {...}
    """
    if ax.name != "ternary":
        raise TypeError('this plot needs a triangular panel: give panels="ternary"')
    if hasattr(answer, "rvs"):
        raise TypeError("give this plot the course's own Dirichlet(alpha), or rows of draws")
    if not isinstance(answer, Dirichlet):
        theta = np.atleast_2d(checks.numbers("draws", answer))
        if theta.shape[1:] != (3,) or theta.min() < 0 or np.abs(theta.sum(axis=1) - 1).max() > 1e-6:
            raise ValueError("each row of draws must be three probabilities that add up to 1")
        ax.plot(*theta.T, clip_on=False, **specks(ax, label, len(theta), style))
        return
    nodes = special.ndtr(np.linspace(-4.5, 4.5, 55))
    (share, total), logs = answer.lattice(nodes, np.linspace(1e-9, 1 - 1e-9, 31).tolist())
    levels = np.log(answer.levels(masses)) + (1 if np.all(answer.alpha == 1) else 0)
    outlines = trace_levels(share, total, logs, levels)
    for outline, line in zip(outlines, nested(ax, label, masses, style), strict=True):
        s, t = outline.T
        ax.plot(s * t, (1 - s) * t, 1 - t, **line)


def simplex(ax: Any, draws: ArrayLike | None = None) -> None:
    """On a "3d" panel, draw the triangle θ₁ + θ₂ + θ₃ = 1 inside the unit cube, with any draws.

    >>> from course import plot
    >>> with plot.figure("A triangle inside a cube", panels="3d") as ax:
    ...     plot.simplex(ax)
    {...}
    """
    if ax.name != "3d":
        raise TypeError('this plot needs a three-dimensional panel: give panels="3d"')
    # θ₁ points up, so that the triangle is seen as it is on a ternary panel.
    for ends in combinations(product((0, 1), repeat=3), 2):
        if np.abs(np.subtract(*ends)).sum() == 1:
            ax.plot(*np.transpose(ends), color=GREY, linewidth=1)
    ax.plot_trisurf(*np.eye(3), triangles=[[0, 1, 2]], color=SKY, alpha=0.35, shade=False)
    ax.plot(*np.eye(3)[[0, 1, 2, 0]].T, color=POSTERIOR)
    if draws is not None:
        first, second, third = np.atleast_2d(checks.numbers("draws", draws)).T
        ax.plot(second, third, first, **specks(ax, None, len(first), {"color": POSTERIOR}))
    for place, name in [((0, 0, 1.14), "θ₁"), ((1.3, 0, -0.05), "θ₂"), ((0, 1.25, -0.05), "θ₃")]:
        ax.text(*place, f"{name} = 1", ha="center", va="center")
    ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    ax.set_box_aspect((1, 1, 1), zoom=1)
    ax.view_init(elev=18, azim=28)
    ax.set_axis_off()
