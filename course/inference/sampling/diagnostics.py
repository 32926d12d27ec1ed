"""How far to trust Markov chains. Every function takes an array of shape (chain, draw).

R-hat and the effective sample sizes follow Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
Rank-normalization, folding, and localization, Bayesian Analysis 16, 667-718. Chains that never
move, or that hold a NaN, have no diagnostics, and are refused with the reason.
"""

import math
from typing import Any

import numpy as np
import scipy  # which loads `fft` only when it is used
from scipy import special

from course.probability.draws import Draws
from course.support import checks
from course.support.checks import Array

__all__ = ["autocorrelation", "ess_bulk", "ess_tail", "mcse_mean", "rhat", "running_mean"]

MIN_DRAWS = 4  # each half of a chain needs two for a variance
TAILS = 0.05, 0.95


def running_mean(chains: Any) -> Array:
    """The mean of each chain so far, after every draw.

    >>> running_mean([[1, 3, 8]]).tolist()
    [[1.0, 2.0, 4.0]]
    """
    draws = as_chains(chains)
    return draws[:, :1] + (draws - draws[:, :1]).cumsum(axis=1) / np.arange(1, draws.shape[1] + 1)


def autocorrelation(chains: Any, lags: int | None = None) -> Array:
    """The correlation of each chain with itself 0, 1, ..., `lags` draws later.

    >>> autocorrelation([[1, 2, 3, 4]], lags=1).round(2).tolist()
    [[1.0, 0.25]]
    """
    draws = _moving(chains)
    most = draws.shape[1] - 1 if lags is None else checks.count("lags", lags)
    covariance = _autocovariance(_unit_scale(draws), pooled=False)[:, : most + 1]
    return covariance / covariance[:, :1]


def rhat(chains: Any) -> float:
    """Rank-normalised split R-hat: near 1 if all halves of the chains agree in place and spread.

    >>> x = np.random.default_rng(1).normal(size=(4, 1000))
    >>> rhat(x) < 1.01, rhat(x + [[0], [0], [0], [1]]) < 1.01
    (True, False)
    """
    halves = _halves(_moving(chains))
    return _rhat(halves, _normal_scores(halves))


def ess_bulk(chains: Any) -> float:
    """How many independent draws would locate the centre of the distribution as well.

    >>> x = np.random.default_rng(1).normal(size=(4, 1000))
    >>> round(ess_bulk(x.repeat(5, axis=1)), -3)  # repeating a draw adds nothing
    4000.0
    """
    return _ess(_normal_scores(_halves(_moving(chains))))


def ess_tail(chains: Any) -> float:
    """How many independent draws would locate both the 5% and the 95% quantile as well.

    >>> 3000 < ess_tail(np.random.default_rng(1).normal(size=(4, 1000))) < 5000
    True
    """
    return _ess_tail(_moving(chains))


def mcse_mean(chains: Any) -> float:
    """The Monte Carlo standard error of the mean of all the draws.

    >>> round(mcse_mean(np.random.default_rng(1).normal(size=(4, 2500))), 2)
    0.01
    """
    draws = _moving(chains)
    unit = _unit_scale(draws)
    return float(np.ptp(draws) * unit.std(ddof=1) / math.sqrt(_ess(_halves(unit))))


def together(draws: Array) -> tuple[float, float, float]:
    """R-hat, bulk ESS and tail ESS of a sampler's own array, sharing their work."""
    _check_moving(draws)
    halves = _halves(draws)
    scores = _normal_scores(halves)
    return _rhat(halves, scores), _ess(scores), _ess_tail(draws)


def as_chains(chains: Any) -> Array:
    """An array of shape (chain, draw), from that, from one chain, or from `result["name"]`."""
    draws = np.atleast_2d(checks.numbers("chains", getattr(chains, "values", chains)))
    if draws.ndim > 2:
        raise ValueError(f"chains must have the shape (chain, draw), not {draws.shape}")
    return draws


