"""The textbook Metropolis-Hastings algorithm, one step at a time and untuned (lecture 13)."""

import math

import numpy as np

from course.inference.model import Bounds, LogDensity
from course.inference.sampling import proposals, runs
from course.inference.sampling.chains import Chains
from course.support import checks
from course.support.checks import Seed
from course.support.progress import track


@np.errstate(all="ignore")
def metropolis(
    log_density: LogDensity,
    start: runs.Starts,
    bounds: Bounds = None,
    *,
    step: proposals.Step | None = None,
    proposal: proposals.Proposal | None = None,
    draws: int = 5000,
    chains: int | None = None,
    seed: Seed = None,
) -> Chains:
    """Run Metropolis-Hastings, and keep every draw; `.discard(n)` drops a burn-in.

    The proposal is a Gaussian random walk with the sd `step` (default 1), or any function like
    those in `course.proposals`. `start` is one point for 4 chains, or a list with one for each.
    The method is from Metropolis et al. (1953) and Hastings (1970).

    >>> result = metropolis(lambda x: -x * x / 2, {"x": 0}, step=2.4, seed=1)
    >>> result["x"].values.shape, result.converged
    ((4, 5000), True)
    """
    propose = proposals.chosen(step, proposal)
    models = runs.checked_models(log_density, start, bounds, chains, counts=proposal is not None)
    draws = runs.checked_length(draws, len(models), models[0].layout)
    history = []
    for model, rng in zip(models, checks.generator(seed).spawn(len(models)), strict=True):
        theta = model.layout.named(model.start)
        log_f = model.of(theta)
        for u in track("Sampling a chain", rng.spawn(1)[0].random(draws).tolist()):  # u ~ U(0, 1)
            new, log_hastings = propose(theta, rng)  # θ′ ~ g(θ′ | θ)
            log_f_new = model.of(new)
            log_ratio = log_f_new - log_f + log_hastings  # f(θ′) g(θ | θ′) / (f(θ) g(θ′ | θ))
            probability = math.exp(min(log_ratio, 0))  # A = min(1, that ratio)
            if u < probability:
                theta, log_f = new, log_f_new
            history.append((theta, new, probability, u))  # after a rejection, θ counts again
    return runs.metropolis_chains(models, history, random_walk=proposal is None)
