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
_MOST_KNOWN = 1_000


class _Waiter:
    """Keeps only the latest news: the committed record, or None if it must be read."""

    def __init__(self) -> None:
        self.news: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    def tell(self, record: Run | Question | None) -> None:
        if self.news.done():
            self.news = self.news.get_loop().create_future()
        self.news.set_result(record)

    async def next(self, deadline: float) -> Any:
        if not self.news.done():
            loop, soon = self.news.get_loop(), deadline - time.monotonic()
            timer = loop.call_later(soon, self.tell, None) if soon < _READ_AGAIN_SECONDS else None
            try:
                await self.news
            finally:
                if timer:
                    timer.cancel()
        news, self.news = self.news, self.news.get_loop().create_future()
        return news.result()


class Waiting:
    def __init__(self) -> None:
        self._waiters: dict[str, list[_Waiter]] = {}
        self._known: dict[str, Any] = {}
        """Unfinished runs as this process last announced them. Another may have moved them."""
        self._timer: asyncio.TimerHandle | None = None

    def on_commit(self, change: Change) -> None:
        for run, _ in change.born:
            self._note(run.id, run)
        for subject, record in change.moved.items():
            self._note(subject, record)
            for waiter in self._waiters.get(subject, ()):
                waiter.tell(record)

    def _note(self, id: str, record: Run | Question | None) -> None:
        self._known.pop(id, None)
        if isinstance(record, Run) and record.ended_at is None and record.result is None:
            self._known[id] = record.replace(checkpoint=None)
            if len(self._known) > _MOST_KNOWN:
                del self._known[next(iter(self._known))]

    def _read_again(self) -> None:
        """One timer serves all who wait, so that their reads make one batch."""
        self._timer = None
        for waiters in self._waiters.values():
            for waiter in waiters:
                if not waiter.news.done():
                    waiter.tell(None)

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
            # What is known may be stale, so it is good only for a "not yet".
            waits = id in self._known and not await done(self._known[id])
            while True:
                if not self._timer:
                    loop = asyncio.get_running_loop()
                    self._timer = loop.call_later(_READ_AGAIN_SECONDS, self._read_again)
                record: SubjectT = (waits and await waiter.next(deadline)) or await read(id)
                if await done(record) or time.monotonic() >= deadline:
                    return record
                waits = True
        finally:
            self._waiters[id].remove(waiter)
            if not self._waiters[id]:
                del self._waiters[id]
