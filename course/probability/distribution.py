"""The questions that every one-parameter answer can be asked."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from course.probability import hdr
from course.probability.numerics.scan import scan
from course.probability.region import Region
from course.support import checks
from course.support.checks import Array, Seed
from course.support.text import Table, percent, rounded

if TYPE_CHECKING:
    from course.probability.transforms import Transform


class Immutable:
    """Re-running a cell must not change an answer, so attributes are set only once."""

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(self, name):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(name, value)


class Distribution(Immutable):
    """What is known about one parameter, however that was computed.

    A subclass gives `support`, `mean`, `var`, and `_logpdf`, `_cdf` and `_quantile` on arrays.
    For a discrete distribution, `pdf` gives probabilities and regions are inclusive runs.
    """

    support: tuple[float, float]

    @property
    def discrete(self) -> bool:
        """Whether separate values have probabilities of their own."""
        return False

    @property
    def proper(self) -> bool:
        """Whether the density integrates to 1. An improper prior has only `pdf` and `logpdf`."""
        return True

    @property
    def notes(self) -> list[str]:
        """Reasons to distrust this answer, in plain words."""
        return []

    def logpdf(self, x: ArrayLike) -> Any:
        """The log of the density at `x`, which is -inf outside the support."""
        x = np.asarray(x, dtype=float)
        low, high = self.support
        with np.errstate(all="ignore"):
            outside = (x < low) | (x > high) | np.isinf(x)
            return plain(np.where(outside, -np.inf, self._logpdf(x)))

    def pdf(self, x: ArrayLike) -> Any:
        """The density at `x`."""
        with np.errstate(over="ignore"):
            return plain(np.exp(self.logpdf(x)))

    def cdf(self, x: ArrayLike) -> Any:
        """The probability of a value at or below `x`."""
        self._require_proper()
        with np.errstate(all="ignore"):
            return plain(self._cdf(np.asarray(x, dtype=float)))

    def quantile(self, p: ArrayLike) -> Any:
        """The value that has probability `p` at or below it."""
        self._require_proper()
        p = checks.numbers("p", p)
        checks.require((p >= 0) & (p <= 1), "p", p, "probabilities from 0 to 1")
        with np.errstate(all="ignore"):
            return plain(self._quantile(p))

    def probability(self, low: float | None = None, high: float | None = None) -> float:
        """The probability of a value from `low` to `high`, ends included. None means no limit."""
        self._require_proper()
        low, high = (-math.inf if low is None else low), (math.inf if high is None else high)
        if not low <= high:
            raise ValueError(f"low must not be above high, but low is {low} and high is {high}")
        with np.errstate(all="ignore"):
            below = float(self._below(np.float64(low)))
            if below < 0.5:
                return float(self._cdf(np.float64(high))) - below
            # Subtracting from 1 would lose a small upper tail.
            return float(self._from(np.float64(low)) - self._sf(np.float64(high)))

    def mean(self) -> float:
        """The expectation: inf or nan where it does not exist."""
        raise NotImplementedError

    def var(self) -> float:
        """The variance: inf or nan where it does not exist."""
        raise NotImplementedError

    def sd(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def median(self) -> float:
        """The value with half of the probability on each side."""
        return self.quantile(0.5)

    def mode(self) -> float:
        """The value of highest density. Among ties, the one nearest the median."""
        self._require_proper()
        x, heights = self._knots
        tops = x[heights >= heights.max() * (1 - hdr.TIE)] if heights.max() else x[heights == 0]
        if not self.discrete and self.probability(tops[0], tops[-1]) < 1e-4:
            return float(x[heights.argmax()])  # the tip of one peak, not a tie
        median = self.median()
        tops = np.append(tops, median) if self._height(median) >= heights.max() else tops
        return tops[np.abs(tops - median).argmin()].item()

    def sample(self, size: int, seed: Seed = None) -> Array:
        """An array of `size` independent draws. The same seed gives the same draws."""
        self._require_proper()
        return self._sample(checks.size(size), checks.generator(seed))

    def hdr(self, mass: float = 0.95) -> Region:
        """The highest density region: the shortest set of values that holds `mass`.

        It can touch an edge of the support, and can come in several pieces.
        Where the density is flat, values nearer the median are taken first.
        """
        self._require_proper()
        find = hdr.discrete if self.discrete else hdr.continuous
        with np.errstate(all="ignore"):
            return Region(*find(self, checks.mass(mass)), "HDR")

    def equal_tailed(self, mass: float = 0.95) -> Region:
        """The interval that holds `mass` and leaves out as much below as above."""
        tail = (1 - checks.mass(mass)) / 2
        return self._interval(self.quantile(tail), self.quantile(1 - tail), "equal-tailed interval")

    def upper_limit(self, mass: float = 0.95) -> Region:
        """The interval that runs from the bottom of the support until it holds `mass`."""
        return self._interval(self.support[0], self.quantile(checks.mass(mass)), "upper limit")

    def lower_limit(self, mass: float = 0.95) -> Region:
        """The interval that holds `mass` and ends at the top of the support."""
        return self._interval(self.quantile(1 - checks.mass(mass)), self.support[1], "lower limit")

    def transform(self, change: "Transform") -> "Distribution":
        """The distribution of a function of this parameter; see `course.transforms`."""
        from course.probability.transforms import change_variable

        return change_variable(self, change)

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        from scipy import stats

        self._require_proper()

        def method(function: Callable[[Array], Any]) -> Any:
            return lambda _, x: function(x)

        methods = {
            "_pdf": method(self.pdf),
            "_cdf": method(self.cdf),
            "_ppf": method(self.quantile),
            "_stats": lambda _: (self.mean(), self.var(), None, None),
        }
        return type("Exported", (stats.rv_continuous,), methods)(0, *self.support)()

    def __repr__(self) -> str:
        if not self.proper:
            return f"{self._describe()} (improper)"
        mean, sd, _ = self._rounded_moments()
        return "\n".join([f"{self._describe()}: mean {mean}, sd {sd}", *self.notes])

    # What subclasses give, or may improve on.

    def _logpdf(self, x: Any) -> Any:
        raise NotImplementedError

    def _cdf(self, x: Any) -> Any:
        raise NotImplementedError

    def _quantile(self, p: Any) -> Any:
        raise NotImplementedError

    def _sf(self, x: Any) -> Any:
        """The probability above x."""
        return 1 - self._cdf(x)

    def _isf(self, p: Any) -> Any:
        """The value with probability p above it."""
        return self._quantile(1 - p)

    def _below(self, x: Any) -> Any:
        """The probability strictly below x."""
        return self._cdf(np.nextafter(x, -np.inf) if self.discrete else x)

    def _from(self, x: Any) -> Any:
        """The probability at or above x."""
        return self._sf(x) + (self.pdf(x) if self.discrete else 0)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self._quantile(rng.random(size))

    def _height(self, x: float) -> float:
        """Any increasing function of the density: all that an HDR needs to rank values."""
        return self.pdf(x)

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        """Values and their heights, so close that the density is monotonic between neighbours."""
        return scan(self)

    def _atoms(self, mass: float) -> tuple[Array, Array]:
        """If discrete: every value that could be in the HDR of `mass`, and its probability."""
        return self._knots

    @property
    def _grain(self) -> float:
        """The smallest step that the cdf can take."""
        return 1e-15

    def _describe(self) -> str:
        return type(self).__name__

    def _digits(self) -> int:
        """How many significant digits of the spread are worth showing."""
        return 4

    def _rounded_moments(self) -> list[str]:
        sd = self.sd()
        # A grid with all its mass in one cell has almost no sd, but its quartiles have a gap.
        scale = max(sd if math.isfinite(sd) else 0, self.equal_tailed(0.5).length / 2)
        return [
            rounded(value, scale, self._digits()) if math.isfinite(value) else "none"
            for value in (self.mean(), sd, self.median())
        ]

    def _interval(self, low: float, high: float, kind: str) -> Region:
        return Region([(low, high)], self.probability(low, high), kind)

    def _require_proper(self) -> None:
        if not self.proper:
            self._refuse_improper()

    def _refuse_improper(self) -> NoReturn:
        raise ValueError(
            f"{self._describe()} is improper: its density has no finite integral, so it has no "
            "probabilities, moments or draws. Use it as a prior, and ask the posterior instead."
        )


def plain(values: Any) -> Any:
    """An array as it is, but one value as a Python number, which shows more simply."""
    return values if np.ndim(values) else np.asarray(values).item()


def summary(answers: dict[str, Distribution], mass: float = 0.95) -> Table:
    """A table that lays one-parameter answers side by side.

    >>> from course import Beta
    >>> summary({"prior": Beta(2, 2), "posterior": Beta(5, 3)})
                 mean      sd  median           95% HDR
    prior      0.5000  0.2236  0.5000  [0.0943, 0.9057]
    posterior  0.6250  0.1614  0.6359  [0.3154, 0.9195]
    """
    for name, answer in answers.items():
        if not isinstance(answer, Distribution):
            raise TypeError(
                f"{name!r} must be a one-parameter answer, not a {type(answer).__name__}. "
                'Pick a parameter, as in result["theta"], or wrap an array in Draws(...).'
            )
    rows = {
        name: [*answer._rounded_moments(), answer.hdr(mass).text(answer._digits())]
        for name, answer in answers.items()
    }
    notes = [f"{name}: {note}" for name, answer in answers.items() for note in answer.notes]
    return Table(rows, ["mean", "sd", "median", f"{percent(mass)} HDR"], notes)
