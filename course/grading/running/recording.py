"""Recording the trials of a master's `check`, so that they can be made again elsewhere.

Only a master's kernel writes pickles. A student's kernel reads them, and answers in JSON.
"""

import base64
import inspect
import io
import pickle
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import cloudpickle

from course.grading.running import wire
from course.teaching.checking.attempts import attempt
from course.teaching.checking.cases import Trial


def record(trial: Trial, notebook: dict[str, Any], shared: Collection[str]) -> Any:
    """A trial in parts that are kept apart, or None if it can be made only in its own cell.

    `shared` are the names from the set-up, which a student's kernel has too.
    """
    call = trial.call
    if call.name not in notebook:
        return None
    bare = replace(call, ask=None)
    without_arguments = replace(bare, given=None if call.given is None else ())
    try:
        parts: dict[str, Any] = {
            "trial": dump(replace(trial, call=without_arguments)),
            "call": dump(bare, shared),
        }
        if call.ask:
            parts |= {"ask": dump(call.ask), "call and ask": dump(call, shared)}
    except (pickle.PicklingError, TypeError):
        return None
    if call.ask:
        with suppress(ValueError):  # too large to send, so it is reduced where it is made
            parts["result"] = wire.pack(attempt(bare, notebook, {}))
    return parts


def dump(value: Any, shared: Collection[str] = ()) -> str:
    """A pickle as text. A shared class goes by name, since a copy would be another class."""

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, thing: Any) -> str | None:
            ours = inspect.isclass(thing) and thing.__module__ == "__main__"
            return thing.__name__ if ours and thing.__name__ in shared else None

    stream = io.BytesIO()
    Pickler(stream).dump(value)
    return base64.b64encode(stream.getvalue()).decode()


def load(text: str, notebook: dict[str, Any]) -> Any:
    """The inverse of `dump`."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: Any) -> Any:
            return notebook[name]

    return Unpickler(io.BytesIO(base64.b64decode(text))).load()
