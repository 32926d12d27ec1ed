"""The exact route, for priors whose family the data do not change."""

import inspect
from typing import Any

from scipy import special

from course.inference import likelihood
from course.inference.exact.conjugate_pairs import PAIRS, Pair
from course.probability.hypotheses import Hypotheses


def update(prior: Any, data: Any) -> Any:
    """The exact posterior. For `Hypotheses`, `data` maps each one to Pr(data | hypothesis).

    >>> from course import Beta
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

    >>> from course import Beta
    >>> round(log_evidence(Beta(1, 1), likelihood.Binomial(successes=3, trials=4)), 4)
    -1.6094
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

    >>> from course import Beta, Normal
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
