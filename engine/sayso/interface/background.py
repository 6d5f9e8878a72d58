"""What an engine does unasked: it advances runs, keeps time and delivers notices."""

from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
)
from contextlib import (
    AsyncExitStack,
    asynccontextmanager,
)

from sayso.approvals.reminders import Reminders
from sayso.base.tasks import Tasks
from sayso.commands.schedules import Schedules
from sayso.delivery import outbox
from sayso.delivery.audit_head import DailyHead
from sayso.delivery.folding import Folding
from sayso.delivery.stalls import StallWatch
from sayso.execution.dispatch import Dispatch
from sayso.execution.indexing import IdleIndexing
from sayso.execution.sweeps import Sweeps
from sayso.execution.worker import Worker
from sayso.interface.parts import Parts
from sayso.interface.sending import Sender, view_of
from sayso.records.notices import Notice
from sayso.records.sending import SendResult
from sayso.store.outbox import Audience


class Background:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.sweeps, self.sender = Sweeps(), StallWatch()
        self._outboxes: list[outbox.Outbox] = []
        self._tasks: list[Tasks[str]] = []

    @asynccontextmanager
    async def working(self, *, in_passing: bool) -> AsyncIterator[None]:
        parts = self._parts
        store, catalogs, clock = parts.store, parts.catalogs, parts.clock
        parts.secrets.require_readable()
        worker = Worker(store, catalogs, parts.secrets, parts.grants.standing, clock)
        dispatch = Dispatch(store, catalogs, worker, parts.attempts.make)
        reminders = Reminders(
            store, catalogs, parts.questions, parts.routing, clock, only_own=in_passing
        )
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(dispatch.running())
            store.add_transition = worker.add_transition
            self._tasks = [worker.runs, dispatch.calls, reminders.tasks]
            stack.push_async_callback(reminders.tasks.close, 1)
            stack.enter_context(store.listening(worker.on_commit))
            stack.enter_context(store.listening(reminders.on_commit))
            for run in await store.parked_runs():
                worker.runs.wake(run.id)
            await stack.enter_async_context(self.sweeps.running())
            vital = {
                "Reading resources": parts.resources.refresh,
                "Finding abandoned calls": dispatch.sweep,
                "Finding runs": worker.sweep,
                "Finding due questions": reminders.sweep,
                "Finishing table edits": store.tables.finish_all,
            }
            if not in_passing:
                schedules = Schedules(store, parts.resources, catalogs, parts.starter, clock)
                vital |= {"Keeping schedules": schedules.sweep, "Ending grants": parts.grants.sweep}
                indexing = IdleIndexing(store.indexer)
                stack.enter_context(store.listening(indexing.on_commit))
                stack.enter_context(self.sweeps.including("Indexing runs", indexing.sweep))
                # Not vital: the first sealing of a long audit takes a while.
                sealing = self.sweeps.including("Sealing the audit", store.audit_chain.seal)
                stack.enter_context(sealing)
                await stack.enter_async_context(self._delivering("programs", parts.webhooks.send))
            for name, sweep in vital.items():
                stack.enter_context(self.sweeps.including(name, sweep, vital=True))
            yield

    @asynccontextmanager
    async def sending(self, sender: Sender) -> AsyncIterator[None]:
        parts = self._parts
        folding = Folding(parts.store, parts.clock)

        async def send(notice: Notice) -> SendResult:
            if folded := await folding.take(notice):
                return folded
            return await sender.send(await view_of(notice, parts.summaries, parts.dialogs))

        # Only beside a sender, or an engine without Slack would pile up one notice a day.
        daily = DailyHead(parts.store, parts.catalogs, parts.clock)
        async with self._delivering("people", self.sender.watch(send)):
            with self.sweeps.including("Sending the audit's head", daily.sweep):
                yield

    @asynccontextmanager
    async def _delivering(
        self, audience: Audience, send: Callable[[Notice], Awaitable[SendResult]]
    ) -> AsyncIterator[None]:
        parts = self._parts
        box = outbox.Outbox(parts.store, parts.catalogs, parts.clock, audience, send)
        self._outboxes.append(box)
        try:
            async with box.running():
                with self.sweeps.including(f"Delivering to {audience}", box.sweep, vital=True):
                    yield
        finally:
            self._outboxes.remove(box)

    async def flush(self) -> None:
        for box in self._outboxes:
            await box.flush()

    async def settle(self) -> None:
        await self.sweeps.all_now()
        while any(self._tasks):
            for tasks in self._tasks:
                await tasks.idle()
