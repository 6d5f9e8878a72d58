"""An org's secrets. A value goes in, and never comes out."""

from sayso.base.clock import iso
from sayso.base.masking import MASK
from sayso.base.specs import Spec
from sayso.records.views import View
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Secrets")


class Secret(Spec):
    key: str
    value: str


class Masked(View):
    key: str
    value: str = MASK
    updated_at: str


class Secrets(Page):
    configs: list[Masked]


def _masked(visit: Visit, key: str) -> Masked:
    stored = visit.engine.resources.one(visit.org, "secret", key)
    return Masked(key=key, updated_at=iso(stored.at))


@route("POST /org-config")
async def set_secret(visit: Visit, body: Secret) -> Masked:
    """Create or replace a secret."""
    return _masked(visit, await visit.engine.secrets.set(visit.org, body.key, body.value))


@route("GET /org-config")
async def list_secrets(visit: Visit, query: Paging) -> Secrets:
    """List the names of secrets."""
    keys, cursor = query.of_names(visit.engine.resources.of(visit.org, "secret").values())
    return Secrets(configs=[_masked(visit, key) for key in keys], next_cursor=cursor)


@route("DELETE /org-config/{key}")
async def delete_secret(visit: Visit, key: str) -> Deleted:
    """Delete a secret."""
    await visit.engine.resources.delete(visit.org, "secret", key)
    return Deleted(id=key)
