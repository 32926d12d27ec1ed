"""Plots of one parameter. Each series is one light artist, so that explorers stay fast."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.display.plots.artists import Span, add_area, add_line, include, label_axes, spelt_out
from course.display.plots.outline import bulk, outline, top_of
from course.display.style import GREY, INK, POSTERIOR, look
from course.probability.distribution import Distribution, one_parameter
from course.probability.draws import Draws
from course.probability.region import Region
from course.probability.tabulated import Tabulated
from course.support import checks
from course.support.checks import Array
from course.support.text import percent

DOTTED = 60  # a grid with no more points shows each as a dot
MAX_STEMS = 80  # more would merge, so they are joined into a curve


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

    >>> from course import Beta, plot
    >>> with plot.figure("A beta posterior with its 90% HDR shaded") as ax:
    ...     plot.density(ax, Beta(4, 2), "posterior", hdr=0.9)
    {...}
    """
    if one_parameter("answer", answer).array_shape:
        raise ValueError(f"{answer} has arrays of parameters; draw one distribution at a time")
    style = look(ax, label, style)
    region = answer.hdr(hdr) if hdr is not None else region
    view = _view(ax, between) or bulk(answer, region)
    if answer.discrete:
        _stems(ax, answer, view, region, shift, style)
        return
    x, y = outline(answer, view)
    top = top_of(answer, x, y, view)
    y = np.minimum(y, 1e3 * top) if top else y
    # Where the support ends inside the picture, the curve drops to the floor.
    left, right = int(view[0] < answer.support[0]), int(answer.support[1] < view[1])
    x, y = np.r_[x[:left], x, x[len(x) - right :]], np.r_[[0] * left, y, [0] * right]
    line = add_line(ax, x, y, **style)
    line.sticky_edges.x.extend([*view] if between else [*answer.support])
    include(ax, line, view, top)
    if isinstance(answer, Tabulated) and len(answer.points) <= DOTTED:
        add_line(ax, answer.points, answer.densities, marker="o", ls="", color=style["color"])
    if isinstance(answer, Draws):
        for value, share in answer.point_masses.items():
            mark(ax, value, f"{share:.0%} exactly at {value:.4g}", color=style["color"], lw=4)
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
    """Draw the likelihood of one parameter, scaled to unit area over the range that is shown.

    >>> from course import likelihood, plot
    >>> with plot.figure("The likelihood of 3 heads in 4 flips") as ax:
    ...     plot.likelihood(ax, likelihood.Binomial(successes=3, trials=4))
    {...}
    """
    if not hasattr(data, "log"):
        raise TypeError(
            f"data must come from course.likelihood, not be a {type(data).__name__}. Draw a "
            "distribution with plot.density, wrapping one from scipy in from_scipy(...)."
        )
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
    """Draw a histogram on the density scale. Draws outside the range still count in the total.

    For counts, every bar covers the same number of whole values, so there may be fewer `bins`.
    Its height is then the probability of each of those values, on average, as in `density`.

    >>> from course import Beta, plot
    >>> with plot.figure("A histogram of draws from a beta distribution") as ax:
    ...     plot.histogram(ax, Beta(4, 2).sample(1000, seed=1), "draws")
    {...}
    """
    if hasattr(draws, "cdf") and not isinstance(draws, Draws):
        raise TypeError(
            "a histogram needs draws, not a distribution. Draw the distribution itself with "
            "plot.density(ax, answer), wrapping one from scipy in from_scipy(...)."
        )
    draws = draws if isinstance(draws, Draws) else Draws(draws)
    values, bins = draws.values, checks.count("bins", bins, least=1)
    low, high = _view(ax, between) or (values.min(), values.max())
    edges = np.histogram_bin_edges([], bins, (low, high))
    if draws.are_counts:
        first, number = math.ceil(low), max(math.floor(high) - math.ceil(low) + 1, 1)
        width = math.ceil(number / bins)
        edges = first - 0.5 + float(width) * np.arange(math.ceil(number / width) + 1)
    counts, _ = np.histogram(values, edges)
    heights = counts / values.size / np.diff(edges)
    x, y = np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]
    patch = add_area(ax, x, y, color, label or "_", alpha=0.5)
    include(ax, patch, (edges[0], edges[-1]), heights.max())
    scale = "density"
    if checks.whole(values):
        ax.locator_params(axis="x", integer=True)
        scale = "probability" if width == 1 else "probability per value"
    label_axes(ax, "θ", scale)


