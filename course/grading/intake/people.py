"""The class list, and matching the names on files and in spreadsheets to it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from course.grading.reports import sheets

HEADINGS = {
    "name": "name student studentname fullname",
    "first": "first firstname givenname forename",
    "last": "last lastname surname familyname",
    "id": "id idnumber studentid studentnumber username login sisuserid sisloginid "
    "email emailaddress",
}
KINDS = {word: kind for kind, words in HEADINGS.items() for word in words.split()}


def key(name: str) -> str:
    """A name without case, accents, spaces or punctuation, all of which file names lose."""
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if c.isalnum()) or name


def read_class_list(path: Path) -> dict[str, list[str]]:
    """Each student's name, with the ids and addresses that also stand for them."""
    rows = [(n, row) for n, row in sheets.rows_of(path, headings=set(KINDS), key=key) if any(row)]
    top = next(
        (i for i, (_, row) in enumerate(rows) if any(key(cell) in KINDS for cell in row)), None
    )
    if top is None and any(any(row[1:]) for _, row in rows):
        raise ValueError(
            f"{path} needs a row of headings: name (or first name and last name), and any of id, "
            "username and email"
        )
    kinds = ["name"] if top is None else [KINDS.get(key(cell)) for cell in rows[top][1]]
    people = []
    for _, row in rows[0 if top is None else top + 1 :]:
        given: dict[str | None, list[str]] = defaultdict(list)
        for kind, cell in zip(kinds, row, strict=False):
            given[kind] += [cell] * bool(cell)
        name = " ".join(given["name"][:1] or given["first"] + given["last"] or given["id"][:1])
        repeats_headings = top is not None and row == rows[top][1]
        if (
            any(map(str.isalnum, name)) and key(name) != "pointspossible" and not repeats_headings
        ):  # Canvas adds that row
            people.append((name, tuple(sorted(given["id"]))))
    people = list(dict.fromkeys(people))
    if not people:
        raise ValueError(f"{path} lists no students")
    namesakes = Counter(name for name, _ in people)
    return {
        f"{name} ({ids[0]})" if ids and namesakes[name] > 1 else name: [name, *ids]
        for name, ids in people
    }


class People:
    """Turns any label into one name for each student: that on the class list, if there is one."""

    def __init__(self, class_list: dict[str, list[str]]) -> None:
        self.listed = list(class_list)
        self._unlisted: dict[str, str] = {}
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for person, (name, *ids) in class_list.items():
            words = re.findall(r"[^\s,]+", name)
            turns = [words[i:] + words[:i] for i in range(len(words))]  # surname first, or last
            for alias in (person, *map("".join, turns), *ids, *(i.partition("@")[0] for i in ids)):
                self._aliases[key(alias)].add(person)

    def name(self, label: str, path: str = "") -> str:
        """The student that a label, or failing that a part of a file's path, stands for."""
        for guesses in ([label], _runs(label), _runs(path)):
            matches = [self._aliases.get(key(guess), set()) for guess in guesses]
            certain = {person for match in matches if len(match) == 1 for person in match}
            if len(certain) == 1:
                return certain.pop()
        return self._unlisted.setdefault(key(label), label)


def _runs(text: str) -> Iterable[str]:
    """Every run of neighbouring words that is long enough not to match by chance."""
    words = re.findall(r"[^\W_]+", text)
    runs = ("".join(words[i : i + n]) for i in range(len(words)) for n in range(1, 6))
    return [run for run in runs if len(run) >= 4]
