"""Grading over a term: manual marks, second runs, class lists, zips and confinement."""

import json
import os
import shutil
import socket
import zipfile

import openpyxl
import pytest
from helpers.classroom import (
    MASTER,
    POINTS,
    SET,
    answering,
    grade,
    marks,
    needs_bubblewrap,
    save,
    solved,
)
from helpers.kernel import ROOT

from course.grading.intake import naming, submissions
from course.grading.intake.people import People, read_class_list


def enter(out, *rows):
    book = openpyxl.load_workbook(out / "manual_marks.xlsx")
    for student, problem, mark, comment in rows:
        book.active.append([student, "02", problem, mark, None, comment])
    book.save(out / "manual_marks.xlsx")


def column(out, name):
    return {row["student"]: row[name] for row in marks(out)}


def test_manual_marks_late_work_a_resubmission_and_a_corrected_master(tmp_path, capsys):
    folder, out, solutions = tmp_path / "in", tmp_path / "out", tmp_path / "solutions"
    solutions.mkdir()
    shutil.copy(MASTER.path, solutions)

    def run(source=folder, status=0):
        assert grade(source, out, solutions=solutions) == status
        return capsys.readouterr().out

    save(folder, "ann.ipynb", solved(["survey"]))
    save(folder, "=bo.ipynb", solved(["next-flip"]))
    assert "Marked 2 " in run()
    names = [row[0] for row in openpyxl.load_workbook(out / "manual_marks.xlsx").active.iter_rows()]
    assert {(c.value, c.data_type) for c in names[1:]} == {("ann", "s"), ("=bo", "s")}

    enter(
        out,
        ("Ann", "stopping", "2,5", "Good <b>"),
        ("ann", "survey", 1, None),
        ("ann", None, None, "Well done"),
    )
    workbook = (out / "manual_marks.xlsx").read_bytes()
    said = run()
    assert "Marked 0 " in said and f"ann, {SET}, survey: 0 → 1" in said
    assert (column(out, "total")["ann"], column(out, "status")["ann"]) == ("17.5", "ok")
    feedback = (out / "feedback" / "ann.html").read_text("utf-8")
    assert "17.5 of 20<" in feedback and "Good &lt;b&gt;" in feedback and "Well done" in feedback

    save(tmp_path / "late", "cy.ipynb", solved(written="Late."))
    save(tmp_path / "late", "ann.ipynb", solved(["density"], written="Rewritten."))
    said = run(tmp_path / "late")
    assert (
        "Marked 2 " in said
        and f"ann, {SET}, density: 2 → 0" in said
        and f"cy\t{SET}\tstopping" in said
    )
    assert "stopping: changed after it was marked by hand" in column(out, "status")["ann"]
    assert "Marked 0 " in run()  # the first download again, which must not undo the resubmission
    assert column(out, "total") == {"ann": "15.5", "'=bo": "15", "cy": "17"}

    master = json.loads((solutions / MASTER.path.name).read_bytes())
    next(c for c in master["cells"] if c["id"] == "next-flip")["source"] = (
        'check("next_success", Case((1, 2), 0.5))'
    )
    save(solutions, MASTER.path.name, master)
    said = run()
    assert "Marked 3 " in said and f"=bo, {SET}, next-flip: 0 → 2" in said
    assert (out / "manual_marks.xlsx").read_bytes() == workbook

    enter(
        out, ("cy", "stopping", "two", None), ("cy", "survey", 4, None), ("dee", "survey", 1, None)
    )
    enter(out, ("cy", "density", "=1+1", None), ("ann", "stopping", 3, None))
    said = run(status=1)
    for complaint in (
        "7: the mark 'two' is not",
        "8: the mark 4 is not from 0 to 3",
        "9: no student",
        "10: the mark '=1+1'",
        "11: it gives",
    ):
        assert f"row {complaint}" in said
    assert column(out, "survey")["cy"] == ""


def test_a_master_that_fails_its_own_test_stops_the_run(tmp_path, capsys):
    text = MASTER.path.read_text("utf-8").replace("83 / 84", "82 / 84")
    save(tmp_path / "solutions", MASTER.path.name, text.encode())
    save(tmp_path / "in", "ann.ipynb", solved())
    assert grade(tmp_path / "in", tmp_path / "out", solutions=tmp_path / "solutions") == 1
    assert "fails its own test next-flip" in capsys.readouterr().err


def test_a_project_is_shown_whole_beside_its_rubric_and_is_not_run(tmp_path):
    project = json.loads((ROOT / "exercises" / "project.ipynb").read_bytes())
    figure = {"output_type": "display_data", "data": {"image/png": "AAAA"}, "metadata": {}}
    project["cells"].append(
        {"cell_type": "code", "source": "while True: pass", "outputs": [figure]}
    )
    save(tmp_path / "in", "ann_project.ipynb", project)
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    (row,) = marks(tmp_path / "out")
    assert list(row.values()) == ["ann", "project", "", "", "project: awaiting a mark"]
    work, _, rubric = (
        (tmp_path / "out" / "written_answers.html").read_text("utf-8").partition("<aside>")
    )
    assert "while True: pass" in work and "data:image/png;base64,AAAA" in work
    assert "For full points" in rubric


