"""HDRs against PreliZ, and a large grid against bare numpy.

python tests/benchmarks/numerics.py
"""

import sys
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
import preliz

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import models

from course import Beta, Gamma, grid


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


if __name__ == "__main__":
    regions()
    large_grids()
