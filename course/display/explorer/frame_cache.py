"""Fast frames: keep one figure, redraw only the data, and paste the rest from a cache."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection

from course.display.explorer.axes_proxy import Guard, NeedsFreshFigure
from course.display.explorer.limits import Limits, stepped
from course.display.panels import add_legend, add_panels, axes_of, legend_entries, new_figure, tidy
from course.support.checks import Array

WHITE = 0xFFFFFFFF
MAX_LAYERS = 100  # a few megabytes, and more sets of ticks than a drag usually meets
LOOKS = (
    "color facecolor edgecolor alpha hatch linestyle linewidth marker markerfacecolor markersize"
)


class Stage:
    """A kept figure, on which a function draws one frame after another."""

    def __init__(self, kinds: list[str], height: int, density: float) -> None:
        self.figure = new_figure(height, density)
        self.panels = [Panel(ax) for ax in add_panels(self.figure, kinds)]
        canvas: Any = self.figure.canvas
        self._renderer = canvas.get_renderer()
        self._layers: OrderedDict[Hashable, tuple[Array, Array]] = OrderedDict()
        self._parts = len(self.figure.get_children())

    def frame(self, draw: Callable[..., Any]) -> tuple[Array, Any]:
        """The pixels of what `draw` puts on the panels, and what it returns."""
        for panel in self.panels:
            panel.reset()
        result = draw(*(panel.guard for panel in self.panels))
        if len(self.figure.get_children()) != self._parts:
            raise NeedsFreshFigure
        layers = []
        for i, panel in enumerate(self.panels):
            panel.settle()
            for key, artists in panel.scenery():
                layers.append(self._layer((i, key), partial(self._paint, artists)))
        if entries := legend_entries([panel.ax for panel in self.panels]):
            key = tuple((label, _looks(handle)) for label, handle in entries.items())
            layers.append(self._layer(key, partial(self._paint_legend, entries)))
        flat = self._wipe()
        for where, colours in layers:
            # Where two layers cross, the darker ink shows.
            flat[where] = np.minimum(flat[where].view(np.uint8), colours).view(np.uint32)
        for panel in self.panels:
            self._paint(sorted(panel.data(), key=Artist.get_zorder))
        return np.asarray(self._renderer.buffer_rgba()), result

    def _layer(self, key: Hashable, paint: Callable[[], None]) -> tuple[Array, Array]:
        """The pixels that `paint` inks on a white page: where they are, and their colours."""
        if key not in self._layers:
            flat = self._wipe()
            paint()
            where = np.flatnonzero(flat != WHITE)
            self._layers[key] = where, flat[where].view(np.uint8)
            if len(self._layers) > MAX_LAYERS:
                self._layers.popitem(last=False)
        self._layers.move_to_end(key)
        return self._layers[key]

    def _wipe(self) -> Array:
        flat = np.asarray(self._renderer.buffer_rgba()).view(np.uint32).ravel()
        flat.fill(WHITE)
        return flat

    def _paint(self, artists: list[Artist]) -> None:
        for artist in artists:
            artist.draw(self._renderer)

    def _paint_legend(self, entries: dict[str, Any]) -> None:
        legend = add_legend(self.figure, entries)
        try:
            self._paint([legend])
        finally:
            legend.remove()


class Panel:
    """One axes of a stage, with what it takes to make it as good as new."""

    def __init__(self, ax: Any) -> None:
        self.ax, self.guard = ax, Guard(ax)
        self._fixtures = set(ax.get_children())
        self._labels = [axis.get_label_text() for axis in axes_of(ax)]
        self._scales = {} if hasattr(ax, "taxis") else {"x": ax.xaxis, "y": ax.yaxis}
        self._tickers = [_tickers(axis) for axis in self._scales.values()]
        self.limits: dict[tuple[str, str], Limits] = {}

    def data(self) -> list[Artist]:
        """What the drawing function has added."""
        return [artist for artist in self.ax.get_children() if artist not in self._fixtures]

    def reset(self) -> None:
        """Undo everything that the guard lets through. `ax.clear()` would take far longer."""
        ax = self.ax
        for artist in self.data():
            artist.remove()
        ax.containers.clear()
        ax.set_prop_cycle(None)
        ax.title.set_text("")
        ax.set_axis_on()
        for axis, label in zip(axes_of(ax), self._labels, strict=True):
            axis.label.set_text(label)
        if self._scales:
            ax.relim()
            if "grid" in self.guard.calls:
                ax.grid(False)
        for i, (name, axis) in enumerate(self._scales.items()):
            if "locator_params" in self.guard.calls or _tickers(axis) != self._tickers[i]:
                getattr(ax, f"set_{name}scale")("linear")
                axis.set_major_locator(ticker.AutoLocator())
                axis.set_major_formatter(ticker.ScalarFormatter())
                axis.set_minor_locator(ticker.NullLocator())
                axis.set_minor_formatter(ticker.NullFormatter())
                self._tickers[i] = _tickers(axis)
            axis.set_view_interval(0, 1, ignore=True)  # several times quicker than set_xlim
            getattr(ax, f"set_autoscale{name}_on")(True)
        self.guard.calls.clear()

    def settle(self) -> None:
        """Fix the limits that the drawing function left automatic."""
        for name, axis in self._scales.items():
            if axis.have_units():  # categories or dates, which an axis remembers
                raise NeedsFreshFigure
            scale = axis.get_scale()
            if getattr(self.ax, f"get_autoscale{name}_on")() and scale in ("linear", "log"):
                wanted = getattr(self.ax, f"get_{name}lim")()
                limits = stepped(wanted, self.limits.get((name, scale)), log=scale == "log")
                self.limits[name, scale] = limits
                axis.set_view_interval(*limits, ignore=True)
                getattr(self.ax, f"set_autoscale{name}_on")(False)
        tidy(self.ax)

    def scenery(self) -> list[tuple[Hashable, list[Artist]]]:
        """The parts that seldom change, each with a key that says all that it shows."""
        ax = self.ax
        parts: list[tuple[Hashable, list[Artist]]] = [(("title", ax.get_title()), [ax.title])]
        if not ax.axison:
            return parts
        spines, calls = list(ax.spines.values()), self.guard.calls
        if not self._scales:  # a triangle, of which only the labels can change
            labels = tuple(axis.get_label_text() for axis in axes_of(ax))
            return [*parts, (labels, [*axes_of(ax), *spines])]
        for i, axis in enumerate(self._scales.values()):
            key = (i, axis.get_label_text(), *axis.get_view_interval(), axis.get_scale())
            if "locator_params" in calls or _tickers(axis) != self._tickers[i]:
                ticks = axis.get_majorticklocs()
                key += (*ticks, *axis.get_major_formatter().format_ticks(ticks))
            parts.append(((key, calls.get("grid")), [axis]))
        return [*parts, ("spines", spines)]


def _tickers(axis: Any) -> tuple[Any, ...]:
    return axis.major.locator, axis.major.formatter, axis.minor.locator


def _looks(handle: Any) -> Hashable:
    """What a legend copies from an artist, or from the first artist of a bar chart."""
    if isinstance(handle, tuple):
        return type(handle), tuple(_looks(part) for part in handle[:1] if part is not None)
    getters = (getattr(handle, f"get_{name}", None) for name in LOOKS.split())
    looks = [_hashable(getter()) for getter in getters if getter]
    if isinstance(handle, PathCollection):  # a scatter plot's marker is its path
        looks += [np.asarray(path.vertices).tobytes() for path in handle.get_paths()[:1]]
        looks.append(handle.get_sizes().tobytes())
    return type(handle), *looks


def _hashable(value: Any) -> Hashable:
    return value[:1].tobytes() if isinstance(value, np.ndarray) and value.ndim > 1 else str(value)
