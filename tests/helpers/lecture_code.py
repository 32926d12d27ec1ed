"""Which names a notebook's cells bind, and which they take from each other."""

import ast
import symtable
from collections import defaultdict


def names(statement):
    """The notebook's variables that one statement reads, and those that it binds."""
    top = symtable.symtable(ast.unparse(statement), "<cell>", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        reads |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    if isinstance(statement, ast.AugAssign):
        reads |= binds
    if isinstance(statement, ast.For | ast.With | ast.Try):
        reads -= binds
    return reads, binds


def traffic(cells):
    """For each name, the cells that bind it and the cells that count on it keeping its value."""
    binders, takers = defaultdict(set), defaultdict(set)
    for index, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        for statement in ast.parse(cell.source).body:
            reads, binds = names(statement)
            # A plain function looks its names up when it is called, which may be much later.
            later = isinstance(statement, ast.FunctionDef) and not statement.decorator_list
            for name in reads:
                if later or index not in binders[name]:
                    takers[name].add(index)
            for name in binds:
                binders[name].add(index)
    return binders, takers


def calls(source):
    """What a cell calls, as it is written: `update`, `likelihood.Binomial`, `coin.sample`."""
    nodes = ast.walk(ast.parse(source))
    return {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
