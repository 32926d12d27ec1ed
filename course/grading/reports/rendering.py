"""Notebook cells as HTML that works offline, and in which a student's text stays text."""

import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Any
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
FOLDS = r"</?(details|summary)>"  # around our own hints, which are shown unfolded
MAX_TEXT = 200_000
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 78rem; margin: 1rem auto; padding: 0 1rem }
table { border-collapse: collapse } img { max-width: 100% }
th, td { border-bottom: 1px solid #ccc; padding: .3rem .8rem; text-align: left }
pre { background: #f4f4f4; padding: .5rem; white-space: pre-wrap; overflow-wrap: anywhere }
pre.output { background: none; border-left: 3px solid #ccc }
.beside { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 2rem }
aside { position: sticky; top: 0; align-self: start; max-height: 100vh; overflow: auto;
        background: #eef5fa; padding: 0 1rem }
article { border-top: 2px solid #0072b2; overflow-x: auto } .note { color: #555 }
"""


def head(title: str) -> str:
    """The top of a page. Its policy bars scripts and the network, whatever gets into the page."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1>\n"
    )


def cell_html(cell: dict[str, Any]) -> str:
    """Markdown with its maths and attached images, or code with its stored outputs."""
    if cell["cell_type"] == "markdown":
        attachments = cell.get("attachments")
        return markdown(cell["source"], attachments if isinstance(attachments, dict) else {})
    outputs = cell.get("outputs")
    shown = map(_output, outputs[:200] if isinstance(outputs, list) else [])
    return f"<pre>{escape(_cut(cell['source']))}</pre>{''.join(shown)}"


def markdown(source: str, attachments: dict[str, Any] | None = None) -> str:
    """HTML in the source is shown as it was typed. Every attachment appears, once at least."""
    images = {name: _image(bundle) for name, bundle in (attachments or {}).items()}
    scope = {"images": images, "unused": dict(images)}
    return _MARKDOWN.render(re.sub(FOLDS, "", _cut(source)), scope) + "".join(
        scope["unused"].values()
    )


def _cut(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}\n[cut short: open the notebook]"


def _joined(text: Any) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _image(bundle: Any) -> str:
    for kind in IMAGES if isinstance(bundle, dict) else ():
        if kind in bundle:
            content = _joined(bundle[kind])
            # In an <img>, an SVG can run no script. Outputs hold it as text, attachments in base64.
            data = (
                f",{quote(content, errors='replace')}" if "<" in content else f";base64,{content}"
            )
            return f'<img alt="An image from the notebook" src="data:{kind}{escape(data)}">'
    return ""


def _output(output: Any) -> str:
    if not isinstance(output, dict):
        return ""
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    error = f"{output['ename']}: {output.get('evalue')}" if "ename" in output else ""
    text = _joined(output.get("text") or data.get("text/plain") or error)
    return _image(data) or f'<pre class="output">{escape(_cut(text))}</pre>' * bool(text)


def _attached(_: Any, tokens: Sequence[Any], i: int, __: Any, scope: dict[str, Any]) -> str:
    address = str(tokens[i].attrs["src"])
    name = unquote(address).removeprefix("attachment:")
    scope["unused"].pop(name, None)
    if re.match(r"data:image/(png|jpeg|gif|webp);base64,", address):
        return f'<img alt="{escape(tokens[i].content)}" src="{escape(address)}">'
    return scope["images"].get(name) or f"[an image that was not attached: {escape(address[:200])}]"


def _maths(latex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers draw by themselves. What will not convert is shown as typed."""
    try:
        # The converter knows align, but not aligned.
        source = re.sub(r"\{(aligned|align|split)\}", "{align*}", latex)
        root = convert_to_element(source, display="block" if options["display_mode"] else "inline")
    except Exception:  # it raises many kinds, with no common base
        return f"<code>{escape(latex)}</code>"
    for element in root.iter():
        element.text = unescape(element.text or "")  # it leaves entities in the text
        for name in ("href", "style", "class", "id"):
            element.attrib.pop(name, None)
    return ElementTree.tostring(root, encoding="unicode")


_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_maths
)
_MARKDOWN.use(amsmath_plugin, renderer=lambda latex: _maths(latex, {"display_mode": True}))
_MARKDOWN.add_render_rule("image", _attached)
