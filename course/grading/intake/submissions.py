"""Reading a download of submissions, and telling which set each notebook is for."""

import hashlib
import io
import json
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from course.teaching import files
from course.teaching.masters import Master, grade_id, role

MAX_FILES, MAX_TOTAL, MAX_FILE, MAX_CELLS = 20_000, 4_000_000_000, 50_000_000, 2000
JUNK = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")

Item = tuple[str, Callable[[], bytes]]


@dataclass
class Submission:
    """One file that was handed in. It has a `set` and a stored copy, or else a `fault`."""

    path: str
    digest: str = ""
    set: str = ""
    fault: str = ""
    label: str = ""  # who it seems to be from
    source: str = ""
    run: int = 0


def collect(source: Path, store: Path, masters: dict[str, Master], skip: Path) -> list[Submission]:
    """Copy each notebook into `store` under its hash, one at a time, and find its set."""
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist")
    signatures, found = _signatures(masters), []
    for path, read in _items(source, skip):
        entry = Submission(path)
        try:
            if ".ipynb" not in path.rpartition("/")[2].lower() and not path.lower().endswith(
                ".zip"
            ):
                raise ValueError("is not a notebook")
            content = read()
            entry.set = _which_set(cells_of(content), signatures)
            entry.digest = hashlib.sha256(content).hexdigest()
            if not (store / entry.digest).exists():
                files.write(store / entry.digest, content)
        except ValueError as error:
            entry.fault = str(error)
        found.append(entry)
    return found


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


def defined_in(source: str) -> set[str]:
    """The names of the functions that a cell defines at its top level."""
    return set(re.findall(r"^def (\w+)", source, re.MULTILINE))


def _text(source: Any) -> str:
    return "".join(source).replace("\r\n", "\n").encode(errors="replace").decode()


def _items(source: Path, skip: Path) -> Iterator[Item]:
    if source.is_file() and source.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(source) as archive:
                yield from _opened(_members(archive))
        except (zipfile.BadZipFile, ValueError) as error:
            raise ValueError(f"{source} is refused: {error}") from None
        return
    root, paths = (
        (source, source.rglob("*")) if source.is_dir() else (source.parent, iter([source]))
    )
    items = []
    for path in paths:
        name = path.relative_to(root).as_posix()
        if not _junk(name) and not path.is_dir() and not path.absolute().is_relative_to(skip):
            items.append((unicodedata.normalize("NFC", _text(name)), partial(_read_file, path)))
        if len(items) > MAX_FILES:
            raise ValueError(f"{source} holds more than {MAX_FILES:,} files")
    yield from _opened(sorted(items, key=lambda item: item[0]))


def _opened(items: list[Item]) -> Iterator[Item]:
    """The same items, with each student's own zip standing in for a folder."""
    for name, read in items:
        if not name.lower().endswith(".zip"):
            yield name, read
            continue
        try:
            members = _members(zipfile.ZipFile(io.BytesIO(read())), most=2 * MAX_FILE)
        except (zipfile.BadZipFile, ValueError) as error:
            yield name, partial(_refuse, f"is a zip that cannot be opened: {error}")
        else:
            yield from ((f"{name[:-4]}/{inner}", member) for inner, member in members)


def _members(archive: zipfile.ZipFile, most: int = MAX_TOTAL) -> list[Item]:
    entries = archive.infolist()
    if len(entries) > MAX_FILES:
        raise ValueError(f"it holds more than {MAX_FILES:,} files")
    if sum(entry.file_size for entry in entries) > most:
        raise ValueError(f"it unpacks to more than {most / 1e9:g} GB")
    items = []
    for entry in entries:
        name = _name(entry)
        if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
            raise ValueError(f"the path {name!r} leaves the folder")
        if not name.endswith("/") and not _junk(name):
            items.append((name.removeprefix("./"), partial(_read_member, archive, entry)))
    return sorted(items, key=lambda item: item[0])


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & 0x800 and entry.create_system == 3:  # macOS writes UTF-8 unflagged
        name = name.encode("cp437", "replace").decode(errors="replace")
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _junk(name: str) -> bool:
    return any(part in JUNK or (part[:1] == "." and part != ".") for part in name.split("/"))


def _read_file(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could lead to a master
        raise ValueError("is a link, not a file")
    try:
        with path.open("rb") as stream:
            return _limited(stream.read(MAX_FILE + 1))
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(
            "is packed by a method other than the usual one"
        )  # others ignore our limit
    try:
        with archive.open(entry) as stream:
            return _limited(stream.read(MAX_FILE + 1))
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise ValueError(f"cannot be unpacked: {error}") from None


def _limited(content: bytes) -> bytes:
    if len(content) > MAX_FILE:
        raise ValueError(f"is larger than {MAX_FILE // 10**6} MB")
    return content


def _refuse(reason: str) -> bytes:
    raise ValueError(reason)


def _signatures(masters: dict[str, Master]) -> dict[str, dict[str, int]]:
    """For each set, the ids, function names and lines that no other set has, with weights."""
    marks = {}
    for name, master in masters.items():
        lines = {
            line.strip(): 1
            for text in master.released
            for line in text.splitlines()
            if len(line) > 25
        }
        ids = {f"id {grade_id(cell)}": 3 for cell in master.cells if role(cell) != "given"}
        marks[name] = (
            lines | ids | {f"def {f}": 3 for text in master.released for f in defined_in(text)}
        )
    shared = Counter(mark for own in marks.values() for mark in own)
    return {name: {m: w for m, w in own.items() if shared[m] == 1} for name, own in marks.items()}


def _which_set(cells: list[dict[str, Any]], signatures: dict[str, dict[str, int]]) -> str:
    seen = {line.strip() for cell in cells for line in cell["source"].splitlines()}
    seen |= {f"id {cell[key]}" for cell in cells for key in ("id", "grade_id")}
    seen |= {f"def {name}" for cell in cells for name in defined_in(cell["source"])}
    scores = {name: sum(own[m] for m in seen & own.keys()) for name, own in signatures.items()}
    best, *others = sorted(scores, key=lambda name: -scores[name])
    if scores[best] < min(9, max(sum(signatures[best].values()) / 3, 1)):
        raise ValueError("matches no exercise set")
    if others and scores[others[0]] > scores[best] / 2:
        raise ValueError(f"could be for {best} or for {others[0]}")
    return best
