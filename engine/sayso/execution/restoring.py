"""A run from a backup may have gone on since, so each of its calls has an unknown outcome."""

from sayso.actions.table import TableAction
from sayso.approvals.gates import Gates, ask_about_outcome
from sayso.execution.open_effects import OpenEffects
from sayso.records.effects import CallAction
from sayso.records.runs import Effect, Run


def may_have_been_made(run: Run, effect: Effect, gates: Gates) -> bool:
    """Even an idempotent call counts: its key may have expired, or it may undo later work."""
    if (restored_at := run.origin.restored_at) is None:
        return False
    # A table went back in time with the run.
    if isinstance(gates.pinned, TableAction) or gates.harmless(bool(effect.approved_under)):
        return False
    # Whoever has answered since was warned by the question.
    return not any(each.at > restored_at for each in effect.outcome.decisions)


def ask_whether_made(effects: OpenEffects, effect: Effect, call: CallAction) -> None:
    # It counts as attempted, so that clean-up steps and `max_calls` reckon with it.
    effect.attempt, effect.in_doubt = max(effect.attempt, 1), True
    effect.outcome.error = "It may have been made after the backup."
    policy = next(iter(effect.approved_under), None)
    effects.ask(effect, ask_about_outcome(effects.run, call, effect.outcome.error, policy))
