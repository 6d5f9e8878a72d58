"""Keeps track of running listeners. Bolt detaches them, so nothing else would wait for them."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

Listener: TypeAlias = Callable[..., Awaitable[None]]


class Listeners:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def tracked(self, listener: Listener) -> Listener:
        @functools.wraps(listener)  # Bolt reads the parameters' names.
        async def run(**arguments: object) -> None:
            task = asyncio.current_task()
            assert task
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            await listener(**arguments)

        return run

    async def finish(self) -> None:
        if self._running:
            await asyncio.wait(self._running, timeout=5)
