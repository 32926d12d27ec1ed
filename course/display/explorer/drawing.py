"""One frame of an explorer: the pixels that its function draws, and the words that it says."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

from IPython.utils.capture import capture_output

from course.display import pictures
from course.display.explorer.axes_proxy import NeedsFreshFigure
from course.display.explorer.frame_cache import Stage
from course.display.panels import add_panels, finish, new_figure
from course.display.style import styled
from course.support.checks import Array

AS_WORDS = ("text/markdown", "text/latex", "text/plain")  # of a displayed object, best first


class Painter:
    """Draws on a kept figure, the `stage`, if that is sure to be right, and on a new one if not."""

    def __init__(self, kinds: list[str], height: int, density: float) -> None:
        self.kinds, self.height, self.density = kinds, height, density
        self.stage: Stage | None = None
        self._fresh_figures = "3d" in kinds

    def frame(self, function: Callable[..., Any]) -> tuple[Array, str]:
        """The picture and the read-out of a function that takes one axes for each panel."""
        draw = partial(_readout, function)
        with styled():
            if not self._fresh_figures:
                self.stage = self.stage or Stage(self.kinds, self.height, self.density)
                try:
                    return self.stage.frame(draw)
                except NeedsFreshFigure:
                    self._fresh_figures, self.stage = True, None
                except Exception:  # real axes will cope, or will raise the error again
                    self.stage = None
            figure = new_figure(self.height, self.density)
            readout = draw(*add_panels(figure, self.kinds, fitted=True))
            finish(figure)
            return pictures.render(figure), readout

    def forget_limits(self) -> None:
        """Let the next frame choose its axes' limits as the first one did."""
        if self.stage:
            for panel in self.stage.panels:
                panel.limits.clear()


def _readout(function: Callable[..., Any], *axes: Any) -> str:
    """Call the function, and gather what it prints, displays and returns."""
    with (
        _without_pyplot(),
        redirect_stdout(io.StringIO()) as printed,
        capture_output(stdout=False, stderr=False) as displayed,
    ):
        result = function(*axes)
    parts = [printed.getvalue().rstrip("\n")]
    for output in displayed.outputs:
        parts.append(next((output.data[kind] for kind in AS_WORDS if kind in output.data), ""))
    if result is not None:
        parts.append(str(result))
    return "\n".join(part for part in parts if part)


@contextmanager
def _without_pyplot() -> Iterator[None]:
    """Explain why `plt.plot` and its like cannot reach an explorer."""
    before = _pyplot_figures()
    try:
        yield
    finally:
        strays = [sys.modules["matplotlib.pyplot"].figure(n) for n in _pyplot_figures() - before]
        for stray in strays:
            sys.modules["matplotlib.pyplot"].close(stray)
    if any(stray.axes for stray in strays):
        raise TypeError("draw on the function's own axes: ax.plot(...) rather than plt.plot(...)")


def _pyplot_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
