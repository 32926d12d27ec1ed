"""`course lab` and `course refresh`."""

import json
import urllib.error
import urllib.request

import nbformat
import pytest
from helpers import browser
from helpers.kernel import ROOT
from nbformat import v4

from course.cli import main
from course.teaching import copies, files, lab, refresh


def notebook(*sources):
    return refresh.dump(v4.new_notebook(cells=[v4.new_code_cell(source) for source in sources]))


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def test_an_upgrade_replaces_only_what_the_student_has_not_changed(tmp_path):
    names = ["untouched.ipynb", "run.ipynb", "edited.ipynb", "damaged.ipynb"]
    copies.sync(dict.fromkeys(names, notebook("1")), tmp_path)
    run = nbformat.read(tmp_path / "run.ipynb", 4)
    run.cells[0].execution_count = 7
    nbformat.write(run, tmp_path / "run.ipynb")
    (tmp_path / "edited.ipynb").write_bytes(notebook("1", "mine"))
    (tmp_path / "damaged.ipynb").write_bytes(b"{half")
    assert copies.sync(dict.fromkeys(names, notebook("1")), tmp_path) == []

    said = copies.sync(dict.fromkeys(names, notebook("2")), tmp_path)
    assert (
        "You have changed edited.ipynb, so it is kept. The new version is edited.new.ipynb." in said
    )
    assert [sources(tmp_path / name) for name in names[:3]] == [["2"], ["2"], ["1", "mine"]]
    assert (tmp_path / "damaged.ipynb").read_bytes() == b"{half"
    assert copies.sync(dict.fromkeys(names, notebook("2")), tmp_path) == []

    (tmp_path / "edited.new.ipynb").write_bytes(notebook("2", "mine too"))
    copies.sync(dict.fromkeys(names, notebook("3")), tmp_path)
    versions = [sources(tmp_path / f"edited{part}.ipynb") for part in ("", ".new", ".new2")]
    assert versions == [["1", "mine"], ["2", "mine too"], ["3"]]


def test_without_its_record_a_folder_loses_nothing(tmp_path):
    (tmp_path / "a.ipynb").write_bytes(notebook("mine"))
    (tmp_path / copies.RECORD).write_text("[")
    copies.sync({"a.ipynb": notebook("ours")}, tmp_path)
    assert (sources(tmp_path / "a.ipynb"), sources(tmp_path / "a.new.ipynb")) == (
        ["mine"],
        ["ours"],
    )


def test_which_folder_is_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "lectures")
    assert lab.prepare(None) == ROOT
    monkeypatch.setattr(files, "checkout", lambda: None)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    folder = lab.prepare(None)
    assert folder == (tmp_path / "bayes-course-notebooks").resolve()
    assert {p.name for p in folder.iterdir()} == {"lectures", "exercises", copies.RECORD}


def test_the_server_stays_on_loopback_and_needs_its_token(tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with browser.course_lab(tmp_path / "mes cours é") as server:
        assert server["hostname"] == "127.0.0.1" and len(server["token"]) >= 32
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(f"{server['url']}api/contents")
        with direct.open(f"{server['url']}?token={server['token']}") as page:
            assert "/lab/tree/lectures/00_start_here.ipynb" in page.url


def test_refresh_stores_a_picture_but_no_widget_or_progress_and_is_repeatable(tmp_path, capsys):
    path = tmp_path / "a.ipynb"
    explorer = """from course import explore, grid
@explore(a=(0, 5), alt="A line")
def line(ax, a=2):
    ax.plot([0, a])
    return f"slope {a}"
"""
    slow = """import course.support.progress, math
course.support.progress.PATIENCE = 0
result = grid(lambda x: -math.pow(x, 2), {"x": (-9, 9)})
"""
    path.write_bytes(notebook(explorer, slow))
    assert main(["refresh", str(path)]) == 0
    stored = path.read_bytes()
    first, second = json.loads(stored)["cells"]
    (output,) = first["outputs"]
    assert (set(output["data"]), output["data"]["text/plain"]) == (
        {"image/png", "text/plain", "application/vnd.bayes-course.explorer+json"},
        ["slope 2"],
    )
    assert output["metadata"]["image/png"]["alt"] == "A line"
    assert second["outputs"] == [] and b"widget" not in stored
    assert main(["refresh", str(tmp_path)]) == 0
    assert path.read_bytes() == stored
    assert capsys.readouterr().out == "a.ipynb: updated\na.ipynb: unchanged\n"


def test_refresh_leaves_a_failing_or_damaged_notebook_alone(tmp_path, capsys):
    contents = {tmp_path / "fails.ipynb": notebook("1 / 0"), tmp_path / "damaged.ipynb": b"{"}
    for path, content in contents.items():
        path.write_bytes(content)
    assert main(["refresh", str(tmp_path)]) == 1
    said = capsys.readouterr().err
    assert "fails.ipynb raised" in said and "damaged.ipynb is not a readable notebook" in said
    assert {path: path.read_bytes() for path in contents} == contents
