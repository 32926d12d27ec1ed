"""Comparing models by how well each predicts every observation from all the others.

This refits once for each observation. For a model that is slow to fit, ArviZ's `loo` estimates
the same scores from one run by Pareto-smoothed importance sampling.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.inference.exact.update import log_evidence, update
from course.inference.grid.grid import grid
from course.probability.distribution import Immutable
from course.support import checks
from course.support.checks import Array
from course.support.progress import Progress
from course.support.text import Table, rounded

MAX_OBSERVATIONS, MAX_ON_GRID = 20_000, 500


class Scores(Immutable):
    """`pointwise` holds ln p(y[i] | the rest); `elpd` is their sum, and `se` its standard error."""

    def __init__(self, pointwise: Array, observations: Array) -> None:
        self.pointwise, self.observations = pointwise, observations
        self.elpd = float(pointwise.sum())
        self.se = math.sqrt(len(pointwise) * pointwise.var(ddof=1))

    def __repr__(self) -> str:
        return f"elpd {rounded(self.elpd, self.se, 2)} ± {rounded(self.se, self.se, 2)}"


def leave_one_out(prior: Any, make_data: Callable[[Array], Any], observations: ArrayLike) -> Scores:
    """Exact scores for a conjugate model. `make_data` turns rows of `observations` into data.

    >>> from course import Beta, likelihood
    >>> np.exp(leave_one_out(Beta(1, 1), likelihood.Bernoulli, [1, 1, 0, 1]).pointwise).round(2)
    array([0.6, 0.6, 0.2, 0.6])
    """
    rows = _rows(observations)
    pointwise = np.empty(len(rows))
    with Progress("Leaving out each observation") as progress:
        for i in range(len(rows)):
            without = update(prior, make_data(np.delete(rows, i, axis=0)))
            pointwise[i] = log_evidence(without, make_data(rows[i : i + 1]))
            progress.show(i / len(rows))
    return Scores(pointwise, rows)


def leave_one_out_on_grid(
    log_prior: Callable[..., Any],
    log_likelihood: Callable[..., Any],
    observations: ArrayLike,
    axes: Mapping[str, Any],
    points: int | None = None,
) -> Scores:
    """Scores for any model with few parameters. `log_likelihood(y, ...)` is for one observation.

    Each score is the log evidence with all the data, less that without one observation.
    """
    rows = _rows(observations)
    distinct, which, repeats = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    if len(distinct) > MAX_ON_GRID:  # the time grows as the square of their number
        raise ValueError(
            f"observations has {len(distinct):,} different rows, and a grid can take "
            f"{MAX_ON_GRID}; sample the model and use ArviZ's loo"
        )

    def log_without(counts: Array) -> Callable[..., Any]:
        def log_density(**parameters: Any) -> Any:
            terms = (
                n * log_likelihood(y, **parameters)
                for y, n in zip(distinct, counts, strict=True)
                if n
            )
            return log_prior(**parameters) + sum(terms)

        return log_density

    whole = grid(log_without(repeats), axes, points).log_evidence
    pointwise = np.empty(len(distinct))
    with Progress("Leaving out each observation") as progress:
        for i in range(len(distinct)):
            # An outlier's absence moves the posterior, so each refit finds the mass for itself.
            rest = grid(log_without(repeats - (np.arange(len(distinct)) == i)), axes, points)
            if rest.notes:
                raise ValueError(f"without the observation {distinct[i]}: {rest.notes[0]}")
            pointwise[i] = whole - rest.log_evidence
            progress.show(i / len(distinct))
    return Scores(pointwise[which.ravel()], rows)


def compare(scores: Mapping[str, Scores]) -> Table:
    """Rank models by elpd. The error of a difference comes from differences point by point."""
    ranked = sorted(scores.items(), key=lambda item: -item[1].elpd)
    best = ranked[0][1]
    rows = {}
    for name, score in ranked:
        if not np.array_equal(score.observations, best.observations):
            raise ValueError(f"{name!r} and {ranked[0][0]!r} were scored on different observations")
        gap = Scores(score.pointwise - best.pointwise, best.observations)
        rows[name] = [score.elpd, score.se, gap.elpd, gap.se]
    return Table(rows, ["elpd", "se", "difference", "its se"], spec=".1f")


def _rows(observations: ArrayLike) -> Array:
    rows = np.atleast_1d(checks.numbers("observations", observations))
    if not 2 <= len(rows) <= MAX_OBSERVATIONS:
        raise ValueError(
            f"observations must have 2 to {MAX_OBSERVATIONS:,} rows, not {len(rows):,}"
        )
    return rows
