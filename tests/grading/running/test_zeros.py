"""A zero is for an answer that was found, run, and wrong or blank. Otherwise a person looks."""

import hashlib
import json

import pytest
from helpers.classroom import POINTS, answering, cell, duplicate, insert, save, solved

from course.grading.intake.submissions import cells_of
from course.grading.running.marking import AWAITING, Result, mark

RIGHT = "def next_success(successes, trials):\n    return (successes + 1) / (trials + 2)"


def marked(key, launcher, notebook, own=None):
    return mark(key, cells_of(json.dumps(notebook).encode()), launcher, own)


def lost(result):
    """The checked problems without full marks."""
    marks = {name: result.outcomes[name].mark for name in POINTS}
    return {name: mark for name, mark in marks.items() if mark != POINTS[name]}


def with_cell(notebook, name, source, kind="code"):
    cell(notebook, name).update(source=source, cell_type=kind)
    return notebook


def reordered():
    notebook = solved(["survey"])
    notebook["cells"].reverse()
    return notebook


def stripped():
    notebook = solved(["survey"], blank=["density"])
    for each in notebook["cells"]:
        each.update(metadata={}, id=hashlib.sha1(each["id"].encode()).hexdigest()[:8])
    return notebook


def without(notebook, *names):
    notebook["cells"] = [c for c in notebook["cells"] if c["id"] not in names]
    return notebook


def blank():
    return solved(blank=["next-flip"])


def first_answer(source):
    return with_cell(solved(), "next-flip-answer", source)


def twins():
    stub = cell(blank(), "next-flip-answer")["source"]
    return duplicate(duplicate(solved(), "next-flip"), "next-flip-answer", stub)


