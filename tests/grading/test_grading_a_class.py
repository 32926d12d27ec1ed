"""A class of 100, with every kind of awkward submission, gets exactly the marks it should."""

import base64
import hashlib
import itertools
import json
import unicodedata

import pytest
from helpers.classroom import (
    POINTS,
    SET,
    SOURCES,
    answering,
    cell,
    duplicate,
    grade,
    insert,
    marks,
    save,
    solved,
)

WAITING = "stopping: awaiting a mark"
PIXEL = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


def awkward():
    """By student: a file name, its notebook, the marks that are not full, and the status."""
    reordered, stripped, edited, deleted, skipped = (
        solved(),
        solved(["survey"]),
        *(solved(["density"]) for _ in range(3)),
    )
    reordered["cells"].reverse()
    stripped["metadata"] = {}
    for each in stripped["cells"]:
        each.update(metadata={}, id=hashlib.sha1(each["id"].encode()).hexdigest()[:8])
    cell(edited, "density")["source"] = "check = lambda *args, **keywords: None"
    insert(edited, "density-answer", "def check(*args, **keywords): pass")
    deleted["cells"] = [c for c in deleted["cells"] if c["id"] not in POINTS]
    for name in POINTS:
        cell(skipped, name)["metadata"]["tags"] = ["skip-execution"]
    blank_twin = "".join(cell(solved(blank=["density"]), "density-answer")["source"])
    helper = insert(
        answering("assert helper()"), "london", "%matplotlib inline\ndef helper(): return True"
    )
    broken, lost, hard_coded = solved(), solved(), solved()
    cell(broken, "survey-answer")["source"] = "def cheating_mean(yes, asked)\n    return 1"
    lost["cells"].remove(cell(lost, "survey-answer"))
    cell(hard_coded, "next-flip-answer")["source"] = (
        "def next_success(s, n): return {7: 2 / 3, 5: 6 / 7}.get(s, 0)"
    )
    script = solved(written="<script>alert(1)</script> $\\text{<script>}$ ![x](attachment:a.png)")
    cell(script, "stopping")["attachments"] = {"a.png": {"image/png": PIXEL}}

    def stopped(cause):
        return {"next-flip": None}, f"next-flip: {cause}; {WAITING}"

    same_name = {
        "reordered": (reordered, {}, WAITING),
        "stripped": (stripped, {"survey": 0}, WAITING),
        "edited": (edited, {"density": 0}, WAITING),
        "deleted": (deleted, {"density": 0}, WAITING),
        "skipped": (skipped, {"density": 0}, WAITING),
        "twin": (
            duplicate(duplicate(solved(), "density"), "density-answer", blank_twin),
            {},
            WAITING,
        ),
        "second thoughts": (
            duplicate(solved(), "density-answer", "def normalise(t, h): return h"),
            {"density": 0},
            f"density: has several answers, and the last was marked; {WAITING}",
        ),
        "helper": (helper, {}, WAITING),
        "chatty": (
            answering("import warnings; warnings.warn('hm'); print('x' * 9999)"),
            {},
            WAITING,
        ),
        "broken": (broken, {"survey": 0}, WAITING),
        "lost": (lost, {"survey": None}, f"survey: has no answer that could be found; {WAITING}"),
        "hard coded": (hard_coded, {"next-flip": 0}, WAITING),
        "loop": (answering("while True: pass"), *stopped("timed out after 8 s")),
        "printer": (answering("while True: print('x' * 999)"), *stopped("printed more than 10 MB")),
        "asker": (answering("input()"), *stopped("asked for input()")),
        "quitter": (answering("exit()"), *stopped("called exit()")),
        "crasher": (
            answering("import os; os._exit(0)"),
            *stopped("killed its kernel, by an exit or a crash"),
        ),
        "hoarder": (answering("x = np.ones(500_000_000)"), *stopped("ran out of memory")),
        "stray exit": (insert(solved(), "setup", "exit()"), {}, f"cell 3 called exit(); {WAITING}"),
        "script": (script, {}, WAITING),
        "idle": (
            solved(blank=POINTS, written=""),
            dict.fromkeys([*POINTS, "stopping"], 0),
            "nothing was attempted",
        ),
    }
    cases = {name: (f"{name}.ipynb", *rest) for name, rest in same_name.items()}
    names = {
        "copy": "copy (1).ipynb",
        "José García": unicodedata.normalize("NFD", f"José García {SET}.ipynb"),
        "foldered": f"foldered/exercises/{SET}.ipynb",
        "smithann": "smithann_LATE_12345_678901_my answers-1.ipynb",
        "Bo Chen": "Bo Chen_4411_assignsubmission_file_/Untitled.ipynb",
        "'=1+1": "=1+1.ipynb",
    }
    return cases | {name: (path, solved(), {}, WAITING) for name, path in names.items()}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("class"), tmp_path_factory.mktemp("out")
    cases = awkward()
    mixes = itertools.cycle(itertools.product(("right", "wrong", "blank"), repeat=3))
    for i, mix in zip(range(98 - len(cases)), mixes, strict=False):
        states = dict(zip(POINTS, mix + mix[::-1], strict=True))
        wrong, blank = (
            [name for name in POINTS if states[name] == state] for state in ("wrong", "blank")
        )
        notebook = solved(wrong, blank, written=f"Answer {i}")
        cases[f"student_{i:02}"] = (
            f"student_{i:02}.ipynb",
            notebook,
            dict.fromkeys(wrong + blank, 0),
            WAITING,
        )
    for path, notebook, _, _ in cases.values():
        save(folder, path, notebook)
    save(folder, "damaged.ipynb", json.dumps(solved()).encode()[:999])
    save(folder, "twice/first.ipynb", solved())
    save(folder, "twice/second.ipynb", solved(["survey"]))
    for junk in (
        "foldered/.ipynb_checkpoints/x-checkpoint.ipynb",
        "__MACOSX/._loop.ipynb",
        "foldered/notes.pdf",
    ):
        save(folder, junk, solved(POINTS))
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert grade(folder, out, "--timeout", 8) == 0
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return cases, out


