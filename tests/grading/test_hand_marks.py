"""The workbook: what is read from it, and which answer each mark belongs to."""

import shutil
import subprocess

import openpyxl
import pytest
from helpers.term import TWO, moodle, worksheet

HEADINGS = ["Student", "Set", "Problem", "Mark", "Comment"]
CHANGED = "why: changed after it was marked by hand"


@pytest.mark.parametrize("read_before", [True, False])
def test_a_mark_holds_only_for_the_answer_that_was_shown(term, read_before):
    term.run("a.zip", {"ann.ipynb": term.work("Wrong", "Kept")})
    term.enter(["ann", 1, "why", 0, 10, "Not so."], ["ann", 1, "how", 9])
    if read_before:
        term.run()
    term.run("b.zip", {"ann.ipynb": term.work("Right", "Kept")})
    assert (term.column("why"), term.column("how")) == ({"ann": ""}, {"ann": "9"})
    assert term.notes() == {"ann": CHANGED} and "Not so." not in term.page("feedback/ann.html")

    term.enter(["ann", 1, "why", 8])  # beside the old row, which is no conflict
    term.run()
    assert (term.column("total"), term.notes()) == ({"ann": "17"}, {"ann": "ok"})
    term.settle([term.code("ann", "b.zip"), None, "set aside"])
    term.run()
    assert (term.column("total"), term.notes()) == ({"ann": "9"}, {"ann": "ok"})


def test_editing_a_row_gives_it_to_the_new_answer(term):
    term.run("a.zip", {"ann.ipynb": term.work("Wrong")})
    term.give("ann", 1, 2)
    term.run("b.zip", {"ann.ipynb": term.work("Right", "Wrong")})
    book = openpyxl.load_workbook(term.out / "manual_marks.xlsx")
    book["marks"]["F4"] = "Read again."
    book.save(term.out / "manual_marks.xlsx")
    term.run()
    assert (term.column("total"), term.notes()) == ({"ann": "3"}, {"ann": "ok"})


def test_zeros_for_missing_work_do_not_pass_to_work_that_comes_late(term):
    term.run("a.zip", {"bo.ipynb": term.work("B")}, listing="ann\nbo")
    term.give("ann", 0, 0)
    term.run("late.zip", {"ann.ipynb": term.work("At last")})
    assert term.column("total")["ann"] == "" and CHANGED in term.notes()["ann"]


def test_every_sheet_is_read_or_named(term):
    term.run("a.zip", {"ann.ipynb": term.work("A")})
    term.enter(["Week 2"], HEADINGS, ["Ann", "01", "Why", "2,5"], sheet="week 2")
    term.enter(["ann", 1, "how", 4], sheet="scraps")
    shutil.copy(term.out / "manual_marks.xlsx", term.out / "manual_marks (1).xlsx")
    before = (term.out / "manual_marks.xlsx").read_bytes()
    said = term.run()
    assert term.column("total") == {"ann": "2.5"}
    assert "sheet 'scraps'" in said and "manual_marks (1).xlsx" in said
    assert (term.out / "manual_marks.xlsx").read_bytes() == before


def test_rows_that_cannot_be_used_are_named(term):
    term.run("a.zip", {"ann.ipynb": term.work("A"), "=bo.ipynb": term.work("B")})
    sheet = openpyxl.load_workbook(term.out / "manual_marks.xlsx")["marks"]
    assert {(c.value, c.data_type) for c in sheet["A"][1:]} == {("ann", "s"), ("=bo", "s")}
    rows = {
        "the mark 'two' is not": ["ann", 1, "why", "two"],
        "the mark 11 is not from 0 to 10": ["ann", 1, "why", 11],
        "no student": ["dee", 1, "why", 1],
        "the problem must be": ["ann", 1, "who", 1],
        "the mark '=1+1'": ["'=bo", 1, "why", "=1+1"],
        "it gives another mark": ["ann", 1, "how", 3],
    }
    term.enter(["ann", 1, "how", 2], *rows.values())
    said = term.run(status=1)
    for n, words in enumerate(rows, start=7):
        assert f"row {n}: {words}" in said
    assert term.column("total") == {"ann": "", "'=bo": ""}


def test_later_work_gets_rows_to_paste(term):
    term.run("a.zip", {"ann.ipynb": term.work("A")})
    assert "bo\t01_odds\twhy\t\t10" in term.run("b.zip", {"bo.ipynb": term.work("B", None)})
    assert [(r["student"], r["problem"]) for r in term.table("rows_to_paste.csv")] == [
        ("bo", "why")
    ]


def test_a_lost_workbook_stops_the_run_and_its_spare_brings_it_back(term):
    term.run("a.zip", {"ann.ipynb": term.work("A")})
    term.give("ann", 3, 4)
    term.run()
    (term.out / "manual_marks.xlsx").unlink()
    assert "is missing" in term.run(status=1)
    shutil.copy(term.out / ".marking/manual_marks.xlsx", term.out)
    term.run()
    assert term.column("total") == {"ann": "7"}


@pytest.mark.ci
def test_the_workbook_after_libreoffice_has_saved_it(term):
    term.run("a.zip", {f"{name}.ipynb": term.work(name) for name in ("007", "=Zoë", "Untitled")})
    book = openpyxl.load_workbook(term.out / "manual_marks.xlsx")
    typed = {"007": ["=2+1.5", 4], "=Zoë": ['=IF(1=2,1,"")', "2,5"], "Untitled": [None, None]}
    for student, _, problem, mark, _, comment in book["marks"].iter_rows(min_row=2):
        mark.value = typed.get(student.value, [None, None])[problem.value == "how"]
        comment.value = "Two\nlines" if student.value == "007" else None
    book["files"]["B2"] = "Cy"
    book.save(term.folder / "manual_marks.xlsx")
    profile = f"-env:UserInstallation={(term.folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx:Calc MS Excel 2007 XML"]
    subprocess.run([*command, "--outdir", term.out, term.folder / "manual_marks.xlsx"], check=True)
    saved = openpyxl.load_workbook(term.out / "manual_marks.xlsx", data_only=True)
    assert saved["marks"]["D2"].value == 3.5  # which only a spreadsheet can have worked out
    term.run()
    assert term.column("total") == {"007": "7.5", "'=Zoë": "2.5", "Cy": ""}
    assert "Two<br" in term.page("feedback/007.html")


