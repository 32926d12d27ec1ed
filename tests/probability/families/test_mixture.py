"""Mixtures, against sums of scipy's distributions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from course import (
    Beta,
    Discrete,
    Flat,
    Gamma,
    Mixture,
    Normal,
    ScaledInverseChiSquared,
    StudentT,
    from_scipy,
)


@pytest.mark.parametrize("seed", range(8))
def test_a_mixture_is_the_weighted_sum_of_its_parts(seed):
    rng = np.random.default_rng(seed)
    (a, b, sd), centre, weights = (
        np.exp(rng.uniform(-1, 3, 3)),
        rng.normal(),
        rng.dirichlet([2] * 3),
    )
    ours = Mixture([Beta(a, b), Gamma(b, rate=a), Normal(centre, sd=sd)], 7 * weights)
    peers = [stats.beta(a, b), stats.gamma(b, scale=1 / a), stats.norm(centre, sd)]

    def pdf(x):
        return weights @ [peer.pdf(x) for peer in peers]

    def cdf(x):
        return weights @ [peer.cdf(x) for peer in peers]

    p = np.linspace(0.001, 0.999, 200)
    x = ours.quantile(p)
    assert_allclose([cdf(x), ours.cdf(x), ours.sf(x)], [p, p, 1 - p], atol=1e-7)
    assert_allclose(ours.pdf(x), pdf(x))
    assert_allclose(ours.membership(x)[:, 2], weights[2] * peers[2].pdf(x) / pdf(x))
    first, second = (weights @ [peer.moment(k) for peer in peers] for k in (1, 2))
    assert (ours.mean(), ours.var()) == approx((first, second - first**2))
    assert ours.expect(lambda x: x * x) == approx(second)
    assert stats.kstest(ours.sample(3000, seed)[:1000], cdf).pvalue > 0.001
    region = ours.hdr(0.8)
    inside = np.array([value in region for value in x])
    assert np.diff(cdf(np.ravel(region.intervals)))[::2].sum() == approx(0.8, abs=1e-7)
    assert pdf(x[inside]).min() >= pdf(x[~inside]).max()


def test_counts_with_extra_zeros():
    counts = Mixture([Discrete([0], [1]), from_scipy(stats.poisson(6))], [0.3, 0.7])
    assert counts.hdr(0.9).intervals == [(0, 0), (2, 9)]
    assert counts.quantile([0.2, 0.5]).tolist() == [0, stats.poisson(6).ppf(2 / 7)]
    assert counts.probability(0, 0) == approx(0.3 + 0.7 * np.exp(-6))


def test_a_part_of_no_weight_has_no_say():
    answer = Mixture([Normal(0, sd=1), StudentT(1, 50)], [1, 0])
    assert (answer.mean(), answer.sd()) == (0, 1)
    assert_allclose(answer.hdr(0.95).intervals, [stats.norm.interval(0.95)])


def test_weights_and_parameters_may_be_arrays():
    w, mu = np.array([[0.2], [0.9]]), np.array([0, 1, 2])
    found = Mixture([Normal(mu, sd=1), Normal(5, sd=2)], [w, 1 - w]).pdf(1.5)
    assert_allclose(found, w * stats.norm.pdf(1.5, mu) + (1 - w) * stats.norm.pdf(1.5, 5, 2))


def test_an_hdr_asks_each_part_only_about_its_own_neighbourhood():
    asked = []

    class Watched(Normal):
        def pdf(self, x):
            asked.append(np.abs(x - self.centre).max())
            return super().pdf(x)

    assert len(Mixture([Watched(100 * i, sd=1) for i in range(5)]).hdr().intervals) == 5
    assert max(asked) < 10


@pytest.mark.parametrize(
    ("parts", "weights", "words"),
    [
        ({Beta(1, 1): 0.9, Beta(2, 2): 0.1}, None, "two lists"),
        ([], None, "one or more"),
        ([Beta(1, 1), Discrete([0], [1])], None, "all continuous or all discrete"),
        ([Beta(1, 1), Flat()], None, "improper"),
        ([Beta(1, 1), stats.norm()], None, "from_scipy"),
        ([Beta(1, 1)] * 2, [1], "2 parts need as many weights"),
        ([Beta(1, 1)] * 2, [2, -1], r"weights\[1\] is -1"),
    ],
)
def test_bad_parts_and_weights_are_named(parts, weights, words):
    with pytest.raises((TypeError, ValueError), match=words):
        Mixture(parts, weights)


def test_rounding_in_a_sum_does_not_move_a_quantile():
    assert Mixture([Discrete([k], [1]) for k in range(10)]).quantile(0.8) == 7


def test_an_infinite_mean_gives_an_infinite_variance():
    assert Mixture([Beta(1, 1), ScaledInverseChiSquared(1, variance=1)]).var() == np.inf


def test_a_region_reaches_the_very_end_of_a_part():
    assert Mixture([Gamma(1, rate=1), Gamma(1, rate=2)]).hdr().intervals[0][0] == 0


@pytest.mark.parametrize("size", [1, 100, 10_000])
def test_rounding_error_at_a_peak_is_not_taken_for_more_peaks(size):
    a, b = 80 * size, 60 * size
    answer = Mixture([Beta(a, b), Beta(a, b)])
    assert len(answer.knots[0]) < 50_000  # chasing it takes several hundred thousand
    assert answer.mode() == approx((a - 1) / (a + b - 2), abs=1e-4 * answer.sd())


def test_each_entry_of_an_array_of_weights_has_its_own_draws():
    share = np.array([0.1, 0.8])
    draws = Mixture([Normal(-50, sd=1), Normal(50, sd=1)], [1 - share, share]).sample(2000, seed=1)
    assert_allclose((draws > 0).mean(axis=0), share, atol=0.03)


def test_the_work_of_an_hdr_does_not_grow_as_the_square_of_the_parts():
    calls = []

    class Counted(Normal):
        def _logpdf(self, x):
            calls.append(np.size(x))
            return super()._logpdf(x)

        def _cdf(self, x):
            calls.append(np.size(x))
            return super()._cdf(x)

    def values_asked(parts):
        calls.clear()
        region = Mixture([Counted(50 * j, sd=1) for j in range(parts)]).hdr(0.95)
        assert region.length == approx(parts * 2 * stats.norm.ppf(0.975))
        return np.array([len(calls), sum(calls)])

    assert np.all(values_asked(40) < 6 * values_asked(10))
