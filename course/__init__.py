"""Bayesian parameter estimation: however a posterior was computed, it answers the same questions.

>>> posterior = update(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))
>>> posterior, posterior.hdr(0.95)
(Beta(4, 2), 95% HDR: [0.3299, 0.9740])
"""

import importlib
from typing import TYPE_CHECKING, Any

from course import datasets
from course.inference import likelihood
from course.inference.comparison.evidence import Candidate, bayes_factor, model_probabilities
from course.inference.comparison.leave_one_out import compare, leave_one_out, leave_one_out_on_grid
from course.inference.comparison.predictive_check import predictive_check
from course.inference.exact.regression import MultivariateNormalInverseGamma
from course.inference.exact.update import log_evidence, predictive, update
from course.inference.grid.grid import grid
from course.inference.laplace.laplace import laplace
from course.inference.sampling import diagnostics, proposals
from course.inference.sampling.adaptive.mcmc import ConvergenceWarning, mcmc
from course.inference.sampling.gibbs import gibbs
from course.inference.sampling.hamiltonian import hamiltonian, leapfrog
from course.inference.sampling.metropolis import metropolis
from course.inference.sampling.rejection import rejection
from course.probability import transforms
from course.probability.distribution import summary
from course.probability.draws import Draws
from course.probability.families.continuous import Beta, Flat, Gamma, LogFlat, Normal, StudentT
from course.probability.families.dirichlet import Dirichlet
from course.probability.families.discrete import BetaBinomial, Discrete
from course.probability.families.mixture import Mixture
from course.probability.families.multivariate_normal import MultivariateNormal
from course.probability.families.normal_inverse_gamma import (
    NormalInverseGamma,
    ScaledInverseChiSquared,
)
from course.probability.hypotheses import Hypotheses, population
from course.probability.independent import Independent
from course.probability.jacobian import reparametrise
from course.probability.scipy_bridge import from_scipy
from course.probability.truncation import truncate
from course.support.text import Table

if TYPE_CHECKING:
    from course.display import plot
    from course.display.explorer.explorer import explore
    from course.teaching.check import Case, check, seal

__all__ = [
    "Beta",
    "BetaBinomial",
    "Candidate",
    "Case",
    "check",
    "seal",
    "ConvergenceWarning",
    "Dirichlet",
    "Discrete",
    "Draws",
    "Flat",
    "Gamma",
    "Hypotheses",
    "Independent",
    "LogFlat",
    "Mixture",
    "MultivariateNormal",
    "MultivariateNormalInverseGamma",
    "Normal",
    "NormalInverseGamma",
    "ScaledInverseChiSquared",
    "StudentT",
    "Table",
    "bayes_factor",
    "compare",
    "datasets",
    "diagnostics",
    "explore",
    "from_scipy",
    "gibbs",
    "grid",
    "hamiltonian",
    "laplace",
    "leapfrog",
    "leave_one_out",
    "leave_one_out_on_grid",
    "likelihood",
    "log_evidence",
    "mcmc",
    "metropolis",
    "model_probabilities",
    "plot",
    "population",
    "predictive",
    "predictive_check",
    "proposals",
    "rejection",
    "reparametrise",
    "summary",
    "transforms",
    "truncate",
    "update",
]


def __getattr__(name: str) -> Any:
    """Load matplotlib and Jupyter only when something needs them."""
    if name == "plot":
        return importlib.import_module("course.display.plot")
    if name == "explore":
        return importlib.import_module("course.display.explorer.explorer").explore
    if name in ("Case", "check", "seal"):
        return getattr(importlib.import_module("course.teaching.check"), name)
    raise AttributeError(f"module 'course' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
