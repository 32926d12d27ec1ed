"""A kernel's first code. It is loaded by its path, since it must act before `course` is imported.

Starting Python is most of the time that marking takes, and half of that would go on modules that
few answers call. The package gets stand-ins for them; a student who imports one gets the real one.
"""

import gc
import importlib
import sys
from types import ModuleType
from typing import Any

# The package calls only functions of these. scipy loads numpy's two just by listing its contents.
DEFERRED = ("numpy.f2py", "numpy.testing", "scipy.fft", "scipy.optimize")


class StandIn(ModuleType):
    """A module that is imported when one of its functions is first called."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)

        def call(*arguments: Any, **options: Any) -> Any:
            return getattr(importlib.import_module(self.__name__), name)(*arguments, **options)

        return call


def start(memory: int) -> None:
    """Import the package, and answer the marker's requests."""
    gc.disable()  # imports make many objects and no garbage, so collection waits until `serve`
    places = []
    for name in DEFERRED:
        package, _, short = name.rpartition(".")
        parent = importlib.import_module(package)
        if name not in sys.modules:
            sys.modules[name] = vars(parent)[short] = StandIn(name)
            places.append((name, parent, short))
    from course.grading.running.inside import serve

    for name, parent, short in places:
        del sys.modules[name], vars(parent)[short]
    serve(memory)
