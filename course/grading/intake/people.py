"""The people on the class list and in the platforms' exports, and exact ways of finding them."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from course.grading.intake.class_list import CANVAS_ID, PARTICIPANT, ClassList, Person
from course.grading.intake.platforms import ANONYMOUS
from course.grading.intake.submissions import Sender

MIN_LIKENESS = 0.75  # for a suggestion, which decides nothing
MAX_SUGGESTIONS = 3

Words = tuple[str, ...]


def words(name: str) -> Words:
    """A name without what file names lose: case, separators and apostrophes. Accents count."""
    text = re.sub(r"""['’"/]""", "", unicodedata.normalize("NFC", name).lower())
    return tuple(re.findall(r"[^\s_,.-]+", text)) or (name,)


class People:
    """Gives each person a title, which is their name, with an id if another has that name too."""

    def __init__(
        self, listed: list[Person], exports: list[ClassList], regrouped: Sequence[ClassList] = ()
    ) -> None:
        self.by_title: dict[str, Person] = {}
        self._index: dict[tuple[str, object], list[str]] = defaultdict(list)
        self._namesakes = Counter(person.name for person in listed)
        self.listed = [self._add(person) for person in listed]
        self._suggestible: dict[str, list[str]] = {}
        self._exports, self._regrouped = exports, regrouped
        self._numbers: list[dict[str, tuple[str, Person]]] = []
        for export in exports:
            names = Counter(person.name for person in export.people)
            self._numbers.append(
                {p.number: (self._same_as(p, names) or self._add(p), p) for p in export.people}
            )
            for title, person in self._numbers[-1].values():
                for group in _as_folders(person.groups):
                    self._index["team", (id(export), group)].append(title)
        for earlier in regrouped:
            names = Counter(person.name for person in earlier.people)
            for person in (person for person in earlier.people if person.groups):
                title = self._same_as(person, names) or self._add(replace(person, groups=[]))
                for group in person.groups:
                    self._index["group", (earlier.run, "".join(words(group)))].append(title)

    def find(self, text: str) -> list[str]:
        """Everyone whose title, name or id is exactly `text`."""
        if text in self.by_title:
            return [text]
        return self._by_name(text) or self._look_up("id", text.lower())

    def numbers(self, export: ClassList) -> dict[str, tuple[str, Person]]:
        """The title and the line that go with each number in one export."""
        return next(n for n, e in zip(self._numbers, self._exports, strict=True) if e is export)

    def by_platform(self, sender: Sender, run: int) -> tuple[list[str], str]:
        """Who a platform's own id stands for, with what its export says of their lateness."""
        for export, numbers in self._nearest(sender.platform, run):
            title, person = numbers.get(sender.id, ("", None))
            if person and (export.platform == "canvas" or self._is_them(sender, export, run)):
                return [title], person.late
        return [], ""

    def members(self, sender: Sender, run: int) -> list[str]:
        """A group's members, by the nearest worksheet or else by the class list of the time."""
        for export, _ in self._nearest(sender.platform, run):
            if found := self._group(export, sender):
                return found
        group = "".join(words(sender.name))
        until = next((earlier.run for earlier in self._regrouped if run < earlier.run), None)
        return self._look_up("group", (until, group)) or self._look_up("group", group)

    def lateness(self, sender: Sender, run: int) -> str:
        """What the nearest worksheet that has a group says of its lateness."""
        for export, numbers in self._nearest(sender.platform, run):
            if members := self._group(export, sender):
                return next(person.late for title, person in numbers.values() if title in members)
        return ""

    def is_in(self, export: ClassList, sender: Sender, run: int) -> bool:
        """Whether a worksheet has a sender's number, or is the nearest to name their group."""
        if self._is_them(sender, export, run):
            return True
        if not self._group(export, sender):
            return False
        nearest = (e for e, _ in self._nearest(sender.platform, run) if self._group(e, sender))
        return next(nearest, None) is export

    def by_name(self, sender: Sender) -> list[str]:
        """Everyone who has exactly the name, or the id, that a file gives."""
        if sender.platform == "canvas":
            found = self._look_up("canvas", "".join(words(sender.name)))
            # With Canvas's own ids at hand, a student who has another id is somebody else.
            found = [title for title in found if CANVAS_ID not in self.by_title[title].ids]
            return [t for t in found if sender.id in self.by_title[t].ids.values()] or found
        if sender.platform == "blackboard":
            names = [name.lower() for name in (sender.name, *sender.also)]
            return [t for n in names for t in self._look_up("id", n) or self._look_up("mailbox", n)]
        if sender.platform in ("moodle", "brightspace"):
            return self._by_name(sender.name)
        texts = [text for text in (sender.name, *sender.also) if text]
        return list(dict.fromkeys(t for text in texts for t in self._named_by_hand(text)))

    def has_another_number(self, title: str, neighbours: Iterable[Sender], run: int) -> bool:
        """Whether `title` is in the very worksheet that numbers these neighbours."""
        for sender in neighbours:
            for export, numbers in self._nearest(sender.platform, run):
                if self._is_them(sender, export, run):
                    return any(title == other for other, _ in numbers.values())
        return False

    def suggest(self, text: str) -> list[str]:
        """Listed people whom `text` resembles."""
        if not self._suggestible:
            for title in self.listed:
                person = self.by_title[title]
                mailboxes = [value.partition("@")[0] for value in person.ids.values()]
                for spelling in (*_as_canvas_writes(person), *mailboxes):
                    self._suggestible.setdefault(_loosely(spelling), []).append(title)
        loose = _loosely(text)
        close = difflib.get_close_matches(loose, self._suggestible, MAX_SUGGESTIONS, MIN_LIKENESS)
        found = self._suggestible.get(loose) or [t for c in close for t in self._suggestible[c]]
        for word in () if found else words(text):
            found += self._look_up("id", word) + self._look_up("word", _loosely(word))
        return [title for title, _ in Counter(found).most_common(MAX_SUGGESTIONS)]

    def _add(self, person: Person) -> str:
        title, n = person.name, 0
        is_shared = self._namesakes[title] > 1 or title in self.by_title
        if is_shared and (person.ids or person.number):
            title = f"{person.name} ({min(person.ids.values(), default=person.number)})"
        while title in self.by_title or (is_shared and title == person.name):
            n += 1
            title = f"{person.name} ({n})"
        self.by_title[title] = person
        keys: list[tuple[str, object]] = [
            ("exact", person.name),
            ("name", words(_given_name_first(person))),
            ("joined", "".join(words(_given_name_first(person)))),
            ("turned", words(person.surname_first or person.name)),
            ("turned", words(person.name)),
            *[("canvas", spelling) for spelling in _as_canvas_writes(person)],
            *[("id", value.lower()) for value in person.ids.values()],
            *[("mailbox", value.lower().partition("@")[0]) for value in person.ids.values()],
            *[("word", _loosely(word)) for word in words(person.name)],
            *[("group", "".join(words(g))) for g in person.groups if not person.number],
        ]
        for key in dict.fromkeys(keys):
            self._index[key].append(title)
        return title

    def _same_as(self, person: Person, names: Counter[str]) -> str:
        """The title that a line of an export has already, by a shared id or an unshared name."""
        for kind, value in person.ids.items():
            found = [
                title
                for title in self._look_up("id", value.lower())
                if self.by_title[title].ids.get(kind, "").lower() == value.lower()
                or "@" in value
                or title in self._by_name(person.name)
            ]
            if len(found) == 1:
                return found[0]
        found = self._by_name(_given_name_first(person))
        if same_number := [t for t in found if self.by_title[t] == person]:
            return same_number[0]
        if len(found) != 1 or names[person.name] > 1:
            return ""
        return "" if person.ids.keys() & self.by_title[found[0]].ids.keys() else found[0]

    def _is_them(self, sender: Sender, export: ClassList, run: int) -> bool:
        """A number may be a group's or another assignment's, so the name must bear it out."""
        _, person = self.numbers(export).get(sender.id, ("", None))
        if not person:
            return False
        prefix = PARTICIPANT.fullmatch(export.rows[person.row][0].strip())
        hidden = (ANONYMOUS["moodle"], prefix[1] if prefix else "")
        if words(sender.name) in map(words, (person.name, *hidden)):
            return True
        if self._group(export, sender):
            return False
        shared = set(map(_loosely, words(sender.name))) & set(map(_loosely, words(person.name)))
        # Part of a name is enough only in the worksheet that came with the download.
        is_alike = shared if export.run == run else _loosely(sender.name) == _loosely(person.name)
        return export.anonymous or (bool(is_alike) and not self._by_name(sender.name))

    def _group(self, export: ClassList, sender: Sender) -> list[str]:
        return self._look_up("team", (id(export), sender.name))

    def _nearest(
        self, platform: str, run: int
    ) -> list[tuple[ClassList, dict[str, tuple[str, Person]]]]:
        """A platform's exports: first those given with or after a run, and then earlier ones."""
        pairs = zip(self._exports, self._numbers, strict=True)
        own = [pair for pair in pairs if pair[0].platform == platform]
        return sorted(own, key=lambda pair: (pair[0].run < run, abs(pair[0].run - run)))

    def _named_by_hand(self, text: str) -> list[str]:
        return self.find(text) or self._look_up("joined", text.lower())

    def _by_name(self, name: str) -> list[str]:
        return (
            self._look_up("exact", name)
            or self._look_up("name", words(name))
            or self._look_up("turned", words(name))
        )

    def _look_up(self, kind: str, key: object) -> list[str]:
        return list(self._index.get((kind, key), ()))


def _given_name_first(person: Person) -> str:
    if "," not in person.name:
        return person.name
    surname, _, given = person.surname_first.partition(",")
    return f"{given} {surname}".strip() or person.name


def _as_canvas_writes(person: Person) -> list[str]:
    """Surname first, with nothing between. If the list does not show the surname, every way."""
    parts = words(person.surname_first or person.name)
    turns = range(1 if person.surname_first else len(parts))
    return ["".join(parts[i:] + parts[:i]) for i in turns]


def _as_folders(groups: list[str]) -> list[str]:
    """Groups' names as Moodle cleans them for a folder."""
    return [re.sub(r"""[&<>"`|':\\/]""", "", group).replace("_", " ") for group in groups]


def _loosely(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())
