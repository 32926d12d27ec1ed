"""A figure with controls, drawn by one ordinary matplotlib function."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from IPython import get_ipython

from course.display import pictures
from course.display.explorer import messages, mistakes
from course.display.explorer.controls import Slider, make_controls, move
from course.display.explorer.drawing import Painter
from course.display.explorer.plain_widgets import PlainWidgets
from course.display.explorer.snapshot import snapshot
from course.display.panels import DENSITY, HEIGHT, Panels, kinds_of

__all__ = ["Explorer", "explore"]

EXPLORER = "application/vnd.bayes-course.explorer+json"
WIDGET = "application/vnd.jupyter.widget-view+json"
CONTROL_TYPES = (tuple, list, Mapping, range, np.ndarray, bool)


def explore(
    *,
    alt: str,
    panels: Panels | Any = 1,
    labels: Mapping[str, str] | Any = None,
    height: int | Any = HEIGHT,
    play: str | Any = None,
    **controls: Any,
) -> Callable[[Callable[..., Any]], "Explorer"]:
    """Show the decorated function as a figure with controls.

    The function takes one axes for each panel, then one argument for each control, whose default
    is where the control starts. What it prints and returns is shown below the picture.

    A control is `(low, high)`, `(low, high, step)`, `(low, high, "log")`, a list of choices, or
    True or False. `high` may name another control, as in `successes=(0, "trials")`. A slider
    moves in whole numbers if its ends and its default are all integers. `play` names a slider
    that gets a Play button.

    >>> @explore(power=(1, 5), play="power", alt="A power of x between 0 and 1")
    ... def curve(ax, power=2):
    ...     x = np.linspace(0, 1)
    ...     ax.plot(x, x**power)
    ...     return f"area {1 / (power + 1):.2f}"  # doctest: +ELLIPSIS
    {...}
    >>> curve.set(power=4)
    >>> curve.readout
    'area 0.20'
    """

    def decorate(function: Callable[..., Any]) -> Explorer:
        with mistakes.told_briefly():
            specs = dict(controls)
            options: dict[str, Any] = {
                "panels": panels,
                "labels": labels,
                "height": height,
                "play": play,
            }
            for name in inspect.signature(function).parameters:
                if isinstance(options.get(name), CONTROL_TYPES):  # a person's height, say
                    specs[name] = options.pop(name)
            explorer = Explorer(function, specs, alt, **options)
        explorer.show()
        return explorer

    return decorate


class Explorer:
    """The live figure that `explore` makes. Calling it calls the drawing function.

    `pixels` and `readout` are what it shows, and `error` is what the last move raised, if anything.

    >>> square = Explorer(lambda ax, x=2: x * x, {"x": (0, 9)}, "Empty axes")
    >>> square.set(x=3.2)
    >>> square.values, square.readout
    ({'x': 3}, '9')
    """

    on_show: ClassVar[list["Explorer"]] = []

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Mapping[str, Any],
        alt: str,
        panels: Panels = 1,
        labels: Mapping[str, str] | None = None,
        height: int = HEIGHT,
        play: str | None = None,
        density: float = DENSITY,
    ) -> None:
        pictures.require_alt(alt)
        self.name = getattr(function, "__name__", "explorer")
        self.draw, self.specs, self.alt, self.play = snapshot(function), dict(specs), alt, play
        self.painter = Painter(kinds_of(panels), height, density)
        self.controls = make_controls(function, specs, labels or {})
        mistakes.check_arguments(function, len(self.painter.kinds), specs)
        sliders = [name for name, control in self.controls.items() if isinstance(control, Slider)]
        if play is not None and play not in sliders:
            raise ValueError(f"play must name one of the sliders {sliders}, not {play!r}")
        self.error: Exception | None = None
        self.pixels, self.readout = self.painter.frame(partial(self.draw, **self.values))
        self.picture = pictures.jpeg(self.pixels)
        self.cell, self.run = _running_cell()
        self.widgets = PlainWidgets(self.controls, alt, play, self._on_widget, self.reset)
        self.widgets.box.on_msg(self._on_request)
        self._update_widgets()

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.draw(*args, **keywords)

    def __repr__(self) -> str:
        return f"Explorer {self.name}: {self.readout}"

    @property
    def values(self) -> dict[str, Any]:
        """The present value of every control."""
        return {name: control.value for name, control in self.controls.items()}

    def set(self, /, **values: Any) -> None:
        """Move controls from code, as a student would by hand: a slider to its nearest stop."""
        if unknown := set(values) - set(self.specs):
            raise TypeError(f"{sorted(unknown)} are not among the controls {list(self.specs)}")
        places = {name: self.controls[name].place_of(value) for name, value in values.items()}
        self._send(self.answer({"move": places}))
        self._update_widgets()

    def reset(self) -> None:
        """Put every control, and the axes' limits, back where they started."""
        self._send(self.answer({"reset": True}))
        self._update_widgets()

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Do what the browser asks, and say what it should now show beside `picture`."""
        places, refused = messages.places_asked(self.controls, request)
        reply: dict[str, Any] = {"refused": refused}
        if request.get("reset"):
            self.painter.forget_limits()
            places = {name: control.start for name, control in self.controls.items()}
        if request.get("describe"):
            reply["controls"] = messages.description(self.controls, self.play)
        else:
            move(self.controls, places)
            self._redraw()
        reply["positions"] = messages.positions(self.controls)
        return reply | {"readout": self.readout, "failed": self.error is not None}

    def show(self) -> None:
        """Display the explorer. The picture and the read-out are what a saved notebook keeps."""
        for earlier in list(self.on_show):
            if self._replaces(earlier):
                earlier.close()
        if self not in self.on_show:
            self.on_show.append(self)
        view = {"model_id": self.widgets.box.model_id, "version_major": 2, "version_minor": 0}
        forms = {EXPLORER: {}, WIDGET: view, "text/plain": self.readout or self.alt}
        pictures.show(self.pixels, self.alt, forms)

    def close(self) -> None:
        """Free the figure and the widgets. The browser goes back to the saved picture."""
        if self in self.on_show:
            self.on_show.remove(self)
        self.widgets.close()
        self.painter.stage = None

    def _replaces(self, earlier: "Explorer") -> bool:
        """Whether `earlier` is left over from an earlier run of this explorer's cell."""
        if earlier is self or (earlier.run == self.run and self.run is not None):
            return False
        return (earlier.cell or earlier.alt, earlier.name) == (self.cell or self.alt, self.name)

    def _redraw(self) -> None:
        try:
            self.pixels, self.readout = self.painter.frame(partial(self.draw, **self.values))
            self.picture, self.error = pictures.jpeg(self.pixels), None
        except Exception as error:
            self.error = error
            self.readout = (
                f"{mistakes.explain(error)}\nThe picture is for the last values that worked."
            )

    def _on_request(self, _widget: Any, request: Mapping[str, Any], _buffers: Any) -> None:
        self._send(self.answer(request))

    def _send(self, reply: dict[str, Any]) -> None:
        self.widgets.box.send(reply, [self.picture])

    def _on_widget(self, name: str, place: int) -> None:
        self.answer({"move": {name: place}})
        self._update_widgets()

    def _update_widgets(self) -> None:
        self.widgets.show(self.picture, self.readout, self.error is not None)


def _running_cell() -> tuple[str | None, int | None]:
    """The cell's id, which JupyterLab sends, and the execution count."""
    shell: Any = get_ipython()
    request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
    return request.get("metadata", {}).get("cellId"), getattr(shell, "execution_count", None)
