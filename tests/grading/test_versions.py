"""Every version is kept, and the right one counts however the downloads are run."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.classroom import grade
from helpers.term import TWO, moodle

ANN = moodle("Ann", 1)


def test_any_order_of_running_old_downloads_again_changes_nothing(term):
    rng, expected, names = random.Random(1), {}, []
    for n in range(4):
        texts = {name: f"{name} {n}" for name in rng.sample(["ann", "bo", "cy", "di"], 2)}
        names.append(f"{n}/submissions.zip")
        term.run(names[-1], {f"{name}.ipynb": term.work(text) for name, text in texts.items()})
        expected |= texts
        for name in rng.sample(names, len(names)):
            term.run(name)
            assert term.counted() == expected and set(term.notes().values()) == {""}
    assert len(term.table("files.csv")) == 8


@pytest.mark.parametrize("later", ["untouched", "blank", "damaged", "pdf"])
def test_a_copy_without_work_never_replaces_work(term, later):
    blank = term.work(None)
    blank["cells"][0]["source"] = "My name is Ann."
    blank["cells"].insert(1, term.work(None)["cells"][0])
    content = {"untouched": term.work(None), "blank": blank, "damaged": b"{", "pdf": b"%PDF"}[later]
    term.run("a.zip", {ANN: term.work("First")})
    said = term.run("a.zip", {moodle("Ann", 1, "x.pdf" if later == "pdf" else "x.ipynb"): content})
    assert term.counted() == {"Ann": "First"} and "Ann" in said


def test_a_version_with_less_in_it_counts_but_is_pointed_out(term):
    term.run("a.zip", {ANN: term.work("First")})
    term.run("b.zip", {ANN: term.work("Second", None)})
    assert term.counted() == {"Ann": "Second"} and " lacks how, " in term.notes()["Ann"]


@pytest.mark.parametrize("name", ["a.zip", "c.zip"])
def test_an_earlier_version_that_comes_again_is_put_to_the_instructor(term, name):
    term.run("a.zip", {ANN: term.work("First")})
    term.run("a.zip", {ANN: term.work("Second")})
    term.run(name, {ANN: term.work("First")})
    assert term.counted() == {"Ann": "Second"} and "came again" in term.notes()["Ann"]
    term.settle([term.code(ANN), None, "count"])
    term.run()
    assert (term.counted(), term.notes()) == ({"Ann": "First"}, {"Ann": ""})
    term.run("d.zip", {ANN: term.work("Third")})
    assert term.counted() == {"Ann": "First"} and "came after you chose" in term.notes()["Ann"]


@pytest.mark.parametrize("cure", ["count", "set aside", "delete"])
def test_two_files_at_once_wait_for_a_choice(term, cure):
    term.run(
        "in",
        {
            "ann/a.ipynb": term.work("A"),
            "ann/b.ipynb": term.work("B"),
            "ann/c.ipynb": term.work(None),
        },
        listing="ann",
    )
    assert term.counted() == {} and "2 files for one set, so none is" in term.notes()["ann"]
    if cure == "delete":
        (term.folder / "in/ann/b.ipynb").unlink()
    else:
        term.settle(["ann/a.ipynb" if cure == "count" else term.code("ann/b"), None, cure])
    term.run("in")
    assert (term.counted(), term.notes()) == ({"ann": "A"}, {"ann": ""})


def test_marked_work_goes_on_counting_while_two_later_files_wait(term):
    term.run("a.zip", {ANN: term.work("First")})
    term.run("b.zip", {ANN: term.work("A"), moodle("Ann", 1, "b.ipynb"): term.work("B")})
    assert term.counted() == {"Ann": "First"} and "still counts" in term.notes()["Ann"]


def test_a_folder_that_is_edited_between_runs(term):
    term.run("in", {"ann.ipynb": term.work("First"), "bp.ipynb": term.work("B")}, listing="ann\nbo")
    term.give("bp", 1, 2)
    (term.folder / "in/bp.ipynb").rename(term.folder / "in/bo.ipynb")
    term.run("in", {"ann.ipynb": term.work("Second")})
    assert term.counted() == {"ann": "Second", "bo": "B"} and term.column("total")["bo"] == "3"
    assert term.notes() == {"ann": "", "bo": "ok"}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("leeann_4101_900_x.ipynb", "leeann_LATE_4101_1000_x-1.ipynb"),
        ("S_al_attempt_2025-02-03-10-11-12_x.ipynb", "S_al_attempt_2025-02-04-09-00-00_x.ipynb"),
        ("1-2 - Al - Feb 3, 2025 911 PM/x.ipynb", "1-2 - Al - Feb 10, 2025 1011 AM/x.ipynb"),
    ],
)
def test_the_platforms_own_order_of_attempts_beats_the_order_of_the_runs(term, earlier, later):
    term.run("late.zip", {later: term.work("Later")})
    term.run("a.zip", {earlier: term.work("Earlier")})
    assert list(term.counted().values()) == ["Later"] and list(term.notes().values()) == [""]


def test_a_blank_copy_beside_next_weeks_work_changes_nothing(term):
    term.run("a.zip", {ANN: term.work("One")})
    term.run(
        "b.zip",
        {
            moodle("Ann", 11): term.work(None),
            moodle("Ann", 11, "b.ipynb"): term.work("Two", on=TWO),
        },
    )
    assert (term.counted(), term.counted(TWO)) == ({"Ann": "One"}, {"Ann": "Two"})


def test_runs_at_once_take_turns(term):
    names = ["ann", "bo", "cy", "di"]
    sources = [
        term.put(f"{n}.zip", {f"{name}.ipynb": term.work(name)}) for n, name in enumerate(names)
    ]
    with ThreadPoolExecutor(len(names)) as pool:
        statuses = pool.map(
            lambda source: grade(source, term.out, solutions=term.solutions), sources
        )
    assert set(statuses) == {0} and term.counted() == {name: name for name in names}


def test_a_ledger_from_the_future_is_left_alone(term):
    term.run("a.zip", {ANN: term.work("A")})
    (term.out / ".marking/ledger.json").write_text('{"format": 99}')
    assert "a newer version" in term.run("a.zip", status=1)
    assert term.page(".marking/ledger.json") == '{"format": 99}'


@pytest.mark.parametrize("other", ["cut short", "answers alone"])
def test_a_total_is_not_final_while_a_notebook_beside_it_cannot_be_marked(term, other):
    if other == "cut short":
        work, beside = term.work("Draft"), json.dumps(term.work("Final")).encode()[:-9]
    else:
        work, beside = term.work("So.", None), {"cells": [{"cell_type": "raw", "source": "Thus."}]}
    term.run("a.zip", {ANN: work, moodle("Ann", 1, "other.ipynb"): beside})
    assert term.notes() == {"Ann": f"{term.code('other')} came with it, and cannot be marked"}
    term.settle([term.code("other"), None, "set aside"])
    term.run()
    assert term.notes() == {"Ann": ""}


@pytest.mark.parametrize("path", ["leeann_4102_{}_x.ipynb", "leeann/{}.ipynb"])
def test_next_weeks_work_does_not_clear_a_damaged_file_that_came_alone(term, path):
    term.run("a.zip", {"bo.ipynb": term.work("B")})
    term.run("late.zip", {path.format(900): b"{"})
    assert "damaged" in term.run("b.zip", {path.format(950): term.work("Two", on=TWO)})
    assert "damaged" not in term.run("c.zip", {path.format(990): term.work("One")})


@pytest.mark.parametrize("order", [1, -1])
def test_a_pdf_that_comes_apart_from_its_notebook_may_hold_a_blank_answer(term, order):
    term.run("a.zip", {"bo.ipynb": term.work("B")})
    for name, content in [("ann.ipynb", term.work(None, "So.")), ("ann.pdf", b"%PDF")][::order]:
        term.run("late.zip", {name: content})
    assert term.notes()["ann"] == "why: is blank, but may be answered in ann.pdf"


def test_zeros_for_missing_work_do_not_hold_once_a_pdf_has_come(term):
    term.run("a.zip", {moodle("Bo", 2): term.work("B")}, listing="Ann\nBo")
    term.give("Ann", 0, 0)
    term.run("late.zip", {moodle("Ann", 1, "scan.pdf"): b"%PDF"})
    assert term.column("total")["Ann"] == "" and "changed after" in term.notes()["Ann"]
