"""Every problem of every set: the solution passes, and a blank or a plausible slip does not."""

import contextlib
import io
import re
import textwrap
import warnings

import pytest
from helpers.kernel import ROOT

from course.cli import main
from course.teaching import masters
from course.teaching.check import CheckFailed, NotAttempted

MASTERS = masters.load_all(ROOT / "solutions")
SETS = [master for master in MASTERS.values() if master.name != "project"]
PROBLEMS = [
    pytest.param(master, problem, id=f"{master.name}-{problem.id}")
    for master in SETS
    for problem in master.problems
    if problem.kind == "test"
]


def index_of(master, name):
    return [masters.grade_id(cell) for cell in master.cells].index(name)


def cell_of(master, name):
    return master.cells[index_of(master, name)].source


def verdict(master, answer, test):
    """The error from running a test on one answer, with every other problem left blank."""
    notebook = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for cell, source in zip(master.cells, master.released, strict=True):
            if cell.cell_type == "code" and masters.role(cell) != "test":
                exec(source, notebook)
        exec(answer, notebook)
        try:
            exec(test, notebook)
        except CheckFailed as error:
            return error
    return None


@pytest.mark.parametrize(("master", "problem"), PROBLEMS)
def test_a_problem(master, problem):
    i, test = index_of(master, f"{problem.id}-answer"), master.cells[problem.index].source
    visible = master.released[problem.index]
    assert verdict(master, master.cells[i].source, test) is None
    assert isinstance(verdict(master, master.released[i], visible), NotAttempted)
    assert "check(" in visible and "check(" in test.partition("BEGIN HIDDEN TESTS")[2]

    # The explanation shows each usual mistake as code.
    explanation = master.cells[index_of(master, f"{problem.id}-why")].source
    slips = re.findall(r"```python\n(.*?)```", explanation, re.DOTALL)
    errors = [verdict(master, slip, test) for slip in slips]
    assert errors and all(type(error) is CheckFailed for error in errors)
    assert "\n" not in "".join(map(str, errors))
    said = str(verdict(master, slips[0], visible))
    assert said.startswith("✗") and not re.search("which is not|should be|raised|never right", said)


@pytest.mark.parametrize(("master", "problem"), PROBLEMS)
def test_a_question_states_its_tolerance_and_what_it_forbids(master, problem):
    question = cell_of(master, f"{problem.id}-question").partition("<details>")[0]
    test = master.cells[problem.index].source
    if any(float(number) > 1e-4 for number in re.findall(r"[ar]tol=\[?(\d[\d.e-]*)", test)):
        assert re.search("within|allows an error", question)
    if "forbid=" in test:
        assert re.search("Use no|but nothing|without scipy|only source", question)
        assert test.count("forbid=") == test.count("check(")
    assert "forbid=" in test or "Use nothing" not in question


# Each gives the right numbers, by a call that leaves out what the problem is there to teach.
SHORT_CUTS = {
    "02 next-flip": "return Beta(1 + successes, 1 + trials - successes).mean()",
    "02 underflow": "return grid(likelihood.Binomial(successes=successes, trials=trials).log,"
    " {'theta': (0, 1)})['theta'].mean()",
    "02 evidence": "return stats.betabinom.pmf(successes, trials, alpha, beta)",
    "03 launches": "return BetaBinomial(booked, 1 + successes, 1 + trials - successes).pdf(booked)",
    "04 recessive": "data = likelihood.Binomial(successes=white, trials=plants)\n"
    "fit = laplace(lambda t: data.log(t**2), {'t': 0.5}, {'t': (0, 1)})['t']\n"
    "return fit.mean(), fit.sd()",
    "04 mixture": "prior = Mixture(list(map(Beta, alphas, betas)), shares)\n"
    "return update(prior, likelihood.Binomial(successes=successes, trials=trials)).mean()",
    "05 odds": "return Beta(alpha, beta).transform(transforms.odds).mode()",
    "06 swapped": "p = update(Normal(prior_mean, sd=prior_sd), likelihood.Gaussian(readings,"
    " sd=noise))\nreturn p.mean(), p.sd()",
    "06 spring": "fit = laplace(lambda t: -np.sum(((stretches - t * loads) / errors) ** 2) / 2,"
    " {'t': 1})['t']\nreturn fit.mean(), fit.sd()",
    "07 inverse": "return stats.pareto(count, scale=longest).ppf(u)",
    "07 uneven": "return stats.rv_histogram((heights, edges), density=True).rvs(size=100_000)",
    "09 balance": "prior = NormalInverseGamma.log_flat()\n"
    "return update(prior, likelihood.Gaussian(y))['sigma'].cdf(limit)",
    "09 weights": "variance = ScaledInverseChiSquared(n - 1, variance=s**2)\n"
    "return variance.transform(transforms.power(0.5)).mean()",
    "10 sampler": "return np.random.default_rng(seed).dirichlet(alpha, size)",
    "10 sampler, by the package": "return Dirichlet(alpha).sample(size, seed)",
    "12 suppliers": "prior = Mixture([Gamma(a, rate=b) for a, b in zip(shapes, rates)], weights)\n"
    "return update(prior, likelihood.Poisson([flaws], exposure=[length])).mean()",
    "15 conditional": "fit = laplace(lambda t: c * t - t**2 * (1 + theta2**2) / 2, {'t': 0})['t']\n"
    "return fit.mean(), fit.sd()",
    "17 left-out": "return sum(Normal(np.delete(values, i).mean(), sd=sigma * (len(values)"
    " / (len(values) - 1)) ** 0.5).logpdf(y) for i, y in enumerate(values))",
    "A root": "return linalg.sqrtm(M)",
    "A root, as a power": "return linalg.fractional_matrix_power(M, 0.5)",
    "A geyser": "g = datasets.faithful()\nkept = g.duration >= shortest\n"
    "return np.polyfit(g.duration[kept], g.wait[kept], 1)[::-1]",
}

