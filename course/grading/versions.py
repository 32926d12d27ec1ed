"""The versions of one student's work on one set, and which of them counts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from course.grading.intake.submissions import NOT_A_NOTEBOOK, Submission
from course.grading.ownership import Holding
from course.grading.running.marking import AWAITING, Result
from course.grading.workbook import COUNT, SET_ASIDE

MAX_OWN_FILES = 200
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages")
TEXTS = (".txt", ".md", ".tex", ".html")  # the last is also a platform's box for typed text
PICTURES = (".jpg", ".jpeg", ".png", ".heic")


@dataclass(eq=False)
class Version:
    """Notebooks that read the same, oldest first, and the student's other files by their paths."""

    copies: list[Holding]
    own_files: dict[str, Submission] = field(default_factory=dict)

    @property
    def file(self) -> Submission:
        """The copy that is marked and shown, which has the newest outputs."""
        return self.copies[-1].file

    @property
    def documents(self) -> list[str]:
        """Other files that may hold answers: documents, and texts or pictures that go unused."""
        used = {posixpath.basename(name) for name in self.file.mentions}

        def may_answer(path: str) -> bool:
            # A hand-out has texts of its own, above its notebooks and among its data.
            is_text = path.lower().endswith(TEXTS) and not path.startswith(("../", "data/"))
            is_unused = posixpath.basename(path) not in used
            return is_unused and (is_text or path.lower().endswith(PICTURES))

        return [p for p in self.own_files if p.lower().endswith(DOCUMENTS) or may_answer(p)]

    @property
    def action(self) -> str:
        """The instructor's ruling on any of its copies."""
        actions = {holding.action for holding in self.copies}
        return next((action for action in (COUNT, SET_ASIDE) if action in actions), "")


def versions_of(holdings: list[Holding]) -> dict[str, list[Version]]:
    """One student's notebooks, as versions by set."""
    others = [h.file for h in holdings if h.file.fault == NOT_A_NOTEBOOK and h.action != SET_ASIDE]
    alike = defaultdict(list)
    for holding in holdings:
        if holding.file.set:
            alike[holding.file.set, holding.file.fingerprint].append(holding)
    versions = defaultdict(list)
    for (name, _), copies in alike.items():
        version = Version(sorted(copies, key=lambda h: (h.file.run, h.file.order, h.file.last)))
        version.own_files = _own_files(version.file, others)
        versions[name].append(version)
    return versions


def choose(
    versions: list[Version], result_of: Callable[[Version], Result], chosen: dict[str, int]
) -> tuple[Version | None, list[str]]:
    """The version that counts, if one does, and what the instructor has still to decide.

    `chosen` gives the run after which the instructor chose a file.
    """
    versions = [version for version in versions if version.action != SET_ASIDE]
    if len(versions) <= 1:
        return (versions[0] if versions else None), []
    results = {version: result_of(version) for version in versions if not version.file.untouched}
    attempts = [version for version, result in results.items() if _attempted(result)]
    if picked := [version for version in versions if version.action == COUNT]:
        return _picked(picked, attempts, chosen)
    if not attempts:
        return versions[-1], []
    sure = [version for version in attempts if _is_surely_work(results[version])] or attempts
    latest, notes = _latest(sure, results)
    for version in attempts:
        if latest and version not in sure and version.file.run >= latest.file.run:
            notes.append(
                f"no answer was found in {version.file.code}, so {latest.file.code} counts"
            )
    return latest, notes


def _attempted(result: Result) -> set[str]:
    return {name for name, outcome in result.outcomes.items() if outcome.attempted}


def _is_surely_work(result: Result) -> bool:
    """A blank copy with a name typed into it leaves a doubt, but no more than that."""
    return any(
        outcome.attempted
        and outcome.cells
        and (outcome.mark is not None or outcome.note == AWAITING)
        for outcome in result.outcomes.values()
    )


