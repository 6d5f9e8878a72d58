"""What starts a definition. Deliveries carry no API key, so `server.py` takes those."""

from sayso.interface import Session, TriggersView
from sayso_bot.api.routing import Routes

route = Routes("Triggers")


@route("GET /triggers/{name}", "read")
async def get_triggers(me: Session, name: str) -> TriggersView:
    """Read a definition's triggers, and why its last deliveries did or did not start a run."""
    return await me.triggers.of(name)
