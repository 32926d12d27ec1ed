"""Putting a new site in place of the last one, and touching nothing else in its folder."""

import json
import shutil
from pathlib import Path

from course.teaching import files

RECORD = ".course-site.json"


def check(folder: Path) -> None:
    """Refuse a folder whose files might be overwritten, or published by mistake."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; name a folder for the site")
    if folder.is_dir() and not (folder / RECORD).is_file():
        others = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
        if others:
            raise ValueError(
                f"{folder} holds {others[0]} and is not an earlier site; name a new or empty folder"
            )
    _recorded(folder)


def replace(folder: Path, site: Path) -> None:
    """Copy `site` into `folder`, and remove what only the last had, such as a withdrawn set."""
    old = _recorded(folder)
    new = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    _record(folder, old | new)  # so that an interrupted copy leaves no file unaccounted for
    shutil.copytree(site, folder, dirs_exist_ok=True)
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in old - new:
            path.unlink()
    _record(folder, new)


def _recorded(folder: Path) -> set[str]:
    if not (folder / RECORD).exists():
        return set()
    try:
        return set(json.loads((folder / RECORD).read_bytes())["files"])
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{folder / RECORD} is damaged; build the site in a new folder") from None


def _record(folder: Path, names: set[str]) -> None:
    files.write(folder / RECORD, json.dumps({"format": 1, "files": sorted(names)}).encode())
