"""Tells people of work that went wrong. An agent goes on after a call, as if all were well."""

from sayso.approvals import lifecycle
from sayso.approvals.gates import call_mark
from sayso.base.values import shorten
from sayso.delivery import notices
from sayso.execution.open_effects import OpenEffects
from sayso.records.effects import CallAction, Outcome
from sayso.records.runs import Effect

_RETRIES_WORTH_TELLING = 5


def report_retry(ledger: OpenEffects, effect: Effect) -> None:
    if effect.failures == _RETRIES_WORTH_TELLING:
        text = f"{ledger.run.chain[0]} is held up, and sayso keeps trying {effect.hold_up}"
        # An outage holds up many runs, and nobody needs to hear of it more than once an hour.
        alert(ledger, f"held up:{ledger.now // 3_600}", text)


async def report_ended(ledger: OpenEffects) -> None:
    for effect, outcome in ledger.failed:
        if isinstance(call := effect.request, CallAction):
            await _report(ledger, effect, call, outcome)


async def _report(ledger: OpenEffects, effect: Effect, call: CallAction, outcome: Outcome) -> None:
    change, root_id, error = ledger.change, ledger.run.root_id, outcome.error or ""
    of_note = effect.gated and outcome.status in ("failed", "expired")
    if effect.in_doubt or effect.went_through:
        change.mark(root_id, call_mark("in doubt", call.action, call.arguments), root_id)
    if effect.in_doubt:
        alert(
            ledger, effect.id, f"{call.action} was given up, but may have gone through. Check it."
        )
    elif call.by_model and (of_note or effect.went_through):
        what = (
            error
            if effect.went_through
            else f"{call.action} failed, and the agent goes on: {error}"
        )
        alert(ledger, effect.id, shorten(what, 1_000))
    approvals = [each.question_id for each in outcome.decisions if each.approved]
    if of_note and approvals and (question := await ledger.services.store.question(approvals[-1])):
        cause = ledger.run.in_public(error) or ""
        lifecycle.report(change, question, effect.went_through, cause, ledger.now)
    elif of_note and not effect.went_through:
        change.mark(lifecycle.failed_calls(root_id), effect.id, root_id, effect.run_id)


def alert(ledger: OpenEffects, key: str, text: str) -> None:
    people = [*ledger.run.requesters, *ledger.services.settings.operators]
    notices.alert(ledger.change, people, key, ledger.run.root_id, text, ledger.now)
