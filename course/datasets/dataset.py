"""A table that ships with the package."""

from importlib import resources
from inspect import cleandoc

import numpy as np

from course.support.checks import Array
from course.support.text import ShownAsTable, Table


class Dataset(ShownAsTable):
    """Named columns, as `data.boys` or `data["boys"]`. A table of one row gives plain numbers.

    `pandas.DataFrame(dict(data))` makes a DataFrame of a longer one.

    >>> from course import datasets
    >>> datasets.bioassay().deaths.tolist()
    [0, 1, 3, 5]
    """

    def __init__(self, name: str, description: str | None) -> None:
        lines = (resources.files("course.datasets") / f"{name}.csv").read_text("utf-8").splitlines()
        self._rows = np.genfromtxt(lines, delimiter=",", names=True, dtype=None, encoding="utf-8")
        self.columns = list(self._rows.dtype.names or ())
        self.description = cleandoc(description or "").partition(">>>")[0].strip()

    def __getitem__(self, column: str) -> Array:
        if column not in self.columns:
            raise KeyError(f"{column!r} is not one of the columns {self.columns}")
        return self._rows[column].copy() if self._rows.ndim else self._rows[column].item()

    def __getattr__(self, column: str) -> Array:
        if column not in vars(self).get("columns", ()):
            raise AttributeError(
                f"{column!r} is not one of the columns {vars(self).get('columns')}"
            )
        return self[column]

    def keys(self) -> list[str]:
        """The columns' names."""
        return list(self.columns)

    def __len__(self) -> int:
        return self._rows.size

    def __dir__(self) -> list[str]:
        return [*self.columns, "columns", "description"]

    def table(self) -> Table:
        rows = np.atleast_1d(self._rows).tolist()
        shown = rows if len(rows) <= 8 else rows[:5]
        notes = [" ".join(paragraph.split()) for paragraph in self.description.split("\n\n")]
        if len(shown) < len(rows):
            notes.insert(0, f"The first 5 of {len(rows):,} rows.")
        return Table({i: list(map(str, row)) for i, row in enumerate(shown)}, self.columns, notes)
