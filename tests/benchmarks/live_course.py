"""The live course from a cold and a warm cache, and its sliders against a native `interact`.

    python tests/benchmarks/live_course.py PYODIDE_FOLDER [--site DIR] [--starts N] [LECTURE ...]

The site comes from loopback, so a real network adds the time for the megabytes. A warm start is a
newly opened browser that has been to the site before. A move is timed as in in_the_browser.py, for
each explorer of the lectures: live, and with `ipywidgets.interact` in `course lab` on this machine.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from helpers import browser, live_site
from helpers.kernel import LECTURES, ROOT
from in_the_browser import JUMPS, delay, run

from course.teaching import refresh

FIRST = "lectures/00_start_here.ipynb"


def start(host, profile):
    """Megabytes as they are and compressed, and seconds to the first picture and first slider."""
    host.sent.clear()
    with live_site.visitor(profile) as page:
        began = time.perf_counter()
        live_site.open_notebook(page, host.url, FIRST)
        page.locator(f"{browser.NOTEBOOK} .jp-OutputArea img").first.wait_for()
        picture = time.perf_counter() - began
        page.locator(live_site.SLIDER).first.wait_for(timeout=live_site.PATIENCE)
        slider = time.perf_counter() - began
        live_site.wait_until_ready(page)
        page.wait_for_timeout(2000)  # the time that a reader would stay, while bytecode is stored
    return *host.megabytes(), picture, slider


def code_of(path):
    return "\n".join(cell.source for cell in refresh.read(path).cells if cell.cell_type == "code")


def live_delays(host, profile, lectures):
    delays = {}
    with live_site.visitor(profile, density=2) as page:
        for path in lectures:
            live_site.open_notebook(page, host.url, f"lectures/{path.name}")
            live_site.wait_until_ready(page)
            for name in re.findall(r"@explore\(.*?\ndef (\w+)", code_of(path), re.DOTALL):
                explorer = browser.explorer_in(page, f"\ndef {name}(")
                if explorer.locator("input[type=range]").count():
                    if moves := explorer.first.evaluate(browser.DRAG, [JUMPS, 0])["delays"]:
                        delays[path, name] = statistics.median(moves)
    return delays


def native_delays(explorers):
    delays = {}
    paths = [str(ROOT / "tests"), str(ROOT / "tests" / "benchmarks")]
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.course_lab(folder) as server,
        browser.chromium(2) as page,
    ):
        scratch = refresh.read(LECTURES[0])
        scratch.cells = [next(cell for cell in scratch.cells if cell.cell_type == "code")]
        Path(folder, "scratch.ipynb").write_bytes(refresh.dump(scratch))
        browser.open_notebook(page, server, "scratch.ipynb")
        run(page, f"import sys; sys.path += {paths}; from in_the_browser import show as _show")
        run(page, "from course.display.explorer.explorer import Explorer as _Explorer")
        for lecture in dict.fromkeys(path for path, _ in explorers):
            run(page, f"%%capture\n[e.close() for e in [*_Explorer.on_show]]\n{code_of(lecture)}")
            for path, name in explorers:
                if path == lecture:
                    delays[path, name] = delay(page, name, "interact")
    return delays


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pyodide", type=Path, help="the folder of Pyodide's files")
    parser.add_argument("lectures", nargs="*", type=Path, default=LECTURES[:14:4])
    parser.add_argument("--site", type=Path, help="a site already built with --pyodide")
    parser.add_argument("--starts", type=int, default=3, help="how many of each kind to time")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = options.site or Path(scratch, "site")
        if not options.site:
            live_site.build(site, "--pyodide", options.pyodide.resolve())
        with live_site.serve(site) as host:
            profiles = [Path(scratch, str(n)) for n in range(options.starts)]
            print("cache      MB  MB gzipped  s to picture  s to slider")
            for cache in ("cold", "warm") if profiles else ():
                rows = [start(host, profile) for profile in profiles]
                medians = map(statistics.median, zip(*rows, strict=True))
                print(cache, "{:8.1f} {:11.1f} {:13.1f} {:12.1f}".format(*medians), flush=True)
            live = live_delays(host, Path(scratch, "0"), options.lectures)
    native = native_delays(live)
    print(f"\n{'explorer':30} live ms  native interact ms")
    for path, name in live:
        print(f"{path.name[:2]:3}{name:27} {live[path, name]:7.0f} {native[path, name]:19.0f}")
    ratio = statistics.median(native[key] / live[key] for key in live)
    print(
        f"{len(live)} explorers: medians {statistics.median(live.values()):.0f} ms and "
        f"{statistics.median(native.values()):.0f} ms; the median one is {ratio:.2f}x as fast live"
    )


if __name__ == "__main__":
    main()
