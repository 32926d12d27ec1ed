"""One run of `course grade`, from the download to the reports."""

import hashlib
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from course.grading import migration, rows, sheets, workbook
from course.grading.hand_marks import HandMarks
from course.grading.intake import class_list, senders, submissions
from course.grading.intake.class_list import ClassList
from course.grading.intake.downloads import Download
from course.grading.intake.people import People
from course.grading.intake.recognition import Recogniser
from course.grading.intake.submissions import NOT_A_NOTEBOOK, Submission
from course.grading.ledger import FORMAT, Codes, Ledger
from course.grading.marker import Marker
from course.grading.ownership import Ownership
from course.grading.reports import summary, tables, uploads
from course.grading.reports.pages import WRITTEN, Pages
from course.grading.rows import Row
from course.grading.running.kernels import Limits
from course.grading.workbook import Workbook
from course.teaching import files, masters, release

TO_PASTE, SAME = "rows_to_paste.csv", "same_answers.csv"


@dataclass
class Request:
    """What the command was given."""

    source: Path | None
    out: Path
    solutions: Path
    limits: Limits
    class_list: Path | None = None
    worksheets: list[Path] = field(default_factory=list)
    fills: list[str] = field(default_factory=list)


def grade(request: Request) -> int:
    """Mark a download, and give the exit status: 1 if a row of the workbook cannot be used."""
    run = _Run(request)
    found = run.read_download()
    with _turn(run.memory / "lock"):
        book = workbook.read(run.out / workbook.NAME, spare=run.memory / workbook.NAME)
        ledger = run.open_ledger(book)
        download = run.take_in(found, ledger)
        return run.mark_and_report(ledger, book, download)


