"""The exact route, for priors whose family the data do not change."""

import inspect
from typing import Any

import numpy as np
from scipy import special

from course.inference import likelihood
from course.inference.exact import conjugate_pairs as pairs
from course.inference.exact import regression
from course.inference.exact.regression import MultivariateNormalInverseGamma
from course.inference.model import Model
from course.probability.draws import Draws
from course.probability.families.continuous import Beta, Flat, Gamma, Normal
from course.probability.families.dirichlet import Dirichlet
from course.probability.families.discrete import Discrete
from course.probability.families.mixture import Mixture
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.families.normal_inverse_gamma import NormalInverseGamma
from course.probability.hypotheses import Hypotheses


def update(prior: Any, data: Any) -> Any:
    """The exact posterior: the prior times the likelihood, as another of the prior's family.

    For `Hypotheses`, `data` maps each one to Pr(data | hypothesis). For a `Discrete` prior it may
    be a function that gives the log likelihood of one value.

    >>> update(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))
    Beta(4, 2)
    """
    prior = _matched(prior, data)
    posterior: Any
    match prior, data:
        case _, likelihood.Likelihood(n=0):
            return prior
        case Hypotheses(), _:  # Pr(H | D) ∝ Pr(H) Pr(D | H)
            return prior.given(data)
        case Discrete(), _:  # the same, with a hypothesis for each value
            posterior = Discrete(prior.values, _normalised(_log_joint(prior, data)))
        case Mixture(), _:  # the same, with a hypothesis for each part
            logs = _log_joint(prior, data)
            scored = zip(prior.parts, logs, strict=True)
            parts = [update(part, data) if log > -np.inf else part for part, log in scored]
            posterior = Mixture(parts, _normalised(logs))
        case Beta(), likelihood.Trials():  # θ^(a-1) (1-θ)^(b-1) × θ^y (1-θ)^(n-y)
            posterior = Beta(prior.a + data.successes, prior.b + data.failures)
        case Gamma(), likelihood.Events():  # λ^(α-1) exp(-βλ) × λ^y exp(-λt)
            posterior = Gamma(prior.shape + data.events, rate=prior.rate + data.exposure)
        case Dirichlet(), likelihood.Multinomial():  # ∏ θ^(α-1) × ∏ θ^y
            posterior = Dirichlet(prior.alpha + data.counts, names=prior.names)
        case Normal() | Flat(), likelihood.Gaussian():  # precisions add, and weight the means
            posterior = pairs.update_mean(prior, data)
        case NormalInverseGamma(), likelihood.Gaussian():  # and sums of squares add too
            posterior = pairs.update_mean_and_variance(prior, data)
        case MultivariateNormal() | Flat(), likelihood.Linear():
            posterior = regression.update_vector(prior, data)
        case MultivariateNormalInverseGamma() | NormalInverseGamma(), likelihood.Regression():
            posterior = regression.update_vector_and_variance(prior, data)
        case _:
            raise _not_conjugate(prior, type(data))
    return _checked(posterior, prior, data)


def log_evidence(prior: Any, data: Any) -> float:
    """ln p(data): the likelihood averaged over the prior, which must be proper.

    >>> round(log_evidence(Beta(1, 1), likelihood.Binomial(successes=3, trials=4)), 4)
    -1.6094
    """
    require_an_evidence(prior)
    prior = _matched(prior, data)
    if isinstance(prior, Hypotheses | Discrete | Mixture):
        return float(special.logsumexp(_log_joint(prior, data)))
    posterior = update(prior, data)
    return float(pairs.log_evidence(prior, data, posterior)) if data.n else 0.0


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
    if isinstance(belief, Discrete):
        raise TypeError("for a Discrete belief, Pr(new data) is exp(log_evidence(belief, data))")
    if isinstance(belief, Mixture):
        parts = [predictive(part, kind, **settings) for part in belief.parts]
        return Mixture(parts, belief.weights).made_from(belief)
    for family, data, rule in pairs.PREDICTIONS:
        if isinstance(belief, family) and issubclass(kind, data):
            belief.require_proper()
            try:
                inspect.signature(rule).bind(belief, **settings)
            except TypeError as error:
                raise TypeError(f"to predict {kind.__name__} data: {error}") from None
            if issubclass(kind, likelihood.StraightLine):
                settings["x"] = {"intercept": 1, "slope": settings["x"]}
            return rule(belief, **settings).made_from(belief)
    raise _not_conjugate(belief, kind)


