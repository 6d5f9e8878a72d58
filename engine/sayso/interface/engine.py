"""The engine: the one object that a service, a terminal or a test holds."""

from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Iterator,
    Mapping,
)
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from pathlib import Path
from typing import Self

from sayso.actions.models.base import Model
from sayso.actions.models.openai import OpenAIModel
from sayso.base.clock import Clock
from sayso.base.errors import Refused, Unauthorized
from sayso.base.values import JsonObject
from sayso.commands.delivery_log import DeliveryView
from sayso.config.config import Config
from sayso.config.settings import Settings
from sayso.delivery import notices, outbox
from sayso.delivery.audit_head import sealing_at_exit
from sayso.interface.background import Background
from sayso.interface.maintenance import Maintenance
from sayso.interface.parts import Parts
from sayso.interface.sending import NoticeView, Sender, view_of
from sayso.interface.session import Session
from sayso.interface.sign_ins import SignIns
from sayso.policies.directory import Directory, NoDirectory
from sayso.queries.health import Health, health
from sayso.records.events import Event
from sayso.records.questions import Answer, Question
from sayso.records.runs import DEFAULT_ORG, Caller, Run
from sayso.registry.keys import Key
from sayso.store.change import Change
from sayso.store.connect import open_database
from sayso.store.migrate import migrate


