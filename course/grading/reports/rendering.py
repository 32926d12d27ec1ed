"""A notebook's cells as pieces for the templates: text, code, and each kind of output."""

import base64
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from course.grading.reports import markup

# Shown in an <img>, an SVG can run no script.
IMAGES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
MAX_OUTPUTS, MAX_IMAGE = 200, 5_000_000
COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
IMAGE_TAG = re.compile(r"""<img\s[^<>]{0,500}?\bsrc=["']([^"'<>]+)["'][^<>]{0,500}>""")


@dataclass(frozen=True)
class Piece:
    """Its `kind` is "html", which is safe already, or "code", "output" or "image"."""

    kind: str
    content: str
    alt: str = ""


def pieces(cell: dict[str, Any], own_files: Mapping[str, Path]) -> Iterator[Piece]:
    """Markdown with its images, or code with its stored outputs."""
    if cell["cell_type"] == "markdown":
        yield from _text_cell(cell, own_files)
        return
    if cell["source"].strip():
        yield Piece("code", markup.cut(cell["source"]))
    outputs = cell.get("outputs")
    for output in outputs[:MAX_OUTPUTS] if isinstance(outputs, list) else ():
        if isinstance(output, dict):
            yield from _output(output, own_files)


def picture(name: str, own_files: Mapping[str, Path]) -> str:
    """The data URL of an image that was handed in beside a notebook, if there is one."""
    kind, path = IMAGES.get(posixpath.splitext(name)[1].lower()), own_files.get(name)
    if not kind or not path or path.stat().st_size > MAX_IMAGE:
        return ""
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _text_cell(cell: dict[str, Any], own_files: Mapping[str, Path]) -> Iterator[Piece]:
    """Every attachment appears, once at least."""
    attachments = _mapping(cell.get("attachments"))
    images = {name: _data_url(_mapping(bundle)) for name, bundle in attachments.items()}
    unused = dict(images)

    def image_at(address: str) -> str:
        name = unquote(address).removeprefix("attachment:")
        unused.pop(name, None)
        return images.get(name) or picture(posixpath.normpath(name), own_files)

    yield Piece("html", markup.markdown(IMAGE_TAG.sub(r"![](<\1>)", cell["source"]), image_at))
    yield from (Piece("image", url, name) for name, url in unused.items() if url)


def _output(output: dict[str, Any], own_files: Mapping[str, Path]) -> Iterator[Piece]:
    data = _mapping(output.get("data"))
    text = _joined(output.get("text") or data.get("text/plain") or "")
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue')}"
    if url := _data_url(data):
        alt = _mapping(_mapping(output.get("metadata")).get("image/png")).get("alt", "")
        yield Piece("image", url, str(alt))
        # An explorer stores its read-out as the picture's text. Other texts only name an object.
        if text and text != alt and not text.startswith("<"):
            yield Piece("output", markup.cut(text))
    elif source := _joined(data.get("text/markdown") or data.get("text/latex") or ""):
        yield from _text_cell({"source": source}, own_files)
    elif html := markup.html(_joined(data.get("text/html", ""))).strip():
        yield Piece("html", html)
    elif text:
        yield Piece("output", markup.cut(COLOUR_CODES.sub("", text)))


def _data_url(bundle: dict[str, Any]) -> str:
    for kind in IMAGES.values():
        if content := _joined(bundle.get(kind, "")):
            if "<" in content:  # outputs hold an SVG as text, and attachments in base64
                return f"data:{kind},{quote(content, errors='replace')}"
            return f"data:{kind};base64,{content}"
    return ""


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _joined(text: Any) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text)
