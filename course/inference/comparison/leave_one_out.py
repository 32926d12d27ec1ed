"""Comparing models by how well each predicts every observation from all the others.

These scores are exact. For a model that must be sampled, ArviZ's `loo` estimates them from one run
by Pareto-smoothed importance sampling. See Vehtari, Gelman and Gabry,
"Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC" (2017).
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.inference.exact.update import log_evidence, update
from course.inference.grid.axes import evaluate, lay_out, model_on
from course.inference.grid.grid import grid
from course.inference.model import Model
from course.probability.answer import Immutable
from course.probability.joint_grid import JointGrid
from course.support import checks
from course.support.checks import Array
from course.support.progress import track
from course.support.text import Table, rounded

MAX_ROWS = 20_000  # exact scores refit for each, in time that grows as their square
MOVED = 0.2  # the mass that moves when a Gaussian shifts by half an sd; more may leave the cells


class Scores(Immutable):
    """`pointwise` holds ln p(y[i] | the rest); `elpd` is their sum, and `se` its standard error.

    >>> Scores(np.array([-1.0, -2.0]), observations=np.array([0, 1]))
    elpd -3.0 ± 1.0
    """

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
    for i in track("Leaving out each observation", range(len(rows))):
        without = update(prior, make_data(np.delete(rows, i, axis=0)))
        pointwise[i] = log_evidence(without, make_data(rows[i : i + 1]))
    return Scores(pointwise, rows)


def leave_one_out_on_grid(
    log_prior: Callable[..., Any],
    log_likelihood: Callable[..., Any],
    observations: ArrayLike,
    axes: Mapping[str, Any],
    points: int | None = None,
) -> Scores:
    """Scores for any model with few parameters. `log_likelihood(y, ...)` is for one observation.

    Dividing the posterior by one observation's likelihood gives the posterior without it, so one
    grid serves for all but the few observations that move it far.

    >>> def log_count(y, rate):
    ...     return y * np.log(rate) - rate - math.lgamma(y + 1)
    >>> leave_one_out_on_grid(lambda rate: -rate, log_count, [2, 0, 3, 7], {"rate": (0, 50)})
    elpd -12.0 ± 4.1
    """
    rows, (cells, _) = _rows(observations), lay_out(axes, points)
    distinct, which, repeats = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    distinct.flags.writeable = False

    def posterior(counts: Array, **named: Any) -> Any:
        kept = zip(distinct[counts > 0], counts[counts > 0], strict=True)
        return log_prior(**named) + sum(n * log_likelihood(y, **named) for y, n in kept)

    def part(function: Callable[..., Any], argument: Any) -> Model:
        """Some of the terms of the whole model, whose batches have had their check."""
        terms = model_on(partial(function, argument), cells)
        terms.takes_batches, terms.checks = model.takes_batches, 0
        return terms

    model = model_on(partial(posterior, repeats), cells)
    whole = _trusted(grid(model, axes, points), "with every observation")
    logs, masses = special.xlogy(1, whole.densities), whole.masses
    pointwise = np.empty(len(distinct))
    vetoes, vetoed_by, refit = np.zeros(logs.shape), np.zeros(logs.shape, dtype=int), set()
    for i in track("Leaving out each observation", range(len(distinct))):
        own = evaluate(part(log_likelihood, distinct[i]), whole.cells)
        vetoes[own == -np.inf] += repeats[i]
        vetoed_by[own == -np.inf] = i
        rest = JointGrid.from_logs(whole.cells, logs - np.where(own == -np.inf, 0, own))
        pointwise[i] = -rest.log_evidence  # 1 / p(y | rest) is the posterior mean of 1 / p(y | θ)
        if np.abs(rest.masses - masses).sum() / 2 > MOVED:
            refit.add(i)
    # Nor can dividing bring back a point that one observation alone rules out.
    for i in track("Refitting", refit.union(vetoed_by[vetoes == 1])):
        rest = grid(part(posterior, repeats - (np.arange(len(distinct)) == i)), axes, points)
        pointwise[i] = whole.log_evidence - _trusted(rest, f"without {distinct[i]}").log_evidence
    return Scores(pointwise[which.ravel()], rows)


def compare(scores: Mapping[str, Scores]) -> Table:
    """Rank models by elpd. The error of a difference comes from differences point by point.

    >>> from course import Beta, likelihood
    >>> priors = {"flat": Beta(1, 1), "fair": Beta(50, 50)}
    >>> flips = [1] * 18 + [0] * 2
    >>> compare({k: leave_one_out(p, likelihood.Bernoulli, flips) for k, p in priors.items()})
           elpd   se  difference  its se
    flat   -7.5  3.0         0.0     0.0
    fair  -12.0  0.4        -4.6     2.6
    """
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
    if not 2 <= len(rows) <= MAX_ROWS:
        raise ValueError(f"observations must have 2 to {MAX_ROWS:,} rows, not {len(rows):,}")
    return rows


def _trusted(result: JointGrid, data: str) -> JointGrid:
    if result.notes:
        raise ValueError(
            f"the scores would be wrong, {data}. {result.notes[0]} "
            "(Where a parameter cannot go, log_prior should return -np.inf.)"
        )
    return result
