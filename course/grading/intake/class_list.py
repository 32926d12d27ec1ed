"""Reading a class list: an instructor's own, Moodle's grading worksheet or Canvas's gradebook."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from course.grading import sheets
from course.grading.sheets import Rows, heading

HEADINGS = {
    "name": "name student studentname fullname",
    "first": "first firstname givenname forename",
    "last": "last lastname surname familyname",
    "id": "id idnumber studentid studentnumber sisuserid orgdefinedid",
    "username": "username login sisloginid",
    "email": "email emailaddress emailadresse",
    "group": "group team",
}
KINDS = {word: kind for kind, words in HEADINGS.items() for word in words.split()}
CANVAS_ID = "canvas id"
TITLE_ROWS = 20  # how far down the headings may be
ADVICE = "name (or first name and last name), and any of id, username, email and group"
PARTICIPANT = re.compile(r"([^\W\d]\D+?) ?(\d+)")  # "Participant 101", in any language
NUMBER = re.compile(r"\d+([.,]\d+)?")


@dataclass
class Person:
    """One line of a class list."""

    name: str
    ids: dict[str, str] = field(default_factory=dict)  # by kind: id, username, email, ...
    surname_first: str = ""  # the name as "Lee, Ann", if the list tells which part is which
    groups: list[str] = field(default_factory=list)
    number: str = ""  # what a platform's file names call them
    late: str = ""
    row: int = field(default=0, compare=False)


@dataclass
class ClassList:
    """The people of a list. A platform's export also keeps its `rows`, to be written back."""

    file: str
    people: list[Person]
    platform: str = ""
    rows: Rows = field(default_factory=list)  # from the headings down
    separator: str = ","
    grade_column: int | None = None  # Moodle's. The maximum is in the next one
    anonymous: bool = False
    run: int = 0  # the run that it was first given to


def read(path: Path) -> ClassList:
    """Read any kind of list. A ValueError says what is unclear about it."""
    separator, rows = _table(path)
    top = _headings_row(rows)
    try:
        if top is None:
            found = ClassList(path.name, _bare_names(rows))
        else:
            found = _headed(path.name, rows[top:])
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    if not found.people:
        raise ValueError(f"{path} lists no students")
    if found.platform == "canvas" and separator == ";":  # Moodle takes only commas by default
        found.separator = separator
    return found


def _table(path: Path) -> tuple[str, Rows]:
    """The sheet, or the reading with one separator, that shows the most headings."""
    is_workbook = path.suffix.lower() == ".xlsx"
    tables = {}
    for key, rows in (sheets.read_workbook if is_workbook else sheets.read_separated)(path).items():
        width = max(map(len, rows), default=0)
        tables[key] = [row + [""] * (width - len(row)) for row in rows if "".join(row).strip()]
    scores = {key: (_score(rows), bool(rows)) for key, rows in tables.items()}
    # With no headings the first wins: whole lines, since a name may hold a comma.
    best, *equals = [key for key in tables if scores[key] == max(scores.values())]
    if is_workbook and equals and tables[best]:
        raise ValueError(
            f"{path} could list the class on sheet {best!r} or {equals[0]!r}: keep one"
        )
    return best, tables[best]


def _score(rows: Rows) -> int:
    top = _headings_row(rows)
    return 0 if top is None else _known(rows[top]) + _is_worksheet(rows[top:])


def _known(row: list[str]) -> int:
    return sum(heading(cell) in KINDS for cell in row)


def _headings_row(rows: Rows) -> int | None:
    for top in range(min(len(rows), TITLE_ROWS)):
        if not PARTICIPANT.fullmatch(rows[top][0].strip()) and _is_worksheet(rows[top:]):
            return top
    top = max(range(min(len(rows), TITLE_ROWS)), key=lambda i: _known(rows[i]), default=0)
    return top if rows and _known(rows[top]) else None


def _bare_names(rows: Rows) -> list[Person]:
    names = []
    for row in rows:
        name, *others = [cell.strip() for cell in row if cell.strip()]
        # "Lee, Ann" is a name. Anything more is columns, whose meaning nothing gives.
        if others or re.search(r";|,\S|,.*[\d@]|,.*,.*,", name.rstrip(",;")):
            raise ValueError(f"needs a row of headings: {ADVICE}")
        names.append(" ".join(name.rstrip(",;").split()))
    return [Person(name, surname_first=_if_turned(name)) for name in names if heading(name)]


def _headed(file: str, rows: Rows) -> ClassList:
    words = list(map(heading, rows[0]))
    kinds = [KINDS.get(word, "") for word in words]
    found = ClassList(file, [])
    if _is_worksheet(rows):
        found.platform, found.rows, found.grade_column = "moodle", rows, _grade_column(rows)
        kinds = _worksheet_kinds(rows, kinds, found.grade_column)
        found.anonymous = not {"name", "last"} & set(kinds)
    elif {"identifier", "maximumgrade"} <= set(words):
        raise ValueError(
            "is not as Moodle wrote it: every row under the headings must start with an "
            "identifier, such as Participant 101"
        )
    elif _is_canvas_gradebook(words):
        found.platform, found.rows = "canvas", rows
        kinds = kinds[: words.index("section")] if "section" in words else kinds
        kinds[words.index("id")] = CANVAS_ID
    if not found.anonymous:
        _check_name_columns(rows[0], kinds)
    seen = set()
    for n, row in enumerate(rows[1:], start=1):
        person = _person(kinds, row, n)
        identity = person.name, person.number, *person.ids.values()
        is_repeat = row == rows[0] or (identity in seen and (person.ids or person.number))
        if heading(person.name) and not is_repeat and not _is_canvas_extra(person):
            found.people.append(person)
        seen.add(identity)
    return found