def area(
    ax: Any,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    *,
    color: Any = POSTERIOR,
    alpha: float = 0.25,
) -> None:
    """Shade between the curve through x and y and the floor. It leaves the limits alone.

    >>> from course import plot
    >>> with plot.figure("A shaded triangle") as ax:
    ...     plot.area(ax, [0, 0.5, 1], [0, 1, 0], "mass")
    {...}
    """
    x, y = np.asarray(x), np.asarray(y)
    add_area(ax, np.r_[x[:1], x, x[-1:]], np.r_[0, y, 0], color, label or "_", alpha)


def mark(ax: Any, x: float, label: str | None = None, **style: Any) -> None:
    """Draw a vertical line at one value, such as a mean or the truth.

    >>> from course import plot
    >>> with plot.figure("A vertical line at one half") as ax:
    ...     plot.mark(ax, 0.5, "fair coin")
    {...}
    """
    style = {"color": INK, "linewidth": 1.5} | spelt_out(style)
    add_line(ax, [x, x], [0, 1], transform=ax.get_xaxis_transform(), **look(ax, label, style))
    ax.update_datalim([(x, 1)], updatey=False)


def intervals(ax: Any, regions: Mapping[str, Region], **style: Any) -> None:
    """Draw labelled regions as bars, one below another. An endless bar runs off the picture.

    >>> from course import Beta, plot
    >>> with plot.figure("An HDR as a bar") as ax:
    ...     plot.intervals(ax, {"95% HDR": Beta(4, 2).hdr(0.95)})
    {...}
    """
    for label, region in regions.items():
        if not isinstance(region, Region):
            raise TypeError(
                f"{label!r} must be a region, such as answer.hdr(0.95) or from_scipy(...).hdr(0.95)"
            )
    ends = np.array([pair for region in regions.values() for pair in region.intervals], dtype=float)
    finite = ends[np.isfinite(ends)]
    far = 100 * (np.ptp(finite) or 1)
    for row, (label, region) in enumerate(regions.items()):
        x = np.clip(
            [(*pair, np.nan) for pair in region.intervals], finite.min() - far, finite.max() + far
        )
        marks = {
            "linewidth": 4,
            "solid_capstyle": "butt",
            "marker": "|",
            "markersize": 13,
        } | spelt_out(style)
        add_line(ax, x.ravel(), np.full(x.size, -row), **look(ax, label, marks))
    ax.update_datalim([(finite.min(), 0), (finite.max(), 0)])
    ax.autoscale(enable=None)
    ax.set_ylim(0.4 - len(regions), 0.6)
    ax.set_yticks([])
    label_axes(ax, "θ", "")


def _view(ax: Any, between: Span | None) -> Span | None:
    """The range that was asked for, if one was."""
    if between is not None:
        return checks.bound("between", tuple(checks.data("between", between)))
    return None if ax.get_autoscalex_on() else (min(ax.get_xlim()), max(ax.get_xlim()))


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
    x, heights = answer.atoms(max(0.5, min(answer.probability(*view), 0.999)))
    seen = (x >= view[0]) & (x <= view[1])
    x, y = x[seen], answer.pdf(x[seen])
    if len(x) > MAX_STEMS:
        y = heights[seen]  # which, for draws, are smoothed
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
    counts = not np.any(x % 1)
    pad = 0.5 if counts or len(x) < 2 else np.diff(x).min() / 2
    line.sticky_edges.x.extend([view[0] - pad, view[1] + pad])
    include(ax, line, (view[0] - pad, view[1] + pad), y.max(initial=0))
    if counts:
        ax.locator_params(axis="x", integer=True)
    label_axes(ax, "count" if counts else "θ", "probability")
