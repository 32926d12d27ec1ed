"""The words and digits in which answers, data and tables are shown."""

import numpy as np
import pytest
from scipy import stats

from course import (
    Dirichlet,
    Draws,
    Flat,
    Gamma,
    Hypotheses,
    Mixture,
    MultivariateNormal,
    Normal,
    NormalInverseGamma,
    Table,
    from_scipy,
    likelihood,
    metropolis,
    truncate,
)
from course.support.text import rounded

STANDARD = Normal(0, sd=1)


@pytest.mark.parametrize(
    ("thing", "start"),
    [
        (Normal(1e-17, sd=1), "Normal(0, sd=1)"),
        (Mixture([STANDARD], [2]), "Mixture([Normal(0, sd=1)], weights=[1])"),
        (truncate(STANDARD, low=0), "Normal(0, sd=1) from 0 to ∞: mean 0.7979, sd 0.6028"),
        (from_scipy(stats.poisson(4)), "poisson(4): mean 4.000, sd 2.000"),
        (NormalInverseGamma.log_flat(), "NormalInverseGamma.log_flat()"),
        (Flat(), "Flat()"),
        (Draws([1.23456, 1.23456]), "2 draws: mean 1.23456, sd 0"),
        (Gamma(1, rate=1).lower_limit(0.5), "50% lower limit: [0.6931472, ∞]"),
        (likelihood.Binomial(successes=3, trials=4), "Binomial data: 3 of 4 trials succeeded"),
        (likelihood.Multinomial([2, 1]), "Multinomial data: counts [2, 1]"),
        (Hypotheses({"a": 1}), "   probability\na            1"),
        (Table({"a": [True]}, ["b"]), "      b\na  True"),
        (Dirichlet([1, 1]).sample(1, seed=1), "array([["),
    ],
)
def test_what_a_cell_shows(thing, start):
    assert repr(thing).startswith(start)


def test_a_family_shows_its_formula_and_an_array_parameter_its_own_rows():
    pair = MultivariateNormal([0, 0], np.eye(2))
    assert pair._repr_html_() is None
    chains = metropolis(lambda a, b: -a * a - b @ b, {"a": 0, "b": [0, 0]}, draws=10, seed=1)
    assert list(chains["b"].table().rows) == ["b[0]", "b[1]"]
    assert "4 chains of 10 draws." in repr(chains["b"])


def test_very_large_and_very_small_numbers_take_an_exponent():
    assert rounded(1.23456e15, scale=1e15) == "1.235e+15"
    assert rounded(1.23456e-15, scale=1e-15) == "1.235e-15"
