"""What starts the definitions of the caller's org, and what their webhooks were last sent."""

from sayso.commands.delivery_log import DeliveryView
from sayso.interface.parts import Area
from sayso.records.views import View


class TriggersView(View):
    name: str
    triggers: list[str]
    """Each in words."""
    deliveries: list[DeliveryView]
    """Newest first."""


class Triggers(Area):
    async def of(self, name: str) -> TriggersView:
        self._rights.require("read")
        self._rights.require_covers(name)
        parts, org = self._parts, self._caller.org
        catalog = parts.catalogs.live(org)
        definition = catalog.definition(catalog.spelling(name))
        return TriggersView(
            name=definition.name,
            triggers=definition.triggers_in_words(parts.clock.now()),
            deliveries=await parts.deliveries.log.latest(org, definition.name),
        )

    async def all(self) -> list[TriggersView]:
        self._rights.require("read")
        names = filter(self._rights.covers, self._parts.catalogs.live(self._caller.org).definitions)
        return [view for name in sorted(names) if (view := await self.of(name)).triggers]
