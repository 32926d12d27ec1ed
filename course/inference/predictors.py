"""A regression's predictors, as a design matrix with a name for each column."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course.support import checks
from course.support.checks import Array


def design_matrix(x: Any, y: Any, intercept: bool | None) -> tuple[Array, list[str] | None]:
    """The matrix and its columns' names. Only a bare matrix that is used as it is has none."""
    rows, named = np.size(y), x if isinstance(x, Mapping) else {}
    checks.paired({"x": x, **{f"x[{name!r}]": named[name] for name in named}, "y": y})
    if not (isinstance(x, Mapping) or hasattr(x, "columns")):
        matrix = checks.numbers("x", x)
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        if matrix.ndim != 2 or len(matrix) != rows:
            raise ValueError(f"x must have {rows} rows, one for each y, not shape {np.shape(x)}")
        if intercept is None and not _holds_a_constant(matrix):
            raise ValueError(
                "x has no column of ones, so the fit would be forced through the origin. "
                "Give intercept=True to add one, or intercept=False if that is what you mean."
            )
        if not intercept:
            return matrix, None
        x = {f"x{j}": column for j, column in enumerate(matrix.T)}
    columns = {"intercept": np.ones(rows)} if intercept or intercept is None else {}
    for name in x:
        if name in columns:
            raise ValueError(f"x has its own {name!r}: rename it, or give intercept=False")
        columns[str(name)] = column = checks.data(f"x[{name!r}]", x[name])
        if len(column) != rows:
            raise ValueError(f"x[{name!r}] has {len(column)} values, but y has {rows}")
    return np.column_stack(list(columns.values())), list(columns)


def design_rows(x: Any, names: Sequence[str] | None, size: int) -> Array:
    """New observations' predictors: by name, or as whole rows of the design matrix."""
    if names and hasattr(x, "keys"):
        given = {"intercept": 1} | {str(name): value for name, value in x.items()}
        if missing := [name for name in names if name not in given]:
            raise ValueError(f"x must give a value for {missing}, and has only {list(x.keys())}")
        columns = [checks.numbers(f"x[{name!r}]", given[name]) for name in names]
        return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, size)
    rows = np.atleast_2d(checks.numbers("x", list(x.values()) if isinstance(x, Mapping) else x))
    if rows.shape[-1] != size:
        raise ValueError(f"x must have one value for each of {names or size}, not {rows.shape[-1]}")
    if names and "intercept" in names and np.any(rows[:, names.index("intercept")] != 1):
        raise ValueError(f"x would be read as {names}; name the values, as {{{names[-1]!r}: ...}}")
    return rows


def _holds_a_constant(matrix: Array) -> bool:
    """Whether some sum of the columns is all ones, as a full set of indicators is."""
    scaled, ones = matrix / (np.abs(matrix).max(axis=0, initial=0) + 1e-300), np.ones(len(matrix))
    return np.allclose(scaled @ np.linalg.lstsq(scaled, ones)[0], ones, rtol=1e-9)
