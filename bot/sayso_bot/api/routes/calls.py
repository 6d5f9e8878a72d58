"""Calling one action, under its gate."""

from pydantic import Field

from sayso.base.specs import Spec
from sayso.base.values import JsonObject
from sayso.interface import Session
from sayso.records.views import RunDetails
from sayso_bot.api.routing import LONGEST_WAIT, Routes

route = Routes("Calls")


class NewCall(Spec):
    arguments: JsonObject = {}
    requested_by: str | None = None
    """A Slack id or an e-mail address. That person cannot approve the call."""
    by_model: bool = False
    """A model chose it, which the card will say."""


class Wait(Spec):
    wait: float = Field(4, ge=0, le=LONGEST_WAIT)
    """Seconds to wait for the call to end."""


@route("POST /actions/{id}/call", "run")
async def call_action(
    me: Session, id: str, body: NewCall, query: Wait, once: str | None
) -> RunDetails:
    """Call an action, as a run of one call. The same `Idempotency-Key` gives the same run."""
    run = await me.calls.start(
        id, body.arguments, requested_by=body.requested_by, key=once, by_model=body.by_model
    )
    return await me.runs.details(await me.runs.wait(run.id, timeout=query.wait))
