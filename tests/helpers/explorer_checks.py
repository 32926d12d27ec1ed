"""What nbval cannot see of an explorer: its controls at their ends, and its pixels."""

import itertools
import warnings

import ipywidgets
import numpy as np

from course.display import panels, pictures
from course.display.style import styled


def positions(widget):
    """Every value that a control can take, in order."""
    if isinstance(widget, ipywidgets.Checkbox):
        return [False, True]
    if hasattr(widget, "options"):
        options = widget.options
        if isinstance(options, dict):
            return list(options.values())
        return [option[1] if isinstance(option, tuple) else option for option in options]
    steps = round((widget.max - widget.min) / widget.step)
    return [min(round(widget.min + i * widget.step, 12), widget.max) for i in range(steps + 1)]


def new_picture(explorer):
    """The explorer's function on the plain axes of a new figure, with the live frame's limits."""
    with styled():
        figure = panels.new_figure(explorer.height, explorer.density)
        axes = panels.add_panels(figure, explorer.kinds, fitted=explorer.stage is None)
        explorer.draw(*axes, **explorer.controls.values())
        for ax, panel in zip(axes, explorer.stage.panels if explorer.stage else [], strict=False):
            if ax.name != "ternary":
                for name in "xy":
                    if getattr(ax, f"get_autoscale{name}_on")():
                        getattr(ax, f"set_{name}lim")(getattr(panel.ax, f"get_{name}lim")())
        panels.finish(figure)
        return pictures.render(figure)


def differing_pixels(explorer):
    """Where two cached layers cross, a few pixels blend differently. Nothing else may differ."""
    gap = np.abs(explorer.pixels[..., :3].astype(np.int16) - new_picture(explorer)[..., :3])
    return int((gap.max(axis=-1) > 40).sum())


def faults(explorer):
    """Everything that is wrong with one of the lectures' explorers."""
    found, widgets = [], explorer.controls.widgets

    def go(ends):
        """Put the named controls at the given positions, and the rest at their defaults."""
        explorer.controls.set(explorer.controls.defaults, quietly=True)
        for name in sorted(ends, key=lambda name: name in explorer.controls.limited_by):
            explorer.controls.set({name: positions(widgets[name])[ends[name]]}, quietly=True)
        with warnings.catch_warnings(record=True, action="always") as caught:
            explorer.set()
        pixels, text = explorer.pixels, explorer.readout
        problems = [repr(explorer.error)] * (explorer.error is not None)
        problems += [f"warning: {warning.message}" for warning in caught]
        if min(pixels[[0, -1], :, :3].min(), pixels[:, [0, -1], :3].min()) < 200:
            problems.append("something is cut off at the edge of the picture")
        if sum(len(line) // 92 + 1 for line in text.splitlines()) > 3:
            problems.append("the read-out needs more than three lines")
        if {"nan", "inf", "-inf"} & set(text.replace(",", " ").split()) or "np." in text:
            problems.append(f"the read-out is not in a student's words: {text}")
        found.extend(f"at {explorer.controls.values()}: {problem}" for problem in problems)
        return pixels.tobytes(), text

    def compare():
        if not explorer.error and (count := differing_pixels(explorer)) > 20:
            found.append(
                f"at {explorer.controls.values()}: {count} pixels differ from a new figure"
            )

    for name, widget in widgets.items():
        choices = isinstance(widget, ipywidgets.Dropdown)
        stops = range(len(widget.options)) if choices else (0, -1)
        if len({go({name: stop}) for stop in stops}) < 2:
            found.append(f"the control {name} changes nothing")
        compare()
    for corner in itertools.product((0, -1), repeat=len(widgets)):
        go(dict(zip(widgets, corner, strict=True)))
        if len(set(corner)) == 1:
            compare()
    go({})
    compare()
    if explorer.stage is None:
        found.append("it restyles its axes, so every frame needs a slow new figure")
    if len(widgets) > 5 or explorer.height + 32 * -(-len(widgets) // 2) > 440:
        found.append("it does not fit a projector's screen")
    return found
