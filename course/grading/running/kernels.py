"""A fresh Python for one submission, under limits of time, memory and output."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from course.grading.running import confinement
from course.teaching import files

MAX_OUTPUT = 10_000_000  # bytes from one cell
MAX_PROCESSES = 32


@dataclass(frozen=True)
class Limits:
    """Seconds for one cell, and gigabytes for one submission."""

    seconds: float = 30
    gigabytes: float = 2
    confined: bool = True

    def __post_init__(self) -> None:
        if not (0 < self.seconds < 1e5 and 0.5 <= self.gigabytes < 1e4):
            raise ValueError("--timeout must be positive, and --memory at least 0.5")


class Stopped(Exception):
    """The kernel broke a limit or died, and is gone. The message says which."""


class Launcher:
    """Starts kernels. `private` are paths that they must not see, and `scratch` is ours to use."""

    def __init__(self, limits: Limits, private: list[Path], scratch: Path) -> None:
        self.limits, self._private, self._scratch = limits, private, scratch
        self.cancelled = threading.Event()
        self._python = [sys.executable, "-I", "-X", "utf8", "-c"]
        paths = [str(files.PACKAGE.parent), *confinement.libraries()]
        self._find_package = (
            f"import sys; sys.path += {paths!r}; sys.path.insert(0, {paths[0]!r}); "
        )
        if limits.confined:
            self._run_once(
                [*confinement.bubblewrap(private, {}), *self._python, "pass"], confined=True
            )
        # Compiling modules and listing fonts take seconds, and a confined kernel cannot keep them.
        modules = "import course.grading.running.inside, course.display.plot, scipy.stats"
        self._run_once([*self._python, self._find_package + modules], confined=False)

    @contextmanager
    def kernel(self, data: list[Path]) -> Iterator["Kernel"]:
        """A new kernel, in an empty folder of its own with `data` in it."""
        gifts = {f"data/{path.name}": path for path in data}
        gifts |= {f".matplotlib/{p.name}": p for p in self._scratch.glob(".matplotlib/*.json")}
        memory = int(self.limits.gigabytes * 1e9)
        serve = f"from course.grading.running.inside import serve; serve({memory})"
        command = [*self._python, self._find_package + serve]
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            if self.limits.confined:
                command, home = (
                    confinement.bubblewrap(self._private, gifts) + command,
                    confinement.HOME,
                )
            else:
                home = folder
                for name, path in gifts.items():
                    Path(folder, name).parent.mkdir(exist_ok=True)
                    shutil.copyfile(path, Path(folder, name))
            kernel = Kernel(command, folder, _environment(home), self.limits, self.cancelled)
            try:
                yield kernel
            finally:
                kernel.kill()

    def _run_once(self, command: list[str], *, confined: bool) -> None:
        result = subprocess.run(
            command,
            env=_environment(str(self._scratch)),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if result.returncode and confined:
            reason = f"it cannot run here ({result.stderr.strip()[-300:]})"
            raise ValueError(confinement.HOW_TO_GET_IT.format(reason=reason))
        if result.returncode:
            raise ValueError(f"a kernel cannot start: {result.stderr.strip()[-500:]}")


def _environment(home: str) -> dict[str, str]:
    """None of the instructor's variables, but for those without which Windows cannot run."""
    kept = ("SYSTEMROOT", "PATH") if sys.platform == "win32" else ()
    return {
        "PATH": os.defpath,
        **dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), home),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": f"{home}/.matplotlib",
        **{name: os.environ[name] for name in kept if name in os.environ},
    }


class Kernel:
    """Our end of the pipes to `inside.serve`."""

    def __init__(
        self,
        command: list[str],
        folder: str,
        environment: dict[str, str],
        limits: Limits,
        cancelled: threading.Event,
    ) -> None:
        pipe = subprocess.PIPE
        self._process = psutil.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
        self._limits, self._cancelled, self._printed = limits, cancelled, 0
        self._requests: queue.Queue[bytes | None] = queue.Queue()
        self._replies: queue.Queue[bytes] = queue.Queue()
        for work, stream in [
            (self._send, "stdin"),
            (self._listen, "stdout"),
            (self._count, "stderr"),
        ]:
            threading.Thread(
                target=work, args=(getattr(self._process, stream),), daemon=True
            ).start()

    def run(self, source: str, seconds: float | None = None) -> dict[str, str]:
        """Run a cell, and give its "error", "message" and "cause", or nothing if it succeeded."""
        seconds = seconds or self._limits.seconds
        self._printed, deadline = 0, time.monotonic() + seconds
        self._requests.put(json.dumps(source).encode() + b"\n")
        while True:
            with suppress(queue.Empty):
                line = self._replies.get(timeout=0.2)
                if self._printed <= MAX_OUTPUT:
                    return self._reply(line)
            if self._cancelled.is_set():
                raise KeyboardInterrupt
            if self._printed > MAX_OUTPUT:
                raise Stopped(f"printed more than {MAX_OUTPUT // 10**6} MB")
            self._check_size()
            if time.monotonic() > deadline:
                raise Stopped(f"timed out after {seconds:g} s")

    def kill(self) -> None:
        """End the kernel and everything that it started."""
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._requests.put(None)
        self._process.wait()

    def _reply(self, line: bytes) -> dict[str, str]:
        try:
            reply = json.loads(line)
            keys = ("error", "message", "cause") if reply else ()
            return {key: str(reply[key])[:500].encode(errors="replace").decode() for key in keys}
        except (ValueError, KeyError, TypeError, RecursionError):
            raise Stopped("killed its kernel, by an exit or a crash") from None

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def _check_size(self) -> None:
        family, used = self._family(), 0
        if len(family) > MAX_PROCESSES:
            raise Stopped(f"started more than {MAX_PROCESSES} processes")
        for process in family:
            with suppress(psutil.Error):
                used += process.memory_info().rss
        if used > self._limits.gigabytes * 1e9:
            raise Stopped("ran out of memory")

    def _send(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while request := self._requests.get():
                stream.write(request)
                stream.flush()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while (line := stream.readline(10_000)) and self._replies.empty():
                self._replies.put(line)
        self._replies.put(b"")

    def _count(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 65_536):
                self._printed += len(chunk)
