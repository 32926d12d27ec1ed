"""Probabilities of several categories, which add up to 1, and the counts that they predict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.probability.answer import plain
from course.probability.families.continuous import Beta
from course.probability.families.discrete import BetaBinomial
from course.probability.families.family import shown
from course.probability.families.joint_family import VectorFamily, vectors
from course.support import checks
from course.support.checks import Array

LEVEL_POINTS = 20_000  # enough to place a contour to 0.1% of the mass


class Dirichlet(VectorFamily):
    """The density proportional to the product of θ[j]^(alpha[j] - 1). `[j]` is a marginal.

    With a zero in `alpha` it is an improper prior. With `names` each category's probability is a
    parameter of its own; without, they form one called "theta".

    >>> Dirichlet([2, 5, 3])[0], Dirichlet([2, 5, 3]).merge([[0, 1], [2]])
    (Beta(2, 8), Dirichlet([7, 3]))
    """

    def __init__(self, alpha: ArrayLike, names: Sequence[str] | None = None) -> None:
        self.alpha = checks.data("alpha", alpha)
        checks.require(self.alpha >= 0, "alpha", self.alpha, "numbers that are zero or positive")
        if len(self.alpha) < 2:
            raise ValueError(
                f"alpha must have an entry for each of 2 or more categories, not {alpha!r}"
            )
        self.proper = bool(self.alpha.min() > 0)
        self._name_entries("theta", len(self.alpha), names)

    def _marginal(self, j: int) -> Beta:
        return Beta(self.alpha[j], np.delete(self.alpha, j).sum())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dirichlet) and np.array_equal(self.alpha, other.alpha)

    def __hash__(self) -> int:
        return hash(self.alpha.tobytes())

    def _describe(self) -> str:
        return f"Dirichlet([{', '.join(map(shown, self.alpha))}]{self._named()})"

    def mean(self) -> Array:
        """The mean of each category's probability."""
        self.require_proper()
        return self.alpha / self.alpha.sum()

    def cov(self) -> Array:
        """The covariance matrix, whose rows add up to 0."""
        mean = self.mean()
        return (np.diag(mean) - np.outer(mean, mean)) / (self.alpha.sum() + 1)

    def mode(self) -> Array:
        """The point of highest density, or the centre if the density is flat."""
        if self.alpha.min() < 1:
            raise ValueError(f"{self} has no single mode: its density is infinite on an edge")
        return (self.alpha - 1) / (self.alpha - 1).sum() if self.alpha.max() > 1 else self.mean()

    def logpdf(self, theta: ArrayLike) -> Any:
        """The log density of all but one of the probabilities, which lie along the last axis."""
        constant = log_beta(self.alpha) if self.proper else 0
        return plain(log_product(theta, self.alpha - 1) - constant)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        self.require_proper()
        shape = (size, len(self))
        # Gamma(α) is Gamma(α + 1) U^(1/α). In logs that survives an α at which it would underflow.
        logs = np.log(rng.standard_gamma(self.alpha + 1, shape))
        return special.softmax(logs - rng.standard_exponential(shape) / self.alpha, axis=1)

    def merge(self, groups: Sequence[Sequence[int]]) -> "Dirichlet":
        """The law of the total probability of each group. Every category is in exactly one."""
        members = [np.atleast_1d(group).tolist() for group in groups]
        used = sorted(j for group in members for j in group)
        if used != list(range(len(self))) or not all(members):
            raise ValueError(f"groups must use each of 0 to {len(self) - 1} once, not {groups}")
        return Dirichlet([self.alpha[group].sum() for group in members])

    @np.errstate(over="ignore")
    def levels(self, masses: Sequence[float] = (0.5, 0.95)) -> list[float]:
        """For three categories: the density whose contour encloses the HDR of each mass."""
        nodes, p = (np.arange(160) + 0.5) / 160, (np.arange(LEVEL_POINTS) + 0.5) / LEVEL_POINTS
        _, logs = self.lattice(nodes)
        # The log density is a sum of one term for each coordinate. Steps of the golden ratio
        # spread points of equal mass over both, and never repeat a value of either.
        first = np.interp(p, nodes, logs[:, 0] - logs[0, 0])
        second = np.interp(np.arange(LEVEL_POINTS) * (1 + 5**0.5) / 2 % 1, nodes, logs[0])
        outside = [1 - checks.mass(mass) for mass in masses]
        return np.exp(np.quantile(first + second, outside)).tolist()

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        self.require_proper()
        return scipy.stats.dirichlet(self.alpha)

    def lattice(self, p: Array, extra: Sequence[float] = ()) -> tuple[tuple[Array, Array], Array]:
        """Quantiles of θ₁/(θ₁+θ₂) and of θ₁+θ₂, which are independent, with log densities."""
        self.require_proper()
        if len(self) != 3:
            raise ValueError(f"contours need 3 categories, not {len(self)}; use merge first")
        a, b, c = self.alpha
        share, total = (
            np.sort(np.append(beta.quantile(p), extra)).clip(1e-300, 1 - 1e-16)
            for beta in (Beta(a, b), Beta(a + b, c))
        )
        first = (a - 1) * np.log(share) + (b - 1) * np.log1p(-share) - log_beta(self.alpha)
        second = (a + b - 2) * np.log(total) + (c - 1) * np.log1p(-total)
        return (share, total), np.add.outer(first, second)


