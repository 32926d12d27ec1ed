"""A set's marking key: its tests as calls to send to a student, and verdicts to keep back."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from course.grading.running import recording, wire
from course.grading.running.kernels import START_SECONDS, Kernel, Launcher, Stopped
from course.grading.running.statements import Statement, StudentsNames, statements
from course.teaching import belongings, names
from course.teaching.checking.attempts import reduced
from course.teaching.checking.cases import Trial
from course.teaching.masters import Master, grade_id, role

IMPORTS = "from course import Case, check"


@dataclass(frozen=True)
class Probe:
    """A recorded trial. Only `call` goes to the student; `ask` is applied to what comes back."""

    trial: Trial
    call: str
    ask: Callable[[Any], Any] | None
    hidden: bool
    secret: bool = False  # the call holds more than inputs that a student may learn


@dataclass(frozen=True)
class Code:
    """A statement that runs in the student's kernel. Unless it `tests`, it only prepares."""

    source: str
    hidden: bool
    tests: bool


@dataclass(frozen=True)
class Key:
    """The parts of each checked problem's test, and the files that a student's kernel gets."""

    master: Master
    tests: dict[str, list[Probe | Code]]
    data: dict[str, Path]
    secret_data: bool  # some of those files were not handed out

    @property
    def trusts_the_kernel(self) -> bool:
        """Whether any verdict is reached in the student's own process."""
        return any(isinstance(p, Code) and p.tests for test in self.tests.values() for p in test)


def files_read(master: Master) -> dict[str, Path]:
    """Every file that marking a set can read, by its path from the master."""
    folder = master.path.parent
    data = [path for path in sorted((folder / "data").rglob("*")) if path.is_file()]
    named = _named("\n".join(cell.source for cell in master.cells), master)
    return named | {path.relative_to(folder).as_posix(): path for path in data}


def prepare(master: Master, launcher: Launcher) -> Key:
    """Run a master, and record its tests."""
    handed_out = _named("\n".join(master.released), master)
    if not any(problem.kind == "test" for problem in master.problems):
        return Key(master, {}, handed_out, secret_data=False)
    kept_back = {name: p for name, p in files_read(master).items() if name not in handed_out}
    try:
        with launcher.kernel(handed_out | kept_back, {}) as kernel:
            tests = _without_needless_code(_record(master, kernel, set(kept_back)))
    except Stopped as stop:
        raise ValueError(f"{master.path.name} cannot be run: it {stop}") from None
    parts = [part for test in tests.values() for part in test]
    needed = {name: path for name, path in kept_back.items() if _may_open(parts, path)}
    return Key(master, tests, handed_out | needed, secret_data=bool(needed))


def _record(master: Master, kernel: Kernel, kept_back: set[str]) -> dict[str, list[Probe | Code]]:
    tests: dict[str, list[Probe | Code]] = {}
    checked = {problem.index for problem in master.problems if problem.kind == "test"}
    students, shared, reads_secrets = StudentsNames(), set[str](), False
    for i, cell in enumerate(master.cells[: max(checked) + 1]):
        if cell.cell_type != "code":
            continue
        try:
            parts = statements(cell.source, master.released[i])
        except SyntaxError as error:
            if i not in checked:  # it may be there for students to mend
                continue
            raise ValueError(f"{master.path.name}, cell {i + 1}: {error}") from None
        kernel.start_clock(START_SECONDS)
        if i not in checked:
            kernel.run(cell.source)  # if it fails and that matters, a test will say so
            if role(cell) == "given":
                shared |= names.bound(cell.source)
            for part in parts:
                students.follow(part.source, answer=role(cell) in ("answer", "written"))
            continue
        name = str(grade_id(cell))
        reads_secrets |= bool(kept_back & _named(cell.source, master).keys())
        kernel.run(IMPORTS)
        tests[name] = []
        for part in parts:
            reply = kernel.request("record", source=part.source, shared=sorted(shared))
            if raised := wire.unpack(reply["ran"]).error:
                said = raised.removeprefix("CheckFailed: ")
                raise ValueError(f"{master.path.name} fails its own test {name}. {said}")
            tests[name] += _parts(part, reply["records"], students, reads_secrets)
            students.follow(part.source)
    return {
        problem.id: tests.get(problem.id, [])
        for problem in master.problems
        if problem.kind == "test"
    }


def _parts(
    statement: Statement, records: list[Any], students: StudentsNames, reads_secrets: bool
) -> list[Probe | Code]:
    """A statement's recorded trials if they are all that it does, or else the statement."""
    personal = students.reach(statement.source) and not statement.defines
    if records and all(records) and not personal:
        return [_probe(record, statement.hidden, reads_secrets) for record in records]
    return [Code(statement.source, statement.hidden, bool(records) or personal or statement.acts)]


def _probe(record: dict[str, Any], hidden: bool, reads_secrets: bool) -> Probe:
    trial = recording.load(record["trial"], {})
    if hidden and reads_secrets:  # the arguments may come from the file
        trial = replace(trial, label=trial.call.name)
    if "ask" not in record:
        return Probe(trial, record["call"], None, hidden, hidden and reads_secrets)
    if ask := _ask_here(record, trial):
        return Probe(trial, record["call"], ask, hidden, hidden and reads_secrets)
    return Probe(trial, record["call and ask"], None, hidden, secret=hidden)


def _ask_here(record: dict[str, Any], trial: Trial) -> Callable[[Any], Any] | None:
    """A trial's `ask`, if the master's result is plain data and passes with it outside a kernel."""
    if "result" not in record or not (result := wire.unpack(record["result"])).whole:
        return None
    try:
        ask = recording.load(record["ask"], {})
    except ImportError:  # it is from a module beside the master
        return None
    return None if trial.fault(reduced(result.value, ask)) else ask


def _without_needless_code(tests: dict[str, list[Probe | Code]]) -> dict[str, list[Probe | Code]]:
    """Leave out hidden code that only prepares recorded trials, since it may hold their values."""
    needed: set[str] = set()
    kept: dict[str, list[Probe | Code]] = {name: [] for name in tests}
    for name in reversed(tests):
        for part in reversed(tests[name]):
            if isinstance(part, Probe):
                needed.add(part.trial.call.name)
            elif part.hidden:
                touched = names.bound(part.source) | names.used(part.source)
                if not part.tests and not touched & needed:
                    continue
                needed |= touched
            kept[name].insert(0, part)
    return kept


def _may_open(parts: list[Probe | Code], path: Path) -> bool:
    """Whether anything that a student's kernel is sent may need a file that was kept back."""
    name = path.stem if path.suffix == ".py" else path.name
    return any(
        name.encode() in base64.b64decode(part.call) if isinstance(part, Probe) else part.hidden
        for part in parts
    )


def _named(text: str, master: Master) -> dict[str, Path]:
    folder = master.path.parent
    return {name: folder / name for name in belongings.named_in(text, folder)}
