"""The life of a call: admitted, approved, claimed, and retried or asked about.

Every kind's calls pass through here, so none can miss a gate.
"""

from sayso.actions.models.base import MODEL_RETRIES
from sayso.effects import CallAction, Decision
from sayso.errors import Refused
from sayso.notices import AuditEntry
from sayso.runs import Closed, Effect, Returned
from sayso.runtime import notices
from sayso.runtime.gates import RETRY, TREAT_AS_DONE, Gates, ask_about_outcome, denial_mark
from sayso.runtime.ledger import Ledger

_LONGEST_PAUSE = 300
_LONGEST_RETRY_AFTER = 3_600


class Calls:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.run = ledger, ledger.run
        self._slots: dict[str, set[str]] = {}

    async def gates(self, call: CallAction) -> Gates:
        return await Gates.of(self.ledger.services, self.run.org, self.run.version, call.action)

    async def admit(self, effect: Effect, call: CallAction) -> None:
        """Settle the final arguments. Nobody is asked about a call that could not be made."""
        gates = await self.gates(call)
        call.arguments = gates.pinned.accept(call.arguments, gates.limits)
        if gates.max_calls:
            await self._take_slot(effect, call, gates.max_calls)

    async def _take_slot(self, effect: Effect, call: CallAction, most: int) -> None:
        scope, store = self.ledger.slots_scope(effect), self.ledger.services.store
        if scope not in self._slots:
            released = {slot for each, slot in self.ledger.released if each == scope}
            self._slots[scope] = set(await store.marks(scope)) - released
        taken = self._slots[scope]
        if len(taken) >= most:
            times = "once" if most == 1 else f"{most} times"
            raise Refused(
                f"Not run: {call.action} may be called only {times} in a run (max_calls)."
            )
        # Two sibling runs that pick the same number conflict, and the loser counts again.
        effect.slot = next(str(number) for number in range(most) if str(number) not in taken)
        taken.add(effect.slot)
        self.ledger.change.claim(scope, effect.slot, self.run.root_id)

    async def dispatch(self, effect: Effect) -> None:
        """Claim a ready call, unless a gate, judged at this moment, still wants an approval."""
        call = effect.request
        if isinstance(call, CallAction):
            gates = await self.gates(call)
            wanted = gates.policies(call.arguments, call.approval)
            if lacking := [each for each in wanted if each not in effect.approved_under]:
                await self._ask_approval(effect, call, gates, lacking[0])
                return
        effect.status, effect.due = "started", None
        effect.attempt += 1
        self.ledger.keep(effect)
        self.ledger.claimed.append(effect)
        self.ledger.change.dispatch(effect)

    async def _ask_approval(
        self, effect: Effect, call: CallAction, gates: Gates, policy: str
    ) -> None:
        mark = denial_mark(call.action, call.arguments)
        if not effect.asked and await self.ledger.services.store.marks(self.run.root_id, mark):
            error = "This same call was already denied in this run, so nobody was asked again."
            self.ledger.end(effect, "denied", error=error)
        else:
            await self.ledger.ask(effect, gates.ask_approval(call, policy))

    def answered(
        self, effect: Effect, call: CallAction, closed: Closed, decision: Decision
    ) -> None:
        names = " and ".join(person.name for person in decision.by)
        if closed.purpose == "unknown_outcome":
            self._outcome_decided(effect, decision, names)
        elif decision.approved is True:
            if closed.changes is not None:
                call.arguments = effect.outcome.edited = call.edited(closed.changes)
                call.secrets = [slot for slot in call.secrets if slot.at[0] not in closed.changes]
                effect.approved_under = []
            effect.approved_under.append(closed.policy)
            self._make_ready(effect, None)
        else:
            for arguments in (call.arguments, call.edited(closed.changes or {})):
                mark = denial_mark(call.action, arguments)
                self.ledger.change.mark(self.run.root_id, mark, self.run.root_id)
            reason = f" Their reason: {decision.text}" if decision.text else ""
            self.ledger.end(effect, "denied", error=f"{names} denied this call.{reason}")

    def _outcome_decided(self, effect: Effect, decision: Decision, names: str) -> None:
        if decision.option == RETRY:
            effect.in_doubt, effect.failures = False, 0
            self._make_ready(effect, None)
        elif decision.option == TREAT_AS_DONE:
            self.ledger.end(effect, "ok", {"treated_as_done": True})
        else:
            self.ledger.end(
                effect, "failed", error=f"{effect.outcome.error} {names} chose to fail it."
            )

    async def returned(self, effect: Effect, returned: Returned) -> None:
        outcome, call = returned.outcome, effect.request
        effect.outcome.seconds += outcome.seconds
        effect.outcome.error = outcome.error
        self._audit(effect, returned)
        if returned.trouble is None:
            return self.ledger.end(effect, outcome.status, outcome.value, outcome.error)
        action = await self.gates(call) if isinstance(call, CallAction) else None
        # A crash is no fault of the call's, so it uses up none of its retries.
        effect.failures += returned.trouble != "interrupted"
        effect.in_doubt |= returned.trouble != "not_done" and not (
            action is None or action.harmless
        )
        safe = returned.trouble == "not_done" or action is None or action.repeatable
        retries = action.pinned.retries if action else MODEL_RETRIES
        retries = min(retries, retries if returned.most_retries is None else returned.most_retries)
        if effect.withdrawn:
            self.report_doubt(effect)
            self.ledger.end(effect, "cancelled", error=outcome.error)
        elif safe and effect.failures <= retries:
            pause = min(2 ** (effect.failures - 1), _LONGEST_PAUSE) if effect.failures else 0
            pause = max(pause, min(returned.retry_after or 0, _LONGEST_RETRY_AFTER))
            self._make_ready(effect, self.ledger.now + pause)
        elif effect.in_doubt and isinstance(call, CallAction):
            policy = next(iter(effect.approved_under), None)
            await self.ledger.ask(effect, ask_about_outcome(call, outcome.error, policy))
        else:
            self.ledger.end(effect, "failed", error=outcome.error)
        return None

    def report_doubt(self, effect: Effect) -> None:
        if effect.in_doubt and isinstance(effect.request, CallAction):
            text = f"{effect.request.action} was called off, but may have gone through. Check it."
            people = [*self.run.requesters, *self.ledger.services.settings.operators]
            notices.alert(
                self.ledger.change, people, effect.id, self.run.root_id, text, self.ledger.now
            )

    def _make_ready(self, effect: Effect, due: float | None) -> None:
        effect.status, effect.waits_on, effect.due = "ready", None, due
        self.ledger.keep(effect)

    def _audit(self, effect: Effect, returned: Returned) -> None:
        if effect.approved_under and isinstance(effect.request, CallAction):
            result = returned.trouble or returned.outcome.status
            entry = AuditEntry(
                at=self.ledger.now,
                org=self.run.org,
                type="performed",
                root_id=self.run.root_id,
                run_id=self.run.id,
                question_id=effect.outcome.decisions[-1].question_id,
                policy=effect.approved_under[-1],
                data={"action": effect.request.action, "attempt": effect.attempt, "result": result},
            )
            self.ledger.change.audit(entry)
