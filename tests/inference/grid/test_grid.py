"""The grid route, and the adapter that lets a model be written for arrays or for one point."""

import math
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course import Beta, Gamma, Normal, StudentT, datasets, grid, laplace, likelihood

UNIT = {"theta": (0, 1)}


def coin(successes, trials):
    return likelihood.Binomial(successes=successes, trials=trials).log


def test_many_flips_in_any_order_do_not_underflow():
    flips = np.random.default_rng(0).permutation([1] * 1400 + [0] * 600)
    answer = grid(likelihood.Bernoulli(flips).log, UNIT)["theta"]
    assert (answer.mean(), answer.sd()) == pytest.approx((0.69980, 0.01024), abs=5e-6)


def test_default_points_resolve_the_paris_births():
    result = grid(coin(241_945, 493_472), UNIT)
    assert result["theta"].sd() == pytest.approx(0.000712, abs=5e-7)
    assert result.log_evidence == pytest.approx(-math.log(493_473), abs=1e-7)
    assert not result.notes


@pytest.mark.parametrize("points", [101, 1001])
def test_the_density_does_not_depend_on_the_spacing(points):
    for result in (
        grid(coin(6, 9), UNIT, points),
        grid(coin(6, 9), {"theta": np.linspace(0, 1, points)}),
    ):
        assert result["theta"].densities.max() == pytest.approx(2.73, abs=5e-3)


@pytest.mark.parametrize(
    ("peer", "box"),
    [
        (stats.beta(0.5, 0.5), (0, 1)),
        (stats.beta(0.3, 2), (0, 1)),
        (stats.beta(0.9, 0.9), (0, 1)),
        (stats.beta(1, 1e7), (0, 1)),
        (stats.beta(83, 1), (0, 1)),
        (stats.gamma(0.2), (0, 1e3)),
        (stats.norm(123.456, 1e-7), (-1e6, 1e6)),
        (stats.norm(1e9, 1e-3), (0, 2e9)),
        (stats.t(5, 3, 0.01), (-1e5, 1e5)),
        (stats.lognorm(1), (0, 1e6)),
        (stats.laplace(0.3, 1e-4), (0, 1)),
        (stats.uniform(0.31, 0.02), (0, 1)),
    ],
)
def test_default_points_close_in(peer, box):
    result = grid(lambda x: peer.logpdf(x), {"x": box})
    answer, p = result["x"], [0.01, 0.25, 0.5, 0.9, 0.99]
    found = [answer.mean(), answer.sd(), *answer.quantile(p)]
    assert_allclose(found, [peer.mean(), peer.std(), *peer.ppf(p)], atol=2e-3 * peer.std(), rtol=0)
    assert result.log_evidence == pytest.approx(0, abs=1e-3)
    assert not result.notes


@pytest.mark.parametrize("seed", range(10))
def test_narrow_separate_peaks_are_both_found_and_weighed(seed):
    rng = np.random.default_rng(seed)
    left, right = Normal(rng.uniform(-90, -10), sd=1e-4), Normal(rng.uniform(10, 90), sd=1e-2)

    def log_density(x):
        return np.logaddexp(left.logpdf(x) + math.log(0.3), right.logpdf(x) + math.log(0.7))

    answer = grid(log_density, {"x": (-100, 100)})["x"]
    assert answer.cdf(0) == pytest.approx(0.3, abs=1e-3)
    assert len(answer.hdr(0.95).intervals) == 2


def test_a_spike_that_barely_shows_between_the_points_is_chased():
    def log_density(x):
        return np.logaddexp(Normal(0, sd=1).logpdf(x), Normal(7.0016, sd=3.2e-4).logpdf(x))

    assert grid(log_density, {"x": (-8, 8)}).log_evidence == pytest.approx(math.log(2), abs=1e-3)


def test_uneven_cells_stop_moving_once_they_share_the_error():
    calls = []
    grid(lambda x: calls.append(np.size(x)) or Beta(0.5, 0.5).logpdf(x), {"x": (0, 1)})
    assert sum(calls) < 20_000


