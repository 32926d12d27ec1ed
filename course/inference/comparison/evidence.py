"""Checking one model against its data, and comparing several."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.inference.exact.update import log_evidence
from course.inference.grid.grid import grid
from course.inference.model import LogDensity
from course.probability.distribution import Distribution, Immutable
from course.probability.draws import Draws
from course.probability.hypotheses import Hypotheses
from course.probability.joint import JointDraws
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import Progress
from course.support.text import rounded

MAX_REFITS = 100_000


class PredictiveCheck(Immutable):
    """A statistic of the `observed` data, and its values in `replicated` data sets."""

    def __init__(self, observed: float, replicated: Draws) -> None:
        self.observed, self.replicated = observed, replicated
        self.at_most = replicated.probability(high=observed)
        self.at_least = replicated.probability(low=observed)

    def __repr__(self) -> str:
        side, share = min(("low", self.at_most), ("high", self.at_least), key=lambda pair: pair[1])
        size = self.replicated.values.size
        count = f"{share:.0%} of" if share >= 0.01 else "Under 1% of" if share else "None of"
        return (
            f"{count} {size:,} replications are as {side} as the observed {rounded(self.observed)}"
        )


def predictive_check(
    posterior: Any,
    simulate: Callable[..., Any],
    observed: ArrayLike,
    statistic: Callable[[Array], float],
    *,
    size: int = 2000,
    seed: Seed = None,
) -> PredictiveCheck:
    """Ask whether data simulated from the fitted model resemble the real data in one statistic.

    `simulate(rng, ...)` makes one data set from one draw of the parameters. A joint answer's
    parameters come by name, and any other answer's as one further argument.

    >>> from course import Beta
    >>> flips = [1] * 10 + [0] * 10
    >>> predictive_check(Beta(11, 11), lambda rng, theta: rng.random(20) < theta, flips,
    ...                  lambda y: np.count_nonzero(np.diff(y)), size=200, seed=1)
    None of 200 replications are as low as the observed 1
    """
    rng, observed = checks.generator(seed), checks.numbers("observed", observed)
    draws = posterior.sample(checks.count("size", size, least=1, most=MAX_REFITS * 10), rng)
    values = []
    with Progress("Replicating the data") as progress:
        for i in range(size):
            if isinstance(draws, JointDraws):
                fake = np.asarray(simulate(rng, **draws.layout.named(draws.values[i])), dtype=float)
            else:
                fake = np.asarray(simulate(rng, draws[i]), dtype=float)
            if fake.shape != observed.shape:
                raise ValueError(
                    f"simulate must make data of the shape {observed.shape}, not {fake.shape}"
                )
            values.append(statistic(fake))
            progress.show(i / size)
    return PredictiveCheck(checks.number("statistic(observed)", statistic(observed)), Draws(values))


class Candidate(Immutable):
    """A model to compare: a proper prior and a likelihood, kept apart. It has a `log_evidence`.

    - A conjugate prior with `likelihood` data is exact.
    - A number as the prior is a model with that parameter value for certain.
    - With `axes`, both are log densities of named parameters, integrated on a grid over which
      the prior must come to 1. A one-parameter prior or `likelihood` data serve as they are.
    """

    def __init__(self, prior: Any, data: Any, axes: Mapping[str, Any] | None = None) -> None:
        if axes is not None:
            self.log_evidence = _on_grid(_log_of(prior, "logpdf"), _log_of(data, "log"), axes)
        elif callable(prior):
            raise TypeError('a prior given as a function needs axes, such as {"theta": (0, 1)}')
        elif hasattr(prior, "proper") or isinstance(prior, Hypotheses):
            self.log_evidence = log_evidence(prior, data)
        else:
            value = checks.numbers("prior", prior)[()]
            self.log_evidence = float(data(value) if callable(data) else data.log(value))

    def __repr__(self) -> str:
        return f"Candidate with log evidence {self.log_evidence:.3f}"


def _log_of(part: Any, method: str) -> LogDensity:
    if isinstance(part, Distribution) and not part.proper:
        part._refuse_improper()
    if callable(part):
        return part
    return lambda **parameters: getattr(part, method)(*parameters.values())


def _on_grid(log_prior: LogDensity, log_likelihood: LogDensity, axes: Mapping[str, Any]) -> float:
    log_total = grid(log_prior, axes).log_evidence
    if abs(log_total) > 2e-3:
        total = f"{math.exp(log_total):.4g}" if abs(log_total) < 700 else f"exp({log_total:.0f})"
        raise ValueError(
            f"the prior integrates to {total} over the axes, not to 1, which would multiply the "
            "evidence by as much. Normalise it, or widen the axes until they hold all of it."
        )

    def log_joint(**parameters: Any) -> Any:
        prior = log_prior(**parameters)
        if np.all(prior == -np.inf):  # the likelihood need not make sense here
            return prior
        return np.where(prior == -np.inf, prior, prior + log_likelihood(**parameters))[()]

    return grid(log_joint, axes).log_evidence


def bayes_factor(first: Candidate, second: Candidate, *, log: bool = False) -> float:
    """The factor by which the data multiply the odds of `first` against `second`.

    >>> from course import Beta, likelihood
    >>> data = likelihood.Binomial(successes=3, trials=4)
    >>> round(bayes_factor(Candidate(0.5, data), Candidate(Beta(1, 1), data)), 6)
    1.25
    """
    gap = _evidence_of(first) - _evidence_of(second)
    return gap if log else math.exp(gap) if gap < 709 else math.inf


def model_probabilities(
    candidates: Mapping[str, Candidate], prior: Mapping[str, float] | None = None
) -> Hypotheses:
    """The posterior probability of each candidate, from equal priors unless `prior` is given."""
    before = Hypotheses(prior or dict.fromkeys(candidates, 1 / max(len(candidates), 1)))
    if set(before) != set(candidates):
        raise ValueError(f"prior names {list(before)}, but the candidates are {list(candidates)}")
    return before._from_logs(before._logs + [_evidence_of(candidates[name]) for name in before])


def _evidence_of(candidate: Candidate) -> float:
    if not isinstance(candidate, Candidate):
        raise TypeError(
            f"a model must be a Candidate(prior, data), not a {type(candidate).__name__}, "
            "so that its prior is known to integrate to 1"
        )
    return candidate.log_evidence
