"""What is configured and registered now, and what each run was started with."""

from collections.abc import Callable
from typing import Any

from cachetools import LRUCache

from sayso.actions.registry import parse_action
from sayso.base.values import Json
from sayso.config.catalog import Catalog, Written
from sayso.config.config import Config
from sayso.kinds.registry import parse_definition
from sayso.policies.policy import Policy
from sayso.records.questions import Question
from sayso.records.resources import ResourceType
from sayso.records.runs import DEFAULT_ORG
from sayso.registry.resources import Resources
from sayso.store.store import Store


class Catalogs:
    def __init__(self, config: Config, store: Store, resources: Resources) -> None:
        self.config = config
        self._store, self._resources = store, resources
        self._pinned = LRUCache[str, Catalog](maxsize=256)
        self._parsed = LRUCache[int, Written[Any]](maxsize=10_000)
        self._live: dict[str, tuple[int, Config, Catalog]] = {}

    def files(self, org: str) -> Catalog:
        """Files belong to the default org. Every org has the policies."""
        catalog = self.config.catalog
        return catalog if org == DEFAULT_ORG else Catalog({}, {}, catalog.policies)

    def live(self, org: str) -> Catalog:
        stamp, config, catalog = self._live.get(org, (0, None, None))
        if catalog is None or stamp != self._resources.stamp or config is not self.config:
            files = self.files(org)
            catalog = Catalog(
                {**self._registered(org, "action", parse_action), **files.actions},
                {**self._registered(org, "definition", parse_definition), **files.definitions},
                files.policies,
            )
            self._live[org] = (self._resources.stamp, self.config, catalog)
        return catalog

    def _registered(
        self, org: str, type: ResourceType, parse: Callable[[Json], Any]
    ) -> dict[str, Written[Any]]:
        """Less those whose names a file has taken since."""
        found, files = {}, self.files(org)
        for name, resource in self._resources.of(org, type).items():
            if resource.data and not files.has(name):
                if resource.stamp not in self._parsed:
                    self._parsed[resource.stamp] = Written(resource.data, parse(resource.data))
                found[name] = self._parsed[resource.stamp]
        return found

    async def pinned(self, version: str) -> Catalog:
        if version not in self._pinned:
            self._pinned[version] = Catalog.from_source(await self._store.catalog(version))
        return self._pinned[version]

    def is_stored(self, version: str) -> bool:
        return version in self._pinned

    async def named_channel(self, policy: Policy, question: Question) -> str | None:
        """What `channel` means among a policy's people."""
        of_definition = (await self.pinned(question.version)).channel_of(question.chain)
        return policy.channel or of_definition or self.config.settings.channel

    async def policy(self, name: str, version: str) -> Policy:
        """As it stands now, so that removing an approver counts at once; else as it was pinned."""
        if live := self.config.settings.policies.get(name):
            return live
        if pinned := (await self.pinned(version)).policies.get(name):
            return pinned.parsed
        # A gate that was added later asked under it, and it has been removed since.
        return Policy(approvers=self.config.settings.operators or ["key:cli"])