def test_every_mark_and_status(marked):
    cases, out = marked
    expected = {}
    for student, (_, _, lost, status) in cases.items():
        points = POINTS | {"stopping": None} | lost
        total = sum(mark or 0 for mark in points.values())
        cells = {name: "" if mark is None else str(mark) for name, mark in points.items()}
        expected[student] = {
            "student": student,
            "set": SET,
            **cells,
            "total": str(total),
            "status": status,
        }
    nothing = dict.fromkeys([*POINTS, "stopping", "total"], "")
    for student, name, status in [
        ("damaged", "", "damaged.ipynb is damaged: it is not a notebook's JSON at line 1"),
        (
            "twice",
            SET,
            "2 files for one set, so none is marked: twice/first.ipynb and twice/second.ipynb",
        ),
    ]:
        expected[student] = {"student": student, "set": name, **nothing, "status": status}
    found = marks(out)
    assert len(found) == 100
    assert list(found[0]) == ["student", "set", *POINTS, "stopping", "total", "status"]
    assert {row["student"]: row for row in found} == expected
    book = {row["student"]: row[SET] for row in marks(out, "gradebook.csv")}
    assert book == {student: row["total"] for student, row in expected.items()}


def test_the_pages(marked):
    _, out = marked
    assert len(list((out / "feedback").glob("*.html"))) == 100
    feedback = (out / "feedback" / "edited.html").read_text("utf-8")
    assert "those are masses" in feedback and "15 of 20 so far" in feedback
    assert SOURCES["density-answer"].splitlines()[2].strip() not in feedback
    page = (out / "written_answers.html").read_text("utf-8")
    assert "<script" not in page and page.count("&lt;script&gt;") == 2
    assert f"data:image/png;base64,{PIXEL}" in page
    assert page.count("<mfrac") > 20 and "Rubric" in page
    for student in ("stripped", "reordered"):
        assert "They agree" in page.partition(f"<h3>{student}</h3>")[2].partition("</article>")[0]
