"""Lining a submission's cells up with the master's, however the student has rearranged them."""

import re
from dataclasses import dataclass
from typing import Any

from course.teaching import names
from course.teaching.masters import BLANK_TEXT, Master, Problem, cell_id, defined_in, grade_id, role

Cell = dict[str, Any]
CHECKED = r"""\bcheck\(\s*["'](\w+)"""
STUB = r"(def \w+\([^\n]*\):\s+)?# YOUR CODE HERE(\s+raise NotImplementedError(\(\))?)?"
PROSE_WORDS = 12  # a comment of this length may be a written answer


@dataclass(frozen=True)
class Step:
    """The master's "set-up" or other "given" code, a student's "own", or a problem's "test"."""

    kind: str
    source: str = ""
    index: int | None = None  # of the cell in the submission
    problem: str = ""

    @property
    def where(self) -> str:
        """The step's name in a message."""
        return "a given cell" if self.index is None else f"cell {self.index + 1}"


class Alignment:
    """`places[i]` is the master's cell for the student's cell i, or None if it was added."""

    def __init__(self, master: Master, cells: list[Cell]) -> None:
        self.master, self.cells = master, cells
        self._roles = [role(cell) for cell in master.cells]
        self._clues: dict[str, list[int]] = {}
        for i, (cell, source) in enumerate(zip(master.cells, master.released, strict=True)):
            ids = [f"id {grade_id(cell)}", f"id {cell_id(cell, i)}"] if grade_id(cell) else []
            for clue in {*ids, *_clues(cell.cell_type, source)}:
                self._clues.setdefault(clue, []).append(i)
        self.places = [self._place(cell) for cell in cells]

    def answers(self, problem: Problem) -> list[int]:
        """The student's code cells that answer a checked problem, without blank twins."""
        master, test = self.master, self.master.cells[problem.index].source
        earlier = [i for i in range(problem.index) if self._roles[i] == "answer"]
        tested = names.used(test) | set(re.findall(CHECKED, test))
        named = [i for i in earlier if tested & self._answer_names(i)]
        wanted = named[-1:] or earlier[-1:]
        functions = {f for i in wanted for f in defined_in(master.released[i])}
        mine = [
            i
            for i, cell in enumerate(self.cells)
            if cell["cell_type"] == "code"
            and (self.places[i] in wanted or functions & defined_in(cell["source"]))
        ]
        return [i for i in mine if not self.is_blank(i)] or mine[:1]

    def steps(self) -> list[Step]:
        """What to run: the student's code in their order, with each test after its last answer."""
        master = self.master
        tests = [problem for problem in master.problems if problem.kind == "test"]
        answers = {problem.id: self.answers(problem) for problem in tests}
        first_answer = self._roles.index("answer") if "answer" in self._roles else 0
        given = [
            i
            for i, cell in enumerate(master.cells)
            if self._roles[i] == "given" and cell.cell_type == "code"
        ]
        ahead = [i for i in given if i < first_answer or i not in self.places]
        steps = [Step("set-up", master.cells[i].source) for i in ahead]
        tries = {problem.id: Step("test", problem=problem.id) for problem in tests}
        for i, (cell, place) in enumerate(zip(self.cells, self.places, strict=True)):
            if cell["cell_type"] != "code":
                continue
            is_answer = any(i in cells for cells in answers.values())
            is_test = place is not None and self._roles[place] == "test"
            only_tests = is_test and not self._adds_names(i)
            if is_answer or not (self.untouched(i) or only_tests):
                steps.append(Step("own", cell["source"], index=i))
            # The master's own version has the last word, in case it has been corrected.
            if place in given and (place not in ahead or not self.untouched(i)):
                steps.append(Step("given", master.cells[place].source))
            steps += [step for name, step in tries.items() if answers[name][-1:] == [i]]
        # A failed test gets a second go at the end, for answers that use something defined later.
        return steps + list(tries.values())

    def written(self, problem: Problem) -> list[int]:
        """The student's cells that make up a written answer."""
        if problem.kind == "task":
            return list(range(len(self.cells)))
        return [i for i in self._around(problem) if self._has_writing(i)]

    def has_place_for(self, problem: Problem) -> bool:
        """Whether the cell for a written answer is still there."""
        return any(
            self.places[i] == problem.index or self.cells[i]["source"].strip() == BLANK_TEXT
            for i in self._around(problem)
        )

    def strays(self, problem: Problem) -> list[int]:
        """Work that belongs to no problem, and so may be the answer to one that looks blank."""
        claimed = set[int]()
        for other in self.master.problems:
            if other.kind != "task":
                claimed.update(self.answers(other) if other.kind == "test" else self.written(other))
        free = [i for i in range(len(self.cells)) if i not in claimed and self._is_added_to(i)]
        if problem.kind != "test":
            return [i for i in free if _is_prose(self.cells[i])]
        wanted = set(re.findall(CHECKED, self.master.cells[problem.index].source))
        in_use = self.needs("\n".join(self.cells[i]["source"] for i in sorted(claimed)))
        near = range(self.question(problem), problem.index + 1)

        def may_answer(i: int) -> bool:
            source = self.cells[i]["source"]
            above = next((p for p in reversed(self.places[: i + 1]) if p is not None), None)
            if above in near or wanted & names.bound(source):
                return True
            return self.places[i] is None and bool(defined_in(source) - in_use)

        return [i for i in free if may_answer(i)]

    def needs(self, source: str) -> set[str]:
        """The names that some code uses, itself or through the student's other cells."""
        code = [cell["source"] for cell in self.cells if cell["cell_type"] == "code"]
        needed, more = set[str](), set(names.used(source))
        while more:
            needed |= more
            more = {n for c in code if names.bound(c) & more for n in names.used(c)} - needed
        return needed

    def earlier_test(self, name: str, forbidden: bool) -> str | None:
        """The student's own test cell, if their copy asks the problem differently from the master.

        A test that has changed counts only when the answer used what is now `forbidden`.
        """
        problem = next(problem for problem in self.master.problems if problem.id == name)
        question = self.question(problem)
        tests = [c["source"] for c, p in self._placed() if p == problem.index]
        asked = [i for i, place in enumerate(self.places) if place == question]
        reworded = any(not self.untouched(i) and not self._is_added_to(i) for i in asked)
        if reworded or forbidden and tests and "forbid" not in tests[0]:
            return tests[0] if tests else ""
        return None

    def untouched(self, i: int) -> bool:
        """Whether the student's cell i is as it was handed out."""
        place = self.places[i]
        if place is None:
            return False
        return self.cells[i]["source"].split() == self.master.released[place].split()

    def question(self, problem: Problem) -> int:
        """The master's cell that asks a problem: the last text that is handed out before it."""
        asked = [
            i for i in range(problem.index) if self._roles[i] == "given" and self.master.released[i]
        ]
        return problem.index if problem.kind == "task" or not asked else asked[-1]

    def _place(self, cell: Cell) -> int | None:
        for clue in (
            f"id {cell['grade_id']}",
            f"id {cell['id']}",
            *_clues(cell["cell_type"], cell["source"]),
        ):
            if len(found := self._clues.get(clue, [])) == 1:
                return found[0]
        return None

    def is_blank(self, i: int) -> bool:
        """Whether an answer is as it was handed out, in this version of the set or another."""
        return self.untouched(i) or bool(re.fullmatch(STUB, self.cells[i]["source"].strip()))

    def _placed(self) -> list[tuple[Cell, int | None]]:
        return list(zip(self.cells, self.places, strict=True))

    def _answer_names(self, i: int) -> set[str]:
        """What the master's answer cell i provides. Its own imports are not part of that."""
        source = self.master.cells[i].source
        return set(names.bound(re.sub(r"(?m)^(import|from) [^(\n]*$", "", source)))

    def _around(self, problem: Problem) -> list[int]:
        """The student's cells from a written question up to the next cell of the master's."""
        ours, inside, found = (problem.index, self.question(problem)), False, []
        for i, place in enumerate(self.places):
            inside = inside if place is None else place in ours
            if inside:
                found.append(i)
        return found

    def _adds_names(self, i: int) -> bool:
        """Whether the student's cell i defines something that the master's does not."""
        place = self.places[i]
        ours = "" if place is None else self.master.released[place]
        return not names.bound(self.cells[i]["source"]) <= names.bound(ours)

    def _has_writing(self, i: int) -> bool:
        cell = self.cells[i]
        if cell["source"].strip() in ("", BLANK_TEXT):
            return bool(cell.get("attachments"))
        place = self.places[i]
        return place is None or self._roles[place] != "given" or not self.untouched(i)

    def _is_added_to(self, i: int) -> bool:
        """Whether cell i has something of the student's. An earlier wording of a cell does not."""
        place = self.places[i]
        if not self._has_writing(i) or self.is_blank(i):
            return False
        if place is None or self._roles[place] == "answer":
            return True
        if self._roles[place] == "test":
            source = self.cells[i]["source"]
            return bool(defined_in(source) - names.used(source))  # a test uses its own helpers
        theirs = iter(re.findall(r"\w+", self.cells[i]["source"]))
        return all(word in theirs for word in re.findall(r"\w+", self.master.released[place]))


def _is_prose(cell: Cell) -> bool:
    if cell["cell_type"] != "code":
        return True
    source = cell["source"]
    remarks = " ".join(
        re.findall(r"""(?m)^\s*#.*|^\s*print\(.*|^["'].*|^[A-Z][\w ,.']*$""", source)
    )
    only_remarks = all(line.lstrip()[:1] in ("#", "") for line in source.splitlines())
    return (
        only_remarks
        or '"""' in source
        and not defined_in(source)
        or len(remarks.split()) >= PROSE_WORDS
    )


def _clues(cell_type: str, source: str) -> list[str]:
    """What identifies a cell that has lost its metadata, with the surest clue first."""
    if not source.strip():
        return []
    whole = [f"text {' '.join(source.split())}"]
    if cell_type != "code":
        heading = re.sub(r"\(.*", "", source.strip().splitlines()[0])  # its points may have changed
        return whole + [f"heading {heading}"] * heading.startswith("#")
    checked = re.findall(f"^{CHECKED}", source, re.MULTILINE)
    return (
        whole
        + [f"def {name}" for name in sorted(defined_in(source))]
        + [f"check {name}" for name in checked]
    )
