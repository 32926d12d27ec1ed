"""Floats that are meant to be equal, as 0.3 and 0.1 + 0.2 are."""

from typing import Any

import numpy as np

from course.support.checks import Array

ROUNDING = 1e-13  # of a value: the error of a few sums, with a little cancellation
MOST_SLACK = 0.1  # so that whole numbers stay apart, however large


def slack(x: Any) -> Any:
    """How far a discrete value may be from x, and still be meant by it."""
    return np.minimum(ROUNDING * np.abs(x), MOST_SLACK)


def merged(values: Array) -> Array:
    """The values, with any that differ only by rounding made equal."""
    distinct = np.unique(values)
    apart = np.diff(distinct) > np.minimum(slack(distinct[1:]), slack(np.ptp(distinct)))
    if apart.all():
        return values
    kept = distinct[np.append(True, apart)]
    return kept[kept.searchsorted(values, side="right") - 1]
