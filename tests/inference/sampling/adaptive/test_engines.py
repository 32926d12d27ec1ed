"""`mcmc` on the models that people bring: what each part of it is for, and what it costs."""

import tracemalloc

import numpy as np
import pytest
from helpers import models
from numpy.testing import assert_allclose
from scipy import special, stats

from course import ConvergenceWarning, mcmc


def counted(model, **options):
    """The result, and at how many points the model was evaluated."""
    (log_density, start, bounds), sizes = model, []

    def counting(**point):
        value = log_density(**point)
        sizes.append(np.size(value))
        return value

    return mcmc(counting, start, bounds, **options), sum(sizes)


def assert_mean(draws, exact):
    assert draws.mean() == pytest.approx(exact, abs=4 * draws.mcse())


@pytest.mark.parametrize("kind", ["interaction", "correlated", "autoregression"])
def test_a_regression_for_one_point_matches_least_squares_in_few_calls(kind):
    design, y = models.regression_data(kind)
    best, (squares,), *_ = np.linalg.lstsq(design, y)
    cov = squares / (len(y) - len(best) - 2) * np.linalg.inv(design.T @ design)  # of a Student t
    (result, *_), calls = zip(
        *(counted(models.regression(kind), seed=s) for s in range(3)), strict=True
    )
    for j, exact in enumerate(best):
        assert_mean(result["beta"][j], exact)
    assert_allclose(result["beta"].cov().diagonal(), cov.diagonal(), rtol=0.1)
    assert np.median(calls) < 17_000


def test_tanks_match_the_sum_over_each_group():
    y, n = models.counts_in_groups("tanks")
    m, s = np.meshgrid(np.linspace(0, 3, 41), np.linspace(0.6, 3, 41))
    a = np.linspace(-12, 15, 300)[:, None]
    groups = stats.norm.pdf(a.T, m[..., None], s[..., None]) @ stats.binom.pmf(
        y, n, special.expit(a)
    )
    weights = special.softmax(np.log(groups).sum(axis=-1) - m**2 / 4.5 - s)
    result = mcmc(*models.tanks(), ess=1000, seed=1)
    assert_mean(result["m"], (weights * m).sum())
    assert_mean(result["s"], (weights * s).sum())
    assert result["s"].var() == pytest.approx(
        np.cov(s.ravel(), aweights=weights.ravel(), ddof=0), rel=0.15
    )


@pytest.mark.ci
def test_litters_match_the_beta_binomial():
    y, n = models.counts_in_groups("litters")
    mean, size = np.meshgrid(np.linspace(0.05, 0.3, 80), np.geomspace(2, 500, 80))
    a, b = (mean * size)[..., None], ((1 - mean) * size)[..., None]
    weights = special.softmax(stats.betabinom.logpmf(y, n, a, b).sum(axis=-1) - np.log(size) / 2)
    result = mcmc(*models.litters(), ess=600, seed=1)
    assert_mean(result.derive(lambda a, b: a / (a + b)), (weights * mean).sum())
    assert_mean(result.derive(lambda a, b: np.log(a + b)), (weights * np.log(size)).sum())


def test_many_correlated_parameters_in_any_units_from_far_away():
    rng = np.random.default_rng(1)
    design = (rng.normal(size=(60, 32)) + 5) * 10 ** rng.uniform(-3, 3, 32)
    truth = rng.normal(size=32)
    result = mcmc(
        lambda b: -(((b - truth) @ design.T) ** 2).sum(axis=-1) / 2,
        {"b": np.zeros(32)},
        ess=1000,
        seed=1,
    )
    sds = np.linalg.norm(np.linalg.pinv(design), axis=1)
    assert np.abs((result.mean() - truth) / sds).max() < 0.12
    assert_allclose(result.sd(), sds, rtol=0.1)


def test_a_wall_is_no_divergence():
    def log_density(x):
        return np.where(x[..., 0] > -1, -(x * x).sum(axis=-1) / 2, -np.inf)

    result = mcmc(log_density, {"x": np.zeros(31)}, ess=1000, seed=1)
    assert_mean(result["x"][0], stats.truncnorm(-1, np.inf).mean())


def test_hamiltonian_steps_name_a_point_where_the_model_fails():
    def log_density(x):
        return np.where(x[..., 0] > 2, np.nan, -(x * x).sum(axis=-1) / 2)

    with pytest.raises(ValueError, match=r"NaN at x\[0\] = [23]"):
        mcmc(log_density, {"x": np.zeros(31)}, seed=1)


def test_leaning_bells_fit_many_skewed_parameters():
    model = lambda x: (np.log(x) - x).sum(axis=-1), {"x": np.ones(20)}, {"x": (0, None)}
    result, calls = counted(model, seed=1)
    assert_mean(result["x"][0], 2)
    assert calls < 100_000


