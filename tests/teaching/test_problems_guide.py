"""The code in the guide to writing problems does what it says."""

from helpers.classroom import grade, marks, save
from helpers.guides import blocks
from nbformat import v4

from course.cli import main
from course.teaching import refresh


def test_an_instructors_own_set_from_writing_to_marks(tmp_path):
    def cell(source, name, **flags):
        about = {"grade_id": name, "schema_version": 3} | flags
        return v4.new_code_cell(source, metadata={"nbgrader": about})

    answer, test = blocks("problems.md")[:2]
    setup = "from course import Case, check\nlimit = float(open('data/limit.txt').read())"
    cells = [
        cell(setup, "setup", locked=True),
        cell(answer, "odds-answer", solution=True),
        cell(test + "assert limit == 3", "odds", grade=True, locked=True, points=1.5),
    ]
    solutions = tmp_path / "private"
    save(solutions, "quiz.ipynb", refresh.dump(v4.new_notebook(cells=cells)))
    save(solutions, "data/limit.txt", b"3")
    assert (
        main(["release", "quiz", "--solutions", str(solutions), "--to", str(tmp_path / "week")])
        == 0
    )
    assert (tmp_path / "week" / "exercises" / "data" / "limit.txt").exists()
    blank = (tmp_path / "week" / "exercises" / "quiz.ipynb").read_bytes()
    for student, line in [("ann", b"return p / (1 - p)"), ("bo", b"return 0.25")]:
        save(tmp_path / "in", f"{student}.ipynb", blank.replace(b"raise NotImplementedError", line))
    assert grade(tmp_path / "in", tmp_path / "out", solutions=solutions) == 0
    assert [(row["student"], row["odds"], row["status"]) for row in marks(tmp_path / "out")] == [
        ("ann", "1.5", "ok"),
        ("bo", "0", "ok"),
    ]
