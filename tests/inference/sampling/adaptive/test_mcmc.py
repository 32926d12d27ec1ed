"""The self-tuning sampler."""

import math

import numpy as np
import pytest
from helpers import models
from helpers.reference import VALUES, agrees
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from course import (
    Candidate,
    ConvergenceWarning,
    Gamma,
    MultivariateNormal,
    Normal,
    from_scipy,
    grid,
    likelihood,
    mcmc,
)


def assert_mean(draws, exact):
    assert draws.mean() == pytest.approx(exact, abs=4 * draws.mcse())


@pytest.mark.parametrize("sd", [0.1, 0.5])
def test_the_coin_with_a_normal_prior(sd):
    name, (log_density, start, bounds) = f"coin_normal_prior_{sd}", models.coin(sd)
    theta = mcmc(log_density, start, bounds, seed=1)["theta"]
    assert_mean(theta, VALUES[name]["exact"]["mean"])
    agrees(name, {"sd": theta.sd()}, rtol=0.04)
    table = grid(log_density, bounds)
    found = {"mean": table["theta"].mean(), "sd": table["theta"].sd()}
    agrees(name, found | {"integral_not_renormalised": math.exp(table.log_evidence)}, rtol=1e-6)
    prior = from_scipy(stats.truncnorm(-0.5 / sd, 0.5 / sd, 0.5, sd))
    evidence = Candidate(prior, likelihood.Bernoulli(models.FLIPS), bounds).log_evidence
    agrees(name, {"evidence": math.exp(evidence)}, rtol=1e-6)


def test_the_two_unknowns():
    log_density, start, bounds = models.two_unknowns()
    result, exact = (
        mcmc(log_density, start, bounds, seed=1),
        VALUES["normal_normal_priors"]["exact"],
    )
    assert_mean(result["mu"], exact["mu_mean"])
    assert_mean(result["variance"], exact["var_mean"])
    agrees(
        "normal_normal_priors",
        {"mu_sd": result["mu"].sd(), "var_sd": result["variance"].sd()},
        rtol=0.04,
    )
    table = grid(log_density, {"mu": (5, 15), "variance": (0, 1)})
    agrees("normal_normal_priors", {"log_evidence": table.log_evidence}, rtol=1e-6)


@pytest.mark.parametrize(
    ("model", "name", "exact"),
    [(models.coin, "theta", 0.483044987), (models.bioassay, "beta", 11.636)],
)
def test_the_reported_error_is_the_real_error(model, name, exact):
    runs = [mcmc(*model(), seed=seed) for seed in range(100)]
    z = np.array([(run[name].mean() - exact) / run[name].mcse() for run in runs])
    assert abs(z.mean()) < 0.35
    assert 0.78 < z.std() < 1.25
    assert all(run.converged and run.health[name].ess_bulk >= 4000 for run in runs)


