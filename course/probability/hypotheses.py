"""Probabilities for a handful of named hypotheses."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from scipy import special

from course.probability.answer import Immutable
from course.support import checks
from course.support.checks import Array
from course.support.text import ShownAsTable, Table


class Hypotheses(Immutable, ShownAsTable, Mapping[str, float]):
    """Exclusive and exhaustive hypotheses, with probabilities that add up to 1.

    >>> Hypotheses({"sick": 0.001, "healthy": 0.999})["sick"]
    0.001
    """

    def __init__(self, probabilities: Mapping[str, float], *, _logs: Array | None = None) -> None:
        if not isinstance(probabilities, Mapping):
            raise TypeError(
                "probabilities must look like {'sick': 0.001, 'healthy': 0.999}, "
                f"not {probabilities!r:.60}"
            )
        self._probabilities = {
            name: checks.positive(f"the probability of {name!r}", value, or_zero=True)
            for name, value in probabilities.items()
        }
        _require_total("probabilities", math.fsum(self._probabilities.values()))
        # The logs remember a hypothesis whose probability has underflowed, so it can come back.
        self.logs = special.xlogy(1, list(self.values())) if _logs is None else _logs

    @classmethod
    def from_logs(cls, log_weights: Mapping[str, float]) -> "Hypotheses":
        """Probabilities in proportion to the exponentials of `log_weights`."""
        if all(value == -np.inf for value in log_weights.values()):
            raise ValueError("the data are impossible under every hypothesis")
        logs = special.log_softmax(list(log_weights.values()))
        return cls(dict(zip(log_weights, np.exp(logs), strict=True)), _logs=logs)

    def __getitem__(self, name: str) -> float:
        if name not in self._probabilities:
            raise KeyError(f"{name!r} is not one of the hypotheses {list(self)}")
        return self._probabilities[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._probabilities)

    def __len__(self) -> int:
        return len(self._probabilities)

    def table(self) -> Table:
        return Table({name: [value] for name, value in self.items()}, ["probability"])

    def log_joint(self, likelihoods: Mapping[str, float]) -> Array:
        """ln Pr(H, D) for each hypothesis H, from Pr(D | H)."""
        if not isinstance(likelihoods, Mapping) or set(likelihoods) != set(self):
            raise ValueError(
                f"data must give Pr(data | hypothesis) for each of {list(self)}, "
                f"not {likelihoods!r:.80}"
            )
        values = [
            checks.positive(f"the likelihood of {name!r}", likelihoods[name], or_zero=True)
            for name in self
        ]
        return self.logs + special.xlogy(1, values)

    def given(self, likelihoods: Mapping[str, float]) -> "Hypotheses":
        """Bayes's theorem: the probabilities after data D, from Pr(D | H) for each hypothesis."""
        return self.from_logs(dict(zip(self, self.log_joint(likelihoods), strict=True)))


def population(
    prior: Hypotheses, outcomes: Mapping[str, Mapping[str, float]], size: int = 1_000_000
) -> Table:
    """The expected counts, by hypothesis and outcome, in a hypothetical population.

    >>> prior = Hypotheses({"sick": 0.001, "healthy": 0.999})
    >>> test = {"pos": {"sick": 0.99, "healthy": 0.02}, "neg": {"sick": 0.01, "healthy": 0.98}}
    >>> population(prior, test)
                pos      neg      total
    sick        990       10      1,000
    healthy  19,980  979,020    999,000
    total    20,970  979,030  1,000,000
    """
    size = checks.count("size", size, least=1)
    if not isinstance(prior, Hypotheses):
        raise TypeError(f"prior must be Hypotheses({{...}}), not {prior!r:.60}")
    counts = size * np.exp([prior.log_joint(outcome) for outcome in outcomes.values()]).T
    for name in prior:
        total = math.fsum(outcome[name] for outcome in outcomes.values())
        _require_total(f"the outcomes' probabilities given {name!r}", total)
    counts = np.column_stack([counts, counts.sum(axis=1)])
    counts = np.vstack([counts, counts.sum(axis=0)])
    rows = [[round(n) if math.isclose(n, round(n)) else n for n in row] for row in counts.tolist()]
    return Table(dict(zip([*prior, "total"], rows, strict=True)), [*outcomes, "total"])


def _require_total(name: str, total: float) -> None:
    if not math.isclose(total, 1, abs_tol=1e-9):
        raise ValueError(f"{name} must add up to 1, not {total:.10g}: is a possibility missing?")
