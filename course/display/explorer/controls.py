"""Sliders, menus and tick boxes, made from short descriptions.

Every control is a list of stops and a place in that list. The browser sends only places, so the
drawing function never sees a number that has been through another language's arithmetic.
"""

import inspect
import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from course.display.explorer import stops
from course.display.style import symbol

FORMS = '(low, high), (low, high, step), (low, high, "log"), a list of choices, True or False'
NO_DEFAULT = inspect.Parameter.empty


class Control:
    """One argument of a drawing function: the values that it can take, and where it stands."""

    kind: str
    stops: Sequence[Any]

    def __init__(self, name: str, default: Any) -> None:
        self.name, self.label = name, symbol(name)
        self.top = len(self.stops) - 1  # the last place within reach
        self.start = self.place = 0 if default is NO_DEFAULT else self.place_of(default)

    @property
    def value(self) -> Any:
        """The stop at which the control stands."""
        return self.stops[self.place]

    def place_of(self, value: Any) -> int:
        """Where to stand for a value that comes from code."""
        raise NotImplementedError

    def text(self, place: int) -> str:
        """What the control shows at a place."""
        return str(self.stops[place])


class TickBox(Control):
    """True or False."""

    kind, stops = "tick box", (False, True)

    def place_of(self, value: Any) -> int:
        if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
            raise ValueError(f"{self.name} must be True or False, not {value!r}")
        return int(value)


class Menu(Control):
    """A choice among any objects: a list of them, or a dict from labels to them."""

    kind = "menu"

    def __init__(self, name: str, choices: Any, default: Any) -> None:
        if len(choices) == 0:
            raise ValueError(f"the menu {name} has no choices")
        self.stops = list(choices.values() if isinstance(choices, Mapping) else choices)
        self._texts = [_name_of(choice) for choice in choices]
        super().__init__(name, default)

    def place_of(self, value: Any) -> int:
        for matches in (
            [choice is value for choice in self.stops],
            [_equal(choice, value) for choice in self.stops],
            [text == _name_of(value) for text in self._texts],
        ):
            if any(matches):
                return matches.index(True)
        raise ValueError(f"{self.name}={value!r} is not one of the choices {self.stops}")

    def text(self, place: int) -> str:
        return self._texts[place]


class Slider(Control):
    """A number, in even steps or on a log scale. `limit` names a slider that is its top."""

    kind = "slider"

    def __init__(self, name: str, spec: tuple[Any, ...], default: Any, limit: str | None) -> None:
        low, high, step = (_plain(part) for part in (*spec, None)[:3])
        start = low if default is NO_DEFAULT else _plain(default)
        _check_slider(name, low, high, step, start)
        self.limit, self._decimals = limit, None
        if step == "log":
            self.stops = stops.ladder(low, high, start)
        else:
            whole = all(isinstance(number, int) for number in (low, high, start))
            step = step or (1 if whole else stops.round_step(low, high))
            if (high - low) / step > stops.MOST_STEPS:
                raise ValueError(f"the slider {name} has too many stops; give it a longer step")
            self.stops = stops.Steps(low, high, step, start)
            self._decimals = self.stops.decimals
        super().__init__(name, start)

    def place_of(self, value: Any) -> int:
        number = _plain(value)
        if not isinstance(number, int | float) or math.isnan(number):
            raise ValueError(f"{self.name} must be a number, not {value!r}")
        return stops.nearest(self.stops, number)

    def text(self, place: int) -> str:
        return stops.write(self.stops[place], self._decimals)


def make_controls(
    function: Callable[..., Any], specs: Mapping[str, Any], labels: Mapping[str, str]
) -> dict[str, Control]:
    """A control for each description, standing at its argument's default."""
    parameters = inspect.signature(function).parameters
    for name in (*specs, *labels):
        if name not in parameters or name not in specs:
            raise TypeError(f"{name!r} must be both a control and an argument of the function")
    controls = {name: _control(name, specs, parameters[name].default) for name in specs}
    for name, label in labels.items():
        controls[name].label = str(label)
    move(controls, {})
    return controls


def move(controls: Mapping[str, Control], places: Mapping[str, int]) -> None:
    """Move several controls as one change, then push each slider back within its limit."""
    for name, place in places.items():
        controls[name].place = min(max(place, 0), len(controls[name].stops) - 1)
    for control in controls.values():
        if isinstance(control, Slider) and control.limit:
            control.top = max(bisect_right(control.stops, controls[control.limit].value) - 1, 0)
            control.place = min(control.place, control.top)


def _control(name: str, specs: Mapping[str, Any], default: Any) -> Control:
    spec = specs[name]
    if isinstance(spec, bool | np.bool_):
        return TickBox(name, spec if default is NO_DEFAULT else default)
    if isinstance(spec, list | Mapping | range | np.ndarray):
        return Menu(name, spec, default)
    if not isinstance(spec, tuple) or len(spec) not in (2, 3):
        raise TypeError(f"the control {name} must be {FORMS}; not {spec!r}")
    low, high, *step = spec
    if isinstance(low, str) or not isinstance(high, str):
        return Slider(name, spec, default, limit=None)
    other = specs.get(high)
    if not isinstance(other, tuple) or len(other) < 2 or not isinstance(other[1], Real):
        raise ValueError(f"{name}=(low, {high!r}) needs {high} to be a slider with fixed ends")
    return Slider(name, (low, other[1], *step), default, limit=high)


def _check_slider(name: str, low: Any, high: Any, step: Any, start: Any) -> None:
    if not (_finite(low) and _finite(high) and low < high):
        raise ValueError(
            f"the control {name} must run from a low to a higher number, not {(low, high)!r}. "
            "For a menu, put the choices in square brackets."
        )
    if not (_finite(start) and low <= start <= high):
        raise ValueError(
            f"the default {name}={start!r} is outside the control's range {(low, high)}"
        )
    if step == "log":
        if low <= 0:
            raise ValueError(f"the log control {name} must start above 0, not at {low}")
    elif step is not None and not (_finite(step) and step > 0):
        raise ValueError(f'the step of the control {name} must be positive or "log", not {step!r}')


def _finite(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _plain(value: Any) -> Any:
    """Python's own int or float for any kind of number. Anything else is left as it is."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else value


def _equal(choice: Any, value: Any) -> bool:
    try:
        return np.array_equal(choice, value)
    except TypeError:  # a distribution refuses to be an array, but is written out in full
        return _name_of(choice) == _name_of(value)


def _name_of(choice: Any) -> str:
    if isinstance(choice, tuple):
        return f"({', '.join(map(_name_of, choice))})"
    if callable(choice) and hasattr(choice, "__name__"):
        return str(choice.__name__)
    return " ".join(str(choice).split())
