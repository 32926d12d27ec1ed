"""The instructor's own marks and rulings: one workbook, made once and then only read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation

from course.grading import sheets
from course.grading.sheets import heading
from course.teaching import files

NAME = "manual_marks.xlsx"
COUNT, SET_ASIDE = "count", "set aside"
WIDTHS = {
    "marks": {"student": 28, "set": 44, "problem": 28, "mark": 8, "out of": 8, "comment": 70},
    "files": {"file": 28, "student": 28, "action": 12, "note": 100},
}
NEEDED = {"marks": {"student", "set", "problem", "mark"}, "files": {"file", "student"}}


@dataclass(frozen=True)
class Line:
    """One row under a sheet's headings."""

    where: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass
class Workbook:
    """The rows of every sheet of marks and of every sheet of files, and what was left unread."""

    marks: list[Line] = field(default_factory=list)
    files: list[Line] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def has_entries(self) -> bool:
        """Whether the instructor has entered anything."""
        return any(line["mark"] or line["comment"] for line in self.marks) or any(
            line["student"] or line["action"] for line in self.files
        )


def create(path: Path, rows: dict[str, Iterable[Sequence[object]]]) -> None:
    """Write the workbook, with the given rows on its sheets "marks" and "files"."""
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, widths in WIDTHS.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.append(list(widths))
        for cell, width in zip(sheet[1], widths.values(), strict=True):
            cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
        for n, row in enumerate(rows[title], start=2):
            for column, value in enumerate(row, start=1):
                if isinstance(value, str):
                    cell = sheet.cell(n, column, ILLEGAL_CHARACTERS_RE.sub("", value))
                    cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
                else:
                    sheet.cell(n, column, value)
    menu = DataValidation("list", formula1=f'"{COUNT},{SET_ASIDE}"', sqref="C2:C5000")
    book["files"].add_data_validation(menu)
    book.save(stream := BytesIO())
    files.write(path, stream.getvalue())


def read(path: Path, spare: Path) -> Workbook:
    """Read every sheet. `spare` is where a copy is kept, once there is something to lose."""
    for other in path.parent.glob(f"{path.stem}.*"):
        if other != path and (not path.exists() or other.stat().st_mtime > path.stat().st_mtime):
            raise ValueError(
                f"{other.name} is newer than {NAME}, which is the one read; save it as .xlsx"
            )
    if not path.exists() and spare.exists():
        raise ValueError(
            f"{path} is missing. Put it back, or copy {spare} there, which has your marks as of "
            "the last run. To start afresh, delete that copy"
        )
    book = Workbook()
    if not path.exists():
        return book
    kinds = [_read_sheet(book, title, rows) for title, rows in sheets.read_workbook(path).items()]
    if "marks" not in kinds:
        raise ValueError(f"{path} has lost its headings: {', '.join(WIDTHS['marks'])}")
    others = sorted(set(path.parent.glob(f"{path.stem}*")) - {path})
    book.unread += [f"{other.name}: only {NAME} is read" for other in others]
    if book.has_entries:
        files.write(spare, path.read_bytes())
    return book


def _read_sheet(book: Workbook, title: str, rows: sheets.Rows) -> str:
    """Add a sheet's rows to `book`, and say which kind of sheet it was."""
    place = NAME if title == "marks" else f"{NAME}, sheet {title!r}"
    for top, row in enumerate(rows):
        columns = [heading(cell) for cell in row]
        kind = next((kind for kind, needed in NEEDED.items() if needed <= set(columns)), "")
        if not kind:
            continue
        if twice := [name for name in WIDTHS[kind] if columns.count(name) > 1]:
            raise ValueError(f"{place} has two columns headed {twice[0]!r}; rename one")
        lines = book.marks if kind == "marks" else book.files
        for n, cells in enumerate(rows, start=1):
            where = f"{place}, row {n}"
            if n > top and any(cells) and cells != row:
                lines.append(Line(where, dict(zip(columns, cells, strict=False))))
            elif n <= top and sum(map(bool, cells)) >= len(NEEDED["marks"]):
                book.unread.append(f"{where}: it is above the headings")
        return kind
    if any(map(any, rows)):
        book.unread.append(
            f"{NAME}, sheet {title!r}: it has neither the headings student, set, problem and mark, "
            "nor file, student and action"
        )
    return ""
