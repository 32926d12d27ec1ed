"""Each conjugate pair against the grid, and the slides' worked examples."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from helpers.reference import agrees, inputs, limits
from numpy.testing import assert_allclose
from scipy import stats

from course import (
    Beta,
    Dirichlet,
    Flat,
    Gamma,
    LogFlat,
    MultivariateNormal,
    Normal,
    NormalInverseGamma,
    grid,
    likelihood,
    log_evidence,
    predictive,
    update,
)
from course.inference.exact.conjugate_pairs import PREDICTIONS

SEEDS = pytest.mark.parametrize("seed", range(4))


def one_parameter_cases(rng):
    """A prior, a range, data from values, values, their law in scipy, and how to predict."""
    a, b, sd = rng.uniform(1, 6, 3)
    beta, gamma, rates = (Beta(a, b), (0, 1)), (Gamma(a, rate=b), (0, 60)), rng.uniform(0.5, 3, 6)
    return [
        (*beta, likelihood.Bernoulli, rng.integers(0, 2, 6), stats.bernoulli.logpmf, {}),
        (*beta, lambda y: likelihood.Binomial(successes=y, trials=9), rng.integers(0, 10, 6),
         lambda y, p: stats.binom.logpmf(y, 9, p), {"trials": 9}),
        (*beta, lambda n: likelihood.NegativeBinomial(trials=n, successes=3),
         rng.integers(3, 15, 6), lambda n, p: stats.nbinom.logpmf(n - 3, 3, p), {"successes": 3}),
        (*gamma, lambda y: likelihood.Poisson(y, exposure=sd), rng.poisson(4, 6),
         lambda y, rate: stats.poisson.logpmf(y, rate * sd), {"exposure": sd}),
        (*gamma, likelihood.Exponential, rates,
         lambda w, rate: stats.expon.logpdf(w, scale=1 / rate), {}),
        (Normal(a, sd=b), (-99, 99), lambda y: likelihood.Gaussian(y, sd=sd), rng.normal(3, sd, 6),
         lambda y, mu: stats.norm.logpdf(y, mu, sd), {"sd": sd}),
    ]  # fmt: skip


def assert_predicts(prior, make, values, **settings):
    """The predictive density of the last value is the ratio of evidences with and without it."""
    earlier = make(values[:-1])
    future = predictive(update(prior, earlier), type(earlier), **settings)
    ratio = log_evidence(prior, make(values)) - log_evidence(prior, earlier)
    assert future.logpdf(values[-1]) == pytest.approx(ratio)


@SEEDS
@pytest.mark.parametrize("case", range(6))
def test_one_parameter(seed, case):
    prior, box, make, values, peer, settings = one_parameter_cases(np.random.default_rng(seed))[
        case
    ]
    result = grid(
        lambda x: prior.logpdf(x) + peer(values, np.asarray(x)[..., None]).sum(axis=-1), {"x": box}
    )
    exact = update(prior, make(values))
    assert (exact.mean(), exact.sd()) == pytest.approx(
        (result["x"].mean(), result["x"].sd()), rel=1e-5
    )
    assert log_evidence(prior, make(values)) == pytest.approx(result.log_evidence, abs=1e-5)
    assert make(pd.Series(values)).log([0.3, 0.6]) == pytest.approx(
        [peer(values, x).sum() for x in (0.3, 0.6)]
    )
    in_steps = update(update(prior, make(tuple(values[:2]))), make(list(values[2:])))
    assert (in_steps.mean(), in_steps.sd()) == pytest.approx((exact.mean(), exact.sd()))
    assert_predicts(prior, make, values, **settings)
    assert update(prior, make([])) is prior
    assert log_evidence(prior, make([])) == 0


@SEEDS
def test_mean_and_variance(seed):
    rng = np.random.default_rng(seed)
    count, shape, scale = rng.uniform(1, 4, 3)
    prior, y = NormalInverseGamma(1, count=count, shape=shape, scale=scale), rng.normal(2, 1, 14)

    def log_density(mu, variance):
        return prior.logpdf(mu, variance) + stats.norm.logpdf(
            y, np.asarray(mu)[..., None], np.sqrt(variance)[..., None]
        ).sum(-1)

    result = grid(log_density, {"mu": (-8, 12), "variance": np.geomspace(0.02, 300, 300)})
    exact = update(prior, likelihood.Gaussian(y))
    assert_allclose(
        [exact.mean(), *exact.cov()], [result.mean(), *result.cov()], rtol=1e-4, atol=1e-6
    )
    assert log_evidence(prior, likelihood.Gaussian(y)) == pytest.approx(
        result.log_evidence, abs=1e-5
    )
    assert_predicts(prior, likelihood.Gaussian, y)


@SEEDS
def test_categories(seed):
    rng = np.random.default_rng(seed)
    prior, counts = Dirichlet(rng.uniform(2, 5, 3)), rng.integers(1, 12, 3)
    data = likelihood.Multinomial(counts)

    def log_density(a, b):
        theta = np.stack([a, b, 1 - a - b], axis=-1)
        return prior.logpdf(theta) + data.log(theta)

    result, exact = grid(log_density, {"a": (0, 1), "b": (0, 1)}), update(prior, data)
    assert data.log([0.2, 0.3, 0.5]) == pytest.approx(
        stats.multinomial.logpmf(counts, counts.sum(), [0.2, 0.3, 0.5])
    )
    assert_allclose(
        [exact.mean()[:2], *exact.cov()[:2, :2]], [result.mean(), *result.cov()], rtol=1e-4
    )
    assert log_evidence(prior, data) == pytest.approx(result.log_evidence, abs=1e-5)


@SEEDS
@pytest.mark.parametrize("line", [True, False])
def test_vectors(seed, line):
    rng = np.random.default_rng(seed)
    prior, cov = (
        MultivariateNormal(rng.normal(size=2), [[2, -0.5], [-0.5, 1]]),
        [[1, 0.6], [0.6, 2]],
    )
    rows, sds = rng.normal(1, 2, (5, 2)), rng.uniform(0.5, 2, 5)
    if line:
        data = likelihood.StraightLine(*rows.T, sd=sds)
        peer = stats.norm.logpdf(rows[:, 1], 0.3 - 0.7 * rows[:, 0], sds).sum()
        earlier = likelihood.StraightLine(*rows[:-1].T, sd=sds[:-1])
        future = predictive(
            update(prior, earlier), likelihood.StraightLine, x=rows[-1, 0], sd=sds[-1]
        )
        assert future.logpdf(rows[-1, 1]) == pytest.approx(
            log_evidence(prior, data) - log_evidence(prior, earlier)
        )
    else:
        data = likelihood.MultivariateGaussian(rows, cov)
        peer = stats.multivariate_normal.logpdf(rows, [0.3, -0.7], cov).sum()
        assert_predicts(prior, lambda y: likelihood.MultivariateGaussian(y, cov), rows, cov=cov)
    assert data.log([0.3, -0.7]) == pytest.approx(peer)

    def log_density(a, b):
        return prior.logpdf(np.stack([a, b], axis=-1)) + data.log(np.stack([a, b], axis=-1))

    result, exact = grid(log_density, {"a": (-20, 20), "b": (-20, 20)}), update(prior, data)
    assert_allclose([exact.mean(), *exact.cov()], [result.mean(), *result.cov()], rtol=1e-6)
    assert log_evidence(prior, data) == pytest.approx(result.log_evidence)


@SEEDS
def test_regression_on_any_columns(seed):
    rng = np.random.default_rng(seed)
    x, y, prior = (
        rng.normal(size=(7, 2)),
        rng.normal(size=7),
        MultivariateNormal([1, 0], np.diag([4, 9])),
    )
    data = likelihood.Regression(x, y, sd=0.7, intercept=False)
    result = grid(
        lambda a, b: prior.logpdf(v := np.stack([a, b], axis=-1)) + data.log(v),
        dict.fromkeys("ab", (-20, 20)),
    )
    assert_allclose(update(prior, data).cov(), result.cov(), rtol=1e-6)
    marginal = stats.multivariate_normal(x @ [1, 0], x @ prior.cov() @ x.T + 0.49 * np.eye(7))
    assert log_evidence(prior, data) == pytest.approx(marginal.logpdf(y))
    assert predictive(prior, likelihood.Regression, x=x[0], sd=0.7).var() == pytest.approx(
        marginal.cov[0, 0]
    )


@pytest.mark.parametrize(("r", "a", "b"), [(30, 4, 6), (1, 1, 1), (3, 0.8, 2)])
def test_the_long_tail_of_predicted_trials(r, a, b):
    future, n = predictive(Beta(a, b), likelihood.NegativeBinomial, successes=r), np.arange(50_000)
    cdf, p = stats.betanbinom.pmf(n - r, r, a, b).cumsum(), np.array([0.013, 0.47, 0.987])
    assert_allclose(future.cdf(n[::999]), cdf[::999], atol=1e-9)
    assert future.quantile(p).tolist() == cdf.searchsorted(p).tolist()
    assert 0.9 <= future.hdr(0.9).mass < 0.91


def test_every_pair_is_covered_above():
    tested = {
        type(make(values))
        for _, _, make, values, _, _ in one_parameter_cases(np.random.default_rng(0))
    }
    tested |= {
        likelihood.Multinomial,
        likelihood.StraightLine,
        likelihood.MultivariateGaussian,
        likelihood.Regression,
    }
    assert {data for _, data, _ in PREDICTIONS} <= tested


def test_a_flat_prior_gives_least_squares_even_far_from_the_origin():
    x = 1e6 + np.arange(10.0)
    y = 2 + 3 * (x - 1e6) + np.sin(x)
    slope = update(Flat(), likelihood.StraightLine(x, y, sd=2))[1]
    assert (slope.mean(), slope.sd()) == pytest.approx(
        (np.polyfit(x - 1e6, y, 1)[0], 2 / math.sqrt(82.5))
    )


def test_a_huge_mean_with_a_tiny_spread():
    y = 1e9 + np.array([1e-4, -2e-4, 4e-4, 0, 3e-4])
    exact = [Fraction(value) for value in y]
    squares = float(sum((value - sum(exact) / 5) ** 2 for value in exact))
    posterior = update(NormalInverseGamma.log_flat(), likelihood.Gaussian(y))
    assert posterior["variance"].variance == pytest.approx(squares / 4, rel=1e-12, abs=0)
    assert likelihood.Gaussian(y, sd=1e-4).log(1e9) == pytest.approx(
        stats.norm.logpdf(y - 1e9, 0, 1e-4).sum(), rel=1e-12
    )


def test_log_likelihoods_are_minus_infinity_outside_the_range():
    assert likelihood.Binomial(successes=0, trials=4).log([-0.1, 0, 1, 1.1]).tolist() == [
        -np.inf,
        0,
        -np.inf,
        -np.inf,
    ]
    assert likelihood.Poisson([0, 0]).log([-1, 0]).tolist() == [-np.inf, 0]
    assert likelihood.Gaussian([1, 2]).log(0, [-1, 0]).tolist() == [-np.inf, -np.inf]


def test_the_slides_examples():
    given = inputs("normal_known_variance")
    mu = update(Normal(10, sd=math.sqrt(0.5)), likelihood.Gaussian(given["x"], sd=math.sqrt(0.1)))
    agrees("normal_known_variance", {"mean": mu.mean(), "variance": mu.var()})

    prior, waits = Gamma(1, rate=2), likelihood.Exponential(inputs("gamma_update")["waits"])
    found = {
        "mean": prior.mean(),
        "mode": prior.mode(),
        "median": prior.median(),
        "pdf_at_0": prior.pdf(0),
    }
    agrees(
        "gamma_prior",
        found | {"p_between_quarter_and_three_quarters": prior.probability(0.25, 0.75)},
    )
    rate = update(prior, waits)
    agrees("gamma_update", [rate.shape, rate.rate])
    found = {
        "mean": rate.mean(),
        "sd": rate.sd(),
        "mode": rate.mode(),
        "hdr95": rate.hdr(0.95).intervals[0],
    }
    agrees(
        "gamma_summary", found | limits(rate) | {"evidence": math.exp(log_evidence(prior, waits))}
    )

    agrees("negbin_pmf", math.exp(likelihood.NegativeBinomial(trials=7, successes=3).log(0.4)))
    for name, prior, data in [
        (
            "negbin_update",
            Beta(2, 2),
            likelihood.NegativeBinomial(trials=[5, 8, 4, 12], successes=3),
        ),
        ("coin_beta_prior", Beta(10, 10), likelihood.Bernoulli([0, 1, 1, 0, 0])),
    ]:
        p, evidence = update(prior, data), math.exp(log_evidence(prior, data))
        agrees(name, {"posterior": [p.a, p.b], "mean": p.mean(), "evidence": evidence})


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda: likelihood.Binomial(successes=5, trials=4),
            ValueError,
            r"successes \(5\) .* trials \(4\)",
        ),
        (lambda: likelihood.Binomial(successes=-1, trials=4), ValueError, "successes.* is -1"),
        (lambda: likelihood.Bernoulli([0, 2]), ValueError, r"outcomes\[1\] is 2"),
        (lambda: likelihood.Bernoulli("HTH"), TypeError, "outcomes must be a list"),
        (lambda: likelihood.Poisson([1.5]), ValueError, r"counts\[0\] is 1.5"),
        (lambda: likelihood.Exponential([1, -2]), ValueError, r"waits\[1\] is -2"),
        (lambda: likelihood.Gaussian([1, np.nan]), ValueError, r"values\[1\] is nan"),
        (lambda: likelihood.Gaussian([1, 2], sd=-1), ValueError, "sd is -1"),
        (lambda: likelihood.Gaussian([1, 2], sd=[1, 2, 3]), ValueError, "one for each of 2"),
        (
            lambda: update(Normal(0, sd=1), likelihood.Bernoulli([1])),
            TypeError,
            "grid, laplace or mcmc",
        ),
        (lambda: update(Beta(1, 1), [1, 0]), TypeError, "course.likelihood"),
        (lambda: update(Normal(0, sd=1), likelihood.Gaussian([1])), ValueError, "sd is known"),
        (lambda: update(LogFlat(), likelihood.Poisson([0])), ValueError, "posterior is improper"),
        (
            lambda: update(NormalInverseGamma.log_flat(), likelihood.Gaussian([2, 2])),
            ValueError,
            "improper",
        ),
        (
            lambda: update(Dirichlet([0, 0, 0]), likelihood.Multinomial([1, 0, 2])),
            ValueError,
            "improper",
        ),
        (
            lambda: update(Dirichlet([1, 1]), likelihood.Multinomial([1, 0, 2])),
            ValueError,
            "for 2 .* for 3",
        ),
        (
            lambda: update(Flat(), likelihood.StraightLine([1, 1], [1, 2], sd=1)),
            ValueError,
            "improper",
        ),
        (
            lambda: log_evidence(Flat(), likelihood.Gaussian([1], sd=1)),
            ValueError,
            "arbitrary constant",
        ),
        (lambda: predictive(Beta(1, 1), likelihood.Binomial), TypeError, "trials"),
        (lambda: predictive(Beta(1, 1), likelihood.Bernoulli([1])), TypeError, "not been observed"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("ask", [update, log_evidence])
def test_an_array_of_priors_is_not_given_the_pooled_data(ask):
    with pytest.raises(ValueError, match="several priors"):
        ask(Beta(np.ones(3), 1), likelihood.Binomial(successes=[0, 5, 10], trials=10))


def test_named_counts_must_be_in_the_order_of_a_named_prior():
    prior = Dirichlet([1, 1, 1], names=["lion", "tiger", "bear"])
    counts = pd.Series(["bear"] * 6 + ["lion"] * 3).value_counts()
    with pytest.raises(ValueError, match=r"Give counts\[\['lion', 'tiger', 'bear'\]\]"):
        update(prior, likelihood.Multinomial(counts))
    ordered = likelihood.Multinomial(counts.reindex(prior.names, fill_value=0))
    assert update(prior, ordered)["bear"] == Beta(7, 5)
