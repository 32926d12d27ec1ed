"""Observed data, and their log likelihood with its constants. It is -inf outside the range.

`data.log(theta)` is for a parameter that all the observations share, and an array gives a curve.
`data.log_each(theta)` gives a term for each observation, and each may have its own parameter:

>>> dose = np.array([-0.86, -0.3, -0.05, 0.73])
>>> deaths = Binomial(successes=[0, 1, 3, 5], trials=5)
>>> print(deaths.log_each(special.expit(0.85 + 7.75 * dose)).sum().round(3))
-1.982
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.inference.pooling import curve, for_each
from course.inference.predictors import design_matrix
from course.probability.answer import Immutable
from course.probability.families.dirichlet import log_orderings, log_product
from course.probability.families.joint_family import vectors
from course.probability.families.multivariate_normal import MultivariateNormal
from course.support import checks
from course.support.checks import Array

__all__ = [
    "Bernoulli",
    "Binomial",
    "Exponential",
    "Gaussian",
    "Multinomial",
    "MultivariateGaussian",
    "NegativeBinomial",
    "Poisson",
    "Regression",
    "StraightLine",
]


class Likelihood(Immutable):
    """What every kind of data has. `n` counts trials, and `rows` the entries that hold them."""

    n: int
    rows: int
    log: Callable[..., Any]

    def __repr__(self) -> str:
        return f"{type(self).__name__} data: {self.describe()}"

    def describe(self) -> str:
        """The data in a few words."""
        return f"{self.n:,} observation{'' if self.n == 1 else 's'}"


class Trials(Likelihood):
    """Data whose likelihood is a constant times θ^successes (1-θ)^failures."""

    def __init__(self, successes: Array, trials: Array, log_constants: Array) -> None:
        self._each = successes, trials - successes, log_constants
        self.rows, self.log_constant = len(successes), float(log_constants.sum())
        self.n = self.trials = int(trials.sum())
        self.successes = int(successes.sum())
        self.failures = self.trials - self.successes

    def log(self, theta: ArrayLike) -> Any:
        """The log likelihood of one success probability for all the data."""
        return curve(_trials(theta, self.successes, self.failures, self.log_constant), self.rows)

    def log_each(self, theta: ArrayLike) -> Array:
        """The log likelihood of each observation, with a success probability for each."""
        return _trials(for_each("theta", theta, self.rows), *self._each)

    def describe(self) -> str:
        return f"{self.successes:,} of {self.trials:,} trials succeeded"


class Bernoulli(Trials):
    """A sequence of trials, in order, with 1 for a success and 0 for a failure.

    >>> round(math.exp(Bernoulli([1, 1, 0, 1]).log(0.5)), 6)
    0.0625
    """

    def __init__(self, outcomes: ArrayLike) -> None:
        self.outcomes = y = checks.data("outcomes", outcomes)
        checks.require((y == 0) | (y == 1), "outcomes", y, "0s and 1s")
        super().__init__(y, np.ones(len(y)), np.zeros(len(y)))


class Binomial(Trials):
    """A count of `successes` in a fixed number of `trials`. Lists give several such counts.

    >>> round(math.exp(Binomial(successes=3, trials=4).log(0.5)), 6)
    0.25
    """

    def __init__(self, *unnamed: Any, successes: Any = None, trials: Any = None) -> None:
        y, n = _successes_and_trials(self, unnamed, successes, trials, least=0)
        super().__init__(y, n, _log_choose(n, y))


class NegativeBinomial(Trials):
    """How many `trials` it took to reach a fixed number of `successes`, once or several times.

    It counts all the trials, where scipy and numpy count only the failures.

    >>> round(math.exp(NegativeBinomial(trials=7, successes=3).log(0.4)), 6)
    0.124416
    """

    def __init__(self, *unnamed: Any, trials: Any = None, successes: Any = None) -> None:
        r, n = _successes_and_trials(self, unnamed, successes, trials, least=1)
        super().__init__(r, n, _log_choose(n - 1, r - 1))


class Events(Likelihood):
    """Data whose likelihood is a constant times λ^events exp(-λ exposure)."""

    def __init__(self, events: Array, exposures: Array, log_constants: Array) -> None:
        self._each = events, exposures, log_constants
        self.n = self.rows = len(events)
        self.events, self.exposure = int(events.sum()), float(exposures.sum())
        self.log_constant = float(log_constants.sum())

    def log(self, rate: ArrayLike) -> Any:
        """The log likelihood of one rate of events for all the data."""
        return curve(_events(rate, self.events, self.exposure, self.log_constant), self.rows)

    def log_each(self, rate: ArrayLike) -> Array:
        """The log likelihood of each observation, with a rate for each."""
        return _events(for_each("rate", rate, self.rows), *self._each)

    def describe(self) -> str:
        return f"{self.events:,} events in an exposure of {self.exposure:.6g}"


class Poisson(Events):
    """Counts of events, each over some `exposure`, such as a time: one number, or one each.

    >>> round(math.exp(Poisson([0, 2]).log(1)), 6)
    0.067668
    """

    def __init__(self, counts: ArrayLike, exposure: ArrayLike = 1) -> None:
        checks.paired({"counts": counts, "exposure": exposure})
        self.counts = y = checks.counts("counts", counts)
        spans = _positive_for_each(exposure, len(y), "exposure")
        super().__init__(y, spans, y * np.log(spans) - special.gammaln(y + 1))


class Exponential(Events):
    """Waiting times between events that come at a steady rate.

    >>> Exponential([0.5, 0.3, 0.3, 0.2])
    Exponential data: 4 events in an exposure of 1.3
    """

    def __init__(self, waits: ArrayLike) -> None:
        self.waits = w = checks.data("waits", waits)
        checks.require(w >= 0, "waits", w, "times that are zero or positive")
        super().__init__(np.ones(len(w)), w, np.zeros(len(w)))


class Multinomial(Likelihood):
    """How many trials fell in each category. A table has a row for each group of trials.

    >>> round(math.exp(Multinomial([2, 1, 0]).log([0.5, 0.25, 0.25])), 6)
    0.1875
    """

    def __init__(self, counts: ArrayLike) -> None:
        self.names, groups = checks.labels(counts), np.atleast_2d(checks.numbers("counts", counts))
        self._table = np.array([checks.counts("counts", group) for group in groups])
        self.counts = checks.counts("counts", self._table.sum(axis=0))
        self.n, self.rows = int(self.counts.sum()), len(groups)
        self.log_constant = float(log_orderings(self._table).sum())

    def log(self, theta: ArrayLike) -> Any:
        """The log likelihood of the categories' probabilities, which lie along the last axis."""
        return curve(self.log_constant + log_product(theta, self.counts), self.rows)

    def log_each(self, theta: ArrayLike) -> Array:
        """The log likelihood of each group, with a row of probabilities for each."""
        theta = for_each("theta", theta, self.rows, vectors=True)
        return log_orderings(self._table) + log_product(theta, self._table)

    def describe(self) -> str:
        return f"counts {self.counts.astype(int).tolist()}"


