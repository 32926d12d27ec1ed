"""An exercise set's master, in nbgrader's notebook format, and the student's copy of it."""

import difflib
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from course.teaching import copies, files, names, refresh

FORMAT = 1
REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
MARKERS = [f"{side} {region}" for region in REGIONS for side in ("BEGIN", "END")]
BLANK_TEXT = "YOUR ANSWER HERE"
DUPLICATE = 0.9  # two masters that share this much of their text cannot be told apart in marking
RESERVED = ("student", "set", "total", "status")


@dataclass(frozen=True)
class Problem:
    """Something that earns points. `index` is its cell in the master."""

    id: str
    points: float
    kind: str  # "test" is checked; "written" and "task" are marked by hand
    index: int


@dataclass(frozen=True)
class Master:
    """`released[i]` is the source of cell i as students get it, and empty if they do not."""

    path: Path
    cells: list[NotebookNode]
    released: list[str]
    problems: list[Problem]

    @property
    def name(self) -> str:
        """The set's name, which is that of its file."""
        return self.path.stem

    def student_copy(self) -> bytes:
        """The notebook to hand out. It is built afresh, so nothing unlisted can leak into it."""
        notebook = nbformat.v4.new_notebook(metadata=nbformat.from_dict(refresh.METADATA))
        for i, (cell, source) in enumerate(zip(self.cells, self.released, strict=True)):
            if source:
                source = self._reminder(i) + source
                notebook.cells.append(_student_cell(cell, source, cell_id(cell, i)))
        about = {"format": FORMAT, "set": self.name}
        notebook.metadata["course"] = about | {
            "fingerprint": copies.fingerprint(refresh.dump(notebook))
        }
        return refresh.dump(notebook)

    def _reminder(self, index: int) -> str:
        """A first line for a test that needs a given cell, in place of a bare NameError."""
        test = self.released[index]
        if role(self.cells[index]) != "test" or test.startswith("%%"):
            return ""
        needed = names.used(test) - names.bound(test)
        given = [i for i in range(index) if role(self.cells[i]) == "given"]
        given = [i for i in given if self.cells[i].cell_type == "code"]
        for i in reversed(given):
            if found := needed & names.bound(self.released[i]):
                name = "check" if "check" in found else min(found)
                where = "the set-up cell at the top" if i == given[0] else "the cells above"
                line = f'assert "{name}" in dir(), "Run {where} first, and then your answer."'
                return line + ("\n\n\n" if test.startswith("def ") else "\n")
        return ""


def role(cell: Any) -> str:
    """What a cell of a master is: "test", "written", "task", "answer" or "given"."""
    flags = cell["metadata"].get("nbgrader", {})
    if flags.get("task"):
        return "task"
    if flags.get("solution"):
        return "written" if flags.get("grade") else "answer"
    return "test" if flags.get("grade") else "given"


def grade_id(cell: Any) -> str | None:
    """The id that ties a cell to the same cell of other versions of its set."""
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def defined_in(source: str) -> set[str]:
    """The names of the functions that a cell defines at its top level, even if it cannot run."""
    return set(re.findall(r"^def (\w+)", source, re.MULTILINE))


def cell_id(cell: Any, index: int) -> str:
    """The id of a student's cell, which survives when a tool strips the cell's metadata."""
    return re.sub(r"[^\w-]", "-", grade_id(cell) or f"cell-{index}", flags=re.ASCII)[:64]


def load_all(folder: Path) -> dict[str, Master]:
    """Every master in a folder, by name."""
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder of masters at {folder}; give --solutions DIR")
    paths = [path for path in files.notebooks_in(folder) if path.parent == folder]
    if not paths:
        raise ValueError(f"{folder} holds no notebooks")
    masters = {path.stem: load(path) for path in paths}
    for first, second in itertools.combinations(masters.values(), 2):
        if _are_duplicates(first, second):
            raise ValueError(
                f"{first.path.name} and {second.path.name} are copies of one set, so work on one "
                f"would pass for the other. Move one of them out of {folder}"
            )
    return masters


