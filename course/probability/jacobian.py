"""Changing several variables at once."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from course.probability.answer import plain


def reparametrise(
    log_density: Callable[..., Any],
    old: Callable[..., Mapping[str, Any]],
    jacobian: Callable[..., Sequence[Sequence[Any]]],
) -> Callable[..., Any]:
    """The same model as a log density of new parameters, ready for `grid`, `laplace` or `mcmc`.

    `old` and `jacobian` both take the new parameters. `old` returns the old ones by name, and
    `jacobian` the matrix of their derivatives, with a row for each old parameter.

    >>> polar = reparametrise(
    ...     lambda x, y: -(x**2 + y**2) / 2,
    ...     old=lambda r, angle: {"x": r * np.cos(angle), "y": r * np.sin(angle)},
    ...     jacobian=lambda r, angle: [[np.cos(angle), -r * np.sin(angle)],
    ...                                [np.sin(angle), r * np.cos(angle)]],
    ... )
    >>> round(polar(r=1, angle=0.3), 6)
    -0.5
    """

    def new_log_density(*args: Any, **new: Any) -> Any:
        values, rows = old(*args, **new), jacobian(*args, **new)
        size = len(args) + len(new)
        if len(values) != size or len(rows) != size or any(len(row) != size for row in rows):
            raise ValueError(
                f"{size} new parameters need {size} old ones and a {size} × {size} jacobian. "
                "Leave out any parameter that a constraint fixes, such as the last probability."
            )
        entries = np.stack(np.broadcast_arrays(*(entry for row in rows for entry in row)), axis=-1)
        _, log_volume = np.linalg.slogdet(entries.reshape(*entries.shape[:-1], size, size))
        return plain(log_density(**values) + log_volume)

    vars(new_log_density)["__signature__"] = inspect.signature(old)
    return new_log_density
