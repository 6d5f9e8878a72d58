"""Results that take a reading of the whole audit, which no page can wait for."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aiohttp import web
from cachetools import LRUCache

from sayso.base.clock import Clock

T = TypeVar("T")

_PATIENCE = 0.1
_REST = 20
"""A result is kept for this many times as long as it took, so open pages cost little."""


@dataclass(frozen=True)
class Result(Generic[T]):
    value: T
    at: float
    """When the work began."""
    fresh_until: float


class Background:
    def __init__(self) -> None:
        self._results = LRUCache[Hashable, Result[Any]](100)
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}

    async def latest(
        self, key: Hashable, work: Callable[[], Awaitable[T]], clock: Clock
    ) -> Result[T] | None:
        """Renews it if it is old. Until that is done, gives the old one or None."""
        known = self._known(key)
        if key not in self._tasks and not (known and time.monotonic() < known.fresh_until):
            self._tasks[key] = asyncio.create_task(self._renew(key, work, clock.now()))
            await asyncio.wait([self._tasks[key]], timeout=_PATIENCE)
        return self._known(key)

    def _known(self, key: Hashable) -> Result[Any] | None:
        if (task := self._tasks.get(key)) and task.done():
            self._tasks.pop(key).result()  # If it failed, this page says why.
        return self._results.get(key)

    async def _renew(self, key: Hashable, work: Callable[[], Awaitable[T]], at: float) -> None:
        began = time.monotonic()
        value = await work()
        ended = time.monotonic()
        self._results[key] = Result(value, at, ended + (ended - began) * _REST)

    async def close(self, _: web.Application) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)


BACKGROUND = web.AppKey("background", Background)
