"""The notebook's variables that a piece of code binds and uses."""

import re
import symtable
import warnings
from functools import lru_cache


def bound(source: str) -> frozenset[str]:
    """The names that code assigns, defines or imports at its top level."""
    return _names(source)[0]


def used(source: str) -> frozenset[str]:
    """The top-level names that code reads, inside its functions too."""
    return _names(source)[1]


def changed(source: str) -> frozenset[str]:
    """The names that code may alter in place, as `x[0] = 1` and `x.append(1)` do."""
    altering = r"^[ \t]*(\w+)(?:\[.*\] *[-+*/]?=|\.(?:append|extend|update|add|sort)\()"
    return frozenset(re.findall(altering, source, re.MULTILINE))


@lru_cache(maxsize=1024)
def _names(source: str) -> tuple[frozenset[str], frozenset[str]]:
    python = re.sub(r"^([ \t]*)[%!].*", r"\1pass", source, flags=re.MULTILINE)
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(python, "cell", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _by_eye(source)
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads, scopes = set[str](), [top]
    while scopes:
        scope = scopes.pop()
        reads |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
        scopes += scope.get_children()
    return frozenset(binds), frozenset(reads)


def _by_eye(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """What code that does not compile was probably meant to bind and use."""
    binding = r"^(?:def|class) (\w+)|^([\w, ]+)=|^(?:from \S+ )?import (.*)"
    lines = " ".join(map(" ".join, re.findall(binding, source, re.MULTILINE)))
    return frozenset(re.findall(r"\w+", lines)), frozenset(re.findall(r"\w+", source))
