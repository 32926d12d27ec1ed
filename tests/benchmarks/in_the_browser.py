"""Slider to picture in real JupyterLab and Chromium, for each of the lectures' explorers.

    python tests/benchmarks/in_the_browser.py [--every N] [NOTEBOOK ...]

The delay runs from a slider's event to the first animation frame that has the new picture, on a
double-density screen. Each explorer is timed in four ways:

    ours       as shipped
    interact   ipywidgets.interact, with the same function, size and density
    floor      a standard slider and image that swap the explorer's ready-made frames
    own floor  the explorer's own slider and messages, swapping the same frames

Neither floor computes anything. The second shows what is left to gain by drawing faster.
"""

import argparse
import itertools
import re
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import ipywidgets
from helpers import browser
from helpers.kernel import LECTURES, ROOT
from IPython.display import display

from course.display.explorer.explorer import Explorer
from course.teaching import refresh

OUTPUT = f"{browser.NOTEBOOK} .jp-OutputArea"
WAYS = ("ours", "interact", "floor", "own floor")
JUMPS = 10
NO_SLIDER = "It has no slider."


def ready_made(explorer):
    """A function from a whole number to one of the explorer's frames, a new one for each."""
    name, slider = next(item for item in explorer.controls.items() if item[1].kind == "slider")
    frames = []
    for place in range(0, slider.top + 1, max(slider.top // 6, 1)):
        explorer.answer({"move": {name: place}})
        frames.append(explorer.picture)
    # Bytes after the end of a JPEG make each stop a new picture.
    return lambda stop: frames[stop % len(frames)] + str(stop).encode()


def show(name, way):
    """In the kernel: display one explorer in one of the ways. Each starts with empty caches."""
    from sliders import copy_of, with_interact

    explorer = copy_of(next(e for e in Explorer.on_show if e.name == name), 2)
    explorer.name = f"{name}, {way}"
    if all(control.kind != "slider" for control in explorer.controls.values()):
        print(NO_SLIDER)
    elif way == "ours":
        explorer.show()
    elif way == "interact":
        box, _ = with_interact(explorer, 2)
        display(box)
        box.update()
    elif way == "floor":
        frame = ready_made(explorer)
        stop = ipywidgets.IntSlider(max=100)
        image = ipywidgets.Image(value=frame(0), format="jpeg", width=784)
        stop.observe(lambda change: image.set_trait("value", frame(change.new)), "value")
        display(ipywidgets.VBox([stop, image]))
    else:
        frame = ready_made(explorer)
        slider = next(c for c in explorer.controls.values() if c.kind == "slider")
        explorer._redraw = lambda: setattr(explorer, "picture", frame(slider.place))
        explorer.show()


def run(page, source):
    page.evaluate(
        """async source => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = 0;
          notebook.activeCell.model.sharedModel.setSource(source);
          await jupyterapp.commands.execute('notebook:run-cell');
        }""",
        source,
    )


def delay(page, name, way):
    run(page, f"_show({name!r}, {way!r})")
    if page.locator(OUTPUT).get_by_text(NO_SLIDER).count():
        raise statistics.StatisticsError(NO_SLIDER)
    page.wait_for_selector(f"{OUTPUT} img")
    page.wait_for_selector(f"{OUTPUT} :is(.noUi-handle, input[type=range])")
    page.wait_for_timeout(300)
    drag = page.locator(OUTPUT).first.evaluate(browser.DRAG, [JUMPS, 0])
    return statistics.median(drag["delays"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=LECTURES)
    parser.add_argument("--every", type=int, default=1, help="time only every Nth explorer")
    options, rows, count = parser.parse_args(), [], itertools.count(1)
    paths = [str(ROOT / "tests"), str(ROOT / "tests" / "benchmarks")]
    print(f"{'explorer':30}", *(f"{way:>10}" for way in WAYS), " (ms)")
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.course_lab(folder) as server,
        browser.chromium(2) as page,
    ):
        scratch = refresh.read(LECTURES[0])
        scratch.cells = [next(cell for cell in scratch.cells if cell.cell_type == "code")]
        Path(folder, "scratch.ipynb").write_bytes(refresh.dump(scratch))
        page.goto(f"{server['url']}lab/tree/scratch.ipynb?token={server['token']}")
        browser.wait_for_kernel(page)
        run(page, f"import sys; sys.path += {paths}; from in_the_browser import show as _show")
        run(page, "from course.display.explorer.explorer import Explorer as _Explorer")
        run(page, f"import os; os.chdir({str(ROOT / 'lectures')!r})")
        for path in options.notebooks:
            cells = [cell.source for cell in refresh.read(path).cells if cell.cell_type == "code"]
            names = re.findall(r"@explore\(.*?\ndef (\w+)", "\n".join(cells), re.DOTALL)
            chosen = [name for name in names if next(count) % options.every == 0]
            if chosen:
                clear = "[e.close() for e in [*_Explorer.on_show]]"
                run(page, "\n".join(["%%capture", clear, *cells]))
            for name in chosen:
                try:
                    row = {way: delay(page, name, way) for way in reversed(WAYS)}
                except statistics.StatisticsError:
                    print(f"{name}: it has no slider, or its first one has too few stops")
                    continue
                rows.append(row)
                label = f"{path.name.split('_')[0]:3}{name:27}"
                print(label, *(f"{row[way]:10.0f}" for way in WAYS), flush=True)
    report(rows)


def report(rows):
    def ratio(slow, quick):
        return statistics.median(row[slow] / row[quick] for row in rows)

    print(f"{'median':30}", *(f"{statistics.median(r[way] for r in rows):10.0f}" for way in WAYS))
    print(
        f"{len(rows)} explorers: the median one is {ratio('interact', 'ours'):.1f}x faster than "
        f"interact, and takes {ratio('ours', 'floor'):.2f}x the floor "
        f"and {ratio('ours', 'own floor'):.2f}x its own floor"
    )


if __name__ == "__main__":
    main()
