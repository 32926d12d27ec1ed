"""`course lab`: open JupyterLab on the first lecture."""

import os
from pathlib import Path
from urllib.parse import quote

from course.teaching import copies, files, join, links

HOME_FOLDER = "bayes-course-notebooks"


def prepare(folder: Path | None) -> Path:
    """The folder to work in: the checkout if there is one, or else the student's own copy."""
    checkout = files.checkout()
    if checkout and (folder is None or folder.resolve() == checkout):
        return checkout
    folder = (folder or Path.home() / HOME_FOLDER).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; name a folder for the notebooks")
    source = files.shipped()
    paths = [path for name in files.FOLDERS for path in files.visible_in(source / name)]
    contents = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    for message in copies.sync(links.within(contents), folder):
        print(message, flush=True)
    return folder


def arguments(folder: Path, extra: list[str]) -> list[str]:
    """JupyterLab's command line. It keeps Jupyter's token, and listens on this machine only."""
    notebooks = [p for f in files.FOLDERS for p in sorted((folder / f).glob("*.ipynb"))]
    first = notebooks[0].relative_to(folder).as_posix() if notebooks else ""
    first = join.about(folder).get("starts", first)  # a hand-out opens on its own week
    # Setting the default page also reaches those who paste the printed address into a browser.
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": folder,
        "LabApp.default_url": f"/lab/tree/{quote(first)}",
        # These turn off a prompt about Jupyter's news, which would cover the first picture.
        "LabApp.app_settings_dir": Path(__file__).with_name("settings"),
        "LabApp.extra_labextensions_path": files.PACKAGE / "labextensions",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in containers
        settings["ServerApp.allow_root"] = True
    return [f"--{name}={value}" for name, value in settings.items()] + extra


def lab(folder: Path | None, extra: list[str]) -> None:
    """Run JupyterLab until it is stopped. `extra` holds further options for it."""
    from jupyterlab.labapp import LabApp

    folder = prepare(folder)
    print(f"Your notebooks are in {folder}. To stop, press Ctrl+C twice.", flush=True)
    LabApp.launch_instance(arguments(folder, extra))
