"""Where the events of the caller's org are sent."""

from sayso.base.specs import parse
from sayso.base.values import JsonObject
from sayso.delivery.events import EventName
from sayso.delivery.webhooks import Webhook
from sayso.interface.parts import Area
from sayso.records.views import View


class WebhookView(View):
    id: str
    event: EventName
    url: str
    active: bool
    signed: bool


class Webhooks(Area):
    def stamps(self) -> dict[str, int]:
        """Each id, with a number that is higher the later it was saved."""
        self._rights.require()
        stored = self._parts.resources.of(self._caller.org, "webhook")
        return {id: each.stamp for id, each in stored.items()}

    def get(self, id: str) -> WebhookView:
        self._rights.require()
        stored = self._parts.resources.one(self._caller.org, "webhook", id).data or {}
        return WebhookView(**stored, id=id, signed=bool(stored["secret"]))

    async def create(self, webhook: Webhook) -> WebhookView:
        self._rights.require()
        return self.get(await self._parts.webhooks.save(self._caller.org, webhook))

    async def change(self, id: str, changes: JsonObject) -> WebhookView:
        self._rights.require()
        webhooks, org = self._parts.webhooks, self._caller.org
        changed = parse(Webhook, webhooks.get(org, id).model_dump() | changes)
        return self.get(await webhooks.save(org, changed, id))

    async def delete(self, id: str) -> None:
        self._rights.require()
        await self._parts.resources.delete(self._caller.org, "webhook", id)
