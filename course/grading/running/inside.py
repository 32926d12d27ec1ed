"""The kernel's end of marking: an IPython shell that answers one request for each line it reads."""

import builtins
import gc
import importlib
import json
import os
import shutil
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import course
from course.grading.running import recording, wire
from course.teaching.checking.attempts import Attempt, Fault, attempt, failure
from course.teaching.checking.cases import listeners


class AskedForInput(RuntimeError):
    """Nobody is there to type while a notebook is marked."""


class Shell(InteractiveShell):
    """Magics work as in Jupyter, but nothing is shown and nothing can end the session."""

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib` needs no event loop here."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody reads it, and it is slow to make."""


class Plot(ModuleType):
    """`course.plot`, loaded when first used: matplotlib is a third of a kernel's start."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("course.display.plot"), name)


class Server:
    """Each method is a request that the marker can make."""

    def __init__(self) -> None:
        self._shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def copy(self, source: str, target: str) -> None:
        """Put a student's files in place."""
        shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)

    def run(self, source: str) -> Any:
        """Run some code."""
        result = self._shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        return wire.pack(Attempt() if error is None else failure(Fault.RAISED, error))

    def call(self, call: str) -> Any:
        """Make a recorded call on a student's answer."""
        notebook = self._shell.user_ns
        outcome = attempt(recording.load(call, notebook), notebook, {})
        try:
            return wire.pack(outcome)
        except (ValueError, RecursionError) as error:
            return wire.pack(failure(Fault.WRONG_KIND, error, outcome.shown))

    def record(self, source: str, shared: list[str]) -> Any:
        """Run a statement of a master's test, and give a record of each trial that it makes."""
        notebook, records = self._shell.user_ns, []
        listeners.append(lambda trial: records.append(recording.record(trial, notebook, shared)))
        try:
            return {"ran": self.run(source), "records": records}
        finally:
            listeners.clear()


def serve(memory: int) -> None:
    """Answer requests until the marker closes the pipe."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever the student prints goes where it is only counted
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a stricter limit may be in force already
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    builtins.input = _refuse_input
    sys.path.append(os.getcwd())  # for modules that came with the notebook
    course.plot = Plot("course.plot")
    server = Server()
    gc.freeze()
    gc.enable()
    for line in requests:
        action, details = json.loads(line)
        replies.write(json.dumps(getattr(server, action)(**details)).encode() + b"\n")
        replies.flush()


def _refuse_input(*_: Any) -> NoReturn:
    raise AskedForInput("input() cannot be used in work that is marked")
