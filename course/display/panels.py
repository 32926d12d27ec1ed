"""A row of panels with one legend above it. Sizes are in CSS pixels."""

import importlib
import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

from matplotlib import ticker
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend

Panels: TypeAlias = int | str | Sequence[str]

WIDTH, HEIGHT = 784, 320
DENSITY = 2  # picture pixels to a CSS pixel, so that pictures are sharp on any screen
LEFT, RIGHT, BOTTOM, TOP = 74, 26, 46, 50
LOWEST, HIGHEST = BOTTOM + TOP + 4, 10_000  # from no room for the axes to ten screens
PIXELS_PER_INCH = 96
MOST_PANELS = 4
NARROWEST = 200  # a plain panel asks for this much width; all panels then shrink to fit
# Beside its height, the width that each kind of panel needs for its labels.
MARGINS = {"square": LEFT + RIGHT, "ternary": 90, "3d": 140}
TRIANGLE_ASPECT = 1.16  # width over height, a little more than 2 / √3
TRIANGLE_BOTTOM = 30
X_LABEL_GAP, Y_LABEL_GAP = 25, 54  # from the axes to a label, past the widest usual ticks
KEY_WIDTH, LETTER_WIDTH = 52, 7.6  # of a legend's entry: its sample and gaps, and a typical letter
UNDER_THE_DATA = -20  # a z-order
# A log axis whose top is under so many times its bottom has too few powers of ten to label.
FEW_POWERS, NEARLY_LINEAR = 30, 4
PLAIN_TICKS = (1e-3, 1e5)  # outside this range, a tick's label is shorter as a power of ten
KINDS = ("plain", "square", "ternary", "3d")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def kinds_of(panels: Panels) -> list[str]:
    """The kind of each panel, from a number of plain panels, one kind, or a list of kinds."""
    kinds: Any = [panels] if isinstance(panels, str) else panels
    if isinstance(kinds, Integral) and kinds <= MOST_PANELS:
        kinds = ["plain"] * int(kinds)
    fits = isinstance(kinds, Sequence) and 1 <= len(kinds) <= MOST_PANELS
    if not fits or any(kind not in KINDS for kind in kinds):
        raise ValueError(
            f"panels must be a number from 1 to {MOST_PANELS}, or a list from {KINDS}, "
            f"not {panels!r}"
        )
    return list(kinds)


