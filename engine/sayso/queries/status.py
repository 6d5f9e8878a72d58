"""How a run stands, with the runs under it. Nothing here changes anything."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from sayso.base.clock import Clock, iso
from sayso.base.errors import NotFound
from sayso.base.masking import for_display
from sayso.base.values import Json, JsonObject, as_text
from sayso.kinds.definition import Definition
from sayso.kinds.registry import BY_KIND
from sayso.kinds.transition import PASSED, STARTED_SEQ, NotLoaded, Transition
from sayso.language.schemas import tables
from sayso.queries import outcomes
from sayso.queries.phases import Phase, invites_retry
from sayso.records.effects import Wait
from sayso.records.questions import Question
from sayso.records.runs import RETRIED_AS, RETRY_OF, Run
from sayso.records.views import QuestionView, RunDetails, StepView
from sayso.registry.catalogs import Catalogs
from sayso.store.excerpts import Excerpts
from sayso.store.store import Store

T = TypeVar("T")

_MOST_PASSED, _MOST_SHOWN = 20, 200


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


class Report(NamedTuple):
    """What a run has to show for itself, masked."""

    answer: str | None
    """An agent's."""
    result: Json
    """Unless it is an agent's answer, or an approval, which its card shows."""
    failures: list[str]
    cleanup: list[StepView]
    denials: list[str]
    """Who said no and why, if it went on to its end all the same."""


