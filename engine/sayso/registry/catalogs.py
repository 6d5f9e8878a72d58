"""What is configured and registered now, and what each run was started with."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cachetools import LRUCache
from msgspec import Struct

from sayso.actions.registry import parse_action
from sayso.base.limits import Limits
from sayso.base.sharing import undivided
from sayso.base.values import Json, encode
from sayso.config.catalog import Catalog, Written
from sayso.config.config import Config
from sayso.config.settings import Settings
from sayso.kinds.registry import parse_definition
from sayso.policies.policy import Policy
from sayso.records.resources import ResourceType
from sayso.records.runs import DEFAULT_ORG
from sayso.registry.resources import Resources
from sayso.store.store import Store

_MOST_PINNED = 256


class RunConfig(Struct, eq=False):
    """What governs a run: the catalog that it pinned, and the configuration as it is now."""

    pinned: Catalog
    live: Catalog
    settings: Settings
    limits: Limits
    code: dict[str, str]

    def named_channel(self, policy: Policy, chain: list[str]) -> str | None:
        """What `channel` means among a policy's people."""
        return policy.channel or self.pinned.channel_of(chain) or self.settings.channel


class Catalogs:
    def __init__(self, config: Config, store: Store, resources: Resources) -> None:
        self._store, self._resources = store, resources
        self._pinned: dict[str, Catalog] = {}
        self._parsed = LRUCache[int, Written[Any]](maxsize=10_000)
        self._expected = LRUCache[bytes, Written[Any]](maxsize=8)
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config, self.settings, self.limits = config, config.settings, config.settings.limits
        self._live: dict[str, tuple[int, Catalog]] = {}
        self._configs: dict[str | None, RunConfig] = {}
        """By version, the one that was last given out."""

    def under(self, config: Config) -> "Catalogs":
        """What other files would make of the same registered actions and definitions."""
        return Catalogs(config, self._store, self._resources)

    def files(self, org: str) -> Catalog:
        """Files belong to the default org. Every org has the policies."""
        catalog = self.config.catalog
        return catalog if org == DEFAULT_ORG else Catalog({}, {}, catalog.policies)

    def has_definitions(self, org: str) -> bool:
        """Ask before `live` if a stranger named the org, since each catalog is kept."""
        return org == DEFAULT_ORG or org in self._resources.orgs("definition")

    def live(self, org: str) -> Catalog:
        stamp, catalog = self._live.get(org, (0, None))
        if catalog is None or stamp != self._resources.stamp:
            files = self.files(org)
            names = {*self._resources.of(org, "action"), *self._resources.of(org, "definition")}
            read = partial(parse_definition, stored_beside=names)
            with undivided():  # Or every task that came by meanwhile would parse it all again.
                actions = self._registered(org, "action", parse_action)
                definitions = self._registered(org, "definition", read)
            catalog = Catalog(
                {**actions, **files.actions},
                {**definitions, **files.definitions},
                files.policies,
                files.sources,
            )
            self._live[org] = (self._resources.stamp, catalog)
        return catalog

    def expect(self, added: Catalog) -> None:
        """What is about to be registered, so that it need not be parsed again."""
        every: list[Written[Any]] = [*added.actions.values(), *added.definitions.values()]
        for each in every:
            self._expected[encode(each.source)] = each

    def _registered(
        self, org: str, type: ResourceType, parse: Callable[[Json], Any]
    ) -> dict[str, Written[Any]]:
        """Less those whose names a file has taken since."""
        found, files = {}, self.files(org)
        for name, resource in self._resources.of(org, type).items():
            if resource.data and not files.has(name):
                if resource.stamp not in self._parsed:
                    known = self._expected.pop(encode(resource.data), None)
                    self._parsed[resource.stamp] = known or Written(
                        resource.data, parse(resource.data)
                    )
                found[name] = self._parsed[resource.stamp]
        return found

    async def pinned(self, version: str) -> Catalog:
        if (catalog := self._pinned.get(version)) is None:
            catalog = Catalog.from_source(await self._store.catalog(version))
            if len(self._pinned) >= _MOST_PINNED:
                del self._pinned[oldest := next(iter(self._pinned))]
                self._configs.pop(oldest, None)
            self._pinned[version] = catalog
        return catalog

    def is_stored(self, version: str) -> bool:
        return version in self._pinned

    async def for_run(self, org: str, version: str | None) -> RunConfig:
        """Without a `version`, nothing is pinned."""
        if version and version not in self._pinned:
            await self.pinned(version)
        return self.for_stored(org, version)

    def for_stored(self, org: str, version: str | None) -> RunConfig:
        """For a version that `is_stored`."""
        config, live = self._configs.get(version), self.live(org)
        if config is None or config.live is not live:
            pinned = self._pinned[version] if version else Catalog({}, {}, {})
            config = RunConfig(pinned, live, self.settings, self.limits, self.config.code)
            self._configs[version] = config
        return config
