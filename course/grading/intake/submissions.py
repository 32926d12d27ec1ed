"""A file that was handed in, and what can be told of it without running it."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from course.grading.intake.downloads import Download
from course.grading.intake.recognition import Recogniser
from course.teaching import copies, files

MAX_CELLS, MAX_MENTIONS = 2000, 50
NOT_A_NOTEBOOK = "is not a notebook"
# A file's name between quotes, or as the target of a Markdown image.
MENTION = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,8})["']|\]\(([^()\n]{1,200}\.\w{1,8})\)""")


@dataclass(frozen=True)
class Sender:
    """Who a file's path says that it is from. `people.py` decides which student that is."""

    name: str = ""
    platform: str = ""
    id: str = ""  # the platform's own
    also: tuple[str, ...] = ()  # other texts in the path, in case the class list has one of them

    @property
    def key(self) -> str:
        """The same, as a text to store."""
        return "/".join((self.platform, self.id, self.name))


@dataclass
class Submission:
    """One file of one download. It is a notebook for a `set`, or else it has a `fault`."""

    path: str
    digest: str = ""  # the name of its stored copy, if it could be read
    set: str = ""
    fault: str = ""
    meant_for: str = ""  # the set that is still legible in a damaged notebook
    fingerprint: str = ""  # a hash of what is written in it, whatever its outputs
    untouched: bool = False
    mentions: list[str] = field(default_factory=list)  # the files that it names

    sender: Sender = Sender()
    folder: str = ""  # the start of the path, up to the end of what the platform added
    order: int = 0  # of the attempt, if the platform gives one: a later one is larger
    when: str = ""  # "late", or the time, if the platform says

    source: str = ""
    run: int = 0  # the run that first saw it in its source,
    last: int = 0  # the run that last did,
    present: bool = True  # and whether it was still there when its source was last read

    @cached_property
    def code(self) -> str:
        """What the instructor calls it in the workbook."""
        return "file-" + hashlib.sha256(f"{self.path} {self.digest}".encode()).hexdigest()[:10]

    @property
    def name(self) -> str:
        """Its path as the student gave it."""
        return self.path.removeprefix(self.folder).lstrip("/_") or self.path

    @property
    def is_work(self) -> bool:
        """Whether it is a notebook in which something was written."""
        return bool(self.set) and not self.untouched

    def came_with(self, other: "Submission") -> bool:
        """Whether the two were ever in one download at the same time, as one attempt."""
        is_alike = self.source == other.source and self.order == other.order
        return is_alike and max(self.run, other.run) <= min(self.last, other.last)


def collect(download: Download, store: Path, recogniser: Recogniser) -> list[Submission]:
    """Copy each file into `store` under its hash, one at a time, and say what it is."""
    found = []
    for path, read in download:
        found.append(entry := Submission(path, source=str(download.source)))
        try:
            content = read()
        except ValueError as error:
            entry.fault = str(error)
            continue
        entry.digest = hashlib.sha256(content).hexdigest()
        if not (store / entry.digest).exists():
            files.write(store / entry.digest, content)
        examine(entry, content, recogniser)
    return found


def examine(entry: Submission, content: bytes, recogniser: Recogniser) -> None:
    """Fill in what follows from a file's contents."""
    if ".ipynb" not in entry.path.rpartition("/")[2].lower():
        entry.fault = NOT_A_NOTEBOOK
        return
    cells = None
    try:
        cells = cells_of(content)
        entry.set, entry.fault = recogniser.set_of(cells), ""
    except ValueError as error:
        entry.fault = str(error)
        entry.meant_for = recogniser.set_of_fragment(content) if cells is None else ""
        return
    entry.fingerprint = copies.fingerprint(content)
    entry.untouched = recogniser.is_untouched(entry.set, content, entry.fingerprint)
    named = (a or b for cell in cells for a, b in MENTION.findall(cell["source"]))
    wanted = (name for name in named if name[-1].isalpha() and not name.endswith(".ipynb"))
    entry.mentions = list(dict.fromkeys(wanted))[:MAX_MENTIONS]


def cells_of(content: bytes) -> list[dict[str, Any]]:
    """A notebook's cells, made regular. Odd metadata is dropped rather than refused."""
    try:
        cells = []
        for cell in json.loads(content)["cells"]:
            metadata = cell.get("metadata")
            flags = metadata.get("nbgrader") if isinstance(metadata, dict) else None
            name = flags.get("grade_id") if isinstance(flags, dict) else None
            regular = {"source": _text(cell.get("source", "")), "cell_type": str(cell["cell_type"])}
            cells.append(cell | regular | {"id": str(cell.get("id")), "grade_id": str(name)})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        detail = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ValueError(f"is damaged: it is not a notebook's JSON{detail}") from None
    if len(cells) > MAX_CELLS:
        raise ValueError(f"has more than {MAX_CELLS:,} cells")
    return cells


def _text(source: Any) -> str:
    return "".join(source).replace("\r\n", "\n").encode(errors="replace").decode()
