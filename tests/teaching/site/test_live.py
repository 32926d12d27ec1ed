"""The live course in Chromium. COURSE_PYODIDE names the folder of Pyodide's files."""

import json
import re
from pathlib import Path

import pytest
from helpers import classroom, live_site
from helpers.browser import NOTEBOOK
from helpers.live_site import SLIDER, STATUS, notebook, open_notebook, run, wait_until_ready

from course.teaching.site import pyodide

pytestmark = [
    pytest.mark.ci,
    pytest.mark.skipif(not live_site.PYODIDE, reason="COURSE_PYODIDE is not set"),
]
LECTURE = "lectures/00_start_here.ipynb"
SET = f"exercises/{classroom.SET}.ipynb"
PICTURE = f"{NOTEBOOK} .course-explorer img"
ANSWER = "def next_success(successes, trials): return (successes + 1) / (trials + 2)"


@pytest.fixture
def host(early_site):
    with live_site.serve(early_site) as host:
        yield host


@pytest.fixture
def page(tmp_path):
    with live_site.visitor(tmp_path / "profile") as page:
        yield page


def move_the_first_slider(page):
    page.locator(SLIDER).first.wait_for()
    before = page.locator(PICTURE).first.get_attribute("src")
    page.locator(SLIDER).first.press("ArrowRight")
    page.wait_for_function(
        "([picture, before]) => document.querySelector(picture).src !== before",
        arg=[PICTURE, before],
    )


def answer_the_first_problem(page):
    editor = page.locator(f"{NOTEBOOK} .cm-content", has_text="def next_success")
    editor.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(ANSWER)
    page.wait_for_function(
        "text => jupyterapp.shell.currentWidget.context.model.toString().includes(text)", arg=ANSWER
    )


def wait_until_saved(page):
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")


def leave_out_python(host):
    """For tests that need no kernel, which is most of the work of opening a page."""
    host.replaced[host.folder / "live" / "course" / "start.py"] = host.folder / "missing"


def text_of(page):
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    return "\n".join(cell["source"] for cell in notebook(page)["cells"])


def test_a_button_leads_to_a_lecture_that_comes_alive(host, page):
    page.goto(f"{host.url}lectures/00_start_here.html")
    page.get_by_role("link", name="Open it live").click()
    page.locator(PICTURE).first.wait_for()
    assert page.locator("#course-bar progress").is_visible() and not page.locator(SLIDER).count()
    assert page.get_by_text("Your work is kept in this browser only").is_visible()
    wait_until_ready(page)
    move_the_first_slider(page)
    outputs = [out for cell in notebook(page)["cells"] for out in cell.get("outputs", [])]
    assert not [out for out in outputs if "traceback" in out or out.get("name") == "stderr"]
    assert not [path for path in host.sent if re.match("pandas|jedi|fonttools|ssl", path.name)]

    # These imports are hidden from Pyodide, as is one inside a package.
    assert run(page, "print(__import__('pandas').Series([1, 2]).sum())") == "3\n"
    run(
        page,
        "import io, matplotlib.pyplot as p; p.title('a'); p.savefig(io.BytesIO(), format='pdf')",
    )
    assert not page.outside

    wait_until_saved(page)
    page.reload()
    page.locator(PICTURE).first.wait_for()
    assert "model not found" not in page.locator(NOTEBOOK).inner_text()


def test_the_default_site_asks_only_for_the_pinned_pyodide(whole_site, page):
    def answer(route):
        path = Path(live_site.PYODIDE, route.request.url.removeprefix(pyodide.ADDRESS))
        route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})

    with live_site.serve(whole_site) as host:
        open_notebook(page, host.url, LECTURE)
        page.locator(STATUS).get_by_text("Python could not start").wait_for()
        page.context.route(f"{pyodide.ADDRESS}*", answer)
        page.reload()
        wait_until_ready(page)
        move_the_first_slider(page)
    assert page.outside and all(url.startswith(pyodide.ADDRESS) for url in page.outside)


