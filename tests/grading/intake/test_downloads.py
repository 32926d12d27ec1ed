"""Every file of a download is accounted for, and a download past the limits is refused."""

import json
import zipfile

import pytest
from helpers.kernel import ROOT
from helpers.term import ONE, TWO, moodle, write_master


def test_every_file_is_accounted_for(term):
    lecture = next((ROOT / "lectures").glob("02_*.ipynb"))
    attempt = "Set 1_ed_attempt_2025-02-03-10-11-12"
    files = {
        "ann/x.ipynb": term.work("A"),
        "ann/notes.pdf": b"%PDF-1",
        "ann/.ipynb_checkpoints/x-checkpoint.ipynb": term.work("Old"),
        "bo.pdf": b"%PDF-2",
        "cy.ipynb": lecture.read_bytes(),
        "di.zip": b"PK",
        f"{attempt}_x.ipynb": term.work("E"),
        f"{attempt}.txt": b"Name: Ed",
    }
    said = term.run("a.zip", files)
    rows = {row["path"]: row for row in term.table("files.csv")}
    assert {path: row["outcome"].partition(":")[0] for path, row in rows.items()} == {
        "ann/x.ipynb": "counts",
        "ann/notes.pdf": "kept with the student's work",
        "bo.pdf": "is not a notebook",
        "cy.ipynb": f"is the lecture {lecture.stem}, not an exercise set",
        "di.zip": "is a zip that cannot be opened",
        f"{attempt}_x.ipynb": "counts",
        f"{attempt}.txt": "is the platform's own",
    }
    assert "checkpoints, which are skipped: 1" in said
    assert (term.out / rows["bo.pdf"]["copy"]).read_bytes() == b"%PDF-2"
    assert term.notes("").keys() == {"bo", "cy", "di"}


def test_an_unreadable_file_bears_only_on_its_own_set_and_clears_when_that_comes(term):
    cut_short = json.dumps(term.work("B")).encode()[:-40]
    term.run(
        "w.zip", {moodle("Al", 1): term.work("A"), moodle("Bo", 2): cut_short}, listing="Al\nBo"
    )
    term.run("w.zip", {moodle("Al", 11): term.work("A", on=TWO)})
    assert term.notes()["Bo"] == "no readable submission"
    assert term.notes(TWO)["Bo"] == "not submitted"
    assert "damaged" in term.run("b.zip", {moodle("Bo", 12): term.work("B", on=TWO)})
    assert "damaged" not in term.run("c.zip", {moodle("Bo", 2): term.work("B")})
    assert "damaged" not in term.run("w.zip") and not term.notes("")


def test_a_notebook_is_marked_once_its_master_is_there(term):
    notebook = term.work("A", on=TWO)
    (term.solutions / f"{TWO}.ipynb").unlink()
    assert "matches no exercise set" in term.run("a.zip", {"ann.ipynb": notebook})
    write_master(term.solutions, TWO, ("when", "where"))
    term.run()
    assert term.counted(TWO) == {"ann": "A"}


def test_a_students_whole_folder_in_a_zip_in_the_platforms_zip_in_a_folder(term):
    own = {
        f"exercises/{ONE}.ipynb": term.work("A"),
        f"exercises/{TWO}.ipynb": term.work(None, on=TWO),
    }
    inner = term.put("own.zip", own | {"README.txt": b"Hello"}).read_bytes()
    outer = term.put("outer.zip", {moodle("Al", 1, "own.zip"): inner}).read_bytes()
    term.run("in", {"week1.zip": outer}, listing="Al\nBo")
    assert [(row["student"], row["set"]) for row in term.table()] == [("Al", ONE), ("Bo", ONE)]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["../ann.ipynb"], "leaves the folder"),
        (["/ann.ipynb"], "leaves the folder"),
        (["C:\\ann.ipynb"], "leaves the folder"),
        ([f"{i}.ipynb" for i in range(20_001)], "more than 20,000 files"),
    ],
)
def test_a_zip_past_the_limits_is_refused(term, names, words):
    assert words in term.run("in.zip", dict.fromkeys(names, b""), status=1)
    assert not term.out.exists()


def test_a_zip_that_unpacks_to_too_much_is_refused(term):
    with zipfile.ZipFile(term.folder / "in.zip", "w") as archive:
        archive.writestr("ann.ipynb", "")
        archive.filelist[0].file_size = 4_100_000_000
    assert "unpacks to more than 4 GB" in term.run("in.zip", status=1)
