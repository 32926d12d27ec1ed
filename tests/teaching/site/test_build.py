"""What goes into a site, and what `course site` refuses, without building one."""

import hashlib
import io
import json
import shutil
import zipfile

import pytest
from helpers.kernel import ROOT

from course.cli import main
from course.teaching import links
from course.teaching.site import build, destination, pyodide

SET = "02_ch2_one_parameter_on_a_grid.ipynb"


@pytest.fixture
def checkout(tmp_path):
    for folder in ("lectures", "solutions"):
        (tmp_path / folder).mkdir()
        shutil.copy(ROOT / folder / SET, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize("sets", [[], ["2"]])
def test_only_the_named_sets_are_published_and_no_link_is_dead(sets):
    contents = build.published(ROOT, ROOT / "solutions", sets)
    assert [name for name in contents if name.startswith("exercises/")] == [
        f"exercises/{SET}" for _ in sets
    ]
    for name, content in contents.items():
        if name.endswith(".ipynb"):
            assert set(links.targets(name, content)) <= set(contents), name


def test_work_left_in_the_checkout_is_not_published(checkout):
    (checkout / "exercises").mkdir()
    shutil.copy(checkout / "solutions" / SET, checkout / "exercises")
    shutil.copy(checkout / "lectures" / SET, checkout / "lectures" / "02.new2.ipynb")
    (checkout / "lectures" / "marks.csv").write_text("name,mark")
    contents = build.published(checkout, checkout / "solutions", None)
    assert set(contents) == {f"lectures/{SET}", f"exercises/{SET}"}
    assert b"BEGIN" not in contents[f"exercises/{SET}"]


def test_a_master_among_the_lectures_is_refused(checkout):
    shutil.copy(checkout / "solutions" / SET, checkout / "lectures" / "week3.ipynb")
    with pytest.raises(ValueError, match="week3.ipynb holds answers"):
        build.published(checkout, checkout / "solutions", None)


def test_a_new_site_removes_a_withdrawn_set_and_nothing_of_the_instructors(tmp_path):
    def publish(*names):
        site = tmp_path / "-".join(names)
        site.mkdir()
        for name in names:
            (site / name).write_text(site.name)
        destination.check(tmp_path / "out")
        destination.replace(tmp_path / "out", site)

    publish("index", "exam")
    (tmp_path / "out" / "CNAME").write_text("mine")
    publish("index")
    left = {path.name: path.read_text() for path in (tmp_path / "out").glob("[!.]*")}
    assert left == {"index": "index", "CNAME": "mine"}


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(ValueError, match="holds thesis.tex and is not an earlier site"):
        destination.check(tmp_path)


@pytest.mark.ci
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, capsys):
    assert main(["site", str(tmp_path / "site"), "--sets", "99"]) == 1
    assert "'99' must name one set" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def pretend_pyodide(folder, version=pyodide.VERSION):
    packages = {}
    for name in (*pyodide.AT_START, *pyodide.ON_DEMAND.values(), "openblas", "unused"):
        (folder / f"{name}.whl").write_text(name)
        packages[name] = {
            "name": name,
            "file_name": f"{name}.whl",
            "sha256": hashlib.sha256(name.encode()).hexdigest(),
            "depends": ["numpy", "openblas"] if name == "scipy" else [],
        }
    for name in pyodide.CORE:
        (folder / name).write_text(json.dumps({"info": {"version": version}, "packages": packages}))
    return folder


def test_only_the_packages_that_are_needed_are_carried(tmp_path):
    carried = pyodide.files_in(pretend_pyodide(tmp_path))
    assert set(carried) == {path.name for path in tmp_path.iterdir()} - {"unused.whl"}


def test_the_wrong_pyodide_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no pyodide.js. Unpack https"):
        pyodide.files_in(tmp_path)
    with pytest.raises(ValueError, match="holds Pyodide 0.26.0, not"):
        pyodide.files_in(pretend_pyodide(tmp_path, "0.26.0"))
    (pretend_pyodide(tmp_path) / "openblas.whl").write_text("half")
    with pytest.raises(ValueError, match="openblas.whl is damaged"):
        pyodide.files_in(tmp_path)
    (tmp_path / "openblas.whl").unlink()
    with pytest.raises(ValueError, match="has no openblas.whl"):
        pyodide.files_in(tmp_path)


def test_the_browser_gets_what_a_student_needs_of_the_package():
    names = zipfile.ZipFile(io.BytesIO(pyodide.additions())).namelist()
    assert {"course/teaching/check.py", "course/datasets/coal.csv", "comm/__init__.py"} <= {*names}
    assert not [name for name in names if name.endswith((".ipynb", ".pyc")) or "grading" in name]
