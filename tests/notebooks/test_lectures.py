"""Every lecture, in the ways that nbval does not check."""

import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
from helpers import explorer_checks
from helpers.kernel import LECTURES, ROOT, for_each_explorer

from course.teaching import refresh

EVERY_LECTURE = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)


@EVERY_LECTURE
def test_explorers_survive_their_ends_and_match_a_new_figure(path):
    found = for_each_explorer(path, explorer_checks.__file__, "faults")
    written = sum(
        cell.source.count("@explore(") for cell in refresh.read(path).cells if "outputs" in cell
    )
    assert len(found) == written > 0
    assert not [f"{name}: {fault}" for name, faults in found.items() for fault in faults]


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
