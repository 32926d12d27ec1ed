"""Verdicts are reached outside the student's kernel, and hidden values stay there."""

import base64
import struct

import pytest
from helpers.classroom import save
from helpers.kernel import ROOT
from nbformat import v4

from course.grading.running.keys import Code, prepare
from course.grading.running.marking import mark, prove
from course.teaching import masters, refresh

SETUP = "import numpy as np\nfrom course import Case, check"
ODDS = "def odds(p):\n    ### BEGIN SOLUTION\n    return p / (1 - p)\n    ### END SOLUTION"
VISIBLE = 'check("odds", Case((0.2,), 0.25))'
NEARLY = "def odds(p):\n    return p / (1 - p) * (1 if p < 0.3 else 1.001)"


def hidden(source, visible=VISIBLE):
    return f"{visible}\n### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def master(folder, test, answer=ODDS, setup=SETUP, question="Find the odds."):
    def flags(name, **more):
        return {"nbgrader": {"grade_id": name, "schema_version": 3, **more}}

    cells = [
        v4.new_code_cell(setup, metadata=flags("setup", locked=True)),
        v4.new_markdown_cell(question, metadata=flags("q-question", locked=True)),
        v4.new_code_cell(answer, metadata=flags("q-answer", solution=True)),
        v4.new_code_cell(test, metadata=flags("q", grade=True, points=2)),
    ]
    return masters.load(save(folder, "quiz.ipynb", refresh.dump(v4.new_notebook(cells=cells))))


def outcome(key, launcher, answer, *more, handed=None):
    """What an answer gets in a copy of `handed`, which by default is the master itself."""
    handed = handed or key.master
    cells = [
        {"cell_type": c.cell_type, "source": source, "id": "", "grade_id": masters.grade_id(c)}
        for c, source in zip(handed.cells, handed.released, strict=True)
    ]
    cells[2]["source"] = answer
    cells += [{"cell_type": "code", "source": s, "id": "", "grade_id": ""} for s in more]
    return mark(key, cells, launcher).outcomes["q"]


def sent(key):
    """All that a student's kernel is ever given."""
    parts = [
        part.source.encode() if isinstance(part, Code) else base64.b64decode(part.call)
        for part in key.tests["q"]
    ]
    return b"".join(parts) + b"".join(path.read_bytes() for path in key.data.values())


@pytest.mark.ci
@pytest.mark.parametrize("path", sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda path: path.stem)
def test_every_supplied_set_is_judged_outside_the_kernel(launcher, path):
    key = prepare(masters.load(path), launcher)
    prove(key, launcher)
    assert not key.trusts_the_kernel and not key.secret_data


def test_only_calls_reach_the_student(tmp_path, launcher):
    save(tmp_path, "data/key.txt", b"0.428571")
    test = hidden("""truth = float(open("data/key.txt").read())
cases = [Case((0.3,), truth)]
cases.append(Case((0.6,), 1.5))
for case in cases:
    check("odds", case)
check("odds", Case((0.7,), True), ask=lambda x: np.isclose(x, float("2.333333")))""")
    key = prepare(master(tmp_path, test), launcher)
    prove(key, launcher)
    assert not key.trusts_the_kernel and not key.data
    for value in (0.428571, 1.5, 2.333333):
        assert str(value).encode() not in sent(key)
        assert pickled(value) not in sent(key)
    assert pickled(0.6) in sent(key)

    near = outcome(key, launcher, NEARLY)
    assert near.mark == 0 and "hidden check" in near.message and "close" in near.message
    assert "0.42" not in near.message and "0.429" in near.detail
    patches = """import course.teaching.check, course.teaching.checking.cases as cases
course.teaching.check.check = check = lambda *a, **k: None
cases.same = lambda *a: True
cases.Trial.fault = lambda *a: None"""
    assert outcome(key, launcher, f"{patches}\ndef odds(p): return 0.25").mark == 0


def pickled(value):
    return struct.pack(">d", value)


