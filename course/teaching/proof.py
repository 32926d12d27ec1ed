"""Trying a set before it is handed out: as its master, as a student's solved copy, and blank."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import v4

from course.teaching import belongings, environment, files, masters, refresh
from course.teaching.masters import Master

CELL_SECONDS = 300
QUOTED = re.compile(r"""["']((?:/|~|[A-Za-z]:[\\/])[^"'\n]{1,250})["']""")

# Run first in the student's kernel. The instructor's Python usually holds more than theirs will.
ONLY_THESE_MODULES = """
def _limit_imports(allowed):
    import sys
    from importlib.machinery import PathFinder

    class StudentsFinder(PathFinder):
        @classmethod
        def find_spec(cls, name, path=None, target=None):
            if path or name[0] == "_" or name in allowed or name in sys.stdlib_module_names:
                return super().find_spec(name, path, target)
            return super().find_spec(name, ["."], target)

    sys.meta_path[sys.meta_path.index(PathFinder)] = StudentsFinder

_limit_imports({modules!r})
"""
CURES = {
    "ModuleNotFoundError": (
        "Students get only the dependencies in pyproject.toml, so add the library there"
    ),
    "FileNotFoundError": (
        "A file is handed out if it lies in the masters' folder, and the students' copy has its "
        'whole path from there, as in "data/week1/x.csv"'
    ),
}


def prove(sets: list[Master]) -> None:
    """Raise an error that names every set that would not work for a student, and why."""
    if not sets:
        return
    modules = environment.modules()
    with ThreadPoolExecutor(files.cores()) as pool:
        faults = [fault for fault in pool.map(lambda m: _fault(m, modules), sets) if fault]
    if faults:
        raise ValueError("\n".join(["nothing was released.", *faults]))


def _fault(master: Master, modules: list[str]) -> str | None:
    """The first thing that is wrong with one set."""
    tests = [masters.role(cell) == "test" for cell in master.cells]
    whole = [cell.source for cell in master.cells]
    solved = [master.released[i] if test else whole[i] for i, test in enumerate(tests)]
    blank = [whole[i] if test else master.released[i] for i, test in enumerate(tests)]
    ours = belongings.named_in("\n".join(whole), master.path.parent)
    theirs = belongings.named_in("\n".join(master.released), master.path.parent)

    for i, source in enumerate(master.released):
        for path in QUOTED.findall(source):
            if Path(path.replace("~", str(Path.home()), 1)).is_file():
                return f"{_place(master, i)} names {path}, which is only on this machine."
    for i, error in _errors(master, whole, ours).items():
        what = "fails on the master's own answer" if tests[i] else "fails"
        return f"{_place(master, i)} {what}: {error}"
    preamble = ONLY_THESE_MODULES.format(modules=modules)
    for i, error in _errors(master, solved, theirs, preamble).items():
        return f"{_place(master, i)} works here, but would fail for a student: {error}"
    failed = _errors(master, blank, ours)
    for problem in master.problems:
        if problem.kind == "test" and problem.index not in failed:
            return f"{_place(master, problem.index)} passes on a blank copy, so it tests nothing."
    return None


def _errors(
    master: Master, sources: list[str], beside: dict[str, bytes], preamble: str = ""
) -> dict[int, str]:
    """Run the set with these sources, among these files alone. Give the errors by cell."""
    cells = {
        i: v4.new_code_cell(source, metadata={"tags": ["raises-exception"]})
        for i, source in enumerate(sources)
        if master.cells[i].cell_type == "code"
    }
    notebook = v4.new_notebook()
    notebook.cells = [v4.new_code_cell(preamble), *cells.values()]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "exercises")
        folder.mkdir()
        for name, content in beside.items():
            files.write(folder / name, content)
        try:
            refresh.run(notebook, folder / master.path.name, CELL_SECONDS)
        except (CellTimeoutError, DeadKernelError) as error:
            raise ValueError(f"{master.path.name} does not run to its end. {error}") from None
    errors = {}
    for i, cell in cells.items():
        meant_to = "raises-exception" in master.cells[i].metadata.get("tags", [])
        for output in cell.outputs:
            if output.output_type == "error" and not meant_to:
                cure = f". {CURES[output.ename]}." if output.ename in CURES else ""
                errors[i] = f"{output.ename}: {output.evalue[:300]}{cure}"
    return errors


def _place(master: Master, index: int) -> str:
    name = masters.grade_id(master.cells[index])
    return f"{master.path.name}, cell {index + 1}" + (f" ({name})" if name else "")