@pytest.mark.parametrize("seed", range(4))
def test_more_bells_follow_a_curve(seed):
    result = mcmc(*models.banana(), seed=seed)
    assert_mean(result["b"], 1)
    assert result["a"].sd() == pytest.approx(1, abs=0.04)


def test_a_ring_gets_its_bells_before_any_chain_is_run():
    model = lambda a, b: -((np.hypot(a, b) - 3) ** 2) / 0.18, {"a": 1, "b": 1}, None
    result, calls = counted(model, seed=1)
    assert_mean(result.derive(lambda a: a > 0), 0.5)
    assert calls < 40_000


def test_a_start_in_the_neck_of_a_funnel_that_holds_no_mass():
    y = np.array([-9.0, -6, -2, 1, 5, 11])

    def log_density(tau, x):
        return -np.sum((x / tau) ** 2 + (y - x) ** 2) / 2 - 6 * np.log(tau)

    tau = np.linspace(0, 300, 30_001)
    weights = special.softmax(stats.norm.logpdf(y[:, None], 0, np.hypot(1, tau)).sum(axis=0))
    result = mcmc(log_density, {"tau": 1, "x": np.zeros(6)}, {"tau": (0, None)}, seed=1)
    assert_mean(result["x"][5], 11 * weights @ (tau**2 / (1 + tau**2)))


def test_a_gap_in_the_support_is_crossed():
    def log_density(x):
        return np.where((abs(x - 400) < 0.5) | (abs(x - 900) < 1.5), 0.0, -np.inf)

    result = mcmc(log_density, {"x": 400}, {"x": (0, 1000)}, seed=1)
    assert result["x"].cdf(500) == pytest.approx(0.25, abs=0.03)


def test_a_far_peak_with_a_corner_is_found():
    result = mcmc(lambda x: -np.abs(x - [1e4, -1e5]).sum(axis=-1), {"x": [0, 0]}, seed=1)
    assert_mean(result["x"][1], -1e5)


def test_too_many_modes_are_reported():
    with pytest.warns(ConvergenceWarning, match="over 12 modes"):
        mcmc(lambda x: 20 * np.cos(x), {"x": 0}, {"x": (-100, 100)}, seed=1)


@pytest.mark.parametrize(
    "model",
    [models.schools(centred=True), (lambda x, y: -((x + y) ** 2), {"x": 0, "y": 0}, None)],
)
def test_a_run_that_cannot_succeed_stops_early(model):
    with pytest.warns(ConvergenceWarning):
        assert mcmc(*model, seed=1).values[..., 0].size < 20_000


def test_several_bells_that_fit_the_mouth_of_a_funnel_are_not_trusted():
    with pytest.warns(ConvergenceWarning, match="funnel"):
        mcmc(*models.schools(centred=True), seed=9)


def test_memory_does_not_grow_with_data_times_batch():
    y = np.random.default_rng(1).normal(3, 1, 10_000)
    tracemalloc.start()
    try:
        mcmc(lambda mu: -((y - mu[..., None]) ** 2).sum(axis=-1) / 2, {"mu": 3}, seed=1)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("stretch", [1, 2])
def test_the_long_tail_of_a_scale_that_is_not_centred(stretch):
    y, se = stretch * models.SCHOOLS.effect, models.SCHOOLS.se

    def flat_priors(mu, tau, eta):
        misfit = (y - mu[..., None] - tau[..., None] * eta) / se
        return -(eta**2 + misfit**2).sum(axis=-1) / 2

    tau = np.linspace(0, 500, 20_001)
    weights = 1 / (se**2 + tau[:, None] ** 2)
    squares = weights @ y**2 - (weights @ y) ** 2 / weights.sum(axis=1)
    exact = special.softmax((np.log(weights).sum(1) - np.log(weights.sum(1)) - squares) / 2)
    start, errors = {"mu": 0, "tau": 5, "eta": np.zeros(8)}, []
    for seed in range(9):
        draws = mcmc(flat_priors, start, {"tau": (0, None)}, seed=seed)["tau"]
        errors.append((draws.mean() - exact @ tau) / draws.mcse())
    assert abs(np.mean(errors)) < 1.2


@pytest.mark.parametrize("size", [2, 31])
def test_a_sound_model_with_bounds_keeps_its_batches_in_either_engine(size):
    sizes = []

    def log_density(x):
        sizes.append(x.size // size)
        return (3 * np.log(x) + np.log1p(-x)).sum(axis=-1)

    mcmc(log_density, {"x": np.full(size, 0.5)}, {"x": (0, 1)}, ess=500, seed=1)
    assert sizes.count(1) < sum(sizes) / 5
