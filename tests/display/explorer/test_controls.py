"""The function gets exactly the value that a control shows, however the control was moved."""

from decimal import Decimal

import numpy as np
import pytest
from helpers.explorer_checks import as_browser, faults

from course import Beta, explore
from course.display.explorer.controls import make_controls


def recorder(spec, default):
    """An explorer of one control, and the list of the values that its function has been given."""
    given = []
    record = given.append  # an explorer copies a list that it finds among its defaults

    @explore(x=spec, alt="Nothing")
    def figure(ax, x=default):
        record(x)

    return figure, given


def slider(spec, default):
    return make_controls(lambda ax, x=default: None, {"x": spec}, {})["x"]


@pytest.mark.parametrize("seed", range(40))
def test_stops_are_the_decimal_numbers_that_they_show(seed):
    rng = np.random.default_rng(seed)
    unit = Decimal(10) ** int(rng.integers(-14, 5))
    low, step = int(rng.integers(-300, 300)) * unit, int(rng.integers(1, 30)) * unit
    exact = [float(low + k * step) for k in range(rng.integers(2, 200))]
    control = slider((exact[0], exact[-1], float(step)), rng.choice(exact))
    assert list(control.stops) == exact
    texts = [control.text(place) for place in range(len(exact))]
    assert [float(text) for text in texts] == exact
    assert not [text for text in texts if text.startswith("-") and float(text) == 0]


@pytest.mark.parametrize(
    ("spec", "default", "stops"),
    [
        ((0, 1, 0.3), 0.5, [0.0, 0.3, 0.5, 0.6, 0.9, 1.0]),
        ((0, 1, 0.3), 0.95, [0.0, 0.3, 0.6, 0.9, 0.95, 1.0]),
        ((0, 0.3, 0.1), 0.1 * 2, [0.0, 0.1, 0.2, 0.3]),
        ((0, 1, 1 / 3), 1, [0.0, 0.333333, 0.666667, 1.0]),
        ((2459000.1, 2459000.1002, 1e-4), 2459000.1001, [2459000.1, 2459000.1001, 2459000.1002]),
        ((0, 10, 4), 3, [0, 3, 4, 8, 10]),
        ((1, 2, 5), 1, [1, 2]),
        ((np.int64(1), np.int64(3)), np.int64(2), [1, 2, 3]),
        ((1, 5, "log"), 2, [1, 2, 3, 4, 5]),
        ((0.7, 1.2, "log"), 0.75, [0.7, 0.75, 0.8, 0.9, 1.0, 1.1, 1.2]),
    ],
)
def test_the_ends_and_the_default_are_stops(spec, default, stops):
    control = slider(spec, default)
    assert repr(list(control.stops)) == repr(stops)
    assert control.value == pytest.approx(default)


@pytest.mark.parametrize(
    ("spec", "default"), [((-1, 5, 0.5), 1.0), ((2, 10, 2), 8), ((0.05, 0.3, "log"), 0.2)]
)
def test_every_way_of_moving_gives_the_value_shown(spec, default):
    figure, given = recorder(spec, default)
    (about,) = as_browser(figure, {"describe": True})["controls"]
    widget = figure.widgets.inputs["x"]
    for place, text in enumerate(about["texts"]):
        shown = type(default)(text)
        given.clear()
        as_browser(figure, {"move": {"x": place}})
        reply = as_browser(figure, {"type": {"x": str(shown + 1e-3)}})
        # A standard slider works out its value in the browser, with rounding errors.
        noisy = {"index": place} if spec[2] == "log" else {"value": shown + 1e-15}
        widget.set_state(noisy)
        figure.set(x=np.float32(shown - 1e-3))
        assert {repr(value) for value in given} == {repr(shown)}
        assert reply["positions"]["x"]["text"] == text


@pytest.mark.parametrize(
    ("typed", "value"),
    [("2,400", 2500), ("2 400", 2500), ("2,4", 2.5), ("0,110", 0.11), ("1e9", 10000), ("−3", 0.01)],
)
def test_a_typed_number_goes_to_the_nearest_stop(typed, value):
    figure, given = recorder((0.01, 10000, "log"), 1.0)
    assert as_browser(figure, {"type": {"x": typed}})["refused"] == {}
    assert given[-1] == value


