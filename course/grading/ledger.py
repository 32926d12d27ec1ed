"""What an output folder remembers between runs. Files are added to it, and never removed."""

import json
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path, PurePath
from typing import Any

from course.grading.intake.class_list import ClassList, Person
from course.grading.intake.submissions import Sender, Submission
from course.teaching import files

FORMAT = 2

Codes = dict[str, dict[str, str]]  # a file's code, by student and set


@dataclass
class Ledger:
    """Everything that is stored but the files themselves and their results."""

    run: int = 0
    submissions: list[Submission] = field(default_factory=list)
    class_list: ClassList | None = None
    regrouped: list[ClassList] = field(default_factory=list)  # each with the run that replaced it
    exports: list[ClassList] = field(default_factory=list)  # the platforms' own, to write back
    columns: dict[str, list[str]] = field(default_factory=dict)  # the sets that --fill gave each
    masters: str = ""  # a hash of the masters that the files were last compared with

    reported_run: int = 0  # the last run that got as far as its reports,
    reported: dict[str, dict[str, dict[str, float | None]]] = field(default_factory=dict)
    shown: Codes = field(default_factory=dict)  # the files that they showed,
    former: Codes = field(default_factory=dict)  # and those shown under names no longer in use
    pages: dict[str, str] = field(default_factory=dict)  # a hash of what each page was made from

    marked: dict[str, str] = field(default_factory=dict)  # the file that each hand mark was for
    marked_after: dict[str, int] = field(default_factory=dict)  # and the run that had shown it
    chosen: dict[str, int] = field(default_factory=dict)  # the run after which a file was chosen

    # What format 1 took senders and the workbook's names to mean, where it was not exact.
    guessed: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Ledger":
        """The inverse of `save`, given the parsed file."""
        ledger = cls(**{key: value for key, value in stored.items() if key != "format"})
        ledger.submissions = [_submission(entry) for entry in stored["submissions"]]
        ledger.exports = [_class_list(export) for export in stored["exports"]]
        ledger.regrouped = [_class_list(earlier) for earlier in stored.get("regrouped", [])]
        ledger.class_list = stored["class_list"] and _class_list(stored["class_list"])
        return ledger

    def save(self, path: Path) -> None:
        """Store it all, in one step."""
        files.write(path, json.dumps({"format": FORMAT} | vars(self), default=_fields).encode())

    def add(self, found: list[Submission]) -> list[Submission]:
        """Take in one download, and give its entries: the old ones, for files seen there before.

        A file keeps the run in which it first came, so reading an old download again cannot put
        it in front of a later one.
        """
        source = found[0].source
        there = [e for e in self.submissions if e.source == source and e.present]
        moved = [  # the same download, it may be, in another folder
            entry
            for entry in self.submissions
            if entry.source != source and PurePath(entry.source).name == PurePath(source).name
        ]
        known = {(entry.path, entry.digest): entry for entry in moved + there}
        for old in there:
            old.present = False
        entries = []
        for new in found:
            entry = known.get((new.path, new.digest))
            if not entry and not new.set and (entry := known.get((new.path, ""))):
                vars(entry).pop("code", None)  # it had no stored copy, and now has one
                entry.digest, entry.fault = new.digest, new.fault
            if not entry:
                entry, new.run = new, self.run
                self.submissions.append(entry)
            if entry.source == source:
                entry.present, entry.last = True, self.run
            entries.append(entry)
        return entries

    def add_class_list(self, new: ClassList, *, as_the_class: bool) -> None:
        """Remember a list. A newer export of the same assignment or gradebook replaces the old."""
        new.run = self.run
        old = self.class_list
        hides_names = new.anonymous and old is not None and not old.anonymous
        if old is None or (as_the_class and not hides_names):
            self.class_list = ClassList(new.file, new.people, anonymous=new.anonymous)
            if old and _groups(old) and _groups(old) != _groups(new):
                self.regrouped.append(ClassList(old.file, old.people, run=self.run))
        if new.platform:
            replaced = [export for export in self.exports if _same_export(export, new)]
            new.run = min(export.run for export in (new, *replaced))
            self.exports = [e for e in self.exports if not _same_export(e, new)] + [new]

    def record_shown(self, shown: Codes) -> None:
        """Note which file the reports now show for each student and set."""
        for student, codes in self.shown.items():
            if student not in shown:
                self.former[student] = self.former.get(student, {}) | codes
        self.shown, self.reported_run = shown, self.run


def _groups(listing: ClassList) -> set[tuple[str, ...]]:
    """Who is in which group, by a list of one's own. Worksheets are kept in any case."""
    return {
        (p.name, *p.ids.values(), *p.groups) for p in listing.people if p.groups and not p.number
    }


def _same_export(old: ClassList, new: ClassList) -> bool:
    if old.platform != new.platform or new.platform == "canvas":
        return old.platform == new.platform
    before = {person.number: person for person in old.people}
    pairs = [(before[person.number], person) for person in new.people if person.number in before]
    alike = [a.ids == b.ids and (bool(a.ids) or a.name == b.name) for a, b in pairs]
    return bool(pairs) and (old.anonymous or new.anonymous or 2 * sum(alike) > len(alike))


def _fields(value: Any) -> dict[str, Any]:
    assert is_dataclass(value)
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def _submission(stored: dict[str, Any]) -> Submission:
    stored["sender"]["also"] = tuple(stored["sender"]["also"])
    stored["sender"] = Sender(**stored["sender"])
    return Submission(**stored)


def _class_list(stored: dict[str, Any]) -> ClassList:
    stored["people"] = [Person(**person) for person in stored["people"]]
    return ClassList(**stored)
