"""Every resource, held in memory. Another process's writes arrive within a second."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from sayso.base.clock import Clock
from sayso.base.errors import NotFound
from sayso.base.specs import unknown
from sayso.base.values import JsonObject
from sayso.records.resources import Resource, ResourceType
from sayso.store.change import Change
from sayso.store.store import Store


class Resources:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._held: defaultdict[tuple[str, str], dict[str, Resource]] = defaultdict(dict)
        self.stamp = 0
        """Whatever is derived from resources stays right until this changes."""

    def of(self, org: str, type: ResourceType) -> Mapping[str, Resource]:
        return self._held.get((org, type), {})

    def one(self, org: str, type: ResourceType, name: str) -> Resource:
        if name not in (held := self.of(org, type)):
            raise NotFound(unknown(type, name, held))
        return held[name]

    def orgs(self, type: ResourceType) -> list[str]:
        return [org for org, held_type in self._held if held_type == type]

    async def refresh(self) -> None:
        for resource in await self._store.resources_after(self.stamp):
            if resource.stamp > self.stamp:
                self.stamp, held = resource.stamp, self._held[resource.org, resource.type]
                held.pop(resource.name, None)
                if resource.data is not None:
                    held[resource.name] = resource

    async def save(
        self,
        org: str,
        type: ResourceType,
        name: str,
        make: Callable[[Change], JsonObject | None],
    ) -> None:
        """Store what `make` returns, or delete on None.

        `make` is called again if any resource changed meanwhile, so its checks still hold.
        """

        async def decide(change: Change) -> None:
            await self.refresh()
            stamp = self.stamp  # Other tasks may run, and refresh it, during `make`.
            data, now = make(change), self._clock.now()
            change.register(Resource(stamp + 1, org, type, name, data, now))

        await self._store.transact(decide)
        await self.refresh()

    async def delete(self, org: str, type: ResourceType, name: str) -> None:
        def gone(_: Change) -> None:
            self.one(org, type, name)

        await self.save(org, type, name, gone)
