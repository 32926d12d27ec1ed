"""Which student each hand-in is from. What is not certain gets a row of its own, and a doubt."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from course.grading.intake.people import People, words
from course.grading.intake.platforms import ANONYMOUS, BOOKKEEPING
from course.grading.intake.senders import NAMELESS
from course.grading.intake.submissions import Sender, Submission

UNLISTED = "matches nobody on the class list"


@dataclass
class HandIn:
    """What one sender has in one download, and the `students` that it is taken to be from."""

    sender: Sender
    run: int
    files: list[Submission] = field(default_factory=list)
    students: list[str] = field(default_factory=list)
    doubt: str = ""
    late: str = ""

    @property
    def sets(self) -> set[str]:
        """The sets that it holds work on."""
        return {entry.set for entry in self.files if entry.is_work}

    @property
    def place(self) -> tuple[int, str]:
        """The run and the folder, which it shares with the rest of its assignment."""
        return self.run, self.files[0].folder.rpartition("/")[0]


def identify(
    submissions: list[Submission], people: People, settled: dict[str, list[str]]
) -> list[HandIn]:
    """Every hand-in with its students. `settled` are the instructor's rulings, by sender."""
    hand_ins: dict[tuple[int, Sender], HandIn] = {}
    for entry in sorted(submissions, key=lambda e: (e.run, len(e.sender.id), e.sender.id)):
        if entry.fault != BOOKKEEPING:
            key = entry.run, entry.sender
            hand_ins.setdefault(key, HandIn(entry.sender, entry.run)).files.append(entry)
    register = _Register(people, list(hand_ins.values()))
    for _, together in groupby(hand_ins.values(), lambda hand_in: hand_in.run):
        by_name, ruled = defaultdict(list), []
        for hand_in in together:
            hand_in.students, hand_in.late = people.by_platform(hand_in.sender, hand_in.run)
            if hand_in.sender.key in settled:
                hand_in.students = settled[hand_in.sender.key]
                ruled.append(hand_in)
            else:
                by_name[register.name_of(hand_in.sender)].append(hand_in)
        for namesakes in by_name.values():
            register.enter(namesakes)
        for hand_in in ruled:
            register.enter_ruling(hand_in)
    return list(hand_ins.values())


