"""Exact regression, against least squares, the multivariate t, and the other routes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course import (
    Flat,
    MultivariateNormal,
    NormalInverseGamma,
    grid,
    leave_one_out,
    log_evidence,
    mcmc,
    predictive,
    update,
)
from course.inference.exact.regression import MultivariateNormalInverseGamma
from course.inference.likelihood import Regression, StraightLine

FLAT = NormalInverseGamma.log_flat()
RNG = np.random.default_rng(3)
COLUMNS = {"age": RNG.normal(40, 9, 15), "dose": RNG.uniform(0, 1, 15)}
X = np.column_stack([np.ones(15), *COLUMNS.values()])
Y = X @ [2, 0.1, -3] + RNG.normal(0, 0.8, 15)
NAMES, MEAN = ["intercept", "age", "dose"], np.array([1, 0, -1])
V = np.array([[9, 0.1, 0], [0.1, 0.5, 0.2], [0, 0.2, 4]])
PRIOR = MultivariateNormalInverseGamma(dict(zip(NAMES, MEAN, strict=True)), V, shape=3, scale=2)


def prior_predictive(x):
    return stats.multivariate_t(x @ MEAN, 2 / 3 * (np.eye(len(x)) + x @ V @ x.T), df=6)


@pytest.mark.parametrize("x", [COLUMNS, pd.DataFrame(COLUMNS)])
def test_the_flat_prior_gives_least_squares(x):
    fit = update(FLAT, Regression(x, Y))
    estimate, (squares,), *_ = np.linalg.lstsq(X, Y)
    cov = squares / 12 * np.linalg.inv(X.T @ X)
    assert fit.labels == [*NAMES, "sigma"]
    for name, centre, se in zip(NAMES, estimate, np.sqrt(cov.diagonal()), strict=True):
        assert_allclose(fit[name].hdr(0.95).intervals[0], stats.t(12, centre, se).interval(0.95))
    assert fit["variance"].median() == pytest.approx(squares / stats.chi2(12).median())
    assert fit["sigma"].median() ** 2 == pytest.approx(fit["variance"].median())
    assert_allclose(fit.cov()[:3, :3], cov * 12 / 10)

    row = np.array([1, 50, 0.2])
    for noise in (True, False):
        new = predictive(fit, Regression, x={"dose": 0.2, "age": 50}, noise=noise)
        peer = stats.t(12, row @ estimate, np.sqrt(row @ cov @ row + noise * squares / 12))
        assert_allclose(new.quantile([0.1, 0.7]), peer.ppf([0.1, 0.7]))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_line_in_any_units_and_far_from_the_origin(scale):
    years = np.arange(2000.0, 2015)
    peer, fit = stats.linregress(years, Y), update(FLAT, StraightLine(years * scale, Y))
    assert fit["slope"].centre * scale == pytest.approx(peer.slope)
    assert fit["slope"].scale * scale == pytest.approx(peer.stderr)
    new = predictive(fit, StraightLine, x=2020 * scale)
    assert new.mean() == pytest.approx(peer.intercept + 2020 * peer.slope)


def test_the_conjugate_evidence_and_predictive_are_those_of_a_multivariate_t():
    whole, earlier = prior_predictive(X).logpdf(Y), prior_predictive(X[:-1]).logpdf(Y[:-1])
    assert log_evidence(PRIOR, Regression(COLUMNS, Y)) == pytest.approx(whole)
    fit = update(PRIOR, Regression(X[:-1], Y[:-1]))
    last = pd.DataFrame(COLUMNS).assign(y=Y).iloc[-1]
    assert predictive(fit, Regression, x=last).logpdf(Y[-1]) == pytest.approx(whole - earlier)
    scores = leave_one_out(PRIOR, lambda rows: Regression(rows[:, :3], rows[:, 3]), np.c_[X, Y])
    assert scores.pointwise[-1] == pytest.approx(whole - earlier)


@pytest.mark.parametrize(("prior", "sd"), [(PRIOR, None), (MultivariateNormal(MEAN, V, NAMES), 2)])
def test_columns_are_matched_by_name_and_can_come_in_instalments(prior, sd):
    frame = pd.DataFrame(COLUMNS)
    whole, swapped = (Regression(x, Y, sd=sd) for x in (frame, frame[["dose", "age"]]))
    first = update(prior, Regression(frame[:1], Y[:1], sd=sd))
    in_steps = update(first, Regression(frame[["dose", "age"]][1:], Y[1:], sd=sd))
    for name in NAMES:
        assert in_steps[name].quantile(0.9) == pytest.approx(
            update(prior, whole)[name].quantile(0.9)
        )
    assert log_evidence(prior, swapped) == pytest.approx(log_evidence(prior, whole))


@pytest.mark.parametrize("prior", [FLAT, PRIOR])
def test_mcmc_agrees(prior):
    data = Regression(COLUMNS, Y)

    def model(b, sigma):
        return data.log(b, sigma) + (-np.log(sigma) if prior is FLAT else prior.logpdf(b, sigma))

    chains = mcmc(model, {"b": np.zeros(3), "sigma": 1}, {"sigma": (0, None)}, seed=1)
    exact = update(prior, data)
    for answer in (chains, exact.sample(8000, seed=1)):
        assert_allclose((answer.mean() - exact.mean()) / exact.sd(), 0, atol=0.06)
        assert_allclose(answer.sd(), exact.sd(), rtol=0.06)
        assert_allclose(answer.corr(), exact.corr(), atol=0.07)


def test_the_joint_density_is_normalised_and_highest_at_the_mode():
    belief = MultivariateNormalInverseGamma([1], 2, shape=9, scale=4)
    axes = {"b": (-15, 15), "sigma": (0, 4)}
    result = grid(lambda b, sigma: belief.logpdf(b[..., None], sigma), axes, points=300)
    assert result.log_evidence == pytest.approx(0, abs=1e-6)
    assert_allclose(result.cov(), belief.cov(), atol=1e-5)
    assert_allclose(result.mode(), belief.mode(), atol=0.08)


def test_an_intercept_is_never_missing_by_accident():
    for bare in (X[:, 1:], X[:, 1]):
        with pytest.raises(ValueError, match="intercept=True .* intercept=False"):
            Regression(bare, Y)
    assert_allclose(Regression(X[:, 1:], Y, intercept=True).x, X)
    assert_allclose(Regression(COLUMNS, Y, intercept=False).x, X[:, 1:])
    indicators = np.eye(3)[np.arange(15) % 3]
    assert_allclose(Regression(indicators, Y).x, indicators)
    assert update(FLAT, Regression({}, Y))["intercept"].mean() == pytest.approx(Y.mean())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: update(FLAT, Regression(COLUMNS | {"one": X[:, 0]}, Y)), "do not fix"),
        (lambda: update(FLAT, Regression(COLUMNS | {"y": Y}, Y)), "fit is exact"),
        (lambda: update(FLAT, Regression(X[:3], Y[:3])), "fit is exact"),
        (lambda: update(FLAT, Regression(X[:2], Y[:2])), "do not fix"),
        (lambda: update(FLAT, Regression({"sigma": Y * Y}, Y)), "rename"),
        (lambda: update(FLAT, Regression(X, Y, sd=1)), "leave sd out"),
        (lambda: update(Flat(), Regression(X, Y)), "log_flat"),
        (lambda: update(NormalInverseGamma(0, count=1, shape=1, scale=1), Regression(X, Y)), "one"),
        (lambda: update(PRIOR, Regression({"age": Y * Y}, Y)), "prior is for .*dose"),
        (lambda: log_evidence(FLAT, Regression(X, Y)), "arbitrary constant"),
        (lambda: predictive(PRIOR, Regression, x={"age": 3}), r"value for \['dose'\]"),
        (lambda: predictive(PRIOR, Regression, x=[3, 1]), "one value for each"),
        (lambda: Regression({"intercept": X[:, 0]}, Y), "intercept=False"),
        (lambda: Regression({"age": [1, 2]}, Y), "has 2 values, but y has 15"),
        (lambda: Regression({"age": [1, np.nan]}, [1, 2]), r"x\['age'\]\[1\] is nan"),
    ],
)
def test_what_cannot_be_fitted_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_a_prior_mean_is_matched_by_name(kind):
    data, mean = StraightLine([0, 1], [1, 3], sd=1e6), kind({"slope": 7, "intercept": -2})
    assert_allclose(update(MultivariateNormal(mean, np.eye(2)), data).mean(), [-2, 7])
    prior = MultivariateNormalInverseGamma(mean, 1e-12, shape=2, scale=2)
    assert_allclose(update(prior, StraightLine([0, 1], [1, 3])).mean()[:2], [-2, 7])


def test_a_mean_and_a_covariance_in_different_orders_are_refused():
    mean, cov = {"a": 1, "b": 2}, pd.DataFrame(np.diag([9, 1]), ["b", "a"], ["b", "a"])
    for make in (
        lambda: MultivariateNormal(mean, cov),
        lambda: MultivariateNormal(mean, np.eye(2), names=["b", "a"]),
        lambda: MultivariateNormalInverseGamma(mean, cov, shape=2, scale=2),
    ):
        with pytest.raises(ValueError, match="named in two orders"):
            make()
    assert MultivariateNormal({"b": 2, "a": 1}, cov)["b"].sd() == 3


def test_several_new_rows_are_predicted_at_once_and_never_taken_for_one():
    x, y = np.arange(5.0), np.array([2.1, 3.9, 6.2, 7.8, 10.0])
    fit = update(FLAT, Regression(x, y, intercept=True))
    both = predictive(fit, Regression, x=pd.DataFrame({"x0": [40, 50]}))
    assert_allclose(both.mean(), np.polyval(np.polyfit(x, y, 1), [40, 50]))
    assert both.sd()[1] == pytest.approx(predictive(fit, Regression, x={"x0": 50}).sd())
    with pytest.raises(ValueError, match="name the values"):
        predictive(fit, Regression, x=[40, 50])
