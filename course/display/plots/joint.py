"""Plots of two or more parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from course.display.plots.artists import add_area, add_line, label_axes, make_room, spelt_out
from course.display.style import look, symbol
from course.probability.families.joint_family import Rows, VectorFamily
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.joint import Joint, JointDraws
from course.probability.joint_grid import JointGrid
from course.support import checks
from course.support.checks import Array
from course.support.text import percent

Names = tuple[Any, Any] | None

SPECKS = 3000  # drawn from an answer that is not made of draws


def contours(
    ax: Any,
    answer: Joint,
    label: str | None = None,
    *,
    names: Names = None,
    masses: Sequence[float] = (0.5, 0.95),
    marginals: bool = False,
    **style: Any,
) -> None:
    """Outline a grid's or a Gaussian's highest density regions, with their masses in the legend.

    `names` picks two parameters, or two indices of a `MultivariateNormal`; the default is the
    first two. With `marginals`, each one's marginal density is drawn along its own axis.

    >>> from course import MultivariateNormal, plot
    >>> with plot.figure("Two tilted ellipses") as ax:
    ...     plot.contours(ax, MultivariateNormal([4, 3], [[1, 1], [1, 2]]), "posterior")
    {...}
    """
    normal = getattr(answer, "normal", answer)  # what `laplace` gives has one
    if not isinstance(normal, JointGrid | MultivariateNormal):
        raise TypeError(
            f"contours need a grid or a MultivariateNormal, not a {type(answer).__name__}. Use "
            "plot.scatter for draws, plot.ternary for a Dirichlet, or tabulate a logpdf with grid."
        )
    x, y = _pair(answer, names)
    if isinstance(normal, JointGrid):
        plane = normal.marginal(x, y)
        outlines = trace_levels(plane.axes[x], plane.axes[y], plane.densities, plane.levels(masses))
    else:
        places = _places(answer, x, y)
        pair = normal if places == list(range(len(normal))) else normal.marginal(places)
        outlines = [pair.ellipse(mass) for mass in masses]
    styles = nested(ax, label, masses, style)
    for outline, line in zip(outlines, styles, strict=True):
        add_line(ax, *outline.T, **line)
    make_room(ax, np.vstack(outlines), before=0.45 if marginals else 0.05)
    if marginals:
        _edge(ax, answer[x], styles[0]["color"], vertical=False)
        _edge(ax, answer[y], styles[0]["color"], vertical=True)
    label_axes(ax, symbol(x), symbol(y))


def level_lines(
    ax: Any,
    x: ArrayLike,
    y: ArrayLike,
    heights: ArrayLike,
    levels: ArrayLike,
    label: str | None = None,
    **style: Any,
) -> None:
    """Draw contours of `heights[i, j]`, which is at `x[i]` and `y[j]`, all as one line.

    >>> from course import plot
    >>> with plot.figure("Two hyperbolas") as ax:
    ...     x = np.linspace(0, 1, 50)
    ...     plot.level_lines(ax, x, x, np.outer(x, x), [0.1, 0.5])
    {...}
    """
    x, y = np.asarray(x), np.asarray(y)
    outlines = trace_levels(x, y, np.asarray(heights), np.ravel(levels))
    add_line(ax, *np.vstack(outlines).T, **look(ax, label, {"linewidth": 1.2} | spelt_out(style)))
    make_room(ax, np.array([(x[0], y[0]), (x[-1], y[-1])]), before=0, after=0)


def scatter(
    ax: Any,
    draws: Any,
    label: str | None = None,
    *,
    names: Names = None,
    **style: Any,
) -> None:
    """Draw two parameters of a joint answer, or two columns of an array, as specks.

    >>> from course import MultivariateNormal, plot
    >>> with plot.figure("A tilted cloud of draws") as ax:
    ...     plot.scatter(ax, MultivariateNormal([4, 3], [[1, 1], [1, 2]]).sample(500, seed=1))
    {...}
    """
    if hasattr(draws, "rvs"):
        raise TypeError("scatter needs draws: from a scipy distribution, give it dist.rvs(2000)")
    x, y = _pair(draws, names)
    if isinstance(draws, Joint):
        draws = draws if isinstance(draws, JointDraws) else draws.sample(SPECKS, seed=0)
    values = draws.values if hasattr(draws, "layout") else checks.floats("draws", draws)
    points = values[..., _places(draws, x, y)].reshape(-1, 2)
    add_line(ax, *points.T, **specks(ax, label, len(points), style))
    make_room(ax, points, before=0, after=0)
    label_axes(ax, symbol(x), symbol(y))


def trace_levels(x: Array, y: Array, heights: Array, levels: Any) -> list[Array]:
    """The points of the contour at each level, with a row of NaN after each separate piece."""
    tracer: Any = contour_generator(x, y, heights.T, line_type="ChunkCombinedNan")
    pieces, gap = (tracer.lines(level)[0][0] for level in levels), np.full((1, 2), np.nan)
    return [gap if points is None else np.vstack([points, gap]) for points in pieces]


def nested(ax: Any, label: str | None, masses: Sequence[float], style: dict[str, Any]) -> list[Any]:
    """Line properties for nested outlines: one colour, thinning outwards, labelled by mass."""
    base = look(ax, label, style)
    widths = np.interp(np.argsort(np.argsort(masses)), [0, max(len(masses) - 1, 1)], [2.8, 1.1])
    lead = "" if label is None else f"{label}, "
    return [
        base
        | {
            "label": f"{lead}{percent(mass)}",
            "linewidth": spelt_out(style).get("linewidth", width),
            "zorder": 3,
        }
        for mass, width in zip(masses, widths, strict=True)
    ]


def specks(ax: Any, label: str | None, count: int, style: dict[str, Any]) -> dict[str, Any]:
    """Line properties for a cloud of points, which get smaller and fainter as they multiply."""
    size = float(np.clip(80 / np.sqrt(max(count, 1)), 1.5, 5))
    cloud = {
        "marker": "o",
        "markersize": size,
        "markeredgewidth": 0,
        "alpha": min(0.25 + size / 8, 0.8),
    }
    return cloud | look(ax, label, style) | {"linestyle": "None"}


def _pair(answer: Any, names: Names) -> tuple[Any, Any]:
    """Two labels, or two indices for an array or a vector whose entries have no names."""
    labels = getattr(answer, "labels", [])
    numbered = not labels or (isinstance(answer, VectorFamily | Rows) and labels[0].endswith("]"))
    chosen: Any = names or ((0, 1) if numbered else labels[:2])
    if len(chosen) != 2 or any(isinstance(name, str) and name not in labels for name in chosen):
        raise ValueError(f"names must be two of the parameters {labels}, not {chosen}")
    return chosen[0], chosen[1]


def _places(answer: Any, *names: str | int) -> list[Any]:
    return [answer.labels.index(name) if isinstance(name, str) else name for name in names]


def _edge(ax: Any, marginal: Any, color: Any, *, vertical: bool) -> None:
    """A marginal density as a low hill that stands on one axis."""
    values = marginal.quantile(np.r_[1e-4, np.linspace(0.002, 0.998, 100), 1 - 1e-4])
    values = np.union1d(values, np.linspace(values[0], values[-1], 100))
    heights = marginal.pdf(values)
    along, up = np.r_[values[0], values, values[-1]], np.r_[0, 0.17 * heights / heights.max(), 0]
    area = add_area(ax, *((up, along) if vertical else (along, up)), color=color, label="_")
    area.set_transform(ax.get_yaxis_transform() if vertical else ax.get_xaxis_transform())
