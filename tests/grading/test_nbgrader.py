"""Real nbgrader takes our masters as they are, and gives the marks that we do."""

import pytest
from helpers import nbgrader_course
from helpers.classroom import MASTER, POINTS, grade, marks, save, solved
from helpers.kernel import ROOT


@pytest.mark.ci
def test_the_same_marks(tmp_path):
    from nbgrader.api import Gradebook

    submissions = {"right": solved(), "wrong": solved(["density", "london"], blank=["survey"])}
    nbgrader_course.set_up(tmp_path, submissions, sorted(ROOT.glob("solutions/*.ipynb")))
    for path in tmp_path.glob("release/*/*.ipynb"):
        assert "BEGIN" not in path.read_text("utf-8")
    nbgrader_course.autograde(tmp_path)
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "bayes") as book:
        theirs = {
            student: {
                p: book.find_grade(p, MASTER.name, MASTER.name, student).score for p in POINTS
            }
            for student in submissions
        }
    for student, notebook in submissions.items():
        save(tmp_path / "in", f"{student}.ipynb", notebook)
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    ours = {row["student"]: {p: float(row[p]) for p in POINTS} for row in marks(tmp_path / "out")}
    assert (
        ours
        == theirs
        == {"right": POINTS, "wrong": POINTS | {"density": 0, "london": 0, "survey": 0}}
    )
