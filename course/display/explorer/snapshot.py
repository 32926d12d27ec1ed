"""A function with its own copy of the notebook's variables, which later cells cannot change."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any


def snapshot(function: Callable[..., Any]) -> Callable[..., Any]:
    """Copy `function`, the globals that it names, and the notebook's functions among those."""
    if not isinstance(function, FunctionType):
        return function
    notebook = function.__globals__
    kept: dict[str, Any] = {
        name: notebook[name] for name in ("__builtins__", "__name__") if name in notebook
    }
    seen: dict[int, Any] = {}

    def keep(value: Any) -> Any:
        if id(value) in seen:
            return seen[id(value)]
        if isinstance(value, FunctionType) and value.__globals__ is notebook:
            return keep_function(value)
        if isinstance(value, partial):
            return partial(keep(value.func), *keep(value.args), **keep(value.keywords))
        if type(value) in (dict, list, tuple):
            seen[id(value)] = value  # a container may hold itself
            items = value.items() if isinstance(value, dict) else value
            seen[id(value)] = type(value)([keep(item) for item in list(items)])
            return seen.pop(id(value))
        if not callable(value) and not isinstance(value, ModuleType) and not _immutable(value):
            with suppress(Exception):  # an open file, say, can only be shared
                return copy.deepcopy(value)
        return value

    def keep_function(old: FunctionType) -> FunctionType:
        new = seen[id(old)] = FunctionType(old.__code__, kept, old.__name__, None, old.__closure__)
        new.__defaults__, new.__kwdefaults__ = keep(old.__defaults__), keep(old.__kwdefaults__)
        for name in _names(old.__code__):
            if name in notebook and name not in kept:
                kept[name] = None  # so that a function that calls itself ends the search
                kept[name] = keep(notebook[name])
        return new

    return keep_function(function)


def _immutable(value: Any) -> bool:
    return type(value).__module__.startswith("course.")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
