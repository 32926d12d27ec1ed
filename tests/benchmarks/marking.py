"""`course grade` against `nbgrader autograde`, and our peak memory as the class grows.

python tests/benchmarks/marking.py [STUDENTS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import nbgrader_course
from helpers.classroom import POINTS, save, solved
from helpers.kernel import ROOT


def a_class(size):
    """No two alike, so that no result can be shared."""
    return {
        f"s{i:03}": solved(list(POINTS)[i % 7 :][:1], written=f"Answer {i}") for i in range(size)
    }


def ours(size):
    """Seconds, and the most megabytes that the command and all its kernels held at once."""
    with tempfile.TemporaryDirectory() as name:
        for student, notebook in a_class(size).items():
            save(Path(name), f"in/{student}.ipynb", notebook)
        command = [sys.executable, "-m", "course", "grade", f"{name}/in", "--out", f"{name}/out"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.Error:
                continue
            time.sleep(0.1)
        assert process.returncode == 0
        return time.perf_counter() - start, peak / 1e6


def main(size=30):
    with tempfile.TemporaryDirectory() as name:
        nbgrader_course.set_up(Path(name), a_class(size))
        start = time.perf_counter()
        nbgrader_course.autograde(Path(name))
        theirs = time.perf_counter() - start
    seconds, memory = ours(size)
    print(
        f"{size} students: {seconds:.0f} s against nbgrader's {theirs:.0f} s, "
        f"a ratio of {seconds / theirs:.2f}"
    )
    longer, more = ours(5 * size)
    print(f"peak memory {memory:.0f} MB; for {5 * size} students {more:.0f} MB, in {longer:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
