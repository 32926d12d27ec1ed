"""Turning a figure into bytes, and into a notebook output with alt text."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from course.display.panels import WIDTH, Panels, add_panels, finish, kinds_of, new_figure
from course.display.style import styled
from course.support.checks import Array


@contextmanager
def figure(alt: str, panels: Panels = 1, height: int = 300) -> Iterator[Any]:
    """Draw a figure in a `with` block. It is shown at the end, with a legend and its alt text.

    `panels` is a number, or a list from "plain", "square", "ternary" and "3d". The block gets
    one axes, or a list of them.

    >>> with figure("A line that rises from left to right") as ax:
    ...     lines = ax.plot([0, 1], [0, 2], label="twice x")  # doctest: +ELLIPSIS
    {...}
    """
    require_alt(alt)
    with styled():
        page = new_figure(height)
        axes = add_panels(page, kinds_of(panels), fitted=True)
        yield axes if len(axes) > 1 else axes[0]
        finish(page)
        show(render(page), alt, {"text/plain": alt})


def require_alt(alt: str) -> None:
    """Every picture needs words for readers who cannot see it."""
    if isinstance(alt, tuple | list | dict):
        raise ValueError("alt describes the picture, so a control needs another name")
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError(f"alt must be a sentence that describes the picture, not {alt!r}")


def render(page: Figure) -> Array:
    """Draw a whole figure, and give its RGBA pixels."""
    canvas: Any = page.canvas
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def show(pixels: Array, alt: str, alongside: dict[str, Any]) -> None:
    """Display a PNG, with other forms of the same output `alongside` it."""
    picture = _image(pixels).convert("RGB")
    stream = io.BytesIO()
    # A palette makes the stored picture a third of the size.
    picture.quantize(method=Image.Quantize.MEDIANCUT).save(stream, "PNG")
    about = {"alt": alt, "width": WIDTH, "height": round(picture.height * WIDTH / picture.width)}
    bundle = {"image/png": base64.b64encode(stream.getvalue()).decode(), **alongside}
    display(bundle, metadata={"image/png": about}, raw=True)


def jpeg(pixels: Array) -> bytes:
    """A live frame. JPEG beats PNG for speed, and half-resolution colour suits double density."""
    stream = io.BytesIO()
    _image(pixels).save(stream, "JPEG", quality=90, subsampling=2)
    return stream.getvalue()


def _image(pixels: Array) -> Image.Image:
    height, width, _ = pixels.shape
    return Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1)
