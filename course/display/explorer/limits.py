"""Automatic axis limits that move in steps: easier on the eye, and cheap to draw."""

import math
from typing import TypeAlias

Limits: TypeAlias = tuple[float, float]

LEAST_FILL = 0.45  # limits shrink once the data fill less than this much of them
MOST_STEPS = 7  # round steps across the data: few enough that a drag seldom crosses one
ROUNDING = 1e-9  # of the span, so that a limit of 1 + 1e-16 does not ask for another step


def stepped(wanted: Limits, current: Limits | None, *, log: bool = False) -> Limits:
    """Round limits that contain `wanted`. They grow at once, and shrink late.

    >>> stepped((0, 2.2), None), stepped((0, 1.5), (0, 2.5)), stepped((0, 0.9), (0, 2.5))
    ((0.0, 2.5), (0, 2.5), (0.0, 1.0))
    """
    if wanted[0] > wanted[1]:
        high, low = stepped(wanted[::-1], current and current[::-1], log=log)
        return low, high
    low, high = map(math.log10, wanted) if log else wanted
    slack = ROUNDING * (high - low)
    if current and current[0] < current[1]:
        bottom, top = map(math.log10, current) if log else current
        if (
            bottom - slack <= low
            and high <= top + slack
            and high - low >= LEAST_FILL * (top - bottom)
        ):
            return current
    unit = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
    step = next(m * unit for m in (1, 2, 5, 10) if MOST_STEPS * m * unit >= high - low)
    low, high = math.floor((low + slack) / step) * step, math.ceil((high - slack) / step) * step
    return (10**low, 10**high) if log else (low, high)
