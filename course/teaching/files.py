"""Where the course's notebooks are, and how to write a file without ever losing half of it."""

import os
import uuid
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
FOLDERS = ("lectures", "exercises")


def checkout() -> Path | None:
    """The checkout that we are inside, or else the one that the package is installed from."""
    for folder in (Path.cwd(), *Path.cwd().parents, PACKAGE.parent):
        if holds_package(folder) and any((folder / name).is_dir() for name in FOLDERS):
            return folder
    return None


def holds_package(folder: Path) -> bool:
    """Whether `folder` has this package's source, as a checkout and a hand-out do."""
    return (folder / "course" / "teaching" / "lab.py").is_file()


def solutions(given: Path | None) -> Path:
    """The folder of masters: the one that was named, or else the nearest `solutions`."""
    here = Path("solutions")
    return given or (here if here.is_dir() else (checkout() or Path()) / here)


def shipped() -> Path:
    """The folder that holds this version's own lectures."""
    inside = PACKAGE / "notebooks"
    return inside if inside.is_dir() else PACKAGE.parent


def notebooks_in(*paths: Path) -> list[Path]:
    """The notebooks at or below `paths`, without Jupyter's hidden checkpoints."""
    found = []
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist")
        below = sorted(path.rglob("*.ipynb")) if path.is_dir() else [path]
        found += [p for p in below if not any(n.startswith(".") for n in p.relative_to(path).parts)]
    return found


def visible_in(folder: Path) -> list[Path]:
    """Every file below `folder`, but for hidden ones and Python's caches."""
    found = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p[0] == "." or p == "__pycache__" for p in parts):
            found.append(path)
    return found


def write(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that an interruption leaves the old file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def cores() -> int:
    """How many processors we may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
