"""What the named distributions share: parameters, which may be arrays, and a simple shape."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from course.probability.answer import plain
from course.probability.distribution import Distribution
from course.support import checks
from course.support.checks import Array


class Family(Distribution):
    """A distribution with a formula, and with at most one peak or valley: its `_turning_point`."""

    _shows_moments = False
    _parameters: tuple[Any, ...] = ()
    _turning_point: Callable[..., float]

    def __eq__(self, other: Any) -> bool:
        if type(other) is not type(self):
            return False
        return all(map(np.array_equal, self._parameters, other._parameters))

    def __hash__(self) -> int:
        return hash((type(self), self._parameters))

    def mode(self) -> float:
        """The value of highest density."""
        self._require_single()
        return self._turning_point()

    @cached_property
    def array_shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return np.broadcast(*self._parameters).shape

    def _scan(self) -> tuple[Array, Array]:
        x = sorted({*self._landmarks().tolist(), self._turning_point()})
        return np.array(x), np.array([self._height(value) for value in x])


def parameter(name: str, value: Any) -> Any:
    """One finite number, or an array of them."""
    return checks.number(name, value) if np.isscalar(value) else plain(checks.numbers(name, value))


def positive(name: str, value: Any, *, or_zero: bool = False) -> Any:
    """One number above zero, or an array of them. Only a single one may be zero."""
    checked = parameter(name, value)
    if isinstance(checked, float):
        return checks.positive(name, value, or_zero=or_zero)
    checks.require(checked > 0, name, checked, "positive numbers")
    return checked


def shown(value: Any, scale: Any = math.inf) -> str:
    """A parameter with enough digits to be seen against `scale`, and no trailing zeros."""
    if np.ndim(value):
        return f"<{np.size(value):,} values>"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    scale = np.min(scale)
    if value % 1 == 0 and abs(value) < 1e15:
        return str(int(value))
    if abs(value) < 1e-9 * scale < math.inf:
        return "0"
    digits = max(4, 3 + math.ceil(math.log10(abs(value) / min(scale, 100))))
    return f"{value:.{min(digits, 17)}g}"
