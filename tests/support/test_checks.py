"""Nothing is cast in silence, and nothing is shown as minus zero."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from course import Beta, Discrete, Draws, Normal, Table
from course.support import checks

DATES = pd.Series(pd.to_datetime(["2020-01-01", "2020-01-03"]))


@pytest.mark.parametrize(
    "times",
    [
        DATES,
        DATES.diff(),
        DATES.dt.tz_localize("UTC"),
        np.timedelta64(3, "ns"),
        np.array(np.timedelta64(3, "ns")),
        [1.0, datetime.timedelta(1)],
        datetime.date(2020, 1, 1),
    ],
)
@pytest.mark.parametrize(
    "use", [Draws, Normal(0, sd=1).logpdf, Beta(1, 1).sample, lambda x: Normal(x, sd=1)]
)
def test_dates_and_durations_are_refused_with_the_cure(times, use):
    with pytest.raises(TypeError, match="unit of time|one number"):
        use(times)


@pytest.mark.parametrize("values", [["1", "2"], [1, None], [1 + 2j], [[1, 2], [3]], {1, 2}])
def test_other_things_are_not_numbers(values):
    with pytest.raises(TypeError, match="values must"):
        Draws(values)


def test_exact_numbers_are_numbers():
    assert checks.data("x", [Fraction(1, 2), Decimal("0.25"), 10**30]).tolist() == [0.5, 0.25, 1e30]


def test_a_count_may_be_written_as_a_float():
    assert Beta(1, 1).sample(1e2).shape == (100,)
    with pytest.raises(ValueError, match="whole number"):
        Beta(1, 1).sample(2.5)


def test_floats_never_become_integers():
    assert Discrete([1e30, 2e30], [1, 1]).mean() == pytest.approx(1.5e30)
    assert Draws([70.0, 70.0, 80.0, 80.0]).values.dtype == float
    assert Draws([70, 80]).transform(lambda k: 2**k).mean() == (2**70 + 2**80) / 2


def test_zero_has_no_sign():
    assert "-" not in repr(Table({"r": [-1e-17, -0.004]}, ["a", "b"], spec=".2f"))
    assert f"{Normal(0, sd=1e-3).hdr():.1f}" == "[0.0, 0.0]"


def test_text_gets_no_hint_about_time():
    with pytest.raises(TypeError, match="not 'a'$"):
        checks.number("x", "a")
