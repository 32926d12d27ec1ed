"""Slider to picture in real JupyterLab and Chromium, for each of the lectures' explorers.

    python tests/benchmarks/in_the_browser.py [--every N] [NOTEBOOK ...]

The delay runs from a mouse event to the first animation frame that has the new picture, on a
double-density screen. It is measured for the explorer as shipped, for ipywidgets.interact with the
same function and density, and for the floor: a slider that swaps that explorer's ready-made frames.
"""

import argparse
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


def show(name, way):
    """In the kernel: display one explorer in one of the three ways."""
    from helpers.explorer_checks import positions
    from sliders import with_interact

    explorer = next(e for e in Explorer.on_show if e.name == name)
    explorer.reset()
    if way == "ours":
        display(explorer.widget)
    elif way == "interact":
        _, box = with_interact(explorer, 2)
        display(box)
        box.update()
    else:
        slider = next(w for w in explorer.controls.widgets.values() if "Slider" in type(w).__name__)
        frames = []
        for value in positions(slider)[:: max(len(positions(slider)) // 6, 1)]:
            slider.value = value
            frames.append(bytes(explorer.picture.value))
        stop = ipywidgets.IntSlider(max=100)
        image = ipywidgets.Image(value=frames[0], format="jpeg", width=explorer.picture.width)
        # A byte after the end of a JPEG makes each stop a new picture.
        stop.observe(
            lambda c: image.set_trait("value", frames[c.new % len(frames)] + bytes([c.new])),
            "value",
        )
        display(ipywidgets.VBox([stop, image]))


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
    page.wait_for_selector(f"{OUTPUT} img")
    page.wait_for_selector(f"{OUTPUT} .noUi-handle")
    page.wait_for_timeout(300)
    return statistics.median(page.locator(OUTPUT).first.evaluate(browser.DRAG, [8, 0])["delays"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=LECTURES)
    parser.add_argument("--every", type=int, default=1, help="time only every Nth explorer")
    options, rows, count = parser.parse_args(), [], 0
    paths = [str(ROOT / "tests"), str(ROOT / "tests" / "benchmarks")]
    print(f"{'explorer':30} ours ms  interact ms  floor ms")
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
        for path in options.notebooks:
            cells = [cell.source for cell in refresh.read(path).cells if cell.cell_type == "code"]
            clear = "[e.close() for e in [*_Explorer.on_show]]"
            run(page, "\n".join(["%%capture", clear, *cells]))
            for source in (source for source in cells if "@explore(" in source):
                name = source.partition("@explore(")[2].partition("\ndef ")[2].partition("(")[0]
                if (count := count + 1) % options.every == 0:
                    try:
                        rows.append(
                            [delay(page, name, way) for way in ("floor", "ours", "interact")]
                        )
                    except statistics.StatisticsError:
                        print(f"{name}: its first slider changes only the read-out")
                        continue
                    floor, ours, theirs = rows[-1]
                    print(
                        f"{path.name.split('_')[0]:3}{name:27}",
                        f"{ours:7.0f} {theirs:12.0f} {floor:9.0f}",
                        flush=True,
                    )
    faster = statistics.median(theirs / ours for _, ours, theirs in rows)
    above = statistics.median(ours / floor for floor, ours, _ in rows)
    floor, ours, theirs = map(statistics.median, zip(*rows, strict=True))
    print(
        f"{len(rows)} explorers: the median one is {faster:.1f}x faster, "
        f"and takes {above:.1f}x the floor"
    )
    print(
        f"median delays: {ours:.0f} ms, against {theirs:.0f} ms for interact "
        f"and {floor:.0f} ms for the floor"
    )


if __name__ == "__main__":
    main()
