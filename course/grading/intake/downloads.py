"""Walking a download, whether it is a folder, a zip or one file, and the zips inside it."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

MAX_FILES, MAX_TOTAL, MAX_FILE = 20_000, 4_000_000_000, 50_000_000
MAX_DEPTH = 2  # a folder may hold a platform's zip, and that a student's
JUNK = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
HIDDEN = re.compile(r"\.[^ ]")  # not ". Sukarno", as a platform calls a student with one name
UTF8_FLAG, MADE_ON_UNIX = 0x800, 3  # in a zip's headers

Item = tuple[str, Callable[[], bytes]]  # a path, and a way to read it that may raise ValueError


class Download:
    """The files of one download. Those at or below a path in `skip` are not part of it."""

    def __init__(self, source: Path, skip: list[Path]) -> None:
        if not source.exists():
            raise FileNotFoundError(f"{source} does not exist")
        self.source, self._skip = source, skip
        self.hidden = 0  # how many hidden files and checkpoints were passed over
        self._files = self._unpacked = 0

    def __iter__(self) -> Iterator[Item]:
        if not (self.source.is_file() and self.source.suffix.lower() == ".zip"):
            yield from self._opened(self._on_disk(), depth=0)
            return
        try:
            with zipfile.ZipFile(self.source) as archive:
                yield from self._opened(self._members(archive), depth=0)
        except (zipfile.BadZipFile, ValueError) as error:
            raise ValueError(f"{self.source} is refused: {error}") from None

    def _on_disk(self) -> list[Item]:
        root = self.source if self.source.is_dir() else self.source.parent
        items: list[Item] = []
        for path in self.source.rglob("*") if self.source.is_dir() else [self.source]:
            if any(path.is_relative_to(other) for other in self._skip):
                continue
            name = path.relative_to(root).as_posix().encode(errors="replace").decode()
            if (path.is_symlink() or not path.is_dir()) and not self._is_hidden(name):
                items.append((unicodedata.normalize("NFC", name), partial(_read_file, path)))
            if len(items) > MAX_FILES:
                raise ValueError(f"{self.source} holds more than {MAX_FILES:,} files")
        self._files = len(items)
        return items

    def _opened(self, items: list[Item], depth: int) -> Iterator[Item]:
        """The same items in order, with each zip standing in for a folder."""
        for name, read in sorted(items, key=lambda item: item[0]):
            if not name.lower().endswith(".zip") or depth == MAX_DEPTH:
                yield name, read
                continue
            try:
                members = self._members(zipfile.ZipFile(io.BytesIO(read())))
                if not members:
                    raise ValueError("it is empty")
            except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
                yield name, partial(_refuse, f"is a zip that cannot be opened: {error}")
            else:
                for inner, member in self._opened(members, depth + 1):
                    yield f"{name[:-4]}/{inner}", member

    def _members(self, archive: zipfile.ZipFile) -> list[Item]:
        items: list[Item] = []
        size = 0
        for entry in archive.infolist():
            name = _name(entry)
            if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
                raise ValueError(f"the path {name!r} leaves the folder")
            if not name.endswith("/") and not self._is_hidden(name):
                items.append((name.removeprefix("./"), partial(_read_member, archive, entry)))
                size += entry.file_size
            if self._files + len(items) > MAX_FILES:
                raise ValueError(f"the download holds more than {MAX_FILES:,} files")
        if self._unpacked + size > MAX_TOTAL:
            raise ValueError(f"the download unpacks to more than {MAX_TOTAL / 1e9:g} GB")
        self._files, self._unpacked = self._files + len(items), self._unpacked + size
        return items

    def _is_hidden(self, name: str) -> bool:
        hidden = any(part in JUNK or HIDDEN.match(part) for part in name.split("/"))
        self.hidden += hidden
        return hidden


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG and entry.create_system == MADE_ON_UNIX:
        name = name.encode("cp437", "replace").decode(errors="replace")  # macOS omits the flag
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _read_file(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could lead to a master
        raise ValueError("is a link, not a file")
    try:
        with path.open("rb") as stream:
            return _limited(stream.read(MAX_FILE + 1))
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # The other methods unpack everything at once, whatever limit is asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("is packed by a method other than the usual one")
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
