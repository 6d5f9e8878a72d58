"""Work that only one of PostgreSQL's processes may do at a time. It is one standing job."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from pgqueuer.models import Job

from sayso.base.errors import Unavailable
from sayso.store.database import IsMine

if TYPE_CHECKING:
    from sayso.store.postgres import Postgres


@asynccontextmanager
async def standing_job(database: "Postgres", name: str, takeover: float) -> AsyncIterator[IsMine]:
    held: list[Job] = []
    leaving = asyncio.Event()

    async def is_mine() -> bool:
        return bool(held) and await database.holds(held[-1])

    async def hold(job: Job) -> bool:
        held.append(job)
        with suppress(Unavailable):
            while await database.holds(job) and not await set_within(1, leaving):
                pass
        held.remove(job)
        return True

    async def offer() -> None:
        while not leaving.is_set():
            with suppress(Unavailable):
                await database.offer(name)
            await set_within(1, leaving)

    async with database.consuming(name, hold, takeover):
        offering = asyncio.create_task(offer())
        try:
            yield is_mine
        finally:
            leaving.set()
            await offering


async def set_within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
