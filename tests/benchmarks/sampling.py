"""Time from a model's definition to a bulk ESS of 4,000 and R-hat under 1.01, as ArviZ judges.

    python tests/benchmarks/sampling.py [--peers emcee,pymc,nutpie] [--seeds N] [MODEL or GROUP ...]

The groups are small, untuned, regressions and hierarchies, and all four run by default. The
hierarchies written for one point at a time take minutes, so they run only when named.

Our time includes tuning and diagnostics, and is the median over the seeds. Each peer gets two
favours: its diagnostics are not timed, and its run is the shortest on a ladder that proves long
enough. PyMC and nutpie have run the model before, so their compilation caches are warm, except in
nutpie's first fit, which is timed for the hierarchies from an empty cache. The last column is
nutpie's sampling alone, from a compiled model held in memory.
"""

import argparse
import logging
import multiprocessing
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import models

from course import datasets, mcmc
from course.inference.model import Model

LADDER = (1000, 1500, 2200, 3300, 5000, 7500, 11_000, 17_000, 25_000, 38_000)
RNG = np.random.default_rng(0)
NEWCOMB = datasets.newcomb().deviation
DESIGN = RNG.normal(size=(200, 5)) @ (np.eye(5) + 0.4)
OUTCOMES = RNG.random(200) < 1 / (1 + np.exp(-DESIGN @ [1, -1, 0.5, 0, 0]))
MANY = RNG.standard_t(4, 10_000) * 2 + 5


def robust(y):
    def log_density(mu, sigma):
        z = (y - mu[..., None]) / sigma[..., None]
        return -2.5 * np.log1p(z * z / 4).sum(axis=-1) - len(y) * np.log(sigma)

    return log_density, {"mu": 0, "sigma": 1}, {"sigma": (0, None)}


def logistic():
    def log_density(beta):
        z = beta @ DESIGN.T
        return z @ OUTCOMES - np.logaddexp(0, z).sum(axis=-1) - (beta**2).sum(axis=-1) / 50

    return log_density, {"beta": np.zeros(5)}, None


def one_point():
    def log_density(mu, sigma):
        return np.sum(stats.t.logpdf(NEWCOMB, 4, mu, sigma))

    return log_density, {"mu": 0, "sigma": 1}, {"sigma": (0, None)}


def for_one_point(build):
    log_density, start, bounds = build()
    return lambda **point: float(log_density(**point)), start, bounds


GROUPS = {
    "small": ["coin", "two_unknowns", "gaussian", "bioassay", "schools"],
    "untuned": ["newcomb", "logistic", "one_point", "many_data"],
    "regressions": ["interaction", "correlated", "autoregression"],  # one point at a time
    "hierarchies": ["tanks", "litters"],
}
MODELS = {
    "coin": models.coin,
    "two_unknowns": models.two_unknowns,
    "gaussian": models.gaussian,
    "bioassay": models.bioassay,
    "schools": models.schools,
    "newcomb": lambda: robust(NEWCOMB),
    "logistic": logistic,
    "one_point": one_point,
    "many_data": lambda: robust(MANY),
    **{name: partial(models.regression, name) for name in GROUPS["regressions"]},
    "tanks": models.tanks,
    "litters": models.litters,
    "tanks_one_point": partial(for_one_point, models.tanks),
    "litters_one_point": partial(for_one_point, models.litters),
}


def in_pymc(name):
    import pymc as pm

    with pm.Model() as model:
        if name == "coin":
            pm.Bernoulli(
                "y", pm.TruncatedNormal("theta", 0.5, 0.1, lower=0, upper=1), observed=models.FLIPS
            )
        elif name == "two_unknowns":
            variance = pm.TruncatedNormal("variance", 0.1, 0.01, lower=0)
            pm.Normal(
                "y", pm.Normal("mu", 10, 0.5**0.5), pm.math.sqrt(variance), observed=models.SAMPLE
            )
        elif name == "gaussian":
            pm.MvNormal("theta", [4, 3], tau=models.PRECISION)
        elif name == "bioassay":
            z = pm.Flat("alpha") + pm.Flat("beta") * models.DOSES.log_dose
            pm.Binomial("y", models.DOSES.animals, logit_p=z, observed=models.DOSES.deaths)
        elif name == "schools":
            theta = pm.Normal("mu", 0, 5) + pm.HalfCauchy("tau", 5) * pm.Normal("eta", shape=8)
            pm.Normal("y", theta, models.SCHOOLS.se, observed=models.SCHOOLS.effect)
        elif name == "logistic":
            pm.Bernoulli("y", logit_p=DESIGN @ pm.Normal("beta", 0, 5, shape=5), observed=OUTCOMES)
        elif name in GROUPS["regressions"]:
            design, y = models.regression_data(name)
            mean = design @ pm.Flat("beta", shape=design.shape[1])
            pm.Normal("y", mean, pm.math.exp(pm.Flat("log_sigma")), observed=y)
        elif name.startswith("tanks"):
            y, n = models.counts_in_groups("tanks")
            a = pm.Normal("a", pm.Normal("m", 0, 1.5), pm.Exponential("s", 1), shape=len(y))
            pm.Binomial("y", n, logit_p=a, observed=y)
        elif name.startswith("litters"):
            y, n = models.counts_in_groups("litters")
            a, b = pm.HalfFlat("a"), pm.HalfFlat("b")
            pm.Potential("prior", -2.5 * pm.math.log(a + b))
            pm.Binomial("y", n, pm.Beta("t", a, b, shape=len(y)), observed=y)
        else:
            y = MANY if name == "many_data" else NEWCOMB
            pm.StudentT("y", nu=4, mu=pm.Flat("mu"), sigma=pm.HalfFlat("sigma"), observed=y)
    return model


