"""What the pages show of a row: each answer, with its mark and what was said about it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from course.grading import rubrics
from course.grading.marker import Marker
from course.grading.reports import rendering
from course.grading.reports.rendering import Piece
from course.grading.rows import Row
from course.grading.running.alignment import Alignment
from course.grading.running.marking import Outcome
from course.teaching.masters import Master, Problem, grade_id, role

MARKERS = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME|HIDDEN TESTS).*$", re.MULTILINE)


@dataclass
class Answer:
    """One problem, or one step of a task."""

    title: str
    points: float
    mark: float | None
    message: str = ""
    comment: str = ""
    pieces: list[Piece] = field(default_factory=list)
    steps: list["Answer"] = field(default_factory=list)


class Work:
    """A row, with its notebook opened when a page first needs it."""

    def __init__(self, row: Row, marker: Marker) -> None:
        self.row, self._marker = row, marker
        own_files = row.version.own_files if row.version else {}
        self._own_files = {name: marker.store / entry.digest for name, entry in own_files.items()}

    @property
    def answers(self) -> list[Answer]:
        """The answer to every problem, if anything of the set has a mark or awaits one."""
        master = self.row.master
        return [self.answer(p) for p in master.problems] if master and self.row.outcomes else []

    def answer(self, problem: Problem) -> Answer:
        """The answer to one problem."""
        assert self.row.master
        outcome = self.row.outcomes.get(problem.id, Outcome(None))
        answer = Answer(title(self.row.master, problem), problem.points, outcome.mark)
        answer.message, answer.comment = outcome.message, self.row.comments.get(problem.id, "")
        cells = [self._cells[i] for i in outcome.cells]
        steps = rubrics.steps(self.row.master, problem)
        if problem.kind == "task":
            cells = self._without_instructions(cells)
        before, *parts = _split(cells, len(steps))
        answer.pieces = self._pieces(before)
        for (step, points), part in zip(steps.items(), parts, strict=True):
            mark, comment = self.row.steps.get(step), self.row.comments.get(step, "")
            name = step.partition(": ")[2]
            answer.steps.append(Answer(name, points, mark, "", comment, self._pieces(part)))
        return answer

    @property
    def other_files(self) -> list[tuple[str, str]]:
        """The student's other files, each with its picture if no cell shows it already."""
        if not self.row.version or not self._own_files:
            return []
        text = "\n".join(c["source"] for c in self._cells if c["cell_type"] == "markdown")
        names = {entry.code: name for name, entry in reversed(self.row.version.own_files.items())}
        return [
            (name, "" if name in text else rendering.picture(name, self._own_files))
            for name in sorted(names.values())
        ]

    @cached_property
    def _cells(self) -> list[dict[str, Any]]:
        return self._marker.cells(self.row.version.file) if self.row.version else []

    def _without_instructions(self, cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The text that was handed out is cut down to its headings, unless it was written in."""
        assert self.row.master
        pairs = zip(self.row.master.cells, self.row.master.released, strict=True)
        given = {text.strip() for cell, text in pairs if grade_id(cell) and role(cell) != "answer"}
        return [
            cell | {"source": cell["source"].strip().partition("\n")[0], "is_given": True}
            if cell["source"].strip() in given and cell["source"].startswith("#")
            else cell
            for cell in cells
        ]

    def _pieces(self, cells: list[dict[str, Any]]) -> list[Piece]:
        own = [cell for cell in cells if not cell.get("is_given")]
        return [piece for cell in own for piece in rendering.pieces(cell, self._own_files)]


def title(master: Master, problem: Problem) -> str:
    """The heading above a problem, without its points; or its id, if it has none of its own."""
    after = max((p.index + 1 for p in master.problems if p.index < problem.index), default=0)
    above = range(after, problem.index + 1)
    text = "\n".join(master.released[i] for i in above if master.cells[i].cell_type == "markdown")
    level = "#" if problem.kind == "task" and len(master.problems) == 1 else "##+"
    headings = re.findall(rf"^{level} (.+?)(?: \(\d.*)?$", text, re.MULTILINE)
    return headings[-1] if headings else problem.id


def rubric(master: Master, problem: Problem) -> list[Piece]:
    """The question, and then the master's answer or test. It is for the instructor alone."""
    indices = dict.fromkeys([Alignment(master, []).question(problem), problem.index])
    cells = [master.cells[i] | {"source": MARKERS.sub("", master.cells[i].source)} for i in indices]
    return [piece for cell in cells for piece in rendering.pieces(cell, {})]


def _split(cells: list[dict[str, Any]], steps: int) -> list[list[dict[str, Any]]]:
    """What comes before the heading "1.", and then each step. Without the headings it is whole."""
    parts: list[list[dict[str, Any]]] = [[]]
    for cell in cells:
        is_next = cell["cell_type"] == "markdown" and re.match(
            rf"#+ {len(parts)}\.", cell["source"]
        )
        if is_next and len(parts) <= steps:
            parts.append([])
        parts[-1].append(cell)
    return parts if len(parts) == steps + 1 else [cells, *([] for _ in range(steps))]
