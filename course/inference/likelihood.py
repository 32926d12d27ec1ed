"""Observed data. Each `.log(...)` is the full log likelihood, constants included.

It takes arrays of parameter values, and gives -inf outside the parameter's range.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.probability.distribution import Immutable, plain
from course.probability.families.dirichlet import log_orderings, log_product
from course.probability.families.multivariate_normal import MultivariateNormal, vectors
from course.support import checks
from course.support.checks import Array


class Likelihood(Immutable):
    """What every kind of data has: a number of observations, `n`, and a short display."""

    n: int

    def __repr__(self) -> str:
        return f"{type(self).__name__} data: {self._describe()}"

    def _describe(self) -> str:
        return f"{self.n:,} observation{'s' * (self.n != 1)}"


class Trials(Likelihood):
    """Data whose likelihood is a constant times θ^successes (1-θ)^failures."""

    def __init__(self, successes: float, trials: float, log_constant: float) -> None:
        self.successes, self.failures = int(successes), int(trials - successes)
        self.n = self.trials = int(trials)
        self._log_constant = float(log_constant)

    def log(self, theta: ArrayLike) -> Any:
        """The log likelihood of the success probability."""
        theta = np.asarray(theta, dtype=float)
        kernel = special.xlogy(self.successes, theta) + special.xlog1py(self.failures, -theta)
        return _unless((theta < 0) | (theta > 1), kernel + self._log_constant)

    def _describe(self) -> str:
        return f"{self.successes:,} of {self.trials:,} trials succeeded"


class Bernoulli(Trials):
    """A sequence of trials, in order, with 1 for a success and 0 for a failure.

    >>> round(math.exp(Bernoulli([1, 1, 0, 1]).log(0.5)), 6)
    0.0625
    """

    def __init__(self, outcomes: ArrayLike) -> None:
        self.outcomes = y = checks.data("outcomes", outcomes)
        checks.require((y == 0) | (y == 1), "outcomes", y, "0s and 1s")
        super().__init__(y.sum(), len(y), 0)


class Binomial(Trials):
    """A count of successes in a fixed number of trials. Lists give several such counts.

    >>> round(math.exp(Binomial(successes=3, trials=4).log(0.5)), 6)
    0.25
    """

    def __init__(self, *, successes: ArrayLike, trials: ArrayLike) -> None:
        y, n = _successes_and_trials(successes, trials, least=0)
        super().__init__(y.sum(), n.sum(), _log_choose(n, y).sum())


class NegativeBinomial(Trials):
    """How many `trials` it took to reach a fixed number of `successes`, once or several times.

    It counts all the trials, where scipy and numpy count only the failures.

    >>> round(math.exp(NegativeBinomial(trials=7, successes=3).log(0.4)), 6)
    0.124416
    """

    def __init__(self, *, trials: ArrayLike, successes: ArrayLike) -> None:
        r, n = _successes_and_trials(successes, trials, least=1)
        super().__init__(r.sum(), n.sum(), _log_choose(n - 1, r - 1).sum())


class Events(Likelihood):
    """Data whose likelihood is a constant times λ^events exp(-λ exposure)."""

    def __init__(self, n: int, events: float, exposure: float, log_constant: float) -> None:
        self.n, self.events, self.exposure = n, int(events), float(exposure)
        self._log_constant = float(log_constant)

    def log(self, rate: ArrayLike) -> Any:
        """The log likelihood of the rate of events."""
        rate = np.asarray(rate, dtype=float)
        with np.errstate(all="ignore"):
            kernel = special.xlogy(self.events, rate) - rate * self.exposure
        return _unless((rate < 0) | (rate == np.inf), kernel + self._log_constant)

    def _describe(self) -> str:
        return f"{self.events:,} events in an exposure of {self.exposure:.6g}"


class Poisson(Events):
    """Counts of events, each over some `exposure`, such as a time: one number, or one each.

    >>> round(math.exp(Poisson([0, 2]).log(1)), 6)
    0.067668
    """

    def __init__(self, counts: ArrayLike, exposure: ArrayLike = 1) -> None:
        self.counts = y = checks.counts("counts", counts)
        spans = _positive_for_each(exposure, len(y), "exposure")
        super().__init__(
            len(y), y.sum(), spans.sum(), y @ np.log(spans) - special.gammaln(y + 1).sum()
        )


class Exponential(Events):
    """Waiting times between events that come at a steady rate.

    >>> Exponential([0.5, 0.3, 0.3, 0.2])
    Exponential data: 4 events in an exposure of 1.3
    """

    def __init__(self, waits: ArrayLike) -> None:
        self.waits = w = checks.data("waits", waits)
        checks.require(w >= 0, "waits", w, "times that are zero or positive")
        super().__init__(len(w), len(w), math.fsum(w), 0)


class Multinomial(Likelihood):
    """How many trials fell in each of two or more categories.

    >>> round(math.exp(Multinomial([2, 1, 0]).log([0.5, 0.25, 0.25])), 6)
    0.1875
    """

    def __init__(self, counts: ArrayLike) -> None:
        self.counts = checks.counts("counts", counts)
        self.n = int(self.counts.sum())

    def log(self, theta: ArrayLike) -> Any:
        """The log likelihood of the categories' probabilities, which lie along the last axis."""
        return plain(log_orderings(self.counts) + log_product(theta, self.counts))

    def _describe(self) -> str:
        return f"counts {self.counts.astype(int).tolist()}"


