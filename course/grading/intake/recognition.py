"""Telling from a notebook's contents which set it is for, or that it is a lecture."""

import json
from collections import Counter
from functools import cached_property
from typing import Any

from course.teaching import copies, files
from course.teaching.masters import Master, defined_in, grade_id, role

MIN_LINE = 25  # shorter lines turn up anywhere
NAME_WEIGHT = 3  # a cell's id or a function's name says more than a line of text does
ENOUGH = 9  # three such names, or nine lines

Signatures = dict[str, dict[str, int]]  # for each notebook, the weight of each sign of it


class Recogniser:
    """Knows the signs that each set has and no other does."""

    def __init__(self, masters: dict[str, Master]) -> None:
        self._masters = masters
        self._blank_copies: dict[str, str] = {}

    def set_of(self, cells: list[dict[str, Any]]) -> str:
        """The set's name. A ValueError says what the notebook is instead."""
        seen = {line.strip() for cell in cells for line in cell["source"].splitlines()}
        seen |= {f"id {cell[key]}" for cell in cells for key in ("id", "grade_id")}
        seen |= {f"def {name}" for cell in cells for name in defined_in(cell["source"])}
        if matches := _best(self._sets, seen):
            if len(matches) > 1:
                raise ValueError(f"could be for {' or for '.join(matches)}")
            return matches[0]
        if lectures := _best(self._lectures, seen):
            raise ValueError(f"is the lecture {lectures[0]}, not an exercise set")
        raise ValueError("matches no exercise set")

    def set_of_fragment(self, content: bytes) -> str:
        """The set that a damaged notebook's cell ids point to, if they point to one."""
        found = [
            name
            for name, signs in self._sets.items()
            if any(f'id": "{sign[3:]}"'.encode() in content for sign in signs if sign[:3] == "id ")
        ]
        return found[0] if len(found) == 1 else ""

    def is_untouched(self, name: str, content: bytes, fingerprint: str) -> bool:
        """Whether a notebook reads as it did when it was handed out, now or in the past."""
        try:
            stamp = json.loads(content)["metadata"]["course"]["fingerprint"]
        except (KeyError, TypeError):
            stamp = ""
        if name not in self._blank_copies:
            self._blank_copies[name] = copies.fingerprint(self._masters[name].student_copy())
        return fingerprint in (stamp, self._blank_copies[name])

    @cached_property
    def _sets(self) -> Signatures:
        signs = {}
        for name, master in self._masters.items():
            names = [f"id {grade_id(cell)}" for cell in master.cells if role(cell) != "given"]
            names += [f"def {f}" for text in master.released for f in defined_in(text)]
            signs[name] = _lines(master.released) | dict.fromkeys(names, NAME_WEIGHT)
        return _distinctive(signs)

    @cached_property
    def _lectures(self) -> Signatures:
        signs = {}
        for path in (files.shipped() / "lectures").glob("*.ipynb"):
            cells = json.loads(path.read_bytes())["cells"]
            signs[path.stem] = _lines(["".join(cell["source"]) for cell in cells])
        return _distinctive(signs)


def _lines(texts: list[str]) -> dict[str, int]:
    return {line.strip(): 1 for text in texts for line in text.splitlines() if len(line) > MIN_LINE}


def _distinctive(signs: Signatures) -> Signatures:
    shared = Counter(sign for own in signs.values() for sign in own)
    return {name: {s: w for s, w in own.items() if shared[s] == 1} for name, own in signs.items()}


def _best(signatures: Signatures, seen: set[str]) -> list[str]:
    """The best match if it is good enough, with any that score more than half as much."""
    scores = {name: sum(own[s] for s in seen & own.keys()) for name, own in signatures.items()}
    ranked = sorted(scores, key=lambda name: -scores[name])
    if not ranked:
        return []
    third = sum(signatures[ranked[0]].values()) / 3  # a short set cannot reach ENOUGH
    if scores[ranked[0]] < min(ENOUGH, max(third, 1)):
        return []
    return [name for name in ranked if scores[name] > scores[ranked[0]] / 2]
