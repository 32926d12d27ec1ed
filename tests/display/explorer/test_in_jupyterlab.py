"""Explorers in a student's hands, in plain JupyterLab: keys, typing, playing and the next day."""

import json
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from helpers import browser

from course.teaching import refresh

pytestmark = pytest.mark.ci

CELLS = [
    "import time\n\nfrom course import explore",
    """@explore(
    power=(-1, 5, 0.1), tau=(0.001, 10000, "log"), n=(1, 8), k=(0, "n"),
    statistic=["minimum", "maximum", "median"], jitter=False,
    labels={"power": "log₁₀ τ"}, play="n", height=120, alt="A line that rises",
)
def line(ax, power=1.0, tau=1.0, n=2, k=1, statistic="minimum", jitter=False):
    ax.plot([0, n], [0, power])
    return f"got {power!r} {tau!r} {n} {k} {statistic} {jitter}."
""",
    """@explore(rows=(0, 9), height=120, alt="Empty axes")
def tall(ax, rows=1):
    for row in range(rows):
        print(f"<b>row</b> {row + 1}")
    return 1 / rows
""",
    "last = 1",
]
FIRST = "got 1.0 1.0 2 1 minimum False."


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with browser.jupyter_lab(folder) as server, browser.chromium() as page:
        page.on("dialog", lambda dialog: dialog.accept())
        yield folder, server, page


