"""Where an org's events are sent."""

from sayso.base.specs import Spec, parse
from sayso.delivery.events import EventName
from sayso.delivery.webhooks import Url, Webhook
from sayso.records.views import View
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Webhooks")


class Changes(Spec):
    event: EventName | None = None
    url: Url | None = None
    secret: str | None = None
    active: bool | None = None


class WebhookView(View):
    id: str
    event: EventName
    url: str
    active: bool
    signed: bool


class Webhooks(Page):
    webhooks: list[WebhookView]


@route("POST /webhooks", status=201)
async def create_webhook(visit: Visit, body: Webhook) -> WebhookView:
    """Send one kind of event to a URL."""
    return await get_webhook(visit, await visit.engine.webhooks.save(visit.org, body))


@route("GET /webhooks")
async def list_webhooks(visit: Visit, query: Paging) -> Webhooks:
    """List webhooks."""
    ids, cursor = query.of_names(visit.engine.resources.of(visit.org, "webhook").values())
    return Webhooks(webhooks=[await get_webhook(visit, id) for id in ids], next_cursor=cursor)


@route("GET /webhooks/{id}")
async def get_webhook(visit: Visit, id: str) -> WebhookView:
    """Read a webhook."""
    stored = visit.engine.resources.one(visit.org, "webhook", id).data or {}
    return WebhookView(**stored, id=id, signed=bool(stored["secret"]))


@route("PATCH /webhooks/{id}")
async def change_webhook(visit: Visit, id: str, body: Changes) -> WebhookView:
    """Change a webhook, or switch it off with `active: false`."""
    webhooks = visit.engine.webhooks
    changed = webhooks.get(visit.org, id).model_dump() | body.model_dump(exclude_unset=True)
    return await get_webhook(visit, await webhooks.save(visit.org, parse(Webhook, changed), id))


@route("DELETE /webhooks/{id}")
async def delete_webhook(visit: Visit, id: str) -> Deleted:
    """Delete a webhook, and drop the events that it has not been given yet."""
    await visit.engine.resources.delete(visit.org, "webhook", id)
    return Deleted(id=id)
