"""Back to the platform: its own export with the marks filled in, and Moodle's zip of feedback."""

import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from course.grading import sheets
from course.grading.intake.class_list import NUMBER, ClassList
from course.grading.intake.people import People
from course.grading.intake.platforms import ANONYMOUS
from course.grading.ownership import Holding
from course.grading.reports.pages import Pages, slug
from course.grading.rows import NOT_SUBMITTED, Row
from course.grading.sheets import heading
from course.teaching.masters import Master

FOLDER = "upload"
FILES = "assignsubmission_file"
ASSIGNMENT = re.compile(r"(.*) \(\d+\)")  # a column of Canvas's gradebook
NUMBERED_SET = re.compile(r"(?:set|exercises|exercise set|problem set) 0*(\w+)", re.IGNORECASE)
NOT_OURS = ("EX", "N/A")  # Canvas's words for excused, and for not assigned


@dataclass
class Column:
    """A column of an export that takes marks. `key` is what `--fill` is remembered under."""

    index: int
    title: str
    key: str
    maximum: str


def columns_of(export: ClassList) -> list[Column]:
    """Moodle's one column of grades, or Canvas's column for each assignment."""
    headings = export.rows[0]
    if export.platform == "moodle":
        if (i := export.grade_column) is None:
            return []
        first = min(export.people, key=lambda person: int(person.number or 0))
        return [Column(i, headings[i].strip(), f"moodle {first.number}", export.rows[1][i + 1])]
    maxima = next((row for row in export.rows if heading(row[0]) == "pointspossible"), None)
    return [
        Column(i, title.strip(), title.strip(), maxima[i] if maxima else "")
        for i, title in enumerate(headings)
        if ASSIGNMENT.fullmatch(title.strip()) and not (maxima and maxima[i].startswith("("))
    ]


