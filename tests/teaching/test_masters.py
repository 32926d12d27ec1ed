"""Folders of masters, and what the students' copy adds."""

import json
import shutil

import pytest
from helpers.classroom import MASTER, cell

from course.teaching import masters


def test_a_copy_of_a_master_is_refused_by_name_even_if_edited(tmp_path):
    shutil.copy(MASTER.path, tmp_path)
    text = MASTER.path.read_text("utf-8")
    (tmp_path / "02-Copy1.ipynb").write_text(text.replace("Exercises 02", "Mine"), "utf-8")
    with pytest.raises(ValueError, match=f"02-Copy1.ipynb and {MASTER.name}.ipynb are copies"):
        masters.load_all(tmp_path)


def test_a_check_that_is_run_first_asks_for_the_set_up_cell():
    notebook = json.loads(MASTER.student_copy())
    for problem in MASTER.problems:
        if problem.kind == "test":
            with pytest.raises(AssertionError, match="Run the set-up cell at the top first"):
                exec("".join(cell(notebook, problem.id)["source"]), {})
