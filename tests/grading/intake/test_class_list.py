"""Class lists as people and platforms save them."""

import openpyxl
import pytest

from course.grading.intake import class_list


def read(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, "utf-8", newline="")
    return class_list.read(tmp_path / "class.csv")


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\r\nBo de Chen\r\n",
        "Name\nAnn  Lee\n\nBo de Chen",
        "\n\nname\temail\n Ann Lee \tas@x.example\n\nBo de Chen\tbc@x.example\n",
        "Spring\nFirst name;Last name;Email\nAnn;Lee;a@x.example\nBo;de Chen;b@x.example\n",
        "id,name,email\nS101,Ann Lee,a@x.example\nS102,Bo de Chen,b@x.example\n",
        "name,id\nAnn Lee,1\nname,id\nBo de Chen,2\nAnn Lee,1\n",
    ],
)
def test_lists_of_ones_own(tmp_path, text):
    found = read(tmp_path, text)
    assert ([person.name for person in found.people], found.platform) == (
        ["Ann Lee", "Bo de Chen"],
        "",
    )


@pytest.mark.parametrize(
    ("text", "name", "late", "grade"),
    [
        (
            "ID,Vollständiger Name,E-Mail-Adresse\nTeilnehmer/in101,Ann Lee,a@x.example\n",
            "Ann Lee",
            "",
            None,
        ),
        (
            "Identifiant;Nom complet;Numéro;Courriel;Statut;Note;Note maximale;Modifiable;Date\n"
            "Participant 101;Ann Lee;77;a@x.example;Remis - 2 jours en retard;;20,00;Oui;-\n",
            "Ann Lee",
            "2 jours en retard",
            5,
        ),
        (
            "識別子,ステータス,評点,最大評点,変更,最終更新\n参加者101,提出済み,,20.00,Yes,-\n",
            "参加者101",
            "",
            2,
        ),
        (
            "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\n"
            "Participant 101,Submitted for grading - 3 hours late,,20.00,-\n",
            "Participant 101",
            "3 hours late",
            2,
        ),
    ],
)
def test_moodles_worksheet_in_any_language(tmp_path, text, name, late, grade):
    found = read(tmp_path, text)
    (person,) = found.people
    assert (person.name, person.number, person.late) == (name, "101", late)
    assert (found.platform, found.grade_column) == ("moodle", grade)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann Lee,a@x.example\n", "needs a row of headings"),
        ("Vorname;Nachname\nAnn;Lee\n", "needs a row of headings"),
        ("1001\tAnn Lee\n", "needs a row of headings"),
        ("ID,Vorname,Nachname\n1,Ann,Lee\n", "which columns hold the name"),
        ("Name,First name\nLee,Ann\n", "which columns hold the name"),
        ("Student,Name\n1001,Ann Lee\n", "which columns hold the name"),
        ("Identifier,Full name,Grade,Maximum Grade\nTotal,,3,20\n", "not as Moodle wrote it"),
        ("name,email\n", "lists no students"),
        ("", "lists no students"),
        ("A\0n\0n\0", "not UTF-8"),
    ],
)
def test_an_unclear_list_gets_a_message(tmp_path, text, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, text)


def test_a_workbook_with_a_class_on_each_of_two_sheets_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the term"])
    for title in ("Monday", "Friday"):
        sheet = book.create_sheet(title)
        sheet.append(["name", "id"])
        sheet.append([f"{title}'s child", 1001])
        book.save(tmp_path / f"{title}.xlsx")
    (person,) = class_list.read(tmp_path / "Monday.xlsx").people
    assert (person.name, person.ids) == ("Monday's child", {"id": "1001"})
    with pytest.raises(ValueError, match="'Monday' or 'Friday'"):
        class_list.read(tmp_path / "Friday.xlsx")
