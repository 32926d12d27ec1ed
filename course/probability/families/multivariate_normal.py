"""The Gaussian distribution of a vector."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy  # which loads `stats` only when it is used
from numpy.typing import ArrayLike
from scipy import special

from course.probability.answer import plain
from course.probability.families.continuous import Normal
from course.probability.families.family import shown
from course.probability.families.joint_family import VectorFamily, vectors
from course.support import checks
from course.support.checks import Array


class MultivariateNormal(VectorFamily):
    """A Gaussian vector with a mean and a covariance matrix. `[j]` is the marginal of entry j.

    With `names`, or a dict as `mean`, each entry is a parameter; if not, they form one, "theta".
    `root` is the lower triangular matrix L for which L Lᵀ is the covariance.

    >>> pair = MultivariateNormal([4, 3], [[1, 1], [1, 1.5]])
    >>> pair[1], pair.conditional({0: 5})[0]
    (Normal(3, sd=1.225), Normal(4, sd=0.7071))
    """

    def __init__(self, mean: Any, cov: ArrayLike, names: Sequence[str] | None = None) -> None:
        self._mean, names = named_mean(mean, cov, names)
        self._cov, self.root = covariance("cov", cov, len(self._mean))
        self._name_entries("theta", len(self._mean), names)

    def _marginal(self, j: int) -> Normal:
        return Normal(self._mean[j], sd=math.sqrt(self._cov[j, j]))

    def _describe(self) -> str:
        sds = self.sd()
        cov = ", ".join(map(_listed, self._cov, np.outer(sds, sds)))
        return f"MultivariateNormal({_listed(self._mean, sds)}, [{cov}]{self._named()})"

    def mean(self) -> Array:
        """The mean vector, which is also the mode."""
        return self._mean.copy()

    mode = mean

    def cov(self) -> Array:
        """The covariance matrix."""
        return self._cov.copy()

    def logpdf(self, x: ArrayLike) -> Any:
        """The log density at points whose entries run along the last axis."""
        x = vectors("x", x, len(self))
        with np.errstate(all="ignore"):
            z = (x - self._mean) @ self.whitener().T
            distance = np.where(np.isinf(x).any(axis=-1), np.inf, (z * z).sum(axis=-1))
        constant = np.log(self.root.diagonal()).sum() + len(self) * math.log(math.tau) / 2
        return plain(-distance / 2 - constant)

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return self._mean + rng.standard_normal((size, len(self))) @ self.root.T

    def _from_unit_cube(self, cube: Array) -> Array:
        return self._mean + special.ndtri(cube) @ self.root.T

    def marginal(self, indices: Sequence[int | str]) -> "MultivariateNormal":
        """The entries with these indices or names, with the rest integrated out."""
        keep = self._entries(indices)
        return self._part(keep, self._mean[keep], self._cov[np.ix_(keep, keep)])

    def conditional(self, known: Mapping[Any, float]) -> "MultivariateNormal":
        """The remaining entries, in order, given `{index or name: value}` for the others."""
        fixed = self._entries(list(known))
        free = [j for j in range(len(self)) if j not in fixed]
        if not free:
            raise ValueError("known fixes every entry; leave at least one free")
        # With the known entries first, the triangular root holds the answer in its blocks.
        root, k = self.marginal(fixed + free).root, len(fixed)
        offsets = checks.data("known", list(known.values())) - self._mean[fixed]
        shift = root[k:, :k] @ np.linalg.solve(root[:k, :k], offsets)
        return self._part(free, self._mean[free] + shift, root[k:, k:] @ root[k:, k:].T)

    def principal_axes(self) -> tuple[Array, Array]:
        """The sd along each principal axis, longest first, and the axes as rows of unit vectors."""
        directions, sds, _ = np.linalg.svd(self.root)
        # An axis has no sign of its own, so choose one that is the same on every machine.
        leading = (np.abs(directions) > 1e-9).argmax(axis=0)
        return sds, (directions * np.sign(directions[leading, range(len(self))])).T

    def ellipse(self, mass: float = 0.95, points: int = 181) -> Array:
        """For two entries: rows (x, y) around the highest density region that holds `mass`."""
        if len(self) != 2:
            raise ValueError(f"an ellipse needs 2 entries, not {len(self)}: use .marginal([i, j])")
        if checks.mass(mass) == 1:
            raise ValueError("mass must be below 1: no ellipse holds all of a Gaussian")
        angle = np.linspace(0, math.tau, checks.count("points", points, least=3))
        circle = math.sqrt(-2 * math.log1p(-mass)) * np.column_stack([np.cos(angle), np.sin(angle)])
        return self._mean + circle @ self.root.T

    def to_scipy(self) -> Any:
        """The same distribution as a frozen `scipy.stats` object."""
        return scipy.stats.multivariate_normal(
            self._mean, scipy.stats.Covariance.from_cholesky(self.root)
        )

    def whitener(self) -> Array:
        """The matrix that turns offsets from the mean into independent standard normals."""
        return np.linalg.inv(self.root / self.sd()[:, None]) / self.sd()

    def _part(self, entries: list[int], mean: Array, cov: Array) -> "MultivariateNormal":
        names = self.names and [self.names[j] for j in entries]
        return MultivariateNormal(mean, cov, names).with_notes(self._notes)

    def _entries(self, indices: Sequence[int | str]) -> list[int]:
        places = [self.labels.index(j) if j in self.labels else j for j in indices]
        entries = [checks.count("an index", j, most=len(self) - 1) for j in places]
        if len(set(entries)) < len(entries):
            raise ValueError(f"the indices must all differ, not {entries}")
        return entries


def named_mean(mean: Any, cov: Any, names: Sequence[str] | None = None) -> tuple[Array, Any]:
    """A mean's entries, and their names. Everything that has labels must have them in one order."""
    labels = checks.labels(mean)
    orders = [list(order) for order in (names, labels, checks.labels(cov)) if order is not None]
    for first, second in itertools.combinations(orders, 2):
        if first != second and set(first) == set(second):
            raise ValueError(f"the entries are named in two orders, {first} and {second}; use one")
    values = checks.data("mean", [mean[label] for label in labels] if labels else mean)
    return values, labels if names is None else names


