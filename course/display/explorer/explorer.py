"""A figure with controls, drawn by one ordinary matplotlib function."""

import sys
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from typing import Any, ClassVar

import ipywidgets as widgets
from IPython import get_ipython

from course.display import pictures
from course.display.explorer.axes_proxy import NeedsFreshFigure
from course.display.explorer.controls import Controls
from course.display.explorer.frame_cache import Stage
from course.display.explorer.snapshot import snapshot
from course.display.panels import (
    DENSITY,
    HEIGHT,
    WIDTH,
    Panels,
    add_panels,
    finish,
    kinds_of,
    new_figure,
)
from course.display.style import styled
from course.support.checks import Array

READOUT = (
    "white-space:pre-wrap; font-size:15px; line-height:21px; font-variant-numeric:tabular-nums"
)
HIDDEN = {"height": "0", "margin": "0", "overflow": "hidden"}


def explore(
    *,
    alt: str,
    panels: Panels = 1,
    labels: Mapping[str, str] | None = None,
    height: int = HEIGHT,
    play: str | None = None,
    **controls: Any,
) -> Callable[[Callable[..., Any]], "Explorer"]:
    """Show the decorated function as a figure with controls.

    The function takes one axes for each panel, then one argument for each control, whose default
    is where the control starts. The text that it returns is shown below the picture.

    A control is `(low, high)`, `(low, high, step)`, `(low, high, "log")`, a list of choices, or
    True or False. `high` may name another control, as in `successes=(0, "trials")`. A slider
    moves in whole numbers if its ends and its default are all integers.
    """
    if play is not None and not isinstance(controls.get(play), tuple):
        raise ValueError(f"play must name one of the sliders, not {play!r}")

    def decorate(function: Callable[..., Any]) -> Explorer:
        explorer = Explorer(function, controls, alt, panels, labels or {}, height)
        explorer.show()
        return explorer

    return decorate


