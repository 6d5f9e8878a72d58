"""What `sayso hook` asks: whether a coding agent's host may perform a call."""

from pydantic import Field

from sayso.base.specs import Spec
from sayso.interface import HostVerdict, NewHostCall, Session
from sayso_bot.api.routing import LONGEST_WAIT, Routes

route = Routes("Host calls")


class VerdictPoll(Spec):
    wait: float = Field(0, ge=0, le=LONGEST_WAIT, description="Seconds to wait for the decision.")


@route("POST /host-calls", "run")
async def start_host_call(me: Session, body: NewHostCall, once: str | None) -> HostVerdict:
    """Judge a call of a coding agent's own tool. The same `Idempotency-Key` gives the same call."""
    return await me.host_calls.start(body, once)


@route("GET /host-calls/{id}", "run")
async def get_host_call(me: Session, id: str, query: VerdictPoll) -> HostVerdict:
    """Read its verdict."""
    return await me.host_calls.wait(id, query.wait)


@route("DELETE /host-calls/{id}", "run")
async def withdraw_host_call(me: Session, id: str) -> HostVerdict:
    """Withdraw its question."""
    return await me.host_calls.withdraw(id)
