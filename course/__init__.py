"""Bayesian parameter estimation: however a posterior was computed, it answers the same questions.

>>> posterior = update(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))
>>> posterior, posterior.hdr(0.95)
(Beta(4, 2), 95% HDR: [0.3299, 0.9740])
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import datasets
from .inference import diagnostics, likelihood, proposals
from .inference.gibbs import gibbs
from .inference.metropolis import metropolis
from .inference.sampler import ConvergenceWarning, mcmc
from .inference.conjugate import log_evidence, predictive, update
from .inference.gaussian import laplace
from .inference.grids import grid
from .inference.rejection import rejection
from .probability import transforms
from .probability.dirichlet import Dirichlet
from .probability.discrete import BetaBinomial, Discrete
from .probability.distribution import summary
from .probability.draws import Draws
from .probability.families import Beta, Flat, Gamma, LogFlat, Normal, StudentT
from .probability.hypotheses import Hypotheses, population
from .probability.jacobian import reparametrise
from .probability.mean_and_variance import NormalInverseGamma, ScaledInverseChiSquared
from .probability.multivariate import MultivariateNormal
from .probability.scipy_bridge import from_scipy
from .probability.text import Table

if TYPE_CHECKING:
    from .display import plot
    from .display.explorer import explore

__all__ = [
    "Beta",
    "BetaBinomial",
    "ConvergenceWarning",
    "Dirichlet",
    "Discrete",
    "Draws",
    "Flat",
    "Gamma",
    "Hypotheses",
    "LogFlat",
    "MultivariateNormal",
    "Normal",
    "NormalInverseGamma",
    "ScaledInverseChiSquared",
    "StudentT",
    "Table",
    "datasets",
    "diagnostics",
    "explore",
    "from_scipy",
    "gibbs",
    "grid",
    "laplace",
    "likelihood",
    "log_evidence",
    "mcmc",
    "metropolis",
    "plot",
    "population",
    "predictive",
    "proposals",
    "rejection",
    "reparametrise",
    "summary",
    "transforms",
    "update",
]


def __getattr__(name: str) -> Any:
    """Load matplotlib and Jupyter only when something needs them."""
    if name == "plot":
        return importlib.import_module(".display.plot", __name__)
    if name == "explore":
        return importlib.import_module(".display.explorer", __name__).explore
    raise AttributeError(f"module 'course' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