def new_figure(height: int = HEIGHT, density: float = DENSITY) -> Figure:
    """An empty figure that pyplot does not know about, and so neither shows nor keeps."""
    if not isinstance(height, Real) or not LOWEST <= height <= HIGHEST:
        raise ValueError(
            f"height must be a number of pixels from {LOWEST} to {HIGHEST}, not {height!r}"
        )
    inches = (WIDTH / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
    figure = Figure(figsize=inches, dpi=PIXELS_PER_INCH * density)
    FigureCanvasAgg(figure)
    return figure


def add_panels(figure: Figure, kinds: list[str], *, fitted: bool = False) -> list[Any]:
    """Add the axes: with fixed margins, or `fitted` around their labels when they are drawn."""
    height = figure.get_figheight() * PIXELS_PER_INCH
    tall = height - BOTTOM - TOP
    natural = {kind: tall + margin for kind, margin in MARGINS.items()}
    natural["ternary"] = TRIANGLE_ASPECT * tall + MARGINS["ternary"]
    plain = (WIDTH - sum(natural.get(kind, 0) for kind in kinds)) / max(kinds.count("plain"), 1)
    widths = [natural.get(kind, max(plain, NARROWEST)) for kind in kinds]
    widths = [width * min(1, WIDTH / sum(widths)) for width in widths]
    if fitted:
        figure.set_layout_engine("constrained")
    slots = figure.add_gridspec(1, len(kinds), width_ratios=widths)
    axes, left = [], (WIDTH - sum(widths)) / 2
    for i, (kind, width) in enumerate(zip(kinds, widths, strict=True)):
        ax = _add(figure, slots[i], kind)
        if not fitted:
            before, after, below = LEFT, RIGHT, BOTTOM
            if kind == "ternary":
                before = after = MARGINS["ternary"] // 2
                below = TRIANGLE_BOTTOM
            box = (
                (left + before) / WIDTH,
                below / height,
                (width - before - after) / WIDTH,
                tall / height,
            )
            ax.set_position(box)
            ax.apply_aspect()
            if kind in ("plain", "square"):  # labels that stay put are also quicker to draw
                inner = ax.get_position()
                ax.xaxis.set_label_coords(0.5, -X_LABEL_GAP / (inner.height * height))
                ax.yaxis.set_label_coords(-Y_LABEL_GAP / (inner.width * WIDTH), 0.5)
        axes.append(ax)
        left += width
    return axes


def _add(figure: Figure, slot: Any, kind: str) -> Any:
    if kind == "ternary":
        importlib.import_module("mpltern")  # registers the projection
    ax: Any = figure.add_subplot(slot, projection=kind if kind in ("ternary", "3d") else None)
    if kind == "square":
        ax.set_box_aspect(1)
    if kind == "ternary":
        for axis, label in zip(axes_of(ax), ("θ₁", "θ₂", "θ₃"), strict=True):
            axis.set_label_text(label)
            axis.set_label_rotation_mode("horizontal")
            axis.set_ticks([0.2, 0.4, 0.6, 0.8])
            axis.set_tick_params(labelsize=9)
        ax.grid(True)
    if kind != "3d":
        # The frame goes under the data, so that an explorer can draw it once and keep it.
        for depth, part in enumerate((*axes_of(ax), *ax.spines.values())):
            part.set_zorder(UNDER_THE_DATA + depth)
    return ax


def axes_of(ax: Any) -> list[Any]:
    """The two or three scales of a panel."""
    return [ax.taxis, ax.laxis, ax.raxis] if hasattr(ax, "taxis") else [ax.xaxis, ax.yaxis]


def legend_entries(axes: list[Any]) -> dict[str, Any]:
    """The first artist with each label, leaving out panels that have a legend of their own."""
    entries: dict[str, Any] = {}
    for ax in axes:
        if ax.get_legend() is None:
            for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
                entries.setdefault(label, handle)
    return entries


def add_legend(figure: Figure, entries: dict[str, Any]) -> Legend:
    """One legend above all the panels, on as few rows as will fit."""
    widths = [KEY_WIDTH + LETTER_WIDTH * len(label) for label in entries]
    for rows in range(1, len(widths) + 1):
        if sum(max(widths[i : i + rows]) for i in range(0, len(widths), rows)) < WIDTH:
            break
    place: Any = "outside upper center" if figure.get_layout_engine() else "upper center"
    legend = figure.legend(
        entries.values(), entries, loc=place, ncols=math.ceil(len(widths) / rows)
    )
    for handle in legend.legend_handles:  # faint specks stand for a cloud, but not in a key
        if handle and getattr(handle, "get_linestyle", str)() == "None":
            handle.set(markersize=6, alpha=1)
    return legend


def tidy(ax: Any) -> None:
    """Lift a triangle's title off its top label, and label a log axis 0.1, 1, 10 in plain text."""
    if ax.name == "ternary":
        ax.title.set_y(1.1)
    for axis in axes_of(ax):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterSciNotation):
            low, high = sorted(axis.get_view_interval())
            if high < FEW_POWERS * low:
                if high > NEARLY_LINEAR * low:
                    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
                else:
                    axis.set_major_locator(ticker.AutoLocator())
            axis.set_major_formatter(_log_label)
            axis.set_minor_locator(ticker.NullLocator())


def _log_label(value: float, _: Any) -> str:
    if PLAIN_TICKS[0] <= abs(value) < PLAIN_TICKS[1] or value == 0:
        return f"{value:,g}"
    digits, power = f"{value:.2e}".split("e")
    lead = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{lead}10{str(int(power)).translate(SUPERSCRIPTS)}"


def finish(figure: Figure) -> None:
    """Add the legend and tidy the ticks, once a drawing function has done its work."""
    for ax in figure.axes:
        tidy(ax)
    if entries := legend_entries(figure.axes):
        add_legend(figure, entries)
