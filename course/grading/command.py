"""The options of `course grade`."""

import argparse
import gc
import sys
from pathlib import Path
from typing import Any

from course.teaching import files


def add_to(commands: Any) -> None:
    """Add `grade` to the commands of `course`."""
    grade = commands.add_parser("grade", help="mark submissions")
    grade.add_argument(
        "submissions",
        nargs="?",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder or a zip (default: only read the workbook again)",
    )
    grade.add_argument("--out", type=Path, metavar="DIR", required=True, help="where marks go")
    grade.add_argument(
        "--class-list",
        type=Path,
        metavar="FILE",
        help="a .csv, .xlsx or .txt file: your own, Moodle's worksheet or Canvas's gradebook",
    )
    grade.add_argument(
        "--worksheet",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="Moodle's worksheet or Canvas's gradebook, to fill in without changing the class list",
    )
    grade.add_argument(
        "--fill",
        action="append",
        default=[],
        metavar="COLUMN=SET",
        help='which sets go into a column of that file, as in "Homework 2=02+03"',
    )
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
    # nbformat imports jsonschema, which takes this optional parser of web addresses if it can.
    # No notebook needs it, and it spends two seconds on its grammar at every start.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from course.grading.grade import Request, grade
    from course.grading.running.kernels import Limits

    limits = Limits(options.timeout, options.memory, confined=not options.unconfined)
    solutions = files.solutions(options.solutions)
    lists = options.class_list, options.worksheet, options.fill
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)  # a term's ledger is a million objects, and none of them garbage
    try:
        return grade(Request(options.submissions, options.out, solutions, limits, *lists))
    finally:
        gc.set_threshold(*thresholds)
