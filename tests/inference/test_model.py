"""A model is defined by its call on one point, and batches are only a short cut."""

import functools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from course.inference.model import Model

POINTS = np.random.default_rng(0).normal(size=(5000, 1))


def bumped(x):
    """Right for one point. In a batch `np.all` is false, so the bump on 2% of the mass is lost."""
    return -x * x / 2 + np.all(np.abs(x - 1) < 0.04)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_difference_in_a_small_region_discards_the_batches(scale):
    model, points = Model(lambda x: bumped(x / scale), {"x": 0}), POINTS * scale
    values = model(points)
    assert model.takes_batches
    assert not model.confirm(points, values)
    assert_allclose(model(points), [bumped(x) for x in POINTS[:, 0]])
    assert model.confirm(points, model(points))


def test_a_sound_model_keeps_its_batches():
    calls = []
    model = Model(lambda x: calls.append(x) or -x * x, {"x": 0})
    assert model.confirm(POINTS, model(POINTS))
    assert model.takes_batches and len(calls) < 250


def test_values_given_out_before_a_failed_spot_check_are_discarded():
    model = Model(lambda x: -x * x - np.any(x > 50), {"x": 0})
    values = model(POINTS)
    model(np.linspace(0, 99, 20)[:, None])
    assert not model.confirm(POINTS, values)


def test_a_batch_that_wrongly_rules_points_out_is_caught():
    model = Model(lambda x: np.where((x < -2) | (x < np.max(x) - 3), -np.inf, -x * x), {"x": 0})
    x = np.linspace(-3, 3, 1000)
    assert_array_equal(model(x[:, None]) == -np.inf, x < -2)


@pytest.mark.parametrize("observations", [2_000, 50_000])
def test_memory_does_not_grow_with_data_times_batch(observations):
    y = np.zeros(observations)
    model = Model(lambda mu: -np.sum((y - mu[..., None]) ** 2, axis=-1), {"mu": 0})
    tracemalloc.start()
    model(POINTS[: 20_000_000 // observations])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40e6 and model.takes_batches


def test_measuring_memory_leaves_no_tracing_on():
    Model(lambda x: -x, {"x": 0})(POINTS)
    assert not tracemalloc.is_tracing()


@pytest.mark.parametrize("rows", [1, 100])
def test_the_function_cannot_change_its_callers_points(rows):
    def editing(a, v):
        a += 1
        v -= 1
        return a + v.sum(axis=-1)

    model, points = Model(editing, {"a": 0, "v": [0, 0]}), np.ones((rows, 3))
    named = {"a": np.array(1.0), "v": np.ones(2)}
    assert [*model(points), model.at(points[0]), model.of(named)] == [2] * (rows + 2)
    assert np.all(points == 1) and named["a"] == 1 and np.all(named["v"] == 1)


def by_keywords_only(function):
    return functools.wraps(function)(lambda **named: function(**named))


@pytest.mark.parametrize(
    "function",
    [
        lambda b, a: a - b,
        lambda a, *, b: a - b,
        lambda b, unused=7, a=None: a - b,
        lambda **named: named["a"] - named["b"],
        by_keywords_only(lambda a, b: a - b),
        functools.partial(lambda c, b, a: c * (a - b), 1),
        np.vectorize(lambda b, a: a - b),
    ],
)
def test_parameters_are_matched_by_name(function):
    model = Model(function, {"a": 0, "b": 0})
    assert_array_equal(model(np.tile([5.0, 2.0], (20, 1))), 3)
    assert model.of({"b": 2.0, "a": 5.0}) == 3


def test_an_error_in_the_model_names_the_point():
    with pytest.raises(ZeroDivisionError) as caught:
        Model(lambda x: 1 / float(x - 3), {"x": 0})(np.arange(20.0)[:, None])
    assert caught.value.__notes__ == ["This happened at x = 3."]