@pytest.mark.parametrize("typed", ["", "many", "nan", "1,2,3", "1..2"])
def test_other_text_is_refused_and_the_slider_stays(typed):
    figure, given = recorder((0, 9), 4)
    reply = as_browser(figure, {"type": {"x": typed}})
    assert "is not a number" in reply["refused"]["x"]
    assert (given[-1], reply["positions"]["x"]["text"]) == (4, "4")


def test_a_slider_of_a_billion_stops_is_not_listed():
    figure, given = recorder((0, 10**9), 5)
    assert as_browser(figure, {"describe": True})["controls"][0]["texts"] == []
    reply = as_browser(figure, {"type": {"x": "123,456,789"}})
    assert (given[-1], reply["positions"]["x"]["text"]) == (123456789, "123456789")


@pytest.mark.parametrize(
    ("choices", "texts"),
    [
        (lambda: [(1, 1), (2, 5)], ["(1, 1)", "(2, 5)"]),
        (lambda: [("flat", 1), ("peaked", np.int64(9))], ["(flat, 1)", "(peaked, 9)"]),
        (lambda: [np.ones(2), np.arange(3)], ["[1. 1.]", "[0 1 2]"]),
        (lambda: {"none": np.zeros((2, 2)), "one": np.eye(2)}, ["none", "one"]),
        (lambda: [Beta(1, 1), Beta(2, 5)], ["Beta(1, 1)", "Beta(2, 5)"]),
        (lambda: {"flat": Beta(1, 1), "low": Beta(2, 5)}, ["flat", "low"]),
        (lambda: [np.mean, np.median], ["mean", "median"]),
        (lambda: [None, 0], ["None", "0"]),
        (lambda: range(3, 5), ["3", "4"]),
    ],
)
def test_a_menu_offers_anything(choices, texts):
    def second(menu):
        return list(menu.values() if isinstance(menu, dict) else menu)[1]

    offered = choices()
    figure, given = recorder(offered, second(choices()))
    assert as_browser(figure, {"describe": True})["controls"][0]["texts"] == texts
    as_browser(figure, {"move": {"x": 0}})
    figure.set(x=second(choices()))
    assert given[0] is given[2] is second(offered) and given[1] is not given[0]


def test_a_limit_pushes_its_slider_and_a_change_draws_once():
    frames = []

    @explore(successes=(0, "trials", 2), trials=(0, 50), alt="Nothing")
    def figure(ax, successes=6, trials=10):
        frames.append((successes, trials))

    reply = as_browser(figure, {"move": {"trials": 3}})
    assert reply["positions"]["successes"]["ends"] == ["0", "2"]
    figure.set(successes=40)
    figure.set(successes=40, trials=45)
    figure.widgets.inputs["trials"].value = 9
    figure.reset()
    assert frames == [(6, 10), (2, 3), (2, 3), (40, 45), (8, 9), (6, 10)]


@pytest.mark.parametrize("bad", [{"b": "z"}, {"c": 0.5}, {"d": "3"}, {"d": np.nan}])
def test_a_bad_value_moves_nothing(bad):
    figure = explore(a=(0, 9), b=["x", "y"], c=False, d=(0, 9), alt="Nothing")(
        lambda ax, a, b, c, d: None
    )
    with pytest.raises(ValueError, match=next(iter(bad))):
        figure.set(a=5, **bad)
    assert figure.values == {"a": 0, "b": "x", "c": False, "d": 0}


def test_a_control_may_share_a_name_with_an_option():
    @explore(height=(150, 200), panels=[1, 2], labels=True, play=["on", "off"], alt="Nothing")
    def figure(ax, height=170, panels=2, labels=True, play="on"):
        return repr((height, panels, labels, play))

    figure.set(height=180, labels=False)
    assert figure.readout == "(180, 2, False, 'on')"
    assert figure.pixels.shape[0] == 2 * 320


def test_the_lectures_check_finds_a_fault_at_any_one_stop():
    @explore(n=(1, 12), k=(0, "n"), alt="Nothing")
    def figure(ax, n=2, k=1):
        return n / (k - 7)

    (fault,) = faults(figure)
    assert "'k': 7" in fault and "ZeroDivisionError" in fault