# Each has the right means and sds, or is otherwise easy to mistake for the sampler asked for.
LOOK_ALIKES = {
    "07 uneven, Gaussian": "mass = heights * np.diff(edges) / (heights @ np.diff(edges))\n"
    "middles = (edges[1:] + edges[:-1]) / 2\n"
    "square = mass @ (middles**2 + np.diff(edges) ** 2 / 12)\n"
    "sd = np.sqrt(square - (mass @ middles) ** 2)\n"
    "return np.random.default_rng(seed).normal(mass @ middles, sd, 100_000)",
    "07 uneven, in order": "total = np.append(0, np.cumsum(heights * np.diff(edges)))\n"
    "return np.interp(np.linspace(0, total[-1], 100_000), total, edges)",
    "10 sampler, Gaussian": "m = alpha / alpha.sum()\n"
    "cov = (np.diag(m) - np.outer(m, m)) / (alpha.sum() + 1)\n"
    "return np.random.default_rng(seed).multivariate_normal(m, cov, size)",
    "13 wear, on a grid": "def log_f(k, s):\n"
    "    return stats.weibull_min.logpdf(hours, k, scale=s).sum() + np.log(k) - k - s / 100\n"
    "return grid(log_f, {'k': (0, 9), 's': (0, 600)}, points=30).mean()",
    "14 galton, noise": "rng = np.random.default_rng(seed)\n"
    "return rng.normal(-40.62, 0.001, (4, 5000)), rng.normal(0.5756, 0.055, (4, 5000))",
    "14 galton, off the ridge": "rng = np.random.default_rng(seed)\n"
    "draws = rng.normal(-40.62, 3.8, (4, 2500)), rng.normal(0.5756, 0.055, (4, 2500))\n"
    "return np.repeat(draws, 2, axis=2)",
    "15 sweep, four rows": "z = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])\n"
    "return z @ np.linalg.cholesky([[1, rho], [rho, 1]]).T",
    "15 sweep, independent": "return noise @ np.linalg.cholesky([[1, rho], [rho, 1]]).T",
    "15 newcomb, exact means": "return 27.46, 4.29",
}


def tried(label, body):
    """A problem's master and test, and an answer with this body."""
    number, problem = label.partition(",")[0].split()
    (master,) = [master for master in SETS if master.name.startswith(f"{number}_")]
    signature = cell_of(master, f"{problem}-answer").splitlines()[0]
    imports = "from course import *\nfrom scipy import linalg, stats"
    answer = f"{imports}\n{signature}\n{textwrap.indent(body, '    ')}"
    return master, answer, master.released[index_of(master, problem)]


@pytest.mark.parametrize("label", SHORT_CUTS)
def test_a_short_cut_is_kindly_refused(label):
    master, answer, test = tried(label, SHORT_CUTS[label])
    assert "asks you to do without" in str(verdict(master, answer, test))
    assert (
        verdict(master, answer, re.sub(r"forbid=(\[.*?\]|\S+?(?=[,)]))", "forbid=()", test)) is None
    )


@pytest.mark.parametrize("label", LOOK_ALIKES)
def test_a_look_alike_fails(label):
    error = verdict(*tried(label, LOOK_ALIKES[label]))
    assert type(error) is CheckFailed and "raised" not in str(error)


@pytest.mark.parametrize("master", MASTERS.values(), ids=lambda master: master.name)
def test_every_link_leads_somewhere(master):
    for target in re.findall(r"\]\(([^)\s#]+)", "\n".join(master.released)):
        assert (ROOT / "exercises" / target).exists(), target


@pytest.mark.parametrize("master", SETS, ids=lambda master: master.name)
def test_a_set(master):
    kinds = [problem.kind for problem in master.problems]
    assert kinds.count("test") >= 6 and "written" in kinds
    for problem in master.problems:
        statement = master.released[index_of(master, f"{problem.id}-question")]
        assert re.search(rf"\({problem.points} points?\)", statement)
        assert (
            "<details>" in statement
            if problem.kind == "test"
            else "Rubric" in master.cells[problem.index].source
        )
    assert any(
        "image/png" in o.get("data", {}) for cell in master.cells for o in cell.get("outputs", [])
    )
    assert "within 0.01%" in master.released[0]
    assert f"../lectures/{master.name}.ipynb" in master.released[0]


def test_the_exercises_are_what_the_masters_make():
    assert main(["release", "--check", "--solutions", str(ROOT / "solutions")]) == 0
