"""Gibbs sampling, from conditional distributions that the student supplies (lecture 15)."""

from collections.abc import Callable, Mapping

from course.inference.model import Bounds
from course.inference.sampling import runs
from course.inference.sampling.chains import Chains
from course.inference.sampling.conditionals import Conditionals
from course.support import checks
from course.support.checks import Seed
from course.support.progress import track


def gibbs(
    conditionals: Mapping[str, Callable],
    start: runs.Starts,
    bounds: Bounds = None,
    *,
    draws: int = 2000,
    warmup: int = 200,
    chains: int | None = None,
    seed: Seed = None,
) -> Chains:
    """Draw each parameter in turn from its distribution given all the others.

    `conditionals[name]` takes the parameters that it needs, by name. It returns a distribution,
    or takes `rng` too and returns a draw, which is quicker. The first `warmup` sweeps are dropped.
    The method is from Geman and Geman (1984) and Gelfand and Smith (1990).

    >>> from course import Normal
    >>> steps = {"x": lambda y: Normal(y / 2, sd=1), "y": lambda x, rng: rng.normal(x / 2, 1)}
    >>> round(float(gibbs(steps, {"x": 0, "y": 0}, seed=1).corr()[0, 1]), 1)
    0.5
    """
    starts = runs.starting_points(start, chains)
    given = Conditionals(conditionals, starts[0], bounds)
    draws = runs.checked_length(draws, len(starts), given.layout)
    warmup = checks.count("warmup", warmup, most=runs.MAX_VALUES)
    history = []
    for point, rng in zip(starts, checks.generator(seed).spawn(len(starts)), strict=True):
        theta = given.first_state(point)
        for sweep in track("Sampling a chain", range(warmup + draws)):
            for name in conditionals:
                theta[name] = given.draw(name, theta, rng)  # θⱼ ~ p(θⱼ | every other θ, y)
            if sweep >= warmup:
                history.append(theta.copy())
    return runs.gibbs_chains(given.layout, given.bounds, history, len(starts))
