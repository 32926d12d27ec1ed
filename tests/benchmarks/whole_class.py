"""Ten simulated students on a real JupyterHub, on loopback, with the course from nbgitpuller.

    python tests/benchmarks/whole_class.py [STUDENTS]

It needs the hub dependency group, git, and configurable-http-proxy on the PATH. Each student pulls
the course, runs lecture 03, and drags a slider without pause, all at once. Then each edits an
exercise, the instructor changes the same file, and a second pull must keep the edit.
"""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import websocket

from course.teaching.refresh import WIDGET

ROOT = Path(__file__).resolve().parents[2]
LECTURE = "lectures/03_ch2_summarising_a_posterior.ipynb"
EXERCISES = "exercises/03_ch2_summarising_a_posterior.ipynb"
SLIDER = "g"  # of the lecture's first explorer
TOKEN, MOVES = secrets.token_hex(16), 100
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def request(url, method="GET", body=None):
    data = None if body is None else json.dumps(body).encode()
    with DIRECT.open(
        urllib.request.Request(url, data, {"Authorization": f"token {TOKEN}"}, method=method),
        timeout=300,
    ) as reply:
        return reply.read().decode()


def wait_until(ready, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if ready():
                return
        time.sleep(0.5)
    raise TimeoutError


@contextlib.contextmanager
def hub(folder):
    address = f"http://127.0.0.1:{free_port()}"
    scopes = ["admin:users", "admin:servers", "access:servers"]
    settings = {
        "JupyterHub": {
            "bind_url": address,
            "hub_bind_url": f"http://127.0.0.1:{free_port()}",
            "authenticator_class": "null",
            "spawner_class": "simple",
            "services": [{"name": "class", "api_token": TOKEN}],
            "load_roles": [{"name": "class", "scopes": scopes, "services": ["class"]}],
        },
        "ConfigurableHTTPProxy": {"api_url": f"http://127.0.0.1:{free_port()}"},
        "SimpleLocalProcessSpawner": {"home_dir_template": f"{folder}/home/{{username}}"},
        "Spawner": {
            "args": ["--allow-root"],
            "http_timeout": 300,
            "environment": {"OPENBLAS_NUM_THREADS": "1"},
        },
    }
    (folder / "hub.json").write_text(json.dumps(settings))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (folder / "hub.log").open("w") as log:
        command = [sys.executable, "-m", "jupyterhub", "-f", "hub.json"]
        process = psutil.Popen(
            command, cwd=folder, env=os.environ | {"PATH": path}, stdout=log, stderr=log
        )
    try:
        wait_until(lambda: request(f"{address}/hub/api/users"), 60)
        yield address, process
    finally:
        process.terminate()
        process.wait(120)


def commit(repository):
    who = ["-c", "user.name=Instructor", "-c", "user.email=instructor@example.org"]
    for arguments in (["init", "-b", "main"], ["add", "-A"], [*who, "commit", "-m", "Hand out"]):
        subprocess.run(["git", *arguments], cwd=repository, check=True, capture_output=True)


class Student:
    def __init__(self, address, name, repository):
        self.server, self.repository = f"{address}/user/{name}", repository
        user = f"{address}/hub/api/users/{name}"
        request(user, "POST", {})
        request(f"{user}/server", "POST", {})
        wait_until(lambda: json.loads(request(user))["server"])
        self.pull()

    def pull(self):
        query = urllib.parse.urlencode(
            {"repo": self.repository, "branch": "main", "targetpath": "course"}
        )
        assert '"finished"' in request(f"{self.server}/git-pull/api?{query}")

    def read(self, path):
        return json.loads(request(f"{self.server}/api/contents/course/{path}"))["content"]

    def send(self, kind, content):
        """Send one message to the kernel, and give all that it publishes in answer."""
        header = {
            "msg_id": uuid.uuid4().hex,
            "msg_type": kind,
            "session": "s",
            "username": "",
            "version": "5.3",
        }
        message = {
            "header": header,
            "parent_header": {},
            "metadata": {},
            "content": content,
            "channel": "shell",
        }
        self.socket.send(json.dumps(message))
        answers = []
        while True:
            frame = self.socket.recv()
            answer = {"picture": len(frame)} if isinstance(frame, bytes) else json.loads(frame)
            if "picture" in answer or answer["parent_header"].get("msg_id") == header["msg_id"]:
                assert answer.get("msg_type") != "error", answer
                answers.append(answer)
                if answer.get("content", {}).get("execution_state") == "idle":
                    return answers

    def run_lecture(self):
        kernel = json.loads(request(f"{self.server}/api/kernels", "POST", {}))["id"]
        url = f"{self.server.replace('http', 'ws', 1)}/api/kernels/{kernel}/channels"
        self.socket = websocket.create_connection(
            url, 300, header=[f"Authorization: token {TOKEN}"], http_no_proxy=["127.0.0.1"]
        )
        cells = [
            cell["source"] for cell in self.read(LECTURE)["cells"] if cell["cell_type"] == "code"
        ]
        shown = [
            answer["content"]["data"]
            for source in cells
            for answer in self.send("execute_request", {"code": source, "silent": False})
            if answer.get("msg_type") == "display_data"
        ]
        self.explorer = next(data[WIDGET]["model_id"] for data in shown if WIDGET in data)

    def ask(self, **request):
        """Speak to the explorer as the JupyterLab extension does."""
        data = {"method": "custom", "content": request}
        return self.send("comm_msg", {"comm_id": self.explorer, "data": data})

    def drag(self, together):
        """Seconds from each move to its picture, and the pictures' sizes."""
        self.ask(describe=True)
        together.wait()
        moves = []
        for move in range(MOVES):
            start = time.perf_counter()
            answers = self.ask(move={SLIDER: 1 + move % 20})
            sizes = [answer["picture"] for answer in answers if "picture" in answer]
            moves += [(time.perf_counter() - start, size) for size in sizes]
        assert len(moves) > MOVES / 2
        return moves

    def answer(self):
        notebook = self.read(EXERCISES)
        notebook["cells"][3]["source"] = f"# the work of {self.server}"
        request(
            f"{self.server}/api/contents/course/{EXERCISES}",
            "PUT",
            {"type": "notebook", "content": notebook},
        )

    def has_both_edits(self):
        cells = self.read(EXERCISES)["cells"]
        return (
            cells[3]["source"] == f"# the work of {self.server}"
            and "Corrected" in cells[0]["source"]
        )


def usage(process):
    """Megabytes, with shared pages shared out, and processor seconds, under the hub."""
    family = [process, *process.children(recursive=True)]
    return sum(p.memory_full_info().pss for p in family) / 1e6, sum(
        sum(p.cpu_times()[:2]) for p in family
    )


def main(size=10):
    with (
        tempfile.TemporaryDirectory() as name,
        hub(Path(name)) as (address, process),
        ThreadPoolExecutor(size) as pool,
    ):
        repository = Path(name, "handed-out")
        for folder in ("lectures", "exercises"):
            shutil.copytree(ROOT / folder, repository / folder)
        commit(repository)
        stages = [usage(process)]
        students = list(
            pool.map(lambda i: Student(address, f"student{i}", str(repository)), range(size))
        )
        stages.append(usage(process))
        list(pool.map(Student.run_lecture, students))
        stages.append(usage(process))
        together = threading.Barrier(size)
        delays, sizes = np.vstack(
            list(pool.map(lambda student: student.drag(together), students))
        ).T
        stages.append(usage(process))
        memory, seconds = np.diff(stages, axis=0).T / size
        print(f"hub and proxy: {stages[0][0]:.0f} MB")
        print(
            f"each student's server: {memory[0]:.0f} MB, "
            f"{seconds[0]:.1f} processor seconds to start and pull"
        )
        print(
            f"each open lecture: {memory[1:].sum():.0f} MB, "
            f"{seconds[1]:.1f} processor seconds to run"
        )
        print(
            f"each move: {1000 * seconds[2] / MOVES:.0f} processor ms "
            f"and {sizes.mean() / 1000:.0f} kB"
        )
        print(
            f"{size} dragging at once: median delay {1000 * np.median(delays):.0f} ms, "
            f"95% within {1000 * np.quantile(delays, 0.95):.0f} ms"
        )

        list(pool.map(Student.answer, students))
        text = (repository / EXERCISES).read_text("utf-8")
        (repository / EXERCISES).write_text(
            text.replace("# Exercises", "# Corrected exercises", 1), "utf-8"
        )
        commit(repository)
        list(pool.map(Student.pull, students))
        assert all(student.has_both_edits() for student in students)
        print("a second pull brought the correction and kept every student's edit")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
