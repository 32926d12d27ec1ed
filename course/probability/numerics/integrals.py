"""Integrals of a density that may have long tails, poles at its ends, or narrow peaks."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from course.support.checks import Array

Curve = Callable[[Array], Array]

TOLERANCE = 1e-11  # for each cell, as a share of the integral of |f| p
MAX_HALVINGS, MAX_CELLS = 60, 100_000
DECADES = 10.0 ** np.arange(101)  # the steps in which a tail is followed
NEGLIGIBLE, FAINT = 1e-250, 1e-240  # densities that are about to underflow, and nearly so
NO_DECAY = 0.999  # a tail whose decades shrink more slowly than this has no finite sum

# Lobatto's rule has nodes at a cell's ends, so no jump can hide there. They are pulled in a
# little, to stay off any pole.
_NODES = np.r_[-1 + 1e-12, special.roots_jacobi(6, 1, 1)[0], 1 - 1e-12]
_WEIGHTS = 1 / (56 * special.eval_legendre(7, _NODES) ** 2)


@np.errstate(all="ignore")
def expectation(f: Curve, pdf: Curve, knots: Array, support: tuple[float, float]) -> float:
    """∫ f(x) p(x) dx: ±inf or nan if it does not exist. `knots` show where the mass is.

    Each tail is followed decade by decade for as long as floats allow. From there on the decades
    form a geometric series, which is summed, or is seen to diverge.
    """
    inside = knots[(knots > support[0]) & (knots < support[1])]
    middle = sum(support) / 2 if np.isfinite(support).all() else inside[len(inside) // 2]
    # Measuring f from a typical value avoids cancellation when its spread is tiny.
    typical = np.nan_to_num(f(inside[[len(inside) // 2]]), posinf=0, neginf=0)[0]

    faint = [0.0]

    def integrand(x: Array) -> Array:
        density, terms = pdf(x), np.zeros(x.shape)
        live = density > NEGLIGIBLE
        terms[live] = density[live] * (f(x[live]) - typical)
        faint.extend(terms[live & (density < FAINT)])
        return terms

    total, size = typical, 0
    for end in support:
        steps = _steps(pdf, middle, end, np.ptp(knots))
        low, high = sorted(steps[[0, -1]])
        edges = np.union1d(steps, inside[(inside > low) & (inside < high)])
        sums = np.add.reduceat(_cells(integrand, edges), edges.searchsorted(np.sort(steps)[:-1]))
        total += sums.sum() + _rest_of_series(sums if end > middle else sums[::-1])
        size += np.abs(sums).sum()
    if max(map(abs, faint)) * np.ptp(knots) > (1 - NO_DECAY) * size:
        total += sum(faint) * math.inf  # f grows as fast as the density dies
    return float(total)


def _steps(pdf: Curve, middle: float, end: float, spread: float) -> Array:
    """Points from `middle` towards `end`, each ten times further out or nearer to that end."""
    if math.isinf(end):
        steps = np.r_[middle, middle + np.sign(end) * spread * DECADES]
    else:
        gaps = (middle - end) / DECADES
        resolved = math.ulp(end) ** (2 / 3) * abs(gaps[0]) ** (1 / 3)  # a third of the digits left
        steps = end + gaps[np.abs(gaps) >= resolved]
    live = np.flatnonzero(pdf(steps) > NEGLIGIBLE)
    # A density that dies within a few steps is followed to the end, and leaves no series.
    return steps[: live[-1] + 1] if live.size and live[-1] > 8 else steps


def _rest_of_series(terms: Array) -> float:
    """The sum of the later terms, if they go on as rⁿ does, or as (a + bn) rⁿ does for a log."""
    if len(terms) < 3 or not terms[-1] * np.sign(terms[-2]) > 0:
        return 0.0
    ratio = terms[-1] / terms[-2]
    if ratio >= NO_DECAY:
        return terms[-1] * math.inf
    r = ratio / (1 + math.sqrt(np.clip(1 - ratio * terms[-3] / terms[-2], 0, 1)))
    return (2 * r * terms[-1] - r * r * (terms[-1] + terms[-2])) / (1 - r) ** 2


def _cells(integrand: Curve, edges: Array) -> Array:
    """The integral over each cell, which is halved until its halves agree with the whole.

    All cells go through numpy together; `scipy.integrate.quad` would be too slow for a slider.
    """

    def rule(low: Array, high: Array) -> Array:
        x = low[:, None] + (high - low)[:, None] * (_NODES + 1) / 2
        return integrand(x) @ _WEIGHTS * (high - low)

    low, high, owner = edges[:-1], edges[1:], np.arange(len(edges) - 1)
    whole, totals = rule(low, high), np.zeros(len(low))
    size = np.abs(whole).sum()
    for _ in range(MAX_HALVINGS):
        middle = (low + high) / 2
        left, right = np.split(rule(np.r_[low, middle], np.r_[middle, high]), 2)
        rounding = np.abs(whole * np.spacing(middle) / (high - low))
        rough = np.abs(left + right - whole) > TOLERANCE * size + rounding
        np.add.at(totals, owner[~rough], (left + right)[~rough])
        low, high = np.r_[low[rough], middle[rough]], np.r_[middle[rough], high[rough]]
        owner, whole = np.tile(owner[rough], 2), np.r_[left[rough], right[rough]]
        if not 0 < len(owner) < MAX_CELLS:
            break
    # Cells that never settle lie by a pole. If they still matter, it has no finite integral.
    settled = np.abs(whole).sum() < math.sqrt(TOLERANCE) * size
    np.add.at(totals, owner, whole if settled else math.nan)
    return totals


def series(f: Curve, pdf: Curve, x: Array, end: float) -> float:
    """Σ f(x) p(x) over x, and on towards `end` for as long as f grows enough for that to matter."""
    x = x[pdf(x) > 0]
    terms = f(x) * pdf(x)
    total, size = terms.sum(), np.abs(terms).sum()
    while x[-1] < end and len(x) < MAX_CELLS and np.abs(terms).sum() > TOLERANCE * size:
        x = x[-1] + np.arange(1, 2 * len(x) + 1)
        live = x[pdf(x) > NEGLIGIBLE]
        terms = f(live) * pdf(live) if len(live) else np.zeros(1)
        total += terms.sum()
        if len(live) < len(x):
            # Where a tail underflows, and does not just end, a term that matters has no successor.
            dying = len(live) and pdf(live[-1]) < FAINT and abs(terms[-1]) > size / MAX_CELLS
            return terms[-1] * math.inf if dying else total
    return total


def log_far_tail(logpdf: Curve, x: Array, end: float, middle: Array) -> Array:
    """The log of the mass from x to `end`, where that mass is too small to be a float.

    In the log of the distance s, to a finite end or else from `middle`, so far a tail is very
    nearly exponential. Gauss-Laguerre quadrature is made for that.
    """
    origin, outwards = (middle, 1) if math.isinf(end) else (end, -1)

    def log_integrand(s: Array | float) -> Array:
        gap = (x - origin) * np.exp(outwards * s)
        return logpdf(origin + gap) + np.log(np.abs(gap))

    step = 1e-6
    rate = (log_integrand(0) - log_integrand(step)) / step
    nodes, weights = special.roots_laguerre(12)
    terms = [log_integrand(s / rate) + s + math.log(w) for s, w in zip(nodes, weights, strict=True)]
    logs = special.logsumexp(terms, axis=0) - np.log(rate)
    return np.where(np.isnan(logs), -np.inf, logs)
