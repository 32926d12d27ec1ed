"""Proposals for `metropolis`.

A proposal is a function of the current point, a dict, and a random generator. It returns a new
point and the log of the Hastings factor, ln g(current | new) - ln g(new | current).
"""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from course.probability.distribution import Distribution
from course.support import checks

__all__ = ["independent", "multiplicative", "random_walk"]

Point: TypeAlias = dict[str, Any]
Proposal: TypeAlias = Callable[[Point, np.random.Generator], tuple[Point, float]]
Step: TypeAlias = float | Mapping[str, Any]


def random_walk(step: Step) -> Proposal:
    """Add Gaussian noise with the sd `step`: one number, or one for each name. It is symmetric.

    >>> random_walk(0.1)({"x": 5.0}, np.random.default_rng(1))[1]
    0.0
    """
    noise = _noise(step)

    def propose(current: Point, rng: np.random.Generator) -> tuple[Point, float]:
        return {name: x + noise(name, x, rng) for name, x in current.items()}, 0.0

    return propose


def multiplicative(step: Step) -> Proposal:
    """Multiply positive parameters by exp(noise). The Hastings factor is new / current.

    >>> new, log_hastings = multiplicative(0.5)({"x": 2.0}, np.random.default_rng(1))
    >>> bool(np.isclose(np.exp(log_hastings), new["x"] / 2))
    True
    """
    noise = _noise(step)

    def propose(current: Point, rng: np.random.Generator) -> tuple[Point, float]:
        new, log_hastings = {}, 0.0
        for name, x in current.items():
            jump = noise(name, x, rng)
            new[name] = x * np.exp(jump)
            log_hastings += jump if isinstance(jump, float) else jump.sum()
        return new, log_hastings

    return propose


def independent(guesses: Mapping[str, Distribution]) -> Proposal:
    """Draw each parameter afresh from its own distribution, wherever the chain is.

    >>> from course import Beta
    >>> new, _ = independent({"p": Beta(2, 2)})({"p": 0.5}, np.random.default_rng(1))
    >>> bool(0 < new["p"] < 1)
    True
    """

    def propose(current: Point, rng: np.random.Generator) -> tuple[Point, float]:
        if set(guesses) != set(current):
            raise ValueError(
                f"guesses names {list(guesses)}, but the parameters are {list(current)}"
            )
        new, log_hastings = {}, 0.0
        for name, x in current.items():
            new[name] = guesses[name].sample(np.size(x), rng).reshape(np.shape(x))[()]
            log_hastings += np.sum(guesses[name].logpdf(x) - guesses[name].logpdf(new[name]))
        return new, log_hastings

    return propose


def chosen(step: Step | None, proposal: Proposal | None) -> Proposal:
    """The proposal that `metropolis` was asked for, kept from touching the chain's own state."""
    if proposal is None:
        return random_walk(1.0 if step is None else step)
    if step is not None:
        raise TypeError("give step or proposal, not both: a proposal has its own step")

    def propose(current: Point, rng: np.random.Generator) -> tuple[Point, float]:
        result = proposal({name: x.copy() for name, x in current.items()}, rng)
        match result:
            case (Mapping() as new, log_hastings) if new.keys() == current.keys():
                new = {name: _own_copy(new[name]) for name in current}
                if all(new[name].shape == x.shape for name, x in current.items()):
                    return new, log_hastings
        raise TypeError(
            f"a proposal must return a point like {current} and the log of its Hastings factor, "
            f"but it returned {result!r:.80}"
        )

    return propose


def _own_copy(value: Any) -> Any:
    """One integer stays so. An array of them would cut off any float that was stored in it."""
    return np.int64(value) if isinstance(value, Integral) else np.array(value, dtype=float)[()]


def _noise(step: Step) -> Callable[[str, Any, np.random.Generator], Any]:
    given = step if isinstance(step, Mapping) else {None: step}
    sds = {name: checks.numbers("step", value) for name, value in given.items()}
    for sd in sds.values():
        checks.require(sd > 0, "step", sd, "positive numbers")
    sizes = {name: sd if sd.ndim else float(sd) for name, sd in sds.items()}

    def noise(name: str, x: Any, rng: np.random.Generator) -> Any:
        sd = sizes.get(name, sizes.get(None))
        if sd is None:
            raise ValueError(f"step has no size for {name!r}, only for {list(sizes)}")
        return sd * rng.standard_normal(getattr(x, "shape", None) or None)

    return noise
