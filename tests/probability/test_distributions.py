"""The shared questions, for families, scipy's distributions and changes of variable."""

import math
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from course import (
    Beta,
    BetaBinomial,
    Discrete,
    Draws,
    Flat,
    Gamma,
    LogFlat,
    Normal,
    StudentT,
    from_scipy,
    grid,
    summary,
    transforms,
    truncate,
)

CONTINUOUS = [
    (Beta(4, 2), stats.beta(4, 2)),
    (Beta(0.5, 3), stats.beta(0.5, 3)),
    (Gamma(5, rate=3.3), stats.gamma(5, scale=1 / 3.3)),
    (Normal(10, sd=2), stats.norm(10, 2)),
    (StudentT(5, loc=1, scale=3), stats.t(5, 1, 3)),
    (from_scipy(stats.norm), stats.norm()),
    (Normal(1, sd=0.8).transform(transforms.exp), stats.lognorm(0.8, scale=math.e)),
    (Gamma(4, rate=2).transform(transforms.power(-1)), stats.invgamma(4, scale=2)),
    (Gamma(3, rate=1).transform(transforms.log), stats.loggamma(3)),
    (Beta(4, 5).transform(transforms.odds), stats.betaprime(4, 5)),
    (Beta(3, 1).transform(transforms.logit), stats.genlogistic(3)),
    (from_scipy(stats.beta(3, 1)).transform(transforms.logit), stats.genlogistic(3)),
    (from_scipy(stats.logistic()).transform(transforms.logistic), stats.uniform()),
    (Normal(1, sd=2).transform(transforms.linear(-3, 5)), stats.norm(2, 6)),
]
if hasattr(stats, "Normal"):
    CONTINUOUS.append((from_scipy(stats.Normal(mu=1, sigma=2)), stats.norm(1, 2)))
LISTED = stats.rv_discrete(values=([1, 5, 6], [0.22, 0.45, 0.33]))
DISCRETE = [
    (BetaBinomial(20, 4, 2), stats.betabinom(20, 4, 2)),
    (from_scipy(stats.poisson(4)), stats.poisson(4)),
    (from_scipy(LISTED), LISTED()),
]
if hasattr(stats, "Binomial"):
    DISCRETE.append((from_scipy(stats.Binomial(n=12, p=0.3)), stats.binom(12, 0.3)))
P = np.array([0.001, 0.05, 0.3, 0.5, 0.9, 0.999])


@pytest.mark.parametrize(("ours", "peer"), CONTINUOUS + DISCRETE)
def test_answers_match_scipy(ours, peer):
    x = np.r_[peer.ppf(P), -300, 2.5]
    assert_allclose(ours.quantile(P), peer.ppf(P), rtol=1e-8, atol=1e-12)
    assert_allclose(ours.cdf(x), peer.cdf(x), atol=1e-10)
    assert_allclose(ours.pdf(x), peer.pmf(x) if ours.discrete else peer.pdf(x), rtol=1e-8)
    assert_allclose(
        [ours.mean(), ours.sd(), ours.median()], [peer.mean(), peer.std(), peer.median()], rtol=1e-7
    )
    assert_allclose(ours.to_scipy().cdf(x[:-1]), peer.cdf(x[:-1]), atol=1e-10)
    assert ours.logpdf(-np.inf) == ours.logpdf(np.inf) == -np.inf
    draws = ours.sample(4000, seed=1)
    assert_array_equal(draws, ours.sample(4000, seed=1))
    assert np.abs((draws[:, None] <= x).mean(axis=0) - peer.cdf(x)).max() < 0.03


@pytest.mark.parametrize(("ours", "peer"), CONTINUOUS)
def test_the_three_quantile_regions(ours, peer):
    assert_allclose(ours.equal_tailed(0.9).intervals, [peer.interval(0.9)], rtol=1e-8)
    assert_allclose(ours.upper_limit(0.9).intervals, [peer.ppf([0, 0.9])], rtol=1e-8)
    assert_allclose(ours.lower_limit(0.9).intervals, [peer.ppf([0.1, 1])], rtol=1e-8)
    for region in (ours.equal_tailed(0.9), ours.upper_limit(0.9), ours.lower_limit(0.9)):
        assert region.mass == pytest.approx(0.9)
    assert ours.pdf(ours.mode()) >= peer.pdf(peer.ppf(np.linspace(0.01, 0.99, 99))).max() * (
        1 - 1e-9
    )


