"""The lists of dependencies, the direction of imports, and installing for real."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
import yaml
from helpers import browser
from helpers.kernel import LECTURES, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
UV = os.environ.get("UV") or shutil.which("uv") or "uv"
CLEAN = {
    k: v
    for k, v in os.environ.items()
    if k not in ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
}


def test_the_two_lists_of_dependencies_are_in_step():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in conda + pip["pip"]}
    needed = {*PROJECT["project"]["dependencies"], *PROJECT["dependency-groups"]["dev"]}
    assert listed == needed | {
        f"python{PROJECT['project']['requires-python']}",
        "--editable .",
    }


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(
        r"^python3 .* run pytest$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE
    )
    assert f"\n{command}\n" in (ROOT / ".ci" / "run").read_text("utf-8")


@pytest.mark.parametrize(
    ("layer", "barred"),
    [
        ("probability", {"inference", "display", "teaching", "matplotlib"}),
        ("inference", {"display", "teaching", "matplotlib"}),
        ("display", {"teaching"}),
        ("teaching", {"probability", "inference", "display"}),
    ],
)
def test_imports_run_one_way(layer, barred):
    for path in (ROOT / "course" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                assert not barred & {part for name in names for part in name.split(".")}, path


def run(*command, cwd):
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, env=CLEAN, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]


def a_wheel(folder):
    run(UV, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "solutions" in name]
        assert not [
            n for n in archive.namelist() if n.endswith(".ipynb") and b"BEGIN" in archive.read(n)
        ]
    return wheel


def a_git_address(_):
    return f"git+{ROOT.as_uri()}"


def a_hand_out(folder):
    run(sys.executable, "-m", "course", "release", "2", "--to", folder / "week2", cwd=ROOT)
    return folder / "week2"


@pytest.mark.ci
@pytest.mark.parametrize("make", [a_wheel, a_git_address, a_hand_out])
def test_a_clean_install_gives_working_lectures_and_exercises(make, tmp_path, monkeypatch):
    source, work = make(tmp_path), tmp_path / "work"
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(UV, "venv", "--python", sys.executable, tmp_path / "env", cwd=tmp_path)
    run(
        UV,
        "pip",
        "install",
        "--python",
        python,
        *["--editable"] * (make is a_hand_out),
        source,
        cwd=tmp_path,
    )
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with browser.course_lab(work, [str(python.with_name("course"))]) as server:
        assert os.path.samefile(server["root_dir"], work)
    if make is not a_hand_out:
        assert len(list(work.glob("lectures/*.ipynb"))) == len(LECTURES)
        assert {p.name for p in work.glob("exercises/**/*.*")} >= {
            p.name for p in ROOT.glob("exercises/[!.]*.*")
        }
    (lecture,), (exercises,) = work.glob("lectures/02_*"), work.glob("exercises/02_*")
    run(python, "-m", "pytest", "--nbval", "--nbval-current-env", lecture, cwd=work)
    blank = f"""
import json
from course.teaching.check import NotAttempted
try:
    for cell in json.load(open({str(exercises)!r}, encoding="utf-8"))["cells"]:
        exec("".join(cell["source"]) if cell["cell_type"] == "code" else "")
except NotAttempted:
    raise SystemExit(0)
raise SystemExit(1)
"""
    run(python, "-c", blank, cwd=work)