class _Register:
    """Takes hand-ins in the order of the downloads, so that a later one never renames anyone."""

    def __init__(self, people: People, hand_ins: list[HandIn]) -> None:
        self._people, self._listed = people, set(people.listed)
        self._neighbours = defaultdict(list)
        for hand_in in hand_ins:
            self._neighbours[hand_in.place].append(hand_in)
        self._earlier: dict[object, list[HandIn]] = defaultdict(list)
        self._shared: set[object] = set()  # names that are known to stand for several people
        self._by_id: dict[object, HandIn] = {}
        self._titles: dict[object, str] = {}
        self._taken = set(people.by_title)

    def name_of(self, sender: Sender) -> object:
        """What two senders have in common if they may be one person."""
        matches = self._people.by_name(sender)
        if len(matches) == 1:
            return matches[0]
        # In a username, even the marks between words count.
        return (sender.name.lower(),) if sender.platform == "blackboard" else words(sender.name)

    def enter(self, namesakes: list[HandIn]) -> None:
        """Decide the hand-ins of one download that bear one name."""
        name = self.name_of(namesakes[0].sender)
        earlier = self._earlier[name]
        is_first = not earlier
        for hand_in in namesakes:
            is_new = _id(hand_in.sender) not in self._by_id
            if is_new and name not in self._shared and self._is_another(hand_in, earlier):
                self._shared.add(name)
            earlier.append(hand_in)
        for hand_in in namesakes:
            known = self._by_id.get(_id(hand_in.sender))
            if hand_in.students:
                hand_in.doubt = "" if self._is_expected(hand_in.students[0]) else UNLISTED
            elif known and len(known.students) == 1:  # a group may have changed
                hand_in.students, hand_in.doubt = known.students, known.doubt
            else:
                self._decide(hand_in, name, is_first)
            if hand_in.sender.id:
                self._by_id[_id(hand_in.sender)] = hand_in

    def enter_ruling(self, hand_in: HandIn) -> None:
        """Take note if the instructor has said that a name stands for a second person."""
        name = self.name_of(hand_in.sender)
        earlier = self._earlier[name]
        if hand_in.sender.id and earlier and all(e.students != hand_in.students for e in earlier):
            self._shared.add(name)
        earlier.append(hand_in)

    def _decide(self, hand_in: HandIn, name: object, is_first: bool) -> None:
        sender, people = hand_in.sender, self._people
        is_anonymous = sender.name == ANONYMOUS.get(sender.platform)
        matches = [] if is_anonymous else people.by_name(sender)
        # A student's id on a file is enough, however many share their name.
        is_shared = name in self._shared and (bool(sender.id) or not matches)
        if len(matches) == 1 and not is_shared and not self._is_numbered(matches[0], hand_in):
            hand_in.students = matches
            hand_in.doubt = "" if self._is_expected(matches[0]) else UNLISTED
            return
        if not matches and (members := people.members(sender, hand_in.run)):
            hand_in.students, hand_in.late = members, people.lateness(sender, hand_in.run)
            return
        apart = is_shared or is_anonymous or bool(matches) or sender.platform == NAMELESS
        hand_in.students = [self._title(sender, _id(sender) if apart else name, apart)]
        if matches:
            hand_in.doubt = f"may or may not be {' or '.join(matches)}"
        elif self._listed:
            similar = [] if is_anonymous else people.suggest(sender.name)
            hand_in.doubt = UNLISTED + (f" (is it {' or '.join(similar)}?)" if similar else "")
        elif sender.platform == NAMELESS:
            hand_in.doubt = "nothing in its path names a student"
        elif is_shared and not (is_first or is_anonymous or sender.platform == "canvas"):
            hand_in.doubt = "may or may not be an earlier student of this name"

    def _is_another(self, hand_in: HandIn, earlier: list[HandIn]) -> bool:
        """Whether a new id under a known name may be a second person.

        Canvas keeps an id all term. Moodle gives a new one for each assignment, so there a second
        id is expected, but only with another set.
        """
        sender = hand_in.sender
        others = [
            other
            for other in earlier
            if other.sender.platform == sender.platform and other.sender.id != sender.id
        ]
        if not others:
            return False
        in_one_zip = hand_in.files[0].source.lower().endswith(".zip") and any(
            other.place == hand_in.place for other in others
        )
        if sender.platform == "canvas" or in_one_zip:
            return True
        sets = hand_in.sets or self._usual_set(hand_in)
        return bool(sets) and sets <= {name for other in others for name in other.sets}

    def _usual_set(self, hand_in: HandIn) -> set[str]:
        """The newest set that most of an assignment's hand-ins hold, if any holds one."""
        counts = Counter(name for other in self._neighbours[hand_in.place] for name in other.sets)
        return {max(counts, key=lambda name: (counts[name], name))} if counts else set()

    def _is_numbered(self, title: str, hand_in: HandIn) -> bool:
        neighbours = (other.sender for other in self._neighbours[hand_in.place] if other.students)
        is_moodle = hand_in.sender.platform == "moodle"
        return is_moodle and self._people.has_another_number(title, neighbours, hand_in.run)

    def _is_expected(self, title: str) -> bool:
        return not self._listed or title in self._listed or not self._people.by_title[title].ids

    def _title(self, sender: Sender, key: object, apart: bool) -> str:
        if key not in self._titles:
            title = f"{sender.name} {sender.id}".strip() if apart else sender.name
            while title in self._taken:
                title += "*"
            self._titles[key] = title
            self._taken.add(title)
        return self._titles[key]


def _id(sender: Sender) -> tuple[object, ...]:
    """A name may change under a Canvas id. Moodle's groups and people share their numbers."""
    is_enough = sender.platform == "canvas" and sender.id
    return sender.platform, sender.id, "" if is_enough else words(sender.name)
