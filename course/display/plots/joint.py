"""Plots of two or more parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from course.display.plots.densities import add_area, add_line, density, label_axes
from course.display.style import POSTERIOR, look, symbol
from course.inference.laplace.laplace import GaussianApproximation
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.joint import Joint, JointDraws
from course.probability.joint_grid import JointGrid
from course.support.checks import Array
from course.support.text import percent

Names = tuple[Any, Any] | None


def contours(
    ax: Any,
    answer: JointGrid | GaussianApproximation | MultivariateNormal,
    label: str | None = None,
    *,
    names: Names = None,
    masses: Sequence[float] = (0.5, 0.95),
    marginals: bool = False,
    **style: Any,
) -> None:
    """Outline the highest density region of each mass, with the mass in the legend.

    `names` picks two parameters, or two indices of a `MultivariateNormal`; the default is the
    first two. With `marginals`, each one's marginal density is drawn along its own axis.
    """
    x, y = _pair(answer, names)
    if isinstance(answer, JointGrid):
        plane = answer.marginal(x, y)
        outlines = trace_levels(plane.axes[x], plane.axes[y], plane.densities, plane.levels(masses))
    elif isinstance(answer, GaussianApproximation):
        pair = answer.normal.marginal([answer.labels.index(x), answer.labels.index(y)])
        outlines = [pair.ellipse(mass) for mass in masses]
    elif isinstance(answer, MultivariateNormal):
        pair = answer if (x, y, len(answer)) == (0, 1, 2) else answer.marginal([x, y])
        outlines = [pair.ellipse(mass) for mass in masses]
    else:
        raise TypeError(
            f"contours need a grid or a Gaussian, not a {type(answer).__name__}. Use plot.scatter "
            "for draws, plot.ternary for a Dirichlet, or tabulate its logpdf with grid."
        )
    styles = nested(ax, label, masses, style)
    for outline, line in zip(outlines, styles, strict=True):
        add_line(ax, *outline.T, **line)
    _make_room(ax, np.vstack(outlines), before=0.45 if marginals else 0.05)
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
    """Draw contours of `heights[i, j]`, which is at `x[i]` and `y[j]`, all as one line."""
    x, y = np.asarray(x), np.asarray(y)
    outlines = trace_levels(x, y, np.asarray(heights), np.ravel(levels))
    add_line(ax, *np.vstack(outlines).T, **look(ax, label, {"linewidth": 1.2} | style))
    _make_room(ax, np.array([(x[0], y[0]), (x[-1], y[-1])]), before=0, after=0)


def scatter(
    ax: Any,
    draws: JointDraws | ArrayLike,
    label: str | None = None,
    *,
    names: Names = None,
    **style: Any,
) -> None:
    """Draw two parameters of joint draws, or two columns of an array, as specks."""
    x, y = _pair(draws, names)
    if isinstance(draws, JointDraws):
        points = draws.values[..., [draws.labels.index(x), draws.labels.index(y)]].reshape(-1, 2)
    else:
        points = np.asarray(draws)[:, [x, y]]
    add_line(ax, *points.T, **specks(ax, label, len(points), style))
    _make_room(ax, points, before=0, after=0)
    label_axes(ax, symbol(x), symbol(y))


def corner(ax: Any, answer: Joint, names: Sequence[str] | None = None) -> None:
    """Fill the axes' place with every marginal, and below them every pair of parameters."""
    names = list(names or answer.labels)
    if len(names) > 8:
        raise ValueError(f"a corner plot shows at most 8 parameters, not {len(names)}; set names=")
    ax.set_axis_off()
    side, limits = 1 / len(names), {}
    for row, y in enumerate(names):
        for column in (row, *range(row)):  # the diagonal sets the range of its row and column
            cell = ax.inset_axes(
                [(column + 0.06) * side, 1 - (row + 0.94) * side, 0.88 * side, 0.88 * side]
            )
            x = names[column]
            if column == row:
                density(cell, answer[y], color=POSTERIOR)
                limits[y] = cell.get_xlim()
                cell.set_yticks([])
                cell.spines["left"].set_visible(False)
            elif isinstance(answer, JointDraws):
                scatter(cell, answer, names=(x, y), color=POSTERIOR)
            else:
                contours(cell, answer, names=(x, y), color=POSTERIOR)  # type: ignore[arg-type]
            if column != row:
                cell.set(xlim=limits[x], ylim=limits[y])
            bottom, left = row == len(names) - 1, column == 0 < row
            cell.set(xlabel=symbol(x) if bottom else "", ylabel=symbol(y) if left else "")
            cell.tick_params(labelbottom=bottom, labelleft=left)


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
            "linewidth": style.get("linewidth", width),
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
    labels = answer.labels if isinstance(answer, Joint) else None
    if isinstance(answer, MultivariateNormal):
        labels = None
    chosen: Any = names or (labels[:2] if labels else (0, 1))
    if len(chosen) != 2 or (labels and set(chosen) - set(labels)):
        raise ValueError(f"names must be two of the parameters {labels}, not {chosen}")
    return chosen[0], chosen[1]


def _make_room(ax: Any, points: Array, before: float, after: float = 0.05) -> None:
    points = points[np.isfinite(points[:, 0])]
    if len(points) and (ax.get_autoscalex_on() or ax.get_autoscaley_on()):
        low, high = points.min(axis=0), points.max(axis=0)
        ax.update_datalim([low - before * (high - low), high + after * (high - low)])
        ax.autoscale(enable=None)


def _edge(ax: Any, marginal: Any, color: Any, *, vertical: bool) -> None:
    """A marginal density as a low hill that stands on one axis."""
    values = marginal.quantile(np.r_[1e-4, np.linspace(0.002, 0.998, 100), 1 - 1e-4])
    values = np.union1d(values, np.linspace(values[0], values[-1], 100))
    heights = marginal.pdf(values)
    along, up = np.r_[values[0], values, values[-1]], np.r_[0, 0.17 * heights / heights.max(), 0]
    area = add_area(ax, *((up, along) if vertical else (along, up)), color=color, label="_")
    area.set_transform(ax.get_yaxis_transform() if vertical else ax.get_xaxis_transform())
