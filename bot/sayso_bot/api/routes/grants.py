"""Grants. One is given with `allow` in an answer."""

from sayso.interface import GrantView, Session
from sayso.records.views import View
from sayso_bot.api.routing import Routes

route = Routes("Grants")


class Grants(View):
    grants: list[GrantView]


@route("GET /grants", "run", "answer")
async def list_grants(me: Session) -> Grants:
    """List the live grants that the key gave, holds or could give. For an admin key, all."""
    return Grants(grants=[GrantView.of(each) for each in await me.grants.live()])


@route("DELETE /grants/{id}", "run", "answer")
async def revoke_grant(me: Session, id: str) -> GrantView:
    """Revoke a grant, so that its calls are asked about again."""
    return GrantView.of(await me.grants.revoke(id))
