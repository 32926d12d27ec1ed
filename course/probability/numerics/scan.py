"""Finding the shape of a density that is known only through its functions."""

from typing import TYPE_CHECKING

import numpy as np

from course.support.checks import Array

if TYPE_CHECKING:
    from course.probability.distribution import Distribution

TAILS = np.array([1e-15, 1e-12, 1e-9, 1e-6, 1e-4, 2e-3, 0.02, 0.1, 0.25, 0.4])
UNEXPLAINED_MASS = 1e-8
MAX_KNOTS = 500_000


def landmarks(answer: "Distribution") -> Array:
    """The finite edges of the support, and some quantiles from deep in one tail to the other."""
    with np.errstate(all="ignore"):
        x = np.concatenate([answer.support, answer._quantile(TAILS), answer._isf(TAILS)])
    return np.unique(x[np.isfinite(x)].clip(*answer.support))


def scan(answer: "Distribution") -> tuple[Array, Array]:
    """Values between which the density is monotonic, and the density at each.

    However narrow a peak is, the cdf sees it. So a cell is split while the densities at its
    ends fail to explain the mass inside it, or while it borders an unresolved peak or valley.
    """
    x = landmarks(answer)
    density, cdf = answer.pdf(x), answer.cdf(x)
    for _ in range(200):
        with np.errstate(all="ignore"):
            width, rise = np.diff(x), np.diff(density)
            middle = (density[:-1] + density[1:]) / 2
            explained = np.where(np.isfinite(middle), middle * width, 0)
            split = np.abs(np.diff(cdf) - explained) > UNEXPLAINED_MASS
            # A slope of exactly 0 may straddle the tip of a symmetric peak.
            turns = np.sign(rise[:-1]) != np.sign(rise[1:])
            turns &= np.abs(rise[:-1]) + np.abs(rise[1:]) > 1e-14 * density[1:-1]
            turns &= np.minimum(cdf[2:], 1 - cdf[:-2]) > UNEXPLAINED_MASS
        split[:-1] |= turns
        split[1:] |= turns
        new = x[:-1][split, None] + width[split, None] * np.arange(1, 4) / 4
        new = np.setdiff1d(new, x)
        if not new.size or len(x) + len(new) > MAX_KNOTS:
            break
        at = x.searchsorted(new)
        x = np.insert(x, at, new)
        density, cdf = np.insert(density, at, answer.pdf(new)), np.insert(cdf, at, answer.cdf(new))
    defined = ~np.isnan(density)
    return x[defined], density[defined]