@pytest.mark.parametrize("rho", [0, 0.9, 0.999, -0.9999])
def test_two_badly_scaled_correlated_parameters(rho):
    def log_density(a, b):
        u, v = (a - 0.123) / 1e-5, (b - 4567) / 3
        return -(u * u - 2 * rho * u * v + v * v) / (2 - 2 * rho**2)

    result = grid(log_density, {"a": (0, 1), "b": (-1e5, 1e5)})
    assert_allclose(result.cov(), [[1e-10, 3e-5 * rho], [3e-5 * rho, 9]], rtol=1e-3, atol=1e-13)


def test_three_and_five_parameters():
    result = grid(
        lambda a, b, c: -(a**2 + (b - a) ** 2 + (c / 5) ** 2) / 2, dict.fromkeys("abc", (-99, 99))
    )
    assert_allclose(result.cov(), [[1, 1, 0], [1, 2, 0], [0, 0, 25]], atol=1e-6)
    result = grid(lambda **x: -sum(v**2 for v in x.values()) / 2, dict.fromkeys("abcde", (-30, 40)))
    assert_allclose(result.cov(), np.eye(5), atol=1e-3)


def test_given_points_are_used_as_told_and_called_coarse():
    result = grid(coin(241_945, 493_472), UNIT, points=100)
    assert_allclose(result["theta"].points, np.arange(0.005, 1, 0.01))
    assert "too coarse" in repr(result)
    assert "too coarse" in repr(result["theta"])
    assert "coarse" not in repr(grid(coin(3, 4), UNIT, points=100))


def test_a_cut_is_reported_and_an_edge_of_the_support_is_not():
    (note,) = grid(lambda x: Normal(0, sd=1).logpdf(x), {"x": (-2, 9)}).notes
    assert "cuts off roughly 3% of the mass, below x = -2" in note
    assert len(grid(lambda x: StudentT(2).logpdf(x), {"x": (-9, 9)}).notes) == 2
    assert "cuts off much" in grid(coin(9, 10), {"theta": (0, 0.5)}).notes[0]
    assert not grid(coin(4, 4), UNIT).notes
    assert not grid(coin(4, 4), {"theta": np.linspace(0, 1, 200)}).notes
    assert not grid(lambda theta: 4 * math.log(1 - theta) + 0 * math.log(theta), UNIT).notes
    assert not grid(lambda x: Gamma(1, rate=1).logpdf(x), {"x": (0, 30)}).notes


def test_a_small_hdr_reaches_the_edge_of_the_box():
    assert grid(coin(20, 20), UNIT, points=400)["theta"].hdr(0.01).intervals[0][1] == 1


def test_answers_stay_inside_the_given_points():
    answer = grid(coin(4, 4), {"theta": np.linspace(0, 1, 11)})["theta"]
    assert answer.hdr(0.9).intervals[0][1] == answer.quantile(1) == 1
    assert answer.sample(1000, seed=1).max() <= 1


Y = np.random.default_rng(1).normal(3, 1, 512)


def summed(mu):
    return stats.norm.logpdf(mu, 0, 10) + np.sum(stats.norm.logpdf(Y, mu, 1))


def guarded(mu):
    if np.any(mu <= 0):
        return -np.inf
    return -(mu**2) / 200 - ((Y - np.asarray(mu)[..., None]) ** 2).sum(axis=-1) / 2


def blanked(mu):
    return np.full_like(mu, -np.inf) if np.any(mu <= 0) else guarded(mu)


def scalar(mu):
    return -math.pow(mu, 2) / 200 - float(((Y - mu) ** 2).sum()) / 2


def mutating(mu):
    mu -= 1
    return guarded(mu + 1)


