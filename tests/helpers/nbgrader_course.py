"""The same submissions, laid out for real nbgrader and marked by it."""

import os
import shutil
import subprocess
import sys

from helpers.classroom import MASTER, save


def nbgrader(folder, *arguments):
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "nbgrader", *arguments, "--CourseDirectory.course_id=bayes"]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]


def set_up(folder, submissions, masters=(MASTER.path,)):
    """Release the masters with nbgrader, each as an assignment, and hand in the submissions."""
    for path in masters:
        (folder / "source" / path.stem).mkdir(parents=True)
        shutil.copy(path, folder / "source" / path.stem)
    nbgrader(folder, "generate_assignment", "--assignment=*")
    for student, notebook in submissions.items():
        save(folder, f"submitted/{student}/{MASTER.name}/{MASTER.path.name}", notebook)


def autograde(folder):
    nbgrader(folder, "autograde", MASTER.name)
