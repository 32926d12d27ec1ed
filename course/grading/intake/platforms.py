"""How Moodle, Canvas, Blackboard and Brightspace name the files in a download."""

import re
from collections import Counter, defaultdict
from datetime import datetime

from course.grading.intake.submissions import Sender, Submission

ANONYMOUS = {"moodle": "Participant", "canvas": "anon"}
BOOKKEEPING = "is the platform's own"
CANVAS_ENDING = r"(?:_(?P<file>\d{3,})_|(?=_(?:text|link)\.html$))"
NAMES = [
    # mod/assign/classes/downloader.php. The default group has no number.
    ("moodle", r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?"),
    # lib/content_zipper.rb
    ("canvas", rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{{5}}){CANVAS_ENDING}"),
    ("canvas", rf"(?P<name>[^_]*)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d{{2,}}){CANVAS_ENDING}"),
    ("blackboard", r".+?_(?P<name>[^_]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})"),
    ("brightspace", r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}[^-]*?)(?: - |$)"),
]
PATTERNS = [(platform, re.compile(pattern)) for platform, pattern in NAMES]
TIMES = {"blackboard": "%Y-%m-%d-%H-%M-%S", "brightspace": "%b %d, %Y %I%M %p"}


def read_names(found: list[Submission]) -> None:
    """Give a sender to each file of one download that a platform named."""
    for entry in found:
        _read_name(entry)
    _correct_blackboard([entry for entry in found if entry.sender.platform == "blackboard"])
    _correct_canvas([entry for entry in found if entry.sender.platform == "canvas"])
    if any(entry.sender.platform == "brightspace" for entry in found):
        for entry in found:
            if not entry.sender.platform and entry.path.rpartition("/")[2] == "index.html":
                entry.fault = BOOKKEEPING


def _read_name(entry: Submission) -> None:
    start = 0
    for part in entry.path.split("/"):
        for platform, pattern in PATTERNS:
            if match := pattern.match(part):
                said = defaultdict(str, match.groupdict(""))
                entry.sender = Sender(said["name"] or said["id"], platform, said["id"])
                entry.folder = entry.path[: start + match.end()]
                entry.order, entry.when = int(said["file"] or 0), "late" if said["late"] else ""
                if said["time"]:
                    entry.order, entry.when = _time(said["time"], TIMES[platform])
                return
        start += len(part) + 1


def _time(text: str, form: str) -> tuple[int, str]:
    """A time in another language cannot order the attempts, so the instructor will be asked."""
    try:
        time = datetime.strptime(text, form)
    except ValueError:
        return 0, text
    return int(f"{time:%Y%m%d%H%M%S}"), f"{time:%Y-%m-%d %H:%M}"


def _correct_blackboard(found: list[Submission]) -> None:
    """A title and a username may both hold underscores. The other files show where they meet."""
    heads = {entry.folder.rpartition("_attempt_")[0] for entry in found}
    attempts = Counter(entry.folder for entry in found)
    for entry in found:
        head = entry.folder.rpartition("_attempt_")[0]
        words = head.rpartition("/")[2].split("_")
        endings = tuple("_".join(words[i:]) for i in range(1, len(words)))
        # The title is what all the names start with, as far as the last underscore in that.
        name = next(
            (e for e in reversed(endings) if all(h.startswith(head[: -len(e)]) for h in heads)),
            entry.sender.name,
        )
        entry.sender = Sender(
            name, "blackboard", also=tuple(e for e in endings if len(e) > len(name))
        )
        # A receipt that comes alone holds whatever the student typed in place of a file.
        if entry.path == f"{entry.folder}.txt" and attempts[entry.folder] > 1:
            entry.fault = BOOKKEEPING


def _correct_canvas(found: list[Submission]) -> None:
    """A student's files in one download are one attempt, as new as the newest of them."""
    by_id = defaultdict(list)
    for entry in found:
        by_id[entry.sender.id].append(entry)
    for entries in by_id.values():
        newest = max(entry.order for entry in entries)
        shared = len({entry.sender.name for entry in entries}) > 1  # a year, say, and not an id
        for entry in entries:
            entry.order = 0 if shared else newest
            if shared:
                entry.sender = Sender(entry.sender.name, "canvas")
