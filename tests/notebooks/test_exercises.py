"""Every problem of every set: the solution passes, and a blank or a plausible slip does not."""

import contextlib
import io
import re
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
    assert f"../lectures/{master.name}.ipynb" in master.released[0]


def test_the_exercises_are_what_the_masters_make():
    assert main(["release", "--check", "--solutions", str(ROOT / "solutions")]) == 0
