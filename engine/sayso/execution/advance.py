"""One transition of one run: events in, one change out. Nothing here waits, writes or sends."""

from collections.abc import Callable
from typing import TypeAlias, assert_never

from sayso.approvals import lifecycle
from sayso.base.errors import SaysoError
from sayso.base.lockstep import InSections
from sayso.base.sizes import LIMITS
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.execution import children, explanations, failures
from sayso.execution.calls import Calls
from sayso.execution.lifecycle import interrupt
from sayso.execution.open_effects import OpenEffects
from sayso.execution.turns import Reservation
from sayso.kinds import confirming
from sayso.kinds.registry import BY_KIND
from sayso.kinds.transition import Ending, Events, Transition, request_size
from sayso.records.effects import (
    Ask,
    CallAction,
    CallModel,
    Explain,
    Listen,
    StartChild,
    Verdicts,
    Wait,
)
from sayso.records.events import RunEnded
from sayso.records.runs import (
    CHECKPOINT_FORMAT,
    QUEUED,
    Cancelled,
    Closed,
    Commented,
    Effect,
    Ended,
    Entry,
    Heard,
    InboxBody,
    InboxEvent,
    Returned,
    Started,
)

Reader: TypeAlias = Callable[[int], JsonObject | None]
_TIMED = (Wait, Listen)


class UnknownFormat(Exception):
    """The checkpoint was written by a release that this one does not know."""


