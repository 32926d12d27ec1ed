"""`course refresh`: run notebooks, and store outputs that can be read without a kernel."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from course.teaching import files

WIDGET = "application/vnd.jupyter.widget-view+json"
EXPLORER = "application/vnd.bayes-course.explorer+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> bool:
    """Run one notebook and store its outputs. Say whether the file changed."""
    before = path.read_bytes()
    notebook = read(path)
    run(notebook, path)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(nbformat.from_dict(METADATA))
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data", True)]
            for output in cell.outputs:
                # A stored widget has no kernel behind it, and would hide the picture.
                output.get("data", {}).pop(WIDGET, None)
    after = dump(notebook)
    if after == before.replace(b"\r\n", b"\n"):
        return False
    if path.read_bytes() != before:
        raise ValueError(f"{path} was saved while it ran, so it is left as it is; refresh it again")
    files.write(path, after)
    return True


def read(path: Path) -> NotebookNode:
    """A notebook, or an error that names the file."""
    try:
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook: {error}") from None


def dump(notebook: NotebookNode) -> bytes:
    """A notebook as Jupyter would save it."""
    return (nbformat.writes(notebook) + "\n").encode()


def run(notebook: NotebookNode, path: Path, timeout: int = 600) -> None:
    """Execute a notebook in place, in the folder of `path`, with this very Python."""
    # With no folders to search, Jupyter falls back on the interpreter that we are running in.
    kernels = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    resources: Any = {"metadata": {"path": str(path.parent)}}
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=timeout,
        resources=resources,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--HistoryManager.hist_file=:memory:", "--IPKernelApp.log_level=ERROR"],
    )
    try:
        with TemporaryDirectory() as sockets:
            if os.name != "nt":  # kernels that start together can pick the same TCP port
                manager.transport, manager.ip = "ipc", os.path.join(sockets, "k")
            client.execute(cleanup_kc=True)
    except CellExecutionError as error:
        raise ValueError(f"{path} raised an error, so it is left as it was.\n{error}") from None
