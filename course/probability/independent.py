"""Separate answers, taken together."""

from functools import partial
from typing import Any

import numpy as np

from course.probability.answer import notes_of
from course.probability.distribution import Distribution, one_parameter
from course.probability.joint import Joint
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array


class Independent(Joint):
    """Named one-parameter answers that tell nothing about each other, as one joint answer.

    Use it to compare separate experiments, or as a prior to draw from. Parameters of one result
    are rarely independent: ask that result itself.

    >>> from course import Beta
    >>> both = Independent(new=Beta(10, 90), old=Beta(5, 95))
    >>> round(both.expect(lambda new, old: new > old), 2)
    0.92
    >>> round(both.derive(lambda new, old: new - old).mean(), 4)
    0.05
    """

    def __init__(self, *unnamed: Distribution, **answers: Distribution) -> None:
        if unnamed or not answers:
            raise TypeError("name the answers, as in Independent(a=first, b=second)")
        self.parts = [one_parameter(name, answer) for name, answer in answers.items()]
        # Finding an interval also refuses improper priors and arrays of parameters.
        whole = [name for name in answers if checks.whole(answers[name].equal_tailed().intervals)]
        self.layout = Layout(dict.fromkeys(answers, ()), whole)
        self._notes = partial(notes_of, self.parts)

    def logpdf(self, **point: Any) -> Any:
        """The log density at a point that is given by name."""
        pairs = zip(self.labels, self.parts, strict=True)
        return sum(part.logpdf(point[name]) for name, part in pairs)

    def cov(self) -> Array:
        """The covariance matrix, which is diagonal."""
        return np.diag([part.var() for part in self.parts])

    def _marginal(self, i: int) -> Distribution:
        return self.parts[i]

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return np.column_stack([part.sample(size, rng) for part in self.parts]).astype(float)

    def _from_unit_cube(self, cube: Array) -> Array:
        columns = [part.quantile(p) for part, p in zip(self.parts, cube.T, strict=True)]
        return np.column_stack(columns).astype(float)

    def _describe(self) -> str:
        return "Independent of each other."
