"""What nbval cannot see of an explorer: every stop of its controls, and its pixels."""

import itertools
import json
import re
import warnings

import numpy as np

from course.display import panels, pictures
from course.display.style import styled

MOST_DIFFERING = 20  # pixels; where two cached layers cross, a few blend differently
LINE = 92  # characters of a read-out that fit on a line


def as_browser(explorer, request):
    """Send a request as the extension does, through JSON, and give the answer."""
    return json.loads(json.dumps(explorer.answer(json.loads(json.dumps(request)))))


def new_picture(explorer):
    """The explorer's function on the plain axes of a new figure, with the live frame's limits."""
    painter = explorer.painter
    with styled():
        figure = panels.new_figure(painter.height, painter.density)
        axes = panels.add_panels(figure, painter.kinds, fitted=painter.stage is None)
        explorer.draw(*axes, **explorer.values)
        for ax, panel in zip(axes, painter.stage.panels if painter.stage else [], strict=False):
            if ax.name != "ternary":
                for name in "xy":
                    if getattr(ax, f"get_autoscale{name}_on")():
                        getattr(ax, f"set_{name}lim")(getattr(panel.ax, f"get_{name}lim")())
        panels.finish(figure)
        return pictures.render(figure)


def differing_pixels(explorer):
    """How many pixels of the live frame are not as on a new figure."""
    gap = np.abs(explorer.pixels[..., :3].astype(np.int16) - new_picture(explorer)[..., :3])
    return int((gap.max(axis=-1) > 40).sum())


def problems(explorer):
    """What is wrong with the frame on show, as pairs of a kind of problem and its detail."""
    pixels, text = explorer.pixels, explorer.readout
    if explorer.error:
        yield "an error", repr(explorer.error)
        return
    if min(pixels[[0, -1], :, :3].min(), pixels[:, [0, -1], :3].min()) < 200:
        yield "something is cut off at the edge of the picture", ""
    if sum(len(line) // LINE + 1 for line in text.splitlines()) > 3:
        yield "the read-out needs more than three lines", text
    if re.search(r"\b(nan|inf)\b|np\.", text):
        yield "the read-out is not in a student's words", text
    if re.search(r"(?<![\w.])[-−]0\.0+(?!\d)", text):
        yield "the read-out has a negative zero", text


def faults(explorer):
    """Everything that is wrong with one of the lectures' explorers, each kind said once.

    Each control goes through all its stops while the others stay at their defaults, and then all
    of them go to every combination of their ends.
    """
    found, controls = {}, explorer.controls
    starts = {name: control.start for name, control in controls.items()}
    tops = {name: len(control.stops) - 1 for name, control in controls.items()}

    def note(kind, detail):
        found.setdefault(kind, f"at {explorer.values}: {kind} {detail}".strip())

    def go(places):
        with warnings.catch_warnings(record=True, action="always") as caught:
            as_browser(explorer, {"move": starts | places})
        for warning in caught:
            note("a warning", warning.message)
        for problem in problems(explorer):
            note(*problem)
        return hash((explorer.picture, explorer.readout))

    def compare():
        if not explorer.error and (count := differing_pixels(explorer)) > MOST_DIFFERING:
            note("pixels differ from a new figure", count)

    for name, control in controls.items():
        if "_" in control.label:
            note(f"the label {control.label} has a raw underscore", "")
        limit = getattr(control, "limit", None)
        room = {limit: tops[limit]} if limit else {}
        if len({go(room | {name: place}) for place in range(tops[name] + 1)}) < 2:
            note(f"the control {name} changes nothing", "")
        compare()
    for corner in itertools.product((0, 1), repeat=len(controls)):
        go({name: end * tops[name] for name, end in zip(controls, corner, strict=True)})
        if len(set(corner)) == 1:
            compare()
    go({})
    compare()
    if explorer.painter.stage is None:
        note("it restyles its axes, so every frame needs a slow new figure", "")
    if len(controls) > 5 or explorer.painter.height + 32 * -(-len(controls) // 2) > 440:
        note("it does not fit a projector's screen", "")
    return list(found.values())
