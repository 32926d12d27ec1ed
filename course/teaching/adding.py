"""`course add`: put a ready-made problem into a master, with its cell metadata in place."""

import argparse
import keyword
import re
from pathlib import Path
from typing import Any

from course.teaching import files, names
from course.teaching.ready_made import INTRODUCTION, SETUP, TEMPLATES, Template


def add_to(commands: Any) -> None:
    """Add `add` to the commands of `course`."""
    add = commands.add_parser("add", help="add a ready-made problem to an exercise set")
    add.add_argument("set", metavar="SET", help="the name or number of a master")
    add.add_argument("id", metavar="ID", help="a short name for the problem, such as odds")
    add.add_argument("--kind", choices=TEMPLATES, default="function", help="(default: function)")
    add.add_argument("--points", type=float, default=2, help="(default: 2)")
    add.add_argument("--new", action="store_true", help="start a new set with this problem")
    add.add_argument(
        "--solutions", type=Path, metavar="DIR", help="the masters (default: solutions/)"
    )
    add.set_defaults(run=_add)


def _add(options: argparse.Namespace) -> int:
    path = _master(files.solutions(options.solutions), options.set, options.new)
    add_problem(path, options.id, TEMPLATES[options.kind], options.points)
    print(
        f"Added {options.id} to the end of {path}. Rewrite its cells in JupyterLab; if the file is "
        "open there, first choose File > Reload Notebook from Disk."
    )
    return 0


def add_problem(path: Path, problem: str, template: Template, points: float) -> None:
    """Append a problem to a master, which is made if it does not exist."""
    # Imported here, so that `course --help` does not wait for Jupyter.
    from nbformat import from_dict, v4

    from course.teaching import masters, refresh

    if path.exists():
        notebook = refresh.read(path)
    else:
        notebook = v4.new_notebook(metadata=from_dict(refresh.METADATA))
        title = f"# {path.stem.replace('_', ' ')}\n\n{INTRODUCTION}"
        notebook.cells = from_dict(
            [_cell("markdown", "title", title), _cell("code", "setup", SETUP)]
        )
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    name = problem.replace("-", "_")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", problem, re.ASCII) or keyword.iskeyword(name):
        raise ValueError(
            f"{problem!r} cannot be an id: start with a letter, use up to 40 letters, digits and "
            "hyphens, and avoid Python's own words"
        )
    if not 0 < points < 1000:
        raise ValueError(f"points must be above 0 and below 1,000, not {points:g}")
    flags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    number = 1 + sum(bool(flag.get("points")) for flag in flags)
    provided = {n for c in code if masters.role(c) == "given" for n in names.bound(c.source)}
    new = _cells(problem, template, number, points, needs_setup=not names.bound(SETUP) <= provided)

    taken = {masters.grade_id(c) for c in notebook.cells} | {c.get("id") for c in notebook.cells}
    taken |= {
        *masters.RESERVED,
        *names.bound(SETUP),
        *(n for c in code for n in names.bound(c.source)),
    }
    if clash := [n for n in (name, *(cell["id"] for cell in new)) if n in taken]:
        raise ValueError(f"{path.name} already uses the name {clash[0]!r}; choose another id")
    if notebook.nbformat_minor < 5:  # cells had no ids then
        new = [{key: value for key, value in cell.items() if key != "id"} for cell in new]
    notebook.cells += from_dict(new)
    files.write(path, refresh.dump(notebook))


def _master(folder: Path, given: str, new: bool) -> Path:
    name = Path(given).name.removesuffix(".ipynb")
    if Path(given).name != given:
        folder = Path(given).parent
    path = folder / f"{name}.ipynb"
    if new and path.exists():
        raise ValueError(f"{path} exists already; leave out --new to add to it")
    if new or path.exists():
        return path
    prefixes = (f"{name}_", f"{name.zfill(2)}_")
    found = [p for p in sorted(folder.glob("*.ipynb")) if p.name.startswith(prefixes)]
    if not found:
        raise ValueError(f"{folder} has no set {name!r}; pass --new to start it")
    if len(found) > 1:
        raise ValueError(f"{given!r} matches {' and '.join(p.name for p in found)}")
    return found[0]


def _cells(
    problem: str, template: Template, number: int, points: float, *, needs_setup: bool
) -> list[dict[str, Any]]:
    def filled(text: str) -> str:
        return text.replace("NAME", problem.replace("-", "_"))

    points = int(points) if points == int(points) else points
    title = re.sub("[-_]", " ", problem).capitalize()
    heading = f"## {number}. {title} ({points} point{'' if points == 1 else 's'})"
    question = _cell("markdown", f"{problem}-question", f"{heading}\n\n{filled(template.question)}")
    if not template.test:
        flags = {"solution": True, "grade": True, "points": points}
        return [question, _cell("markdown", problem, template.answer, **flags)]
    scheme = f"=== BEGIN MARK SCHEME ===\n\n**Why.** {template.why}\n\n=== END MARK SCHEME ==="
    cells = [
        question,
        _cell("code", f"{problem}-answer", filled(template.answer), solution=True),
        _cell("code", problem, filled(template.test), grade=True, points=points),
        _cell("markdown", f"{problem}-why", scheme, task=True, points=0),
    ]
    if needs_setup:
        cells.insert(0, _cell("code", f"{problem}-setup", SETUP))
    return cells


def _cell(kind: str, name: str, source: str, **flags: Any) -> dict[str, Any]:
    """A cell with the metadata that nbgrader's own toolbar would give it."""
    plain = {"grade": False, "solution": False, "task": False, "locked": not flags.get("solution")}
    metadata = {"nbgrader": plain | flags | {"grade_id": name, "schema_version": 3}}
    cell = {"cell_type": kind, "id": name, "metadata": metadata, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell
