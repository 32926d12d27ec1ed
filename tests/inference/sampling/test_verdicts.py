"""What "converged" is withheld for, what it is not, and what a student's function cannot spoil."""

import numpy as np
import pytest
from helpers import models
from numpy.testing import assert_array_equal
from scipy import special, stats

from course import (
    Beta,
    ConvergenceWarning,
    Normal,
    diagnostics,
    gibbs,
    hamiltonian,
    leapfrog,
    mcmc,
    metropolis,
    proposals,
    rejection,
)
from course.inference.sampling.chains import ChainDraws

UNIT, POSITIVE = {"p": (0, 1)}, {"x": (0, None)}


def beta(a, b):
    return lambda p: (a - 1) * np.log(p) + (b - 1) * np.log1p(-p)


def bell(x):
    return -x * x / 2


def with_a_step(x):
    """Three times as high between 0.7 and 1.3, which a batch of points does not show."""
    return bell(x) + (np.log(3) if np.all(abs(x - 1) < 0.3) else 0)


def test_batches_that_differ_in_a_region_are_thrown_away():
    inside = stats.norm.cdf(1.3) - stats.norm.cdf(0.7)
    darts = rejection(with_a_step, Normal(0, sd=1), ceiling=8, size=20_000, seed=1)
    for draws in (mcmc(with_a_step, {"x": 0}, seed=1)["x"], darts.draws):
        assert draws.probability(0.7, 1.3) == pytest.approx(3 * inside / (1 + 2 * inside), abs=0.03)


def one_over_tau(effects):
    def log_density(mu, tau):
        variance = models.SCHOOLS.se**2 + tau[..., None] ** 2
        terms = np.log(variance) + (effects - mu[..., None]) ** 2 / variance
        return -terms.sum(axis=-1) / 2 - np.log(tau)

    return log_density, {"mu": 0, "tau": 5}, {"tau": (0, None)}


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ((beta(0, 5), {"p": 0.5}, UNIT), "improper, .* p = 0"),
        ((beta(10, 0), {"p": 0.5}, UNIT), "improper, .* p = 1"),
        ((lambda x: x - np.log(-3 - x), {"x": -4}, {"x": (None, -3)}), "improper, .* x = -3"),
        (one_over_tau(models.SCHOOLS.effect), "improper, .* tau = 0"),
        (one_over_tau(8 * models.SCHOOLS.effect), "improper, .* tau = 0"),  # no chain goes near it
        ((beta(0.01, 0.01), {"p": 0.5}, UNIT), "than floats can go"),
        ((beta(3, 0.05), {"p": 0.5}, UNIT), "nearer to p = 1 than floats can go"),
        ((lambda x: -0.999 * np.log(x) - x, {"x": 1}, POSITIVE), "than floats can go"),
    ],
)
def test_a_spike_at_a_bound(model, words):
    with pytest.warns(ConvergenceWarning, match=words):
        assert not mcmc(*model, seed=1).converged


@pytest.mark.parametrize("seed", range(3))
def test_a_spike_at_a_limit_that_is_written_into_the_model(seed):
    inside, start, _ = one_over_tau(3 * models.SCHOOLS.effect)

    def scale(mu, tau):
        return np.where(tau > 0, inside(mu, tau), -np.inf)

    def proportion(p):  # the spike at 1 is far from any draw
        return -np.log1p(-p) - 200 * (p - 0.4) ** 2 if 0 < p < 1 else -np.inf

    with pytest.warns(ConvergenceWarning, match="improper, .* tau = 0"):
        mcmc(scale, start, seed=seed)
    assert "p = 1" in metropolis(proportion, {"p": 0.4}, step=0.1, seed=seed).notes[0]


@pytest.mark.parametrize("seed", range(12))
def test_no_alarm_beside_zero_or_one_for_a_model_that_does_not_stop_there(seed):
    rng = np.random.default_rng(seed)
    centre = 10 ** rng.uniform(-12, 12)
    sd = centre * 10 ** rng.uniform(-9, -1)
    result = mcmc(lambda x: bell((x - centre) / sd), {"x": centre}, ess=1000, seed=seed)
    assert result.converged


