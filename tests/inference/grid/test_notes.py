"""What a grid says about the mass that it cannot see."""

import numpy as np
import pytest
from scipy import stats

from course import Beta, datasets, grid

UNIT = {"p": (0, 1)}


def beta(a, b):
    return lambda p: (a - 1) * np.log(p) + (b - 1) * np.log1p(-p)


@pytest.mark.parametrize(("a", "b"), [(0, 5), (10, 0), (0, 1000), (-1, 3)])
def test_an_improper_spike_is_refused_or_with_given_points_noted(a, b):
    with pytest.raises(ValueError, match=f"spike at p = {int(b == 0)} .* improper"):
        grid(beta(a, b), UNIT)
    assert "improper" in grid(beta(a, b), UNIT, points=400).notes[-1]


def test_eight_schools_with_one_over_tau_is_improper():
    schools = datasets.eight_schools()

    def model(mu, tau):
        sds = np.hypot(schools.se, tau[..., None])
        return stats.norm.logpdf(schools.effect, mu[..., None], sds).sum(axis=-1) - np.log(tau)

    with pytest.raises(ValueError, match="spike at tau = 0 .* improper"):
        grid(model, {"mu": (-40, 50), "tau": (0, 60)}, points={"mu": 20})
    short = grid(model, {"mu": (-40, 50), "tau": np.linspace(0.01, 60, 100)})
    assert "cuts off much of the mass, below tau = 0.01" in short.notes[-1]


@pytest.mark.parametrize("a", [0.01, 0.05, 0.1, 0.2, 0.5])
def test_mass_lost_where_floats_run_out_is_noted(a):
    result = grid(beta(a, a), UNIT)
    assert bool(result.notes) == (abs(result["p"].mean() - 0.5) > 1e-3)


def test_a_steep_fall_from_an_end_is_no_spike():
    assert "spike" not in repr(grid(beta(1, 1e9), UNIT, points=50))


@pytest.mark.parametrize(
    ("model", "span"),
    [(lambda x: stats.poisson.logpmf(3, x + 3), (0, 30)), (lambda x: 4 * np.log(x), (0, 1))],
)
def test_no_advice_to_widen_past_zero_or_one(model, span):
    (note,) = grid(model, {"x": span}).notes
    assert "as it should be" in note and "iden" not in note


def test_other_ends_are_not_taken_for_limits():
    (note,) = grid(lambda x: -x * x / 2, {"x": (-1, 7)}).notes
    assert note.endswith("below x = -1. Widen that axis, unless x cannot go there.")


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda x: -np.log(x), "much"),
        (lambda x: -np.log(x * np.log(2 * x)), "much"),
        (lambda x: -1.3 * np.log(x), "roughly 10%"),
        (lambda x: -2 * np.log(x), "roughly 0.1%"),
    ],
)
def test_a_heavy_tail_is_weighed_as_one(model, words):
    assert f"cuts off {words} of the mass, above" in grid(model, {"x": (1, 1000)}).notes[-1]


def test_the_sliver_between_an_axis_and_the_support_is_not_much():
    (note,) = grid(Beta(1, 3).logpdf, {"x": np.linspace(0.001, 0.999, 999)}).notes
    assert "roughly 0.4%" in note or "roughly 0.3%" in note


def test_no_spike_is_looked_for_where_the_density_falls_towards_an_end():
    asked = []
    assert grid(lambda x: asked.append(np.abs(x).max()) or -x * x, {"x": (-9, 9)}, 90).notes == []
    assert max(asked) == pytest.approx(8.9)
