"""How a run stands, with the runs under it. Nothing here changes anything."""

from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

from sayso.clock import iso
from sayso.effects import Wait
from sayso.kinds.definition import Definition
from sayso.kinds.transition import STARTED_SEQ, Transition
from sayso.masking import for_display
from sayso.questions.question import Question
from sayso.runs import Run
from sayso.runtime.asking import failed_calls
from sayso.runtime.conversations import Conversations
from sayso.runtime.journal import JournalCache, Reader
from sayso.runtime.phases import Phase
from sayso.runtime.services import Services
from sayso.store.listings import QuestionFilter
from sayso.values import JsonObject
from sayso.views import QuestionView, RunDetails

T = TypeVar("T")


class Delay(NamedTuple):
    """What a run waits for, other than people."""

    until: float | None
    """When its next `wait` ends."""
    retrying: str | None


class Situation(NamedTuple):
    """A run's phase, with what it was worked out from, so that nobody reads that again."""

    phase: Phase
    parked: str | None
    waiting: list[Question]
    delay: Delay
    failed_calls: int


class Standing:
    def __init__(self, services: Services) -> None:
        self.services, self.store, self.clock = services, services.store, services.clock

    async def open_questions(self, run: Run) -> list[Question]:
        """What a run and the runs under it are waiting on, the most urgent first."""
        found = await self.store.open_questions(run.root_id)
        return await self._under(run, found, lambda question: question.run_id)

    async def delay(self, run: Run) -> Delay:
        effects = [] if run.finished else await self.store.listings.timed_effects(run.id)
        ends = (each.request.until for each in effects if isinstance(each.request, Wait))
        until = min((end for end in ends if end > self.clock.now()), default=None)
        retrying = next(filter(None, (each.hold_up for each in effects)), None)
        return Delay(until, for_display(retrying))

    async def failed_calls(self, run: Run) -> int:
        makers = (await self.store.marks(failed_calls(run.root_id))).values()
        return len(await self._under(run, makers, lambda run_id: run_id))

    async def parked(self, run: Run) -> str | None:
        """Why it, or a run under it, cannot be advanced."""
        found = [] if run.finished else await self.store.parked_under(run.root_id)
        return next((x.parked for x in await self._under(run, found, lambda x: x.id)), None)

    async def situation(self, run: Run) -> Situation:
        parked, waiting = await self.parked(run), await self.open_questions(run)
        delay, failed = await self.delay(run), await self.failed_calls(run)
        chats_on = run.result is not None and not (run.finished or waiting)
        if parked:
            phase = Phase("parked")
        elif run.status == "completed" or chats_on:
            phase = Phase.with_result(run, await self._asked(run), failed)
        else:
            phase = Phase.short_of_result(run, waiting, delay.retrying is not None)
        return Situation(phase, parked, waiting, delay, failed)

    async def _asked(self, run: Run) -> list[Question]:
        every = QuestionFilter(None, root_id=run.root_id, status=None)
        found = await self.store.listings.questions(every, None)
        return await self._under(run, found, lambda question: question.run_id)

    async def _under(self, run: Run, items: Collection[T], owner: Callable[[T], str]) -> list[T]:
        """Of a whole tree's items, those of a run and the runs under it."""
        if run.id == run.root_id or not items:
            return list(items)
        under = await self.store.listings.subtree(run)
        return [each for each in items if owner(each) in under]

    async def details(self, run: Run) -> RunDetails:
        printed = await self.store.journal(run.id, ["printed"])
        phase, parked, waiting, (until, retrying), failed = await self.situation(run)
        return RunDetails.of(
            run,
            phase=str(phase),
            parked=parked,
            context=await self.context(run),
            waiting_on=[QuestionView.of(each) for each in waiting],
            messages=await Conversations(self.services).messages(run) if run.partner else None,
            output="".join(entry.data["text"] for entry in printed),
            waits_until=iso(until) if until else None,
            retrying=retrying,
            failed_calls=failed,
            **await self.progress(run),
        )

    async def definition(self, run: Run) -> Definition:
        return (await self.services.library.pinned(run.version)).definition(run.name)

    async def gist(self, run: Run) -> str:
        """Its input in a line, less anything that looks like a secret."""
        (started,) = await self.store.entries(run.id, [STARTED_SEQ])
        gist = (await self.definition(run)).gist(for_display(started.data["input"]))
        return " ".join(gist[:1_000].splitlines())

    async def progress(self, run: Run) -> JsonObject:
        if run.parked:
            return {}
        definition = await self.definition(run)
        return definition.progress((run.checkpoint or {}).get("state"), run.finished)

    async def context(self, run: Run) -> JsonObject:
        """A run's input and named values."""
        catalog = await self.services.library.pinned(run.version)

        async def read(reader: Reader) -> JsonObject:
            view = Transition(run, self.clock.now(), self.services.limits, catalog, reader)
            if run.checkpoint is None or run.parked:
                return {"input": view.input}
            return dict(catalog.definition(run.name).context(run.checkpoint["state"], view))

        return await JournalCache(self.store).reading(run.id, read)