NOTEBOOKS = {
    "reordered": (reordered(), {"survey": 0}, ""),
    "stripped": (stripped(), {"survey": 0, "density": 0}, ""),
    "tests deleted": (without(solved(["density"]), *POINTS), {"density": 0}, ""),
    "check replaced": (
        insert(solved(["density"]), "setup", "import course\ncheck = course.check = print"),
        {"density": 0},
        "",
    ),
    "blank twin": (twins(), {}, ""),
    "second thoughts": (
        duplicate(solved(), "next-flip-answer", "def next_success(s, n): return s / n"),
        {"next-flip": 0},
        "has several answers",
    ),
    "helper below": (
        insert(answering("helper()"), "london", "%matplotlib inline\ndef helper(): print('x')"),
        {},
        "",
    ),
    "constant in the test cell": (with_cell(answering("ONE"), "next-flip", "ONE = 1"), {}, ""),
    "syntax error": (first_answer("def next_success(s, n)\n    return 1"), {"next-flip": 0}, ""),
    "misspelling": (answering("sucesses"), {"next-flip": 0}, ""),
    "visible cases only": (
        first_answer("def next_success(s, n): return {7: 2 / 3, 5: 6 / 7}.get(s, 0)"),
        {"next-flip": 0},
        "",
    ),
    "wrong after an unrelated error": (
        insert(solved(["next-flip"]), "setup", "x = 1 / 0"),
        {"next-flip": 0},
        "",
    ),
    "deleted": (without(solved(), "next-flip-answer"), {"next-flip": None}, "no answer that"),
    "renamed": (first_answer(RIGHT.replace("next_", "")), {"next-flip": None}, "no answer that"),
    "in markdown": (
        with_cell(solved(), "next-flip-answer", RIGHT, "markdown"),
        {"next-flip": None},
        "no answer that",
    ),
    "beside the blank": (
        insert(blank(), "next-flip", RIGHT, "markdown"),
        {"next-flip": None},
        "may be answered in cell 6",
    ),
    "far from the blank": (
        insert(blank(), "london", RIGHT.replace("next_", "my_")),
        {"next-flip": None},
        "may be answered",
    ),
    "failed import": (
        insert(answering("math.pi"), "setup", "1 / 0\nimport math"),
        {"next-flip": None},
        "because cell 3 did",
    ),
    "half-filled list": (
        insert(answering("trials += fix[0]"), "setup", "fix = [9]\n1 / 0\nfix[0] = 0"),
        {"next-flip": None},
        "because cell 3 did",
    ),
    "missing file": (answering("open('mine.csv')"), {"next-flip": None}, "needs a file"),
    "missing package": (answering("import no_such_one"), {"next-flip": None}, "needs a package"),
    "other version": (answering("from numpy import NaN"), {"next-flip": None}, "package lacks"),
    "full disk": (answering("raise OSError(28, 'No space')"), {"next-flip": None}, "disk space"),
    "input": (answering("input()"), {"next-flip": None}, "asked for input()"),
    "exit": (answering("exit()"), {"next-flip": None}, "called exit()"),
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_an_awkward_notebook(key, launcher, name):
    notebook, marks, note = NOTEBOOKS[name]
    result = marked(key, launcher, notebook)
    assert lost(result) == marks
    notes = "".join(result.outcomes[name].note for name in POINTS)
    assert note in notes and bool(note) == bool(notes)
    assert Result.load(result.dump()) == result


def test_a_blank_copy_is_all_zeros_and_says_so(key, launcher):
    result = marked(key, launcher, solved(blank=POINTS, written=""))
    assert {(o.mark, o.attempted) for o in result.outcomes.values()} == {(0, False)}
    assert result.notes == ["nothing was attempted"]


def test_a_written_answer_is_zero_only_if_there_is_no_stray_text(key, launcher):
    words = "They agree, because the two likelihoods differ only by a constant that then cancels."
    appended = solved(written="")
    cell(appended, "title")["source"] = "".join(cell(appended, "title")["source"]) + words
    for notebook in [
        insert(solved(written=""), "picture-answer", words, "markdown"),
        with_cell(solved(written=""), "picture-answer", f"# {words}"),
        appended,
    ]:
        outcome = marked(key, launcher, notebook).outcomes["stopping"]
        assert outcome.mark is None and "may be answered" in outcome.note
        assert any(words in "".join(notebook["cells"][i]["source"]) for i in outcome.cells)
    below = insert(solved(written=""), "stopping", words, "markdown")
    assert marked(key, launcher, below).outcomes["stopping"].note == AWAITING
    drawn = with_cell(solved(written=""), "picture-answer", "x = np.arange(3)  # the axis")
    assert marked(key, launcher, drawn).outcomes["stopping"].mark == 0


def test_a_students_own_files_are_there_and_are_never_changed(key, launcher, tmp_path):
    contents = {"a.csv": b"1", "data/b.csv": b"2", "../c.csv": b"3", "mine.py": b"FOUR = 4"}
    own = {name: save(tmp_path, f"{i}", text) for i, (name, text) in enumerate(contents.items())}
    own["../../../../escaped.txt"] = own["a.csv/clash"] = own["mine.py"]
    body = """import mine
read = [open(name).read() for name in ("data/b.csv", "../c.csv")]
assert read == ["2", "3"] and mine.FOUR == 4 and open("a.csv").read()
with open("a.csv", "w") as stream: stream.write("again")"""
    assert lost(marked(key, launcher, answering(body), own)) == {}
    assert own["a.csv"].read_bytes() == b"1"
    assert not list(tmp_path.parent.rglob("escaped.txt"))


def test_matplotlib_is_loaded_when_a_notebook_first_draws(launcher):
    drawing = 'with plot.figure("A prior") as ax:\n    plot.density(ax, Beta(2, 2), color=plot.RED)'
    with launcher.kernel({}, {}) as kernel:
        assert not kernel.run("import sys\nfrom course import Beta, plot").error
        assert not kernel.run("assert 'matplotlib' not in sys.modules").error
        assert not kernel.run(f"{drawing}\nassert ax.lines").error


def test_slow_modules_are_loaded_when_they_are_used_and_a_student_gets_the_real_ones(launcher):
    with launcher.kernel({}, {}) as kernel:
        for source in (
            "import sys\nassert not sys.modules.keys() & {'scipy.fft', 'scipy.optimize'}",
            "from course import Beta\nassert 0.32 < Beta(4, 2).hdr(0.95).intervals[0][0] < 0.34",
            "import scipy.fft, scipy.stats, numpy as np\nfrom scipy.optimize import Bounds",
            "assert isinstance(Bounds(), Bounds) and np.testing.__file__ and scipy.fft.__file__",
        ):
            assert not kernel.run(source).error