def test_the_same_seed_gives_the_same_draws():
    first, again, other = (mcmc(*models.bioassay(), seed=seed).values for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert first[0, 0, 0] != other[0, 0, 0]


@pytest.mark.parametrize("rho", [0.5, 0.9999])
def test_badly_scaled_correlated_vectors(rho):
    sds = np.array([1e-6, 1, 1e6, 1e3])
    law = MultivariateNormal(30 * sds, (rho + (1 - rho) * np.eye(4)) * np.outer(sds, sds))
    result = mcmc(lambda x: law.logpdf(x), {"x": np.ones(4)}, seed=1)
    assert result["x"].values.shape == (8, result["x"][0].values.shape[1], 4)
    for j in range(4):
        assert_mean(result["x"][j], 30 * sds[j])
    assert_allclose(result.cov(), law.cov(), rtol=0.15)


@pytest.mark.parametrize(
    ("peer", "bounds"),
    [
        (stats.beta(0.5, 0.5), (0, 1)),
        (stats.beta(241_946, 251_528), (0, 1)),
        (stats.gamma(0.2), (0, None)),
        (stats.weibull_max(2), (None, 0)),
        (stats.expon(), None),
        (stats.cauchy(), None),
        (stats.norm(1e9, 1e-3), None),
    ],
)
def test_shapes_and_bounds(peer, bounds):
    seen = []

    def log_density(x):
        seen.extend([np.min(x), np.max(x)])
        return peer.logpdf(x)

    result = mcmc(log_density, {"x": peer.ppf(0.9)}, {"x": bounds}, seed=1)
    p = np.array([0.02, 0.2, 0.5, 0.8, 0.98])
    assert_allclose(result["x"].cdf(peer.ppf(p)), p, atol=0.025)
    assert bounds is None or peer.support()[0] < min(seen) <= max(seen) < peer.support()[1]


@pytest.mark.parametrize("seed", range(8))
def test_two_separate_modes_are_weighed_rightly(seed):
    rng = np.random.default_rng(seed)
    d, share = 1 + seed % 3, rng.uniform(0.1, 0.9)
    widths = rng.permutation([1, 0.02 if d == 1 else 0.4])
    left, right = (
        MultivariateNormal(np.full(d, c), w * w * np.eye(d))
        for c, w in zip((-30, 40), widths, strict=True)
    )

    def log_density(x):
        return np.logaddexp(math.log(share) + left.logpdf(x), math.log1p(-share) + right.logpdf(x))

    result = mcmc(log_density, {"x": np.full(d, -30.0)}, {"x": (-60, 60)}, seed=seed)
    assert result.converged
    assert result["x"][0].cdf(0) == pytest.approx(share, abs=0.03)


def test_non_centred_schools_match_the_exact_spread():
    result = mcmc(*models.schools(), seed=1)
    tau, cdf = models.spread_of_schools()
    assert result.converged
    assert np.abs(result["tau"].cdf(tau) - cdf).max() < 0.025


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (models.schools(centred=True), "funnel"),
        ((lambda x, y: -x * x + 0 * y, {"x": 0, "y": 0}, None), "for .*y"),
        ((lambda x: -np.log(x), {"x": 1}, {"x": (0, None)}), "improper"),
    ],
)
def test_a_failure_is_never_presented_as_an_answer(model, words):
    with pytest.warns(ConvergenceWarning, match=words):
        result = mcmc(*model, ess=500, seed=1)
    assert result.converged is False
    assert "mean" not in result.table().columns
    assert result[result.labels[0]].notes[0].startswith("Not converged")


@pytest.mark.parametrize("seed", range(6))
def test_a_long_stay_in_a_tail_is_not_taken_for_a_peak(seed):
    data = likelihood.Gaussian([1, 2, 4, 3, 7])
    result = mcmc(
        lambda mu, sd: data.log(mu, sd) - np.log(sd),
        {"mu": 0, "sd": 1},
        {"sd": (0, None)},
        seed=seed,
    )
    assert {len(result[name].hdr(mass).intervals) for name in result for mass in (0.95, 0.99)} == {
        1
    }


def test_it_stops_at_its_limit():
    with pytest.warns(ConvergenceWarning, match="short of 4,000 after 2,000 draws"):
        assert mcmc(*models.coin(), max_draws=2000, seed=1)["theta"].values.size == 2000


def test_a_model_for_one_point_at_a_time():
    y = np.array([2.0, 3, 4, 5, 2, 3, 4, 1])
    result = mcmc(
        lambda mu: Normal(0, sd=10).logpdf(mu) - np.sum((y - mu) ** 2) / 2, {"mu": 0}, seed=1
    )
    assert_mean(result["mu"], 24 / 8.01)
    result = mcmc(
        lambda t: -np.inf if np.any(t <= 0) else Gamma(3, rate=1).logpdf(t), {"t": 1}, seed=1
    )
    assert_mean(result["t"], 3)


def test_nan_where_the_posterior_reaches_is_an_error_and_overflow_far_beyond_is_not():
    with pytest.raises(ValueError, match="NaN at x = 3"):
        mcmc(lambda x: np.where(x > 3, np.nan, -x * x / 2), {"x": 0}, seed=1)
    assert_mean(mcmc(lambda x: 5 * x - math.exp(x), {"x": 0}, seed=1)["x"], 1.5061177)


def test_the_table_rounds_to_what_the_error_supports():
    table = mcmc(*models.coin(), seed=1).table()
    assert (table["theta", "MCSE"], len(table["theta", "mean"])) == ("0.001", len("0.483"))
    assert table.notes[-1].startswith("Converged")
