"""`course release`: make the students' copies, in `exercises/` or as a hand-out."""

import io
import json
import sys
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from course.teaching import copies, files
from course.teaching.masters import Master

DISTRIBUTION = "bayes-course"
README = """\
You need Python with pip. Open a terminal in this folder, and type one line to install the rest
and open JupyterLab.

    Linux, macOS:  python3 -m pip install --upgrade --target .uv uv && .uv/bin/uv run course lab
    Windows:       py -m pip install --upgrade --target .uv uv; .uv\\bin\\uv run course lab

On later days the second half of the line is enough. The lectures are in lectures/ and the
problems in exercises/. Hand in your notebook from exercises/.
"""


def choose(masters: dict[str, Master], wanted: list[str]) -> list[Master]:
    """The sets that are named in full, or by the number that their name starts with."""
    chosen = {}
    for given in wanted:
        name = Path(given).name.removesuffix(".ipynb")
        prefixes = (f"{name}_", f"{name.zfill(2)}_")
        found = [name] if name in masters else [n for n in masters if n.startswith(prefixes)]
        if len(found) != 1:
            raise ValueError(
                f"{given!r} must name one set, but matches {found}. The sets: {list(masters)}"
            )
        chosen[found[0]] = masters[found[0]]
    return list(chosen.values())


def student_files(masters: Iterable[Master]) -> dict[str, bytes]:
    """What belongs in `exercises/`, by relative path."""
    contents = {}
    for master in masters:
        contents[master.path.name] = master.student_copy()
        contents |= {f"data/{path.name}": path.read_bytes() for path in master.data()}
    return contents


def differences(masters: list[Master], folder: Path, *, all_sets: bool) -> list[str]:
    """How a folder of exercises differs from what the masters would make."""
    contents = student_files(masters)
    stale = [
        f"{name} {'differs from' if (folder / name).exists() else 'is missing, but has'} its master"
        for name, content in contents.items()
        if not (folder / name).exists() or _lf((folder / name).read_bytes()) != _lf(content)
    ]
    extra = [p.name for p in sorted(folder.glob("*.ipynb")) if p.name not in contents and all_sets]
    return stale + [f"{name} has no master" for name in extra]


def hand_out(masters: list[Master], target: Path) -> list[str]:
    """Write a folder, or a zip, with these sets, their lectures and the package."""
    contents = {f"exercises/{name}": content for name, content in student_files(masters).items()}
    for master in masters:
        for root in (master.path.parent.parent, files.shipped()):
            if (lecture := root / "lectures" / master.path.name).is_file():
                contents.setdefault(f"lectures/{lecture.name}", lecture.read_bytes())
    contents |= _package() | {"README.txt": README.encode()}
    if target.suffix.lower() != ".zip":
        if masters[0].path.parent.resolve().is_relative_to(target.resolve()):
            raise ValueError(f"{target} holds the masters, so it cannot be handed out")
        others = {p.name for p in target.glob("exercises/*.ipynb")} - {m.path.name for m in masters}
        notes = [f"{name} is still there from before." for name in sorted(others)]
        return copies.sync(contents, target) + notes
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(f"{target.stem}/{name}", content)
    files.write(target, stream.getvalue())
    return [f"Wrote {target}."]


def _package() -> dict[str, bytes]:
    """The package's source, without the notebooks that it ships, pinned to the versions here."""
    contents = {}
    for path in sorted(files.PACKAGE.rglob("*")):
        parts = path.relative_to(files.PACKAGE).parts
        if path.is_file() and not any(
            p in ("notebooks", "__pycache__") or p[0] == "." for p in parts
        ):
            contents["/".join(["course", *parts])] = path.read_bytes()
    direct = _requirements(DISTRIBUTION)
    everything, waiting = set(direct), list(direct)
    while waiting:
        new = set(_requirements(waiting.pop().partition("==")[0])) - everything
        everything |= new
        waiting += new
    project = f"""\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{DISTRIBUTION}"
version = "{metadata.version(DISTRIBUTION)}"
requires-python = ">={sys.version_info.major}.{sys.version_info.minor}"
dependencies = {json.dumps(direct, indent=4)}

[project.scripts]
course = "course.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["course"]

[tool.uv]
constraint-dependencies = {json.dumps(sorted(everything - set(direct)), indent=4)}
"""
    return contents | {"pyproject.toml": project.encode()}


def _requirements(distribution: str) -> list[str]:
    """What a distribution needs on this machine, each pinned to its installed version."""
    pins = set()
    for requirement in map(Requirement, metadata.requires(distribution) or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            for found in metadata.distributions(name=requirement.name):
                pins.add(f"{found.name}=={found.version}")
                break
    return sorted(pins)


def _lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")
