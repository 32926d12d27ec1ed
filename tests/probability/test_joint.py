"""Answers about several parameters."""

import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course import (
    Dirichlet,
    MultivariateNormal,
    NormalInverseGamma,
    ScaledInverseChiSquared,
    from_scipy,
    grid,
    likelihood,
    predictive,
)

MEAN, COV = np.array([4, 3, -1]), np.array([[1, 1, 0.3], [1, 1.5, 0], [0.3, 0, 2]])
PAIR = MultivariateNormal(MEAN[:2], COV[:2, :2])
BOX = {"a": (-4, 12), "b": (-6, 12)}


def bell(a, b):
    return PAIR.logpdf(np.stack([a, b], axis=-1))


@pytest.mark.parametrize("b", [3, 3.3, 4.2345])
def test_a_slice_needs_no_point_of_the_grid(b):
    result = grid(bell, {"a": np.arange(-4, 12, 0.1), "b": np.arange(-6, 12, 0.1)})
    given = result.slice(b=b)
    assert (given["a"].mean(), given["a"].var()) == pytest.approx((4 + (b - 3) / 1.5, 1 / 3))
    assert given.log_evidence == pytest.approx(stats.norm.logpdf(b, 3, math.sqrt(1.5)), abs=3e-3)
    assert result.slice(b=b, nearest=True)["a"].mean() == pytest.approx(4 + (round(b, 1) - 3) / 1.5)
    with pytest.raises(ValueError, match="b = 99 is off the grid"):
        result.slice(b=99)


def test_marginals_of_three_parameters_in_any_order():
    law = MultivariateNormal(MEAN, COV)
    result = grid(lambda a, b, c: law.logpdf(np.stack([a, b, c], axis=-1)), BOX | {"c": (-12, 10)})
    assert_allclose(result.cov(), COV, atol=1e-8)
    for names, order in [("ca", [2, 0]), ("bca", [1, 2, 0])]:
        assert_allclose(result.marginal(*names).cov(), COV[np.ix_(order, order)], atol=1e-8)
    assert_allclose(result.slice(a=5).mean(), [4, -0.7], atol=1e-8)


@pytest.mark.parametrize(
    "b",
    [(-6, 12), 3 + np.sinh(np.linspace(-3, 3, 400)), np.geomspace(1, 30, 400) - 8],
    ids=["even", "sinh", "log"],
)
def test_contour_levels_and_draws_use_the_cell_weights(b):
    result = grid(bell, {"a": (-4, 12), "b": b}, points=400)
    peak = 1 / (math.tau * math.sqrt(0.5))
    assert_allclose(result.levels([0.2, 0.5, 0.95]), peak * np.array([0.8, 0.5, 0.05]), rtol=0.01)
    assert_allclose(result.cov(), COV[:2, :2], rtol=1e-3)
    assert_allclose(result.sample(50_000, seed=1).cov(), COV[:2, :2], atol=0.03)


def test_jitter_spreads_draws_evenly_over_their_cells():
    result = grid(lambda a, b: 0 * a * b, {"a": (0, 1), "b": (0, 2)}, points=4)
    assert set(result.sample(200, seed=1, jitter=False)["a"].values) == {0.125, 0.375, 0.625, 0.875}
    assert (
        stats.kstest(result.sample(5000, seed=1)["b"].values, stats.uniform(0, 2).cdf).pvalue > 0.01
    )


def test_a_large_grid_needs_at_most_six_arrays():
    tracemalloc.start()
    result = grid(bell, BOX, points=1000)
    result["a"], result["b"], result.levels(), result.cov(), repr(result)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * 8 * 1000**2


@pytest.mark.parametrize("seed", range(5))
def test_multivariate_normal_against_the_precision_matrix(seed):
    rng = np.random.default_rng(seed)
    root, mean, x = rng.normal(size=(4, 6)), rng.normal(size=4), rng.normal(size=(5, 4))
    cov = root @ root.T
    law, precision = MultivariateNormal(mean, cov), np.linalg.inv(cov)
    assert_allclose(law.logpdf(x), stats.multivariate_normal(mean, cov).logpdf(x))
    assert_allclose(law.to_scipy().logpdf(x), law.logpdf(x))
    given, free, fixed = law.conditional({3: 1.0, 1: -2.0}), [0, 2], [3, 1]
    expected = np.linalg.inv(precision[np.ix_(free, free)])
    assert_allclose(given.cov(), expected)
    assert_allclose(
        given.mean(),
        mean[free] - expected @ precision[np.ix_(free, fixed)] @ ([1, -2] - mean[fixed]),
    )
    sds, directions = law.principal_axes()
    assert_allclose(directions.T * sds**2 @ directions, cov)
    plane = law.marginal([2, 0])
    inside = plane.logpdf(law.sample(20_000, seed)[:, [2, 0]])[:, None] > plane.logpdf(
        plane.ellipse(0.8)[:9]
    )
    assert_allclose(inside.mean(axis=0), 0.8, atol=0.012)


