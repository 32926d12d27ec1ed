"""The pages for students and for the instructor. Only those that have changed are made again."""

import hashlib
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2

from course.grading.intake.submissions import Submission
from course.grading.marker import Marker
from course.grading.reports import answers, markup
from course.grading.reports.answers import Work
from course.grading.rows import Row
from course.teaching import files
from course.teaching.masters import Master, Problem

WRITTEN = "written_answers.html"
MAX_ANSWERS, MAX_TASKS = 300, 20  # on a page. A task is a whole notebook, with all its figures
RESERVED_BY_WINDOWS = re.compile(r"|con|prn|aux|nul|(com|lpt)\d")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("course.grading.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"comment": markup.comment, "points": "{:g}".format}


@dataclass
class Section:
    """The answers to one problem that a person reads, or as many of them as fit on a page."""

    master: Master
    problem: Problem
    rows: list[Row]
    part: int = 0

    @property
    def size(self) -> float:
        """How much of a page it fills."""
        return len(self.rows) / (MAX_TASKS if self.problem.kind == "task" else MAX_ANSWERS)

    @property
    def name(self) -> str:
        """Its own page, or its place on a shared one."""
        return slug(f"{self.master.name}-{self.problem.id}-{self.part}")

    @property
    def waiting(self) -> int:
        """How many of its answers have no mark."""
        return sum(row.mark(self.problem.id) is None for row in self.rows)


class Pages:
    """Writes into `out`. `before` is what `made` was at the end of the last run."""

    def __init__(self, out: Path, marker: Marker, before: dict[str, str]) -> None:
        self.out, self._marker, self._before = out, marker, before
        self.made: dict[str, str] = {}  # for each file, a hash of what it was made from
        self._stamps: dict[Row, str] = {}

    def write_feedback(self, rows: list[Row]) -> None:
        """A page for each student, with no solution and nobody else's work."""
        by_student = defaultdict(list)
        for row in rows:
            by_student[row.student].append(row)
        clashes = Counter(slug(student).casefold() for student in by_student)
        for student, own in by_student.items():
            name = slug(student)
            if clashes[name.casefold()] > 1 or RESERVED_BY_WINDOWS.fullmatch(name.lower()):
                name += f"_{_hash(student)[:6]}"
            if self.is_due(f"feedback/{name}.html", map(self.stamp, own)):
                files.write(self.out / "feedback" / f"{name}.html", self.feedback(student, own))

    def feedback(self, name: str, rows: list[Row]) -> bytes:
        """The page that shows `rows` to the student or the group called `name`."""
        works = [Work(row, self._marker) for row in rows]
        return _render("feedback.html", name=name, works=works)

    def write_written(self, rows: list[Row]) -> None:
        """Every answer that a person reads, beside its rubric: on one page, or else on several."""
        sections = list(_sections(rows))
        if sum(section.size for section in sections) <= 1:
            self._write_sections(WRITTEN, sections, root="")
            return
        for section in sections:
            self._write_sections(f"written/{section.name}.html", [section], root="../")
        self.made[WRITTEN] = ""
        files.write(self.out / WRITTEN, _render("contents.html", sections=sections))

    def copy_out(self, entry: Submission) -> str:
        """Put a stored file where it can be opened, and give its path there."""
        name = entry.name.rpartition("/")[2]
        stem, suffix = Path(name).stem, Path(name).suffix
        path = f"handed_in/{entry.code}/{slug(stem) or 'file'}.{slug(suffix)}".rstrip(".")
        if not (self.out / path).exists():
            (self.out / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._marker.store / entry.digest, self.out / path)
        return path

    def is_due(self, name: str, stamps: Iterable[str]) -> bool:
        """Note what a file is made from, and say whether it has to be written."""
        self.made[name] = _hash(" ".join([self._design, *stamps]))
        return self._before.get(name) != self.made[name] or not (self.out / name).exists()

    def stamp(self, row: Row) -> str:
        """A hash of all that a page can show of a row."""
        if row not in self._stamps:
            marks = [(name, o.mark, o.message, o.note) for name, o in row.outcomes.items()]
            work = row.marked and row.version and (row.marked.name, row.version.file.path)
            said = row.notes, row.steps, row.comments
            shown = self._design, row.student, row.authors, row.set, work, marks, said
            self._stamps[row] = _hash(repr(shown))
        return self._stamps[row]

    def remove_the_rest(self) -> None:
        """A page under a name that has gone, or an upload that is out of date, must not be sent."""
        for name in self._before.keys() - self.made.keys():
            if ".." not in Path(name).parts and not Path(name).is_absolute():
                (self.out / name).unlink(missing_ok=True)

    def _write_sections(self, name: str, sections: list[Section], root: str) -> None:
        stamps = [f"{s.name} {self.stamp(row)}" for s in sections for row in s.rows]
        if self.is_due(name, stamps):
            page = _render(
                "written.html",
                sections=sections,
                root=root,
                work_of=lambda row: Work(row, self._marker),
                rubric=answers.rubric,
                copy_out=self.copy_out,
            )
            files.write(self.out / name, page)

    @cached_property
    def _design(self) -> str:
        """A new release may draw the same marks differently."""
        here = Path(__file__).parent
        paths = sorted([*here.glob("*.py"), *here.glob("templates/*")])
        return _hash("".join(path.read_text("utf-8") for path in paths))


def slug(text: str) -> str:
    """A text as part of a file's name on any system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]


def _sections(rows: list[Row]) -> Iterator[Section]:
    """Work is in the order of its coming, so that a late answer changes only the last page."""
    by_set: dict[str, dict[object, Row]] = defaultdict(dict)
    for row in rows:
        if row.version:  # a pair's answer is read once
            by_set[row.set].setdefault((row.version.file.code, *row.authors), row)
    for _, distinct in sorted(by_set.items()):
        own = sorted(distinct.values(), key=lambda row: row.version.file.run if row.version else 0)
        master = own[0].master
        for problem in master.problems if master else ():
            assert master
            read = [row for row in own if _is_read(row, problem)]
            most = MAX_TASKS if problem.kind == "task" else MAX_ANSWERS
            for part, start in enumerate(range(0, len(read), most), start=1):
                yield Section(master, problem, read[start : start + most], part)


def _is_read(row: Row, problem: Problem) -> bool:
    """Code is read only if the tests left it to a person, or it has changed under their mark."""
    assert row.marked
    outcomes = row.marked.result.outcomes[problem.id], row.outcomes[problem.id]
    return problem.kind != "test" or any(outcome.note for outcome in outcomes)


def _render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