class _Run:
    def __init__(self, request: Request) -> None:
        self._request, self.out = request, request.out.resolve()
        self.memory = self.out / ".marking"
        self._sets = masters.load_all(request.solutions)
        self._recogniser = Recogniser(self._sets)
        self._source = request.source.resolve() if request.source else None
        self._list_paths = [p.resolve() for p in (request.class_list, *request.worksheets) if p]
        self._lists = [class_list.read(path) for path in self._list_paths]
        for path, given in list(zip(self._list_paths, self._lists, strict=True)):
            if not given.platform and path in (p.resolve() for p in request.worksheets):
                raise ValueError(
                    f"{path} is neither Moodle's grading worksheet nor Canvas's gradebook; "
                    "give a list of your own as --class-list"
                )
        private = [request.solutions, request.solutions.resolve().parent, self.out]
        private += [Path.cwd(), Path.home(), *filter(None, [self._source]), *self._list_paths]
        self._marker = Marker(self.memory, self._sets, request.limits, private)
        self._hidden = 0

    def read_download(self) -> list[Submission]:
        """Store the download's files. That needs no lock, as each is named by its contents."""
        source, out = self._source, self.out
        if source is None:
            if not (self.memory / "ledger.json").exists():
                raise ValueError(f"{out} holds no marks yet: name the submissions to mark")
            return []
        if source == out:
            raise ValueError(
                "--out must be another folder than the submissions, which are never changed"
            )
        ours = [out if out.is_relative_to(source) else self.memory, *self._list_paths]
        download = Download(source, skip=ours)
        found = submissions.collect(download, self._marker.store, self._recogniser)
        if not found:
            raise ValueError(f"{source} holds no files")
        senders.name_all(found, list(self._sets), source)
        self._hidden = download.hidden
        return found

    def open_ledger(self, book: Workbook) -> Ledger:
        """The ledger of any format so far. One of format 1 is kept beside its successor."""
        path = self.memory / "ledger.json"
        if not path.exists():
            return Ledger()
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise ValueError("a newer version of the package wrote it")
            if stored["format"] == FORMAT:
                return Ledger.restore(stored)
            files.write(path.with_name("ledger-1.json"), path.read_bytes())
            return migration.from_format_1(stored, self.memory, self._recogniser, book.marks)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} cannot be read ({error}); use another --out folder") from None

    def take_in(self, found: list[Submission], ledger: Ledger) -> list[Submission]:
        """Record the download and the lists before any marking, which may fail or be stopped."""
        ledger.run += 1
        self._examine_again(ledger)
        for n, given in enumerate(self._lists):
            ledger.add_class_list(given, as_the_class=n == 0 and bool(self._request.class_list))
        for fill in self._request.fills:
            self._remember_fill(fill, ledger)
        download = ledger.add(found) if found else []
        ledger.save(self.memory / "ledger.json")
        return download

    def mark_and_report(self, ledger: Ledger, book: Workbook, download: list[Submission]) -> int:
        """Work out every mark from the ledger and the workbook, and write all the reports."""
        listed = ledger.class_list.people if ledger.class_list else []
        people = People(listed, ledger.exports, ledger.regrouped)
        owners = Ownership(ledger, people, book.files)
        counted = [h.file.code for h in owners.holdings if h.action == workbook.COUNT]
        ledger.chosen = {code: ledger.chosen.get(code, ledger.reported_run) for code in counted}
        table = rows.build(owners.holdings, people, self._sets, self._marker, ledger.chosen)
        hand = HandMarks(book.marks, self._sets, owners, ledger)
        hand.apply(table, self._marker)
        table.sort(key=lambda row: (row.student.casefold(), row.student, row.set))

        pages = Pages(self.out, self._marker, ledger.pages)
        tables.write_marks(self.out / "marks.csv", table)
        tables.write_gradebook(self.out / "gradebook.csv", table, people)
        tables.write_files(
            self.out / "files.csv", ledger.submissions, owners.holdings, table, pages
        )
        alike = tables.write_same_answers(self.out / SAME, table)
        back = uploads.Uploads(table, owners.holdings, people, self._sets, pages)
        back.write_exports(ledger.exports, ledger.columns)
        back.write_feedback_zips()
        pages.write_feedback(table)
        pages.write_written(table)
        pages.remove_the_rest()
        moves = summary.moves(ledger, table)
        ledger.pages, ledger.marked = pages.made, hand.marked
        ledger.marked_after = hand.marked_after
        _record(ledger, table)
        ledger.save(self.memory / "ledger.json")

        self._print_counts(download)
        if any(earlier.run == ledger.run for earlier in ledger.regrouped):
            print(
                "The groups have changed. Earlier work stays with the members that it had, unless "
                "you give it to others on the sheet 'files'."
            )
        summary.print_list("Marks that moved", moves)
        summary.print_list("Other versions", summary.passed_over(table, download), "files.csv")
        summary.print_list("To look at", summary.troubles(table))
        summary.print_list("The same longer answers, which may be innocent", alike, SAME)
        self._invite_entries(table, book, hand)
        summary.print_list("To upload", back.said)
        summary.print_list("Not read", book.unread)
        summary.print_list("Not used", complaints := owners.complaints + hand.complaints)
        if waiting := sum(o.mark is None for row in table for o in row.outcomes.values()):
            print(
                f"\n{waiting:,} {'answer awaits' if waiting == 1 else 'answers await'} a mark: "
                f"read {WRITTEN}, fill in {workbook.NAME}, and run this again."
            )
        return int(bool(complaints))

    def _examine_again(self, ledger: Ledger) -> None:
        """A notebook that matched no set may match a master that has been added since."""
        texts = [(name, master.released) for name, master in self._sets.items()]
        before, ledger.masters = ledger.masters, hashlib.sha256(repr(texts).encode()).hexdigest()
        for entry in ledger.submissions if before != ledger.masters else ():
            is_notebook = entry.fault != NOT_A_NOTEBOOK and ".ipynb" in entry.path.lower()
            if entry.digest and is_notebook and not entry.set:
                content = (self._marker.store / entry.digest).read_bytes()
                submissions.examine(entry, content, self._recogniser)

    def _remember_fill(self, fill: str, ledger: Ledger) -> None:
        title, _, wanted = (part.strip() for part in fill.rpartition("="))
        exports: list[ClassList] = [e for e in self._lists if e.platform] or ledger.exports
        columns = [column for export in exports for column in uploads.columns_of(export)]
        found = [c for c in columns if title in (c.title, c.title.rpartition(" (")[0] or c.title)]
        if len(found) != 1:
            raise ValueError(
                f"--fill {fill!r} must be COLUMN=SET, and name one column of the export that is "
                f"given with it. The columns: {[column.title for column in columns]}"
            )
        sets = release.choose(self._sets, [name.strip() for name in wanted.split("+")])
        ledger.columns[found[0].key] = [master.name for master in sets]

    def _print_counts(self, download: list[Submission]) -> None:
        count = self._marker.count
        print(
            f"Marked {count} new or changed submission{'s' * (count != 1)}. "
            f"The results are in {self.out}."
        )
        kinds = Counter("notebooks for a set" if e.set else "other files" for e in download)
        kinds["hidden files and checkpoints, which are skipped"] = self._hidden
        if download:
            counts = "; ".join(f"{kind}: {n:,}" for kind, n in kinds.items() if n)
            print(f"In this download, {counts}. files.csv says what became of each.")

    def _invite_entries(self, table: list[Row], book: Workbook, hand: HandMarks) -> None:
        """Make the workbook if there is none. If there is, give the rows that it lacks."""
        marks = summary.marks_to_enter(table, hand.places)
        settle = summary.files_to_settle(table, {line["file"] for line in book.files})
        if not (self.out / workbook.NAME).exists():
            workbook.create(self.out / workbook.NAME, {"marks": marks, "files": settle})
            if settle:
                print("\nSettle whose work is whose, and which counts, on the sheet 'files'.")
            marks = settle = []
        sheets.write_csv(self.out / TO_PASTE, [list(workbook.WIDTHS["marks"]), *marks])
        summary.print_list(
            f"Rows to paste into {workbook.NAME}", summary.as_pasted(marks), TO_PASTE
        )
        summary.print_list(
            "Rows to paste into its sheet 'files' (headed file, student, action, note), and settle",
            summary.as_pasted(settle),
        )


def _record(ledger: Ledger, table: list[Row]) -> None:
    """Note the marks and the files that the reports now show."""
    ledger.reported = defaultdict(dict)
    shown: Codes = defaultdict(dict)
    for row in table:
        if row.outcomes:
            ledger.reported[row.student][row.set] = {p: o.mark for p, o in row.outcomes.items()}
        shown[row.student][row.set] = row.version.file.code if row.version else ""
    ledger.record_shown(shown)


@contextmanager
def _turn(path: Path) -> Iterator[None]:
    """Runs into one folder take turns. The system frees the lock if a run is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        print("Another run is using this folder. Waiting for it to end.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
