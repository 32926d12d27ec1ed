"""A line of progress for long runs, which leaves nothing behind in a notebook."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import Any, ClassVar, Self

PATIENCE = 2.0  # seconds before anything is shown
INTERVAL = 0.2  # seconds between updates


def track(task: str, items: Collection[Any]) -> Iterator[Any]:
    """Go through `items`, and show how far the loop has come if it turns out to be slow.

    >>> [n * n for n in track("Squaring", range(3))]
    [0, 1, 4]
    """
    with Progress(task) as progress:
        for done, item in enumerate(items):
            progress.show(done / len(items))
            yield item


class Progress:
    """Use in a `with` block, and call `show` now and then. Only the outermost one appears."""

    _depth: ClassVar[int] = 0

    def __init__(self, task: str) -> None:
        self._task = task
        self._due = time.monotonic() + PATIENCE
        self._shown = False
        self._handle: Any = None

    def __enter__(self) -> Self:
        Progress._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        Progress._depth -= 1
        if self._shown:
            self._write("")

    def show(self, fraction: float) -> None:
        """Report that `fraction` of the work is done."""
        if Progress._depth == 1 and time.monotonic() >= self._due:
            self._due, self._shown = time.monotonic() + INTERVAL, True
            self._write(f"{self._task}: {min(fraction, 1):.0%}")

    def _write(self, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            # The output starts and ends empty; only updates to it, never stored, hold text.
            self._handle = self._handle or ipython.display.display({}, raw=True, display_id=True)
            self._handle.update({"text/plain": text} if text else {}, raw=True)
        elif sys.stderr and sys.stderr.isatty():
            print(f"\r{text:60}\r", end="", file=sys.stderr, flush=True)