def _listed(values: Array, scales: Array) -> str:
    return f"[{', '.join(map(shown, values, scales))}]"


def covariance(name: str, matrix: ArrayLike, size: int) -> tuple[Array, Array]:
    """A checked covariance matrix and its lower triangular root. No check depends on units."""
    cov = np.atleast_2d(checks.numbers(name, matrix))
    if cov.shape != (size, size) or not size:
        raise ValueError(f"{name} must be a {size} × {size} matrix, not one of shape {cov.shape}")
    checks.require((cov > 0) | ~np.eye(size, dtype=bool), name, cov, "positive variances")
    sds = np.sqrt(cov.diagonal())
    corr = cov / sds / sds[:, None]
    i, j = np.unravel_index(np.abs(corr - corr.T).argmax(), corr.shape)
    if abs(corr[i, j] - corr[j, i]) > 1e-9:
        raise ValueError(
            f"{name} must be symmetric, but {name}[{i}, {j}] is {cov[i, j]:g} "
            f"and {name}[{j}, {i}] is {cov[j, i]:g}"
        )
    least = np.linalg.eigvalsh(corr)[0]
    if least < 1e-15 * size:
        variance = "negative" if least < -1e-12 else "zero"
        raise ValueError(
            f"{name} must be positive definite, but it gives a combination of the entries "
            f"{variance} variance (its correlations have the eigenvalue {round(least, 12):.3g})"
        )
    return (cov + cov.T) / 2, sds[:, None] * np.linalg.cholesky(corr)
