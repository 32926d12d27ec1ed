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

# Moves the first slider inside `root` by events, and watches the picture on every frame. The slider
# is the browser's own in an explorer, and noUiSlider in a standard widget.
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

  const handle = root.querySelector('input[type=range], .noUi-handle');
  const value = () => handle.value ?? handle.ariaValueNow;
  let move = part => {
    const before = value();
    handle.value = Math.round(part * handle.max);
    if (value() !== before) handle.dispatchEvent(new Event('input', {bubbles: true}));
  }, letGo = () => {};
  if (handle.type !== 'range') {
    const track = root.querySelector('.noUi-base').getBoundingClientRect();
    const send = (type, x) => handle.dispatchEvent(new MouseEvent(type, {
      bubbles: true, cancelable: true, buttons: +(type !== 'mouseup'),
      clientX: x, clientY: track.y}));
    const grip = handle.getBoundingClientRect();
    send('mousedown', grip.x + grip.width / 2);
    move = part => send('mousemove', track.x + part * track.width);
    letGo = () => send('mouseup', track.right);
  }

  const delays = [];
  for (let i = 0; i < jumps; i++) {
    await wait(17 * Math.random());
    const before = value(), count = seen.arrivals.length, start = performance.now();
    move(0.9 - 0.8 * i / jumps);
    if (value() === before) continue;
    while (seen.arrivals.length === count && performance.now() - start < 3000) await wait(4);
    if (i && seen.arrivals.length > count) delays.push(seen.arrivals[count] - start);
    await calm(70);
  }

  let lastMove = performance.now();
  for (let part = 0, start = lastMove; dragTime && part < 1; await tick()) {
    const before = value();
    part = Math.min(1, (performance.now() - start) / dragTime);
    move(1.02 * part);
    if (value() !== before) lastMove = performance.now();
  }
  letGo();
  await calm(dragTime ? 700 : 100);
  seen.on = false;
  return {delays, blank: seen.blank, heights: [...seen.heights], pictures: seen.arrivals.length,
          lag: seen.arrivals.at(-1) - lastMove};
}"""


def course_lab(folder, command=(sys.executable, "-m", "course")):
    """Run `course lab folder` with empty Jupyter settings; give what the server says of itself."""
    return _server([*command, "lab", str(folder)])


def jupyter_lab(folder, *options):
    """As `course_lab`, for plain JupyterLab, which has only what the package installed."""
    plain = ["--ip=127.0.0.1", "--allow-root", f"--ServerApp.root_dir={folder}"]
    offline = [
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    return _server([sys.executable, "-m", "jupyterlab", *plain, *offline, *options])


@contextlib.contextmanager
def _server(command):
    with tempfile.TemporaryDirectory() as home:
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        options = ["--no-browser", "--LabApp.expose_app_in_browser=True", "--port", "0"]
        log = Path(home, "log")
        with log.open("w") as stream:
            server = subprocess.Popen(
                [*command, *options],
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


def open_notebook(page, server, path):
    """Load JupyterLab afresh with only this notebook open, and wait for its kernel."""
    page.goto(f"{server['url']}lab/tree/{path}?reset&token={server['token']}")
    page.wait_for_function(
        "path => window.jupyterapp?.shell.currentWidget?.context?.path === path", arg=path
    )
    wait_for_kernel(page)


def command(page, name, **args):
    page.evaluate("async all => { await jupyterapp.commands.execute(...all) }", [name, args])


def explorer_in(page, text, state="live"):
    """Scroll to the first code cell that holds `text`, and give its explorer once in `state`."""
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
    explorer = page.locator(f"{NOTEBOOK} .jp-Cell.jp-mod-active .course-explorer")
    explorer.and_(page.locator(f"[data-state={state}]")).scroll_into_view_if_needed()
    return explorer
