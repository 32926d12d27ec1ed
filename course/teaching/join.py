"""Adding a hand-out to a folder that may hold an earlier one, and a student's work."""

import json
import sys
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from course.teaching import copies, files, links

ABOUT = "hand-out.json"
SET_ASIDE = "earlier-package"


def main(source: Path) -> int:
    """What a hand-out's `join.py` runs: add the unzipped folder `source` to the current one."""
    folder = Path.cwd()
    try:
        _check_places(source.resolve(), folder.resolve())
        print("\n".join(add(_unzipped(source), folder)) or "You already have all of it.")
    except (ValueError, OSError) as error:
        print(f"The hand-out was not added: {error}", file=sys.stderr)
        return 1
    return 0


def add(contents: Mapping[str, bytes], folder: Path) -> list[str]:
    """Put a hand-out's files in `folder`, overwriting nobody's work, and say what was done."""
    there = {
        p.relative_to(folder).as_posix()
        for f in files.FOLDERS
        for p in files.visible_in(folder / f)
    }
    # Week 2 may be added after week 3. It must not undo that week's corrections.
    if json.loads(contents[ABOUT])["made"] < about(folder).get("made", ""):
        wanted = {n: c for n, c in contents.items() if _is_coursework(n) and n not in there}
        return copies.sync(links.within(wanted, there), folder) + _revive_links(folder)
    messages = _clear_package(contents, folder)
    return messages + copies.sync(links.within(contents, there), folder)


def about(folder: Path) -> dict[str, str]:
    """When the folder's newest hand-out was `made`, and the notebook that it `starts` with."""
    try:
        return dict(json.loads((folder / ABOUT).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _check_places(source: Path, folder: Path) -> None:
    if folder == source:
        raise ValueError("type the line in the folder that you already work in, not in the new one")
    if not files.holds_package(folder):
        raise ValueError(
            f"{folder} holds no earlier hand-out; open the terminal in the one that does"
        )
    if (folder / "solutions").is_dir() and (folder / "tests").is_dir():
        raise ValueError(f"{folder} is the course's own checkout, not a hand-out")


def _unzipped(source: Path) -> dict[str, bytes]:
    """The hand-out's files as they were made. Anything that was run beside them is left out."""
    listed = copies.read_record(source)
    missing = [name for name in listed if not (source / name).is_file()]
    if ABOUT not in listed or not all(map(_is_coursework, missing)):
        raise ValueError(f"{source} is not a whole hand-out; unzip it again")
    contents = {name: (source / name).read_bytes() for name in listed if name not in missing}
    for name, content in contents.items():
        if copies.fingerprint(content) not in listed[name]:
            raise ValueError(
                f"{source / name} has been changed since it was unzipped. Add a fresh copy of the "
                "hand-out, and then move your work across yourself"
            )
    return contents


def _is_coursework(name: str) -> bool:
    return name.partition("/")[0] in files.FOLDERS


def _clear_package(contents: Mapping[str, bytes], folder: Path) -> list[str]:
    """Make way for a whole new package, since a mixture of two versions would not run."""
    if not files.holds_package(folder):
        return []
    record, outdated = copies.read_record(folder), []
    aside = next(p for n in count(1) if not (p := folder / f"{SET_ASIDE}-{n}").exists())
    package = files.visible_in(folder / "course")
    for path in [*package, folder / "pyproject.toml", folder / "README.txt"]:
        name = path.relative_to(folder).as_posix()
        if path.exists() and path.read_bytes() != contents.get(name):
            outdated.append(name)
            if copies.fingerprint(path.read_bytes()) not in record.get(name, []):
                files.write(aside / name, path.read_bytes())
    copies.remove(outdated, folder)
    if not aside.exists():
        return []
    return [f"The package is new. Any changes that you made to the old one are in {aside.name}."]


def _revive_links(folder: Path) -> list[str]:
    """Link the untouched lectures to the sets that have now arrived."""
    record = copies.read_record(folder)
    present = [name for name in record if (folder / name).is_file()]
    lectures = {
        name: (folder / name).read_bytes() for name in present if name.startswith("lectures/")
    }
    ours = {n: c for n, c in lectures.items() if copies.fingerprint(c) in record[n]}
    return copies.sync(links.within(ours, present), folder)
