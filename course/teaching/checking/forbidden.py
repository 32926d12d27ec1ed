"""Noticing that an answer uses a function, class or module that its problem rules out.

Calls are watched as they happen, so an alias or a helper hides nothing, and neither a comment nor a
student's own function of the same name counts. Compiled code shows no calls, and is found by name.
"""

import builtins
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from types import CodeType, FrameType, ModuleType
from typing import Any

MARKER = "course.grading."  # it stands in for `input` in marking, which is no use of the package


class Forbidden:
    """One thing to do without, from its dotted name."""

    def __init__(self, name: str) -> None:
        self.name, self.short = name, name.rpartition(".")[2]
        try:
            self.target = getattr(builtins, name, None) or _resolved(name)
        except (ValueError, ImportError, AttributeError):
            raise ValueError(
                f"forbid names {name!r}, which cannot be found; "
                "give its whole name, such as 'scipy.linalg.sqrtm' or 'course.grid'"
            ) from None
        layers = [self.target]
        while hasattr(layers[-1], "__wrapped__"):
            layers.append(layers[-1].__wrapped__)
        self.codes = [layer.__code__ for layer in layers if _in_python(layer)]
        self._members = {id(self.target): self.short}
        if inspect.ismodule(self.target):
            self._members |= {id(v): k for k, v in vars(self.target).items() if _is_compiled(v)}

    def called_in(self, frame: FrameType, notebook: dict[str, Any]) -> str:
        """What the notebook's code has called in starting `frame`, if that is forbidden."""
        caller = frame.f_back
        if self.codes and frame.f_code is self.codes[-1]:
            while caller and caller.f_code in self.codes:  # its decorators
                caller = caller.f_back
            return self.short if caller and caller.f_globals is notebook else ""
        if self.codes or not _is_called_from(frame, notebook):
            return ""
        code = frame.f_code
        owner = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        if inspect.ismodule(self.target):
            module = f"{frame.f_globals.get('__name__')}."
            if not module.startswith(f"{self.name}.") or module.startswith(MARKER):
                return ""
            is_method = code.co_varnames[:1] == ("self",)
            return f"{type(owner).__name__ if is_method else code.co_name} from {self.name}"
        is_instance = inspect.isclass(self.target) and isinstance(owner, self.target)
        is_method = "." in code.co_qualname and (is_instance or owner is self.target)
        return self.short if is_method else ""

    def named_in(self, code: CodeType, notebook: dict[str, Any]) -> str:
        """What one of the notebook's functions names, if that is forbidden."""
        for name in code.co_names:
            if name in notebook and id(notebook[name]) in self._members:
                return self._members[id(notebook[name])]
        if not _is_compiled(self.target) and not inspect.ismodule(self.target):
            return ""
        for name in code.co_names:
            if name in notebook:  # a namesake, such as numpy's other generator has
                thing = notebook[name]
                if _is_compiled(thing) and getattr(thing, "__name__", "") == self.short:
                    return self.short
            elif name in (self.short, self.name):
                return self.short
        return ""


@contextmanager
def watching(names: Iterable[str], notebook: dict[str, Any]) -> Iterator[dict[str, str]]:
    """Gather what the notebook's code uses meanwhile, under the forbidden name that covers it."""
    rules, used, read = [Forbidden(name) for name in names], dict[str, str](), set[CodeType]()

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or used:
            return
        if frame.f_globals is not notebook:
            found = {rule.name: rule.called_in(frame, notebook) for rule in rules}
        elif frame.f_code not in read:
            read.add(frame.f_code)
            found = {rule.name: rule.named_in(frame.f_code, notebook) for rule in rules}
        else:
            return
        used.update({name: what for name, what in found.items() if what})

    if not rules:
        yield used
        return
    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield used
    finally:
        sys.setprofile(before)


def _is_called_from(frame: FrameType, notebook: dict[str, Any]) -> bool:
    """Whether the notebook made a call, itself or through another library's decorators."""
    while (caller := frame.f_back) and caller.f_globals is not notebook:
        held = (caller.f_locals.get(name) for name in caller.f_code.co_freevars)
        if not any(inspect.isfunction(f) and f.__code__ is frame.f_code for f in held):
            return False
        frame = caller
    return caller is not None


def _resolved(name: str) -> Any:
    """What a dotted name means. A module that nobody has imported yet is not worth its seconds."""
    with suppress(ImportError, AttributeError):
        if name not in sys.modules and find_spec(name):
            return ModuleType(name)
    return pkgutil.resolve_name(name)


def _in_python(function: Any) -> bool:
    return inspect.isfunction(getattr(function, "__func__", function))


def _is_compiled(thing: Any) -> bool:
    if not callable(thing) or inspect.isclass(thing):
        return False
    return not _in_python(inspect.unwrap(thing)) and not _in_python(type(thing).__call__)
