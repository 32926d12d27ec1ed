"""Work goes to the student that the platform or the class list names, and to nobody else."""

import openpyxl
import pytest
from helpers.term import ONE, TWO, moodle, worksheet

UNLISTED = "matches nobody on the class list"
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Set 1 (555)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Wang, Wei",4102,S2,ww1,A,
"Wang, Wei",4103,S3,ww2,A,
"Lee, Ann",4104,S4,alee,A,
"Student, Test",4999,,abc,A,
"""


@pytest.mark.parametrize(
    ("source", "paths", "students"),
    [
        ("in.zip", ["all/ann.ipynb", "all/bo_hw2 (2).ipynb"], ["ann", "bo"]),
        ("in.zip", [f"ann/exercises/{ONE}.ipynb"], ["ann"]),
        ("ann.zip", [f"exercises/{ONE}.ipynb"], ["ann"]),
        ("ann.zip", ["exercises/x.ipynb"], ["ann"]),
        ("ann_hw1", [f"{ONE}.ipynb"], ["ann"]),
        ("in.zip", ["week2/ann.ipynb"], ["ann"]),
        ("in.zip", ["ann_01.ipynb", "01-bo.ipynb", f"cy {ONE}-Copy1.ipynb"], ["ann", "bo", "cy"]),
        ("in.zip", ["s_01.ipynb", "s_02.ipynb", "s_03.ipynb"], ["s_01", "s_02", "s_03"]),
        ("in.zip", ["ann_2025_1001_a.ipynb", "bo_2025_1001_a.ipynb"], ["ann", "bo"]),
        ("in.zip", ["liwei_101_901_a.ipynb", "liwei_102_902_a.ipynb"], ["liwei 101", "liwei 102"]),
        (
            "in.zip",
            ["anon_aB3x9_901_a.ipynb", "LATE_anon_Qq7Zp_902_a.ipynb"],
            ["anon aB3x9", "anon Qq7Zp"],
        ),
        ("in.zip", ["Ann Lee_7_assignsubmission_file_a.ipynb"], ["Ann Lee"]),
        ("in.zip", [moodle("Participant", 7)], ["Participant 7"]),
        (
            "in.zip",
            [moodle("Team A", 7), "Default group_assignsubmission_file/a.ipynb"],
            ["Team A", "Default group"],
        ),
        (
            "in.zip",
            [f"Set_1_{u}_attempt_2025-02-03-10-11-12_a.ipynb" for u in ("al", "b_ray")],
            ["al", "b_ray"],
        ),
        ("in.zip", ["1235-5678 - Bob Ray-Li - Feb 3, 2025 1011 AM/a.ipynb"], ["Bob Ray-Li"]),
    ],
)
def test_whose_file_it_is_without_a_class_list(term, source, paths, students):
    term.run(source, {path: term.work(path) for path in paths})
    assert term.counted() == dict(zip(students, paths, strict=True))


def test_two_files_that_name_nobody_are_not_one_students(term):
    for text in "AB":
        term.run("late.zip", {"Untitled.ipynb": term.work(text)})
    assert sorted(term.counted().values()) == ["A", "B"]
    assert set(term.notes().values()) == {"nothing in its path names a student"}


def test_names_that_differ_in_any_mark_are_different_people(term):
    names = ["राम", "रमा", "Lê Vân", "Lê Văn", "Weiß", "Weiss", "Li An", "Lian", "An Li"]
    files = {moodle(name, n): term.work(name) for n, name in enumerate(names)}
    term.run("a.zip", files, listing="\n".join(names))
    assert term.counted() == {name: name for name in names}
    assert len(list((term.out / "feedback").iterdir())) == len(names)


@pytest.mark.parametrize(
    "path",
    [
        moodle("Maria Rossi", 3),
        moodle("María Garcia", 3),
        moodle("Garcia Maria", 3),
        moodle("Maria Garcia Lopez", 3),
        moodle("Di Fox", 3, "Maria Garcia.ipynb"),
        "maria.ipynb",
        "maria_garcia_redo.ipynb",
        "rossimaria_1001_9001_x.ipynb",
    ],
)
def test_a_near_match_never_takes_a_listed_students_place(term, path):
    listing = "name,id,email\nMaria Garcia,1001,maria@x.example\n"
    term.run("a.zip", {moodle("Maria Garcia", 1): term.work("Hers")}, listing=listing)
    term.run("late.zip", {path: term.work("Another's")})
    assert term.counted()["Maria Garcia"] == "Hers"
    (other,) = term.notes().keys() - {"Maria Garcia"}
    assert term.notes()[other].startswith(UNLISTED)


@pytest.mark.parametrize(
    "path",
    [
        moodle("Ann OLee", 3),
        "oleeann_4104_9001_x.ipynb",
        "ann_olee_hw1.ipynb",
        "1001/x.ipynb",
        "Set 1_al_attempt_2025-02-03-10-11-12_x.ipynb",
        "1235-5678 - Ann O'Lee - Feb 3, 2025 1011 AM/x.ipynb",
    ],
)
def test_exact_matches(term, path):
    listing = "Last name,First name,ID,Username\nO'Lee,Ann,1001,al\nRay,Bob,1002,br\n"
    term.run("a.zip", {path: term.work("Hers")}, listing=listing)
    assert term.notes() == {"Ann O'Lee": "", "Bob Ray": "not submitted"}


def test_a_suggestion_is_settled_once_for_the_term(term):
    said = term.run(
        "a.zip", {moodle("Jose Nunez", 1): term.work("One")}, listing="José Núñez\nAl Li"
    )
    assert "(is it José Núñez?)" in said
    term.give("Jose Nunez", 7, 8)
    term.settle(["Jose Nunez", "José Núñez"])
    term.run("b.zip", {moodle("Jose Nunez", 11): term.work("Two", on=TWO)})
    term.run()
    assert term.column("total") == {"José Núñez": "15", "Al Li": ""}
    assert term.notes()["José Núñez"] == "ok" and term.counted(TWO) == {"José Núñez": "Two"}
    assert not (term.out / "feedback/Jose_Nunez.html").exists()


def test_moodles_number_changes_with_the_set_but_not_within_one(term):
    term.run(
        "a.zip", {moodle("Wei Wang", 101): term.work("A"), moodle("Al Li", 103): term.work("C")}
    )
    term.run("late.zip", {moodle("Wei Wang", 102): term.work("B")})
    assert term.counted() == {"Wei Wang": "A", "Wei Wang 102": "B", "Al Li": "C"}
    term.run(
        "b.zip", {moodle(n, i): term.work(n, on=TWO) for n, i in [("Wei Wang", 7), ("Al Li", 8)]}
    )
    assert term.notes(TWO) == {
        "Al Li": "",
        "Wei Wang 7": "may or may not be an earlier student of this name",
    }
    term.settle(["Wei Wang 102", "Wei Wang"])  # the same student after all, by another drop box
    term.run()
    assert term.counted() == {"Wei Wang": "B", "Al Li": "C"}
    assert term.notes(TWO) == {"Al Li": "", "Wei Wang": ""}


def test_once_a_namesake_is_confirmed_the_name_alone_decides_nothing(term):
    term.run("a.zip", {moodle("Wei Wang", 101): term.work("A")}, listing="Wei Wang\nWei Wang Jr")
    term.run("late.zip", {moodle("Wei Wang", 102): term.work("B")})
    term.settle(["Wei Wang 102", "Wei Wang Jr"])
    term.run("b.zip", {moodle("Wei Wang", 7): term.work("C", on=TWO)})
    assert term.counted() == {"Wei Wang": "A", "Wei Wang Jr": "B"}
    assert term.notes(TWO)["Wei Wang 7"] == "may or may not be Wei Wang"


def test_a_username_that_ends_in_anothers_is_not_taken_for_it(term):
    path = "Set 1_b_ray_attempt_2025-02-03-10-11-12_x.ipynb"
    term.run("a.zip", {path: term.work("A")}, listing="name,username\nAl Ray,ray\nBo Ray,b_ray")
    assert term.notes()["ray"] == "may or may not be Al Ray or Bo Ray"


def test_worksheets_tell_namesakes_apart_all_term(term):
    one, two = "Wei Wang (ww1@x.example)", "Wei Wang (ww2@x.example)"
    for name, numbers in [(ONE, (101, 102)), (TWO, (202, 201))]:
        listing = worksheet(
            *((n, "Wei Wang", f"ww{i}@x.example") for i, n in enumerate(numbers, 1))
        )
        files = {moodle("Wei Wang", n): term.work(str(n), on=name) for n in numbers}
        term.run("submissions.zip", files, listing=listing)
    assert term.counted() == {one: "101", two: "102"}
    assert term.counted(TWO) == {one: "202", two: "201"}


def test_a_number_that_the_worksheet_lacks_is_not_a_listed_namesake(term):
    listing = worksheet((101, "Wei Wang", "w@x.example"), (103, "Al Li", "a@x.example"))
    files = {moodle("Wei Wang", 102): term.work("B"), moodle("Al Li", 103): term.work("C")}
    term.run("a.zip", files, listing=listing)
    assert term.notes()["Wei Wang"] == "not submitted"
    assert term.notes()["Wei Wang 102"] == "may or may not be Wei Wang"


def test_anonymous_marks_pass_to_the_names_when_they_are_revealed(term):
    term.run("a.zip", {moodle("Participant", n): term.work(str(n)) for n in (101, 102)})
    term.give("Participant 101", 1, 2)
    term.give("Participant 102", 3, 4)
    term.run(listing=worksheet((102, "Al Li", "a@x.example"), (101, "Bo Ng", "b@x.example")))
    for _ in range(2):
        assert term.column("total") == {"Al Li": "7", "Bo Ng": "3"}
        assert set(term.notes().values()) == {"ok"}
        term.run()


def test_a_groups_number_is_not_a_participants(term):
    listing = (
        "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Modified\n"
        "Participant 7,Al Li,a@x.example,No submission,Team B,,20.00,-\n"
        "Participant 8,Bo Ng,b@x.example,Submitted,Team A,,20.00,-\n"
        "Participant 9,Cy Wu,c@x.example,Submitted,Team A,,20.00,-\n"
    )
    term.run("a.zip", {moodle("Team A", 7): term.work("Ours")}, listing=listing)
    term.give("Bo Ng; Cy Wu", 6, 7)
    term.enter(["Cy Wu", 1, "how", 2])
    assert "send each their own page" in term.run()
    assert term.column("total") == {"Al Li": "", "Bo Ng": "13", "Cy Wu": "8"}
    assert [r["Grade"] for r in term.table("upload/class.csv")] == ["", "13.00", "8.00"]
    assert term.page("written_answers.html").count("Ours") == 2  # once for each problem


def test_canvas_ids_decide_whatever_the_name(term):
    paths = [
        "wangwei_4102_901_x",
        "wangwei_LATE_4103_902_x-1",
        "rayann_4104_903_x",
        "leeann_777_904_x",
    ]
    term.run("a.zip", {f"{p}.ipynb": term.work(p) for p in paths}, listing=GRADEBOOK)
    students = ["Wang, Wei (4102)", "Wang, Wei (4103)", "Lee, Ann", "leeann"]
    assert term.counted() == dict(zip(students, paths, strict=True))
    assert [s for s, when in term.column("handed in").items() if when == "late"] == [students[1]]
    ann = next(row for row in term.table("gradebook.csv") if row["student"] == "Lee, Ann")
    assert (ann["id"], ann["username"], ann["canvas id"]) == ("S4", "alee", "4104")


def test_a_file_can_go_to_a_pair_or_to_another_student(term):
    files = {
        "ann/x.ipynb": term.work("Ours"),
        "cy/a.ipynb": term.work("Cy's"),
        "cy/b.ipynb": term.work("Di's"),
    }
    term.run("a.zip", files, listing="ann\nbo\ncy\ndi")
    term.settle([term.code("ann/x"), "ann; bo"], ["cy/b.ipynb", "di"])
    term.run(
        "b.zip", {"ann.ipynb": term.work("Ours, again"), "ann/y.ipynb": term.work("Mine", on=TWO)}
    )
    assert term.counted() == {"ann; bo": "Ours, again", "cy": "Cy's", "di": "Di's"}
    assert term.counted(TWO) == {"ann": "Mine"}


def test_rulings_that_cannot_be_used_are_named_by_row(term):
    term.run("a.zip", {"ann.ipynb": term.work("A")}, listing="ann\nbob")
    term.settle(["file-0", "ann"], ["ann", "bobb"], ["ann", None, "delete"])
    said = term.run(status=1)
    for words in (
        "row 2: no file",
        "row 3: no student is called 'bobb' (is it bob?)",
        "row 4: the action",
    ):
        assert words in said
    assert term.counted() == {"ann": "A"}


def test_a_groups_work_stays_with_the_members_that_it_had(term):
    listing = "name,id,group\nAl,1,Red\nBo,2,{}\nCy,3,{}\n"
    term.run("a.zip", {moodle("Red", 7): term.work("One")}, listing=listing.format("Red", "Blue"))
    term.give("Al; Bo", 3, 4)
    files = {moodle("Red", 7): term.work("Two", on=TWO)}
    assert "groups have changed" in term.run("b.zip", files, listing=listing.format("Blue", "Red"))
    assert "groups have changed" not in term.run("a.zip", listing=listing.format("Blue", "Red"))
    assert (term.counted(), term.counted(TWO)) == ({"Al; Bo": "One"}, {"Al; Cy": "Two"})
    assert term.column("total") == {"Al": "7", "Bo": "7", "Cy": ""}


def test_a_groups_lateness_is_kept(term):
    listing = (
        "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Modified\n"
        "Participant 8,Bo Ng,b@x.example,Submitted - 2 days late,Team A,,20.00,-\n"
    )
    term.run("a.zip", {moodle("Team A", 7): term.work("Ours")}, listing=listing)
    assert term.column("handed in") == {"Bo Ng": "2 days late"}


def test_an_old_worksheets_number_and_part_of_a_name_identify_nobody(term):
    listing = worksheet((1, "Maria Garcia", "m@x.example"), (2, "Zoë Li", "z@x.example"))
    term.run("a.zip", {moodle("Maria Garcia Paz", 1): term.work("Hers")}, listing=listing)
    files = {moodle("Maria Rossi", 1): term.work("Other"), moodle("Zoe Li", 2): term.work("Late")}
    term.run("b.zip", files)
    assert term.counted() == {"Maria Garcia": "Hers", "Maria Rossi": "Other", "Zoë Li": "Late"}


def test_blackboards_usernames_are_exact_and_typed_text_is_not_lost(term):
    path = "Set 1_{}_attempt_2025-02-03-10-11-12{}".format
    files = {path(name, "_x.ipynb"): term.work(name) for name in ("a.li", "a-li")}
    term.run("a.zip", files | {path(name, ".txt"): b"Typed." for name in ("a.li", "bo")})
    assert term.counted() == {"a.li": "a.li", "a-li": "a-li"}
    assert term.notes("").keys() == {"bo"}


def test_a_student_with_one_name_is_not_a_hidden_folder(term):
    term.run("a.zip", {moodle(". Sukarno", 1): term.work("A"), moodle("._Al", 2): b"Finder's"})
    assert term.counted() == {". Sukarno": "A"} and len(term.table("files.csv")) == 1


def test_a_name_that_two_students_have_is_settled_for_each_file(term):
    term.run("a.zip", {"Li Na.ipynb": term.work("A")}, listing="name,id\nLi Na,s1\nLi Na,s2")
    book = openpyxl.load_workbook(term.out / "manual_marks.xlsx")
    book["files"]["B2"] = "s1"
    book.save(term.out / "manual_marks.xlsx")
    term.run("b.zip", {"Li Na.ipynb": term.work("B", on=TWO)})
    assert (term.counted(), term.counted(TWO)) == ({"Li Na (s1)": "A"}, {"Li Na": "B"})
