"""The life of a call: admitted, approved, claimed, and retried or asked about.

Every kind's calls pass through here, so none can miss a gate.
"""

from collections.abc import Iterator
from itertools import chain, count, islice
from typing import Literal, assert_never

from sayso.actions.llm import LlmAction
from sayso.actions.models.base import MODEL_RETRIES
from sayso.actions.trial import TriedAction
from sayso.approvals.gates import RETRY, TREAT_AS_DONE, Gates, ask_about_outcome, call_mark
from sayso.base.errors import Refused
from sayso.base.ids import derived_id
from sayso.base.values import JsonObject
from sayso.execution import failures, restoring
from sayso.execution.fate import AskPeople, End, Retry, Rules, after_attempt
from sayso.execution.granted import Granted, Use
from sayso.execution.open_effects import OpenEffects
from sayso.execution.turns import Reservation
from sayso.records.effects import CallAction, CallModel, Decision, Remains
from sayso.records.events import CallPassed, CallPerformed
from sayso.records.runs import QUEUED, Closed, Effect, Returned
from sayso.records.usage import ActionCalled, ModelCall

_CLEANUP_RETRIES = 20
"""About an hour, since giving up leaves behind what should have been undone."""
_LOOKUP_RETRIES = 10
"""About a quarter of an hour, for finding the person whom a dialog is to talk with."""


