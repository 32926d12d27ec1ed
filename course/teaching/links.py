"""Links between notebooks, in a folder that holds only some of them."""

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from urllib.parse import unquote

# Code and mathematics can hold brackets that look like a link, so they are matched first.
VERBATIM = r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$"
LINK = re.compile(
    VERBATIM + r"""|(?P<image>!?)\[(?P<words>[^\[\]]*)\]"""
    r"""\((?P<address><[^>\n]*>|[^)\s]+)(?: "[^"]*")?\)"""
    r"""|<(?:img|a)\s[^>]*?(?:src|href)=["'](?P<html>[^"']+)""",
    re.DOTALL,
)
# A link that leads nowhere yet keeps its address, so that a later hand-out can bring it back.
WAITING = re.compile(
    r'<span data-link="(?P<address>[^"]+)">(?P<words>.*?)</span> \*\(not handed out\)\*', re.DOTALL
)


def targets(name: str, content: bytes) -> list[str]:
    """The files that the notebook `name` links to or shows, as paths from the top folder."""
    found = []
    for cell in json.loads(content)["cells"]:
        if cell["cell_type"] == "markdown":
            for link in LINK.finditer("".join(cell["source"])):
                found.append(_target(name, link["address"] or link["html"] or ""))
    return [target for target in found if target]


def within(contents: Mapping[str, bytes], also: Collection[str] = ()) -> dict[str, bytes]:
    """The same files, with a link only where its target is among them or in `also`."""
    present = {*contents, *also}
    return {
        name: _relinked(name, content, present) if name.endswith(".ipynb") else content
        for name, content in contents.items()
    }


def _relinked(name: str, content: bytes, present: Collection[str]) -> bytes:
    def unless_dead(link: re.Match[str]) -> str:
        target = _target(name, link["address"] or "")
        if not target or target in present or link["image"]:
            return link[0]
        return f'<span data-link="{link["address"]}">{link["words"]}</span> *(not handed out)*'

    notebook, changed = json.loads(content), False
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            before = "".join(cell["source"])
            after = LINK.sub(unless_dead, WAITING.sub(r"[\g<words>](\g<address>)", before))
            if after != before:
                cell["source"], changed = after.splitlines(keepends=True), True
    if not changed:
        return content
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def _target(name: str, address: str) -> str | None:
    """Where an address in the notebook `name` leads, or None if that is not a file."""
    path = unquote(address.strip("<>").partition("#")[0])
    if not path or re.match(r"[a-z][a-z+.-]+:|//", path, re.IGNORECASE):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
