"""Metropolis-Hastings, Gibbs and Hamiltonian Monte Carlo."""

import numpy as np
import pytest
from helpers import models
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from course import Discrete, Gamma, Normal, datasets, gibbs, hamiltonian, metropolis, proposals

ASYMMETRIC = [proposals.multiplicative(0.8), proposals.independent({"x": Gamma(2, rate=1)})]
POSITIVE = {"x": (0, None)}


def invariance(proposal, peer):
    """Start chains from the target, and give the p-value that they still follow it."""
    starts = [{"x": x} for x in peer.rvs(600, random_state=1)]
    shape = peer.args[0]
    result = metropolis(
        lambda x: (shape - 1) * np.log(x) - x, starts, POSITIVE, proposal=proposal, draws=12, seed=2
    )
    assert 0.2 < result.acceptance < 1
    return stats.kstest(result["x"].values[:, -1], peer.cdf).pvalue


@pytest.mark.parametrize("peer", [stats.gamma(3), stats.gamma(1.5)])
@pytest.mark.parametrize("proposal", [proposals.random_walk(1.5), *ASYMMETRIC])
def test_each_proposal_leaves_the_target_invariant(proposal, peer):
    assert invariance(proposal, peer) > 0.01


@pytest.mark.parametrize("proposal", ASYMMETRIC)
def test_that_test_fails_without_the_hastings_factor(proposal):
    assert invariance(lambda x, rng: (proposal(x, rng)[0], 0.0), stats.gamma(3)) < 1e-6


def test_the_record_replays_the_chain():
    result = metropolis(lambda x: -x, {"x": 1}, POSITIVE, step=2, draws=200, chains=2, seed=1)
    record, x = result.record, result["x"].values
    before = np.column_stack([record.start["x"], x[:, :-1]])
    assert_array_equal(x, np.where(record.accepted, record.proposed["x"], before))
    expected = np.minimum(1, np.exp(before - record.proposed["x"])) * (record.proposed["x"] > 0)
    assert_allclose(record.probability, expected)
    assert_array_equal(record.accepted, record.uniform < expected)
    longer = metropolis(lambda x: -x, {"x": 1}, POSITIVE, step=2, draws=300, chains=2, seed=1)
    assert_array_equal(longer.discard(50)["x"].values[:, :150], x[:, 50:])


def test_the_acceptance_rate_of_a_gaussian_walk():
    result = metropolis(lambda x: -x * x / 2, {"x": 0}, step=2.4, draws=10_000, seed=1)
    assert result.acceptance == pytest.approx(2 / np.pi * np.arctan(2 / 2.4), abs=0.01)


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (lambda x: np.nan if x > 3 else -x * x / 2, {"step": 3}, "NaN at x = "),
        (lambda x: -np.inf, {}, "zero at the start, x = 1"),
        (lambda x: 0, {"step": -1}, "step is -1"),
        (lambda x: 0, {"step": {"y": 1}}, "no size for 'x'"),
        (lambda x: 0, {"draws": 10**9}, "draws must be at most"),
    ],
)
def test_bad_input_is_named(model, options, words):
    with pytest.raises(ValueError, match=words):
        metropolis(model, {"x": 1}, seed=1, **options)


def test_the_coal_change_point_matches_the_exact_sum():
    counts = np.bincount(datasets.coal().date.astype(int) - 1851)
    n, k = len(counts), np.arange(1, len(counts))
    before = counts.cumsum()[:-1]
    after = counts.sum() - before
    logs = special.gammaln(1 + before) - (1 + before) * np.log(1 + k)
    exact = special.softmax(logs + special.gammaln(1 + after) - (1 + after) * np.log(1 + n - k))

    def change(early, late):
        return Discrete(k, special.softmax(before * np.log(early / late) - k * (early - late)))

    steps = {
        "early": lambda change: Gamma(1 + before[change - 1], rate=1 + change),
        "late": lambda change, rng: rng.gamma(1 + after[change - 1], 1 / (1 + n - change)),
        "change": change,
    }
    result = gibbs(steps, {"early": 1, "late": 1, "change": 55}, draws=1500, seed=1)
    assert result.converged
    assert np.abs(result["change"].pdf(k) - exact).max() < 0.02
    assert result["early"].mean() == pytest.approx(
        exact @ ((1 + before) / (1 + k)), abs=4 * result["early"].mcse()
    )


