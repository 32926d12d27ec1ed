"""Answers about several named parameters at once."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from course.probability.distribution import Distribution, Immutable, summary
from course.probability.draws import Draws
from course.support import checks
from course.support.checks import Array, Seed
from course.support.text import ShownAsTable, Table


class Layout:
    """Where each named parameter, scalar or array, sits in one flat list of numbers."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        self.shapes = dict(shapes)
        self.places: dict[str, Array] = {}
        self.labels: list[str] = []
        for name, shape in shapes.items():
            self.places[name] = len(self.labels) + np.arange(math.prod(shape)).reshape(shape)
            self.labels += [f"{name}{list(index) or ''}" for index in np.ndindex(shape)]

    def place(self, name: str) -> Array:
        """The positions of one parameter, in its own shape."""
        if name not in self.places:
            raise KeyError(f"{name!r} is not one of the parameters {list(self.places)}")
        return self.places[name]

    def named(self, flat: Array) -> dict[str, Any]:
        """Split the last axis of `flat` into a copy of each parameter."""
        return {name: flat.take(place, axis=-1) for name, place in self.places.items()}

    def flat(self, point: Mapping[str, Any]) -> Array:
        """One point given by name, as a flat array."""
        return np.concatenate([np.ravel(point[name]) for name in self.places], dtype=float)

    def describe(self, point: Array) -> str:
        """One point in words, for an error message."""
        pairs = zip(self.labels, point, strict=True)
        return ", ".join(f"{label} = {value:.8g}" for label, value in pairs)


class Joint(Immutable, ShownAsTable):
    """`result["name"]` is a marginal. Arrays such as `cov()` follow the order of `labels`."""

    layout: Layout

    @property
    def labels(self) -> list[str]:
        """The name of every scalar, such as "mu" and "theta[0]"."""
        return list(self.layout.labels)

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust this answer, in plain words."""
        return []

    def __getitem__(self, name: str) -> Any:
        if name in self.layout.labels:
            return self._marginal(self.layout.labels.index(name))
        return Components(self, self.layout.place(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self.layout.places)

    def mean(self) -> Array:
        """The mean of each scalar."""
        return np.array([self[label].mean() for label in self.labels])

    def cov(self) -> Array:
        """The covariance matrix."""
        raise NotImplementedError

    def corr(self) -> Array:
        """The correlation matrix."""
        cov = self.cov()
        return cov / np.outer(np.sqrt(cov.diagonal()), np.sqrt(cov.diagonal()))

    def table(self) -> Table:
        marginals = summary({label: self[label] for label in self.labels})
        return Table(marginals.rows, marginals.columns, [self._describe(), *self.notes])

    def _marginal(self, i: int) -> Distribution:
        raise NotImplementedError

    def _describe(self) -> str:
        raise NotImplementedError


class Components(ShownAsTable):
    """An array-valued parameter of a joint answer. `[j]` is a one-parameter answer."""

    def __init__(self, joint: Joint, places: Array) -> None:
        self._joint, self._places = joint, places

    def __getitem__(self, index: Any) -> Any:
        places = self._places[index]
        return Components(self._joint, places) if places.ndim else self._joint._marginal(places)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def values(self) -> Array:
        """The draws, if this answer is made of draws, with the parameter's own axes last."""
        if not isinstance(self._joint, JointDraws):
            raise AttributeError("only draws have .values; call .sample(size) on the answer first")
        return self._joint.values[..., self._places]

    def mean(self) -> Array:
        """The mean of each component."""
        return self._joint.mean()[self._places]

    def cov(self) -> Array:
        """The covariance matrix of the components."""
        return self._joint.cov()[np.ix_(self._places.ravel(), self._places.ravel())]

    def table(self) -> Table:
        whole = self._joint.table()
        labels = [self._joint.labels[i] for i in self._places.ravel()]
        return Table({label: whole.rows[label] for label in labels}, whole.columns, whole.notes)


class JointDraws(Joint):
    """Draws of several parameters. `values` has one entry for each scalar on its last axis."""

    def __init__(self, layout: Layout, values: Array, bounds: Array | None = None) -> None:
        self.layout, self.values = layout, values
        self.values.flags.writeable = False
        self.bounds = (
            np.tile([-np.inf, np.inf], (values.shape[-1], 1)) if bounds is None else bounds
        )

    def cov(self) -> Array:
        return np.atleast_2d(np.cov(self.values.reshape(-1, len(self.labels)), rowvar=False))

    def sample(self, size: int, seed: Seed = None) -> "JointDraws":
        """`size` of the draws, picked at random with replacement."""
        flat, size = self.values.reshape(-1, len(self.labels)), checks.size(size, len(self.labels))
        return JointDraws(self.layout, checks.generator(seed).choice(flat, size), self.bounds)

    def derive(self, quantity: Callable[..., Any]) -> Draws:
        """Draws of a function of the parameters, which takes those that it needs by name."""
        return Draws(self._apply(quantity))

    def given(self, condition: Callable[..., Any]) -> "JointDraws":
        """The draws for which a function of the parameters is true."""
        kept = self.values[self._apply(condition).astype(bool)]
        if not len(kept):
            raise ValueError("the condition is false for every draw")
        return JointDraws(self.layout, kept, self.bounds)

    def _apply(self, function: Callable[..., Any]) -> Array:
        from course.inference.batching import Batched

        flat = self.values.reshape(-1, self.values.shape[-1])
        takes = inspect.signature(function).parameters
        takes_all = any(p.kind is p.VAR_KEYWORD for p in takes.values())

        def on_all(**named: Any) -> Any:
            return function(**{k: v for k, v in named.items() if takes_all or k in takes})

        return Batched(on_all, self.layout)(flat).reshape(self.values.shape[:-1])

    def _marginal(self, i: int) -> Distribution:
        return Draws(self.values[..., i], tuple(self.bounds[i]))

    def _describe(self) -> str:
        return f"From {math.prod(self.values.shape[:-1]):,} draws."
