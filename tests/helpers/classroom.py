"""Made-up submissions for one real set, and a way to grade them and read the marks."""

import copy
import csv
import json
import re
import shutil
import subprocess

import pytest
from helpers.kernel import ROOT

from course.cli import main
from course.teaching import masters

SET = "02_ch2_one_parameter_on_a_grid"
MASTER = masters.load(ROOT / "solutions" / f"{SET}.ipynb")
POINTS = {problem.id: problem.points for problem in MASTER.problems if problem.kind == "test"}
SOURCES = {masters.grade_id(cell): cell.source for cell in MASTER.cells}


def bubblewrap_works():
    probe = [
        "bwrap",
        "--unshare-all",
        "--ro-bind",
        "/",
        "/",
        "--size",
        "4096",
        "--tmpfs",
        "/tmp",
        "true",
    ]
    return (
        bool(shutil.which("bwrap")) and subprocess.run(probe, capture_output=True).returncode == 0
    )


CONFINED = bubblewrap_works()
needs_bubblewrap = pytest.mark.skipif(not CONFINED, reason="bubblewrap cannot run here")


def solved(wrong=(), blank=(), written="They agree, since $\\binom{12}{3}$ cancels."):
    """The students' copy with right answers, but for those that are `wrong` or left `blank`."""
    notebook = json.loads(MASTER.student_copy())
    for problem in POINTS:
        slip = re.search(r"```python\n(.*?)```", SOURCES[f"{problem}-why"], re.DOTALL)[1]
        if problem not in blank:
            cell(notebook, f"{problem}-answer")["source"] = (
                slip if problem in wrong else SOURCES[f"{problem}-answer"]
            )
    if written:
        cell(notebook, "stopping")["source"] = written
    return notebook


def cell(notebook, name):
    return next(c for c in notebook["cells"] if c["id"] == name)


def insert(notebook, after, source, kind="code"):
    new = {
        "cell_type": kind,
        "id": f"added{len(notebook['cells'])}",
        "metadata": {},
        "source": source,
    }
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, after)) + 1, new | extra)
    return notebook


def duplicate(notebook, name, source=None):
    twin = copy.deepcopy(cell(notebook, name)) | ({} if source is None else {"source": source})
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, name)) + 1, twin)
    return notebook


def answering(body):
    """A right notebook whose first answer starts with `body`."""
    notebook = solved()
    lines = [
        "def next_success(successes, trials):",
        *body.splitlines(),
        "return (successes + 1) / (trials + 2)",
    ]
    cell(notebook, "next-flip-answer")["source"] = "\n    ".join(lines)
    return notebook


def save(folder, name, notebook):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())
    return path


def grade(source, out, *options, solutions=ROOT / "solutions", confined=CONFINED):
    flags = ["--out", out, "--solutions", solutions, *options, *["--unconfined"] * (not confined)]
    return main(["grade", *map(str, [source, *flags] if source else flags)])


def marks(out, name="marks.csv"):
    with (out / name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
