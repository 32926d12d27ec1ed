"""Running what has not been run yet, on all cores, and keeping each result."""

import hashlib
import json
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from course.grading import likeness
from course.grading.intake.submissions import Submission, cells_of
from course.grading.running import keys
from course.grading.running.kernels import Launcher, Limits
from course.grading.running.marking import Result, mark, prove
from course.grading.versions import Version
from course.teaching import files
from course.teaching.masters import Master

BAR = 30  # characters
LIBRARIES = ("ipython", "matplotlib", "numpy", "scipy")
MARKING_CODE = (
    "grading/running/*.py",
    "grading/likeness.py",
    "teaching/checking/*.py",
    "teaching/check.py",
    "teaching/masters.py",
    "teaching/names.py",
)


@dataclass
class Marked:
    """A result, under the `name` that stands for all that it depends on."""

    name: str
    result: Result
    prints: dict[str, list[str]]  # of its longer answers, by problem


class Marker:
    """Marks versions. `private` are the paths that students' code must not see."""

    def __init__(
        self, folder: Path, sets: dict[str, Master], limits: Limits, private: list[Path]
    ) -> None:
        self.store, self._results = folder / "submissions", folder / "results"
        self._sets, self._limits, self._private = sets, limits, private
        self._loaded: dict[str, Marked] = {}
        self._master_hash = cache(self._hash_master)
        self.count = 0  # of the versions that were run

    def marked(self, version: Version) -> Marked:
        """The result for a version that `mark_all` has been given."""
        name = self._name(version)
        if name not in self._loaded:
            prints, _, result = (self._results / name).read_bytes().partition(b"\n")
            self._loaded[name] = Marked(name, Result.load(result), json.loads(prints))
        return self._loaded[name]

    def cells(self, notebook: Submission) -> list[dict[str, Any]]:
        """The cells of a notebook's stored copy."""
        return cells_of((self.store / notebook.digest).read_bytes())

    def mark_all(self, versions: Iterable[Version]) -> None:
        """Mark whatever has no result yet."""
        named = {self._name(version): version for version in versions}
        waiting = {name: v for name, v in named.items() if not (self._results / name).exists()}
        if not waiting:
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            launcher = Launcher(self._limits, self._private, Path(scratch))
            pool = ThreadPoolExecutor(files.cores())
            try:
                jobs = self._submit(list(waiting.values()), pool, launcher)
                for done, job in enumerate(as_completed(jobs), start=1):
                    job.result()
                    _show_progress(done, len(jobs))
            finally:
                launcher.cancelled.set()
                pool.shutdown(cancel_futures=True)
        self.count += len(waiting)

    def _submit(
        self, versions: list[Version], pool: ThreadPoolExecutor, launcher: Launcher
    ) -> list[Future[None]]:
        names = sorted({version.file.set for version in versions})
        installed = [sys.executable, *map(metadata.version, LIBRARIES), *self._code]
        warm = pool.submit(launcher.warm_up, self._results / f"fonts-{_hash(repr(installed))}")
        prepared = {name: pool.submit(keys.prepare, self._sets[name], launcher) for name in names}
        warm.result()
        key_for = {name: job.result() for name, job in prepared.items()}
        proofs = {name: pool.submit(self._prove, key_for[name], launcher) for name in names}
        return [
            pool.submit(self._mark, v, key_for[v.file.set], proofs[v.file.set], launcher)
            for v in versions
        ]

    def _prove(self, key: keys.Key, launcher: Launcher) -> None:
        """A master with a wrong test would give the whole class wrong marks, so it is tried."""
        proved = self._results / self._master_hash(key.master.name)
        if not proved.exists():
            prove(key, launcher)
            files.write(proved, b"")

    def _mark(
        self, version: Version, key: keys.Key, proof: Future[None], launcher: Launcher
    ) -> None:
        cells = self.cells(version.file)
        own_files = {path: self.store / entry.digest for path, entry in version.own_files.items()}
        result = mark(key, cells, launcher, own_files)
        proof.result()  # nothing is kept from a master that fails it
        prints = json.dumps(likeness.prints(key.master, cells, result)).encode()
        files.write(self._results / self._name(version), prints + b"\n" + result.dump())

    def _name(self, version: Version) -> str:
        own = [(path, entry.digest) for path, entry in sorted(version.own_files.items())]
        return f"{self._master_hash(version.file.set)}-{_hash(repr([version.file.digest, own]))}"

    def _hash_master(self, name: str) -> str:
        master = self._sets[name]
        cells = [(cell.source, cell.metadata.get("nbgrader")) for cell in master.cells]
        read = keys.files_read(master).items()
        data = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in read}
        return _hash(json.dumps([cells, data, repr(self._limits), self._code], sort_keys=True))

    @cached_property
    def _code(self) -> list[str]:
        paths = sorted(path for pattern in MARKING_CODE for path in files.PACKAGE.glob(pattern))
        return [metadata.version("bayes-course"), *(_hash(p.read_text("utf-8")) for p in paths)]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _show_progress(done: int, total: int) -> None:
    bar = f"[{'#' * (BAR * done // total):{BAR}}] {done} of {total}"
    if sys.stderr.isatty():
        print(f"\r{bar}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif done == total or 10 * done // total > 10 * (done - 1) // total:
        print(bar, file=sys.stderr, flush=True)
