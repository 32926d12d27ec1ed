import threading
from types import SimpleNamespace

import pytest
from helpers.term import Term


@pytest.fixture
def term(tmp_path, capsys, monkeypatch):
    """Its sets have no code, so the seconds that a launcher takes to get ready are saved."""
    idle = SimpleNamespace(warm_up=lambda _: None, cancelled=threading.Event())
    monkeypatch.setattr("course.grading.marker.Launcher", lambda *_: idle)
    return Term(tmp_path, capsys)
