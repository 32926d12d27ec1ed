"""An explorer made of standard ipywidgets, for editors that lack the course's extension."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets

from course.display.explorer.controls import Control, Menu, Slider, TickBox
from course.display.explorer.stops import Steps
from course.display.panels import WIDTH

READOUT = (
    "white-space:pre-wrap; font-size:15px; line-height:21px; font-variant-numeric:tabular-nums"
)
FAILED = "; color:var(--jp-error-color1, #B00020)"
HIDDEN = {"height": "0", "margin": "0", "overflow": "hidden"}
PLAY_INTERVAL = 250  # milliseconds. A Play widget does not wait for its picture, so it goes slowly.


class PlainWidgets:
    """Controls, picture and read-out in one `box`. A change calls `on_move(name, place)`."""

    def __init__(
        self,
        controls: Mapping[str, Control],
        alt: str,
        play: str | None,
        on_move: Callable[[str, int], None],
        on_reset: Callable[[], None],
    ) -> None:
        self._controls, self._on_move, self._showing = controls, on_move, False
        self.inputs = {name: widget_for(control) for name, control in controls.items()}
        for name, widget in self.inputs.items():
            widget.observe(partial(self._changed, name), _setting(widget))
        self.picture = widgets.Image(format="jpeg", width=WIDTH)
        self.readout = widgets.HTML(layout={"min_height": "68px", "flex": "1"})
        reset = widgets.Button(description="Reset", layout={"width": "70px"})
        reset.on_click(lambda _: on_reset())
        buttons = [reset]
        if play:
            last = len(controls[play].stops) - 1
            player = widgets.Play(max=last, interval=PLAY_INTERVAL, show_repeat=False)
            player.observe(lambda change: on_move(play, change.new), "value")
            buttons.insert(0, player)
        rows = [
            widgets.Box(list(self.inputs.values()), layout={"flex_flow": "row wrap"}),
            self.picture,
            # An Image widget has no alt text, so screen readers get an empty twin that has.
            widgets.HTML(f'<div role="img" aria-label="{escape(alt)}"></div>', layout=HIDDEN),
            widgets.HBox([self.readout, *buttons]),
        ]
        self.box = widgets.VBox(rows, layout={"max_width": f"{WIDTH + 4}px"})

    def show(self, picture: bytes, readout: str, failed: bool) -> None:
        """Show a frame, and put every widget on the stop that was drawn."""
        self.picture.value = picture
        style = READOUT + FAILED if failed else READOUT
        self.readout.value = f'<div role="status" style="{style}">{escape(readout)}</div>'
        self._showing = True
        try:
            for name, widget in self.inputs.items():
                control = self._controls[name]
                if _setting(widget) == "index":
                    widget.index = control.place
                    continue
                if isinstance(control, Slider):
                    widget.max = control.stops[control.top]
                widget.value = control.value
        finally:
            self._showing = False

    def close(self) -> None:
        """Let go of the widgets, which ipywidgets would otherwise keep for ever."""
        _close(self.box)

    def _changed(self, name: str, change: Any) -> None:
        if not self._showing:
            by_place = change.name == "index"
            self._on_move(
                name, change.new if by_place else self._controls[name].place_of(change.new)
            )


def widget_for(control: Control) -> Any:
    """The standard widget that is most like a control."""
    look = {
        "description": control.label,
        "layout": {"width": "376px"},
        "style": {"description_width": "120px"},
    }
    if isinstance(control, TickBox):
        return widgets.Checkbox(control.value, **look)
    steps = control.stops
    if not isinstance(steps, Steps):
        kind = widgets.Dropdown if isinstance(control, Menu) else widgets.SelectionSlider
        options = [(control.text(place), place) for place in range(len(steps))]
        return kind(options=options, value=control.place, **look)
    ends = {"min": steps.low, "max": steps[control.top], "step": steps.step}
    if isinstance(control.value, int):
        return widgets.IntSlider(control.value, **ends, **look)
    return widgets.FloatSlider(control.value, readout_format=f".{steps.decimals}f", **ends, **look)


def _setting(widget: Any) -> str:
    return "index" if widget.has_trait("index") else "value"


def _close(widget: Any) -> None:
    for child in getattr(widget, "children", ()):
        _close(child)
    for part in (getattr(widget, "style", None), widget.layout, widget):
        if part is not None:
            part.close()
