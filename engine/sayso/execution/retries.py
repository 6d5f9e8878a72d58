"""What a run leaves behind for a retry, and what that retry begins with."""

from sayso.base.sizes import size_of
from sayso.kinds.confirming import Confirming
from sayso.records.effects import CallAction, Remains, Resumption, StartChild
from sayso.records.runs import CHECKPOINT_FORMAT, Effect, Entry, Run


def remains_of(effect: Effect, error: str | None) -> Remains | None:
    call, decisions = effect.request, effect.outcome.decisions
    if isinstance(call, StartChild):
        return Remains(child=effect.waits_on)
    if not isinstance(call, CallAction):
        return None
    remains = Remains(
        call=call.fingerprint,
        proposed=effect.proposed,
        edited=effect.outcome.edited,
        slot=effect.slot if effect.attempt else None,
        approved_under=effect.approved_under,
    )
    earlier = call.earlier or Remains()
    # To fail a call, or to deny its repetition, is not to say that it did not go through.
    asked = any(each.purpose == "unknown_outcome" for each in decisions)
    if asked or effect.in_doubt or effect.went_through or effect.broke_off or earlier.doubt:
        remains.doubt = effect.outcome.error or earlier.doubt or error
        remains.key = call.earlier_key or effect.id
    if remains.doubt or remains.proposed:
        remains.policy = next(iter(effect.approved_under), earlier.policy)
    return remains


def resume(run: Run, resumes: Resumption) -> list[Entry]:
    """Give a new run its checkpoint. Returns the journal entries to add to its first."""
    entries = [
        Entry(run.id, seq, run.created_at, type, data)
        for seq, (type, data) in enumerate(resumes.entries, run.journal_length)
    ]
    run.journal_length += len(entries)
    run.stored_bytes += size_of(resumes.entries)
    run.checkpoint = {
        "format": CHECKPOINT_FORMAT,
        "state": resumes.state,
        "decided": resumes.decided,
        "retry": Confirming(asks=resumes.asks).to_json(),
    }
    return entries
