"""The platforms' own exports come back with final marks in them, and nothing else changed."""

import csv
import io
import re
import zipfile

import pytest
from helpers.term import ONE, TWO, moodle, worksheet

PEOPLE = [
    (101, "Al Li", "a@x.example"),
    (102, "Bo Ng", "b@x.example"),
    (103, "Cy Wu", "c@x.example"),
]
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Set 1 (555),Homework 2 (556),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,10.00,(read only)
"Li, Al",4101,S1,al,A,,,
"Ng, Bo",4102,S2,bn,A,EX,3.00,30
"Student, Test",4999,,abc,A,,,
"""


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


def test_moodles_worksheet_and_feedback_zip(term):
    listing = worksheet(*PEOPLE)
    files = {
        moodle("Al Li", 101): term.work("Al's"),
        "Bo Ng_102_assignsubmission_file_x.ipynb": term.work("Bo's"),
    }
    term.run("a.zip", files, listing=listing)
    term.give("Al Li", 7.5, 8)
    term.give("Bo Ng", 7, None)
    assert "1 left as they were, not being final: Bo Ng" in term.run()
    expected = cells(listing)
    expected[1][4] = "15.50"
    assert cells(term.page("upload/class.csv")) == expected
    with zipfile.ZipFile(term.out / f"upload/feedback_{ONE}.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    al, bo = (moodle(name, number, f"feedback_{ONE}.html") for number, name, _ in PEOPLE[:2])
    assert pages.keys() == {al, bo}
    assert "15.5 of 20<" in pages[al] and "Bo" not in pages[al] and "7 of 20 so far" in pages[bo]


def test_work_that_came_by_email_or_as_a_pdf_goes_back_too(term):
    files = {moodle("Al Li", 101): term.work("A"), moodle("Cy Wu", 103, "scan.pdf"): b"%PDF"}
    term.run("a.zip", files, listing=worksheet(*PEOPLE))
    term.run("late", {"bo_ng.ipynb": term.work("B")})
    term.give("Bo Ng", 1, 2)
    term.give("Cy Wu", 3, 4)
    term.run()
    assert [row["Grade"] for row in term.table("upload/class.csv")] == ["", "3.00", "7.00"]
    with zipfile.ZipFile(term.out / f"upload/feedback_{ONE}.zip") as archive:
        assert archive.namelist() == [moodle(n, i, f"feedback_{ONE}.html") for i, n, _ in PEOPLE]


def test_each_weeks_worksheet_keeps_its_own_set(term):
    term.run("a.zip", {moodle("Al Li", 101): term.work("One")}, listing=worksheet(*PEOPLE))
    both = {
        moodle("Al Li", 201): term.work("One"),
        moodle("Al Li", 201, "b.ipynb"): term.work("Two", on=TWO),
    }
    term.run("b.zip", both, listing=worksheet((201, *PEOPLE[0][1:])))
    term.give("Al Li", 1, 2)
    term.give("Al Li", 3, 4, on=TWO)
    term.run()
    grades = [term.table(f"upload/class-moodle-{n}.csv")[0]["Grade"] for n in (101, 201)]
    assert grades == ["3.00", "7.00"] and not (term.out / "upload/class.csv").exists()


def test_an_assignment_of_two_sets_in_another_language_beside_a_list_of_ones_own(term):
    sheet = term.file(
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert\n"
        'Teilnehmer/in101,Alan Li,a@x.example,Abgegeben - 2 Tage zu spät,,"40,00",-\n',
        "Bewertungen.csv",
    )
    files = {
        moodle("Alan Li", 101): term.work("A"),
        moodle("Alan Li", 101, "b.ipynb"): term.work("B", on=TWO),
    }
    term.run("a.zip", files, "--worksheet", sheet, listing="name,id,email\nAl Li,0071,a@x.example")
    term.give("Al Li", 10, 10)
    term.give("0071", 2.5, 0, on=TWO)
    term.run()
    assert term.table("upload/Bewertungen.csv")[0]["Bewertung"] == "22,50"
    assert term.column("handed in") == {"Al Li": "2 Tage zu spät"}
    (row,) = term.table("gradebook.csv")
    assert (row["id"], row["email"]) == ("0071", "a@x.example")


def test_marks_are_scaled_only_when_asked(term):
    term.run(
        "a.zip",
        {moodle("Al Li", 101): term.work("A")},
        listing=worksheet(*PEOPLE, maximum="100.00"),
    )
    term.give("Al Li", 7, 8)
    assert '--fill "Grade=01"' in term.run() and not (term.out / "upload/class.csv").exists()
    term.run(None, None, "--fill", "Grade=01")
    term.run()
    assert term.table("upload/class.csv")[0]["Grade"] == "75.00"


def test_canvas_gradebook(term):
    for name, n in [(ONE, 900), (TWO, 950)]:
        files = {
            f"{who}_{n}_x.ipynb": term.work(who, on=name) for who in ("lial_4101", "ngbo_4102")
        }
        term.run("submissions.zip", files, listing=GRADEBOOK)
        term.give("Li, Al", 7, 8, on=name)
        term.give("Ng, Bo", 5, 4, on=name)
    assert f"no column is named after {TWO}" in term.run()
    expected = cells(GRADEBOOK)
    expected[3][5] = "15.00"
    assert cells(term.page("upload/class.csv")) == expected
    assert "replaced for Ng, Bo (3.00)" in term.run(None, None, "--fill", "Homework 2=2")
    expected[3][6], expected[4][6] = "7.50", "4.50"
    assert cells(term.page("upload/class.csv")) == expected
    assert "must be COLUMN=SET" in term.run(None, None, "--fill", "Quiz=2", status=1)


def recipients(term, name=ONE):
    """Whose page each participant's number gets."""
    with zipfile.ZipFile(term.out / f"upload/feedback_{name}.zip") as archive:
        titles = {
            n: re.search("for (.*)</title>", archive.read(n).decode()) for n in archive.namelist()
        }
    return {int(member.split("_")[1]): title[1] for member, title in titles.items()}