class DirichletMultinomial(VectorFamily):
    """The counts in `trials` trials whose probabilities are Dirichlet. `[j]` is a marginal.

    >>> DirichletMultinomial(10, Dirichlet([2, 5, 3]))[0]
    BetaBinomial(10, 2, 8)
    """

    def __init__(self, trials: int, probabilities: Dirichlet) -> None:
        self.trials, self.probabilities = checks.count("trials", trials), probabilities
        self._name_entries("counts", len(probabilities), probabilities.names, whole=True)

    def _marginal(self, j: int) -> BetaBinomial:
        return BetaBinomial(self.trials, self.probabilities[j].a, self.probabilities[j].b)

    def _describe(self) -> str:
        return f"DirichletMultinomial({self.trials}, {self.probabilities})"

    def cov(self) -> Array:
        """The covariance matrix of the counts."""
        total = self.probabilities.alpha.sum()
        return self.trials * (self.trials + total) * self.probabilities.cov()

    def logpdf(self, counts: ArrayLike) -> Any:
        """The log probability of counts that lie along the last axis."""
        y, alpha = vectors("counts", counts, len(self)), self.probabilities.alpha
        possible = ((y >= 0) & (y % 1 == 0)).all(axis=-1) & (y.sum(axis=-1) == self.trials)
        y = np.where(possible[..., None], y, 0)
        logs = log_orderings(y) + log_beta(alpha + y) - log_beta(alpha)
        return plain(np.where(possible, logs, -np.inf))

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return rng.multinomial(self.trials, self.probabilities.sample(size, rng).values)

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        return scipy.stats.dirichlet_multinomial(self.probabilities.alpha, self.trials)


def log_beta(alpha: Array) -> Any:
    """The log of the Dirichlet distribution's normalising integral."""
    return special.gammaln(alpha).sum(axis=-1) - special.gammaln(alpha.sum(axis=-1))


def log_orderings(counts: Array) -> Any:
    """The log of the multinomial coefficient."""
    return special.gammaln(counts.sum(axis=-1) + 1) - special.gammaln(counts + 1).sum(axis=-1)


def log_product(theta: ArrayLike, powers: Array) -> Array:
    """ln ∏ θ^power on the simplex. It is -inf off the simplex, and where a zero meets a pole."""
    theta = vectors("theta", theta, powers.shape[-1])
    with np.errstate(invalid="ignore"):
        # A last entry computed as 1 minus the rest can round to just below zero.
        terms = special.xlogy(powers, np.maximum(theta, 0))
        outside = (theta < -1e-12).any(axis=-1) | (np.abs(theta.sum(axis=-1) - 1) > 1e-9)
        return np.where(outside | (terms == -np.inf).any(axis=-1), -np.inf, terms.sum(axis=-1))
