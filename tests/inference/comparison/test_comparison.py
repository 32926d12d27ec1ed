"""Predictive checks, Bayes factors and leave-one-out scores."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from course import (
    Beta,
    Candidate,
    Discrete,
    Flat,
    Gamma,
    Independent,
    Normal,
    NormalInverseGamma,
    bayes_factor,
    compare,
    datasets,
    grid,
    leave_one_out,
    leave_one_out_on_grid,
    likelihood,
    log_evidence,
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


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "statistic", [np.var, lambda y: 1e-20 * np.var(y), lambda y: np.var(y) - 0.21]
)
def test_ties_survive_rounding(order, statistic):
    k, y = np.arange(11), ([1] * 3 + [0] * 7)[::order]
    pmf, spread = stats.betabinom(10, 4, 8).pmf(k), k * (10 - k)
    check = predictive_check(Beta(4, 8), lambda rng, p: rng.random(10) < p, y, statistic, seed=1)
    expected = pmf[spread >= 21].sum(), pmf[spread <= 21].sum()
    assert (check.at_least, check.at_most) == pytest.approx(expected, abs=0.03)


def test_a_huge_statistic_with_a_tiny_spread_has_no_ties():
    check = predictive_check(Normal(1e9, sd=1e-3), lambda rng, mu: [mu], [1e9], np.mean, seed=1)
    assert (check.at_least, check.at_most) == pytest.approx((0.5, 0.5), abs=0.03)


def test_a_check_keeps_notes_and_whole_numbers():
    result = grid(lambda n: 0, {"n": np.arange(1, 30)})
    check = predictive_check(result, lambda rng, n: [len(range(n))], [29], np.sum, seed=1)
    assert check.at_least == pytest.approx(1 / 29, abs=0.01)
    assert result.notes[0] in repr(check) and check.replicated.notes == result.notes


def test_a_named_vector_comes_whole_or_by_name():
    line = update(Flat(), likelihood.StraightLine([0, 1, 2], [1, 3, 4], sd=1))
    whole, named = (
        predictive_check(line, simulate, [1.0], np.sum, size=200, seed=1)
        for simulate in (lambda rng, b: [b[1]], lambda rng, slope: [slope])
    )
    assert whole.at_most == named.at_most == pytest.approx(line["slope"].cdf(1), abs=0.08)


def test_a_candidate_binds_its_axes_by_name():
    data, axes = likelihood.Gaussian([4.1, 5.3, 4.8, 5.9, 5.0]), {"sigma": (0, 3), "mu": (0, 10)}
    area, _ = integrate.dblquad(lambda mu, sigma: math.exp(data.log(mu, sigma)), 0, 3, 0, 10)
    found = Candidate(lambda mu, sigma: -math.log(30) + 0 * mu, data, axes).log_evidence
    assert found == pytest.approx(math.log(area / 30), abs=1e-3)
    with pytest.raises(TypeError, match=r"takes \['mu', 'sigma'\], but the axes"):
        Candidate(lambda s, m: 0, data, {"s": (0, 1), "m": (0, 1)})


@pytest.mark.parametrize(
    ("prior", "data", "axis"),
    [
        (Normal(0, sd=1), likelihood.Gaussian([6], sd=0.1), (-5, 5)),
        (lambda x: stats.norm.logpdf(x), likelihood.Gaussian([5], sd=0.1), (-5, 5)),
        (Gamma(2, rate=1), likelihood.Poisson([15, 17, 16]), (0, 12)),
        (lambda x: stats.poisson.logpmf(x, 5), likelihood.Gaussian([20], sd=2), np.arange(19)),
        (Beta(1, 1), likelihood.Binomial(successes=500, trials=1000), np.arange(0.05, 1, 0.1)),
    ],
)
def test_a_grid_that_misses_the_posterior_gives_no_evidence(prior, data, axis):
    with pytest.raises(ValueError, match="wrong evidence. The grid (cuts off|is too coarse)"):
        Candidate(prior, data, {"x": axis})


def test_a_prior_with_notes_gives_no_evidence():
    with pytest.raises(ValueError, match="cuts off"):
        Candidate(grid(lambda p: 0, {"p": (0, 0.5)})["p"], COUNT, {"p": (0, 0.5)})


@pytest.mark.parametrize("axis", [np.linspace(0, 1, 101), np.arange(0.005, 1, 0.01)])
def test_a_candidate_on_given_points(axis):
    found = Candidate(Beta(1, 1), COUNT, {"theta": axis}).log_evidence
    assert found == pytest.approx(-math.log(11), abs=1e-4)


def test_a_candidate_of_whole_numbers():
    dice, roll = Discrete([6, 8, 12], [1, 1, 1]), lambda n: -math.log(len(range(n)))
    for axes in (None, {"n": dice.values}):
        assert Candidate(dice, roll, axes).log_evidence == pytest.approx(math.log(1 / 8))
    assert Candidate(8, roll).log_evidence == log_evidence(Discrete([8], [1]), roll)


def test_a_candidate_that_is_certain_has_one_evidence_or_is_refused():
    fair = Candidate([0.5, 0.25, 0.25], likelihood.Multinomial([2, 1, 0]))
    assert fair.log_evidence == pytest.approx(math.log(3 / 16))
    with pytest.raises(ValueError, match="NaN"):
        Candidate(-1.0, lambda rate: np.log(rate))
    with pytest.raises(TypeError, match="log_each"):
        Candidate([0.2, 0.9], likelihood.Bernoulli([0, 1]))


def scores_for_a_mean(y):
    calls = []

    def log_likelihood(value, mu):
        calls.append(value)
        return -((value - mu) ** 2 + math.log(math.tau)) / 2

    return leave_one_out_on_grid(lambda mu: 0, log_likelihood, y, {"mu": (-50, 50)}), len(calls)


def test_scores_on_a_grid_cost_in_proportion_and_survive_an_outlier():
    y = np.append(np.random.default_rng(0).normal(size=599), 300)
    (scores, calls), (_, fewer) = scores_for_a_mean(y), scores_for_a_mean(y[-60:])
    expected = stats.norm.logpdf(y, (y.sum() - y) / 599, math.sqrt(600 / 599))
    assert_allclose(scores.pointwise, expected, rtol=1e-7)
    assert calls < 12 * fewer


def test_the_observation_that_alone_rules_values_out():
    y = np.linspace(0.1, 5, 30)
    scores = leave_one_out_on_grid(
        lambda top: 0, lambda y, top: np.where(y < top, -np.log(top), -np.inf), y, {"top": (0, 15)}
    )
    rest = np.append(np.full(29, 5), y[-2])
    assert_allclose(scores.pointwise, np.log(28 / 29 * rest**28 / 5**29), atol=0.02)


def test_scores_from_a_grid_that_cuts_off_the_posterior_are_refused():
    with pytest.raises(ValueError, match="cuts off"):
        scores_for_a_mean([49.0, 51.0, 50.0])


def test_a_statistic_that_spans_many_powers_of_ten_has_no_false_ties():
    def share(statistic):
        def simulate(rng, log_rate):
            return rng.exponential(np.exp(log_rate), 8)

        return predictive_check(Normal(0, sd=10), simulate, np.ones(8), statistic, seed=1).at_least

    assert share(np.mean) == share(lambda y: np.log(y.mean())) == pytest.approx(0.5, abs=0.04)


def test_a_statistic_gets_counts_as_integers():
    result = predictive_check(
        Beta(1, 1),
        lambda rng, p: rng.binomial(1, p, 2),
        [0, 1],
        lambda y: np.bincount(y).max(),
        seed=1,
    )
    assert result.at_most == pytest.approx(1 / 3, abs=0.06)


def test_independent_priors_on_a_grid():
    prior, axes = Independent(a=Beta(2, 2), b=Beta(1, 1)), {"b": (0, 1), "a": (0, 1)}
    candidate = Candidate(prior, lambda a, b: np.log(a * b * b), axes)
    assert candidate.log_evidence == pytest.approx(math.log(1 / 6), abs=1e-3)


def test_a_likelihood_is_not_called_where_the_prior_is_zero():
    def log_prior(p):
        return math.log(2) if 0 < p < 0.5 else -math.inf

    evidence = Candidate(log_prior, lambda p: math.log(1 - 2 * p), {"p": (0, 1)}).log_evidence
    assert evidence == pytest.approx(math.log(0.5), abs=1e-4)
