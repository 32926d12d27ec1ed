"""Highest density regions, against closed forms and high-precision solutions."""

import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course import (
    Beta,
    BetaBinomial,
    Discrete,
    Gamma,
    Mixture,
    Normal,
    StudentT,
    from_scipy,
    grid,
    transforms,
)
from course.probability.numerics.water_line import root

mp.mp.dps = 40
Z95 = 1.959963984540054


def mixture(*parts):
    return Mixture([Normal(mean, sd=sd) for _, mean, sd in parts], [w for w, _, _ in parts])


def assert_ends(region, expected):
    """Each end is good to 1e-8 of the region's length, or to a few floating-point steps."""
    found, expected = np.array(region.intervals), np.array(expected, dtype=float)
    assert found.shape == expected.shape
    allowed = np.maximum(1e-8 * np.diff(expected).sum(), 4 * np.spacing(np.abs(expected)))
    assert np.all(np.abs(found - expected) <= allowed), (found, expected)


def solve(log_density, region, mass):
    """Polish a two-sided interval with mpmath: equally high ends, and the right mass between."""
    ((low, high),) = region.intervals
    width = mp.mpf(high) - low

    def conditions(s, t):
        a, b = low + s * width, high + t * width
        held = mp.quad(lambda x: mp.exp(log_density(x)), mp.linspace(a, b, 5))
        return log_density(a) - log_density(b), held - mass

    s, t = mp.findroot(conditions, (0, 0), tol=1e-26)
    return [(low + s * width, high + t * width)]


@pytest.mark.parametrize(
    ("a", "b", "mass"),
    [(4, 2, 0.95), (4, 2, 1e-4), (4, 2, 0.999999), (2, 2e9, 0.99), (1e11, 3e11, 0.95),
     (1.5, 1.2, 0.5), (1.000001, 1.000002, 0.5), (241946, 251528, 0.68)],
)  # fmt: skip
def test_beta(a, b, mass):
    a, b = mp.mpf(a), mp.mpf(b)
    constant = mp.log(mp.beta(a, b))
    region = Beta(float(a), float(b)).hdr(mass)
    exact = solve(lambda x: (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) - constant, region, mass)
    assert_ends(region, exact)


@pytest.mark.parametrize(("shape", "rate"), [(5, 3.3), (2, 1e-12), (3.5, 1e12), (1e10, 7)])
def test_gamma(shape, rate):
    constant = shape * mp.log(rate) - mp.loggamma(shape)
    region = Gamma(shape, rate=rate).hdr(0.9)
    assert_ends(region, solve(lambda x: (shape - 1) * mp.log(x) - rate * x + constant, region, 0.9))


@pytest.mark.parametrize(
    ("answer", "mass", "expected"),
    [
        (Beta(1, 11), 0.95, [(0, 1 - 0.05 ** (1 / 11))]),
        (Beta(4, 1), 0.95, [(0.05**0.25, 1)]),
        (Beta(0.1, 1), 0.5, [(0, 0.5**10)]),
        (Beta(1, 1e9), 0.95, [(0, -math.expm1(math.log(0.05) / 1e9))]),
        (
            Beta(0.5, 0.5),
            0.9,
            [(0, math.sin(0.225 * math.pi) ** 2), (math.cos(0.225 * math.pi) ** 2, 1)],
        ),
        (Gamma(1, rate=2), 0.95, [(0, math.log(20) / 2)]),
        (Normal(1e9, sd=1e-4), 0.95, [(1e9 - Z95 * 1e-4, 1e9 + Z95 * 1e-4)]),
        (Normal(0, sd=1e-200), 0.95, [(-Z95 * 1e-200, Z95 * 1e-200)]),
        (StudentT(1), 0.999, [(-1 / math.tan(0.0005 * math.pi), 1 / math.tan(0.0005 * math.pi))]),
        (Beta(2, 1).transform(transforms.linear(-2, 1)), 0.75, [(-1, 0)]),
        (Beta(4, 2), 1, [(0, 1)]),
    ],
)
def test_closed_forms(answer, mass, expected):
    assert_ends(answer.hdr(mass), expected)
    assert_ends(from_scipy(answer.to_scipy()).hdr(mass), expected)
    assert answer.hdr(mass).mass == pytest.approx(mass, abs=1e-4)


@pytest.mark.skipif(not hasattr(stats, "Mixture"), reason="needs scipy 1.15")
def test_distributions_of_the_new_style():
    end = stats.truncnorm(1, 2).ppf(0.9)
    assert_ends(from_scipy(stats.truncate(stats.Normal(), 1, 2)).hdr(0.9), [(1, end)])
    pair = stats.Mixture([stats.Normal(mu=mu, sigma=1) for mu in (-50, 50)], weights=[0.5, 0.5])
    assert_ends(from_scipy(pair).hdr(0.95), [(-50 - Z95, -50 + Z95), (50 - Z95, 50 + Z95)])


def test_pareto_tail():
    assert_ends(from_scipy(stats.pareto(0.5)).hdr(0.95), [(1, 400)])


