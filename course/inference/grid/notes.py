"""Reasons to distrust a grid: cells too coarse, a spike at an end, and mass beyond an end."""

import math
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from course.inference.grid.refinement import COARSE, peak_share
from course.inference.model import Model
from course.probability.joint_grid import JointGrid
from course.probability.tabulated import Tabulated
from course.support.text import percent

CUT = 1e-4  # the least lost mass that is worth a note
EMPTY = 1e-11  # refinement stops an axis where its end holds less mass than this
SPIKE = 1e-3  # the least mass missed in a spike that is worth a note
IMPROPER = 0.999  # distance to the power -1 has no finite integral; this allows for rounding
DEPTH = 1e-15  # of a cell: so near its edge, any steep but finite density has levelled off
MUCH = 0.25  # beyond this, an estimate of the lost mass is not worth quoting
PROBES = 2.0 ** np.arange(-10, 7)  # cell widths past an end at which to look for the support
SHARES = [(0, 1), (-1, 1)]  # the whole range of a proportion, and of a correlation
MANY_VALUES = 10  # fewer whole numbers are a list of options, not a stretch of counts
PRESSED = 0.1  # of the peak's probability: counts that end so high were perhaps stopped short


class End(NamedTuple):
    """The first (0) or last (-1) cell of an axis."""

    name: str
    cell: int


def with_its_notes(result: JointGrid, model: Model, free: list[str]) -> JointGrid:
    """The result, with notes that wait until asked for. No cells resolve an improper spike."""
    for end in _ends(result, free):
        if _spike_power(result, model, end) > IMPROPER:
            raise ValueError(_spike_note(result, model, end))
    return result.with_notes(cache(lambda: notes_on(result, model, _walls(result))))


def notes_on(result: JointGrid, model: Model, walls: list[End], least: float = CUT) -> list[str]:
    """Every note. The parameters are known to stop at `walls`."""
    continuous = [name for name in result if not result.cells[name].discrete]
    notes = [
        f"The grid is too coarse in {name}: one cell holds {share:.0%} of the mass along that "
        "axis. Use more points, or a narrower range."
        for name in continuous
        if (share := peak_share(result, name)) > COARSE
    ]
    notes += filter(None, [_spike_note(result, model, end) for end in _ends(result, continuous)])
    for end, lost in lost_mass(result, model).items():
        if lost > least and end not in walls:
            notes.append(_cut_note(result, end, lost))
    return notes


def lost_mass(result: JointGrid, model: Model) -> dict[End, float]:
    """The mass beyond each end that has any, as a multiple of the mass on the grid."""
    lost = {}
    for end in _ends(result, result.labels):
        marginal = result[end.name]
        if marginal.masses[end.cell] > EMPTY and (room := _room_beyond(result, model, end)):
            lost[end] = marginal.densities[end.cell] * min(room, _tail_length(marginal, end))
    return lost


def _tail_length(marginal: Tabulated, end: End) -> float:
    """The mass beyond an end, over the density there, if it goes on falling as it does."""
    inwards = slice(None, -4, -1) if end.cell else slice(3)
    heights, gaps = marginal.densities[inwards], np.abs(np.diff(marginal.points[inwards]))
    with np.errstate(all="ignore"):
        lengths = gaps / np.diff(np.log(heights))  # over which the density falls by a factor e
        # In a tail like x^-a that length grows at the rate 1/a, and in a light tail not at all.
        growth = np.fmax((lengths[0] - lengths[-1]) / gaps.mean(), 0)
    if not (lengths[0] > 0 and growth < IMPROPER):
        return math.inf
    return lengths[0] * math.exp(-marginal.cells.widths[end.cell] / 2 / lengths[0]) / (1 - growth)


def _room_beyond(result: JointGrid, model: Model, end: End) -> float:
    """How far past an end the model has density: infinite if that is far, or if it rises there."""
    axis, outwards = result.cells[end.name], 1 if end.cell else -1
    point, edge, reached = axis.points[end.cell], axis.edges[end.cell], 0.0
    if axis.discrete:
        return math.inf if _log_at(result, model, end, point + outwards) > -math.inf else 0
    here = _log_at(result, model, end, point)
    for distance in axis.widths[end.cell] * PROBES:
        there = _log_at(result, model, end, edge + outwards * distance)
        if there == -math.inf:
            return 1.5 * reached  # it stops somewhere between that and twice as far
        if there > here + math.log(2):
            break
        reached = distance
    return math.inf


def _cut_note(result: JointGrid, end: End, lost: float) -> str:
    marginal, name = result[end.name], end.name
    share = f"roughly {percent(float(f'{lost / (1 + lost):.1g}'))}" if lost < MUCH else "much"
    side, edge = "above" if end.cell else "below", marginal.support[end.cell]
    if edge == 0 or marginal.support in SHARES:
        advice = f"That is as it should be if {name} cannot go past {edge:g}."
    else:
        advice = f"Widen that axis, unless {name} cannot go there."
    return f"The grid cuts off {share} of the mass, {side} {name} = {edge:.6g}. {advice}"


def _spike_note(result: JointGrid, model: Model, end: End) -> str:
    power, marginal = _spike_power(result, model, end), result[end.name]
    spike = f"The density has a spike at {end.name} = {marginal.support[end.cell]:.6g}"
    if power > IMPROPER:
        return f"{spike} with no finite integral, so the posterior is improper. Use a proper prior."
    # A cell's middle point finds only (1 - a) 2^a of the mass under distance^-a.
    if marginal.masses[end.cell] * (2**-power / (1 - power) - 1) > SPIKE:
        return f"{spike} that the cells miss part of. Use a log or a logit of that parameter."
    return ""


def _spike_power(result: JointGrid, model: Model, end: End) -> float:
    """The a for which the density grows as distance^-a towards an end, or 0 if it does not."""
    axis, heights = result.cells[end.name], result[end.name].densities
    edge, point = axis.edges[end.cell], axis.points[end.cell]
    if edge == point or heights[end.cell] <= heights[-2 if end.cell else 1]:
        return 0
    gap = max(abs(point - edge) * DEPTH, 4 * np.spacing(abs(edge)), np.finfo(float).tiny)
    near, far = edge + np.sign(point - edge) * gap * np.array([1, 4])
    rise = _log_at(result, model, end, near) - _log_at(result, model, end, far)
    return rise / math.log((far - edge) / (near - edge)) if 0 < rise < math.inf else 0


def _log_at(result: JointGrid, model: Model, end: End, value: float) -> float:
    """The log density with one parameter at `value`, and the rest at their best for that end."""
    k = result.labels.index(end.name)
    face = result.densities.take([end.cell], axis=k)
    index = np.unravel_index(face.argmax(), face.shape)
    point = np.array([axis[i] for axis, i in zip(result.axes.values(), index, strict=True)], float)
    point[k] = value
    try:
        return model.at(point)
    except Exception:  # a model may fail in any way outside its support
        return -math.inf


def _walls(result: JointGrid) -> list[End]:
    """Whole numbers are the possible values, unless a long run of them stops short of a fall."""
    walls = list(_ends(result, result.layout.whole))
    for name in result.layout.whole:
        values, masses = result.axes[name], result[name].masses
        if len(values) > np.ptp(values) >= MANY_VALUES and masses[-1] > PRESSED * masses.max():
            walls.remove(End(name, -1))
    return walls


def _ends(result: JointGrid, names: Collection[str]) -> Iterator[End]:
    return (End(name, cell) for name in result if name in names for cell in (0, -1))
