"""A newcomer's first minutes, in real JupyterLab."""

import pytest
from helpers import browser

pytestmark = pytest.mark.ci


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with browser.course_lab(tmp_path_factory.mktemp("lab")) as server, browser.chromium(2) as page:
        yield server, page


def test_the_first_screen_has_a_slider_that_moves_a_posterior(lab):
    server, page = lab
    page.goto(f"{server['url']}?token={server['token']}")
    browser.wait_for_kernel(page)
    assert "00_start_here.ipynb" in page.url
    stored = page.locator(f"{browser.NOTEBOOK} .jp-RenderedImage img").first
    assert stored.evaluate("img => img.naturalWidth") == 1568
    browser.command(page, "notebook:run-all-cells")
    explorer = browser.explorer_in(page, "@explore")

    drag = explorer.evaluate(browser.DRAG, [0, 1000])
    assert drag["pictures"] >= 3
    assert (drag["blank"], len(drag["heights"])) == (0, 1)
    assert explorer.get_by_role("slider").first.get_attribute("aria-valuenow") == "100.0"
    assert explorer.bounding_box()["height"] < 520
    assert explorer.locator("img").evaluate("img => img.naturalWidth / img.width") >= 2
    assert page.get_by_text("official Jupyter news").count() == 0

    explorer.get_by_role("button", name="Reset").click()
    explorer.locator("[aria-valuenow='4.0']").wait_for()


def test_after_run_all_a_fast_drag_ends_on_the_last_value(lab):
    server, page = lab
    page.goto(
        f"{server['url']}lab/tree/lectures/02_ch2_one_parameter_on_a_grid.ipynb?token={server['token']}"
    )
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.title.label.startsWith('02')")
    browser.wait_for_kernel(page)
    browser.command(page, "notebook:run-all-cells")
    explorer = browser.explorer_in(page, "def resolution")
    explorer.evaluate(browser.DRAG, [0, 300])
    # The drag starts at 0 flips, which pushes heads to 0, and ends at 200.
    explorer.get_by_text(f"{1 / 202:.4f} exactly").wait_for()
    explorer.get_by_role("slider").nth(1).press("ArrowRight")
    explorer.get_by_text(f"{2 / 202:.4f} exactly").wait_for()
