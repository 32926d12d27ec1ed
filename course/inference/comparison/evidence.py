"""Comparing models by their evidence. See Kass and Raftery, "Bayes factors" (1995)."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from course.inference.exact.update import log_evidence, log_likelihoods, require_an_evidence
from course.inference.grid.axes import model_on
from course.inference.grid.grid import grid
from course.inference.grid.notes import lost_mass, notes_on
from course.inference.model import LogDensity
from course.probability.answer import Answer, Immutable
from course.probability.hypotheses import Hypotheses
from course.probability.independent import Independent
from course.support import checks

TOLERANCE = 2e-3  # the share of a prior, or of an evidence, that a grid may miss


class Candidate(Immutable):
    """A model to compare: a proper prior and a likelihood, kept apart. It has a `log_evidence`.

    - A conjugate prior with `likelihood` data is exact.
    - A number as the prior is a model with that parameter value for certain.
    - With `axes`, both are log densities of named parameters, integrated on a grid. That must
      hold all of the prior and of the posterior. A distribution or `likelihood` data serve as
      they are.

    >>> from course import Beta, likelihood
    >>> Candidate(Beta(1, 1), likelihood.Binomial(successes=3, trials=4), {"theta": (0, 1)})
    Candidate with log evidence -1.609
    """

    def __init__(self, prior: Any, data: Any, axes: Mapping[str, Any] | None = None) -> None:
        if axes is not None:
            require_an_evidence(prior)
            log_prior, log_data = _by_name(prior, "logpdf", axes), _by_name(data, "log", axes)
            self.log_evidence = _on_grid(log_prior, log_data, axes)
        elif callable(prior):
            raise TypeError('a prior given as a function needs axes, such as {"theta": (0, 1)}')
        elif isinstance(prior, Answer | Hypotheses):
            self.log_evidence = log_evidence(prior, data)
        else:
            value = prior if isinstance(prior, int) else checks.numbers("prior", prior)
            self.log_evidence = float(log_likelihoods(data, np.array([value]))[0])

    def __repr__(self) -> str:
        return f"Candidate with log evidence {self.log_evidence:.3f}"


def bayes_factor(first: Candidate, second: Candidate, *, log: bool = False) -> float:
    """The factor by which the data multiply the odds of `first` against `second`.

    >>> from course import Beta, likelihood
    >>> data = likelihood.Binomial(successes=3, trials=4)
    >>> round(bayes_factor(Candidate(0.5, data), Candidate(Beta(1, 1), data)), 6)
    1.25
    """
    gap = _evidence_of(first) - _evidence_of(second)
    with np.errstate(over="ignore"):
        return gap if log else float(np.exp(gap))


def model_probabilities(
    candidates: Mapping[str, Candidate], prior: Mapping[str, float] | None = None
) -> Hypotheses:
    """The posterior probability of each candidate, from equal priors unless `prior` is given.

    >>> from course import Beta, likelihood
    >>> data = likelihood.Binomial(successes=3, trials=4)
    >>> both = {"fair": Candidate(0.5, data), "any": Candidate(Beta(1, 1), data)}
    >>> round(model_probabilities(both)["fair"], 4)
    0.5556
    """
    before = Hypotheses(prior or dict.fromkeys(candidates, 1 / max(len(candidates), 1)))
    if set(before) != set(candidates):
        raise ValueError(f"prior names {list(before)}, but the candidates are {list(candidates)}")
    logs = before.logs + [_evidence_of(candidates[name]) for name in before]
    return Hypotheses.from_logs(dict(zip(before, logs, strict=True)))


def _evidence_of(candidate: Candidate) -> float:
    if not isinstance(candidate, Candidate):
        raise TypeError(
            f"a model must be a Candidate(prior, data), not a {type(candidate).__name__}, "
            "so that its prior is known to integrate to 1"
        )
    return candidate.log_evidence


def _by_name(part: Any, method: str, axes: Mapping[str, Any]) -> LogDensity:
    """A function of the axes' names. Only one axis can be matched without its name."""
    if callable(part):
        return part
    function = getattr(part, method)
    takes = list(inspect.signature(function).parameters)
    if isinstance(part, Independent):
        takes = part.labels
    elif len(axes) == 1:
        return lambda **parameters: function(*parameters.values())
    if set(takes) != set(axes):
        raise TypeError(
            f"{type(part).__name__}.{method} takes {takes}, but the axes are {list(axes)}. Rename "
            f"the axes, or give a function: lambda {', '.join(axes)}: ..."
        )
    return function


def _on_grid(log_prior: LogDensity, log_likelihood: LogDensity, axes: Mapping[str, Any]) -> float:
    prior = grid(log_prior, axes)
    if abs(prior.log_evidence) > TOLERANCE:
        # A sum gives the outermost points a whole cell each, so try the spans between them.
        axes = {k: a if k in prior.layout.whole else (min(a), max(a)) for k, a in axes.items()}
        prior = grid(log_prior, axes)
    if abs(prior.log_evidence) > TOLERANCE:
        total = prior.log_evidence
        shown = f"{np.exp(total):.4g}" if abs(total) < np.log(1e9) else f"exp({total:.0f})"
        raise ValueError(
            f"the prior integrates to {shown} over the axes, not to 1, which would multiply the "
            "evidence by as much. Normalise it, or widen the axes until they hold all of it."
        )

    def log_joint(**parameters: Any) -> Any:
        before = log_prior(**parameters)
        if np.all(before == -np.inf):  # the likelihood need not make sense here
            return before
        return np.where(before == -np.inf, before, before + log_likelihood(**parameters))[()]

    # The prior is all inside the axes. So where its formula goes on, the axes are its support.
    beyond = lost_mass(prior, model_on(log_prior, prior.cells))
    walls = [end for end, mass in beyond.items() if mass > 2 * TOLERANCE]
    joint = grid(log_joint, axes)
    if notes := notes_on(joint, model_on(log_joint, joint.cells), walls, least=TOLERANCE):
        raise ValueError(f"these axes would give a wrong evidence. {notes[0]}")
    return joint.log_evidence
