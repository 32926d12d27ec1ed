"""Lectures and solutions in the browser's Python, against their stored outputs.

COURSE_PYODIDE names the folder of Pyodide's files. COURSE_NOTEBOOKS is a pattern of file names,
such as `*` or `1[3-6]*`. Without it, one lecture and one solution are run.
"""

import difflib
import json
import os
import re

import pytest
from helpers import live_site
from helpers.kernel import ROOT

from course.teaching import belongings
from course.teaching.refresh import EXPLORER

pytestmark = [
    pytest.mark.ci,
    pytest.mark.skipif(not live_site.PYODIDE, reason="COURSE_PYODIDE is not set"),
]
NOTEBOOKS = [
    path.relative_to(ROOT).as_posix()
    for folder in ("lectures", "solutions")
    for path in sorted((ROOT / folder).glob(os.environ.get("COURSE_NOTEBOOKS", "02*")))
    if path.suffix == ".ipynb"
]
# Where numbers may differ from the stored ones, and why. docs/browser.md says the same.
EXPLAINED = {}

RUN_CELL = """async index => {
  const {content, sessionContext} = jupyterapp.shell.currentWidget;
  const cell = content.widgets[index];
  await cell.constructor.execute(cell, sessionContext, {cellId: cell.model.id});
  return cell.model.toJSON().outputs;
}"""
# Sends each control of one cell's explorers to both of its ends, and lists what went wrong.
MOVE = """async index => {
  const {content, sessionContext} = jupyterapp.shell.currentWidget;
  let answers = 0;
  sessionContext.session.kernel.anyMessage.connect((_, {msg, direction}) => {
    answers += direction === 'recv' && Boolean(msg.content.data?.content?.positions);
  });
  const until = async (done, what) => {
    for (const start = Date.now(); !done(); await new Promise(r => setTimeout(r, 20))) {
      if (Date.now() - start > 120000) throw Error(`cell ${index}: ${what}`);
    }
  };
  content.activeCellIndex = index;
  await content.scrollToItem(index, 'end');
  const live = () => content.widgets[index].node.querySelectorAll('[data-state=live]');
  await until(() => live().length, 'the explorer never came to life');
  const faults = [];
  for (const explorer of live()) {
    const picture = explorer.querySelector('img');
    const readout = explorer.querySelector('[role=status]');
    const seen = new Set();
    for (const input of explorer.querySelectorAll('[type=range], [type=checkbox], select')) {
      const key = {range: 'valueAsNumber', checkbox: 'checked'}[input.type] ?? 'selectedIndex';
      const top = {valueAsNumber: +input.max, checked: true, selectedIndex: input.length - 1}[key];
      for (const place of [0, top, input[key]]) {
        if (place == input[key]) continue;
        const before = answers; // a move need not change the picture
        input[key] = place;
        input.dispatchEvent(new Event('input', {bubbles: true}));
        await until(() => answers > before, 'a move was not answered');
        if (readout.matches('.course-failed')) faults.push(readout.textContent);
        const bytes = new Uint8Array(await (await fetch(picture.src)).arrayBuffer());
        seen.add(`${bytes.reduce((sum, byte) => sum + byte)} ${readout.textContent}`);
      }
    }
    if (seen.size < 2) faults.push(`cell ${index}: nothing changed`);
  }
  return faults;
}"""
START_AFRESH = """
from course.display.explorer.explorer import Explorer
for explorer in list(Explorer.on_show): explorer.close()
get_ipython().reset(new_session=False)
"""


@pytest.fixture(scope="module")
def page(early_site, tmp_path_factory):
    """One kernel serves every notebook, since each start takes longer than most of them."""
    profile = tmp_path_factory.mktemp("profile")
    with live_site.serve(early_site) as host, live_site.visitor(profile) as page:
        live_site.open_notebook(page, host.url, "exercises/01_ch1_bayesian_probability.ipynb")
        live_site.wait_until_ready(page)
        yield page
        assert not page.outside


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_runs_its_explorers_move_and_its_text_is_as_stored(page, name):
    stored = json.loads((ROOT / name).read_bytes())
    load(page, stored, (ROOT / name).parent)
    differences = []
    for index, cell in enumerate(stored["cells"]):
        if cell["cell_type"] == "code":
            outputs = page.evaluate(RUN_CELL, index)
            assert not [(index, out["ename"], out["evalue"]) for out in outputs if "ename" in out]
            before, after = lines(cell["outputs"]), lines(outputs)
            differences += [
                f"{line[0]} cell {index}: {line[2:]}"
                for line in difflib.ndiff(before, after)
                if line[0] in "+-"
            ]
            if any(EXPLORER in output.get("data", {}) for output in outputs):
                assert not page.evaluate(MOVE, index)
    print(*differences, sep="\n")
    if name in EXPLAINED:
        assert words(differences, "-") == words(differences, "+")
    else:
        assert not differences


def load(page, stored, folder):
    """Put a notebook's cells in the open one, and the files that it names beside it."""
    live_site.run(page, START_AFRESH)
    text = "\n".join("".join(cell["source"]) for cell in stored["cells"])
    for name, content in belongings.named_in(text, folder).items():
        path = f"__import__('pathlib').Path({name!r})"
        live_site.run(page, f"{path}.parent.mkdir(parents=True, exist_ok=True)")
        live_site.run(page, f"{path}.write_bytes({content!r});")
    page.evaluate(
        """cells => {
          const {model} = jupyterapp.shell.currentWidget.context;
          model.fromJSON({...model.toJSON(), cells});
        }""",
        stored["cells"],
    )


def lines(outputs):
    text = ""
    for output in outputs:
        if "text" in output:
            text += "".join(output["text"])
        elif "text/plain" in output["data"]:
            text += "".join(output["data"]["text/plain"]) + "\n"
    return text.splitlines()


def words(differences, sign):
    return [re.findall(r"[^\W\d]{2,}", line) for line in differences if line.startswith(sign)]
