"""The Gaussian approximation: climb to the MAP point and measure the curvature there."""

import numpy as np

from course.inference.laplace.derivatives import curvature
from course.inference.laplace.peak_search import find_peak
from course.inference.model import Bounds, LogDensity, Model, Start
from course.probability.families.continuous import Normal
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.joint import Joint
from course.probability.layout import Layout
from course.support.checks import Array

ACCURACY = 1e-8  # of the curvature: about the most that differences of floats can give


def laplace(
    log_density: LogDensity, start: Start, bounds: Bounds = None
) -> "GaussianApproximation":
    """Approximate a log density by a Gaussian about the peak that lies uphill of `start`.

    The Gaussian is in the parameters as written; `bounds` only limit the search. See Gelman and
    others, Bayesian Data Analysis, 3rd edition, sections 4.1 and 13.3.

    >>> def seven_of_ten(theta):
    ...     return 7 * np.log(theta) + 3 * np.log(1 - theta)
    >>> laplace(seven_of_ten, start={"theta": 0.5}, bounds={"theta": (0, 1)})["theta"]
    Normal(0.7, sd=0.1449)
    """
    model = Model(log_density, start, bounds)
    peak, axes = _map_point(model)  # θ̂, and directions in which to measure about it
    axes, _, hessian, _ = curvature(model, peak, axes, ACCURACY)  # -H = ∂² ln p / ∂θ ∂θ at θ̂
    cov = axes.T @ np.linalg.inv(-hessian) @ axes  # Σ = H⁻¹, taken back to the parameters' units
    normal = MultivariateNormal(peak, cov)  # ln p(θ) ≈ ln p(θ̂) - (θ - θ̂)ᵀ H (θ - θ̂) / 2
    return GaussianApproximation(model.layout, normal, model.at(peak))


class GaussianApproximation(Joint):
    """A multivariate Gaussian, `normal`, about the MAP point, and its `log_evidence`.

    >>> fit = laplace(lambda x: -2 * (x - 1) ** 2, {"x": 0})
    >>> fit.mode().round(6), fit.hessian().round(6)
    (array([1.]), array([[4.]]))
    """

    def __init__(self, layout: Layout, normal: MultivariateNormal, log_peak: float) -> None:
        self.layout, self.normal = layout, normal
        self.log_evidence = log_peak - normal.logpdf(normal.mean())

    def mode(self) -> Array:
        """The MAP point."""
        return self.normal.mean()

    def cov(self) -> Array:
        """The covariance matrix, H⁻¹."""
        return self.normal.cov()

    def hessian(self) -> Array:
        """H, the matrix of second derivatives of minus the log density at the MAP point."""
        return np.linalg.inv(self.corr()) / np.outer(self.normal.sd(), self.normal.sd())

    def _sample(self, size: int, rng: np.random.Generator) -> Array:
        return np.asarray(self.normal.sample(size, rng))  # which knows nothing of any bounds

    def _marginal(self, i: int) -> Normal:
        return self.normal[i]

    def _describe(self) -> str:
        return "Gaussian approximation about the MAP point."


def _map_point(model: Model) -> tuple[Array, Array]:
    """The peak uphill of the start, and its axes. It must be rounded."""
    model.check_start()
    peak = find_peak(model, model.start)
    model.takes_batches = False  # the answer rests on a few points, so each gets its own call
    if model.batches:
        peak = find_peak(model, peak.point if model.at(peak.point) > -np.inf else model.start)
    if peak.rounded:
        return peak.point, peak.axes
    labels, where = model.layout.labels, model.layout.describe(peak.point)
    if peak.pinned.any():
        raise ValueError(
            f"the density is highest on the boundary of {labels[peak.pinned.argmax()]} "
            f"(at {where}), where it has no rounded peak for a Gaussian to "
            "match. Use grid or mcmc, or a parameter with no boundary, such as a log or a logit."
        )
    names = ", ".join(np.array(labels)[np.abs(peak.flat) >= np.abs(peak.flat).max() / 100])
    raise ValueError(
        f"the log density has no rounded peak: near {where} it is flat, has a "
        f"corner or keeps rising along {names}. If the data and the prior do not pin that "
        "direction down, add a proper prior; otherwise use grid or mcmc."
    )
