"""Counts bytes as something is read or built, so that a limit stops it while it is still small."""

import re
from contextvars import ContextVar
from typing import TypeVar

from sayso.base.errors import LimitPassed
from sayso.base.limits import Limits
from sayso.base.sharing import pause
from sayso.base.values import encode

T = TypeVar("T")

LIMITS = ContextVar("limits", default=Limits())  # noqa: B039 (it is never changed)
"""Those of the engine that this task works for. Each way into templates and calls sets it."""

_SMALLEST_VALUE, _SLOW_TO_ENCODE = 8, 200_000
_JSON_TEXT = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def size_of(value: object) -> int:
    """About what it takes to store."""
    if isinstance(value, bytes) or (isinstance(value, str) and value.isascii()):
        return len(value)
    if (size := len(encode(value))) > _SLOW_TO_ENCODE:
        pause()
    return size


class Room:
    """What is left of `limits.value_bytes` for one value."""

    __slots__ = ("_most", "_used", "_what")

    def __init__(self, what: str) -> None:
        self._what, self._used, self._most = what, 0, LIMITS.get().value_bytes

    def spend(self, size: int) -> None:
        self._used += size
        if self._used > self._most:
            raise LimitPassed(f"{self._what} has too many bytes", "value_bytes", self._most)

    def take(self, part: T) -> T:
        self.spend(size_of(part))
        return part


def check_json(text: str, what: str) -> str:
    """Call it before parsing. Parsed, `[{},{},{}]` takes some 25 times the room of its text."""
    allowed = LIMITS.get().value_bytes
    most = allowed // _SMALLEST_VALUE
    if _count_values(text) > most and _count_values(_JSON_TEXT.sub("", text, 2 * most)) > most:
        cause = f"{what} has too many values, which count as {_SMALLEST_VALUE} bytes each"
        raise LimitPassed(cause, "value_bytes", allowed)
    return text


def _count_values(text: str) -> int:
    return text.count(",") + text.count("[") + text.count("{")
