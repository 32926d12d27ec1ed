"""Whose each file is: what the platform or the list says, unless the workbook says otherwise."""

from collections import defaultdict
from dataclasses import dataclass, field

from course.grading.intake.identity import HandIn, identify
from course.grading.intake.people import People, words
from course.grading.intake.submissions import NOT_A_NOTEBOOK, Submission
from course.grading.ledger import Ledger
from course.grading.workbook import COUNT, SET_ASIDE, Line


@dataclass
class Holding:
    """A file with its students, and the instructor's `action` on it, if there is one."""

    file: Submission
    hand_in: HandIn
    students: list[str]
    doubt: str
    action: str = ""

    @property
    def when(self) -> str:
        """What the platform says of when it came."""
        return self.file.when or self.hand_in.late


@dataclass
class _Rulings:
    senders: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    actions: dict[str, str] = field(default_factory=dict)


class Ownership:
    """The `holdings` of all students, and `complaints` about rulings that cannot be used."""

    def __init__(self, ledger: Ledger, people: People, lines: list[Line]) -> None:
        self._ledger, self._people = ledger, people
        self.complaints: list[str] = []
        self._hold(self._identify({}))
        rulings = _Rulings()
        for line in lines:
            try:
                self._rule(line, rulings)
            except ValueError as error:
                self.complaints.append(f"{line.where}: {error}")
        if rulings.senders:
            self._hold(self._identify(rulings.senders))
        self._apply(rulings)
        self._index()

    def students_called(self, text: str, set_name: str = "") -> list[str]:
        """The students that a workbook's cell means: one, or several with semicolons between."""
        text = self._ledger.spellings.get(text, text)
        for name in (text, text.removeprefix("'")):  # a CSV file puts ' before = and the like
            if found := self._one(name, set_name):
                return found
        names = [name.strip() for name in text.split(";") if name.strip()]
        if len(names) > 1:
            return [student for name in names for student in self.students_called(name, set_name)]
        similar = self._people.find(text) or self._people.suggest(text)
        hint = f" (is it {' or '.join(similar)}?)" if similar else ""
        raise ValueError(f"no student is called {text!r}{hint}")

    def _one(self, name: str, set_name: str) -> list[str]:
        if name in self.students:
            return [name]
        before = self._ledger.shown.get(name) or self._ledger.former.get(name, {})
        if set_name and set_name not in before and len(self._people.find(name)) > 1:
            return []  # a namesake has come since, and this set was never shown under that name
        codes = [before[set_name]] if before.get(set_name) else before.values()
        owners = {tuple(h.students) for code in codes for h in self.by_code.get(code, [])[-1:]}
        if len(owners) == 1:
            return list(owners.pop())
        # A spreadsheet drops the leading zeros of a student number.
        found = self._people.find(name) or self._alike.get(words(name.lstrip("0")), [])
        return found if len(found) == 1 and found[0] in self.students else []

    def _identify(self, settled: dict[str, list[str]]) -> list[HandIn]:
        hand_ins = identify(self._ledger.submissions, self._people, settled)
        for hand_in in hand_ins:
            guess = self._ledger.guessed.get(hand_in.sender.key)
            if not guess or hand_in.sender.key in settled:
                continue
            found = self._people.find(guess)
            guess = found[0] if len(found) == 1 else guess
            is_certain = self._people.by_platform(hand_in.sender, hand_in.run)[0]
            if hand_in.students != [guess] and not is_certain:
                hand_in.students = [guess]
                hand_in.doubt = f"{hand_in.sender.name!r} was only a near match to {guess}"
        return hand_ins

    def _hold(self, hand_ins: list[HandIn]) -> None:
        self.holdings = [
            Holding(entry, hand_in, hand_in.students, hand_in.doubt)
            for hand_in in hand_ins
            for entry in hand_in.files
        ]
        self._follow_renamed()
        self._index()

    def _follow_renamed(self) -> None:
        """Giving a file a better name in its folder, and marking again, takes the old name away."""
        listed = set(self._people.listed)
        by_hand = [h for h in self.holdings if h.file.is_work and not h.file.folder]
        present = {(h.file.source, h.file.digest): h for h in by_hand if h.file.present}
        for old in by_hand:
            new = present.get((old.file.source, old.file.digest))
            if new and old.file.last < new.file.run and not listed.intersection(old.students):
                old.students, old.doubt = new.students, new.doubt

    def _index(self) -> None:
        self.students = {s for holding in self.holdings for s in holding.students}
        self.students.update(self._people.listed)
        self.by_code: dict[str, list[Holding]] = defaultdict(list)
        self._by_label: dict[str, list[Holding]] = defaultdict(list)
        for holding in self.holdings:
            self.by_code[holding.file.code].append(holding)
            for label in (holding.file.path, *holding.students):
                self._by_label[label].append(holding)
        self._alike = defaultdict(list)
        for student in self.students:
            self._alike[words(student.lstrip("0"))].append(student)

    def _rule(self, line: Line, rulings: _Rulings) -> None:
        text, action = line["file"], " ".join(line["action"].lower().split())
        if not line["student"] and not action:
            return
        if action not in ("", COUNT, SET_ASIDE):
            raise ValueError(f"the action must be {COUNT!r} or {SET_ASIDE!r}, not {action!r}")
        holdings, is_sender = self._files_called(text.removeprefix("'"))
        codes = list(dict.fromkeys(holding.file.code for holding in holdings))
        if len(codes) > 1 and (action == COUNT or (action and not is_sender)):
            raise ValueError(f"{text!r} could be {' or '.join(codes[:5])}: see files.csv")
        if action and any(rulings.actions.get(code, action) != action for code in codes):
            raise ValueError("another row gives this file the opposite action")
        students = self._new_owners(line["student"])
        if action:
            rulings.actions |= dict.fromkeys(codes, action)
        keys = {holding.file.sender.key for holding in holdings} if is_sender else codes
        for key in keys if students else ():
            owners = (rulings.senders if is_sender else rulings.files)[key]
            owners += [student for student in students if student not in owners]

    def _files_called(self, text: str) -> tuple[list[Holding], bool]:
        """The files that a code, a path or a student's name means, and whether it was a name."""
        if text in self.students and self._by_label.get(text):
            return self._by_label[text], True
        if found := self.by_code.get(text.lower()) or self._by_label.get(text):
            return found, False
        before = self._ledger.shown.get(text) or self._ledger.former.get(text, {})
        if found := [h for code in before.values() for h in self.by_code.get(code, [])]:
            return found, True
        raise ValueError(f"no file or sender is called {text!r}: see files.csv")

    def _new_owners(self, text: str) -> list[str]:
        names = [name.strip() for name in text.split(";") if name.strip()]
        if self._people.listed:
            return [student for name in names for student in self.students_called(name)]
        return [name if name in self.students else self._spelt(name) for name in names]

    def _spelt(self, name: str) -> str:
        """Without a class list, any name will do."""
        alike = self._alike.get(words(name.lstrip("0")), [])
        return alike[0] if len(alike) == 1 else name

    def _apply(self, rulings: _Rulings) -> None:
        shared = {}  # a pair's file is still theirs when one of them hands it in again
        for code, students in rulings.files.items():
            for holding in self.by_code[code]:
                if holding.file.set and set(holding.students) < set(students):
                    shared[holding.file.sender.key, holding.file.set] = students
        for holding in self.holdings:
            entry = holding.file
            given = rulings.files.get(entry.code) or shared.get((entry.sender.key, entry.set))
            if given:
                holding.students, holding.doubt = given, ""
            holding.action = rulings.actions.get(entry.code, "")
        for code in rulings.files:
            for holding in self.by_code[code]:
                self._give_other_files(holding, rulings)

    def _give_other_files(self, notebook: Holding, rulings: _Rulings) -> None:
        """Data and figures go wherever their notebook does."""
        sent = [h for entry in notebook.hand_in.files for h in self.by_code[entry.code]]
        sent = [holding for holding in sent if holding.hand_in is notebook.hand_in]
        owners = list(dict.fromkeys(s for h in sent if h.file.set for s in h.students))
        for holding in sent if owners else ():
            if holding.file.fault == NOT_A_NOTEBOOK and holding.file.code not in rulings.files:
                holding.students = owners
