"""Families whose parameters are arrays, or are found from quantiles."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from course import (
    Beta,
    BetaBinomial,
    Gamma,
    Normal,
    ScaledInverseChiSquared,
    StudentT,
    laplace,
    transforms,
)

A, B = np.array([2.5, 5, 9]), np.array([[0.5], [4]])
PAIRS = [
    (Normal(A, sd=B), stats.norm(A, B)),
    (StudentT(A, 1, B), stats.t(A, 1, B)),
    (Beta(A, B), stats.beta(A, B)),
    (Gamma(A, rate=B), stats.gamma(A, scale=1 / B)),
    (ScaledInverseChiSquared(2 * A, variance=B), stats.invgamma(A, scale=A * B)),
]


@pytest.mark.parametrize(("ours", "peer"), PAIRS)
def test_arrays_of_parameters_broadcast_as_in_scipy(ours, peer):
    x = np.array([0.3, -1, 0.8])
    for question in ("logpdf", "pdf", "cdf", "sf", "logcdf", "logsf"):
        assert_allclose(getattr(ours, question)(x), getattr(peer, question)(x), atol=1e-15)
    assert_allclose(ours.quantile(0.2), peer.ppf(0.2))
    assert_allclose(ours.mean() / peer.mean(), 1)
    assert_allclose(ours.sd() / peer.std(), 1)
    assert_allclose(
        peer.cdf(ours.sample(4000, seed=1)).mean(axis=0), np.full((2, 3), 0.5), atol=0.02
    )


@pytest.mark.parametrize("answer", [*(ours for ours, _ in PAIRS), BetaBinomial(5, A, B)])
def test_questions_about_one_distribution_are_refused(answer):
    assert "<3 values>" in repr(answer)
    for ask in (answer.hdr, answer.mode, answer.equal_tailed, answer.probability):
        with pytest.raises(ValueError, match="arrays of parameters"):
            ask()


def test_beta_binomial_counts_of_several_groups():
    trials, y = pd.Series([5, 20, 7]), np.array([1, 20, 8])
    assert_allclose(BetaBinomial(trials, 2, B).logpdf(y), stats.betabinom.logpmf(y, trials, 2, B))
    assert BetaBinomial(4, 1e14, 1e14).pdf(2) == approx(6 / 16)


def test_a_regression_written_with_a_family_is_least_squares():
    x, y = np.arange(5.0), np.array([1.2, 2.7, 5.1, 7.3, 8.8])
    fit = laplace(lambda a, b: Normal(a + b * x, sd=0.3).logpdf(y).sum(), {"a": 0, "b": 0})
    assert fit.mean() == approx(np.polyfit(x, y, 1)[::-1])


def test_a_bad_entry_is_named():
    with pytest.raises(ValueError, match=r"sd\[1\] is -1"):
        Normal(0, sd=[1, -1])
    with pytest.raises(ValueError, match=r"a\[0\] is 0"):  # it would drop every entry's constant
        Beta([0, 1], 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_gamma_and_a_normal_from_two_quantiles(seed):
    shape, scale = np.exp(np.random.default_rng(seed).uniform(-3, 12, 2))
    gamma = Gamma.from_quantiles({p: stats.gamma.ppf(p, shape, scale=scale) for p in (0.9, 0.2)})
    assert (gamma.shape, 1 / gamma.rate) == approx((shape, scale), rel=1e-6)
    normal = Normal.from_quantiles({p: stats.norm.ppf(p, -shape, scale) for p in (0.5, 0.7)})
    assert (normal.mean(), normal.sd()) == approx((-shape, scale), rel=1e-6)
    with pytest.raises(ValueError, match="larger value"):
        Gamma.from_quantiles({0.1: 5, 0.9: 2})


@pytest.mark.parametrize("a", [1e9, 1e13, 1e17])
def test_a_very_concentrated_beta_binomial_is_a_binomial(a):
    ours = BetaBinomial([10, 20], a, 2 * a).logpdf([3, 4])
    assert_allclose(ours, stats.binom.logpmf([3, 4], [10, 20], 1 / 3), rtol=1e-7)


def test_a_change_of_variable_needs_one_distribution():
    with pytest.raises(ValueError, match="arrays of parameters"):
        Beta(A, 2).transform(transforms.logit)
