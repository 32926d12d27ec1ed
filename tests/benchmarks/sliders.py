"""Kernel time for a slider move: each of the lectures' explorers against ipywidgets.interact.

    python tests/benchmarks/sliders.py [--moves N] [--density 1|2] [NOTEBOOK ...]

Both sides run the same drawing function in a real kernel, at the same size and pixel density, on
the same moves. A move is timed from setting a control to having sent the picture. Our side starts
with empty caches, and each move jumps a long way, so axes change more often than in a real drag.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import ipywidgets
from helpers.kernel import LECTURES, for_each_explorer

from course.display import panels
from course.display.explorer.controls import move
from course.display.explorer.explorer import Explorer
from course.display.explorer.plain_widgets import widget_for
from course.display.style import styled


def with_interact(explorer, density):
    """The same explorer as it is usually written: interact, and a new pyplot figure each move.

    Give the box to display, and a function that puts one of its widgets at a place.
    """
    import matplotlib.pyplot as plt

    controls, painter = explorer.controls, explorer.painter
    widgets = {name: widget_for(control) for name, control in controls.items()}
    by_place = {name for name, widget in widgets.items() if widget.has_trait("index")}

    def draw(**given):
        move(
            controls,
            {n: v if n in by_place else controls[n].place_of(v) for n, v in given.items()},
        )
        with styled():
            figure = plt.figure(figsize=(panels.WIDTH / 96, painter.height / 96), dpi=96 * density)
            text = explorer.draw(*panels.add_panels(figure, painter.kinds), **explorer.values)
            panels.finish(figure)
            plt.show()
        print(text)

    def go(name, place):
        widgets[name].value = place if name in by_place else controls[name].stops[place]

    return ipywidgets.interactive(draw, **widgets), go


def copy_of(explorer, density):
    painter = explorer.painter
    looks = {"panels": painter.kinds, "height": painter.height, "density": density}
    return Explorer(explorer.draw, explorer.specs, explorer.alt, **looks)


def compare(explorer, densities, moves):
    """Seconds of processor time for each move, ours and interact's, at each density."""
    results = {}
    for density in densities:
        ours, other = copy_of(explorer, density), copy_of(explorer, density)
        box, go_theirs = with_interact(other, density)
        box.update()

        def go_ours(name, place):
            data = {"method": "custom", "content": {"move": {name: place}}}
            ours.widgets.box.comm.handle_msg({"content": {"data": data}, "buffers": []})

        times = [], []
        for name, control in ours.controls.items():
            picks = np.linspace(0, control.top, max(2, moves // len(explorer.specs))).round()
            for place in [*map(int, picks), control.start]:
                if place != control.place:
                    for go, record in zip((go_ours, go_theirs), times, strict=True):
                        start = time.process_time()
                        go(name, place)
                        record.append(time.process_time() - start)
            # A limit may have pushed another control.
            move(ours.controls, {n: c.start for n, c in ours.controls.items()})
        assert ours.error is None
        results[density] = times
        ours.close()
        other.close()
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=LECTURES)
    parser.add_argument("--moves", type=int, default=24, help="about how many for each explorer")
    parser.add_argument("--density", type=int, action="append", choices=(1, 2))
    options = parser.parse_args()
    ratios = {density: [] for density in options.density or (1, 2)}
    print(f"{'explorer':34} density  ours ms  interact ms  median ratio  p95 ratio")
    for path in options.notebooks:
        found = for_each_explorer(path, __file__, "compare", list(ratios), options.moves)
        for name, results in found.items():
            for density, times in results.items():
                ours, theirs = np.percentile(times, [50, 95], axis=1).T * 1000
                median, slow = theirs / ours
                ratios[int(density)].append((median, slow, ours[0], theirs[0]))
                row = f"{density:>7} {ours[0]:8.1f} {theirs[0]:12.1f} {median:13.1f} {slow:10.1f}"
                print(f"{path.name.split('_')[0]:3}{name:31} {row}", flush=True)
    for density, rows in ratios.items():
        typical, worst = np.median(rows, axis=0), np.min(rows, axis=0)
        print(
            f"density {density}, {len(rows)} explorers: the median one is {typical[0]:.1f}x faster "
            f"({typical[2]:.1f} ms against {typical[3]:.0f}); the worst is {worst[0]:.1f}x at its "
            f"median move and the worst {worst[1]:.1f}x at its 95th percentile"
        )


if __name__ == "__main__":
    main()