def test_a_new_photograph_under_the_old_name_needs_a_new_mark(term):
    def upload(photograph):
        notebook = {moodle("Ann Lee", 1): term.work("![](proof.png)", "In words.")}
        return notebook | {moodle("Ann Lee", 1, "proof.png"): photograph}

    term.run("week.zip", upload(b"first"))
    term.give("Ann Lee", 3, 4)
    term.run("again.zip", upload(b"first"))
    assert term.column("total") == {"Ann Lee": "7"}
    term.run("late.zip", upload(b"second"))
    assert term.notes() == {"Ann Lee": "why: changed after it was marked by hand"}
    assert term.column("total") == {"Ann Lee": "4"}
    term.enter(["Ann Lee", "01", "why", 6])
    term.run()
    assert term.column("total") == {"Ann Lee": "10"}


def test_a_new_pdf_in_place_of_a_notebook_needs_new_marks(term):
    pdf = moodle("Ann Lee", 1, "work.pdf")
    files = {pdf: b"first", moodle("Bo Ray", 2): term.work("So.")}
    term.run("week.zip", files)
    term.give("Ann Lee", 3, 4)
    term.run("again.zip", files)
    assert term.column("total")["Ann Lee"] == "7"
    term.run("late.zip", {pdf: b"second"})
    assert term.column("total")["Ann Lee"] == ""
    assert "changed after it was marked by hand" in term.notes()["Ann Lee"]


def test_a_blank_answer_beside_a_pdf_is_left_to_a_person(term):
    files = {
        moodle("Ann Lee", 1): term.work("So.", None),
        moodle("Ann Lee", 1, "scan.pdf"): b"%PDF",
        moodle("Bo Ray", 2): term.work("![](why.png)", None),
        moodle("Bo Ray", 2, "why.png"): b"PNG",
    }
    term.run("week.zip", files)
    assert term.column("how") == {"Ann Lee": "", "Bo Ray": "0"}
    assert "may be answered in scan.pdf" in term.notes()["Ann Lee"]
    assert "scan.pdf" in term.page("written_answers.html")
    term.give("Ann Lee", 3, 4)
    term.run()
    assert term.column("status")["Ann Lee"] == "ok"


def test_a_bare_name_takes_no_new_marks_once_a_namesake_has_enrolled(term):
    first, second = (11, "Li Wei", "a@x.example"), (12, "Li Wei", "b@x.example")
    listing = worksheet((1, *first[1:]))
    term.run("one.zip", {moodle("Li Wei", 1): term.work("So.")}, listing=listing)
    term.give("Li Wei", 9, 9)
    files = {moodle("Li Wei", n): term.work(f"By {n}.", on=TWO) for n in (11, 12)}
    term.run("two.zip", files, listing=worksheet(first, second))
    term.give("Li Wei", 1, 1, on=TWO)
    assert "is it Li Wei (a@x.example) or Li Wei (b@x.example)?" in term.run(status=1)
    assert set(term.column("total", TWO).values()) == {""}
    assert term.column("total")["Li Wei (a@x.example)"] == "18"


@pytest.mark.parametrize("place", ["kept", "deleted"])
def test_a_mark_for_text_in_another_cell_is_for_that_text(term, place):
    def astray(text):
        notebook = term.work("Kept", None)
        notebook["cells"].insert(0, {"cell_type": "markdown", "metadata": {}, "source": text})
        return notebook | {"cells": notebook["cells"][: None if place == "kept" else -1]}

    term.run("a.zip", {"ann.ipynb": astray("Wrong")})
    term.give("ann", 9, 1)
    term.run("b.zip", {"ann.ipynb": astray("Right")})
    assert term.notes() == {"ann": "how: changed after it was marked by hand"}


def test_a_mark_for_work_that_came_without_its_outputs_does_not_hold_once_they_come(term):
    def with_outputs(*texts):
        notebook = term.work("See below.", "Kept")
        outputs = [{"output_type": "stream", "text": text} for text in texts]
        notebook["cells"].insert(2, {"cell_type": "code", "source": "fit()", "outputs": outputs})
        return {"ann.ipynb": notebook}

    term.run("a.zip", with_outputs())
    term.give("ann", 1, 9)
    term.run("b.zip", with_outputs("0.5, in 3 s"))
    assert term.notes() == {"ann": CHANGED}
    term.enter(["ann", 1, "why", 8])
    term.run("c.zip", with_outputs("0.5, in 4 s"))
    assert (term.column("total"), term.notes()) == ({"ann": "17"}, {"ann": "ok"})


@pytest.mark.parametrize(
    ("path", "mark"),
    [
        ("Ann_1_assignsubmission_onlinetext/onlinetext.html", ""),
        (moodle("Ann", 1, "answers.txt"), ""),
        (moodle("Ann", 1, "data/flips.txt"), "0"),
    ],
)
def test_a_blank_answer_beside_typed_text_is_left_to_a_person(term, path, mark):
    term.run("a.zip", {moodle("Ann", 1): term.work("So.", None), path: b"Because."})
    assert term.column("how") == {"Ann": mark}
