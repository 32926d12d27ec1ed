"""Results as plain data, which can be compared, shown, and sent between processes as JSON."""

import base64
import inspect
import itertools
from collections.abc import Iterator, KeysView, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np

TAG = "$type"
DTYPES = {"b": "bool", "i": "int64", "u": "uint64", "f": "float64", "c": "complex128"}
SCALARS: tuple[Any, ...] = (int, float, complex, str)
MAX_ITEMS = 1_000_000  # taken from an iterator, which may never end


@dataclass(frozen=True)
class Labelled:
    """A pandas Series or DataFrame. It can stand for a dict or for an array."""

    by_label: dict[Any, Any]
    in_order: Any


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. It equals no expected value."""


def plain(value: Any) -> Any:
    """`value` as numbers, text, None, arrays of numbers, and lists, tuples, sets or dicts."""
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if value is None or isinstance(value, bool | Labelled | Opaque):
        return value
    for kind in SCALARS:
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, Sequence | KeysView | ValuesView | Iterator):
        return [plain(item) for item in itertools.islice(value, MAX_ITEMS)]
    if isinstance(value, Set):
        return frozenset(map(plain, value))
    if inspect.isclass(value):
        return Opaque()
    if hasattr(value, "to_numpy") and hasattr(value, "items"):
        return Labelled(plain(dict(value.items())), plain(value.to_numpy()))
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in DTYPES:
            return array.astype(DTYPES[array.dtype.kind])
        return Opaque() if array.dtype.kind in "mM" else plain(array.tolist())
    if isinstance(value, SupportsFloat):  # such as a Fraction or a Decimal
        return float(value)
    return Opaque()


def is_plain(value: Any) -> bool:
    """Whether `plain` loses nothing of `value`."""
    if type(value) is dict:
        return all(map(is_plain, [*value, *value.values()]))
    if type(value) in (list, tuple, set, frozenset):
        return all(map(is_plain, value))
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.dtype.kind in DTYPES
    return value is None or type(value) in (bool, *SCALARS)


def encode(value: Any) -> Any:
    """Plain data in the form that `json.dumps` takes."""
    match value:
        case list():
            return [encode(item) for item in value]
        case dict() if all(isinstance(key, str) and key != TAG for key in value):
            return {key: encode(item) for key, item in value.items()}
        case dict():
            return _tagged("dict", *map(list, value.items()))
        case tuple():
            return _tagged("tuple", *value)
        case frozenset():
            return _tagged("set", *sorted(value, key=repr))
        case complex():
            return _tagged("complex", value.real, value.imag)
        case np.ndarray():
            content = base64.b64encode(value.tobytes()).decode()
            return _tagged("array", value.dtype.kind, list(value.shape), content)
        case Labelled():
            return _tagged("labelled", value.by_label, value.in_order)
        case Opaque():
            return _tagged("opaque")
    return value


def decode(value: Any) -> Any:
    """The inverse of `encode`. It builds nothing but plain data, whoever wrote the JSON."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if TAG not in value:
        return {key: decode(item) for key, item in value.items()}
    match [value[TAG], *decode(value["parts"])]:
        case ["dict", *pairs]:
            return dict(pairs)
        case ["tuple", *items]:
            return tuple(items)
        case ["set", *items]:
            return frozenset(items)
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["array", kind, shape, content]:
            array = np.frombuffer(base64.b64decode(content), DTYPES[kind]).copy()
            return array.reshape(shape) if array.size else array  # (10**9, 0) is dear to list
        case ["labelled", dict(by_label), in_order]:
            return Labelled(by_label, in_order)
    return Opaque()


def brief(value: Any) -> str:
    """Any value, in part of one line."""
    if hasattr(value, "to_numpy") and not inspect.isclass(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.ndim:
        value = list(value[:7])
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value:.10g}" if abs(value) >= 1e5 else f"{value:.6g}"
    if isinstance(value, list | tuple):
        shown = [brief(item) for item in value[:6]]
        if len(value) > len(shown):
            shown.append("…")
        return shortened(f"[{', '.join(shown)}]", 90)
    if isinstance(value, dict):
        pairs = [f"{brief(key)}: {brief(item)}" for key, item in value.items()]
        return shortened(f"{{{', '.join(pairs)}}}", 90)
    return value.__name__ if inspect.isroutine(value) else shortened(repr(value), 70)


def shortened(text: str, most: int) -> str:
    """`text` on one line of at most `most` characters."""
    line = " ".join(text[: 10 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def _tagged(kind: str, *parts: Any) -> dict[str, Any]:
    return {TAG: kind, "parts": encode(list(parts))}
