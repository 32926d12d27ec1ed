"""The mean of a function under any answer, and the moments after a change of variable."""

import math

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

from course import (
    Beta,
    BetaBinomial,
    Discrete,
    Draws,
    Gamma,
    Independent,
    MultivariateNormal,
    Normal,
    StudentT,
    from_scipy,
    grid,
    transforms,
    truncate,
)

SQUARE = transforms.Transform("square", np.square, np.sqrt, lambda x: 2 * x)


@pytest.mark.parametrize("seed", range(10))
def test_a_loss_with_a_kink_and_a_condition_with_two_jumps(seed):
    rng = np.random.default_rng(seed)
    a, b = np.exp(rng.uniform(-1.5, 6, 2))
    low, high = special.betaincinv(a, b, rng.uniform(0.1, 0.9) + np.array([0, 0.003]))
    shortfall = a / (a + b) * special.betaincc(a + 1, b, low) - low * special.betaincc(a, b, low)
    assert Beta(a, b).expect(lambda theta: max(theta - low, 0)) == approx(shortfall, rel=1e-6)
    assert Beta(a, b).expect(lambda theta: low < theta < high) == approx(0.003, abs=1e-7)


@pytest.mark.parametrize(
    ("answer", "peer"),
    [
        (Beta(2, 1.2).transform(transforms.odds), stats.betaprime(2, 1.2)),
        (Beta(2, 2.1).transform(transforms.odds), stats.betaprime(2, 2.1)),
        (Gamma(2.05, rate=1).transform(transforms.power(-1)), stats.invgamma(2.05)),
        (Normal(0, sd=10).transform(transforms.exp), stats.lognorm(10)),
        (StudentT(2.1).transform(transforms.linear(2, 3)), stats.t(2.1, 3, 2)),
        (Gamma(1, rate=2.2).transform(transforms.exp), stats.pareto(2.2)),
        (Gamma(1, rate=1).transform(transforms.exp), stats.pareto(1)),
        (Normal(1e9, sd=1e-3).transform(transforms.linear(2)), stats.norm(2e9, 2e-3)),
        (Normal(0, sd=1e-100).transform(transforms.linear(2)), stats.norm(0, 2e-100)),
        (truncate(Normal(10, sd=1), 0).transform(SQUARE), stats.ncx2(1, 100)),
    ],
)
def test_moments_are_finite_exactly_when_they_exist(answer, peer):
    assert answer.mean() == approx(peer.mean(), rel=1e-6, abs=1e-110)
    assert answer.var() == approx(peer.var(), rel=1e-5, abs=0)


def test_expectations_that_do_not_exist():
    assert StudentT(4).expect(lambda x: x**4) == math.inf
    assert Gamma(1, rate=1).expect(np.exp) == math.inf
    assert Beta(4, 1).transform(transforms.odds).var() == math.inf
    assert math.isnan(StudentT(1).expect(lambda x: x))
    assert math.isnan(Normal(1, sd=1).expect(lambda x: 1 / x**2))


@pytest.mark.parametrize(
    ("answer", "change", "words"),
    [
        (Normal(10, sd=1), SQUARE, "only rise or only fall"),
        (Normal(1e6, sd=1), SQUARE, "only rise or only fall"),
        (Beta(50, 2), transforms.Transform("bump", lambda x: x * (x - 0.1), abs, abs), "only rise"),
        (Beta(2, 2).transform(transforms.linear(-1)), SQUARE, "inverse of square"),
    ],
)
def test_a_change_must_be_one_to_one_over_the_whole_support(answer, change, words):
    with pytest.raises(ValueError, match=words):
        answer.transform(change)


def test_a_change_may_have_only_a_limit_at_infinity():
    share = transforms.Transform(
        "share", lambda x: x / (1 + x), transforms.odds, lambda x: (1 + x) ** -2
    )
    answer = from_scipy(stats.betaprime(4, 2)).transform(share)
    assert (*answer.support, answer.mean()) == approx((0, 1, 2 / 3))


def test_discrete_values_that_meet_add_their_probabilities():
    assert Discrete([-1, 1, 2], [1, 1, 2]).transform(SQUARE).pdf([1, 4]) == approx([0.5, 0.5])


def test_every_kind_of_answer_has_an_expectation():
    assert BetaBinomial(3, 1, 1).expect(math.factorial) == approx((1 + 1 + 2 + 6) / 4)
    assert from_scipy(stats.poisson(3)).expect(lambda k: 0.5**k) == approx(math.exp(-1.5))
    assert Draws([0.1, 0.5]).expect(lambda x: max(x, 0.3)) == approx(0.4)
    result = grid(lambda a, b: -(a * a + (b - a) ** 2) / 2, {"a": (-8, 8), "b": (-11, 11)})
    assert result["a"].expect(math.cos) == approx(math.exp(-0.5))
    assert result.expect(lambda a, b: a * b) == approx(1)
    pair = MultivariateNormal([0, 0], [[1, 1], [1, 2]], names=["a", "b"])
    assert pair.expect(lambda a, b: max(a, b)) == approx(1 / math.sqrt(math.tau), abs=2e-4)
    assert pair.expect(lambda b: math.exp(b)) == approx(math.e, rel=1e-9)
    with pytest.raises(TypeError, match="one number for each value"):
        Beta(1, 1).expect(lambda theta: [theta, theta])


