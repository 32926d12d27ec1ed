"""Reading a test cell statement by statement, to tell which of them a student's kernel needs."""

import ast
import re
import warnings
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

from course.teaching import names

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# These reach a student's variables without naming them.
INDIRECT = frozenset({"dir", "eval", "exec", "get_ipython", "globals", "locals", "vars"})


@dataclass(frozen=True)
class Statement:
    """One top-level statement. It is `hidden` unless the students' cell has it, and all before."""

    source: str
    hidden: bool
    defines: bool  # it only gives something a name, and runs none of it

    @property
    def acts(self) -> bool:
        """Whether it can fail a test, or alter one, without naming anything of the student's."""
        return not self.defines and bool(re.search(r"assert|\braise\b|\.seed\(", self.source))


def statements(source: str, released: str) -> list[Statement]:
    """The statements of a master's cell. It raises SyntaxError if the cell is not Python."""
    try:
        shown = [ast.unparse(node) for node in _parsed(released)]
    except SyntaxError:
        shown = []
    found: list[Statement] = []
    for i, node in enumerate(_parsed(source)):
        text = ast.unparse(node)
        hidden = shown[i : i + 1] != [text] or bool(found) and found[-1].hidden
        found.append(Statement(text, hidden, isinstance(node, DEFINITIONS)))
    return found


class StudentsNames:
    """The names whose values depend on a student's work, at one point of a notebook."""

    def __init__(self) -> None:
        self._names = set(INDIRECT)

    def reach(self, source: str) -> bool:
        """Whether some code uses any of them."""
        loop = re.match(r"for (.*?) in ", source)
        own = set(re.findall(r"\w+", loop[1])) if loop else set()
        return bool(names.used(source) & self._names - own)

    def follow(self, source: str, *, answer: bool = False) -> None:
        """Move past some code, which may be a student's `answer`."""
        imports = re.match(r"(import|from) ", source)
        if self.reach(source) or answer and not imports:
            self._names |= names.bound(source)
        else:
            self._names -= names.bound(source)


def _parsed(source: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(TransformerManager().transform_cell(source)).body
