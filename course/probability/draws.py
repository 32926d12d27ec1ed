"""A distribution that is known through draws from it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from course.probability.answer import one_by_one
from course.probability.distribution import Distribution
from course.probability.families.discrete import Discrete
from course.probability.numerics.rounding import merged, slack
from course.probability.numerics.smoothing import smooth
from course.probability.numerics.water_line import TIE, union
from course.probability.region import Region
from course.probability.transforms import Transform
from course.support import checks
from course.support.checks import Array, Bound

FEW_VALUES = 30  # below this many different values, each one's own frequency is worth having
RECURRING = 10  # draws for each of those few values, which no density would give
# A point mass holds this share of the draws, and so many times as many as a typical value does.
POINT_SHARE, POINT_REPEATS = 0.01, 20
ALL_WHOLE = 2**52  # every larger float is a whole number
BEYOND_CHANCE = 5  # Poisson standard deviations
ENOUGH_FOR_TAILS = 1000  # draws, below which a skewed sample can pass for a heavy-tailed one


class Draws(Distribution):
    """An array of draws, as a distribution. `values` keeps the shape it was given.

    Moments and probabilities are averages over the draws. The density, mode and HDR come from
    a smooth curve that stays inside `bounds`, after any `point_masses`. Draws of whole numbers,
    or of a few values that keep recurring, are discrete.

    >>> Draws([0.2, 0.4, 0.6, 0.8]).probability(high=0.5)
    0.5
    """

    _overshoot = TIE

    def __init__(self, values: ArrayLike, bounds: Bound | None = None) -> None:
        checked = np.atleast_1d(checks.numbers("values", values))
        if not checked.size:
            raise ValueError("values must hold at least one draw, but it is empty")
        self.values = np.array(values, dtype=np.int64, ndmin=1) if checks.whole(values) else checked
        self.values.flags.writeable = False
        self.support = low, high = checks.bound("bounds", bounds)
        inside = (checked >= low) & (checked <= high)
        checks.require(inside, "values", checked, f"draws in {bounds}")
        self.description = f"{self.values.size:,} draws"

    @cached_property
    def are_counts(self) -> bool:
        """Whether the draws are integers, or floats that are whole and repeat as counts do."""
        if checks.whole(self.values):
            return True
        if np.any(self.values != self.values.round()) or np.abs(self.values).max() > ALL_WHOLE:
            return False
        return len(self._tally[0]) <= self.values.size / 2

    @cached_property
    def discrete(self) -> bool:  # type: ignore[override]
        different = len(self._tally[0])
        recurring = different < min(FEW_VALUES, self.values.size / RECURRING)
        return self.are_counts or recurring or different == 1

    @cached_property
    def point_masses(self) -> dict[float, float]:
        """Among continuous draws, the values that have a probability of their own, largest first.

        >>> Draws(np.maximum(np.linspace(-1, 3, 100), 0)).point_masses
        {0.0: 0.25}
        """
        if self.discrete:
            return {}
        values, counts = self._tally
        heavy = counts >= max(POINT_SHARE * self.values.size, POINT_REPEATS * np.median(counts))
        order = np.flatnonzero(heavy)[np.argsort(-counts[heavy], kind="stable")]
        return {values[i].item(): int(counts[i]) / self.values.size for i in order}

    @cached_property
    def heavy_tailed(self) -> bool:  # type: ignore[override]
        """Whether a tail falls so slowly that the mean may not exist, as a Cauchy's does not.

        Hill (1975) estimates k in a tail x^(-1/k). There is no mean from k = 1, and by Vehtari
        et al. (2024), "Pareto smoothed importance sampling", no usable estimate past 0.7.
        """
        if self.values.size < ENOUGH_FOR_TAILS or np.isfinite(self.support).all():
            return False
        gaps = np.sort(np.abs(self._sorted - self.median()))[::-1]
        root = math.isqrt(self.values.size)

        def k(largest: int) -> float:
            return np.log(gaps[:largest] / gaps[largest]).mean() if gaps[largest] else 0

        # A small, distant peak looks heavy too, but not among its own draws.
        return bool(k(3 * root) > 0.7 and k(root) > 0.6 and k(root // 2) > 0.4)

    @property
    def notes(self) -> list[str]:
        if not self.heavy_tailed:
            return super().notes
        warning = "The tails are so heavy that there may be no mean or sd. Report the median."
        return [*super().notes, warning]

    def mean(self) -> float:
        # Rounding must not move the mean of a constant off that constant.
        return float(np.clip(self.values.mean(), self.values.min(), self.values.max()))

    @np.errstate(over="ignore")
    def var(self) -> float:
        """The sample variance, with n - 1 in its denominator."""
        squares = float(np.square(self.values - self.mean()).sum())
        return squares / (self.values.size - 1) if self.values.size > 1 else math.nan

    def mcse(self) -> float:
        """The Monte Carlo standard error of the mean, if the draws are independent."""
        return self.sd() / math.sqrt(self.values.size)

    def mode(self) -> float:
        return next(iter(self.point_masses)) if self.point_masses else super().mode()

    def hdr(self, mass: float = 0.95) -> Region:
        """The highest density region. Point masses come first, since they take up no length."""
        if not self.point_masses or checks.mass(mass) == 1:
            return super().hdr(mass)
        pieces, held = [], 0.0
        for value, share in self.point_masses.items():
            if held < mass * (1 - TIE):
                pieces.append((value, value))
                held += share
        if held < mass * (1 - TIE):
            rest = Draws(self._spread, self.support).hdr((mass - held) / (1 - held))
            pieces = union(pieces + rest.intervals)
        return Region(pieces, self._held(pieces), "HDR", self._notes)

    def transform(self, change: Callable[[Any], Any]) -> Self:
        """Apply any function to each draw in turn. A `course.transforms` change maps bounds too."""
        bounds = None
        if isinstance(change, Transform):
            values, (low, high) = change(self.values), change.image(self.support)
            if low <= values.min() and values.max() <= high:  # or else it is not monotone
                bounds = low, high
        else:
            each = [change(value) for value in one_by_one(self.values.ravel())]
            values = np.reshape(each, self.values.shape)
        return type(self)(values, bounds).with_notes(self._notes)

    def digits(self) -> int:
        """Digits down to the first that the Monte Carlo error makes uncertain."""
        sd, error = self.sd(), self.mcse()
        if sd == 0:
            return 7
        if not (sd > 0 and error > 0):
            return 2
        return max(1, 1 + math.floor(math.log10(sd)) - math.floor(math.log10(error)))

    @cached_property
    def knots(self) -> tuple[Array, Array]:
        if self.discrete:
            x, frequencies = self._table.knots
            if len(self._tally[0]) < FEW_VALUES:
                return x, frequencies
            # Among many values, chance decides which of two neighbours was drawn more often.
            smoothed = np.interp(x, *smooth(self.values.ravel(), (-math.inf, math.inf)))
            # But a spike or an empty stretch that is far beyond chance is real.
            span = np.where(frequencies > 0, 1, 2 * np.gradient(x) - 1)
            seen, expected = self.values.size * frequencies, self.values.size * smoothed * span
            real = np.abs(seen - expected) > BEYOND_CHANCE * (1 + np.sqrt(expected))
            return x, np.where(real, frequencies, smoothed)
        x, heights = smooth(self._spread, self.support)
        return x, heights * (self._spread.size / self.values.size)

    @cached_property
    def _spread(self) -> Array:
        """The draws that are at no point mass."""
        return self._merged[~np.isin(self._merged, list(self.point_masses))]

    @cached_property
    def _merged(self) -> Array:
        return merged(self.values)

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.values, axis=None)

    @cached_property
    def _tally(self) -> tuple[Array, Array]:
        return np.unique(self._merged, return_counts=True)

    @cached_property
    def _table(self) -> Discrete:
        values, counts = self._tally
        if not self.are_counts:
            return Discrete(values, counts)
        # An unseen count in each gap keeps a run from bridging it without cause.
        padded = np.union1d(values, (values[:-1] + values[1:]) // 2)
        return Discrete(padded, np.bincount(padded.searchsorted(values), counts))

    def _logpdf(self, x: Any) -> Any:
        return self._table.logpdf(x) if self.discrete else np.log(self._height(x))

    def _height(self, x: Any) -> Any:
        return np.interp(x, *self.knots, left=0, right=0)

    def _cdf(self, x: Any) -> Any:
        last = x + slack(x) if self.discrete else x
        return self._sorted.searchsorted(last, side="right") / self.values.size

    def _before(self, x: Any) -> Any:
        return np.nextafter(super()._before(x), -np.inf)  # the cdf has a step at every draw

    def _quantile(self, p: Any) -> Any:
        if self.discrete:
            return self._table.quantile(p)
        return np.interp(p * (self.values.size - 1), np.arange(self.values.size), self._sorted)

    def _log_far_tail(self, x: Any, upper: bool) -> Any:
        return -np.inf  # no draw is there

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.choice(self.values.ravel(), shape)

    def _expect(self, f: Callable[[Array], Array]) -> float:
        return f(self.values.ravel()).mean()
