"""Advances runs and performs their calls. Only the holder of the database's lock has one."""

import asyncio
import logging

from sayso.actions.models.base import Model
from sayso.actions.network import Network
from sayso.effects import Outcome
from sayso.errors import Unavailable
from sayso.runs import Cancelled, Effect, Returned, Run
from sayso.runtime import notices
from sayso.runtime.advance import Advance
from sayso.runtime.journal import JournalCache, Reader
from sayso.runtime.performer import Attempt
from sayso.runtime.services import Services
from sayso.runtime.tasks import Tasks
from sayso.store.change import Change, Conflict
from sayso.store.store import Loaded

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10


class Worker:
    def __init__(self, services: Services, model: Model, network: Network) -> None:
        self._services, self._store = services, services.store
        self._model, self._network = model, network
        self._journal = JournalCache(services.store)
        self._claimed: dict[tuple[str, int], tuple[Run, Effect]] = {}
        self.runs = Tasks[str](self._advance)
        self.calls = Tasks[tuple[str, int]](self._perform)

    async def recover(self) -> None:
        """Write off the attempts that the last process left unfinished, and retry parked runs."""
        change = Change()
        for effect in await self._store.started_effects():
            _report(change, effect, interrupted(effect))
        await self._store.commit(change)
        for run in await self._store.parked_runs():
            self.runs.wake(run.id)

    def on_commit(self, change: Change) -> None:
        for entry in change.first_entries:
            self._journal.keep(entry.run_id, [entry])
        for run_id in change.woken:
            self.runs.wake(run_id)

    async def sweep(self) -> None:
        for run_id in await self._store.runnable(self._services.clock.now()):
            self.runs.wake(run_id)

    async def close(self) -> None:
        await self.runs.close(_GRACE_SECONDS)
        await self.calls.close(_GRACE_SECONDS)

    async def _advance(self, run_id: str) -> None:
        try:
            if advance := await self._compute(run_id):
                await self._store.commit(advance.ledger.change)
                self._act_on(advance)
        except Conflict:
            self.runs.wake(run_id)

    async def _compute(self, run_id: str) -> Advance | None:
        async def compute(reader: Reader | None) -> Advance | None:
            # Loaded afresh each time, because computing changes what was loaded.
            loaded, now = await self._store.load(run_id), self._services.clock.now()
            if loaded is None or not _has_work(loaded, now):
                return None
            advance = Advance(self._services, loaded, now)
            await advance.compute(reader)
            return advance

        try:
            return await self._journal.reading(run_id, compute)
        except Unavailable:
            raise
        except Exception as error:
            loaded = await self._store.load(run_id)
            assert loaded
            if any(isinstance(letter.event, Cancelled) for letter in loaded.letters):
                return await compute(None)
            await self._park(loaded.run, error)
            return None

    async def _park(self, run: Run, error: Exception) -> None:
        """Set the run aside with its inbox whole, so that a fixed release can take it up."""
        log.error("%s is parked", run.id, exc_info=error, extra={"run_id": run.id})
        change, now = Change(), self._services.clock.now()
        reason = f"{type(error).__name__}: {error}"[:500]
        text = (
            f"{run.chain[-1]} is parked, because sayso cannot advance it ({reason}). Nothing is "
            "lost: it is tried again at each start of the service, and it can be cancelled."
        )
        change.park_run(run, reason)
        change.refresh(run.root_id, now)
        operators = self._services.settings.operators
        notices.alert(change, operators, f"{run.id}:parked", run.root_id, text, now)
        await self._store.commit(change)

    def _act_on(self, advance: Advance) -> None:
        run, ledger = advance.run, advance.ledger
        if run.finished:
            self._journal.forget(run.id)
        else:
            self._journal.keep(run.id, advance.entries, ledger.used.stored_bytes)
        for effect in ledger.claimed:
            self._claimed[effect.id, effect.attempt] = (run, effect)
            self.calls.wake((effect.id, effect.attempt))

    async def _perform(self, key: tuple[str, int]) -> None:
        run, effect = self._claimed.pop(key)
        attempt = Attempt(self._services, self._model, self._network, run, effect)
        change = Change()
        _report(change, effect, await attempt.make())
        # The result exists only here, so it is offered until the database takes it.
        while True:
            try:
                return await self._store.commit(change)
            except Unavailable as error:
                log.warning("The result of %s has to wait: %s", effect.id, error)
                await asyncio.sleep(1)


def interrupted(effect: Effect) -> Returned:
    outcome = Outcome(status="failed", error="The service stopped while the call was under way.")
    return Returned(
        effect_id=effect.id, attempt=effect.attempt, outcome=outcome, trouble="interrupted"
    )


def _report(change: Change, effect: Effect, returned: Returned) -> None:
    change.send(effect.run_id, f"{effect.id}:{effect.attempt}", returned)


def _has_work(loaded: Loaded, now: float) -> bool:
    return bool(loaded.letters) or any((effect.due or now + 1) <= now for effect in loaded.effects)
