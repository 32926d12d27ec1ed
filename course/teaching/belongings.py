"""The data, pictures and modules that go with a notebook: those that its text names."""

import re
from pathlib import Path
from urllib.parse import quote

from course.teaching import files

IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+(\w+))", re.MULTILINE)


def named_in(text: str, folder: Path) -> dict[str, bytes]:
    """The files below `folder` that `text` names, by relative path. No notebook is among them.

    A file is named by its whole path from `folder`, or in `data/` by its bare name. A part of a
    longer name does not count, or `data.csv` would give away a hidden test's `more_data.csv`.
    """
    modules = {first or second for first, second in IMPORT.findall(text)}
    found = {}
    for path in files.visible_in(folder):
        parts = path.relative_to(folder).parts
        if path.suffix == ".ipynb":
            continue
        name = "/".join(parts)
        spellings = {name, quote(name)}
        if name == f"data/{path.name}":
            spellings.add(path.name)
        imported = path.suffix == ".py" and parts[0].removesuffix(".py") in modules
        if imported or any(_stands_alone(spelling, text) for spelling in spellings):
            found[name] = path.read_bytes()
    return found


def _stands_alone(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w./-])(?:\./)?{re.escape(name)}(?![\w/-]|\.\w)", text))
