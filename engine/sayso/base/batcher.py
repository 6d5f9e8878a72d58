"""Does all waiting work together, where that is cheaper than doing each piece by itself."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from sayso.base.errors import Unreachable

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

_LARGEST_BATCH, _SMALLEST_HALF, _TURNS_TO_ARRIVE = 500, 16, 8


class Batcher(Generic[ItemT, ResultT]):
    """There is no timer: a batch is whatever arrived while the last one was being done."""

    def __init__(
        self,
        work: Callable[[list[ItemT]], Awaitable[Sequence[ResultT | Exception]]],
        *,
        in_halves: bool = False,
        at_last: Callable[[ItemT], None] | None = None,
    ) -> None:
        """Work that another process does goes `in_halves`, so that half the callers can go on.

        `at_last` gets each item once its work has ended, even if nobody waits for that any more.
        """
        self._work, self._in_halves, self._at_last = work, in_halves, at_last
        self._waiting: list[tuple[ItemT, asyncio.Future[ResultT]]] = []
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, item: ItemT) -> ResultT:
        done: asyncio.Future[ResultT] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, done))
        # The work runs in its own task, so a caller that is cancelled cannot interrupt the rest.
        self._task = self._task or asyncio.create_task(self._drain())
        return await done

    async def finish(self) -> None:
        if self._task:
            await self._task

    async def let_other_half_arrive(self, size: int) -> None:
        """For `work` to call with its batch's size, before it wakes callers who would slow others.

        The next batch then leaves at once, and is being done while this one's callers go on.
        """
        for _ in range(_TURNS_TO_ARRIVE):
            if size < _SMALLEST_HALF or len(self._waiting) >= size:
                return
            await asyncio.sleep(0)

    async def _drain(self) -> None:
        size = 0
        try:
            while self._waiting:
                # The last batch's callers are counted, since most of them will be back.
                half = max((len(self._waiting) + size + 1) // 2, _SMALLEST_HALF)
                size = min(len(self._waiting), _LARGEST_BATCH)
                size = min(size, half) if self._in_halves else size
                batch = self._waiting[:size]
                del self._waiting[:size]
                await self._do(batch)
                if not self._in_halves or len(self._waiting) <= size // 2:
                    await asyncio.sleep(0)  # Let the callers just woken join the next batch.
        finally:
            self._task = None

    async def _do(self, batch: list[tuple[ItemT, "asyncio.Future[ResultT]"]]) -> None:
        try:
            results = await self._work([item for item, _ in batch])
        except Exception as error:
            # One bad member must not fail the rest, but a database that is away fails them all.
            if len(batch) > 1 and not isinstance(error, Unreachable):
                for member in batch:
                    await self._do([member])
                return
            results = [error] * len(batch)
        for (item, done), result in zip(batch, results, strict=True):
            if self._at_last:
                self._at_last(item)
            if done.cancelled():
                continue
            if isinstance(result, Exception):
                done.set_exception(result)
            else:
                done.set_result(result)
