"""Waiting for a run or a question to change."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.store.change import Change

SubjectT = TypeVar("SubjectT", Run, Question)
# Another process's commits are not announced here.
_READ_AGAIN_SECONDS = 0.5


class _Waiter:
    """Keeps only the latest news: the committed record, or None if it must be read."""

    def __init__(self) -> None:
        self.news: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    def tell(self, record: Run | Question | None) -> None:
        if self.news.done():
            self.news = self.news.get_loop().create_future()
        self.news.set_result(record)

    async def next(self, seconds: float) -> Any:
        if not self.news.done():
            timer = self.news.get_loop().call_later(seconds, self.tell, None)
            try:
                await self.news
            finally:
                timer.cancel()
        news, self.news = self.news, self.news.get_loop().create_future()
        return news.result()


class Waiting:
    def __init__(self) -> None:
        self._waiters: dict[str, list[_Waiter]] = {}

    def on_commit(self, change: Change) -> None:
        for subject, record in change.moved.items():
            for waiter in self._waiters.get(subject, ()):
                waiter.tell(record)

    async def until(
        self,
        id: str,
        read: Callable[[str], Awaitable[SubjectT]],
        done: Callable[[SubjectT], Awaitable[object]],
        timeout: float | None,
    ) -> SubjectT:
        """Returns the record once `done` holds for it, or as it stands after `timeout` seconds."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        self._waiters.setdefault(id, []).append(waiter := _Waiter())
        try:
            record = await read(id)
            while not await done(record) and (left := deadline - time.monotonic()) > 0:
                record = await waiter.next(min(left, _READ_AGAIN_SECONDS)) or await read(id)
            return record
        finally:
            self._waiters[id].remove(waiter)
            if not self._waiters[id]:
                del self._waiters[id]
