"""Running a whole notebook in a real kernel, and then a function on each of its explorers."""

import json
from pathlib import Path

import nbformat

from course.teaching import files, refresh

ROOT = Path(__file__).resolve().parents[2]
LECTURES = files.notebooks_in(ROOT / "lectures")


def for_each_explorer(path, module, function, *args):
    """The results of `function(explorer, *args)` by explorer name. `module` is a file's path."""
    return explore_in(refresh.read(path), path, module, function, *args)


def explore_in(notebook, path, module, function, *args):
    """As `for_each_explorer`, for a notebook in memory. It runs in place, with two more cells."""
    source = f"""
import importlib as _importlib, json as _json, sys as _sys
from course.display.explorer.explorer import Explorer as _Explorer
_sys.path[:0] = [{str(Path(module).parent)!r}, {str(ROOT / "tests")!r}]
_function = getattr(_importlib.import_module({Path(module).stem!r}), {function!r})
_results = {{e.name: _function(e, *{args!r}) for e in [*_Explorer.on_show]}}
"""
    report = "_sys.stdout.write(_json.dumps(_results)) and None"
    notebook.cells += [nbformat.v4.new_code_cell(source), nbformat.v4.new_code_cell(report)]
    refresh.run(notebook, path, timeout=1800)
    return json.loads(notebook.cells[-1].outputs[0].text)
