"""A student's mistake in an explorer, told in a few lines and without the package's traceback."""

import inspect
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

ONE_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def explain(error: Exception) -> str:
    """The error, and the last line of the student's own code on the way to it."""
    frames = [
        summary
        for (frame, _), summary in zip(
            traceback.walk_tb(error.__traceback__),
            traceback.extract_tb(error.__traceback__),
            strict=True,
        )
        if frame.f_globals.get("__name__") == "__main__"
    ]
    where = f"\nin {frames[-1].name}: {frames[-1].line}" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


@contextmanager
def told_briefly() -> Iterator[None]:
    """An error still fails its cell, but IPython shows `explain` in place of a traceback."""
    try:
        yield
    except Exception as error:
        lines = explain(error).splitlines()
        vars(error)["_render_traceback_"] = lambda: lines  # the hook that IPython documents
        raise


def check_arguments(function: Callable[..., Any], panels: int, controls: Collection[str]) -> None:
    """The function must take one axes for each panel, and need nothing else but the controls."""
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * panels, **dict.fromkeys(controls))
    except TypeError:
        raise TypeError(_cure(signature, panels, controls)) from None


def _cure(signature: inspect.Signature, panels: int, controls: Collection[str]) -> str:
    axes = []
    for name, parameter in signature.parameters.items():
        if name in controls or parameter.kind not in ONE_BY_POSITION:
            break
        if parameter.default is parameter.empty:
            axes.append(name)
    if not axes:
        return "the function's first argument must be the axes to draw on, as in def f(ax, ...)"
    takes = f"the function takes ({', '.join(axes)}) before its controls"
    if len(axes) > panels:
        return (
            f"{takes}. If they are all axes, add panels={len(axes)} to explore(...); "
            f"if not, give {axes[-1]} a control"
        )
    if len(axes) < panels:
        return f"{takes}, but needs one axes for each of its {panels} panels"
    needed = [
        name
        for name, parameter in signature.parameters.items()
        if parameter.default is parameter.empty and name not in (*axes, *controls)
    ]
    return f"give {' and '.join(needed) or 'each argument'} a control or a default"
