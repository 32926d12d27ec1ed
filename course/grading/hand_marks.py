"""Putting the workbook's marks into the rows. Each holds only for the answer that was shown."""

import hashlib
import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import unquote

from course.grading import rubrics
from course.grading.intake.submissions import Submission
from course.grading.ledger import Ledger
from course.grading.marker import Marker
from course.grading.ownership import Ownership
from course.grading.rows import NOT_SUBMITTED, Row
from course.grading.running.marking import Outcome
from course.grading.sheets import heading
from course.grading.workbook import Line
from course.teaching.masters import Master
from course.teaching.release import choose

CHANGED = "changed after it was marked by hand"
STANDS = "stands"  # in place of a file: format 1 counted this mark although its answer had changed

Place = tuple[str, str, str]  # student, set and problem or step; with neither, the set as a whole


@dataclass
class Entry:
    """One row of the workbook, as it bears on one student."""

    where: str
    mark: float | None
    comment: str
    file: str  # the code of the file that was on show when it was entered
    after: int | None  # the run that showed it, which format 1 did not record
    is_shared: bool  # it names several students
    is_faulty: bool = False


def keys_of(lines: list[Line]) -> list[str]:
    """A name for each row that survives sorting and moving, and changes when the row is edited."""
    seen: Counter[str] = Counter()
    keys = []
    for line in lines:
        mark = line["mark"].replace(",", ".")
        cells = line["student"].lstrip("0"), line["set"].lstrip("0"), line["problem"]
        text = repr([*cells, mark.rstrip("0").rstrip(".") if "." in mark else mark])
        text += " ".join(line["comment"].split())
        seen[text] += 1
        keys.append(hashlib.sha256(f"{text} {seen[text]}".encode()).hexdigest()[:16])
    return keys


