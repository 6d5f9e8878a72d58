"""Lets plain functions share the event loop, so that a kind or a check need not be a coroutine.

Whatever calls `pause` or `offload.call` is, under `sharing`, a point at which other tasks run.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import greenback

T = TypeVar("T")

SLICE_SECONDS = 0.005
"""How long one task may keep the loop to itself."""
_LONGEST_GAP = 0.05

_holder: int | None = None
"""The id of the task whose slice is under way."""
_slice_end = _booked_until = 0.0
_undivided = ContextVar("undivided", default=False)
_without_portal: set[asyncio.Task[object] | None] = set()


class NeedsPortal(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a failure."""


def sharing(work: Callable[..., Awaitable[T]], *arguments: object) -> Awaitable[T]:
    return greenback.with_portal_run(work, *arguments)


def sharing_plain(work: Callable[..., T], *arguments: object) -> Awaitable[T]:
    return greenback.with_portal_run_sync(work, *arguments)


async def sharing_if_needed(work: Callable[[], Awaitable[T]]) -> T:
    """As `sharing`, for work that may be started over, and is seldom long enough to need a pause.

    A portal maps a new stack, which costs as much as a small transition. So the first try has none.
    """
    if (task := asyncio.current_task()) in _without_portal:
        return await sharing(work)
    _without_portal.add(task)
    try:
        return await work()
    except NeedsPortal:
        pass
    finally:
        _without_portal.remove(task)
    return await sharing(work)


def interleave(works: Sequence[Callable[[], object]]) -> list[BaseException | None]:
    """Call each work, round after round, until it returns True. Gives what each has raised.

    Each has one slice for all its rounds. Where it would pause, it raises `NeedsPortal`.
    """
    global _holder, _slice_end
    raised: list[BaseException | None] = [None] * len(works)
    going = [(index, work, SLICE_SECONDS) for index, work in enumerate(works)]
    _without_portal.add(task := asyncio.current_task())
    _holder, now = id(task), time.monotonic()
    try:
        while going:
            last_round, going = going, []
            for index, work, seconds in last_round:
                _slice_end = now + seconds
                try:
                    ended = work()
                except BaseException as error:
                    ended, raised[index] = True, error
                now = time.monotonic()
                if not ended:
                    going.append((index, work, _slice_end - now))
    finally:
        _without_portal.remove(task)
        _end_slice()
    return raised


@contextmanager
def undivided() -> Iterator[None]:
    """No other task runs within this, as in any plain code."""
    before = _undivided.set(True)
    try:
        yield
    finally:
        _undivided.reset(before)


def sharing_task() -> asyncio.Task[object] | None:
    try:
        task = asyncio.current_task()
    except RuntimeError:  # This thread has no loop.
        return None
    shares = task and (task in _without_portal or greenback.has_portal(task))
    return task if shares and not _undivided.get() else None


def require_portal() -> None:
    """Called by a sharing task, before it begins anything that it will wait for."""
    if not greenback.has_portal():
        raise NeedsPortal


def pause() -> None:
    """Let other tasks run, if this one has had its slice. It is cheap enough for any loop."""
    global _holder, _slice_end, _booked_until
    now = time.monotonic()
    if now < _slice_end or not (task := sharing_task()):
        return
    if _holder == id(task):
        require_portal()
        # Slices follow one another with a gap, however many want one: a click needs many turns.
        # A slice that ran over, in a step that could not pause, gives that time back.
        gap = SLICE_SECONDS / 5 + min(now - _slice_end, _LONGEST_GAP)
        begins = max(now, _booked_until) + gap
        _booked_until = begins + SLICE_SECONDS
        greenback.await_(asyncio.sleep(begins - now))
    _holder, _slice_end = id(task), time.monotonic() + SLICE_SECONDS
    task.get_loop().call_soon(_end_slice)


def _end_slice() -> None:
    global _holder, _slice_end
    _holder, _slice_end = None, 0.0