def test_a_conditional_keeps_the_defaults_that_a_loop_gave_it():
    centres = {"x": -5, "y": 5}
    steps = {name: lambda rng, mu=mu: rng.normal(mu) for name, mu in centres.items()}
    assert gibbs(steps, {"x": 0, "y": 0}, seed=1).mean() == pytest.approx([-5, 5], abs=0.05)


def test_gibbs_names_a_faulty_conditional():
    with pytest.raises(ValueError, match="conditional for x must give finite values"):
        gibbs({"x": lambda: np.nan}, {"x": 0})
    with pytest.raises(ValueError, match=r"one function for each of \['x', 'y'\]"):
        gibbs({"x": lambda y: Normal(y, sd=1)}, {"x": 0, "y": 0})
    with pytest.raises(TypeError, match=r"takes \['z'\]"):
        gibbs({"x": lambda z: 0}, {"x": 0})


def schools_gradient(centred):
    y, variance = models.SCHOOLS.effect, models.SCHOOLS.se**2

    def gradient(mu, tau, x):
        on_mu, on_tau = -mu / 25, -2 * tau / (25 + tau**2)
        if centred:
            pull = (x - mu) / tau**2
            return {
                "mu": on_mu + pull.sum(),
                "tau": on_tau + (pull @ (x - mu) - 8) / tau,
                "x": (y - x) / variance - pull,
            }
        pull = (y - mu - tau * x) / variance
        return {"mu": on_mu + pull.sum(), "tau": on_tau + pull @ x, "x": tau * pull - x}

    return gradient


def test_non_centred_schools_match_the_exact_spread():
    log_density, start, bounds = models.schools()
    result = hamiltonian(log_density, schools_gradient(False), start, bounds, seed=1)
    assert result.converged
    tau, cdf = models.spread_of_schools()
    assert np.abs(result["tau"].cdf(tau) - cdf).max() < 0.04


def test_centred_schools_are_reported_as_failing():
    log_density, start, bounds = models.schools(centred=True)
    result = hamiltonian(log_density, schools_gradient(True), start, bounds, seed=1)
    assert result.divergent.any()
    assert not result.converged
    assert "diverged" in repr(result)


def test_hamiltonian_with_a_box_and_mixed_scales():
    result = hamiltonian(
        lambda p, x: 3 * np.log(p) + np.log1p(-p) - (x / 1e5) ** 2 / 2,
        lambda p, x: {"p": 3 / p - 1 / (1 - p), "x": -x / 1e10},
        {"p": 0.5, "x": 0},
        {"p": (0, 1)},
        chains=2,
        seed=1,
    )
    assert result["p"].mean() == pytest.approx(2 / 3, abs=4 * result["p"].mcse())
    assert result["x"].sd() == pytest.approx(1e5, rel=0.1)


def test_a_right_gradient_passes_where_the_density_has_no_bend():
    log_density, _, bounds = models.schools(centred=True)
    start = {"mu": 0, "tau": 1e-4, "x": np.zeros(8)}
    for seed in range(5):
        result = hamiltonian(
            log_density, schools_gradient(True), start, bounds, draws=5, warmup=0, seed=seed
        )
        assert result["tau"].values.shape == (4, 5)


def test_a_wrong_gradient_is_named_even_if_it_is_right_at_the_start():
    with pytest.raises(ValueError, match=r"gradient is wrong for b\[1\]"):
        hamiltonian(
            lambda a, b: -(a * a + b @ b) / 2,
            lambda a, b: {"a": -a, "b": b * [-1, -2]},
            {"a": 0, "b": [0, 0]},
        )
    with pytest.raises(TypeError, match="dict whose 'a'"):
        hamiltonian(lambda a: -a * a, lambda a: -2 * a, {"a": 0})
