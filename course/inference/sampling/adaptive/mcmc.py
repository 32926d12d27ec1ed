"""`mcmc`: Metropolis-Hastings with a fitted proposal, run until it has enough effective draws."""

import math
import warnings

import numpy as np

from course.inference.model import Bounds, LogDensity, Model, Start
from course.inference.sampling import diagnostics
from course.inference.sampling.adaptive.fit_proposal import enrich, tune
from course.inference.sampling.adaptive.independence_chains import CHAINS, Jumpers
from course.inference.sampling.adaptive.mode_search import hides_a_funnel
from course.inference.sampling.chains import MIN_ESS, Chains, Health
from course.inference.sampling.metropolis import MAX_VALUES
from course.inference.sampling.unbounded import Unbounded
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import Progress

MAX_PARAMETERS = 100
ADVICE = (
    "Check that the posterior is proper, and look at plot.trace. Then try bounds, parameters that "
    "depend less on each other (such as a non-centred form), a larger max_draws, or PyMC."
)


class ConvergenceWarning(UserWarning):
    """`mcmc` stopped without chains that can be trusted."""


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

    It gives up after `max_draws` in all (by default 100 × `ess`, and at least 100,000). Then it
    warns, and `converged` is false. The same seed gives the same draws.

    >>> result = mcmc(lambda x: -x, start={"x": 1}, bounds={"x": (0, None)}, seed=1)
    >>> result.converged, round(result["x"].mean(), 1)
    (True, 1.0)
    """
    model = Model(log_density, start, bounds)
    d = len(model.start)
    if d > MAX_PARAMETERS:
        raise ValueError(f"start has {d} numbers, and mcmc takes {MAX_PARAMETERS}; use PyMC")
    if checks.positive("ess", ess) > MAX_VALUES / d / 2:
        raise ValueError(f"ess must be at most {MAX_VALUES // d // 2:,} for this model, not {ess}")
    if max_draws is None:
        max_draws = int(min(max(100 * ess, 100_000), MAX_VALUES // d))
    limit = checks.count("max_draws", max_draws, least=100, most=MAX_VALUES // d) // CHAINS
    model.check_start()
    with Progress("Sampling") as progress, np.errstate(all="ignore"):
        target, rng = Unbounded(model), checks.generator(seed)
        proposal, efficiency, doubts = tune(target, rng)
        for last_try in (False, False, True):
            jumpers = Jumpers(target, proposal, efficiency, rng)
            result = _run(jumpers, ess, limit, doubts, progress, patient=last_try)
            if result:
                break
            # The proposal has a blind spot. Mend it and start again, keeping none of those draws.
            proposal, efficiency = enrich(target, proposal, 0, rng)
            efficiency = min(efficiency, 0.1)
    assert result
    if not result.converged:
        warnings.warn(result.notes[0], ConvergenceWarning, stacklevel=2)
    return result


def _run(
    jumpers: Jumpers, ess: float, limit: int, doubts: list[str], progress: Progress, patient: bool
) -> Chains | None:
    """Lengthen the chains until they will do, or are `limit` long. None if they mix too slowly."""
    target, model = jumpers.target, jumpers.target.model
    length = math.ceil(max(ess, 3 * MIN_ESS) * jumpers.draws_per_effective_draw / CHAINS)
    u = np.empty((CHAINS, 0, len(model.start)))
    while True:
        length = min(length, limit)
        u = np.concatenate([u, jumpers.advance(length - u.shape[1])], axis=1)
        # The full diagnostics are costly, so wait until a quick estimate says that they will pass.
        bulk = diagnostics.quick_ess(u) if u.shape[-1] > 2 else math.inf
        if bulk >= ess or length == limit:
            values, _ = target.bounded(u)
            health = Health.of_each(model.layout, values)
            bulk = min(0 if math.isnan(h.ess_bulk) else h.ess_bulk for h in health.values())
            if length == limit or (bulk >= ess and not any(h.fault for h in health.values())):
                break
        if not patient and bulk < length * CHAINS / 50:
            return None
        progress.show(max(bulk / ess, length / limit))
        length = math.ceil(length * min(max(1.12 * ess / (bulk + 1), 1.15), 4))
    doubts = doubts + _doubts(target, u, values, efficient=bulk > length * CHAINS / 3)
    if bulk < ess:
        doubts.append(f"a bulk ESS is short of {ess:,.0f} after {limit * CHAINS:,} draws")
    moved = float(np.mean(u[:, 1:, 0] != u[:, :-1, 0]))
    return Chains(
        model.layout,
        values,
        model.bounds,
        advice=ADVICE,
        acceptance=moved,
        faults=doubts,
        health=health,
    )


def _doubts(target: Unbounded, u: Array, values: Array, efficient: bool) -> list[str]:
    """Faults that every chain would share, so that comparing chains cannot show them."""
    if np.abs(values).max() > 1e150:
        return ["some draws are astronomically large, as they are if the posterior is improper"]
    some = u[:, :: max(u.shape[1] // 200, 1)].reshape(-1, u.shape[-1])
    if not efficient and u.shape[-1] > 1 and hides_a_funnel(target, some):
        return ["the density rises into a funnel that is too narrow for the chains to enter"]
    return []
