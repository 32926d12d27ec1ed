"""Plots of Markov chains. Each takes `result["name"]`, or an array of shape (chain, draw)."""

from itertools import cycle
from typing import Any

import numpy as np

from course.display.plots.artists import add_line, label_axes, spelt_out
from course.display.style import GREY, INK, POSTERIOR, PURPLE, RED, SKY
from course.inference.sampling import diagnostics
from course.support import checks
from course.support.checks import Array

COLOURS = (POSTERIOR, RED, PURPLE, SKY, INK, GREY, "#882255", "#332288")


def trace(ax: Any, chains: Any, label: str | None = None, **style: Any) -> None:
    """Draw each chain's value against the number of the draw.

    >>> from course import plot
    >>> with plot.figure("Four chains that overlap") as ax:
    ...     plot.trace(ax, np.random.default_rng(1).normal(size=(4, 500)))
    {...}
    """
    draws = diagnostics.as_chains(chains)
    thin = {"linewidth": 0.7, "alpha": 0.85 if len(draws) > 1 else 1}
    _series(ax, np.arange(1, draws.shape[1] + 1), draws, label, thin | spelt_out(style))
    label_axes(ax, "draw", "θ")


def running_mean(ax: Any, chains: Any, label: str | None = None, **style: Any) -> None:
    """Draw the mean of each chain so far.

    >>> from course import plot
    >>> with plot.figure("Four means that settle at 0") as ax:
    ...     plot.running_mean(ax, np.random.default_rng(1).normal(size=(4, 500)))
    {...}
    """
    means = diagnostics.running_mean(chains)
    _series(
        ax, np.arange(1, means.shape[1] + 1), means, label, {"linewidth": 1.5} | spelt_out(style)
    )
    label_axes(ax, "draw", "running mean")


def autocorrelation(
    ax: Any, chains: Any, label: str | None = None, *, lags: int = 50, **style: Any
) -> None:
    """Draw each chain's autocorrelation against the lag.

    >>> from course import plot
    >>> with plot.figure("No correlation past lag 0") as ax:
    ...     plot.autocorrelation(ax, np.random.default_rng(1).normal(size=(4, 500)))
    {...}
    """
    rho = diagnostics.autocorrelation(chains, lags)
    if ax.get_autoscaley_on():
        ax.set_ylim(min(-0.25, np.floor(4 * rho.min()) / 4), 1.05)
    add_line(ax, [0, 1], [0, 0], transform=ax.get_yaxis_transform(), color=GREY, linewidth=1)
    _series(ax, np.arange(rho.shape[1]), rho, label, {"linewidth": 1.5} | spelt_out(style))
    label_axes(ax, "lag", "autocorrelation")


def ranks(ax: Any, chains: Any, label: str | None = None, *, bins: int = 10, **style: Any) -> None:
    """Draw where each chain's draws rank among all the draws. Chains that agree are level at 1.

    >>> from course import plot
    >>> with plot.figure("Four level lines") as ax:
    ...     plot.ranks(ax, np.random.default_rng(1).normal(size=(4, 500)))
    {...}
    """
    rank = diagnostics.ranks(diagnostics.as_chains(chains))
    edges = np.linspace(0, 1, checks.count("bins", bins, least=1) + 1)
    counts = np.array([np.histogram((row - 0.5) / rank.size, edges)[0] for row in rank])
    heights = np.repeat(counts * bins / rank.shape[1], 2, axis=1)
    if ax.get_autoscaley_on():
        ax.set_ylim(0, max(2, np.ceil(heights.max() + 0.05)))
    add_line(ax, [0, 1], [1, 1], color=GREY, linewidth=1)
    _series(ax, np.repeat(edges, 2)[1:-1], heights, label, {"linewidth": 1.5} | spelt_out(style))
    label_axes(ax, "rank, as a fraction of all draws", "relative frequency")


def _series(ax: Any, x: Array, rows: Array, label: str | None, style: dict[str, Any]) -> None:
    """One line for each chain. With a label, they are one series; without, each is named."""
    for i, (row, color) in enumerate(zip(rows, cycle(COLOURS))):
        name = (label if i == 0 else "_") if label else f"chain {i}" if 1 < len(rows) <= 4 else "_"
        line = add_line(ax, x, row, **{"color": color, "label": name} | spelt_out(style))
    line.sticky_edges.x.extend([0, x[-1]])
    ax.update_datalim([(0, rows.min()), (x[-1], rows.max())])
    ax.autoscale(enable=None)
