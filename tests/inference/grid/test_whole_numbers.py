"""An axis of integers holds the possible values of its parameter."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from course import grid


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.uint8, pd.Series])
def test_dice_count_once_each_whatever_their_gaps(kind):
    result = grid(lambda n: math.log(1 / 3 / n), {"n": kind([6, 8, 12])})
    assert_allclose(result["n"].pdf([6, 7, 8, 12]), [4 / 9, 0, 3 / 9, 2 / 9])
    assert result.log_evidence == pytest.approx(math.log(1 / 8))
    assert not result.notes


def test_floats_are_points_of_a_continuum_even_when_whole():
    assert not grid(lambda x: -x, {"x": np.arange(9.0)})["x"].discrete


def test_two_integers_in_a_list_are_ambiguous():
    with pytest.raises(ValueError, match=r"Write \(0, 1\) .* np.array\(\[0, 1\]\)"):
        grid(lambda z: z, {"z": [0, 1]})
    assert grid(lambda z: z, {"z": np.array([0, 1])})["z"].mean() == special.expit(1)


def test_locomotives():
    result = grid(lambda n: -np.log(n) if n >= 60 else -np.inf, {"n": range(1, 1001)})
    assert result["n"].mean() == pytest.approx(333.42, abs=0.005)
    assert not result.notes


def test_powers_of_an_integer_do_not_overflow():
    n = np.arange(90, 1001)
    result = grid(lambda n: np.log(1 / n**9), {"n": n})
    assert result["n"].mean() == pytest.approx(np.sum(n**-8.0) / np.sum(n**-9.0))


def test_a_change_point_is_an_index_beside_a_continuous_parameter():
    y = np.array([4, 5, 3, 6, 4, 1, 0, 2, 1, 1, 0])

    def model(k, before):
        return y[:k].sum() * np.log(before) - k * before - np.ones(len(y) - k).sum()

    k, events = np.arange(1, 11), y.cumsum()[:-1]
    weights = special.softmax(special.gammaln(events + 1) - (events + 1) * np.log(k) + k)
    result = grid(model, {"k": k, "before": (0, 40)})
    assert_allclose(result["k"].pdf(k), weights, atol=1e-6)
    assert result["before"].mean() == pytest.approx(weights @ ((events + 1) / k), rel=1e-5)
    assert not result.notes


def test_an_unknown_number_of_trials_makes_a_thin_ridge():
    y, n = np.array([53, 57, 66, 67, 72]), np.arange(72, 3000)

    def model(n, p):
        ways = special.gammaln(n[..., None] + 1) - special.gammaln(n[..., None] - y + 1)
        return ways.sum(axis=-1) + 315 * np.log(p) + (5 * n - 315) * np.log1p(-p) - np.log(n)

    ways = np.log(special.comb(n[:, None], y)).sum(axis=1)
    weights = special.softmax(ways + special.betaln(316, 5 * n - 314) - np.log(n))
    result = grid(model, {"n": n, "p": (0, 1)})
    assert result["n"].mean() == pytest.approx(weights @ n, rel=1e-4)
    assert not result.notes


def test_a_sharp_choice_does_not_stop_the_other_axis_closing_in():
    result = grid(lambda k, x: -1e9 * (k - 1) ** 2 - x * x / 2, {"k": range(3), "x": (-1e4, 1e4)})
    assert result["x"].sd() == pytest.approx(1, abs=1e-6)


def test_counts_that_stop_while_still_probable_get_a_note():
    def bears(n):
        return stats.hypergeom.logpmf(4, n, 23, 19)

    assert "above n = 149" in grid(bears, {"n": np.arange(50, 150)}).notes[0]
    assert not grid(bears, {"n": np.arange(50, 501)}).notes


def test_the_log_of_a_high_power():
    n = np.arange(60.0, 1001)
    result = grid(lambda N: -np.log(N**7), {"N": np.arange(60, 1001)})
    assert result["N"].mean() == pytest.approx((n**-6).sum() / (n**-7).sum())


def test_a_special_value_that_a_batch_misses():
    result = grid(lambda k: -np.log(2) * k + np.log(1025) * np.all(k == 10), {"k": range(40)})
    assert result["k"].pdf(10) == pytest.approx(1025 / 1024 / 3)


def test_the_note_on_a_run_that_stops_short_asks_about_the_next_whole_number():
    def up_to(last):
        return grid(lambda n: 0.0 if n <= last else -math.inf, {"n": range(1, 21)}).notes

    assert up_to(20) == []
    assert "cuts off much of the mass" in up_to(21)[0]