def _latest(
    attempts: list[Version], results: dict[Version, Result]
) -> tuple[Version | None, list[str]]:
    time = _clock(attempts)
    attempts.sort(key=lambda version: min(map(time, _files(version))))
    rivals = _rivals(attempts, time)
    if len(rivals) > 1:
        return _undecided(rivals, attempts)
    (latest,) = rivals
    notes = []
    for other in attempts:
        if other is latest:
            continue
        if max(map(time, _files(other))) > max(map(time, _files(latest))) and other.file.present:
            notes.append(f"the earlier {other.file.code} came again after {latest.file.code}")
        elif lost := sorted(_attempted(results[other]) - _attempted(results[latest])):
            notes.append(f"{latest.file.code} lacks {', '.join(lost)}, which {other.file.code} has")
    return latest, notes


def _files(version: Version) -> list[Submission]:
    return [holding.file for holding in version.copies]


def _clock(versions: list[Version]) -> Callable[[Submission], tuple[int, int]]:
    """The platform's order of attempts if it has one for them all, and else that of the runs."""
    entries = [entry for version in versions for entry in _files(version)]
    if all(entry.order for entry in entries) and len({e.sender.platform for e in entries}) == 1:
        return lambda entry: (entry.order, entry.run)
    return lambda entry: (0, entry.run)


def _rivals(
    attempts: list[Version], time: Callable[[Submission], tuple[int, int]]
) -> list[Version]:
    """The newest version, and those that came with it, less any since taken out of that folder."""
    newest = min(_files(attempts[-1]), key=time)
    last_seen = {}
    for version in attempts:
        beside = [e.last for e in _files(version) if e.came_with(newest) or time(e) == time(newest)]
        if beside:
            last_seen[version] = max(beside)
    return [version for version, last in last_seen.items() if last == max(last_seen.values())]


def _undecided(rivals: list[Version], attempts: list[Version]) -> tuple[Version | None, list[str]]:
    """Work that was marked before the rivals came goes on counting."""
    names = " and ".join(f"{version.file.path} ({version.file.code})" for version in rivals)
    newest = attempts[-1].copies[0].file.run
    earlier = [version for version in attempts if version.copies[0].file.run < newest]
    if earlier and len(_rivals(earlier, _clock(earlier))) == 1:
        kept = earlier[-1]
        return kept, [f"{len(rivals)} files for one set, so {kept.file.code} still counts: {names}"]
    return None, [f"{len(rivals)} files for one set, so none is marked: {names}"]


def _picked(
    picked: list[Version], attempts: list[Version], chosen: dict[str, int]
) -> tuple[Version, list[str]]:
    def since(version: Version) -> int:
        return max(chosen.get(entry.code, 0) for entry in _files(version))

    last = max(picked, key=since)
    if any(since(other) == since(last) for other in picked if other is not last):
        return last, [f"{' and '.join(v.file.code for v in picked)} are each chosen to count"]
    later = [v for v in attempts if v is not last and v.copies[0].file.run > since(last)]
    return last, [f"{version.file.code} came after you chose {last.file.code}" for version in later]


def _own_files(notebook: Submission, others: list[Submission]) -> dict[str, Submission]:
    """What came with a notebook, and any other file of its student's that it asks for by name."""
    beside = [
        entry
        for entry in others
        if entry.digest and entry.sender.key == notebook.sender.key and entry.came_with(notebook)
    ]
    own = {}
    for name in notebook.mentions if others else ():
        wanted = posixpath.basename(name)
        found = [entry for entry in others if entry.digest and _is_called(entry, wanted)]
        if found:
            own[posixpath.normpath(name)] = max(
                found, key=lambda e: (e in beside, _path(e, notebook) == name, e.last, e.order)
            )
    for entry in sorted(beside, key=lambda entry: -entry.last):
        own.setdefault(_path(entry, notebook), entry)
    inside = [path for path in own if not re.match(r"/|~|\w+:|\.\./\.\./", path)]
    return {path: own[path] for path in inside[:MAX_OWN_FILES]}


def _path(entry: Submission, notebook: Submission) -> str:
    return posixpath.relpath(f"/{entry.name}", posixpath.dirname(f"/{notebook.name}"))


def _is_called(entry: Submission, wanted: str) -> bool:
    name = posixpath.basename(entry.name)
    # Canvas puts -1 after a name that the student has used before.
    first_used = re.sub(r"-\d+(?=\.\w+$)", "", name) if entry.sender.platform == "canvas" else name
    return wanted in (name, first_used)
