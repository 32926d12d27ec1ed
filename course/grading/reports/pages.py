"""What grading writes: two tables, a page for each student, and a page of written answers."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from course.grading.intake.submissions import cells_of
from course.grading.ledger import Row
from course.grading.reports import rendering, sheets
from course.grading.running.alignment import Alignment
from course.grading.running.marking import Outcome
from course.teaching import files
from course.teaching.masters import Master, Problem


def write_tables(out: Path, rows: list[Row], masters: dict[str, Master]) -> None:
    """marks.csv has a row for each student and set, and gradebook.csv one for each student."""
    sets = sorted({row.set for row in rows} - {""})
    problems = list(
        dict.fromkeys(p.id for name in sets if name in masters for p in masters[name].problems)
    )
    lines = [
        [
            row.student,
            row.set,
            *(row.outcomes.get(p, Outcome(None)).mark for p in problems),
            row.total,
            row.status,
        ]
        for row in rows
    ]
    sheets.write_csv(out / "marks.csv", [["student", "set", *problems, "total", "status"], *lines])
    book: list[list[object]] = [["student", *sets, "total", "status"]]
    for student, own in _by_student(rows):
        totals = {row.set: row.total for row in own if row.total is not None}
        unsettled = [row.set or "a file" for row in own if row.status != "ok"]
        status = f"see marks.csv for {', '.join(unsettled)}" if unsettled else "ok"
        book.append(
            [student, *map(totals.get, sets), sum(totals.values()) if totals else None, status]
        )
    sheets.write_csv(out / "gradebook.csv", book)


def write_feedback(folder: Path, rows: list[Row], masters: dict[str, Master]) -> list[str]:
    """A page for each student, with no solution and nobody else's work. Give the files' names."""
    slugs = {row.student: re.sub(r"[^\w-]+", "_", row.student).strip("_-")[:60] for row in rows}
    clashes, names = Counter(slug.casefold() for slug in slugs.values()), []
    for student, own in _by_student(rows):
        slug = slugs[student]
        if clashes[slug.casefold()] > 1 or re.fullmatch(
            r"|con|prn|aux|nul|(com|lpt)\d", slug.lower()
        ):
            slug += f"_{hashlib.sha256(student.encode()).hexdigest()[:6]}"  # Windows reserves those
        parts = [_feedback(row, masters.get(row.set)) for row in own]
        files.write(
            folder / f"{slug}.html",
            (rendering.head(f"Feedback for {student}") + "".join(parts)).encode(),
        )
        names.append(f"{slug}.html")
    return names


def _by_student(rows: list[Row]) -> Iterator[tuple[str, list[Row]]]:
    ordered = sorted(rows, key=lambda row: (row.student.casefold(), row.student, row.set))
    return ((student, list(own)) for student, own in groupby(ordered, lambda row: row.student))


def _feedback(row: Row, master: Master | None) -> str:
    html = f"<h2>{escape(row.set or 'Other files')}</h2>"
    if not row.submission:
        html += f"<p>{escape('; '.join(row.notes))}</p>"
    if master and row.outcomes:
        lines = []
        for problem in master.problems:
            outcome = row.outcomes.get(problem.id, Outcome(None))
            mark = (
                "not marked yet"
                if outcome.mark is None
                else f"{outcome.mark:g} of {problem.points:g}"
            )
            said = escape(outcome.message) + rendering.markdown(row.comments.get(problem.id, ""))
            lines.append(f"<tr><th>{escape(_title(master, problem))}<td>{mark}<td>{said}")
        most = sum(problem.points for problem in master.problems)
        final = all(row.outcomes.get(p.id, Outcome(None)).mark is not None for p in master.problems)
        if row.total is not None:
            html += f"<p><b>{row.total:g} of {most:g}{'' if final else ' so far'}</b></p>"
        html += f"<table><tr><th>Problem<th>Mark<th>Feedback{''.join(lines)}</table>"
    return html + rendering.markdown(row.comments.get("", ""))


def _title(master: Master, problem: Problem) -> str:
    """The heading above a problem, without its points; or its id, if it has none of its own."""
    after = max((p.index + 1 for p in master.problems if p.index < problem.index), default=0)
    above = range(after, problem.index + 1)
    text = "\n".join(master.released[i] for i in above if master.cells[i].cell_type == "markdown")
    headings = re.findall(r"^##+ (.+?)(?: \(\d.*)?$", text, re.MULTILINE)
    return headings[-1] if headings else problem.id


def write_written(path: Path, rows: list[Row], masters: dict[str, Master], store: Path) -> None:
    """Every answer to be marked by hand, beside its rubric. Only one is in memory at a time."""
    with path.open("w", encoding="utf-8", errors="replace") as page:
        page.write(rendering.head("Written answers"))
        for master in masters.values():
            own = [row for row in rows if row.set == master.name and row.submission]
            for problem in master.problems if own else []:
                if problem.kind != "test":
                    page.write(
                        f"<h2>{escape(master.name)}: {escape(problem.id)}</h2>"
                        '<div class="beside"><div>'
                    )
                    page.writelines(_answer(row, master, problem, store) for row in own)
                    page.write(f"</div><aside>{_rubric(master, problem)}</aside></div>\n")


def _answer(row: Row, master: Master, problem: Problem, store: Path) -> str:
    assert row.submission
    handed_in = cells_of((store / row.submission.digest).read_bytes())
    cells = [handed_in[i] for i in row.outcomes[problem.id].cells]
    blank = not row.outcomes[problem.id].attempted
    mark = row.outcomes[problem.id].mark
    state = "no mark yet" if mark is None else f"{mark:g} of {problem.points:g}"
    missing = "Not attempted." if blank else "No answer was found; open the notebook."
    return (
        f"<article><h3>{escape(row.student)}</h3>"
        f'<p class="note">{escape(row.submission.path)} · {state}</p>'
        f"{''.join(map(rendering.cell_html, cells)) or f'<p>{missing}</p>'}</article>\n"
    )


def _rubric(master: Master, problem: Problem) -> str:
    """The question, and then the master's answer with its rubric."""
    indices = dict.fromkeys([Alignment(master, []).question(problem), problem.index])
    markers = r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$"
    cells = [master.cells[i] for i in indices]
    return "<hr>".join(
        rendering.cell_html(
            {**cell, "source": re.sub(markers, "", cell.source, flags=re.MULTILINE)}
        )
        for cell in cells
    )
