"""Background work, at most one task for each key."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextvars import ContextVar
from typing import Generic, TypeVar

from sayso.base.errors import Unavailable

log = logging.getLogger(__name__)

KeyT = TypeVar("KeyT", bound=Hashable)


RUN_ID = ContextVar[str | None]("run_id", default=None)
"""The run that the current task works for, which every log line carries."""


class Tasks(Generic[KeyT]):
    """Waking a key whose work is under way makes it go round once more.

    Work that fails is dropped. Its cause is still a row in the database, so a sweep wakes it again.
    """

    def __init__(self, work: Callable[[KeyT], Awaitable[None]]) -> None:
        self._work = work
        self._running: dict[KeyT, asyncio.Future[None]] = {}
        self._woken: set[KeyT] = set()
        self._waiting: dict[KeyT, list[asyncio.Future[None]]] = {}
        self.closed = False

    def __len__(self) -> int:
        return len(self._running)

    def __contains__(self, key: KeyT) -> bool:
        return key in self._running

    def wake(self, key: KeyT) -> None:
        if self.closed:
            return
        self._woken.add(key)
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._run(key))

    async def wake_and_wait(self, key: KeyT) -> None:
        """Return once a round that began after this call has ended, however it ended."""
        if not self.closed:
            ended = asyncio.get_running_loop().create_future()
            self._waiting.setdefault(key, []).append(ended)
            self.wake(key)
            await ended

    def hold(self, key: KeyT) -> None:
        """For an idle key whose work is done elsewhere. It counts as under way until `release`."""
        self._running[key] = asyncio.get_running_loop().create_future()

    def release(self, key: KeyT) -> None:
        _finish([self._running.pop(key)])
        if key in self._woken:
            self._running[key] = asyncio.create_task(self._run(key))

    async def _run(self, key: KeyT) -> None:
        waiting: list[asyncio.Future[None]] = []
        RUN_ID.set(None)
        try:
            while key in self._woken and not self.closed:
                self._woken.remove(key)
                waiting = self._waiting.pop(key, [])
                await self._work(key)
                _finish(waiting)
        except Unavailable as error:
            log.warning("%s has to wait: %s", key, error)
        except Exception:
            log.exception("%s failed", key)
        finally:
            _finish(waiting + self._waiting.pop(key, []))
            self._woken.discard(key)
            del self._running[key]

    async def idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running.values())

    async def close(self, grace: float = 0) -> None:
        """Start nothing more, give what is running `grace` seconds, and cancel the rest."""
        self.closed = True
        if running := list(self._running.values()):
            _, late = await asyncio.wait(running, timeout=grace)
            for task in late:
                task.cancel()
            await asyncio.wait(running)


def _finish(waiting: list[asyncio.Future[None]]) -> None:
    for ended in waiting:
        if not ended.done():
            ended.set_result(None)
