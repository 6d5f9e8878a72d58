"""One transition of one run: events in, one change out. Nothing here writes or sends anything."""

from typing import assert_never

from sayso.approvals import lifecycle
from sayso.base.ids import derived_id
from sayso.base.values import dumps
from sayso.commands.cancel import interrupt
from sayso.delivery import notices
from sayso.delivery.events import announce_run
from sayso.execution import failures
from sayso.execution.calls import Calls
from sayso.execution.journal_cache import Reader
from sayso.execution.lifecycle import begin_run
from sayso.execution.open_effects import OpenEffects
from sayso.interface.services import Services
from sayso.kinds.transition import Ending, Events, Transition
from sayso.queries import outcomes
from sayso.records.effects import (
    Ask,
    CallAction,
    CallModel,
    Listen,
    Outcome,
    StartChild,
    Verdicts,
    Wait,
)
from sayso.records.runs import (
    CHECKPOINT_FORMAT,
    Cancelled,
    Closed,
    Effect,
    Ended,
    Entry,
    Event,
    Heard,
    Returned,
    Run,
    Started,
)
from sayso.store.store import Loaded


class UnknownFormat(Exception):
    """The checkpoint was written by a release that this one does not know."""


class Advance:
    def __init__(self, services: Services, loaded: Loaded, now: float) -> None:
        self.services, self.letters, self.now = services, loaded.letters, now
        self.run = loaded.run
        effects = {effect.id: effect for effect in loaded.effects}
        self.ledger = OpenEffects(services, self.run, now, effects)
        self.calls = Calls(self.ledger)
        self.events = self.ledger.events = Events()
        self.entries: list[Entry] = []
        self.verdicts = Verdicts()
        """A child's, for its parent."""

    async def compute(self, reader: Reader | None) -> None:
        """Without a reader, the run is given up as cancelled and its kind is not consulted."""
        if not self.run.finished:
            for letter in self.letters:
                await self.receive(letter.event)
            for effect in list(self.ledger.effects.values()):
                if isinstance(effect.request, Wait | Listen) and self.is_due(effect):
                    self.ledger.end(effect, "ok")
            self.ledger.events = None
            if ending := await self.consult_kind(reader) if reader else self.give_up():
                await self.finish(ending)
            await self.dispatch()
            await failures.report_ended(self.ledger)
        self.write()

    def give_up(self) -> Ending:
        error = (
            f"Cancelled by {self.events.cancelled_by}. sayso could not advance it, so it ran no "
            "clean-up steps. Undo what it did by hand."
        )
        failures.alert(self.ledger, f"{self.run.id}:given up", f"{self.run.chain[-1]}: {error}")
        return Ending(status="cancelled", error=error)

    async def receive(self, event: Event) -> None:
        match event:
            case Started():
                pass
            case Cancelled():
                self.events.cancelled_by = event.by
            case Heard():
                self.events.messages.append(event)
            case Ended():
                self.events.outcomes[event.effect_id] = event.outcome
            case Returned():
                await self.returned(event)
            case Closed():
                self.closed(event)
            case _:
                assert_never(event)

    async def returned(self, event: Returned) -> None:
        self.ledger.used.input_tokens += event.input_tokens
        self.ledger.used.output_tokens += event.output_tokens
        effect = self.ledger.effects.get(event.effect_id)
        # Anything else is the late word of an attempt that has been written off.
        if effect is None or effect.attempt != event.attempt:
            return
        if effect.status == "delegated":
            effect.outcome = outcome = event.outcome
            self.ledger.end(effect, outcome.status, outcome.value, outcome.error)
        elif effect.status == "started":
            with self.ledger.failing(effect):
                await self.calls.returned(effect, event)

    def closed(self, event: Closed) -> None:
        effect = self.ledger.effects.get(event.effect_id)
        if effect is None or effect.waits_on != event.question_id:
            return
        self.ledger.used.open_questions -= 1
        if event.decision is None:
            self.ledger.end(effect, "expired", error="The question expired with no answer.")
            return
        effect.outcome.decisions.append(event.decision)
        if isinstance(effect.request, CallAction):
            self.calls.answered(effect, effect.request, event, event.decision)
        else:
            self.ledger.end(effect, "ok")

    async def consult_kind(self, reader: Reader) -> Ending | None:
        run, saved = self.run, self.run.checkpoint
        if saved and saved.get("format") != CHECKPOINT_FORMAT:
            raise UnknownFormat(f"its checkpoint has the unknown format {saved.get('format')!r}")
        if saved and self.events == Events():
            return None
        catalog = await self.services.library.pinned(run.version)
        definition, decided = catalog.definition(run.name), (saved or {}).get("decided", [])
        step = Transition(run, self.now, self.services.limits, catalog, reader, list(decided))
        if run.parent_effect or definition.lists_decisions:
            step.keep_verdicts(self.events)
        state = definition.advance(saved and saved["state"], self.events, step)
        run.checkpoint = {"format": CHECKPOINT_FORMAT, "state": state}
        run.checkpoint |= {"decided": step.decided} if step.decided else {}
        if step.ending and run.parent_effect:
            self.verdicts = step.verdicts()
        if step.early_result != run.result:
            run.result = step.early_result
            self.ledger.change.refresh(run.id, self.now)
        self.entries = list(step.entries.values())
        self.ledger.used.stored_bytes += sum(len(dumps(each.data)) for each in self.entries)
        for effect in step.requested:
            if effect.id in step.withdrawn:
                self.ledger.end(effect, "cancelled", error="It was called off.")
            else:
                await self.admit(effect)
        for effect_id in dict.fromkeys(step.withdrawn):
            if effect_id in self.ledger.effects:
                await self.withdraw(self.ledger.effects[effect_id])
        return step.ending

    async def admit(self, effect: Effect) -> None:
        ledger, request = self.ledger, effect.request
        with ledger.failing(effect):
            await ledger.check_room("run_effects", "effect_count", "effects", effect)
            await ledger.check_room("run_bytes", "stored_bytes", "bytes", effect)
            ledger.used.effect_count += 1
            ledger.keep(effect)
            match request:
                case CallAction():
                    await self.calls.admit(effect, request)
                case Ask():
                    await ledger.ask(effect, request)
                case StartChild():
                    await self.start_child(effect, request)
                case Wait() | Listen():
                    effect.due = request.until
                case CallModel():
                    pass
                case _:
                    assert_never(request)

    async def start_child(self, effect: Effect, request: StartChild) -> None:
        run, limits = self.run, self.services.limits
        limits.check("child_depth", len(run.chain), "Child runs are nested too deeply")
        definition = (await self.services.library.pinned(run.version)).definition(
            request.definition
        )
        child = Run(
            id=derived_id("agent-wf" if definition.kind == "agent" else "run", effect.id),
            kind=definition.kind,
            name=request.definition,
            parent_id=run.id,
            parent_effect=effect.id if request.wait else None,
            chain=[*run.chain, definition.name],
            cleanup=self.ledger.cleans_up(effect),
            created_at=self.now,
            **{name: getattr(run, name) for name in Run.inherited},
        )
        await begin_run(self.services, self.ledger.change, child, definition, request.input)
        effect.status, effect.waits_on = "delegated", child.id
        effect.request = request.model_copy(update={"input": {}})  # The child's journal has it.
        if not request.wait:
            self.ledger.end(effect, "ok", {"run_id": child.id, "status": "running"})

    async def withdraw(self, effect: Effect) -> None:
        by = self.events.cancelled_by
        why = f"The run was cancelled by {by}." if by else "The run no longer needs it."
        if effect.status == "delegated" and effect.waits_on:
            interrupt(self.ledger.change, effect.waits_on, by or self.run.id)
        elif effect.status == "started" and isinstance(effect.request, CallAction):
            # It cannot be recalled, and a clean-up step must not overtake it.
            effect.withdrawn = True
            self.ledger.keep(effect)
        else:
            if effect.waits_on:
                self.ledger.used.open_questions -= 1
                just_asked = {each.id: each for each in self.ledger.change.questions}
                question = just_asked.get(effect.waits_on) or await self.services.store.question(
                    effect.waits_on
                )
                if question and question.status == "open":
                    lifecycle.withdraw(self.services, self.ledger.change, question, why, self.now)
            self.ledger.end(effect, "cancelled", error=why)

    async def dispatch(self) -> None:
        for effect in list(self.ledger.effects.values()):
            if not self.is_due(effect):
                continue
            if isinstance(effect.request, Wait | Listen):
                self.ledger.end(effect, "ok")
                continue
            with self.ledger.failing(effect):
                await self.calls.dispatch(effect)

    def is_due(self, effect: Effect) -> bool:
        return effect.status == "ready" and (effect.due or 0) <= self.now

    async def finish(self, ending: Ending) -> None:
        run, change = self.run, self.ledger.change
        self.ledger.events = Events()  # Nobody is left to hear how the last effects end.
        for effect in list(self.ledger.effects.values()):
            await self.withdraw(effect)
        self.ledger.effects.clear()
        run.status, run.result, run.error = ending.status, ending.result, ending.error
        run.ended_at, run.parked = self.now, None
        change.ended.append(run)
        if ending.undone:
            outcomes.note_undone(change, run, ending.undone)
        announce_run(self.services, change, run)
        if run.id == run.root_id or run.partner:
            change.refresh(run.id, self.now)
        if run.parent_id and run.parent_effect:
            returned = Returned(
                effect_id=run.parent_effect,
                attempt=0,
                outcome=_as_outcome(run, ending, self.verdicts),
            )
            change.send(run.parent_id, run.parent_effect, returned)
        elif run.status == "failed":
            notices.show_failure(change, run, self.services.settings.operators, self.now)

    def write(self) -> None:
        run, ledger, change = self.run, self.ledger, self.ledger.change
        for entry in self.entries:
            change.append(entry)
            if entry.type == "said":
                notices.show_said(change, run, entry)
        run.journal_length += len(self.entries)
        if change.ended and run.id == run.root_id and run.origin.caller.channel:
            notices.show_result(change, run, self.now)
        if not run.finished:
            run.parked = None
            statuses = {effect.status for effect in ledger.effects.values()}
            idle = "started" not in statuses and run.id not in change.woken
            listens = any(isinstance(each.request, Listen) for each in ledger.effects.values())
            run.status = "paused" if idle and (listens or "awaiting" in statuses) else "running"
        if change.questions or ledger.used.open_questions:
            change.refresh(run.root_id, self.now)
        for letter in self.letters:
            change.consume(run.id, letter)
        ledger.write()
        change.save_run(run, ledger.used)


def _as_outcome(run: Run, ending: Ending, verdicts: Verdicts) -> Outcome:
    done = ending.status in ("completed", "condition_not_met")
    return Outcome.model_validate(
        {
            "status": "ok" if done else ending.status,
            "value": {"status": ending.status} if done and ending.result is None else ending.result,
            "error": run.in_public(ending.error),
            "seconds": ending.seconds,
            "fell_short": ending.undone is not None,
            **vars(verdicts),
        }
    )
