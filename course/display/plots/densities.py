"""Plots of one parameter. Each series is one light artist, so that explorers stay fast."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from course.display.style import GREY, INK, POSTERIOR, look
from course.probability.distribution import Distribution
from course.probability.draws import Draws
from course.probability.region import Region
from course.probability.tabulated import Tabulated
from course.support import checks
from course.support.checks import Array
from course.support.text import percent

Span = tuple[float, float]


def density(
    ax: Any,
    answer: Distribution,
    label: str | None = None,
    *,
    hdr: float | None = None,
    region: Region | None = None,
    between: Span | None = None,
    shift: float = 0,
    **style: Any,
) -> None:
    """Draw any one-parameter answer: a curve, the cells of a coarse grid, or stems if discrete.

    A label that starts with "prior", "posterior" or "exact" brings that role's colour. Shade
    the HDR of mass `hdr`, or any `region`. The range is `between`, or the axes' limits if they
    are already set, or else the bulk of the mass. `shift` moves stems sideways, off their twins.
    """
    if not isinstance(answer, Distribution):
        raise TypeError(
            f"answer must be about one parameter, not a {type(answer).__name__}. Pick one, "
            'as in result["theta"], or wrap an array in Draws(...).'
        )
    style = look(ax, label, style)
    region = answer.hdr(hdr) if hdr is not None else region
    view = _view(ax, between) or _bulk(answer, region)
    if answer.discrete:
        _stems(ax, answer, view, region, shift, style)
        return
    x, y = _outline(answer, view)
    top = _top(answer, x, y, view)
    y = np.minimum(y, 1e3 * top) if top else y
    # Where the support ends inside the picture, the curve drops to the floor.
    left, right = int(view[0] < answer.support[0]), int(answer.support[1] < view[1])
    x, y = np.r_[x[:left], x, x[len(x) - right :]], np.r_[[0] * left, y, [0] * right]
    line = add_line(ax, x, y, **style)
    line.sticky_edges.x.extend([*view] if between else [*answer.support])
    include(ax, line, view, top)
    if isinstance(answer, Tabulated) and len(answer.points) <= 60:
        add_line(ax, answer.points, answer.densities, marker="o", ls="", color=style["color"])
    if region:
        name = f"{percent(round(region.mass, 6))} {region.kind}" if label else "_"
        name = f"{percent(hdr)} HDR" if label and hdr else name
        _shade(ax, x, y, region.intervals, style["color"], name)
    label_axes(ax, "θ", "density")


def likelihood(
    ax: Any,
    data: Any,
    label: str = "likelihood (scaled)",
    *,
    between: Span | None = None,
    **style: Any,
) -> None:
    """Draw the likelihood of one parameter, scaled to unit area over the range that is shown."""
    view = _view(ax, between) or (ax.get_xlim() if ax.lines else (0, 1))
    x = np.linspace(view[0], view[1], 301)
    for _ in range(3):  # close in on a peak that is narrower than the spacing
        logs = data.log(x)
        near = (logs > logs.max() - 12).nonzero()[0]
        if len(near) > 60 or not len(near):
            break
        x = np.union1d(
            x, np.linspace(x[max(near[0] - 1, 0)], x[min(near[-1] + 1, len(x) - 1)], 151)
        )
    logs = data.log(x)
    if logs.max() == -np.inf:
        raise ValueError(f"the likelihood is zero from {view[0]:g} to {view[1]:g}; set between=")
    y = np.exp(logs - logs.max())
    y /= np.trapezoid(y, x)
    line = add_line(ax, x, y, **look(ax, "likelihood", style) | {"label": label})
    line.sticky_edges.x.extend(view)
    include(ax, line, view, y.max())
    label_axes(ax, "θ", "density")


def histogram(
    ax: Any,
    draws: Draws | ArrayLike,
    label: str | None = None,
    *,
    bins: int = 40,
    between: Span | None = None,
    color: str = GREY,
) -> None:
    """Draw a histogram on the density scale. Draws outside the range still count in the total."""
    values = (draws if isinstance(draws, Draws) else Draws(draws)).values
    counts, edges = np.histogram(values, checks.count("bins", bins, least=1), _view(ax, between))
    heights = counts / values.size / np.diff(edges)
    x, y = np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]
    patch = add_area(ax, x, y, color, label or "_", alpha=0.5)
    include(ax, patch, (edges[0], edges[-1]), heights.max())
    label_axes(ax, "θ", "density")


def area(
    ax: Any,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    *,
    color: Any = POSTERIOR,
    alpha: float = 0.25,
) -> None:
    """Shade between the curve through x and y and the floor. It leaves the limits alone."""
    x, y = np.asarray(x), np.asarray(y)
    add_area(ax, np.r_[x[:1], x, x[-1:]], np.r_[0, y, 0], color, label or "_", alpha)


def mark(ax: Any, x: float, label: str | None = None, **style: Any) -> None:
    """Draw a vertical line at one value, such as a mean or the truth."""
    style = {"color": INK, "linewidth": 1.5} | style
    add_line(ax, [x, x], [0, 1], transform=ax.get_xaxis_transform(), **look(ax, label, style))
    ax.update_datalim([(x, 1)], updatey=False)


def intervals(ax: Any, regions: Mapping[str, Region], **style: Any) -> None:
    """Draw labelled regions as bars, one below another. An endless bar runs off the picture."""
    ends = np.array([pair for region in regions.values() for pair in region.intervals], dtype=float)
    finite = ends[np.isfinite(ends)]
    far = 100 * (np.ptp(finite) or 1)
    for row, (label, region) in enumerate(regions.items()):
        x = np.clip(
            [(*pair, np.nan) for pair in region.intervals], finite.min() - far, finite.max() + far
        )
        marks = {"linewidth": 4, "solid_capstyle": "butt", "marker": "|", "markersize": 13} | style
        add_line(ax, x.ravel(), np.full(x.size, -row), **look(ax, label, marks))
    ax.update_datalim([(finite.min(), 0), (finite.max(), 0)])
    ax.autoscale(enable=None)
    ax.set_ylim(0.4 - len(regions), 0.6)
    ax.set_yticks([])
    label_axes(ax, "θ", "")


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


def _view(ax: Any, between: Span | None) -> Span | None:
    """The range that was asked for, if one was."""
    if between is not None:
        return checks.bound("between", tuple(checks.data("between", between)))
    return None if ax.get_autoscalex_on() else (min(ax.get_xlim()), max(ax.get_xlim()))


def _bulk(answer: Distribution, region: Region | None) -> Span:
    """A range that shows the mass without letting a long tail squash it."""
    least, most = answer.support
    if not answer.proper:
        return max(least, -5), min(most, 5)
    low, inner_low, inner_high, high = answer.quantile([0.0005, 0.1, 0.9, 0.9995])
    reach = 2.5 * (inner_high - inner_low) + 3 * answer.discrete
    low, high = max(low, inner_low - reach), min(high, inner_high + reach)
    ends = [
        end for pair in (region.intervals if region else []) for end in pair if least < end < most
    ]
    low, high = min([low, *ends]), max([high, *ends])
    if most - least < max(
        (5 if (least, most) == (0, 1) else 1.3) * (high - low), 30 * answer.discrete
    ):
        return least, most
    pad = 0.1 * (high - low) or 1
    return (least if low - least < 3 * pad else low - pad), (
        most if most - high < 3 * pad else high + pad
    )


def _outline(answer: Distribution, view: Span) -> tuple[Array, Array]:
    """Points along the density, which run on past `view` in case other curves widen the axes."""
    if isinstance(answer, Tabulated):
        edges = np.repeat(answer.edges, 2)
        if len(answer.points) < 200 or answer.masses.max() > 0.15:
            return edges[1:-1], np.repeat(answer.densities, 2)
        return answer.knots[0], answer.pdf(answer.knots[0])
    (low, high), width = view, view[1] - view[0]
    beyond = width * np.geomspace(0.01, 20, 30)
    parts = [np.linspace(low, high, 241), low - beyond, high + beyond]
    if answer.proper:
        knots = answer.knots[0]
        # Fill in between the knots, which crowd wherever the mass is.
        steps = np.linspace(0, len(knots) - 1, 8 * len(knots) - 7) if len(knots) < 50 else None
        parts.append(knots if steps is None else np.interp(steps, np.arange(len(knots)), knots))
    if low > 0 and high > 30 * low:  # the axis may be logarithmic
        parts.append(np.geomspace(low, high, 121))
    near = width * np.geomspace(1e-4, 0.02, 12)
    parts += [edge + sign * near for edge, sign in zip(answer.support, (1, -1), strict=True)]
    x = np.unique(
        np.concatenate(parts).clip(low - 20 * width, high + 20 * width).clip(*answer.support)
    )
    return x, np.nan_to_num(answer.pdf(x), posinf=np.inf)


def _top(answer: Distribution, x: Array, y: Array, view: Span) -> float:
    """The height to show: that of the body of the curve, if the rest is a pole or nearly one."""
    seen = (x >= view[0]) & (x <= view[1])
    tallest = y[seen].max(initial=0)
    margin = 0.015 * (view[1] - view[0])
    poles = np.append(answer.support, x[np.isinf(y)][:10])
    body = y[seen & np.isfinite(y) & (np.abs(x[:, None] - poles).min(axis=1) > margin)].max(
        initial=0
    )
    if tallest < 5 * body or not (body or np.isinf(tallest)):
        return tallest
    inside = answer.support[0] + margin, answer.support[1] - margin
    return (
        body
        if np.isinf(tallest) or not answer.proper or answer.probability(*inside) > 0.6
        else tallest
    )


def _shade(ax: Any, x: Array, y: Array, pieces: list[Span], color: Any, label: str) -> None:
    xs, ys = [], []
    for low, high in np.clip(pieces, x[0], x[-1]):
        inside = (x > low) & (x < high)
        first, last = np.interp([low, high], x, y)
        xs += [[low, low], x[inside], [high, high]]
        ys += [[0, first], y[inside], [last, 0]]
    add_area(ax, np.concatenate(xs), np.concatenate(ys), color, label)


def _stems(
    ax: Any,
    answer: Distribution,
    view: Span,
    region: Region | None,
    shift: float,
    style: dict[str, Any],
) -> None:
    x, _ = answer.atoms(max(0.5, min(answer.probability(*view), 0.999)))
    x = x[(x >= view[0]) & (x <= view[1])]
    y = answer.pdf(x)
    if len(x) > 80:
        line = add_line(ax, x, y, **style)
    else:
        stems = np.column_stack([np.zeros(len(x)), y, np.full(len(x), np.nan)]).ravel()
        dots = {
            "marker": "o",
            "markevery": slice(1, None, 3),
            "markersize": 6 if len(x) < 30 else 3.5,
        }
        line = add_line(ax, np.repeat(x + shift, 3), stems, **style | dots | {"linestyle": "-"})
    if region:
        half = np.diff(x).min(initial=1) / 2
        pieces = [(low - half + shift, high + half + shift) for low, high in region.intervals]
        steps = np.column_stack([x - half, x + half]).ravel() + shift
        name = f"{region.kind}" if style["label"] != "_" else "_"
        _shade(ax, steps, np.repeat(y, 2), pieces, style["color"], name)
    line.sticky_edges.x.extend([view[0] - 0.5, view[1] + 0.5])
    include(ax, line, (view[0] - 0.5, view[1] + 0.5), y.max(initial=0))
    ax.locator_params(axis="x", integer=True)
    label_axes(ax, "count", "probability")
