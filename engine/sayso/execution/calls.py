"""The life of a call: admitted, approved, claimed, and retried or asked about.

Every kind's calls pass through here, so none can miss a gate.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal

from sayso.actions.models.base import MODEL_RETRIES
from sayso.approvals.gates import RETRY, TREAT_AS_DONE, Gates, ask_about_outcome, call_mark
from sayso.base.errors import Refused
from sayso.execution import failures
from sayso.execution.open_effects import OpenEffects
from sayso.records.effects import CallAction, Decision
from sayso.records.notices import AuditEntry
from sayso.records.questions import ENGINE, SAYSO
from sayso.records.runs import Closed, Effect, Returned

_LONGEST_PAUSE = 300
_CLEANUP_RETRIES = 20
"""About an hour, since giving up leaves behind what should have been undone."""


class Calls:
    def __init__(self, ledger: OpenEffects) -> None:
        self.ledger, self.run = ledger, ledger.run
        self._free_slots: dict[str, Iterator[str]] = {}

    async def gates(self, call: CallAction) -> Gates:
        return await Gates.of(self.ledger.services, self.run.org, self.run.version, call.action)

    async def admit(self, effect: Effect, call: CallAction) -> None:
        """Settle the final arguments. Nobody is asked about a call that could not be made."""
        gates = await self.gates(call)
        call.arguments = gates.pinned.accept(call.arguments, gates.limits)
        # A model may be behind a child's calls too, but never behind a clean-up.
        chosen = call.by_model or (self.run.parent_id and not self.ledger.cleans_up(effect))
        if chosen and await self._remembers("in doubt", call):
            raise Refused("Not run: this same call may have gone through already.")
        if gates.max_calls:
            await self._take_slot(effect, call, gates.max_calls)

    async def _remembers(self, what: Literal["denied", "in doubt"], call: CallAction) -> bool:
        mark = call_mark(what, call.action, call.arguments)
        return bool(await self.ledger.services.store.marks(self.run.root_id, mark))

    async def _take_slot(self, effect: Effect, call: CallAction, most: int) -> None:
        scope, store = self.ledger.slots_scope(effect), self.ledger.services.store
        if scope not in self._free_slots:
            released = [slot for each, slot in self.ledger.released if each == scope]
            taken, free = await store.numbered_marks(scope)
            left = max(most - taken + len(released), 0)
            self._free_slots[scope] = islice(chain(released, free), left)
        # Two sibling runs that pick the same number conflict, and the loser counts again.
        effect.slot = next(self._free_slots[scope], None)
        if effect.slot is None:
            times = "once" if most == 1 else f"{most} times"
            raise Refused(
                f"Not run: {call.action} may be called only {times} in a run (max_calls)."
            )
        self.ledger.change.claim(scope, effect.slot, self.run.root_id)

    async def dispatch(self, effect: Effect) -> None:
        """Claim a ready call, unless a gate, judged at this moment, still wants an approval."""
        call = effect.request
        if isinstance(call, CallAction):
            gates = await self.gates(call)
            wanted = gates.policies(call.arguments, call.approval)
            effect.gated = gates.guarded or bool(wanted)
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
        if not effect.asked and await self._remembers("denied", call):
            error = "This same call was already denied in this run, so nobody was asked again."
            self.ledger.end(effect, "denied", error=error)
        else:
            # A revoke of what was asked for would miss what an edit granted.
            ask = gates.ask_approval(call, policy, editable=not await self._will_be_undone(effect))
            if effect.in_doubt:
                ask.text = f"Retry, although it may have gone through? {ask.text}"
            await self.ledger.ask(effect, ask)

    async def _will_be_undone(self, effect: Effect) -> bool:
        written = (await self.ledger.services.library.pinned(self.run.version)).definitions
        around = (written[name].parsed for name in self.run.chain if name in written)
        return not self.ledger.cleans_up(effect) and any(each.undoes_calls() for each in around)

    def answered(
        self, effect: Effect, call: CallAction, closed: Closed, decision: Decision
    ) -> None:
        names = " and ".join(person.name for person in decision.by)
        if closed.purpose == "unknown_outcome":
            self._outcome_decided(effect, decision, names, closed.policy)
        elif decision.approved is True:
            if closed.changes is not None:
                edited = effect.outcome.edited = call.edited(closed.changes)
                call.secrets = [x for x in call.secrets if x.text(edited) == x.text(call.arguments)]
                call.arguments = edited
                effect.approved_under = []
            effect.approved_under.append(closed.policy)
            self._make_ready(effect, None)
        else:
            for arguments in (call.arguments, call.edited(closed.changes or {})):
                mark = call_mark("denied", call.action, arguments)
                self.ledger.change.mark(self.run.root_id, mark, self.run.root_id)
            reason = f" Their reason: {decision.text}" if decision.text else ""
            self.ledger.end(effect, "denied", error=f"{names} denied this call.{reason}")

    def _outcome_decided(self, effect: Effect, decision: Decision, names: str, policy: str) -> None:
        # While another policy has yet to agree to a retry, giving up is still worth a warning.
        effect.in_doubt = decision.option == RETRY and len(effect.approved_under) > 1
        if decision.option == RETRY:
            effect.failures = effect.odd_failures = 0
            # It may be a second call, so any other policy of its gates is asked again.
            effect.approved_under = [each for each in effect.approved_under if each == policy]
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
        if returned.went_through and isinstance(call, CallAction):
            harmless = (await self.gates(call)).harmless(bool(effect.approved_under))
            effect.went_through, effect.in_doubt = not harmless, False
        if returned.trouble is None and not await self._must_work(effect, returned):
            return self.ledger.end(effect, outcome.status, outcome.value, outcome.error)
        may_retry = await self._count_failure(effect, returned)
        if effect.withdrawn:
            self.ledger.end(effect, "cancelled", error=outcome.error)
        elif may_retry:
            self._retry(effect, returned)
        elif effect.in_doubt and isinstance(call, CallAction):
            policy = next(iter(effect.approved_under), None)
            await self.ledger.ask(effect, ask_about_outcome(self.run, call, outcome.error, policy))
        else:
            self.ledger.end(effect, "failed", error=outcome.error)
        return None

    async def _must_work(self, effect: Effect, returned: Returned) -> bool:
        """A clean-up that is declared safe to repeat is worth repeating after any error."""
        call = effect.request
        if (
            returned.outcome.status == "ok"
            or returned.went_through
            or not self.ledger.cleans_up(effect)
        ):
            return False
        if not isinstance(call, CallAction) or call.by_model:  # A model can deal with an error.
            return False
        gates = await self.gates(call)
        return all(
            x.idempotent and "idempotent" in x.model_fields_set for x in (gates.pinned, gates.live)
        )

    async def _count_failure(self, effect: Effect, returned: Returned) -> bool:
        """Returns whether the call may be made again without asking anyone."""
        # A crash is no fault of the call's, so it uses up none of its retries.
        effect.failures += returned.trouble != "interrupted"
        effect.odd_failures += returned.most_retries is not None
        if returned.most_retries is not None and effect.odd_failures > returned.most_retries:
            return False
        if not isinstance(effect.request, CallAction):
            return effect.failures <= MODEL_RETRIES
        gates, approved = await self.gates(effect.request), bool(effect.approved_under)
        sent = returned.trouble in ("unknown", "interrupted")
        effect.in_doubt |= sent and not gates.harmless(approved)
        retries = gates.pinned.retries
        if self.ledger.cleans_up(effect) and "retries" not in gates.pinned.model_fields_set:
            retries = max(retries, _CLEANUP_RETRIES)
        return (not sent or gates.repeatable(approved)) and effect.failures <= retries

    def _retry(self, effect: Effect, returned: Returned) -> None:
        pause = min(2 ** (effect.failures - 1), _LONGEST_PAUSE) if effect.failures else 0
        self._make_ready(effect, self.ledger.now + max(pause, returned.retry_after or 0))
        failures.report_retry(self.ledger, effect)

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
                who=SAYSO,
                route=ENGINE,
                root_id=self.run.root_id,
                run_id=self.run.id,
                question_id=effect.outcome.decisions[-1].question_id,
                policy=effect.approved_under[-1],
                data={"action": effect.request.action, "attempt": effect.attempt, "result": result},
            )
            self.ledger.change.audit(entry)
