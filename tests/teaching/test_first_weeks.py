"""A student's first two weeks: unzip a hand-out, type its line, solve, save, and add the next."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import browser
from helpers.kernel import ROOT

from course.cli import main

pytestmark = [pytest.mark.ci, pytest.mark.skipif(os.name == "nt", reason="types the Linux line")]

# .ci/run names the oldest and the newest Python that a hand-out claims.
PYTHONS = os.environ.get("COURSE_PYTHONS", str(Path(sys.base_prefix, "bin", "python3")))
LECTURE = "lectures/02_ch2_one_parameter_on_a_grid.ipynb"
EXERCISES = "exercises/02_ch2_one_parameter_on_a_grid.ipynb"
ANSWER = "def next_success(successes, trials):\n    return (successes + 1) / (trials + 2)"


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zips")
    for name, sets in [("week2", ["02", "03"]), ("week3", ["04", "05"])]:
        options = ["--solutions", str(ROOT / "solutions"), "--to", str(folder / f"{name}.zip")]
        assert main(["release", *sets, *options]) == 0
    return folder


def unzip(archive, home):
    """The hand-out's folder, and the lines of its README: for a first one, and for a later."""
    shutil.unpack_archive(archive, home)
    folder = home / archive.stem
    return folder, *re.findall(r"Linux, macOS: +(.*)", (folder / "README.txt").read_text("utf-8"))


@contextlib.contextmanager
def typed(line, folder, python):
    """Type a line that ends by starting JupyterLab, and give what the server says of itself."""
    home = folder.parent / f"jupyter-{time.monotonic_ns()}"
    home.mkdir()
    ours = ("UV_PYTHON", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "PYTHONPATH")
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {k: v for k, v in os.environ.items() if k not in ours} | dict.fromkeys(names, str(home))
    env["PATH"] = os.pathsep.join([str(Path(python).parent), os.defpath])
    options = " --no-browser --LabApp.expose_app_in_browser=True --port 0"
    log = home / "log"
    with log.open("w") as stream:
        shell = subprocess.Popen(
            line + options,
            shell=True,
            cwd=folder,
            env=env,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 900
        while "is running at" not in log.read_text("utf-8", "replace"):
            assert shell.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        (about,) = home.glob("jpserver-*.json")
        yield json.loads(about.read_text())
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)
        shell.wait(60)


def visit(page, path):
    page.evaluate(
        """async path => {
          await jupyterapp.restored;
          const panel = await jupyterapp.commands.execute('docmanager:open', {path});
          await panel.context.ready;
        }""",
        path,
    )
    page.wait_for_function(f"jupyterapp.shell.currentWidget.context?.path === '{path}'")
    browser.wait_for_kernel(page)


def rewrite(page, holding, source):
    script = """([holding, source]) => jupyterapp.shell.currentWidget.content.widgets
        .map(cell => cell.model.sharedModel)
        .find(cell => cell.cell_type === 'code' && cell.getSource().includes(holding))
        .setSource(source)"""
    page.evaluate(script, [holding, source])


def version_of(python):
    return subprocess.run([python, "--version"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("python", PYTHONS.split(os.pathsep))
def test_week_two_installs_and_week_three_joins_it(zips, python, tmp_path):
    home = tmp_path / "Mes cours é"
    folder, install, _ = unzip(zips / "week2.zip", home)
    with typed(install, folder, python) as server, browser.chromium() as page:
        assert version_of(folder / ".venv/bin/python") == version_of(python)
        page.goto(f"{server['url']}?token={server['token']}")
        browser.wait_for_kernel(page)
        assert LECTURE in page.url
        page.get_by_role("link", name="lecture 01").first.click()
        page.wait_for_function("jupyterapp.shell.currentWidget.title.label.startsWith('01_')")

        visit(page, LECTURE)
        browser.command(page, "notebook:run-all-cells")
        explorer = browser.explorer_in(page, "@explore")
        before = explorer.get_by_role("status").first.inner_text()
        explorer.get_by_role("slider").first.press("ArrowRight")
        explorer.get_by_role("status").filter(has_not_text=before).first.wait_for()
        browser.command(page, "docmanager:save")

        visit(page, EXERCISES)
        own_tools = "import pandas\n%pip install --no-index pandas\n"
        rewrite(page, "def next_success", own_tools + ANSWER)
        browser.command(page, "notebook:run-all-cells")
        browser.command(page, "docmanager:save")
    work = (folder / EXERCISES).read_text("utf-8")
    assert "✓ next_success is right" in work and "already satisfied: pandas" in work

    later, _, add = unzip(zips / "week3.zip", home)
    with typed(add, folder, python) as server, browser.chromium() as page:
        assert (folder / EXERCISES).read_text("utf-8") == work
        assert not (later / ".venv").exists()
        assert [p.name[:2] for p in sorted(folder.glob("exercises/*.ipynb"))] == [
            "02",
            "03",
            "04",
            "05",
        ]
        page.goto(f"{server['url']}?token={server['token']}")
        browser.wait_for_kernel(page)
        assert "lectures/04_" in page.url
        visit(page, LECTURE)
        explorer = browser.explorer_in(page, "@explore", "still")
        explorer.get_by_text("bring it to life").wait_for()
    (lecture,) = folder.glob("lectures/04_*")
    nbval = [folder / ".venv/bin/python", "-m", "pytest", "--nbval", "--nbval-current-env", lecture]
    result = subprocess.run(nbval, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:]