class Uploads:
    """Writes the files to upload, and keeps a line about each in `said`."""

    def __init__(
        self,
        rows: list[Row],
        holdings: list[Holding],
        people: People,
        masters: dict[str, Master],
        pages: Pages,
    ) -> None:
        self._rows = {(row.student, row.set): row for row in rows}
        self._people, self._masters, self._pages = people, masters, pages
        self._marked_sets = {row.set for row in rows if row.total is not None}
        self.said: list[str] = []
        # A student's folder for a set, under their number in each worksheet that takes it.
        self._listed: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        # A student's first work on a set came through that set's own assignment. Later copies
        # may have come along with the next week's.
        self._firsts: dict[tuple[str, str], Holding] = {}
        for holding in sorted(holdings, key=lambda h: (h.file.untouched, h.file.run)):
            if holding.file.set and holding.file.sender.platform == "moodle":
                for student in holding.students:
                    self._firsts.setdefault((student, holding.file.set), holding)

    def write_exports(self, exports: list[ClassList], told: dict[str, list[str]]) -> None:
        """Fill in each export. `told` are the sets that the instructor named for a column."""
        names = Counter(slug(Path(export.file).stem) for export in exports)
        for export in exports:
            name = slug(Path(export.file).stem)
            if names[name] > 1 or not name:
                name += f"-{export.platform}-{export.people[0].number}"
            self._write_export(export, told, f"{FOLDER}/{name}.csv")

    def write_feedback_zips(self) -> None:
        """For each set from Moodle, a zip with the download's own folders (importziplib.php)."""
        folders: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for place in dict.fromkeys([*self._firsts, *self._listed]):
            if not (row := self._rows.get(place)) or not row.outcomes:
                continue
            if folder := self._folder(place):
                folders[row.set][folder].append(row)
            else:
                self.said.append(f"{row.student}, {row.set}: no folder is theirs, so send the page")
        for name, rows_by_folder in folders.items():
            pages = {}
            for folder, rows in rows_by_folder.items():
                if row := self._recipient(folder, rows):
                    pages[f"{folder}/feedback_{slug(name)}.html"] = row
            self._write_zip(f"{FOLDER}/feedback_{slug(name)}.zip", pages)

    def _folder(self, place: tuple[str, str]) -> str:
        """A student's own folder in a set's assignment, wherever their work came from."""
        by_number = self._listed.get(place, {})
        listed = next(iter(by_number.values()), "")
        holding = self._firsts.get(place)
        if not holding or not holding.file.sender.id:
            return listed
        sender, senders = holding.file.sender, holding.hand_in.students
        if by_number:
            is_theirs = sender.id in by_number
        elif holding.hand_in.doubt or sender.name == ANONYMOUS["moodle"]:
            # The sender is unknown, and so is whoever the instructor gave the file to.
            is_theirs = place[0] in senders or not set(senders) & set(holding.students)
        else:
            is_theirs = place[0] in senders
        return holding.file.folder.rpartition("/")[2].rstrip("_") if is_theirs else listed

    def _write_export(self, export: ClassList, told: dict[str, list[str]], name: str) -> None:
        table, students = [list(row) for row in export.rows], self._students(export)
        filled: list[str] = []
        said = []
        for column in columns_of(export):
            sets = told.get(column.key) or self._sets_for(export, column)
            if not sets or not set(sets) <= self._masters.keys():
                continue
            filled += sets
            self._note_folders(export, students, sets)
            try:
                said.append(self._fill(table, column, sets, students, column.key in told))
            except ValueError as error:
                self.said.append(f"{export.file}: {error}")
        if export.platform == "moodle" and export.grade_column is None:
            self.said.append(f"{export.file}: it has no grade with a maximum in points to fill in")
        if export.platform == "canvas" and (left := sorted(self._marked_sets - set(filled))):
            self.said.append(
                f"{export.file}: no column is named after {', '.join(left)}. Say which is, as in "
                f'--fill "Homework 1={left[0].partition("_")[0]}"'
            )
        if said:
            for person in export.people:  # names, which no platform reads back
                table[person.row][:2] = map(sheets.as_text, table[person.row][:2])
            sheets.write_as_it_is(self._pages.out / name, table, export.separator)
            self._pages.made[name] = ""
            self.said += [f"{name}: {line}" for line in said]

    def _note_folders(self, export: ClassList, students: dict[int, str], sets: list[str]) -> None:
        """Moodle reads only the number in a folder's name. For groups it wants the group's."""
        for person in export.people if export.platform == "moodle" else ():
            if not person.groups and person.row in students:
                folder = f"{slug(person.name).replace('_', ' ')}_{person.number}_{FILES}"
                for name in sets:
                    self._listed[students[person.row], name][person.number] = folder

    def _students(self, export: ClassList) -> dict[int, str]:
        """The student on each row of an export, allowing for the instructor's rulings."""
        numbers = self._people.numbers(export)
        unnamed = {title for title, _ in numbers.values()}  # a file may pass between two of these
        ruled = {
            holding.file.sender.id: holding.students[0]
            for holding in self._firsts.values()
            if export.anonymous and len(holding.students) == 1
            if holding.students[0] not in unnamed
        }
        return {person.row: ruled.get(n, title) for n, (title, person) in numbers.items()}

    def _sets_for(self, export: ClassList, column: Column) -> list[str]:
        if export.platform == "canvas":
            return self._named_sets(column.title.rpartition(" (")[0])
        came = defaultdict(list)
        for (_, name), holding in self._firsts.items():
            sender = holding.file.sender
            if self._people.is_in(export, sender, holding.file.run) and name in self._masters:
                came[name].append(sender.id)
        senders = len({number for own in came.values() for number in own})
        sets = sorted(name for name, own in came.items() if 2 * len(set(own)) > senders)
        if not sets:
            self.said.append(
                f"{export.file}: the work under its numbers does not show which set it is for. "
                f'Give it again with, say, --fill "{column.title}=01"'
            )
        return sets

    def _named_sets(self, title: str) -> list[str]:
        """Only a title that is a set's own. "Homework 3" may well be the third week's."""
        number = NUMBERED_SET.fullmatch(title.strip())
        found = [
            name
            for name in self._marked_sets
            if heading(name) == heading(title)
            or (number and name.partition("_")[0].lstrip("0").lower() == number[1].lower())
        ]
        return found if len(found) == 1 else []

    def _fill(
        self,
        table: sheets.Rows,
        column: Column,
        sets: list[str],
        students: dict[int, str],
        may_scale: bool,
    ) -> str:
        points = sum(problem.points for name in sets for problem in self._masters[name].problems)
        if column.maximum.strip() and not NUMBER.fullmatch(column.maximum.strip()):
            raise ValueError(f"{column.title!r} is not marked in points")
        maximum = float(column.maximum.replace(",", ".").strip() or points)
        if maximum != points and not (may_scale and maximum):
            numbers = "+".join(name.partition("_")[0] for name in sets)
            raise ValueError(
                f"{column.title!r} is out of {maximum:g}, and {numbers} out of {points:g}. "
                f'To scale the marks, give it again with --fill "{column.title}={numbers}"'
            )
        done, replaced, waiting = 0, [], []
        for i, student in students.items():
            rows = [self._rows.get((student, name)) for name in sets]
            was = table[i][column.index].strip()
            if all(row and row.is_final for row in rows) and was not in NOT_OURS:
                total = sum(row.total or 0 for row in rows if row) * maximum / points
                mark = f"{total:.2f}".replace(".", "," if "," in column.maximum else ".")
                table[i][column.index], done = mark, done + 1
                if was and not _is_same_number(was, mark):
                    replaced.append(f"{student} ({was})")
            elif any(row and (row.status != NOT_SUBMITTED or row.outcomes) for row in rows):
                waiting.append(student)
        said = f"{done} filled in under {column.title!r}, from {' + '.join(sets)}"
        if waiting:
            said += f"; {len(waiting)} left as they were, not being final: {_some(waiting)}"
        return said + (f"; other marks replaced for {_some(replaced)}" if replaced else "")

    def _recipient(self, folder: str, rows: list[Row]) -> Row | None:
        """Whose page a folder gets. A group's goes to all, so it must hold nothing personal."""
        own = [row for row in rows if folder.startswith(f"{row.student}_")]
        first = rows[0]
        if own or all(
            (r.outcomes, r.comments, r.steps) == (first.outcomes, first.comments, first.steps)
            for r in rows
        ):
            return (own or rows)[0]
        self.said.append(f"{folder}: its members' feedback differs, so send each their own page")
        return None

    def _write_zip(self, name: str, pages: dict[str, Row]) -> None:
        """A page that has not changed is copied from the last zip, where its comment shows that."""
        stamps = {member: self._pages.stamp(row) for member, row in pages.items()}
        if not self._pages.is_due(name, map(" ".join, stamps.items())):
            return
        path = self._pages.out / name
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f".{path.name}.tmp")
        if not zipfile.is_zipfile(path):
            zipfile.ZipFile(path, "w").close()
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(draft, "w") as new:
            before = {(info.filename, info.comment.decode()) for info in old.infolist()}
            for member, row in pages.items():
                if (member, stamps[member]) in before:
                    content = old.read(member)
                else:
                    content = self._pages.feedback("; ".join(row.authors), [row])
                new.writestr(member, content, zipfile.ZIP_DEFLATED)
                new.getinfo(member).comment = stamps[member].encode()
        draft.replace(path)
        self.said.append(f"{name}: {len(pages)} feedback page{'s' * (len(pages) != 1)}")


def _is_same_number(a: str, b: str) -> bool:
    return bool(NUMBER.fullmatch(a)) and float(a.replace(",", ".")) == float(b.replace(",", "."))


def _some(names: list[str], most: int = 8) -> str:
    return "; ".join(names[:most]) + (" and others" if len(names) > most else "")
