"""Fingerprints of longer answers, by which two students' can be seen to be the same."""

import hashlib
import re
from typing import Any

from course.grading.running.marking import Result
from course.teaching.masters import Master, grade_id, role

# Short answers agree by chance, and so do a few lines of right code.
MIN_WORDS, MIN_CODE_WORDS = 15, 40


def prints(master: Master, cells: list[dict[str, Any]], result: Result) -> dict[str, list[str]]:
    """For each problem, a hash of each longer cell, less case, layout, comments and given lines."""
    given_lines = {line.strip() for text in master.released for line in text.splitlines()}
    given_cells = {grade_id(cell) for cell in master.cells if role(cell) in ("given", "task")}
    found: dict[str, list[str]] = {}
    for problem, outcome in result.outcomes.items():
        for cell in (cells[i] for i in outcome.cells):
            if given_cells & {cell["grade_id"], cell["id"]}:
                continue
            own = [line for line in cell["source"].splitlines() if line.strip() not in given_lines]
            text, is_code = "\n".join(own).lower(), cell["cell_type"] == "code"
            words = re.findall(r"\w+", re.sub(r"#.*", "", text) if is_code else text)
            if len(words) >= (MIN_CODE_WORDS if is_code else MIN_WORDS):
                digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]
                found.setdefault(problem, []).append(digest)
    return found