@pytest.mark.parametrize("listing", [worksheet(*PEOPLE), "Al Li\nBo Ng\nCy Wu"])
def test_feedback_never_goes_to_one_who_handed_in_anothers_work(term, listing):
    files = {moodle("Al Li", 101): term.work("Bo's"), moodle("Cy Woo", 103): term.work("Cy's")}
    term.run("a.zip", files, listing=listing)
    term.settle([term.code("Al Li"), "Bo Ng"], [term.code("Cy Woo"), "Cy Wu"])
    said = term.run()
    if "Participant" in listing:
        assert recipients(term) == {102: "Bo Ng", 103: "Cy Wu"}
    else:
        assert recipients(term) == {103: "Cy Wu"} and f"Bo Ng, {ONE}: no folder is theirs" in said


def test_a_partner_and_a_latecomer_get_feedback_under_their_own_numbers(term):
    term.run("a.zip", {moodle("Al Li", 101): term.work("Ours")}, listing=worksheet(*PEOPLE))
    term.settle([term.code("Al Li"), "Al Li; Bo Ng"])
    term.run("b.zip", {moodle("Cy Wu", 203): term.work("By next week's box")})
    assert recipients(term) == {101: "Al Li; Bo Ng", 102: "Al Li; Bo Ng", 103: "Cy Wu"}


def test_a_file_that_passes_between_anonymous_students_earns_the_sender_nothing(term):
    listing = "Identifier,Status,Grade,Maximum Grade,Modified\n"
    listing += "".join(f"Participant {n},Submitted,,20.00,-\n" for n in (101, 102))
    term.run("a.zip", {moodle("Participant", 101): term.work("Hers")}, listing=listing)
    term.settle([term.code("101"), "Participant 102"])
    term.run()
    term.give("Participant 102", 3, 4)
    term.run()
    assert [row["Grade"] for row in term.table("upload/class.csv")] == ["", "7.00"]
    assert recipients(term) == {102: "Participant 102"}
