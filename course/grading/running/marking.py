"""Marking one submission: run its code and the master's tests, and say what came of each."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from course.grading.running.alignment import Alignment, Cell, Step
from course.grading.running.kernels import Launcher, Stopped
from course.teaching.masters import Master, Problem

AWAITING = "awaiting a mark"
MAX_RESTARTS = 12
START_SECONDS = 120
TAMPERING = re.compile(
    r"course\.teaching|\b(course|checking)\.(check|Case)\s*=|/proc/self/fd|os\.write\("
)


@dataclass
class Outcome:
    """One problem's mark, or None if a person must decide. A `note` goes into the status."""

    mark: float | None
    message: str = ""
    note: str = ""
    answer: str = ""  # a hash, to notice when an answer changes under a manual mark


@dataclass
class Result:
    """The outcome of each problem by its id, and notes on the submission as a whole."""

    outcomes: dict[str, Outcome]
    notes: list[str] = field(default_factory=list)

    def dump(self) -> bytes:
        """As stored between runs."""
        return json.dumps(asdict(self)).encode()

    @classmethod
    def load(cls, content: bytes) -> "Result":
        """The inverse of `dump`."""
        stored = json.loads(content)
        return cls({name: Outcome(**o) for name, o in stored["outcomes"].items()}, stored["notes"])


def mark(master: Master, cells: list[Cell], launcher: Launcher) -> Result:
    """Run and mark one submission."""
    alignment = Alignment(master, cells)
    checked = any(problem.kind == "test" for problem in master.problems)
    tests, errors = _run(alignment.steps(), master, launcher) if checked else ({}, {})
    outcomes = {}
    for problem in master.problems:
        if problem.kind == "test":
            numbers = [i + 1 for i in alignment.answers(problem)]
            outcomes[problem.id] = _judge(problem, tests.get(problem.id), numbers, errors)
            answer = [cells[number - 1] for number in numbers]
        else:
            answer, blank = alignment.written(problem)
            outcomes[problem.id] = (
                Outcome(0, "Not attempted.") if blank else Outcome(None, note=AWAITING)
            )
        written = [(cell["source"], cell.get("attachments")) for cell in answer]
        outcomes[problem.id].answer = hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]
    said = " ".join(outcome.note for outcome in outcomes.values())
    notes = [
        f"cell {n} {e['cause']}" for n, e in errors.items() if e["cause"] and e["cause"] not in said
    ]
    if checked and any(
        TAMPERING.search(cell["source"]) for cell in cells if cell["cell_type"] == "code"
    ):
        notes.append("its code touches the checker, so read it")
    if all("attempted" in outcome.message for outcome in outcomes.values()):
        notes.append("nothing was attempted")
    return Result(outcomes, notes)


def _run(
    steps: list[Step], master: Master, launcher: Launcher
) -> tuple[dict[str, Any], dict[int, Any]]:
    """Each test's reply by problem, and the errors of the student's cells by number.

    A step that breaks a limit costs the kernel. A new one then starts over without that step.
    """
    tests: dict[str, dict[str, str]] = {}
    errors: dict[int, dict[str, str]] = {}
    banned: set[Step] = set()
    for _ in range(MAX_RESTARTS):
        step = None
        try:
            with launcher.kernel(master.data()) as kernel:
                kernel.run("import course", START_SECONDS)
                for step in steps:
                    if step in banned or tests.get(step.problem) == {}:
                        continue
                    reply = kernel.run(
                        step.source,
                        START_SECONDS if step is steps[0] and step.kind == "given" else None,
                    )
                    if step.kind == "test":
                        tests[step.problem] = reply
                    elif reply and step.kind == "own":
                        errors[step.number] = reply
            break
        except Stopped as stop:
            if step is None:
                raise ValueError(f"a kernel could not start: it {stop}") from None
            banned.add(step)
            reply = {"error": "Stopped", "message": "", "cause": str(stop)}
            if step.kind == "test":
                tests[step.problem] = reply
            else:
                errors[step.number] = reply
    return tests, errors


def _judge(
    problem: Problem, test: dict[str, str] | None, numbers: list[int], errors: dict[int, Any]
) -> Outcome:
    """Full marks, 0 for a wrong or blank answer, or no mark if the answer could not be judged."""
    if test == {}:
        return Outcome(problem.points, "Right.")
    if test is None:
        return _unjudged("was not reached, because too many cells had to be stopped")
    if test["cause"]:
        return _unjudged(test["cause"])
    own = [errors[number] for number in numbers if number in errors]
    undefined = "is not defined" in test["message"]
    causes = [error["cause"] for error in (own or errors.values()) if error["cause"]]
    if causes and undefined:
        return _unjudged(causes[0])
    if own and undefined:
        return Outcome(0, f"Your cell raised {own[-1]['error']}: {own[-1]['message']}")
    if (test["error"] == "NotAttempted" and undefined) or (undefined and not numbers):
        return _unjudged("has no answer that could be found")
    if test["error"] == "NotAttempted":
        return Outcome(0, "Not attempted.")
    message = (
        test["message"] if test["error"] == "CheckFailed" else f"{test['error']}: {test['message']}"
    )
    return Outcome(0, message, "has several answers, and the last was marked" * (len(numbers) > 1))


def _unjudged(cause: str) -> Outcome:
    return Outcome(None, f"This could not be marked automatically: it {cause}.", cause)
