"""Plots of named hypotheses, and of the hypothetical population behind them."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

from course.display.plots.artists import add_area, add_line, include, label_axes
from course.display.style import OTHERS, POSTERIOR, RED, look
from course.support.text import Table

MAX_PEOPLE = 40_000


def bars(ax: Any, series: Mapping[str, Mapping[str, float]]) -> None:
    """Draw probabilities of hypotheses side by side, from {label: hypotheses}.

    >>> from course import plot
    >>> with plot.figure("Two pairs of bars") as ax:
    ...     plot.bars(ax, {"prior": {"A": 0.5, "B": 0.5}, "posterior": {"A": 0.8, "B": 0.2}})
    {...}
    """
    names = list(next(iter(series.values())))
    width = 0.8 / len(series)
    for i, ((label, probabilities), color) in enumerate(zip(series.items(), cycle(OTHERS[1:]))):
        heights = np.array([probabilities[name] for name in names])
        left = np.arange(len(names)) - 0.4 + i * width
        x = (left[:, None] + width * np.array([0.04, 0.04, 0.96, 0.96])).ravel()
        y = (heights[:, None] * np.array([0, 1, 1, 0])).ravel()
        has_role = label.lower().startswith(("prior", "likelihood", "posterior"))
        area = add_area(
            ax, x, y, look(ax, label, {})["color"] if has_role else color, label, alpha=1
        )
        include(ax, area, (-0.5, len(names) - 0.5), heights.max())
    ax.set_xlim(-0.6, len(names) - 0.4)
    ax.set_xticks(range(len(names)), names)
    label_axes(ax, "hypothesis", "probability")


def population(ax: Any, table: Table, outcome: str, *, columns: int | None = None) -> None:
    """Draw one square for each member of a `population` table, strong for those with `outcome`.

    Each hypothesis has its own colour, and `columns` is the length of a row of squares.

    >>> from course import Hypotheses, plot, population
    >>> test = {"pos": {"sick": 0.9, "well": 0.1}, "neg": {"sick": 0.1, "well": 0.9}}
    >>> table = population(Hypotheses({"sick": 0.1, "well": 0.9}), test, size=100)
    >>> with plot.figure("100 people, of whom 18 test positive") as ax:
    ...     plot.population(ax, table, "pos")
    {...}
    """
    size, names = int(table["total", "total"]), list(table.rows)[:-1]
    if size > MAX_PEOPLE:
        raise ValueError(f"at most {MAX_PEOPLE:,} people can be drawn, not {size:,}; set size=")
    rest = " or ".join(column for column in table.columns[:-1] if column != outcome)
    colors = dict(zip(names, cycle((RED, POSTERIOR, *OTHERS[2:]))))
    groups = [(f"{name}, {outcome}", table[name, outcome], to_rgb(colors[name])) for name in names]
    for name in names:
        pale = tuple(0.75 + 0.25 * np.array(to_rgb(colors[name])))
        groups.append((f"{name}, {rest}", table[name, "total"] - table[name, outcome], pale))
    width, height = ax.transAxes.transform((1, 1)) - ax.transAxes.transform((0, 0))
    columns = columns or int(np.ceil(np.sqrt(size * width / height) / 5) * 5)
    rows = -(-size // columns)
    # Squares are laid out in columns, so that a small group makes a compact block on the left.
    stops = np.round(np.cumsum([0] + [count for _, count, _ in groups])).astype(int)
    for (label, _, color), start, stop in zip(groups, stops[:-1], stops[1:], strict=True):
        (left, top), (right, bottom) = divmod(start, rows), divmod(stop, rows)
        x = np.array([left, left + 1, left + 1, right + 1, right + 1, right, right, left])
        y = np.array([top, top, 0, 0, bottom, bottom, rows, rows])
        if left == right:
            x, y = np.array([left, left + 1, left + 1, left]), np.array([top, top, bottom, bottom])
        add_area(ax, x, y, color, label, alpha=1)
    gaps = [[(i, 0), (i, rows), (np.nan,) * 2] for i in range(columns + 1)]
    gaps += [[(0, i), (columns, i), (np.nan,) * 2] for i in range(rows + 1)]
    add_line(
        ax, *np.reshape(gaps, (-1, 2)).T, color="white", linewidth=min(1.5, 25 / rows), snap=True
    )
    ax.set(xlim=(0, columns), ylim=(rows, 0))
    ax.set_axis_off()