def good_enough(values):
    """`values` has the shape (chain, draw, scalar)."""
    return all(
        array_stats.ess(x, method="bulk") >= 4000 and array_stats.rhat(x) < 1.01
        for x in np.moveaxis(values, -1, 0)
    )


def timed(run, *args):
    start = time.perf_counter()
    result = run(*args)
    return time.perf_counter() - start, result


def is_large(name):
    return name.startswith(tuple(GROUPS["hierarchies"]))


def ours(name, seeds):
    runs = [timed(lambda seed: mcmc(*MODELS[name](), seed=seed), seed) for seed in range(seeds)]
    assert all(result.converged and good_enough(result.values) for _, result in runs)
    return [np.median([seconds for seconds, _ in runs])]


def with_emcee(name):
    import emcee

    log_density, start, bounds = MODELS[name]()
    model = Model(log_density, start, bounds)
    batch = name not in ["one_point", *GROUPS["regressions"]]

    def log_prob(x):
        inside = ((x > model.low) & (x < model.high)).all(axis=-1)
        values = log_density(**model.layout.named(np.where(inside[..., None], x, model.start)))
        return np.where(inside, values, -np.inf)

    sampler = emcee.EnsembleSampler(32, len(model.start), log_prob, vectorize=batch)
    state, total = model.start + 1e-3 * RNG.normal(size=(32, len(model.start))), 0
    for steps in LADDER:
        seconds, state = timed(sampler.run_mcmc, state, steps - sampler.iteration)
        total += seconds
        if good_enough(sampler.get_chain(discard=steps // 10).swapaxes(0, 1)):
            break
    return [total]


def shortest(run, model):
    """The first run on the ladder that is good enough: its time and its draws."""
    run(100)
    needed = 0
    for draws in LADDER:
        if draws < min(needed / 2, LADDER[-1]):  # no chance, going by the last run
            continue
        seconds, trace = timed(run, draws)
        arrays = [trace.posterior[rv.name].values for rv in model.free_RVs]
        values = np.dstack([a.reshape(*a.shape[:2], -1) for a in arrays])
        if good_enough(values):
            break
        needed = draws * 4000 / array_stats.ess(values[..., 0], method="bulk")
    else:
        print(f"(in the next row a peer fell short even with {draws:,} draws a chain)")
    return again(seconds, run, draws), draws


def again(seconds, run, *args):
    """The better of two times, unless the first is too long for noise to matter."""
    return seconds if seconds > 5 else min(seconds, timed(run, *args)[0])


def with_pymc(name):
    import pymc as pm

    def run(draws):
        options = {
            "progressbar": False,
            "compute_convergence_checks": False,
            "nuts_sampler": "pymc",
        }
        return pm.sample(draws, chains=4, random_seed=1, model=in_pymc(name), **options)

    return [shortest(run, in_pymc(name))[0]]


def nutpie_fit(name, draws, compiled=None):
    import nutpie

    compiled = compiled or nutpie.compile_pymc_model(in_pymc(name))
    return nutpie.sample(compiled, draws=draws, chains=4, seed=1, progress_bar=False)


def timed_after_imports(name, draws):
    import nutpie  # noqa: F401
    import pymc  # noqa: F401

    return timed(nutpie_fit, name, draws)[0]


def first_fit(name, draws):
    """nutpie's time in a new process, with nothing in its caches."""
    with tempfile.TemporaryDirectory() as cache, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTENSOR_FLAGS", f"base_compiledir={cache}")
        patch.setenv("NUMBA_CACHE_DIR", cache)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(timed_after_imports, name, draws).result()


def with_nutpie(name):
    import nutpie

    compiled = nutpie.compile_pymc_model(in_pymc(name))
    sampling, draws = shortest(partial(nutpie_fit, name, compiled=compiled), in_pymc(name))
    whole = again(timed(nutpie_fit, name, draws)[0], nutpie_fit, name, draws)
    return [whole, first_fit(name, draws) if is_large(name) else None, sampling]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("models", nargs="*", default=list(GROUPS), help=", ".join(MODELS))
    parser.add_argument("--peers", default="emcee,pymc,nutpie")
    parser.add_argument("--seeds", type=int, help="11 by default, and 1 for a hierarchy")
    options = parser.parse_args()
    names = [name for given in options.models for name in GROUPS.get(given, [given])]
    if unknown := set(names) - set(MODELS):
        parser.error(f"there is no model or group called {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)
    peers = [peer for peer in ("emcee", "pymc", "nutpie") if peer in options.peers]
    columns = ["ours", *peers, *["its first fit", "its sampling"] * ("nutpie" in peers)]
    print(f"{'seconds':18}" + "".join(f"{column:>18}" for column in columns))
    for name in names:
        times = ours(name, options.seeds or (1 if is_large(name) else 11))
        for peer in peers:
            if peer == "emcee" and is_large(name):  # its 32 walkers are too few
                times.append(None)
            else:
                times += {"emcee": with_emcee, "pymc": with_pymc, "nutpie": with_nutpie}[peer](name)
        cells = [f"{t:.2f} ({t / times[0]:.1f}x)" if t else "" for t in times[1:]]
        row = "".join(f"{cell:>18}" for cell in [f"{times[0]:.4f}", *cells])
        print(f"{name:18}{row}", flush=True)


if __name__ == "__main__":
    main()
