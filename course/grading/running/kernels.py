"""A fresh Python for one submission, under limits of time, memory and output."""

import json
import os
import posixpath
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import psutil

from course.grading.running import confinement, wire
from course.teaching import files
from course.teaching.checking.attempts import Attempt

MAX_OUTPUT = 10_000_000  # bytes from one cell
MAX_PROCESSES = 32
MAX_OWN_FILES, MAX_OWN_BYTES = 1000, confinement.DISK // 2  # the other half is for writing
START_SECONDS = 120  # imports are slow on a busy machine, and are not the student's doing
DIED = "killed its kernel, by an exit or a crash"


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

    def warm_up(self, kept: Path) -> None:
        """Compile modules and list fonts, which takes seconds and no confined kernel can keep.

        The list is stored in the folder `kept`. If it is there already, so are the modules.
        """
        fonts = self._scratch / ".matplotlib"
        if stored := {path.name: path for path in kept.glob("*.json")}:
            _copy(stored, fonts)
            return
        modules = "import course.grading.running.inside, course.display.plot, scipy.stats"
        self._run_once([*self._python, self._find_package + modules], confined=False)
        for path in fonts.glob("*.json"):
            files.write(kept / path.name, path.read_bytes())

    @contextmanager
    def kernel(self, data: Mapping[str, Path], own: Mapping[str, Path]) -> Iterator["Kernel"]:
        """A new kernel in a fresh folder, with the set's `data` and a student's `own` files."""
        gifts = {f"{confinement.WORK}/{name}": path for name, path in data.items()}
        gifts |= {f".matplotlib/{p.name}": p for p in self._scratch.glob(".matplotlib/*.json")}
        memory = int(self.limits.gigabytes * 1e9)
        # Imports make many objects and no garbage, so collection waits until `serve`.
        serve = "import gc; gc.disable(); "
        serve += f"from course.grading.running.inside import serve; serve({memory})"
        command = [*self._python, self._find_package + serve]
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            work = Path(folder, confinement.WORK)
            work.mkdir(parents=True)
            _copy(_usable(own, gifts), Path(folder))
            if self.limits.confined:
                home = confinement.HOME
                shown = {f"{home}/{name}": path for name, path in gifts.items()}
                shown[confinement.HANDED_IN] = Path(folder)
                command = confinement.bubblewrap(self._private, shown) + command
            else:
                home = folder
                _copy(gifts, Path(folder))
            kernel = Kernel(command, work, _environment(home), self.limits, self.cancelled)
            try:
                kernel.start_clock(START_SECONDS)
                if self.limits.confined:  # copies, because a notebook may write its files afresh
                    kernel.request("copy", source=confinement.HANDED_IN, target=home)
                kernel.run("import course")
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


def _usable(own: Mapping[str, Path], gifts: Mapping[str, Path]) -> dict[str, Path]:
    """A student's files by their paths in the kernel's home, as far as there is room for them."""
    taken = [PurePosixPath(name) for name in gifts]
    usable, room = {}, MAX_OWN_BYTES
    for name in sorted(own, key=lambda name: own[name].stat().st_size)[:MAX_OWN_FILES]:
        place = PurePosixPath(posixpath.normpath(posixpath.join(confinement.WORK, name)))
        outside = place.is_absolute() or ".." in place.parts or "\\" in name or ":" in name
        if outside or any(place.is_relative_to(p) or p.is_relative_to(place) for p in taken):
            continue
        room -= own[name].stat().st_size
        if room >= 0:
            usable[str(place)] = own[name]
    return usable


def _copy(contents: Mapping[str, Path], folder: Path) -> None:
    for name, path in contents.items():
        with suppress(OSError):  # a name that cannot be a file here; reading it will then fail
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)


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
        folder: Path,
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
        self._limits, self._cancelled = limits, cancelled
        self.start_clock()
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

    def start_clock(self, seconds: float | None = None) -> None:
        """Begin a cell: the requests that follow share one allowance of time and output."""
        self._seconds = seconds or self._limits.seconds
        self._printed, self._deadline = 0, time.monotonic() + self._seconds

    def run(self, source: str) -> Attempt:
        """Run some code. The attempt has no fault if it raised nothing."""
        return self._attempt(self.request("run", source=source))

    def call(self, call: str) -> Attempt:
        """Make a call that was recorded from a master."""
        return self._attempt(self.request("call", call=call))

    def request(self, action: str, **details: Any) -> Any:
        """The reply of the method `action` of `inside.Server`."""
        self._requests.put(json.dumps([action, details]).encode() + b"\n")
        while True:
            with suppress(queue.Empty):
                line = self._replies.get(timeout=0.2)
                if self._printed <= MAX_OUTPUT:
                    try:
                        return json.loads(line)
                    except (ValueError, RecursionError):
                        raise Stopped(DIED) from None
            if self._cancelled.is_set():
                raise KeyboardInterrupt
            if self._printed > MAX_OUTPUT:
                raise Stopped(f"printed more than {MAX_OUTPUT // 10**6} MB")
            self._check_size()
            if time.monotonic() > self._deadline:
                raise Stopped(f"timed out after {self._seconds:g} s")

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

    def _attempt(self, reply: Any) -> Attempt:
        try:
            return wire.unpack(reply)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise Stopped(DIED) from None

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
            while (line := stream.readline(wire.MAX_REPLY + 1)) and self._replies.empty():
                self._replies.put(line)
        self._replies.put(b"")

    def _count(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 65_536):
                self._printed += len(chunk)
