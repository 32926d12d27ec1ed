"""What a check asks for, and its verdict on an attempt. In marking, this stays with the marker."""

import base64
import builtins
import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from course.teaching.checking.attempts import Attempt, Call, Fault
from course.teaching.checking.comparing import Tolerance, difference, same
from course.teaching.checking.plain import Opaque, brief, decode, encode, plain

SEAL = "sealed:"


@dataclass(frozen=True)
class Case:
    """A tuple of arguments, the right result, and the results of usual mistakes by their names.

    `rtol` and `atol`, where given, replace those of the check.

    >>> Case((0.2,), 0.25, {"those are the odds against": 4}).expect
    0.25
    """

    given: tuple[Any, ...]
    expect: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    rtol: Any = None
    atol: Any = None


@dataclass(frozen=True)
class Trial:
    """One call, and all that is needed to judge what comes of it."""

    call: Call
    label: str  # the call as a student would type it
    verb: str  # what joins the label to the value that is compared
    expected: Any  # None, with `choices`, if any of them will do
    mistakes: dict[str, Any]
    tolerance: Tolerance
    reasons: dict[str, str]  # for each forbidden name
    choices: list[Any] | None

    def fault(self, attempt: Attempt) -> Fault | None:
        """Why the attempt fails, or None if it passes."""
        if attempt.fault:
            return attempt.fault
        if self.expected is None and self.choices:
            return None if self._is_offered(attempt.value) else Fault.WRONG
        return None if self._is(attempt.value, self.expected) else Fault.WRONG

    def explain(self, attempt: Attempt, *, quoting: bool = True) -> str:
        """One line on a failed attempt. Unless `quoting`, it holds no text from the answer."""
        name, label = self.call.name, self.label
        shown = attempt.shown if quoting else "an answer"
        error = attempt.error if quoting else builtin_name(attempt.error_types)
        verb = "holds" if self.verb == "is" and not quoting else self.verb
        gave = f"✗ {label} {verb} {shown}"
        match attempt.fault:
            case Fault.MISSING:
                return f"… {name} is not defined yet: run the cell that holds your answer."
            case Fault.BLANK:
                return f"… {name} is not attempted yet."
            case Fault.NOT_A_FUNCTION:
                return f"✗ {name} should be a function, but is now {shown}."
            case Fault.RAISED if "NameError" in attempt.error_types:
                return f"✗ {label} raised {error}. Check its spelling, and run the cells above."
            case Fault.RAISED:
                return f"✗ {label} raised {error}"
            case Fault.NO_RESULT:
                return f"✗ {label} returned nothing: does it end with `return`?"
            case Fault.FORBIDDEN:
                return self._without(attempt, quoting)
            case Fault.WRONG_KIND:
                verb = verb.replace("led to", "gave")
                return (
                    f"✗ {label} {verb} {shown}, which is not the kind of result asked for: {error}"
                )
        for mistake, value in self.mistakes.items():
            if self._is(attempt.value, value):
                return f"{gave}: {_closed(mistake)}"
        if self.choices and not self._is_offered(attempt.value):
            return f"{gave}, but the choices are {', '.join(map(brief, self.choices))}."
        if self.choices:
            return f"{gave}, which is not right."
        return f"{gave}, {difference(attempt.value, self.expected, self.tolerance)}."

    def _is(self, found: Any, value: Any) -> bool:
        if self.choices:  # one choice and a list of that one are the same answer
            found, value = list(_chosen(found)), frozenset(_chosen(value))
        return same(found, value, self.tolerance)

    def _is_offered(self, found: Any) -> bool:
        offered = self.choices or []
        return all(any(same(one, c, self.tolerance) for c in offered) for one in _chosen(found))

    def _without(self, attempt: Attempt, quoting: bool) -> str:
        used = attempt.shown if quoting else " or ".join(self.reasons)
        reason = self.reasons.get(attempt.error) or "working it out yourself is the point here"
        return (
            f"✗ {self.call.name} uses {used}, which this problem asks you to do without: "
            f"{_closed(reason)} It is still a good way to test your answer, in another cell."
        )


# Marking listens here while a master runs, to learn its trials.
listeners: list[Callable[[Trial], None]] = []


def trials(
    name: str,
    *cases: Any,
    ask: Callable[[Any], Any] | None = None,
    rtol: Any = None,
    atol: Any = None,
    forbid: str | Iterable[str] | Mapping[str, str] = (),
    choices: Iterable[Any] | None = None,
    mistakes: Mapping[str, Any] | None = None,
) -> list[Trial]:
    """The trials that `check` makes with these arguments."""
    if not isinstance(name, str):
        raise TypeError('check takes the name of the answer in quotes, as in check("odds", ...)')
    names = [forbid] if isinstance(forbid, str) else forbid
    reasons = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, "")
    offered = None if choices is None else [plain(choice) for choice in choices]

    def trial(case: Case, given: tuple[Any, ...] | None) -> Trial:
        label = name if given is None else f"{name}({', '.join(map(brief, given))})"
        tolerance = Tolerance(
            rtol if case.rtol is None else case.rtol, atol if case.atol is None else case.atol
        )
        slips = {words: _data(value) for words, value in case.mistakes.items()}
        call = Call(name, given, tuple(reasons), ask)
        verb = "led to" if ask else "is" if given is None else "gave"
        return Trial(call, label, verb, _data(case.expect), slips, tolerance, reasons, offered)

    if cases and all(isinstance(case, Case) for case in cases):
        if mistakes:
            raise TypeError("a function's mistakes belong in each Case, after the expected result")
        return [trial(case, _arguments(case)) for case in cases]
    if len(cases) > 1 or not cases and not offered:
        raise TypeError("check needs at least one Case, or else one value, or choices")
    if reasons:
        raise TypeError("forbid watches a function as it runs, so it needs a Case")
    only = trial(Case((), cases[0] if cases else None, mistakes or {}), None)
    if offered and cases and not all(c in offered for c in _chosen(only.expected)):
        raise ValueError(f"the answer for {name} is not among its choices")
    return [only]


def seal(value: Any) -> str:
    """A form of an expected value that cannot be read at a glance. It is no secret.

    >>> seal([0.25, 3])
    'sealed:izbQMzLVMY4FAA=='
    """
    text = json.dumps(encode(_data(value)), separators=(",", ":"))
    return SEAL + base64.b64encode(zlib.compress(text.encode(), wbits=-15)).decode()


def builtin_name(error_types: Iterable[str]) -> str:
    """The nearest of Python's own names for an exception. An invented name could carry data."""
    for name in error_types:
        kind = getattr(builtins, name, None)
        if isinstance(kind, type) and issubclass(kind, BaseException):
            return name
    return "an error"


def _data(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(SEAL):
        packed = base64.b64decode(value.removeprefix(SEAL))
        return decode(json.loads(zlib.decompress(packed, wbits=-15)))
    if isinstance(data := plain(value), Opaque):
        raise TypeError(f"{brief(value)} cannot be compared: use ask= to reduce it to numbers")
    return data


def _arguments(case: Case) -> tuple[Any, ...]:
    if not isinstance(case.given, Iterable):
        raise TypeError(f"a Case's arguments are a tuple: write ({brief(case.given)},)")
    return tuple(case.given)


def _closed(words: str) -> str:
    return words if words.endswith((".", "?", "!")) else f"{words}."


def _chosen(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list | tuple | frozenset) else [value]
