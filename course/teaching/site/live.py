"""The live course: JupyterLite, with the scripts in browser/ that start it and keep work safe."""

import hashlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from course.teaching import files
from course.teaching.site import pyodide, tools

INSTALLED = Path(sys.prefix, "share", "jupyter", "labextensions")
KERNEL = "@jupyterlite/pyodide-kernel-extension"
WIDGETS = "@jupyter-widgets/jupyterlab-manager"
KERNEL_WHEELS = ("piplite", "ipykernel", "pyodide_kernel")
# The kernel would install each of these by itself, unless told that it is taken care of.
TAKEN_CARE_OF = (*KERNEL_WHEELS, "micropip", "ssl", "sqlite3", "comm", "jedi", "ipython")
TABLES = {".csv", ".tsv", ".txt"}
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
    # Each notebook has a Python of its own, which holds several hundred megabytes.
    "@jupyterlab/notebook-extension:tracker": {"kernelShutdown": True},
}


def build(notebooks: Path, target: Path, carried: dict[str, bytes]) -> None:
    """Build JupyterLite in `target`. `carried` holds Pyodide's files, if the site has its own."""
    _jupyterlite(notebooks, target)
    for name, content in carried.items():
        files.write(target / "pyodide" / pyodide.VERSION / name, content)
    ours = _add_our_files(notebooks, target, own_pyodide=bool(carried))

    path = target / "jupyter-lite.json"
    config = json.loads(path.read_bytes())
    options = config["jupyter-config-data"]
    options |= {"appName": "Bayesian parameter estimation", "exposeAppInBrowser": True}
    _keep_tables_as_bytes(options, target)
    options["litePluginSettings"][f"{KERNEL}:kernel"] |= {
        "pyodideUrl": f"./course/worker.js?v={ours}",
        "loadPyodideOptions": {"packages": TAKEN_CARE_OF},
        "disablePyPIFallback": bool(carried),
    }
    files.write(path, json.dumps(config, indent=1).encode())

    page = target / "lab" / "index.html"
    text = page.read_text("utf-8")
    # A plain script runs before JupyterLite's own, which is a module.
    scripts = "".join(
        f'<script src="../course/{name}.js?v={ours}"></script>\n' for name in ("work", "page")
    )
    sheet = f'<link rel="stylesheet" href="../course/page.css?v={ours}" />\n'
    text = text.replace("<script>", f"{sheet}{scripts}<script>", 1)
    files.write(page, text.encode())


def _jupyterlite(notebooks: Path, target: Path) -> None:
    folder = notebooks.with_name("lite")
    settings = json.loads((files.PACKAGE / "teaching/settings/overrides.json").read_bytes())
    settings.pop("@jupyterlab/apputils-extension:notification", None)  # JupyterLite has no news
    for plugin, values in SETTINGS.items():
        settings[plugin] = settings.get(plugin, {}) | values
    extensions = [INSTALLED / KERNEL, INSTALLED / WIDGETS, *files.PACKAGE.glob("labextensions/*")]
    options: dict[str, Any] = {
        "apps": ["lab"],
        "contents": [str(notebooks)],
        "output_dir": str(target),
        "ignore_sys_prefix": ["federated_extensions"],  # or every installed one would be loaded
        "federated_extensions": [str(path) for path in extensions],
        "no_sourcemaps": True,
    }
    files.write(folder / "overrides.json", json.dumps(settings).encode())
    files.write(
        folder / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": options}).encode()
    )
    tools.run("jupyterlite_core", ["build"], folder)


def _keep_tables_as_bytes(options: dict[str, Any], target: Path) -> None:
    """JupyterLite would decode a table as UTF-8, and so spoil one that Excel had saved."""
    for kind in options["fileTypes"].values():
        if TABLES.intersection(kind["extensions"]):
            kind["fileFormat"] = "base64"
    for path in (target / "api" / "contents").rglob("all.json"):
        listing = json.loads(path.read_bytes())
        for entry in listing["content"]:
            if Path(entry["name"]).suffix.lower() in TABLES:
                entry["mimetype"] = "application/octet-stream"
        files.write(path, json.dumps(listing).encode())


def _add_our_files(notebooks: Path, target: Path, *, own_pyodide: bool) -> str:
    """Write course/, and give a digest of its scripts, for addresses that no old cache has."""
    folder = target / "course"
    source = Path(__file__).with_name("browser")
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__"))
    digest = _digest(b"".join(path.read_bytes() for path in sorted(folder.iterdir())))
    additions = pyodide.additions()
    files.write(folder / "additions.zip", additions)
    wheels = [
        f"../{path.relative_to(target).as_posix()}"
        for name in KERNEL_WHEELS
        for path in (target / "extensions" / KERNEL).rglob(f"{name}-*.whl")
    ]
    contents = {
        "pyodide": f"../pyodide/{pyodide.VERSION}/" if own_pyodide else pyodide.ADDRESS,
        "atStart": pyodide.AT_START,
        "onDemand": pyodide.ON_DEMAND,
        "never": pyodide.NEVER,
        "archives": [f"additions.zip?v={_digest(additions)}", *wheels],
        "notebooks": [p.relative_to(notebooks).as_posix() for p in files.notebooks_in(notebooks)],
    }
    files.write(folder / "contents.json", json.dumps(contents, indent=1).encode())
    return digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