def _check_name_columns(headings: list[str], kinds: list[str]) -> None:
    counts = [kinds.count(kind) for kind in ("name", "first", "last")]
    unknown = any(cell.strip() and not kind for cell, kind in zip(headings, kinds, strict=False))
    only_ids = counts == [0, 0, 0] and not unknown
    if counts not in ([1, 0, 0], [0, 1, 1], [1, 1, 1]) and not only_ids:
        shown = ", ".join(cell.strip() for cell in headings[:8] if cell.strip())
        raise ValueError(
            f"does not show which columns hold the name ({shown}). Head them: {ADVICE}"
        )


def _person(kinds: list[str], row: list[str], n: int) -> Person:
    given: dict[str, list[str]] = defaultdict(list)
    for kind, cell in zip(kinds, row, strict=False):
        if cell.strip():
            given[kind].append(" ".join(cell.split()))
    ids = {
        f"{kind} {i}" if i > 1 else kind: _plain_id(value)
        for kind in ("id", "username", "email", CANVAS_ID)
        for i, value in enumerate(given[kind], start=1)
    }
    parts = given["name"] or given["first"] + given["last"] or given["number"]
    person = Person(" ".join(parts or list(ids.values())[:1]), ids, groups=given["group"], row=n)
    if given["first"] and given["last"]:
        person.surname_first = f"{given['last'][0]}, {given['first'][0]}"
    else:
        person.surname_first = _if_turned(person.name)
    person.number = ids.get(CANVAS_ID, "")
    if given["number"] and (match := PARTICIPANT.fullmatch(given["number"][0])):
        person.number = match[2]
    # Moodle's status reads "Submitted for grading - 2 days 3 hours late".
    remarks = re.split(r" [-–—] ", " ".join(given["status"]))[1:]
    person.late = "; ".join(remark for remark in remarks if re.search(r"\d", remark))
    return person


def _plain_id(text: str) -> str:
    """Brightspace puts a # in front, and some programs write a whole number as 1001.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", text.removeprefix("#"))


def _if_turned(name: str) -> str:
    return name if name.count(",") == 1 else ""


def _is_canvas_gradebook(words: list[str]) -> bool:
    starts_so = words[:2] == ["student", "id"] or words[:3] == ["lastname", "firstname", "id"]
    return starts_so and ("section" in words or "sisloginid" in words)


def _is_canvas_extra(person: Person) -> bool:
    return heading(person.name) == "pointspossible" or person.surname_first == "Student, Test"


def _is_worksheet(rows: Rows) -> bool:
    """Moodle translates its headings, so a worksheet is known by its shape."""
    if len(rows) < 2 or len(rows[0]) < 2:
        return False
    identifiers = [row[0].strip() for row in rows[1:] if row != rows[0]]
    prefixes = {match and match[1] for match in map(PARTICIPANT.fullmatch, identifiers)}
    if len(prefixes) != 1 or None in prefixes:
        return False
    if prefixes == {"Participant"} or _grade_column(rows) is not None:
        return KINDS.get(heading(rows[0][0])) in (None, "id")
    # Cut down to its first columns, it could pass for a list whose ids start with letters.
    return heading(rows[0][1]) not in KINDS and _is_email(rows, 2) and _known(rows[0][1:]) < 2


def _is_email(rows: Rows, column: int) -> bool:
    cells = [row[column] for row in rows[1:] if column < len(row) and row[column].strip()]
    return bool(cells) and all("@" in cell for cell in cells)


def _grade_column(rows: Rows) -> int | None:
    """The column before the maximum, which is the same number on every row (gradingtable.php)."""
    words = list(map(heading, rows[0]))
    if "grade" in words and "maximumgrade" in words:
        return words.index("grade")
    for column in range(len(words) - 2, 2, -1):  # at least the date of marking comes after it
        maxima = {row[column].strip() for row in rows[1:]}
        grades = {row[column - 1].strip() for row in rows[1:]} - {""}
        if len(maxima) == 1 and all(map(NUMBER.fullmatch, maxima | grades)):
            return column - 1
    return None


def _worksheet_kinds(rows: Rows, kinds: list[str], grade: int | None) -> list[str]:
    """The columns are: number, name and ids unless anonymous, status, group, marker, grade."""
    kinds = ["number", *kinds[1:grade]]
    words = list(map(heading, rows[0]))
    emails = [i for i in range(2, len(kinds)) if _is_email(rows, i)]
    for i in emails[:1]:
        kinds[i] = kinds[i] or "email"
    if emails and not {"name", "last"} & set(kinds):
        kinds[1] = "name"
    if "status" in words[: len(kinds)]:
        status = words.index("status")
    elif {"name", "last"} & set(kinds) or len(kinds) == 2:
        status = 1 + max(i for i, kind in enumerate(kinds) if kind not in ("", "group"))
    else:
        raise ValueError(f"does not show whether {rows[0][1]!r} is a name: head it name or status")
    if status == 2 and not kinds[1]:
        kinds[1] = "name"
    if status < len(kinds):
        kinds[status] = "status"
    if status + 1 < len(kinds):
        kinds[status + 1] = kinds[status + 1] or "group"
    return kinds
