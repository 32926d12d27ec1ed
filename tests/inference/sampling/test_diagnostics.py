"""Diagnostics, against ArviZ on ordinary chains, and on chains that have none."""

import arviz_base
import arviz_stats
import numpy as np
import pytest
from arviz_stats.base import array_stats
from numpy.testing import assert_allclose
from scipy import signal

from course import diagnostics, metropolis

ALL = (diagnostics.rhat, diagnostics.ess_bulk, diagnostics.ess_tail, diagnostics.mcse_mean)


def autoregressive(rho, shape, seed):
    return signal.lfilter([1], [1, -rho], np.random.default_rng(seed).normal(size=shape))


def assert_matches_arviz(x):
    theirs = [
        array_stats.rhat(x),
        array_stats.ess(x, method="bulk"),
        array_stats.ess(x, method="tail", prob=(0.05, 0.95)),
        array_stats.mcse(x, method="mean"),
    ]
    assert_allclose([ours(x) for ours in ALL], np.ravel(theirs), rtol=1e-8)


@pytest.mark.parametrize("rho", [-0.9, -0.3, 0, 0.5, 0.95, 0.999])
@pytest.mark.parametrize("shape", [(4, 1000), (2, 333), (8, 51), (3, 10), (4, 21)])
def test_autoregressive_chains(rho, shape):
    for seed in range(3):
        assert_matches_arviz(autoregressive(rho, shape, seed))


def test_ties_heavy_tails_and_disagreement():
    x = autoregressive(0.5, (4, 500), 1)
    assert_matches_arviz(
        metropolis(lambda x: -x * x / 2, {"x": 0}, step=6, draws=700, seed=1)["x"].values
    )
    assert_matches_arviz(np.round(2 * x))
    assert_matches_arviz(x / autoregressive(0.5, (4, 500), 2))
    assert_matches_arviz(x + [[0], [0], [0], [3]])
    assert_matches_arviz(x * [[1], [1], [1], [5]])


def test_known_autocorrelation():
    x = autoregressive(0.8, (4, 20_000), 1)
    assert_allclose(diagnostics.autocorrelation(x, 5).mean(axis=0), 0.8 ** np.arange(6), atol=0.02)
    assert diagnostics.ess_bulk(x) == pytest.approx(x.size / 9, rel=0.1)
    assert_allclose(diagnostics.running_mean(x)[:, 99], x[:, :100].mean(axis=1))


@pytest.mark.parametrize("unit", [1e-18, 1e-200, 1e200])
def test_units_do_not_matter(unit):
    x = autoregressive(0.7, (4, 500), 1)
    assert_allclose([f(x * unit) for f in ALL], np.array([f(x) for f in ALL]) * [1, 1, 1, unit])


@pytest.mark.parametrize("function", ALL)
@pytest.mark.parametrize(
    ("where", "value", "words"),
    [
        (np.s_[:], 2.0, "every chain is constant"),
        (np.s_[2], 0.1, "chain 2 is constant"),
        (np.s_[1, 7], np.nan, r"chains\[1, 7\] is nan"),
        (np.s_[1, 7], np.inf, r"chains\[1, 7\] is inf"),
    ],
)
def test_degenerate_chains_are_reported(function, where, value, words):
    x = autoregressive(0, (4, 1000), 1)
    x[where] = value
    with pytest.raises(ValueError, match=words):
        function(x)


def test_the_table_says_that_a_chain_never_moved():
    result = metropolis(lambda x: -x * x / 2, {"x": 0}, step=1e12, draws=50, seed=1)
    assert not result.converged
    assert "never moved" in repr(result)
    assert "smaller step" in repr(result)
    assert "mean" not in result.table().columns


def test_chains_pass_to_arviz_in_one_line():
    result = metropolis(lambda a, b: -(a * a + b @ b) / 2, {"a": 0, "b": [0, 0]}, draws=500, seed=1)
    tree = arviz_base.from_dict({"posterior": result.to_dict()})
    assert dict(tree.posterior["b"].sizes) == {"chain": 4, "draw": 500, "b_dim_0": 2}
    assert float(arviz_stats.ess(tree)["b"][1]) == pytest.approx(result.health["b[1]"].ess_bulk)


def test_chains_that_move_only_at_the_draw_that_halving_drops():
    assert diagnostics.ess_bulk([[0, 0, 1, 0, 0]] * 2) == 0
