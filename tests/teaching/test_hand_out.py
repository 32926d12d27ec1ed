"""Hand-outs: what they hold, and how a later one joins an earlier."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers.kernel import ROOT
from helpers.own_sets import write_lecture, write_set

from course.cli import main
from course.teaching import copies, files, hand_out, join, links

SET = "02_ch2_one_parameter_on_a_grid"


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Three weeks of tiny sets and lectures. They are not proved, which has its own tests."""
    monkeypatch.setattr(hand_out, "prove", lambda sets: None)
    for n in (1, 2, 3):
        write_set(tmp_path / "solutions", f"0{n}_s", prose=f"[lecture](../lectures/0{n}_s.ipynb)")
        onward = f"[set](../exercises/0{n}_s.ipynb) [next](0{n % 3 + 1}_s.ipynb#Start)"
        write_lecture(tmp_path / "lectures", f"0{n}_s", onward)
    write_lecture(tmp_path / "lectures", "04_draft", "Nothing links here.")
    return tmp_path


def release(root, *options):
    return main(["release", "--solutions", str(root / "solutions"), *map(str, options)])


def unzipped(root, name, *sets):
    assert release(root, *sets, "--to", root / f"{name}.zip") == 0
    shutil.unpack_archive(root / f"{name}.zip", root / "student")
    return root / "student" / name


def add(new, old, monkeypatch):
    monkeypatch.chdir(old)
    return join.main(new)


