"""Predictive checks, Bayes factors and leave-one-out scores."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from course import (
    Beta,
    Candidate,
    Flat,
    Normal,
    NormalInverseGamma,
    bayes_factor,
    compare,
    datasets,
    leave_one_out,
    leave_one_out_on_grid,
    likelihood,
    mcmc,
    model_probabilities,
    predictive_check,
    update,
)

NEWCOMB = datasets.newcomb().deviation
COUNT = likelihood.Binomial(successes=7, trials=10)
UNIT = {"theta": (0, 1)}


def test_a_check_against_the_exact_predictive():
    check = predictive_check(
        Beta(4, 2), lambda rng, theta: rng.binomial(10, theta, 1), [9], np.sum, size=5000, seed=1
    )
    assert (check.at_least, check.at_most) == pytest.approx((0.2418, 0.9048), abs=0.02)


def test_newcombs_minimum():
    posterior = update(NormalInverseGamma.log_flat(), likelihood.Gaussian(NEWCOMB))
    normal = predictive_check(
        posterior,
        lambda rng, mu, variance: rng.normal(mu, math.sqrt(variance), 66),
        NEWCOMB,
        np.min,
        seed=1,
    )

    def student(fixed):
        def log_density(mu, sigma, nu):
            terms = stats.t.logpdf(NEWCOMB, fixed or nu[..., None], mu[..., None], sigma[..., None])
            return terms.sum(axis=-1) - np.log(sigma) + stats.gamma.logpdf(nu, 2, scale=10)

        chains = mcmc(
            log_density,
            {"mu": 27, "sigma": 5, "nu": 4},
            {"sigma": (0, None), "nu": (0, None)},
            seed=1,
        )
        return predictive_check(
            chains,
            lambda rng, mu, sigma, nu: mu + sigma * rng.standard_t(fixed or nu, 66),
            NEWCOMB,
            np.min,
            seed=1,
        )

    assert normal.at_most == 0
    assert student(4).at_most < 0.02
    assert student(None).at_most > 0.05


def test_exact_and_grid_evidences_agree_with_quadrature():
    exact, _ = integrate.quad(lambda t: stats.beta.pdf(t, 3, 2) * stats.binom.pmf(7, 10, t), 0, 1)
    for candidate in (
        Candidate(Beta(3, 2), COUNT),
        Candidate(Beta(3, 2), COUNT, UNIT),
        Candidate(
            lambda theta: stats.beta.logpdf(theta, 3, 2), lambda theta: COUNT.log(theta), UNIT
        ),
    ):
        assert candidate.log_evidence == pytest.approx(math.log(exact), abs=1e-6)


@pytest.mark.parametrize("width", [0.1, 1, 1000])
def test_the_bayes_factor_depends_on_the_prior_width(width):
    data = likelihood.Gaussian([2.5], sd=1)
    expected = stats.norm.pdf(2.5) / stats.norm.pdf(2.5, scale=math.hypot(1, width))
    assert bayes_factor(Candidate(0, data), Candidate(Normal(0, sd=width), data)) == pytest.approx(
        expected
    )


def test_model_probabilities_survive_tiny_evidences():
    data = likelihood.Bernoulli([1, 0] * 5000)
    candidates = {"a": Candidate(0.5, data), "b": Candidate(0.51, data)}
    odds = 3 * (0.51 * 0.49 / 0.25) ** 5000
    assert model_probabilities(candidates, {"a": 0.25, "b": 0.75})["b"] == pytest.approx(
        odds / (1 + odds)
    )


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Candidate(Beta(0, 0), COUNT), "improper"),
        (lambda: Candidate(Flat(), COUNT, UNIT), "improper"),
        (lambda: Candidate(Normal(0.5, sd=0.5), COUNT, UNIT), "integrates to 0.6827"),
        (lambda: Candidate(lambda theta: np.log(theta), COUNT, UNIT), "integrates to 0.5 "),
    ],
)
def test_a_prior_that_does_not_integrate_to_one_is_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()


def test_leave_one_out_in_closed_form_and_on_a_grid():
    y = np.array([1.2, -0.3, 0.8, 4.0, 0.8, 0.1])
    others = (y.sum() - y) / 5
    expected = stats.norm.logpdf(y, others, math.sqrt(1.2))
    exact = leave_one_out(Flat(), lambda rows: likelihood.Gaussian(rows, sd=1), y)
    on_grid = leave_one_out_on_grid(
        lambda mu: 0, lambda value, mu: stats.norm.logpdf(value, mu), y, {"mu": (-20, 20)}
    )
    assert_allclose([exact.pointwise, on_grid.pointwise], [expected] * 2, rtol=1e-8)
    assert exact.se == pytest.approx(6 * stats.sem(expected))

    wide = leave_one_out(NormalInverseGamma.log_flat(), likelihood.Gaussian, y)
    sds = np.array([np.delete(y, i).std(ddof=1) for i in range(6)])
    gaps = stats.t.logpdf(y, 4, others, sds * math.sqrt(1.2)) - expected
    table = compare({"known": exact, "unknown": wide})
    worse = list(table.rows)[1]
    assert (table[worse, "difference"], table[worse, "its se"]) == pytest.approx(
        (-abs(gaps.sum()), 6 * stats.sem(gaps))
    )
    with pytest.raises(ValueError, match="different observations"):
        compare(
            {
                "a": exact,
                "b": leave_one_out(Flat(), lambda rows: likelihood.Gaussian(rows, sd=1), y + 1),
            }
        )
