"""The conjugate pairs: for each, the posterior, the predictive and the evidence."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.inference import likelihood
from course.probability.distribution import Distribution
from course.probability.families.continuous import Beta, Flat, Gamma, Normal, StudentT
from course.probability.families.dirichlet import Dirichlet, DirichletMultinomial
from course.probability.families.discrete import BetaBinomial
from course.probability.families.multivariate_normal import MultivariateNormal, covariance
from course.probability.families.normal_inverse_gamma import NormalInverseGamma
from course.probability.scipy_bridge import ScipyDistribution, TrialsNeeded
from course.support import checks

# A success probability.


def _update_beta(prior: Beta, data: likelihood.Trials) -> Beta:
    return Beta(prior.a + data.successes, prior.b + data.failures)


def _beta_evidence(prior: Beta, data: likelihood.Trials, posterior: Beta) -> float:
    ratio = special.betaln(posterior.a, posterior.b) - special.betaln(prior.a, prior.b)
    return data._log_constant + ratio


def _predict_outcome(belief: Beta) -> BetaBinomial:
    return BetaBinomial(1, belief.a, belief.b)


def _predict_successes(belief: Beta, trials: int) -> BetaBinomial:
    return BetaBinomial(trials, belief.a, belief.b)


def _predict_trials(belief: Beta, successes: int) -> Distribution:
    return TrialsNeeded(
        checks.count("successes", successes, least=1, most=10_000), belief.a, belief.b
    )


# A rate.


def _update_gamma(prior: Gamma, data: likelihood.Events) -> Gamma:
    return Gamma(prior.shape + data.events, rate=prior.rate + data.exposure)


def _predict_count(belief: Gamma, exposure: float = 1) -> Distribution:
    p = belief.rate / (belief.rate + checks.positive("exposure", exposure))
    return _scipy("Negative binomial count", "nbinom", belief.shape, p)


def _predict_wait(belief: Gamma) -> Distribution:
    return _scipy("Lomax wait", "lomax", belief.shape, scale=belief.rate)


# The probabilities of several categories.


def _update_dirichlet(prior: Dirichlet, data: likelihood.Multinomial) -> Dirichlet:
    _require_size(len(prior), len(data.counts))
    return Dirichlet(prior.alpha + data.counts)


def _dirichlet_evidence(prior: Dirichlet, data: likelihood.Multinomial, _: Dirichlet) -> float:
    return DirichletMultinomial(data.n, prior).logpdf(data.counts)


def _predict_counts(belief: Dirichlet, trials: int) -> DirichletMultinomial:
    return DirichletMultinomial(trials, belief)


# A mean, with a known sd.


def _update_mean(prior: Normal | Flat, data: likelihood.Gaussian) -> Normal:
    if data.sd is None:
        raise ValueError(
            f"a {type(prior).__name__} prior is conjugate only if the sd is known. Give "
            "likelihood.Gaussian(values, sd=...), or use a NormalInverseGamma prior."
        )
    if isinstance(prior, Flat):
        return Normal(data.mean, sd=data.weight**-0.5)
    # The prior counts as one more measurement.
    both = likelihood.Gaussian([prior.mean(), data.mean], sd=[prior.sd(), data.weight**-0.5])
    return Normal(both.mean, sd=both.weight**-0.5)


def _predict_measurement(belief: Normal, sd: float) -> Normal:
    return Normal(belief.mean(), sd=math.hypot(belief.sd(), checks.positive("sd", sd)))


# A mean and a variance.


def _update_both(prior: NormalInverseGamma, data: likelihood.Gaussian) -> NormalInverseGamma:
    if data.sd is not None:
        raise ValueError(
            "a NormalInverseGamma prior is for an unknown sd; leave sd out of the data"
        )
    count, gap = prior.count + data.n, (prior.centre - data._origin) - data._offset
    return NormalInverseGamma(
        data.mean + gap * prior.count / count,
        count=count,
        shape=prior.shape + data.n / 2,
        scale=prior.scale + (data.squares + gap * gap * prior.count * data.n / count) / 2,
    )


def _both_evidence(prior: NormalInverseGamma, data: likelihood.Gaussian, posterior: Any) -> float:
    return data._log_constant + posterior._log_normaliser() - prior._log_normaliser()


def _predict_value(belief: NormalInverseGamma) -> StudentT:
    mu = belief["mu"]
    return StudentT(mu.df, mu.centre, mu.scale * math.sqrt(1 + belief.count))


# A vector: a mean, or the coefficients of a line.


def _update_vector(prior: MultivariateNormal | Flat, data: likelihood.Linear) -> MultivariateNormal:
    design, target = data._design, data._target
    if isinstance(prior, MultivariateNormal):  # it adds one row of data for each parameter
        _require_size(len(prior), design.shape[1])
        design = np.vstack([design, prior._whitener()])
        target = np.append(target, prior._whitener() @ prior.mean())
    elif np.linalg.matrix_rank(design / (np.abs(design).max(axis=0) + 1e-300)) < design.shape[1]:
        raise ValueError("the posterior is improper: the values of x do not fix every coefficient")
    # Solving by rotation avoids squaring the design matrix, which would lose half the digits.
    rotation, triangle = np.linalg.qr(design)
    root = np.linalg.inv(triangle)
    return MultivariateNormal(root @ (rotation.T @ target), root @ root.T)


def _predict_vector(belief: MultivariateNormal, cov: ArrayLike) -> MultivariateNormal:
    return MultivariateNormal(belief.mean(), belief.cov() + covariance("cov", cov, len(belief))[0])


def _predict_response(belief: MultivariateNormal, x: ArrayLike, sd: float) -> Normal:
    row = checks.data("x", x)
    _require_size(len(belief), len(row))
    spread = math.hypot(*row @ belief._root, checks.positive("sd", sd, or_zero=True))
    return Normal(float(row @ belief.mean()), sd=spread)


def _predict_on_line(belief: MultivariateNormal, x: float, sd: float) -> Normal:
    return _predict_response(belief, [1, checks.number("x", x)], sd)


def _evidence_at_the_mean(prior: Any, data: Any, posterior: Any) -> float:
    """Bayes's theorem solved for its denominator, which holds at any parameter value."""
    value = posterior.mean()
    return data.log(value) + prior.logpdf(value) - posterior.logpdf(value)


