"""What a sampler returns: draws, with a verdict on whether to believe them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from course.inference.sampling import blind_spots, diagnostics
from course.probability.draws import Draws
from course.probability.joint import JointDraws
from course.probability.layout import Layout
from course.support import checks
from course.support.checks import Array
from course.support.text import Table, percent, rounded

MAX_RHAT, MIN_ESS = 1.01, 400  # as Vehtari et al. (2021) recommend
MASS = 0.95
THINNED = 1000  # so few draws from good chains are nearly independent
DIVERGED = "some trajectories diverged, so part of the posterior may be out of reach"
CONVERGED = "Converged: the chains agree and have enough effective draws, but may miss a far mode."


class Health(NamedTuple):
    """One parameter's diagnostics, and what is wrong with them, if anything.

    >>> Health.of(np.ones((4, 100))).fault
    'every chain is constant: it never moved from 1'
    """

    rhat: float
    ess_bulk: float
    ess_tail: float
    fault: str | None

    @classmethod
    def of(cls, draws: Array) -> "Health":
        """Diagnose an array of shape (chain, draw)."""
        try:
            rhat, bulk, tail = diagnostics.together(draws)
        except ValueError as error:
            return cls(math.nan, math.nan, math.nan, str(error))
        if not rhat < MAX_RHAT:
            return cls(rhat, bulk, tail, f"the chains disagree (R-hat is not below {MAX_RHAT})")
        few = f"too few effective draws (an ESS is below {MIN_ESS})"
        return cls(rhat, bulk, tail, few if min(bulk, tail) < MIN_ESS else None)


@dataclass(frozen=True, repr=False, eq=False)
class Record:
    """Every step of a Metropolis-Hastings run. Each array has the shape (chain, draw).

    >>> from course import metropolis
    >>> metropolis(lambda x: 0, {"x": 0}, draws=10, seed=1).record
    40 of 40 proposals accepted
    """

    start: dict[str, Array]  # one value for each chain
    proposed: dict[str, Array]
    probability: Array  # of accepting
    uniform: Array  # the random number that decided
    accepted: Array

    def __repr__(self) -> str:
        return f"{self.accepted.sum():,} of {self.accepted.size:,} proposals accepted"


class ChainDraws(Draws):
    """Draws of one quantity, of shape (chain, draw), whose error allows for autocorrelation."""

    @cached_property
    def heavy_tailed(self) -> bool:  # type: ignore[override]
        """Judged on thinned draws, since a long stay at one far point makes a tail look short."""
        thinned = self.values.ravel()[:: max(self.values.size // THINNED, 1)]
        return Draws(thinned, self.support).heavy_tailed

    def mcse(self) -> float:
        """The Monte Carlo standard error of the mean; nan if there is no mean, or no movement."""
        with suppress(ValueError):
            return math.nan if self.heavy_tailed else diagnostics.mcse_mean(self)
        return math.nan


class Chains(JointDraws):
    """Markov chains. `result["name"].values` has the shape (chain, draw).

    `acceptance` is the fraction of proposals that were accepted. `record` holds every step of
    `metropolis`, and `divergent` marks the steps at which `hamiltonian` went astray.

    >>> from course import metropolis
    >>> result = metropolis(lambda x: -x * x / 2, {"x": 40}, step=2.4, seed=1)
    >>> result.converged, result.discard(100).converged
    (False, True)
    """

    marginal_type = ChainDraws

    def __init__(
        self,
        layout: Layout,
        values: Array,
        bounds: Array,
        advice: str,
        faults: Sequence[str] = (),
        acceptance: float = 1.0,
        record: Record | None = None,
        divergent: Array | None = None,
    ) -> None:
        super().__init__(layout, values, bounds)
        self.acceptance, self.record, self.divergent = float(acceptance), record, divergent
        self._advice, self._faults = advice, list(faults)

    @cached_property
    def health(self) -> dict[str, Health]:
        """R-hat, bulk ESS and tail ESS for each scalar."""
        return {label: Health.of(self.values[..., i]) for i, label in enumerate(self.labels)}

    @property
    def converged(self) -> bool:
        """Whether every R-hat is below 1.01, every ESS is 400 or more, and no other check failed.

        No check can rule out a mode that none of the chains visited.
        """
        return not self.notes

    @property
    def notes(self) -> list[str]:
        who: dict[str, list[str]] = {}
        for label, health in self.health.items():
            if health.fault:
                who.setdefault(health.fault, []).append(label)
        faults = [f"for {_some(labels)}, {fault}" for fault, labels in who.items()] + self._faults
        if self.divergent is not None and self.divergent.any():
            faults.append(DIVERGED)
        faults = faults or self._burn_in
        return [f"Not converged: {'; '.join(faults)}. {self._advice}"] if faults else []

    def discard(self, draws: int) -> "Chains":
        """The same chains without their first `draws` draws, the burn-in."""
        kept = np.s_[:, checks.count("draws", draws, most=self.values.shape[1] - 1) :]
        acceptance = self.record.accepted[kept].mean() if self.record else self.acceptance
        divergent = None if self.divergent is None else self.divergent[kept]
        verdict = self._advice, self._faults, acceptance
        return Chains(self.layout, self.values[kept], self.bounds, *verdict, divergent=divergent)

    def table(self) -> Table:
        """Estimates to the digits that their error supports, but only from converged chains."""
        estimates = ["mean", "MCSE", "sd", f"{percent(MASS)} HDR"] if self.converged else []
        rows, notes = {}, self.notes or [CONVERGED]
        for label, (rhat, bulk, tail, _) in self.health.items():
            row = ["–"] * 3 if math.isnan(rhat) else [f"{rhat:.2f}", _roughly(bulk), _roughly(tail)]
            if estimates:
                draws = self[label]
                (mean, sd, _), error = draws.rounded_moments(), draws.mcse()
                # The ends of a region are a few times less certain than the mean.
                region = draws.hdr(MASS).text(max(draws.digits(), 2))
                mcse = "–" if math.isnan(error) else rounded(error, error, digits=1)
                row = [mean, mcse, sd, region, *row]
                notes += [f"{label}: {note}" for note in draws.notes]
            rows[label] = row
        columns = [*estimates, "R-hat", "bulk ESS", "tail ESS"]
        return Table(rows, columns, [self._describe(), *notes])

    @cached_property
    def _burn_in(self) -> list[str]:
        return blind_spots.kept_burn_in(self.layout, self.values)

    def _describe(self) -> str:
        chains, draws, _ = self.values.shape
        return f"{chains} chain{'s' * (chains > 1)} of {draws:,} draws."


def _some(labels: list[str]) -> str:
    return ", ".join(labels[:3]) + (f" and {len(labels) - 3} more" if len(labels) > 3 else "")


def _roughly(ess: float) -> str:
    return f"{float(f'{ess:.2g}'):,.0f}"
