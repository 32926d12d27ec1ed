"""`check`: tell a student in one line whether an answer is right, and if not, on which input."""

import base64
import copy
import inspect
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SEAL = "sealed:"


class CheckFailed(AssertionError):
    """A failed check. Its cell fails, as marking needs, but a notebook shows no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class NotAttempted(CheckFailed):
    """The answer is still blank."""


@dataclass(frozen=True)
class Case:
    """A tuple of arguments, the right result, and the results of usual mistakes by their names.

    `rtol` and `atol`, where given, replace those of the check.
    """

    given: tuple[Any, ...]
    expect: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    rtol: Any = None
    atol: Any = None


def check(
    name: str,
    *cases: Case,
    ask: Callable[[Any], Any] | None = None,
    rtol: Any = 1e-4,
    atol: Any = 1e-9,
) -> None:
    """Call the notebook's function `name` on each case, and compare the results.

    A number passes within `atol + rtol * |expected|`; both may be arrays. `ask` turns a result into
    what is compared, such as `lambda draws: draws.mean()`.

    >>> def double(x):
    ...     return 2 * x
    >>> check("double", Case((2,), 4), Case((3,), 6, {"that is the square": 9}))
    ✓ double is right on 2 inputs.
    """
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    function = {**caller.f_globals, **caller.f_locals}.get(name)  # type: ignore[union-attr]
    if not cases:
        raise TypeError("check needs at least one Case")
    if function is None:
        raise NotAttempted(f"… {name} is not defined yet: run the cell that holds your answer.")
    if not callable(function):
        raise CheckFailed(f"✗ {name} should be a function, but is now {_brief(function)}.")
    for case in cases:
        call = f"{name}({', '.join(map(_brief, case.given))})"
        found = _result(function, case, ask, call)
        tolerance = (
            rtol if case.rtol is None else case.rtol,
            atol if case.atol is None else case.atol,
        )
        expected = _unsealed(case.expect)
        if _same(found, expected, *tolerance):
            continue
        said = (
            f"✗ {call} gave {_brief(found)}" if ask is None else f"✗ {call} led to {_brief(found)}"
        )
        for mistake, value in case.mistakes.items():
            if _same(found, _unsealed(value), *tolerance):
                raise CheckFailed(f"{said}: {mistake.rstrip('.')}.")
        raise CheckFailed(f"{said}, {_difference(found, expected)}.")
    print(f"✓ {name} is right on {len(cases)} input{'s' * (len(cases) > 1)}.")


def seal(value: Any) -> str:
    """A form of an expected value that cannot be read at a glance. It is no secret.

    >>> _unsealed(seal([0.25, 3]))
    [0.25, 3]
    """
    text = json.dumps(value, default=lambda array: array.tolist(), separators=(",", ":"))
    return SEAL + base64.b64encode(zlib.compress(text.encode(), wbits=-15)).decode()


def _unsealed(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(SEAL):
        return json.loads(zlib.decompress(base64.b64decode(value.removeprefix(SEAL)), wbits=-15))
    return value


def _result(
    function: Callable[..., Any], case: Case, ask: Callable[[Any], Any] | None, call: str
) -> Any:
    name = call.partition("(")[0]
    try:
        result = function(*copy.deepcopy(case.given))
    except NotImplementedError:
        raise NotAttempted(f"… {name} is not attempted yet.") from None
    except (Exception, SystemExit) as error:
        raise CheckFailed(f"✗ {call} raised {_described(error)}") from error
    if result is None or result is Ellipsis:
        raise CheckFailed(f"✗ {call} returned nothing: does it end with `return`?")
    try:
        return result if ask is None else ask(result)
    except Exception as error:
        raise CheckFailed(
            f"✗ {call} gave {_brief(result)}, which is not the kind of result asked for: "
            f"{_described(error)}"
        ) from error


def _same(found: Any, expected: Any, rtol: Any, atol: Any) -> bool:
    if isinstance(expected, str):
        return isinstance(found, str) and found.strip().casefold() == expected.casefold()
    if isinstance(expected, Mapping):
        keys = isinstance(found, Mapping) and set(found) == set(expected)
        return keys and all(_same(found[key], expected[key], rtol, atol) for key in expected)
    ours, theirs = _numbers(expected), _numbers(found)
    if ours is None:  # a list of unlike things
        sized = isinstance(found, list | tuple | np.ndarray) and len(found) == len(expected)
        return sized and all(_same(*pair, rtol, atol) for pair in zip(found, expected, strict=True))
    if theirs is None or theirs.shape != ours.shape:
        return False
    with np.errstate(all="ignore"):
        near = np.abs(theirs - ours) <= np.add(atol, np.multiply(rtol, np.abs(ours)))
    return bool(np.all(np.where(np.isfinite(ours), near, theirs == ours)))


def _numbers(value: Any) -> Any:
    """An array of floats without axes of length 1, or None if `value` is not made of numbers."""
    try:
        array = np.asarray(value)
        return None if array.dtype.kind in "USc" else array.astype(float).squeeze()
    except (TypeError, ValueError, OverflowError):
        return None


def _difference(found: Any, expected: Any) -> str:
    ours, theirs = _numbers(expected), _numbers(found)
    if ours is not None and (theirs is None or theirs.shape != ours.shape):
        shape = "one number" if ours.size == 1 else f"{' × '.join(map(str, ours.shape))} numbers"
        return f"but the result should be {shape}"
    if theirs is not None and np.isnan(theirs).any():
        return "and NaN is never right: look for 0/0, inf - inf or the log of a negative number"
    return "which is not right"


def _described(error: BaseException) -> str:
    return _shortened(f"{type(error).__name__}: {error}", 200)


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value:.10g}" if abs(value) >= 1e5 else f"{value:.6g}"
    if isinstance(value, list | tuple):
        shown = [*map(_brief, value[:6]), *["…"] * (len(value) > 6)]
        return _shortened(f"[{', '.join(shown)}]", 90)
    if isinstance(value, dict):
        return _shortened(f"{{{', '.join(f'{k!r}: {_brief(v)}' for k, v in value.items())}}}", 90)
    return value.__name__ if inspect.isroutine(value) else _shortened(repr(value), 70)


def _shortened(text: str, most: int) -> str:
    line = " ".join(text[: 10 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