class Gaussian(Likelihood):
    """Measurements of one mean with Gaussian errors.

    `sd` is their known standard deviation, one number or one each; None makes it a parameter.
    `mean` is their inverse-variance weighted average, and `weight` the sum of the weights.

    >>> round(Gaussian([9.8, 10.4, 10.1], sd=[0.2, 0.5, 0.1]).mean, 4)
    10.0512
    """

    def __init__(self, values: ArrayLike, sd: ArrayLike | None = None) -> None:
        self.values = y = checks.data("values", values)
        self.n = len(y)
        self.sd = None if sd is None else _positive_for_each(sd, self.n, "sd")
        sds = np.ones(self.n) if self.sd is None else self.sd
        weights = sds**-2.0
        self.weight = float(weights.sum())
        # Offsets from one of the values keep their digits when the mean dwarfs the spread.
        self._origin = float(y[weights.argmax()]) if self.n else 0.0
        self._offset = float(weights @ (y - self._origin) / self.weight) if self.n else 0.0
        self.mean = self._origin + self._offset
        self.squares = float(weights @ (y - self._origin - self._offset) ** 2)
        self._log_constant = -float(np.log(sds).sum()) - self.n * math.log(math.tau) / 2

    def log(self, mu: ArrayLike, sigma: ArrayLike | None = None) -> Any:
        """The log likelihood of the mean, and of the sd if that is unknown."""
        if (sigma is None) == (self.sd is None):
            call = (
                "log(mu, sigma): no sd was given" if sigma is None else "log(mu): the sd is known"
            )
            raise TypeError(f"for these data call {call}")
        with np.errstate(all="ignore"):
            gap = np.asarray(mu, dtype=float) - self._origin - self._offset
            squares = self.squares + self.weight * gap * gap
            if sigma is None:
                return plain(self._log_constant - squares / 2)
            sigma = np.asarray(sigma, dtype=float)
            value = self._log_constant - self.n * np.log(sigma) - squares / sigma / sigma / 2
        return _unless(sigma <= 0, value)


class Linear(Likelihood):
    """Data with known Gaussian errors whose means are linear in a vector of parameters.

    The likelihood is a constant times exp(-|design @ vector - target|² / 2).
    """

    def __init__(self, n: int, design: Array, target: Array, log_constant: float) -> None:
        # Rotating leaves one row for each parameter, however many data there are.
        rotation, self._design = np.linalg.qr(design)
        self.n, self._target = n, rotation.T @ target
        rest = target - rotation @ self._target
        self._log_constant = float(log_constant - rest @ rest / 2)

    def _log(self, name: str, vector: ArrayLike) -> Any:
        misfit = vectors(name, vector, self._design.shape[1]) @ self._design.T - self._target
        return plain(self._log_constant - (misfit * misfit).sum(axis=-1) / 2)


class MultivariateGaussian(Linear):
    """Measurements of one mean vector, one in each row of `values`, with a known covariance."""

    def __init__(self, values: ArrayLike, cov: ArrayLike) -> None:
        y = checks.numbers("values", values)
        y = np.atleast_2d(y) if y.size else y.reshape(0, len(np.atleast_2d(cov)))
        if y.ndim > 2:
            raise ValueError(f"values must have a row for each measurement, not shape {y.shape}")
        n, centre = len(y), y.sum(axis=0) / max(len(y), 1)
        errors = MultivariateNormal(centre, cov)
        self.values, design = y, math.sqrt(n) * errors._whitener()
        super().__init__(n, design, design @ centre, errors.logpdf(y).sum())

    def log(self, mu: ArrayLike) -> Any:
        """The log likelihood of the mean vector, whose entries lie along the last axis."""
        return self._log("mu", mu)


class Regression(Linear):
    """Values `y` that scatter about `x @ coefficients` with a known `sd`; `x` is a matrix."""

    def __init__(self, x: ArrayLike, y: ArrayLike, *, sd: ArrayLike) -> None:
        design, y = checks.numbers("x", x), checks.data("y", y)
        if design.ndim != 2 or len(design) != len(y):
            raise ValueError(
                f"x must have a row for each of the {len(y)} values of y, not shape {design.shape}"
            )
        sds = _positive_for_each(sd, len(y), "sd")
        super().__init__(
            len(y), design / sds[:, None], y / sds, -np.log(sds * math.sqrt(math.tau)).sum()
        )

    def log(self, coefficients: ArrayLike) -> Any:
        """The log likelihood of the coefficients, which lie along the last axis."""
        return self._log("coefficients", coefficients)


class StraightLine(Regression):
    """A regression of `y` on one variable `x`. The coefficients are (intercept, slope)."""

    def __init__(self, x: ArrayLike, y: ArrayLike, *, sd: ArrayLike) -> None:
        super().__init__(np.vander(checks.data("x", x), 2, increasing=True), y, sd=sd)


def _unless(outside: Any, value: Any) -> Any:
    return plain(np.where(outside, -np.inf, value))


def _log_choose(n: Array, k: Array) -> Array:
    return -np.log1p(n) - special.betaln(k + 1, n - k + 1)


def _successes_and_trials(
    successes: ArrayLike, trials: ArrayLike, least: int
) -> tuple[Array, Array]:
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
        raise ValueError(
            f"{name} must be one number or one for each of {n} values, not {values.size}"
        )
    return np.broadcast_to(values, n)
