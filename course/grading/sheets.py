"""Reading and writing spreadsheets, in which a student's name must stay text."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import openpyxl

from course.teaching import files

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 20_000_000, 200_000, 500
SEPARATORS = "\t,;"

Rows = list[list[str]]


def heading(text: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return "".join(c for c in text.lower() if c.isalnum())


def read_workbook(path: Path) -> dict[str, Rows]:
    """Every sheet by its title, as text. Blank rows are kept, so that rows can be named."""
    content = _content(path)
    try:
        sheets = {}
        for title, cells in _cells(content, calculated=False).items():
            sheets[title] = [[_text(cell.value) for cell in row] for row in cells]
            if any(cell.data_type == "f" for row in cells for cell in row):
                _fill_in_results(sheets[title], _cells(content, calculated=True)[title])
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise ValueError(f"{path} is not a readable .xlsx workbook ({error})") from None
    return sheets


def read_separated(path: Path) -> dict[str, Rows]:
    """A text file as it reads with each of the SEPARATORS."""
    content = _content(path)
    try:
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
        if "\0" in text:
            raise ValueError
        return {
            mark: list(csv.reader(io.StringIO(text, newline=""), delimiter=mark))
            for mark in SEPARATORS
        }
    except (ValueError, csv.Error):
        raise ValueError(f"{path} is not UTF-8 text: save it as .xlsx, or as CSV UTF-8") from None


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """A CSV file in which no text can pass for a formula. None is left blank."""
    write_as_it_is(path, ([_safe(cell) for cell in row] for row in rows), ",")


def write_as_it_is(path: Path, rows: Iterable[Sequence[Any]], separator: str) -> None:
    """A CSV file with the byte order mark that Excel needs to read accents."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    try:
        files.write(path, stream.getvalue().encode("utf-8-sig"))
    except PermissionError:
        raise ValueError(f"{path} cannot be replaced; close it in Excel and run again") from None


def as_text(cell: str) -> str:
    """With an apostrophe in front, if a spreadsheet would otherwise read it as a formula."""
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    return path.read_bytes()


def _cells(content: bytes, *, calculated: bool) -> dict[str, list[Any]]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=calculated)
    sheets: dict[str, list[Any]] = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
        rows = sheets[sheet.title] = []
        for n, row in enumerate(sheet.iter_rows()):
            if n < MAX_ROWS:
                rows.append(row[:MAX_COLUMNS])
            elif any(cell.value is not None for cell in row):
                raise ValueError(f"its sheet {sheet.title!r} has more than {MAX_ROWS:,} rows")
    return sheets


def _fill_in_results(rows: Rows, calculated: list[Any]) -> None:
    """A formula that was never calculated stays as it is written, so as not to pass for a blank."""
    for row, cells in zip(rows, calculated, strict=True):
        for i, cell in enumerate(cells):
            if cell.value is not None or cell.data_type == "str":  # "str" is a calculated ""
                row[i] = _text(cell.value)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()


def _safe(cell: Any) -> Any:
    if isinstance(cell, str):
        return as_text(cell)
    return None if cell is None else f"{cell:.10g}"