def test_two_independent_proportions():
    both = Independent(new=Beta(10, 90), old=Beta(5, 95))
    odds_ratio = both.derive(lambda new, old: new / (1 - new) * (1 - old) / old)
    assert odds_ratio.mean() == approx(10 / 89 * 95 / 4, abs=1e-3)
    better, _ = integrate.quad(lambda x: stats.beta.pdf(x, 10, 90) * stats.beta.cdf(x, 5, 95), 0, 1)
    assert both.expect(lambda new, old: new > old) == approx(better, abs=3e-4)
    assert abs(both.sample(10_000, seed=1).corr()[0, 1]) < 0.03
    with pytest.raises(ValueError, match="improper"):
        Independent(a=Beta(0, 0))


def test_rounding_error_is_not_chased():
    sizes = []
    Normal(1e9, sd=1e-3).expect(lambda x: sizes.append(x.size) or x, vectorised=True)
    assert sum(sizes) < 20_000


@pytest.mark.parametrize("t", [1, 3])
def test_a_wave_in_a_long_tail_is_no_divergence(t):
    found = StudentT(1).expect(lambda x: np.cos(t * x), vectorised=True)
    assert found == approx(math.exp(-t), abs=1e-6)


@pytest.mark.parametrize("power", [1.2, 2, 2.5, 2.8])
def test_a_tail_too_long_to_sum_is_refused_early(power, monkeypatch):
    peer, sizes = stats.zipf(power), []
    monkeypatch.setattr(peer, "pmf", lambda k: sizes.append(k.size) or stats.zipf.pmf(k, power))
    with pytest.raises(ValueError, match="spreads over more than"):
        from_scipy(peer).expect(math.log)
    assert max(sizes) < 200_000


@pytest.mark.parametrize("cut", [-0.47, 0.3, 2.05])
def test_a_step_inside_the_cells_of_a_grid(cut):
    cube = grid(lambda a, b, c: -(a * a + b * b + c * c) / 2, dict.fromkeys("abc", (-6, 6)))
    assert cube.expect(lambda a: a > cut) == approx(stats.norm.sf(cut), abs=0.002)
    assert cube.expect(lambda a: a if a > cut else 0) == approx(stats.norm.pdf(cut), abs=0.003)
    assert cube.expect(lambda a, b: a - b > cut) == approx(stats.norm.sf(cut / 2**0.5), abs=0.002)
    assert cube.expect(lambda a, b: (a - b) ** 2) == approx(2, abs=1e-6)


def test_a_function_that_draws_random_numbers():
    rng = np.random.default_rng(1)
    assert Independent(p=Beta(8, 2)).expect(lambda p: rng.random() < p) == approx(0.8, abs=0.01)
    dice = grid(lambda j, k: 0 * j * k, {"j": [2, 3, 4], "k": [6, 8, 12]})
    assert dice.expect(lambda k: rng.integers(k) == 0) == approx(1 / 8, abs=0.01)
    assert dice.expect(lambda j, k: rng.normal(j + k)) == approx(3 + 26 / 3, abs=0.02)


def test_equal_answers_never_tie():
    both = Independent(a=Beta(30, 70), b=Beta(30, 70))
    assert both.expect(lambda a, b: a == b) == 0
    assert both.expect(lambda a, b: a > b) == approx(0.5, abs=5e-4)


def test_a_function_of_counts_that_grows_as_their_tail_falls():
    assert from_scipy(stats.nbinom(3, 0.5)).expect(lambda k: 1.9**k) == approx(1000)
    assert from_scipy(stats.geom(0.5)).expect(lambda k: 2**k) == math.inf  # St Petersburg


@pytest.mark.parametrize("a", [0.001, 0.01, 3])
def test_the_log_of_a_vague_gamma(a):
    ours, peer = Gamma(a, rate=2).transform(transforms.log), stats.loggamma(a, -math.log(2))
    assert (ours.mean(), ours.var()) == approx(peer.stats())


def test_a_log_beside_a_steep_pole():
    exact = special.digamma(0.1) - special.digamma(0.2)
    assert Beta(0.1, 0.1).expect(lambda p: np.log(1 - p)) == approx(exact, rel=1e-3)
    assert Gamma(0.01, rate=1).expect(np.log) == approx(special.digamma(0.01), rel=1e-3)


def test_a_value_with_no_probability_need_have_no_image():
    assert Discrete([0.2, 0.5, 1], [1, 1, 0]).transform(transforms.odds).mean() == approx(0.625)


@pytest.mark.parametrize(("shape", "rate"), [(2, 1.01), (2, 1.0001), (0.5, 2.001), (40, 1e9)])
def test_moments_that_come_from_where_exp_overflows(shape, rate):
    with mp.workdps(50):
        first, second = ((rate / (mp.mpf(rate) - k)) ** shape for k in (1, 2))
        variance = float(second - first**2) if rate > 2 else math.inf
    answer = Gamma(shape, rate=rate).transform(transforms.exp)
    assert answer.mean() == approx(float(first), rel=1e-9)
    assert answer.var() == approx(variance, rel=1e-9, abs=0)


def test_a_grid_averages_a_function_of_none_or_one_of_its_parameters():
    result = grid(lambda a, b: -((a - 1) ** 2 + b * b) / 2, {"a": (-7, 9), "b": (-8, 8)})
    assert result.expect(lambda: 3) == 3
    assert result.expect(lambda a: a > 0) == approx(stats.norm.cdf(1), abs=2e-4)
