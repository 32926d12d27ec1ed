"""The options of `course grade`."""

import argparse
from pathlib import Path
from typing import Any

from course.teaching import files


def add_to(commands: Any) -> None:
    """Add `grade` to the commands of `course`."""
    grade = commands.add_parser("grade", help="mark submissions")
    grade.add_argument("submissions", type=Path, metavar="SUBMISSIONS", help="a folder or a zip")
    grade.add_argument("--out", type=Path, metavar="DIR", required=True, help="where marks go")
    grade.add_argument("--class-list", type=Path, metavar="FILE", help="a .csv, .xlsx or .txt file")
    grade.add_argument("--timeout", type=float, default=30, help="seconds for a cell (default: 30)")
    grade.add_argument("--memory", type=float, default=2, help="GB for a submission (default: 2)")
    grade.add_argument(
        "--unconfined", action="store_true", help="run students' code without bubblewrap"
    )
    grade.add_argument(
        "--solutions", type=Path, metavar="DIR", help="the masters (default: solutions/)"
    )
    grade.set_defaults(run=_grade)


def _grade(options: argparse.Namespace) -> int:
    from course.grading.grade import grade
    from course.grading.running.kernels import Limits

    limits = Limits(options.timeout, options.memory, confined=not options.unconfined)
    solutions = files.solutions(options.solutions)
    return grade(options.submissions, options.out, solutions, options.class_list, limits)
