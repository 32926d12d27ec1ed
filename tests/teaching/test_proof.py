"""`course release` hands out only what would work, with the files that it needs."""

import pytest
from helpers.own_sets import write_set

from course.cli import main
from course.teaching import belongings, files

HIDDEN = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"


def release(tmp_path, *options):
    return main(["release", "1", "--solutions", str(tmp_path / "solutions"), *map(str, options)])


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"answer": "return 3 * x"}, "cell 4 (double) fails on the master's own answer"),
        ({"test": HIDDEN.format("assert double(1) == 3")}, "fails on the master's own answer"),
        ({"test": "assert callable(double)"}, "cell 4 (double) passes on a blank copy"),
        ({"setup": "import os, mpmath"}, "for a student: ModuleNotFoundError: No module named 'mp"),
        ({"setup": "open('data/absent.csv')"}, "FileNotFoundError"),
        ({"setup": "open('data/week' + '1/x.csv')"}, "whole path"),
        ({"answer": "return int(open('data/week1/x.csv').read()) * x"}, "fail for a student"),
        ({"setup": f"open({__file__!r})"}, "which is only on this machine"),
        ({"prose": "![A sketch](absent.png)"}, "links to exercises/absent.png"),
        ({"prose": "[lecture](../lectures/99_absent.ipynb)"}, "links to lectures/99_absent"),
    ],
)
def test_a_set_that_would_not_work_is_refused_with_the_cause(tmp_path, capsys, parts, words):
    write_set(tmp_path / "solutions", **parts)
    files.write(tmp_path / "solutions/data/week1/x.csv", b"2")
    assert release(tmp_path, "--to", tmp_path / "week.zip") == 1
    said = capsys.readouterr().err
    assert "01_quiz.ipynb" in said and words in said
    assert not (tmp_path / "week.zip").exists()


def test_a_failing_master_does_not_reach_exercises_either(tmp_path):
    write_set(tmp_path / "solutions", answer="return x")
    assert main(["release", "--solutions", str(tmp_path / "solutions")]) == 1
    assert not (tmp_path / "exercises").exists()


def test_a_set_takes_its_data_pictures_and_modules_but_not_those_of_hidden_tests(tmp_path):
    given = ["data/week1/x.csv", "figures/a sketch.png", "tools.py"]
    for name in [*given, "data/more_x.csv", "data/hidden/x.csv", "data/unused.csv"]:
        files.write(tmp_path / "solutions" / name, b"2\n4")
    write_set(
        tmp_path / "solutions",
        setup="import pandas\nimport tools\ntable = pandas.read_csv('data/week1/x.csv')",
        test=HIDDEN.format("import mpmath\nopen('data/more_x.csv'), open('data/hidden/x.csv')"),
        prose="![A sketch](figures/a%20sketch.png) Some tests are hidden.",
    )
    assert release(tmp_path, "--to", tmp_path / "week") == 0
    folder = tmp_path / "week" / "exercises"
    found = [path.relative_to(folder).as_posix() for path in files.visible_in(folder)]
    assert found == ["01_quiz.ipynb", *given]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("read('data/x.csv')", True),
        ("read('./data/x.csv')", True),
        ("The table is in x.csv.", True),
        ("Path('data') / 'x.csv'", True),
        ("read('data/max.csv')", False),
        ("read('data/x.csv.gz')", False),
        ("read('data/week2/x.csv')", False),
    ],
)
def test_a_file_is_named_only_by_its_whole_name(tmp_path, text, named):
    files.write(tmp_path / "data" / "x.csv", b"1")
    assert bool(belongings.named_in(text, tmp_path)) == named