class Engine:
    def __init__(self, parts: Parts) -> None:
        """Use `Engine.open`."""
        self._parts, self.clock = parts, parts.clock
        self.maintenance, self.sign_ins = Maintenance(parts), SignIns(parts)
        self._background = Background(parts)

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
            model, opened = model or OpenAIModel(), open_database(str(database))
            parts = Parts(
                config,
                opened,
                directory or NoDirectory(),
                model,
                clock or Clock(),
                secret_key,
                hidden,
            )
            stack.push_async_callback(parts.store.close)
            stack.push_async_callback(model.close)
            stack.push_async_callback(parts.network.close)
            stack.push_async_callback(parts.servers.aclose)
            await migrate(opened)
            await parts.resources.refresh()
            stack.enter_context(parts.store.listening(parts.waiting.on_commit))
            await stack.enter_async_context(sealing_at_exit(parts.store))
            engine = cls(parts)
            if work:
                await stack.enter_async_context(engine.working())
            yield engine

    def working(self, *, in_passing: bool = False) -> AbstractAsyncContextManager[None]:
        """Recover what a crash left, then advance runs and keep time until the block ends.

        A process that works `in_passing` may hold a draft of the configuration, so it fires no
        schedule, sends no webhook, and chases nobody else's question.
        """
        return self._background.working(in_passing=in_passing)

    def session(self, caller: Caller | Key) -> Session:
        """For a caller whom the route has identified: Slack's user, or the terminal's."""
        if isinstance(caller, Key):
            return Session(self._parts, caller.caller("http"), caller)
        return Session(self._parts, caller)

    async def authenticate(self, token: str) -> Session:
        """For the holder of an API key."""
        # So that a revoked key is refused at once, and what another machine saved is seen.
        await self._parts.resources.refresh()
        if (key := self._parts.keys.find(token)) is None:
            raise Unauthorized(
                "This key is unknown or revoked. Make another with `sayso key create`."
            )
        return self.session(key)

    async def receive(
        self, org: str, name: str, headers: Mapping[str, str], body: AsyncIterable[bytes]
    ) -> DeliveryView:
        """For the sender of a webhook, whom the secret of the definition's trigger proves."""
        await self._parts.resources.refresh()  # So that a replaced secret is refused at once.
        return await self._parts.deliveries.receive(org, name, headers, body)

    @property
    def settings(self) -> Settings:
        return self._parts.catalogs.settings

    @contextmanager
    def subscribe(self, listener: Callable[[Event], None]) -> Iterator[None]:
        """Tell a listener of each event that this process commits, until the block ends."""

        def on_commit(change: Change) -> None:
            for event in change.events:
                listener(event)

        with self._parts.store.listening(on_commit):
            yield

    def add_sender(self, sender: Sender) -> AbstractAsyncContextManager[None]:
        """Give it all the notices that are for people, until the block ends."""
        return self._background.sending(sender)

    async def flush(self) -> None:
        """Return once no sender here has a notice due. For an engine alone on its database."""
        await self._background.flush()

    async def adopt(self, question_id: str, address: str, receipt: JsonObject) -> None:
        """Keep current a card that someone has clicked, if its posting was never confirmed."""
        await outbox.adopt(self._parts.store, question_id, address, receipt, self.clock.now())

    async def card_at(self, question_id: str, receipt: JsonObject) -> NoticeView | None:
        """What a sender would be given now for the copy of a card that is there."""
        parts = self._parts
        card = outbox.copy_at(await parts.summaries.posted(question_id), receipt)
        return await view_of(card, parts.summaries, parts.dialogs) if card else None

    async def alert(self, key: str, text: str) -> None:
        """Tell the operators, once for each key."""
        notices.alert(change := Change(), self.settings.operators, key, "", text, self.clock.now())
        await self._parts.store.commit(change)

    async def health(self) -> Health:
        return await health(self._parts.store, self.clock.now())

    def keeps_time(self) -> bool:
        """False while the sweeps that act on deadlines have stalled."""
        return not self._background.sweeps.stalled()

    async def delivers(self) -> bool:
        """False while notices are due, and the sender has for long hung or found no way out."""
        stalled = self._background.sender.stalled()
        return not (stalled and await self._parts.store.outbox.backlog(self.clock.now()))

    async def probe(self) -> None:
        """Raises `Unavailable` unless the database takes a write."""
        await self._parts.store.probe()

    def every_second(
        self, name: str, work: Callable[[], Awaitable[None]]
    ) -> AbstractContextManager[None]:
        """Add a sweep until the block ends. `settle` does it too."""
        return self._background.sweeps.including(name, work)

    def reconfigure(self, config: Config) -> None:
        """Runs under way keep the definitions that they pinned."""
        self._parts.catalogs.configure(config)
        self._parts.network.configure(
            config.settings.allow_hosts, config.settings.limits.value_bytes
        )

    async def settle(self) -> None:
        """Do all that is due, and return when every run is waiting or has ended."""
        await self._background.settle()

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
        return await self._parts.starter.start(name, input, caller, requested_by, key)

    async def answer(self, answer: Answer) -> Question:
        return await self._parts.answering.answer(answer)

    async def cancel(self, run_id: str, caller: Caller) -> list[str]:
        """Returns the actions whose calls are under way, which cannot be called back."""
        if not await self._parts.access.may_cancel(await self.run(run_id, caller.org), caller):
            raise Refused("Only its requester or an operator may cancel a run.")
        return await self._parts.cancelling.cancel(run_id, caller)

    async def run(self, run_id: str, org: str | None = DEFAULT_ORG) -> Run:
        return await self._parts.status.run(run_id, org)

    async def wait(
        self, run_id: str, *, or_asks: bool = False, timeout: float | None = None
    ) -> Run:
        """Wait until a run has ended or is parked, or, with `or_asks`, until it needs a person.

        After `timeout` seconds, the run is returned as it stands.
        """

        async def read(id: str) -> Run:
            run = await self._parts.status.run(id)
            return run.replace(parked=await self._parts.status.parked(run))

        async def done(run: Run) -> object:
            if run.finished or run.parked or not or_asks:
                return run.finished or run.parked
            return (
                await self._parts.status.open_questions(run)
                if run.parent_id
                else run.open_questions
            )

        return await self._parts.waiting.until(run_id, read, done, timeout)

    async def open_questions(self, run: Run) -> list[Question]:
        return await self._parts.status.open_questions(run)

    async def context(self, run: Run) -> JsonObject:
        return await self._parts.status.context(run)
