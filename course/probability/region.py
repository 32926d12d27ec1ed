"""A set of parameter values that holds a known probability."""

import math
from dataclasses import dataclass, field

from course.probability.answer import Notes
from course.support.text import formatted, percent, rounded


@dataclass(frozen=True, repr=False)
class Region:
    """A credible region: unrounded `(low, high)` pairs, and the mass that they really hold.

    In an f-string it shows the intervals alone, and takes a number format.

    >>> region = Region([(0.32986, 0.97397)], 0.95, "HDR")
    >>> region
    95% HDR: [0.3299, 0.9740]
    >>> f"{region:.2f}", 0.5 in region
    ('[0.33, 0.97]', True)
    """

    intervals: list[tuple[float, float]]
    mass: float
    kind: str
    _notes: Notes = field(default=list, compare=False)

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust the answer that this region came from."""
        return self._notes()

    @property
    def length(self) -> float:
        """The total length of the intervals."""
        return sum(high - low for low, high in self.intervals)

    def __contains__(self, value: float) -> bool:
        return any(low <= value <= high for low, high in self.intervals)

    def __repr__(self) -> str:
        return "\n".join([f"{percent(self.mass)} {self.kind}: {self}", *self.notes])

    def __str__(self) -> str:
        return self.text()

    def __format__(self, spec: str) -> str:
        if not spec:
            return self.text()
        return " and ".join(
            f"[{formatted(low, spec)}, {formatted(high, spec)}]" for low, high in self.intervals
        )

    def text(self, digits: int = 4) -> str:
        """The intervals, each rounded to `digits` significant digits of its own length."""
        return " and ".join(
            f"[{_end(low, high - low, digits)}, {_end(high, high - low, digits)}]"
            for low, high in self.intervals
        )


def _end(value: float, length: float, digits: int) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value % 1 == 0 and abs(value) < 1e15:
        return str(int(value))
    return rounded(value, length, digits) if 0 < length < math.inf else rounded(value, digits=7)
