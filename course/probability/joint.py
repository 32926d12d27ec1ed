"""Answers about several named parameters at once."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from course.probability.answer import Answer, notes_of, one_by_one
from course.probability.distribution import STAND_INS, Distribution, summary
from course.probability.draws import Draws
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array, Seed
from course.support.text import ShownAsTable, Table

TIE_BREAK = 0.01  # of the gap between stand-ins, so that two equal answers never share a value


class Joint(Answer, ShownAsTable):
    """`result["name"]` is a marginal. Arrays such as `cov()` follow the order of `labels`.

    `derive`, `given` and `expect` take a function of whichever parameters it names, and call it
    on one point at a time. An answer that is not made of draws uses 65,536 of its own, the same
    each time; for more, or fewer, call `sample` first.

    >>> from course import MultivariateNormal
    >>> pair = MultivariateNormal([4, 3], [[1, 1], [1, 2]], names=["a", "b"])
    >>> round(pair.derive(lambda a, b: a - b).sd(), 2), round(pair.expect(lambda a, b: a > b), 2)
    (1.0, 0.84)
    >>> round(pair.given(lambda a: a > 4)["b"].mean(), 2)
    3.8
    """

    # A subclass gives these. If it has `_from_unit_cube`, a map from uniform numbers to its
    # parameters, then its stand-ins are spread evenly, which is more accurate than chance.
    layout: Layout
    cov: Callable[..., Array]
    _marginal: Callable[..., Distribution]
    _sample: Callable[..., Array]
    _describe: Callable[..., str]

    marginal_type = Draws  # what the draws of one quantity are held in

    @property
    def labels(self) -> list[str]:
        """The name of every scalar, such as "mu" and "theta[0]"."""
        return list(self.layout.labels)

    def __getitem__(self, name: str) -> Any:
        if name in self.layout.labels:
            return self._marginal(self.layout.labels.index(name)).made_from(self)
        return Components(self, self.layout.place(name))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.layout.places)

    def mean(self) -> Array:
        """The mean of each scalar."""
        return np.array([self[label].mean() for label in self.labels])

    def sd(self) -> Array:
        """The standard deviation of each scalar."""
        return np.sqrt(self.cov().diagonal())

    @np.errstate(invalid="ignore")
    def corr(self) -> Array:
        """The correlation matrix. An entry that is zero but for rounding is given as zero."""
        cov = self.cov()
        corr = cov / np.outer(np.sqrt(cov.diagonal()), np.sqrt(cov.diagonal()))
        return np.where(np.abs(corr) < 1e-12, 0.0, corr)

    def sample(self, size: int, seed: Seed = None) -> Any:
        """`size` independent draws of all the parameters. The same seed gives the same draws."""
        values = self._sample(checks.size(size, len(self.labels)), checks.generator(seed))
        return self._as_draws(values)

    def derive(self, quantity: Callable[..., Any]) -> Draws:
        """Draws of a function of the parameters."""
        return self.marginal_type(self._stand_ins.apply(quantity)).made_from(self)

    def given(self, condition: Callable[..., Any]) -> "JointDraws":
        """The draws for which a function of the parameters is true."""
        true = self._stand_ins.apply(condition)
        if not np.isin(true, (0, 1)).all():
            raise TypeError("the condition must be true or false, as in lambda beta: beta > 0")
        if not true.any():
            raise ValueError("the condition is false for every draw")
        return self._as_draws(self._stand_ins.values[true == 1])

    def expect(self, function: Callable[..., Any]) -> float:
        """The mean of a function of the parameters. That of a condition is its probability."""
        names = self.layout.taken_by(function)
        if len(names) == 1 and names[0] in self.labels:
            return self[names[0]].expect(lambda value: function(**{names[0]: value}))
        return float(self._stand_ins.apply(function).mean())

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each draw. Its `attrs["notes"]` has the notes."""
        import pandas

        rows = self._stand_ins.values.reshape(-1, len(self.labels))
        frame = pandas.DataFrame(self.layout.columns(rows))
        frame.attrs["notes"] = self.notes
        return frame

    def table(self) -> Table:
        marginals = {label: self._marginal(i) for i, label in enumerate(self.labels)}
        table = summary(marginals)
        notes = self.notes
        own = [note for note in table.notes if note.partition(": ")[2] not in notes]
        return Table(table.rows, table.columns, [self._describe(), *notes, *own])

    @cached_property
    def _stand_ins(self) -> "JointDraws":
        rng, size = np.random.default_rng(0), len(self.labels)
        if not hasattr(self, "_from_unit_cube"):
            return self._as_draws(self.sample(STAND_INS, rng).values)
        from scipy.stats import qmc

        cube = rng.permutation(qmc.Sobol(size, scramble=False).random(STAND_INS))
        cube += (0.5 + rng.uniform(-TIE_BREAK, TIE_BREAK, cube.shape)) / STAND_INS
        return self._as_draws(self._from_unit_cube(cube))

    def _as_draws(self, values: Array) -> "JointDraws":
        return JointDraws(self.layout, values, self._bounds()).made_from(self)

    def _bounds(self) -> Array:
        """A row (low, high) for each scalar. Only a density has any use for them."""
        marginals = map(self._marginal, range(len(self.labels)))
        return np.array([(-np.inf, np.inf) if m.discrete else m.support for m in marginals])


