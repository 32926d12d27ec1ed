"""Rounded numbers and small tables, for showing answers in a notebook."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any


def rounded(value: float, scale: float | None = None, digits: int = 4) -> str:
    """Write `value` down to the place of the `digits`-th significant digit of `scale`.

    >>> rounded(2 / 3), rounded(299852.4137, scale=7.9, digits=2), rounded(-1e-17, scale=1)
    ('0.6667', '299852.4', '0.000')
    """
    if scale is None or scale == 0 or not math.isfinite(scale) or not math.isfinite(value):
        return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"
    # The nudge keeps a scale of 0.99999999 in step with a scale of 1.
    places = digits - 1 - math.floor(math.log10(abs(scale)) + 1e-6)
    value = round(value, places) + 0.0
    if abs(value) >= 1e12 or (places > 8 and abs(value) < 1e-4):
        shown = places + 1 + math.floor(math.log10(abs(value))) if value else 1
        return f"{value:.{min(max(shown, 1), 17)}g}"
    return f"{value:.{max(places, 0)}f}"


def formatted(value: Any, spec: str) -> str:
    """`format(value, spec)`, with no minus sign on a value that rounds to zero.

    >>> formatted(-0.001, ".2f"), formatted(-0.01, ".2f")
    ('0.00', '-0.01')
    """
    text = format(value, spec)
    return text if re.search("[1-9]|inf", text) else format(abs(value), spec)


def percent(mass: float) -> str:
    """A probability as a percentage, which never rounds up to 100%.

    >>> percent(0.95), percent(0.950314), percent(0.999999)
    ('95%', '95.03%', '99.9999%')
    """
    digits = 4 if mass <= 0.99 or mass >= 1 - 1e-12 else 2 - math.floor(math.log10(1 - mass))
    return f"{100 * mass:.{digits}g}%"


class Table:
    """A small table from row labels to rows of numbers or text, with lines of notes below.

    Fractions show four significant digits, unless `spec` gives a format such as ".2f".

    >>> Table({"sick": [990, 0.99], "healthy": [19980, 0.02]}, ["people", "rate"])
             people  rate
    sick        990  0.99
    healthy  19,980  0.02
    """

    def __init__(
        self,
        rows: Mapping[Any, Sequence[Any]],
        columns: Sequence[str],
        notes: Sequence[str] = (),
        *,
        spec: str = "",
    ) -> None:
        self.rows, self.columns, self.notes = dict(rows), list(columns), list(notes)
        self._spec = spec
        for label, row in self.rows.items():
            if len(row) != len(self.columns):
                raise ValueError(f"row {label!r} has {len(row)} entries for {len(columns)} columns")

    def __getitem__(self, cell: tuple[Any, str]) -> Any:
        """The unrounded entry at `table[row, column]`."""
        row, column = cell
        return self.rows[row][self.columns.index(column)]

    def __repr__(self) -> str:
        cells = self._cells()
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = [
            "  ".join([label.ljust(first), *map(str.rjust, row, widths)]).rstrip()
            for label, *row in cells
        ]
        return "\n".join(lines + self.notes)

    def _repr_html_(self) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in self._cells())
        head = "".join(f"<th>{cell}</th>" for cell in header)
        body = "".join(
            f"<tr><th>{label}</th>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>"
            for label, *row in rows
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}"

    def _cells(self) -> list[list[str]]:
        body = [
            [str(label), *(_cell(entry, self._spec) for entry in row)]
            for label, row in self.rows.items()
        ]
        return [["", *map(str, self.columns)], *body]


class ShownAsTable:
    """For answers that appear in a notebook as their `table()`."""

    def table(self) -> Table:
        """The rounded summary that a notebook shows."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def _cell(entry: Any, spec: str) -> str:
    if isinstance(entry, bool):
        return str(entry)
    if isinstance(entry, Integral):
        return f"{entry:,}"
    if isinstance(entry, Real):
        return formatted(entry, spec) if spec else rounded(float(entry))
    return str(entry)
