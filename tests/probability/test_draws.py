"""Answers from draws, and the smooth densities behind their HDRs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

from course import Beta, Draws, Normal, rejection, transforms

SEEDS = pytest.mark.parametrize("seed", range(5))


def random_walk(step, size, rng):
    x, path = 0.0, []
    for jump, threshold in zip(rng.normal(0, step, size), np.log(rng.random(size)), strict=True):
        x += jump if threshold < (x * x - (x + jump) ** 2) / 2 else 0
        path.append(x)
    return path


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series])
def test_summaries_are_numpys(kind):
    values = np.random.default_rng(0).normal(size=101)
    draws = Draws(kind(values))
    assert (draws.mean(), draws.sd()) == pytest.approx((values.mean(), values.std(ddof=1)))
    assert_allclose(draws.quantile([0, 0.123, 0.5, 1]), np.quantile(values, [0, 0.123, 0.5, 1]))
    assert draws.probability(0.5, 1) == pytest.approx(np.mean((values >= 0.5) & (values <= 1)))


@SEEDS
@pytest.mark.parametrize("order", [np.asarray, np.sort, np.random.default_rng(0).permutation])
def test_two_peaks_give_two_pieces(seed, order):
    values = np.random.default_rng(seed).normal(np.repeat([-50, 50], 10_000))
    assert_allclose(
        Draws(order(values)).hdr(0.95).intervals, [(-51.96, -48.04), (48.04, 51.96)], atol=0.15
    )


@SEEDS
def test_a_small_narrow_distant_peak_gets_its_own_piece(seed):
    rng = np.random.default_rng(seed)
    values = np.where(
        rng.random(20_000) < 0.02, rng.normal(1e3, 0.01, 20_000), rng.normal(size=20_000)
    )
    assert_allclose(Draws(values).hdr(0.95).intervals, [(-1.95, 1.95), (999.98, 1000.02)], atol=0.1)


@SEEDS
@pytest.mark.parametrize("step", [0.2, 1, 2.4, 10])
def test_correlated_draws_give_one_piece(seed, step):
    path = random_walk(step, 20_000, np.random.default_rng(seed))
    assert_allclose(Draws(path).hdr(0.95).intervals, [(-1.96, 1.96)], atol=0.4)


@SEEDS
@pytest.mark.parametrize(
    ("peer", "expected", "tolerance"),
    [
        (stats.beta(4, 2), [(0.3299, 0.9740)], 0.012),
        (stats.beta(0.5, 0.5), [(0, 0.4608), (0.5392, 1)], 0.08),
        (stats.expon(), [(0, 2.996)], 0.12),
        (stats.cauchy(), [(-12.7, 12.7)], 1.7),
        (stats.norm(1e9, 1e-3), [(1e9 - 1.96e-3, 1e9 + 1.96e-3)], 8e-5),
    ],
)
def test_shapes(seed, peer, expected, tolerance):
    draws = Draws(peer.rvs(20_000, random_state=seed), bounds=peer.support())
    assert_allclose(draws.hdr(0.95).intervals, expected, atol=tolerance, rtol=0)
    assert draws.hdr(0.95).mass == pytest.approx(0.95, abs=1e-3)


@SEEDS
def test_the_density_respects_a_bound(seed):
    draws = Draws(np.random.default_rng(seed).exponential(size=20_000), bounds=(0, None))
    assert 0.85 < draws.pdf(0) < 1.1
    assert draws.pdf(-1e-9) == 0
    x = np.linspace(0, 15, 30_001)
    assert np.trapezoid(draws.pdf(x), x) == pytest.approx(1, abs=1e-3)
    assert np.abs(draws.pdf(x) - np.exp(-x)).max() < 0.08


def test_whole_numbers_are_discrete():
    draws = Draws([0, 0, 0, 1, 3, 3, 3, 3, 4, 4])
    assert (draws.pdf(3), draws.mode(), draws.probability(3, 4)) == pytest.approx((0.4, 3, 0.6))
    assert draws.hdr(0.9).intervals == [(0, 0), (3, 4)]
    assert Draws(draws.values.astype(float)).hdr(0.9).intervals == [(0, 0), (3, 4)]
    assert Draws([True, False, True, True]).mean() == 0.75


@pytest.mark.parametrize(
    "values", [[2.5], [2.5] * 50, [1.0, 2.0], [1.0] * 99 + [2.0], [0.1, 0.5, 0.7]]
)
def test_very_few_values_still_answer(values):
    region = Draws(values).hdr(0.9)
    assert np.median(values) in region
    assert np.mean([value in region for value in values]) == region.mass >= 0.9


@pytest.mark.parametrize("size", [2, 3, 5, 9, 20, 77, 1001])
@pytest.mark.parametrize("mass", [0.3, 0.5, 0.9])
def test_an_hdr_holds_its_mass_with_at_most_a_draw_at_each_end_to_spare(size, mass):
    region = Draws(np.random.default_rng(size).normal(size=size)).hdr(mass)
    assert mass <= region.mass + 1e-12 <= mass + 2 / size + 2e-12


def test_draws_with_no_spread():
    draws = Draws(np.full(1000, 0.3))
    assert (draws.mean(), draws.sd(), draws.mode(), draws.mcse()) == (0.3, 0, 0.3, 0)
    assert repr(draws) == "1,000 draws: mean 0.3, sd 0"


@SEEDS
def test_a_point_mass_comes_first(seed):
    rng = np.random.default_rng(seed)
    draws = Draws(np.where(rng.random(20_000) < 0.5, 0, rng.normal(5, 1, 20_000)))
    assert (draws.mode(), draws.hdr(0.4).intervals) == (0, [(0, 0)])
    assert_allclose(draws.hdr(0.975).intervals, [(0, 0), (3.04, 6.96)], atol=0.12)
    assert draws.pdf(5) == pytest.approx(stats.norm.pdf(0) / 2, rel=0.08)


@pytest.mark.parametrize("shape", [0.005, 0.001])
def test_draws_that_reach_down_to_the_smallest_floats(shape):
    region = Draws(np.random.default_rng(1).gamma(shape, size=5000)).hdr(0.9)
    assert stats.gamma.cdf(region.intervals[-1][1], shape) == pytest.approx(0.9, abs=0.02)


def test_a_few_recurring_values_are_discrete():
    assert Draws([0.5] * 900 + [1.5] * 100).hdr(0.95).mass == 1
    assert Draws([0.5] * 900 + [1.5] * 100).pdf(1.5) == pytest.approx(0.1)


@SEEDS
@pytest.mark.parametrize("mean", [50, 5e4, 5e8])
def test_widely_spread_counts_give_one_run(seed, mean):
    peer = stats.nbinom(3, 3 / (3 + mean))
    ((low, high),) = Draws(peer.rvs(4000, random_state=seed)).hdr(0.9).intervals
    assert peer.cdf(high) - peer.cdf(low - 1) == pytest.approx(0.9, abs=0.02)


@SEEDS
@pytest.mark.parametrize("zeros", [0.05, 0.5])
def test_a_spike_among_counts_is_a_run_of_its_own(seed, zeros):
    rng = np.random.default_rng(seed)
    region = Draws(rng.poisson(300, 10_000) * (rng.random(10_000) > zeros)).hdr(0.95)
    assert region.intervals[0] == (0, 0) and 255 < region.intervals[1][0] < 280


@SEEDS
def test_only_very_heavy_tails_lose_their_mean(seed):
    rng = np.random.default_rng(seed)
    cauchy = Draws(rng.standard_cauchy(4000))
    assert "mean none" in repr(cauchy) and "no mean" in cauchy.notes[0]
    assert not cauchy.transform(np.arctan).notes
    far_peak = rng.normal(size=4000) + 1000 * (rng.random(4000) < 0.02)
    for values in (rng.standard_t(3, 4000), rng.lognormal(size=4000), far_peak):
        assert not Draws(values).notes


def test_changing_variable_maps_the_draws_and_the_bounds():
    draws = Draws(Beta(4, 2).sample(20_000, seed=1), bounds=(0, 1))
    assert draws.transform(transforms.odds).support == (0, np.inf)
    assert_allclose(
        draws.transform(transforms.logit).hdr(0.95).intervals, [(-1.0165, 2.7788)], atol=0.08
    )
    assert draws.transform(np.square).mean() == pytest.approx(10 / 21, abs=0.006)


def test_rejection_sampling():
    darts = rejection(stats.beta(4, 2).logpdf, Normal(0.7, sd=0.3), ceiling=2, size=20_000, seed=1)
    assert darts.accepted.mean() == pytest.approx(0.5, abs=0.015)
    assert stats.kstest(darts.draws.values, stats.beta(4, 2).cdf).pvalue > 0.01
    with pytest.raises(ValueError, match="ceiling 1.5 is too low"):
        rejection(Beta(4, 2).logpdf, Beta(1, 1), ceiling=1.5, size=100, seed=1)


def generators(number=20):
    return [np.random.default_rng(seed) for seed in range(number)]


def test_a_density_that_falls_to_zero_at_a_bound():
    x = np.array([0.1, 0.2, 0.3])
    found = [Draws(rng.gamma(2, 1, 5000), (0, None)).pdf(x) for rng in generators()]
    assert np.abs(np.log(found / stats.gamma.pdf(x, 2))).mean() < 0.055


def test_the_density_far_out_in_the_tails():
    found = [Draws(rng.normal(size=2000)).pdf([-2.7, 2.7]) for rng in generators()]
    assert np.abs(np.log(found / stats.norm.pdf(2.7))).mean() < 0.17


def test_a_density_that_rises_to_a_bound_has_its_mode_there():
    modes = [Draws(rng.exponential(size=300), (0, None)).mode() for rng in generators()]
    assert modes.count(0) >= 15  # so few draws sometimes dip there by chance


def test_a_slow_chain_that_never_repeats_gives_one_piece():
    for rng in generators():
        path = signal.lfilter([1], [1, -0.995], rng.normal(size=20_000))
        assert len(Draws(path).hdr(0.5).intervals) == 1


def test_a_skewed_sample_is_not_heavy_tailed():
    assert not any(Draws(rng.gamma(0.1, 1, 2000)).heavy_tailed for rng in generators(40))


def test_a_run_of_counts_does_not_cross_an_empty_stretch():
    counts = np.random.default_rng(0).choice(np.r_[0:40, 100:140], 2000)
    assert 69 not in Draws(counts).hdr(0.9999)
    assert Draws(counts).knots[1][40] == 0


def test_a_change_that_turns_keeps_no_bounds():
    square = transforms.Transform("square", np.square, np.sqrt, lambda x: 2 * x)
    assert Draws([-0.5, 0.1, 1.5], (-1, 2)).transform(square).values.min() == pytest.approx(0.01)


@SEEDS
@pytest.mark.parametrize("trials", [10, 100])
def test_shares_that_differ_only_by_rounding_are_one_value(seed, trials):
    first, second = np.random.default_rng(seed).binomial(trials, [0.3, 0.25], (10_000, 2)).T
    rough, exact = Draws(first / trials - second / trials), Draws((first - second) / trials)
    assert rough.mode() == pytest.approx(exact.mode())
    assert_allclose(rough.hdr(0.9).intervals, exact.hdr(0.9).intervals, atol=0.011)


def test_integers_are_counts_however_few_repeat():
    draws = Draws([1, 5, 20, 300])
    assert draws.discrete and draws.pdf(5) == 0.25
    assert draws.quantile([0.4, 0.6]).tolist() == [5, 20]


def test_recurring_values_that_are_no_counts():
    draws = Draws([0.25] * 200 + [1.5, 2.5, 7.25])
    assert draws.knots[0].tolist() == [0.25, 1.5, 2.5, 7.25]
    assert draws.point_masses == {}


def test_samples_averages_and_tails_come_from_the_draws_themselves():
    values = np.random.default_rng(1).uniform(size=50)
    draws = Draws(values, (0, 1))
    assert set(draws.sample(500, seed=1)) <= set(values)
    assert draws.expect(np.square) == pytest.approx(np.mean(values**2), rel=1e-12)
    assert draws.logsf((values.max() + 1) / 2) == -np.inf


def test_no_heavy_tail_is_claimed_from_few_draws_or_within_bounds():
    values = np.random.default_rng(1).standard_cauchy(5000)
    assert Draws(values).heavy_tailed
    assert not Draws(values[:999]).heavy_tailed and not Draws(values, (-1e9, 1e9)).heavy_tailed


@SEEDS
def test_a_region_of_repeated_draws_has_no_sliver(seed):
    values = np.random.default_rng(seed).uniform(size=301).repeat(3)
    for mass in (0.1, 0.5, 0.9):
        assert np.diff(Draws(values, (0, 1)).hdr(mass).intervals).min() > 1e-6
