"""The kernel's end of marking: an IPython shell that runs one cell for each line that it reads."""

import builtins
import json
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class AskedForInput(RuntimeError):
    """Nobody is there to type while a notebook is marked."""


CAUSES = {
    AskedForInput: "asked for input()",
    SystemExit: "called exit()",
    MemoryError: "ran out of memory",
    ModuleNotFoundError: "needs a package that is not installed",
}


class Shell(InteractiveShell):
    """Magics work as in Jupyter, but nothing is shown and nothing can end the session."""

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib` needs no event loop here."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody reads it, and it is slow to make."""


def serve(memory: int) -> None:
    """Answer each cell with its error, if it has one, and the cause if that is no plain mistake."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever the student prints goes where it is only counted
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a stricter limit may be in force already
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    builtins.input = _refuse_input
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    for line in requests:
        result = shell.run_cell(json.loads(line))
        error = result.error_before_exec or result.error_in_exec
        reply = {}
        if error is not None:
            root = error.__cause__ or error
            cause = next((words for kind, words in CAUSES.items() if isinstance(root, kind)), "")
            reply = {"error": type(error).__name__, "message": str(error)[:500], "cause": cause}
        replies.write(json.dumps(reply).encode() + b"\n")


def _refuse_input(*_: Any) -> NoReturn:
    raise AskedForInput("input() cannot be used in work that is marked")