def load(path: Path) -> Master:
    """Read and check one master. An error names the cell."""
    cells, released, problems, ids = refresh.read(path).cells, [], [], set[str]()
    for i, cell in enumerate(cells):
        try:
            released.append(_released(cell))
            name, points = grade_id(cell), cell.metadata.get("nbgrader", {}).get("points", 0)
            if name and cell_id(cell, i) in ids or name in RESERVED:
                raise ValueError(f"the id {name!r} is already in use")
            if role(cell) != "given" and not name:
                raise ValueError("it needs a grade_id")
            if not isinstance(points, int | float) or not 0 <= points < 1000:
                raise ValueError(f"points must be a number from 0 to 999, not {points!r}")
            ids.add(cell_id(cell, i))
            if name and points and role(cell) in ("test", "written", "task"):
                problems.append(Problem(name, points, role(cell), i))
        except ValueError as error:
            label = f" ({grade_id(cell)})" if grade_id(cell) else ""
            raise ValueError(f"{path.name}, cell {i + 1}{label}: {error}") from None
    if not problems:
        raise ValueError(f"{path.name} has no cell with points, so it is not a master")
    return Master(path, cells, released, problems)


def _are_duplicates(first: Master, second: Master) -> bool:
    ids, lines = [], []
    for master in (first, second):
        ids.append({problem.id for problem in master.problems})
        lines.append(set("\n".join(master.released).splitlines()))
    if not (ids[0] <= ids[1] or ids[1] <= ids[0]):
        return False
    return len(lines[0] & lines[1]) >= DUPLICATE * min(map(len, lines))


def _released(cell: NotebookNode) -> str:
    """A cell's source without its solutions, hidden tests and mark scheme."""
    kind, kept, inside, solved = role(cell), [], None, False
    allowed = {
        "answer": "SOLUTION",
        "written": "SOLUTION",
        "test": "HIDDEN TESTS",
        "task": "MARK SCHEME",
    }
    for line in cell.source.splitlines():
        marker = _marker(line)
        side, _, region = (marker or "").partition(" ")
        if not marker:
            kept += [] if inside else [line]
        elif region != allowed.get(kind):
            raise ValueError(
                f"{marker} does not belong in this kind of cell; set its nbgrader metadata"
            )
        elif (side == "BEGIN") == bool(inside):
            raise ValueError(
                f"{marker} comes {'inside another region' if inside else 'with no BEGIN'}"
            )
        else:
            inside, solved = (region if side == "BEGIN" else None), True
            if marker == "BEGIN SOLUTION":
                kept += _blank(cell, indent=line[: len(line) - len(line.lstrip())])
    if inside:
        raise ValueError(f"BEGIN {inside} has no END {inside}")
    if kind in ("answer", "written") and not solved:
        kept = _blank(cell, indent="")
    return "\n".join(kept).strip("\n").rstrip() or (
        "# The tests are hidden." if kind == "test" else ""
    )


def _marker(line: str) -> str | None:
    """The marker on a line. A near miss is an error, since it would let a solution through."""
    bare = line.strip("#=<!-> \t")
    if bare in MARKERS:
        return bare
    words = " ".join(re.findall("[A-Z]+", bare.upper()))
    # A heading such as "The solution" is not a near miss, but one in capitals is.
    named = re.match(r"(BEG|END|START)", words) or (
        bare.isupper() and line.lstrip()[:1] in ("#", "=")
    )
    near = named and len(words) < 30 and difflib.get_close_matches(words, MARKERS, 1, 0.8)
    if near or re.search(r"\b(BEGIN|START|END)[\W_]*(SOLU|HIDDEN|MARK)", line):
        raise ValueError(f"{line.strip()!r} looks like a marker, but is not one of {MARKERS}")
    return None


def _blank(cell: NotebookNode, indent: str) -> list[str]:
    if cell.cell_type != "code":
        return [BLANK_TEXT]
    # At the top level a `raise` would stop Run All with a traceback.
    return [f"{indent}# YOUR CODE HERE", *[f"{indent}raise NotImplementedError"] * bool(indent)]


def _student_cell(cell: NotebookNode, source: str, identifier: str) -> NotebookNode:
    new = getattr(nbformat.v4, f"new_{cell.cell_type}_cell")(source, id=identifier)
    if flags := cell.metadata.get("nbgrader"):
        keys = ("grade", "grade_id", "locked", "points", "schema_version", "solution", "task")
        new.metadata["nbgrader"] = {key: flags[key] for key in keys if key in flags}
        new.metadata["deletable"] = False
        if flags.get("locked"):
            new.metadata["editable"] = False
    shown = {k: v for k, v in cell.get("attachments", {}).items() if f"attachment:{k}" in source}
    if shown:
        new["attachments"] = shown
    return new