class HandMarks:
    """The `entries` by place, all the `places` that have a row, and `complaints` about rows."""

    def __init__(
        self, lines: list[Line], masters: dict[str, Master], owners: Ownership, ledger: Ledger
    ) -> None:
        self._masters, self._owners, self._ledger = masters, owners, ledger
        self._set_called, self._points = cache(self._find_set), cache(self._points_of)
        self.entries: dict[Place, list[Entry]] = defaultdict(list)
        self.places: set[Place] = set()
        self.complaints: list[str] = []
        self.marked: dict[str, str] = {}  # for the ledger
        self.marked_after: dict[str, int] = {}
        self._first_came = {entry.digest: entry.run for entry in reversed(ledger.submissions)}
        for line, key in zip(lines, keys_of(lines), strict=True):
            if key in ledger.marked:  # even if it cannot be used just now
                self.marked[key] = ledger.marked[key]
            if key in ledger.marked_after:
                self.marked_after[key] = ledger.marked_after[key]
            try:
                self._read(line, key)
            except ValueError as error:
                if line["mark"] or line["comment"]:
                    self.complaints.append(f"{line.where}: {error}")

    def apply(self, rows: list[Row], marker: Marker) -> None:
        """Let the instructor's marks have the last word, adding rows for work that has no file."""
        by_place = {(row.student, row.set): row for row in rows}
        for (student, name, part), entries in self.entries.items():
            if (student, name) not in by_place:
                by_place[student, name] = Row(student, self._masters[name], name, [NOT_SUBMITTED])
                rows.append(by_place[student, name])
            if unmarkable := by_place.get((student, "")):
                by_place[student, name].instead = unmarkable.instead
            self._apply(by_place[student, name], part, entries, marker)
        for row in rows:
            if row.steps:
                self._add_up_steps(row)

    def _read(self, line: Line, key: str) -> None:
        name = self._set_called(line["set"])
        students = self._owners.students_called(line["student"], name)
        part, points = self._points(name).get(heading(line["problem"]), ("", 0))
        if not part and (line["problem"] or line["mark"]):
            names = list(dict.fromkeys(part for part, _ in self._points(name).values()))
            raise ValueError(f"the problem must be one of {names}, not {line['problem']!r}")
        self.places.update((student, name, part) for student in students)
        if not line["mark"] and not line["comment"]:
            return
        if key not in self.marked:
            self.marked[key] = self._on_show(line["student"], students[0], name)
            self.marked_after[key] = self._ledger.reported_run
        shown = self.marked[key], self.marked_after.get(key)
        entry = Entry(line.where, None, line["comment"], *shown, len(students) > 1, True)
        for student in students:
            self.entries[student, name, part].append(entry)
        entry.mark, entry.is_faulty = _mark(line["mark"], points), False

    def _on_show(self, typed: str, student: str, name: str) -> str:
        """The file that the last reports showed, or one that was there to be opened by then."""
        for called in (typed, student):
            if code := self._ledger.shown.get(called, {}).get(name):
                return code
        return f"by run {self._ledger.reported_run}"

    def _apply(self, row: Row, part: str, entries: list[Entry], marker: Marker) -> None:
        problem = self._problem_of(row, part)
        current = [e for e in entries if not part or self._holds(e, row, problem, marker)]
        if comment := "\n\n".join(dict.fromkeys(e.comment for e in current if e.comment)):
            row.comments[part] = comment
        found = row.outcomes.get(problem, Outcome(None))
        given = [entry for entry in current if entry.mark is not None]
        given = [entry for entry in given if not entry.is_shared] or given
        # A mark from format 1 that stood for a changed answer gives way to a new one.
        given = [entry for entry in given if entry.file != STANDS] or given
        faulty = [entry for entry in entries if entry.is_faulty]
        for entry in given:
            if entry.mark != given[0].mark:
                faulty.append(entry)
                self._complain(f"{entry.where}: it gives another mark than {given[0].where} does")
        if faulty:
            row.outcomes[problem] = _blank(found, f"{faulty[0].where} cannot be used")
        elif given and part != problem:
            row.steps[part] = given[0].mark or 0
        elif given:
            note = CHANGED if given[0].file == STANDS else ""
            message = "Marked by your instructor."
            row.outcomes[problem] = replace(found, mark=given[0].mark, message=message, note=note)
        elif any(entry.mark is not None for entry in entries):
            if part == problem or not self._has_whole_mark(row, problem, marker):
                row.outcomes[problem] = _blank(found, CHANGED)

    def _has_whole_mark(self, row: Row, problem: str, marker: Marker) -> bool:
        entries = self.entries.get((row.student, row.set, problem), [])
        return any(e.mark is not None and self._holds(e, row, problem, marker) for e in entries)

    def _holds(self, entry: Entry, row: Row, problem: str, marker: Marker) -> bool:
        """Whether an answer is as it was shown, in the notebook and in the files that it uses."""

        def is_new(file: Submission) -> bool:
            return entry.after is not None and self._first_came[file.digest] > entry.after

        if not _is_for(entry.file, row, problem, marker):
            return False
        if not row.version:
            return not any(map(is_new, row.instead.get(row.set, [])))
        new = [path for path, file in row.version.own_files.items() if is_new(file)]
        if not new:
            return True
        cells = marker.cells(row.version.file)
        answer = "".join(cells[i]["source"] for i in row.outcomes[problem].cells)
        is_elsewhere = not answer or "pdf" in answer.lower()
        return not any(
            posixpath.basename(path) in unquote(answer)
            or (is_elsewhere and path in row.version.documents)
            for path in new
        )

    def _add_up_steps(self, row: Row) -> None:
        master = self._masters[row.set]
        for problem in master.problems:
            steps = rubrics.steps(master, problem)
            found = row.outcomes.get(problem.id, Outcome(None))
            if not steps or steps.keys() - row.steps.keys() or "cannot be used" in found.note:
                continue
            total = round(sum(row.steps[step] for step in steps), 6)
            if found.mark in (None, total) or found.note == CHANGED or not found.attempted:
                row.outcomes[problem.id] = replace(found, mark=total, message="", note="")
            else:
                note = f"its steps add up to {total:g}, but its own row gives {found.mark:g}"
                row.outcomes[problem.id] = _blank(found, note)
                self._complain(f"{row.student}, {problem.id}: {note}")

    def _complain(self, complaint: str) -> None:
        if complaint not in self.complaints:
            self.complaints.append(complaint)

    def _problem_of(self, row: Row, part: str) -> str:
        problems = self._masters[row.set].problems
        return part if any(part == p.id for p in problems) else part.partition(": ")[0]

    def _find_set(self, text: str) -> str:
        return choose(self._masters, [text])[0].name

    def _points_of(self, name: str) -> dict[str, tuple[str, float]]:
        """Each problem and step with its points, by its heading. "project 2" is a step too."""
        master, parts = self._masters[name], {}
        for problem in master.problems:
            for n, (step, points) in enumerate(rubrics.steps(master, problem).items(), start=1):
                parts[heading(step)] = parts[heading(f"{problem.id} {n}")] = step, points
        return parts | {heading(p.id): (p.id, p.points) for p in master.problems}


def _is_for(code: str, row: Row, problem: str, marker: Marker) -> bool:
    """Whether the answer that counts is the one that the file `code` has."""
    if code == STANDS:
        return True
    if code.startswith("by run "):
        return not row.version or row.version.copies[0].file.run <= int(code.split()[-1])
    shown = [(v, h.file) for v in row.versions for h in v.copies if h.file.code == code]
    if not row.version or not row.marked or not shown:
        return False
    version, file = shown[0]
    if file.digest == row.version.file.digest:
        return True
    marker.mark_all([version])  # in case it has been set aside
    old, new = (m.result.outcomes[problem] for m in (marker.marked(version), row.marked))
    # The same cell may earn another mark, if a cell that it rests on has been mended.
    if (old.answer, old.mark) != (new.answer, new.mark):
        return False
    if row.master and any(p.id == problem and p.kind == "test" for p in row.master.problems):
        return True
    # What a person marks is not run, so its outputs are news if it first came without them.
    cells = marker.cells(row.version.file)
    was_run = {cell["source"] for cell in marker.cells(file) if cell.get("outputs")}
    return all(cells[i]["source"] in was_run for i in new.cells if cells[i].get("outputs"))


def _blank(found: Outcome, note: str) -> Outcome:
    return replace(found, mark=None, message="", note=note)


def _mark(text: str, points: float) -> float | None:
    if not text:
        return None
    # No problem has 1,000 points, so a comma can only be a decimal comma.
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)", text):
        raise ValueError(f"the mark {text!r} is not a number")
    mark = float(text.replace(",", "."))
    if not 0 <= mark <= points:
        raise ValueError(f"the mark {text} is not from 0 to {points:g}")
    return mark
