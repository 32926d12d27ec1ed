"""Whether a result is the expected one, and how it differs if not. Both are plain data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course.teaching.checking.plain import Labelled

RTOL = 1e-4  # five significant figures are enough to write an expected value
ZERO = 1e-9  # what rounding may leave of an exact 0, beside numbers of order 1
CLOSE = 0.02  # an answer that was rounded to two figures is usually this near
CLOSE_TOLERANCES = 3  # a grid or a simulation that is too small misses by about this many
EXACT_FLOATS = 2**53  # every float above this is whole, so there it says nothing
SURELY_COUNTS = 1e9  # two larger floats may both be whole through rounding
FLOAT_ERROR = 1e-11  # of a large count that was computed through its logarithm


@dataclass(frozen=True)
class Tolerance:
    """`rtol` and `atol` as an instructor gave them: numbers, arrays, or None for the default."""

    rtol: Any = None
    atol: Any = None

    def widened(self) -> "Tolerance":
        """The tolerance within which a wrong answer is called close."""
        rtol = np.maximum(CLOSE, np.multiply(CLOSE_TOLERANCES, _or(self.rtol, 0)))
        atol = None if self.atol is None else np.multiply(CLOSE_TOLERANCES, self.atol)
        return Tolerance(rtol, atol)

    def __str__(self) -> str:
        parts = []
        if self.atol is not None and np.any(self.atol):
            parts.append(_listed(self.atol, ""))
        if np.any(_or(self.rtol, 0 if parts else RTOL)):
            parts.append(_listed(np.multiply(100, _or(self.rtol, RTOL)), "%"))
        return " plus ".join(parts) or "0"


def same(found: Any, expected: Any, tolerance: Tolerance) -> bool:
    """Whether `found` says what `expected` says, in any container that can say it."""
    found, expected = _alike(found, expected)
    if expected is None:
        return found is None
    if isinstance(expected, str):
        return isinstance(found, str) and _folded(found) == _folded(expected)
    if isinstance(expected, dict):
        if not isinstance(found, dict) or set(found) != set(expected):
            return False
        return all(same(found[key], expected[key], tolerance) for key in expected)
    ours, theirs = _numbers(expected), _numbers(found)
    if ours is not None:
        return theirs is not None and theirs.shape == ours.shape and _near(theirs, ours, tolerance)
    if not _is_sequence(found) or not _is_sequence(expected) or len(found) != len(expected):
        return False
    return all(same(a, b, tolerance) for a, b in zip(found, expected, strict=True))


def difference(found: Any, expected: Any, tolerance: Tolerance) -> str:
    """What is amiss, as the end of a sentence. It never holds the expected value."""
    unordered = isinstance(found, frozenset) and not isinstance(expected, frozenset)
    found, expected = _alike(found, expected)
    ours, theirs = _numbers(expected), _numbers(found)
    if ours is not None and (theirs is None or theirs.shape != ours.shape):
        shape = "one number" if ours.size == 1 else f"{' × '.join(map(str, ours.shape))} numbers"
        return f"but the result should be {shape}"
    if isinstance(expected, dict) and not isinstance(found, dict):
        return "but the result should be a dict"
    if ours is not None and _has_nan(theirs) and not _has_nan(ours):
        return "and NaN is never right: look for 0/0, inf - inf or the log of a negative number"
    if unordered and _is_sequence(expected) and same(found, _sorted(expected), tolerance):
        return "but the order matters, and a set has none"
    if same(found, expected, Tolerance(_or(tolerance.rtol, RTOL), tolerance.atol)):
        return "which is close, but a whole number must be exact"
    if same(found, expected, tolerance.widened()):
        return f"which is close, but it must be right to within {tolerance}"
    return "which is not right"


def _alike(found: Any, expected: Any) -> tuple[Any, Any]:
    """Both as dicts or both as sequences, where either is a Series or a set."""
    if isinstance(expected, Labelled):
        labels = found.by_label if isinstance(found, Labelled) else found
        by_label = isinstance(labels, dict) and set(labels) == set(expected.by_label)
        expected = expected.by_label if by_label else expected.in_order
    if isinstance(found, Labelled):
        found = found.by_label if isinstance(expected, dict) else found.in_order
    if isinstance(found, frozenset) or isinstance(expected, frozenset) and _is_sequence(found):
        found = _sorted(found)
    if isinstance(expected, frozenset):
        expected = _sorted(expected)
    return found, expected


def _near(found: Any, expected: Any, tolerance: Tolerance) -> bool:
    if np.all(found == expected):  # as Python's own numbers, which may be too large for floats
        return True
    try:
        theirs, ours = found.astype(complex), expected.astype(complex)
    except OverflowError:
        return False
    size = np.abs(ours)
    rtol, atol = tolerance.rtol, tolerance.atol
    if rtol is None:
        counts = np.vectorize(_are_counts, otypes=[bool])(found, expected)
        rtol = np.where(counts, np.where(size < EXACT_FLOATS, 0, FLOAT_ERROR), RTOL)
        if atol is None and np.any(np.vectorize(_differ_as_ints, otypes=[bool])(found, expected)):
            return False
    if atol is None:
        largest = np.max(size, where=np.isfinite(size), initial=0)
        atol = np.where(size == 0, ZERO * min(largest or 1, 1), 0)
    with np.errstate(all="ignore"):
        near = np.abs(theirs - ours) <= np.add(atol, np.multiply(rtol, size))
    equal = (theirs == ours) | (np.isnan(theirs) & np.isnan(ours))
    return bool(np.all(np.where(np.isfinite(ours), near, equal)))


def _are_counts(found: Any, expected: Any) -> bool:
    """Whether both are whole numbers, so that only equality will do."""
    most = EXACT_FLOATS if isinstance(found, int) else SURELY_COUNTS
    whole = isinstance(expected, float) and expected.is_integer() and abs(expected) < most
    whole_too = isinstance(found, int) or isinstance(found, float) and found.is_integer()
    return (whole or isinstance(expected, int)) and whole_too


def _differ_as_ints(found: Any, expected: Any) -> bool:
    return isinstance(found, int) and isinstance(expected, int) and found != expected


def _numbers(value: Any) -> Any:
    """An array of Python's numbers without axes of length 1, or None if `value` is not one."""
    try:
        array = np.array(_as_lists(value), dtype=object).squeeze()
    except ValueError:
        return None
    return array if all(isinstance(x, int | float | complex) for x in array.flat) else None


def _as_lists(value: Any) -> Any:
    if isinstance(value, Labelled):
        value = value.in_order
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value


def _sorted(items: Any) -> list[Any]:
    def order(item: Any) -> tuple[int, Any]:
        if isinstance(item, int | float):
            return 0, item
        if isinstance(item, list):
            return 1, [order(part) for part in item]
        return 2, _folded(str(item))

    return sorted(map(_as_lists, _as_lists(items)), key=order)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or isinstance(value, np.ndarray) and value.ndim > 0


def _has_nan(numbers: Any) -> bool:
    return any(x != x for x in numbers.flat)


def _folded(text: str) -> str:
    return text.strip().casefold()


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value


def _listed(values: Any, unit: str) -> str:
    text = ", ".join(f"{value:g}{unit}" for value in np.ravel(values))
    return text if np.size(values) == 1 else f"[{text}]"
