"""What the plots draw, read back from their artists."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course import (
    Beta,
    BetaBinomial,
    Dirichlet,
    Draws,
    Hypotheses,
    Independent,
    Mixture,
    MultivariateNormal,
    Normal,
    StudentT,
    from_scipy,
    grid,
    laplace,
    likelihood,
    plot,
    population,
)
from course.display import panels, pictures
from course.display.style import styled


def axes(kind="plain"):
    with styled():
        return panels.add_panels(panels.new_figure(), [kind])[0]


def area(patch):
    x, y = patch.get_xy().T
    return abs(np.trapezoid(y, x))


@pytest.mark.parametrize(
    "answer",
    [
        Beta(4, 2),
        Beta(241_946, 251_528),
        Normal(1e6, sd=1e-3),
        StudentT(1),
        grid(Beta(4, 2).logpdf, {"x": (0, 1)}, points=12)["x"],
        Draws(Beta(4, 2).sample(5000, seed=1), (0, 1)),
        Mixture([Normal(0, sd=1), from_scipy(stats.norm(90, 0.01))]),
    ],
)
def test_the_shaded_area_is_the_mass_and_is_in_view(answer):
    ax = axes()
    plot.density(ax, answer, hdr=0.9)
    assert area(ax.patches[0]) == pytest.approx(0.9, abs=0.01)
    region, (left, right) = np.ravel(answer.hdr(0.9).intervals), ax.get_xlim()
    assert left <= region.min() and region.max() <= right
    assert ax.get_ylim()[0] == 0 and ax.get_ylabel() == "density"


def test_a_pole_does_not_flatten_the_curve():
    for answer in (Beta(0.5, 0.5), Beta(0, 0), grid(Beta(0.5, 0.5).logpdf, {"x": (0, 1)})["x"]):
        ax = axes()
        plot.density(ax, answer)
        assert ax.get_ylim()[1] < 20 * answer.pdf(0.5)


def test_roles_keep_their_colours_and_counts_are_probabilities():
    ax = axes()
    plot.density(ax, Beta(1, 1), "prior")
    plot.likelihood(ax, likelihood.Binomial(successes=50_000, trials=100_000))
    plot.density(ax, Beta(2, 1), "posterior")
    assert [line.get_color() for line in ax.lines] == [plot.PRIOR, plot.LIKELIHOOD, plot.POSTERIOR]
    assert ax.lines[1].get_ydata().max() == pytest.approx(Beta(50_001, 50_001).pdf(0.5), rel=0.01)
    plot.density(ax := axes(), BetaBinomial(4, 1, 1))
    assert_allclose(ax.lines[0].get_ydata()[1::3], [0.2] * 5)
    assert ax.get_ylabel() == "probability"


def test_a_histogram_counts_the_draws_that_it_does_not_show():
    plot.histogram(ax := axes(), np.linspace(0, 4, 4000), between=(0, 1))
    assert area(ax.patches[0]) == pytest.approx(0.25, abs=1e-3)


def test_each_person_gets_one_square():
    test = {"pos": {"sick": 0.9, "well": 0.1}, "neg": {"sick": 0.1, "well": 0.9}}
    plot.population(
        ax := axes(), population(Hypotheses({"sick": 0.1, "well": 0.9}), test, 1000), "pos"
    )
    assert [area(patch) for patch in ax.patches] == [90, 90, 10, 810]


def test_contours_are_labelled_by_the_mass_that_they_hold():
    law = MultivariateNormal([4, 3], [[1, 1], [1, 1.5]])

    def log_density(a, b):
        return law.logpdf(np.stack([a, b], axis=-1))

    for answer in (
        law,
        grid(log_density, {"a": (-9, 19), "b": (-9, 19)}),
        laplace(log_density, {"a": 0, "b": 0}),
    ):
        plot.contours(ax := axes(), answer, masses=(0.5, 0.9), marginals=True)
        for line, mass in zip(ax.lines, (0.5, 0.9), strict=True):
            points = line.get_xydata()[np.isfinite(line.get_xdata())]
            assert_allclose(1 - law.pdf(points) / law.pdf([4, 3]), mass, atol=0.01)
            assert line.get_label() == f"{mass:.0%}"


def test_each_theta_is_at_the_corner_with_its_label():
    ax = axes("ternary")
    plot.ternary(ax, np.eye(3))
    pictures.render(ax.figure)
    corners = ax.lines[0].get_transform().transform(ax.lines[0].get_xydata())
    labels = {axis.get_label_text(): axis.label.get_window_extent() for axis in panels.axes_of(ax)}
    for corner, name in zip(corners, ("θ₁", "θ₂", "θ₃"), strict=True):
        assert min(labels, key=lambda text: np.hypot(*(labels[text].p0 - corner))) == name
    assert (corners[:, 1].argmax(), corners[:, 0].argmin(), corners[:, 0].argmax()) == (0, 1, 2)

    plot.ternary(ax := axes("ternary"), Dirichlet([800, 150, 50]), masses=[0.5])
    centre = np.nanmean(ax.lines[0].get_transform().transform(ax.lines[0].get_xydata()), axis=0)
    assert_allclose(centre, [0.8, 0.15, 0.05] @ corners, atol=3)


@pytest.mark.parametrize("alpha", [1e-4, 0.5, 1])
def test_a_dirichlet_with_infinite_or_flat_density_still_draws(alpha):
    plot.ternary(ax := axes("ternary"), Dirichlet([alpha] * 3))
    plot.ternary(ax, Dirichlet([alpha] * 3).sample(100, seed=1))
    assert pictures.render(ax.figure).min() < 100
    assert alpha != 1 or np.isnan(ax.lines[0].get_xdata()).all()


def test_a_corner_plot_has_every_marginal_and_pair():
    draws = laplace(lambda x: -((x - [0, 10, 20]) ** 2).sum(axis=-1), {"x": [0, 0, 0]}).sample(
        500, seed=1
    )
    plot.corner(ax := axes(), draws)
    centres = [np.round(np.mean(cell.get_xlim()), -1) for cell in ax.child_axes]
    assert centres == [0, 10, 0, 20, 0, 10]


def test_chain_plots():
    chains = np.random.default_rng(1).normal(size=(2, 1000)) + [[0], [50]]
    plot.trace(ax := axes(), chains)
    assert_allclose([line.get_ydata() for line in ax.lines], chains)
    plot.running_mean(ax := axes(), chains)
    assert_allclose([line.get_ydata()[-1] for line in ax.lines], chains.mean(axis=1))
    plot.autocorrelation(ax := axes(), chains, lags=3)
    assert_allclose(ax.lines[1].get_ydata(), [1, 0, 0, 0], atol=0.1)
    plot.ranks(ax := axes(), chains, bins=2)
    assert [line.get_ydata().tolist() for line in ax.lines[1:]] == [[2, 2, 0, 0], [0, 0, 2, 2]]


@pytest.mark.parametrize("peer", [stats.binom(20, 0.5), stats.poisson(100), stats.poisson(3000)])
@pytest.mark.parametrize("kind", [int, float])
def test_the_bars_of_counts_are_their_probabilities(peer, kind):
    plot.histogram(ax := axes(), peer.rvs(100_000, random_state=0).astype(kind))
    edges, heights = ax.patches[0].get_xy()[1:-2].T
    expected = np.diff(peer.cdf(edges))[::2] / np.diff(edges)[::2]
    assert_allclose(heights[::2], expected, atol=0.04 * expected.max())


def test_a_point_mass_is_marked():
    plot.density(ax := axes(), Draws(np.maximum(np.linspace(-1, 3, 1000), 0)))
    assert ax.lines[-1].get_label() == "25% exactly at 0"


@pytest.mark.parametrize("size", [2, 4, 5, 8])
def test_corner_labels_keep_apart_and_give_the_true_values(size):
    laws = [Normal(2459000.5, sd=1e-3), Normal(-25_000, sd=300), Normal(0, sd=1e-7)]
    laws += [Normal(30 * i, sd=1) for i in range(5)]
    plot.corner(ax := axes(), Independent(**{f"p{i}": law for i, law in enumerate(laws[:size])}))
    pictures.render(ax.figure)
    texts = [t for cell in ax.child_axes for t in (*cell.get_xticklabels(), cell.xaxis.label)]
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    first = ax.child_axes[1 - size]
    assert first.get_xlabel() == "p0\n− 2459000.5\nunit 1e-3"
    shown = [float(text.get_text().replace("−", "-")) for text in first.get_xticklabels()]
    assert_allclose(2459000.5 + 1e-3 * np.array(shown), first.get_xticks(), rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "noise",
    [
        2,
        "s",
        lambda x, a, b: Normal(a + b * x, sd=2),
        lambda x, a, b, rng: rng.normal(a + b * x, 2),
    ],
)
def test_bands_for_a_line_and_a_new_point(noise):
    fit = Independent(a=Normal(1, sd=1), b=Normal(2, sd=0.5), s=Normal(2, sd=1e-9))
    x = np.array([4.0, 0.0, 2.0])
    plot.band(ax := axes(), fit, lambda x, a, b: a + b * x, x, mass=0.9, noise=noise, size=8000)
    assert_allclose(ax.lines[0].get_xydata(), [(0, 1), (2, 5), (4, 9)], atol=0.1)
    for patch, extra in zip(ax.patches, (0, 4), strict=True):
        at, edge = patch.get_xy()[:6].T
        z = (edge - 1 - 2 * at) / np.sqrt(1 + at**2 / 4 + extra)
        assert_allclose(z, [-1.645] * 3 + [1.645] * 3, atol=0.07)


@pytest.mark.parametrize(
    ("curve", "noise", "words"),
    [
        (lambda a, b: a + b, None, "x first"),
        (lambda x, a: x[:1].repeat(2), None, "one value for each x"),
        (lambda x, a: a, lambda x, b: b, "must give a distribution"),
        (lambda x, a: a * x, lambda x, b: Normal(0, sd=np.exp(b)), "not just its error"),
        (lambda x, a: a * x, lambda x, rng: rng.normal(0, 1, len(x)), "not just its error"),
    ],
)
def test_a_misfit_curve_is_explained(curve, noise, words):
    fit = MultivariateNormal([0, 0], np.eye(2), names=["a", "b"])
    with pytest.raises((TypeError, ValueError), match=words):
        plot.band(axes(), fit, curve, [1, 2, 3], noise=noise)


@pytest.mark.parametrize("draw", [plot.density, plot.histogram, plot.likelihood])
def test_a_scipy_distribution_is_told_the_cure(draw):
    with pytest.raises(TypeError, match="from_scipy"):
        draw(axes(), stats.norm())


def test_short_names_of_line_properties_replace_defaults():
    plot.mark(ax := axes(), 0.5, lw=3, c="red")
    plot.trace(ax, np.arange(20.0).reshape(2, 10), lw=3)
    assert {line.get_linewidth() for line in ax.lines} == {3}


def test_a_mixture_shows_a_narrow_part_without_a_search_for_its_peaks():
    answer = Mixture([Normal(0, sd=1), Normal(1.2345, sd=1e-4), Normal(3, sd=1)])
    plot.density(ax := axes(), answer, between=(-6, 9))
    x, y = ax.lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(1, abs=2e-3)
    assert "knots" not in vars(answer)


@pytest.mark.parametrize(("values", "label"), [(40, "probability"), (41, "probability per value")])
def test_a_bar_over_several_counts_says_what_its_height_is(values, label):
    plot.histogram(ax := axes(), np.arange(values))
    assert ax.get_ylabel() == label
