"""What a student's code can use up, and what it can reach."""

import json
import os
import socket

import pytest
from helpers.classroom import CONFINED, MASTER, answering, insert, needs_bubblewrap, save, solved

from course.grading.intake.submissions import cells_of
from course.grading.running.kernels import Launcher, Limits
from course.grading.running.marking import mark


def marked(key, launcher, notebook):
    return mark(key, cells_of(json.dumps(notebook).encode()), launcher)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: print('x' * 999)", "printed more than 10 MB"),
        ("import os; os._exit(0)", "killed its kernel, by an exit or a crash"),
        ("x = np.ones(500_000_000)", "ran out of memory"),
    ],
)
def test_a_broken_limit_costs_one_answer_and_no_marks(key, launcher, body, cause):
    outcomes = marked(key, launcher, answering(body)).outcomes
    assert (outcomes["next-flip"].mark, outcomes["next-flip"].note) == (None, cause)
    assert outcomes["london"].mark


def test_an_endless_cell_is_stopped_and_named(key, tmp_path):
    hasty = Launcher(Limits(seconds=4, confined=CONFINED), [], tmp_path)
    result = marked(key, hasty, insert(solved(), "setup", "while True: pass"))
    assert result.notes == ["cell 3 timed out after 4 s"] and result.outcomes["next-flip"].mark


def test_a_huge_result_is_wrong_and_does_no_harm(key, launcher):
    outcome = marked(key, launcher, answering("return np.zeros(5_000_000)")).outcomes["next-flip"]
    assert outcome.mark == 0 and "more than 30 MB" in outcome.message


def test_without_bubblewrap_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(ValueError, match="(?s)apt install bubblewrap.*WSL.*--unconfined"):
        Launcher(Limits(), [], tmp_path)


@needs_bubblewrap
@pytest.mark.parametrize("confined", [True, False])
def test_confinement(key, tmp_path, monkeypatch, confined):
    """Each line works only outside the confinement."""
    monkeypatch.setenv("EXAM_PASSWORD", "swordfish")
    secret = save(tmp_path, "secret.txt", b"exam")
    (tmp_path / "scratch").mkdir()
    launcher = Launcher(Limits(confined=confined), [MASTER.path.parent], tmp_path / "scratch")
    with socket.create_server(("127.0.0.1", 0)) as listener, launcher.kernel({}, {}) as kernel:
        for line in [
            f"open({str(secret)!r}).read()",
            f"open({str(MASTER.path)!r}).read()",
            f"open({str(tmp_path / 'left_behind')!r}, 'w').close()",
            f"import socket; socket.create_connection({listener.getsockname()!r}, 2)",
            f"import psutil; assert psutil.pid_exists({os.getpid()})",
        ]:
            assert bool(kernel.run(line).fault) == confined, line
        assert not kernel.run("open('scratch.txt', 'w').close()").fault
        assert kernel.run("import os; os.environ['EXAM_PASSWORD']").fault
    assert (tmp_path / "left_behind").exists() != confined
