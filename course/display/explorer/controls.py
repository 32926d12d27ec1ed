"""The sliders and choices of an explorer, made from short descriptions."""

import inspect
import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import ipywidgets as widgets

from course.display.style import symbol

DECADE = (1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
FORMS = '(low, high), (low, high, step), (low, high, "log"), a list of choices, True or False'


class Controls:
    """The widgets for a function's arguments. `on_change` is called once for each change."""

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Mapping[str, Any],
        labels: Mapping[str, str],
        on_change: Callable[[], None],
    ) -> None:
        parameters = inspect.signature(function).parameters
        for name in (*specs, *labels):
            if name not in parameters or name not in specs:
                raise TypeError(f"{name!r} must be both a control and an argument of the function")
        self.limited_by = {
            name: spec[1]
            for name, spec in specs.items()
            if isinstance(spec, tuple) and len(spec) > 1 and isinstance(spec[1], str)
        }
        self.widgets: dict[str, Any] = {}
        for name, spec in specs.items():
            if name in self.limited_by:
                spec = (spec[0], _top_of(name, spec[1], specs), *spec[2:])
            widget = self.widgets[name] = _widget(name, spec, parameters[name].default)
            widget.description = labels.get(name, symbol(name))
            widget.layout.width = "376px"
            widget.observe(self._changed, "value")
        longest = max((len(widget.description) for widget in self.widgets.values()), default=0)
        for widget in self.widgets.values():
            widget.style.description_width = f"{min(longest * 7.2 + 16, 180):.0f}px"
        self._on_change, self._busy = on_change, False
        self.set({}, quietly=True)
        self.defaults = self.values()

    def values(self) -> dict[str, Any]:
        """The present value of every control."""
        return {name: widget.value for name, widget in self.widgets.items()}

    def set(self, values: Mapping[str, Any], *, quietly: bool = False) -> None:
        """Move several controls as one change. A control that sets another's limit goes first."""
        self._busy = True
        try:
            for name, widget in sorted(
                self.widgets.items(), key=lambda item: item[0] in self.limited_by
            ):
                if name in self.limited_by:
                    widget.max = max(widget.min, self.widgets[self.limited_by[name]].value)
                if name in values:
                    widget.value = values[name]
        finally:
            self._busy = False
        if not quietly:
            self._on_change()

    def _changed(self, _: Any) -> None:
        if not self._busy:
            self.set({})


def _top_of(name: str, other: str, specs: Mapping[str, Any]) -> float:
    spec = specs.get(other)
    if (
        not isinstance(spec, tuple)
        or len(spec) < 2
        or not isinstance(spec[1], Real)
        or "log" in specs[name][2:]
    ):
        raise ValueError(f"{name}=(low, {other!r}) needs {other} to be a slider with fixed ends")
    return spec[1]  # type: ignore[return-value]


def _widget(name: str, spec: Any, default: Any) -> Any:
    given = default is not inspect.Parameter.empty
    if isinstance(spec, bool):
        return widgets.Checkbox(default if given else spec)
    if isinstance(spec, list | dict) and spec:
        choices = list(spec.values()) if isinstance(spec, dict) else spec
        if given and default not in choices:
            raise ValueError(f"the default {name}={default!r} is not one of the choices {choices}")
        return widgets.Dropdown(options=spec, value=default if given else choices[0])
    if not isinstance(spec, tuple) or len(spec) not in (2, 3):
        raise TypeError(f"the control {name} must be {FORMS}; not {spec!r}")
    low, high, step = *spec[:2], spec[2] if len(spec) > 2 else None
    if not (all(isinstance(end, Real) for end in spec[:2]) and low < high):
        raise ValueError(f"the control {name} must run from a low to a higher number, not {spec!r}")
    value: Any = default if given else low
    if not low <= value <= high:
        raise ValueError(f"the default {name}={value!r} is outside the control's range {spec[:2]}")
    whole = all(isinstance(x, Integral | str | None) for x in (low, high, step, value))
    return _slider(name, spec[0], spec[1], step, value, whole)


def _slider(name: str, low: float, high: float, step: Any, value: float, whole: bool) -> Any:
    if step == "log":
        if low <= 0:
            raise ValueError(f"the log control {name} must start above 0, not at {low}")
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        ladder = {float(f"{m}e{power}") for power in powers for m in DECADE}
        stops = sorted({low, high, value} | {x for x in ladder if low < x < high})
        stops = [int(x) for x in stops if x % 1 == 0] if whole else [float(x) for x in stops]
        options = [(f"{x:,.10g}" if 1e-4 <= x < 1e7 else f"{x:.2g}", x) for x in stops]
        return widgets.SelectionSlider(options=options, value=value)
    if step is not None and (isinstance(step, str) or not step > 0):
        raise ValueError(f'the step of the control {name} must be positive or "log", not {step!r}')
    if whole:
        return widgets.IntSlider(value, min=low, max=high, step=step or 1)
    step = step or 10.0 ** math.floor(math.log10((high - low) / 50))
    places = next(
        (n for n in range(12) if all(abs(round(x, n) - x) < 1e-6 * step for x in (low, step))), 12
    )
    return widgets.FloatSlider(value, min=low, max=high, step=step, readout_format=f".{places}f")