@pytest.mark.parametrize("error", [OverflowError, AssertionError])
def test_a_model_may_fail_where_no_chain_goes(error):
    def log_density(x):
        if abs(x - 50) > 45:
            raise error
        return bell(x - 50)

    assert mcmc(log_density, {"x": 50}, seed=1)["x"].mean() == pytest.approx(50, abs=0.07)
    assert metropolis(log_density, {"x": 50}, step=2.4, seed=1).converged


def test_the_textbook_samplers_see_a_spike_too():
    model, gradient = (beta(0, 5), {"p": 0.5}, UNIT), lambda p: {"p": -1 / p - 4 / (1 - p)}
    assert "improper" in metropolis(*model, draws=200, seed=1).discard(50).notes[0]
    result = hamiltonian(model[0], gradient, *model[1:], step=0.1, draws=20, warmup=0, seed=1)
    assert "improper" in result.notes[0]


@pytest.mark.parametrize("seed", range(20))
def test_no_alarm_for_a_proper_spike_in_any_units(seed):
    rng = np.random.default_rng(seed)
    (a, b), scale = 10 ** rng.uniform(-0.5, 2, 2), 10 ** rng.uniform(-12, 12)
    low = scale * (seed % 3 - 1)
    peer = stats.beta(a, b, low, scale)
    result = mcmc(lambda x: peer.logpdf(x), {"x": peer.mean()}, {"x": peer.support()}, 1000, seed)
    assert result["x"].mean() == pytest.approx(peer.mean(), abs=4 * result["x"].mcse())


@pytest.mark.parametrize("start", [3, 10, 20, 40])
def test_a_burn_in_is_reported_only_if_it_matters(start):
    result = metropolis(bell, {"x": start}, step=2.4, seed=start)
    if start != 10:
        assert result.converged == (start < 10)
    assert not result.converged or result["x"].sd() == pytest.approx(1, abs=0.06)
    assert result.converged or "a burn-in of" in result.notes[0]
    assert result.discard(100).converged


@pytest.mark.parametrize(
    "proposal",
    [
        proposals.multiplicative(1),
        proposals.independent({"x": Beta(1, 1)}),
        lambda current, rng: ({"x": abs(current["x"] + rng.normal(0, 2))}, 0),
    ],
)
def test_a_proposal_that_cannot_reach_the_whole_support(proposal):
    def run(bounds):
        return metropolis(lambda x: bell(x - 1), {"x": 0.5}, bounds, proposal=proposal, seed=1)

    assert "can the proposal reach" in run(None).notes[0]
    assert run({"x": (0, 1)}).converged


def test_no_alarm_for_a_walk_on_whole_numbers():
    def flip(current, rng):
        return {"k": 1 - current["k"]}, 0

    result = metropolis(lambda k: k * np.log(3), {"k": 0}, proposal=flip, draws=1000, seed=1)
    assert result.converged
    assert result["k"].mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_a_cauchy_has_a_median_but_no_mean(seed):
    result = mcmc(lambda x: -np.log1p(x * x), {"x": 0}, seed=seed)
    table = result.table()
    assert (table["x", "mean"], table["x", "MCSE"], table["x", "sd"]) == ("none", "–", "none")
    assert "tails" in table.notes[-1]
    assert np.isnan(result["x"].mcse())
    assert result["x"].quantile(0.75) == pytest.approx(1, abs=0.1)


def test_whatever_is_made_from_failed_chains_says_so():
    result = metropolis(
        lambda x, y: bell(x) + bell(y), {"x": 30, "y": 0}, step=0.01, draws=200, seed=1
    )
    made = [
        result["x"],
        result["x"].hdr(0.9),
        result["x"].transform(np.exp),
        result.discard(10),
        result.derive(lambda x, y: x + y),
        result.given(lambda y: y > -9)["x"],
        result.sample(100, seed=1).derive(lambda x: x),
    ]
    assert all(answer.notes[0].startswith("Not converged") for answer in made)


