"""`check`."""

import itertools
import math
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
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


def said(result, expected, **options):
    """The complaint about a function that gives `result`, or "" if it passes."""
    try:
        exec(
            "check('f', Case((), expected), **options)", globals() | locals(), {"f": lambda: result}
        )
    except CheckFailed as failure:
        return str(failure)
    return ""


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (1.00001e-12, 1e-12),
        (3e-17, 0),
        ([1e-6, 1e-22], [1e-6, 0]),
        (math.exp(math.lgamma(21) - 2 * math.lgamma(11)), 184756),
        (float(math.comb(100, 50)), math.comb(100, 50)),
        (math.factorial(200), math.factorial(200)),
        (20000.9, 20000),
        (6.02214e23, 6.022e23),
        (Fraction(2, 3), 0.66667),
        (Decimal("0.25"), 0.25),
        (math.nan, math.nan),
        ([None, 1], [None, 1]),
        ({1, 2}, {2, 1}),
        ({0.1 + 0.2, 1}, {0.3, 1}),
        ([2, 1], {1, 2}),
        (np.array([2, 1]), {1, 2}),
        ({"B", "a"}, ["a", "b"]),
        ({(1, 2), (0, 10)}, {(0, 10), (1, 2)}),
        (range(3), [0, 1, 2]),
        ({"a": 1, "b": 2}.values(), [1, 2]),
        (np.array(["x", "y"]), ["x", "y"]),
        (np.array([1 + 0j, 2]), [1, 2]),
        ([np.array([1.0, 2]), np.array(3.0)], [[1, 2], 3]),
        ({np.int64(1): 0.5}, {1: 0.5}),
        ({(0, 1): "x"}, {(0, 1): "x"}),
        (pd.Series([0.2, 0.8], index=["b", "a"]), [0.2, 0.8]),
        (pd.Series([0.2, 0.8], index=["b", "a"]), {"a": 0.8, "b": 0.2}),
        (pd.Series([0.2, 0.8], index=["b", "a"]), pd.Series({"a": 0.8, "b": 0.2})),
        (pd.Series(["x", "y"]), ["x", "y"]),
        ([pd.Series([1, 2]), pd.Series([3, 4])], [[1, 2], [3, 4]]),
        (pd.DataFrame({"a": [1, 2], "b": [3, 4]}), [[1, 3], [2, 4]]),
        (pd.DataFrame({"a": [1, 2], "b": [3, 4]}), {"a": [1, 2], "b": [3, 4]}),
    ],
)
def test_a_right_answer_in_any_form_passes_sealed_or_not(result, expected):
    assert said(result, expected) == said(result, seal(expected)) == ""


@pytest.mark.parametrize(
    ("result", "expected", "words"),
    [
        (0, 1e-12, "not right"),
        (-1e-10, 1e-10, "not right"),
        ([1, 0], [1, 1e-30], "not right"),
        ([1e-12, 1e-12], [1e-12, 0], "not right"),
        (184760, 184756, "a whole number must be exact"),
        (184760.0, 184756, "a whole number must be exact"),
        (184760.0, 184756.0, "a whole number must be exact"),
        (184760, 184756.0, "a whole number must be exact"),
        ([184760, 0.5], [184756, 0.5], "a whole number must be exact"),
        (10**30 + 1, 10**30, "a whole number must be exact"),
        (math.factorial(201), 1.5, "not right"),
        (0.667, 2 / 3, "close, but it must be right to within 0.01%"),
        ({"p": 0.33}, {"p": 1 / 3}, "close"),
        (0.7, 2 / 3, "not right"),
        ({1, 2}, [2, 1], "the order matters"),
        ([1, 1, 2], {1, 2}, "should be 2 numbers"),
        ([None, 1], [0, 1], "should be 2 numbers"),
        (1, math.nan, "not right"),
        (1 + 1j, 1, "not right"),
        (np.timedelta64(3, "ns"), 3, "should be one number"),
        (itertools.count(), [0, 1], "should be 2 numbers"),
        ([0.5], {1: 0.5}, "should be a dict"),
        (pd.Series({"a": 0.2, "b": 0.8}), {"a": 0.8, "b": 0.2}, "not right"),
    ],
)
def test_a_wrong_answer_fails_and_is_told_how(result, expected, words):
    assert words in said(result, expected)


def test_a_stated_tolerance_rules_and_is_quoted():
    assert said(184760, 184756, rtol=1e-3) == said(101, 100, atol=1) == ""
    assert said(0.53, 0.5, atol=0.02).endswith("to within 0.02.")
    assert said(0.55, 0.5, rtol=0.05).endswith("to within 5%.")
    assert said([1, 2.2], [1, 2], atol=[0.5, 0.1], rtol=0).endswith("to within [0.5, 0.1].")


def test_the_default_tolerance_is_the_same_in_any_units():
    rng = np.random.default_rng(1)
    for scale in 10.0 ** rng.integers(-200, 200, 50):
        values = rng.normal(size=3) * scale
        assert said(values * (1 + 9e-5), values) == ""
        assert "close" in said(values * [1, 1 + 2e-4, 1], values)


