"""What every answer shares: its notes, and the questions about several parameters."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from course import (
    Beta,
    BetaBinomial,
    Dirichlet,
    Draws,
    Independent,
    Mixture,
    MultivariateNormal,
    NormalInverseGamma,
    grid,
    likelihood,
    predictive,
    summary,
    transforms,
    truncate,
)

PAIR = MultivariateNormal([4, 3], [[1, 1], [1, 2]], names=["a", "b"])
GRID = grid(lambda a, b: -((a - 4) ** 2 + (b - a + 1) ** 2) / 2, {"a": (-3, 11), "b": (-7, 13)})
DRAWS = GRID.sample(4000, seed=1)


@pytest.mark.parametrize("answer", [PAIR, GRID, DRAWS], ids=["family", "grid", "draws"])
def test_whatever_is_made_from_an_answer_has_its_notes(answer):
    noted = answer.with_notes(lambda: ["Doubtful."])
    a = noted["a"]
    for made in [
        a,
        a.hdr(),
        a.upper_limit(),
        a.transform(transforms.exp).equal_tailed(),
        truncate(a, 4),
        Mixture([a, Beta(1, 1)]),
        Independent(x=a, y=noted["b"]),
        noted.sample(50, seed=1)["b"],
        noted.given(lambda a: a > 4).derive(lambda b: b).transform(abs),
    ]:
        assert made.notes == ["Doubtful."]
        assert repr(made).count("Doubtful.") == 1
    assert summary({"a": a}).notes == ["a: Doubtful."]
    assert noted.to_frame().attrs["notes"] == ["Doubtful."]
    assert not answer["a"].notes


def test_a_marginal_can_be_saved():
    assert pickle.loads(pickle.dumps(PAIR["a"])) == PAIR[0]


@pytest.mark.parametrize("answer", [Beta(1, 1), DRAWS["a"], DRAWS, GRID, PAIR])
@pytest.mark.parametrize(
    "misuse",
    [lambda x: x - x, lambda x: 2 * x, lambda x: x > 0, float, np.mean, np.exp, np.asarray],
)
def test_arithmetic_says_what_to_write(answer, misuse):
    with pytest.raises(TypeError, match="Write instead"):
        misuse(answer)


def test_functions_of_the_parameters_see_one_point_at_a_time():
    a, b = DRAWS.values.T
    rng = np.random.default_rng(0)
    assert_array_equal(DRAWS.derive(lambda a, b: np.max([a, b])).values, np.maximum(a, b))
    assert DRAWS.derive(lambda a: a + rng.normal()).var() == approx(2, abs=0.15)
    assert DRAWS["a"].transform(lambda a: a + rng.normal()).var() == approx(2, abs=0.15)
    assert_array_equal(DRAWS.given(lambda a: np.all(a > 4)).values, DRAWS.values[a > 4])


def test_a_function_cannot_edit_the_draws():
    draws = Dirichlet([1, 2, 3]).sample(20, seed=1)
    before = draws.values.copy()
    draws.derive(lambda theta: theta.sort() or theta[0])
    assert_array_equal(draws.values, before)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: DRAWS.derive(lambda c: c), r"takes 'c', but the parameters are \['a', 'b'\]"),
        (lambda: DRAWS.derive(lambda a, b: (a, b)), "one number a draw"),
        (lambda: DRAWS.derive(lambda a: None), "one number a draw"),
        (lambda: DRAWS.given(lambda a: a), "true or false"),
        (lambda: DRAWS.given(lambda a: a > 99), "false for every draw"),
        (lambda: Dirichlet([1, 1], names=["a", "a"]), "2 different names"),
    ],
)
def test_a_misfit_function_is_explained(ask, words):
    with pytest.raises((TypeError, ValueError), match=words):
        ask()


def test_whole_parameters_stay_whole():
    result = grid(lambda n, p: np.log(p) - np.log(n), {"n": [6, 8, 70], "p": (0, 1)})
    exact = np.array([1 / 6, 1 / 8, 1 / 70]) / (1 / 6 + 1 / 8 + 1 / 70)
    assert result["n"].pdf([6, 8, 70]) == approx(exact)
    assert result.expect(lambda n: 2**n) == approx(exact @ 2.0 ** np.array([6, 8, 70]))
    draws = result.sample(500, seed=1)
    assert set(draws["n"].values) == {6, 8, 70}
    assert draws.derive(lambda n: len(range(n))).discrete
    assert [dtype.kind for dtype in draws.to_frame().dtypes] == ["i", "f"]
    assert Independent(k=BetaBinomial(3, 1, 1)).sample(9, seed=1).to_dict()["k"].dtype.kind == "i"
    with pytest.raises(ValueError, match="n = 7 is not one of"):
        result.slice(n=7)


@pytest.mark.parametrize(
    "family",
    [
        PAIR,
        MultivariateNormal([4, 3], [[1, 1], [1, 2]]),
        Dirichlet([2, 5, 3], names=["red", "green", "blue"]),
        predictive(Dirichlet([2, 5, 3]), likelihood.Multinomial, trials=7),
        NormalInverseGamma(2, count=3, shape=9, scale=5),
    ],
    ids=repr,
)
def test_joint_families_answer_as_other_joint_answers_do(family):
    draws, last = family.sample(2e4, seed=1), family.labels[-1]
    assert_allclose(draws.mean(), family.mean(), atol=0.04)
    assert_allclose(draws.corr(), family.corr(), atol=0.03)
    assert draws[last].sd() == approx(family[last].sd(), rel=0.03)
    assert list(draws.to_frame()) == family.labels
    total = family.derive(lambda **all: sum(np.sum(value) for value in all.values()))
    assert total.mean() == approx(family.mean().sum(), rel=0.01)


def test_draws_of_a_vector_are_also_a_plain_array():
    draws = Dirichlet([2, 5, 3]).sample(10, seed=1)
    assert {type(part) for part in (1 - draws, draws[:, 0], draws.sum(axis=1))} == {np.ndarray}
    assert Draws(draws.T[1]).mean() == draws["theta"][1].mean()
    assert np.mean(draws) == approx(1 / 3)
    assert list(Dirichlet([2, 5])) == [Beta(2, 5), Beta(5, 2)]


def test_names_survive_marginals_and_conditions():
    assert PAIR.conditional({"a": 5})["b"].mean() == approx(4)
    assert list(PAIR.marginal(["b", "a"])) == ["b", "a"]


def test_no_correlation_is_shown_without_a_sign():
    assert f"{MultivariateNormal([0, 0], [[1, -1e-17], [-1e-17, 1]]).corr()[0, 1]:.2f}" == "0.00"