class Calls:
    def __init__(self, effects: OpenEffects, process: str, turns: Reservation) -> None:
        self._process, self.turns = process, turns
        self.effects, self.run, self.config = effects, effects.run, effects.config
        self.granted = Granted(effects)
        self._free_slots: dict[str, Iterator[str]] = {}

    def admit(self, effect: Effect, call: CallAction) -> None:
        """Settle the final arguments. Nobody is asked about a call that could not be made."""
        gates = Gates.of(self.config, call.action)
        call.arguments = gates.pinned.accept(call.arguments, gates.limits)
        # A model may be behind a child's calls too, but never behind a clean-up.
        chosen = call.by_model or (self.run.parent_id and not self.effects.cleans_up(effect))
        doubted = call.earlier and call.earlier.doubt
        if chosen and not doubted and self._remembers("in doubt", call):
            raise Refused("Not run: this same call may have gone through already.")
        if gates.max_calls:
            self._take_slot(effect, call, gates.max_calls)
        if call.earlier:
            self._take_over(effect, call, call.earlier, gates)

    def _take_over(self, effect: Effect, call: CallAction, earlier: Remains, gates: Gates) -> None:
        """A retried call keeps its edits and approvals if it is the same, and its doubt always."""
        if earlier.edited is not None and earlier.proposed == call.fingerprint:
            _edit(effect, call, gates.pinned.accept(earlier.edited, gates.limits))
            call.approval = call.approval or earlier.policy  # An edit never removes a gate.
        if earlier.call == call.fingerprint and self.effects.now < earlier.holds_until:
            effect.approved_under = list(earlier.approved_under)
            effect.outcome.decisions = list(earlier.approvals)
        if earlier.doubt:
            effect.in_doubt, effect.outcome.error = True, earlier.doubt
            self.effects.ask(
                effect, ask_about_outcome(self.run, call, earlier.doubt, earlier.policy)
            )

    def _remembers(self, what: Literal["denied", "in doubt"], call: CallAction) -> bool:
        mark = call_mark(what, call.action, call.arguments)
        return self.effects.reads.has_mark(self.run.root_id, mark)

    def _take_slot(self, effect: Effect, call: CallAction, most: int) -> None:
        scope = self.effects.slots_scope(effect)
        if scope not in self._free_slots:
            released = [slot for each, slot in self.effects.released if each == scope]
            taken = self.effects.reads.numbered_marks(scope)
            free = (str(number) for number in count() if number not in taken)
            left = max(most - len(taken) + len(released), 0)
            self._free_slots[scope] = islice(chain(released, free), left)
        # Two sibling runs that pick the same number conflict, and the loser counts again.
        effect.slot = next(self._free_slots[scope], None)
        if effect.slot is None:
            times = "once" if most == 1 else f"{most} times"
            raise Refused(
                f"Not run: {call.action} may be called only {times} in a run (max_calls)."
            )
        self.effects.change.claim(scope, effect.slot, self.run.root_id)

    def dispatch(self, effect: Effect) -> None:
        """Claim a ready call, unless a gate, judged at this moment, still wants an approval."""
        if effect.due == QUEUED and not self.turns.has_room():
            return None
        call = effect.request
        if isinstance(call, CallAction):
            gates = Gates.of(self.config, call.action)
            required = gates.required(call)
            effect.gated = gates.gated or bool(required)
            uses = []
            for policy in required:
                if policy not in effect.approved_under:
                    if not (use := self._find_grant(effect, call, policy)):
                        return self._ask_approval(effect, call, gates, policy)
                    uses.append(use)
            if restoring.may_have_been_made(self.run, effect, gates):
                return restoring.ask_whether_made(self.effects, effect, call)
            if uses:
                return self._claim_under(uses, effect)
            goes_first = not (effect.attempt or effect.asked) and self.turns.has_room()
            if effect.gated and not required and goes_first:
                passed = CallPassed(
                    at=self.effects.now, run=self.run, action=call.action, arguments=call.arguments
                )
                self.effects.change.record(passed)
        return self._claim(effect)

    def _find_grant(self, effect: Effect, call: CallAction, policy: str) -> Use | None:
        """None for what people have denied in this run, or what may have gone through already."""
        use = None if effect.attempt else self.granted.find(call, policy)
        if use and (self._remembers("denied", call) or self._remembers("in doubt", call)):
            return None
        return use

    def _claim_under(self, uses: list[Use], effect: Effect) -> None:
        self._claim(effect)
        if effect.status != "started":
            return  # It has to queue, and is judged again at its turn.
        for use in uses:
            self.granted.count(use)
            effect.approved_under.append(use.proposal.policy)
            effect.granted_in = use.grant.question.id

    def _claim(self, effect: Effect, *, trial: bool = False) -> None:
        if not self.turns.has_room():
            self._make_ready(effect, QUEUED)
            return
        self.turns.take()
        if trial:
            effect.tried = True
        else:
            effect.attempt += 1
        effect.status, effect.due, effect.process = "started", None, self._process
        self.effects.keep(effect)
        self.effects.claimed.append(effect)

    def _ask_approval(self, effect: Effect, call: CallAction, gates: Gates, policy: str) -> None:
        if not effect.asked and self._remembers("denied", call):
            error = "This same call was already denied in this run, so nobody was asked again."
            self.effects.end(effect, "denied", error=error)
        elif isinstance(gates.pinned, TriedAction) and not (effect.tried or effect.attempt):
            self._claim(effect, trial=True)
        else:
            # A revoke of what was asked for would miss what an edit granted.
            ask = gates.ask_approval(call, policy, editable=not self._will_be_undone(effect))
            if effect.in_doubt:
                ask.text = f"Retry, although it may have gone through? {ask.text}"
            elif call.earlier and call.earlier.call:
                ask.text = f"Retry of a call that did not succeed: {ask.text}"
            self.effects.ask(effect, ask)

    def _will_be_undone(self, effect: Effect) -> bool:
        written = self.config.pinned.definitions
        around = (written[name].parsed for name in self.run.chain if name in written)
        return not self.effects.cleans_up(effect) and any(each.undoes_calls() for each in around)

    def answered(
        self, effect: Effect, call: CallAction, closed: Closed, decision: Decision
    ) -> None:
        if closed.purpose == "unknown_outcome":
            self._outcome_decided(effect, decision, closed.policy)
        elif decision.approved is True:
            if closed.changes is not None:
                _edit(effect, call, call.edited(closed.changes))
                effect.approved_under = []
            effect.approved_under.append(closed.policy)
            self._make_ready(effect, None)
        else:
            for arguments in (call.arguments, call.edited(closed.changes or {})):
                mark = call_mark("denied", call.action, arguments)
                self.effects.change.mark(self.run.root_id, mark, self.run.root_id)
            error = decision.with_reason(f"{decision.names} denied this call.")
            self.effects.end(effect, "denied", error=error)

    def _outcome_decided(self, effect: Effect, decision: Decision, policy: str) -> None:
        # While another policy has yet to agree to a retry, giving up is still worth a warning.
        effect.in_doubt = decision.option == RETRY and len(effect.approved_under) > 1
        if decision.option == RETRY:
            effect.failures = effect.odd_failures = 0
            # It may be a second call, so any other policy of its gates is asked again.
            effect.approved_under = [each for each in effect.approved_under if each == policy]
            self._make_ready(effect, None)
        elif decision.option == TREAT_AS_DONE:
            self.effects.end(effect, "ok", {"treated_as_done": True})
        else:
            error = f"{effect.outcome.error} {decision.names} chose to fail it."
            self.effects.end(effect, "failed", error=error)

    def returned(self, effect: Effect, returned: Returned, *, cancelled: bool) -> None:
        if effect.attempt == 0:
            return self._tried(effect, returned)
        outcome, call = returned.outcome, effect.request
        effect.outcome.seconds += outcome.seconds
        effect.outcome.error = outcome.error
        if isinstance(call, CallAction):
            how = (effect.id, effect.attempt, outcome.seconds, returned.trouble or outcome.status)
            self.effects.change.record(ActionCalled(self.effects.now, self.run, call.action, *how))
        if returned.trouble == "interrupted":
            self._count_lost_reply(effect)
        if effect.approved_under and isinstance(call, CallAction):
            self._record(effect, call, returned)
        fate, effect = after_attempt(effect, returned, self._rules(effect))
        self.effects.keep(effect)
        match fate:
            case End():
                self.effects.end(effect, fate.status, outcome.value, outcome.error)
                late = effect.approved_under and fate.status == "ok" and cancelled
                if late and isinstance(call, CallAction):
                    failures.report_late_call(self.effects, effect, call)
            case Retry():
                self._make_ready(effect, self.effects.now + fate.pause)
                failures.report_retry(self.effects, effect)
            case AskPeople():
                assert isinstance(call, CallAction)
                policy = next(iter(effect.approved_under), None)
                self.effects.ask(effect, ask_about_outcome(self.run, call, outcome.error, policy))
            case _:
                assert_never(fate)
        return None

    def _count_lost_reply(self, effect: Effect) -> None:
        """A model that was being asked when the service stopped may still charge for it."""
        call = effect.request
        asker = self.config.pinned.action(call.action) if isinstance(call, CallAction) else call
        if isinstance(asker, CallModel | LlmAction):
            id, now = derived_id("call", effect.attempt_key), self.effects.now
            lost = ModelCall(id=id, at=now, model=asker.model or self.config.settings.model.name)
            self.effects.change.count_call(self.run, lost)

    def _tried(self, effect: Effect, returned: Returned) -> None:
        if effect.withdrawn:
            self.effects.end(effect, "cancelled", error="It was called off.")
        elif returned.outcome.value:
            self.effects.end(effect, "failed", error=f"Not run: {returned.outcome.value}")
        else:
            self._make_ready(effect, None)

    def _rules(self, effect: Effect) -> Rules:
        call = effect.request
        if not isinstance(call, CallAction):
            return Rules(MODEL_RETRIES if isinstance(call, CallModel) else _LOOKUP_RETRIES)
        gates, approved = Gates.of(self.config, call.action), bool(effect.approved_under)
        retries, cleans_up = gates.pinned.retries, self.effects.cleans_up(effect)
        if cleans_up and "retries" not in gates.pinned.model_fields_set:
            retries = max(retries, _CLEANUP_RETRIES)
        # A model can deal with an error. A clean-up step has nobody to leave it to.
        must_work = cleans_up and not call.by_model and gates.declared_idempotent
        return Rules(retries, gates.harmless(approved), gates.repeatable(approved), must_work)

    def _make_ready(self, effect: Effect, due: float | None) -> None:
        effect.status, effect.waits_on, effect.due = "ready", None, due
        self.effects.keep(effect)

    def _record(self, effect: Effect, call: CallAction, returned: Returned) -> None:
        decisions = effect.outcome.decisions
        performed = CallPerformed(
            at=self.effects.now,
            run=self.run,
            question_id=decisions[-1].question_id if decisions else effect.granted_in or "",
            policy=effect.approved_under[-1],
            action=call.action,
            attempt=effect.attempt,
            result=returned.trouble or returned.outcome.status,
        )
        self.effects.change.record(performed)


def _edit(effect: Effect, call: CallAction, arguments: JsonObject) -> None:
    effect.proposed, effect.outcome.edited = effect.proposed or call.fingerprint, arguments
    call.secrets = [x for x in call.secrets if x.text(arguments) == x.text(call.arguments)]
    call.arguments = arguments
