"""The whole command on a real set, with kernels. What they do is tested in running/."""

import itertools
import json
import shutil
import unicodedata

import openpyxl
import pytest
from helpers.classroom import (
    MASTER,
    POINTS,
    SET,
    SOURCES,
    answering,
    cell,
    grade,
    insert,
    marks,
    save,
    solved,
)

WAITING = "stopping: awaiting a mark"


def column(out, name):
    return {row["student"]: row[name] for row in marks(out)}


def test_a_hand_mark_a_resubmission_and_a_corrected_master(tmp_path, capsys):
    out, solutions = tmp_path / "out", tmp_path / "solutions"
    solutions.mkdir()
    shutil.copy(MASTER.path, solutions)

    def run(source):
        assert grade(tmp_path / source, out, solutions=solutions) == 0
        return capsys.readouterr().out

    save(tmp_path, "in/ann.ipynb", solved(["survey"]))
    save(tmp_path, "in/bo.ipynb", solved(["next-flip"]))
    assert "Marked 2 " in run("in")
    book = openpyxl.load_workbook(out / "manual_marks.xlsx")
    book.active.append(["ann", 2, "stopping", "2,5"])
    book.active.append(["ann", 2, "survey", 1])
    book.save(out / "manual_marks.xlsx")
    said = run("in")
    assert "Marked 0 " in said and f"ann, {SET}, survey: 0 → 1" in said
    assert (column(out, "total")["ann"], column(out, "status")["ann"]) == ("17.5", "ok")

    save(tmp_path, "late/ann.ipynb", solved(["survey", "density"]))
    said = run("late")
    assert "Marked 1 " in said and f"ann, {SET}, density: 2 → 0" in said
    assert "Marked 0 " in run("in")
    assert (column(out, "total")["ann"], column(out, "status")["ann"]) == ("15.5", "ok")

    master = json.loads(MASTER.path.read_bytes())
    cell(master, "next-flip")["source"] = 'check("next_success", Case((1, 2), 0.5))'
    save(solutions, MASTER.path.name, master)
    assert f"bo, {SET}, next-flip: 0 → 2" in run("in")

    cell(master, "next-flip")["source"] = 'check("next_success", Case((1, 2), 0.6))'
    save(solutions, MASTER.path.name, master)
    before = marks(out)
    assert grade(None, out, solutions=solutions) == 1
    assert "fails its own test next-flip" in capsys.readouterr().err and marks(out) == before


def test_a_hand_mark_does_not_hold_once_the_cell_that_failed_is_mended(tmp_path):
    out = tmp_path / "out"
    for n, above in enumerate(["1 / 0\nimport math", "import math"]):
        save(tmp_path, f"{n}/ann.ipynb", insert(answering("math.pi"), "setup", above))
        assert grade(tmp_path / str(n), out) == 0
        book = openpyxl.load_workbook(out / "manual_marks.xlsx")
        book.active["D2"] = 1
        book.save(out / "manual_marks.xlsx")
    assert column(out, "status")["ann"].startswith("next-flip: changed after")


def test_a_students_data_reach_the_notebook_however_they_were_handed_in(tmp_path):
    notebook = answering("assert open('data/my.csv').read() == '1'")
    for path in ("ann/x.ipynb", "raybo_4101_901_x.ipynb", "cy/x.ipynb"):
        save(tmp_path / "in", path, notebook)
    for path in ("ann/data/my.csv", "raybo_4101_902_my-1.csv"):
        save(tmp_path / "in", path, b"1")
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    found = column(tmp_path / "out", "next-flip")
    assert (found["ann"], found["raybo"]) == ("2", "2") and found["cy"] != "2"
    save(tmp_path / "late", "cy/my.csv", b"1")
    assert grade(tmp_path / "late", tmp_path / "out") == 0
    assert set(column(tmp_path / "out", "status").values()) == {WAITING}


@pytest.mark.ci
def test_a_class_of_100_gets_exactly_its_marks(tmp_path):
    folder, out, expected = tmp_path / "in", tmp_path / "out", {}
    paths = {
        "copy": "copy (1).ipynb",
        "José García": unicodedata.normalize("NFD", f"José García {SET}.ipynb"),
        "foldered": f"foldered/exercises/{SET}.ipynb",
        "smithann": "smithann_12345_678901_my answers-1.ipynb",
        "Bo Chen": "Bo Chen_4411_assignsubmission_file_/Untitled.ipynb",
        "'=1+1": "=1+1.ipynb",
    } | {f"student_{i:02}": f"student_{i:02}.ipynb" for i in range(94)}
    mixes = itertools.cycle(itertools.product(("right", "wrong", "blank"), repeat=3))
    for (student, path), mix in zip(paths.items(), mixes, strict=False):
        states = dict(zip(POINTS, mix + mix[::-1], strict=True))
        wrong, blank = ([p for p in POINTS if states[p] == state] for state in ("wrong", "blank"))
        save(folder, path, solved(wrong, blank, written=f"By {student}"))
        points = POINTS | dict.fromkeys(wrong + blank, 0)
        expected[student] = {"student": student, "set": SET}
        expected[student] |= {problem: str(mark) for problem, mark in points.items()}
        expected[student] |= {"stopping": "", "total": str(sum(points.values())), "status": WAITING}
    before = {path: path.read_bytes() for path in folder.rglob("*.ipynb")}
    assert grade(folder, out) == 0
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert {row["student"]: row for row in marks(out)} == expected
    book = {row["student"]: row[SET] for row in marks(out, "gradebook.csv")}
    assert book == {student: row["total"] for student, row in expected.items()}
    assert len(list((out / "feedback").glob("*.html"))) == 100
    feedback = (out / "feedback" / "Bo_Chen.html").read_text("utf-8")
    assert SOURCES["density-answer"].splitlines()[2].strip() not in feedback
