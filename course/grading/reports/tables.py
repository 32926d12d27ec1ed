"""The CSV files: marks, the gradebook, every file that was handed in, and answers that agree."""

from collections import defaultdict
from pathlib import Path, PurePath

from course.grading import sheets
from course.grading.intake.people import People
from course.grading.intake.submissions import NOT_A_NOTEBOOK, Submission
from course.grading.ownership import Holding
from course.grading.reports.pages import Pages
from course.grading.rows import Row
from course.grading.workbook import SET_ASIDE


def write_marks(path: Path, rows: list[Row]) -> None:
    """A row for each student and set, with a column for each problem."""
    masters = {row.set: row.master for row in rows if row.master}
    problems = list(dict.fromkeys(p.id for _, m in sorted(masters.items()) for p in m.problems))
    table: list[list[object]] = [["student", "set", *problems, "total", "status", "handed in"]]
    for row in rows:
        when = row.version.copies[0].when if row.version else ""
        table.append([row.student, row.set, *map(row.mark, problems), row.total, row.status, when])
    if not any(line[-1] for line in table[1:]):
        table = [line[:-1] for line in table]
    sheets.write_csv(path, table)


def write_gradebook(path: Path, rows: list[Row], people: People) -> None:
    """A row for each student, with each set's total so far, and their ids."""
    sets = sorted({row.set for row in rows} - {""})
    by_student = defaultdict(list)
    for row in rows:
        by_student[row.student].append(row)
    ids = {s: people.by_title[s].ids if s in people.by_title else {} for s in by_student}
    kinds = list(dict.fromkeys(kind for own in ids.values() for kind in own))
    table: list[list[object]] = [["student", *sets, "total", "status", *kinds]]
    for student, own in by_student.items():
        totals = {row.set: row.total for row in own if row.total is not None}
        unsettled = [row.set or "a file" for row in own if row.status != "ok"]
        status = f"see marks.csv for {', '.join(unsettled)}" if unsettled else "ok"
        total = sum(totals.values()) if totals else None
        table.append(
            [student, *map(totals.get, sets), total, status, *map(ids[student].get, kinds)]
        )
    sheets.write_csv(path, table)


def write_files(
    path: Path, entries: list[Submission], holdings: list[Holding], rows: list[Row], pages: Pages
) -> None:
    """What became of every file. Any that the instructor may need to open is copied out."""
    fates = _fates(rows)
    in_doubt = {
        id(holding.file)
        for row in rows
        for version in row.versions
        if len(row.versions) > 1 or row.notes or not row.is_complete and _needs_running(row)
        for holding in version.copies
    }
    held = {id(holding.file): holding for holding in holdings}
    table = [["file", "student", "set", "outcome", "handed in", "download", "path", "copy"]]
    for entry in entries:
        holding = held.get(id(entry))
        students, when = ("; ".join(holding.students), holding.when) if holding else ("", "")
        fate = fates.get(id(entry)) or _fate(entry, holding)
        is_wanted = entry.digest and holding and (id(entry) in in_doubt or not entry.set)
        copy = pages.copy_out(entry) if is_wanted else ""
        download = PurePath(entry.source).name
        table.append([entry.code, students, entry.set, fate, when, download, entry.path, copy])
    sheets.write_csv(path, table)


def write_same_answers(path: Path, rows: list[Row]) -> list[str]:
    """Groups of students with the same longer answer, other than those who worked together."""
    alike = defaultdict(list)
    for row in rows:
        for problem, prints in row.marked.prints.items() if row.marked else ():
            for digest in set(prints):
                alike[row.set, problem, digest].append(row)
    problems: dict[tuple[Row, ...], list[str]] = defaultdict(list)
    for (_, problem, _), group in alike.items():
        is_one_team = all(set(row.authors) == set(group[0].authors) for row in group)
        if not is_one_team and problem not in problems[tuple(group)]:
            problems[tuple(group)].append(problem)
    groups = sorted(problems, key=lambda group: (group[0].set, len(group), group[0].student))
    lines = [
        [group[0].set, ", ".join(problems[group]), "; ".join(row.student for row in group)]
        for group in groups
    ]
    sheets.write_csv(path, [["set", "problems", "students"], *lines])
    return [f"{name}, {same}: {students}" for name, same, students in lines]


def _needs_running(row: Row) -> bool:
    """Whether a person has more to do than to read a written answer on its page."""
    problems = row.master.problems if row.master else []
    return any(p.kind != "written" and row.mark(p.id) is None for p in problems)


def _fates(rows: list[Row]) -> dict[int, str]:
    fates: dict[int, str] = {}
    for row in rows:
        fates |= {id(entry): entry.fault for entry in row.faulty}
        for version in row.versions:
            if version is row.version:
                fate = "counts"
            elif version.action == SET_ASIDE or version.file.untouched:
                continue
            else:
                fate = "another version counts" if row.version else "awaits your choice"
            for holding in version.copies:
                if fates.get(id(holding.file)) != "counts":  # as it may for one of a pair
                    fates[id(holding.file)] = fate
    return fates


def _fate(entry: Submission, holding: Holding | None) -> str:
    if not holding:
        return entry.fault
    if holding.action == SET_ASIDE:
        return SET_ASIDE
    if entry.fault == NOT_A_NOTEBOOK:
        return "kept with the student's work"
    if entry.fault:
        return f"{entry.fault}; other work counts"
    return "is an untouched copy" if entry.untouched else "another version counts"
