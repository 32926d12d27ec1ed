"""Reading and writing spreadsheets, in which a student's name must stay text."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import openpyxl

from course.teaching import files

MAX_BYTES, MAX_ROWS = 20_000_000, 200_000

Rows = list[tuple[int, list[str]]]


def rows_of(path: Path, headings: set[str], key: Callable[[str], str]) -> Rows:
    """Numbered rows of text, from the sheet, or with the separator, that shows most `headings`."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    candidates = _sheets(path) if path.suffix.lower() == ".xlsx" else _separated(path)
    return max(
        candidates, key=lambda rows: sum(key(c) in headings for _, row in rows[:20] for c in row)
    )


def _sheets(path: Path) -> list[Rows]:
    try:
        content = path.read_bytes()
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(content), data_only=flag) for flag in (True, False)
        )
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise ValueError(f"{path} is not a readable .xlsx workbook ({error})") from None
    sheets = []
    for computed, written in zip(values.worksheets, formulas.worksheets, strict=True):
        most = {
            "max_row": min(computed.max_row, MAX_ROWS),
            "max_col": min(computed.max_column, 100),
        }
        pairs = zip(computed.iter_rows(**most), written.iter_rows(**most), strict=True)
        # A formula that was never calculated has no value, and must not pass for a blank.
        rows = [
            [_text(b.value if a.value is None else a.value) for a, b in zip(*pair, strict=True)]
            for pair in pairs
        ]
        sheets.append(list(enumerate(rows, start=1)))
    return sheets


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()


def _separated(path: Path) -> list[Rows]:
    try:
        text = path.read_text("utf-8-sig")
        if "\0" in text:
            raise ValueError
        # With no headings the first candidate wins: whole lines, since a name may hold a comma.
        readers = [csv.reader(io.StringIO(text), delimiter=mark) for mark in "\t,;"]
        return [
            [(n, [cell.strip() for cell in row]) for n, row in enumerate(r, start=1)]
            for r in readers
        ]
    except (ValueError, csv.Error):
        raise ValueError(f"{path} is not UTF-8 text: save it as .xlsx, or as CSV UTF-8") from None


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """A CSV file with the byte order mark that Excel needs to read accents. None is left blank."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_safe(cell) for cell in row] for row in rows)
    try:
        files.write(path, stream.getvalue().encode("utf-8-sig"))
    except PermissionError:
        raise ValueError(f"{path} cannot be replaced; close it in Excel and run again") from None


def as_text(cell: str) -> str:
    """With an apostrophe in front, if a spreadsheet would otherwise read it as a formula."""
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell


def _safe(cell: Any) -> Any:
    return as_text(cell) if isinstance(cell, str) else cell if cell is None else f"{cell:.10g}"