def test_a_zip_and_a_class_list(tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        archive.writestr("smithann_101_5551_work.ipynb", json.dumps(solved()))
        archive.writestr("stranger_102_5552_work.ipynb", json.dumps(solved()))
        archive.write(ROOT / "lectures" / f"{SET}.ipynb", "chenbo_103_5553_lecture.ipynb")
    rows = "Class of spring\nFirst name;Last name;Email\n"
    rows += "Ann;Smith;a@x.test\nBo;Chen;b@x.test\nZoë;Ng;z@x.test\n"
    (tmp_path / "class.csv").write_text(rows, "utf-8-sig")
    assert (
        grade(tmp_path / "download.zip", tmp_path / "out", "--class-list", tmp_path / "class.csv")
        == 0
    )
    assert [
        (row["student"], row["total"], row["status"].partition(";")[0])
        for row in marks(tmp_path / "out")
    ] == [
        ("Ann Smith", "17", "stopping: awaiting a mark"),
        ("Bo Chen", "", "chenbo_103_5553_lecture.ipynb matches no exercise set"),
        ("Bo Chen", "", "no readable submission"),
        ("stranger", "17", "matches nobody on the class list"),
        ("Zoë Ng", "", "not submitted"),
    ]
    assert "stranger_102_5552_work.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize(
    "text",
    [
        "Ann Smith\r\nBo de Chen\r\n",
        '"Smith, Ann"\n"de Chen, Bo"\n',
        'Student,ID,Section\n    Points Possible,,\n"Smith, Ann",101,A\n"de Chen, Bo",102,A\n',
        "\n\nname\temail\n Ann Smith \tas@x.test\n\nBo de Chen\tbc@x.test\n",
    ],
)
def test_class_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, "utf-8")
    people = People(read_class_list(tmp_path / "class.csv"))
    assert [people.name(label) for label in ("ann_smith_redo", "dechenbo")] == people.listed
    assert people.name("Ann Jones") == "Ann Jones"


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["all/ann.ipynb", "all/bo_hw2 (2).ipynb"], ["ann", "bo"]),
        ([f"ann/{SET}.ipynb"], ["ann"]),
        (["ann/hw1.ipynb", "ann/hw2.ipynb"], ["ann", "ann"]),
        (["week2/ann.ipynb"], ["ann"]),
        (["ann_02.ipynb", "02-bo.ipynb"], ["ann", "bo"]),
        (["s_01.ipynb", "s_02.ipynb", "s_03.ipynb"], ["s_01", "s_02", "s_03"]),
        (["liwei_101_901_a.ipynb", "liwei_102_902_a.ipynb"], ["liwei 101", "liwei 102"]),
        (["Ann Lee_7_assignsubmission_file_a.ipynb", f"bo {SET}-Copy1.ipynb"], ["Ann Lee", "bo"]),
    ],
)
def test_whose_file_it_is(paths, labels):
    found = [submissions.Submission(path, set=SET) for path in paths]
    naming.label_all(found, [SET], "download")
    assert [entry.label for entry in found] == labels


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["../ann.ipynb"], "leaves the folder"),
        (["/ann.ipynb"], "leaves the folder"),
        (["C:\\ann.ipynb"], "leaves the folder"),
        ([f"{i}.ipynb" for i in range(20_001)], "more than 20,000 files"),
    ],
)
def test_a_hostile_zip_is_refused(tmp_path, capsys, names, words):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name in names:
            archive.writestr(name, "")
    assert grade(tmp_path / "in.zip", tmp_path / "out") == 1
    assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [tmp_path / "in.zip"]


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("ann.ipynb", "")
        archive.filelist[0].file_size = 4_100_000_000
    assert grade(tmp_path / "in.zip", tmp_path / "out") == 1
    assert "unpacks to more than 4 GB" in capsys.readouterr().err


def test_without_bubblewrap_grading_stops_and_says_what_to_do(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)
    save(tmp_path / "in", "ann.ipynb", answering("while True: pass"))
    assert grade(tmp_path / "in", tmp_path / "out", confined=True) == 1
    said = capsys.readouterr().err
    assert all(word in said for word in ("apt install bubblewrap", "WSL", "--unconfined"))
    assert grade(tmp_path / "in", tmp_path / "out", "--timeout", 5, confined=False) == 0
    assert column(tmp_path / "out", "status")["ann"].startswith("next-flip: timed out")


@needs_bubblewrap
def test_confinement(tmp_path, monkeypatch):
    """Each spy's first answer is right only if its attempt works. Unconfined, they all do."""
    monkeypatch.setenv("EXAM_PASSWORD", "swordfish")
    secret = save(tmp_path, "secret.txt", b"exam")
    with socket.create_server(("127.0.0.1", 0), backlog=50) as listener:
        attempts = {
            "file": f"open({str(secret)!r}).read()",
            "master": f"open({str(MASTER.path)!r}).read()",
            "neighbour": f"open({str(tmp_path / 'in' / 'file.ipynb')!r}).read()",
            "writer": f"open({str(tmp_path / 'left_behind')!r}, 'w').close()",
            "caller": f"import socket as s; s.create_connection({listener.getsockname()!r}, 2)",
            "snoop": f"import psutil; assert psutil.pid_exists({os.getpid()})",
        }
        for name, code in attempts.items():
            save(tmp_path / "in", f"{name}.ipynb", answering(code))
        save(tmp_path / "in", "honest.ipynb", answering("open('scratch.txt', 'w').close()"))
        save(tmp_path / "in", "variable.ipynb", answering("import os; os.environ['EXAM_PASSWORD']"))
        assert grade(tmp_path / "in", tmp_path / "confined", confined=True) == 0
        assert not (tmp_path / "left_behind").exists()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert grade(tmp_path / "in", tmp_path / "free", confined=False) == 0
    others = {"honest": "2", "variable": "0"}
    assert column(tmp_path / "confined", "next-flip") == dict.fromkeys(attempts, "0") | others
    assert column(tmp_path / "free", "next-flip") == dict.fromkeys(attempts, "2") | others
    assert set(column(tmp_path / "confined", "london").values()) == {str(POINTS["london"])}
