"""Sweeps: each acts once a second on what has fallen due. A slow one delays no other."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from sayso.base.tasks import Tasks


class Sweeps:
    def __init__(self) -> None:
        self._sweeps: dict[str, Callable[[], Awaitable[None]]] = {}
        self._tasks = Tasks[str](self._sweep)
        # The memory store, because every persistent one pickles. Deadlines are rows anyway.
        self._scheduler = AsyncIOScheduler(timezone=UTC)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._scheduler.start()
        try:
            yield
        finally:
            self._scheduler.shutdown()
            await self._tasks.close(1)

    @contextmanager
    def including(self, name: str, sweep: Callable[[], Awaitable[None]]) -> Iterator[None]:
        async def tick() -> None:
            self._tasks.wake(name)

        self._sweeps[name] = sweep
        job = self._scheduler.add_job(tick, "interval", seconds=1, misfire_grace_time=None)
        self._tasks.wake(name)
        try:
            yield
        finally:
            job.remove()
            del self._sweeps[name]

    async def all_now(self) -> None:
        for name in list(self._sweeps):
            await self._tasks.wake_and_wait(name)

    async def _sweep(self, name: str) -> None:
        if sweep := self._sweeps.get(name):
            await sweep()
