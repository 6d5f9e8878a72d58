"""Indexes runs while the service has little else to do, so that a search finds few left."""

import time

from sayso.store.change import Change
from sayso.store.search.indexing import Indexer

_EVERY_SECONDS = 5
_BUSY_COMMITS_A_SECOND = 100


class IdleIndexing:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer, self._commits, self._since = indexer, 0, time.monotonic()

    def on_commit(self, _: Change) -> None:
        self._commits += 1

    async def sweep(self) -> None:
        if time.monotonic() - self._since >= _EVERY_SECONDS:
            while not self._was_busy() and not await self._indexer.step():
                pass

    def _was_busy(self) -> bool:
        """Since this was last asked."""
        commits, since = self._commits, self._since
        self._commits, self._since = 0, time.monotonic()
        return commits > (self._since - since) * _BUSY_COMMITS_A_SECOND
