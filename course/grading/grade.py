"""One run of `course grade`, from the download to the reports."""

import hashlib
import json
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import metadata
from pathlib import Path

from course.grading import manual
from course.grading.intake import naming
from course.grading.intake.people import People, read_class_list
from course.grading.intake.submissions import cells_of, collect
from course.grading.ledger import Ledger, Row
from course.grading.reports import pages, sheets
from course.grading.running.kernels import Launcher, Limits
from course.grading.running.keys import Key, files_read, prepare
from course.grading.running.marking import AWAITING, Result, mark, prove
from course.teaching import files, masters
from course.teaching.masters import Master
from course.teaching.release import DISTRIBUTION


class Marker:
    """Marks submissions, and keeps each result under a hash of all that it depends on."""

    def __init__(self, folder: Path, sets: dict[str, Master], limits: Limits) -> None:
        self.store, self._results = folder / "submissions", folder / "results"
        self._sets, self._limits = sets, limits
        self._versions = {name: self._version(master) for name, master in sets.items()}

    def result(self, row: Row) -> Result:
        """The stored result for a row that has been marked."""
        return Result.load(self._path(row).read_bytes())

    def mark_all(self, rows: list[Row], private: list[Path]) -> int:
        """Mark, on all cores, whatever has no result yet, and say how many that was."""
        waiting = {
            self._path(row): row for row in rows if row.submission and not self._path(row).exists()
        }
        if not waiting:
            return 0
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            launcher = Launcher(self._limits, private, Path(scratch))
            pool = ThreadPoolExecutor(files.cores())
            try:
                sets = [self._sets[name] for name in sorted({row.set for row in waiting.values()})]
                keys = {k.master.name: k for k in pool.map(lambda m: self._key(m, launcher), sets)}
                jobs = [
                    pool.submit(self._mark, row, keys[row.set], launcher)
                    for row in waiting.values()
                ]
                for done, job in enumerate(as_completed(jobs), start=1):
                    job.result()
                    _show_progress(done, len(jobs))
            finally:
                launcher.cancelled.set()
                pool.shutdown(cancel_futures=True)
        return len(waiting)

    def _mark(self, row: Row, key: Key, launcher: Launcher) -> None:
        assert row.submission
        cells = cells_of((self.store / row.submission.digest).read_bytes())
        files.write(self._path(row), mark(key, cells, launcher).dump())

    def _key(self, master: Master, launcher: Launcher) -> Key:
        key, passed = prepare(master, launcher), self._results / self._versions[master.name]
        if not passed.exists():
            prove(key, launcher)
            files.write(passed, b"")
        return key

    def _path(self, row: Row) -> Path:
        assert row.submission
        return self._results / f"{self._versions[row.set]}-{row.submission.digest[:24]}.json"

    def _version(self, master: Master) -> str:
        cells = [(cell.source, cell.metadata.get("nbgrader")) for cell in master.cells]
        data = [
            hashlib.sha256(path.read_bytes()).hexdigest() for path in files_read(master).values()
        ]
        parts = [cells, data, repr(self._limits), metadata.version(DISTRIBUTION)]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def grade(source: Path, out: Path, solutions: Path, class_list: Path | None, limits: Limits) -> int:
    """Mark a download into `out`, and give the exit status: 1 if a manual mark cannot be used."""
    source, out = source.resolve(), out.resolve()
    sets, memory = masters.load_all(solutions), out / ".marking"
    if source == out:
        raise ValueError(
            "--out must be another folder than the submissions, which are never changed"
        )
    ledger, marker = Ledger(memory / "ledger.json"), Marker(memory, sets, limits)
    ledger.class_list = read_class_list(class_list) if class_list else ledger.class_list
    found = collect(source, marker.store, sets, skip=out if out.is_relative_to(source) else memory)
    if not found:
        raise ValueError(f"{source} holds no files")
    naming.label_all(found, list(sets), source.stem)
    ledger.add(found, str(source))
    people = People(ledger.class_list)
    rows = ledger.rows(people, sets)
    students = {row.student for row in rows} | set(people.listed)
    entries, complaints = manual.read(out / manual.NAME, sets, people, students)

    private = [solutions, solutions.resolve().parent, source, out, Path.cwd(), Path.home()]
    marked = marker.mark_all(rows, [*private, class_list] if class_list else private)
    ledger.fill(rows, marker.result, entries)
    pages.write_tables(out, rows, sets)
    written = pages.write_feedback(out / "feedback", rows, sets)
    for name in set(ledger.pages) - set(written):  # a student since matched to the list
        (out / "feedback" / Path(name).name).unlink(missing_ok=True)
    pages.write_written(out / "written_answers.html", rows, sets, marker.store)
    unlisted = _invite_manual_marks(out, rows, sets, entries)
    moves, ledger.pages = ledger.moves(rows), written
    ledger.save()

    print(
        f"Marked {marked} new or changed submission{'s' * (marked != 1)}. The results are in {out}."
    )
    _list("Marks that moved", moves)
    trouble = [
        row
        for row in rows
        if row.notes or any(o.note not in ("", AWAITING) for o in row.outcomes.values())
    ]
    _list(
        "To look at", (f"{row.student}, {row.set or 'no set'}: {_trouble(row)}" for row in trouble)
    )
    _list(
        f"Rows to paste into {manual.NAME}",
        ("\t".join(map(sheets.as_text, place)) for place in unlisted),
    )
    _list("Not used", complaints)
    if waiting := sum(o.mark is None for row in rows for o in row.outcomes.values()):
        print(
            f"{waiting} answers await a mark: read written_answers.html, "
            f"fill in {manual.NAME}, and run this again."
        )
    return int(bool(complaints))


def _invite_manual_marks(
    out: Path, rows: list[Row], sets: dict[str, Master], entries: dict[manual.Place, manual.Entry]
) -> list[manual.Place]:
    """Make the workbook if there is none. If there is, give the rows that it lacks."""
    open_marks = [
        (row.student, row.set, problem.id, problem.points)
        for row in sorted(rows, key=lambda row: row.set)
        if row.submission
        for problem in sets[row.set].problems
        if row.outcomes[problem.id].mark is None
    ]
    if (out / manual.NAME).exists():
        return [place[:3] for place in open_marks if place[:3] not in entries]
    manual.create(out / manual.NAME, open_marks)
    return []


def _trouble(row: Row) -> str:
    return f"{row.status} ({row.submission.path})" if row.submission else row.status


def _list(title: str, lines: Iterable[str]) -> None:
    # A file's name could hold a terminal's control codes.
    safe = ["".join(c if c.isprintable() or c == "\t" else "?" for c in line) for line in lines]
    if safe:
        print(f"\n{title}:", *safe, sep="\n")


def _show_progress(done: int, total: int) -> None:
    bar = f"[{'#' * (30 * done // total):30}] {done} of {total}"
    if sys.stderr.isatty():
        print(f"\r{bar}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif done == total or 10 * done // total > 10 * (done - 1) // total:
        print(bar, file=sys.stderr, flush=True)
