"""A marks folder of format 1 carries on whole.

format_1.zip was made by release 0.1.0 from its own masters and students' copies. It holds three
downloads, a resubmission, a damaged file, loosely spelt names, a project, hand marks (one for an
answer that has changed since, one that no run has read yet), and the masters without their outputs.
"""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from helpers.classroom import grade, marks
from helpers.kernel import ROOT

ONE, TWO = "01_ch1_bayesian_probability", "02_ch2_one_parameter_on_a_grid"


def by_place(out):
    return {(row.pop("student"), row.pop("set")): row for row in marks(out)}


def numbers(rows):
    return {
        (place, column): value
        for place, row in rows.items()
        for column, value in row.items()
        if value and column not in ("status", "handed in")
    }


@pytest.mark.parametrize("masters", ["old", "new"])
def test_a_folder_of_format_1_carries_on(tmp_path, masters):
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path)
    out, solutions = tmp_path / "marks", (tmp_path if masters == "old" else ROOT) / "solutions"
    before, workbook = by_place(out), (out / "manual_marks.xlsx").read_bytes()
    expected = numbers(before) | {
        (("Ann Lee", TWO), "stopping"): "2",
        (("Ann Lee", TWO), "total"): "4",
    }
    for source in ("week2.zip", "week1.zip", None):  # the second has Bob's earlier version
        assert grade(source and tmp_path / source, out, solutions=solutions) == 0
        after = by_place(out)
        assert after.keys() == before.keys() and numbers(after) == expected
        assert after["Ann Lee", ONE]["status"] == after["Di Fox", "project"]["status"] == "ok"
        assert after["Bob Ray", ONE]["status"] == "rumour: changed after it was marked by hand"
        assert "only a near match" in after["José Núñez", ONE]["status"]
        assert "damaged" in after["Cy Dunn", ""]["status"]
    assert (out / "manual_marks.xlsx").read_bytes() == workbook
    page = (out / "feedback/Ann_Lee.html").read_text("utf-8")
    assert all(text in page for text in ("say which weights", "A good start.", "is an average"))
    assert marks(out, "gradebook.csv")[0]["email"] == "ann@uni.example"

    book = openpyxl.load_workbook(out / "manual_marks.xlsx")
    book.active.append(["Bob Ray", 1, "rumour", 3])
    sheet = book.create_sheet("files")
    sheet.append(["file", "student", "action"])
    sheet.append(["José Núñez", "José Núñez"])
    book.save(out / "manual_marks.xlsx")
    assert grade(None, out, solutions=solutions) == 0
    after = by_place(out)
    assert [after[name, ONE]["status"] for name in ("Bob Ray", "José Núñez")] == ["ok", "ok"]
    assert [after[name, ONE]["total"] for name in ("Bob Ray", "José Núñez")] == ["7", "6"]
