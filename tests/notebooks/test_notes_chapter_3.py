"""The worked examples of chapter 3 of the notes, and the bioassay."""

import math

import numpy as np
import pytest
from helpers.reference import agrees, inputs, limits
from numpy.testing import assert_allclose
from scipy import special, stats

from course import (
    Dirichlet,
    Gamma,
    MultivariateNormal,
    NormalInverseGamma,
    StudentT,
    datasets,
    grid,
    laplace,
    likelihood,
    reparametrise,
    update,
)

DOSES = datasets.bioassay()


def bell(theta1, theta2):
    u, v = theta1 - 4, theta2 - 3
    return -(3 * u * u - 4 * u * v + 2 * v * v) / 2


def bioassay(alpha, beta):
    z = alpha + np.multiply.outer(DOSES.log_dose, beta)
    return DOSES.deaths @ z - DOSES.animals @ np.logaddexp(0, z)


def test_the_printed_grid_results():
    result = grid(bell, {"theta1": np.linspace(0, 8, 101), "theta2": np.linspace(-1, 7, 101)})
    agrees("gauss2d_axes", [points[:5] for points in result.axes.values()])
    agrees("gauss2d_var1", result["theta1"].var())
    agrees("gauss2d_var2", result["theta2"].var())
    agrees("gauss2d_cov", result.cov()[0, 1])
    agrees("gauss2d_slice1", result.slice(theta2=3)["theta1"].var())
    agrees("gauss2d_slice2", result.slice(theta1=4)["theta2"].var())
    assert "cuts off" in repr(result)


def test_the_inverse_of_the_hessian():
    result = laplace(bell, {"theta1": 0, "theta2": 0})
    agrees("gauss2d_inverse", result.cov(), rtol=1e-7)
    sds, _ = MultivariateNormal([4, 3], result.cov()).principal_axes()
    agrees("gauss2d_eigen", {"eigenvalues": sds**-2, "correlation": result.corr()[0, 1]}, rtol=1e-7)


def test_the_bioassay():
    result = grid(bioassay, {"alpha": (-20, 40), "beta": (-50, 200)})
    assert result.mean() == pytest.approx([1.3147, 11.636], rel=5e-5)
    assert np.sqrt(result.cov().diagonal()) == pytest.approx([1.1021, 5.773], rel=1e-4)
    assert not result.notes
    clipped = grid(bioassay, {"alpha": (-5, 10), "beta": (-10, 40)})
    assert clipped.notes == [
        "The grid cuts off roughly 0.07% of the mass, above beta = 40. "
        "Widen that axis, unless beta cannot go there."
    ]
    assert laplace(bioassay, {"alpha": 0, "beta": 1}).mode() == pytest.approx(
        [0.8466, 7.7488], abs=1e-4
    )


def test_the_ld50_from_draws_given_a_positive_slope():
    result = grid(bioassay, {"alpha": (-20, 40), "beta": (-50, 200)})
    draws = result.sample(40_000, seed=1).given(lambda beta: beta > 0)
    ld50 = draws.derive(lambda alpha, beta: -alpha / beta)
    alpha, beta = np.meshgrid(np.linspace(-6, 12, 901), np.linspace(0.01, 70, 900))
    weights = special.softmax(bioassay(alpha.ravel(), beta.ravel()))
    expected = np.quantile(
        (-alpha / beta).ravel(), [0.1, 0.5, 0.9], weights=weights, method="inverted_cdf"
    )
    assert_allclose(ld50.quantile([0.1, 0.5, 0.9]), expected, atol=0.004)


