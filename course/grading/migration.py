"""Opening a marks folder of format 1, with every file and mark where that format had put it."""

import json
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from course.grading import hand_marks
from course.grading.intake import platforms
from course.grading.intake.class_list import ClassList, Person
from course.grading.intake.identity import identify
from course.grading.intake.people import People
from course.grading.intake.recognition import Recogniser
from course.grading.intake.submissions import Sender, Submission, examine
from course.grading.ledger import Ledger
from course.grading.workbook import Line


def from_format_1(
    stored: dict[str, Any], folder: Path, recogniser: Recogniser, lines: list[Line]
) -> Ledger:
    """The ledger that `stored` stands for. `lines` are the workbook's rows of marks."""
    old, class_list = stored.get("submissions", []), stored.get("class_list", {})
    ledger = Ledger(submissions=_submissions(old, folder / "submissions", recogniser))
    ledger.run = ledger.reported_run = max((entry["run"] for entry in old), default=0)
    if class_list:
        ledger.class_list = ClassList("", [_person(*texts) for texts in class_list.values()])
    ledger.pages = {f"feedback/{Path(name).name}": "" for name in stored.get("pages", [])}
    for place, mark in stored.get("reported", {}).items():
        student, name, problem = json.loads(place)
        ledger.reported.setdefault(student, {}).setdefault(name, {})[problem] = mark

    names = _Names(class_list)
    groups = defaultdict(list)
    for entry, before in zip(ledger.submissions, old, strict=True):
        groups[names.student(before["label"], before["path"]), before["set"]].append(entry)
    counted = {}
    for (student, name), entries in groups.items():
        newest = {e.digest: e for e in entries if e.run == max(e.run for e in entries)}
        if name and len(newest) == 1:
            (counted[student, name],) = newest.values()
            ledger.shown.setdefault(student, {})[name] = counted[student, name].code
    _keep_guesses(ledger, {place: groups[place] for place in counted})
    for line in lines:
        student = names.student(line["student"])
        if student != line["student"] and (student in class_list or student in ledger.shown):
            ledger.spellings[line["student"]] = student
    _keep_changed_marks(ledger, lines, stored.get("marked_by_hand", {}), counted, folder)
    return ledger


def _submissions(
    old: list[dict[str, Any]], store: Path, recogniser: Recogniser
) -> list[Submission]:
    entries, by_source = [], defaultdict(list)
    for before in old:
        entry = Submission(**{key: value for key, value in before.items() if key != "label"})
        entry.sender, entry.last = Sender(before["label"]), entry.run
        if entry.digest:
            examine(entry, (store / entry.digest).read_bytes(), recogniser)
            entry.set, entry.fault = before["set"], ""  # even if its master is away just now
            entry.fingerprint = entry.fingerprint or entry.digest
        entries.append(entry)
        by_source[entry.source].append(entry)
    for found in by_source.values():
        platforms.read_names(found)
        runs = defaultdict(list)
        for entry in found:
            entry.order = 0  # the runs alone decided which version counts
            if entry.set:
                runs[entry.sender.key].append(entry.run)
        for entry in found:  # other files were dated by the last run that saw them
            if not entry.set:
                entry.run = entry.last = min(entry.run, max(runs[entry.sender.key] or [entry.run]))
    return entries


def _person(name: str, *ids: str) -> Person:
    kinds: dict[str, str] = {}
    for value in ids:
        kind = "email" if "@" in value else "id"
        earlier = sum(other.startswith(kind) for other in kinds)
        kinds[f"{kind} {earlier + 1}" if earlier else kind] = value
    return Person(name, kinds, surname_first=name if name.count(",") == 1 else "")


def _keep_guesses(ledger: Ledger, marked: dict[tuple[str, str], list[Submission]]) -> None:
    """Work stays with its student, but a match that is not exact is put to the instructor."""
    people = People(ledger.class_list.people if ledger.class_list else [], [])
    now = {h.sender.key: h.students for h in identify(ledger.submissions, people, {})}
    in_use = {*people.listed, *(student for students in now.values() for student in students)}
    for (student, _), entries in marked.items():
        senders = {entry.sender.key for entry in entries}
        for key in senders:
            if now[key] != [student] and (student in in_use or len(senders) > 1):
                ledger.guessed[key] = student


def _keep_changed_marks(
    ledger: Ledger,
    lines: list[Line],
    marked_by_hand: dict[str, list[str]],
    counted: dict[tuple[str, str], Submission],
    folder: Path,
) -> None:
    """Format 1 went on counting a mark whose answer had changed, and said so. That stays."""
    changed = defaultdict(list)
    for place, (entered, answer) in marked_by_hand.items():
        student, name, problem = json.loads(place)
        if entry := counted.get((student, name)):
            results = (folder / "results").glob(f"*-{entry.digest[:24]}.json")
            outcomes = [json.loads(path.read_bytes())["outcomes"] for path in results]
            if outcomes and all(own.get(problem, {}).get("answer") != answer for own in outcomes):
                changed[student, _key(problem)].append((name, *entered.split(" ", 1)))
    for line, key in zip(lines, hand_marks.keys_of(lines), strict=True):
        student = ledger.spellings.get(line["student"], line["student"])
        for name, mark, comment in changed[student, _key(line["problem"])]:
            is_set = name.lstrip("0").startswith(line["set"].lstrip("0"))
            typed = line["mark"].replace(",", ".")
            is_mark = re.fullmatch(r"\d+\.?\d*|\.\d+", typed) and float(typed) == float(mark)
            if is_set and is_mark and line["comment"] in comment:
                ledger.marked[key] = hand_marks.STANDS


class _Names:
    """How format 1 matched names, which was without their accents and by any few words."""

    def __init__(self, class_list: dict[str, list[str]]) -> None:
        self._unlisted: dict[str, str] = {}
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for person, (name, *ids) in class_list.items():
            parts = re.findall(r"[^\s,]+", name)
            turns = ["".join(parts[i:] + parts[:i]) for i in range(len(parts))]
            for alias in (person, *turns, *ids, *(i.partition("@")[0] for i in ids)):
                self._aliases[_key(alias)].add(person)

    def student(self, label: str, path: str = "") -> str:
        for guesses in ([label], _runs(label), _runs(path)):
            matches = [self._aliases.get(_key(guess), set()) for guess in guesses]
            certain = {person for match in matches if len(match) == 1 for person in match}
            if len(certain) == 1:
                return certain.pop()
        return self._unlisted.setdefault(_key(label), label)


def _key(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if c.isalnum()) or name


def _runs(text: str) -> list[str]:
    parts = re.findall(r"[^\W_]+", text)
    runs = ("".join(parts[i : i + n]) for i in range(len(parts)) for n in range(1, 6))
    return [run for run in runs if len(run) >= 4]
