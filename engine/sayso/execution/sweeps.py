"""Sweeps: each acts once a second on what has fallen due. A slow one delays no other."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from sayso.base.tasks import Tasks

STALL_SECONDS = 30
_SECOND = timedelta(seconds=1)


class _EverySecond(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own interval would count out every second that the clock has skipped."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + _SECOND


class Sweeps:
    def __init__(self) -> None:
        self._sweeps: dict[str, Callable[[], Awaitable[object]]] = {}
        self._succeeded: dict[str, float] = {}
        """When each vital sweep last did, by `time.monotonic`."""
        self._tasks = Tasks[str](self._sweep)
        # The memory store, because every persistent one pickles. Deadlines are rows anyway.
        self._scheduler = AsyncIOScheduler(timezone=UTC)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._scheduler.start()
        following = asyncio.create_task(self._follow_clock())
        try:
            yield
        finally:
            following.cancel()
            self._scheduler.shutdown()
            await self._tasks.close(1)

    @contextmanager
    def including(
        self, name: str, sweep: Callable[[], Awaitable[object]], *, vital: bool = False
    ) -> Iterator[None]:
        """A `vital` sweep counts for `stalled`."""

        async def tick() -> None:
            self._tasks.wake(name)

        self._sweeps[name] = sweep
        if vital:
            self._succeeded[name] = time.monotonic()
        job = self._scheduler.add_job(tick, _EverySecond(), misfire_grace_time=None)
        self._tasks.wake(name)
        try:
            yield
        finally:
            job.remove()
            del self._sweeps[name]
            self._succeeded.pop(name, None)

    def stalled(self) -> bool:
        """Whether a vital sweep has for long hung, failed or not been started."""
        return any(time.monotonic() - at > STALL_SECONDS for at in self._succeeded.values())

    async def all_now(self) -> None:
        for name in list(self._sweeps):
            await self._tasks.wake_and_wait(name)

    async def _sweep(self, name: str) -> None:
        if sweep := self._sweeps.get(name):
            await sweep()
            if name in self._succeeded:
                self._succeeded[name] = time.monotonic()

    async def _follow_clock(self) -> None:
        """APScheduler goes by the machine's clock, and would wait out a step back."""
        while True:
            await asyncio.sleep(1)
            now = datetime.now(UTC)
            for job in self._scheduler.get_jobs():
                if job.next_run_time > now + _SECOND:
                    job.modify(next_run_time=now)
