"""The exact route, for priors whose family the data do not change."""

import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from scipy import special

from ..probability import checks
from ..probability.discrete import BetaBinomial
from ..probability.families import Beta, Flat, Normal
from ..probability.hypotheses import Hypotheses
from . import likelihood


def update(prior: Any, data: Any) -> Any:
    """The exact posterior. For `Hypotheses`, `data` maps each one to Pr(data | hypothesis).

    >>> update(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))
    Beta(4, 2)
    """
    if isinstance(prior, Hypotheses):
        return prior._given(data)
    rule = _pair(prior, type(data)).update
    if not data.n:
        return prior
    posterior = rule(prior, data)
    if not posterior.proper:
        raise ValueError(
            f"the posterior is improper: the prior {prior} has no finite integral, and the data "
            f"({data._describe()}) are not enough to give it one. Use a proper prior."
        )
    return posterior


def log_evidence(prior: Any, data: Any) -> float:
    """ln p(data): the likelihood averaged over the prior, which must be proper.

    >>> round(math.exp(log_evidence(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))), 6)
    0.2
    """
    if isinstance(prior, Hypotheses):
        return float(special.logsumexp(prior._log_joint(data)))
    pair = _pair(prior, type(data))
    if not prior.proper:
        raise ValueError(
            f"the prior {prior} is improper, so the evidence has an arbitrary constant in it "
            "and means nothing. Use a proper prior."
        )
    return float(pair.log_evidence(prior, data, update(prior, data))) if data.n else 0.0


def predictive(belief: Any, kind: type, **settings: Any) -> Any:
    """The distribution of new data of some `kind`, averaged over a prior or a posterior.

    >>> predictive(Beta(4, 2), likelihood.Binomial, trials=10)
    BetaBinomial(10, 4, 2)
    >>> predictive(Normal(0, sd=3), likelihood.Gaussian, sd=4)
    Normal(0, sd=5)
    """
    if not isinstance(kind, type):
        raise TypeError(
            "kind must be a kind of data that has not been observed yet, as in "
            f"predictive(posterior, likelihood.Binomial, trials=10), not {kind!r:.60}"
        )
    rule = _pair(belief, kind).predictive
    if not belief.proper:
        raise ValueError(f"{belief} is improper, so it predicts nothing. Update it first.")
    try:
        inspect.signature(rule).bind(belief, **settings)
    except TypeError as error:
        raise TypeError(f"to predict {kind.__name__} data from {belief}: {error}") from None
    return rule(belief, **settings)


def _update_beta(prior: Beta, data: likelihood.Trials) -> Beta:
    return Beta(prior.a + data.successes, prior.b + data.failures)


def _predict_count(belief: Beta, trials: int) -> BetaBinomial:
    return BetaBinomial(trials, belief.a, belief.b)


def _update_mean(prior: Normal | Flat, data: likelihood.Gaussian) -> Normal:
    if data.sd is None:
        raise ValueError(
            f"a {type(prior).__name__} prior is conjugate only if the sd is known: "
            "use likelihood.Gaussian(values, sd=...), or grid, laplace or mcmc"
        )
    if isinstance(prior, Flat):
        return Normal(data.mean, sd=data.weight**-0.5)
    # The prior counts as one more measurement.
    both = likelihood.Gaussian([prior.mean(), data.mean], sd=[prior.sd(), data.weight**-0.5])
    return Normal(both.mean, sd=both.weight**-0.5)


def _predict_measurement(belief: Normal, sd: float) -> Normal:
    return Normal(belief.mean(), sd=math.hypot(belief.sd(), checks.positive("sd", sd)))


def _evidence_at_the_mean(prior: Any, data: Any, posterior: Any) -> float:
    """Bayes's theorem solved for its denominator, which holds at any parameter value."""
    value = posterior.mean()
    return data.log(value) + prior.logpdf(value) - posterior.logpdf(value)


def _beta_evidence(prior: Beta, data: likelihood.Trials, posterior: Beta) -> float:
    ratio = special.betaln(posterior.a, posterior.b) - special.betaln(prior.a, prior.b)
    return data._log_constant + ratio


class Pair(NamedTuple):
    """A family of priors, a kind of data, and the three things that they give exactly."""

    prior: Any
    data: type
    update: Callable[..., Any]
    predictive: Callable[..., Any]
    log_evidence: Callable[..., float] = _evidence_at_the_mean


PAIRS = [
    Pair(Beta, likelihood.Bernoulli, _update_beta, lambda b: _predict_count(b, 1), _beta_evidence),
    Pair(Beta, likelihood.Binomial, _update_beta, _predict_count, _beta_evidence),
    Pair(Normal | Flat, likelihood.Gaussian, _update_mean, _predict_measurement),
]


def _pair(prior: Any, kind: type) -> Pair:
    if not issubclass(kind, likelihood.Likelihood):
        raise TypeError(
            "data must come from course.likelihood, as in "
            f"likelihood.Binomial(successes=3, trials=4), not be a {kind.__name__}"
        )
    for pair in PAIRS:
        if isinstance(prior, pair.prior) and issubclass(kind, pair.data):
            return pair
    raise TypeError(
        f"a {type(prior).__name__} prior is not conjugate to {kind.__name__} data, so there is no "
        "exact route. Write the log density as a function and use grid, laplace or mcmc."
    )
