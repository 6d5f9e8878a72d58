"""Takes work that is due together through each of its sections together.

A section's code is then still in the processor's caches, so it runs much faster under load.
"""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from contextvars import copy_context
from functools import partial
from typing import TypeAlias

import greenback

from sayso.base.batcher import Batcher
from sayso.base.sharing import interleave

InSections: TypeAlias = Generator[None, None, None]
"""Plain work that yields between its sections."""


def next_section() -> Awaitable[None]:
    """For a coroutine: lets the other tasks that are due come as far as this one."""
    return asyncio.sleep(0)


class Lockstep:
    """For plain work, whose sections then need no turn of the event loop each."""

    def __init__(self) -> None:
        self._batcher = Batcher[Callable[[], object], BaseException | None](_interleave)

    async def run(self, work: InSections) -> None:
        """Within `sharing_if_needed`. Work that runs long begins again, and then goes alone."""
        if greenback.has_portal():
            for _ in work:
                pass
        else:
            await self.run_briefly(work)

    async def run_briefly(self, work: InSections) -> None:
        """Raises `NeedsPortal` where the work would pause or wait."""
        try:
            if raised := await self._batcher(partial(copy_context().run, next, work, True)):
                raise raised
        finally:
            work.close()  # If its caller was cancelled, it must go no further.


async def _interleave(works: list[Callable[[], object]]) -> list[BaseException | None]:
    return interleave(works)
