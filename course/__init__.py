"""Bayesian parameter estimation: however a posterior was computed, it answers the same questions.

>>> posterior = update(Beta(1, 1), likelihood.Binomial(successes=3, trials=4))
>>> posterior, posterior.hdr(0.95)
(Beta(4, 2), 95% HDR: [0.3299, 0.9740])
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import datasets
from .inference import diagnostics, likelihood, proposals
from .inference.comparison import Candidate, bayes_factor, model_probabilities, predictive_check
from .inference.conjugate import log_evidence, predictive, update
from .inference.gaussian import laplace
from .inference.gibbs import gibbs
from .inference.grids import grid
from .inference.hamiltonian import hamiltonian, leapfrog
from .inference.leave_one_out import compare, leave_one_out, leave_one_out_on_grid
from .inference.metropolis import metropolis
from .inference.rejection import rejection
from .inference.sampler import ConvergenceWarning, mcmc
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
    from .teaching.checking import Case, check, seal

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
    "LogFlat",
    "MultivariateNormal",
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
    "update",
]


def __getattr__(name: str) -> Any:
    """Load matplotlib and Jupyter only when something needs them."""
    if name == "plot":
        return importlib.import_module(".display.plot", __name__)
    if name == "explore":
        return importlib.import_module(".display.explorer", __name__).explore
    if name in ("Case", "check", "seal"):
        return getattr(importlib.import_module(".teaching.checking", __name__), name)
    raise AttributeError(f"module 'course' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
