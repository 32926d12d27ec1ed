"""Exact linear regression, with a known sd or an unknown one.

The results are in Gelman and others, Bayesian Data Analysis, 3rd edition, sections 14.2 and 14.8.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.inference.likelihood import Linear, Regression
from course.inference.predictors import design_rows
from course.probability import transforms
from course.probability.answer import plain
from course.probability.distribution import Distribution
from course.probability.families.continuous import Flat, Normal, StudentT
from course.probability.families.multivariate_normal import MultivariateNormal, named_mean
from course.probability.families.normal_inverse_gamma import ScaledInverseChiSquared
from course.probability.joint import Joint
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array

COLLINEAR = 1e-7  # a covariance matrix squares this, and then has no digits left to hold it
EXACT_FIT = 1e-14  # residuals that are no larger a share of y are rounding


class MultivariateNormalInverseGamma(Joint):
    """What is known of a regression's coefficients and its "sigma". `["variance"]` is σ².

    σ² is inverse gamma with `shape` and `scale`. Given σ, the coefficients are Gaussian about
    `mean`, which may be a dict that names them, with the covariance σ² × `relative_cov`. That is
    a matrix, or its diagonal, or one number for the whole diagonal.

    >>> prior = MultivariateNormalInverseGamma({"intercept": 0, "slope": 1}, 4, shape=2, scale=2)
    >>> prior["slope"]
    StudentT(4, loc=1, scale=2)
    """

    def __init__(self, mean: Any, relative_cov: ArrayLike, *, shape: float, scale: float) -> None:
        self.shape, self.scale = checks.positive("shape", shape), checks.positive("scale", scale)
        self.variance = ScaledInverseChiSquared(2 * self.shape, variance=self.scale / self.shape)
        centre, names = named_mean(mean, relative_cov)
        if {"sigma", "variance"} & set(names or []):
            raise ValueError('"sigma" and "variance" name the noise, so rename that predictor')
        cov = checks.numbers("relative_cov", relative_cov)
        cov = cov * np.eye(len(centre)) if cov.shape in ((), centre.shape) else cov
        self.given_unit_sigma = MultivariateNormal(centre, cov, names=names)
        shapes = dict.fromkeys(names, ()) if names else {"coefficients": centre.shape}
        self.layout = Layout({**shapes, "sigma": ()})

    def __getitem__(self, key: int | str) -> Any:
        name = key if isinstance(key, str) else self.labels[:-1][key]
        return self.variance if name == "variance" else super().__getitem__(name)

    def mode(self) -> Array:
        """The coefficients and the σ of highest joint density."""
        sigma = math.sqrt(2 * self.scale / (2 * self.shape + len(self.labels)))
        return np.append(self.given_unit_sigma.mean(), sigma)

    def cov(self) -> Array:
        cov = np.diag(np.full(len(self.labels), self["sigma"].var()))
        with np.errstate(invalid="ignore"):  # with few data, the mean of σ² is infinite
            cov[:-1, :-1] = self.variance.mean() * self.given_unit_sigma.cov()
        return cov

    def logpdf(self, coefficients: ArrayLike, sigma: ArrayLike) -> Any:
        """The joint log density of the coefficients, which lie along the last axis, and of σ."""
        normal, sigma = self.given_unit_sigma, np.asarray(sigma, dtype=float)
        squares = 2 * self.scale + _squared_distance(normal, np.asarray(coefficients))
        with np.errstate(all="ignore"):
            kernel = -(2 * self.shape + len(self.labels)) * np.log(sigma) - squares / sigma**2 / 2
        return plain(np.where(sigma <= 0, -np.inf, kernel - self.log_normaliser()))

    def log_normaliser(self) -> float:
        """ln ∫ σ^-(2 shape + k + 1) exp(-squares / 2σ²), over σ and k coefficients."""
        gaussian = -self.given_unit_sigma.logpdf(self.given_unit_sigma.mean())
        return gaussian + math.lgamma(self.shape) - self.shape * math.log(self.scale) - math.log(2)

    def _marginal(self, i: int) -> Distribution:
        if i == len(self.given_unit_sigma):
            return self.variance.transform(transforms.power(0.5))
        normal = self.given_unit_sigma
        return _with_unknown_sigma(self, normal.mean()[i], normal.sd()[i])

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        normal, sigma = self.given_unit_sigma, np.sqrt(self.variance.sample(size, rng))[:, None]
        offsets = rng.standard_normal((size, len(normal))) @ normal.root.T
        return np.hstack([normal.mean() + sigma * offsets, sigma])

    def _describe(self) -> str:
        return f"Exact: each coefficient is Student t with {2 * self.shape:g} degrees of freedom."


def update_vector(prior: Any, data: Linear) -> MultivariateNormal:
    """The posterior of a mean vector, or of coefficients, when the errors are known."""
    design, target, names = data.design, data.target, data.names
    if isinstance(prior, MultivariateNormal):  # it adds one row of data for each parameter
        prior, names = aligned(prior, names), names or prior.names
        require_size(len(prior), design.shape[1])
        design = np.vstack([design, prior.whitener()])
        target = np.append(target, prior.whitener() @ prior.mean())
    scaled = design / (np.abs(design).max(axis=0) + np.finfo(float).tiny)
    if np.linalg.matrix_rank(scaled, COLLINEAR) < design.shape[1]:
        raise ValueError(
            f"the posterior is improper, or nearly: the data do not fix each of {names or 'x'}. "
            "Drop a column that the others add up to, centre the columns, or use a firmer prior."
        )
    # Solving by rotation avoids squaring the design matrix, which would lose half the digits.
    rotation, triangle = np.linalg.qr(design)
    root = np.linalg.inv(triangle)
    return MultivariateNormal(root @ (rotation.T @ target), root @ root.T, names=names)


def update_vector_and_variance(prior: Any, data: Regression) -> MultivariateNormalInverseGamma:
    """The posterior of the coefficients and of σ."""
    if isinstance(prior, MultivariateNormalInverseGamma):
        before = aligned(prior.given_unit_sigma, data.names)
        normal, df = update_vector(before, data), 2 * prior.shape + data.n
        squares = data.squares(normal.mean()) + _squared_distance(before, normal.mean())
        squares += 2 * prior.scale
    elif prior.shape < 0 and not prior.scale:  # the notes' prior, 1/σ²
        normal = update_vector(Flat(), data)  # β̂, and (XᵀX)⁻¹
        df, squares = data.n - len(normal), data.squares(normal.mean())  # n - k, and (n - k) s²
        if df < 1 or math.sqrt(squares) <= EXACT_FIT * np.linalg.norm(data.values):
            raise ValueError("the posterior is improper: the fit is exact, so nothing measures σ")
    else:
        raise ValueError(f"{prior} is for one mean; use a MultivariateNormalInverseGamma")
    mean = dict(zip(normal.names, normal.mean(), strict=True)) if normal.names else normal.mean()
    return MultivariateNormalInverseGamma(mean, normal.cov(), shape=df / 2, scale=squares / 2)


def predict(belief: MultivariateNormal, x: Any, sd: float) -> Normal:
    """A new y at the predictors x, or at each row of them. An `sd` of 0 gives the line itself."""
    rows, sd = design_rows(x, belief.names, len(belief)), checks.positive("sd", sd, or_zero=True)
    spreads = np.hypot.reduce(rows @ belief.root, axis=-1, initial=sd)
    return Normal((rows @ belief.mean()).squeeze(), sd=spreads.squeeze())


def predict_with_t(belief: MultivariateNormalInverseGamma, x: Any, noise: bool = True) -> StudentT:
    """The same with σ unknown. Without `noise`, the height of the line itself."""
    normal = predict(belief.given_unit_sigma, x, sd=1 if noise else 0)
    return _with_unknown_sigma(belief, normal.mean(), normal.sd())


def aligned(prior: MultivariateNormal, names: list[str] | None) -> MultivariateNormal:
    """The prior with its entries in the order of `names`, if both have names."""
    if not (prior.names and names):
        return prior
    if set(prior.names) != set(names):
        raise ValueError(f"the prior is for {list(prior.names)}, but the data are for {names}")
    return prior.marginal([prior.names.index(name) for name in names])


def require_size(prior: int, data: int) -> None:
    """Refuse a prior that has more or fewer parameters than the data."""
    if prior != data:
        raise ValueError(f"the prior is for {prior} parameters, but the data are for {data}")


def _squared_distance(normal: MultivariateNormal, points: Array) -> Array:
    return np.sum(((points - normal.mean()) @ normal.whitener().T) ** 2, axis=-1)


def _with_unknown_sigma(belief: Any, mean: float, sd_over_sigma: float) -> StudentT:
    return StudentT(2 * belief.shape, mean, sd_over_sigma * math.sqrt(belief.scale / belief.shape))
