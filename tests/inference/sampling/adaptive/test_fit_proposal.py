"""Fitting `mcmc`'s proposal: work that is spared, and fits that have nothing to go on."""

import numpy as np
import pytest
from helpers import models
from numpy.testing import assert_array_equal

from course.inference.model import Model
from course.inference.sampling.adaptive.fit_proposal import Fit, enriched, fit_proposal
from course.inference.sampling.adaptive.mode_search import hides_a_funnel, other_modes
from course.inference.sampling.adaptive.neck import MAX_BELLS, with_neck
from course.inference.sampling.adaptive.t_mixture import Bell, Mixture
from course.inference.sampling.unbounded import Unbounded

WIDE = Fit(Mixture.of(Bell(np.zeros(4), 2 * np.eye(4))), efficiency=0.3)


@pytest.fixture
def rng():
    with np.errstate(all="ignore"):
        yield np.random.default_rng(1)


def target(log_density, size=4):
    return Unbounded(Model(log_density, {"x": np.zeros(size)}))


def ball(x):
    return -(x * x).sum(axis=-1) / 2


def test_no_proposal_is_fitted_to_many_parameters(rng):
    assert fit_proposal(target(ball, 31), rng).efficiency == 0


def test_a_model_that_takes_batches_is_not_climbed_from_near_its_peak(rng, monkeypatch):
    monkeypatch.delitem(fit_proposal.__globals__, "climb")
    assert fit_proposal(target(ball, 8), rng).efficiency > 0.5


def test_a_proposal_that_never_hits_the_support_is_left_as_it_is(rng):
    speck = target(lambda x: np.where((x == 0).all(axis=-1), 0, -np.inf))
    assert enriched(speck, WIDE, rng) is WIDE
    assert with_neck(speck, WIDE, rng) is WIDE
    assert fit_proposal(speck, rng).efficiency == 0


def test_a_bell_that_claims_no_point_stays_where_it_is(rng):
    (bell,) = WIDE.proposal.bells
    assert_array_equal(bell.refitted(rng.normal(size=(9, 4)), np.zeros(9)).root, bell.root)


def test_only_a_neck_gets_narrow_bells_and_only_while_it_has_mass(rng):
    snug = WIDE._replace(proposal=Mixture.of(Bell(np.zeros(30), np.eye(30))))
    assert with_neck(target(ball, 30), snug, rng) is snug
    schools = Unbounded(Model(*models.schools()))
    fit = fit_proposal(schools, rng)
    assert (
        0 < len(with_neck(schools, fit, rng).proposal.bells) - len(fit.proposal.bells) < MAX_BELLS
    )


def test_a_neck_with_no_rounded_section_gets_no_bell(rng):
    def wedge(x):
        inside = (np.abs(x[..., 1:]) < np.exp(x[..., :1] / 2)).all(axis=-1)
        return np.where(inside, -(x[..., 0] ** 2) / 2 - 1.5 * x[..., 0], -np.inf)

    assert len(with_neck(target(wedge), WIDE, rng).proposal.bells) == 1


def test_the_search_for_a_funnel_stops_at_a_peak(rng):
    calls = []
    assert not hides_a_funnel(target(lambda x: calls.append(x) or ball(x)), WIDE.proposal, rng)
    assert len(calls) < 200


def test_no_climb_starts_on_the_slopes_of_a_known_mode(rng, monkeypatch):
    monkeypatch.delitem(other_modes.__globals__, "_ascend")
    box = Unbounded(Model(lambda x: 0 * x, {"x": 0.5}, {"x": (0, 1)}))
    assert other_modes(box, Bell(np.array([0.5]), np.eye(1)), rng) == []
