"""Where there is a formula it is used, since the general search or integral is far slower."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import special, stats

from course import (
    Beta,
    BetaBinomial,
    Dirichlet,
    Discrete,
    Gamma,
    Mixture,
    Normal,
    ScaledInverseChiSquared,
    StudentT,
    from_scipy,
    grid,
    transforms,
    truncate,
)

NAMED = [
    (Beta(4, 2), stats.beta(4, 2)),
    (Gamma(5, rate=4), stats.gamma(5, scale=0.25)),
    (Normal(10, sd=2), stats.norm(10, 2)),
    (StudentT(5, 1, 3), stats.t(5, 1, 3)),
    (ScaledInverseChiSquared(8, variance=0.5), stats.invgamma(4, scale=2)),
    (from_scipy(stats.weibull_min(2)), stats.weibull_min(2)),
]
LOG_ODDS = Beta(3, 1).transform(transforms.logit), stats.genlogistic(3)
CHANGED = Gamma(4, rate=2).transform(transforms.power(-1)), stats.invgamma(4, scale=2)
COUNT = BetaBinomial(20, 4, 2), stats.betabinom(20, 4, 2)
P = np.array([1e-6, 0.2, 0.7])


@pytest.fixture
def formulas_only(monkeypatch):
    for name in ("first_reaching", "expectation", "series", "log_far_tail"):
        monkeypatch.delitem(Beta.quantile.__globals__, name)


@pytest.mark.parametrize(("ours", "peer"), [*NAMED, LOG_ODDS, CHANGED])
def test_quantiles_from_either_end(ours, peer, formulas_only):
    assert_allclose(ours.quantile(P), peer.ppf(P), rtol=1e-8)
    assert_allclose(ours.upper_quantile(P), peer.isf(P), rtol=1e-8)


def test_quantiles_of_a_truncation_and_of_a_grid(formulas_only):
    assert_allclose(truncate(Normal(0, sd=1), low=0).quantile(P), stats.halfnorm.ppf(P))
    assert_allclose(grid(lambda x: 0 * x, {"x": (0, 1)}, 10)["x"].quantile(P), P)


@pytest.mark.parametrize(("ours", "peer"), [*NAMED, LOG_ODDS, COUNT])
def test_the_mean(ours, peer, formulas_only):
    assert ours.mean() == approx(peer.mean())


@pytest.mark.parametrize(("ours", "peer"), [*NAMED, LOG_ODDS])
def test_the_variance(ours, peer, formulas_only):
    assert ours.var() == approx(peer.var())


def test_a_normal_far_beyond_where_floats_underflow_or_overflow(formulas_only):
    assert Normal(0, sd=1).logsf(50) == approx(float(mp.log(mp.ncdf(-50))), rel=1e-14)
    assert Normal(0, sd=1e200).sd() == 1e200


@pytest.mark.parametrize(("ours", "peer"), [*NAMED, COUNT])
def test_a_family_becomes_the_scipy_family_of_its_name(ours, peer):
    assert ours.to_scipy().dist.name == peer.dist.name
    assert_allclose(ours.to_scipy().ppf(P), peer.ppf(P))


@pytest.mark.parametrize(
    ("answer", "draw"),
    [
        (Beta(4, 2), lambda rng: rng.beta(4, 2, 5)),
        (Gamma(5, rate=4), lambda rng: rng.gamma(5, 0.25, 5)),
        (Normal(10, sd=2), lambda rng: rng.normal(10, 2, 5)),
        (StudentT(5), lambda rng: rng.standard_t(5, 5)),
        (ScaledInverseChiSquared(8, variance=0.5), lambda rng: 1 / rng.gamma(4, 0.5, 5)),
        (Normal(0, sd=1).transform(transforms.exp), lambda rng: np.exp(rng.normal(size=5))),
    ],
)
def test_a_seed_gives_the_draws_that_numpy_gives(answer, draw):
    assert_array_equal(answer.sample(5, seed=1), draw(np.random.default_rng(1)))


def test_a_mixture_draws_from_its_parts(formulas_only):
    draws = Mixture([Normal(-50, sd=1), Normal(50, sd=1)], [1, 3]).sample(4000, seed=1)
    assert (draws[:2000] > 0).mean() == approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("answer", "x", "tail"),
    [
        (ScaledInverseChiSquared(2, variance=1), 1e30, 1e-30),
        (from_scipy(stats.expon()), 70, np.exp(-70)),
        (Beta(1, 1).transform(transforms.logit), 70, np.exp(-70)),
        (Normal(0, sd=1).transform(transforms.exp), np.exp(12), special.ndtr(-12)),
        (Mixture([Gamma(1, rate=1), Gamma(1, rate=9)]), 70, np.exp(-70) / 2),
        (truncate(Gamma(1, rate=1), low=3), 73, np.exp(-70)),
        (Discrete([1, 2], [1, 1e-30]), 1, 1e-30),
        (grid(lambda x: -x, {"x": (0, 200)}, 200)["x"], 70, np.exp(-70)),
    ],
)
def test_an_upper_tail_that_is_too_small_to_take_from_one(answer, x, tail):
    assert answer.sf(x) == approx(tail, rel=1e-9, abs=0)


def test_a_lower_tail_that_is_too_small_to_take_from_one():
    assert Normal(0, sd=1).probability(high=-12) == approx(special.ndtr(-12), rel=1e-9, abs=0)


def test_the_log_tail_of_a_mixture_whose_mass_lies_beyond_a_gap():
    rare = Mixture([Normal(0, sd=1), Normal(200, sd=1)], [1, 1e-300])
    assert rare.logsf(100) == approx(np.log(1e-300))


@pytest.mark.parametrize("df", [1e9, 1e11])
def test_the_hdr_of_a_variance_that_is_very_well_known(df):
    # So near a Gaussian, the skew moves both ends by the same small amount.
    ((low, high),) = ScaledInverseChiSquared(df, variance=1).hdr(0.95).intervals
    sd, z = np.sqrt(2 / df), stats.norm.ppf(0.975)
    shift = (4 * z * z / 3 - 2) / df
    assert (low - 1 - shift, high - 1 - shift) == approx((-z * sd, z * sd), rel=1e-7, abs=0)


def test_the_hdr_of_a_t_too_wide_for_its_density_to_tell_values_apart():
    half = stats.t.ppf(0.5 + 5e-8, 5)
    assert StudentT(5).hdr(1e-7).intervals == [approx((-half, half), rel=1e-6, abs=0)]


def test_families_are_equal_by_kind_and_parameters():
    assert len({Beta(2, 3), Beta(2.0, 3.0), Gamma(2, rate=3), Beta(3, 2)}) == 3
    assert Beta(2, 3) != Gamma(2, rate=3)
    assert len({Dirichlet([1, 2]), Dirichlet([1.0, 2.0]), Dirichlet([2, 1])}) == 2
