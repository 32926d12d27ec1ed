"""A parameter for each observation, against scipy, and the slip that would pool them."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from course import grid, hamiltonian, laplace, likelihood, mcmc, metropolis

Y, N = np.array([1, 2, 3, 5]), np.array([5, 6, 5, 7])
P, X = np.array([0.1, 0.4, 0.5, 0.9]), np.column_stack([np.ones(4), [0.3, 1, 2, 5]])
PAIRS, COV = np.column_stack([P, 1 - P]), [[2, 0.5], [0.5, 1]]

# The data, a parameter for each observation, and scipy's log likelihood of each.
KINDS = [
    (likelihood.Bernoulli(Y > 2), [P], stats.bernoulli.logpmf(Y > 2, P)),
    (likelihood.Binomial(successes=Y, trials=N), [P], stats.binom.logpmf(Y, N, P)),
    (likelihood.NegativeBinomial(successes=Y, trials=N), [P], stats.nbinom.logpmf(N - Y, Y, P)),
    (likelihood.Poisson(Y, N), [P], stats.poisson.logpmf(Y, N * P)),
    (likelihood.Exponential(Y), [P], stats.expon.logpdf(Y, scale=1 / P)),
    (likelihood.Gaussian(Y, sd=N), [P], stats.norm.logpdf(Y, P, N)),
    (likelihood.Gaussian(Y), [P, N], stats.norm.logpdf(Y, P, N)),
    (likelihood.Gaussian(Y), [2, P], stats.norm.logpdf(Y, 2, P)),
    (likelihood.Multinomial(np.column_stack([Y, N - Y])), [PAIRS], stats.binom.logpmf(Y, N, P)),
    (
        likelihood.MultivariateGaussian(X, COV),
        [PAIRS],
        stats.multivariate_normal(cov=COV).logpdf(X - PAIRS),
    ),
    (likelihood.Regression(X, Y, sd=N), [PAIRS], stats.norm.logpdf(Y, (X * PAIRS).sum(1), N)),
    (likelihood.StraightLine(X[:, 1], Y), [[1, 2], P], stats.norm.logpdf(Y, X @ [1, 2], P)),
]
EVERY_KIND = pytest.mark.parametrize(("data", "each", "expected"), KINDS)

DOSE = np.array([-0.86, -0.3, -0.05, 0.73])
DEATHS = likelihood.Binomial(successes=[0, 1, 3, 5], trials=5)
START = {"a": 0, "b": 1}
ROUTES = [
    lambda model: grid(model, {"a": (-5, 10), "b": (-10, 40)}, points=20),
    lambda model: grid(model, {"a": (-5, 10), "b": (-10, 40)}, points=2),
    lambda model: laplace(model, START),
    lambda model: metropolis(model, START, draws=10),
    lambda model: mcmc(model, START),
    lambda model: hamiltonian(model, lambda a, b: {"a": 0, "b": 0}, START),
]


def chances(a, b):
    return special.expit(a + b * DOSE)


@EVERY_KIND
def test_each_observation_has_its_own_parameter(data, each, expected):
    assert_allclose(data.log_each(*each), expected)


@EVERY_KIND
def test_the_terms_for_a_shared_parameter_add_up_to_log(data, each, expected):
    shared = [value[1] if np.shape(value)[:1] == (4,) else value for value in each]
    assert data.log_each(*shared).sum() == pytest.approx(data.log(*shared))


@EVERY_KIND
def test_pooling_is_refused_for_every_kind(data, each, expected):
    with pytest.raises(TypeError, match="log_each"):
        data.log(*each).sum()
    with pytest.raises(TypeError, match="log_each"):
        laplace(lambda x: sum(data.log(*each)) - x * x, {"x": 0})


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "model",
    [
        lambda a, b: DEATHS.log(chances(a, b)),
        lambda a, b: DEATHS.log(chances(a, b)).sum(),
        lambda a, b: np.sum(DEATHS.log(pd.Series(chances(a, b))) - a * a),
        lambda a, b: math.fsum(DEATHS.log(list(chances(a, b)))),
        lambda a, b: DEATHS.log(chances(a, b)[:, None]).mean(),
        lambda a, b: DEATHS.log(chances(a[..., None], b[..., None])).sum(axis=-1),
    ],
)
def test_pooling_is_refused_on_every_route(route, model):
    with pytest.raises(TypeError, match=r"write data.log_each\(...\).sum\(\)"):
        route(model)


@pytest.mark.parametrize(
    "model",
    [
        lambda a, b: DEATHS.log_each(chances(a, b)).sum(),
        lambda a, b: DEATHS.log_each(chances(a[..., None], b[..., None])).sum(axis=-1),
    ],
)
def test_the_bioassay(model):
    assert_allclose(laplace(model, START).mode(), [0.8466, 7.7488], atol=1e-4)
    on_grid = grid(model, {"a": (-8, 12), "b": (-10, 90)}, points=60)
    assert on_grid["b"].mean() == pytest.approx(11.63, abs=0.02)


@pytest.mark.parametrize("length", [3, 4, 8])
def test_a_curve_of_any_length_is_still_a_curve(length):
    flips, theta = likelihood.Bernoulli([1, 0] * 2), np.linspace(0.2, 0.8, length)
    heights = (theta * (1 - theta)) ** 2
    logs = flips.log(theta)
    assert np.exp(logs - logs.max()).sum() == pytest.approx(heights.sum() / heights.max())
    assert special.logsumexp(logs) == pytest.approx(math.log(heights.sum()))
    assert_allclose(grid(flips.log, {"theta": theta})["theta"].masses, heights / heights.sum())


def test_pythons_own_sum_is_refused_but_a_curve_can_be_looped_over():
    p = chances(0.85, 7.75)
    with pytest.raises(TypeError, match="log_each"):
        sum(DEATHS.log(p))
    one_by_one = [DEATHS.log(value) for value in p]
    assert_allclose([1 + height for height in DEATHS.log(p)], np.add(1, one_by_one))
    assert max(DEATHS.log(p)) == pytest.approx(max(one_by_one))


def test_a_duration_is_no_parameter():
    for log in (likelihood.Gaussian(Y, sd=1).log, likelihood.Gaussian(Y, sd=1).log_each):
        with pytest.raises(TypeError, match="unit of time"):
            log(np.timedelta64(3, "D"))


def test_a_model_may_hold_a_curve_or_a_grid_of_its_own():
    flips, theta = likelihood.Bernoulli([1, 0] * 4), np.linspace(0.1, 0.9, 8)

    def model(x):
        inner = grid(flips.log, {"theta": theta}).log_evidence
        return inner + special.logsumexp(flips.log(theta[:5])) - x * x / 2

    assert laplace(model, {"x": 1})["x"].sd() == pytest.approx(1)


@pytest.mark.parametrize("theta", [P[:3], P[:, None]])
def test_a_list_of_the_wrong_shape_is_refused(theta):
    with pytest.raises(ValueError, match="one for each of the 4 observations"):
        DEATHS.log_each(theta)


@pytest.mark.parametrize("kind", [likelihood.Binomial, likelihood.NegativeBinomial])
@pytest.mark.parametrize(("counts", "named"), [((3, 4), {}), ((3,), {"trials": 4}), ((), {})])
def test_unnamed_counts_are_told_what_to_write(kind, counts, named):
    with pytest.raises(TypeError, match=rf"{kind.__name__}\(successes=3, trials=4\)"):
        kind(*counts, **named)


@pytest.mark.parametrize(
    "make",
    [
        lambda y, other: likelihood.Binomial(successes=y, trials=other),
        likelihood.Poisson,
        likelihood.Gaussian,
        lambda y, other: likelihood.StraightLine(other, y),
        lambda y, other: likelihood.Regression(other.to_frame("x"), y),
    ],
)
def test_columns_in_different_orders_are_refused(make):
    y, other = pd.Series(Y), pd.Series(N)
    assert make(y, other).rows == make(y, other.set_axis(range(4, 8))).rows == 4
    with pytest.raises(ValueError, match="rows in different orders"):
        make(y, other.sort_values())
