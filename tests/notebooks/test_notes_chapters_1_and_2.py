"""The worked examples of chapters 1 and 2 of the notes."""

import math

import numpy as np
import pytest
from helpers.reference import agrees, inputs, limits
from scipy import stats

from course import (
    Beta,
    Flat,
    Hypotheses,
    Normal,
    from_scipy,
    grid,
    laplace,
    likelihood,
    log_evidence,
    population,
    predictive,
    transforms,
    update,
)

PATIENT = Hypotheses({"sick": 0.001, "healthy": 0.999})
POSITIVE, NEGATIVE = {"sick": 0.99, "healthy": 0.02}, {"sick": 0.01, "healthy": 0.98}
COUNT = likelihood.Binomial(successes=3, trials=4)
POSTERIOR = update(Beta(1, 1), COUNT)


def test_the_disease_test():
    agrees("disease_p_positive", math.exp(log_evidence(PATIENT, POSITIVE)))
    agrees("disease_posterior", update(PATIENT, POSITIVE)["sick"])
    agrees("disease_two_positives", update(update(PATIENT, POSITIVE), POSITIVE)["sick"])
    agrees(
        "disease_two_positives", update(PATIENT, {h: p * p for h, p in POSITIVE.items()})["sick"]
    )
    table = population(PATIENT, {"pos": POSITIVE, "neg": NEGATIVE})
    agrees("disease_table", [[table[h, outcome] for outcome in ("pos", "neg")] for h in PATIENT])


def test_a_hypothesis_comes_back_from_underflow():
    belief = Hypotheses({"a": 0.5, "b": 0.5})
    for data in [{"a": 1e-200, "b": 1}] * 3 + [{"a": 1, "b": 1e-200}] * 3:
        belief = update(belief, data)
    assert belief["a"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Hypotheses({"a": 0.5, "b": 0.4}), "add up to 1, not 0.9"),
        (lambda: update(PATIENT, {"sick": 0.9}), "each of"),
        (lambda: update(PATIENT, {"sick": 0, "healthy": 0}), "impossible under every"),
        (lambda: population(PATIENT, {"pos": POSITIVE}), "given 'sick' must add up to 1"),
    ],
)
def test_bad_hypotheses_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_three_of_four():
    agrees("beta42_mean", POSTERIOR.mean())
    moments = {"variance": POSTERIOR.var(), "sd": POSTERIOR.sd(), "mode": POSTERIOR.mode()}
    agrees("beta42_summary", moments | limits(POSTERIOR) | {"p_below_half": POSTERIOR.cdf(0.5)})
    agrees("beta42_hdr", {str(m): POSTERIOR.hdr(m).intervals[0] for m in (0.68, 0.9, 0.95)})
    all_four = update(Beta(1, 1), likelihood.Bernoulli([1, 1, 1, 1]))
    agrees("beta51_hdr95", all_four.hdr(0.95).intervals[0])
    data = {"sequence": likelihood.Bernoulli([1, 1, 0, 1]), "count": COUNT}
    agrees(
        "bernoulli_evidence", {k: math.exp(log_evidence(Beta(1, 1), d)) for k, d in data.items()}
    )


@pytest.mark.parametrize("n", [1, 4, 10])
def test_predictions(n):
    future, k = predictive(POSTERIOR, likelihood.Binomial, trials=n), np.arange(n + 1)
    plug_in = from_scipy(stats.binom(n, POSTERIOR.mode()))
    agrees(f"predictive_{n}", {"pmf": future.pdf(k), "variance": future.var()})
    agrees(f"predictive_{n}", {"plug_in": plug_in.pdf(k), "plug_in_variance": plug_in.var()})


def test_the_gaussian_approximation():
    result = laplace(COUNT.log, {"theta": 0.5}, {"theta": (0, 1)})
    theta = result["theta"]
    found = {"mean": theta.mean(), "sd": theta.sd(), "mass_above_one": theta.probability(low=1)}
    agrees("laplace", found | {"H": result.hessian()[0, 0]}, rtol=1e-7)


def test_haldane():
    posterior = update(Beta(0, 0), COUNT)
    agrees("haldane", limits(posterior) | {"mean": posterior.mean()})
    with pytest.raises(ValueError, match="posterior is improper"):
        update(Beta(0, 0), likelihood.Binomial(successes=0, trials=5))


@pytest.mark.parametrize("theta", [POSTERIOR, from_scipy(stats.beta(4, 2))])
def test_log_odds(theta):
    lam = theta.transform(transforms.logit)
    agrees("logit", {"pdf": lam.pdf(inputs("logit")["at"]), "hdr95": lam.hdr(0.95).intervals[0]})
    agrees("logit", {"mean": lam.mean(), "sd": lam.sd(), "mode": lam.mode()}, rtol=1e-6)


def test_the_grid_of_a_thousand_points():
    theta = grid(COUNT.log, {"theta": np.linspace(0, 1, 1000)})["theta"]
    agrees("grid_mean", theta.mean())
    agrees("grid_variance", theta.var())
    agrees("grid_below_half", theta.cdf(0.5))
    agrees("grid_wrong_step", theta.points @ POSTERIOR.pdf(theta.points) * 0.001)


def test_unequal_errors():
    given = inputs("weighted_mean")
    data = likelihood.Gaussian(given["y"], sd=given["sd"])
    flat, informed = update(Flat(), data), update(Normal(9, sd=1), data)
    agrees("weighted_mean", {"weighted_mean": flat.mean(), "its_sd": flat.sd()})
    agrees("weighted_mean", {"mean": informed.mean(), "sd": informed.sd()})
