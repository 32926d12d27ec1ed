"""Choosing the range, the points and the height at which a density is best seen."""

import numpy as np

from course.display.plots.artists import Span
from course.probability.distribution import Distribution
from course.probability.families.mixture import Mixture
from course.probability.region import Region
from course.probability.tabulated import Tabulated
from course.support.checks import Array

STEPPED = 200  # a grid with fewer points shows each cell as a step
FEW_KNOTS = 50  # fewer would show as corners, so the gaps between them are filled in
FEW_PARTS = 30  # with more, asking every part at the points of every other is slower than a scan


def bulk(answer: Distribution, region: Region | None) -> Span:
    """A range that shows the mass without letting a long tail squash it."""
    least, most = answer.support
    if not answer.proper:
        return max(least, -5), min(most, 5)
    low, inner_low, inner_high, high = answer.quantile([0.0005, 0.1, 0.9, 0.9995])
    reach = 2.5 * (inner_high - inner_low) + 3 * answer.discrete
    low, high = max(low, inner_low - reach), min(high, inner_high + reach)
    ends = [
        end for pair in (region.intervals if region else []) for end in pair if least < end < most
    ]
    low, high = min([low, *ends]), max([high, *ends])
    if most - least < max(
        (5 if (least, most) == (0, 1) else 1.3) * (high - low), 30 * answer.discrete
    ):
        return least, most
    pad = 0.1 * (high - low) or 1
    return (least if low - least < 3 * pad else low - pad), (
        most if most - high < 3 * pad else high + pad
    )


def outline(answer: Distribution, view: Span) -> tuple[Array, Array]:
    """Points along the density, which run on past `view` in case other curves widen the axes."""
    if isinstance(answer, Tabulated):
        edges = np.repeat(answer.edges, 2)
        if len(answer.points) < STEPPED or answer.masses.max() > 0.15:
            return edges[1:-1], np.repeat(answer.densities, 2)
        return answer.knots[0], answer.pdf(answer.knots[0])
    (low, high), width = view, view[1] - view[0]
    beyond = width * np.geomspace(0.01, 20, 30)
    parts = [np.linspace(low, high, 241), low - beyond, high + beyond]
    if answer.proper:
        parts.append(_where_the_mass_is(answer))
    if low > 0 and high > 30 * low:  # the axis may be logarithmic
        parts.append(np.geomspace(low, high, 121))
    near = width * np.geomspace(1e-4, 0.02, 12)
    parts += [edge + sign * near for edge, sign in zip(answer.support, (1, -1), strict=True)]
    x = np.unique(
        np.concatenate(parts).clip(low - 20 * width, high + 20 * width).clip(*answer.support)
    )
    return x, np.nan_to_num(answer.pdf(x), posinf=np.inf)


def _where_the_mass_is(answer: Distribution) -> Array:
    """Points that crowd under every peak, however narrow."""
    if isinstance(answer, Mixture) and len(answer.parts) <= FEW_PARTS:
        # A mixture's own knots take a search, which is finer than any picture needs.
        return np.concatenate([_where_the_mass_is(part) for part in answer.parts])
    knots = answer.knots[0]
    if len(knots) >= FEW_KNOTS:
        return knots
    steps = np.linspace(0, len(knots) - 1, 8 * len(knots) - 7)
    return np.interp(steps, np.arange(len(knots)), knots)


def top_of(answer: Distribution, x: Array, y: Array, view: Span) -> float:
    """The height to show: that of the body of the curve, if the rest is a pole or nearly one."""
    seen = (x >= view[0]) & (x <= view[1])
    tallest = y[seen].max(initial=0)
    margin = 0.015 * (view[1] - view[0])
    poles = np.append(answer.support, x[np.isinf(y)][:10])
    body = y[seen & np.isfinite(y) & (np.abs(x[:, None] - poles).min(axis=1) > margin)].max(
        initial=0
    )
    if tallest < 5 * body or not (body or np.isinf(tallest)):
        return tallest
    inside = answer.support[0] + margin, answer.support[1] - margin
    return (
        body
        if np.isinf(tallest) or not answer.proper or answer.probability(*inside) > 0.6
        else tallest
    )
