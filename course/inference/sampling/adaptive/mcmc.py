"""`mcmc`: fit a proposal, then run chains until they have enough effective draws (lecture 14)."""

import math
import warnings

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start
from course.inference.sampling import blind_spots
from course.inference.sampling.adaptive.fit_proposal import enriched, fit_proposal
from course.inference.sampling.adaptive.hamiltonian_chains import Sliders
from course.inference.sampling.adaptive.independence_chains import CHAINS, Jumpers
from course.inference.sampling.adaptive.mode_search import hides_a_funnel
from course.inference.sampling.adaptive.neck import with_neck
from course.inference.sampling.chains import MIN_ESS, Chains
from course.inference.sampling.runs import MAX_VALUES
from course.inference.sampling.unbounded import Unbounded
from course.support import checks
from course.support.checks import Array, Seed

Run = tuple[Chains, Array]  # the draws, and the value that the model gave at each

MAX_PARAMETERS = 100
MIN_EFFICIENCY = 0.01  # effective draws for each draw; any fewer, and Hamiltonian steps are quicker
FEWEST_DRAWS, PATIENCE = 100, 100_000  # the least that max_draws can be, and is by default
FIRST_TRY = 3  # the first proposal gets a third of max_draws to prove itself
SLOW = 20  # draws for each effective one; a quicker run that fell short only needed more draws
SNUG = 0.6  # if one bell is this efficient there is no funnel, though several can fit its mouth
MARGIN = 1.12  # an ESS is uncertain by about this factor, so aim beyond the goal
MAX_GROWTH = 4  # of the chains between looks, so that a hopeless run is seen early
ASTRONOMICAL = 1e150  # the square of this overflows
ADVICE = (
    "Check that the posterior is proper, and look at plot.trace. Then try bounds, parameters that "
    "depend less on each other (such as a non-centred form), a larger max_draws, or PyMC."
)


class ConvergenceWarning(UserWarning):
    """`mcmc` stopped without chains that can be trusted.

    >>> with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    ...     mcmc(lambda x: -np.log(x), {"x": 0.5}, {"x": (0, 1)}, seed=1).converged
    False
    """


@np.errstate(all="ignore")
def mcmc(
    log_density: LogDensity,
    start: Start,
    bounds: Bounds = None,
    ess: float = 4000,
    seed: Seed = None,
    *,
    max_draws: int | None = None,
) -> Chains:
    """Sample a posterior, with no tuning by hand, until every bulk ESS reaches `ess`.

    It gives up as soon as it sees that `max_draws` in all will not do (by default 100 × `ess`, and
    at least 100,000). Then it warns, and `converged` is false. The same seed gives the same draws.

    >>> result = mcmc(lambda x: -x, start={"x": 1}, bounds={"x": (0, None)}, seed=1)
    >>> result.converged, round(result["x"].mean(), 1)
    (True, 1.0)
    """
    model, rng = Model(log_density, start, bounds), checks.generator(seed)
    limit = _longest_chain(len(model.start), ess, max_draws)
    model.check_start()
    result, logs = _sample(Unbounded(model), ess, limit, rng)
    if not model.confirm(result.values, logs):  # its batches were wrong, and are now switched off
        result, _ = _sample(Unbounded(model), ess, limit, rng)
    if not result.converged:
        warnings.warn(result.notes[0], ConvergenceWarning, stacklevel=3)
    return result


def _sample(target: Unbounded, ess: float, limit: int, rng: np.random.Generator) -> Run:
    """Jump to draws from a fitted proposal if that will do, and take Hamiltonian steps if not."""
    fit = fit_proposal(target, rng)
    sure = fit.modes > 1 or (fit.efficiency > SNUG and len(fit.proposal.bells) == 1)
    if sure or (fit.efficiency > MIN_EFFICIENCY and not hides_a_funnel(target, fit.proposal, rng)):
        first = with_neck(target, fit, rng)
        result, logs, short = _run(Jumpers(target, first, rng), ess, limit // FIRST_TRY)
        if short:  # the proposal may have a blind spot: mend it, and keep none of those draws
            mended = with_neck(target, enriched(target, fit, rng), rng)
            result, logs, short = _run(Jumpers(target, mended, rng), ess, limit)
        slow = result.values[..., 0].size > SLOW * _least_bulk(result)
        if not (short and slow) or fit.modes > 1:  # only jumps can cross a valley
            return result, logs
    return _run(Sliders(target, fit.proposal.bells[0], rng), ess, limit)[:2]


def _run(engine: Jumpers | Sliders, ess: float, limit: int) -> tuple[Chains, Array, bool]:
    """Lengthen the chains until they will do, or never will. Say too if they only fell short."""
    model = engine.target.model
    values, logs = np.empty((CHAINS, 0, len(model.start))), np.empty((CHAINS, 0))
    length = min(math.ceil(max(ess, 3 * MIN_ESS) * engine.first_guess / CHAINS), limit)
    while True:
        u, used = engine.advance(length - values.shape[1])
        more, log_jacobian = engine.target.bounded(u)
        values, logs = np.hstack([values, more]), np.hstack([logs, used - log_jacobian])
        faults = engine.faults + blind_spots.at_bounds(model, values)
        if np.abs(values).max() > ASTRONOMICAL:
            faults = ["some draws are astronomically large, as if the posterior is improper"]
        moved = np.mean(values[:, 1:, 0] != values[:, :-1, 0])
        result = Chains(model.layout, values, model.bounds, ADVICE, faults, moved)
        bulk = _least_bulk(result)
        if faults or (bulk >= ess and not any(each.fault for each in result.health.values())):
            return result, logs, False
        if length == limit or bulk * limit / length < ess / 2:  # the limit will not be enough
            break
        length = min(math.ceil(length * np.clip(MARGIN * ess / bulk, MARGIN, MAX_GROWTH)), limit)
    if bulk < ess:
        faults = [f"a bulk ESS is short of {ess:,.0f} after {length * CHAINS:,} draws"]
    return Chains(model.layout, values, model.bounds, ADVICE, faults, moved), logs, True


def _least_bulk(chains: Chains) -> float:
    return np.nan_to_num([each.ess_bulk for each in chains.health.values()]).min()


def _longest_chain(d: int, ess: float, max_draws: int | None) -> int:
    """How long a chain may grow, for a request that fits in memory."""
    most = MAX_VALUES // d
    if d > MAX_PARAMETERS:
        raise ValueError(f"start has {d} numbers, and mcmc takes {MAX_PARAMETERS}; use PyMC")
    if checks.positive("ess", ess) > most // 2:
        raise ValueError(f"ess must be at most {most // 2:,} for this model, not {ess}")
    if max_draws is None:
        max_draws = int(min(max(ess / MIN_EFFICIENCY, PATIENCE), most))
    return checks.count("max_draws", max_draws, least=FEWEST_DRAWS, most=most) // CHAINS