def links_in(folder):
    """Found without the package's help: (notebook, target, whether it exists)."""
    for path in folder.glob("*/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        prose = "".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
        for target in re.findall(r"\]\((?!http)([^)#\s]+\.\w+)[)#]", prose):
            yield path.name, target, (path.parent / target).exists()


def answer(folder, name):
    path = folder / "exercises" / f"{name}.ipynb"
    path.write_bytes(path.read_bytes().replace(b"raise NotImplementedError", b"return x + x"))
    return path, path.read_bytes()


def test_a_real_hand_out_has_no_dead_link_no_other_set_and_nothing_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(hand_out, "prove", lambda sets: None)
    assert release(ROOT, "2", "project", "--to", tmp_path / "week2.zip") == 0
    assert release(ROOT, SET, "project", "--to", tmp_path / "folder" / "week2") == 0
    with zipfile.ZipFile(tmp_path / "week2.zip") as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    differing = [n for n, c in contents.items() if (tmp_path / "folder" / n).read_bytes() != c]
    assert set(differing) <= {f"week2/{join.ABOUT}", f"week2/{copies.RECORD}"}  # the time differs
    folder = tmp_path / "folder" / "week2"
    assert sorted(p.stem for p in folder.glob("exercises/*.ipynb")) == [SET, "project"]
    found = list(links_in(folder))
    assert len(found) > 100 and [link for link in found if not link[2]] == []
    notebooks = [content for name, content in contents.items() if name.endswith(".ipynb")]
    assert not any(b"BEGIN SOLUTION" in c or b"BEGIN HIDDEN" in c for c in notebooks)
    assert not any(b"83 / 84" in content for content in contents.values())


def test_a_hand_out_needs_a_choice_and_a_safe_place(course, capsys):
    assert release(course, "--to", course / "out") == 1
    assert release(course, "9", "--to", course / "out") == 1
    assert release(course, "2", "--to", course) == 1
    assert release(course, "2", "--to", ROOT) == 1
    assert release(course, "2", "--to", course / "$(week).zip") == 1
    said = capsys.readouterr().err.splitlines()
    causes = ["name the sets", "'9' must name one", "holds the masters", "holds solutions", "type"]
    assert all(cause in line for cause, line in zip(causes, said, strict=True))


def test_a_later_hand_out_keeps_answers_and_brings_its_links_to_life(course):
    old = unzipped(course, "week 1", "1")
    assert sorted(p.stem for p in old.glob("lectures/*")) == ["01_s", "02_s", "03_s"]
    path, work = answer(old, "01_s")
    write_set(course / "solutions", "01_s", prose="Corrected.")
    new = unzipped(course, "week 2", "1", "2")
    result = subprocess.run([sys.executable, new / "join.py"], cwd=old, capture_output=True)
    assert result.returncode == 0 and b"exercises/01_s.ipynb, so it is kept" in result.stdout
    assert path.read_bytes() == work and b"Corrected" in path.with_stem("01_s.new").read_bytes()
    to_sets = sorted(link[1:] for link in links_in(old) if "exercises" in link[1])
    assert to_sets == [(f"../exercises/0{n}_s.ipynb", True) for n in (1, 2)]
    assert join.about(old)["starts"] == "lectures/01_s.ipynb"
    assert not list(old.glob(f"{join.SET_ASIDE}*")) and not list(old.glob("lectures/*.new*"))


def test_a_missed_week_can_be_added_late_and_undoes_no_correction(course, monkeypatch):
    first, missed = unzipped(course, "week1", "1"), unzipped(course, "week2", "2", "3")
    write_set(course / "solutions", "03_s", prose="Corrected.")
    latest = unzipped(course, "week3", "3")
    assert [add(new, first, monkeypatch) for new in (latest, missed, missed, latest)] == [0] * 4
    assert sorted(p.stem for p in first.glob("exercises/*")) == ["01_s", "02_s", "03_s"]
    assert b"Corrected" in (first / "exercises" / "03_s.ipynb").read_bytes()
    assert not any(b"not handed out" in p.read_bytes() for p in first.glob("lectures/*"))


@pytest.mark.parametrize("recorded", [True, False], ids=["today's", "the first release's"])
def test_the_package_is_replaced_whole_and_changes_to_it_are_kept(course, monkeypatch, recorded):
    old, new = unzipped(course, "week1", "1"), unzipped(course, "week2", "2")
    if not recorded:
        for name in (copies.RECORD, join.ABOUT, "join.py"):
            (old / name).unlink()
    path, work = answer(old, "01_s")
    files.write(old / "course" / "cli.py", b"# my experiment")
    files.write(old / "course" / "gone.py", b"# an old module")
    assert add(new, old, monkeypatch) == 0
    package = [
        {p.relative_to(f): p.read_bytes() for p in f.glob("course/**/*.*")} for f in (old, new)
    ]
    assert package[0] == package[1] and path.read_bytes() == work
    assert (old / "earlier-package-1" / "course" / "cli.py").read_bytes() == b"# my experiment"
    assert (old / "exercises" / "02_s.ipynb").is_file()


def test_joining_the_wrong_way_round_or_from_half_a_folder_changes_nothing(
    course, monkeypatch, capsys
):
    old, new = unzipped(course, "week1", "1"), unzipped(course, "week2", "2")
    answer(old, "01_s")
    before = {path: path.read_bytes() for path in files.visible_in(course / "student")}
    assert [add(new, where, monkeypatch) for where in (new, course, ROOT)] == [1] * 3
    assert add(old, new, monkeypatch) == 1
    assert before == {path: path.read_bytes() for path in files.visible_in(course / "student")}
    (new / "course" / "cli.py").unlink()
    assert add(new, old, monkeypatch) == 1 and (old / "course" / "cli.py").exists()
    said = capsys.readouterr().err.splitlines()
    causes = ["not in the new one", "no earlier hand-out", "checkout", "been changed", "unzip it"]
    assert all(cause in line for cause, line in zip(causes, said, strict=True))


def test_only_real_links_are_touched_and_each_comes_back_as_it_was():
    prose = (
        "`a[i](b.c)` $E[x](y.z)$ [web](https://example.org/a.md) [here](#top) [$x$ set](b.ipynb#c)"
    )
    cell = {"cell_type": "markdown", "source": prose}
    contents = {"a.ipynb": json.dumps({"cells": [cell]}).encode()}
    assert links.targets("a.ipynb", contents["a.ipynb"]) == ["b.ipynb"]
    without = links.within(contents)
    assert links.targets("a.ipynb", without["a.ipynb"]) == []
    (restored,) = json.loads(links.within(without, also=["b.ipynb"])["a.ipynb"])["cells"]
    assert restored["source"] == [prose]
