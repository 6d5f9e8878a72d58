"""Advances runs, one transition at a time for each: load, compute, commit."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.base.ids import new_id
from sayso.base.limits import MIB
from sayso.base.lockstep import Lockstep, next_section
from sayso.base.sharing import NeedsPortal, require_portal
from sayso.base.tasks import RUN_ID, Tasks
from sayso.delivery import notices
from sayso.execution.advance import Advance
from sayso.execution.open_effects import OpenEffects
from sayso.execution.reads import Reads, Standing
from sayso.execution.run_cache import CachedRun, RunCache
from sayso.execution.turns import Reservation, Turns, holder_of
from sayso.kinds.transition import NotLoaded
from sayso.records.runs import Cancelled, Closed, Effect, InboxEvent, Run, Started
from sayso.registry.catalogs import Catalogs, RunConfig
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.store import Loaded, Store

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, store: Store, catalogs: Catalogs, secrets: Secrets, standing: Standing, clock: Clock
    ) -> None:
        self._standing = standing
        self._store, self._catalogs, self._secrets, self._clock = store, catalogs, secrets, clock
        self.process = new_id("process")
        self._cache, self._lockstep = RunCache(), Lockstep()
        self._outdated: set[str] = set()
        """Runs that were written to during their transition, and must be read afresh."""
        self._results: dict[str, dict[str, InboxEvent]] = {}
        """Of calls, until they are durable."""
        self.runs = Tasks[str](self._advance)
        self.turns = Turns(lambda: catalogs.limits.concurrent_calls, self.runs.wake)
        self.on_claimed: Callable[[Run, Effect], None] = lambda run, effect: None

    def on_commit(self, change: Change) -> None:
        for run, first in change.born:
            if run.parent_id or not change.afterwards:
                self._cache.put(run.id, CachedRun.of_new(run, first))
        for run_id in change.revised:
            self._forget(run_id)
        for run_id, event in change.sent:
            if (known := self._cache.peek(run_id)) and known.loaded:
                known.loaded.inbox.append(event)
            else:
                self._forget(run_id)
            self.runs.wake(run_id)

    async def add_transition(self, change: Change) -> bool:
        """Have a start or an answer carry the transition that it leads to, which saves a commit.

        One that fails, runs long or needs a read is left out, and so holds up no answer.
        """
        await next_section()
        if not (cached := self._idle_run(change)) or not (loaded := cached.loaded):
            return False
        run, reads, own, carried = loaded.run, Reads(), Change(), False
        self.runs.hold(run.id)
        self._cache.take(run.id)
        cached.loaded = None  # Computing changes it.
        turns = self._begin(run.id)
        try:
            config = self._catalogs.for_stored(run.org, run.version)
            advance = self._transition(loaded, run, config, reads, own, turns)
            advance.unstored += [event for _, event in change.sent]
            await self._lockstep.run_briefly(advance.compute(cached.journal.get))
            # A new run has no marks, unless it is given some here.
            unmarked = bool(change.born) and not change.sets_marks
            carried = not reads.assumed or (unmarked and reads.assumed_only_marks)
        except (Exception, NeedsPortal, NotLoaded):
            log.debug("%s is left to its own task", run.id, exc_info=True)
        finally:
            if not carried:
                self._cache.put(run.id, cached)
                self._release(turns)
        if carried:
            change.include(own)
            change.afterwards = lambda _: self._act_on(advance, cached)
            change.at_last = partial(self._release, turns)
        return carried

    def _idle_run(self, change: Change) -> CachedRun | None:
        """The root run that a change starts or answers, if it is small, idle and in memory."""
        (run_id, sent), *more = change.sent
        if more or change.revised or ("runs", run_id) in change.expected:
            return None
        if self.runs.closed or run_id in self.runs:
            return None
        cached = None
        if isinstance(sent.event, Started):
            cached = CachedRun.of_new(*change.born[0])
        elif isinstance(sent.event, Closed):
            cached = self._cache.peek(run_id)
        if not (cached and cached.loaded) or cached.size > MIB:
            return None
        run = cached.loaded.run
        return None if run.parent_id or not self._catalogs.is_stored(run.version) else cached

    def _release(self, turns: Reservation) -> None:
        self._end(turns)
        self.runs.release(turns.run_id)

    async def sweep(self) -> None:
        self.turns.share()  # The limit may have been raised.
        queued = await self._store.unfinished.queued_runs() - self.turns.waiting
        for run_id in (
            *await self._store.unfinished.runnable(self._clock.now()),
            *queued,
            *self.turns.promised,
        ):
            self._forget(run_id)  # Another process may have written to its inbox.
            self.runs.wake(run_id)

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

    def _forget(self, run_id: str) -> None:
        if known := self._cache.peek(run_id):
            known.loaded = None
        elif run_id in self.runs:
            self._outdated.add(run_id)

    def _begin(self, run_id: str) -> Reservation:
        self._outdated.discard(run_id)
        return self.turns.reserve(run_id)

    def _end(self, turns: Reservation) -> None:
        turns.close()
        self._outdated.discard(turns.run_id)

    async def _advance(self, run_id: str) -> None:
        RUN_ID.set(run_id)
        cached, turns = self._cache.take(run_id), self._begin(run_id)
        try:
            try:
                advance = await self._store.transact(partial(self._compute, run_id, cached, turns))
            except Unavailable:
                raise
            except Exception as error:
                advance = await self._store.transact(partial(self._park, run_id, error, turns))
            if advance:
                self._act_on(advance, cached)
        finally:
            self._end(turns)

    async def _compute(
        self,
        run_id: str,
        cached: CachedRun,
        turns: Reservation,
        change: Change,
        *,
        gives_up: bool = False,
    ) -> Advance | None:
        if cached.size > MIB:
            require_portal()  # Now, since beginning again later would mean loading it all again.
        reads = Reads()
        # Each further round knows more than the one before, so this ends.
        while True:
            # Computing changes what was loaded, so that is good for one round only.
            loaded, cached.loaded = cached.loaded or await self._store.load(run_id), None
            if loaded is None or not self._has_work(loaded):
                return None
            run = loaded.run
            # What it pinned may be the very thing that cannot be read.
            unreadable = gives_up and not self._catalogs.is_stored(run.version)
            config = await self._catalogs.for_run(run.org, None if unreadable else run.version)
            root = run if run.id == run.root_id else await self._store.run(run.root_id) or run
            advance = self._transition(loaded, root, config, reads, change, turns)
            try:
                await self._lockstep.run(advance.compute(None if gives_up else cached.journal.get))
            except NotLoaded as missed:
                await cached.fetch(self._store, run_id, missed)
            else:
                if not reads.assumed or await reads.verify(self._store, self._standing):
                    return advance
            change.clear()

    def _transition(
        self,
        loaded: Loaded,
        root: Run,
        config: RunConfig,
        reads: Reads,
        change: Change,
        turns: Reservation,
    ) -> Advance:
        run, now = loaded.run.replace(), self._clock.now()
        masker = self._secrets.of(run.org).masker
        effects = OpenEffects(run, loaded.effects, root, config, masker, reads, change, now)
        results = list(self._results.get(run.id, {}).values())
        turns.begin(holder_of(run))
        return Advance(effects, loaded.inbox, results, self.process, turns)

    def _has_work(self, loaded: Loaded) -> bool:
        if loaded.inbox or self._results.get(loaded.run.id):
            return True
        now = self._clock.now()
        return any(effect.due is not None and effect.due <= now for effect in loaded.effects)

    async def _park(
        self, run_id: str, error: Exception, turns: Reservation, change: Change
    ) -> Advance | None:
        """Set the run aside with its inbox whole, so that a fixed release can take it up."""
        loaded = await self._store.load(run_id)
        assert loaded
        run, now = loaded.run, self._clock.now()
        if any(isinstance(each.event, Cancelled) for each in loaded.inbox):
            return await self._compute(run_id, CachedRun(loaded), turns, change, gives_up=True)
        log.error("The run is parked", exc_info=error)
        reason = f"{type(error).__name__}: {error}"[:500]
        text = (
            f"{run.chain[-1]} is parked, because sayso cannot advance it ({reason}). Nothing is "
            "lost: it is tried again at each start of the service. "
            f"Cancelling {run.id} ends it, but skips its clean-up."
        )
        change.park_run(run, reason)
        change.refresh(run.root_id, now)
        operators = self._catalogs.settings.operators
        notices.alert(change, operators, f"{run.id}:parked", run.root_id, text, now)
        return None

    def _act_on(self, advance: Advance, cached: CachedRun) -> None:
        run, effects = advance.run, advance.effects
        for result in advance.unstored:
            self._results.get(run.id, {}).pop(result.key, None)
        if not run.finished:
            cached.add(advance.entries, advance.journal_bytes)
            cached.checkpoint_bytes = advance.checkpoint_bytes
            if run.id not in self._outdated:
                cached.loaded = Loaded(run, [], list(effects.open.values()))
            self._cache.put(run.id, cached)
        advance.calls.turns.committed(answered=advance.answered)
        for effect in effects.claimed:
            self.on_claimed(run, effect.replace())
