"""Whose file is it? The names that Moodle, Canvas and students give to files and folders."""

import re
from collections import Counter

from course.grading.intake.submissions import Submission

MOODLE = re.compile(r"(.+?)_\d+_assignsubmission_")
CANVAS = re.compile(r"([^_]+?)_(?:LATE_|late_)?(\d{3,})_\d{3,}_")
COPY = re.compile(r"\s*\(\d+\)|[ _-]+copy ?\d*$|\.new\d*$", re.IGNORECASE)
WORDS = "hw|homework|week|exercises?|ex|ps|set|lecture|assignment|submissions?|solutions?|answers"
GENERIC = re.compile(
    rf"(?<![^\W_])(?:(?:{WORDS})[ _-]?\d{{0,2}}|final|draft|late|downloads?|untitled\d*|v\d)"
    r"(?![^\W_])",
    re.IGNORECASE,
)


def label_all(found: list[Submission], sets: list[str], source_name: str) -> None:
    """Give each submission the label of its student."""
    paths = [entry.path.split("/") for entry in found]
    numbered = _numbered_sets(found)

    def labels() -> list[str]:
        pairs = zip(paths, found, strict=True)
        return [
            _label(parts, sets, entry.set if entry.set in numbered else "")
            for parts, entry in pairs
        ]

    # A folder around everything is no student's, if it is the zip's or holds several people's work.
    while paths and all(len(parts) > 1 and parts[0] == paths[0][0] for parts in paths):
        outer, paths = paths, [parts[1:] for parts in paths]
        people = {
            label for label, entry in zip(labels(), found, strict=True) if label and entry.set
        }
        if len(people) < 2 and not (people and outer[0][0] == source_name):
            paths = outer
            break
    canvas = {(m[1], m[2]) for parts in paths if (m := CANVAS.match(parts[0]))}
    namesakes = Counter(name for name, _ in canvas)
    for entry, parts, label in zip(found, paths, labels(), strict=True):
        if (match := CANVAS.match(parts[0])) and namesakes[match[1]] > 1:
            label = f"{label} {match[2]}"
        entry.label = label or _stem(parts[-1])


def _label(parts: list[str], sets: list[str], numbered: str) -> str:
    for part in parts:
        if match := MOODLE.match(part) or CANVAS.match(part):
            return match[1]
    for folder in parts[:-1]:
        if _without_generic(folder, sets):
            return COPY.sub("", folder).strip()
    stem = _stem(parts[-1])
    return _without_generic(
        _number(numbered).sub("", stem) if numbered and numbered not in stem else stem, sets
    )


def _stem(name: str) -> str:
    return re.sub(r"(\.ipynb)+(\.\w+)?$|\.\w+$", "", name, flags=re.IGNORECASE)


def _without_generic(text: str, sets: list[str]) -> str:
    text = COPY.sub("", text)
    for name in sorted(sets, key=len, reverse=True):
        text = re.sub(
            rf"(?<![^\W_]){re.escape(name)}(?![^\W_])(-\d$)?", "", text, flags=re.IGNORECASE
        )
    return GENERIC.sub("", text).strip(" _-.")


def _number(set_name: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<![^\W_])0?{re.escape(set_name.partition('_')[0].lstrip('0'))}(?![^\W_])"
    )


def _numbered_sets(found: list[Submission]) -> set[str]:
    """Sets whose number is in most of their files' names, where it cannot be a student's own."""
    votes: Counter[str] = Counter()
    for entry in found:
        if entry.set:
            votes[entry.set] += (
                1 if _number(entry.set).search(entry.path.rpartition("/")[2]) else -1
            )
    return {name for name, vote in votes.items() if vote > 0}
