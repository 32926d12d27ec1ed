"""Who a file says that it is from, when no platform named it: its folder's name, or its own."""

import re
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

from course.grading.intake import platforms
from course.grading.intake.submissions import NOT_A_NOTEBOOK, Sender, Submission

NAMELESS = "nameless"  # in place of a platform
COPY = re.compile(r"\s*\(\d+\)|[ _-]+copy ?\d*$|\.new\d*$", re.IGNORECASE)
WORDS = "hw|homework|week|exercises?|ex|ps|set|lectures?|assignment|submissions?|solutions?|answers"
GENERIC = re.compile(
    rf"(?<![^\W_])(?:(?:{WORDS})[ _-]?\d{{0,2}}|final|draft|late|downloads?|untitled\d*|v\d)"
    r"(?![^\W_])",
    re.IGNORECASE,
)


def name_all(found: list[Submission], sets: list[str], source: Path) -> None:
    """Give each file of one download its sender."""
    platforms.read_names(found)
    plain = [e for e in found if not e.sender.platform and e.fault != platforms.BOOKKEEPING]
    namer = _Namer(plain, sets)
    wrappers = namer.wrappers(source.stem)
    for entry in plain:
        named, around = namer.sender(entry, wrappers), entry.path.split("/")[:wrappers]
        entry.sender = Sender(named.name, also=(*named.also, *around))
    if len(plain) == len(found) and not _several_people([(e.sender, e.set) for e in plain]):
        _consider_the_source(plain, source.stem, namer.without_generic(source.stem))
    for entry in plain:
        if not entry.sender.name:  # two of these must never pass for one student
            entry.sender = Sender(_stem(entry.path.rpartition("/")[2]), NAMELESS, entry.code)
    _attach_loose_files(plain)


class _Namer:
    def __init__(self, found: list[Submission], sets: list[str]) -> None:
        self._found, self._numbered = found, _numbered_sets(found)
        names = "|".join(map(re.escape, sorted(sets, key=len, reverse=True)))
        self._set_names = re.compile(rf"(?<![^\W_])({names})(?![^\W_])(-\d$)?", re.IGNORECASE)

    def wrappers(self, source_name: str) -> int:
        """How many folders around everything are the zip's own, or hold several people's work."""
        paths, depth = [entry.path.split("/") for entry in self._found], 0
        while paths and all(len(p) > depth + 1 and p[depth] == paths[0][depth] for p in paths):
            inside = [(self.sender(entry, depth + 1), entry.set) for entry in self._found]
            named = any(sender.name and name for sender, name in inside)
            if not _several_people(inside) and not (named and paths[0][depth] == source_name):
                break
            depth += 1
        return depth

    def sender(self, entry: Submission, wrappers: int) -> Sender:
        *folders, name = entry.path.split("/")[wrappers:]
        for folder in folders:
            if self.without_generic(folder):
                return Sender(COPY.sub("", folder).strip(), also=(self.without_generic(folder),))
        stem = name = _stem(name)
        if entry.set in self._numbered and entry.set not in stem:
            name = _number(entry.set).sub("", stem)
        name = self.without_generic(name)
        return Sender(name, also=() if name == stem else (stem,))

    def without_generic(self, text: str) -> str:
        return GENERIC.sub("", self._set_names.sub("", COPY.sub("", text))).strip(" _-.")


def _several_people(named: list[tuple[Sender, str]]) -> bool:
    """Whether some set was handed in under two names."""
    pairs = {(sender.name, name) for sender, name in named if sender.name and name}
    return len(pairs) > len({name for _, name in pairs})


def _consider_the_source(found: list[Submission], source_name: str, name: str) -> None:
    """One student's zip or folder may be all that names them."""
    notebooks = [entry for entry in found if entry.set] or found
    their_folder = all(not e.sender.name or e.path.startswith("exercises/") for e in notebooks)
    for entry in found:
        if name and their_folder:
            entry.sender = Sender(name, also=(source_name, entry.sender.name))
        elif entry.set:
            entry.sender = Sender(entry.sender.name, also=(*entry.sender.also, source_name, name))


def _attach_loose_files(found: list[Submission]) -> None:
    """A file with no notebook under its name goes with the one student's notebook that names it."""
    with_notebooks = {entry.sender.name: entry.sender for entry in found if entry.set}
    wanted_by = defaultdict(set)
    for entry in found:
        for name in entry.mentions:
            wanted_by[PurePosixPath(name).name].add(entry.sender)
    for entry in found:
        wanting = wanted_by[PurePosixPath(entry.path).name]
        if entry.sender.name in with_notebooks and not entry.set:
            entry.sender = with_notebooks[entry.sender.name]
        elif entry.fault == NOT_A_NOTEBOOK and len(wanting) == 1:
            (entry.sender,) = wanting


def _stem(name: str) -> str:
    return re.sub(r"(\.ipynb)+(\.\w+)?$|\.\w+$", "", name, flags=re.IGNORECASE)


def _number(set_name: str) -> re.Pattern[str]:
    number = re.escape(set_name.partition("_")[0].lstrip("0"))
    return re.compile(rf"(?<![^\W_])0?{number}(?![^\W_])")


def _numbered_sets(found: list[Submission]) -> set[str]:
    """Sets whose number is in most of their files' names, where it cannot be a student's own."""
    votes: Counter[str] = Counter()
    for entry in found:
        if entry.set:
            has_number = _number(entry.set).search(entry.path.rpartition("/")[2])
            votes[entry.set] += 1 if has_number else -1
    return {name for name, vote in votes.items() if vote > 0}
