"""What a joint answer says about a curve, and about a new observation."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course.display.plots.artists import add_area, add_line, label_axes, make_room
from course.display.style import look
from course.probability.joint import Joint
from course.support import checks
from course.support.checks import Array, Seed
from course.support.text import percent

NOISE_DRAWS = 8  # of Gaussian noise for each draw of the parameters, since they cost so little


def band(
    ax: Any,
    answer: Joint,
    curve: Callable[..., Any],
    x: ArrayLike,
    label: str | None = None,
    *,
    mass: float = 0.95,
    noise: float | str | Callable[..., Any] | None = None,
    size: int = 1000,
    seed: Seed = 0,
    **style: Any,
) -> None:
    """Draw the median of a curve at each `x`, in an equal-tailed band that holds `mass` there.

    `curve` takes the array x and then any parameters by name, for each of `size` draws.
    `noise` adds a wider band for a new observation. It is one of:

    - the sd of Gaussian noise about the curve, or the name of the parameter that is that sd;
    - a function like `curve` that gives the observation's distribution at each x, as
      `lambda x, a, b, s: StudentT(4, a + b * x, s)` does;
    - one that also takes `rng` and simulates, as `lambda x, a, rng: rng.poisson(a * x)` does.

    >>> from course import MultivariateNormal, plot
    >>> fit = MultivariateNormal([1, 2], [[0.3, -0.1], [-0.1, 0.05]], names=["a", "b"])
    >>> with plot.figure("A rising line inside two bands") as ax:
    ...     plot.band(ax, fit, lambda x, a, b: a + b * x, np.linspace(0, 4), "posterior", noise=1)
    {...}
    """
    if not hasattr(answer, "layout"):
        raise TypeError(
            f"answer must be a joint answer, not a {type(answer).__name__}. Give a one-parameter "
            "answer its name, as in Independent(rate=answer)."
        )
    x, rng, tail = np.sort(checks.data("x", x)), checks.generator(seed), (1 - checks.mass(mass)) / 2
    size = checks.count("size", size, least=2, most=checks.MAX_DRAWS // (NOISE_DRAWS * len(x)))
    draws = answer.sample(size, rng)
    curves = _rows("curve", _on_each(draws, curve, x), x)
    low, middle, high = np.quantile(curves, [tail, 0.5, 1 - tail], axis=0)
    style, lead = look(ax, label, style), f"{label}, " if label else ""
    shades = [(low, high, f"{lead}{percent(mass)} for the curve", 0.35)]
    if noise is not None:
        observations = _observations(draws, curves, noise, x, rng)
        _require_about_the_curve(draws, curve, noise)
        low, high = np.quantile(observations, [tail, 1 - tail], axis=0)
        shades.append((low, high, f"{lead}{percent(mass)} for a new point", 0.13))
    add_line(ax, x, middle, **style)
    for low, high, name, alpha in shades:
        edge = np.r_[x, x[::-1]], np.r_[low, high[::-1]]
        add_area(ax, *edge, style["color"], name if label else "_", alpha)
        make_room(ax, np.column_stack(edge), before=0, after=0)
    label_axes(ax, "x", "y")


def _observations(
    draws: Any, curves: Array, noise: Any, x: Array, rng: np.random.Generator
) -> Array:
    """Rows of new observations. Evenly spread quantiles, shared by all x, keep a band smooth."""
    if not callable(noise):
        sd = draws[noise].values if isinstance(noise, str) else checks.positive("noise", noise)
        z = special.ndtri(_spread(NOISE_DRAWS * len(curves), rng)).reshape(NOISE_DRAWS, -1)
        return (curves + (z * sd)[..., None]).reshape(-1, len(x))
    if "rng" in inspect.signature(noise).parameters:
        return _rows("noise", _on_each(draws, noise, x, rng=rng), x)
    laws = _on_each(draws, noise, x)
    method = next((name for name in ("quantile", "ppf") if hasattr(laws[0], name)), None)
    if method is None:
        raise TypeError(
            "noise must give a distribution, such as Normal(a + b * x, sd=s), or else take rng "
            "and simulate the observations"
        )
    chances = _spread(len(laws), rng)
    return _rows(
        "noise", [getattr(law, method)(p) for law, p in zip(laws, chances, strict=True)], x
    )


def _require_about_the_curve(draws: Any, curve: Callable[..., Any], noise: Any) -> None:
    """Refuse a function that describes the error alone, whose band would lie along zero."""
    if not callable(noise):
        return
    of_curve, of_noise = (
        draws.layout.taken_by(function, inspect.signature(function).parameters)
        for function in (curve, noise)
    )
    if of_curve and not set(of_curve) & set(of_noise):
        raise TypeError(
            f"noise takes none of the curve's parameters {of_curve}. It must describe the whole "
            "observation and not just its error, as in lambda x, a, b, s: Normal(a + b * x, sd=s)"
        )


def _spread(size: int, rng: np.random.Generator) -> Array:
    return (rng.permutation(size) + 0.5) / size


def _on_each(draws: Any, function: Callable[..., Any], x: Array, **extra: Any) -> list[Any]:
    first = next(iter(inspect.signature(function).parameters), None)
    if first is None or first in draws.layout.places:
        raise TypeError(
            "the function must take x first, as in lambda x, a, b: a + b * x, under a name that "
            f"is not one of the parameters {list(draws.layout.places)}"
        )
    x.flags.writeable = False  # every call shares it
    return draws.each(function, **{first: x}, **extra)


def _rows(name: str, results: list[Any], x: Array) -> Array:
    rows = checks.numbers(f"what {name} returns", results)
    if rows.shape[1:] not in ((), x.shape):
        raise ValueError(f"{name} must give one value for each x, not the shape {rows.shape[1:]}")
    return np.broadcast_to(rows.reshape(len(rows), -1), (len(rows), len(x)))