@pytest.mark.parametrize(
    "function",
    [diagnostics.rhat, diagnostics.ess_bulk, diagnostics.ess_tail, diagnostics.mcse_mean],
)
def test_transposed_chains_are_refused_but_a_samplers_own_are_not(function):
    with pytest.raises(ValueError, match="transpose"):
        function(np.random.default_rng(1).normal(size=(1000, 4)))
    assert function(metropolis(bell, {"x": 0}, draws=30, chains=40, seed=1)["x"]) > 0


@pytest.mark.parametrize("start", [[0, 0], [False, True], np.zeros(2, np.float32)])
def test_a_gibbs_state_does_not_take_the_type_of_its_start(start):
    def sweep(x, rng):
        x[0] = rng.normal(x[1] / 2, 1)
        x[1] = rng.normal(x[0] / 2, 1)
        return x

    result, control = (
        gibbs({"x": sweep}, {"x": x}, draws=50, seed=1) for x in (start, np.array(start, float))
    )
    assert_array_equal(result.values, control.values)
    assert len(np.unique(result.values)) == result.values.size


def test_gibbs_keeps_labels_as_integers():
    y = np.array([-3.0, -3, 3])

    def means(z, mu, rng):
        for k in (0, 1):
            precision = 1 + np.bincount(z, minlength=2)[k]
            mu[k] = rng.normal((y[z == k].sum() + 6 * k - 3) / precision, precision**-0.5)
        return mu

    def labels(mu, rng):
        return (rng.random(3) < special.expit(bell(y - mu[1]) - bell(y - mu[0]))).astype(int)

    result = gibbs({"mu": means, "z": labels}, {"mu": [0, 0], "z": [0, 0, 1]}, draws=500, seed=1)
    assert result["mu"].cov().diagonal() == pytest.approx([1 / 3, 1 / 2], rel=0.15)
    assert result.derive(lambda mu, z: mu[z[2]]).mean() == pytest.approx(3, abs=0.1)


def editing(function):
    """The same function, but afterwards it overwrites its arguments and its previous result."""
    returned = []

    def spoil(value):
        for item in value.values() if isinstance(value, dict) else [value]:
            if isinstance(item, np.ndarray):
                item[...] = 99

    def edited(v, rng=None):
        if returned:
            spoil(returned.pop())
        result = function(v) if rng is None else function(v, rng)
        spoil(v)
        returned.append(result[0] if isinstance(result, tuple) else result)
        return result

    return edited


def ball(v):
    return -(v * v).sum(axis=-1) / 2


START = {"v": [0.5, 1]}
RUNS = [
    lambda use: metropolis(
        use(ball), START, proposal=use(proposals.random_walk(1)), draws=50, seed=1
    ),
    lambda use: gibbs({"v": use(lambda v, rng: rng.normal(v / 2))}, START, draws=50, seed=1),
    lambda use: hamiltonian(use(ball), use(lambda v: {"v": -v}), START, draws=5, warmup=5, seed=1),
    lambda use: mcmc(use(ball), START, seed=1),
]


@pytest.mark.parametrize("run", RUNS)
def test_a_function_that_edits_its_argument_cannot_corrupt_a_chain(run):
    assert_array_equal(run(editing).values, run(lambda function: function).values)


def test_nor_can_it_corrupt_a_trajectory():
    paths = [
        leapfrog(f, np.ones(2), np.ones(2), 0.1, 5) for f in (np.negative, editing(np.negative))
    ]
    assert_array_equal(*paths)


@pytest.mark.parametrize("result", [{"x": 1.0}, ({"y": 1.0}, 0), ({"x": [1.0, 2.0]}, 0), None])
def test_a_faulty_proposal_is_named(result):
    with pytest.raises(TypeError, match="a proposal must return a point like"):
        metropolis(bell, {"x": 0}, proposal=lambda current, rng: result)


def test_rejection_takes_a_scipy_proposal():
    darts = rejection(Beta(4, 2).logpdf, stats.uniform(), ceiling=2.2, size=5000, seed=1)
    assert stats.kstest(darts.draws.values, stats.beta(4, 2).cdf).pvalue > 0.01


def to_a_neighbour(current, rng):
    return {"k": current["k"] + rng.choice([-1, 1])}, 0


