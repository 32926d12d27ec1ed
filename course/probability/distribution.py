"""The questions that every one-parameter answer can be asked."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.probability.answer import one_by_one, plain
from course.probability.hdr import HighestDensity
from course.probability.numerics.integrals import expectation, log_far_tail, series
from course.probability.numerics.rounding import slack
from course.probability.numerics.scan import first_reaching
from course.probability.region import Region
from course.support import checks
from course.support.checks import Array, Seed
from course.support.text import Table, percent, rounded

NEARLY_ALL = 1 - 1e-12  # of the mass of a discrete distribution, when a sum has to stop
UNDERFLOW = 1e-290  # a smaller tail probability has lost digits, or all of them
PERCENTILES = np.arange(1, 100) / 100  # an integral starts from cells no heavier than these
FAR_TERMS = 2000  # of a discrete tail that has underflowed, which by then falls quickly
STAND_INS = 2**16  # points that speak for an answer with no draws; Sobol's need a power of 2
RANDOM_TRIES = 200  # points at which a function is called twice, to see if it draws random numbers


class Distribution(HighestDensity):
    """What is known about one parameter, however that was computed.

    If it is `discrete`, `pdf` gives probabilities and regions are inclusive runs. A prior that
    is not `proper` has only `pdf` and `logpdf`. `array_shape` is that of a family's parameters.

    >>> from course import Beta
    >>> posterior = Beta(2, 1)
    >>> posterior.pdf(0.5), posterior.cdf(0.5), posterior.quantile(0.25), posterior.mode()
    (1.0, 0.25, 0.5, 1.0)
    >>> posterior.probability(low=0.5), posterior.upper_limit(0.25)
    (0.75, 25% upper limit: [0, 0.5000])
    """

    array_shape: tuple[int, ...] = ()
    heavy_tailed = False  # whether a mean that can be computed may yet not exist
    _shows_moments = True  # a formula says more than its mean and sd would

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Any:
        """The log of the density at `x`, which is -inf outside the support."""
        x = checks.floats("x", x)
        low, high = self.support
        if isinstance(x, float) and not self.array_shape and low < x < high:
            return float(self._logpdf(x))  # the quick way, for a model's innermost loop
        return plain(np.where((x < low) | (x > high) | np.isinf(x), -np.inf, self._logpdf(x)))

    @np.errstate(over="ignore")
    def pdf(self, x: ArrayLike) -> Any:
        """The density at `x`."""
        return plain(np.exp(self.logpdf(x)))

    def cdf(self, x: ArrayLike) -> Any:
        """The probability of a value at or below `x`."""
        return self._ask(self._cdf, checks.floats("x", x))

    def sf(self, x: ArrayLike) -> Any:
        """The survival function: the probability of a value above `x`."""
        return self._ask(self._sf, checks.floats("x", x))

    def logcdf(self, x: ArrayLike) -> Any:
        """The log of `cdf`, which stays accurate where that underflows."""
        return self._ask(self._log_tail, checks.floats("x", x), False)

    def logsf(self, x: ArrayLike) -> Any:
        """The log of `sf`: what a value that is known only to exceed `x` adds to a log likelihood.

        >>> from course import Gamma
        >>> round(Gamma(1, rate=2).logsf(5000), 6)
        -10000.0
        """
        return self._ask(self._log_tail, checks.floats("x", x), True)

    def quantile(self, p: ArrayLike) -> Any:
        """The value that has probability `p` at or below it."""
        return self._ask(self._quantile, _probabilities(p))

    def upper_quantile(self, p: ArrayLike) -> Any:
        """The value that has probability `p` above it, which may be too small to take from 1."""
        return self._ask(self._isf, _probabilities(p))

    @np.errstate(all="ignore")
    def probability(self, low: float | None = None, high: float | None = None) -> float:
        """The probability of a value from `low` to `high`, ends included. None means no limit."""
        self._require_single()
        start = checks.floats("low", -math.inf if low is None else low)[()]
        stop = checks.floats("high", math.inf if high is None else high)[()]
        if not start <= stop:
            raise ValueError(f"low must not be above high, but low is {start} and high is {stop}")
        below = float(self._cdf(self._before(start)))
        if below < 0.5:
            return float(self._cdf(stop)) - below
        # Taking from 1 would lose a small tail.
        return float(self._sf(self._before(start)) - self._sf(stop))

    @np.errstate(all="ignore")
    def expect(self, function: Callable[[Any], Any], *, vectorised: bool = False) -> float:
        """The mean of a function of the parameter, such as a loss: inf or nan if it has none.

        The function is given one value at a time, or whole arrays if it is `vectorised`.

        >>> from course import Beta
        >>> round(Beta(1, 1).expect(lambda theta: max(theta - 0.6, 0)), 6)
        0.08
        """
        self._require_single()

        def on_each(x: Array) -> Array:
            values = function(x) if vectorised else [function(value) for value in one_by_one(x)]
            values = checks.floats("the function's result", values)
            if values.shape != x.shape:
                raise TypeError("the function must return one number for each value")
            return values

        if not vectorised and is_random(on_each, self.sample(RANDOM_TRIES, seed=0)):
            return float(on_each(self.sample(STAND_INS, seed=0)).mean())
        return float(self._expect(on_each))

    def mean(self) -> float:
        """The expectation: inf or nan where it does not exist."""
        return self.expect(lambda x: x, vectorised=True)

    def var(self) -> float:
        """The variance: inf or nan where it does not exist."""
        mean = self.mean()
        if not math.isfinite(mean):
            return abs(mean)
        return self.expect(lambda x: (x - mean) ** 2, vectorised=True)

    def sd(self) -> float:
        """The standard deviation."""
        return plain(np.sqrt(self.var()))

    def median(self) -> float:
        """The value with half of the probability on each side."""
        return self.quantile(0.5)

    def sample(self, size: int, seed: Seed = None) -> Array:
        """An array of `size` independent draws. The same seed gives the same draws."""
        shape = (checks.size(size, math.prod(self.array_shape)), *self.array_shape)
        return self._ask(self._sample, shape, checks.generator(seed))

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

    def transform(self, change: Any) -> "Distribution":
        """The distribution of a function of this parameter; see `course.transforms`."""
        if not hasattr(change, "apply_to"):
            raise TypeError(
                f"change must be a Transform, such as transforms.logit, not {change!r:.60}. A "
                "density needs the inverse and the derivative too. Draws take any function, as "
                "in Draws(answer.sample(10_000)).transform(function)."
            )
        if self.array_shape:
            self._require_single()
        return change.apply_to(self).with_notes(self._notes)

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        self._require_single()
        if self.discrete:
            x, _ = self.atoms(NEARLY_ALL)
            return scipy.stats.rv_discrete(values=(x, self.pdf(x)))()
        methods = {
            "_pdf": lambda _, x: self.pdf(x),
            "_cdf": lambda _, x: self.cdf(x),
            "_ppf": lambda _, p: self.quantile(p),
            "_stats": lambda _: (self.mean(), self.var(), None, None),
        }
        return type("Exported", (scipy.stats.rv_continuous,), methods)(0, *self.support)()

    def __repr__(self) -> str:
        if self.array_shape or not self.proper or not self._shows_moments:
            return "\n".join([self.description, *self.notes])
        mean, sd, _ = self.rounded_moments()
        return "\n".join([f"{self.description}: mean {mean}, sd {sd}", *self.notes])

    @cached_property
    def description(self) -> str:
        """What this is, in a few words."""
        return type(self).__name__

    def digits(self) -> int:
        """How many significant digits of the spread are worth showing."""
        return 4

    def rounded_moments(self) -> list[str]:
        """The mean, sd and median as text, to the digits that are worth showing."""
        mean, sd = (math.nan, math.nan) if self.heavy_tailed else (self.mean(), self.sd())
        # A grid with all its mass in one cell has almost no sd, but its quartiles have a gap.
        scale = max(sd if math.isfinite(sd) else 0, self.equal_tailed(0.5).length / 2)
        return [
            rounded(value, scale, self.digits()) if math.isfinite(value) else "none"
            for value in (mean, sd, self.median())
        ]

    # A subclass gives `support`, `_logpdf` and `_cdf`, on arrays. It may improve on the rest.

    _logpdf: Callable[..., Any]

    def _sf(self, x: Any) -> Any:
        return 1 - self._cdf(x)

    def _quantile(self, p: Any) -> Any:
        # A sum of probabilities can fall short of p by rounding alone.
        target = p * (1 - 1e-13) if self.discrete else p
        return np.where(p == 1, self.support[1], self._search(self._cdf, target))

    def _isf(self, p: Any) -> Any:
        return np.where(p == 0, self.support[1], self._search(lambda x: -self._sf(x), -p))

    def _search(self, rising: Callable[[Array], Any], target: Any) -> Array:
        x = first_reaching(rising, target + np.zeros(self.array_shape), *self.support)
        return np.where(self.discrete & (np.abs(x - x.round()) <= 2 * slack(x)), x.round(), x)

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return self._quantile(rng.random(shape))

    def _log_tail(self, x: Any, upper: bool) -> Any:
        tail, rest = (self._sf, self._cdf) if upper else (self._cdf, self._sf)
        mass = np.asarray(tail(x))
        logs = np.where(mass > 0.5, np.log1p(-rest(x)), np.log(mass))
        lost = (mass < UNDERFLOW) & (x > self.support[0]) & (x < self.support[1])
        return np.where(lost, self._log_far_tail(x, upper), logs) if lost.any() else logs

    def _log_far_tail(self, x: Any, upper: bool) -> Any:
        if not self.discrete:
            return log_far_tail(self.logpdf, x, self.support[upper], self._quantile(np.array(0.5)))
        steps = np.arange(1, FAR_TERMS) if upper else -np.arange(FAR_TERMS)
        values = np.add.outer(steps, np.floor(x) + np.zeros(self.array_shape))
        return special.logsumexp(self.logpdf(values), axis=0)

    def _expect(self, f: Callable[[Array], Array]) -> float:
        if not self.discrete:
            knots = np.union1d(self.knots[0], self.quantile(PERCENTILES))
            return expectation(f, self.pdf, knots, self.support)
        return series(f, self.pdf, self.atoms(NEARLY_ALL)[0], self.support[1])

    @np.errstate(all="ignore")
    def _ask(self, question: Callable[..., Any], *arguments: Any) -> Any:
        self.require_proper()
        return plain(question(*arguments))

    def _interval(self, low: float, high: float, kind: str) -> Region:
        return Region([(low, high)], self.probability(low, high), kind, self._notes)

    def _require_single(self) -> None:
        self.require_proper()
        if self.array_shape:
            raise ValueError(
                f"{self.description} has arrays of parameters, so it is "
                f"{math.prod(self.array_shape):,} distributions, and this question is about one. "
                "Give each parameter as one number."
            )


def summary(answers: dict[str, Distribution], mass: float = 0.95) -> Table:
    """A table that lays one-parameter answers side by side.

    >>> from course import Beta
    >>> summary({"prior": Beta(2, 2), "posterior": Beta(5, 3)})
                 mean      sd  median           95% HDR
    prior      0.5000  0.2236  0.5000  [0.0943, 0.9057]
    posterior  0.6250  0.1614  0.6359  [0.3154, 0.9195]
    """
    rows, notes = {}, []
    for name, answer in answers.items():
        region = one_parameter(repr(name), answer).hdr(mass)
        rows[name] = [*answer.rounded_moments(), region.text(answer.digits())]
        notes += [f"{name}: {note}" for note in answer.notes]
    return Table(rows, ["mean", "sd", "median", f"{percent(mass)} HDR"], notes)


def one_parameter(name: str, answer: Any) -> Distribution:
    """`answer` itself if it is about one parameter, or else an error that says what to write."""
    if isinstance(answer, Distribution):
        return answer
    cure = 'Pick a parameter, as in result["theta"], or wrap an array in Draws(...).'
    if type(answer).__module__.startswith("scipy."):
        cure = "Wrap a scipy distribution in from_scipy(...)."
    raise TypeError(f"{name} must be a one-parameter answer, not a {type(answer).__name__}. {cure}")


def is_random(evaluate: Callable[[Any], Array], argument: Any) -> bool:
    """Whether the same call gives other values a second time. Then only an average will do."""
    return not np.array_equal(evaluate(argument), evaluate(argument), equal_nan=True)


def _probabilities(p: ArrayLike) -> Array:
    p = checks.numbers("p", p)
    checks.require((p >= 0) & (p <= 1), "p", p, "probabilities from 0 to 1")
    return p
