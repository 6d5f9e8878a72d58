"""Makes the calls that this process has claimed, and writes off those that nobody is making."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from sayso.base.errors import Unavailable
from sayso.base.limits import MIB
from sayso.base.sizes import size_of
from sayso.base.tasks import RUN_ID, Tasks
from sayso.execution.attempt import StoppedUnsent
from sayso.execution.turns import holder_of
from sayso.execution.worker import Worker
from sayso.records.effects import Outcome
from sayso.records.runs import Claim, Effect, InboxEvent, Returned, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Store

Attempter = Callable[[Run, Effect], Awaitable[Returned]]


class Dispatch:
    """Only the process that claims an attempt ever makes it, so no attempt is made twice."""

    def __init__(
        self, store: Store, catalogs: Catalogs, worker: Worker, attempt: Attempter
    ) -> None:
        self._store, self._catalogs = store, catalogs
        self._worker, self._attempt = worker, attempt
        self._claimed: dict[str, tuple[Run, Effect]] = {}
        self._storing_large = asyncio.Lock()
        self.calls = Tasks[str](self._perform)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        takeover = self._catalogs.limits.takeover_seconds
        async with self._store.database.lease(self._worker.process, takeover):
            await self.sweep()
            self._worker.on_claimed = self._begin
            try:
                yield
            finally:
                await self._worker.runs.close(self._catalogs.limits.shutdown_seconds)
                await asyncio.sleep(0)  # A call that was just claimed begins, or it is in doubt.
                await self.calls.close(self._catalogs.limits.shutdown_seconds)

    async def sweep(self) -> None:
        if not (started := await self._store.unfinished.unreported_claims()):
            return
        alive = await self._store.database.lessees(self._catalogs.limits.takeover_seconds)
        if suspects := [each for each in started if not self._is_made(each, alive)]:
            # A claim of our own can be read before its commit has returned. This waits for that.
            await self._store.commit(Change())
            await write_off(self._store, [x for x in suspects if not self._is_made(x, alive)])

    def _is_made(self, claim: Claim, alive: set[str]) -> bool:
        if claim.process != self._worker.process:
            return claim.process in alive
        # A claim can be committed although its process was told that the commit failed.
        return claim.attempt_key in self.calls or claim.run_id in self._worker.runs

    def _begin(self, run: Run, effect: Effect) -> None:
        key = effect.attempt_key
        self._claimed[key] = (run, effect)
        self.calls.wake(key)

    async def _perform(self, key: str) -> None:
        run, effect = self._claimed.pop(key)
        RUN_ID.set(run.id)
        try:
            returned = await self._attempt(run, effect)
            # Storing a result copies it several times, so large ones go one by one.
            if large := size_of(returned.outcome.value) > MIB:
                await self._storing_large.acquire()
        except asyncio.CancelledError as stop:
            with suppress(Unavailable):
                await write_off(self._store, [effect], unsent=isinstance(stop, StoppedUnsent))
            raise
        finally:
            self._worker.turns.release(holder_of(run))
        try:
            await self._worker.hand_in(run.id, InboxEvent(key, returned))
        finally:
            if large:
                self._storing_large.release()


async def write_off(store: Store, claims: Sequence[Claim], *, unsent: bool = False) -> None:
    """Report attempts that will never report themselves. For one that has, this does nothing."""
    change = Change()
    for claim in claims:
        outcome = Outcome(
            status="failed", error="The service stopped while the call was under way."
        )
        returned = Returned(
            effect_id=claim.id,
            attempt=claim.attempt,
            outcome=outcome,
            trouble="interrupted",
            unsent=unsent,
        )
        change.send(claim.run_id, claim.attempt_key, returned)
    if claims:
        await store.commit(change)
