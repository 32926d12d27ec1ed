"""A smooth density from draws, with no bandwidth to choose.

A single bandwidth cannot suit both a narrow peak and a long tail, and it smears mass across
bounds. So the draws go into bins that narrow wherever they bunch, and parabolas are fitted to
the log heights of the bins, each over as wide a window as the noise allows.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course.support.checks import Array

Worth = Callable[[Array, Array], Array]

BINS = 48  # before any are split
WINDOWS = (4, 6, 9, 14, 21, 32, 48)
PER_BIN, PER_HALF = 12, 3.5  # the fewest independent draws in a first bin, and in half a split one
NO_WIDTH = 1e-280  # the density in a narrower bin could overflow
ORDER_MATTERS = 100  # draws, below which autocorrelation cannot be measured
CLEAR_SPLIT, CLEAR_TERM = 2.5, 2.7  # standard errors that justify halving a bin, or a fourth term
PLAIN_SPLIT = 2  # a log ratio of densities that justifies halving a bin, however few its draws
HALF_WAVES = 5  # across the ranks: about as fine as the features that an HDR turns on
OWN_VOTE = 0.01  # so a bin keeps its raw height only where no window fits
NOISY_MISFIT = 0.9  # twice the median misfit of a parabola to four bins with only counting noise
JOIN_WIDTHS = 4  # a bin slopes towards its neighbour over at most this many of that one's widths
REACH_SPACINGS = 10  # draws leave a wider gap by chance only once in e¹⁰ times
END_SLOPE, END_RISE = 0.7, 0.3  # in log height; both damp the noise of the outermost bins


def smooth(draws: Array, bounds: tuple[float, float]) -> tuple[Array, Array]:
    """Points and a normalised density at them, for draws given in the order they were made."""
    values, which, repeats = np.unique(draws, return_inverse=True, return_counts=True)
    ranks = np.append(0, repeats.cumsum())
    # Each distinct value owns the space halfway to its neighbours.
    first, last = 1.5 * values[0] - values[1] / 2, 1.5 * values[-1] - values[-2] / 2
    edges = np.r_[first, (values[:-1] + values[1:]) / 2, last].clip(*bounds)
    worth = _worth(which, ranks)
    cuts = _cuts(edges, ranks, worth)
    edges, counts = edges[cuts], np.diff(ranks[cuts])
    widths = np.diff(edges)
    centres = edges[:-1] + widths / 2
    log_heights = _fit(centres, np.log(counts / widths), worth(cuts[:-1], cuts[1:]), bounds)
    return _curve(edges, log_heights, counts, bounds)


def _worth(draws: Array, ranks: Array) -> Worth:
    """A function for how many independent draws those at the values low:high are worth.

    `draws` holds the index of each draw among the distinct values.
    A chain's draws are worth less than their number, because it moves in small steps, and because
    it stays where it is. It stays longest in its tails, where one value could pass for a peak.
    """
    starts = np.flatnonzero(np.append(True, draws[1:] != draws[:-1]))
    if len(draws) < ORDER_MATTERS or np.all(draws[1:] >= draws[:-1]):  # the order tells nothing
        return lambda low, high: 1.0 * (ranks[high] - ranks[low])
    stays, which = np.diff(starts, append=len(draws)), draws[starts]
    squares = np.append(0, np.bincount(which, stays**2.0).cumsum())
    # If a quick wave in the ranks averages out slowly, so does the shape of the density.
    middles = ((ranks[:-1] + ranks[1:]) / (2 * len(draws))).astype(np.float32)
    wave = np.repeat(np.cos(HALF_WAVES * np.pi * middles)[which], stays)
    size = int(np.sqrt(len(draws)))
    means = wave[: len(draws) // size * size].reshape(-1, size).mean(axis=1)
    clumping = max(float(size * means.var() / max(wave.var(), 1e-12)), 1)

    def worth(low: Array, high: Array) -> Array:
        count = ranks[high] - ranks[low]
        return count / np.maximum(clumping, (squares[high] - squares[low]) / np.maximum(count, 1))

    return worth


def _cuts(edges: Array, ranks: Array, worth: Worth) -> Array:
    """Start from bins of equal count, and halve any whose halves clearly differ in density."""
    whole = float(worth(np.array(0), np.array(len(ranks) - 1)))
    start = np.linspace(0, ranks[-1], int(np.clip(whole / PER_BIN, 1, BINS)) + 1)
    cuts = np.unique(ranks.searchsorted(start))
    while True:
        low, high = cuts[:-1], cuts[1:]
        middle = ranks.searchsorted((ranks[low] + ranks[high]) / 2).clip(low + 1, high - 1)
        left, right = worth(low, middle), worth(middle, high)
        with np.errstate(all="ignore"):
            below = (ranks[middle] - ranks[low]) / (edges[middle] - edges[low])
            above = (ranks[high] - ranks[middle]) / (edges[high] - edges[middle])
            error = np.sqrt(1 / left + 1 / right)
            clear = np.abs(np.log(below / above)) > np.minimum(CLEAR_SPLIT * error, PLAIN_SPLIT)
        clear |= (low == 0) | (high == len(edges) - 1)  # the tails need detail in any case
        split = clear & (np.minimum(left, right) >= PER_HALF)
        if not split.any():
            # Values a rounding error apart can leave a bin with no width.
            return cuts[np.append(True, np.diff(edges[cuts]) > NO_WIDTH)]
        cuts = np.union1d(cuts, middle[split])


def _fit(x: Array, y: Array, weights: Array, bounds: tuple[float, float]) -> Array:
    """Average, at each bin, the curves through it, favouring wide windows that fit well."""
    total, votes, noise = OWN_VOTE * weights * y, OWN_VOTE * weights, 1.0
    gaps = [np.log(np.abs(x - bound) + 1e-300) for bound in bounds if np.isfinite(bound)]
    for size in sorted({min(size, len(y)) for size in WINDOWS} - {1, 2, 3}):
        index = sliding_window_view(np.arange(len(y)), size)
        w = weights[index]
        residual = _residual(x[index], y[index], w, [gap[index] for gap in gaps if size > 4])
        misfit = (w * residual**2).sum(axis=1, keepdims=True)
        if size == WINDOWS[0] and len(y) > 10:
            # The narrowest windows mostly fit, so a large misfit in most of them is noise.
            noise = max(1.0, float(np.median(misfit)) / NOISY_MISFIT)
        surprise = (misfit / noise - (size - 3)) / np.sqrt(2 * (size - 3))
        taper = np.tile(np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2, (len(index), 1))
        taper[0, : size // 2] = taper[-1, size // 2 :] = 1  # no other window speaks for the ends
        vote = size * w.sum(axis=1, keepdims=True) * taper * np.exp(-(surprise.clip(0) ** 2) / 2)
        total += np.bincount(index.ravel(), (vote * (y[index] - residual)).ravel())
        votes += np.bincount(index.ravel(), vote.ravel())
    return total / votes


def _residual(x: Array, y: Array, w: Array, optional: list[Array]) -> Array:
    """What is left of y, in every row at once, after a least-squares parabola.

    Each `optional` term joins the fit only where it clearly helps. The log of the distance to a
    bound is one, since it lets a density fall to zero there or rise to a pole.
    """

    def dot(a: Array, b: Array) -> Array:
        return np.einsum("ij,ij,ij->i", w, a, b)[:, None]

    t = (x - x[:, :1]) / (x[:, -1:] - x[:, :1])
    basis: list[Array] = []
    for k, term in enumerate([np.ones_like(t), t, t * t, *optional]):
        for done in basis:  # Gram-Schmidt
            term = term - done * dot(done, term)
        term = term / np.sqrt(dot(term, term) + 1e-20)
        basis.append(term if k < 3 else term * (np.abs(dot(term, y)) > CLEAR_TERM))
        y = y - basis[-1] * dot(basis[-1], y)
    return y


def _curve(
    edges: Array, log_heights: Array, counts: Array, bounds: tuple[float, float]
) -> tuple[Array, Array]:
    """Join the bins' heights, keeping a wide empty bin flat so that it gains no mass."""
    widths = np.diff(edges)
    left = edges[:-1] + np.minimum(widths, JOIN_WIDTHS * np.append(np.inf, widths[:-1])) / 2
    right = edges[1:] - np.minimum(widths, JOIN_WIDTHS * np.append(widths[1:], np.inf)) / 2
    nodes = np.column_stack([left, right]).ravel()
    # Reach a bound if the draws come as near to it as their spacing would let them.
    reach = REACH_SPACINGS * widths / counts
    low = bounds[0] if edges[0] - bounds[0] < reach[0] else edges[0]
    high = bounds[1] if bounds[1] - edges[-1] < reach[-1] else edges[-1]
    knots = np.unique(np.r_[low, nodes, high])
    x = np.unique(np.interp(np.arange(4 * len(knots) - 3) / 4, np.arange(len(knots)), knots))
    heights = np.repeat(log_heights, 2)
    # Carry the last slope across the outer half of each end bin, but not far uphill.
    ends = log_heights[[0, -1]]
    inner = log_heights[[1, -2]] if len(widths) > 1 else ends
    first, last = ends + np.minimum(END_RISE, (ends - inner) * END_SLOPE)
    density = np.exp(np.interp(x, np.r_[low, nodes, high], np.r_[first, heights, last]))
    return x, density / np.trapezoid(density, x)
