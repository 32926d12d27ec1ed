"""Changes of variable. `answer.transform(transforms.logit)` is the answer for the log-odds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from course.probability.answer import plain
from course.probability.distribution import NEARLY_ALL, Distribution
from course.probability.families.continuous import Beta
from course.probability.families.discrete import Discrete
from course.probability.families.log_odds import BetaLogOdds
from course.probability.transformed import Transformed
from course.support import checks

__all__ = ["Transform", "exp", "linear", "log", "logistic", "logit", "odds", "power"]

LINE, POSITIVE, UNIT = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0)


@dataclass(frozen=True, repr=False)
class Transform:
    """A change from x to y = forward(x) that only rises, or only falls, over `domain`.

    `derivative` is dy/dx as a function of x. Its sign does not matter.

    >>> from course import Beta
    >>> cube = Transform("cube", lambda x: x**3, np.cbrt, lambda x: 3 * x**2)
    >>> round(Beta(1, 1).transform(cube).mean(), 6)
    0.25
    """

    name: str
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    derivative: Callable[[Any], Any]
    domain: tuple[float, float] = LINE

    def __call__(self, x: Any) -> Any:
        with np.errstate(all="ignore"):
            return plain(self.forward(checks.floats("x", x)))

    def __repr__(self) -> str:
        return self.name

    def image(self, support: tuple[float, float]) -> tuple[float, float]:
        """Where the part of `support` that lies in the domain is sent."""
        ends = np.clip(support, *self.domain)
        # A formula such as x / (1 + x) has a limit at infinity, but no value.
        images = np.where(np.isnan(self(ends)), self(np.nan_to_num(ends)), self(ends))
        low, high = sorted(images.tolist())
        return low, high

    def apply_to(self, answer: Distribution) -> Distribution:
        """The distribution of y, if x has that of `answer`. Write `answer.transform(change)`."""
        (low, high), (least, most) = answer.support, self.domain
        if low < least or high > most:
            raise ValueError(
                f"{self} needs values from {least:g} to {most:g}, "
                f"but {answer.description} runs from {low:g} to {high:g}"
            )
        if isinstance(answer, Beta) and self is logit:
            return BetaLogOdds(answer)
        if answer.discrete:
            x, _ = answer.atoms(NEARLY_ALL)
            return Discrete(self(x), answer.pdf(x))
        return Transformed(answer, self)


logit = Transform("logit", special.logit, special.expit, lambda x: 1 / (x * (1 - x)), UNIT)
logistic = Transform(
    "logistic", special.expit, special.logit, lambda x: special.expit(x) * special.expit(-x)
)
odds = Transform(
    "odds", lambda x: x / (1 - x), lambda y: y / (1 + y), lambda x: (1 - x) ** -2, UNIT
)
log = Transform("log", np.log, np.exp, lambda x: 1 / x, POSITIVE)
exp = Transform("exp", np.exp, np.log, np.exp)


def power(k: float) -> Transform:
    """The change from a positive x to x^k.

    >>> power(0.5)(9)
    3.0
    """
    if checks.number("k", k) == 0:
        raise ValueError("k must not be 0, which sends every value to 1")
    return Transform(
        f"power({k:g})",
        lambda x: x**k,
        lambda y: y ** (1 / k),
        lambda x: k * x ** (k - 1),
        POSITIVE,
    )


def linear(scale: float = 1, shift: float = 0) -> Transform:
    """The change from x to scale * x + shift.

    >>> linear(1.8, 32)(100)
    212.0
    """
    if checks.number("scale", scale) == 0:
        raise ValueError("scale must not be 0, which sends every value to the same place")
    name = f"linear({scale:g}, {checks.number('shift', shift):g})"
    return Transform(
        name, lambda x: scale * x + shift, lambda y: (y - shift) / scale, lambda x: scale
    )