class Explorer:
    """The live figure that `explore` makes. Calling it calls the drawing function."""

    on_show: ClassVar[list["Explorer"]] = []

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Mapping[str, Any],
        alt: str,
        panels: Panels = 1,
        labels: Mapping[str, str] | None = None,
        height: int = HEIGHT,
        density: float = DENSITY,
    ) -> None:
        pictures.require_alt(alt)
        self.name = getattr(function, "__name__", "explorer")
        self.draw, self.specs, self.alt = snapshot(function), dict(specs), alt
        self.kinds, self.height, self.density = kinds_of(panels), height, density
        self.controls = Controls(function, specs, labels or {}, self._redraw)
        self.error: Exception | None = None
        self.stage: Stage | None = None
        self._fresh_figures = "3d" in self.kinds
        self.picture = widgets.Image(format="jpeg", width=WIDTH, height=height)
        self._text = widgets.HTML(layout={"height": "68px", "overflow": "auto", "flex": "1"})
        reset = widgets.Button(description="Reset", layout={"width": "70px"})
        reset.on_click(lambda _: self.reset())
        rows = [
            widgets.Box(list(self.controls.widgets.values()), layout={"flex_flow": "row wrap"}),
            self.picture,
            # An Image widget has no alt text, so screen readers get an empty twin that has.
            widgets.HTML(f'<div role="img" aria-label="{escape(alt)}"></div>', layout=HIDDEN),
            widgets.HBox([self._text, reset]),
        ]
        self.widget = widgets.VBox(rows, layout={"max_width": f"{WIDTH + 4}px"})
        try:
            self._publish(*self._frame())
        except BaseException:
            self.close()
            raise

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.draw(*args, **keywords)

    def __repr__(self) -> str:
        return f"Explorer {self.name}: {self.readout}"

    def set(self, **values: Any) -> None:
        """Move controls from code, as a student would by hand."""
        if unknown := set(values) - set(self.specs):
            raise TypeError(f"{sorted(unknown)} are not among the controls {list(self.specs)}")
        self.controls.set(values)

    def reset(self) -> None:
        """Put every control, and the axes' limits, back where they started."""
        for panel in self.stage.panels if self.stage else ():
            panel.limits.clear()
        self.controls.set(self.controls.defaults)

    def show(self) -> None:
        """Display the widget. A stored notebook keeps only the picture and the read-out."""
        cell, self._run = _running_cell()
        self._place = (cell or self.alt, self.name)
        for earlier in list(self.on_show):  # left over from an earlier run of the same cell
            if earlier._place == self._place and (earlier._run != self._run or self._run is None):
                earlier.close()
        self.on_show.append(self)
        view = {"model_id": self.widget.model_id, "version_major": 2, "version_minor": 0}
        alongside = {"application/vnd.jupyter.widget-view+json": view}
        pictures.show(self.pixels, self.alt, alongside | {"text/plain": self.readout or self.alt})

    def close(self) -> None:
        """Let go of the widgets, which ipywidgets would otherwise keep for ever."""
        if self in self.on_show:
            self.on_show.remove(self)
        _close(self.widget)
        self.stage = None

    def _redraw(self) -> None:
        try:
            self._publish(*self._frame())
        except Exception as error:
            self.error = error
            self._say(_explain(error), "; color:var(--jp-error-color1, #B00020)")

    def _frame(self) -> tuple[Array, Any]:
        """Draw on the kept figure if that is sure to be right, and on a fresh one if not."""
        draw = partial(_without_pyplot, partial(self.draw, **self.controls.values()))
        with styled():
            if not self._fresh_figures:
                self.stage = self.stage or Stage(self.kinds, self.height, self.density)
                try:
                    return self.stage.frame(draw)
                except NeedsFreshFigure:
                    self._fresh_figures, self.stage = True, None
                except Exception:  # real axes will cope, or will raise the error again
                    self.stage = None
            figure = new_figure(self.height, self.density)
            result = draw(*add_panels(figure, self.kinds, fitted=True))
            finish(figure)
            return pictures.render(figure), result

    def _publish(self, pixels: Array, result: Any) -> None:
        self.pixels, self.error = pixels, None
        self.picture.value = pictures.jpeg(pixels)
        self._say("" if result is None else str(result))

    def _say(self, text: str, style: str = "") -> None:
        self.readout = text
        self._text.value = f'<div role="status" style="{READOUT}{style}">{escape(text)}</div>'


def _without_pyplot(draw: Callable[..., Any], *axes: Any) -> Any:
    """Call `draw`, and explain why `plt.plot` and its like cannot reach an explorer."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = set(pyplot.get_fignums()) if pyplot else set()
    try:
        result = draw(*axes)
    finally:
        pyplot = sys.modules.get("matplotlib.pyplot")
        strays = [pyplot.figure(n) for n in set(pyplot.get_fignums()) - before] if pyplot else []
        for stray in strays:
            sys.modules["matplotlib.pyplot"].close(stray)
    if any(stray.axes for stray in strays):
        raise TypeError("draw on the function's own axes: ax.plot(...) rather than plt.plot(...)")
    return result


def _explain(error: Exception) -> str:
    """The error, and the last line of the student's own code on the way to it."""
    frames = [
        summary
        for (frame, _), summary in zip(
            traceback.walk_tb(error.__traceback__),
            traceback.extract_tb(error.__traceback__),
            strict=True,
        )
        if frame.f_globals.get("__name__") == "__main__"
    ]
    where = f"\nin {frames[-1].name}: {frames[-1].line}" if frames else ""
    return (
        f"{type(error).__name__}: {error}{where}\nThe picture is for the last values that worked."
    )


def _running_cell() -> tuple[str | None, int | None]:
    """The cell's id, which JupyterLab sends, and the execution count."""
    shell = get_ipython()
    request = getattr(shell, "parent_header", None) or {}
    return request.get("metadata", {}).get("cellId"), getattr(shell, "execution_count", None)


def _close(widget: Any) -> None:
    for child in getattr(widget, "children", ()):
        _close(child)
    for part in (getattr(widget, "style", None), widget.layout, widget):
        if part is not None:
            part.close()