class Components(Answer, ShownAsTable):
    """An array-valued parameter of a joint answer. `[j]` is a one-parameter answer."""

    def __init__(self, joint: Joint, places: Array) -> None:
        self._joint, self._places, self._notes = joint, places, partial(notes_of, [joint])

    def __getitem__(self, index: Any) -> Any:
        joint, places = self._joint, self._places[index]
        return Components(joint, places) if places.ndim else joint[joint.labels[places]]

    def __len__(self) -> int:
        return len(self._places)

    @property
    def values(self) -> Array:
        """The draws, if this answer is made of draws, with the parameter's own axes last."""
        if not isinstance(self._joint, JointDraws):
            raise AttributeError("only draws have .values; call .sample(size) on the answer first")
        values, layout = self._joint.values[..., self._places], self._joint.layout
        whole = any(self._places.flat[0] in layout.places[name] for name in layout.whole)
        return values.astype(np.int64) if whole else values

    def mean(self) -> Array:
        """The mean of each component."""
        return self._joint.mean()[self._places]

    def sd(self) -> Array:
        """The standard deviation of each component."""
        return self._joint.sd()[self._places]

    def cov(self) -> Array:
        """The covariance matrix of the components."""
        return self._joint.cov()[np.ix_(self._places.ravel(), self._places.ravel())]

    def table(self) -> Table:
        whole = self._joint.table()
        labels = [self._joint.labels[i] for i in self._places.ravel()]
        return Table({label: whole.rows[label] for label in labels}, whole.columns, whole.notes)


class JointDraws(Joint):
    """Draws of several parameters. `values` has one entry for each scalar on its last axis.

    >>> draws = JointDraws(Layout({"a": (), "b": ()}), np.array([[1.0, 2.0], [5.0, 3.0]]))
    >>> draws.apply(lambda a, b: max(a, b))
    array([2., 5.])
    """

    def __init__(self, layout: Layout, values: Array, bounds: Array | None = None) -> None:
        self.layout, self.values = layout, values
        self.values.flags.writeable = False
        unbounded = np.tile([-np.inf, np.inf], (values.shape[-1], 1))
        self.bounds = unbounded if bounds is None else bounds

    def cov(self) -> Array:
        """The covariance matrix."""
        return np.atleast_2d(np.cov(self._rows, rowvar=False))

    def apply(self, function: Callable[..., Any]) -> Array:
        """The number that a function of the parameters gives at each draw."""
        results = self.each(function)
        values = np.asarray(results)
        if values.size != len(results) or results[0] is None:
            raise TypeError(f"the function must return one number a draw, not {results[0]!r:.60}")
        values = values if checks.whole(values) else checks.floats("the function's result", values)
        return values.reshape(self.values.shape[:-1])

    @np.errstate(all="ignore")
    def each(self, function: Callable[..., Any], **extra: Any) -> list[Any]:
        """Whatever a function of the parameters, and of any `extra` arguments, gives at each draw.

        It is never called on whole arrays, where a `max` or a random number would serve them all.
        """
        names, named = self.layout.taken_by(function, extra), self.layout.named(self._rows)
        columns = [one_by_one(named[name]) for name in names]
        rows = zip(range(len(self._rows)), *columns, strict=True)  # even if it names none
        return [function(**dict(zip(names, row, strict=True)), **extra) for _, *row in rows]

    def to_dict(self) -> dict[str, Array]:
        """Each parameter's draws by name, as for `arviz.from_dict({"posterior": ...})`."""
        return self.layout.named(self.values)

    @property
    def _rows(self) -> Array:
        return self.values.reshape(-1, self.values.shape[-1])

    @property
    def _stand_ins(self) -> "JointDraws":
        return self

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.choice(self._rows, size)

    def _bounds(self) -> Array:
        return self.bounds

    def _marginal(self, i: int) -> Distribution:
        values = self.layout.columns(self.values)[self.layout.labels[i]]
        return self.marginal_type(values, tuple(self.bounds[i]))

    def _describe(self) -> str:
        return f"From {math.prod(self.values.shape[:-1]):,} draws."
