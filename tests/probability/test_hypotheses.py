"""Named hypotheses, against exact fractions."""

import math

import pytest
from pytest import approx

from course import Hypotheses, log_evidence, population, update

PRIOR = Hypotheses({"sick": 1 / 4, "well": 3 / 4})
POSITIVE = {"sick": 9 / 10, "well": 1 / 10}


def test_bayes_theorem_and_its_denominator():
    assert dict(update(PRIOR, POSITIVE)) == approx({"sick": 3 / 4, "well": 1 / 4})
    assert log_evidence(PRIOR, POSITIVE) == approx(math.log(3 / 10))


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Hypotheses([0.5, 0.5]), TypeError, "must look like"),
        (lambda: Hypotheses({"a": 0.5, "b": 0.4}), ValueError, "add up to 1, not 0.9"),
        (lambda: PRIOR["ill"], KeyError, "not one of the hypotheses"),
        (lambda: update(PRIOR, {"sick": 0.9}), ValueError, "for each of"),
        (lambda: update(PRIOR, {"sick": 0, "well": 0}), ValueError, "impossible under every"),
        (lambda: population(dict(PRIOR), {"+": POSITIVE}), TypeError, "must be Hypotheses"),
        (lambda: population(PRIOR, {"+": POSITIVE}), ValueError, "given 'sick' must add up"),
    ],
)
def test_bad_input_is_named(make, error, words):
    with pytest.raises(error, match=words):
        make()
