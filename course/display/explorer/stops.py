"""The numbers at which a slider can stand, and how they are written and read."""

import math
import re
import sys
from bisect import bisect_left
from collections.abc import Sequence
from itertools import count
from typing import Any

DECADE = (1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
FEWEST_STEPS = 50  # a slider that chooses its own step has from 50 to 500 of them
MOST_STEPS = min(10**12, sys.maxsize - 2)  # floats and `len` must still tell the stops apart
NOISE = 1e-6  # of a step: two numbers closer than this differ only by rounding
MOST_DECIMALS = 8  # beyond this, a number is shorter with an exponent
PLAIN_RANGE = (1e-4, 1e7)  # likewise outside this range, on a log slider


class Steps(Sequence[float]):
    """Even steps from `low`, each rounded as a person would write it, then `high` itself.

    `start` is a stop too. The stops are worked out on demand, since there may be millions.

    >>> list(Steps(0, 1, 0.3, start=0.5))
    [0.0, 0.3, 0.5, 0.6, 0.9, 1.0]
    """

    def __init__(self, low: float, high: float, step: float, start: float) -> None:
        whole = all(isinstance(number, int) for number in (low, high, step, start))
        self._kind = int if whole else float
        self.low, self.high, self.step = low, high, step
        self.decimals = next(
            n for n in count() if all(abs(round(x, n) - x) < NOISE * step for x in (low, step))
        )
        self._last = max(self._steps_to_reach(high), 1)
        self._start, self._start_place = start, math.inf
        k = self._steps_to_reach(start)
        if start != high and self._after(k) - start > NOISE * step:
            self._start_place = k

    def __len__(self) -> int:
        return self._last + (1 if self._start_place == math.inf else 2)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[i] for i in range(len(self))[place]]
        place = range(len(self))[place]
        if place == self._start_place:
            return self._kind(self._start)
        k = place - 1 if place > self._start_place else place
        if k in (0, self._last):
            return self._kind(self.high if k else self.low)
        return self._kind(self._after(k))

    def _after(self, steps: int) -> float:
        return round(self.low + steps * self.step, self.decimals) + 0  # never -0.0

    def _steps_to_reach(self, value: float) -> int:
        steps = round((value - self.low) / self.step)
        return steps + 1 if value - self._after(steps) > NOISE * self.step else steps


def round_step(low: float, high: float) -> float:
    """The power of ten that suits a slider with these ends."""
    return float(f"1e{math.floor(math.log10((high - low) / FEWEST_STEPS))}")


def ladder(low: float, high: float, start: float) -> list[float]:
    """Round numbers, about evenly spaced in their logarithms. Integers give integers.

    >>> ladder(5, 12, start=5)
    [5, 6, 7, 8, 9, 10, 11, 12]
    """
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    rungs = {float(f"{m}e{power}") for power in powers for m in DECADE}
    stops = sorted({low, high, start} | {x for x in rungs if low < x < high})
    if all(isinstance(number, int) for number in (low, high, start)):
        return [int(x) for x in stops if x % 1 == 0]
    return [float(x) for x in stops]


def nearest(stops: Sequence[float], value: float) -> int:
    """The place of the stop that is closest to `value`."""
    above = min(bisect_left(stops, value), len(stops) - 1)
    if above > 0 and value - stops[above - 1] < stops[above] - value:
        return above - 1
    return above


def write(value: float, decimals: int | None) -> str:
    """A stop as text that reads back as exactly that number.

    >>> write(1.5, 2), write(0.255, 2), write(20000, None), write(2.5e-7, None)
    ('1.50', '0.255', '20,000', '2.5e-07')
    """
    if decimals is None and PLAIN_RANGE[0] <= value < PLAIN_RANGE[1]:
        text = f"{value:,.10g}"
    elif decimals is None or decimals > MOST_DECIMALS:
        text = f"{value:.6g}"
    else:
        text = f"{value:.{decimals}f}"
    return text if read(text) == value else repr(value)


def read(text: str) -> float:
    """A typed number. A comma marks thousands where it can, and decimals otherwise.

    >>> read("20,000"), read("0,125"), read(" −1e3 ")
    (20000.0, 0.125, -1000.0)
    """
    plain = "".join(text.split()).replace("−", "-")
    in_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    try:
        number = float(plain.replace(",", "" if in_thousands else "."))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ValueError(f"“{text}” is not a number")
    return number
