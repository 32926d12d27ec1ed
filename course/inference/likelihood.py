"""Observed data. Each `.log(...)` is the full log likelihood, constants included.

It takes arrays of parameter values, and gives -inf outside the parameter's range.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..probability import checks
from ..probability.checks import Array
from ..probability.distribution import Immutable, plain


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
        self.sd = None if sd is None else _sds(sd, self.n)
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


def _sds(sd: ArrayLike, n: int, name: str = "sd") -> Array:
    """One positive number for each of n observations, from one number or a list of n."""
    sds = checks.numbers(name, sd)
    checks.require(sds > 0, name, sds, "positive numbers")
    if sds.shape not in ((), (n,)):
        raise ValueError(f"{name} must be one number or one for each of {n} values, not {sds.size}")
    return np.broadcast_to(sds, n)