def _require_size(prior: int, data: int) -> None:
    if prior != data:
        raise ValueError(f"the prior is for {prior} parameters, but the data are for {data}")


def _scipy(name: str, family: str, *args: float, **keywords: float) -> Distribution:
    from scipy import stats

    return ScipyDistribution(getattr(stats, family)(*args, **keywords), name)


class Pair(NamedTuple):
    """A family of priors, a kind of data, and the three things that they give exactly."""

    prior: Any
    data: type
    update: Callable[..., Any]
    predictive: Callable[..., Any]
    log_evidence: Callable[..., float] = _evidence_at_the_mean


PAIRS = [
    Pair(Beta, likelihood.Bernoulli, _update_beta, _predict_outcome, _beta_evidence),
    Pair(Beta, likelihood.Binomial, _update_beta, _predict_successes, _beta_evidence),
    Pair(Beta, likelihood.NegativeBinomial, _update_beta, _predict_trials, _beta_evidence),
    Pair(Gamma, likelihood.Poisson, _update_gamma, _predict_count),
    Pair(Gamma, likelihood.Exponential, _update_gamma, _predict_wait),
    Pair(
        Dirichlet, likelihood.Multinomial, _update_dirichlet, _predict_counts, _dirichlet_evidence
    ),
    Pair(Normal | Flat, likelihood.Gaussian, _update_mean, _predict_measurement),
    Pair(NormalInverseGamma, likelihood.Gaussian, _update_both, _predict_value, _both_evidence),
    Pair(
        MultivariateNormal | Flat, likelihood.MultivariateGaussian, _update_vector, _predict_vector
    ),
    Pair(MultivariateNormal | Flat, likelihood.StraightLine, _update_vector, _predict_on_line),
    Pair(MultivariateNormal | Flat, likelihood.Regression, _update_vector, _predict_response),
]
