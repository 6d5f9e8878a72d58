"""Gets each claimed call attempted once, and written off if its process dies."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Literal, cast

from sayso.base.errors import Unavailable
from sayso.base.tasks import RUN_ID, Tasks
from sayso.execution.worker import Worker
from sayso.records.effects import Outcome
from sayso.records.runs import Cancelled, Effect, InboxEvent, Returned, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.sqlite import Sqlite
from sayso.store.store import Once, Store

if TYPE_CHECKING:
    from pgqueuer.models import Job

    from sayso.store.postgres import Postgres

Attempter = Callable[[Run, Effect], Awaitable[Returned]]


class Dispatch(ABC):
    def __init__(
        self, store: Store, catalogs: Catalogs, worker: Worker, attempt: Attempter
    ) -> None:
        self._store, self._catalogs = store, catalogs
        self._worker, self._attempt = worker, attempt
        self._claimed: dict[str, tuple[Run, Effect]] = {}
        self.calls = Tasks[str](self._perform)

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[None]: ...

    @abstractmethod
    async def pending(self) -> bool:
        """Whether a claimed call is yet to reach `calls`, or is in another process."""

    async def finish(self) -> None:
        await self._worker.runs.close(self._catalogs.limits.shutdown_seconds)
        await self.calls.close(self._catalogs.limits.shutdown_seconds)

    async def _perform(self, key: str) -> None:
        run, effect = self._claimed.pop(key)
        RUN_ID.set(run.id)
        try:
            returned = await self._attempt(run, effect)
        except asyncio.CancelledError:
            with suppress(Unavailable):
                await write_off(self._store, [effect])
            raise
        await self._worker.hand_in(run.id, InboxEvent(key=key, event=returned))


class LocalDispatch(Dispatch):
    """The holder of the file's lock makes the calls that it claims."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        assert isinstance(self._store.database, Sqlite)
        with self._store.database.lock():
            await write_off(self._store, await self._store.started_effects())
            self._worker.on_claimed = self._begin
            try:
                yield
            finally:
                await self.finish()

    async def pending(self) -> bool:
        return False

    def _begin(self, run: Run, effect: Effect) -> None:
        self._claimed[effect.attempt_key] = (run, effect)
        self.calls.wake(effect.attempt_key)


class QueueDispatch(Dispatch):
    """Any process takes a call from the queue. A mark tells a takeover from a first attempt."""

    @property
    def _database(self) -> "Postgres":
        return cast("Postgres", self._store.database)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:

        from sayso.store.postgres import CALLS

        self._taking = True
        async with self._database.consuming(
            CALLS, self._take, self._catalogs.limits.takeover_seconds
        ):
            try:
                yield
            finally:
                self._taking = False
                await self.finish()

    async def pending(self) -> bool:
        await asyncio.sleep(0.005)
        parked = {run.id for run in await self._store.parked_runs()}
        return any(each.run_id not in parked for each in await self._store.started_effects())

    async def _take(self, job: "Job") -> bool:
        """A job that raises is dropped, so this waits out the database."""
        while self._taking:
            try:
                return await self._begin((job.payload or b"").decode())
            except Unavailable:
                await asyncio.sleep(1)
        return False

    async def _begin(self, key: str) -> bool:
        loaded = await self._store.load(key.partition(".")[0])
        started = (each for each in loaded.effects if each.status == "started") if loaded else ()
        effect = next((each for each in started if each.attempt_key == key), None)
        if loaded is None or effect is None or key in self.calls:
            await self.calls.finished(key)  # Its job must last as long as the call does.
            return True
        if not await self._is_first(key, loaded.run):
            await write_off(self._store, [effect])
            return True
        self._claimed[key] = (loaded.run, effect)
        # A job may wait in the queue, so its run may have been cancelled since the claim.
        cancelled = any(isinstance(each.event, Cancelled) for each in loaded.inbox)
        if not effect.withdrawn and (effect.cleanup or not cancelled):
            await self.calls.wake_and_wait(key)
        if self._claimed.pop(key, None):  # Its run, or the service, stopped before it began.
            await write_off(self._store, [effect], "not_done")
        return True

    async def _is_first(self, key: str, run: Run) -> bool:
        """Record the attempt. It is recorded already if a process that began it seems dead."""

        async def first(_: Change) -> bool:
            return True

        async def again(_: None) -> bool:
            return False

        once = Once("attempts", key, lambda _: (run.root_id, None), again)
        return await self._store.transact(first, once)


async def write_off(
    store: Store, effects: list[Effect], trouble: Literal["interrupted", "not_done"] = "interrupted"
) -> None:
    """Report attempts that will never report themselves."""
    change = Change()
    for effect in effects:
        outcome = Outcome(
            status="failed", error="The service stopped while the call was under way."
        )
        returned = Returned(
            effect_id=effect.id, attempt=effect.attempt, outcome=outcome, trouble=trouble
        )
        change.send(effect.run_id, effect.attempt_key, returned)
    await store.commit(change)