class Advance:
    def __init__(
        self,
        effects: OpenEffects,
        inbox: list[InboxEvent],
        unstored: list[InboxEvent],
        process: str,
        turns: Reservation,
    ) -> None:
        """`unstored` events are in no inbox, such as the results of this `process`'s calls."""
        self.effects, self.inbox, self.unstored = effects, inbox, unstored
        self.run, self.change, self.now = effects.run, effects.change, effects.now
        self.calls = Calls(effects, process, turns)
        self.events = effects.events = Events()
        self.entries: list[Entry] = []
        self.checkpoint_bytes = self.journal_bytes = 0
        self.answered = False
        self.verdicts = Verdicts()
        """A child's, for its parent."""

    def compute(self, reader: Reader | None) -> InSections:
        """Without a reader, the run is given up as cancelled and its kind is not consulted."""
        LIMITS.set(self.effects.config.limits)
        if not self.run.finished:
            for each in (*self.inbox, *self.unstored):
                self.receive(each.event)
            for effect in self.due():
                if isinstance(effect.request, _TIMED):
                    self.effects.end(effect, "ok")
            self.effects.events = None
            yield
            if reader is None:
                self.finish(self.give_up())
            elif step := self.consult_kind(reader):
                yield
                self.take_entries(step)
                yield
                self.take_requests(step)
                yield
                if step.ending:
                    self.finish(step.ending)
            for effect in self.due():
                self.failing(effect, self.dispatch)
            failures.report_ended(self.effects)
        yield
        self.write()

    def due(self) -> list[Effect]:
        every = self.effects.open.values()
        return [each for each in every if each.status == "ready" and (each.due or 0) <= self.now]

    def failing(self, effect: Effect, work: Callable[[Effect], None]) -> None:
        """Make an error of `work` the effect's outcome."""
        try:
            work(effect)
        except SaysoError as error:
            self.effects.end(self.effects.open.get(effect.id, effect), "failed", error=str(error))

    def give_up(self) -> Ending:
        error = (
            f"{self.events.cancellation} sayso could not advance it, so it ran no "
            "clean-up steps. Undo what it did by hand."
        )
        failures.alert(self.effects, f"{self.run.id}:given up", f"{self.run.chain[-1]}: {error}")
        return Ending(status="cancelled", error=error)

    def receive(self, event: InboxBody) -> None:
        match event:
            case Returned():
                self.returned(event)
            case Started():
                pass
            case Closed():
                self.closed(event)
            case Cancelled():
                self.events.cancelled_by = event.by
            case Heard():
                self.events.messages.append(event)
            case Commented():
                explanations.begin(self.effects, event.explain)
            case Ended():
                self.events.outcomes[event.effect_id] = event.outcome
            case _:
                assert_never(event)

    def returned(self, event: Returned) -> None:
        self.effects.used.input_tokens += event.input_tokens
        self.effects.used.output_tokens += event.output_tokens
        effect, outcome = self.effects.open.get(event.effect_id), event.outcome
        if effect and effect.status == "delegated" and event.attempt == 0:
            effect.outcome = outcome
            self.effects.end(effect, outcome.status, outcome.value, outcome.error)
        elif effect is None or effect.status != "started" or effect.attempt != event.attempt:
            return  # The late word of an attempt that has been written off.
        elif isinstance(effect.request, Explain):
            explanations.returned(self.effects, effect, effect.request, event)
        elif isinstance(effect.request, StartChild) and outcome.status == "ok":
            self.failing(effect, lambda it: children.start(self.effects, it, outcome.value))
        else:
            cancelled = effect.withdrawn or bool(self.events.cancelled_by and not effect.cleanup)
            self.failing(effect, lambda it: self.calls.returned(it, event, cancelled=cancelled))

    def closed(self, event: Closed) -> None:
        self.answered = True
        explanations.call_off(self.effects, event.question_id)
        effect = self.effects.open.get(event.effect_id)
        if effect is None or effect.waits_on != event.question_id:
            return
        self.effects.used.open_questions -= 1
        if event.decision is None:
            self.effects.end(effect, "expired", error="The question expired with no answer.")
            return
        effect.outcome.decisions.append(event.decision)
        if isinstance(effect.request, CallAction):
            self.calls.answered(effect, effect.request, event, event.decision)
        else:
            self.effects.end(effect, "ok")

    def consult_kind(self, reader: Reader) -> Transition | None:
        run, saved, events, config = self.run, self.run.checkpoint, self.events, self.effects.config
        if saved and saved.get("format") != CHECKPOINT_FORMAT:
            raise UnknownFormat(f"its checkpoint has the unknown format {saved.get('format')!r}")
        retry = saved and saved.get("retry")
        if saved and not (retry or events.outcomes or events.messages or events.cancelled_by):
            return None
        definition, decided = config.pinned.definition(run.name), (saved or {}).get("decided", [])
        step = Transition(run, self.now, config.limits, config.pinned, reader, list(decided))
        step.room = self.effects.bytes_left
        if run.parent_effect or definition.lists_decisions:
            step.keep_verdicts(events)
        state = saved and saved["state"]
        if retry:
            retry, events = confirming.advance(retry, events, step), Events()
        if not retry:
            state = definition.advance(state, events, step)
        run.checkpoint = {"format": CHECKPOINT_FORMAT, "state": state}
        if retry:
            run.checkpoint["retry"] = retry
        if step.decided:
            run.checkpoint["decided"] = step.decided
        if step.ending and run.parent_effect:
            self.verdicts = step.verdicts()
        if step.early_result != run.result:
            run.result = step.early_result
            self.change.refresh(run.id, self.now)
        return step

    def take_entries(self, step: Transition) -> None:
        self.entries = list(step.entries.values())
        self.journal_bytes = sum(map(self.change.append, self.entries))
        self.effects.used.stored_bytes += self.journal_bytes

    def take_requests(self, step: Transition) -> None:
        for effect in step.requested:
            if effect.id in step.withdrawn:
                self.effects.end(effect, "cancelled", error="It was called off.")
            else:
                self.failing(effect, self.admit)
        for effect_id in dict.fromkeys(step.withdrawn):
            if effect_id in self.effects.open:
                self.withdraw(self.effects.open[effect_id])

    def admit(self, effect: Effect) -> None:
        effects, request = self.effects, effect.request
        effects.check_room("run_effects", "effect_count", "effects", effect)
        effects.check_room(
            "run_bytes", "stored_bytes", "bytes", effect, size := request_size(request)
        )
        effects.used.stored_bytes += size
        effects.used.effect_count += 1
        effects.keep(effect)
        match request:
            case CallAction():
                self.calls.admit(effect, request)
            case Ask():
                if not self.calls.granted.answer(effect, request):
                    effects.ask(effect, request)
            case StartChild():
                children.admit(effects, effect, request)
            case Wait() | Listen():
                effect.due = request.until
            case CallModel() | Explain():
                pass
            case _:
                assert_never(request)

    def withdraw(self, effect: Effect) -> None:
        by = self.events.cancelled_by
        why = f"The run was cancelled by {by}." if by else "The run no longer needs it."
        if effect.status == "delegated" and effect.waits_on:
            interrupt(self.change, effect.waits_on, by or self.run.id)
        elif effect.status == "started" and isinstance(effect.request, CallAction):
            # It cannot be recalled, and a clean-up step must not overtake it.
            effect.withdrawn = True
            self.effects.keep(effect)
        else:
            if effect.waits_on:
                self.effects.used.open_questions -= 1
                question = self.effects.question(effect.waits_on)
                if question and question.status == "open":
                    lifecycle.withdraw(self.change, question, why, self.now)
            self.effects.end(effect, "cancelled", error=why)

    def dispatch(self, effect: Effect) -> None:
        if isinstance(effect.request, _TIMED):
            self.effects.end(effect, "ok")
        else:
            self.calls.dispatch(effect)

    def finish(self, ending: Ending) -> None:
        run, change = self.run, self.change
        self.effects.events = Events()  # Nobody is left to hear how the last effects end.
        for effect in list(self.effects.open.values()):
            self.withdraw(effect)
        self.effects.open.clear()
        run.status, run.result, run.error = ending.status, ending.result, ending.error
        run.ended_at, run.parked = self.now, None
        change.record(RunEnded(at=self.now, run=run))
        if ending.undone:
            failures.note_undone(change, run, ending.undone)
        # Each refresh has the outbox search for work, which would be much of a single call's cost.
        may_have_status = run.origin.caller.channel or BY_KIND[run.kind].speaks
        if may_have_status and (run.id == run.root_id or run.partner):
            change.refresh(run.id, self.now)
        if run.parent_effect:
            children.hand_back(change, run, ending, self.verdicts)
        elif run.status == "failed":
            notices.show_failure(change, run, self.effects.config.settings.operators, self.now)

    def write(self) -> None:
        run, effects, change = self.run, self.effects, self.change
        for entry in self.entries:
            if entry.type == "said":
                notices.show_said(change, run, entry)
        run.journal_length += len(self.entries)
        if not run.finished:
            run.parked, run.status = None, "paused" if self.waits_for_people() else "running"
        elif run.ended_at == self.now and run.id == run.root_id and run.origin.caller.channel:
            notices.show_result(change, run, self.now)
        if change.questions or effects.used.open_questions:
            change.refresh(run.root_id, self.now)
        for each in self.inbox:
            change.consume(run.id, each.key)
        effects.write()
        self.checkpoint_bytes = change.save_run(run, effects.used)

    def waits_for_people(self) -> bool:
        waits = False
        for effect in self.effects.open.values():
            if isinstance(effect.request, Explain):
                continue
            if effect.status == "started" or effect.due == QUEUED:
                return False
            waits |= effect.status == "awaiting" or isinstance(effect.request, Listen)
        return waits and all(to != self.run.id for to, _ in self.change.sent)
