"""An org's secrets. A value goes in, and never comes out."""

from sayso.base.clock import iso
from sayso.base.masking import MASK
from sayso.base.specs import Spec
from sayso.interface import Session
from sayso.records.views import View
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes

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


def _masked(me: Session, key: str) -> Masked:
    return Masked(key=key, updated_at=iso(me.secrets.updated_at(key)))


@route("POST /org-config")
async def set_secret(me: Session, body: Secret) -> Masked:
    """Create or replace a secret."""
    return _masked(me, await me.secrets.set(body.key, body.value))


@route("GET /org-config")
async def list_secrets(me: Session, query: Paging) -> Secrets:
    """List the names of secrets."""
    keys, cursor = query.of_names(me.secrets.stamps())
    return Secrets(configs=[_masked(me, key) for key in keys], next_cursor=cursor)


@route("DELETE /org-config/{key}")
async def delete_secret(me: Session, key: str) -> Deleted:
    """Delete a secret."""
    await me.secrets.delete(key)
    return Deleted(id=key)
