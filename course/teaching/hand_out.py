"""A hand-out: some sets, the lectures that they lead to, and all that it takes to run them."""

import io
import json
import zipfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from course.teaching import copies, environment, files, join, links, refresh, release
from course.teaching.masters import Master
from course.teaching.proof import prove

README = """\
{title}

YOUR FIRST HAND-OUT

You need Python 3.11 to 3.15, with pip. Keep this folder: you will work in it all term. Open a
terminal in it, and type one line to install the rest and open JupyterLab.

    Linux, macOS:  python3 -m pip install --upgrade --target .uv {uv} && .uv/bin/uv run course lab
    Windows:       py -m pip install --upgrade --target .uv {uv}; .uv\\bin\\uv run course lab

On later days the second half of the line is enough. The lectures are in lectures/ and the
problems in exercises/. Hand in your notebook from exercises/.

IF YOU ALREADY HAVE AN EARLIER HAND-OUT

Do not copy this folder over it. Put the two side by side, open a terminal in the EARLIER folder,
and type one line. It adds these sets, keeps all your answers, and opens JupyterLab.

    Linux, macOS:  .uv/bin/uv run python "../{folder}/join.py" && .uv/bin/uv run course lab
    Windows:       .uv\\bin\\uv run python "..\\{folder}\\join.py"; .uv\\bin\\uv run course lab

If this folder is somewhere else, give its path instead. Afterwards you can delete it.
"""
JOIN = '''\
"""Adds this hand-out to the folder that you already work in. README.txt has the line to type."""

from pathlib import Path

from course.teaching.join import main

raise SystemExit(main(Path(__file__).parent))
'''
# The folder's name goes into a line that students type, between double quotes.
SHELL_SPECIALS = set('"$`!\\%')


def hand_out(sets: list[Master], target: Path) -> list[str]:
    """Prove the sets, write them to a folder or a zip, and say what was done."""
    zipped = target.suffix.lower() == ".zip"
    folder = target.stem if zipped else target.resolve().name
    if SHELL_SPECIALS.intersection(folder):
        raise ValueError(
            f'students will type the name {folder!r}, so leave out any of " $ ` ! \\ %'
        )
    if sets[0].path.parent.resolve().is_relative_to(target.resolve()):
        raise ValueError(f"{target} holds the masters, so it cannot be handed out")
    if (target / "solutions").is_dir() or files.PACKAGE.is_relative_to(target.resolve()):
        raise ValueError(f"{target} holds solutions or the running course, so name another folder")
    contents = _coursework(sets)
    prove(sets)
    contents |= environment.package() | _instructions(sets, folder, contents)
    if not zipped:
        others = {p.name for p in target.glob("exercises/*.ipynb")} - {m.path.name for m in sets}
        notes = [f"{name} is still there from before." for name in sorted(others)]
        return join.add(contents, target) + notes
    contents = links.within(contents)
    contents[copies.RECORD] = copies.record_of(contents)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(f"{folder}/{name}", content)
    files.write(target, stream.getvalue())
    return [f"Wrote {target}."]


def _coursework(sets: list[Master]) -> dict[str, bytes]:
    """The sets, their own lectures, and every lecture that can be reached from them by links."""
    solutions = sets[0].path.parent.resolve()
    roots = (solutions.parent, files.shipped())
    contents = {f"exercises/{name}": c for name, c in release.student_files(sets).items()}
    waiting = [name for name in contents if name.endswith(".ipynb")]

    def take(name: str) -> bool:
        path = next((root / name for root in roots if (root / name).is_file()), None)
        if path:
            contents[name] = path.read_bytes()
            if path.suffix == ".ipynb":
                refresh.read(path)  # names the file, if it is damaged
                waiting.append(name)
        return path is not None

    for master in sets:
        take(f"lectures/{master.path.name}")
    while waiting:
        name = waiting.pop()
        for target in links.targets(name, contents[name]):
            if target in contents or (target.startswith("lectures/") and take(target)):
                continue
            is_guide = target.endswith(".md") and not target.startswith("exercises/")
            is_set = target.startswith("exercises/") and target.endswith(".ipynb")
            if not is_guide and not is_set:
                raise ValueError(f"{name} links to {target}, which would not be in the hand-out")
    return contents


def _instructions(
    sets: list[Master], folder: str, contents: Mapping[str, bytes]
) -> dict[str, bytes]:
    first = sets[0].path.name
    starts = f"lectures/{first}" if f"lectures/{first}" in contents else f"exercises/{first}"
    title = f"Bayesian parameter estimation: {', '.join(master.name for master in sets)}"
    about = {"made": datetime.now(UTC).isoformat(timespec="milliseconds"), "starts": starts}
    return {
        "README.txt": README.format(title=title, folder=folder, uv=environment.UV).encode(),
        "join.py": JOIN.encode(),
        join.ABOUT: json.dumps(about, indent=1).encode(),
    }
