"""What an output folder remembers between runs, and the marks that follow from it."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from course.grading.intake.people import People
from course.grading.intake.submissions import Submission
from course.grading.manual import NAME, Entry, Place
from course.grading.running.marking import Outcome, Result
from course.teaching import files
from course.teaching.masters import Master

FORMAT = 1


@dataclass
class Row:
    """One student's work on one set. `submission` is the file that was marked, if one was."""

    student: str
    set: str
    submission: Submission | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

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


class Ledger:
    """Every file seen so far, the class list, and the marks that were last reported."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            stored: Any = json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT}
            if stored["format"] > FORMAT:
                raise ValueError("a newer version of the package wrote it")
            self.submissions = [Submission(**entry) for entry in stored.get("submissions", [])]
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} cannot be read ({error}); use another --out folder") from None
        self.class_list: dict[str, list[str]] = stored.get("class_list", {})
        self.reported: dict[str, float | None] = stored.get("reported", {})
        self.pages: list[str] = stored.get("pages", [])
        self._marked_by_hand: dict[str, list[str]] = stored.get("marked_by_hand", {})

    def save(self) -> None:
        """Store it all."""
        stored = {
            "format": FORMAT,
            "submissions": [asdict(entry) for entry in self.submissions],
            "class_list": self.class_list,
            "reported": self.reported,
            "pages": self.pages,
            "marked_by_hand": self._marked_by_hand,
        }
        files.write(self._path, json.dumps(stored, indent=1).encode())

    def add(self, found: list[Submission], source: str) -> None:
        """Take in one download. Earlier files stay, unless they are in it again or were renamed."""
        run = 1 + max((entry.run for entry in self.submissions), default=0)
        paths, digests = {e.path for e in found}, {e.digest for e in found}
        current, seen = {(e.path, e.set) for e in found}, {(e.label, e.digest) for e in found}
        first_seen = {(e.label, e.digest): e.run for e in self.submissions if e.digest}

        def superseded(old: Submission) -> bool:
            same_place = old.source == source
            renamed = same_place and old.digest in digests and old.path not in paths
            again = (old.label, old.digest) in seen and old.digest != ""
            return (
                again
                or renamed
                or (same_place and (not old.digest or (old.path, old.set) in current))
            )

        # Marking an old download again must not put its files in front of a later resubmission.
        news = {(e.label, e.set) for e in found if (e.label, e.digest) not in first_seen}
        latest: dict[tuple[str, str], int] = defaultdict(int)
        for entry in found:
            place = entry.label, entry.set
            latest[place] = (
                run if place in news else max(latest[place], first_seen[entry.label, entry.digest])
            )
        kept = [old for old in self.submissions if not superseded(old)]
        self.submissions = kept + [
            replace(e, source=source, run=latest[e.label, e.set]) for e in found
        ]

    def rows(self, people: People, masters: dict[str, Master]) -> list[Row]:
        """A row for each student and set, with the file to mark or why there is none."""
        groups: dict[tuple[str, str], list[Submission]] = defaultdict(list)
        for entry in self.submissions:
            groups[people.name(entry.label, entry.path), entry.set].append(entry)
        rows = []
        for (student, name), entries in groups.items():
            if not name:
                rows += _unreadable(student, entries, groups)
                continue
            last = max(entry.run for entry in entries)
            versions = {entry.digest: entry for entry in entries if entry.run == last}
            rows.append(row := Row(student, name))
            if name not in masters:
                row.notes.append("its master is missing")
            elif len(versions) > 1:
                paths = " and ".join(entry.path for entry in versions.values())
                row.notes.append(f"{len(versions)} files for one set, so none is marked: {paths}")
            else:
                (row.submission,) = versions.values()
        handed_in = {name for _, name in groups if name}
        unreadable = {row.student for row in rows if not row.set}
        for student in people.listed:
            note = "no readable submission" if student in unreadable else "not submitted"
            rows += [
                Row(student, name, notes=[note])
                for name in handed_in
                if (student, name) not in groups
            ]
        for row in rows:
            row.notes += ["matches nobody on the class list"] * bool(
                people.listed and row.student not in people.listed
            )
        return rows

    def fill(
        self, rows: list[Row], result_of: Callable[[Row], Result], entries: dict[Place, Entry]
    ) -> None:
        """Put in the automatic marks, and then the instructor's, which have the last word."""
        by_place = {(row.student, row.set): row for row in rows}
        for row in rows:
            if row.submission:
                result = result_of(row)
                row.outcomes, row.notes = result.outcomes, row.notes + result.notes
        for (student, name, problem), entry in entries.items():
            if entry.mark is None and not entry.comment and not entry.faulty:
                continue
            if (student, name) not in by_place:
                rows.append(
                    by_place.setdefault(
                        (student, name), Row(student, name, notes=["not submitted"])
                    )
                )
            row = by_place[student, name]
            row.comments[problem] = entry.comment
            if problem and entry.faulty:
                row.outcomes[problem] = Outcome(
                    None, note=f"row {entry.row} of {NAME} cannot be used"
                )
            elif entry.mark is not None:
                answer = row.outcomes.get(problem, Outcome(None)).answer
                place, now = json.dumps([student, name, problem]), f"{entry.mark} {entry.comment}"
                if self._marked_by_hand.get(place, [""])[0] != now:
                    self._marked_by_hand[place] = [now, answer]
                stale = "changed after it was marked by hand" * (
                    self._marked_by_hand[place][1] != answer
                )
                row.outcomes[problem] = Outcome(
                    entry.mark, "Marked by your instructor.", stale, answer
                )
        rows.sort(key=lambda row: (row.student.casefold(), row.set))

    def moves(self, rows: list[Row]) -> list[str]:
        """A line for each mark that differs from the last run's."""
        now = {
            json.dumps([row.student, row.set, problem]): outcome.mark
            for row in rows
            for problem, outcome in row.outcomes.items()
        }
        before, self.reported = self.reported, now
        return [
            f"{', '.join(json.loads(place))}: {_shown(old)} → {_shown(now.get(place))}"
            for place, old in before.items()
            if old != now.get(place)
        ]


def _unreadable(
    student: str, entries: list[Submission], groups: dict[tuple[str, str], list[Submission]]
) -> list[Row]:
    """A row for files that belong to no set. A stray PDF beside a notebook is of no interest."""
    readable = [
        e.run for (who, name), group in groups.items() if who == student and name for e in group
    ]
    notes = [
        f"{e.path} {e.fault}" for e in entries if not (readable and e.fault == "is not a notebook")
    ]
    return [Row(student, "", notes=list(dict.fromkeys(notes)))] if notes else []


def _shown(mark: float | None) -> str:
    return "blank" if mark is None else f"{mark:g}"