@pytest.mark.parametrize(
    ("cov", "words"),
    [
        ([[1, 0.5], [0.2, 1]], r"symmetric, but cov\[0, 1\] is 0.5"),
        ([[1e-20, 5e-21], [2e-21, 1e-20]], "symmetric"),
        ([[1, 2], [2, 1]], "positive definite.* negative variance"),
        ([[1, 1], [1, 1]], "positive definite.* zero variance"),
        ([[1, 0], [0, -1]], r"positive variances, but cov\[1, 1\] is -1"),
        ([1, 1], "2 × 2 matrix"),
    ],
)
def test_a_bad_covariance_is_refused_with_the_reason(cov, words):
    with pytest.raises(ValueError, match=words):
        MultivariateNormal([0, 0], cov)


def test_a_covariance_may_mix_units():
    law = MultivariateNormal([0, 0], [[1e-16, 0.5], [0.5, 1e16]])
    assert law.conditional({0: 1e-8})[0].mean() == pytest.approx(5e7)


def test_a_sparse_dirichlet_draws_finite_values():
    draws = Dirichlet([1e-4] * 3).sample(10_000, seed=1)
    assert np.isfinite(draws).all()
    assert_allclose(draws.sum(axis=1), 1)
    assert_allclose(draws.mean(axis=0), 1 / 3, atol=0.02)


def test_dirichlet_densities():
    edge = [0, 0.5, 0.5]
    assert [Dirichlet([a] * 3).pdf(edge) for a in (1, 0.5, 2)] == pytest.approx([2, math.inf, 0])
    assert Dirichlet([1, 1, 1]).pdf([[0.5, 0.5, 0.5], [-0.1, 0.6, 0.5]]).tolist() == [0, 0]
    law = Dirichlet([0.7, 2, 5, 3, 1.2])
    theta = law.sample(20_000, seed=1)
    assert_allclose(law.logpdf(theta[:9]), law.to_scipy().logpdf(theta[:9].T))
    assert stats.kstest(theta[:, 0], law[0].cdf).pvalue > 0.01
    assert (
        stats.kstest(theta[:, [1, 4]].sum(axis=1), law.merge([[1, 4], [0, 2, 3]])[0].cdf).pvalue
        > 0.01
    )
    with pytest.raises(ValueError, match="each of 0 to 4 once"):
        law.merge([[0, 1], [1, 2, 3, 4]])


@pytest.mark.parametrize("alpha", [(2, 5, 3), (200, 500, 300), (0.5, 0.5, 0.5), (1, 1, 9)])
def test_dirichlet_contours_hold_their_mass(alpha):
    heights = stats.dirichlet(alpha).pdf(np.random.default_rng(1).dirichlet(alpha, 40_000).T)
    held = [np.mean(heights >= level) for level in Dirichlet(alpha).levels([0.5, 0.95])]
    assert held == pytest.approx([0.5, 0.95], abs=0.008)


@pytest.mark.parametrize("alpha", [(1, 1, 2), (1, 2, 1), (2, 1, 1)])
def test_a_contour_of_a_density_that_depends_on_one_probability(alpha):
    assert Dirichlet(alpha).levels([0.95]) == pytest.approx(
        [6 * stats.beta.ppf(0.05, 2, 2)], abs=3e-3
    )


def test_predicted_counts():
    future = predictive(Dirichlet([2, 5, 3]), likelihood.Multinomial, trials=7)
    peer = stats.dirichlet_multinomial([2, 5, 3], 7)
    assert future.pdf([[1, 4, 2], [1, 1, 1]]) == pytest.approx([peer.pmf([1, 4, 2]), 0])
    assert_allclose(future.cov(), peer.cov())
    assert_allclose(future.sample(20_000, seed=1).mean(axis=0), peer.mean(), atol=0.05)
    assert future[1].var() == pytest.approx(peer.var()[1])


def test_normal_inverse_gamma_against_scipy():
    law = NormalInverseGamma(2, count=3, shape=4, scale=5)
    peer = stats.invgamma(4, scale=5)
    density = peer.logpdf(0.8) + stats.norm.logpdf(1.5, 2, math.sqrt(0.8 / 3))
    assert law.logpdf(1.5, [0.8, -1]) == pytest.approx([density, -math.inf])
    assert_allclose(
        [*law.mean(), *law.cov().diagonal()], [2, peer.mean(), peer.mean() / 3, peer.var()]
    )
    assert law["sigma"].mean() == pytest.approx(math.sqrt(5) * math.gamma(3.5) / math.gamma(4))
    variance, x = law["variance"], [0, 0.5, 2]
    assert_allclose(
        [variance.pdf(x), variance.cdf(x)],
        [stats.invgamma.pdf(x, 4, scale=5), stats.invgamma.cdf(x, 4, scale=5)],
    )
    assert_allclose(
        variance.hdr(0.9).intervals, from_scipy(stats.invgamma(4, scale=5)).hdr(0.9).intervals
    )
    assert ScaledInverseChiSquared(2, variance=1).mean() == math.inf
    assert NormalInverseGamma(0, count=1, shape=0.5, scale=1)["sigma"].mean() == math.inf


def test_the_precision_of_a_normal_sample_is_a_gamma():
    belief = NormalInverseGamma(0, count=1, shape=3, scale=2)
    assert belief["precision"].cdf(1) == pytest.approx(stats.gamma.cdf(1, 3, scale=0.5))
    with pytest.raises(ValueError, match="shape must be zero or positive"):
        NormalInverseGamma(0, count=1, shape=-0.5, scale=2)