def verdict(answer, test):
    notebook = {"check": check, "Case": Case, "np": np}
    exec(answer, notebook)
    try:
        exec(test, notebook)
    except CheckFailed as failure:
        return str(failure)
    return ""


@pytest.mark.parametrize(
    ("forbid", "before", "body", "used"),
    [
        ("scipy.linalg.sqrtm", "from scipy import linalg", "linalg.sqrtm([[x]])", "sqrtm"),
        ("scipy.linalg.sqrtm", "from scipy.linalg import sqrtm as s", "s([[x]])", "sqrtm"),
        ("scipy.linalg.sqrtm", "import scipy", "getattr(scipy.linalg, 'sqrtm')([[x]])", "sqrtm"),
        ("scipy.linalg.sqrtm", "def sqrtm(x): return x ** 0.5", "sqrtm(x)  # linalg.sqrtm", ""),
        ("scipy.linalg", "import scipy\ndef g(x): return scipy.linalg.sqrtm(x)", "g([[x]])", "li"),
        ("numpy.sqrt", "", "np.sqrt(x)", "sqrt"),
        ("numpy.sqrt", "from numpy import sqrt as root", "root(x)", "sqrt"),
        ("numpy.sqrt", "", "np.std([0, x])", ""),
        ("numpy.mean", "", "np.mean([0, x])", "mean"),
        ("numpy.mean", "", "np.array([0, x]).sum() / 2", ""),
        ("math", "from math import sqrt", "sqrt(x)", "sqrt"),
        ("colorsys", "", "__import__('colorsys').rgb_to_yiq(2, 2, 2)[0]", "from colorsys"),
        ("max", "", "max(x / 2, 0)", "max"),
        ("scipy.special", "from scipy import special", "special.cbrt(2 * x)", "special"),
        ("scipy.stats.norm", "from scipy import stats", "stats.norm(2, x).mean()", "norm"),
        ("scipy.stats.norm", "from scipy import stats", "stats.expon(0, 2).mean()", ""),
        ("course.Normal", "import course", "course.Normal(2, sd=x).mean()", "Normal"),
        ("course", "from course import Normal as N", "N(2, sd=x).mean()", "Normal from course"),
        ("course", "from course import metropolis as m", "m(abs, [])", "metropolis from course"),
        ("course.grid", "grid = np.array([2])", "grid[0]", ""),
        ("course.update", "", "{}.update(a=x) or 2", ""),
    ],
)
def test_what_is_forbidden_is_noticed_under_any_name(forbid, before, body, used):
    answer = f"{before}\ndef half(x):\n    return {body}"
    complaint = verdict(answer, f"check('half', Case((4.0,), 2), forbid={forbid!r})")
    assert used in complaint and ("do without" in complaint) == bool(used) == bool(complaint)
    assert sys.getprofile() is None


def test_forbid_gives_its_reason_and_refuses_a_name_that_does_not_exist():
    test = "check('f', Case((4,), 2), forbid={'numpy.sqrt': 'Newton managed without it'})"
    assert ": Newton managed without it. " in verdict("def f(x): return np.sqrt(x)", test)
    with pytest.raises(ValueError, match="'sqrtm', which cannot be found"):
        verdict("def f(x): return 2", "check('f', Case((4,), 2), forbid='sqrtm')")


@pytest.mark.parametrize(
    ("answer", "arguments", "words"),
    [
        ("x = 0.25", "0.25", ""),
        ("x = 0", "0", ""),
        ("x = False", "True", "not right"),
        ("x = ...", "0.25", "not attempted"),
        ("", "0.25", "not defined yet"),
        ("x = 4", "0.25, mistakes={'upside down': 4}", "✗ x is 4: upside down."),
        ("x = ' B'", "'b', choices='abc'", ""),
        ("x = ['b']", "'b', choices='abc'", ""),
        ("x = 'a'", "choices='abc'", ""),
        ("x = 'a'", "'b', choices='abc'", "✗ x is 'a', which is not right."),
        ("x = 'd'", "choices='abc'", "the choices are 'a', 'b', 'c'"),
        ("x = ['a', 'b', 'c']", "'b', choices='abc'", "not right"),
        ("x = ['c', 'a']", "{'a', 'c'}, choices='abc'", ""),
        ("x = 'a'", "{'a', 'c'}, choices='abc'", "not right"),
    ],
)
def test_a_value_or_a_choice(answer, arguments, words):
    complaint = verdict(answer, f"check('x', {arguments})")
    assert words in complaint and bool(words) == bool(complaint)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("f, Case((1,), 1)", "in quotes"),
        ("'f'", "at least one Case"),
        ("'f', Case(1, 1)", r"write \(1,\)"),
        ("'f', Case((1,), object())", "use ask="),
        ("'f', 'd', choices='abc'", "not among its choices"),
        ("'f', 1, forbid='math'", "needs a Case"),
    ],
)
def test_an_instructors_slip_is_named(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        verdict("def f(x): return x", f"check({arguments})")
