"""A built site on a static server on loopback, in a Chromium that can reach nothing else."""

import contextlib
import functools
import gzip
import os
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from helpers.browser import FLAGS, NOTEBOOK

ROOT = Path(__file__).resolve().parents[2]
PYODIDE = os.environ.get("COURSE_PYODIDE")
SUB_PATH = "/some one/bayes"
# This name leads to loopback too, but the browser treats it as any other plain http host.
CLASSROOM = "classroom.test"
ONLY_LOOPBACK = [
    f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
STATUS = "#course-bar [role=status]"
SLIDER = f"{NOTEBOOK} .course-explorer[data-state=live] input[type=range]"
PATIENCE = 900_000  # ms: a sampler's cell, in the browser, on a busy machine


def build(folder, *options):
    """Run `course site`, and give what it printed."""
    command = [sys.executable, "-m", "course", "site", str(folder), *map(str, options)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Host(ThreadingHTTPServer):
    """Serves `folder` below SUB_PATH, with ten minutes of caching, as GitHub Pages does."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.sent, self.replaced = Path(folder), [], {}
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH.replace(' ', '%20')}/"

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    def megabytes(self):
        """What has been sent so far: as it is, and as a host that compresses would send it."""
        sizes = [(path.stat().st_size, _compressed(path)) for path in self.sent]
        return [sum(size[i] for size in sizes) / 1e6 for i in (0, 1)]


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.folder)

    def translate_path(self, path):
        prefix = SUB_PATH.replace(" ", "%20")
        found = super().translate_path(path[len(prefix) :] if path.startswith(prefix) else "/none")
        return str(self.server.replaced.get(Path(found), found))

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def copyfile(self, source, destination):
        self.server.sent.append(Path(source.name))
        super().copyfile(source, destination)

    def log_message(self, *_):
        pass


@functools.cache
def _compressed(path):
    return min(path.stat().st_size, len(gzip.compress(path.read_bytes(), 6)))


@contextlib.contextmanager
def serve(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


@contextlib.contextmanager
def visitor(profile, density=1):
    """A page whose cache and storage are in `profile`. `page.outside` lists other hosts asked."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=path,
            args=FLAGS + ONLY_LOOPBACK,
            viewport={"width": 1280, "height": 800},
            device_scale_factor=density,
        )
        context.set_default_timeout(120_000)
        page = context.pages[0]
        page.outside = []
        ours = ("http://127.0.0.1:", f"http://{CLASSROOM}:", "blob:", "data:")
        context.on("request", lambda r: r.url.startswith(ours) or page.outside.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())
        try:
            yield page
        finally:
            context.close()


def open_notebook(page, url, path):
    page.goto(f"{url}live/lab/index.html?path={path}")
    page.locator(f"{NOTEBOOK} .jp-Cell").first.wait_for()


def wait_until_ready(page):
    """Until Python has started, and a lecture has run itself."""
    status = page.locator(STATUS)
    status.get_by_text("Ready.").or_(status.get_by_text("could not")).wait_for(timeout=PATIENCE)
    assert status.inner_text() == "Ready."


def run(page, code):
    """Run `code` in the notebook's kernel, and give what it printed."""
    reply = page.evaluate(
        """async code => {
          const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
          const future = kernel.requestExecute({code});
          let text = '';
          future.onIOPub = ({content}) => { text += content.text ?? '' };
          return {...(await future.done).content, text};
        }""",
        code,
    )
    assert reply["status"] == "ok", (reply["ename"], reply["evalue"])
    return reply["text"]


def notebook(page):
    return page.evaluate("jupyterapp.shell.currentWidget.context.model.toJSON()")


def upload(page, path):
    """Give a file to the upload button of the list of files."""
    with page.expect_file_chooser() as chooser:
        page.locator(
            "#filebrowser [data-command='filebrowser:upload'], .jp-id-upload"
        ).first.click()
    chooser.value.set_files(path)
    page.locator(".jp-DirListing-itemText", has_text=path.name).wait_for()
