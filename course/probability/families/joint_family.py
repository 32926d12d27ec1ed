"""What the named distributions of several parameters share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.probability.answer import plain
from course.probability.joint import Joint, JointDraws
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array, Seed


class JointFamily(Joint):
    """A joint answer with a formula, which a notebook shows in place of a table."""

    logpdf: Callable[..., Any]

    @np.errstate(over="ignore")
    def pdf(self, *point: ArrayLike, **named: ArrayLike) -> Any:
        """The exponential of `logpdf`."""
        return plain(np.exp(self.logpdf(*point, **named)))

    def __repr__(self) -> str:
        return "\n".join([self._describe(), *self.notes])

    def _repr_html_(self) -> Any:
        return None


class VectorFamily(JointFamily):
    """The law of a vector. `[j]` is the marginal of entry j, and so is `["name"]` if it has one."""

    def _name_entries(
        self, vector: str, size: int, names: Sequence[str] | None, whole: bool = False
    ) -> None:
        self.names = None if names is None else list(names)
        if names is not None and (
            isinstance(names, str) or not len(set(names)) == len(names) == size
        ):
            raise ValueError(f"names must be a list of {size} different names, not {names!r}")
        shapes = {vector: (size,)} if names is None else dict.fromkeys(names, ())
        self.layout = Layout(shapes, shapes if whole else ())

    def __len__(self) -> int:
        return len(self.layout.labels)

    def __getitem__(self, key: int | str) -> Any:
        return super().__getitem__(key if isinstance(key, str) else self.layout.labels[key])

    def __iter__(self) -> Iterator[Any]:
        """The names, as for any joint answer. If the entries have none, their marginals."""
        return iter(self.names or [self[j] for j in range(len(self))])

    def sample(self, size: int, seed: Seed = None) -> "Rows":
        """An array with one draw in each of `size` rows, which also serves as joint draws."""
        return Rows(super().sample(size, seed))

    def _named(self) -> str:
        return f", names={self.names}" if self.names else ""


class Rows(np.ndarray):
    """An array of drawn vectors that also answers as joint draws do: `["name"]`, `derive`, `corr`.

    >>> from course import Dirichlet
    >>> draws = Dirichlet([2, 5, 3], names=["red", "green", "blue"]).sample(4000, seed=1)
    >>> draws.shape, round(draws["green"].mean(), 1), round(float(draws[:, 1].mean()), 1)
    ((4000, 3), 0.5, 0.5)
    """

    _draws: JointDraws | None = None  # arrays that numpy makes from this one have none

    def __new__(cls, draws: JointDraws) -> "Rows":
        rows = draws.values.copy().view(cls)
        rows._draws = draws
        return rows

    def __getitem__(self, key: Any) -> Any:
        return self._draws[key] if self._draws and isinstance(key, str) else np.asarray(self)[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._draws, name):
            raise AttributeError(f"an array of draws has no attribute {name!r}")
        return getattr(self._draws, name)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def mean(self, *args: Any, **options: Any) -> Any:
        """The mean of each entry, as for other joint draws. With any argument, numpy's mean."""
        if self._draws and not args and not options:
            return self._draws.mean()
        return np.asarray(self).mean(*args, **options)


def vectors(name: str, x: ArrayLike, size: int) -> Array:
    """An array with `size` entries along its last axis."""
    array = checks.floats(name, x)
    if array.shape[-1:] != (size,):
        raise ValueError(
            f"{name} must have {size} entries on its last axis, not shape {array.shape}"
        )
    return array
