"""The lines and shapes that plots are made of. They are light, so that explorers stay fast."""

from typing import Any

import numpy as np
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from course.support.checks import Array

Span = tuple[float, float]


def spelt_out(style: dict[str, Any]) -> dict[str, Any]:
    """Line properties by their full names, so that `lw=3` replaces a default `linewidth`."""
    return normalize_kwargs(style, Line2D)


def add_line(ax: Any, x: ArrayLike, y: ArrayLike, **style: Any) -> Line2D:
    """Add a line that does not move the limits. `ax.plot` takes several times as long."""
    return ax.add_artist(Line2D(x, y, **style))


def add_area(ax: Any, x: Array, y: Array, color: Any, label: str, alpha: float = 0.25) -> Polygon:
    """Add a filled shape that does not move the limits."""
    shape = Polygon(np.column_stack([x, y]), facecolor=color, alpha=alpha, linewidth=0, label=label)
    return ax.add_artist(shape)


def include(ax: Any, artist: Any, view: Span, top: float) -> None:
    """Make automatic limits show `view`, and heights from 0 to `top`."""
    artist.sticky_edges.y.append(0)
    ax.update_datalim([(view[0], 0), (view[1], top), (view[1], 1e-6 * top)])
    ax.autoscale(enable=None)  # rescales when next needed, and only the axes that are automatic


def label_axes(ax: Any, x: str, y: str) -> None:
    """Label whichever axes have no label yet."""
    if not ax.get_xlabel():
        ax.set_xlabel(x)
    if not ax.get_ylabel():
        ax.set_ylabel(y)


def make_room(ax: Any, points: Array, before: float, after: float = 0.05) -> None:
    """Make automatic limits show rows (x, y), with margins that are shares of their range."""
    points = points[np.isfinite(points[:, 0])]
    if len(points) and (ax.get_autoscalex_on() or ax.get_autoscaley_on()):
        low, high = points.min(axis=0), points.max(axis=0)
        ax.update_datalim([low - before * (high - low), high + after * (high - low)])
        ax.autoscale(enable=None)