@pytest.mark.parametrize(("ours", "peer"), DISCRETE)
def test_discrete_regions_report_what_they_hold(ours, peer):
    for region in (
        ours.equal_tailed(0.8),
        ours.upper_limit(0.8),
        ours.lower_limit(0.8),
        ours.hdr(0.8),
    ):
        held = sum(peer.pmf(k) for k in range(200) if k in region)
        assert region.mass == pytest.approx(held)
        assert held >= 0.8


def test_small_tail_probabilities_keep_their_digits():
    assert Normal(0, sd=1).probability(low=10) == pytest.approx(7.61985302416e-24, rel=1e-9, abs=0)
    assert Beta(1, 83).probability(low=0.5) == pytest.approx(0.5**83, rel=1e-9, abs=0)
    assert BetaBinomial(4, 1, 1).probability(3, 4) == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("answer", "has_mean"),
    [
        (StudentT(1), False),
        (StudentT(2), True),
        (from_scipy(stats.cauchy()), False),
        (Beta(4, 1).transform(transforms.odds), False),
        (Beta(4, 2).transform(transforms.odds), True),
        (Gamma(1, rate=1).transform(transforms.power(-1)), False),
        (StudentT(30).transform(transforms.exp), False),
        (StudentT(1).transform(transforms.linear(2)), False),
    ],
)
def test_moments_that_do_not_exist_are_not_finite(answer, has_mean):
    assert math.isfinite(answer.mean()) == has_mean
    assert not math.isfinite(answer.var())
    assert not math.isfinite(answer.sd())


def test_log_odds_far_beyond_where_theta_rounds_to_one():
    answer = Beta(1, 0.001).transform(transforms.logit)  # Pr(λ > y) = (1 + e^y)^-0.001
    assert answer.quantile(0.9) == pytest.approx(1000 * math.log(10))
    assert answer.cdf(100) == pytest.approx(-math.expm1(-0.1))


def test_improper_priors_have_only_a_density():
    assert_allclose(Beta(0, 0).pdf([0.5, 0.2]), [4, 6.25])
    assert_allclose(Beta(0, 0).transform(transforms.logit).pdf([-90, 0, 90]), 1)
    assert_allclose(LogFlat().pdf([-1, 0.5, 4]), [0, 2, 0.25])
    assert_allclose(LogFlat().transform(transforms.log).pdf([-9, 0, 9]), 1)
    assert Flat().logpdf(1e9) == 0
    for prior in (Beta(0, 1), Gamma(1, rate=0), Flat(), LogFlat()):
        for ask in ("mean", "var", "sd", "median", "mode", "hdr", "equal_tailed", "to_scipy"):
            with pytest.raises(ValueError, match="improper"):
                getattr(prior, ask)()


