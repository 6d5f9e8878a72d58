"""Tells people of work that went wrong. An agent goes on after a call, as if all were well."""

from sayso.approvals import lifecycle
from sayso.approvals.gates import call_mark
from sayso.base.values import shorten
from sayso.delivery import notices
from sayso.execution.open_effects import OpenEffects
from sayso.kinds.transition import Undone
from sayso.records.effects import CallAction, Outcome
from sayso.records.runs import Effect, Run
from sayso.store.change import Change

_RETRIES_WORTH_TELLING = 5


def report_retry(effects: OpenEffects, effect: Effect) -> None:
    if effect.failures == _RETRIES_WORTH_TELLING:
        text = f"{effects.run.chain[0]} is held up, and sayso keeps trying {effect.hold_up}"
        # An outage holds up many runs, and nobody needs to hear of it more than once an hour.
        alert(effects, f"held up:{effects.now // 3_600}", text)


def report_ended(effects: OpenEffects) -> None:
    for effect, outcome in effects.failed:
        if isinstance(call := effect.request, CallAction):
            _report(effects, effect, call, outcome)


def _report(effects: OpenEffects, effect: Effect, call: CallAction, outcome: Outcome) -> None:
    change, root_id, error = effects.change, effects.run.root_id, outcome.error or ""
    of_note = effect.gated and outcome.status in ("failed", "expired")
    if effect.in_doubt or effect.went_through:
        change.mark(root_id, call_mark("in doubt", call.action, call.arguments), root_id)
    if effect.in_doubt:
        alert(
            effects, effect.id, f"{call.action} was given up, but may have gone through. Check it."
        )
    elif call.by_model and (of_note or effect.went_through):
        what = (
            error
            if effect.went_through
            else f"{call.action} failed, and the agent goes on: {error}"
        )
        alert(effects, effect.id, shorten(what, 1_000))
    approvals = [each.question_id for each in outcome.decisions if each.approved]
    if of_note and approvals and (question := effects.reads.question(approvals[-1])):
        cause = effects.run.in_public(error) or ""
        lifecycle.report(change, question, effect.went_through, cause, effects.now)
    elif of_note and not effect.went_through:
        change.mark(lifecycle.failed_calls(root_id), effect.id, root_id, effect.run_id)


def report_late_call(effects: OpenEffects, effect: Effect, call: CallAction) -> None:
    """A cancelled run would otherwise read as if its approved call had not been made."""
    text = f"{call.action} was already under way when its run was cancelled, and went through."
    alert(effects, effect.id, text)


def note_undone(change: Change, run: Run, undone: Undone) -> None:
    value = {"run_id": run.id, "undone": undone.to_json()}
    change.mark(undone_scope(run), run.id, run.root_id, value)


def undone_scope(run: Run) -> str:
    """Under the root, so that a whole tree's are found in one read."""
    return f"{run.root_id}:undone"


def alert(effects: OpenEffects, key: str, text: str) -> None:
    people = [*effects.run.requesters, *effects.config.settings.operators]
    notices.alert(effects.change, people, key, effects.run.root_id, text, effects.now)
