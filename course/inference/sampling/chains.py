"""What a sampler returns: draws, with a verdict on whether to believe them."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from course.inference.sampling import diagnostics
from course.probability.draws import Draws
from course.probability.joint import JointDraws, Layout
from course.probability.region import Region
from course.support import checks
from course.support.checks import Array, Bound
from course.support.text import Table, percent, rounded

MAX_RHAT, MIN_ESS = 1.01, 400


class Health(NamedTuple):
    """One parameter's diagnostics, and what is wrong with them, if anything."""

    rhat: float
    ess_bulk: float
    ess_tail: float
    fault: str | None

    @classmethod
    def of_each(cls, layout: Layout, values: Array) -> dict[str, "Health"]:
        """Diagnose each scalar in an array of shape (chain, draw, scalar)."""
        return {label: cls.of(values[..., i]) for i, label in enumerate(layout.labels)}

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
    """Every step of a Metropolis-Hastings run. Each array has the shape (chain, draw)."""

    start: dict[str, Array]  # one value for each chain
    proposed: dict[str, Array]
    probability: Array  # of accepting
    uniform: Array  # the random number that decided
    accepted: Array

    def __repr__(self) -> str:
        return f"{self.accepted.sum():,} of {self.accepted.size:,} proposals accepted"


class ChainDraws(Draws):
    """Draws of one quantity, of shape (chain, draw), whose error allows for autocorrelation."""

    def __init__(self, values: Array, bounds: Bound | None, notes: Callable[[], list[str]]) -> None:
        super().__init__(values, bounds)
        self._notes = notes

    @property
    def notes(self) -> list[str]:
        return self._notes()

    def __repr__(self) -> str:
        return "\n".join([self._describe(), *self.notes]) if self.notes else super().__repr__()

    def mcse(self) -> float:
        """The Monte Carlo standard error of the mean; nan if a chain never moved."""
        with suppress(ValueError):
            return diagnostics.mcse_mean(self.values)
        return math.nan

    def hdr(self, mass: float = 0.95) -> Region:
        return self._flagged(super().hdr(mass))

    def _interval(self, low: float, high: float, kind: str) -> Region:
        return self._flagged(super()._interval(low, high, kind))

    def _flagged(self, region: Region) -> Region:
        return replace(region, kind=f"{region.kind} (not converged)") if self.notes else region

    def transform(self, change: Callable[[Array], Any]) -> "ChainDraws":
        return ChainDraws(*self._mapped(change), self._notes)


class Chains(JointDraws):
    """Markov chains. `result["name"].values` has the shape (chain, draw).

    `acceptance` is the fraction of proposals that were accepted. `record` holds every step of
    `metropolis`, and `divergent` marks the steps at which `hamiltonian` went astray.
    """

    def __init__(
        self,
        layout: Layout,
        values: Array,
        bounds: Array | None = None,
        *,
        advice: str,
        acceptance: float = 1.0,
        record: Record | None = None,
        divergent: Array | None = None,
        faults: Sequence[str] = (),
        health: dict[str, Health] | None = None,
    ) -> None:
        super().__init__(layout, values, bounds)
        self.acceptance, self.record, self.divergent = acceptance, record, divergent
        self._advice, self._faults = advice, list(faults)
        self._health = health

    @cached_property
    def health(self) -> dict[str, Health]:
        """R-hat, bulk ESS and tail ESS for each scalar."""
        return self._health or Health.of_each(self.layout, self.values)

    @property
    def converged(self) -> bool:
        """Whether every R-hat is below 1.01, every ESS is 400 or more, and all else is well."""
        return not self.notes

    @property
    def notes(self) -> list[str]:
        who: dict[str, list[str]] = {}
        for label, health in self.health.items():
            if health.fault:
                who.setdefault(health.fault, []).append(label)
        faults = [f"for {_some(labels)}, {fault}" for fault, labels in who.items()] + self._faults
        if self.divergent is not None and self.divergent.any():
            faults.append(
                "some trajectories diverged, so part of the posterior may be out of reach"
            )
        return [f"Not converged: {'; '.join(faults)}. {self._advice}"] if faults else []

    def discard(self, draws: int) -> "Chains":
        """The same chains without their first `draws` draws, the burn-in."""
        n = checks.count("draws", draws, most=self.values.shape[1] - 1)
        return Chains(
            self.layout,
            self.values[:, n:],
            self.bounds,
            advice=self._advice,
            acceptance=float(self.record.accepted[:, n:].mean())
            if self.record
            else self.acceptance,
            divergent=None if self.divergent is None else self.divergent[:, n:],
            faults=self._faults,
        )

    def derive(self, quantity: Callable[..., Any]) -> ChainDraws:
        return ChainDraws(self._apply(quantity), None, lambda: self.notes)

    def to_dict(self) -> dict[str, Array]:
        """Arrays of shape (chain, draw, ...) by name, for `arviz.from_dict({"posterior": ...})`."""
        return self.layout.named(self.values)

    def table(self) -> Table:
        """Estimates to the digits that their error supports, but only from converged chains."""
        estimates = ["mean", "MCSE", "sd", f"{percent(0.95)} HDR"] if self.converged else []
        rows = {}
        for label, (rhat, bulk, tail, _) in self.health.items():
            row = ["–"] * 3 if math.isnan(rhat) else [f"{rhat:.2f}", _roughly(bulk), _roughly(tail)]
            if estimates:
                draws = self[label]
                mean, sd, _ = draws._rounded_moments()
                error = draws.mcse()
                # The ends of a region are a few times less certain than the mean.
                region = draws.hdr(0.95).text(max(draws._digits(), 2))
                row = [mean, rounded(error, error, digits=1), sd, region, *row]
            rows[label] = row
        verdict = self.notes or ["Converged: the chains agree, and have enough effective draws."]
        return Table(
            rows, [*estimates, "R-hat", "bulk ESS", "tail ESS"], [self._describe(), *verdict]
        )

    def _marginal(self, i: int) -> ChainDraws:
        return ChainDraws(self.values[..., i], tuple(self.bounds[i]), lambda: self.notes)

    def _describe(self) -> str:
        chains, draws, _ = self.values.shape
        return f"{chains} chain{'s' * (chains > 1)} of {draws:,} draws."


def _some(labels: list[str]) -> str:
    return ", ".join(labels[:3]) + (f" and {len(labels) - 3} more" if len(labels) > 3 else "")


def _roughly(ess: float) -> str:
    return f"{float(f'{ess:.2g}'):,.0f}"
