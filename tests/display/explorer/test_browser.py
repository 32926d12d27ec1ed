"""A newcomer's first minutes, under `course lab`."""

import pytest
from helpers import browser

pytestmark = pytest.mark.ci

SECOND = "02_ch2_one_parameter_on_a_grid.ipynb"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with browser.course_lab(tmp_path_factory.mktemp("lab")) as server, browser.chromium(2) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        yield server, page


def test_the_first_screen_has_a_slider_that_moves_a_posterior(lab):
    server, page = lab
    page.goto(f"{server['url']}?token={server['token']}")
    browser.wait_for_kernel(page)
    assert "00_start_here.ipynb" in page.url
    explorer = page.locator(".course-explorer").first
    assert explorer.locator("img").evaluate("img => img.naturalWidth") == 1568
    explorer.get_by_role("button", name="Run to here").click()
    slider = explorer.get_by_role("slider").first
    assert 0 < slider.bounding_box()["y"] < 720
    start = slider.get_attribute("aria-valuenow")

    drag = explorer.evaluate(browser.DRAG, [0, 1000])
    assert drag["pictures"] >= 3
    assert (drag["blank"], len(drag["heights"])) == (0, 1)
    assert slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax") != start
    assert explorer.bounding_box()["height"] < 520
    assert explorer.locator("img").evaluate("img => img.naturalWidth / img.width") >= 2
    assert page.get_by_text("official Jupyter news").count() == 0

    explorer.get_by_role("button", name="Reset").click()
    slider.and_(page.locator(f"[aria-valuenow='{start}']")).wait_for()


def test_after_run_all_a_fast_drag_ends_on_the_last_value(lab):
    server, page = lab
    browser.open_notebook(page, server, f"lectures/{SECOND}")
    browser.command(page, "notebook:run-all-cells")
    explorer = browser.explorer_in(page, "def resolution")
    explorer.evaluate(browser.DRAG, [0, 300])
    # The drag starts at 0 flips, which pushes heads to 0, and ends at 200.
    explorer.get_by_text(f"{1 / 202:.4f} exactly").wait_for()
    explorer.get_by_role("slider").nth(1).press("ArrowRight")
    explorer.get_by_text(f"{2 / 202:.4f} exactly").wait_for()


def test_a_set_and_its_lecture_have_different_tabs(lab):
    server, page = lab
    browser.open_notebook(page, server, f"lectures/{SECOND}")
    browser.command(page, "docmanager:open", path=f"exercises/{SECOND}")
    page.get_by_role("tab", name=f"Exercises: {SECOND}", exact=True).wait_for()
    assert page.get_by_role("tab", name=SECOND, exact=True).count() == 1
    path = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    assert path == f"exercises/{SECOND}"
