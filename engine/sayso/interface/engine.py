"""The engine: the one object that a service, a terminal or a test holds."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC
from pathlib import Path
from typing import Self

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from sayso.actions.models.base import Model
from sayso.actions.models.openai import OpenAIModel
from sayso.actions.network import Network
from sayso.approvals.answering import Answering
from sayso.approvals.covers import Covers
from sayso.approvals.reminders import Reminders
from sayso.base.clock import Clock
from sayso.base.errors import NotFound, Refused, Unavailable
from sayso.base.tasks import Tasks
from sayso.base.values import JsonObject
from sayso.commands import cancel
from sayso.commands.chat import Conversations
from sayso.commands.start import Starter
from sayso.commands.triggers import Schedules
from sayso.config.config import Config
from sayso.delivery.webhooks import Webhooks
from sayso.execution.attempt import Attempt
from sayso.execution.dispatch import Dispatch, LocalDispatch, QueueDispatch
from sayso.execution.worker import Worker
from sayso.interface.services import Services
from sayso.policies.directory import Directory, NoDirectory
from sayso.queries.access import Access
from sayso.queries.status import Status
from sayso.queries.waiting import Watch
from sayso.records.questions import Answer, Question
from sayso.records.runs import DEFAULT_ORG, Caller, Effect, Returned, Run
from sayso.records.views import RunDetails
from sayso.registry.catalogs import Catalogs
from sayso.registry.definitions import Definitions
from sayso.registry.keys import Keys
from sayso.registry.resources import Resources
from sayso.registry.secrets import Secrets
from sayso.registry.tables import Tables
from sayso.store.database import open_database
from sayso.store.migrate import migrate
from sayso.store.store import Store

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, services: Services, model: Model) -> None:
        self.services, self.store, self.clock = services, services.store, services.clock
        self.desk = Answering(services)
        self.access = Access(services, self.desk)
        self.network = Network(services.settings.allow_hosts, services.limits.value_bytes)
        self.registrar = Definitions(services)
        self.conversations = Conversations(services)
        self.standing = Status(services)
        self.covers = Covers(services)
        self.keys = Keys(services)
        self.webhooks = Webhooks(services, self.network)
        self.watch = Watch()
        self.sweeps: list[Callable[[], Awaitable[None]]] = [services.resources.refresh]
        """Each acts on the rows that are due. They are called every second while working."""
        self._model = model
        self.starter = Starter(services, self.access)
        self._tasks: list[Tasks[str]] = []
        self.dispatch: Dispatch
        """Set while working."""
        self.store.listeners.append(self.watch.on_commit)

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        config: Config,
        database: str | Path,
        *,
        directory: Directory | None = None,
        model: Model | None = None,
        clock: Clock | None = None,
        secret_key: str | None = None,
        hidden: Iterable[str] = (),
        work: bool = True,
    ) -> AsyncIterator[Self]:
        """Open the engine on a SQLite file or a database URL.

        `hidden` lists the process's own secrets, to be masked like stored ones. With `work=False`
        it only reads and writes, and leaves advancing runs to the process that holds the lock.
        """
        async with AsyncExitStack() as stack:
            store, model = Store(open_database(str(database))), model or OpenAIModel()
            stack.push_async_callback(store.close)
            stack.push_async_callback(model.close)
            await migrate(store.database)
            resources = Resources(store, clock := clock or Clock())
            await resources.refresh()
            library, secrets = (
                Catalogs(config, store, resources),
                Secrets(resources, secret_key, hidden),
            )
            services = Services(
                store, resources, library, secrets, directory or NoDirectory(), clock
            )
            engine = cls(services, model)
            stack.push_async_callback(engine.network.close)
            if work:
                await stack.enter_async_context(engine.working())
            yield engine

    @asynccontextmanager
    async def working(self, *, in_passing: bool = False) -> AsyncIterator[None]:
        """Recover what a crash left, then advance runs and keep time until the block ends.

        A process that works `in_passing` may hold a draft of the configuration, so it fires no
        schedule, and chases nobody else's question.
        """
        async with AsyncExitStack() as stack:
            self.services.secrets.require_readable()
            worker, chaser = (
                Worker(self.services),
                Reminders(self.services, self.desk, only_own=in_passing),
            )
            kind = QueueDispatch if self.store.database.shared else LocalDispatch
            self.dispatch = kind(self.services, worker, self._attempt)
            await stack.enter_async_context(self.dispatch.running())
            sweeper = Tasks[str](lambda _: self.sweep())
            self._tasks = [worker.runs, self.dispatch.calls, chaser.questions]
            stack.push_async_callback(chaser.questions.close, 1)
            stack.push_async_callback(sweeper.close, 1)
            self.store.listeners += [worker.on_commit, chaser.on_commit]
            self.sweeps += [worker.sweep, chaser.sweep]
            self.sweeps += [] if in_passing else [Schedules(self.services, self.starter).sweep]
            for run in await self.store.parked_runs():
                worker.runs.wake(run.id)

            async def tick() -> None:
                sweeper.wake("The sweep")

            # The memory store, because every persistent one pickles. Deadlines are rows anyway.
            scheduler = AsyncIOScheduler(timezone=UTC)
            scheduler.add_job(tick, "interval", seconds=1, misfire_grace_time=None)
            scheduler.start()
            stack.callback(scheduler.shutdown)
            await tick()
            yield

    def reconfigure(self, config: Config) -> None:
        """Runs under way keep the definitions that they pinned."""
        self.services.library.config = config
        self.network.configure(config.settings.allow_hosts, config.settings.limits.value_bytes)

    async def sweep(self) -> None:
        for sweep in self.sweeps:
            try:
                await sweep()
            except Unavailable as error:
                log.warning("A sweep has to wait: %s", error)
            except Exception:
                log.exception("A sweep failed")

    async def settle(self) -> None:
        """Do all that is due, and return when every run is waiting or has ended."""
        await self.sweep()
        while any(self._tasks) or await self.dispatch.pending() or any(self._tasks):
            for tasks in self._tasks:
                await tasks.idle()

    async def _attempt(self, run: Run, effect: Effect) -> Returned:
        return await Attempt(self.services, self._model, self.network, run, effect).make()

    async def start(
        self,
        name: str,
        input: JsonObject,
        caller: Caller,
        *,
        requested_by: str | None = None,
        key: str | None = None,
    ) -> Run:
        """Start a run. With the same `key`, the same caller gets the same run again."""
        return await self.starter.start(name, input, caller, requested_by, key)

    def tables(self, caller: Caller) -> Tables:
        return Tables(self.services, caller)

    async def answer(self, answer: Answer) -> Question:
        return await self.desk.answer(answer)

    async def cancel(self, run_id: str, caller: Caller) -> None:
        run = await self.run(run_id, caller.org)
        if not await self.access.may_cancel(run, caller):
            raise Refused("Only its requester or an operator may cancel a run.")
        name = (await self.access.person(caller.who)).name
        await cancel.cancel(self.services, run, caller, name)

    async def run(self, run_id: str, org: str | None = DEFAULT_ORG) -> Run:
        run = await self.store.run(run_id)
        if run is None or org not in (None, run.org):
            raise NotFound(f"There is no run {run_id[:100]!r}.")
        return run

    async def find_run(self, typed: str, org: str | None = DEFAULT_ORG) -> Run:
        """A run by its id as a person types it: in any case, or only its beginning."""
        typed = typed.lower()
        whole = typed if "-" in typed else f"run-{typed}"
        found = await self.store.listings.run_ids_like(whole) if len(whole) >= 8 else []
        return await self.run(found[0] if len(found) == 1 else typed, org)

    async def wait(
        self, run_id: str, *, or_asks: bool = False, timeout: float | None = None
    ) -> Run:
        """Wait until a run has ended or is parked, or, with `or_asks`, until it needs a person.

        After `timeout` seconds, the run is returned as it stands.
        """

        async def look() -> Run | None:
            run = await self.run(run_id, None)
            may_ask = or_asks and (run.open_questions or run.parent_id)
            asks = may_ask and await self.open_questions(run)
            return run if run.finished or asks or await self.standing.parked(run) else None

        return await self.watch.until(run_id, look, timeout) or await self.run(run_id, None)

    async def open_questions(self, run: Run) -> list[Question]:
        return await self.standing.open_questions(run)

    async def details(self, run: Run) -> RunDetails:
        return await self.standing.details(run)

    async def context(self, run: Run) -> JsonObject:
        return await self.standing.context(run)
