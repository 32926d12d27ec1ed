"""`course add`."""

import argparse
import shutil

import nbformat
import pytest
from helpers.classroom import MASTER

from course.teaching import adding, masters
from course.teaching.check import NotAttempted
from course.teaching.ready_made import TEMPLATES


def add(folder, *arguments):
    parser = argparse.ArgumentParser()
    adding.add_to(parser.add_subparsers())
    options = parser.parse_args(["add", *arguments, "--solutions", str(folder)])
    return options.run(options)


def test_every_kind_passes_as_it_stands_and_fails_blank(tmp_path):
    add(tmp_path / "new", "quiz", "first", "--new", "--points", "0.5")
    for kind in TEMPLATES:
        add(tmp_path / "new", "quiz", f"a-{kind}", "--kind", kind)
    master = masters.load(tmp_path / "new" / "quiz.ipynb")
    nbformat.validate(nbformat.read(master.path, 4))
    assert [p.points for p in master.problems] == [0.5, 2, 2, 2, 2, 2]
    assert "## 6. A written (2 points)" in master.released[-2]
    solved, blank = {}, {}
    for cell, released in zip(master.cells, master.released, strict=True):
        if cell.cell_type != "code":
            continue
        exec(cell.source, solved)
        if masters.role(cell) == "test":
            with pytest.raises(NotAttempted):
                exec(cell.source, blank)
        else:
            exec(released, blank)


def test_a_set_is_found_by_number_and_keeps_its_cells(tmp_path):
    path = shutil.copy(MASTER.path, tmp_path)
    add(tmp_path, "2", "extra")
    assert nbformat.read(path, 4).cells[:-4] == MASTER.cells


def test_a_notebook_without_a_set_up_cell_gets_one(tmp_path):
    notebook = nbformat.v4.new_notebook(nbformat_minor=4)
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    add(tmp_path, "mine", "odds")
    nbformat.validate(nbformat.read(tmp_path / "mine.ipynb", 4))
    assert "import Case, check" in masters.load(tmp_path / "mine.ipynb").released[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["02", "survey"], "already uses the name 'survey'"),
        (["02", "next_success"], "already uses"),
        (["02", "total"], "already uses"),
        (["02", "my odds"], "cannot be an id"),
        (["02", "lambda"], "cannot be an id"),
        (["02", "odds", "--points", "nan"], "points must be"),
        (["03", "odds"], "pass --new"),
        ([MASTER.name, "odds", "--new"], "exists already"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, arguments, words):
    shutil.copy(MASTER.path, tmp_path)
    with pytest.raises(ValueError, match=words):
        add(tmp_path, *arguments)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [MASTER.path.read_bytes()]