def test_a_whole_number_on_a_bound_is_asked_about():
    def run(bounds):
        sizes = np.arange(6)

        def islands(k):
            return np.log(sizes[k])

        return metropolis(islands, {"k": 3}, {"k": bounds}, proposal=to_a_neighbour, seed=1)

    assert "the bounds leave out k = 1: put them between values" in run((1, 5)).notes[0]
    result = run((0.5, 5.5))
    assert result.converged and result["k"].values.dtype.kind == "i"
    assert result["k"].mean() == pytest.approx(55 / 15, abs=4 * result["k"].mcse())


def test_a_proposal_of_counts_that_stops_short():
    def count(k):
        return k * np.log(10) - special.gammaln(k + 1)

    def run(proposal):
        return metropolis(count, {"k": 10}, proposal=proposal, seed=1)

    short = run(lambda _, rng: ({"k": rng.integers(11)}, 0))
    assert "no chain went past k = 10" in short.notes[0]
    assert run(lambda _, rng: ({"k": rng.integers(40)}, 0)).converged


def test_batches_that_pass_every_spot_check_are_still_thrown_away():
    def log_density(x):  # only a very large batch is wrong, and not at its best or worst point
        return bell(x) - (np.size(x) > 2000) * (abs(x - 1) < 0.3)

    assert mcmc(log_density, {"x": 0}, seed=1)["x"].mean() == pytest.approx(0, abs=0.06)


def test_chains_that_disagree_are_named_before_their_few_effective_draws():
    starts = [{"x": -50}, {"x": 50}]
    result = metropolis(lambda x: bell(abs(x) - 50), starts, step=2.4, draws=500, seed=1)
    assert "for x, the chains disagree" in result.notes[0]


def test_draws_that_run_off_towards_infinity():
    with pytest.warns(ConvergenceWarning, match="astronomically large"):
        mcmc(lambda x: 0 * x, {"x": 1}, POSITIVE, seed=1)


@pytest.mark.parametrize(("step", "advice"), [(0.01, "a larger step"), (300, "a smaller step")])
def test_the_advice_on_a_step(step, advice):
    assert advice in metropolis(bell, {"x": 0}, step=step, draws=500, seed=1).notes[0]


def test_a_count_is_never_tried_beside_its_bound():
    def log_density(n):  # a proper law of counts, whose formula has a pole at 0
        return -np.log(n) - n / 3 if n > 0 else -np.inf

    def up_or_down(current, rng):
        return {"n": current["n"] + rng.choice([-2.0, -1.0, 1.0, 2.0])}, 0

    assert metropolis(log_density, {"n": 2.0}, proposal=up_or_down, draws=9000, seed=1).converged


def test_no_spike_is_claimed_where_floats_are_too_few_to_show_one():
    low, high = 1e15, 1e15 + 100
    result = metropolis(
        lambda x: bell((x - low - 9) / 9), {"x": low + 9}, {"x": (low, high)}, step=20, seed=1
    )
    assert result.converged


def test_a_trajectory_that_overflows_is_a_divergence():
    model = lambda x: np.log(x) - x, lambda x: {"x": 1 / x - 1}, {"x": 1}, POSITIVE
    result = hamiltonian(*model, step=30, draws=20, warmup=0, seed=1)
    assert result.divergent.mean() > 0.9


def test_a_given_step_is_not_tuned_and_its_warmup_is_dropped():
    model = bell, lambda x: {"x": -x}, {"x": 100}
    creeping = hamiltonian(*model, step=1e-4, draws=5, warmup=30, seed=1)
    assert creeping["x"].values == pytest.approx(100, abs=0.1)
    assert abs(hamiltonian(*model, step=0.1, draws=5, warmup=30, seed=1)["x"].values).max() < 5


def test_a_gradient_is_not_judged_beyond_the_support():
    def half(x):
        return bell(x) if x > 0 else -np.inf

    result = hamiltonian(
        half, lambda x: {"x": -x}, {"x": 1e-9}, step=0.05, draws=9, chains=8, seed=1
    )
    assert result["x"].values.min() > 0


def test_a_long_stay_at_one_far_point_does_not_hide_a_heavy_tail():
    values = np.random.default_rng(1).standard_cauchy((4, 5000))
    values[0, :150] = 1e6
    assert ChainDraws(values).heavy_tailed
