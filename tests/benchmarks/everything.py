"""Milliseconds for every public function on usual and tenfold inputs, every notebook and command.

python tests/benchmarks/everything.py [functions] [notebooks] [commands]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import browser, models
from helpers.kernel import ROOT

import course as c
from course import likelihood as data
from course.display import panels, pictures
from course.teaching import files, refresh


def seconds(work, repeat=1):
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def ask(answer):
    """Every question that a one-parameter answer takes."""
    x = answer.quantile(np.linspace(0.01, 0.99, 200))
    for question in (
        "mean",
        "sd",
        "mode",
        "hdr",
        "equal_tailed",
        "upper_limit",
        "lower_limit",
        "__repr__",
    ):
        getattr(answer, question)()
    return answer.pdf(x), answer.cdf(x), answer.sample(1000, 1)


def drawn(name, *args, kind="plain"):
    figure = panels.new_figure()
    getattr(c.plot, name)(*panels.add_panels(figure, [kind]), *args)
    pictures.render(figure)


def cases(k):
    """By name, something to time at k times the usual size."""
    rng = np.random.default_rng(k)
    y, draws, chains = (
        rng.normal(size=100 * k),
        rng.gamma(3, size=10_000 * k),
        rng.normal(size=(4, 1000 * k)),
    )
    counts, rows = rng.poisson(3, 100 * k), rng.normal(size=(100 * k, 2))
    unit, nig = (
        c.MultivariateNormal([0, 0], np.eye(2)),
        c.NormalInverseGamma(0, count=1, shape=2, scale=2),
    )
    bioassay, start, _ = models.bioassay()
    box, gaussian = {"alpha": (-20, 40), "beta": (-50, 200)}, data.Gaussian(y, sd=1)
    plane = c.grid(bioassay, box, round(200 * k**0.5))
    bells = stats.Mixture([stats.Normal(mu=9 * i, sigma=1) for i in range(2 * k)])
    belief, signs = (
        c.Hypotheses({str(i): 1 / (2 * k) for i in range(2 * k)}),
        {str(i): 0.5 for i in range(2 * k)},
    )
    pairs = [
        (c.Beta(1, 1), lambda: data.Bernoulli(y > 0)),
        (c.Beta(1, 1), lambda: data.Binomial(successes=counts, trials=50)),
        (c.Beta(1, 1), lambda: data.NegativeBinomial(trials=counts + 3, successes=3)),
        (c.Gamma(1, rate=1), lambda: data.Poisson(counts)),
        (c.Gamma(1, rate=1), lambda: data.Exponential(y * y)),
        (c.Dirichlet(np.ones(100 * k)), lambda: data.Multinomial(counts)),
        (nig, lambda: data.Gaussian(y)),
        (unit, lambda: data.MultivariateGaussian(rows, np.eye(2))),
        (unit, lambda: data.StraightLine(*rows.T, sd=1)),
    ]
    scores = c.leave_one_out(nig, data.Gaussian, y)

    def regression():
        columns = {"u": rows[:, 0], "v": rows[:, 1]}
        return c.update(c.NormalInverseGamma.log_flat(), data.Regression(columns, y))

    def arms():
        return c.Independent(a=c.Beta(10 * k, 90 * k), b=c.Beta(5 * k, 95 * k))

    return {
        "questions: Beta, Gamma, Normal, StudentT": lambda: [
            ask(a)
            for a in (
                c.Beta(4 * k, 2),
                c.Gamma(5 * k, rate=3),
                c.Normal(0, sd=k),
                c.StudentT(4 * k),
            )
        ],
        "questions: ScaledInverseChiSquared": lambda: ask(
            c.ScaledInverseChiSquared(5 * k, variance=1)
        ),
        "questions: BetaBinomial": lambda: ask(c.BetaBinomial(1000 * k, 3, 30)),
        "questions: Draws": lambda: ask(c.Draws(draws, (0, None))),
        "questions: from_scipy mixture": lambda: ask(c.from_scipy(bells)),
        "questions: transform": lambda: ask(c.Beta(4 * k, 5).transform(c.transforms.odds)),
        "questions: predicted count": lambda: ask(
            c.predictive(c.Gamma(50 * k, rate=1), data.Poisson)
        ),
        "questions: predicted trials": lambda: ask(
            c.predictive(c.Beta(4, 6), data.NegativeBinomial, successes=3 * k)
        ),
        "Beta.from_quantiles": lambda: c.Beta.from_quantiles({0.05: 0.5 - 0.2 / k, 0.95: 0.5}),
        "Hypotheses, population": lambda: (
            c.update(belief, signs),
            c.population(belief, {"a": signs, "b": signs}),
        ),
        "update, log_evidence: nine pairs": lambda: [
            c.log_evidence(prior, make()) for prior, make in pairs
        ],
        "Dirichlet, MultivariateNormal: sample": lambda: (
            c.Dirichlet([2, 5, 3]).sample(2000 * k),
            unit.sample(2000 * k),
        ),
        "grid: one parameter": lambda: ask(
            c.grid(lambda mu: gaussian.log(mu), {"mu": (-9, 9)})["mu"]
        ),
        "grid: bioassay, shown": lambda: repr(c.grid(bioassay, box, round(200 * k**0.5))),
        "grid: slice, cov, levels, sample": lambda: (
            plane.slice(beta=9),
            plane.cov(),
            plane.levels(),
            plane.sample(10_000 * k),
        ),
        "laplace: 2k parameters": lambda: c.laplace(
            lambda x: (3 * x - np.exp(x)).sum(axis=-1), {"x": np.zeros(2 * k)}
        ),
        "rejection": lambda: c.rejection(
            c.Beta(4, 2).logpdf, c.Beta(1, 1), ceiling=3, size=10_000 * k
        ),
        "metropolis": lambda: c.metropolis(lambda x: -x * x / 2, {"x": 0}, draws=1000 * k),
        "gibbs": lambda: c.gibbs(
            {"x": lambda y, rng: rng.normal(y / 2), "y": lambda x: c.Normal(x / 2, sd=1)},
            {"x": 0, "y": 0},
            draws=1000 * k,
        ),
        "hamiltonian": lambda: c.hamiltonian(
            lambda x: -x @ x / 2, lambda x: {"x": -x}, {"x": np.ones(2)}, draws=500 * k
        ),
        "mcmc, shown": lambda: repr(c.mcmc(bioassay, start, ess=4000 * k, seed=k)),
        "diagnostics": lambda: [
            getattr(c.diagnostics, f)(chains)
            for f in (
                "rhat",
                "ess_bulk",
                "ess_tail",
                "mcse_mean",
                "autocorrelation",
                "running_mean",
            )
        ],
        "predictive_check": lambda: c.predictive_check(
            c.Normal(0, sd=1), lambda rng, mu: rng.normal(mu, 1, 100 * k), y, np.min
        ),
        "Candidate on a grid, bayes_factor": lambda: c.bayes_factor(
            c.Candidate(0, gaussian), c.Candidate(c.Normal(0, sd=1), gaussian, {"mu": (-9, 9)})
        ),
        "leave_one_out, compare": lambda: c.compare(
            {"a": c.leave_one_out(nig, data.Gaussian, y), "b": scores}
        ),
        "leave_one_out_on_grid": lambda: c.leave_one_out_on_grid(
            lambda mu: 0, lambda v, mu: -((v - mu) ** 2) / 2, y[: 20 * k], {"mu": (-9, 9)}
        ),
        "questions: Mixture": lambda: ask(c.Mixture([c.Normal(9 * i, sd=1) for i in range(2 * k)])),
        "questions: truncate": lambda: ask(c.truncate(c.Gamma(5 * k, rate=k), 2, 9)),
        "update: Mixture": lambda: c.update(
            c.Mixture([c.Beta(1 + i, 2) for i in range(5 * k)]), data.Bernoulli(y > 0)
        ),
        "update: Discrete": lambda: c.update(
            c.Discrete(np.arange(1, 1000 * k), np.ones(1000 * k - 1)), lambda n: -np.log(n)
        ),
        "regression, shown": lambda: repr(regression()),
        "Independent: expect, derive": lambda: (
            arms().expect(lambda a, b: a > b),
            arms().sample(20_000 * k).derive(lambda a, b: a - b),
        ),
        "grid: whole numbers": lambda: ask(
            c.grid(lambda n: -3 * np.log(n), {"n": np.arange(60, 1000 * k)})["n"]
        ),
        "plot: band": lambda: drawn(
            "band",
            regression(),
            lambda x, intercept, u: intercept + u * x,
            np.linspace(0, 1, 50 * k),
        ),
        "datasets": lambda: [
            getattr(c.datasets, name)() for name in ("arbuthnot", "galton", "horse_kicks")
        ],
        "plot: density, histogram of draws": lambda: (
            drawn("density", c.Draws(draws)),
            drawn("histogram", draws),
        ),
        "plot: contours, corner": lambda: (drawn("contours", plane), drawn("corner", plane)),
        "plot: scatter, ternary": lambda: (
            drawn("scatter", unit.sample(2000 * k)),
            drawn("ternary", c.Dirichlet([2, 5, 3]).sample(2000 * k), kind="ternary"),
        ),
        "plot: four of chains": lambda: [
            drawn(name, chains) for name in ("trace", "running_mean", "autocorrelation", "ranks")
        ],
    }


def functions():
    print(f"{'':44}{'usual':>9}{'tenfold':>9}")
    for (name, usual), tenfold in zip(cases(1).items(), cases(10).values(), strict=True):
        print(
            f"{name:44}{1000 * seconds(usual, 3):9.1f}{1000 * seconds(tenfold, 2):9.1f}", flush=True
        )


def notebooks():
    for path in files.notebooks_in(ROOT / "lectures", ROOT / "solutions"):
        time_taken = seconds(lambda: refresh.run(refresh.read(path), path))
        print(f"{path.parent.name + '/' + path.stem:70}{1000 * time_taken:9.0f}", flush=True)


def commands():
    def open_lab(folder):
        with browser.course_lab(folder):
            return time.perf_counter()

    with tempfile.TemporaryDirectory() as folder:
        for command in (
            ["-c", "import numpy, scipy.special"],
            ["-c", "import course"],
            ["-c", "from course import explore, plot"],
            ["-m", "course", "--help"],
            ["-m", "course", "release", "--check"],
            ["-m", "course", "release", "1", "2", "--to", f"{folder}/out.zip"],
        ):
            time_taken = seconds(
                lambda: subprocess.run(
                    [sys.executable, *command], capture_output=True, check=True, cwd=ROOT
                ),
                3,
            )
            print(f"{' '.join(command[1:]).replace(folder, '.'):44}{1000 * time_taken:9.0f}")
        start = time.perf_counter()
        print(f"{'course lab, until it listens':44}{1000 * (open_lab(folder) - start):9.0f}")


if __name__ == "__main__":
    for part in (functions, notebooks, commands):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
