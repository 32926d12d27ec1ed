"""What a run tells the instructor: what moved, and what is theirs to decide."""

from collections import defaultdict
from collections.abc import Iterable

from course.grading import rubrics, sheets
from course.grading.hand_marks import Place
from course.grading.intake.submissions import Submission
from course.grading.ledger import Ledger
from course.grading.rows import NOT_SUBMITTED, Row
from course.grading.running.marking import AWAITING

MAX_LINES = 40  # of a list that a file has in full


def print_list(title: str, lines: Iterable[str], rest_in: str = "") -> None:
    """Print a list, if it has any lines. It is cut short if the file `rest_in` has them all."""
    # A file's name could hold a terminal's control codes.
    safe = ["".join(c if c.isprintable() or c == "\t" else "?" for c in line) for line in lines]
    if rest_in and len(safe) > MAX_LINES:
        safe[MAX_LINES:] = [f"... and {len(safe) - MAX_LINES:,} more, in {rest_in}"]
    if safe:
        print(f"\n{title}:", *safe, sep="\n")


def moves(ledger: Ledger, rows: list[Row]) -> list[str]:
    """A line for each mark that differs from the last run's, and for work under a new name."""
    by_place = {(row.student, row.set): row for row in rows}
    by_code = defaultdict(list)
    for row in rows:
        if row.version:
            by_code[row.version.file.code].append(row)
    lines = []
    for student, sets in ledger.reported.items():
        for name, marks in sets.items():
            now = by_place.get((student, name))
            heirs = by_code.get(ledger.shown.get(student, {}).get(name, ""), [])
            if heirs and now not in heirs:
                lines.append(f"{student}, {name}: now {' and '.join(r.student for r in heirs)}'s")
                now = now if now and now.version else heirs[0]
            for problem, old in marks.items():
                if old != (new := now.mark(problem) if now else None):
                    who = now.student if now else student
                    lines.append(f"{who}, {name}, {problem}: {_shown(old)} → {_shown(new)}")
    return lines


def troubles(rows: list[Row]) -> list[str]:
    """A line for each row that needs more than a mark, and one for each set's missing work."""
    lines, missing = [], defaultdict(list)
    for row in rows:
        if row.is_final:
            continue
        if row.status == NOT_SUBMITTED:
            missing[row.set].append(row.student)
        elif row.notes or any(o.note not in ("", AWAITING) for o in row.outcomes.values()):
            path = f" ({row.version.file.path})" if row.version else ""
            lines.append(f"{row.student}, {row.set or 'no set'}: {row.status}{path}")
    for name, students in sorted(missing.items()):
        others = " and others, in marks.csv" if len(students) > MAX_LINES else ""
        lines.append(f"{name}: {NOT_SUBMITTED} by {'; '.join(students[:MAX_LINES])}{others}")
    return lines


def passed_over(rows: list[Row], download: list[Submission]) -> list[str]:
    """A line for each student whose notebook in this download does not count, as another does."""
    here = set(map(id, download))
    return [
        f"{row.student}, {row.set}: {holding.file.path} ({holding.file.code}) is kept, but "
        f"{row.version.file.code} counts"
        for row in rows
        for version in row.versions
        for holding in version.copies
        if row.version and version is not row.version and id(holding.file) in here
    ]


def marks_to_enter(rows: list[Row], places: set[Place]) -> list[list[object]]:
    """A row for the workbook for each answer that awaits a mark, unless it has one there."""
    wanted: dict[Place, float] = {}
    for row in sorted(rows, key=lambda row: row.set):
        for problem in row.master.problems if row.master and row.version else ():
            assert row.master
            if row.mark(problem.id) is None and (row.student, row.set, problem.id) not in places:
                parts = rubrics.steps(row.master, problem) or {problem.id: problem.points}
                for part, points in parts.items():
                    if (row.student, row.set, part) not in places:
                        wanted["; ".join(row.authors), row.set, part] = points
    return [[*place, None, points] for place, points in wanted.items()]


def files_to_settle(rows: list[Row], named: set[str]) -> list[list[object]]:
    """A row for the workbook for each sender and each file that is in doubt, with the reason."""
    wanted = {}
    for row in rows:
        doubts = [holding.doubt for version in row.versions for holding in version.copies]
        for version in row.versions:
            code, holding = version.file.code, version.copies[-1]
            is_flagged = version is row.version and row.marked and row.marked.result.notes
            if holding.doubt and holding.doubt in row.notes:
                is_guess = holding.students != [row.student] or "near match" in holding.doubt
                # A ruling on a name that two students have would give one the other's next work.
                is_guess |= "may or may not" in holding.doubt and not holding.file.sender.id
                wanted[code if is_guess else row.student] = f"{holding.doubt}: {holding.file.path}"
            if any(code in note for note in row.notes) or (
                is_flagged and set(row.notes) - {*doubts}
            ):
                wanted.setdefault(code, f"{row.student}, {row.set}: {version.file.path}")
        for entry in row.faulty:
            wanted[entry.code] = f"{row.student}: {entry.path} {entry.fault}"
    return [[name, None, None, note] for name, note in wanted.items() if name not in named]


def as_pasted(rows: Iterable[list[object]]) -> list[str]:
    """Rows with tabs between their cells, which a spreadsheet takes as columns."""
    return ["\t".join(map(_cell, row)) for row in rows]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return sheets.as_text(value.replace("\t", " "))
    return "" if value is None else f"{value:g}"


def _shown(mark: float | None) -> str:
    return "blank" if mark is None else f"{mark:g}"
