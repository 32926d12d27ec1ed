"""Choosing what is published, and building the site from nothing else."""

import json
import re
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

from course.teaching import belongings, files, links, masters, release
from course.teaching.site import destination, live, pyodide, tools

TOOLS = ("myst_nb", "furo", "sphinx-mathjax-offline", "jupyterlite_pyodide_kernel")
WIDGET = "application/vnd.jupyter.widget-view+json"


def build(folder: Path, solutions: Path, sets: list[str] | None, runtime: Path | None) -> None:
    """Make `folder` the site. `sets=None` means all; `runtime` is a copy of Pyodide to carry."""
    root = files.checkout()
    if root is None or not (root / "docs" / "conf.py").is_file():
        raise ValueError("the site is built from a checkout of the course: run this inside one")
    if missing := [name for name in TOOLS if not find_spec(name)]:
        raise ValueError(f"{missing[0]} is not installed. Run: uv run --group site course site DIR")
    destination.check(folder)
    carried = pyodide.files_in(runtime) if runtime else {}
    contents = published(root, solutions, sets)
    with tempfile.TemporaryDirectory() as scratch:
        notebooks, site = Path(scratch, "notebooks"), Path(scratch, "site")
        for name, content in contents.items():
            files.write(notebooks / name, content)
        _pages(root, notebooks, site)
        live.build(notebooks, site / "live", carried)
        (site / ".nojekyll").touch()  # or GitHub Pages leaves out _static/
        destination.replace(folder, site)


def published(root: Path, solutions: Path, sets: list[str] | None) -> dict[str, bytes]:
    """The lectures, the sets that are out, and the files that those name, by relative path.

    Sets are made afresh from their masters, since someone may have worked in `exercises/`.
    """
    every = masters.load_all(solutions)
    chosen = every.values() if sets is None else release.choose(every, sets)
    contents = {f"exercises/{name}": data for name, data in release.student_files(chosen).items()}
    for path in sorted((root / "lectures").glob("[!.]*.ipynb")):
        if not re.search(r"\.new\d*$", path.stem):
            contents[f"lectures/{path.name}"], text = _lecture(path)
            named = belongings.named_in(text, path.parent)
            contents |= {f"lectures/{name}": data for name, data in named.items()}
    return links.within(contents)


def _lecture(path: Path) -> tuple[bytes, str]:
    """A lecture without the widgets of a kernel that has gone, and what is written in it."""
    try:
        notebook = json.loads(path.read_bytes())
        text = "\n".join("".join(cell["source"]) for cell in notebook["cells"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not a notebook: {error}") from None
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            raise ValueError(f"{path} holds answers to problems. Move it out of lectures/")
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(), text


def _pages(root: Path, notebooks: Path, site: Path) -> None:
    """Have Sphinx read a copy of the sources, in which nothing unpublished exists."""
    source = shutil.copytree(notebooks, site.with_name("source"))
    shutil.copytree(root / "docs", source / "docs", ignore=shutil.ignore_patterns(".*"))
    for name in ("index.md", "CHANGELOG.md"):
        shutil.copyfile(root / name, source / name)
    options = ["--quiet", "--tag", "live", "--conf-dir", "docs", "--doctree-dir", "../doctrees"]
    warnings = tools.run("sphinx", [*options, ".", str(site)], source)
    print(warnings.replace(str(source), str(root)), end="")
