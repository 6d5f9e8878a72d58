"""Waiting for a run or a question to change."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from sayso.store.change import Change

ResultT = TypeVar("ResultT")

# Another process's commits are not announced here.
_LOOK_AGAIN_SECONDS = 0.5


class Watch:
    def __init__(self) -> None:
        self._watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def on_commit(self, change: Change) -> None:
        for subject in change.moved:
            for moved in self._watchers.get(subject, ()):
                moved.set()

    async def until(
        self, subject: str, look: Callable[[], Awaitable[ResultT | None]], timeout: float | None
    ) -> ResultT | None:
        """Call `look` now and whenever the subject moves, until it finds something."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        self._watchers[subject].add(moved := asyncio.Event())
        try:
            while (found := await look()) is None and (left := deadline - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, _LOOK_AGAIN_SECONDS)):
                        await moved.wait()
                moved.clear()
            return found
        finally:
            self._watchers[subject].remove(moved)
            if not self._watchers[subject]:
                del self._watchers[subject]