@dataclass(frozen=True)
class Status:
    store: Store
    catalogs: Catalogs
    clock: Clock

    async def run(self, run_id: str, org: str | None = None) -> Run:
        run = await self.store.run(run_id)
        if run is None or org not in (None, run.org):
            raise NotFound(f"There is no run {run_id[:100]!r}.")
        return run

    def excerpts(self) -> Excerpts:
        """With room for an input and a result of the largest size."""
        return Excerpts(self.store.database, 2 * self.catalogs.limits.value_bytes)

    async def open_questions(self, run: Run) -> list[Question]:
        """What a run and the runs under it are waiting on, the most urgent first."""
        found = await self.store.open_questions(run.root_id)
        return await outcomes.under(self.store, run, found, outcomes.asker)

    async def delay(self, run: Run) -> Delay:
        effects = [] if run.finished else await self.store.listings.timed_effects(run.id)
        ends = (each.request.until for each in effects if isinstance(each.request, Wait))
        until = min((end for end in ends if end > self.clock.now()), default=None)
        retrying = next(filter(None, (each.hold_up for each in effects)), None)
        return Delay(until, for_display(retrying))

    async def parked(self, run: Run) -> str | None:
        """Why it, or a run under it, cannot be advanced."""
        found = [] if run.finished else await self.store.parked_under(run.root_id)
        mine = await outcomes.under(self.store, run, found, lambda each: each.id)
        return next((each.parked for each in mine), None)

    async def situation(self, run: Run) -> Situation:
        parked, waiting = await self.parked(run), await self.open_questions(run)
        delay = await self.delay(run)
        chats_on = run.result is not None and not (run.finished or waiting)
        if parked:
            phase = Phase("parked")
        elif run.status == "completed" or chats_on:
            phase = await outcomes.phase_with_result(self.store, run)
        else:
            phase = Phase.short_of_result(run, waiting, delay.retrying is not None)
        return Situation(phase, parked, waiting, delay)

    async def outcome_of(self, run_id: str) -> JsonObject:
        """Empty if it has been pruned."""
        if (run := await self.store.run(run_id)) is None:
            return {}
        phase = (await self.situation(run)).phase
        return {"phase": str(phase), "succeeded": phase.succeeded}

    async def report(self, run: Run) -> Report:
        source, undone = await self._source(run), await outcomes.undone(self.store, run)
        result = for_display(run.result)
        answer = BY_KIND[source.kind].answer(result)
        told = answer is not None or (
            result is not None
            and await self._read(source, lambda kind, *held: kind.result_is_on_card(*held))
        )
        return Report(
            answer,
            None if told else result,
            for_display(undone.calls),
            await self.cleanup(run),
            await outcomes.denials(self.store, run),
        )

    async def _source(self, run: Run) -> Run:
        """The run that made a run's result: itself, or the deepest one that handed it up."""
        tree = await self.store.listings.subtree(run) if isinstance(run.result, dict) else {}
        same = (each for each in tree.values() if each.result == run.result)
        return max(same, key=lambda each: len(each.chain), default=run)

    async def cleanup(self, run: Run) -> list[StepView]:
        return await self._read(run, lambda kind, state, now: kind.cleanup(state, now)) or []

    async def details(self, run: Run) -> RunDetails:
        printed = await self.excerpts().journal(run.id, ["printed"])
        phase, parked, waiting, (until, retrying) = await self.situation(run)
        report = await self.report(run)
        return RunDetails.of(
            run,
            phase=str(phase),
            succeeded=phase.succeeded,
            answer=report.answer,
            failures=report.failures,
            edits=await outcomes.edits(self.store, run),
            cleanup=report.cleanup,
            outline=await self.outline(run),
            parked=parked,
            context=await self.context(run),
            waiting_on=[QuestionView.of(each) for each in waiting],
            messages=await self.messages(run) if run.partner else None,
            output="".join(entry.data["text"] for entry in printed),
            waits_until=iso(until) if until else None,
            retrying=retrying,
            failed_calls=await outcomes.failed_gated_calls(self.store, run),
            retried_as=await self.retried_as(run),
            retry_of=await self._linked(RETRY_OF, run),
            **await self.progress(run),
        )

    async def retried_as(self, run: Run) -> str | None:
        return await self._linked(RETRIED_AS, run) if invites_retry(run) else None

    async def _linked(self, scope: str, run: Run) -> str | None:
        mark = await self.store.mark((scope, run.id))
        return mark["value"]["run"] if mark else None

    async def messages(self, run: Run) -> list[JsonObject]:
        entries = await self.excerpts().journal(run.id, ("heard", "said"), _MOST_SHOWN)
        return [
            {
                "role": "user" if entry.type == "heard" else "assistant",
                "text": entry.data["text"],
                "options": entry.data.get("options", []),
                "at": iso(entry.at),
            }
            for entry in entries
        ]

    async def definition(self, run: Run) -> Definition:
        return (await self.catalogs.pinned(run.version)).definition(run.name)

    async def gist(self, run: Run) -> str:
        """Its input in a line, as approvers edited it, less anything that looks like a secret."""
        (started,) = await self.store.entries(run.id, [STARTED_SEQ])
        definition, input = await self.definition(run), started.data["input"]
        counted = {
            name: f"{len(rows):,} {'row' if len(rows) == 1 else 'rows'}"
            for name in tables(definition.inputs)
            if isinstance(rows := input.get(name), list)
        }
        given, others = dict(for_display(input | counted)), []
        for edit in await outcomes.edits(self.store, run):
            now = f"{as_text(edit.after)} (edited from {as_text(edit.before)})"
            if edit.name in given and given[edit.name] == edit.before:
                given[edit.name] = now
            else:
                others.append(f"{edit.name}={now}")
        gist = "  ".join([definition.gist(given), *others]).strip()
        return " ".join(gist[:1_000].splitlines())

    async def outline(self, run: Run) -> list[StepView]:
        state = (run.checkpoint or {}).get("state") or {}
        passed = await self.store.journal(run.id, [PASSED], _MOST_PASSED)
        rest = [] if run.parked else (await self.definition(run)).outline(state, run.finished)
        return [*(StepView.model_validate(each.data) for each in passed), *rest]

    async def progress(self, run: Run) -> JsonObject:
        if run.parked:
            return {}
        definition = await self.definition(run)
        return definition.progress((run.checkpoint or {}).get("state"), run.finished)

    async def context(self, run: Run) -> JsonObject:
        """A run's input and named values."""
        found = await self._read(run, lambda kind, state, now: dict(kind.context(state, now)))
        if found is None:
            (started,) = await self.store.entries(run.id, [STARTED_SEQ])
            return {"input": started.data["input"]}
        return found

    async def _read(
        self, run: Run, look: Callable[[Definition, JsonObject, Transition], T]
    ) -> T | None:
        """Let its kind read its checkpoint and its journal, if it has a checkpoint that opens."""
        if (checkpoint := run.checkpoint) is None or run.parked:
            return None
        catalog = await self.catalogs.pinned(run.version)

        journal: dict[int, JsonObject] = {}
        view = Transition(run, self.clock.now(), self.catalogs.limits, catalog, journal.get)
        excerpts = self.excerpts()
        while True:
            try:
                return look(catalog.definition(run.name), checkpoint["state"], view)
            except NotLoaded as missed:
                if not (entries := await excerpts.entries(run.id, missed.seqs)):
                    raise LookupError(f"The journal of {run.id} has lost entries.") from None
                journal.update((each.seq, each.data) for each in entries)
