"""Keeps track of running listeners. Bolt detaches them, so nothing else would wait for them."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from sayso.base.sharing import sharing

log = logging.getLogger(__name__)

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
            try:
                await sharing(functools.partial(listener, **arguments))
            except Exception:  # Bolt would drop an acknowledgement that was only just given.
                log.exception("A Slack listener failed")

        return run

    async def finish(self) -> None:
        if self._running:
            await asyncio.wait(self._running, timeout=5)
