"""`check`: tell a student in one line whether an answer is right, and if not, on which input."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from course.teaching.checking.attempts import Fault, attempt
from course.teaching.checking.cases import Case, listeners, seal, trials

__all__ = ["Case", "CheckFailed", "NotAttempted", "check", "seal"]


class CheckFailed(AssertionError):
    """A failed check. Its cell fails, as marking needs, but a notebook shows no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class NotAttempted(CheckFailed):
    """The answer is still blank."""


def check(
    name: str,
    *cases: Any,
    ask: Callable[[Any], Any] | None = None,
    rtol: Any = None,
    atol: Any = None,
    forbid: str | Iterable[str] | Mapping[str, str] = (),
    choices: Iterable[Any] | None = None,
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Call the notebook's function `name` on each `Case`, or compare its variable with one value.

    A number passes within `atol + rtol * |expected|`; both may be arrays. By default that is 0.01%,
    and whole numbers must be equal. `ask` turns a result into what is compared, such as
    `lambda draws: draws.mean()`. `forbid` has the dotted names of what the function may not use.

    >>> def double(x):
    ...     return 2 * x
    >>> check("double", Case((2,), 4), Case((3,), 6, {"that is the square": 9}), forbid="math")
    ✓ double is right on 2 inputs.
    >>> chance = 1 / 36
    >>> check("chance", 0.027778, mistakes={"that is one die": 1 / 6})
    ✓ chance is right.

    With `choices` and no value, it says only whether the answer is among them.

    >>> wider = "b"
    >>> check("wider", choices=["a", "b", "c"])
    ✓ wider is 'b', which is among the choices. Marking will say whether it is right.
    """
    caller = sys._getframe(1)
    wanted = trials(
        name,
        *cases,
        ask=ask,
        rtol=rtol,
        atol=atol,
        forbid=forbid,
        choices=choices,
        mistakes=mistakes,
    )
    for trial in wanted:
        for listener in listeners:
            listener(trial)
        outcome = attempt(trial.call, caller.f_globals, caller.f_locals)
        if fault := trial.fault(outcome):
            failed = NotAttempted if fault in (Fault.MISSING, Fault.BLANK) else CheckFailed
            raise failed(trial.explain(outcome))
    if not cases:
        print(
            f"✓ {name} is {outcome.shown}, which is among the choices. "
            "Marking will say whether it is right."
        )
    elif isinstance(cases[0], Case):
        print(f"✓ {name} is right on {len(cases)} input{'s' if len(cases) > 1 else ''}.")
    else:
        print(f"✓ {name} is right.")
