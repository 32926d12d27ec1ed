"""Sphinx's settings for the website, which `course site DIR` builds."""

import json
import re
from html import escape
from typing import Any
from urllib.parse import quote

project = html_title = "Bayesian parameter estimation"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline"]
# Only these are read, so nothing in solutions/ can reach the site.
include_patterns = ["index.md", "CHANGELOG.md", "docs/*", "lectures/*.ipynb", "exercises/*.ipynb"]
exclude_patterns = ["**/*.new*.ipynb", ".*", "build"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries = False

EXPLORER = "application/vnd.bayes-course.explorer+json"
nb_execution_mode = "off"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3

html_theme = "furo"
html_show_copyright = html_copy_source = html_show_sphinx = False
html_static_path = ["static"]
html_css_files = ["site.css", ("print.css", {"media": "print"})]
html_js_files = ["print.js"]


def prepare(app: Any, name: str, source: list[str]) -> None:
    """Adapt a page before Sphinx reads it. The tag `live` says that live/ will be beside it."""
    if name == "index" and not app.tags.has("live"):
        source[0] = re.sub(r'<p class="open-live">.*', "", source[0])
    if name == "index" and not any(page.startswith("exercises/") for page in app.env.found_docs):
        source[0] = source[0].replace("exercises/*", "")
    if not name.startswith(("lectures/", "exercises/")):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = [shown for output in cell["outputs"] for shown in still(cell, output)]
    source[0] = json.dumps(notebook)


def still(cell: dict[str, Any], output: dict[str, Any]) -> list[dict[str, Any]]:
    """An output as a page shows it: a picture with its alt text, and an explorer's read-out."""
    alt = output.get("metadata", {}).get("image/png", {}).get("alt")
    if alt:
        cell["metadata"]["mystnb"] = {"image": {"alt": alt}}  # myst-nb looks only in the cell
    data = output.get("data", {})
    readout = "".join(data.get("text/plain", ""))
    if data.pop(EXPLORER, None) is None or readout == alt:
        return [output]
    html = f'<p class="readout">{escape(readout)}</p>'
    return [output, {"output_type": "display_data", "metadata": {}, "data": {"text/html": html}}]


def add_button(app: Any, name: str, _: str, context: dict[str, Any], __: Any) -> None:
    """Put the way into the live course below the title of each lecture and set."""
    if app.tags.has("live") and name.startswith(("lectures/", "exercises/")):
        gain = "move the sliders" if name.startswith("lectures/") else "write and check answers"
        button = (
            f'<p class="open-live"><a href="../live/lab/index.html?path={quote(name)}.ipynb">'
            f"Open it live</a> to {gain}. There is nothing to install.</p>"
        )
        title, end, rest = context["body"].partition("</h1>")
        context["body"] = title + end + button + rest


def setup(app: Any) -> None:
    app.connect("source-read", prepare)
    app.connect("html-page-context", add_button)
