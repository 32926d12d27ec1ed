"""Marking one submission. A zero is for an answer that was found, run, and wrong or blank."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from course.grading.running.alignment import Alignment, Cell, Step
from course.grading.running.kernels import Launcher
from course.grading.running.keys import Key
from course.grading.running.runs import Failure, Run, run
from course.teaching import names
from course.teaching.checking.attempts import Fault
from course.teaching.masters import Master, Problem, grade_id

AWAITING = "awaiting a mark"
TAMPERING = re.compile(
    r"course\.teaching|\b(course|checking)\.(check|Case)\s*=|/proc/self/fd|os\.write\("
)


@dataclass
class Outcome:
    """One problem's mark, or None if a person must decide. A `note` goes into the status."""

    mark: float | None
    message: str = ""  # fit for the student
    note: str = ""
    answer: str = ""  # a hash, to notice when an answer changes under a manual mark
    cells: list[int] = field(default_factory=list)  # where the answer is in the submission
    detail: str = ""  # for the instructor alone: it may show what a hidden test expects
    attempted: bool = True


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


def mark(
    key: Key, cells: list[Cell], launcher: Launcher, own_files: Mapping[str, Path] | None = None
) -> Result:
    """Run and mark one submission. `own_files` came with it, under these paths from it."""
    alignment = Alignment(key.master, cells)
    done = run(key, alignment, launcher, own_files or {}) if key.tests else Run()
    outcomes = {}
    for problem in key.master.problems:
        if problem.kind == "test":
            found = alignment.answers(problem)
            outcome = _checked(problem, alignment, done)
        else:
            found = alignment.written(problem)
            outcome = _written(problem, alignment)
        outcome.cells = found
        if outcome.mark is None and not outcome.attempted:
            outcome.cells = sorted({*found, *alignment.strays(problem)})
            outcome.attempted = True
        read = outcome.cells or alignment.strays(problem)
        content = [(cells[i]["source"], cells[i].get("attachments")) for i in read]
        outcome.answer = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
        outcomes[problem.id] = outcome
    said = " ".join(outcome.note for outcome in outcomes.values())
    causes = {step.where: failure.cause for step, failure in done.cells.items()}
    notes = [f"{where} {cause}" for where, cause in causes.items() if cause not in said]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    if key.trusts_the_kernel and any(map(TAMPERING.search, code)):
        notes.append("its code touches the checker, so read it")
    if not any(outcome.attempted for outcome in outcomes.values()):
        notes.append("nothing was attempted")
    return Result(outcomes, notes)


def prove(key: Key, launcher: Launcher) -> None:
    """Refuse a master that would give a whole class a wrong zero, or marks for nothing."""
    master = key.master
    sources = [cell.source for cell in master.cells]
    for name, outcome in mark(key, _as_handed_in(master, sources), launcher).outcomes.items():
        if name in key.tests and not outcome.mark:
            said = outcome.detail or outcome.message
            raise ValueError(f"{master.path.name} fails its own test {name}. {said}")
    blank = mark(key, _as_handed_in(master, master.released), launcher)
    if free := [name for name, outcome in blank.outcomes.items() if outcome.mark]:
        raise ValueError(
            f"{master.path.name} gives a blank copy the marks for {', '.join(free)}. A test must "
            "fail until its answer is written; nbgrader's AUTOTEST lines are only comments here"
        )


def _as_handed_in(master: Master, sources: list[str]) -> list[Cell]:
    return [
        {"cell_type": cell.cell_type, "source": source, "id": "", "grade_id": grade_id(cell)}
        for cell, source in zip(master.cells, sources, strict=True)
        if source
    ]


def _written(problem: Problem, alignment: Alignment) -> Outcome:
    if alignment.written(problem) or not alignment.has_place_for(problem):
        return Outcome(None, note=AWAITING)
    return _blank(problem, alignment)


def _checked(problem: Problem, alignment: Alignment, done: Run) -> Outcome:
    """Full marks, 0 for a wrong or blank answer, or no mark if the fault may lie elsewhere."""
    if problem.id not in done.tests:
        return _unjudged("was not reached, because too many cells had to be stopped")
    failure, found = done.tests[problem.id], alignment.answers(problem)
    if failure is None:
        return Outcome(problem.points, "Right.")
    if found and all(map(alignment.is_blank, found)):
        return _blank(problem, alignment)
    if failure.cause:
        return _unjudged(failure.cause, failure)
    if not found:
        return _unjudged("has no answer that could be found", failure)
    own = [error for step, error in done.cells.items() if step.index in found]
    undefined = failure.fault is Fault.MISSING or "NameError" in failure.error_types
    if own and undefined:
        failure = own[-1]
        if failure.cause:
            return _unjudged(failure.cause, failure)
    source = "\n".join(alignment.cells[i]["source"] for i in found)
    earlier = [step for step in done.before[problem.id] if step.index not in found]
    if step := _to_blame(failure, source, earlier, alignment, done):
        return _unjudged(f"may have failed because {step.where} did", failure)
    if failure.passes_own_check:
        return _unjudged("passes the check in its own copy, which asks it differently", failure)
    if failure.fault is Fault.MISSING:
        return _unjudged("has no answer that could be found", failure)
    if failure.fault is Fault.BLANK:
        if "NotImplementedError" not in source and "..." not in source:
            return _unjudged("needs another answer, which is blank", failure)
        return Outcome(0, "Not finished: the line that stood in for your answer is still there.")
    message = f"Your cell raised {failure.message}" if own and undefined else failure.message
    note = "has several answers, and the last was marked" if len(found) > 1 else ""
    return Outcome(0, message, note, detail=failure.detail)


def _to_blame(
    failure: Failure, source: str, earlier: list[Step], alignment: Alignment, done: Run
) -> Step | None:
    """An earlier cell whose failure may be why an answer failed."""
    if "SyntaxError" in failure.error_types:
        return None
    needs = alignment.needs(source) - names.bound(source)
    for step in earlier:
        if needs & (names.bound(step.source) | names.changed(step.source)):
            return step
    if failure.fault is not Fault.RAISED:
        return None
    # A cell can also leave a file, a setting or a star import undone.
    harmless = {"CheckFailed", "NotImplementedError"}
    return next((s for s in earlier if not harmless & set(done.cells[s].error_types)), None)


def _blank(problem: Problem, alignment: Alignment) -> Outcome:
    if strays := alignment.strays(problem):
        outcome = _unjudged(f"is blank, but may be answered in cell {strays[0] + 1}")
    else:
        outcome = Outcome(0, "Not attempted.")
    outcome.attempted = False
    return outcome


def _unjudged(cause: str, failure: Failure | None = None) -> Outcome:
    message = f"This could not be marked automatically: it {cause}."
    return Outcome(None, message, cause, detail=failure.detail if failure else "")
