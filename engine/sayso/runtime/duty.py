"""Work that only one process at a time may do, such as delivery."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, cast

from sayso.errors import Unavailable
from sayso.runtime.services import Services

if TYPE_CHECKING:
    from pgqueuer.models import Job

    from sayso.store.postgres import Postgres


@asynccontextmanager
async def duty(services: Services, name: str) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    """Gives a test of whether it is this process's now. On SQLite the file's lock says so."""
    database = cast("Postgres", services.store.database)
    held: list[Job] = []
    leaving = asyncio.Event()

    async def is_mine() -> bool:
        return not database.shared or (bool(held) and await database.holds(held[-1]))

    async def hold(job: "Job") -> bool:
        held.append(job)
        with suppress(Unavailable):
            while await database.holds(job) and not await _within(1, leaving):
                pass
        held.remove(job)
        return True

    async def offer() -> None:
        while not leaving.is_set():
            with suppress(Unavailable):
                await database.offer(name)
            await _within(1, leaving)

    if not database.shared:
        yield is_mine
        return
    async with database.consuming(name, hold, services.limits.takeover_seconds):
        offering = asyncio.create_task(offer())
        try:
            yield is_mine
        finally:
            leaving.set()
            await offering


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