class Measurements(Likelihood):
    """`values` with Gaussian errors, whose `sd` is known, or is None and so a parameter."""

    def __init__(self, name: str, values: ArrayLike, sd: ArrayLike | None) -> None:
        checks.paired({name: values, "sd": sd})
        self.values = checks.data(name, values)
        self.n = self.rows = len(self.values)
        self.sd = None if sd is None else _positive_for_each(sd, self.n, "sd")
        self._sds = np.ones(self.n) if self.sd is None else self.sd
        self._log_constants = -np.log(self._sds * math.sqrt(math.tau))
        self.log_constant = float(self._log_constants.sum())

    def _pooled(self, squares: Array, sigma: ArrayLike | None) -> Any:
        return curve(self.log_constant + self._kernel(squares, self.n, sigma), self.rows)

    def _each(self, means: Array, sigma: ArrayLike | None) -> Array:
        sigma = None if sigma is None else for_each("sigma", sigma, self.rows)
        squares = ((self.values - means) / self._sds) ** 2
        return self._log_constants + self._kernel(squares, 1, sigma)

    def _kernel(self, squares: Array, n: int, sigma: ArrayLike | None) -> Array:
        if (sigma is None) == (self.sd is None):
            raise TypeError("give either an sd with the data or a sigma here, but not both")
        if sigma is None:
            return -squares / 2
        sigma = checks.floats("sigma", sigma)
        with np.errstate(all="ignore"):
            return np.where(sigma <= 0, -np.inf, -n * np.log(sigma) - squares / sigma / sigma / 2)


