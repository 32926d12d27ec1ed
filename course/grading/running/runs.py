"""Running one submission's steps in a kernel, and keeping what went wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from course.grading.running.alignment import Alignment, Step
from course.grading.running.kernels import START_SECONDS, Kernel, Launcher, Stopped
from course.grading.running.keys import IMPORTS, Code, Key, Probe
from course.teaching.checking.attempts import Attempt, Fault, reduced
from course.teaching.checking.cases import builtin_name
from course.teaching.checking.plain import Labelled, shortened

MAX_RESTARTS = 12
# Errors that say nothing about whether an answer is right.
CAUSES = {
    "AskedForInput": "asked for input()",
    "SystemExit": "called exit()",
    "MemoryError": "ran out of memory",
    "ModuleNotFoundError": "needs a package that is not installed",
    "ImportError": "imports a name that the installed package lacks",
    "FileNotFoundError": "needs a file that is not there",
    "URLError": "needs the network",
    "OSError": "was refused a file, more disk space or the network",
}


@dataclass(frozen=True)
class Failure:
    """What went wrong in a step. A `cause` is a reason why the answer could not be judged."""

    fault: Fault
    message: str = ""  # fit for the student
    detail: str = ""  # for the instructor alone
    cause: str = ""
    error_types: tuple[str, ...] = ()
    passes_own_check: bool = False  # the one in a copy that asks the problem differently


@dataclass
class Run:
    """Each test's failure or None, by problem, and the failures of cells in the order they ran."""

    tests: dict[str, Failure | None] = field(default_factory=dict)
    cells: dict[Step, Failure] = field(default_factory=dict)
    before: dict[str, list[Step]] = field(default_factory=dict)  # cells that failed before a test


def run(key: Key, alignment: Alignment, launcher: Launcher, own: Mapping[str, Path]) -> Run:
    """A step that breaks a limit costs the kernel. A new one then starts over without that step."""
    steps, done, banned = alignment.steps(), Run(), set[Step]()
    for _ in range(MAX_RESTARTS):
        step = None
        try:
            with launcher.kernel(key.data, own) as kernel:
                session = Session(kernel, key, alignment, done)
                for step in steps:
                    if step not in banned:
                        kernel.start_clock(START_SECONDS if step.kind == "set-up" else None)
                        session.take(step)
            break
        except Stopped as stop:
            if step is None:
                raise ValueError(f"a kernel could not start: it {stop}") from None
            banned.add(step)
            failure = Failure(Fault.RAISED, cause=str(stop))
            if step.kind == "test":
                done.tests[step.problem] = failure
            else:
                done.cells[step] = failure
    return done


class Session:
    """One kernel's part in a run.

    Once a kernel has been shown something hidden, its own words may repeat it, so from then on no
    message quotes them.
    """

    def __init__(self, kernel: Kernel, key: Key, alignment: Alignment, done: Run) -> None:
        self._kernel, self._key, self._alignment, self._done = kernel, key, alignment, done
        self._quoting = not key.secret_data

    def take(self, step: Step) -> None:
        """Run one step, and note how it went."""
        if step.kind == "test":
            self._test(step.problem)
        elif (attempt := self._kernel.run(step.source)).fault:
            said = attempt.error if self._quoting else builtin_name(attempt.error_types)
            self._done.cells[step] = _failure(attempt, Fault.RAISED, said, attempt.error)

    def _test(self, problem: str) -> None:
        """Try a test, or try it again in case its answer uses something from further down."""
        done, parts = self._done, self._key.tests[problem]
        first = done.tests.get(problem)
        if problem in done.tests and first is None:
            return
        failure = next(filter(None, map(self._try, parts)), None)
        if first and first.fault is Fault.WRONG:
            is_value = any(isinstance(p, Probe) and p.trial.call.given is None for p in parts)
            if failure:
                return
            if is_value:  # or a quiz would allow two guesses
                failure = Failure(Fault.WRONG, cause="has one answer in its cell and another later")
        if failure and not failure.cause and self._passes_own_check(problem, failure):
            failure = replace(failure, passes_own_check=True)
        done.tests[problem], done.before[problem] = failure, list(done.cells)

    def _passes_own_check(self, problem: str, failure: Failure) -> bool:
        if failure.fault is Fault.BLANK:
            return False
        own = self._alignment.earlier_test(problem, failure.fault is Fault.FORBIDDEN)
        self._kernel.start_clock()
        return own is not None and not self._kernel.run(f"{IMPORTS}\n{own}").fault

    def _try(self, part: Probe | Code) -> Failure | None:
        if isinstance(part, Code):
            return self._code(part)
        try:
            return self._probe(part)
        except (ValueError, TypeError, RecursionError) as error:  # one result must not stop a class
            cause = "gave a result that could not be compared"
            return Failure(Fault.WRONG_KIND, detail=repr(error), cause=cause)

    def _code(self, code: Code) -> Failure | None:
        if code.hidden:
            self._quoting = False
        attempt = self._kernel.run(f"{IMPORTS}\n{code.source}")
        if not attempt.fault:
            return None
        test = "A hidden test" if code.hidden else f"The test `{shortened(code.source, 120)}`"
        said = attempt.error if self._quoting else builtin_name(attempt.error_types)
        fault = Fault.RAISED
        if {"NotImplementedError", "NotAttempted"} & set(attempt.error_types):
            fault = Fault.BLANK
        elif "AssertionError" in attempt.error_types:
            fault = Fault.WRONG
        return _failure(attempt, fault, f"✗ {test} failed with {said}", attempt.error)

    def _probe(self, probe: Probe) -> Failure | None:
        if probe.secret:
            self._quoting = False
        sent = attempt = self._kernel.call(probe.call)
        with np.errstate(all="ignore"):
            if probe.ask and not sent.fault:
                value = sent.value.in_order if isinstance(sent.value, Labelled) else sent.value
                attempt = reduced(value, probe.ask)
            fault = probe.trial.fault(attempt)
        if fault is None:
            return None
        if probe.ask and fault is Fault.WRONG_KIND and not sent.whole:
            return Failure(fault, cause="gave a kind of object that only its own kernel can read")
        # What a nearly right answer gives on a hidden input is nearly the hidden value.
        message = probe.trial.explain(attempt, quoting=self._quoting and not probe.hidden)
        if probe.hidden:
            message = message.replace("✗ ", "✗ In a hidden check, ", 1)
        return _failure(attempt, fault, message, probe.trial.explain(attempt))


def _failure(attempt: Attempt, fault: Fault, message: str, detail: str) -> Failure:
    cause = next((CAUSES[name] for name in attempt.error_types if name in CAUSES), "")
    return Failure(fault, message, detail, cause, attempt.error_types)
