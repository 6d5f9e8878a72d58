"""The definitions and actions of the caller's org, from files or registered."""

from typing import ClassVar

from sayso.actions.host import HostSource
from sayso.actions.source import SEPARATOR
from sayso.base.errors import NotFound
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject
from sayso.config.catalog import Catalog
from sayso.interface.parts import Area
from sayso.kinds.definition import Definition
from sayso.policies.policy import DEFAULT_POLICY
from sayso.registry.definitions import Registered


class Sources(Area):
    """What was written, by name."""

    _type: ClassVar[Registered]

    def stamps(self) -> dict[str, int]:
        """Each name, with a number that is higher the later it was saved. A file's is 0."""
        self._rights.require("read")
        saved = self._parts.resources.of(self._caller.org, self._type)
        names = filter(self._covers, self._live.part(self._type))
        return {name: saved[name].stamp if name in saved else 0 for name in names}

    def source(self, name: str) -> JsonObject:
        self._rights.require("read")
        if not self._covers(name):
            self._rights.require_covers(name)
        if name not in (sources := self._live.part(self._type)):
            raise NotFound(unknown(self._type, name, self.stamps()))
        return dict(sources[name].source)

    def is_file(self, name: str) -> bool:
        self._rights.require("read")
        return self._parts.catalogs.files(self._caller.org).has(name)

    async def save(self, source: Json, replacing: str | None = None) -> str:
        """Returns its name. Sending the same one twice is harmless."""
        self._rights.require()
        return await self._parts.definitions.save(self._type, source, self._caller, replacing)

    async def delete(self, name: str) -> None:
        self._rights.require()
        await self._parts.definitions.delete(self._type, name, self._caller)

    def _covers(self, name: str) -> bool:
        return self._type == "action" or self._rights.covers(name)

    @property
    def _live(self) -> Catalog:
        return self._parts.catalogs.live(self._caller.org)


class Actions(Sources):
    _type = "action"

    def host_rules(self) -> dict[str, JsonObject]:
        """Each rule of each `kind: host` file, in order, named as the actions that it makes."""
        self._rights.require("read")
        found: dict[str, JsonObject] = {}
        for name, each in self._live.sources.items():
            if isinstance(each.parsed, HostSource):
                usual = {"approval": each.source.get("approval", DEFAULT_POLICY)}
                rest = {"description": each.parsed.description}
                for tools, rule in [*each.source.get("tools", {}).items(), ("*", rest)]:
                    found.setdefault(f"{name}{SEPARATOR}{tools}", usual | rule)
        return found


class Definitions(Sources):
    _type = "definition"

    async def to_start(self, typed: str) -> Definition:
        """By its name in any case. Refuses a caller who may not start it."""
        self._rights.require("run")
        self._rights.require_covers(typed)
        definition = self._live.definition(self._live.spelling(typed))
        await self._parts.access.require_may_start(definition, self._caller)
        return definition

    async def startable(self) -> list[Definition]:
        self._rights.require("run")
        every = map(self._live.definition, sorted(filter(self._covers, self._live.definitions)))
        return [each for each in every if await self._parts.access.may_start(each, self._caller)]