def test_two_distant_peaks():
    region = mixture((0.5, -50, 1), (0.5, 50, 1)).hdr(0.95)
    assert_ends(region, [(-50 - Z95, -50 + Z95), (50 - Z95, 50 + Z95)])


@pytest.mark.parametrize(
    "parts",
    [
        [(0.999, 0, 1), (0.001, 1e6, 1e-5)],
        [(0.5, -1e4, 1e-3), (0.3, 0, 1e-4), (0.2, 7e5, 1e-3)],
        [(0.99999, 0, 1), (0.00001, 3.5, 1e-8)],
        [(0.05, 10.0**k, 0.01) for k in np.linspace(0, 6, 20)],
    ],
)
def test_narrow_peaks_each_get_a_piece_with_level_ends(parts):
    answer = mixture(*parts)
    region = answer.hdr(0.9)
    assert len(region.intervals) == len(parts)
    assert all(mean in region for _, mean, _ in parts)
    heights = answer.pdf(np.ravel(region.intervals))
    assert_allclose(heights, heights[0], rtol=1e-3)
    held = sum(
        weight * np.diff(stats.norm.cdf(region.intervals, mean, sd)).sum()
        for weight, mean, sd in parts
    )
    assert held == pytest.approx(0.9, abs=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_nothing_outside_is_denser_than_anything_inside(seed):
    rng = np.random.default_rng(seed)
    a, b = np.exp(rng.uniform(-1.5, 4, 2))
    peer = [stats.beta(a, b), stats.gamma(a, scale=1 / b), stats.dweibull(a / 4 + 0.5)][seed % 3]
    answer = [Beta(a, b), Gamma(a, rate=b), from_scipy(peer)][seed % 3]
    mass = rng.uniform(0.05, 0.99)
    region = answer.hdr(mass)
    assert np.diff(peer.cdf(region.intervals)).sum() == pytest.approx(mass, abs=1e-8)
    x = peer.ppf(np.linspace(0.001, 0.999, 500))
    inside = np.array([value in region for value in x])
    assert peer.pdf(x[inside]).min() >= peer.pdf(x[~inside]).max() * (1 - 1e-9)


@pytest.mark.parametrize(
    "flat",
    [
        Beta(1, 1),
        from_scipy(stats.uniform()),
        grid(lambda x: 0 * x, {"x": (0, 1)})["x"],
        grid(lambda x: 0 * x, {"x": (0, 1)}, points=7)["x"],
        Gamma(1, rate=1).transform(transforms.linear(-1)).transform(transforms.exp),
    ],
)
def test_ties_go_to_the_middle(flat):
    assert_allclose(flat.hdr(0.8).intervals, [(0.1, 0.9)], atol=1e-9)
    assert flat.mode() == pytest.approx(0.5, abs=1e-3)


def test_a_tie_below_a_peak_keeps_the_peak():
    steps = stats.rv_histogram(([1, 1, 1, 5], [0, 1, 2, 3, 4]))
    assert_allclose(from_scipy(steps).hdr(0.75).intervals, [(2, 4)], atol=1e-9)


@pytest.mark.parametrize(
    "answer", [BetaBinomial(1000, 3, 30), from_scipy(stats.betabinom(1000, 3, 30))]
)
def test_beta_binomial(answer):
    region = answer.hdr(0.95)
    assert region.intervals == [(10, 189)]
    assert region.mass == pytest.approx(0.95031, abs=5e-6)


def test_discrete_shapes():
    assert BetaBinomial(10, 0.2, 0.2).hdr(0.7).intervals == [(0, 1), (9, 10)]
    assert BetaBinomial(10, 1, 1).hdr(0.25).intervals == [(4, 6)]
    assert Discrete([0.5, 2, 7], [0.5, 0.1, 0.4]).hdr(0.9).intervals == [(0.5, 0.5), (7, 7)]
    harmonic = np.cumsum(1 / np.arange(1, 100) ** 2) * 6 / math.pi**2
    assert from_scipy(stats.zipf(2)).hdr(0.99).intervals == [(1, harmonic.searchsorted(0.99) + 1)]
    ((low, high),) = from_scipy(stats.poisson(1e8)).hdr(0.95).intervals
    assert (low, high) == pytest.approx((1e8 - Z95 * 1e4, 1e8 + Z95 * 1e4), abs=2)


def test_a_percentage_is_refused_with_the_fix():
    with pytest.raises(ValueError, match=r"mass .* not 95; for 95% write 0\.95"):
        Beta(4, 2).hdr(95)


@pytest.mark.parametrize("answer", [Normal(0, sd=1), Gamma(3, rate=1), Beta(900, 900)])
def test_all_of_the_mass_takes_all_of_the_support(answer):
    assert answer.hdr(1).intervals == [answer.support]


def test_a_shore_that_rounding_hides_is_put_at_the_nearer_end():
    assert root(lambda x: x + 1e-17, 0, 1) == 0
