"""The bubblewrap command that shuts a student's code in with Python and nothing else."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from course.teaching import files

HOME = "/tmp/student"
WORK = "work/exercises"  # below HOME, so that a notebook can name files in the folders above it
HANDED_IN = "/tmp/handed-in"
DISK = 200_000_000
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
HOW_TO_GET_IT = """\
Submissions are other people's code, so they run inside bubblewrap 0.8 or newer, but {reason}.
- Linux: install it (sudo apt install bubblewrap). Ubuntu 24.04 and Docker need one more step: see
  "Setting up bubblewrap" in docs/marking.md.
- macOS or Windows: mark in WSL, in a Linux container or in a CI job.
- Or pass --unconfined. The time and output limits still hold, but the code can then read and
  change your files, and use the network."""


def libraries() -> list[str]:
    """The folders that packages are installed in."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def bubblewrap(private: Iterable[Path], gifts: dict[str, Path]) -> list[str]:
    """The start of a confined command. `gifts` are files to show, by their paths inside."""
    program = shutil.which("bwrap")
    if not program:
        raise ValueError(HOW_TO_GET_IT.format(reason="it is not installed"))
    # Never the folder around the package: in a checkout, that holds the solutions.
    shown = {*map(Path, (*SYSTEM, *libraries())), files.PACKAGE, Path(sys.prefix, "pyvenv.cfg")}
    shown |= {prefix / part for prefix in _prefixes() for part in ("bin", "lib", "lib64")}
    shown = {path for path in shown if path.exists()}
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    # The instructor's files may lie inside something that is shown, such as /usr/src.
    for secret in (path.resolve() for path in private if path.exists()):
        for root in shown:
            if root.resolve() in secret.parents:
                place = root / secret.relative_to(root.resolve())
                cover = (
                    ["--size", "4096", "--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                )
                mounts.setdefault(place, [*cover, str(place)])
    command = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    for folder in ("/dev/shm", "/tmp"):
        command += ["--size", str(DISK), "--tmpfs", folder]
    for path in sorted(mounts):
        command += mounts[path]
    for name, path in gifts.items():
        command += ["--ro-bind", str(path.resolve()), name]
    work = f"{HOME}/{WORK}"
    return [*command, "--dir", work, "--chdir", work, "--remount-ro", "/dev", "--remount-ro", "/"]


def _prefixes() -> set[Path]:
    """Where Python is installed, with every stop on the chain of links that leads to it."""
    prefixes, program = {Path(sys.prefix), Path(sys.base_prefix)}, Path(sys.executable)
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        prefixes.add(program.parent.parent)
    return prefixes
