"""Checks on what a student types. Each error names the argument and its value."""

import itertools
import math
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator | None
Bound: TypeAlias = tuple[float | None, float | None]

MAX_DRAWS = 100_000_000  # 800 MB of floats
NUMBER_TYPES = float, Real, Decimal, np.bool  # float comes first, since asking `Real` is slow


def number(name: str, value: Any) -> float:
    """One finite number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if not _is_number(value):
        raise TypeError(f"{name} must be one number, not {value!r:.60}{_time_hint(value)}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value}")
    return float(value)


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """One number above zero."""
    checked = number(name, value)
    if checked < 0 or (checked == 0 and not or_zero):
        raise ValueError(f"{name} must be {'zero or ' if or_zero else ''}positive, not {value}")
    return checked


def count(name: str, value: Any, *, least: int = 0, most: float = math.inf) -> int:
    """One whole number, as an int. It may be written as a float, such as 1e4."""
    checked = number(name, value)
    if checked != int(checked) or checked < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value}")
    if checked > most:
        raise ValueError(f"{name} must be at most {most:,}, not {int(checked):,}")
    return int(checked)


def mass(value: Any) -> float:
    """The probability that a region should hold."""
    checked = number("mass", value)
    if not 0 < checked <= 1:
        hint = f"; for {checked:g}% write {checked / 100:g}" if 1 < checked <= 100 else ""
        raise ValueError(f"mass must be a probability above 0 and at most 1, not {value}{hint}")
    return checked


def floats(name: str, values: Any) -> Any:
    """Numbers as an array of floats. numpy would also take text, dates and durations."""
    if isinstance(values, float):  # as in a model's innermost loop
        return np.float64(values)
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; leave them out with .compressed()")
    try:
        array = np.asarray(values)
    except ValueError:
        raise TypeError(f"{name} must have rows of equal length, not {values!r:.60}") from None
    if array.dtype.kind not in "fiub":
        for entry in array.flat:
            if not _is_number(entry):
                raise TypeError(
                    f"{name} must be a list or array of numbers, but it holds {entry!r:.60}"
                    + _time_hint(entry)
                )
    return array.astype(float, copy=False)


def whole(values: Any) -> bool:
    """Whether values are integers or booleans by their type, which marks them as discrete."""
    return np.asarray(values).dtype.kind in "iub"


def numbers(name: str, values: Any) -> Array:
    """A read-only copy of a number, list, tuple, array or Series, with every entry finite."""
    array = np.array(floats(name, values))
    require(np.isfinite(array), name, array, "finite numbers")
    array.flags.writeable = False
    return array


def data(name: str, values: Any) -> Array:
    """A flat list of observations. One number counts as a list of one."""
    array = np.atleast_1d(numbers(name, values))
    if array.ndim > 1:
        raise ValueError(f"{name} must be a flat list, not an array of shape {array.shape}")
    return array


def counts(name: str, values: Any, *, least: int = 0) -> Array:
    """A flat list of whole numbers."""
    array = data(name, values)
    require((array >= least) & (array % 1 == 0), name, array, f"whole numbers, {least} or more")
    return array


def labels(values: Any) -> list[str] | None:
    """The names in a dict, or in a Series that is labelled by words."""
    keys = list(values.keys()) if hasattr(values, "keys") else []
    return keys if keys and all(isinstance(key, str) for key in keys) else None


def paired(columns: dict[str, Any]) -> None:
    """Refuse pandas columns that would pair up one way by position, and another by label."""
    indexes = {name: column.index for name, column in columns.items() if hasattr(column, "iloc")}
    for (one, first), (other, second) in itertools.combinations(indexes.items(), 2):
        if not first.equals(second) and set(first) == set(second):
            raise ValueError(
                f"{one} and {other} have their rows in different orders. Use .sort_index() on "
                "both to pair them by label, or .to_numpy() to pair them by position."
            )


def require(good: Any, name: str, values: Array, rule: str) -> None:
    """Refuse `values` unless `good` holds for every entry, and show the first that fails."""
    if not np.asarray(good).all():
        where = np.unravel_index(np.argmin(good), np.shape(good))
        entry = f"{name}[{', '.join(map(str, where))}]" if where else name
        raise ValueError(f"{name} must hold only {rule}, but {entry} is {values[where]:.10g}")


def bound(name: str, pair: Any) -> tuple[float, float]:
    """A (low, high) pair, in which None means no limit."""
    try:
        low, high = (None, None) if pair is None else pair
        low = -math.inf if low is None else float(low)
        high = math.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a pair (low, high), not {pair!r:.60}") from None
    if not low < high:
        raise ValueError(f"{name} must have low below high, not {pair!r}")
    return low, high


def generator(seed: Seed) -> np.random.Generator:
    """The source of random numbers for a seed. With no seed, each call differs."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    count("seed", seed)
    return np.random.default_rng(int(seed))  # a seed can have more digits than a float


def size(value: Any, entries: int = 1) -> int:
    """How many draws to make, of so many entries each."""
    return count("size", value, most=MAX_DRAWS // entries)


def _is_number(value: Any) -> bool:
    # numpy counts a duration as an integer, in whatever unit it happens to be stored.
    return isinstance(value, NUMBER_TYPES) and not isinstance(value, np.timedelta64)


def _time_hint(value: Any) -> str:
    if "time" not in repr(type(value)).lower():
        return ""
    return '. Choose a unit of time, as in (dates - start) / np.timedelta64(1, "D") for days.'
