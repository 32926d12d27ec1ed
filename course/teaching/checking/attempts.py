"""Trying an answer once. In marking, this is all of `check` that a student's kernel runs."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from course.teaching.checking.forbidden import watching
from course.teaching.checking.plain import brief, is_plain, plain, shortened


class Fault(StrEnum):
    """Why an answer did not pass."""

    MISSING = auto()
    BLANK = auto()
    NOT_A_FUNCTION = auto()
    RAISED = auto()
    NO_RESULT = auto()
    FORBIDDEN = auto()
    WRONG_KIND = auto()
    WRONG = auto()


@dataclass(frozen=True)
class Call:
    """What to try: the function `name` on `given`, or with no `given`, the variable itself."""

    name: str
    given: tuple[Any, ...] | None
    forbid: tuple[str, ...] = ()
    ask: Callable[[Any], Any] | None = None


@dataclass(frozen=True)
class Attempt:
    """What came of a call: a plain `value`, or a fault."""

    fault: Fault | None = None
    value: Any = None
    shown: str = ""  # the result in a few words, or what was used that is forbidden
    error: str = ""  # the exception's name and message, or the forbidden name
    error_types: tuple[str, ...] = ()  # the exception's class and its bases
    whole: bool = True  # nothing was lost in making the value plain


def attempt(call: Call, notebook: dict[str, Any], local: Mapping[str, Any]) -> Attempt:
    """Make a call among a notebook's variables, and the `local` ones of whatever is checking."""
    answer = local.get(call.name, notebook.get(call.name))
    if answer is None:
        return Attempt(Fault.MISSING)
    if answer is Ellipsis:
        return Attempt(Fault.BLANK)
    if call.given is None:
        return reduced(answer, call.ask)
    if not callable(answer):
        return Attempt(Fault.NOT_A_FUNCTION, shown=brief(answer))
    given = copy.deepcopy(call.given)
    with watching(call.forbid, notebook) as used:
        try:
            result = answer(*given)
            if inspect.isgenerator(result):  # its code has not run yet
                result = plain(result)
        except NotImplementedError:
            return Attempt(Fault.BLANK)
        except (Exception, SystemExit) as error:
            if not used:  # or they would mend a call only to be told to remove it
                return failure(Fault.RAISED, error)
    for name, what in used.items():
        return Attempt(Fault.FORBIDDEN, shown=what, error=name)
    if result is None or result is Ellipsis:
        return Attempt(Fault.NO_RESULT)
    return reduced(result, call.ask)


def reduced(result: Any, ask: Callable[[Any], Any] | None) -> Attempt:
    """What is to be compared: the result, or what `ask` makes of it."""
    try:
        value = result if ask is None else ask(result)
        return Attempt(value=plain(value), shown=brief(value), whole=is_plain(value))
    except Exception as error:
        return failure(Fault.WRONG_KIND, error, brief(result))


def failure(fault: Fault, error: BaseException, shown: str = "") -> Attempt:
    """An attempt that ended in an exception."""
    said = shortened(f"{type(error).__name__}: {error}", 200)
    types = tuple(kind.__name__ for kind in type(error).__mro__)
    return Attempt(fault, shown=shown, error=said, error_types=types)