def ranks(values: Array) -> Array:
    """The rank of each value among them all, from 1. Equal values share their average rank."""
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties - 1) / 2)[which].reshape(values.shape)


def _moving(chains: Any) -> Array:
    draws = as_chains(chains)
    if len(draws) > draws.shape[1] and not isinstance(chains, Draws):
        raise ValueError(
            f"chains must have the shape (chain, draw), and {draws.shape} is more chains than "
            "draws. If each column is a chain, as emcee's are, pass the transpose, chains.T"
        )
    _check_moving(draws)
    return draws


def _check_moving(draws: Array) -> None:
    if draws.shape[1] < MIN_DRAWS:
        raise ValueError(f"chains need {MIN_DRAWS} draws each, but have the shape {draws.shape}")
    stuck = np.flatnonzero(draws.min(axis=1) == draws.max(axis=1))
    if len(stuck):
        who = "every chain" if len(stuck) == len(draws) else f"chain {stuck[0]}"
        raise ValueError(f"{who} is constant: it never moved from {draws[stuck[0], 0]:.6g}")


def _halves(draws: Array) -> Array:
    """Each chain as two, so that a drift shows as a disagreement."""
    n = draws.shape[1] // 2
    return np.concatenate([draws[:, :n], draws[:, -n:]])


def _unit_scale(draws: Array) -> Array:
    return (draws - draws[0, 0]) / np.ptp(draws)


def _normal_scores(draws: Array) -> Array:
    """The Gaussian quantile of each draw's rank, which tames heavy tails (Blom, 1958)."""
    return special.ndtri((ranks(draws) - 3 / 8) / (draws.size + 1 / 4))


def _rhat(halves: Array, scores: Array) -> float:
    ratios, middle = [], halves.size // 2
    median = np.sort(halves, axis=None)[middle - 1 : middle + 1].mean()  # quicker than np.median
    for z in (scores, _normal_scores(np.abs(halves - median))):
        within, between = z.var(axis=1, ddof=1).mean(), z.mean(axis=1).var(ddof=1)
        if within or between:
            ratios.append(between / within if within else math.inf)
    return math.sqrt(1 - 1 / halves.shape[1] + max(ratios, default=math.inf))


def _ess_tail(draws: Array) -> float:
    halves, ordered = _halves(draws), np.sort(draws, axis=None)
    # No draw lies between a quantile and the draw just below it, so that one marks the same tail.
    sides = [halves <= ordered[int(p * (draws.size - 1))] for p in TAILS]
    # A discrete parameter can have no draws above its 95% quantile; then use those at it.
    sides = [halves < halves.max() if side.all() else side for side in sides]
    return min(_ess(side.astype(float)) for side in sides)


def _autocovariance(draws: Array, *, pooled: bool) -> Array:
    n = draws.shape[1]
    size = scipy.fft.next_fast_len(2 * n, real=True)
    spectrum = scipy.fft.rfft(draws - draws.mean(axis=1, keepdims=True), size)
    power = spectrum.real**2 + spectrum.imag**2
    return scipy.fft.irfft(power.mean(axis=0) if pooled else power, size)[..., :n] / n


def _ess(halves: Array) -> float:
    """The number of draws, over the sum of their autocorrelations at every lag."""
    n, covariance = halves.shape[1], _autocovariance(halves, pooled=True)
    variance = covariance[0] + halves.mean(axis=1).var(ddof=1)
    if not variance:
        return 0.0
    rho = 1 - (covariance[0] * n / (n - 1) - covariance) / variance
    rho[0] = 1
    # Geyer's (1992) rule: sums of neighbouring lags are positive and fall, until noise takes over.
    pairs = rho[: max((n - 1) // 2, 1) * 2].reshape(-1, 2).sum(axis=1)
    last = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    leftover = rho[2 * last] if pairs[last] >= 0 else max(rho[2 * last], 0)
    time = 2 * np.minimum.accumulate(pairs[:last]).sum() + leftover - 1
    return float(halves.size / max(time, 1 / math.log10(halves.size)))
