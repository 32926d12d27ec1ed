"""The options of `course site`."""

import argparse
from pathlib import Path
from typing import Any

from course.teaching import files


def add_to(commands: Any) -> None:
    """Add `site` to the commands of `course`."""
    site = commands.add_parser("site", help="build the website, with the live course in it")
    site.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or an earlier site")
    site.add_argument(
        "--sets",
        nargs="*",
        action="extend",
        metavar="SET",
        help="the sets that are out so far, by name or number (default: all)",
    )
    site.add_argument(
        "--pyodide",
        type=Path,
        metavar="FOLDER",
        help="carry Pyodide from this folder, so that the site needs no internet",
    )
    site.add_argument(
        "--solutions", type=Path, metavar="DIR", help="the masters (default: solutions/)"
    )
    site.set_defaults(run=_site)


def _site(options: argparse.Namespace) -> int:
    from course.teaching.site.build import build

    build(options.folder, files.solutions(options.solutions), options.sets, options.pyodide)
    print(
        f"The site is in {options.folder}. To try it, run this and open http://127.0.0.1:8000\n"
        f'    python -m http.server --bind 127.0.0.1 --directory "{options.folder}"'
    )
    return 0
