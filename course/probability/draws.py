"""A distribution that is known through draws from it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.probability.distribution import Distribution
from course.probability.families.discrete import Discrete
from course.probability.numerics.smoothing import smooth
from course.support import checks
from course.support.checks import Array, Bound


class Draws(Distribution):
    """An array of draws, as a distribution. `values` keeps the shape it was given.

    Moments and probabilities are averages over the draws. The density, mode and HDR come from
    a smooth curve that stays inside `bounds`. Draws of whole numbers are discrete.

    >>> Draws([0.2, 0.4, 0.6, 0.8]).probability(high=0.5)
    0.5
    """

    def __init__(self, values: ArrayLike, bounds: Bound | None = None) -> None:
        checked = np.atleast_1d(checks.numbers("values", values))
        if not checked.size:
            raise ValueError("values must hold at least one draw, but it is empty")
        self._whole = np.asarray(values).dtype.kind in "iub" or _are_counts(checked)
        self.values = checked.astype(np.int64) if self._whole else checked
        self.values.flags.writeable = False
        self.support = low, high = checks.bound("bounds", bounds)
        checks.require(
            (checked >= low) & (checked <= high), "values", checked, f"draws in {bounds}"
        )

    @property
    def discrete(self) -> bool:
        return self._whole or self._sorted[0] == self._sorted[-1]

    def mean(self) -> float:
        return float(self.values.mean())

    def var(self) -> float:
        """The sample variance, with n - 1 in its denominator."""
        return float(self.values.var(ddof=1)) if self.values.size > 1 else math.nan

    def mcse(self) -> float:
        """The Monte Carlo standard error of the mean, if the draws are independent."""
        return self.sd() / math.sqrt(self.values.size)

    def transform(self, change: Callable[[Array], Any]) -> "Draws":
        """Apply any function to each draw. A `course.transforms` change maps the bounds too."""
        return Draws(*self._mapped(change))

    def to_scipy(self) -> Any:
        return self._table.to_scipy() if self.discrete else super().to_scipy()

    def _mapped(self, change: Callable[[Array], Any]) -> tuple[Array, Bound | None]:
        from course.probability.transforms import Transform

        bounds = change.image(self.support) if isinstance(change, Transform) else None
        return change(self.values), bounds

    def _logpdf(self, x: Any) -> Any:
        return self._table._logpdf(x) if self.discrete else np.log(self._height(x))

    def _height(self, x: Any) -> Any:
        return np.interp(x, *self._knots, left=0, right=0)

    def _cdf(self, x: Any) -> Any:
        return self._sorted.searchsorted(x, side="right") / self.values.size

    def _below(self, x: Any) -> Any:
        return self._sorted.searchsorted(x) / self.values.size

    def _from(self, x: Any) -> Any:
        return 1 - self._below(x)

    def _quantile(self, p: Any) -> Any:
        if self.discrete:
            return self._table._quantile(p)
        return np.interp(p * (self.values.size - 1), np.arange(self.values.size), self._sorted)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.choice(self.values.ravel(), size)

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.values, axis=None)

    @cached_property
    def _table(self) -> Discrete:
        values, counts = np.unique(self.values, return_counts=True)
        low, high = values[0], values[-1]
        if self._whole and high - low < 1_000_000:  # so that a run never bridges an unseen value
            return Discrete(np.arange(low, high + 1), np.bincount(self.values.ravel() - low))
        return Discrete(values, counts)

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        if not self.discrete:
            return smooth(self.values.ravel(), self.support)
        values, probabilities = self._table._knots
        if np.count_nonzero(probabilities) < max(30, len(values) / 20):
            return values, probabilities
        # Among many values, chance decides which of two neighbours was drawn more often.
        return values, np.interp(values, *smooth(self.values.ravel(), (-math.inf, math.inf)))

    @property
    def _grain(self) -> float:
        return 1 / self.values.size

    def _describe(self) -> str:
        return f"{self.values.size:,} draws"

    def _digits(self) -> int:
        """Digits down to the first that the Monte Carlo error makes uncertain."""
        sd, error = self.sd(), self.mcse()
        if not (sd > 0 and error > 0):
            return 2
        return max(1, 1 + math.floor(math.log10(sd)) - math.floor(math.log10(error)))


def _are_counts(values: Array) -> bool:
    """Whether floats are whole numbers that repeat, which draws from a density never are."""
    if np.any(values != values.round()) or np.abs(values).max() > 2**31:
        return False
    return 1 < len(np.unique(values)) <= values.size / 2
