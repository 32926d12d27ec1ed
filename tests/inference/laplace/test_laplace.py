"""The Gaussian approximation, against peaks whose position and curvature are known exactly."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course import Beta, Gamma, StudentT, laplace, likelihood

UNIT = {"theta": (0, 1)}


def assert_gaussian(result, mode, cov):
    sds = np.sqrt(np.diag(cov))
    assert_allclose((result.mode() - mode) / sds, 0, atol=1e-5)
    assert_allclose((result.cov() - cov) / np.outer(sds, sds), 0, atol=1e-5)


@pytest.mark.parametrize(
    ("y", "n"), [(7, 10), (3, 4), (1, 10**6), (999_999, 10**6), (241_945, 493_472)]
)
@pytest.mark.parametrize("bounds", [UNIT, None])
def test_binomial(y, n, bounds):
    result = laplace(likelihood.Binomial(successes=y, trials=n).log, {"theta": 0.5}, bounds)
    assert_gaussian(result, [y / n], [[y * (n - y) / n**3]])


def test_a_peak_close_to_a_boundary():
    result = laplace(Beta(1.01, 10).logpdf, {"x": 0.5})
    mode = 0.01 / 9.01
    assert_gaussian(result, [mode], [[1 / (0.01 / mode**2 + 9 / (1 - mode) ** 2)]])


@pytest.mark.parametrize("scale", 10.0 ** np.arange(-6, 7, 2))
@pytest.mark.parametrize("start", [None, 1.0])
def test_any_scale(scale, start):
    result = laplace(
        lambda x: Gamma(5, rate=1).logpdf(x / scale), {"x": start or scale}, {"x": (0, None)}
    )
    assert_gaussian(result, [4 * scale], [[4 * scale**2]])
    result = laplace(lambda x: StudentT(3).logpdf(x / scale - 7), {"x": start or 0})
    assert_gaussian(result, [7 * scale], [[0.75 * scale**2]])


@pytest.mark.parametrize("seed", range(25))
def test_mixed_scales_with_skew_and_correlation(seed):
    rng = np.random.default_rng(seed)
    d = 2 + seed % 4
    scales = 10.0 ** rng.uniform(-6, 6, d)
    scales[:2] = 1e-6, 1e6
    mixing, mode = rng.normal(size=(d, d)), rng.normal(size=d) * 5 * scales

    def log_density(x):
        z = ((x - mode) / scales) @ mixing.T
        return np.sum(0.5 * z - np.logaddexp(0, z + math.log(1 / 3)) * 2, axis=-1)

    result = laplace(log_density, {"x": np.zeros(d) if seed % 2 else np.ones(d)})
    assert_gaussian(
        result, mode, np.linalg.inv(mixing.T @ mixing * 0.375) * np.outer(scales, scales)
    )
    assert result["x"][1].mean() == result.mode()[1]


def test_a_huge_mean_with_a_tiny_spread():
    y = 1e6 + np.array([-3e-6, 1e-6, 2e-6, 4e-6])
    result = laplace(likelihood.Gaussian(y, sd=2e-6).log, {"mu": 0})
    assert result["mu"].mean() == pytest.approx(y.mean(), abs=3e-10, rel=0)
    assert result["mu"].sd() == pytest.approx(1e-6, rel=1e-5)


def test_a_straight_line_through_uncentred_years():
    x = np.arange(2000.0, 2020)
    y = 3 + 0.5 * x + np.sin(x)
    design = np.column_stack([np.ones(20), x])
    result = laplace(lambda a, b: -np.sum((y - a - b * x) ** 2) / 2, {"a": 0, "b": 0})
    assert_gaussian(result, np.linalg.lstsq(design, y)[0], np.linalg.inv(design.T @ design))


def test_a_banana_from_far_away():
    result = laplace(lambda x, y: -((1 - x) ** 2) - 100 * (y - x * x) ** 2, {"x": -3, "y": 8})
    assert_gaussian(result, [1, 1], np.linalg.inv([[802, -400], [-400, 200]]))


def test_a_spread_near_the_limit_of_floating_point():
    y = np.random.default_rng(0).normal(1e8, 1e-3, 50)
    result = laplace(likelihood.Gaussian(y).log, {"mu": 1e8, "sigma": 1}, {"sigma": (0, None)})
    assert_allclose(result.cov().diagonal(), np.array([1, 0.5]) * (y - 1e8).var() / 50, rtol=1e-5)


@pytest.mark.parametrize(
    ("model", "sd"),
    [
        (lambda x, y: -((x + y) ** 2) - ((x - y) / 1e6) ** 2, 1e6 / math.sqrt(8)),
        (lambda x, y: -((x - 1e9) ** 2) - 1e4 * (y - x) ** 2, math.sqrt(0.5)),
        (lambda x, y: -(((x - 1e8) / 1e-5) ** 2) / 2 - y * y, 1e-5),
    ],
)
def test_a_very_thin_ridge_or_a_very_far_peak(model, sd):
    assert laplace(model, {"x": 0, "y": 0})["x"].sd() == pytest.approx(sd, rel=1e-4)


def test_mean_and_sd_of_a_sample():
    y = np.random.default_rng(0).normal(1e4, 1e-3, 10_000)
    result = laplace(likelihood.Gaussian(y).log, {"mu": 0, "sigma": 1}, {"sigma": (0, None)})
    assert_gaussian(result, [y.mean(), y.std()], np.diag([1, 0.5]) * y.var() / len(y))


def test_the_evidence_of_a_gaussian_is_exact():
    result = laplace(lambda x, y: 5 - (3 * x * x - 4 * x * y + 2 * y * y) / 2, {"x": 1, "y": 2})
    assert result.log_evidence == pytest.approx(5 + math.log(math.tau / math.sqrt(2)))
    assert_allclose(result.hessian(), [[3, -2], [-2, 2]], rtol=1e-7)


def test_a_start_in_a_valley_or_on_a_saddle():
    assert laplace(lambda x: -((x * x - 1) ** 2), {"x": 0})["x"].var() == pytest.approx(1 / 8)
    result = laplace(lambda x, y: 3 * x * y - x * x - y * y - (x + y) ** 4 / 16, {"x": 0, "y": 0})
    assert_allclose(np.abs(result.mode()), math.sqrt(0.5), rtol=1e-6)


def test_the_curvature_comes_from_calls_on_one_point():
    def confined(v):
        """A batch is right at its highest and lowest points, and wrong between."""
        logs = -np.sum(v * v, axis=-1) / 2
        return np.where(
            (logs == np.max(logs)) | (logs == np.min(logs)), logs, (logs + np.min(logs)) / 2
        )

    assert_gaussian(laplace(confined, {"v": np.ones(4)}), np.zeros(4), np.eye(4))


def test_the_model_is_never_called_outside_its_bounds():
    seen = []

    def log_density(theta):
        seen.extend(np.ravel(theta))
        return 9 * np.log(theta) + np.log1p(-theta)

    laplace(log_density, {"theta": 0.01}, UNIT)
    assert 0 < min(seen) and max(seen) < 1


@pytest.mark.parametrize(
    ("model", "start", "bounds"),
    [
        (likelihood.Binomial(successes=0, trials=10).log, {"theta": 0.5}, UNIT),
        (likelihood.Binomial(successes=10, trials=10).log, {"theta": 0.5}, None),
        (Beta(0.5, 3).logpdf, {"x": 0.5}, {"x": (0, 1)}),
        (Beta(3, 0.5).logpdf, {"x": 0.5}, {"x": (0, 1)}),
        (lambda x: -x * x, {"x": 1}, {"x": (0, None)}),
        (lambda x, y: -((x + 1) ** 2) - (y - x) ** 2, {"x": 1, "y": 3}, {"x": (0, None)}),
    ],
)
def test_a_mode_on_a_boundary_is_refused(model, start, bounds):
    with pytest.raises(ValueError, match="boundary"):
        laplace(model, start, bounds)


@pytest.mark.parametrize(
    ("model", "bounds"),
    [
        (lambda x, y: -x * x + 0 * y, None),
        (lambda x, y: -x * x + 0 * y, {"y": (0, 5)}),
        (lambda x, y: -((x + y - 1) ** 2), None),
        (lambda x, y: -((1e6 * x + 1e-6 * y) ** 2), None),
        (lambda x, y: -((x * y - 3) ** 2), None),
        (lambda x, y: -x * x - y**4, None),
        (lambda x, y: -x * x - np.abs(y), None),
        (lambda x, y: -x * x + y, None),
        (lambda x, y: -x * x - np.logaddexp(0, -y), None),
    ],
)
def test_a_flat_direction_or_a_corner_is_refused(model, bounds):
    with pytest.raises(ValueError, match="no rounded peak: .* flat.* along (x, )?y"):
        laplace(model, {"x": 0.3, "y": 2}, bounds)


@pytest.mark.parametrize(
    ("start", "bounds", "words"),
    [
        ({"x": 2}, None, "density is zero at the start, x = 2"),
        ({"x": 2}, {"x": (0, 1)}, "x = 2, which must lie strictly inside"),
        ({"x": 0.5}, {"y": (0, 1)}, "bounds names 'y'"),
        ({"x": math.nan}, None, "start"),
    ],
)
def test_a_bad_start_is_named(start, bounds, words):
    with pytest.raises(ValueError, match=words):
        laplace(Beta(2, 2).logpdf, start, bounds)


def test_a_peak_that_only_batches_show_is_not_believed():
    def log_density(x):
        true = -((x - 1) ** 2 @ [1, 1.3, 1.7, 2.3, 2.9]) / 2
        if x.ndim == 1:
            return true
        tilted = true + 1e-4 * (x[:, 2] - 1)  # but right at the extremes, where spot checks look
        inside = (np.minimum(true, tilted) > true.min()) & (np.maximum(true, tilted) < true.max())
        return np.where(inside, tilted, true)

    assert_allclose(laplace(log_density, {"x": np.zeros(5)}).mode(), 1, atol=1e-6)
