"""`check`."""

import numpy as np
import pytest

from course import Case, check, seal
from course.teaching.check import CheckFailed


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "… answer is not defined yet"),
        (lambda x: 1 / x, "✗ answer(4) gave 0.25: rate taken for scale."),
        (lambda x: x + 1, "✗ answer(4) gave 5, which is not right."),
        (lambda x: 4, "✗ answer(0.5) gave 4, which"),
        (lambda x: None, "does it end with `return`?"),
        (lambda x: [x, x], "should be one number"),
        (lambda x: "4", "should be one number"),
        (lambda x: np.nan, "NaN is never right"),
        (lambda x: x / 0, "raised ZeroDivisionError"),
        (3, "should be a function"),
    ],
)
def test_a_failed_check_is_one_line(answer, words):
    with pytest.raises(CheckFailed) as failure:
        check("answer", Case((4,), seal(4), {"rate taken for scale": 0.25}), Case((0.5,), 0.5))
    (line,) = failure.value._render_traceback_()
    assert words in line and "\n" not in line


def test_a_check_takes_any_container_and_protects_its_inputs(capsys):
    def answer(x):
        x += 1
        return {"shifted": tuple(x), "verdict": "Yes ", "edge": np.inf}

    case = Case((np.zeros(2),), {"shifted": [1, 1.00001], "verdict": "yes", "edge": np.inf})
    check(answer.__name__, case, case)
    assert capsys.readouterr().out == "✓ answer is right on 2 inputs.\n"
