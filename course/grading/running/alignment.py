"""Lining a submission's cells up with the master's, however the student has rearranged them."""

import re
from dataclasses import dataclass
from typing import Any

from course.grading.intake.submissions import defined_in
from course.teaching.masters import BLANK_TEXT, Master, Problem, cell_id, grade_id, role

Cell = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """Code to run: the master's "given" code, a student's "own", or the "test" of a problem."""

    kind: str
    source: str
    number: int = 0  # of the cell in the submission, from 1
    problem: str = ""


class Alignment:
    """`places[i]` is the master's cell for the student's cell i, or None if it was added."""

    def __init__(self, master: Master, cells: list[Cell]) -> None:
        self.master, self.cells = master, cells
        self._roles = [role(cell) for cell in master.cells]
        self._clues: dict[str, list[int]] = {}
        for i, (cell, source) in enumerate(zip(master.cells, master.released, strict=True)):
            names = [f"id {grade_id(cell)}", f"id {cell_id(cell, i)}"] if grade_id(cell) else []
            for clue in {*names, *_clues(cell.cell_type, source)}:
                self._clues.setdefault(clue, []).append(i)
        self.places = [self._place(cell) for cell in cells]

    def answers(self, problem: Problem) -> list[int]:
        """The student's code cells that answer a checked problem, without blank twins."""
        master, test = self.master, self.master.cells[problem.index].source
        earlier = [i for i in range(problem.index) if self._roles[i] == "answer"]
        named = [
            i
            for i in earlier
            if any(re.search(rf"\b{f}\b", test) for f in defined_in(master.released[i]))
        ]
        wanted = named[-1:] or earlier[-1:]
        functions = {f for i in wanted for f in defined_in(master.released[i])}
        mine = [
            i
            for i, cell in enumerate(self.cells)
            if cell["cell_type"] == "code"
            and (self.places[i] in wanted or functions & defined_in(cell["source"]))
        ]
        return [i for i in mine if not self._untouched(i)] or mine[:1]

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
        steps = [Step("given", master.cells[i].source) for i in ahead]

        def test(problem: Problem) -> Step:
            source = "from course import Case, check\n" + master.cells[problem.index].source
            return Step("test", source, problem=problem.id)

        for i, (cell, place) in enumerate(zip(self.cells, self.places, strict=True)):
            if cell["cell_type"] != "code":
                continue
            is_answer = any(i in cells for cells in answers.values())
            is_test = place is not None and self._roles[place] == "test"
            own_lines = re.search(r"^(def|import|from) ", cell["source"], re.MULTILINE)
            if is_answer or not (self._untouched(i) or (is_test and not own_lines)):
                steps.append(Step("own", cell["source"], number=i + 1))
            # The master's own version has the last word, in case it has been corrected.
            if place in given and (place not in ahead or not self._untouched(i)):
                steps.append(Step("given", master.cells[place].source))
            steps += [test(problem) for problem in tests if answers[problem.id][-1:] == [i]]
        # A failed test gets a second go at the end, for answers that use something defined later.
        return steps + [test(problem) for problem in tests]

    def written(self, problem: Problem) -> tuple[list[Cell], bool]:
        """The cells that make up a written answer, and whether it is certainly blank."""
        if problem.kind == "task":
            return self.cells, False
        question = self.question(problem)
        chosen, inside, found = [], False, False
        for i, (cell, place) in enumerate(zip(self.cells, self.places, strict=True)):
            inside = place in (problem.index, question) if place is not None else inside
            found |= place == problem.index or cell["source"].strip() == BLANK_TEXT and inside
            blank = cell["source"].strip() in ("", BLANK_TEXT) and not cell.get("attachments")
            if inside and not blank and not (place == question and self._untouched(i)):
                chosen.append(cell)
        return chosen, found and not chosen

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

    def _untouched(self, i: int) -> bool:
        place = self.places[i]
        return (
            place is not None
            and self.cells[i]["source"].split() == self.master.released[place].split()
        )


def _clues(cell_type: str, source: str) -> list[str]:
    """What identifies a cell that has lost its metadata, with the surest clue first."""
    if not source.strip():
        return []
    whole = [f"text {' '.join(source.split())}"]
    if cell_type != "code":
        heading = re.sub(r"\(.*", "", source.strip().splitlines()[0])  # its points may have changed
        return whole + [f"heading {heading}"] * heading.startswith("#")
    checked = re.findall(r"""^check\(\s*["'](\w+)""", source, re.MULTILINE)
    return (
        whole
        + [f"def {name}" for name in sorted(defined_in(source))]
        + [f"check {name}" for name in checked]
    )
