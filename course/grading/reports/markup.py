"""Markdown, mathematics and HTML made safe: they work offline, and nothing in them can run."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import unescape
from html.parser import HTMLParser
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_TEXT = 200_000
FOLDS = r"</?(details|summary)>"  # around our own hints, which are shown unfolded
PRODUCT = re.compile(r"(?<=[^\W_]|[)\]])\*{1,2}(?=[^\W_]|[(\[])")
DATA_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=\s]*")
BLOCKS = (
    "p div pre blockquote ul ol li dl dt dd h1 h2 h3 h4 h5 h6 table caption thead tbody tr th td"
)
KEPT_TAGS = {*BLOCKS.split(), *"b i u em strong code sub sup small span".split()}
UNSEEN_TAGS = ("script", "style", "title")


def markdown(source: str, image_at: Callable[[str], str] = lambda _: "") -> Markup:
    """HTML in the source is shown as it was typed. `image_at` gives an address's data URL."""
    return Markup(_MARKDOWN.render(re.sub(FOLDS, "", cut(source)), {"image_at": image_at}))


def comment(text: str) -> Markup:
    """Plain text, but for `code` and $mathematics$. Stars and prices stay as they are."""
    return Markup(_COMMENT.render(cut(text)))


def html(source: str) -> Markup:
    """Only the text, the tables and the embedded pictures of a cell's HTML output."""
    cleaner = _Cleaner()
    try:
        cleaner.feed(cut(source))
        cleaner.close()
    except AssertionError:  # which is how the parser refuses a malformed declaration
        return Markup("<pre>{}</pre>").format(cut(source))
    return Markup("".join(cleaner.parts + [f"</{tag}>" for tag in reversed(cleaner.open)]))


def cut(text: str) -> str:
    """A text that is not too long for a page."""
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}\n[cut short: open the notebook]"


class _Cleaner(HTMLParser):
    """Writes the HTML afresh from harmless tags, and closes none that it did not open."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.open: list[str] = []
        self._is_seen = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._is_seen = tag not in UNSEEN_TAGS
        if tag in ("br", "hr"):
            self.parts.append(f"<{tag}>")
        elif tag == "img" and DATA_IMAGE.fullmatch(given.get("src", "")):
            self.parts.append(_image(given["src"], given.get("alt", "")))
        elif tag in KEPT_TAGS:
            spans = [name for name in ("colspan", "rowspan") if given.get(name, "").isdecimal()]
            self.parts.append(f"<{' '.join([tag, *(f'{s}={int(given[s][:3])}' for s in spans)])}>")
            self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_seen = True
        if tag in self.open:
            while (last := self.open.pop()) != tag:
                self.parts.append(f"</{last}>")
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self.parts.append(escape(data))


def _image(address: str, alt: str) -> Markup:
    return Markup('<img alt="{}" src="{}">').format(alt or "An image from the notebook", address)


def _render_image(_: Any, tokens: Sequence[Any], i: int, __: Any, scope: dict[str, Any]) -> str:
    address = str(tokens[i].attrs["src"])
    if data := address if DATA_IMAGE.fullmatch(address) else scope["image_at"](address):
        return str(_image(data, tokens[i].content))
    return str(escape(f"[an image that was not handed in: {address[:200]}]"))


def _keep_product(state: StateInline, silent: bool) -> bool:
    """In a*b*c the stars multiply, and Markdown would lose them to make b italic."""
    match = PRODUCT.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _render_maths(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    """MathML, which browsers draw by themselves. What will not convert is shown as typed."""
    try:
        # The converter knows align, but not aligned.
        source = re.sub(r"\{(aligned|align|split)\}", "{align*}", latex)
        root = convert_to_element(source, display=display)
    except Exception:  # it raises many kinds, with no common base
        return f"<code>{escape(latex)}</code>"
    for element in root.iter():
        element.text = unescape(element.text or "")  # it leaves entities in the text
        for name in ("href", "style", "class", "id"):
            element.attrib.pop(name, None)
    return ElementTree.tostring(root, encoding="unicode")


# A dollar sign before a digit closes no formula, so "$5 or $10" is text.
_DOLLARS = {
    "double_inline": True,
    "allow_labels": False,
    "allow_digits": False,
    "renderer": _render_maths,
}
_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, **_DOLLARS)
_MARKDOWN.use(amsmath_plugin, renderer=lambda latex: _mathml(latex, "block"))
_MARKDOWN.inline.ruler.before("emphasis", "product", _keep_product)
_MARKDOWN.add_render_rule("image", _render_image)
_COMMENT = MarkdownIt("zero", {"breaks": True}).enable(["backticks", "newline"])
_COMMENT.use(dollarmath_plugin, allow_space=False, **_DOLLARS)
