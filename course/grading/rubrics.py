"""The steps of a task, which are the lines of the table of points that students are shown."""

import re

from course.teaching.masters import Master, Problem

STEP = re.compile(r"^\| *([^|\n]*[^|\s]) *\| *(\d+(?:\.\d+)?) *\|", re.MULTILINE)


def steps(master: Master, problem: Problem) -> dict[str, float]:
    """Each step's points, under a name such as "project: 2. Look", if they add up to the whole."""
    if problem.kind != "task":
        return {}
    lines = STEP.findall(master.released[problem.index])
    points = {f"{problem.id}: {title}": float(number) for title, number in lines}
    return points if len(points) > 1 and sum(points.values()) == problem.points else {}
