"""A row for each student and set: the version that counts and its marks, or why there is none."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from course.grading.intake.people import People
from course.grading.intake.submissions import NOT_A_NOTEBOOK, Submission
from course.grading.marker import Marked, Marker
from course.grading.ownership import Holding
from course.grading.running.marking import Outcome
from course.grading.versions import DOCUMENTS, PICTURES, Version, choose, versions_of
from course.grading.workbook import COUNT, SET_ASIDE
from course.teaching.masters import Master

NOT_SUBMITTED, UNREADABLE = "not submitted", "no readable submission"


@dataclass(eq=False)
class Row:
    """One student's work on one set. With no set, it is about files that belong to none."""

    student: str
    master: Master | None
    set: str
    notes: list[str] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    version: Version | None = None  # the one that counts
    marked: Marked | None = None
    faulty: list[Submission] = field(default_factory=list)
    # The faulty files, under each set that they may be for.
    instead: dict[str, list[Submission]] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    steps: dict[str, float] = field(default_factory=dict)  # marks for parts of a rubric
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def total(self) -> float | None:
        """The sum of the marks so far, or None if there are none."""
        marks = [outcome.mark for outcome in self.outcomes.values() if outcome.mark is not None]
        return round(sum(marks), 6) if marks else None

    @property
    def status(self) -> str:
        """Everything that a person should know, or "ok" if there is nothing."""
        notes = self.notes + [f"{name}: {o.note}" for name, o in self.outcomes.items() if o.note]
        return "; ".join(notes) or "ok"

    @property
    def is_complete(self) -> bool:
        """Whether every problem has a mark."""
        problems = self.master.problems if self.master else []
        return bool(problems) and all(self.mark(p.id) is not None for p in problems)

    @property
    def is_final(self) -> bool:
        """Whether the total can go to the gradebook. Work on paper or in a PDF can."""
        return self.is_complete and self.status in ("ok", NOT_SUBMITTED, UNREADABLE)

    @property
    def authors(self) -> list[str]:
        """The student, with any others whose work this is too."""
        return self.version.copies[-1].students if self.version else [self.student]

    def mark(self, problem: str) -> float | None:
        """The mark for one problem, if it has one."""
        return self.outcomes[problem].mark if problem in self.outcomes else None


def build(
    holdings: list[Holding],
    people: People,
    masters: dict[str, Master],
    marker: Marker,
    chosen: dict[str, int],
) -> list[Row]:
    """All the rows, with their automatic marks. Whatever has not been marked yet is marked now."""
    by_student = defaultdict(list)
    for holding in holdings:
        for student in holding.students:
            by_student[student].append(holding)
    due = _sets_due(holdings)
    rows = [
        Row(student, masters.get(name), name, versions=versions)
        for student, own in by_student.items()
        for name, versions in versions_of(own).items()
        if name in due and any(version.action != SET_ASIDE for version in versions)
    ]
    marker.mark_all(version for row in rows if row.master for version in _worth_marking(row))
    for row in rows:
        _choose(row, marker, chosen)
    by_place = {(row.student, row.set): row for row in rows}
    for student in people.listed:
        for name in due:
            if (student, name) not in by_place:
                by_place[student, name] = Row(student, masters.get(name), name, [NOT_SUBMITTED])
    usual = _usual_sets(holdings)
    for student, own in by_student.items():
        _report_faults(student, own, usual, due, by_place)
    return list(by_place.values())


def _sets_due(holdings: list[Holding]) -> dict[str, int]:
    """Each with its first run. A blank copy that came along with other work makes no set due."""
    return {
        holding.file.set: holding.file.run
        for holding in sorted(holdings, key=lambda holding: -holding.file.run)
        if holding.file.set and holding.action != SET_ASIDE
        if holding.file.is_work or not holding.hand_in.sets
    }


def _worth_marking(row: Row) -> list[Version]:
    versions = [version for version in row.versions if version.action != SET_ASIDE]
    return [v for v in versions if not v.file.untouched or v.action == COUNT or v is versions[-1]]


def _choose(row: Row, marker: Marker, chosen: dict[str, int]) -> None:
    doubts = [h.doubt for v in row.versions if v.action != SET_ASIDE for h in v.copies if h.doubt]
    row.notes += dict.fromkeys(doubts)
    if not row.master:
        row.notes.append("its master is missing")
        return
    row.version, notes = choose(row.versions, lambda v: marker.marked(v).result, chosen)
    row.notes += notes
    if row.version:
        row.marked = marker.marked(row.version)
        row.outcomes = dict(row.marked.result.outcomes)
        if row.version.action != COUNT:  # which shows that the instructor has looked
            row.notes += row.marked.result.notes
            _doubt_blanks(row, row.master, row.version.documents)


