"""The formulas of the conjugate pairs: the longer updates, the evidences and the predictions.

They are in Gelman and others, Bayesian Data Analysis, 3rd edition, chapters 2 and 3.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.inference import likelihood
from course.inference.exact import regression
from course.inference.model import Model
from course.probability.distribution import Distribution
from course.probability.families.continuous import Beta, Flat, Gamma, Normal, StudentT
from course.probability.families.dirichlet import Dirichlet, DirichletMultinomial, log_orderings
from course.probability.families.discrete import BetaBinomial, Discrete
from course.probability.families.multivariate_normal import MultivariateNormal, covariance
from course.probability.families.normal_inverse_gamma import NormalInverseGamma
from course.probability.scipy_bridge import ScipyDistribution, TrialsNeeded
from course.support import checks
from course.support.checks import Array

__all__ = [
    "PREDICTIONS",
    "add_counts",
    "log_evidence",
    "log_likelihoods",
    "update_mean",
    "update_mean_and_variance",
]

MAX_SUCCESSES = 10_000  # the law of the trials needed sums a term for each


def add_counts(prior: Dirichlet, data: likelihood.Multinomial) -> Dirichlet:
    """Each category's count adds to its α."""
    regression.require_size(len(prior), len(data.counts))
    return Dirichlet(prior.alpha + data.counts, names=prior.names)


def update_mean(prior: Normal | Flat, data: likelihood.Gaussian) -> Normal:
    """A mean, with a known sd. The prior counts as one more measurement."""
    if data.sd is None:
        raise ValueError(
            f"a {type(prior).__name__} prior is conjugate only if the sd is known. Give "
            "likelihood.Gaussian(values, sd=...), or use a NormalInverseGamma prior."
        )
    if isinstance(prior, Normal):
        data = likelihood.Gaussian([prior.mean(), data.mean], sd=[prior.sd(), data.weight**-0.5])
    return Normal(data.mean, sd=data.weight**-0.5)


def update_mean_and_variance(prior: NormalInverseGamma, data: likelihood.Gaussian) -> Any:
    """The prior counts as `count` more measurements, with a sum of squares of twice `scale`."""
    if data.sd is not None:
        raise ValueError("a NormalInverseGamma prior is for an unknown sd; leave sd out of data")
    count, gap = prior.count + data.n, float(data.from_mean(prior.centre))
    return NormalInverseGamma(
        data.mean + gap * prior.count / count,
        count=count,
        shape=prior.shape + data.n / 2,
        scale=prior.scale + (data.squares + gap * gap * prior.count * data.n / count) / 2,
    )


def log_likelihoods(prior: Discrete, data: Any) -> Array:
    """The log likelihood of each value that the prior allows, and 0 for the rest."""
    log, allowed = (
        data.log if isinstance(data, likelihood.Likelihood) else data,
        prior.probabilities > 0,
    )
    whole = ["value"] if checks.whole(prior.values) else []
    if not callable(log):
        raise TypeError(
            f"data must be a likelihood, or a function giving its log, not {data!r:.60}"
        )
    model, logs = Model(lambda value: log(value), {"value": 0}, whole=whole), np.zeros(len(allowed))
    model.takes_batches = log is not data  # only our own are known to be right for arrays
    logs[allowed] = model(prior.values[allowed, None].astype(float))
    return logs


def log_evidence(prior: Any, data: Any, posterior: Any) -> float:
    """The likelihood's constant, times the ratio of the posterior's integral to the prior's."""
    match prior:
        case Beta():
            ratio = special.betaln(posterior.a, posterior.b) - special.betaln(prior.a, prior.b)
        case Dirichlet():
            ratio = DirichletMultinomial(data.n, prior).logpdf(data.counts)
            ratio -= log_orderings(data.counts)
        case NormalInverseGamma() | regression.MultivariateNormalInverseGamma():
            ratio = posterior.log_normaliser() - prior.log_normaliser()
        case _:  # Bayes's theorem solved for its denominator holds at any parameter value
            if isinstance(prior, MultivariateNormal):
                prior = regression.aligned(prior, data.names)
            value = posterior.mean()
            return data.log(value) + prior.logpdf(value) - posterior.logpdf(value)
    return data.log_constant + ratio


def _successes(belief: Beta, trials: int) -> BetaBinomial:
    return BetaBinomial(trials, belief.a, belief.b)


def _trials(belief: Beta, successes: int) -> Distribution:
    successes = checks.count("successes", successes, least=1, most=MAX_SUCCESSES)
    return TrialsNeeded(successes, belief.a, belief.b)


def _count(belief: Gamma, exposure: float = 1) -> Distribution:
    p = belief.rate / (belief.rate + checks.positive("exposure", exposure))
    return _scipy("Negative binomial count", "nbinom", belief.shape, p)


def _wait(belief: Gamma) -> Distribution:
    return _scipy("Lomax wait", "lomax", belief.shape, scale=belief.rate)


def _measurement(belief: Normal, sd: float) -> Normal:
    return Normal(belief.mean(), sd=math.hypot(belief.sd(), checks.positive("sd", sd)))


def _value(belief: NormalInverseGamma) -> StudentT:
    mu = belief["mu"]
    return StudentT(mu.df, mu.centre, mu.scale * math.sqrt(1 + belief.count))


def _vector(belief: MultivariateNormal, cov: ArrayLike) -> MultivariateNormal:
    total = belief.cov() + covariance("cov", cov, len(belief))[0]
    return MultivariateNormal(belief.mean(), total, names=belief.names)


def _scipy(name: str, family: str, *args: float, **keywords: float) -> Distribution:
    from scipy import stats

    return ScipyDistribution(getattr(stats, family)(*args, **keywords), name)


# A family of beliefs, a kind of data, and the distribution of the next such data.
PREDICTIONS: list[tuple[type, type, Callable[..., Any]]] = [
    (Beta, likelihood.Bernoulli, lambda belief: _successes(belief, 1)),
    (Beta, likelihood.Binomial, _successes),
    (Beta, likelihood.NegativeBinomial, _trials),
    (Gamma, likelihood.Poisson, _count),
    (Gamma, likelihood.Exponential, _wait),
    (
        Dirichlet,
        likelihood.Multinomial,
        lambda belief, trials: DirichletMultinomial(trials, belief),
    ),
    (Normal, likelihood.Gaussian, _measurement),
    (NormalInverseGamma, likelihood.Gaussian, _value),
    (MultivariateNormal, likelihood.MultivariateGaussian, _vector),
    (MultivariateNormal, likelihood.Regression, regression.predict),
    (regression.MultivariateNormalInverseGamma, likelihood.Regression, regression.predict_with_t),
]