def require_an_evidence(prior: Any) -> None:
    """Refuse a prior that is improper, or has notes, which a bare number could not carry."""
    if not getattr(prior, "proper", True):
        raise ValueError(
            f"the prior {prior} is improper, so the evidence has an arbitrary constant in it "
            "and means nothing. Use a proper prior."
        )
    if getattr(prior, "notes", []):
        raise ValueError(f"the prior is too doubtful to give an evidence. {prior.notes[0]}")


def log_likelihoods(data: Any, values: Any) -> Any:
    """ln p(data | value) for each of `values`. `data` may be a function that gives it for one."""
    if not callable(data) and not isinstance(data, likelihood.Likelihood):
        raise _not_conjugate(values, type(data))
    log = data if callable(data) else data.log
    whole = ["value"] if values.ndim == 1 and values.dtype.kind == "i" else []
    model = Model(lambda value: log(value), {"value": values[0]}, whole=whole)
    model.takes_batches = not callable(data)  # only the course's own are known to take arrays
    logs = model.unchecked(values.reshape(len(values), -1))
    if not logs.max() < np.inf:
        raise ValueError(f"the log likelihood is NaN or +inf at {values[logs.argmax()]}")
    return logs


def _log_joint(prior: Hypotheses | Discrete | Mixture, data: Any) -> Any:
    """ln Pr(H) + ln p(data | H), for each hypothesis, value or part."""
    if isinstance(prior, Hypotheses):
        return prior.log_joint(data)
    if isinstance(prior, Mixture):
        return special.xlogy(1, prior.weights) + [log_evidence(part, data) for part in prior.parts]
    logs, allowed = special.xlogy(1, prior.probabilities), prior.probabilities > 0
    terms = log_likelihoods(data, prior.values[allowed])
    if callable(data) and terms.min() >= 0 and 0 < terms.max() <= 1:
        raise ValueError(
            "the function gives values from 0 to 1, as if they were probabilities. It must give "
            "their logs, with -np.inf for impossible data. If these are logs, subtract 1."
        )
    logs[allowed] += terms
    return logs


def _matched(prior: Any, data: Any) -> Any:
    """The prior, as a table if it is one, once it agrees with the data on what is unknown."""
    if getattr(prior, "array_shape", ()):
        raise ValueError(
            f"{prior} is several priors, and each would be given all of the data. "
            "Update them one at a time, each with its own data."
        )
    if isinstance(data, likelihood.Measurements):
        for_sigma = isinstance(prior, NormalInverseGamma | MultivariateNormalInverseGamma)
        if for_sigma and data.sd is not None:
            raise ValueError(f"a {type(prior).__name__} prior is for an unknown sd; leave sd out")
        if data.sd is None and not for_sigma:
            raise ValueError(
                f"a {type(prior).__name__} prior is conjugate only if the sd is known. Give sd, "
                "or use a prior for σ as well, such as NormalInverseGamma.log_flat()."
            )
    if isinstance(prior, Dirichlet) and isinstance(data, likelihood.Multinomial):
        if prior.names and data.names and prior.names != data.names:
            raise ValueError(
                f"the prior is for {prior.names}, but the counts are for {data.names}. "
                f"Give counts[{prior.names}], with a 0 for any category that was not seen."
            )
        regression.require_size(len(prior), len(data.counts))
    if getattr(prior, "discrete", False) and not isinstance(prior, Discrete | Mixture):
        if not (isinstance(prior, Draws) or np.isfinite(prior.support).all()):
            raise ValueError(f"{prior.description} has no last value: truncate it, or use grid")
        values, _ = prior.atoms(1)
        return Discrete(values, prior.pdf(values)).made_from(prior)
    return prior


def _normalised(log_weights: Any) -> Any:
    if log_weights.max() == -np.inf:
        raise ValueError("the data are impossible at every value that the prior allows")
    return special.softmax(log_weights)


def _checked(posterior: Any, prior: Any, data: Any) -> Any:
    """A posterior must be proper, and is no more to be trusted than its prior."""
    if not posterior.proper:
        raise ValueError(
            f"the posterior is improper: the prior {prior} has no finite integral, and the data "
            f"({data.describe()}) are not enough to give it one. Use a proper prior."
        )
    return posterior.with_notes(lambda: prior.notes) if prior.notes else posterior


def _not_conjugate(prior: Any, kind: type) -> TypeError:
    if not issubclass(kind, likelihood.Likelihood):
        return TypeError(
            "data must come from course.likelihood, as in "
            f"likelihood.Binomial(successes=3, trials=4), not be a {kind.__name__}"
        )
    return TypeError(
        f"a {type(prior).__name__} prior is not conjugate to {kind.__name__} data, so there is no "
        "exact route. Write the log density as a function and use grid, laplace or mcmc."
    )
