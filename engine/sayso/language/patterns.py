"""Regular expressions that others write. Only what proves cheap is done in this process."""

import math
import re
from contextlib import suppress
from functools import lru_cache

import regex

from sayso.base import offload
from sayso.base.errors import Invalid, LimitPassed
from sayso.base.limits import Limits
from sayso.base.sharing import SLICE_SECONDS, pause
from sayso.base.values import shorten

_LONGEST_INLINE, _LARGEST_INLINE = 500, 5_000
# Under the flag x, a count can be written in too many ways to read here.
_VERBOSE = re.compile(r"\(\?[\w-]*x")


def search(pattern: str, text: str, limits: Limits) -> bool:
    pause()
    if _is_small(pattern):
        with suppress(TimeoutError):
            seconds = min(SLICE_SECONDS, limits.regex_seconds)
            return _compiled(pattern).search(text, timeout=seconds) is not None
    what = f"The regular expression {shorten(pattern, 60)!r}"
    given = (pattern, text, what, limits.regex_seconds)
    return offload.call(_search, *given, what=what, limits=limits, time_limit="regex_seconds")


def fault(pattern: str) -> str | None:
    """Why it is no regular expression. One that is merely too large is refused when it is used."""
    with suppress(LimitPassed):
        if _is_small(pattern):
            return _fault(pattern)
        return offload.call(_fault, pattern, what="", limits=Limits(), time_limit="regex_seconds")
    return None


def _is_small(pattern: str) -> bool:
    """Compiling writes each repeat out, so nested ones multiply. This takes all to be nested."""
    if len(pattern) > _LONGEST_INLINE or _VERBOSE.search(pattern):
        return False
    counts = (int(least) + 1 for least in re.findall(r"\{(\d+)", pattern))
    repeats: int = math.prod(counts) * 2 ** pattern.count("+")
    # Without a group nothing nests, and each repeat is of one character.
    if "(" not in pattern:
        return sum(map(int, re.findall(r"\{(\d+)", pattern))) <= _LARGEST_INLINE
    return len(pattern) * repeats <= _LARGEST_INLINE


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError) as error:
        message = f"{shorten(pattern, 60)!r} is not a regular expression: {error}."
        raise Invalid(message) from None


def _fault(pattern: str) -> str | None:
    try:
        regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError) as error:
        return str(error)
    return None


def _search(pattern: str, text: str, what: str, seconds: float) -> bool:
    try:
        return _compiled(pattern).search(text, timeout=seconds) is not None
    except TimeoutError:
        raise LimitPassed(f"{what} ran for too many seconds", "regex_seconds", seconds) from None