def _doubt_blanks(row: Row, master: Master, documents: list[str]) -> None:
    """A written answer that the notebook lacks may be in a PDF or a photograph beside it."""
    for problem in master.problems if documents else ():
        outcome = row.outcomes[problem.id]
        if problem.kind != "test" and outcome.mark == 0:
            note = f"is blank, but may be answered in {' or '.join(documents[:3])}"
            row.outcomes[problem.id] = replace(outcome, mark=None, message="", note=note)


def _usual_sets(holdings: list[Holding]) -> dict[tuple[int, str], str]:
    """The newest set that most of each assignment's notebooks are for."""
    counts: dict[tuple[int, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for holding in holdings:
        if holding.file.is_work:
            counts[holding.hand_in.place][holding.file.set] += 1
    return {place: max(own, key=lambda name: (own[name], name)) for place, own in counts.items()}


def _report_faults(
    student: str,
    own: list[Holding],
    usual: dict[tuple[int, str], str],
    due: dict[str, int],
    by_place: dict[tuple[str, str], Row],
) -> None:
    """Give a row to the files that stand in the place of work, until that work comes."""
    work = [holding.file for holding in own if holding.file.is_work and holding.action != SET_ASIDE]
    # Moodle's number for a student is one assignment's alone.
    assignments = {entry.sender.key: entry.set for entry in sorted(work, key=lambda e: e.set)}
    for holding in own:
        entry = holding.file
        if entry.set or holding.action == SET_ASIDE:
            continue
        meant_for = entry.meant_for or usual.get(holding.hand_in.place, "")
        if entry.sender.platform == "moodle":
            meant_for = meant_for or assignments.get(entry.sender.key, "")
            assignments[entry.sender.key] = meant_for
        if _is_extra(entry, work):
            continue
        maybe = [meant_for] if meant_for else [name for name in due if due[name] <= entry.run]
        for other in (by_place.get((student, name)) for name in maybe):
            if other and other.master and other.version and other.version.action != COUNT:
                if entry.path.lower().endswith(DOCUMENTS + PICTURES):
                    _doubt_blanks(other, other.master, [entry.name])
        if _is_mended(entry, meant_for, maybe, work):
            continue
        row = by_place.setdefault((student, ""), Row(student, None, ""))
        row.faulty.append(entry)
        for name in maybe:
            row.instead.setdefault(name, []).append(entry)
        news = (holding.doubt, f"{entry.path} {entry.fault}")
        row.notes += [note for note in news if note and note not in row.notes]
        other = by_place.get((student, meant_for)) if meant_for else None
        if other and other.notes == [NOT_SUBMITTED]:
            other.notes = [UNREADABLE]
        elif other and other.version and other.version.file.run < entry.run:
            other.notes.append(f"the later {entry.code} cannot be marked")
        elif other and other.version and entry.came_with(other.version.file):
            if entry.meant_for or not all(o.attempted for o in other.outcomes.values()):
                other.notes.append(f"{entry.code} came with it, and cannot be marked")


def _is_extra(entry: Submission, work: list[Submission]) -> bool:
    """Whether a file goes with a notebook, and so stands in the place of none."""
    may_be = entry.fault == NOT_A_NOTEBOOK or entry.fault.startswith("is the lecture")
    return may_be and any(entry.came_with(n) or entry.name in n.mentions for n in work)


def _is_mended(entry: Submission, meant_for: str, maybe: list[str], work: list[Submission]) -> bool:
    """Whether later work has taken a file's place. `maybe` are the sets that it could be for."""
    for notebook in work:
        is_later = (notebook.order, notebook.run) > (entry.order, entry.run)
        if notebook.sender.platform != entry.sender.platform:
            is_later = notebook.run > entry.run
        if meant_for:
            is_same_task = notebook.set == meant_for
        elif notebook.sender.platform == "moodle":
            is_same_task = notebook.sender.key == entry.sender.key
        else:  # the sender is the same all term, so the next week's work must not clear it
            is_same_task = notebook.set in maybe or not maybe
        if is_later and is_same_task:
            return True
    return False
