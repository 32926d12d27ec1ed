"""What the kernel and the JupyterLab extension say to each other: one message each way per move.

A request may hold `describe`, `reset`, `move` (names to places) and `type` (names to text).
The other end is `labextensions/bayes-course/static/explorer.js`.
"""

from collections.abc import Mapping
from typing import Any

from course.display.explorer import stops
from course.display.explorer.controls import Control, Slider

MOST_TEXTS = 5000  # a longer slider learns its text from each answer, and not in advance


def description(controls: Mapping[str, Control], play: str | None) -> list[dict[str, Any]]:
    """What the browser needs in order to build the controls."""
    described = []
    for name, control in controls.items():
        count = len(control.stops)
        too_long = isinstance(control, Slider) and count > MOST_TEXTS
        described.append(
            {
                "name": name,
                "label": control.label,
                "kind": control.kind,
                "texts": [] if too_long else [control.text(place) for place in range(count)],
                "plays": name == play,
            }
        )
    return described


def positions(controls: Mapping[str, Control]) -> dict[str, Any]:
    """Where each control stands, and how far it can go."""
    return {
        name: {
            "place": control.place,
            "top": control.top,
            "text": control.text(control.place),
            "ends": [control.text(0), control.text(control.top)],
        }
        for name, control in controls.items()
    }


def places_asked(
    controls: Mapping[str, Control], request: Mapping[str, Any]
) -> tuple[dict[str, int], dict[str, str]]:
    """The places that a request asks for, and what is wrong with any text typed in it."""
    places = {name: int(place) for name, place in request.get("move", {}).items()}
    refused = {}
    for name, text in request.get("type", {}).items():
        try:
            places[name] = controls[name].place_of(stops.read(text))
        except ValueError as error:
            refused[name] = str(error)
    return places, refused
