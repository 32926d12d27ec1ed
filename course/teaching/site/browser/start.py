"""What the browser's Python does before its first cell. worker.js runs this file as text."""

import hashlib
import importlib
import io
import logging
import os
import site
import sys
import zipfile
import zlib
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any


def keep_bytecode_in(cache: str) -> None:
    """Compiling is a third of the start, so keep the result for the next visit."""
    sys.pycache_prefix, sys.dont_write_bytecode = f"{cache}/bytecode", False
    os.environ["MPLCONFIGDIR"] = f"{cache}/matplotlib"

    def path_stats(_: Any, path: str) -> dict[str, int]:
        # Every file is unpacked anew on each visit, so a checksum must stand in for its date.
        source = Path(path).read_bytes()
        return {"mtime": zlib.crc32(source), "size": len(source)}

    SourceFileLoader.path_stats = path_stats  # type: ignore[method-assign, assignment]


class OnDemand:
    """Fetches a package when it is first imported, even from inside another package."""

    def __init__(self, wheels: dict[str, dict[str, str]], download: Callable[[str], Any]) -> None:
        self.wheels, self.download = wheels, download

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """Python asks this of us only after it has failed to find `name` anywhere else."""
        if name not in self.wheels:
            return None
        wheel = self.download(self.wheels[name]["address"]).to_bytes()
        if hashlib.sha256(wheel).hexdigest() != self.wheels[name]["sha256"]:
            raise ImportError(f"{name} could not be downloaded. Check your connection", name=name)
        zipfile.ZipFile(io.BytesIO(wheel)).extractall(site.getsitepackages()[0])
        importlib.invalidate_caches()
        return PathFinder.find_spec(name)


def fetch_on_demand(wheels: Any, download: Callable[[str], Any]) -> None:
    """Let an import fetch any of `wheels`, a JavaScript object keyed by module."""
    sys.meta_path.append(OnDemand(wheels.to_py(), download))


def start_kernel() -> None:
    """Start IPython. Tab completes names without jedi, which is slow to load."""
    importlib.import_module("pyodide_kernel").ipython_shell.Completer.use_jedi = False


def load(module: str) -> None:
    """Import ahead of the first cell, while the stored pictures are still on show."""
    fonts = logging.getLogger("matplotlib.font_manager")
    fonts.disabled = True  # it would announce that it is listing the fonts
    importlib.import_module(module)
    fonts.disabled = False
