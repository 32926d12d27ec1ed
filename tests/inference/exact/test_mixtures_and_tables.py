"""Updating a mixture of conjugate priors, and a table of values."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from course import (
    Beta,
    Discrete,
    Draws,
    Gamma,
    Normal,
    from_scipy,
    grid,
    likelihood,
    log_evidence,
    predictive,
    truncate,
    update,
)
from course.probability.families.mixture import Mixture


def test_a_mixture_of_betas():
    prior = Mixture([Beta(0.6, 0.4), Beta(1, 1)], [0.6, 0.4])
    data = likelihood.Binomial(successes=16, trials=23)
    assert update(prior, data).probability(low=0.6) == pytest.approx(0.823, abs=5e-4)
    k = np.arange(24)
    expected = 0.6 * stats.betabinom.pmf(k, 23, 0.6, 0.4) + 0.4 / 24
    assert_allclose(predictive(prior, likelihood.Binomial, trials=23).pdf(k), expected)
    assert log_evidence(prior, data) == pytest.approx(math.log(expected[16]))


@pytest.mark.parametrize(
    ("parts", "kind", "settings", "values"),
    [
        ([Gamma(2, rate=1), Gamma(30, rate=5)], likelihood.Poisson, {}, [4, 3, 6]),
        ([Gamma(2, rate=1), Gamma(30, rate=5)], likelihood.Exponential, {}, [0.4, 0.1, 0.3]),
        ([Normal(3, sd=0.3), Normal(6, sd=2)], likelihood.Gaussian, {"sd": 1}, [4, 3.5, 5]),
    ],
)
def test_other_mixtures_against_quadrature(parts, kind, settings, values):
    prior, data = Mixture(parts, [1, 3]), kind(values, **settings)

    def moment(power):
        return integrate.quad(lambda x: x**power * prior.pdf(x) * math.exp(data.log(x)), 0, 30)[0]

    assert log_evidence(prior, data) == pytest.approx(math.log(moment(0)), abs=1e-5)
    assert update(prior, data).mean() == pytest.approx(moment(1) / moment(0), rel=1e-5)
    earlier = kind(values[:-1], **settings)
    last = predictive(update(prior, earlier), kind, **settings).logpdf(values[-1])
    assert last == pytest.approx(log_evidence(prior, data) - log_evidence(prior, earlier))


def test_a_part_can_be_ruled_out_past_underflow():
    prior = Mixture([Normal(0, sd=0.01), Normal(0, sd=100)])
    assert update(prior, likelihood.Gaussian([500], sd=1)).mean() == pytest.approx(500 / 1.0001)


def test_a_part_that_is_not_conjugate_is_named():
    with pytest.raises(TypeError, match="Normal prior is not conjugate"):
        update(Mixture([Beta(1, 1), Normal(0, sd=1)]), likelihood.Bernoulli([1]))


@pytest.mark.parametrize(
    ("data", "peer"),
    [
        (likelihood.Bernoulli([1, 0, 1]), lambda p: p * p * (1 - p)),
        (likelihood.Poisson([2]), lambda p: stats.poisson.pmf(2, p)),
        (likelihood.Gaussian([0.4], sd=0.2), lambda p: stats.norm.pdf(0.4, p, 0.2)),
    ],
)
def test_a_table_takes_any_likelihood(data, peer):
    values, weights = np.array([0.25, 0.5, 1]), np.array([0.2, 0.3, 0.5])
    prior, joint = Discrete(values, weights), weights * peer(values)
    assert_allclose(update(prior, data).pdf(values), joint / joint.sum())
    assert log_evidence(prior, data) == pytest.approx(math.log(joint.sum()))


def test_a_table_takes_a_function_of_whole_numbers():
    dice = Discrete([0, 4, 6, 8, 12], [0, 1, 1, 1, 1])
    posterior = update(dice, lambda n: -math.log(len(range(n))) if n >= 6 else -math.inf)
    assert_allclose(posterior.pdf([4, 6, 8, 12]), [0, 4 / 9, 3 / 9, 2 / 9])
    with pytest.raises(ValueError, match="impossible"):
        update(dice, lambda n: -math.inf)
    with pytest.raises(ValueError, match="NaN or .inf at 4"):
        update(dice, lambda n: np.log(n - 5))


@pytest.mark.parametrize("size", [2, 8])
def test_a_tables_values_are_never_taken_for_one_vector(size):
    prior = Discrete(special.softmax(np.arange(size)), np.ones(size))
    for data in (
        likelihood.Multinomial(np.arange(size)),
        likelihood.MultivariateGaussian(np.ones(size), np.eye(size)),
        likelihood.Regression(np.eye(size), np.ones(size), sd=1),
    ):
        with pytest.raises(ValueError, match=f"{size} entries"):
            update(prior, data)


def test_a_function_that_forgets_to_add_up_the_data_is_told():
    with pytest.raises(TypeError, match="add up the terms"):
        update(Discrete([1, 2, 3], [1, 1, 1]), lambda rate: stats.poisson.logpmf([2, 0, 1], rate))


def test_a_table_as_long_as_the_data_can_be_summed_out_inside_a_model():
    prior, y, spans = Discrete([1, 2, 3], [1, 1, 1]), [2, 0, 1], np.array([0.5, 2.0])
    result = grid(lambda t: log_evidence(prior, likelihood.Poisson(y, t)), {"t": spans})
    heights = stats.poisson.pmf(y, np.outer(spans, [1, 2, 3])[..., None]).prod(axis=2).sum(axis=1)
    assert_allclose(result["t"].masses, heights / heights.sum())


def test_a_table_is_told_how_to_predict():
    with pytest.raises(TypeError, match="log_evidence"):
        predictive(Discrete([0.2, 0.5], [1, 1]), likelihood.Binomial, trials=3)


def test_a_posterior_keeps_the_notes_of_its_prior():
    prior = grid(lambda n: 0, {"n": np.arange(1, 30)})["n"]
    assert update(prior, likelihood.Poisson([3])).notes == prior.notes != []
    with pytest.raises(ValueError, match="too doubtful .* cuts off"):
        log_evidence(prior, likelihood.Poisson([3]))


@pytest.mark.parametrize("belief", [Beta(2, 3), Mixture([Beta(2, 3), Beta(1, 1)])])
def test_a_prediction_keeps_the_notes_of_its_belief(belief):
    noted = belief.with_notes(lambda: ["From a pilot study."])
    assert predictive(noted, likelihood.Binomial, trials=3).notes == ["From a pilot study."]


def test_a_part_that_the_data_rule_out():
    prior = Mixture([Discrete([0.0], [1]), Discrete([0.5, 0.7], [1, 1])])
    assert update(prior, likelihood.Bernoulli([1, 0])).mean() == pytest.approx(0.272 / 0.46)


def test_any_discrete_prior_with_an_end_can_be_updated():
    def three_seen(n):
        return stats.binom.logpmf(3, n, 0.5)

    count = from_scipy(stats.poisson(10))
    assert update(truncate(count, high=80), three_seen).mean() == pytest.approx(3 + 10 / 2)
    with pytest.raises(ValueError, match="truncate it"):
        update(count, three_seen)


def test_probabilities_are_not_taken_for_their_logs():
    with pytest.raises(ValueError, match="must give their logs"):
        update(Discrete([4, 6, 8], [1, 1, 1]), lambda sides: 1 / sides if sides >= 6 else 0)


def test_draws_of_counts_serve_as_a_table():
    posterior = update(Draws([4, 6, 6, 8]), lambda sides: -math.log(sides))
    assert_allclose(posterior.pdf([4, 5, 6, 8]), np.array([6, 0, 8, 3]) / 17)
