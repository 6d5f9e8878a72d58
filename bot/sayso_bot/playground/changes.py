"""The signal that pages and tests wait on."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Changes:
    def __init__(self) -> None:
        self._next = asyncio.Event()

    def announce(self) -> None:
        self._next.set()
        self._next = asyncio.Event()

    def upcoming(self) -> asyncio.Event:
        """The event of the next change. Take it before reading, and no change slips between."""
        return self._next

    async def until(self, condition: Callable[[], T | None]) -> T:
        while True:
            change = self.upcoming()
            if value := condition():
                return value
            await change.wait()