class Gaussian(Measurements):
    """Measurements of one mean with Gaussian errors.

    `sd` is their known standard deviation, one number or one each; None makes it a parameter.
    `mean` is their inverse-variance weighted average, and `weight` the sum of the weights.

    >>> round(Gaussian([9.8, 10.4, 10.1], sd=[0.2, 0.5, 0.1]).mean, 4)
    10.0512
    """

    def __init__(self, values: ArrayLike, sd: ArrayLike | None = None) -> None:
        super().__init__("values", values, sd)
        y, weights = self.values, self._sds**-2.0
        self.weight = float(weights.sum())
        # Offsets from one of the values keep their digits when the mean dwarfs the spread.
        self._origin = float(y[weights.argmax()]) if self.n else 0.0
        self._offset = float(weights @ (y - self._origin) / self.weight) if self.n else 0.0
        self.mean = self._origin + self._offset
        self.squares = float(weights @ self.from_mean(y) ** 2)

    def from_mean(self, mu: ArrayLike) -> Array:
        """`mu` less `mean`, to more digits than that subtraction would give."""
        return checks.floats("mu", mu) - self._origin - self._offset

    def log(self, mu: ArrayLike, sigma: ArrayLike | None = None) -> Any:
        """The log likelihood of one mean for all the data, and of the sd if that is unknown."""
        return self._pooled(self.squares + self.weight * self.from_mean(mu) ** 2, sigma)

    def log_each(self, mu: ArrayLike, sigma: ArrayLike | None = None) -> Array:
        """The log likelihood of each value, with a mean, and perhaps an sd, for each."""
        return self._each(for_each("mu", mu, self.rows), sigma)


class Linear(Likelihood):
    """Data whose likelihood holds a vector only through exp(-|design @ vector - target|² / 2)."""

    design: Array
    target: Array
    names: list[str] | None = None


class Regression(Measurements, Linear):
    """Values `y` that scatter about `x @ coefficients`, with a known `sd` or an unknown one.

    `x` is a dict or a DataFrame of named columns, which gets an "intercept" unless `intercept` is
    False. Or it is a matrix, which must have a constant column or be told about `intercept`.

    >>> Regression({"dose": [1, 2, 4], "age": [30, 50, 40]}, [2.1, 3.9, 8.2]).names
    ['intercept', 'dose', 'age']
    """

    def __init__(
        self, x: Any, y: ArrayLike, *, sd: ArrayLike | None = None, intercept: bool | None = None
    ) -> None:
        super().__init__("y", y, sd)
        self.x, self.names = design_matrix(x, y, intercept)
        # Rotating leaves one row for each coefficient, however many data there are.
        rotation, self.design = np.linalg.qr(self.x / self._sds[:, None])
        self.target = rotation.T @ (self.values / self._sds)
        self._rest = np.sum((self.values / self._sds - rotation @ self.target) ** 2)

    def squares(self, coefficients: ArrayLike) -> Array:
        """The sum of the squared residuals, each in units of its sd if that is known."""
        fitted = vectors("coefficients", coefficients, self.x.shape[1]) @ self.design.T
        return self._rest + ((fitted - self.target) ** 2).sum(axis=-1)

    def log(self, coefficients: ArrayLike, sigma: ArrayLike | None = None) -> Any:
        """The log likelihood of the coefficients, on the last axis, and of an unknown sd."""
        return self._pooled(self.squares(coefficients), sigma)

    def log_each(self, coefficients: ArrayLike, sigma: ArrayLike | None = None) -> Array:
        """The log likelihood of each value, with a row of coefficients, and an sd, for each."""
        rows = for_each("coefficients", coefficients, self.rows, vectors=True)
        return self._each(np.vecdot(vectors("coefficients", rows, self.x.shape[1]), self.x), sigma)


