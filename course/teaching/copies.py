"""Keeping a student's copy of the notebooks up to date, without overwriting their work."""

import hashlib
import json
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path

from course.teaching import files

RECORD = ".course-copies.json"


def sync(contents: Mapping[str, bytes], folder: Path) -> list[str]:
    """Bring `folder` up to date with `contents`, by relative path, and say what was done.

    A record in the folder lists every version of each file that was ever put there. A file that
    still matches one of them is ours to replace; any other is the student's, and stays.
    """
    record = read_record(folder)
    added, messages = 0, []
    for name, content in contents.items():
        path, new, known = folder / name, fingerprint(content), record.setdefault(name, [])
        there = path.read_bytes() if path.exists() else None
        present = None if there is None else fingerprint(there)
        if there is None:
            files.write(path, content)
            added += 1
        elif present != new and present in (*known, _stamp(there)):
            files.write(path, content)
            messages.append(f"Updated {name}.")
        elif present != new and new not in (*known, _stamp(there)):
            beside = _beside(path, new, known)
            files.write(beside, content)
            messages.append(
                f"You have changed {name}, so it is kept. The new version is {beside.name}."
            )
        if new not in known:
            known.append(new)
    files.write(folder / RECORD, _dump(record))
    return [f"Copied {added} file{'s' * (added != 1)} to {folder}."] * bool(added) + messages


def read_record(folder: Path) -> dict[str, list[str]]:
    """Without a readable record, every file that differs counts as the student's."""
    try:
        listed = json.loads((folder / RECORD).read_bytes())["files"]
        return {name: list(known) for name, known in listed.items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def remove(names: Collection[str], folder: Path) -> None:
    """Delete these files, and strike them from the record."""
    for name in names:
        (folder / name).unlink()
    kept = {name: known for name, known in read_record(folder).items() if name not in names}
    files.write(folder / RECORD, _dump(kept))


def record_of(contents: Mapping[str, bytes]) -> bytes:
    """The record that `sync` would leave in a new folder."""
    return _dump({name: [fingerprint(content)] for name, content in contents.items()})


def fingerprint(content: bytes) -> str:
    """A hash of what was written in a notebook. Running it and saving it changes nothing."""
    try:
        cells = json.loads(content)["cells"]
        written = [
            (c["cell_type"], "".join(c["source"]), c.get("attachments") or None) for c in cells
        ]
        content = json.dumps([cell for cell in written if cell[1].strip()]).encode()
    except (ValueError, KeyError, TypeError):
        pass  # not a notebook, so every byte counts
    return hashlib.sha256(content).hexdigest()


def _stamp(content: bytes) -> str | None:
    """The fingerprint that `course release` left in an exercise, which needs no record."""
    try:
        return json.loads(content)["metadata"]["course"]["fingerprint"]
    except (ValueError, KeyError, TypeError):
        return None


def _beside(path: Path, new: str, known: list[str]) -> Path:
    """A name next to `path` that is free, or holds only an untouched copy of ours."""
    for n in count(1):
        other = path.with_stem(f"{path.stem}.new{n if n > 1 else ''}")
        if not other.exists() or fingerprint(other.read_bytes()) in (new, *known):
            return other
    raise AssertionError


def _dump(record: Mapping[str, list[str]]) -> bytes:
    return json.dumps({"format": 1, "files": record}, indent=1).encode()
