"""The website. From the project's root: sphinx-build -W -c docs . build/site"""

import json
from typing import Any

project = html_title = "Bayesian parameter estimation"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
# Only these are read, so nothing in solutions/ can reach the site.
include_patterns = ["index.md", "CHANGELOG.md", "docs/*", "lectures/*.ipynb", "exercises/*.ipynb"]
exclude_patterns = ["**/*.new*.ipynb", ".*", "build"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries = False

nb_execution_mode = "off"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3

html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["site.css"]


def carry_alt_text(_: Any, name: str, source: list[str]) -> None:
    """myst-nb takes a picture's options from its cell, so copy each output's alt text there."""
    if name.startswith("lectures/"):
        notebook = json.loads(source[0])
        for cell in notebook["cells"]:
            for output in cell.get("outputs", []):
                if about := output.get("metadata", {}).get("image/png"):
                    cell["metadata"]["mystnb"] = {"image": {"alt": about["alt"]}}
        source[0] = json.dumps(notebook)


def setup(app: Any) -> None:
    app.connect("source-read", carry_alt_text)
