"""`course release`."""

import json
import shutil

import pytest
from helpers.classroom import MASTER, SET, save

from course.cli import main


@pytest.fixture
def solutions(tmp_path):
    shutil.copy(MASTER.path, save(tmp_path, "solutions/data/unused.csv", b"1").parents[1])
    return tmp_path / "solutions"


def release(solutions, *options):
    return main(["release", "--solutions", str(solutions), *map(str, options)])


def test_nothing_leaks_through_source_outputs_or_metadata(solutions):
    master = json.loads(MASTER.path.read_bytes())
    master["metadata"]["notes"] = "SECRET"
    for cell in master["cells"]:
        cell["metadata"]["notes"] = "SECRET"
        if cell["cell_type"] == "markdown":
            cell["attachments"] = {"a.png": {"image/png": "SECRET"}}
    before = save(solutions, MASTER.path.name, master).read_bytes()
    assert release(solutions) == release(solutions) == release(solutions, "--check") == 0
    text = (solutions.parent / "exercises" / MASTER.path.name).read_text("utf-8")
    for secret in (
        "SECRET",
        "BEGIN",
        "83 / 84",
        "(trials + 2)",
        "Rubric",
        "usual slip",
        "image/png",
        "✓",
    ):
        assert secret not in text
    assert (solutions / MASTER.path.name).read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "cell"),
    [
        ("BEGIN SOLUTION", "BEGIN SOLUTON", "4 (next-flip-answer)"),
        ("BEGIN SOLUTION", "begin solution", "4 (next-flip-answer)"),
        ("### END SOLUTION", "", "4 (next-flip-answer)"),
        ("HIDDEN TESTS", "HIDEN TEST", "5 (next-flip)"),
        ("### END HIDDEN TESTS", "", "5 (next-flip)"),
        ("MARK SCHEME", "MARKSCHEME", "6 (next-flip-why)"),
        ('"solution": true', '"solution": false', "4 (next-flip-answer)"),
        ('"grade_id": "density"', '"grade_id": "next-flip"', "9 (next-flip)"),
    ],
)
def test_a_faulty_master_fails_and_names_the_cell(solutions, capsys, old, new, cell):
    save(solutions, MASTER.path.name, MASTER.path.read_text("utf-8").replace(old, new).encode())
    assert release(solutions) == 1
    assert f"{SET}.ipynb, cell {cell}" in capsys.readouterr().err
    assert not (solutions.parent / "exercises").exists()


def test_a_changed_master_is_noticed_and_a_students_work_is_kept(solutions, capsys):
    copy = solutions.parent / "exercises" / MASTER.path.name
    original = MASTER.path.read_text("utf-8")
    release(solutions)
    (copy.parent / ".course-copies.json").unlink()  # as in a fresh clone
    save(solutions, copy.name, original.replace("sunrise", "dawn").encode())
    assert release(solutions, "--check") == 1
    assert release(solutions) == 0 and b"dawn" in copy.read_bytes()
    work = save(
        copy.parent, copy.name, copy.read_bytes().replace(b"YOUR ANSWER HERE", b"Mine")
    ).read_bytes()
    save(solutions, copy.name, original.replace("sunrise", "daybreak").encode())
    assert release(solutions) == 0 and "is kept" in capsys.readouterr().out
    assert copy.read_bytes() == work
