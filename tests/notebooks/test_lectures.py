"""Every lecture, in the ways that nbval does not check."""

import copy
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest
from helpers import browser, explorer_checks, lecture_code
from helpers.kernel import LECTURES, ROOT, explore_in

from course.teaching import refresh

EVERY_LECTURE = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
SHORT_CELL = 15  # lines: what a projector shows at once, along with the output
FOLD_CAPTION = 90  # characters: JupyterLab shows a folded cell's first line, and cuts a longer one
OPEN_AS_EXAMPLES = {"00": "coin", "02": "resolution"}
# Building a distribution, running a route or drawing at random is statistics, and stays in sight.
STATISTICS = re.compile(
    r"update|grid|laplace|rejection|metropolis|gibbs|hamiltonian|mcmc|predictive\w*|log_evidence"
    r"|leave_one_out|(likelihood|stats|np\.random|rng)\..*|.*\.(sample|transform|derive|given)"
    r"|(?!Table|Draws)[A-Z][a-z]\w*(\.\w+)?"
)


def code_cells(path):
    return [cell for cell in refresh.read(path).cells if cell.cell_type == "code"]


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def shown(cell):
    """A cell's text and pictures. A slow run also leaves an empty line of progress among them."""
    parts = [output.get("data", {"text/plain": output.get("text")}) for output in cell.outputs]
    text = "".join(part.get("text/plain", "") for part in parts)
    return text, [part["image/png"] for part in parts if "image/png" in part]


@EVERY_LECTURE
def test_cells_run_again_alike_and_explorers_survive_every_stop(path):
    """Two checks in one test, because they share the run of a kernel."""
    notebook = refresh.read(path)
    first = [cell for cell in notebook.cells if cell.cell_type == "code"]
    again = copy.deepcopy(first)
    for cell in again:
        cell.id += "-again"
    notebook.cells += reversed(again)  # so that each meets whatever the cells below it left behind
    found = explore_in(notebook, path, explorer_checks.__file__, "faults")

    assert [a.source for a, b in zip(first, again, strict=True) if shown(a) != shown(b)] == []
    assert len(found) == sum(cell.source.count("@explore(") for cell in first) > 0
    assert not [f"{name}: {fault}" for name, faults in found.items() for fault in faults]


@EVERY_LECTURE
def test_a_name_that_cells_share_is_bound_only_once(path):
    binders, takers = lecture_code.traffic(refresh.read(path).cells)
    assert {name: binders[name] for name in takers if len(binders[name]) > 1} == {}


@EVERY_LECTURE
def test_nine_in_ten_visible_cells_are_short(path):
    visible = [cell.source for cell in code_cells(path) if not is_folded(cell)]
    long = [source for source in visible if len(source.splitlines()) > SHORT_CELL]
    assert 10 * len(long) <= len(visible)


@EVERY_LECTURE
def test_drawing_is_folded_in_jupyter_and_on_the_website(path):
    for cell in code_cells(path):
        caption = cell.source.splitlines()[0]
        assert is_folded(cell) == ("hide-input" in cell.metadata.get("tags", [])), caption
        assert is_folded(cell) == caption.startswith("# Folded: "), caption
        if is_folded(cell):
            assert len(caption) <= FOLD_CAPTION
        if "@explore(" in cell.source:
            example = f"def {OPEN_AS_EXAMPLES.get(path.name[:2])}(" in cell.source
            assert is_folded(cell) != example, caption


@EVERY_LECTURE
def test_statistics_is_never_folded(path):
    cells = refresh.read(path).cells
    folded = {index for index, cell in enumerate(cells) if is_folded(cell)}
    called = {call for index in folded for call in lecture_code.calls(cells[index].source)}
    assert sorted(filter(STATISTICS.fullmatch, called)) == []
    binders, takers = lecture_code.traffic(cells)
    assert [name for name in takers if binders[name] & folded and takers[name] - folded] == []


@EVERY_LECTURE
def test_it_is_stored_whole_with_alt_text(path):
    notebook = refresh.read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata
    assert path.stat().st_size < 1_500_000
    alts = []
    for cell in code:
        assert "NBVAL" not in cell.source and not any(
            "nbval" in t for t in cell.metadata.get("tags", [])
        )
        pictures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        assert len(pictures) == cell.source.count("@explore(") + cell.source.count("plot.figure(")
        alts += [picture.metadata["image/png"]["alt"] for picture in pictures]
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr"
            assert refresh.WIDGET not in output.get("data", {})
            text = output.get("text") or output.data["text/plain"]
            assert not re.search(r"np\.(float|int)| at 0x", text)
    assert len(set(alts)) == len(alts) and all(len(alt.split()) >= 5 for alt in alts)


@EVERY_LECTURE
def test_its_links_lead_somewhere(path):
    prose = "\n".join(
        cell.source for cell in refresh.read(path).cells if cell.cell_type == "markdown"
    )
    links = re.findall(r"\]\((?!http)([^)#\s]+\.(?:ipynb|md))", prose)
    assert links and (path.name[:2] == "00" or f"../exercises/{path.name}" in links)
    assert [link for link in links if not (path.parent / unquote(link)).exists()] == []


@pytest.mark.parametrize(
    ("lecture", "function"),
    [
        ("02", "grid"),
        ("03", "coin.hdr"),
        ("04", "laplace"),
        ("04", "update"),
        ("07", "rejection"),
        ("13", "metropolis"),
        ("15", "gibbs"),
        ("15", "hamiltonian"),
    ],
)
def test_a_lecture_points_to_the_source_of_its_method(lecture, function):
    (path,) = (ROOT / "lectures").glob(f"{lecture}_*")
    assert f"`{function}??`" in path.read_text("utf-8")


def test_nbval_notices_a_changed_read_out(tmp_path):
    (path,) = (ROOT / "lectures").glob("02_*")
    text = path.read_text("utf-8")
    assert text.count("mean 0.6738 on the grid") == 1
    (tmp_path / "edited.ipynb").write_text(
        text.replace("mean 0.6738 on", "mean 0.6739 on"), "utf-8"
    )
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--nbval",
        "--nbval-current-env",
        "-q",
        "edited.ipynb",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed" in result.stdout


@pytest.mark.ci
def test_run_all_leaves_a_slider_in_sight_and_a_changed_model_can_be_seen(tmp_path):
    from playwright.sync_api import expect

    name = shutil.copy(LECTURES[0], tmp_path / "start.ipynb").name
    with browser.course_lab(tmp_path) as server, browser.chromium() as page:
        browser.open_notebook(page, server, name)
        browser.command(page, "notebook:run-all-cells")
        last = page.locator(f"{browser.NOTEBOOK} .jp-CodeCell", has_text="# Folded: sliders")
        expect(last.get_by_role("slider")).to_be_in_viewport(timeout=60_000)
        expect(last.locator(".course-explorer img")).to_be_in_viewport(ratio=0.9)
        expect(last.locator(".cm-editor")).to_be_hidden()

        page.evaluate(
            """() => {
              const notebook = jupyterapp.shell.currentWidget.content;
              const cells = notebook.widgets.map(cell => cell.model.sharedModel);
              const i = cells.findIndex(cell => cell.getSource().startsWith('def belief'));
              cells[i].setSource(cells[i].getSource().replace('Beta(1, 1)', 'Beta(30, 30)'));
              notebook.activeCellIndex = i;
            }"""
        )
        browser.command(page, "notebook:run-all-below")
        expect(last).to_contain_text(f"mean is {45 / 80:.2f}", timeout=60_000)
