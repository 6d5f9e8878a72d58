"""What is configured now, and what each run was started with."""

from cachetools import LRUCache

from sayso.config.catalog import Catalog
from sayso.config.config import Config
from sayso.questions.policy import Policy
from sayso.store.store import Store


class Library:
    def __init__(self, config: Config, store: Store) -> None:
        self.config = config
        self._store = store
        self._pinned = LRUCache[str, Catalog](maxsize=256)

    async def live(self, org: str) -> Catalog:
        return self.config.catalog

    async def pinned(self, version: str) -> Catalog:
        if version not in self._pinned:
            self._pinned[version] = Catalog.from_source(await self._store.catalog(version))
        return self._pinned[version]

    def is_stored(self, version: str) -> bool:
        return version in self._pinned

    async def policy(self, name: str, version: str) -> Policy:
        """As it stands now, so that removing an approver counts at once; else as it was pinned."""
        live = self.config.settings.policies.get(name)
        return live or (await self.pinned(version)).policies[name].parsed
