"""The browser's Python: which Pyodide it is, which of its packages we load, and what we add."""

import hashlib
import io
import json
import zipfile
from importlib import metadata
from pathlib import Path

from course.teaching import files

VERSION = "0.27.7"
ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
DOWNLOAD = (
    f"https://github.com/pyodide/pyodide/releases/download/{VERSION}/pyodide-{VERSION}.tar.bz2"
)
LOCK = "pyodide-lock.json"
CORE = ("pyodide.js", "pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip", LOCK)

AT_START = ("micropip", "ipython", "numpy", "scipy", "matplotlib")
# These are fetched by the first import of them, whoever makes it. No lecture needs them.
ON_DEMAND = {"pandas": "pandas", "pytz": "pytz", "fontTools": "fonttools"}
NEVER = ("matplotlib-pyodide",)  # draws on a web page, which a kernel has no access to

# Pure Python that Pyodide lacks, taken from this installation.
ADDED = ("comm", "ipywidgets", "mpltern")
ONLY_FOR_INSTRUCTORS = ("grading/", "teaching/site/", "labextensions/", "notebooks/")


def files_in(folder: Path) -> dict[str, bytes]:
    """The files that the course needs from a copy of Pyodide, checked against its lock file."""
    advice = f"Unpack {DOWNLOAD} and name the folder that holds {LOCK}"
    if missing := [name for name in CORE if not (folder / name).is_file()]:
        raise ValueError(f"{folder} has no {missing[0]}. {advice}")
    found = {name: (folder / name).read_bytes() for name in CORE}
    try:
        lock = json.loads(found[LOCK])
        version, packages = lock["info"]["version"], lock["packages"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{folder / LOCK} is damaged. {advice}") from None
    if version != VERSION:
        raise ValueError(f"{folder} holds Pyodide {version}, not {VERSION}. {advice}")
    waiting = [*AT_START, *ON_DEMAND.values()]
    while waiting:
        package = packages[waiting.pop().lower().replace("_", "-")]
        path = folder / package["file_name"]
        if path.name in found or package["name"] in NEVER:
            continue
        if not path.is_file():
            raise ValueError(f"{folder} has no {path.name}. {advice}")
        found[path.name] = path.read_bytes()
        if hashlib.sha256(found[path.name]).hexdigest() != package["sha256"]:
            raise ValueError(f"{path} is damaged: its checksum is not the one in {LOCK}. {advice}")
        waiting += package["depends"]
    return found


def additions() -> bytes:
    """A zip, for site-packages, of the course's package and the others that Pyodide lacks."""
    contents = {}
    for path in files.PACKAGE.rglob("*"):
        name = path.relative_to(files.PACKAGE).as_posix()
        if path.is_file() and not name.startswith(ONLY_FOR_INSTRUCTORS):
            contents[f"course/{name}"] = path
    for distribution in ADDED:
        for entry in metadata.files(distribution) or ():
            contents[entry.as_posix()] = Path(str(entry.locate()))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, path in sorted(contents.items()):
            parts = name.split("/")
            if not any(part in ("__pycache__", "tests") or part[0] == "." for part in parts):
                # A bare ZipInfo has a fixed date, so the same source gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return stream.getvalue()
