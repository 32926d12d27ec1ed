"""The instructor's own marks and comments: one workbook, made once and then only read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from course.grading.intake.people import People, key
from course.grading.reports import sheets
from course.teaching.masters import Master
from course.teaching.release import choose

NAME = "manual_marks.xlsx"
COLUMNS = {"student": 28, "set": 44, "problem": 20, "mark": 8, "out of": 8, "comment": 70}

Place = tuple[str, str, str]  # student, set and problem; with no problem, the set as a whole


@dataclass(frozen=True)
class Entry:
    """One row of the workbook."""

    row: int
    mark: float | None
    comment: str
    faulty: bool = False


def create(path: Path, rows: Iterable[tuple[str, str, str, float]]) -> None:
    """Write the workbook, with a blank row for each answer that awaits a mark."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "marks", "A2"
    sheet.append(list(COLUMNS))
    for cell, width in zip(sheet[1], COLUMNS.values(), strict=True):
        cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
    for n, (*names, points) in enumerate(rows, start=2):
        for column, name in enumerate(names, start=1):
            cell = sheet.cell(n, column, ILLEGAL_CHARACTERS_RE.sub("", name))
            cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
        sheet.cell(n, 5, points)
    with path.open("xb") as stream:
        book.save(stream)


def read(
    path: Path, masters: dict[str, Master], people: People, students: set[str]
) -> tuple[dict[Place, Entry], list[str]]:
    """The entries by place, and a complaint for each row that cannot be used."""
    for other in path.parent.glob(f"{path.stem}.*"):
        if other != path and (not path.exists() or other.stat().st_mtime > path.stat().st_mtime):
            raise ValueError(
                f"{other.name} is newer than {NAME}, which is the one read; save it as .xlsx"
            )
    if not path.exists():
        return {}, []
    rows = sheets.rows_of(path, set(COLUMNS), key)
    needed = {"student", "set", "problem", "mark"}
    top = next((i for i, (_, row) in enumerate(rows) if needed <= set(map(key, row))), None)
    if top is None:
        raise ValueError(f"{path} has lost its headings: {', '.join(COLUMNS)}")
    entries: dict[Place, Entry] = {}
    complaints = []
    for n, row in rows[top + 1 :]:
        cells = dict(zip(map(key, rows[top][1]), row, strict=True))
        comment, place = cells.get("comment", ""), None
        try:
            place, points = _place(cells, masters, people, students)
            earlier, mark = entries.get(place), _mark(cells["mark"], points)
            if earlier and mark is not None and earlier.mark not in (None, mark):
                raise ValueError(f"it gives another mark than row {earlier.row} does")
            if earlier:
                mark, comment = (
                    earlier.mark if mark is None else mark,
                    f"{earlier.comment} {comment}".strip(),
                )
            faulty = bool(earlier and earlier.faulty)
            entries[place] = Entry(n, None if faulty else mark, comment, faulty)
        except ValueError as error:
            if cells["mark"] or comment:
                complaints.append(f"{NAME}, row {n}: {error}")
                entries |= {place: Entry(n, None, comment, faulty=True)} if place else {}
    return entries, complaints


def _place(
    cells: dict[str, str], masters: dict[str, Master], people: People, students: set[str]
) -> tuple[Place, float]:
    # A spreadsheet drops the leading zeros of a student number.
    padded = [s for s in students if s.isdigit() and s.lstrip("0") == cells["student"]]
    student = padded[0] if len(padded) == 1 else people.name(cells["student"])
    if student not in students:
        raise ValueError(f"no student is called {cells['student']!r}")
    (master,) = choose(masters, [cells["set"]])
    points = {problem.id: problem.points for problem in master.problems}
    problem = {key(name): name for name in points}.get(key(cells["problem"]), "")
    if not problem and (cells["problem"] or cells["mark"]):
        raise ValueError(f"the problem must be one of {list(points)}, not {cells['problem']!r}")
    return (student, master.name, problem), points.get(problem, 0)


def _mark(text: str, points: float) -> float | None:
    if not text:
        return None
    # No problem has 1,000 points, so a comma can only be a decimal comma.
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)", text):
        raise ValueError(f"the mark {text!r} is not a number")
    mark = float(text.replace(",", "."))
    if not 0 <= mark <= points:
        raise ValueError(f"the mark {text} is not from 0 to {points:g}")
    return mark