@pytest.mark.parametrize("model", [summed, guarded, blanked, scalar, mutating])
def test_the_call_on_one_point_defines_the_model(model):
    precision = len(Y) + 0.01
    expected = pytest.approx((Y.sum() / precision, precision**-0.5), rel=1e-5)
    # With as many points as data, the nonsense from an array even has the right shape.
    for result in (grid(model, {"mu": (-1, 4)}, points=len(Y)), laplace(model, {"mu": 1})):
        assert (result["mu"].mean(), result["mu"].sd()) == expected


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("centre", [-1.7, 0.4, 1.1])
def test_a_batch_that_differs_over_two_percent_of_the_mass_is_discarded(scale, centre):
    low, high = stats.norm.ppf(stats.norm.cdf(centre) + np.array([0, 0.02]))

    def bumped(x, y=0):
        inside = np.all((low < x / scale) & (x / scale < high))
        return -((x / scale) ** 2) / 2 - y * y / 2 + np.log(11) * inside

    span = (-5 * scale, 5 * scale)
    for axes in ({"x": span}, {"y": (-4, 4), "x": span}):
        x = grid(bumped, axes, {"x": 1000, "y": 10} if "y" in axes else 1000)["x"]
        assert x.probability(low * scale, high * scale) == pytest.approx(0.22 / 1.2, abs=0.03)


def test_a_model_that_is_nonsense_on_two_points():
    y = np.array([1.0, 5.0])
    result = laplace(lambda mu: Normal(0, sd=1).logpdf(mu) - np.sum((y - mu) ** 2) / 2, {"mu": 0})
    assert (result["mu"].mean(), result["mu"].var()) == pytest.approx((2, 1 / 3))


@pytest.mark.parametrize(
    ("model", "axes", "error", "words"),
    [
        (lambda x: np.where(x > 3, np.nan, -x * x), {"x": (-5, 5)}, ValueError, "NaN at x = 3.0"),
        (Beta(0.5, 0.5).logpdf, {"x": np.linspace(0, 1, 9)}, ValueError, r"\+inf at x = 0"),
        (Beta(1, 1).logpdf, {"x": (2, 3)}, ValueError, "zero at every point"),
        (lambda x: x, {"x": (0, None)}, ValueError, "must be finite"),
        (lambda x: x, {"x": (1, 0)}, ValueError, "low below high"),
        (lambda x: x, {"x": [3, 2, 1]}, ValueError, "increasing"),
        (lambda x: x, {"y": (0, 1)}, TypeError, r"takes \['x'\] but was given \['y'\]"),
        (lambda x: x * np.ones(3), {"x": (0, 1)}, TypeError, r"array of shape \(3,\)"),
        (lambda x: None, {"x": (0, 1)}, TypeError, "returned nothing"),
        (3, {"x": (0, 1)}, TypeError, "must be a function"),
    ],
)
def test_bad_input_is_named(model, axes, error, words):
    with pytest.raises(error, match=words):
        grid(model, axes)


def test_a_grid_that_cannot_fit_is_refused_before_the_model_is_called():
    with pytest.raises(ValueError, match="past the limit .* mcmc"):
        grid(lambda **_: pytest.fail("called"), dict.fromkeys("abcdefghi", (0, 1)), points=10)
    with pytest.raises(ValueError, match="past the limit"):
        grid(lambda x: x, {"x": (0, 1)}, points=10**12)


def test_a_long_run_shows_progress_and_wipes_it(monkeypatch, capsys):
    monkeypatch.setattr("course.support.progress.PATIENCE", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    grid(lambda x: time.sleep(0) or -math.pow(x, 2), {"x": (-9, 9)}, points=3000)
    lines = capsys.readouterr().err.split("\r")
    assert any(line.startswith("Filling the grid: ") for line in lines)
    assert not lines[-2].strip()


def test_data_sets():
    london = datasets.arbuthnot()
    assert (len(london), np.all(london.boys > london.girls)) == (82, True)
    assert datasets.michelson().speed.mean() == pytest.approx(852.4)
    assert datasets.paris_births()["girls"] == 241_945
    assert "Racine" in repr(datasets.bioassay())


@pytest.mark.parametrize("rise", [2.5, 4, 8])
def test_a_step_in_the_density_is_not_chased_as_a_peak(rise):
    answer = grid(lambda a: -a * a / 2 + rise * (abs(a - 3) < 0.2), {"a": (-7, 7)})["a"]
    extra = math.expm1(rise)
    mass = 1 + extra * (stats.norm.cdf(3.2) - stats.norm.cdf(2.8))
    mean = extra * (stats.norm.pdf(2.8) - stats.norm.pdf(3.2)) / mass
    assert answer.mean() == pytest.approx(mean, abs=1e-3)