class StraightLine(Regression):
    """A regression of `y` on one variable `x`. The coefficients are "intercept" and "slope".

    >>> round(StraightLine([0, 1], [1, 3], sd=1).log([1, 2]), 4)
    -1.8379
    """

    def __init__(self, x: ArrayLike, y: ArrayLike, *, sd: ArrayLike | None = None) -> None:
        super().__init__({"slope": x}, y, sd=sd)


class MultivariateGaussian(Linear):
    """Measurements of one mean vector, one in each row of `values`, with a known covariance.

    >>> round(MultivariateGaussian([[1, 2]], cov=np.eye(2)).log([1, 2]), 4)
    -1.8379
    """

    def __init__(self, values: ArrayLike, cov: ArrayLike) -> None:
        y = checks.numbers("values", values)
        self.values = y = np.atleast_2d(y) if y.size else y.reshape(0, len(np.atleast_2d(cov)))
        if y.ndim > 2:
            raise ValueError(f"values must have a row for each measurement, not shape {y.shape}")
        self.n = self.rows = len(y)
        self._errors = MultivariateNormal(np.zeros(y.shape[1]), cov)
        self._centre = y.sum(axis=0) / max(self.n, 1)
        self._log_peak = self.log_each(self._centre).sum()
        self.design = math.sqrt(self.n) * self._errors.whitener()
        self.target = self.design @ self._centre

    def log(self, mu: ArrayLike) -> Any:
        """The log likelihood of the mean vector, whose entries lie along the last axis."""
        misfit = (vectors("mu", mu, len(self._centre)) - self._centre) @ self.design.T
        return curve(self._log_peak - (misfit * misfit).sum(axis=-1) / 2, self.rows)

    def log_each(self, mu: ArrayLike) -> Array:
        """The log likelihood of each measurement, with a row of means for each."""
        mu = vectors("mu", for_each("mu", mu, self.rows, vectors=True), self.values.shape[1])
        return self._errors.logpdf(self.values - mu)


def _trials(theta: ArrayLike, successes: Any, failures: Any, log_constant: Any) -> Array:
    theta = checks.floats("theta", theta)
    kernel = special.xlogy(successes, theta) + special.xlog1py(failures, -theta)
    return np.where((theta < 0) | (theta > 1), -np.inf, kernel + log_constant)


def _events(rate: ArrayLike, events: Any, exposure: Any, log_constant: Any) -> Array:
    rate = checks.floats("rate", rate)
    with np.errstate(all="ignore"):
        kernel = special.xlogy(events, rate) - rate * exposure
    return np.where((rate < 0) | (rate == np.inf), -np.inf, kernel + log_constant)


def _log_choose(n: Array, k: Array) -> Array:
    return -np.log1p(n) - special.betaln(k + 1, n - k + 1)


def _successes_and_trials(
    data: Trials, unnamed: tuple[Any, ...], successes: Any, trials: Any, least: int
) -> tuple[Array, Array]:
    if unnamed or successes is None or trials is None:
        raise TypeError(
            f"name both counts, as in likelihood.{type(data).__name__}(successes=3, trials=4), "
            "since books differ on their order"
        )
    checks.paired({"successes": successes, "trials": trials})
    y, n = checks.counts("successes", successes, least=least), checks.counts("trials", trials)
    if len(y) != len(n) and 1 not in (len(y), len(n)):
        raise ValueError(f"successes has {len(y)} entries but trials has {len(n)}")
    y, n = np.broadcast_arrays(y, n)
    if np.any(y > n):
        i = (y > n).argmax()
        raise ValueError(f"successes ({y[i]:.0f}) cannot be more than trials ({n[i]:.0f})")
    return y, n


def _positive_for_each(given: ArrayLike, n: int, name: str) -> Array:
    """One positive number for each of n observations, from one number or a list of n."""
    values = checks.numbers(name, given)
    checks.require(values > 0, name, values, "positive numbers")
    if values.shape not in ((), (n,)):
        raise ValueError(f"{name} must be one number, or one for each of {n}, not {values.size}")
    return np.broadcast_to(values, n)
