"""Real JupyterLab, started by `course lab` on loopback, in headless Chromium."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NOTEBOOK = ".jp-NotebookPanel:not(.lm-mod-hidden)"

# Moves the first slider inside `root` by mouse events, and watches the picture on every frame.
DRAG = """async (root, [jumps, dragTime]) => {
  const tick = () => new Promise(requestAnimationFrame);
  const wait = ms => new Promise(done => setTimeout(done, ms));
  const seen = {arrivals: [], blank: 0, heights: new Set(), on: true};
  let shown = root.querySelector('img').src;
  (async () => {
    while (seen.on) {
      await tick();
      const img = root.querySelector('img');
      seen.heights.add(root.offsetHeight);
      if (!img || img.offsetHeight < 50 || (img.complete && !img.naturalWidth)) seen.blank++;
      else if (img.complete && img.src !== shown) {
        shown = img.src;
        seen.arrivals.push(performance.now());
      }
    }
  })();
  const calm = async ms => {
    for (let n = -1; n !== seen.arrivals.length; await wait(ms)) n = seen.arrivals.length;
  };
  const handle = root.querySelector('.noUi-handle');
  const track = root.querySelector('.noUi-base').getBoundingClientRect();
  const send = (type, x) => handle.dispatchEvent(new MouseEvent(type, {
    bubbles: true, cancelable: true, buttons: +(type !== 'mouseup'),
    clientX: x, clientY: track.y}));
  const at = part => track.x + part * track.width, value = () => handle.ariaValueNow;
  const grip = handle.getBoundingClientRect();
  send('mousedown', grip.x + grip.width / 2);

  const delays = [];
  for (let i = 0; i < jumps; i++) {
    await wait(17 * Math.random());
    const before = value(), count = seen.arrivals.length, start = performance.now();
    send('mousemove', at(0.9 - 0.8 * i / jumps));
    if (value() === before) continue;
    while (seen.arrivals.length === count && performance.now() - start < 3000) await wait(4);
    if (i && seen.arrivals.length > count) delays.push(seen.arrivals[count] - start);
    await calm(70);
  }

  let lastMove = performance.now();
  for (let part = 0, start = lastMove; dragTime && part < 1; await tick()) {
    const before = value();
    part = Math.min(1, (performance.now() - start) / dragTime);
    send('mousemove', at(1.02 * part));
    if (value() !== before) lastMove = performance.now();
  }
  send('mouseup', at(1.02));
  await calm(dragTime ? 700 : 100);
  seen.on = false;
  return {delays, blank: seen.blank, heights: [...seen.heights], pictures: seen.arrivals.length,
          lag: seen.arrivals.at(-1) - lastMove};
}"""


@contextlib.contextmanager
def course_lab(folder, command=(sys.executable, "-m", "course")):
    """Run `course lab folder` with empty Jupyter settings; give what the server says of itself."""
    with tempfile.TemporaryDirectory() as home:
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        options = ["--no-browser", "--LabApp.expose_app_in_browser=True", "--port", "0"]
        log = Path(home, "log")
        with log.open("w") as stream:
            server = subprocess.Popen(
                [*command, "lab", str(folder), *options],
                cwd=home,
                env=os.environ | dict.fromkeys(names, home),
                stdout=stream,
                stderr=stream,
            )
        try:
            deadline = time.monotonic() + 120
            while "is running at" not in log.read_text("utf-8", "replace"):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            (about,) = Path(home).glob("jpserver-*.json")
            yield json.loads(about.read_text())
        finally:
            server.terminate()
            server.wait(60)


@contextlib.contextmanager
def chromium(density=1, width=1280, height=720):
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        page = browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=density
        )
        page.set_default_timeout(60_000)
        try:
            yield page
        finally:
            browser.close()


def wait_for_kernel(page):
    status = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
    page.wait_for_function(f"{status} === 'idle'")


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def explorer_in(page, text):
    """Scroll to the first code cell that holds `text`, and give its live explorer."""
    page.evaluate(
        """async text => {
          const notebook = jupyterapp.shell.currentWidget.content;
          const i = notebook.widgets.findIndex(
            cell => cell.model.type === 'code'
              && cell.model.sharedModel.getSource().includes(text));
          notebook.activeCellIndex = i;
          await notebook.scrollToItem(i, 'end');
        }""",
        text,
    )
    explorer = page.locator(f"{NOTEBOOK} .jp-Cell.jp-mod-active .jp-OutputArea-output")
    explorer.locator(".jupyter-widgets img, img.jupyter-widgets").first.scroll_into_view_if_needed()
    return explorer
