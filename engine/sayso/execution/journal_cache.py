"""Lets a pure function read journal entries by number, loading only those that it asks for."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

from cachetools import LRUCache

from sayso.base.limits import MIB
from sayso.base.values import JsonObject, dumps
from sayso.kinds.transition import NotLoaded
from sayso.records.runs import Entry
from sayso.store.store import Store

Reader: TypeAlias = Callable[[int], JsonObject | None]
ResultT = TypeVar("ResultT")

_CACHE_BYTES = 64 * MIB
_ENTRY_OVERHEAD = 1_000
# However small they are, only the thousand or so runs that moved last are kept.
_RUN_OVERHEAD = 64_000


class JournalCache:
    """Entries never change, so a cached one is never stale."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs = LRUCache[str, tuple[dict[int, JsonObject], int]](
            _CACHE_BYTES, getsizeof=lambda cached: cached[1]
        )

    async def reading(self, run_id: str, work: Callable[[Reader], Awaitable[ResultT]]) -> ResultT:
        """Run `work`, and run it again whenever it meets an entry that had to be loaded."""
        loaded = self._runs.get(run_id, ({}, 0))[0]
        while True:
            try:
                return await work(loaded.get)
            except NotLoaded as needed:
                entries = await self._store.entries(run_id, needed.seqs)
                if len(entries) < len(set(needed.seqs)):
                    raise LookupError(f"The journal of {run_id} has lost entries.") from None
                loaded = loaded | {entry.seq: entry.data for entry in entries}
                self.keep(run_id, entries)

    def keep(self, run_id: str, entries: list[Entry], size: int | None = None) -> None:
        known, used = self._runs.pop(run_id, ({}, _RUN_OVERHEAD))
        size = sum(len(dumps(entry.data)) for entry in entries) if size is None else size
        size += _ENTRY_OVERHEAD * len(entries)
        if used + size > _CACHE_BYTES:
            known, used = {}, _RUN_OVERHEAD
        if used + size <= _CACHE_BYTES:
            known.update((entry.seq, entry.data) for entry in entries)
            self._runs[run_id] = (known, used + size)

    def forget(self, run_id: str) -> None:
        self._runs.pop(run_id, None)
