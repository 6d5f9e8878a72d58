"""Advances runs, one transition at a time for each."""

import asyncio
import logging
from collections.abc import Callable

from cachetools import LRUCache

from sayso.base.errors import Unavailable
from sayso.base.tasks import RUN_ID, Tasks
from sayso.delivery import notices
from sayso.execution.advance import Advance
from sayso.execution.journal_cache import JournalCache, Reader
from sayso.interface.services import Services
from sayso.records.runs import Cancelled, Effect, InboxEvent, Run, Started
from sayso.store.change import Change, Conflict
from sayso.store.store import Loaded

log = logging.getLogger(__name__)


_CONFLICTS = 20


class Worker:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        self._journal = JournalCache(services.store)
        self._at_hand = LRUCache[str, Loaded](1_000)
        """Runs that wait for a call, as they were committed. The revision guards a stale one."""
        self._written_to: set[str] = set()
        """Runs that got a letter during their transition, and must be read afresh."""
        self._results: dict[str, dict[str, InboxEvent]] = {}
        self.runs = Tasks[str](self._advance)
        self.on_claimed: Callable[[Run, Effect], None] = lambda run, effect: None

    def on_commit(self, change: Change) -> None:
        for entry in change.first_entries:
            self._journal.keep(entry.run_id, [entry])
        for run_id in change.woken:
            self._wake(run_id)
        for run in change.born:
            self._at_hand[run.id] = Loaded(
                run.model_copy(), [InboxEvent(key="started", event=Started())], []
            )

    async def sweep(self) -> None:
        for run_id in await self._store.runnable(self._services.clock.now()):
            self._wake(run_id)

    async def hand_in(self, run_id: str, result: InboxEvent) -> None:
        """Return once a call's result is durable: with its transition, or else in the inbox."""
        results = self._results.setdefault(run_id, {})
        results[result.key] = result
        try:
            await self.runs.wake_and_wait(run_id)
            while result.key in results:
                change = Change()
                change.send(run_id, result.key, result.event)
                try:
                    return await self._store.commit(change)
                except Unavailable as error:
                    # It exists only here, so it is offered until the database takes it.
                    log.warning("The result of %s has to wait: %s", result.key, error)
                    await asyncio.sleep(1)
        finally:
            results.pop(result.key, None)
            if not results and self._results.get(run_id) is results:
                del self._results[run_id]
        return None

    def _wake(self, run_id: str) -> None:
        self._at_hand.pop(run_id, None)
        if run_id in self.runs:
            self._written_to.add(run_id)
        self.runs.wake(run_id)

    async def _advance(self, run_id: str) -> None:
        RUN_ID.set(run_id)
        self._written_to.discard(run_id)
        # After that many, it waits for the next sweep and does not spin.
        for _ in range(_CONFLICTS):
            try:
                if advance := await self._compute(run_id):
                    await self._store.commit(advance.ledger.change)
                    self._act_on(advance)
                return
            except Conflict:
                continue

    async def _load(self, run_id: str) -> Loaded | None:
        """It is taken from the cache, because computing changes what was loaded."""
        loaded = self._at_hand.pop(run_id, None) or await self._store.load(run_id)
        if loaded:
            loaded.letters += self._results.get(run_id, {}).values()
        return loaded

    async def _compute(self, run_id: str) -> Advance | None:
        async def compute(reader: Reader | None) -> Advance | None:
            loaded, now = await self._load(run_id), self._services.clock.now()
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
        log.error("The run is parked", exc_info=error)
        change, now = Change(), self._services.clock.now()
        reason = f"{type(error).__name__}: {error}"[:500]
        text = (
            f"{run.chain[-1]} is parked, because sayso cannot advance it ({reason}). Nothing is "
            "lost: it is tried again at each start of the service. "
            f"Cancelling {run.id} ends it, but skips its clean-up."
        )
        change.park_run(run, reason)
        change.refresh(run.root_id, now)
        operators = self._services.settings.operators
        notices.alert(change, operators, f"{run.id}:parked", run.root_id, text, now)
        await self._store.commit(change)

    def _act_on(self, advance: Advance) -> None:
        run, ledger = advance.run, advance.ledger
        for letter in advance.letters:
            self._results.get(run.id, {}).pop(letter.key, None)
        if run.finished:
            self._journal.forget(run.id)
        else:
            self._journal.keep(run.id, advance.entries, ledger.used.stored_bytes)
        effects = list(ledger.effects.values())
        if run.id not in self._written_to and any(each.status == "started" for each in effects):
            used = {name: getattr(run, name) + more for name, more in ledger.used}
            committed = run.model_copy(update=used | {"revision": run.revision + 1})
            self._at_hand[run.id] = Loaded(committed, [], effects)
        for effect in ledger.claimed:
            self.on_claimed(run, effect.model_copy())


def _has_work(loaded: Loaded, now: float) -> bool:
    return bool(loaded.letters) or any((effect.due or now + 1) <= now for effect in loaded.effects)