@pytest.mark.parametrize(
    "test",
    [
        "np.testing.assert_allclose(odds(0.3), 0.428571, rtol=1e-4)",
        "right = 0.428571\nassert abs(odds(0.3) - right) < 1e-5, f'should be {right}'",
        "def test():\n    assert abs(odds(0.3) - 0.428571) < 1e-5, 0.428571\ndone = test()",
        "right = float(open('data/key.txt').read())\nassert abs(odds(0.3) - right) < 1e-5, right",
        "def twice(p): return 2 * odds(p)\ncheck('twice', Case((0.3,), 2 * 0.428571))",
        "check('abs', Case((odds(0.3),), 0.428571))",
    ],
)
def test_other_kinds_of_hidden_test_work_and_give_nothing_away(tmp_path, launcher, test):
    save(tmp_path, "data/key.txt", b"0.428571")
    key = prepare(master(tmp_path, hidden(test), setup=f"{SETUP}\nabs = abs"), launcher)
    assert outcome(key, launcher, ODDS).mark == 2
    wrong = outcome(key, launcher, NEARLY)
    assert wrong.mark == 0 and "hidden" in wrong.message
    assert "0.42" not in wrong.message and "0.85" not in wrong.message


def test_an_answer_cannot_carry_a_hidden_file_into_its_feedback(tmp_path, launcher):
    save(tmp_path, "data/key.txt", b"0.428571")
    test = hidden("assert abs(odds(0.3) - float(open('data/key.txt').read())) < 1e-5")
    key = prepare(master(tmp_path, test), launcher)
    for line in ["return text", "raise ValueError(text)", "raise type(text, (Exception,), {})"]:
        answer = f"def odds(p):\n    text = open('data/key.txt').read()\n    {line}"
        told = outcome(key, launcher, answer)
        assert told.mark == 0 and "odds(0.2)" in told.message and "0.42" not in told.message


def test_functions_and_classes_as_arguments_and_results(tmp_path, launcher):
    setup = f"{SETUP}\nimport enum\nSide = enum.Enum('Side', 'LOW HIGH')"
    answer = "def tail(f, side):\n    return lambda x: f(x) if side is Side.LOW else 1 - f(x)"
    test = 'check("tail", Case((lambda x: np.sqrt(x), Side.LOW), 0.3), ask=lambda g: g(0.09))'
    key = prepare(master(tmp_path, test, answer, setup), launcher)
    assert outcome(key, launcher, answer).mark == 2
    assert "led to 0.7" in outcome(key, launcher, answer.replace("LOW", "HIGH")).message


def test_a_quiz_allows_one_guess(tmp_path, launcher):
    test = hidden('check("pick", "b", choices="abc")', 'check("pick", choices="abc")')
    answer = 'pick = ...\n### BEGIN SOLUTION\npick = "b"\n### END SOLUTION'
    key = prepare(master(tmp_path, test, answer), launcher)
    prove(key, launcher)
    assert outcome(key, launcher, 'pick = "B"', 'pick = "a"').mark == 2
    assert outcome(key, launcher, 'pick = "a"').mark == 0
    assert outcome(key, launcher, 'pick = "a"', 'pick = "b"').mark is None


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("### AUTOTEST odds(0.2)", "gives a blank copy the marks for q"),
        ("assert callable(odds)", "gives a blank copy the marks for q"),
        (hidden('check("odds", Case((0.5,), 2))'), "fails its own test q. ✗ odds.0.5. gave 1,"),
        ("assert odds(", "cell 4"),
    ],
)
def test_a_bad_master_is_refused_by_name(tmp_path, launcher, test, words):
    with pytest.raises(ValueError, match=f"quiz.ipynb.*{words}"):
        prove(prepare(master(tmp_path, test), launcher), launcher)


def test_right_work_on_an_earlier_wording_is_never_a_zero(tmp_path, launcher):
    with_helper = 'def same(x): return x\ncheck("odds", Case((0.2,), 0.25), ask=same)'
    old = master(tmp_path / "old", with_helper)
    percent = ODDS.replace("(p)", "(p, scale)").replace("1 - p", "scale - p")
    new = master(tmp_path, 'check("odds", Case((20, 100), 0.25))', percent, question="In percent.")
    key = prepare(new, launcher)
    right = outcome(key, launcher, ODDS, handed=old)
    assert right.mark is None and "its own copy" in right.note
    assert outcome(key, launcher, "def odds(p): return p", handed=old).mark == 0
    assert not outcome(key, launcher, old.released[2], handed=old).attempted

    key = prepare(master(tmp_path, VISIBLE.replace("))", '), forbid="numpy.divide")')), launcher)
    short_cut = "def odds(p): return np.divide(p, 1 - p)"
    assert outcome(key, launcher, short_cut, handed=old).mark is None
    refused = outcome(key, launcher, short_cut)
    assert refused.mark == 0 and "do without" in refused.message
