"""The lists of dependencies, and installing for real."""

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

from course.teaching import environment

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
UV = os.environ.get("UV") or shutil.which("uv") or "uv"
CLEAN = {
    k: v
    for k, v in os.environ.items()
    if k not in ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
}


def test_the_two_lists_of_dependencies_are_in_step():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    assert [name for name in conda + pip["pip"] if ",<" not in name] == ["--editable ."]
    listed = {name.partition(",<")[0].replace("-base", "") for name in conda + pip["pip"]}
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


def test_a_hand_out_is_frozen_and_built_as_the_checkout_is():
    handed = tomllib.loads(environment.package()["pyproject.toml"].decode())
    ours = PROJECT["tool"]["uv"]
    assert handed["tool"]["uv"] == {key: ours[key] for key in ("exclude-newer", "cache-keys")}
    assert (
        handed["project"]["requires-python"] == ours["dependency-groups"]["dev"]["requires-python"]
    )
    wheels = [
        project["tool"]["hatch"]["build"]["targets"]["wheel"] for project in (handed, PROJECT)
    ]
    assert wheels[0]["shared-data"] == wheels[1]["shared-data"]
    for page in ("README.md", "docs/installing.md", ".github/workflows/checks.yml"):
        assert set(re.findall(r"--target \.uv ([\w=.]+)", (ROOT / page).read_text("utf-8"))) <= {
            environment.UV
        }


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


@pytest.mark.ci
@pytest.mark.parametrize("make", [a_wheel, a_git_address])
def test_a_clean_install_gives_working_lectures_and_exercises(make, tmp_path, monkeypatch):
    source, work = make(tmp_path), tmp_path / "work"
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(UV, "venv", "--python", sys.executable, tmp_path / "env", cwd=tmp_path)
    run(UV, "pip", "install", "--python", python, source, cwd=tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with browser.course_lab(work, [str(python.with_name("course"))]) as server:
        assert os.path.samefile(server["root_dir"], work)
    assert len(list(work.glob("lectures/*.ipynb"))) == len(LECTURES)
    shipped = {path.name for path in ROOT.glob("exercises/[!.]*.*")}
    assert {path.name for path in work.glob("exercises/**/*.*")} >= shipped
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
