"""The JSON in which a kernel tells what came of some code. Nothing in it is trusted."""

import json
from typing import Any

from course.teaching.checking.attempts import Attempt, Fault
from course.teaching.checking.plain import decode, encode

MAX_REPLY = 30_000_000  # bytes: nearly three million numbers
MAX_TEXT = 500
MAX_BASES = 20


def pack(attempt: Attempt) -> dict[str, Any]:
    """An attempt as JSON takes it. It raises ValueError if the value is too large to send."""
    packed = vars(attempt) | {"value": encode(attempt.value)}
    if len(json.dumps(packed)) >= MAX_REPLY:
        raise ValueError(f"it takes more than {MAX_REPLY // 10**6} MB")
    return packed


def unpack(packed: Any) -> Attempt:
    """The inverse of `pack`."""
    return Attempt(
        fault=Fault(packed["fault"]) if packed["fault"] else None,
        value=decode(packed["value"]),
        shown=_text(packed["shown"]),
        error=_text(packed["error"]),
        error_types=tuple(map(_text, packed["error_types"][:MAX_BASES])),
        whole=bool(packed["whole"]),
    )


def _text(value: Any) -> str:
    return str(value)[:MAX_TEXT].encode(errors="replace").decode()
