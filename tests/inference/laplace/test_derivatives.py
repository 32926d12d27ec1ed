"""The step sizes, derivatives and climber that `laplace` shares with the samplers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course.inference.laplace.derivatives import gradient, step_sizes
from course.inference.laplace.peak_search import find_peak

SDS = 10.0 ** np.array([-12, 0, 12])


def bell(rows):
    return -np.sum((rows / SDS - 3) ** 2, axis=1) / 2


def test_step_sizes_suit_any_units():
    steps = step_sizes(bell, 3 * SDS, guess=np.ones(3)) / SDS
    assert np.all((steps > 0.4) & (steps < 2))


def test_a_step_beside_a_wall_is_sized_by_the_open_side():
    (step,) = step_sizes(lambda x: np.where(x > 0, -x, np.nan)[:, 0], np.array([1e-9]))
    assert 0.1 <= step <= 1.6


def test_gradients_at_several_points():
    points = np.outer([1, 4], SDS)
    values, slopes = gradient(bell, points, 1e-6 * points)
    assert_allclose(values, [-6, -1.5])
    assert_allclose(slopes * SDS, [[2] * 3, [-1] * 3], rtol=1e-4)


@pytest.mark.parametrize("tolerance", [0.3, 1e-7])
def test_a_peak_is_found_to_its_tolerance(tolerance):
    peak = find_peak(bell, np.zeros(3), tolerance)
    assert peak.rounded
    assert_allclose(peak.point / SDS, 3, atol=tolerance)
    assert_allclose(peak.axes.T @ peak.axes / np.outer(SDS, SDS), np.eye(3), atol=1e-5)


def test_a_slope_without_end_is_no_peak():
    assert not find_peak(lambda rows: rows[:, 0], np.zeros(1), rounds=3).rounded


def test_a_rough_search_does_not_take_a_flat_top_for_a_peak():
    assert not find_peak(lambda rows: -((rows[:, 0] - 1 / 3) ** 4), np.ones(1), 0.3, 8).rounded
