"""Checking a model against its data, by simulating more."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course.probability.answer import Immutable, one_by_one
from course.probability.draws import Draws
from course.probability.joint import JointDraws
from course.support import checks
from course.support.checks import Array, Seed
from course.support.progress import track
from course.support.text import rounded

MAX_REPLICATIONS = 1_000_000
TIE = 1e-9  # of the next larger gap: so small a one comes from adding in another order
TIE_DIGITS = 16  # or so many steps between floats, if the statistic dwarfs its spread


def predictive_check(
    posterior: Any,
    simulate: Callable[..., Any],
    observed: ArrayLike,
    statistic: Callable[[Array], float],
    *,
    size: int = 2000,
    seed: Seed = None,
) -> "PredictiveCheck":
    """Ask whether data simulated from the fitted model resemble the real data in one statistic.

    `simulate(rng, ...)` makes one data set from one draw of the parameters. A joint answer's
    parameters come by name, and any other answer's as one further argument. See Gelman and others,
    Bayesian Data Analysis, 3rd edition, section 6.3.

    >>> from course import Beta
    >>> flips = [1] * 10 + [0] * 10
    >>> predictive_check(Beta(11, 11), lambda rng, theta: rng.random(20) < theta, flips,
    ...                  lambda y: np.count_nonzero(np.diff(y)), size=200, seed=1)
    None of 200 replications are as low as the observed 1
    """
    rng, observed = checks.generator(seed), _as_data("observed", observed)
    size = checks.count("size", size, least=1, most=MAX_REPLICATIONS)
    values = []
    for fake in _replications(posterior.sample(size, rng), partial(simulate, rng)):
        if np.shape(fake) != observed.shape:
            raise ValueError(f"simulate must give the shape {observed.shape}, not {np.shape(fake)}")
        values.append(statistic(_as_data("the simulated data", fake)))
    target = checks.number("statistic(observed)", statistic(observed.copy()))
    return PredictiveCheck(target, values, posterior.notes)


class PredictiveCheck(Immutable):
    """A statistic of the `observed` data, and its values in `replicated` data sets.

    `at_most` and `at_least` are the shares on each side, and both count the ties.

    >>> PredictiveCheck(0.3, [0.1, 0.1 + 0.2, 0.5, 0.7], notes=[]).at_most
    0.5
    """

    def __init__(self, observed: float, replicated: ArrayLike, notes: list[str]) -> None:
        values = checks.data("the statistic of the simulated data", replicated)
        gaps = np.abs(values - observed)
        ordered = np.sort(gaps)
        rounding = ordered[:-1][ordered[:-1] < TIE * ordered[1:].clip(max=np.quantile(gaps, 0.99))]
        tied = gaps <= rounding.max(initial=TIE_DIGITS * np.spacing(abs(observed)))
        if not checks.whole(replicated):
            replicated = np.where(tied, observed, values)
        self.observed, self.replicated = observed, Draws(replicated).with_notes(notes.copy)
        self.at_most = self.replicated.probability(high=observed)
        self.at_least = self.replicated.probability(low=observed)
        self.notes = notes

    def __repr__(self) -> str:
        side, share = min(("low", self.at_most), ("high", self.at_least), key=lambda pair: pair[1])
        count = f"{share:.0%} of" if share >= 0.01 else "Under 1% of" if share else "None of"
        lead = f"{count} {self.replicated.values.size:,} replications are as {side} as"
        return "\n".join([f"{lead} the observed {rounded(self.observed)}", *self.notes])


def _as_data(name: str, values: ArrayLike) -> Array:
    """A checked copy, in which counts are still integers."""
    return checks.numbers(name, values).astype(int if checks.whole(values) else float)


def _replications(draws: Any, simulate: Callable[..., Any]) -> Iterator[Any]:
    """A data set for each draw. A vector goes whole, unless its entries are asked for by name."""
    asked = inspect.signature(simulate).parameters
    if isinstance(draws, JointDraws) or asked.keys() & getattr(draws, "labels", []):
        names, named = draws.layout.taken_by(simulate), draws.to_dict()
        columns = {name: list(one_by_one(named[name])) for name in names}
        for i in track("Replicating the data", range(len(draws.values))):
            yield simulate(**{name: column[i] for name, column in columns.items()})
    else:
        yield from map(simulate, track("Replicating the data", list(one_by_one(np.asarray(draws)))))
