"""The corner plot: every marginal and every pair of a joint answer."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator

from course.display.plots.artists import Span
from course.display.plots.densities import density
from course.display.plots.joint import contours, scatter
from course.display.style import POSTERIOR, symbol
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.joint import Joint
from course.probability.joint_grid import JointGrid

MAX_PARAMETERS = 8
UPRIGHT = 4  # with more parameters, numbers and names have to be turned to fit
MARGIN = 0.08  # of each end of an axis has no number, which would meet that of the next cell
LONG = 1000  # a tick this many times its axis's range, or 1, has too many digits to fit


def corner(ax: Any, answer: Joint, names: Sequence[str] | None = None) -> None:
    """Fill the axes' place with every marginal, and below them every pair of parameters.

    >>> from course import Dirichlet, plot
    >>> with plot.figure("Three marginals and three clouds", height=500) as ax:
    ...     plot.corner(ax, Dirichlet([2, 5, 3], names=["red", "green", "blue"]))
    {...}
    """
    if not hasattr(answer, "labels"):
        raise TypeError(
            f"answer must be a joint answer, not a {type(answer).__name__}: the result of grid, "
            "laplace or mcmc, or one of the course's own families, such as MultivariateNormal"
        )
    names = list(names or answer.labels)
    if len(names) > MAX_PARAMETERS:
        raise ValueError(
            f"a corner plot shows at most {MAX_PARAMETERS} parameters, not {len(names)}; set names="
        )
    has_contours = isinstance(getattr(answer, "normal", answer), JointGrid | MultivariateNormal)
    pair: Any = contours if has_contours else scatter
    ax.set_axis_off()
    side, limits = 1 / len(names), {}
    for row, y in enumerate(names):
        for column in (row, *range(row)):  # the diagonal sets the range of its row and column
            box = [(column + 0.06) * side, 1 - (row + 0.94) * side, 0.88 * side, 0.88 * side]
            cell, x = ax.inset_axes(box), names[column]
            if column == row:
                density(cell, answer[y], color=POSTERIOR)
                limits[y] = cell.get_xlim()
                cell.set(yticks=[], ylabel="")
                cell.spines["left"].set_visible(False)
            else:
                pair(cell, answer, names=(x, y), color=POSTERIOR)
                cell.set(xlim=limits[x], ylim=limits[y])
                _label(cell.yaxis, y, limits[y], shown=column == 0)
                if len(names) > UPRIGHT or "\n" in cell.get_ylabel():
                    cell.yaxis.label.set(rotation=0, ha="right", va="center")
            _label(cell.xaxis, x, limits[x], shown=row == len(names) - 1)
            cell.tick_params(axis="x", labelrotation=90 if len(names) > UPRIGHT else 0)


def _label(axis: Any, name: str, limits: Span, shown: bool) -> None:
    """A few short numbers. Whatever they have in common goes under the parameter's name."""
    low, high = limits
    span = high - low
    first, last = low + MARGIN * span, high - MARGIN * span
    round_values = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(first, last)
    ticks = [t for t in round_values if first <= t <= last]
    ticks = ticks[::2] if len(ticks) > 3 else ticks
    offset = ticks[len(ticks) // 2] if abs(low) > LONG * span else 0
    power = 0 if 10 / LONG < span < 10 * LONG else math.floor(math.log10(span / 2))
    numbers = [f"{round((t - offset) / 10.0**power, 3) + 0.0:g}".replace("-", "−") for t in ticks]
    below = []
    if offset:
        below.append(f"{'−' if offset > 0 else '+'} {abs(offset):.15g}")
    if power:
        below.append(f"unit 1e{power}")
    axis.set_ticks(ticks, numbers if shown else [""] * len(ticks))
    axis.set_label_text("\n".join([symbol(name), *below]) if shown else "")
    if below:
        axis.label.set_fontsize("small")
