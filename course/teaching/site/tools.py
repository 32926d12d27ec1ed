"""Running Sphinx and JupyterLite, which both expect a process to themselves."""

import os
import subprocess
import sys
from pathlib import Path


def run(module: str, arguments: list[str], folder: Path) -> str:
    """Run `python -m module` in `folder`, and give what it printed."""
    result = subprocess.run(
        [sys.executable, "-m", module, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    if result.returncode:
        ending = "\n".join(result.stdout.splitlines()[-30:])
        raise ValueError(f"{module} failed, so nothing was changed. It ended:\n{ending}")
    return result.stdout
