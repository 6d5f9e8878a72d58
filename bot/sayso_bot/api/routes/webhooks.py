"""Where an org's events are sent."""

from sayso.base.specs import Spec
from sayso.interface import EventName, Session, Url, Webhook, WebhookView
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes

route = Routes("Webhooks")


class Changes(Spec):
    event: EventName | None = None
    url: Url | None = None
    secret: str | None = None
    active: bool | None = None


class Webhooks(Page):
    webhooks: list[WebhookView]


@route("POST /webhooks", status=201)
async def create_webhook(me: Session, body: Webhook) -> WebhookView:
    """Send one kind of event to a URL."""
    return await me.webhooks.create(body)


@route("GET /webhooks")
async def list_webhooks(me: Session, query: Paging) -> Webhooks:
    """List webhooks."""
    ids, cursor = query.of_names(me.webhooks.stamps())
    return Webhooks(webhooks=list(map(me.webhooks.get, ids)), next_cursor=cursor)


@route("GET /webhooks/{id}")
async def get_webhook(me: Session, id: str) -> WebhookView:
    """Read a webhook."""
    return me.webhooks.get(id)


@route("PATCH /webhooks/{id}")
async def change_webhook(me: Session, id: str, body: Changes) -> WebhookView:
    """Change a webhook, or switch it off with `active: false`."""
    return await me.webhooks.change(id, body.model_dump(exclude_unset=True))


@route("DELETE /webhooks/{id}")
async def delete_webhook(me: Session, id: str) -> Deleted:
    """Delete a webhook, and drop the events that it has not been given yet."""
    await me.webhooks.delete(id)
    return Deleted(id=id)