def write_notebook(path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.update(nbformat.from_dict(refresh.METADATA))
    nbformat.write(notebook, path)


def start(lab, name):
    """Open a new notebook of CELLS, and run it."""
    folder, server, page = lab
    write_notebook(folder / name)
    browser.open_notebook(page, server, name)
    browser.command(page, "notebook:run-all-cells")
    return page


def in_session(page, action):
    page.evaluate(f"async () => {{ await jupyterapp.shell.currentWidget.sessionContext.{action} }}")


def run_in_kernel(page, code):
    in_session(page, f"session.kernel.requestExecute({{code: {json.dumps(code)}}})")


def shows(explorer, words):
    explorer.get_by_role("status").filter(has_text=words).wait_for()


def is_a_saved_picture(page):
    explorer = browser.explorer_in(page, "def line", "still")
    assert explorer.get_by_role("status").inner_text() == FIRST
    assert explorer.get_by_text("To bring it to life").is_visible()
    picture = explorer.get_by_role("img", name="A line that rises")
    assert picture.evaluate("async img => (await img.decode(), img.naturalWidth)") == 1568
    assert explorer.get_by_role("slider").count() == 0
    assert page.get_by_text(re.compile("model not found|Loading widget")).count() == 0
    return explorer


@pytest.fixture
def page(lab):
    """A notebook that has been run, shared by the tests that follow one another on it."""
    page = lab[2]
    return page if "by_hand" in page.url else start(lab, "by_hand.ipynb")


@pytest.fixture
def line(page):
    explorer = browser.explorer_in(page, "def line")
    explorer.get_by_role("button", name="Reset").click()
    shows(explorer, FIRST)
    return explorer


def test_keys_reach_every_stop_exactly(page, line):
    line.get_by_role("slider", name="log₁₀ τ").press("Home")
    for tenths in range(-10, 51):
        shows(line, f"got {tenths / 10} ")
        assert float(line.get_by_role("textbox", name="log₁₀ τ").input_value()) == tenths / 10
        page.keyboard.press("ArrowUp" if tenths % 2 else "ArrowRight")


def test_a_drag_ends_on_the_value_shown(page, line):
    track = line.get_by_role("slider", name="log₁₀ τ").bounding_box()
    y = track["y"] + track["height"] / 2
    page.mouse.move(track["x"] + 5, y)
    page.mouse.down()
    page.mouse.move(track["x"] + 0.83 * track["width"], y, steps=25)
    page.mouse.up()
    shown = line.get_by_role("textbox", name="log₁₀ τ").input_value()
    assert 3.5 < float(shown) < 4.5
    shows(line, f"got {shown} ")


def test_typing_goes_to_the_nearest_stop(page, line):
    box = line.get_by_role("textbox", name="τ, as a number", exact=True)
    for typed, key, shown, value in [
        ("0.0042", "Enter", "0.004", 0.004),
        ("2,400", "Tab", "2,500", 2500.0),
        ("2600", "Enter", "2,500", 2500.0),
        ("add more", "Enter", "2,500", 2500.0),
        ("", "Enter", "2,500", 2500.0),
        ("1e9", "Enter", "10,000", 10000.0),
    ]:
        box.click()
        page.keyboard.press("Control+a")
        page.keyboard.press("Backspace")
        page.keyboard.type(typed)
        page.keyboard.press(key)
        page.wait_for_function("([b, v]) => b.value === v", arg=[box.element_handle(), shown])
        shows(line, f"got 1.0 {value} ")


def test_controls_keep_their_keys_from_the_notebook(page, line):
    state = """() => {
      const notebook = jupyterapp.shell.currentWidget.content;
      return [notebook.activeCellIndex, notebook.widgets.map(cell => cell.model.type)];
    }"""
    before = page.evaluate(state)
    line.get_by_role("combobox", name="statistic").press("ArrowDown")
    shows(line, "maximum")
    page.keyboard.press("m")
    shows(line, "median")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    shows(line, "median True")
    for role in ("checkbox", "slider", "button"):
        line.get_by_role(role).first.focus()
        for key in ("m", "x", "d", "d", "a", "1", "ArrowDown", "Shift+ArrowUp"):
            page.keyboard.press(key)
    page.wait_for_timeout(1200)  # JupyterLab waits a second for the rest of a chord
    assert page.evaluate(state) == before == [1, ["code"] * 4]


def test_a_screen_reader_gets_each_name_and_value(page, line):
    line.get_by_role("slider", name="τ", exact=True).press("ArrowLeft")
    shows(line, "got 1.0 0.9 ")
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    heard = {
        node["name"]["value"]: node["value"]["value"]
        for node in tree
        if node.get("role", {}).get("value") in ("slider", "combobox") and "value" in node
    }
    wanted = {"log₁₀ τ": 1, "τ": pytest.approx(0.9), "n": 2, "k": 1, "statistic": "minimum"}
    assert {name: heard.get(name) for name in wanted} == wanted


def test_play_shows_each_stop_and_pauses(page, line):
    line.get_by_role("status").evaluate(
        """node => new MutationObserver(() => (window.seen ??= []).push(node.textContent))
             .observe(node, {childList: true})"""
    )
    line.get_by_role("button", name="Play n").click()
    shows(line, " 8 1 ")
    assert [int(text.split()[3]) for text in page.evaluate("seen")] == [3, 4, 5, 6, 7, 8]
    line.get_by_role("button", name="Play n").press("Space")
    shows(line, " 1 1 ")
    line.get_by_role("button", name="Pause n").press("Enter")
    place = line.get_by_role("textbox", name="n, as a number").input_value()
    page.wait_for_timeout(1500)
    assert f" {place} 1 " in line.get_by_role("status").inner_text()


def test_set_moves_the_controls_and_their_limits(page, line):
    run_in_kernel(page, "line.set(n=6, k=5, tau=31, statistic='median')")
    shows(line, "got 1.0 30.0 6 5 median")
    k = line.get_by_role("slider", name="k")
    assert [k.get_attribute(f"aria-value{end}") for end in ("now", "max")] == ["5", "6"]
    assert line.get_by_role("combobox").input_value() == "median"


def test_a_long_read_out_is_all_there_as_text(page):
    tall = browser.explorer_in(page, "def tall")
    tall.get_by_role("slider").press("End")
    shows(tall, "<b>row</b> 9")
    assert tall.get_by_role("status").evaluate("node => node.clientHeight") >= 10 * 21
    page.keyboard.press("Home")
    shows(tall, "ZeroDivisionError")


def test_a_busy_kernel_marks_the_picture_as_stale(page, line):
    run_in_kernel(page, "time.sleep(4)")
    line.get_by_role("slider", name="n", exact=True).press("End")
    line.get_by_text("Waiting for Python").wait_for()
    shows(line, " 8 1 ")
    assert line.get_attribute("data-state") == "live"


def test_the_next_day_it_is_a_picture_that_one_click_brings_to_life(lab):
    page = start(lab, "next_day.ipynb")
    browser.explorer_in(page, "def line").get_by_role("slider").first.press("End")
    browser.command(page, "docmanager:save")
    in_session(page, "shutdown()")
    is_a_saved_picture(page)
    browser.open_notebook(page, lab[1], "next_day.ipynb")
    is_a_saved_picture(page).get_by_role("button", name="Run to here").click()
    line = browser.explorer_in(page, "def line")
    line.get_by_role("slider").first.press("End")
    shows(line, "got 5.0 ")
    browser.explorer_in(page, "def tall", "still")

    in_session(page, "restartKernel()")
    is_a_saved_picture(page)
    browser.command(page, "notebook:run-all-cells")
    browser.explorer_in(page, "def line")
    run_in_kernel(page, "line.close()")
    is_a_saved_picture(page)


def test_a_half_run_notebook_has_its_sliders_after_a_reload(lab):
    folder, server, page = lab
    write_notebook(folder / "half.ipynb")
    refresh.refresh(folder / "half.ipynb")  # its outputs are now from elsewhere, and not trusted
    browser.open_notebook(page, server, "half.ipynb")
    is_a_saved_picture(page).get_by_role("button", name="Run to here").click()
    browser.explorer_in(page, "def line").get_by_role("slider").first.press("End")
    shows(browser.explorer_in(page, "def line"), "got 5.0 ")
    browser.command(page, "docmanager:save")

    browser.open_notebook(page, server, "half.ipynb")
    line = browser.explorer_in(page, "def line")
    assert line.get_by_role("textbox").first.input_value() == "5.0"
    line.get_by_role("slider").first.press("ArrowLeft")
    shows(line, "got 4.9 ")
    shows(browser.explorer_in(page, "def tall", "still"), "<b>row</b> 1")


def test_an_explorer_saved_by_version_0_1_opens_as_its_picture(lab):
    folder, server, page = lab
    write_notebook(folder / "old.ipynb")
    notebook = refresh.read(folder / "old.ipynb")
    refresh.run(notebook, folder / "old.ipynb")
    del notebook.metadata["widgets"]
    for cell in notebook.cells[1:3]:
        del cell.outputs[0].data[refresh.EXPLORER]
    nbformat.write(notebook, folder / "old.ipynb")
    browser.open_notebook(page, server, "old.ipynb")
    is_a_saved_picture(page)


def test_without_the_extension_standard_widgets_take_over(tmp_path, lab):
    page = lab[2]
    without = f"--LabApp.labextensions_path={tmp_path / 'extensions'}"
    shutil.copytree(
        Path(sys.prefix, "share/jupyter/labextensions/@jupyter-widgets"),
        tmp_path / "extensions/@jupyter-widgets",
    )
    with browser.jupyter_lab(tmp_path, without) as server:
        start((tmp_path, server, page), "plain.ipynb")
        output = page.locator(".jp-OutputArea-output").first
        output.locator(".noUi-handle").first.focus()
        assert page.locator(".course-explorer").count() == 0
        for tenths in range(11, 20):
            page.keyboard.press("ArrowRight")
            shows(output, f"got {tenths / 10} ")
