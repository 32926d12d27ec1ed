"""A weighted blend of distributions."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.probability.answer import notes_of, plain
from course.probability.distribution import Distribution, one_parameter
from course.probability.families.family import parameter, shown
from course.probability.numerics.scan import scan
from course.probability.numerics.water_line import Intervals
from course.support import checks
from course.support.checks import Array

OUT_OF_REACH = 1e-20  # the tail of a part that an HDR ignores, so that far parts cost nothing


class Mixture(Distribution):
    """A value from one of `parts`, chosen in proportion to `weights`, which are equal by default.

    The parts are all continuous or all discrete. Their parameters, and each weight, may be arrays.

    >>> from course import Normal
    >>> Mixture([Normal(-50, sd=1), Normal(50, sd=1)], weights=[0.5, 0.5]).hdr(0.95)
    95% HDR: [-51.960, -48.040] and [48.040, 51.960]
    """

    _shows_moments = False

    def __init__(self, parts: Sequence[Distribution], weights: Any = None) -> None:
        if not isinstance(parts, Sequence) or np.isscalar(weights):
            raise TypeError("give two lists, as in Mixture([first, second], weights=[0.3, 0.7])")
        self.parts = tuple(one_parameter("each part", part) for part in parts)
        if len({part.discrete for part in self.parts}) != 1:
            raise ValueError(
                "parts must be one or more distributions, all continuous or all discrete"
            )
        for part in self.parts:
            part.require_proper()
        weights = [1] * len(self.parts) if weights is None else weights
        shares = np.array(np.broadcast_arrays(*(parameter("a weight", w) for w in weights)))
        checks.require(shares >= 0, "weights", shares, "numbers that are zero or positive")
        if len(shares) != len(self.parts) or not shares.any(axis=0).all():
            raise ValueError(f"{len(self.parts)} parts need as many weights, not all of them zero")
        self.weights = shares / shares.sum(axis=0)
        self.discrete, self._notes = self.parts[0].discrete, partial(notes_of, self.parts)
        lows, highs = zip(*(part.support for part in self.parts), strict=True)
        self.support = (min(map(np.min, lows)).item(), max(map(np.max, highs)).item())
        shapes = {part.array_shape for part in self.parts}
        self.array_shape = np.broadcast_shapes(shares.shape[1:], *shapes)

    def membership(self, x: ArrayLike) -> Array:
        """The probability that `x` came from each part, along a new last axis.

        >>> from course import Beta
        >>> Mixture([Beta(2, 1), Beta(1, 2)]).membership(0.9)
        array([0.9, 0.1])
        """
        logs = self._weighted_logs(lambda part: part.logpdf(x))
        return np.moveaxis(np.exp(logs - np.logaddexp.reduce(logs)), 0, -1)

    def mean(self) -> float:
        return self._average(lambda part: part.mean())

    def var(self) -> float:
        mean = self.mean()
        if np.all(np.isinf(mean)):
            return abs(mean)
        return self._average(lambda part: part.var() + (part.mean() - mean) ** 2)

    @cached_property
    def description(self) -> str:
        parts = ", ".join(part.description for part in self.parts)
        return f"Mixture([{parts}], weights=[{', '.join(map(shown, self.weights))}])"

    def _logpdf(self, x: Any) -> Any:
        return np.logaddexp.reduce(self._weighted_logs(lambda part: part.logpdf(x)))

    def _cdf(self, x: Any) -> Any:
        return np.minimum(self._average(lambda part: part.cdf(x)), 1)

    def _sf(self, x: Any) -> Any:
        return np.minimum(self._average(lambda part: part.sf(x)), 1)

    def _log_far_tail(self, x: Any, upper: bool) -> Any:
        logs = self._weighted_logs(lambda part: part.logsf(x) if upper else part.logcdf(x))
        return np.logaddexp.reduce(logs)

    def _expect(self, f: Callable[[Array], Array]) -> float:
        return self._average(lambda part: part.expect(f, vectorised=True))

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if self.array_shape:
            return super()._sample(shape, rng)
        counts = rng.multinomial(shape[0], self.weights)
        draws = [part.sample(n, rng) for part, n in zip(self.parts, counts, strict=True)]
        return rng.permutation(np.concatenate(draws))

    def _average(self, ask: Callable[[Distribution], Any]) -> Any:
        pairs = zip(self.weights, self.parts, strict=True)
        return plain(sum(weight * ask(part) for weight, part in pairs if weight.any()))

    @np.errstate(all="ignore")
    def _weighted_logs(self, ask: Callable[[Distribution], Any]) -> Array:
        pairs = zip(self.weights, self.parts, strict=True)
        logs = [np.where(w > 0, np.log(w) + ask(part), -np.inf) for w, part in pairs]
        return np.array(np.broadcast_arrays(*logs))

    # An HDR has work to do at each peak. Asking every part there would take their number squared.

    def atoms(self, mass: float) -> tuple[Array, Array]:
        x = np.unique(np.concatenate([part.atoms(mass)[0] for part in self.parts]))
        return x, self.pdf(x)

    def _scan(self) -> tuple[Array, Array]:
        x = np.unique(self._reach)
        return scan(self._near_pdf, self._near_cdf, x[np.isfinite(x)])

    def _height(self, x: float) -> float:
        return self._near_pdf(np.array([x]))[0]

    def _held(self, intervals: Intervals) -> float:
        below = self._near_cdf(np.ravel(intervals))
        return float((below[1::2] - below[::2]).sum())

    @cached_property
    def _reach(self) -> Array:
        """For each part: where it starts to matter, its median, and where it stops."""
        starts = [part.quantile([OUT_OF_REACH, 0.5]) for part in self.parts]
        stops = [part.upper_quantile(OUT_OF_REACH) for part in self.parts]
        reach = np.column_stack([starts, stops])
        for row, part in zip(reach, self.parts, strict=True):  # take in any end of the support
            row[::2] = np.where(np.isfinite(part.support), part.support, row[::2])
        return reach

    def _near_pdf(self, x: Array) -> Array:
        total = np.zeros(len(x))
        for j, near in self._within_reach(x):
            total[near] += self.weights[j] * self.parts[j].pdf(x[near])
        return total

    def _near_cdf(self, x: Array) -> Array:
        passed = x.searchsorted(self._reach[:, 2], side="right")
        total = np.bincount(passed, self.weights, len(x) + 1).cumsum()[:-1]
        for j, near in self._within_reach(x):
            total[near] += self.weights[j] * self.parts[j].cdf(x[near])
        return total

    def _within_reach(self, x: Array) -> list[tuple[int, slice]]:
        """Each part that matters somewhere in the increasing values x, and where."""
        first, last = x.searchsorted(self._reach[:, 0]), x.searchsorted(self._reach[:, 2], "right")
        matters = np.flatnonzero((first < last) & (self.weights > 0))
        return [(j, slice(first[j], last[j])) for j in matters.tolist()]