def test_the_normal_sample():
    data = likelihood.Gaussian(inputs("normal_sample")["y"])
    posterior = update(NormalInverseGamma.log_flat(), data)
    mu, variance = posterior["mu"], posterior["variance"]
    agrees("normal_sample", {"ybar": mu.mean(), "s2": variance.variance, "mu_sd": mu.sd()})
    agrees("normal_sample", {"var_mean": variance.mean(), "var_mode": variance.mode()})
    agrees("normal_sample", {"mu_central95": mu.equal_tailed(0.95).intervals[0]})
    agrees("normal_sample", {"var_central95": variance.equal_tailed(0.95).intervals[0]})
    chi2 = Gamma(2, rate=0.5)
    found = {"t_975": StudentT(4).quantile(0.975), "t_variance": StudentT(4).var()}
    agrees("t_chi2_marginals", found | {"chi2_mean": chi2.mean(), "chi2_sd": chi2.sd()})
    assert limits(chi2)["median"] == pytest.approx(3.35669398003)
    draws = posterior.sample(20_000, seed=1)
    t, chi2 = posterior.standardise(draws["mu"].values, draws["variance"].values)
    assert (
        min(stats.kstest(t, stats.t(4).cdf).pvalue, stats.kstest(chi2, stats.chi2(4).cdf).pvalue)
        > 0.01
    )


@pytest.mark.parametrize("logarithmic_axis", [True, False])
def test_the_grid_in_t_and_chi_squared(logarithmic_axis):
    law = update(
        NormalInverseGamma.log_flat(), likelihood.Gaussian([1, 2, 3, 4, 6])
    ).standard_logpdf
    top = 4 + 6 * math.sqrt(8)
    chi2, t = np.geomspace(4 * (4 / top) ** 1.4, top, 101), np.linspace(-6, 6, 101)
    if logarithmic_axis:
        result = grid(law, {"t": t, "chi2": chi2})
    else:
        result = grid(lambda t, chi2: law(t, np.exp(chi2)) + chi2, {"t": t, "chi2": np.log(chi2)})
    found = {"t_variance": result["t"].var(), "chi2_mean": result["chi2"].masses @ chi2}
    agrees("t_chi2_grid", found | {"chi2_min": chi2[0], "chi2_max": top})
    inside = grid(law, {"t": (-6, 6), "chi2": (chi2[0], top)}, points=1500).log_evidence
    agrees("t_chi2_grid", {"mass_outside_box": -math.expm1(inside)}, rtol=2e-4)


@pytest.mark.parametrize(
    "name", ["1_1_1", "0.1_0.1_0.1", "2_5_3", "3_6_4", "20_50_30", "200_500_300"]
)
def test_the_dirichlets(name):
    theta = Dirichlet(inputs(f"dirichlet_{name}")["alpha"])
    phi1, phi3 = Dirichlet(theta.alpha[:2])[0], theta.merge([[0, 1], [2]])[0]
    found = {"mean": theta.mean(), "variance": theta.cov().diagonal(), "cov12": theta.cov()[0, 1]}
    found |= {"phi1_mean": phi1.mean(), "phi1_variance": phi1.var()}
    agrees(f"dirichlet_{name}", found | {"phi3_mean": phi3.mean(), "phi3_variance": phi3.var()})


def test_the_jacobian_and_a_simulation_both_correct_equation_3_56():
    theta = Dirichlet([2, 5, 3])
    in_phi = reparametrise(
        lambda a, b: theta.logpdf(np.stack([a, b, 1 - a - b], axis=-1)),
        old=lambda phi1, phi3: {"a": phi1 * phi3, "b": (1 - phi1) * phi3},
        jacobian=lambda phi1, phi3: [[phi3, phi1], [-phi3, 1 - phi1]],
    )
    assert in_phi(0.3, 0.6) == pytest.approx(
        stats.beta.logpdf(0.3, 2, 5) + stats.beta.logpdf(0.6, 7, 3)
    )
    result = grid(in_phi, {"phi1": (0, 1), "phi3": (0, 1)})
    assert (result["phi3"].mean(), result.log_evidence) == pytest.approx((0.7, 0), abs=1e-4)
    assert 1 - theta.sample(100_000, seed=1)[:, 2].mean() == pytest.approx(0.7, abs=0.002)