def test_a_set_is_checked_kept_downloaded_and_marked(host, page, tmp_path):
    open_notebook(page, host.url, SET)
    answer_the_first_problem(page)
    wait_until_saved(page)
    page.reload()
    assert ANSWER in text_of(page)

    wait_until_ready(page)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.locator(f"{NOTEBOOK} .jp-OutputArea", has_text="✓").first.wait_for(state="attached")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this notebook").click()
    download.value.save_as(tmp_path / "in" / "ada" / download.value.suggested_filename)
    assert classroom.grade(tmp_path / "in", tmp_path / "marks") == 0
    (earned,) = classroom.marks(tmp_path / "marks")
    assert float(earned["next-flip"]) == classroom.POINTS["next-flip"]
    assert float(earned["density"]) == 0


def test_what_is_typed_during_a_save_is_saved_too(host, page):
    leave_out_python(host)
    open_notebook(page, host.url, SET)
    page.locator(STATUS).get_by_text("Python could not start").wait_for()
    page.evaluate(
        """async text => {
          const {context} = jupyterapp.shell.currentWidget;
          const type = (_, stage) => {
            context.saveState.disconnect(type);
            queueMicrotask(() => context.model.cells.get(3).sharedModel.setSource(text));
          };
          context.saveState.connect(type);
          await context.save();
        }""",
        ANSWER,
    )
    wait_until_saved(page)
    page.reload()
    assert ANSWER in text_of(page)


def test_slow_saves_do_not_conflict(host, page):
    leave_out_python(host)
    open_notebook(page, host.url, SET)
    page.locator(STATUS).get_by_text("Python could not start").wait_for()
    page.evaluate(
        """() => {
          const {contents} = jupyterapp.serviceManager, {context} = jupyterapp.shell.currentWidget;
          const save = contents.save;
          contents.save = async (...given) => {
            contents.save = save;
            const saved = await save(...given);
            context.save().then(() => window.secondSaved = true);
            await new Promise(done => setTimeout(done, 2000));
            return saved;
          };
          setTimeout(() => context.save(), 1000);
        }"""
    )
    page.wait_for_function("window.secondSaved || document.querySelector('.jp-Dialog')")
    assert not page.locator(".jp-Dialog").count()


def test_a_new_release_updates_what_is_untouched_and_keeps_the_rest(host, page, tmp_path):
    leave_out_python(host)
    open_notebook(page, host.url, LECTURE)
    text_of(page)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    open_notebook(page, host.url, SET)
    answer_the_first_problem(page)
    wait_until_saved(page)

    for number, name in enumerate((LECTURE, SET)):
        path = host.folder / "live" / "files" / name
        newer = json.loads(path.read_bytes())
        newer["cells"][0]["source"] = "# Corrected"
        host.replaced[path] = classroom.save(tmp_path, f"{number}.ipynb", newer)
    page.reload()
    assert ANSWER in text_of(page) and "# Corrected" not in text_of(page)
    page.get_by_text(f"the new version is beside it: {classroom.SET}.new.ipynb").wait_for()
    open_notebook(page, host.url, SET.replace(".ipynb", ".new.ipynb"))
    assert "# Corrected" in text_of(page) and ANSWER not in text_of(page)
    open_notebook(page, host.url, LECTURE)
    assert "# Corrected" in text_of(page)


@pytest.mark.parametrize("name", ["127.0.0.1", live_site.CLASSROOM])
def test_python_reads_an_uploaded_file_byte_for_byte(host, page, tmp_path, name):
    open_notebook(page, host.url.replace("127.0.0.1", name), SET)
    wait_until_ready(page)
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        path = tmp_path / f"my {encoding}.csv"
        path.write_bytes("café,µg\r\n1,2.5\r\n".encode(encoding))
        live_site.upload(page, path)
        assert run(page, f"print(open({path.name!r}, 'rb').read())") == f"{path.read_bytes()}\n"
    code = "import pandas; print(pandas.read_csv('my utf-8-sig.csv').to_dict('list'))"
    assert run(page, code) == "{'café': [1], 'µg': [2.5]}\n"
    page.locator(".jp-DirListing-itemText", has_text="my utf-8-sig.csv").dblclick()
    assert "café,µg" in page.evaluate(
        """async () => {
          const {context} = await jupyterapp.commands.execute(
            'docmanager:open', {path: 'exercises/my utf-8-sig.csv'});
          await context.ready;
          return context.model.toString();
        }"""
    )
    assert not page.outside
