"""HDRs against PreliZ, a large grid against bare numpy, and the cost of mixtures and families.

python tests/benchmarks/numerics.py
"""

import sys
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
import preliz
from scipy import stats

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import models

from course import Beta, Gamma, Mixture, Normal, from_scipy, grid


def seconds(work, number=1):
    return min(timeit.repeat(work, number=number, repeat=5)) / number


def regions():
    """Both sides start from the parameters each time, so that nothing is cached."""
    rng = np.random.default_rng(0)
    for name, ours, theirs in [
        ("Beta", Beta, preliz.Beta),
        ("Gamma", lambda a, b: Gamma(a, rate=b), preliz.Gamma),
    ]:
        times = []
        for a, b in np.exp(rng.uniform(0, 7, (15, 2))).tolist() + [[4, 2], [1, 11]]:
            peer = theirs(a, b)  # their construction is not timed
            times.append(
                (seconds(lambda: ours(a, b).hdr(0.95), 10), seconds(lambda: peer.hdi(0.95), 10))
            )
        mine, others = np.transpose(times) * 1000
        print(
            f"{name}.hdr: {np.median(mine):.2f} ms against {np.median(others):.2f}; "
            f"median ratio {np.median(others / mine):.1f}x, least {np.min(others / mine):.1f}x"
        )


def large_grids():
    def bioassay(alpha, beta):
        rows = zip(models.DOSES.log_dose, models.DOSES.deaths, strict=True)
        return sum(y * (z := alpha + beta * x) - 5 * np.logaddexp(0, z) for x, y in rows)

    for name, log_density, axes in [
        ("Gaussian", models.gaussian()[0], {"theta1": (0, 8), "theta2": (-1, 7)}),
        ("bioassay", bioassay, {"alpha": (-5, 10), "beta": (-10, 40)}),
    ]:

        def ours(points=1000):
            result = grid(log_density, axes, points)
            return [result[name].mean() for name in result], result.levels()

        mesh = np.meshgrid(*(np.linspace(*pair, 1000) for pair in axes.values()), indexing="ij")
        bare, mine = seconds(lambda: np.sort(log_density(*mesh), axis=None)), seconds(ours)
        tracemalloc.start()
        ours()
        arrays = tracemalloc.get_traced_memory()[1] / 8e6
        tracemalloc.stop()
        print(
            f"{name} on 1,000 x 1,000: {mine * 1000:.0f} ms, {mine / bare:.1f}x bare numpy, "
            f"{arrays:.1f} "
            f"arrays of memory; "
            f"ten times the points take {seconds(lambda: ours(3162)) / mine:.1f}x as long"
        )


def mixtures():
    """Separate peaks, so that the region has a piece for each part."""
    rng = np.random.default_rng(0)
    for name, make in [
        ("Mixture", lambda parts: Mixture([Normal(mean, sd=sd) for mean, sd in parts])),
        (
            "from_scipy mixture",
            lambda parts: from_scipy(
                stats.Mixture([stats.Normal(mu=m, sigma=s) for m, s in parts])
            ),
        ),
    ]:
        parts = [(10 * i, rng.uniform(0.5, 1)) for i in range(300)]
        few, many = (timeit.timeit(lambda: make(parts[:k]).hdr(), number=1) for k in (30, 300))
        print(f"{name}.hdr: {few:.2f} s for 30 parts, and {many / few:.1f}x that for 300")


def a_regression_step():
    x = np.linspace(0, 1, 100)
    ours = seconds(lambda: Normal(1 + 2 * x, sd=0.5).logpdf(x).sum(), 1000)
    peer = seconds(lambda: stats.norm.logpdf(x, 1 + 2 * x, 0.5).sum(), 1000)
    print(f"Normal(array).logpdf: {ours * 1e6:.0f} µs, {peer / ours:.1f}x faster than scipy")


if __name__ == "__main__":
    regions()
    large_grids()
    mixtures()
    a_regression_step()