@pytest.mark.parametrize("seed", range(15))
def test_a_beta_from_two_quantiles(seed):
    a, b = np.exp(np.random.default_rng(seed).uniform(-1.5, 9, 2))
    found = Beta.from_quantiles({p: special.betaincinv(a, b, p) for p in (0.1, 0.8)})
    assert (found.a, found.b) == pytest.approx((a, b), rel=1e-5)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Normal(0, 1), TypeError, "sd="),
        (lambda: Gamma(1, 2), TypeError, "rate="),
        (lambda: Normal(0, sd=-1), ValueError, "sd must be positive, not -1"),
        (lambda: Beta(-1, 1), ValueError, "a must be .* not -1"),
        (lambda: Beta(1, math.nan), ValueError, "b must be a finite number, not nan"),
        (lambda: Beta("1", 1), TypeError, "a must be one number"),
        (lambda: Beta(1, 1).quantile(95), ValueError, "p is 95"),
        (lambda: Beta(1, 1).sample(1e12), ValueError, "size must be at most"),
        (lambda: Beta(1, 1).sample(5, seed=-1), ValueError, "seed"),
        (lambda: setattr(Beta(1, 1), "a", 2), AttributeError, "cannot be changed"),
        (lambda: Normal(0, sd=1).transform(transforms.log), ValueError, "log needs values from 0"),
        (lambda: Beta(1, 1).transform(np.log), TypeError, "must be a Transform"),
        (lambda: from_scipy(stats.beta), TypeError, "needs its parameters"),
        (lambda: from_scipy(stats.beta(-1, 1)), ValueError, "outside their range"),
        (lambda: from_scipy(stats.norm([0, 1])), ValueError, "one distribution"),
        (lambda: from_scipy([1, 2]), TypeError, "scipy distribution"),
        (lambda: Draws([]), ValueError, "empty"),
        (lambda: Draws([1, math.inf]), ValueError, r"values\[1\] is inf"),
        (lambda: Draws([-0.5, 1], bounds=(0, None)), ValueError, r"values\[0\] is -0.5"),
    ],
)
def test_bad_input_is_named(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_answers_show_as_rounded_text():
    table = grid(lambda theta: Beta(4, 2).logpdf(theta), {"theta": (0, 1)})
    answers = [
        table["theta"],
        Draws(np.linspace(0, 1, 99)),
        *(ours for ours, _ in CONTINUOUS + DISCRETE),
    ]
    shown = [
        repr([table, a, a.hdr(0.9), a.hdr(0.9).intervals, a.mean(), a.quantile(0.1), a.mode()])
        for a in answers
    ]
    assert not [text for text in shown if "np." in text or " at 0x" in text]
    assert repr(Normal(299852.4137, sd=0.0079)) == "Normal(299852.4137, sd=0.0079)"
    assert "&lt;script&gt;" in summary({"<script>": Beta(1, 1)})._repr_html_()


def test_importing_the_package_loads_neither_matplotlib_nor_jupyter():
    code = "import course, sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "IPython", "ipywidgets", "nbformat"} & set(loaded.stdout.split())


@pytest.mark.parametrize("tenths", range(-9, 10))
def test_a_table_from_linspace_knows_its_values_as_they_are_typed(tenths):
    table, x = Discrete(np.linspace(-1, 1, 21), np.ones(21)), tenths / 10
    assert (table.pdf(x), table.probability(x, x)) == pytest.approx((1 / 21, 1 / 21))
    assert table.cdf(x) == pytest.approx((tenths + 11) / 21)
    assert truncate(table, low=x).pdf(x) == pytest.approx(1 / (11 - tenths))


@pytest.mark.parametrize(("a", "density"), [(0.25, math.inf), (0.5, 1), (1, 0)])
def test_a_changed_density_takes_its_limit_at_an_edge(a, density):
    assert Beta(a, 1).transform(transforms.power(0.5)).pdf(0) == pytest.approx(density)


def test_a_grid_far_from_zero_keeps_the_digits_of_its_moments():
    answer = grid(lambda x: -((x - 1e12) ** 2) / 2, {"x": (1e12 - 8, 1e12 + 9)})["x"]
    assert answer.mean() == 1e12
    assert answer.sd() == pytest.approx(1, abs=1e-9)


def test_the_mode_of_a_grid_is_one_of_its_points():
    assert grid(lambda x: x, {"x": (0, 1)}, points=10)["x"].mode() == pytest.approx(0.95)


def test_a_table_from_scipy_keeps_values_that_are_not_whole():
    answer = from_scipy(stats.rv_discrete(values=([0.25, 0.5], [0.3, 0.7]))(loc=1))
    assert answer.hdr(0.6).intervals == [(1.5, 1.5)]
    assert answer.cdf(1.6) == 1


@pytest.mark.skipif(not hasattr(stats, "Mixture"), reason="an older scipy has no mixtures")
def test_a_mixture_from_scipy_keeps_its_parts():
    answer = from_scipy(stats.Mixture([stats.Normal(mu=0), stats.Normal(mu=2)]))
    assert_allclose(answer.membership(1), [0.5, 0.5])


def test_a_scipy_density_just_beside_its_pole():
    assert from_scipy(stats.beta(0.01, 1)).pdf(1e-310) == pytest.approx(0.01 * 1e-310**-0.99)
