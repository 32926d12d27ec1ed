"""The logs of both tails, and distributions that are cut short."""

import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from course import (
    Beta,
    BetaBinomial,
    Draws,
    Flat,
    Gamma,
    Mixture,
    Normal,
    StudentT,
    from_scipy,
    grid,
    transforms,
    truncate,
)


def upper_gamma(shape, x):
    return mp.gammainc(shape, x, regularized=True)


def lower_beta(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True)


@pytest.mark.parametrize(
    ("found", "exact"),
    [
        (lambda: Gamma(3, rate=2).logsf(1000), lambda: upper_gamma(3, 2000)),
        (lambda: Gamma(0.3, rate=1e-9).logsf(1e15), lambda: upper_gamma(0.3, 1e6)),
        (lambda: Gamma(300, rate=2).logcdf(0.1), lambda: mp.gammainc(300, 0, 0.2) / mp.gamma(300)),
        (lambda: Beta(2000, 30).logcdf(0.2), lambda: lower_beta(2000, 30, 0.2)),
        (lambda: Beta(30, 2000).logsf(0.8), lambda: lower_beta(2000, 30, 0.2)),
        (lambda: StudentT(500).logsf(300), lambda: lower_beta(250, 0.5, 500 / 90_500) / 2),
        (lambda: Normal(5, sd=2).logcdf(-195), lambda: mp.ncdf(-100)),
        (
            lambda: Normal(0, sd=1).transform(transforms.exp).logsf(1e30),
            lambda: mp.ncdf(-mp.log(1e30)),
        ),
        (lambda: from_scipy(stats.weibull_min(2)).logsf(100), lambda: mp.exp(-10_000)),
        (lambda: from_scipy(stats.poisson(1000)).logcdf(3), lambda: upper_gamma(4, 1000)),
        (lambda: from_scipy(stats.geom(0.5)).logsf(5000), lambda: mp.mpf(2) ** -5000),
        (
            lambda: Mixture([Gamma(1, rate=1), Gamma(1, rate=9)]).logsf(1e4),
            lambda: mp.exp(-1e4) / 2,
        ),
    ],
)
def test_a_tail_that_underflows_keeps_its_log(found, exact):
    assert found() == approx(float(mp.log(exact())), rel=1e-10)


def test_log_tails_near_one_and_off_the_support():
    assert Gamma(1, rate=1).logcdf(100) == approx(-math.exp(-100), rel=1e-9, abs=0)
    assert Gamma([1, 1], rate=[1, 2]).logsf([[-1], [1e4], [np.inf]]) == approx(
        np.array([[0, 0], [-1e4, -2e4], [-np.inf, -np.inf]])
    )
    assert Draws([0.1, 0.5, 0.9]).logsf([0.3, 0.91]) == approx([math.log(2 / 3), -np.inf])
    tabulated = grid(lambda x: -x * x / 2, {"x": (-20, 20)}, points=20_000)["x"]
    assert tabulated.logsf(12) == approx(stats.norm.logsf(12), abs=1e-3)


@pytest.mark.parametrize("ends", [(-1, 2), (0, np.inf), (-np.inf, -6), (45, np.inf), (-60, -59.9)])
def test_a_truncated_normal_against_scipy(ends):
    ours, peer = truncate(Normal(0, sd=1), *ends), stats.truncnorm(*ends)
    p = np.array([0.001, 0.3, 0.9])
    x = peer.ppf(p)
    assert_allclose([ours.quantile(p), ours.cdf(x), ours.sf(x)], [x, p, 1 - p], rtol=1e-7)
    assert_allclose(ours.logpdf([*x, 99, -99]), peer.logpdf([*x, 99, -99]), atol=1e-9)
    assert (ours.mean(), ours.sd()) == approx((peer.mean(), peer.std()), rel=1e-5)
    assert stats.kstest(ours.sample(1000, seed=1), peer.cdf).pvalue > 0.01
    assert np.diff(peer.cdf(ours.hdr(0.9).intervals)).sum() == approx(0.9)
    assert ours.mode() == approx(np.clip(0, *ends))


def test_each_observation_may_have_its_own_mean_and_limit():
    mean, low, y = np.array([0, 1, 2]), np.array([0, -1, 3]), np.array([1, -0.5, 2.5])
    expected = stats.truncnorm.logpdf(y, (low - mean) / 2, np.inf, mean, 2)
    assert_allclose(truncate(Normal(mean, sd=2), low).logpdf(y), expected)


def test_truncated_counts_and_draws_keep_their_ends():
    seen = truncate(from_scipy(stats.poisson(2)), low=1)
    assert (seen.pdf(0), seen.mean(), seen.median()) == approx((0, 2 / -math.expm1(-2), 2))
    assert seen.hdr(0.9).intervals == [(1, 4)]
    assert truncate(BetaBinomial(10, 1, 1), 2.5, 6).pdf([2, 3, 6, 7]) == approx([0, 0.25, 0.25, 0])
    assert truncate(Draws([0.1, 0.5, 0.9]), low=0.5).mean() == approx(0.7)
    with pytest.raises(ValueError, match="too far out"):
        truncate(from_scipy(stats.poisson(2)), low=500).mean()


@pytest.mark.parametrize("ends", [(2, None), (0.7, 0.3), (0.5, 0.5), (math.nan, 1)])
def test_an_empty_range_is_refused(ends):
    with pytest.raises(ValueError):
        truncate(Beta(2, 2), *ends)


def test_a_flat_prior_between_limits_is_uniform():
    uniform = truncate(Flat(), 2, 10)
    assert (uniform.pdf(3), uniform.pdf(11), uniform.mean(), uniform.var()) == approx(
        (1 / 8, 0, 6, 64 / 12)
    )
