"""How a retry of any kind begins: it asks again for the approvals that no longer hold."""

from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.kinds.transition import Events, Transition
from sayso.records.effects import Ask


class Confirming(Record):
    asks: list[Ask]
    """Those not yet put to anyone."""
    open: list[str] = []


def advance(saved: JsonObject, events: Events, now: Transition) -> JsonObject | None:
    """None once all are approved, and the run's kind may begin.

    A run that ends here has done nothing, so it has no clean-up to run.
    """
    state = Confirming.from_json(saved)
    if events.cancelled_by:
        now.end("cancelled", error=events.cancellation)
        return saved
    for outcome in (events.outcomes[each] for each in state.open if each in events.outcomes):
        if outcome.status != "ok":
            now.end(outcome.status, error=outcome.error)
            return saved
        if (decision := outcome.decisions[-1]).approved is not True:
            names = ", ".join(person.name for person in decision.by)
            now.end("denied", error=decision.with_reason(f"{names} did not approve the retry."))
            return saved
    waiting = [each for each in state.open if each not in events.outcomes]
    waiting += map(now.request, state.asks)
    return Confirming(asks=[], open=waiting).to_json() if waiting else None
