"""The formulas of the conjugate pairs: the longer updates, the evidences and the predictions.

They are in Gelman and others, Bayesian Data Analysis, 3rd edition, chapters 2 and 3.
"""

import math
from collections.abc import Callable
from typing import Any

import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.inference import likelihood
from course.inference.exact import regression
from course.probability.distribution import Distribution
from course.probability.families.continuous import Beta, Flat, Gamma, Normal, StudentT
from course.probability.families.dirichlet import Dirichlet, DirichletMultinomial, log_orderings
from course.probability.families.discrete import BetaBinomial
from course.probability.families.multivariate_normal import MultivariateNormal, covariance
from course.probability.families.normal_inverse_gamma import NormalInverseGamma
from course.probability.scipy_bridge import ScipyDistribution, TrialsNeeded
from course.support import checks

MAX_SUCCESSES = 10_000  # the law of the trials needed sums a term for each


def update_mean(prior: Normal | Flat, data: likelihood.Gaussian) -> Normal:
    """A mean, with a known sd. The prior counts as one more measurement."""
    if isinstance(prior, Normal):
        data = likelihood.Gaussian([prior.mean(), data.mean], sd=[prior.sd(), data.weight**-0.5])
    return Normal(data.mean, sd=data.weight**-0.5)


def update_mean_and_variance(prior: NormalInverseGamma, data: likelihood.Gaussian) -> Any:
    """The prior counts as `count` more measurements, with a sum of squares of twice `scale`."""
    count, gap = prior.count + data.n, float(data.from_mean(prior.centre))
    mean, shape = data.mean + gap * prior.count / count, prior.shape + data.n / 2
    squares = data.squares + gap * gap * prior.count * data.n / count
    return NormalInverseGamma(mean, count=count, shape=shape, scale=prior.scale + squares / 2)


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


def _trials(belief: Beta, successes: int) -> Distribution:
    successes = checks.count("successes", successes, least=1, most=MAX_SUCCESSES)
    return TrialsNeeded(successes, belief.a, belief.b)


def _count(belief: Gamma, exposure: float = 1) -> Distribution:
    p = belief.rate / (belief.rate + checks.positive("exposure", exposure))
    return ScipyDistribution(scipy.stats.nbinom(belief.shape, p), "Negative binomial count")


def _wait(belief: Gamma) -> Distribution:
    return ScipyDistribution(scipy.stats.lomax(belief.shape, scale=belief.rate), "Lomax wait")


def _measurement(belief: Normal, sd: float) -> Normal:
    return Normal(belief.mean(), sd=math.hypot(belief.sd(), checks.positive("sd", sd)))


def _value(belief: NormalInverseGamma) -> StudentT:
    mu = belief["mu"]
    return StudentT(mu.df, mu.centre, mu.scale * math.sqrt(1 + belief.count))


def _vector(belief: MultivariateNormal, cov: ArrayLike) -> MultivariateNormal:
    total = belief.cov() + covariance("cov", cov, len(belief))[0]
    return MultivariateNormal(belief.mean(), total, names=belief.names)


# A family of beliefs, a kind of data, and the distribution of the next such data.
PREDICTIONS: list[tuple[Any, type, Callable[..., Any]]] = [
    (Beta, likelihood.Bernoulli, lambda belief: BetaBinomial(1, belief.a, belief.b)),
    (Beta, likelihood.Binomial, lambda belief, trials: BetaBinomial(trials, belief.a, belief.b)),
    (Beta, likelihood.NegativeBinomial, _trials),
    (Gamma, likelihood.Poisson, _count),
    (Gamma, likelihood.Exponential, _wait),
    (Dirichlet, likelihood.Multinomial, lambda theta, trials: DirichletMultinomial(trials, theta)),
    (Normal, likelihood.Gaussian, _measurement),
    (NormalInverseGamma, likelihood.Gaussian, _value),
    (MultivariateNormal, likelihood.MultivariateGaussian, _vector),
    (MultivariateNormal, likelihood.Regression, regression.predict),
    (regression.MultivariateNormalInverseGamma, likelihood.Regression, regression.predict_with_t),
]
